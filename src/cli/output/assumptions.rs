//! Reports what is assumed about the ResourceManager's environment.
//!
//! Knows nothing of how an assumption arises.

use headroom_core::model::assumption::StartOutcome;
use headroom_core::session::Session;

use super::problems::report_problems;
use super::streams::report_message;
use crate::args::OutputFormat;

/// Lists the assumptions on standard error, except for JSON output, which has a field for them.
pub fn report_assumptions(session: &Session, format: OutputFormat) {
    let analysis = session.analysis();
    if format == OutputFormat::Json
        || analysis.compute_start_outcome() != StartOutcome::StartsWithAssumptions
    {
        return;
    }
    report_problems(session, |problem| problem.unknown.is_some());
    let mut note = analysis.describe_start_outcome();
    if analysis.is_undetermined() {
        note += ", and the resources are provisional";
    }
    report_message("note", &format!("{note}."));
}
