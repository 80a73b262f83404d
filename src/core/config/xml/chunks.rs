//! Splits a large XML file into chunks, and processes them in parallel.

/// The end offset of the first `</property>` after `min_offset`, including a trailing comment.
/// `start` must be outside any comment.
pub(crate) fn find_chunk_end(text: &str, mut start: usize, min_offset: usize) -> Option<usize> {
    let find_end = |offset: usize, needle: &str| {
        let rest = text.as_bytes().get(offset..)?;
        Some(offset + memchr::memmem::find(rest, needle.as_bytes())? + needle.len())
    };
    loop {
        let end = find_end(start.max(min_offset), "</property>")?;
        if let Some(comment_offset) = memchr::memmem::rfind(&text.as_bytes()[start..end], b"<!--") {
            let comment_end = find_end(start + comment_offset, "-->")?;
            if comment_end > end {
                start = comment_end;
                continue;
            }
        }
        return Some(end + measure_trailing_comment(&text[end..]));
    }
}

/// The length of a comment that starts on this line, with the spaces before it.
pub(crate) fn measure_trailing_comment(text: &str) -> usize {
    let comment = text.trim_start_matches([' ', '\t']);
    if comment.starts_with("<!--")
        && let Some(length) = comment.find("-->")
    {
        text.len() - comment.len() + length + "-->".len()
    } else {
        0
    }
}

/// Falls back to one thread where threads are unavailable.
pub(crate) fn map_in_parallel<T: Sync, R: Send>(
    items: &[T],
    operation: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    #[cfg(not(target_arch = "wasm32"))]
    if let Ok(pool) = rayon::ThreadPoolBuilder::new().build() {
        use rayon::prelude::*;
        return pool.install(|| items.par_iter().map(&operation).collect());
    }
    items.iter().map(operation).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunk_boundary_is_never_inside_comment() {
        let text =
            "<!-- </property> </property> --><!-- </property> --></property> <!-- its own -->\n";
        assert_eq!(find_chunk_end(text, 0, 5), Some(text.len() - 1));
        assert_eq!(find_chunk_end("<!-- </property> </property>", 0, 5), None);
    }
}
