//! The impact of an edit or a plan, as text and as JSON. Knows nothing of how it is computed.

use headroom_core::edit::impact::{Impact, ImpactCategory};
use headroom_core::session::CommandImpact;
use serde_json::{Value, json};

use super::streams::{write_line, write_stderr_text};

/// Prints on standard error, because standard output contains the edited file.
pub fn report_impact(result: &CommandImpact) {
    write_stderr_text(|stderr| {
        for note in &result.notes {
            write_line(stderr, &format!("note: {note}"))?;
        }
        for line in result.impact.to_lines() {
            write_line(stderr, &format!("impact: {line}"))?;
        }
        for problem in &result.new_problems {
            let severity = problem.severity.name();
            let code = problem.code.name();
            write_line(stderr, &format!("{severity}[{code}]: {}", problem.message))?;
        }
        Ok(())
    });
}

pub fn serialize_impact(impact: &Impact) -> Value {
    let mut rows = Vec::new();
    for row in impact.to_rows() {
        let category = match row.category {
            ImpactCategory::Resource => "resource",
            ImpactCategory::Setting => "setting",
            ImpactCategory::DerivedLimit => "derived-limit",
            ImpactCategory::Placement => "placement",
            ImpactCategory::Application => "application",
        };
        // Scripts may match on `attribute`, so JSON has its own fixed titles for the ACLs.
        let attribute = match row.id {
            "acl_submit_applications" => "who may submit",
            "acl_administer_queue" => "who may administer",
            _ => &row.attribute,
        };
        rows.push(json!({
            "category": category,
            "subject": row.subject,
            "attribute": attribute,
            "id": row.id,
            "label": row.label,
            "before": row.before,
            "after": row.after,
        }));
    }
    rows.into()
}
