//! Line break opportunities in queue paths, property names and lists, which contain no spaces.

use leptos::prelude::*;

/// A word of up to this many bytes fits in any column.
const MAX_UNBROKEN_LENGTH: usize = 16;

/// `text` with a `<wbr>` at each opportunity, so that copying it adds no characters.
pub fn render_breakable_text(text: impl Into<String>) -> AnyView {
    let text = text.into();
    if text.len() <= MAX_UNBROKEN_LENGTH {
        return text.into_any();
    }
    let mut nodes = Vec::new();
    for segment in split_at_break_opportunities(&text) {
        if !nodes.is_empty() {
            nodes.push(leptos::html::wbr().into_any());
        }
        nodes.push(segment.to_owned().into_any());
    }
    nodes.into_any()
}

/// `text` with a zero-width space at each opportunity, for CSS generated content.
pub fn insert_zero_width_spaces(text: &str) -> String {
    split_at_break_opportunities(text).join("\u{200b}")
}

/// Splits a long word after its dots, commas and underscores.
fn split_at_break_opportunities(text: &str) -> Vec<&str> {
    let mut segments = Vec::new();
    let mut segment_start = 0;
    let mut word_start = 0;
    for word in text.split_inclusive(' ') {
        if word.len() > MAX_UNBROKEN_LENGTH {
            for (offset, pair) in word.as_bytes().windows(2).enumerate() {
                // A digit after the separator may continue a number.
                if b".,_".contains(&pair[0]) && pair[1].is_ascii_alphabetic() {
                    let segment_end = word_start + offset + 1;
                    segments.push(&text[segment_start..segment_end]);
                    segment_start = segment_end;
                }
            }
        }
        word_start += word.len();
    }
    segments.push(&text[segment_start..]);
    segments
}
