//! The status line and the message of a job.

use crate::base::display::{format_integer, format_list, pluralize};
use crate::scheduler::admission::RejectionSource;
use crate::scheduler::explain::outcome::{GroupOutcome, JobOutcome, JobState};

impl JobOutcome {
    /// A status line, whose implied subject is the job.
    pub fn format_summary(&self) -> String {
        let term = self.container_term;
        match (self.state, self.rejected_by) {
            (JobState::Rejected, Some(RejectionSource::Client)) => "Rejected by the client.".into(),
            (JobState::Rejected, _) => "Rejected.".into(),
            (JobState::Waiting, _) => "Waits in ACCEPTED.".into(),
            // An application that has failed is in no queue.
            (JobState::RequestRejected, _) if self.queue.is_none() => {
                "Starts, and then fails.".into()
            }
            (JobState::RequestRejected, Some(RejectionSource::ApplicationMaster)) => {
                format!("Starts, but its ApplicationMaster requests no {term}s.")
            }
            (JobState::RequestRejected, _) => {
                format!("Starts, but its request for {term}s is rejected.")
            }
            (JobState::Running, _) => self.describe_allocation(),
        }
    }

    /// Why the job does not get or cannot start all of its containers. Empty otherwise.
    pub fn format_detail(&self) -> String {
        let mut sentences = Vec::new();
        if let Some(cause) = &self.cause {
            sentences.push(cause.message.clone());
        }
        if let Some(link) = &self.failing_file {
            sentences.push(format!(
                "Its containers fail to start, because {link} is public but not world-readable."
            ));
        }
        sentences.join(" ")
    }

    pub fn format_message(&self) -> String {
        let message = format!("{} {}", self.format_summary(), self.format_detail());
        message.trim_end().into()
    }

    fn describe_allocation(&self) -> String {
        if self.requested_count == 0 {
            return "Runs.".into();
        }
        let requested = pluralize(self.requested_count, self.container_term);
        if self.allocated_count == self.requested_count {
            let determiner = if self.requested_count == 1 {
                "its"
            } else {
                "all"
            };
            return format!("Gets {determiner} {requested}.");
        }
        if self.groups.len() > 1 {
            let groups = self.groups.iter().filter(|group| group.requested_count > 0);
            return format!("Gets {}.", format_list(groups.map(describe_group)));
        }
        format!(
            "Gets {} of {requested}.",
            format_integer(self.allocated_count as i64)
        )
    }
}

fn describe_group(group: &GroupOutcome) -> String {
    let allocated = format_integer(group.allocated_count as i64);
    format!(
        "{allocated} of {}",
        pluralize(group.requested_count, &group.name)
    )
}
