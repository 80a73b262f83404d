//! Edits a comma-separated value and keeps its whitespace. Knows nothing of what the items mean.

use std::ops::Range;

use crate::base::java;
use crate::base::text_slices::replace_list_items;

/// Appends `item`, with the separator of the last two items.
pub(super) fn append_list_item(list: &str, item: &str) -> String {
    insert_list_item(list, item, usize::MAX)
}

pub(super) fn insert_list_item(list: &str, item: &str, index: usize) -> String {
    let items = find_item_ranges(list);
    let separator = match items.as_slice() {
        [.., before, last] => &list[before.end..last.start],
        _ => ",",
    };
    match (items.get(index), items.last()) {
        (Some(next), _) => [&list[..next.start], item, separator, &list[next.start..]].concat(),
        (None, Some(last)) => [&list[..last.end], separator, item, &list[last.end..]].concat(),
        (None, None) => item.into(),
    }
}

/// Replaces each item with the result of `rewrite`, and removes it if that is `None`.
pub(super) fn rewrite_list_items(list: &str, rewrite: impl Fn(&str) -> Option<String>) -> String {
    let ranges = find_item_ranges(list);
    let items = ranges.iter().map(|range| rewrite(&list[range.clone()]));
    let retained = replace_list_items(list, &ranges, items.collect());
    if java::trim_whitespace(&retained).is_empty() {
        String::new()
    } else {
        retained
    }
}

pub(super) fn remove_list_item(list: &str, item: &str) -> String {
    rewrite_list_items(list, |other| (other != item).then(|| other.into()))
}

pub(super) fn rename_list_item(list: &str, item: &str, new_item: &str) -> String {
    rewrite_list_items(list, |other| {
        Some(if other == item { new_item } else { other }.into())
    })
}

fn find_item_ranges(list: &str) -> Vec<Range<usize>> {
    let mut start = 0;
    let mut ranges = Vec::new();
    for segment in list.split(',') {
        let item = java::trim_whitespace(segment);
        if !item.is_empty() {
            let offset = start + segment.find(item).unwrap_or(0);
            ranges.push(offset..offset + item.len());
        }
        start += segment.len() + 1;
    }
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn list_edits_preserve_whitespace() {
        assert_eq!(
            append_list_item("\n  a,\n  b\n", "c"),
            "\n  a,\n  b,\n  c\n"
        );
        assert_eq!(insert_list_item("a, b", "c", 0), "c, a, b");
        assert_eq!(
            ["a", "b", "c"].map(|item| remove_list_item(" a, b, c ", item)),
            [" b, c ", " a, c ", " a, b "]
        );
        assert_eq!(remove_list_item(" a ", "a"), "");
    }
}
