//! `headroom simulate`: runs the jobs and the placement tests, and searches for fixes.
//!
//! Knows nothing of how the scheduler allocates containers.

mod allocations;
mod job;
mod placement_tests;
mod submit;

use std::io::{self, Write};

use headroom_core::base::display::pluralize;
use headroom_core::format::schema::{JobFixReport, SubmittedJobsReport};
use headroom_core::scheduler::Simulation;
use headroom_core::session::{Session, query};
use headroom_core::tuning::{FixSearch, FixSearchResult};
use headroom_core::{Error, Result};
use serde_json::{Value, json};

use crate::args::{OutputFormat, SimulateOptions};
use crate::output::assumptions::report_assumptions;
use crate::output::failure::{write_start_failure, write_undetermined_result};
use crate::output::json::write_json;
use crate::output::streams::{report_message, write_line};
use crate::status::{CommandResult, ExitStatus};
use placement_tests::{PlacementTestResult, run_placement_tests};
use submit::SubmittedJobs;

/// The cost that all fix searches share, in the simulation's unit. It takes a few seconds.
const FIX_SEARCH_BUDGET: usize = 100_000_000;

struct SimulationResults {
    simulation: Simulation,
    /// By job index.
    fix_results: Vec<Option<FixSearchResult>>,
    submitted: Option<SubmittedJobs>,
    tests: Vec<PlacementTestResult>,
}

pub fn run_simulate_command(
    output: &mut impl Write,
    session: &mut Session,
    options: &SimulateOptions,
    format: OutputFormat,
) -> CommandResult {
    report_assumptions(session, format);
    if let Err(cause) = query::ensure_simulation_determined(session) {
        return write_undetermined_result(output, session, &cause, format);
    }
    if !session.analysis().can_start() {
        return write_start_failure(output, session, format);
    }

    let submitted = submit::add_jobs(session, options)?;
    validate_job_numbers(&options.fix_job_numbers, session.workload().jobs.len())?;
    let simulation = query::create_simulation(session)?.run_to_completion();
    let results = SimulationResults {
        fix_results: search_fixes(session, &simulation, &options.fix_job_numbers),
        simulation,
        submitted,
        tests: run_placement_tests(session, options.should_list_queue_access),
    };

    if format == OutputFormat::Json {
        write_json(
            output,
            serialize_simulation_results(session, &results),
            session,
        )?;
    } else {
        write_simulation_results(output, session, &results)?;
    }
    let is_failure = options.is_strict && results.tests.iter().any(PlacementTestResult::is_failure);
    Ok(ExitStatus::from_success(
        session.analysis().can_start() && !is_failure,
    ))
}

fn validate_job_numbers(job_numbers: &[usize], job_count: usize) -> Result<()> {
    for number in job_numbers {
        if !(1..=job_count).contains(number) {
            let jobs = pluralize(job_count, "job");
            let message = format!("--fix-for {number} is out of range: the input has {jobs}");
            return Err(Error::invalid_value(message));
        }
    }
    Ok(())
}

/// Returns a result for each job. [`FIX_SEARCH_BUDGET`] does not limit `requested_job_numbers`.
fn search_fixes(
    session: &Session,
    simulation: &Simulation,
    requested_job_numbers: &[usize],
) -> Vec<Option<FixSearchResult>> {
    let mut results = Vec::new();
    let mut budget = FIX_SEARCH_BUDGET;
    let mut has_skipped_search = false;
    for job_index in 0..session.workload().jobs.len() {
        let is_requested = requested_job_numbers.contains(&(job_index + 1));
        if !is_requested && budget < FixSearch::estimate_cost(simulation) {
            if !has_skipped_search {
                has_skipped_search = simulation.compute_outcome(job_index).cause.is_some();
            }
            results.push(None);
            continue;
        }
        let Some(mut search) = query::start_fix_search(session, simulation, job_index) else {
            results.push(None);
            continue;
        };
        if !is_requested {
            search.set_budget(budget);
        }
        results.push(search.run_to_completion());
        budget = budget.saturating_sub(search.total_cost());
    }
    if has_skipped_search {
        let note = "the search for fixes skipped some jobs to save time. \
                    Use --fix-for NUMBER to search for one of them.";
        report_message("note", note);
    }
    results
}

fn serialize_simulation_results(session: &Session, results: &SimulationResults) -> Value {
    let mut document = json!(results.simulation.build_report());
    for (job_index, fix_result) in results.fix_results.iter().enumerate() {
        if let Some(FixSearchResult::Fix(fix)) = fix_result {
            document["jobs"][job_index]["fix"] = json!(JobFixReport::from(fix.as_ref()));
        }
    }
    if let Some(SubmittedJobs {
        jobs,
        unused_tokens,
    }) = &results.submitted
    {
        document["submitted"] = json!(SubmittedJobsReport::new(jobs, unused_tokens));
    }
    document["notes"] = json!(query::list_simulation_notes(session));
    document["tests"] = results
        .tests
        .iter()
        .map(PlacementTestResult::to_json)
        .collect();
    document
}

fn write_simulation_results(
    output: &mut impl Write,
    session: &Session,
    results: &SimulationResults,
) -> io::Result<()> {
    if let Some(submitted) = &results.submitted {
        submitted.write_unused_tokens(output)?;
    }
    for note in query::list_simulation_notes(session) {
        write_line(output, &note)?;
        writeln!(output)?;
    }
    for (job_index, fix_result) in results.fix_results.iter().enumerate() {
        job::write_job_outcome(output, &results.simulation, job_index, fix_result.as_ref())?;
    }
    for test in &results.tests {
        test.write_text(output)?;
    }
    if !results.tests.is_empty() {
        writeln!(output)?;
    }
    if results.fix_results.is_empty() {
        return writeln!(
            output,
            "There are no jobs. Add them to a jobs.json, or use --submit."
        );
    }
    allocations::write_allocations(output, session, &results.simulation)
}
