//! Problems as text: the message, the location, the source line and the fixes.
//!
//! Knows nothing of how a problem is found.

use std::io::{self, Write};

use annotate_snippets::renderer::{
    DEFAULT_EMPHASIS_STYLE, DEFAULT_ERROR_STYLE, DEFAULT_HELP_STYLE, DEFAULT_LINE_NUM_STYLE,
    DEFAULT_NOTE_STYLE, DEFAULT_WARNING_STYLE, Style,
};
use headroom_core::config::configuration::{UnknownInput, UnknownInputKind};
use headroom_core::lint::problem::{FixSummary, Problem};
use headroom_core::model::diagnostic::Severity;
use headroom_core::model::settings::strip_scheduler_prefix;
use headroom_core::session::{Session, query};

use super::excerpt::render_excerpt;
use super::streams::{is_stderr_colored, sanitize_text, write_stderr_text};

/// Rendering a source line costs more than detecting its problem, so later problems have none.
const MAX_EXCERPTS: usize = 50;

pub fn is_error(problem: &Problem) -> bool {
    problem.severity == Severity::Error
}

pub fn list_errors(session: &Session) -> Vec<Problem> {
    let mut problems = query::list_problems(session, usize::MAX);
    problems.retain(is_error);
    problems
}

/// Prints the problems that match `is_included` on standard error.
pub fn report_problems(session: &Session, is_included: fn(&Problem) -> bool) {
    write_stderr_text(|stderr| write_problems(stderr, session, is_stderr_colored(), is_included));
}

/// Writes the problems that match `is_included`, each followed by an empty line.
pub fn write_problems(
    output: &mut impl Write,
    session: &Session,
    is_colored: bool,
    is_included: fn(&Problem) -> bool,
) -> io::Result<()> {
    let mut written_count = 0;
    for (index, problem) in query::list_problems(session, usize::MAX).iter().enumerate() {
        if !is_included(problem) {
            continue;
        }
        let mut excerpt = None;
        if written_count < MAX_EXCERPTS
            && let Some(source) = query::find_problem_excerpt(session, index)
        {
            let label = describe_unset_key(session, problem).or_else(|| source.group_label.clone());
            excerpt = render_excerpt(problem, &source, label.as_deref(), is_colored);
        }
        write_problem(output, problem, excerpt.as_deref(), is_colored)?;
        written_count += 1;
    }
    if written_count > MAX_EXCERPTS {
        writeln!(
            output,
            "Source lines are shown for the first {MAX_EXCERPTS} problems."
        )?;
    }
    Ok(())
}

/// The library renders only `excerpt`. It would add a column to the location, which is wrong for
/// a clipped line.
fn write_problem(
    output: &mut impl Write,
    problem: &Problem,
    excerpt: Option<&str>,
    is_colored: bool,
) -> io::Result<()> {
    let select_style = |style| if is_colored { style } else { Style::new() };
    let style = select_style(get_severity_style(problem.severity));
    write!(
        output,
        "{style}{}[{}]{style:#}",
        problem.severity.name(),
        problem.code.name()
    )?;
    let style = select_style(DEFAULT_EMPHASIS_STYLE);
    writeln!(
        output,
        ": {style}{}{style:#}",
        sanitize_text(&problem.message)
    )?;
    if let Some(file) = &problem.file
        && let Some(line) = problem.line
    {
        let style = select_style(DEFAULT_LINE_NUM_STYLE);
        writeln!(
            output,
            "  {style}-->{style:#} {}:{line}",
            sanitize_text(file)
        )?;
    }
    if let Some(excerpt) = excerpt {
        writeln!(output, "{excerpt}")?;
    }
    let style = select_style(DEFAULT_HELP_STYLE);
    for help in list_help_lines(problem) {
        writeln!(output, "  {style}help{style:#}: {}", sanitize_text(&help))?;
    }
    writeln!(output)
}

fn get_severity_style(severity: Severity) -> Style {
    match severity {
        Severity::Error => DEFAULT_ERROR_STYLE,
        Severity::Warning => DEFAULT_WARNING_STYLE,
        Severity::Hint => DEFAULT_NOTE_STYLE,
    }
}

/// A problem whose key is not set is located at another property, which needs an explanation.
fn describe_unset_key(session: &Session, problem: &Problem) -> Option<String> {
    let key = problem.key.as_deref()?;
    if session.configuration().get_raw_value(key).is_some() {
        return None;
    }
    Some(format!("{} is not set", strip_scheduler_prefix(key)))
}

fn list_help_lines(problem: &Problem) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(key) = problem.assumed_key {
        lines.push(format!(
            "add your yarn-site.xml to the command if it sets {}",
            key.name()
        ));
    } else if let Some(unknown) = &problem.unknown {
        lines.push(format_unknown_input_hint(unknown));
    }
    lines.extend(problem.fixes.iter().map(describe_fix));
    lines
}

fn format_unknown_input_hint(UnknownInput { kind, name, .. }: &UnknownInput) -> String {
    match kind {
        UnknownInputKind::EnvironmentVariable => format!("supply it with --env {name}=VALUE"),
        UnknownInputKind::SystemProperty => {
            format!("supply it with --system-property {name}=VALUE")
        }
        UnknownInputKind::Class => format!("confirm it with --installed-class {name}"),
        UnknownInputKind::File => format!("add the path of your copy of {name} to the command"),
    }
}

fn describe_fix(fix: &FixSummary) -> String {
    let mut text = fix.title.to_owned();
    if let Some(initial) = text.get_mut(..1) {
        initial.make_ascii_lowercase();
    }
    if fix.is_safe {
        text += " (`headroom edit --fix` applies this safe fix)";
    }
    text
}
