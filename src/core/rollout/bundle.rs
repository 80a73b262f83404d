//! A change as files for review: a Markdown summary, a CSV table, a patch and each step's files.
//!
//! Only formats plans and diffs. Knows nothing of how they are computed.

use super::capacity_diff::{CapacityDiffTable, EffectiveBounds, format_capacity_diffs_csv};
use super::plan::RolloutPlan;
use crate::Result;
use crate::base::zip::write_zip;
use crate::config::diff::PropertyChange;
use crate::config::store::ConfigurationStore;
use crate::edit::impact::ImpactRow;
use crate::model::settings::strip_scheduler_prefix;

/// Keeps the summary short enough for a ticket. The CSV file and the patch have every row.
const MAX_TABLE_ROWS: usize = 100;

pub struct ChangeBundle {
    pub plan: RolloutPlan,
    pub rollback: Result<RolloutPlan>,
    pub(crate) properties: Vec<PropertyChange>,
    /// One table per partition and resource type.
    pub(crate) capacity_diffs: Vec<CapacityDiffTable>,
    /// The changes to settings, ACLs, placement and saved jobs.
    pub(crate) side_effects: Vec<ImpactRow>,
    pub patch: String,
}

impl ChangeBundle {
    pub fn to_markdown(&self) -> String {
        let mut text = String::from("# Change to the YARN queues\n");
        for table in &self.capacity_diffs {
            if let Some(summary) = table.format_summary() {
                text += &format!("\n{}\n", escape_markdown(&summary));
                text += &format_capacity_table(table);
            }
        }
        if !self.side_effects.is_empty() {
            text += "\n## Side effects\n";
            text += &format_side_effect_table(&self.side_effects);
        }
        text += "\n## Properties\n";
        text += &format_property_table(&self.properties);
        text += "\n## Rollout\n";
        text += &format_steps(&self.plan);
        text += "\n## Rollback\n";
        match &self.rollback {
            Ok(rollback) => text += &format_steps(rollback),
            Err(error) => text += &format!("\n{}\n", escape_markdown(&error.to_sentence())),
        }
        text
    }

    /// The name and the bytes of each file.
    pub fn list_files(&self) -> Vec<(String, Vec<u8>)> {
        let capacity_csv = format_capacity_diffs_csv(&self.capacity_diffs);
        let mut files = list_plan_files(&self.plan);
        files.push(("summary.md".into(), self.to_markdown().into_bytes()));
        files.push(("figures.csv".into(), capacity_csv.into_bytes()));
        files.push(("change.patch".into(), self.patch.clone().into_bytes()));
        if let Ok(rollback) = &self.rollback {
            files.extend(list_plan_files(rollback));
        }
        files
    }

    pub fn to_zip(&self) -> Result<Vec<u8>> {
        write_zip(&self.list_files())
    }
}

fn list_plan_files(plan: &RolloutPlan) -> Vec<(String, Vec<u8>)> {
    let mut files = Vec::new();
    for file in plan.steps.iter().flat_map(|step| &step.files) {
        files.push((file.name.clone(), file.bytes.clone()));
    }
    // With a mutable store, the requests are among the steps' files. The file store accepts none.
    if plan.store == ConfigurationStore::Unspecified && plan.describe_required_restart().is_none() {
        for (mutation, number) in plan.iter_mutations().zip(1..) {
            let name = plan.format_request_file_name(number);
            files.push((name, mutation.body.clone().into_bytes()));
        }
    }
    files
}

fn format_capacity_table(table: &CapacityDiffTable) -> String {
    let format_min = |bounds: Option<EffectiveBounds>| match bounds {
        Some(bounds) => table.resource_type.format_exact_amount(bounds.min),
        None => "-".into(),
    };
    let changed_rows = table.rows.iter().filter(|row| row.compute_min_delta() != 0);
    let rows = changed_rows.map(|row| {
        [
            row.path.to_string(),
            format_min(row.before),
            format_min(row.after),
        ]
    });
    format_markdown_table(["Queue", "Guaranteed before", "After"], rows)
}

fn format_side_effect_table(side_effects: &[ImpactRow]) -> String {
    let rows = side_effects.iter().map(|row| {
        [
            format!("{}: {}", row.subject, row.attribute),
            row.before.as_deref().unwrap_or("-").to_owned(),
            row.after.as_deref().unwrap_or("-").to_owned(),
        ]
    });
    format_markdown_table(["Subject", "Before", "After"], rows)
}

fn format_property_table(changes: &[PropertyChange]) -> String {
    let rows = changes.iter().map(|change| {
        let [before, after] = change.format_values();
        [strip_scheduler_prefix(&change.name).into(), before, after]
    });
    format_markdown_table(["Property", "Before", "After"], rows)
}

fn format_steps(plan: &RolloutPlan) -> String {
    let mut text = format!("\n{}.", plan.format_summary());
    for reason in &plan.restart_reasons {
        text += &format!(" {}", escape_markdown(reason));
    }
    for instruction in plan.describe_variables() {
        text += &format!(" {}", escape_markdown(instruction));
    }
    text.push('\n');
    for (step, number) in plan.steps.iter().zip(1..) {
        let title = escape_markdown(&step.title);
        let detail = escape_markdown(&step.detail);
        text += &format!("\n{number}.  **{title}.** {detail}\n\n");
        // A command's text could close a fenced code block, but not an indented one.
        for command in &step.commands {
            for line in command.split(['\n', '\r']) {
                text += &format!("        {line}\n");
            }
        }
    }
    text
}

fn format_markdown_table(header: [&str; 3], mut rows: impl Iterator<Item = [String; 3]>) -> String {
    let mut text = format!("\n| {} |\n|---|---|---|\n", header.join(" | "));
    for row in rows.by_ref().take(MAX_TABLE_ROWS) {
        let cells = row.map(|cell| escape_markdown(&cell));
        text += &format!("| {} |\n", cells.join(" | "));
    }
    let omitted_count = rows.count();
    if omitted_count > 0 {
        text += &format!("\nAnd {omitted_count} more.\n");
    }
    text
}

/// Escapes markup characters, and replaces control characters with spaces.
fn escape_markdown(text: &str) -> String {
    const MARKUP_CHARACTERS: &str = "\\`*_[]<>|#&~@$";
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if MARKUP_CHARACTERS.contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() {
            ' '
        } else {
            character
        });
    }
    escaped
}
