//! Fixes for a job that is placed in no leaf: a queue mapping for its user, or another queue name.
//!
//! Knows nothing of capacities.

use super::job_edit::JobEdit;
use super::{FixCandidate, FixStep};
use crate::base::display::get_last_path_segment;
use crate::base::spelling;
use crate::lint::{build_user_mapping, list_accepting_leaves};
use crate::model::placement_rules::PlacementPolicy;
use crate::scheduler::Simulation;
use crate::scheduler::admission::SubmissionRoute;

const MAX_TARGET_COUNT: usize = 2;
const SUBJECT: &str = "placement";

impl Simulation {
    pub(super) fn list_placement_fixes(&self, job_index: usize) -> Vec<FixCandidate> {
        let submission = &self.jobs[job_index].submission;
        if self.is_rejected_by_rule(job_index) {
            return Vec::new();
        }
        let mut steps = Vec::new();
        let mut paths = self.list_matching_leaves(&submission.queue);
        if submission.queue.is_empty() || submission.queue == "default" {
            let leaves = list_accepting_leaves(&self.configuration, &self.analysis, submission)
                .take(MAX_TARGET_COUNT);
            paths.extend(leaves.map(|id| self.analysis.tree()[id].path.as_str()));
            paths.truncate(MAX_TARGET_COUNT);
            for path in &paths {
                let title = format!("map {} to {path}", submission.user);
                steps.push(FixStep::from_commands(
                    title,
                    vec![build_user_mapping(&submission.user, path)],
                ));
            }
        }
        for path in paths {
            steps.push(FixStep::from_job_edit(
                format!("submit the job to {path}"),
                JobEdit::SetQueue(path.into()),
            ));
        }
        steps
            .into_iter()
            .map(|step| FixCandidate::from_restriction(SUBJECT, vec![step]))
            .collect()
    }

    /// Whether the deciding placement rule has the policy `reject`, which no fix may bypass.
    fn is_rejected_by_rule(&self, job_index: usize) -> bool {
        let route = SubmissionRoute::route_submission(
            &self.configuration,
            &self.analysis,
            &self.jobs[job_index].submission,
        );
        let Some(step) = route.trace.find_deciding_step() else {
            return false;
        };
        let rule = self.analysis.rules.entries[step.rule_index].rule.as_ref();
        rule.is_ok_and(|rule| rule.policy == PlacementPolicy::Reject)
    }

    /// The leaves that `name` may refer to: its descendants if it is a queue, or else those whose
    /// name is closest to its last segment.
    fn list_matching_leaves(&self, name: &str) -> Vec<&str> {
        let tree = self.analysis.tree();
        let parent = tree.find_queue_by_reference(name);
        let scope = parent.map_or(tree.ids(), |id| tree.get_subtree_ids(id));
        let leaves = scope
            .filter(|&id| tree[id].is_leaf())
            .map(|id| tree[id].path.as_str());
        if parent.is_some() {
            return leaves.take(MAX_TARGET_COUNT).collect();
        }
        let names = leaves
            .clone()
            .map(|path| get_last_path_segment(path).to_owned());
        let Some(suggestion) = spelling::find_closest_match(get_last_path_segment(name), names)
        else {
            return Vec::new();
        };
        let mut paths: Vec<_> = leaves
            .filter(|path| get_last_path_segment(path) == suggestion.text)
            .collect();
        paths.sort_by_key(|path| !path.ends_with(name));
        paths.truncate(MAX_TARGET_COUNT);
        paths
    }
}
