//! The jobs that `simulate --submit` parsed from command lines.

use serde::Serialize;

use super::jobs_file::JobRecord;
use crate::scheduler::command_line::UnusedToken;
use crate::scheduler::workload::Job;

#[derive(Serialize)]
pub struct SubmittedJobsReport<'a> {
    #[serde(rename = "jobs")]
    pub(crate) jobs: Vec<JobRecord<'a>>,
    #[serde(rename = "unusedTokens")]
    pub(crate) unused_tokens: Vec<UnusedTokenReport<'a>>,
}

#[derive(Serialize)]
pub(crate) struct UnusedTokenReport<'a> {
    #[serde(rename = "text")]
    pub(crate) text: &'a str,
    #[serde(rename = "reason")]
    pub(crate) reason: &'a str,
}

impl<'a> SubmittedJobsReport<'a> {
    pub fn new(jobs: &'a [Job], unused_tokens: &'a [UnusedToken]) -> Self {
        let to_report = |token: &'a UnusedToken| UnusedTokenReport {
            text: &token.text,
            reason: &token.reason,
        };
        Self {
            jobs: jobs.iter().map(Into::into).collect(),
            unused_tokens: unused_tokens.iter().map(to_report).collect(),
        }
    }
}
