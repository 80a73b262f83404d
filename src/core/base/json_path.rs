//! Deserializes JSON so that a schema error names the path of its field, such as `nodes[2].count`.
//!
//! The path is derived from the position of the error, so valid input costs nothing and no
//! `Deserialize` implementation is compiled twice. Knows nothing of any schema.

use serde::Deserialize;

use super::error::describe_json_error;
use crate::{Error, ErrorKind, Result};

/// Ignores a byte order mark.
pub(crate) fn deserialize_json_with_error_path<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).map_err(|error| add_field_path(error, text))
}

enum PathSegment<'a> {
    /// Empty before the first key of an object.
    Key(&'a str),
    Index(usize),
}

fn add_field_path(error: serde_json::Error, text: &str) -> Error {
    if !error.is_data() {
        return error.into();
    }
    let preceding_lines = text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    let offset = preceding_lines.map(str::len).sum::<usize>() + error.column();
    // After an invalid array item, serde_json also consumes the `,` or `]` that follows it.
    let prefix = text[..text.floor_char_boundary(offset)]
        .trim_ascii_end()
        .trim_suffix([',', ']']);
    let path = format_json_path(&find_open_segments(prefix));
    if path.is_empty() {
        return error.into();
    }
    let cause = describe_json_error(&error);
    Error::from(error).with_kind(ErrorKind::InvalidJsonField { path, cause })
}

/// The current key or index of each object and array that is open at the end of `prefix`.
fn find_open_segments(prefix: &str) -> Vec<PathSegment<'_>> {
    let mut segments = Vec::new();
    let mut bytes = prefix.bytes().enumerate();
    while let Some((start, byte)) = bytes.next() {
        match byte {
            b'{' => segments.push(PathSegment::Key("")),
            b'[' => segments.push(PathSegment::Index(0)),
            b'}' | b']' => _ = segments.pop(),
            b',' => match segments.last_mut() {
                Some(PathSegment::Index(index)) => *index += 1,
                Some(PathSegment::Key(key)) => *key = "",
                None => {}
            },
            b'"' => {
                let end = find_closing_quote(&mut bytes).unwrap_or(prefix.len());
                if let Some(PathSegment::Key(key)) = segments.last_mut()
                    && key.is_empty()
                {
                    *key = &prefix[start + 1..end];
                }
            }
            _ => {}
        }
    }
    segments
}

fn find_closing_quote(bytes: &mut impl Iterator<Item = (usize, u8)>) -> Option<usize> {
    loop {
        match bytes.next()? {
            (offset, b'"') => return Some(offset),
            (_, b'\\') => _ = bytes.next(),
            _ => {}
        }
    }
}

fn format_json_path(segments: &[PathSegment]) -> String {
    let mut path = String::new();
    for segment in segments {
        match segment {
            PathSegment::Key("") => {}
            PathSegment::Key(key) => path += &format!(".{key}"),
            PathSegment::Index(index) => path += &format!("[{index}]"),
        }
    }
    path.trim_prefix('.').into()
}
