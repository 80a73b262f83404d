//! The differences between two configurations by line, as a unified diff.

use similar::algorithms::{Capture, Replace, patience};
use similar::udiff::UnifiedHunkHeader;
use similar::{ChangeTag, group_diff_ops};

use crate::config::configuration::Configuration;
use crate::config::xml::Document;

const CONTEXT_LINES: usize = 3;

/// A unified diff of every XML file that differs, for `patch -p1` in the configuration directory.
pub(crate) fn format_patch(old: &Configuration, new: &Configuration) -> String {
    let mut patch = String::new();
    for (file, document) in new.iter_documents() {
        if new.is_partial(file) || old.is_partial(file) {
            continue;
        }
        let before = old.get_document(file).map_or_default(Document::to_text);
        let after = document.to_text();
        if before != after {
            patch += &format_unified_diff(file.get_installed_name(document), &before, &after);
        }
    }
    patch
}

/// Property names are unique lines, so the patience algorithm splits a large file into small
/// ranges. `similar::TextDiff` would link every algorithm and add a tenth to the page's size.
fn format_unified_diff(name: &str, before: &str, after: &str) -> String {
    let old: Vec<_> = before.split_inclusive('\n').collect();
    let new: Vec<_> = after.split_inclusive('\n').collect();
    let mut operations = Replace::new(Capture::new());
    let Ok(()) = patience::diff(&mut operations, &old, 0..old.len(), &new, 0..new.len());
    let mut diff = format!("--- a/{name}\n+++ b/{name}\n");
    for hunk in group_diff_ops(operations.into_inner().into_ops(), CONTEXT_LINES) {
        diff += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
        for change in hunk
            .iter()
            .flat_map(|operation| operation.iter_changes(&old, &new))
        {
            let sign = match change.tag() {
                ChangeTag::Equal => " ",
                ChangeTag::Delete => "-",
                ChangeTag::Insert => "+",
            };
            let line = change.value();
            diff.extend([sign, line]);
            if !line.ends_with('\n') {
                diff.push_str("\n\\ No newline at end of file\n");
            }
        }
    }
    diff
}
