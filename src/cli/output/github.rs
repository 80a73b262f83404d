//! Problems as annotations for GitHub Actions. Knows nothing of which problems to report.

use std::io::{self, Write};

use headroom_core::lint::problem::Problem;
use headroom_core::model::diagnostic::Severity;

use super::streams::sanitize_text;

/// Writes one workflow command.
pub fn write_annotation(output: &mut impl Write, problem: &Problem) -> io::Result<()> {
    let level = match problem.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "notice",
    };
    write!(output, "::{level} ")?;
    if let Some(file) = &problem.file {
        write!(
            output,
            "file={},",
            escape_annotation_property(file.trim_start_matches("./"))
        )?;
    }
    if let Some(line) = problem.line {
        write!(output, "line={line},")?;
    }
    writeln!(
        output,
        "title={}::{}",
        problem.code.name(),
        escape_annotation_message(&problem.message)
    )
}

fn escape_annotation_message(text: &str) -> String {
    sanitize_text(text).replace('%', "%25")
}

fn escape_annotation_property(text: &str) -> String {
    escape_annotation_message(text)
        .replace(':', "%3A")
        .replace(',', "%2C")
}
