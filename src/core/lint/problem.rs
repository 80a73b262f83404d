//! A group of diagnostics in its displayed form, with a queue path, a file and a line.
//!
//! Knows nothing of output formats.

use rustc_hash::FxHashMap;

use super::{LintContext, LintItem};
use crate::Error;
use crate::base::display::format_list;
use crate::config::configuration::{LookupScope, PropertyLocation, UnknownInput};
use crate::config::keys::{Key, format_queue_key};
use crate::config::queue_tree::QueueTree;
use crate::model::diagnostic::{Diagnostic, DiagnosticCode, Severity};
use crate::model::location::FieldTarget;

const MAX_FIXES: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub code: DiagnosticCode,
    pub severity: Severity,
    pub message: String,
    pub queue: Option<String>,
    pub key: Option<String>,
    pub file: Option<String>,
    /// The line in `file` as it would be saved.
    pub line: Option<usize>,
    /// A key of yarn-site.xml whose default value is assumed.
    pub assumed_key: Option<Key>,
    /// The control that resolves the problem, if that is not the field of `key`.
    pub field: Option<FieldTarget>,
    /// The unknown input that the problem depends on.
    pub unknown: Option<UnknownInput>,
    /// The number of queues or keys with this problem. The other fields describe the first.
    pub count: usize,
    pub fixes: Vec<FixSummary>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FixSummary {
    pub title: &'static str,
    /// Whether `headroom edit --fix` applies it.
    pub is_safe: bool,
    /// The number of the problem's queues or keys to which the fix applies.
    pub count: usize,
}

impl From<&Error> for Problem {
    fn from(error: &Error) -> Self {
        Self {
            code: DiagnosticCode::Unreadable,
            severity: Severity::Error,
            message: error.to_message(),
            queue: None,
            key: None,
            file: error.location().file.clone(),
            line: error.location().line,
            assumed_key: None,
            field: None,
            unknown: None,
            count: 1,
            fixes: Vec::new(),
        }
    }
}

pub(crate) fn build_problems<'a>(
    context: LintContext,
    groups: impl Iterator<Item = &'a Vec<LintItem>>,
) -> Vec<Problem> {
    let configuration = context.configuration;
    let tree = context.analysis.tree();
    let mut line_numbers_by_file = FxHashMap::default();
    let mut origin_lines_by_file = FxHashMap::default();
    let mut find_line = |location: PropertyLocation| {
        let document = configuration.get_document(location.file)?;
        if let Some(origin) = document.origin() {
            let origin_lines = origin_lines_by_file
                .entry(location.file)
                .or_insert_with(|| origin.index_lines());
            return origin_lines.find_setting_line(&document.get_property(location.slot)?.name);
        }
        let line_numbers = line_numbers_by_file
            .entry(location.file)
            .or_insert_with(|| document.compute_line_numbers());
        Some(line_numbers.get_line_number(location.slot))
    };

    let mut problems = Vec::new();
    for group in groups {
        let diagnostic = merge_diagnostics(context, group);
        let location = find_property_location(context, &diagnostic);
        let document = location.and_then(|location| configuration.get_document(location.file));
        problems.push(Problem {
            code: diagnostic.code,
            severity: diagnostic.code.severity(),
            message: diagnostic.message,
            queue: diagnostic.queue.map(|id| tree[id].path.to_string()),
            key: diagnostic.key,
            file: document.map(|document| document.name().to_owned()),
            line: location.and_then(&mut find_line),
            assumed_key: diagnostic.assumed_key,
            field: diagnostic.field.map(|field| *field),
            unknown: diagnostic.unknown.map(|unknown| *unknown),
            count: group.len(),
            fixes: summarize_fixes(context, group),
        });
    }
    problems
}

fn summarize_fixes(context: LintContext, group: &[LintItem]) -> Vec<FixSummary> {
    // Deferred items may be too many to evaluate, and those of one rule have the same fixes.
    let is_sampled = matches!(group[0], LintItem::Deferred(_));
    let evaluated_items = if is_sampled { &group[..1] } else { group };
    let count_per_item = if is_sampled { group.len() } else { 1 };

    let mut summaries = Vec::<FixSummary>::new();
    for item in evaluated_items {
        for fix in item.to_diagnostic(context).fixes {
            match summaries
                .iter_mut()
                .find(|summary| summary.title == fix.title)
            {
                Some(summary) => {
                    summary.count += count_per_item;
                    summary.is_safe |= fix.is_safe;
                }
                None => summaries.push(FixSummary {
                    title: fix.title,
                    is_safe: fix.is_safe,
                    count: count_per_item,
                }),
            }
        }
    }
    summaries.truncate(MAX_FIXES);
    summaries
}

/// The first diagnostic of `group`, with a sentence that lists the others.
fn merge_diagnostics(context: LintContext, group: &[LintItem]) -> Diagnostic {
    let mut diagnostic = group[0].to_diagnostic(context).diagnostic;
    if group.len() > 1 {
        let tree = context.analysis.tree();
        let names = group[1..].iter().map(|item| get_display_name(item, tree));
        diagnostic.message += &format!(" This also applies to {}.", format_list(names));
    }
    diagnostic
}

fn get_display_name<'a>(item: &'a LintItem, tree: &'a QueueTree) -> &'a str {
    let diagnostic = match item {
        LintItem::Deferred(deferred) => return &tree[deferred.id].path,
        LintItem::Evaluated(diagnostic) => diagnostic,
    };
    if let Some(name) = &diagnostic.display_name {
        return name;
    }
    match diagnostic.queue {
        Some(id) => &tree[id].path,
        None => diagnostic.key.as_deref().unwrap_or_default(),
    }
}

/// The location of `diagnostic.key` or, if that is unset, of the nearest `queues` property at or
/// above `diagnostic.queue`.
pub(super) fn find_property_location(
    context: LintContext,
    diagnostic: &Diagnostic,
) -> Option<PropertyLocation> {
    let configuration = context.configuration;
    let tree = context.analysis.tree();
    let locate_property = |name: &str| {
        let entry = configuration.get_entry(name)?;
        let (location, _) = configuration.find_effective_property(entry, LookupScope::All)?;
        Some(location)
    };
    let locate_queue_list = || {
        tree.iter_ancestors(diagnostic.queue?)
            .find_map(|id| locate_property(&format_queue_key(&tree[id].path, Key::Queues)))
    };
    diagnostic
        .location
        .or_else(|| locate_property(diagnostic.key.as_deref()?))
        .or_else(locate_queue_list)
}
