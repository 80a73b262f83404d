//! Benchmarks the release page and the CLI, and compares the results with their targets.
//!
//! To add a metric, name it in `metrics`, measure it in `actions`, record it in this file, and give
//! it a target in `report`.

mod actions;
mod case;
mod metrics;
mod processes;
mod profiler;
mod report;
mod results;
mod simulation;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fantoccini::key::Key;
use headroom_e2e::{PageDriver, compute_gzipped_size, ensure_release_build};

use actions::PageBenchmark;
use case::*;
use metrics::*;
use results::BenchmarkResults;

const USAGE: &str = "usage: bench HEADROOM [KIND-QUEUES | hadoop]..., or ./dev bench";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let cli_path = PathBuf::from(arguments.next().context(USAGE)?);
    let filters: Vec<_> = arguments.collect();
    let is_selected = |name: &str| filters.is_empty() || filters.iter().any(|item| item == name);
    let gzipped_bytes = compute_gzipped_size(&ensure_release_build()?)?;

    let other_cases = [SMALL_LABELED_CASE, LARGE_WORKLOAD_CASE, SMALL_WORKLOAD_CASE];
    let mut cases = Vec::new();
    for case_id in [&SIZE_CASES[..], &TOPOLOGY_CASES, &other_cases].concat() {
        if is_selected(&case_id.to_string()) {
            cases.push(BenchmarkCase::generate_files(case_id)?);
        }
    }

    let mut results = BenchmarkResults::default();
    measure_cli_commands(&cli_path, &cases, &mut results)?;
    if is_selected("hadoop") {
        // Runs between the CLI and the page, because both are compared with it.
        let case = BenchmarkCase::generate_files(LARGE_CASE)?;
        let samples = processes::measure_hadoop_refresh(&case)?;
        results.record_samples(HADOOP_REFRESH, case.id, samples);
    }
    for case in &cases {
        eprintln!("Measuring {} in the page", case.id);
        if let Err(error) = measure_case(case, &mut results).await {
            eprintln!("Skipping the remaining metrics of {}: {error:#}", case.id);
        }
    }
    if is_selected("hadoop") && processes::has_referee() {
        let case = BenchmarkCase::generate_files(SMALL_WORKLOAD_CASE)?;
        let duration_ms = simulation::measure_hadoop_simulation(case)?;
        results.record_samples(HADOOP_SCHEDULING, SMALL_WORKLOAD_CASE, vec![duration_ms]);
    }
    report::print_report(&results, gzipped_bytes);
    Ok(())
}

fn measure_cli_commands(
    cli_path: &Path,
    cases: &[BenchmarkCase],
    results: &mut BenchmarkResults,
) -> Result<()> {
    let cases: Vec<_> = cases.iter().filter(|case| !case.id.has_jobs()).collect();
    for (metric, command_line) in processes::COMMANDS {
        eprintln!("Measuring {metric}");
        let samples_by_case = processes::measure_cli_command(cli_path, &cases, command_line)?;
        for (case, samples) in cases.iter().zip(samples_by_case) {
            results.record_samples(metric, case.id, samples);
        }
    }
    Ok(())
}

async fn measure_case(case: &BenchmarkCase, results: &mut BenchmarkResults) -> Result<()> {
    let mut record_samples = |metric, samples| results.record_samples(metric, case.id, samples);
    if case.id.has_jobs() {
        let latencies = simulation::measure_page_simulation(case).await?;
        record_samples(SIMULATION_LATENCY, latencies);
        return Ok(());
    }
    record_samples(OPEN_LATENCY, actions::measure_file_open(case).await?);

    let page = PageDriver::open_app().await?;
    page.open_files(&case.list_files()).await?;
    let benchmark = PageBenchmark::new(&page).await?;
    measure_editing(&benchmark, case.id, &mut record_samples).await?;
    measure_restructuring(&benchmark, &mut record_samples).await
}

async fn measure_editing(
    benchmark: &PageBenchmark<'_>,
    case_id: BenchmarkCaseId,
    record_samples: &mut impl FnMut(&'static str, Vec<f64>),
) -> Result<()> {
    let keystrokes = benchmark.measure_keystrokes().await?;
    let busy_times = keystrokes.iter().map(|sample| sample.busy_ms).collect();
    record_samples(KEYSTROKE_BUSY_TIME, busy_times);
    record_samples(KEYSTROKE_LATENCY, actions::collect_latencies(&keystrokes));

    record_samples(MEMORY, vec![benchmark.profiler.measure_memory().await?]);
    if case_id == LARGE_CASE {
        for (metric, edit_count) in [(MEMORY_WITH_HISTORY, 2_000), (FINAL_MEMORY, 10_000)] {
            benchmark.repeat_edits(edit_count).await?;
            record_samples(metric, vec![benchmark.profiler.measure_memory().await?]);
        }
    }

    record_samples(UNDO_LATENCY, benchmark.measure_undo().await?);
    record_samples(DRAG_LATENCY, benchmark.measure_drag().await?);
    record_samples(TAB_SWITCH_LATENCY, benchmark.measure_tab_switch().await?);
    if case_id.has_labels() {
        let latencies = benchmark.measure_partition_switch().await?;
        record_samples(PARTITION_SWITCH_LATENCY, latencies);
    }
    Ok(())
}

/// Each measurement starts from the page state that the previous one leaves, so the order matters.
async fn measure_restructuring(
    benchmark: &PageBenchmark<'_>,
    record_samples: &mut impl FnMut(&'static str, Vec<f64>),
) -> Result<()> {
    let rename_ms = benchmark
        .measure_dialog_edit(FIRST_QUEUE, &Key::F2, "renamed")
        .await?;
    record_samples(RENAME_BUSY_TIME, vec![rename_ms]);
    let move_ms = benchmark
        .measure_dialog_edit(FIRST_QUEUE, "m", "root.q2")
        .await?;
    record_samples(MOVE_BUSY_TIME, vec![move_ms]);

    record_samples(SEARCH_LATENCY, benchmark.measure_search().await?);
    record_samples(SCROLL_LATENCY, benchmark.measure_scroll().await?);
    benchmark.page.press_key(Key::Backspace).await?;
    benchmark.page.reload_page().await?;

    record_samples(
        PLAN_BUSY_TIME,
        vec![benchmark.measure_rollout_planning().await?],
    );
    record_samples(EXPORT_BUSY_TIME, vec![benchmark.measure_export().await?]);
    benchmark.page.click_button("Undo").await?;
    benchmark.page.select_tab("Queues").await?;

    let convert_ms = benchmark.measure_dialog_edit("root", "c", "").await?;
    record_samples(CONVERT_BUSY_TIME, vec![convert_ms]);
    Ok(())
}
