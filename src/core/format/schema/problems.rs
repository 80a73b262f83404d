//! The problems and the start outcome, which `check` and every other command report.

use serde::Serialize;

use crate::config::configuration::{UnknownInput, UnknownInputKind};
use crate::lint::problem::{FixSummary, Problem};
use crate::model::analysis::Analysis;
use crate::model::assumption::StartOutcome;

/// Whether the ResourceManager starts, and the assumptions of that result.
#[derive(Serialize)]
pub struct StartupReport {
    #[serde(rename = "starts")]
    pub(crate) starts: bool,
    #[serde(rename = "verdict")]
    pub(crate) outcome: &'static str,
    #[serde(rename = "assumptions")]
    pub(crate) assumptions: Vec<AssumptionReport>,
}

#[derive(Serialize)]
pub(crate) struct AssumptionReport {
    #[serde(rename = "kind")]
    pub(crate) kind: &'static str,
    #[serde(rename = "name")]
    pub(crate) name: String,
}

#[derive(Serialize)]
pub struct ProblemReport<'a> {
    #[serde(rename = "code")]
    pub(crate) code: &'static str,
    #[serde(rename = "severity")]
    pub(crate) severity: &'static str,
    #[serde(rename = "message")]
    pub(crate) message: &'a str,
    #[serde(rename = "queue")]
    pub(crate) queue: Option<&'a str>,
    #[serde(rename = "key")]
    pub(crate) key: Option<&'a str>,
    #[serde(rename = "file")]
    pub(crate) file: Option<&'a str>,
    #[serde(rename = "line")]
    pub(crate) line: Option<usize>,
    #[serde(rename = "assumption", skip_serializing_if = "Option::is_none")]
    pub(crate) assumption: Option<AssumptionReport>,
    #[serde(rename = "count")]
    pub(crate) count: usize,
    #[serde(rename = "fixes")]
    pub(crate) fixes: Vec<ProblemFixReport>,
}

#[derive(Serialize)]
pub(crate) struct ProblemFixReport {
    #[serde(rename = "title")]
    pub(crate) title: &'static str,
    #[serde(rename = "automatic")]
    pub(crate) is_safe: bool,
    #[serde(rename = "count")]
    pub(crate) count: usize,
}

pub fn build_problem_reports(problems: &[Problem]) -> Vec<ProblemReport<'_>> {
    problems.iter().map(Into::into).collect()
}

impl StartupReport {
    pub fn from_analysis(analysis: &Analysis) -> Self {
        Self::new(analysis.can_start(), analysis)
    }

    /// For a scheduler whose startup does not depend on `analysis` alone.
    pub fn new(starts: bool, analysis: &Analysis) -> Self {
        let assumptions: Vec<_> = analysis
            .list_unknown_inputs()
            .iter()
            .map(Into::into)
            .collect();
        let outcome = StartOutcome::new(starts, !assumptions.is_empty());
        Self {
            starts,
            outcome: encode_start_outcome(outcome),
            assumptions,
        }
    }

    pub fn from_unreadable_input() -> Self {
        Self {
            starts: false,
            outcome: encode_start_outcome(StartOutcome::DoesNotStart),
            assumptions: Vec::new(),
        }
    }
}

impl From<&UnknownInput> for AssumptionReport {
    fn from(unknown: &UnknownInput) -> Self {
        Self {
            kind: encode_assumption_kind(unknown.kind),
            name: unknown.name.clone(),
        }
    }
}

impl<'a> From<&'a Problem> for ProblemReport<'a> {
    fn from(problem: &'a Problem) -> Self {
        Self {
            code: problem.code.name(),
            severity: problem.severity.name(),
            message: &problem.message,
            queue: problem.queue.as_deref(),
            key: problem.key.as_deref(),
            file: problem.file.as_deref(),
            line: problem.line,
            assumption: problem.unknown.as_ref().map(Into::into),
            count: problem.count,
            fixes: problem.fixes.iter().map(Into::into).collect(),
        }
    }
}

impl From<&FixSummary> for ProblemFixReport {
    fn from(fix: &FixSummary) -> Self {
        Self {
            title: fix.title,
            is_safe: fix.is_safe,
            count: fix.count,
        }
    }
}

fn encode_start_outcome(outcome: StartOutcome) -> &'static str {
    match outcome {
        StartOutcome::Starts => "starts",
        StartOutcome::StartsWithAssumptions => "starts-with-assumptions",
        StartOutcome::DoesNotStart => "does-not-start",
    }
}

fn encode_assumption_kind(kind: UnknownInputKind) -> &'static str {
    match kind {
        UnknownInputKind::EnvironmentVariable => "environment-variable",
        UnknownInputKind::SystemProperty => "system-property",
        UnknownInputKind::Class => "class",
        UnknownInputKind::File => "file",
    }
}
