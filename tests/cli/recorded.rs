//! Compares `show`, `check --from` and `simulate` with Hadoop's recorded results.
//!
//! There is one test for each case and Hadoop version.

#[path = "recorded/causes.rs"]
mod causes;
#[path = "recorded/clients.rs"]
mod clients;
#[path = "recorded/differences.rs"]
mod differences;
#[path = "recorded/fixtures.rs"]
mod fixtures;

use std::path::Path;
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::{Value, json};

use differences::list_differences;
use fixtures::{CaseFileSource, RecordedResult};

const SHOW_FIELDS: &[&str] = &["starts", "queues", "warnings"];
const SIMULATE_FIELDS: &[&str] = &["jobs", "shares", "queuesAfterJobs"];
const MAX_REPORTED_DIFFERENCES: usize = 8;

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let mut trials: Vec<_> = fixtures::load_recordings()?
        .into_iter()
        .map(create_trial)
        .collect();
    trials.extend(clients::create_trials()?);
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn create_trial(recording: RecordedResult) -> Trial {
    // Hadoop crashed or timed out on such a case, so there is no result to compare with.
    let has_no_result = recording.expected.get("refereeFailed").is_some();
    let name = format!("{}::{}", recording.version, recording.case);
    Trial::test(name, move || check_recording(&recording)).with_ignored_flag(has_no_result)
}

fn check_recording(recording: &RecordedResult) -> Result<(), Failed> {
    let temporary_directory;
    let directory = match &recording.files {
        CaseFileSource::Directory(directory) => directory,
        CaseFileSource::Inline(files) => {
            temporary_directory = fixtures::write_files(files)?;
            temporary_directory.path()
        }
    };
    let mut differences = compare_show_output(recording, directory)?;
    differences.extend(compare_simulation(recording, directory)?);
    differences.extend(compare_refreshes(recording, directory)?);
    if differences.is_empty() {
        return Ok(());
    }
    let mut report = format!("{} differences", differences.len());
    for line in differences.iter().take(MAX_REPORTED_DIFFERENCES) {
        report += &format!("\n{line}");
    }
    if let Some(message) = recording.expected["message"].as_str() {
        report += &format!("\nHadoop's message: {message}");
    }
    Err(report.into())
}

fn compare_show_output(
    recording: &RecordedResult,
    directory: &Path,
) -> Result<Vec<String>, Failed> {
    let actual = run_headroom(directory, &["show", "."], &recording.version)?;
    let expected = select_fields(&recording.expected, SHOW_FIELDS);
    let mut differences = list_differences(&expected, &actual, "");
    let problems = actual["problems"].as_array().into_iter().flatten();
    let errors: Vec<_> = problems
        .filter(|problem| problem["severity"] == "error")
        .collect();
    let is_consistent = if actual["starts"] == true {
        errors.is_empty()
    } else {
        errors.into_iter().any(has_location)
    };
    if !is_consistent {
        differences.push("the errors do not match `starts`".into());
    }
    Ok(differences)
}

fn has_location(problem: &Value) -> bool {
    ["key", "queue", "line"]
        .iter()
        .any(|field| !problem[field].is_null())
}

fn compare_simulation(recording: &RecordedResult, directory: &Path) -> Result<Vec<String>, Failed> {
    if recording.expected.get("jobs").is_none() {
        return Ok(Vec::new());
    }
    let mut expected = select_fields(&recording.expected, SIMULATE_FIELDS);
    remove_ignored_fields(&mut expected);
    let actual = run_headroom(directory, &["simulate", "."], &recording.version)?;
    let mut differences = list_differences(&expected, &actual, "");
    differences.extend(causes::find_cause_mismatch(&recording.case, &actual));
    Ok(differences)
}

fn compare_refreshes(recording: &RecordedResult, directory: &Path) -> Result<Vec<String>, Failed> {
    let refreshes = recording.expected["refreshes"]
        .as_array()
        .into_iter()
        .flatten();
    let mut differences = Vec::new();
    let mut old_file = String::from("capacity-scheduler.xml");
    for (number, refresh) in (1..).zip(refreshes) {
        let new_file = format!("refresh-{number}.xml");
        let arguments = ["check", ".", &new_file, "--from", &old_file];
        let actual = run_headroom(directory, &arguments, &recording.version)?;
        differences.extend(list_differences(
            &refresh["accepted"],
            &actual["refreshes"],
            &new_file,
        ));
        old_file = new_file;
    }
    Ok(differences)
}

fn select_fields(object: &Value, names: &[&str]) -> Value {
    let mut selected = json!({});
    for &name in names {
        if let Some(value) = object.get(name) {
            selected[name] = value.clone();
        }
    }
    selected
}

/// Hadoop words its messages differently, and its AM limit depends on the order of the jobs.
fn remove_ignored_fields(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|key, _| key != "message" && key != "amLimit");
            for field in fields.values_mut() {
                remove_ignored_fields(field);
            }
        }
        Value::Array(items) => {
            for item in items {
                remove_ignored_fields(item);
            }
        }
        _ => {}
    }
}

fn run_headroom(directory: &Path, arguments: &[&str], version: &str) -> Result<Value, Failed> {
    let output = Command::new(env!("CARGO_BIN_EXE_headroom"))
        .current_dir(directory)
        .args(arguments)
        .args(["--hadoop", version, "--format", "json"])
        // Hadoop had no variable, class or file besides those of the case.
        .arg("--complete-environment")
        .output()?;
    serde_json::from_slice(&output.stdout).map_err(|error| {
        let stderr = String::from_utf8_lossy(&output.stderr);
        format!("the output is not JSON ({error}): {stderr}").into()
    })
}
