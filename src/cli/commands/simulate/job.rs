//! The text of one job in `headroom simulate`: its outcome, its fix and its limit breakdown.
//!
//! Knows nothing of JSON or of the other jobs.

use std::io::{self, Write};

use headroom_core::base::display::{format_bytes, format_integer, pluralize};
use headroom_core::resource::MEMORY;
use headroom_core::scheduler::Simulation;
use headroom_core::scheduler::explain::{ContainerSizes, JobState};
use headroom_core::scheduler::workload::Job;
use headroom_core::tuning::{FixSearchResult, JobFix};

use crate::output::streams::write_line;
use crate::output::table::TextTable;

pub fn write_job_outcome(
    output: &mut impl Write,
    simulation: &Simulation,
    job_index: usize,
    fix_result: Option<&FixSearchResult>,
) -> io::Result<()> {
    let job = &simulation.jobs()[job_index];
    let outcome = simulation.compute_outcome(job_index);
    let sizes = simulation.compute_container_sizes(job_index);

    let title = job.format_title(job_index);
    let queue = outcome
        .queue
        .as_ref()
        .map_or_default(|path| format!(", queue {path}"));
    write_line(
        output,
        &format!("{title} ({}{queue})", job.submission.format_user()),
    )?;
    write_line(output, &format!("  {}", outcome.format_message()))?;
    if let Some(cause) = &outcome.cause
        && let Some(key) = &cause.key
    {
        write_line(output, &format!("  key: {key}"))?;
    }
    match fix_result {
        Some(FixSearchResult::Fix(fix)) => write_fix(output, fix, job)?,
        Some(FixSearchResult::NotFound(next_limit)) => {
            write_line(
                output,
                &format!("  {}{next_limit}", FixSearchResult::NOT_FOUND_PREFIX),
            )?;
        }
        None => {}
    }
    write_line(output, &format!("  {}", sizes.notes.join(" ")))?;
    if outcome.cause.is_some() {
        write_container_packings(output, simulation, &sizes)?;
    }
    if !job.files.is_empty() {
        write_localization(output, simulation, job_index)?;
    }
    write_limit_breakdown(output, simulation, job_index, outcome.state, &sizes)?;
    writeln!(output)
}

fn write_fix(output: &mut impl Write, fix: &JobFix, job: &Job) -> io::Result<()> {
    let summary = fix.outcome.format_summary();
    let effects = fix.describe_effects();
    write_line(
        output,
        &format!("  fix: {}. {summary} {effects}", fix.title),
    )?;
    for edit in &fix.properties {
        let change = match &edit.value {
            Some(value) => format!("{}={value}", edit.key),
            None => format!("remove {}", edit.key),
        };
        write_line(output, &format!("    {}: {change}", edit.file))?;
    }
    if let Some(fixed_job) = &fix.job {
        for change in list_job_changes(job, fixed_job) {
            write_line(output, &format!("    the job: {change}"))?;
        }
    }
    Ok(())
}

fn list_job_changes(before: &Job, after: &Job) -> Vec<String> {
    let mut changes = Vec::new();
    if after.submission.queue != before.submission.queue {
        changes.push(format!("queue={}", after.submission.queue));
    }
    let old_properties = before.sizing.properties();
    let new_properties = after.sizing.properties();
    for (key, value) in new_properties {
        if old_properties.get(key) != Some(value) {
            changes.push(format!("{key}={value}"));
        }
    }
    for key in old_properties.keys() {
        if !new_properties.contains_key(key) {
            changes.push(format!("remove {key}"));
        }
    }
    changes
}

fn write_container_packings(
    output: &mut impl Write,
    simulation: &Simulation,
    sizes: &ContainerSizes,
) -> io::Result<()> {
    let settings = &simulation.analysis().settings;
    for packing in &sizes.packings {
        let line = format!(
            "  A node of {} fits {}, which leaves {}. The job has {} on these nodes.",
            packing.group,
            pluralize(packing.containers_per_node as usize, "container"),
            settings.format_enforced_resource(&packing.remaining),
            pluralize(packing.allocated_count, "container"),
        );
        write_line(output, &line)?;
    }
    Ok(())
}

fn write_localization(
    output: &mut impl Write,
    simulation: &Simulation,
    job_index: usize,
) -> io::Result<()> {
    let localization = simulation.compute_localization(job_index);
    for file in &localization.files {
        write_line(
            output,
            &format!("  file {}: {}", file.link, file.describe_status()),
        )?;
    }
    for group in &localization.groups {
        if group.cold_cache_bytes == 0 && group.warm_cache_bytes == 0 {
            continue;
        }
        let line = format!(
            "  The nodes of {} download {} with an empty cache, and {} after the earlier jobs.",
            group.group,
            format_bytes(group.cold_cache_bytes),
            format_bytes(group.warm_cache_bytes),
        );
        write_line(output, &line)?;
    }
    Ok(())
}

fn write_limit_breakdown(
    output: &mut impl Write,
    simulation: &Simulation,
    job_index: usize,
    state: JobState,
    sizes: &ContainerSizes,
) -> io::Result<()> {
    let limit_checks = simulation.render_limit_breakdown(job_index);
    if limit_checks.is_empty() {
        return Ok(());
    }
    // An unmanaged ApplicationMaster has no container, so its size is zero.
    let is_am_pending = state == JobState::Waiting && sizes.am[MEMORY] > 0;
    let (unit, size) = match &sizes.container {
        Some(container) if !is_am_pending => ("containers", container),
        _ => ("ApplicationMasters", &sizes.am),
    };
    let size = simulation
        .analysis()
        .settings
        .format_enforced_resource(size);
    write_line(output, &format!("  Limit breakdown, in {unit} of {size}:"))?;
    let mut table = TextTable::with_trailing_text();
    for limit_check in limit_checks {
        let marker = if limit_check.is_binding { '>' } else { ' ' };
        table.add_row(vec![
            format!("  {marker} {}", limit_check.title),
            format_integer(limit_check.allowed_count),
            limit_check.reason,
        ]);
    }
    table.write_rows(output)
}
