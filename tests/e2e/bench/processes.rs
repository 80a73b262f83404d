//! Measures the CLI and Hadoop's refreshQueues. All results are in milliseconds.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::case::{BenchmarkCase, build_referee_command};
use crate::metrics::CHECK_DURATION;

const ITERATION_COUNT: usize = 11;
const REFRESH_COUNT: usize = 5;

/// Pairs of a metric and the arguments, which run in the directory of the case. `new.xml` is the
/// case without `root.q3`.
pub const COMMANDS: [(&str, &str); 7] = [
    (CHECK_DURATION, "check ."),
    ("`show`", "show . --format json"),
    ("`edit --rename`", "edit . --rename root.q1=renamed"),
    ("`edit --move`", "edit . --move root.q3=root.q2"),
    ("`edit --convert`", "edit . --convert root=weight"),
    ("`plan`", "plan . new.xml --from ."),
    ("`export`", "export . --to emr"),
];

/// Returns the process durations for each of `cases`, omitting failed runs. The cases are
/// interleaved, so that a temporary slowdown of the machine does not affect their ratios.
pub fn measure_cli_command(
    cli_path: &Path,
    cases: &[&BenchmarkCase],
    command_line: &str,
) -> Result<Vec<Vec<f64>>> {
    let cli_path = cli_path.canonicalize()?;
    let build_command = |case: &BenchmarkCase, command_line: &str| {
        let mut command = Command::new(&cli_path);
        command
            .args(command_line.split(' '))
            .current_dir(case.build_directory_path())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    };
    if command_line.contains("new.xml") {
        for case in cases {
            build_command(case, "edit . --remove root.q3")
                .stdout(File::create(case.build_directory_path().join("new.xml"))?)
                .status()?;
        }
    }
    let mut durations_by_case = vec![Vec::new(); cases.len()];
    for _ in 0..ITERATION_COUNT {
        for (case, durations) in cases.iter().zip(&mut durations_by_case) {
            let start = Instant::now();
            if build_command(case, command_line).status()?.success() {
                durations.push(start.elapsed().as_secs_f64() * 1000.0);
            }
        }
    }
    Ok(durations_by_case)
}

pub fn has_referee() -> bool {
    ["java", "mvn"]
        .iter()
        .all(|tool| Command::new(tool).arg("-version").output().is_ok())
}

/// Returns no samples if the referee cannot run.
pub fn measure_hadoop_refresh(case: &BenchmarkCase) -> Result<Vec<f64>> {
    if !has_referee() {
        eprintln!(
            "Skipping Hadoop's refreshQueues and the targets that depend on it: the referee \
             requires Java 25 and Maven"
        );
        return Ok(Vec::new());
    }
    eprintln!("Measuring Hadoop's refreshQueues, which takes one to two minutes");
    let output = build_referee_command("referee")
        .args(["3.5", "time"])
        .arg(case.build_directory_path())
        .env("REFEREE_RUNS", REFRESH_COUNT.to_string())
        .stderr(Stdio::inherit())
        .output()?;
    let result: Value =
        serde_json::from_slice(&output.stdout).context("the referee's output is not JSON")?;
    serde_json::from_value(result["refreshMs"].clone())
        .with_context(|| format!("the referee's output has no refreshMs: {result}"))
}
