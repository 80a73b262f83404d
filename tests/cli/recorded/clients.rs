//! Compares `headroom simulate` with the results recorded from Spark's and Flink's own code.
//!
//! `tests/referee/clients` records them.

use std::collections::BTreeMap;
use std::error::Error;
use std::process::{Command, Output};

use libtest_mimic::{Failed, Trial};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::differences::list_differences;
use crate::fixtures::{FileContents, read_compressed_records, write_files};

const INPUT_ERROR_STATUS: i32 = 2;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SparkRecording {
    case: String,
    files: FileContents,
    arguments: Vec<String>,
    expected: Value,
    allows_input_error: bool,
    /// Spark's reason for a rejection.
    message: String,
}

#[derive(Deserialize)]
struct FlinkRecording {
    case: String,
    files: FileContents,
    #[serde(rename = "line")]
    command_line: Option<String>,
    /// Part of the JSON output, by Flink version.
    expected: BTreeMap<String, Value>,
}

pub fn create_trials() -> Result<Vec<Trial>, Box<dyn Error>> {
    let mut trials = Vec::new();
    for recording in read_compressed_records::<FlinkRecording>("flink.jsonl.gz")? {
        let name = format!("flink::{}", recording.case);
        trials.push(Trial::test(name, move || check_flink_recording(&recording)));
    }
    for recording in read_compressed_records::<SparkRecording>("spark.jsonl.gz")? {
        let name = format!("spark::{}", recording.case);
        trials.push(Trial::test(name, move || check_spark_recording(&recording)));
    }
    Ok(trials)
}

fn check_spark_recording(recording: &SparkRecording) -> Result<(), Failed> {
    let output = run_headroom(&recording.files, &recording.arguments)?;
    if output.status.code() == Some(INPUT_ERROR_STATUS) && recording.allows_input_error {
        return Ok(());
    }
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{}: {stderr}", output.status).into());
    }
    let actual = serde_json::from_slice(&output.stdout)?;
    let differences = list_differences(&recording.expected, &actual, "");
    if differences.is_empty() {
        return Ok(());
    }
    Err(format!(
        "{}\nSpark's message: {}",
        differences.join("\n"),
        recording.message
    )
    .into())
}

fn check_flink_recording(recording: &FlinkRecording) -> Result<(), Failed> {
    let mut arguments = Vec::from(["simulate", ".", "--format", "json"].map(String::from));
    if let Some(command_line) = &recording.command_line {
        arguments.extend(["--submit".into(), command_line.clone()]);
    }
    let output = run_headroom(&recording.files, &arguments)?;
    // A value that cannot be parsed, and a line that starts no application, are input errors.
    let actual = match output.status.code() {
        Some(INPUT_ERROR_STATUS) => json!({"jobs": [{"rejectedBy": "client"}]}),
        _ => serde_json::from_slice(&output.stdout)?,
    };
    let mut differences = Vec::new();
    for (version, expected) in &recording.expected {
        differences.extend(list_differences(expected, &actual, version));
    }
    if differences.is_empty() {
        return Ok(());
    }
    Err(differences.join("\n").into())
}

fn run_headroom(files: &FileContents, arguments: &[String]) -> std::io::Result<Output> {
    let directory = write_files(files)?;
    Command::new(env!("CARGO_BIN_EXE_headroom"))
        .current_dir(&directory)
        .args(arguments)
        .output()
}
