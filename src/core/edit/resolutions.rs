//! Remote changes, and the user's merge choice for each. Knows nothing of how they are detected.

use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MergeChoice {
    Mine,
    Theirs,
}

/// A property or queue in which the cluster differs from both the base and the draft.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RemoteChange {
    /// The property name, or the path of a queue that one side removes and the other changes.
    pub name: String,
    /// For a queue, a description of what that side does to it.
    pub mine: Option<String>,
    pub theirs: Option<String>,
    /// The merge cannot keep both sides, so the user must choose.
    pub is_conflict: bool,
    pub choice: Option<MergeChoice>,
}

/// The user's choices by name. A choice applies only while both sides keep their values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ConflictResolutions(pub(crate) BTreeMap<String, RemoteChange>);

impl RemoteChange {
    pub fn is_unresolved(&self) -> bool {
        self.is_conflict && self.choice.is_none()
    }
}

impl ConflictResolutions {
    pub(crate) fn record_choice(&mut self, change: &RemoteChange, choice: MergeChoice) {
        self.0.insert(
            change.name.clone(),
            RemoteChange {
                choice: Some(choice),
                ..change.clone()
            },
        );
    }

    /// Keeps only the choices in `changes`, so that an old choice never decides a later change.
    pub(crate) fn from_changes(changes: &[RemoteChange]) -> Self {
        let resolved = changes.iter().filter(|change| change.choice.is_some());
        Self(
            resolved
                .map(|change| (change.name.clone(), change.clone()))
                .collect(),
        )
    }

    pub(crate) fn find_choice(&self, change: &RemoteChange) -> Option<MergeChoice> {
        let resolved = self.0.get(&change.name)?;
        if resolved.mine == change.mine && resolved.theirs == change.theirs {
            resolved.choice
        } else {
            None
        }
    }
}
