//! `headroom plan`: the differences from the baseline, and the steps that roll them out.
//!
//! Knows nothing of how the steps are computed.

use std::io::{self, Write};

use headroom_core::config::diff::PropertyChange;
use headroom_core::edit::impact::Impact;
use headroom_core::format::schema::{PropertyChangeRecord, StepReport};
use headroom_core::model::settings::strip_scheduler_prefix;
use headroom_core::rollout::RolloutPlan;
use headroom_core::session::{Session, query};
use serde_json::{Value, json};

use crate::args::{OutputFormat, PlanOptions};
use crate::files::bundle::write_bundle;
use crate::output::assumptions::report_assumptions;
use crate::output::failure::{write_start_failure, write_undetermined_result};
use crate::output::impact::serialize_impact;
use crate::output::json::write_json;
use crate::output::streams::write_line;
use crate::status::{CommandResult, ExitStatus};

pub fn run_plan_command(
    output: &mut impl Write,
    session: &Session,
    options: &PlanOptions,
    format: OutputFormat,
) -> CommandResult {
    report_assumptions(session, format);
    if let Err(cause) = query::ensure_rollout_determined(session) {
        return write_undetermined_result(output, session, &cause, format);
    }
    if !session.analysis().can_start() {
        return write_start_failure(output, session, format);
    }

    let mut impact = query::compute_baseline_impact(session)?;
    let mut plan = query::build_plan(session)?;
    if let Some(directory) = &options.output_directory {
        let bundle = query::assemble_change_bundle(session, plan, &impact);
        write_bundle(directory, &bundle)?;
        plan = bundle.plan;
    }
    let changes = query::list_property_changes(session);
    query::add_simulated_impact(session, &mut impact);

    if format == OutputFormat::Json {
        write_json(output, serialize_plan(&plan, &changes, &impact), session)?;
    } else {
        write_impact(output, &impact)?;
        write_property_changes(output, &changes)?;
        write_steps(output, &plan)?;
    }
    Ok(ExitStatus::Success)
}

fn serialize_plan(plan: &RolloutPlan, changes: &[PropertyChange], impact: &Impact) -> Value {
    let steps: Vec<_> = plan.steps.iter().map(StepReport::from).collect();
    let changes: Vec<_> = changes.iter().map(PropertyChangeRecord::from).collect();
    json!({
        "steps": steps,
        "restart": !plan.restart_reasons.is_empty(),
        "restartReasons": plan.restart_reasons,
        "changes": changes,
        "impact": serialize_impact(impact),
    })
}

fn write_impact(output: &mut impl Write, impact: &Impact) -> io::Result<()> {
    for capacity_diff in impact.list_capacity_diffs() {
        if let Some(summary) = capacity_diff.format_summary() {
            write_line(output, &summary)?;
        }
    }
    for line in impact.to_lines() {
        write_line(output, &format!("  {line}"))?;
    }
    Ok(())
}

fn write_property_changes(output: &mut impl Write, changes: &[PropertyChange]) -> io::Result<()> {
    if !changes.is_empty() {
        writeln!(output, "Properties:")?;
    }
    for change in changes {
        let key = strip_scheduler_prefix(&change.name);
        let [before, after] = change.format_values();
        write_line(output, &format!("  {key}: {before} -> {after}"))?;
    }
    Ok(())
}

fn write_steps(output: &mut impl Write, plan: &RolloutPlan) -> io::Result<()> {
    writeln!(output)?;
    write_line(output, &format!("{}.", plan.format_summary()))?;
    for reason in &plan.restart_reasons {
        write_line(output, reason)?;
    }
    for instruction in plan.describe_variables() {
        write_line(output, instruction)?;
    }
    for (number, step) in (1..).zip(&plan.steps) {
        writeln!(output)?;
        write_line(
            output,
            &format!("{number}. {}. {}", step.title, step.detail),
        )?;
        for command in &step.commands {
            write_line(output, &format!("     {command}"))?;
        }
    }
    Ok(())
}
