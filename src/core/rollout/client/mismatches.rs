//! Compares the values that a /scheduler response reports with Headroom's. Knows nothing of HTTP.

use crate::base::display::{format_integer, format_label_suffix};
use crate::format::rest;
use crate::format::rest::ResponseQueue;
use crate::model::analysis::Analysis;
use crate::model::diff::ValueChange;

/// `before` is the reported value, and `after` is the one in `analysis`.
pub(super) fn list_mismatches(queues: &[ResponseQueue], analysis: &Analysis) -> Vec<ValueChange> {
    let mut changes = Vec::new();
    for mismatch in rest::find_mismatches(queues, analysis) {
        let resource_type = &analysis.settings.types[mismatch.type_index];
        let title = if mismatch.is_maximum {
            "Maximum"
        } else {
            "Guaranteed"
        };
        changes.push(ValueChange {
            queue: queues[mismatch.queue_index].path.clone(),
            attribute: format!("{title}{}", format_label_suffix(&mismatch.label)),
            before: resource_type.format_exact_amount(mismatch.reported),
            after: resource_type.format_exact_amount(mismatch.calculated),
        });
    }
    for queue in queues {
        changes.extend(compare_maximum_applications(queue, analysis));
    }
    changes
}

fn compare_maximum_applications(queue: &ResponseQueue, analysis: &Analysis) -> Option<ValueChange> {
    let id = analysis.tree().find_queue_by_path(&queue.path)?;
    if !analysis.tree()[id].is_leaf() {
        return None;
    }
    let calculated = i64::from(analysis.compute_application_limits(id).per_queue);
    let reported: i64 = queue.element.parse_child_number("maxApplications")?;
    if reported == calculated {
        return None;
    }
    Some(ValueChange {
        queue: queue.path.clone(),
        attribute: "Maximum applications".into(),
        before: format_integer(reported),
        after: format_integer(calculated),
    })
}
