//! Measures the scheduling of the jobs of a `busy` case, in the page and in a ResourceManager.

use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use headroom_e2e::PageDriver;
use serde_json::Value;
use tokio::time::sleep;

use crate::case::{BenchmarkCase, build_referee_command};
use crate::profiler::{ObservedAttribute, PageProfiler};

const RUN_COUNT: usize = 7;
const TIMEOUT_SECONDS: &str = "600";

/// The latencies from a keystroke that changes the first job until all outcomes are painted.
pub async fn measure_page_simulation(case: &BenchmarkCase) -> Result<Vec<f64>> {
    let page = PageDriver::open_app().await?;
    page.open_files(&case.list_files()).await?;
    page.select_tab("Jobs").await?;
    page.expect_element(".allocated-count[value]").await?;
    let profiler = PageProfiler::attach_to_browser(&page.browser).await?;
    let observed = ObservedAttribute::new(".allocated-count", "value");
    let mut latencies = Vec::new();
    for container_count in 1..=RUN_COUNT {
        sleep(Duration::from_secs(1)).await;
        page.select_field("Containers").await?;
        let text = container_count.to_string();
        let sample = profiler
            .measure_action("keydown", &observed, page.type_text(&text))
            .await?;
        latencies.push(sample.latency_ms);
    }
    Ok(latencies)
}

/// The difference in milliseconds between a run with jobs and one without, which excludes startup
/// and node registration. Consumes `case`, because it deletes its `jobs.json`.
pub fn measure_hadoop_simulation(case: BenchmarkCase) -> Result<f64> {
    let with_jobs_ms = measure_referee_run(&case)?;
    std::fs::remove_file(case.build_directory_path().join("jobs.json"))?;
    let without_jobs_ms = measure_referee_run(&case)?;
    Ok(with_jobs_ms - without_jobs_ms)
}

fn measure_referee_run(case: &BenchmarkCase) -> Result<f64> {
    let start = Instant::now();
    let output = build_referee_command("referee")
        .args(["3.5", "answer"])
        .arg(case.build_directory_path())
        .env("REFEREE_SECONDS", TIMEOUT_SECONDS)
        .stderr(Stdio::null())
        .output()?;
    let result: Value = serde_json::from_slice(&output.stdout)?;
    ensure!(
        result["starts"] == true,
        "the ResourceManager did not start: {result}"
    );
    Ok(start.elapsed().as_secs_f64() * 1000.0)
}
