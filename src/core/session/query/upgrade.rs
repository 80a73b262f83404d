//! Compares the draft's results under its Hadoop version and under another one.
//!
//! Knows nothing of how the versions differ.

use super::{create_simulation, evaluate_submission, list_problems};
use crate::format::report::format_csv;
use crate::model::diagnostic::Severity;
use crate::model::diff::{AnalysisDiff, PathMapping, ValueChange};
use crate::session::Session;
use crate::{HadoopVersion, Result};

/// The number of problems that are compared for each version.
const MAX_PROBLEMS: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct UpgradeReport {
    pub version: HadoopVersion,
    pub can_start: bool,
    pub new_problems: Vec<UpgradeProblem>,
    pub resolved_problems: Vec<UpgradeProblem>,
    /// Those of placement tests, jobs and queues. Empty if either version has an error.
    pub differences: Vec<ValueChange>,
}

/// An error or a warning that only one of the two versions has.
#[derive(Clone, Debug, PartialEq)]
pub struct UpgradeProblem {
    pub severity: Severity,
    pub message: String,
}

/// The outcome of one placement test or job.
struct OutcomeSummary {
    title: String,
    summary: String,
}

impl UpgradeReport {
    pub fn to_csv(&self) -> String {
        let changes = self.differences.iter().cloned();
        let rows =
            changes.map(|change| vec![change.queue, change.attribute, change.before, change.after]);
        format_csv(&["queue", "attribute", "before", "after"], rows)
    }
}

pub fn analyze_upgrade(session: &Session, version: HadoopVersion) -> Result<UpgradeReport> {
    let current = session.clone_without_history();
    let mut upgraded = session.clone_without_history();
    upgraded.set_version(version)?;
    let old_problems = list_errors_and_warnings(&current);
    let new_problems = list_errors_and_warnings(&upgraded);
    Ok(UpgradeReport {
        version,
        can_start: upgraded.analysis.can_start(),
        new_problems: subtract_problems(&new_problems, &old_problems),
        resolved_problems: subtract_problems(&old_problems, &new_problems),
        differences: list_differences(&current, &upgraded)?,
    })
}

fn list_errors_and_warnings(session: &Session) -> Vec<UpgradeProblem> {
    let mut problems = Vec::new();
    for problem in list_problems(session, MAX_PROBLEMS) {
        if problem.severity > Severity::Hint {
            problems.push(UpgradeProblem {
                severity: problem.severity,
                message: problem.message,
            });
        }
    }
    problems
}

fn subtract_problems(
    problems: &[UpgradeProblem],
    excluded: &[UpgradeProblem],
) -> Vec<UpgradeProblem> {
    problems
        .iter()
        .filter(|problem| !excluded.contains(problem))
        .cloned()
        .collect()
}

fn list_differences(current: &Session, upgraded: &Session) -> Result<Vec<ValueChange>> {
    let mut differences = Vec::new();
    if !current.analysis.is_error_free() || !upgraded.analysis.is_error_free() {
        return Ok(differences);
    }
    let old_outcomes = collect_outcomes(current)?;
    let new_outcomes = collect_outcomes(upgraded)?;
    for (old, new) in old_outcomes.into_iter().zip(new_outcomes) {
        if old.summary != new.summary {
            differences.push(ValueChange {
                queue: old.title,
                attribute: "Outcome".into(),
                before: old.summary,
                after: new.summary,
            });
        }
    }
    let diff = AnalysisDiff::new(&current.analysis, &upgraded.analysis, PathMapping::Identity);
    differences.extend(diff.iter_value_changes());
    Ok(differences)
}

fn collect_outcomes(session: &Session) -> Result<Vec<OutcomeSummary>> {
    let mut outcomes = Vec::new();
    for test in &session.workload().tests {
        outcomes.push(OutcomeSummary {
            title: format!("The placement test of {}", test.submission.user),
            summary: evaluate_submission(session, &test.submission).format_summary(),
        });
    }
    if session.workload().jobs.is_empty() {
        return Ok(outcomes);
    }
    let simulation = create_simulation(session)?.run_to_completion();
    for (index, job) in simulation.jobs().iter().enumerate() {
        outcomes.push(OutcomeSummary {
            title: job.format_title(index),
            summary: simulation.compute_outcome(index).format_summary(),
        });
    }
    Ok(outcomes)
}
