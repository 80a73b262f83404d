//! The `headroom` binary: parses the arguments, runs one command and sets the exit status.
//!
//! Every result is computed in the core. This crate knows nothing of Hadoop's rules.

// `println!` and `eprintln!` panic if their stream is closed or full.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod args;
mod commands;
mod files;
mod output;
mod status;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use args::CliArguments;
use output::streams::{open_stdout, report_message};
use status::{CliError, ExitStatus};

/// With the system allocator, a third of a large check goes to page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let status = run_cli().unwrap_or_else(|error| {
        report_message("error", &format!("cannot write the output: {error}"));
        ExitStatus::InvalidInput
    });
    ExitCode::from(status as u8)
}

/// Fails only if standard output cannot be written.
fn run_cli() -> io::Result<ExitStatus> {
    let matches = match CliArguments::command().try_get_matches() {
        Ok(matches) => matches,
        Err(usage) => return print_usage(&usage),
    };
    let arguments = match CliArguments::from_arg_matches(&matches) {
        Ok(arguments) => arguments,
        Err(usage) => return print_usage(&usage),
    };
    let mut stdout = open_stdout();
    let status = match commands::run_command(&mut stdout, &arguments, &matches) {
        Ok(status) => status,
        Err(CliError::Output(error)) => return Err(error),
        Err(CliError::Input(error)) => {
            // The input error decides the status, even if it cannot be written.
            output::failure::write_input_error(&mut stdout, &error, arguments.format).ok();
            return Ok(ExitStatus::from(&error));
        }
    };
    stdout.flush()?;
    Ok(status)
}

/// Prints a usage error, the help or the version. Clap's own `exit` ignores a write error.
fn print_usage(usage: &clap::Error) -> io::Result<ExitStatus> {
    if let Err(error) = usage.print()
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        return Err(error);
    }
    if usage.use_stderr() {
        Ok(ExitStatus::InvalidInput)
    } else {
        Ok(ExitStatus::Success)
    }
}
