//! The results of the placement tests in `headroom simulate`. Knows nothing of the jobs.

use std::io::{self, Write};

use headroom_core::format::schema::QueueAccessReport;
use headroom_core::scheduler::admission::AccessibleQueues;
use headroom_core::session::{Session, query};
use serde_json::{Value, json};

use crate::output::streams::write_line;

pub struct PlacementTestResult {
    user: String,
    /// The path of the queue, or the message of the rejection.
    outcome: Result<String, String>,
    /// The expected result, if it differs from `outcome`.
    unmet_expectation: Option<String>,
    /// `None` without `--open-queues`.
    queue_access: Option<AccessibleQueues>,
}

pub fn run_placement_tests(
    session: &Session,
    should_list_queue_access: bool,
) -> Vec<PlacementTestResult> {
    let mut results = Vec::new();
    for test in &session.workload().tests {
        let submission = &test.submission;
        let outcome = query::evaluate_submission(session, submission).outcome;
        results.push(PlacementTestResult {
            user: submission.user.clone(),
            outcome: outcome.map_err(|rejection| rejection.message),
            unmet_expectation: query::find_unmet_expectation(session, test),
            queue_access: should_list_queue_access
                .then(|| query::list_accessible_queues(session, submission, true)),
        });
    }
    results
}

impl PlacementTestResult {
    pub fn is_failure(&self) -> bool {
        self.unmet_expectation.is_some()
    }

    pub fn to_json(&self) -> Value {
        let mut document = match &self.outcome {
            Ok(queue) => json!({ "outcome": "accepted", "queue": queue }),
            Err(message) => json!({ "outcome": "rejected", "message": message }),
        };
        document["user"] = json!(self.user);
        document["expected"] = json!(self.unmet_expectation);
        if let Some(queue_access) = &self.queue_access {
            let queues: Vec<_> = queue_access
                .queues
                .iter()
                .map(QueueAccessReport::from)
                .collect();
            document["queues"] = json!(queues);
        }
        document
    }

    pub fn write_text(&self, output: &mut impl Write) -> io::Result<()> {
        let mut line = format!("Placement test for {}: the application is ", self.user);
        match &self.outcome {
            Ok(queue) => line += &format!("placed in {queue}."),
            Err(message) => line += &format!("rejected. {message}"),
        }
        if let Some(expected) = &self.unmet_expectation {
            line += &format!(" The expected result is {expected}.");
        }
        write_line(output, &line)?;
        let Some(queue_access) = &self.queue_access else {
            return Ok(());
        };
        write_line(output, &format!("  Open: {}.", queue_access.summary))?;
        for queue in &queue_access.queues {
            let status = if queue.is_accessible {
                "open"
            } else {
                "closed"
            };
            let line = format!("  {status:6} {}  {}", queue.path, queue.note);
            write_line(output, line.trim_end())?;
        }
        Ok(())
    }
}
