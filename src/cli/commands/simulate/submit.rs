//! `headroom simulate --submit`: adds jobs from command lines. Knows nothing of their syntax.

use std::io::{self, Write};

use headroom_core::Result;
use headroom_core::edit::Command;
use headroom_core::scheduler::admission::Submission;
use headroom_core::scheduler::command_line::UnusedToken;
use headroom_core::scheduler::workload::Job;
use headroom_core::session::Session;

use crate::args::SimulateOptions;
use crate::output::streams::write_line;

pub struct SubmittedJobs {
    pub jobs: Vec<Job>,
    pub unused_tokens: Vec<UnusedToken>,
}

/// Returns `None` without `--submit`.
pub fn add_jobs(session: &mut Session, options: &SimulateOptions) -> Result<Option<SubmittedJobs>> {
    if options.submit_commands.is_empty() {
        return Ok(None);
    }
    let submitter = Submission {
        user: options.submit_user.clone(),
        groups: options.submit_groups.clone(),
        ..Submission::default()
    };
    let mut workload = session.workload().clone();
    let existing_count = workload.jobs.len();
    let mut unused_tokens = Vec::new();
    for (number, command_line) in (1..).zip(&options.submit_commands) {
        let tokens = workload
            .add_jobs_from_commands(command_line, &submitter)
            .map_err(|error| error.with_file(&format!("--submit number {number}")))?;
        unused_tokens.extend(tokens.0);
    }
    let jobs = workload.jobs[existing_count..].to_vec();
    session.apply_command(&Command::SetWorkload(workload))?;
    Ok(Some(SubmittedJobs {
        jobs,
        unused_tokens,
    }))
}

impl SubmittedJobs {
    pub fn write_unused_tokens(&self, output: &mut impl Write) -> io::Result<()> {
        if self.unused_tokens.is_empty() {
            return Ok(());
        }
        writeln!(
            output,
            "The simulation does not use these arguments of --submit:"
        )?;
        for token in &self.unused_tokens {
            write_line(output, &format!("  {}: {}", token.text, token.reason))?;
        }
        writeln!(output)
    }
}
