//! Opens a session on the paths of the command line. Knows nothing of how a file is found.

use std::path::{Path, PathBuf};

use headroom_core::Result;
use headroom_core::config::configuration::ProcessEnvironment;
use headroom_core::session::{Baseline, InputFiles, Session};

use super::input::{convert_to_input_error, read_inputs, read_inputs_with_baseline};
use crate::args::CliArguments;
use crate::output::streams::report_message;

/// `baseline_path` is the value of `--from`.
pub fn open_session(
    arguments: &CliArguments,
    paths: &[PathBuf],
    baseline_path: Option<&Path>,
) -> Result<Session> {
    let has_directory =
        paths.iter().any(|path| path.is_dir()) || baseline_path.is_some_and(Path::is_dir);
    let environment = build_environment(arguments, has_directory);
    let Some(baseline_path) = baseline_path else {
        return open_draft(arguments, read_inputs(paths)?.with_environment(environment));
    };
    let inputs = read_inputs_with_baseline(paths, baseline_path)?;
    let mut session = open_draft(
        arguments,
        inputs.draft.with_environment(environment.clone()),
    )?;
    let baseline_files = inputs.baseline.with_environment(environment);
    let baseline =
        Session::from_files(baseline_files, session.version()).map_err(convert_to_input_error)?;
    let baseline_name = baseline_path.to_string_lossy().into();
    session.set_baseline(Baseline::Other(baseline_name, Box::new(baseline)));
    Ok(session)
}

/// Also reports the notes on the Hadoop version and on the files.
fn open_draft(arguments: &CliArguments, files: InputFiles) -> Result<Session> {
    let file_notes = files.list_notes();
    let version = match &arguments.hadoop_version {
        Some(requested) => requested.version,
        None => files.detect_version().unwrap_or_default(),
    };
    let session = Session::from_files(files, version)?;
    if let Some(requested) = &arguments.hadoop_version
        && let Some(note) = &requested.note
    {
        report_message("note", note);
    }
    for note in &file_notes {
        report_message("note", note);
    }
    Ok(session)
}

fn build_environment(arguments: &CliArguments, has_directory: bool) -> ProcessEnvironment {
    let options = &arguments.environment;
    ProcessEnvironment {
        variables: options.variables.iter().cloned().collect(),
        system_properties: options.system_properties.iter().cloned().collect(),
        installed_classes: options.installed_classes.iter().cloned().collect(),
        is_complete: options.is_complete,
        has_configuration_directory: has_directory,
        is_emr: arguments
            .hadoop_version
            .as_ref()
            .is_some_and(|requested| requested.is_emr),
    }
}
