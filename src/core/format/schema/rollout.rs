//! A stored rollout. Every later version of Headroom must read each format version.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::StringMap;
use super::plan::PropertyChangeRecord;

/// By the name of a property or the path of a queue.
pub(crate) type ResolutionsRecord<'a> = BTreeMap<Cow<'a, str>, ConflictResolutionRecord<'a>>;

/// The part that every version has.
#[derive(Deserialize)]
pub(crate) struct RolloutHeader {
    #[serde(rename = "version")]
    pub(crate) version: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct VersionedRolloutRecord<'a> {
    #[serde(rename = "version")]
    pub(crate) version: u32,
    #[serde(rename = "rollout")]
    pub(crate) rollout: RolloutRecord<'a>,
}

#[derive(Serialize, Deserialize)]
pub struct RolloutRecord<'a> {
    #[serde(rename = "address")]
    pub(crate) address: Cow<'a, str>,
    #[serde(rename = "clusterId")]
    pub(crate) cluster_id: Cow<'a, str>,
    #[serde(rename = "id")]
    pub(crate) id: Option<u64>,
    #[serde(rename = "reversalCount")]
    pub(crate) reversal_count: u32,
    #[serde(rename = "base")]
    pub(crate) base: StringMap<'a>,
    #[serde(rename = "target")]
    pub(crate) target: StringMap<'a>,
    #[serde(rename = "renames")]
    pub(crate) renames: StringMap<'a>,
    #[serde(rename = "siteProperties")]
    pub(crate) site_properties: StringMap<'a>,
    #[serde(rename = "resolutions")]
    pub(crate) resolutions: ResolutionsRecord<'a>,
    #[serde(rename = "temporaryValues")]
    pub(crate) temporary_values: Vec<TemporaryValueRecord<'a>>,
    #[serde(rename = "isChangeSent")]
    pub(crate) is_change_sent: bool,
    #[serde(rename = "steps")]
    pub(crate) steps: Vec<RolloutStepRecord<'a>>,
    #[serde(rename = "appliedCount")]
    pub(crate) applied_count: usize,
    #[serde(rename = "isUnanswered")]
    pub(crate) is_unanswered: bool,
    #[serde(rename = "isFinished")]
    pub(crate) is_finished: bool,
}

/// The format before version 1, which counted the applied steps.
#[derive(Deserialize)]
pub struct UnversionedRolloutRecord<'a> {
    #[serde(rename = "address")]
    pub(crate) address: String,
    #[serde(rename = "stages")]
    pub(crate) steps: Vec<RolloutStepRecord<'a>>,
    #[serde(rename = "done")]
    pub(crate) applied_count: usize,
    #[serde(rename = "is_sending")]
    pub(crate) is_sending: bool,
    #[serde(rename = "original")]
    pub(crate) base: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct RolloutStepRecord<'a> {
    #[serde(rename = "title")]
    pub(crate) title: Cow<'a, str>,
    #[serde(rename = "mutation")]
    pub(crate) mutation: Option<MutationRecord<'a>>,
    #[serde(rename = "queues")]
    pub(crate) queues: Cow<'a, [String]>,
}

#[derive(Serialize, Deserialize)]
pub struct MutationRecord<'a> {
    #[serde(rename = "changes")]
    pub(crate) changes: Vec<PropertyChangeRecord<'a>>,
    #[serde(rename = "body")]
    pub(crate) body: Cow<'a, str>,
    #[serde(rename = "is_partial")]
    pub(crate) is_partial: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct TemporaryValueRecord<'a> {
    #[serde(rename = "name")]
    pub(crate) name: Cow<'a, str>,
    #[serde(rename = "value")]
    pub(crate) value: Cow<'a, str>,
    #[serde(rename = "replacement")]
    pub(crate) replacement: Option<Cow<'a, str>>,
    #[serde(rename = "isInherited")]
    pub(crate) is_inherited: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ConflictResolutionRecord<'a> {
    #[serde(rename = "name")]
    pub(crate) name: Cow<'a, str>,
    #[serde(rename = "mine")]
    pub(crate) mine: Option<Cow<'a, str>>,
    #[serde(rename = "theirs")]
    pub(crate) theirs: Option<Cow<'a, str>>,
    #[serde(rename = "isConflict")]
    pub(crate) is_conflict: bool,
    #[serde(rename = "choice")]
    pub(crate) choice: Option<MergeChoiceRecord>,
}

#[derive(Serialize, Deserialize)]
pub enum MergeChoiceRecord {
    #[serde(rename = "mine")]
    Mine,
    #[serde(rename = "theirs")]
    Theirs,
}
