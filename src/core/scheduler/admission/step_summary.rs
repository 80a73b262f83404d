//! What each placement rule and each ACL did to one submission, consistent with its
//! [`AdmissionResult`].
//!
//! Knows nothing of how the page shows a step.

use super::decision::AdmissionResult;
use super::grants::{AclGrant, QueueAcls};
use super::placement::RuleEffect;
use super::rejection::Rejection;
use super::submission::Submission;
use crate::config::keys::Key;
use crate::model::placement_rules::PlacementRules;
use crate::model::settings::AclMatch;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AdmissionStepSummary {
    pub outcome: AdmissionStepOutcome,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AdmissionStepOutcome {
    /// The step decides nothing.
    Neutral,
    /// The step admits the application, and no other step rejects it.
    Accepted,
    /// The step admits the application, but another step rejects it.
    Overridden,
    Rejected,
}

impl AdmissionStepSummary {
    fn new(outcome: AdmissionStepOutcome, text: impl Into<String>) -> Self {
        Self {
            outcome,
            text: text.into(),
        }
    }
}

impl AdmissionResult {
    /// Summarizes the rule at `index`. `rules` must be those that produced this result.
    pub fn summarize_rule(&self, rules: &PlacementRules, index: usize) -> AdmissionStepSummary {
        let trace = &self.route.trace;
        let Some(step) = trace.find_step(index) else {
            let entry = rules.entries.get(index);
            let text = if entry.is_some_and(|entry| entry.rule.is_err()) {
                "Skipped: it cannot be parsed"
            } else if trace.is_bypassed {
                "Skipped: the application names a queue"
            } else {
                "Not reached"
            };
            return AdmissionStepSummary::new(AdmissionStepOutcome::Neutral, text);
        };
        match (&step.effect, &self.outcome) {
            (RuleEffect::Skip, _) => {
                AdmissionStepSummary::new(AdmissionStepOutcome::Neutral, step.note.clone())
            }
            _ if self.unknown_variable.is_some() => {
                AdmissionStepSummary::new(AdmissionStepOutcome::Neutral, step.note.clone())
            }
            (RuleEffect::Reject, _) => {
                AdmissionStepSummary::new(AdmissionStepOutcome::Rejected, step.note.clone())
            }
            (RuleEffect::Place(target), Ok(path)) if target.path == *path => {
                AdmissionStepSummary::new(AdmissionStepOutcome::Accepted, step.note.clone())
            }
            (RuleEffect::Place(target), Ok(path)) => {
                let text = format!("Selects {}, for which Hadoop finds {path}", target.path);
                AdmissionStepSummary::new(AdmissionStepOutcome::Accepted, text)
            }
            (RuleEffect::Place(target), Err(rejection)) => {
                let text = format!(
                    "Selects {}, but the application is rejected. {}",
                    target.path,
                    rejection.reason.title()
                );
                AdmissionStepSummary::new(AdmissionStepOutcome::Overridden, text)
            }
        }
    }

    /// Summarizes `path_acls[depth]`. `path_acls` lead to the queue `path`, which need not be the
    /// queue of this result.
    pub fn summarize_acl(
        &self,
        submission: &Submission,
        path: &str,
        path_acls: &[QueueAcls],
        depth: usize,
        acls_enabled: bool,
    ) -> AdmissionStepSummary {
        if let Some(variable) = &self.unknown_variable
            && let Err(Rejection { key: Some(key), .. }) = &self.outcome
            && path_acls
                .get(depth)
                .is_some_and(|acls| acls.iter_property_names().any(|name| name == key))
        {
            let text = format!("Depends on {}", variable.format_description());
            return AdmissionStepSummary::new(AdmissionStepOutcome::Neutral, text);
        }
        let mut acls_upward = path_acls.iter().take(depth + 1).rev();
        let Some(grant) = acls_upward.find_map(|acls| acls.find_grant(submission)) else {
            let text = if acls_enabled {
                "Not listed"
            } else {
                "Not listed, but ACLs are off"
            };
            return AdmissionStepSummary::new(AdmissionStepOutcome::Neutral, text);
        };
        let is_inherited = path_acls
            .get(depth)
            .is_none_or(|acls| acls.path != grant.path);
        let membership = if is_inherited {
            format!("Listed in {}", grant.path)
        } else {
            describe_membership(&grant)
        };
        if self.route.path.as_deref() != Some(path) || self.unknown_variable.is_some() {
            AdmissionStepSummary::new(AdmissionStepOutcome::Neutral, membership)
        } else if self.outcome.is_ok() {
            AdmissionStepSummary::new(AdmissionStepOutcome::Accepted, membership)
        } else {
            let text = format!("{membership}, but the application is rejected");
            AdmissionStepSummary::new(AdmissionStepOutcome::Overridden, text)
        }
    }
}

fn describe_membership(grant: &AclGrant) -> String {
    let acl_name = match grant.key {
        Key::AclSubmitApplications => "submit",
        _ => "administer",
    };
    match &grant.member {
        AclMatch::Everyone => format!("The {acl_name} ACL is open to all"),
        AclMatch::User => format!("On the {acl_name} ACL"),
        AclMatch::Group(group) => format!("On the {acl_name} ACL as {group}"),
    }
}
