//! The base of a three-way merge: the scheduler properties that the draft's changes are relative
//! to. Knows nothing of how a merge is computed.
//!
//! The base starts as the opened files, and advances for each cluster as changes are applied to it.

use std::collections::BTreeMap;

use super::resolutions::ConflictResolutions;
use crate::config::PropertyMap;
use crate::config::scheduler_properties::{list_differing_property_names, set_property};

/// By cluster id.
pub(crate) type MergeBases = BTreeMap<String, MergeBase>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct MergeBase {
    pub(crate) overrides: PropertyOverrides,
    pub(crate) resolutions: ConflictResolutions,
    pub(crate) last_rollout: Option<RolloutBases>,
}

/// The base before and after one rollout. It identifies the draft that the rollout came from, also
/// after a reload.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RolloutBases {
    pub(crate) rollout_id: u64,
    pub(crate) before: PropertyOverrides,
    pub(crate) after: PropertyOverrides,
}

/// Differences from a set of properties. `None` is a property that is not set.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PropertyOverrides(pub(crate) BTreeMap<String, Option<String>>);

impl PropertyOverrides {
    pub(crate) fn from_diff(original: &PropertyMap, changed: &PropertyMap) -> Self {
        let names = list_differing_property_names(original, changed).into_iter();
        Self(
            names
                .map(|name| (name.to_owned(), changed.get(name).cloned()))
                .collect(),
        )
    }

    pub(crate) fn apply_to_properties(&self, mut properties: PropertyMap) -> PropertyMap {
        for (name, value) in &self.0 {
            set_property(&mut properties, name, value.clone());
        }
        properties
    }
}
