//! Opens the session that a command needs, and runs the command. Knows nothing of its output.

mod check;
mod edit;
mod export;
mod plan;
mod show;
mod simulate;

use std::io::Write;
use std::path::Path;

use clap::{ArgMatches, CommandFactory};
use clap_complete::Shell;
use headroom_core::Result;

use crate::args::{CliArguments, CliCommand, InputPaths};
use crate::files::session::open_session;
use crate::status::{CommandResult, ExitStatus};

pub fn run_command(
    output: &mut impl Write,
    arguments: &CliArguments,
    matches: &ArgMatches,
) -> CommandResult {
    arguments.validate_format()?;
    let format = arguments.format;
    // The process ends with the command, and freeing a large session takes a tenth of its time.
    let open_inputs = |inputs: &InputPaths, baseline_path: Option<&Path>| -> Result<_> {
        let session = open_session(arguments, &inputs.paths, baseline_path)?;
        Ok(Box::leak(Box::new(session)))
    };
    match &arguments.command {
        CliCommand::Show(inputs) => {
            show::run_show_command(output, open_inputs(inputs, None)?, format)
        }
        CliCommand::Check(options) => {
            let session = open_inputs(&options.inputs, options.baseline_path.as_deref())?;
            check::run_check_command(output, session, options, format)
        }
        CliCommand::Simulate(options) => {
            let session = open_inputs(&options.inputs, None)?;
            simulate::run_simulate_command(output, session, options, format)
        }
        CliCommand::Edit(options) => {
            let session = open_inputs(&options.inputs, None)?;
            edit::run_edit_command(output, session, options, matches, format)
        }
        CliCommand::Plan(options) => {
            let session = open_inputs(&options.inputs, Some(&options.baseline_path))?;
            plan::run_plan_command(output, session, options, format)
        }
        CliCommand::Export(options) => {
            let session = open_inputs(&options.inputs, options.baseline_path.as_deref())?;
            export::run_export_command(output, session, options, format)
        }
        CliCommand::Completions { shell } => write_completions(output, *shell),
    }
}

fn write_completions(output: &mut impl Write, shell: Shell) -> CommandResult {
    // The generator panics if its writer fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CliArguments::command(), "headroom", &mut script);
    output.write_all(&script)?;
    Ok(ExitStatus::Success)
}
