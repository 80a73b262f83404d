//! Replaces slices of a text and preserves the text between them. Knows nothing of any syntax.

use std::ops::Range;

/// The byte range of `slice`, which must be borrowed from `text`.
pub(crate) fn get_slice_range(text: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr() as usize - text.as_ptr() as usize;
    start..start + slice.len()
}

/// `slice` must be borrowed from `text`.
pub(crate) fn replace_slice(text: &str, slice: &str, replacement: &str) -> String {
    let range = get_slice_range(text, slice);
    [&text[..range.start], replacement, &text[range.end..]].concat()
}

/// Replaces the item at each of `ranges`. An item that is `None` is removed with its separator.
pub(crate) fn replace_list_items(
    text: &str,
    ranges: &[Range<usize>],
    items: Vec<Option<String>>,
) -> String {
    let (Some(first), Some(last)) = (ranges.first(), ranges.last()) else {
        return text.into();
    };
    let mut output = text[..first.start].to_owned();
    let mut is_first_item = true;
    for (index, item) in items.into_iter().enumerate() {
        let Some(item) = item else {
            continue;
        };
        if !is_first_item {
            let separator = &text[ranges[index - 1].end..ranges[index].start];
            output.push_str(separator);
        }
        output.push_str(&item);
        is_first_item = false;
    }
    output + &text[last.end..]
}
