//! The fields that all JSON output has. Knows nothing of a command's own fields.

use std::io::{self, Write};

use headroom_core::format::schema::StartupReport;
use headroom_core::session::Session;
use serde_json::{Value, json};

/// Writes the object `document` with the fields `starts`, `verdict` and `assumptions`.
pub fn write_json(output: &mut impl Write, document: Value, session: &Session) -> io::Result<()> {
    write_json_with_report(
        output,
        document,
        &StartupReport::from_analysis(session.analysis()),
    )
}

pub fn write_json_with_report(
    output: &mut impl Write,
    mut document: Value,
    startup_report: &StartupReport,
) -> io::Result<()> {
    if let Value::Object(fields) = json!(startup_report) {
        for (name, value) in fields {
            document[name] = value;
        }
    }
    writeln!(output, "{document}")
}
