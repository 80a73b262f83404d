//! The source text of the property at which a problem is located.
//!
//! An excerpt never includes another property, which may contain a secret. Knows nothing of how it
//! is displayed.

use std::ops::Range;

use super::problem::find_property_location;
use super::{LintContext, LintItem};
use crate::config::keys::{Key, PropertyAddress};
use crate::config::queue_tree::QueueTree;
use crate::config::vendor_properties::find_cloudera_parameter;
use crate::config::xml::{DocumentOrigin, SpanSyntax, XmlProperty};
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::model::location::FieldTarget;

pub struct SourceExcerpt<'a> {
    pub text: &'a str,
    /// The value in `text`, or the one placement rule in it that the problem concerns. It is the
    /// name if the problem concerns that, or if the value is not found.
    pub span: Range<usize>,
    /// The line at which `span` starts, relative to the line of the problem.
    pub line_offset: isize,
    /// Says that `span` represents a group of siblings, and is not itself the cause.
    pub group_label: Option<String>,
}

/// The characters between a name and its value in JSON, XML and `name=value` lists.
const SEPARATORS: [&str; 7] = ["</name>", "<value>", "\"value\"", "\"", ":", "=", ","];

/// Returns `None` if the problem has no location, or if its property has no text of its own.
pub(crate) fn find_excerpt<'a>(
    context: LintContext<'a>,
    item: &LintItem,
) -> Option<SourceExcerpt<'a>> {
    let diagnostic = item.to_diagnostic(context);
    let location = find_property_location(context, &diagnostic)?;
    let document = context.configuration.get_document(location.file)?;
    let property = document.get_property(location.slot)?;
    let is_about_name = matches!(
        diagnostic.code,
        DiagnosticCode::UnknownKey | DiagnosticCode::UnlistedQueue
    );
    let mut excerpt = match document.origin() {
        Some(origin) => find_origin_excerpt(origin, property, is_about_name)?,
        None => find_xml_excerpt(property, is_about_name)?,
    };
    let value = &excerpt.text[excerpt.span.clone()];
    if let Some(&FieldTarget::Rule(index)) = diagnostic.field.as_deref()
        && let Some(rule_span) = context.analysis.rules.find_rule_span(index, value)
    {
        let value_start = excerpt.span.start;
        excerpt.line_offset += count_newlines(&value[..rule_span.start]);
        excerpt.span = value_start + rule_span.start..value_start + rule_span.end;
    }
    excerpt.group_label = describe_sibling_group(context.analysis.tree(), &diagnostic);
    Some(excerpt)
}

/// A diagnostic on all children of a queue is located at the `capacity` of one of them.
fn describe_sibling_group(tree: &QueueTree, diagnostic: &Diagnostic) -> Option<String> {
    let parent = diagnostic.queue?;
    let address = PropertyAddress::parse(diagnostic.key.as_deref()?);
    let is_child_key = tree
        .iter_children(parent)
        .any(|child| tree[child].path.as_str() == address.queue_path);
    let child_count = tree.iter_children(parent).count();
    if address.key != Some(Key::Capacity) || !is_child_key || child_count < 2 {
        return None;
    }
    Some(format!(
        "one of the {child_count} children of {}",
        tree[parent].path
    ))
}

fn find_xml_excerpt(property: &XmlProperty, is_about_name: bool) -> Option<SourceExcerpt<'_>> {
    let text = property.text();
    let span = match property.value_span.syntax {
        SpanSyntax::Verbatim => return None,
        SpanSyntax::Missing => property.name_span.range(),
        _ if is_about_name => property.name_span.range(),
        _ => property.value_span.range(),
    };
    if text.is_empty() {
        return None;
    }
    let content = text.get(span.clone())?;
    let start = span.end - content.trim_start().len();
    let span = start..start + content.trim().len();
    let line_offset =
        count_newlines(&text[..start]) - count_newlines(property.slice_text_before_value());
    Some(SourceExcerpt {
        text,
        span,
        line_offset,
        group_label: None,
    })
}

/// These formats keep no spans, so the excerpt is only the name, separators and the known value.
fn find_origin_excerpt<'a>(
    origin: &'a DocumentOrigin,
    property: &XmlProperty,
    is_about_name: bool,
) -> Option<SourceExcerpt<'a>> {
    let source = origin.source.text.as_str();
    let name = origin
        .find_name_span(&property.name)
        .or_else(|| origin.find_name_span(find_cloudera_parameter(&property.name)?))?;
    let value = property
        .value
        .as_ref()
        .and_then(|value| find_value_span(source, name.end, value.trim()));
    let mut start = name.start;
    let mut end = value.as_ref().unwrap_or(&name).end;
    if let Some(opening) = ["\"", "<name>"]
        .iter()
        .find(|tag| source[..start].ends_with(**tag))
    {
        start -= opening.len();
    }
    if let Some(closing) = ["\"", "</value>"]
        .iter()
        .find(|tag| source[end..].starts_with(**tag))
    {
        end += closing.len();
    }
    let span = match value {
        Some(value) if !is_about_name => value,
        _ => name,
    };
    Some(SourceExcerpt {
        text: &source[start..end],
        span: span.start - start..span.end - start,
        line_offset: count_newlines(&source[start..span.start]),
        group_label: None,
    })
}

/// Returns `None` unless `value` follows the name literally, without escapes.
fn find_value_span(source: &str, name_end: usize, value: &str) -> Option<Range<usize>> {
    let mut rest = source[name_end..].trim_start();
    loop {
        rest = SEPARATORS
            .iter()
            .find_map(|separator| rest.strip_prefix(separator))?
            .trim_start();
        if rest.starts_with(value) {
            let start = source.len() - rest.len();
            return Some(start..start + value.len());
        }
    }
}

fn count_newlines(text: &str) -> isize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as isize
}
