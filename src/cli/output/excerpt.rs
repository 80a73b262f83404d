//! Renders a problem's source line with an underline.
//!
//! Sees only the text of one property, so it cannot print a neighbor's secret. Knows nothing of
//! the rest of the file.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use headroom_core::lint::excerpt::SourceExcerpt;
use headroom_core::lint::problem::Problem;
use headroom_core::model::diagnostic::Severity;

use super::streams::sanitize_text;

const MAX_PREFIX_BYTES: usize = 200;
/// Replaces `MAX_PREFIX_BYTES` if the line is too long to be shown from its start.
const MAX_CLIPPED_PREFIX_BYTES: usize = 40;
const MAX_UNDERLINED_BYTES: usize = 100;
const MAX_SUFFIX_BYTES: usize = 60;
const ELLIPSIS: &str = "...";
const LINE_ENDINGS: [char; 2] = ['\r', '\n'];

/// Returns `None` for a problem without a line. `label` is printed beside the underline.
pub fn render_excerpt(
    problem: &Problem,
    excerpt: &SourceExcerpt,
    label: Option<&str>,
    is_colored: bool,
) -> Option<String> {
    let line = problem.line?.checked_add_signed(excerpt.line_offset)?;
    let SourceExcerpt { text, span, .. } = excerpt;

    let mut source = truncate_prefix(&text[..span.start]);
    let first_line = line - source.matches('\n').count();
    let underline_start = source.len();
    let underlined = truncate_source_line(&text[span.clone()], MAX_UNDERLINED_BYTES);
    source += &sanitize_source(underlined);
    let underline = underline_start..source.len();
    if underlined.len() < span.len() {
        source += ELLIPSIS;
    } else {
        let rest = &text[span.end..];
        let suffix = truncate_source_line(rest, MAX_SUFFIX_BYTES);
        source += &sanitize_source(suffix);
        if suffix.len() < rest.len() && !rest[suffix.len()..].starts_with(LINE_ENDINGS) {
            source += ELLIPSIS;
        }
    }

    let annotation = AnnotationKind::Primary
        .span(underline)
        .label(label.map(sanitize_text));
    let snippet = Snippet::source(source)
        .line_start(first_line)
        .fold(false)
        .annotation(annotation);
    let level = match problem.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Hint => Level::NOTE,
    };
    let renderer = if is_colored {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    // The text is already clipped, so the renderer must not clip it again.
    let renderer = renderer.term_width(u16::MAX.into());
    Some(renderer.render(&[Group::with_level(level).element(snippet)]))
}

/// Returns the last line of `prefix`, after the preceding line if that has the property's name.
fn truncate_prefix(prefix: &str) -> String {
    let line_start = prefix.rfind('\n').map_or(0, |index| index + 1);
    let max_bytes = if prefix.len() - line_start > MAX_PREFIX_BYTES {
        MAX_CLIPPED_PREFIX_BYTES
    } else {
        MAX_PREFIX_BYTES
    };
    let start = prefix.ceil_char_boundary(prefix.len().saturating_sub(max_bytes));
    let ellipsis = if start > 0 { ELLIPSIS } else { "" };
    let window = format!("{ellipsis}{}", &prefix[start..]);
    let mut lines = window.rsplit('\n');
    let last_line = sanitize_source(lines.next().unwrap_or_default());
    match lines.next() {
        Some(name_line) if name_line.contains("</name>") => {
            format!("{}\n{last_line}", sanitize_source(name_line.trim_end()))
        }
        _ => last_line,
    }
}

/// Returns at most `max_bytes` of the first line of `text`.
fn truncate_source_line(text: &str, max_bytes: usize) -> &str {
    let window = &text[..text.floor_char_boundary(max_bytes)];
    window.split(LINE_ENDINGS).next().unwrap_or_default()
}

/// Tabs and lone carriage returns are white space in a source file, and not suspicious.
fn sanitize_source(text: &str) -> String {
    sanitize_text(&text.replace('\t', "    ").replace('\r', " ")).into_owned()
}
