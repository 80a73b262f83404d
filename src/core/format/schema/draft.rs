//! A stored draft, without its opened files. Every later version of Headroom must read it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::StringMap;
use super::cluster_file::ClusterRecord;
use super::jobs_file::WorkloadRecord;
use super::rollout::ResolutionsRecord;
use crate::HadoopVersion;
use crate::config::configuration::ProcessEnvironment;
use crate::config::xml::TextSplice;
use crate::resource::cluster::ClusterScenario;

/// By property name. `None` is a property that is not set.
pub(crate) type OverridesRecord<'a> = Cow<'a, BTreeMap<String, Option<String>>>;
/// For each of the stored files, in their order.
pub(super) type EditsRecord<'a> = Vec<Vec<SpliceRecord<'a>>>;

#[derive(Serialize, Deserialize)]
pub struct DraftRecord<'a> {
    #[serde(rename = "version")]
    pub(crate) version: u32,
    #[serde(rename = "about")]
    pub(crate) metadata: DraftMetadataRecord<'a>,
    #[serde(rename = "release")]
    pub(crate) hadoop_version: HadoopVersionRecord,
    #[serde(rename = "title")]
    pub(crate) title: Cow<'a, str>,
    #[serde(rename = "clusters")]
    pub(crate) clusters: ClusterScenarioRecord<'a>,
    #[serde(rename = "workloads", default)]
    pub(crate) workloads: WorkloadsRecord<'a>,
    #[serde(rename = "edits")]
    pub(crate) edits: EditsRecord<'a>,
    /// By cluster id.
    #[serde(rename = "bases", default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) bases: BTreeMap<Cow<'a, str>, MergeBaseRecord<'a>>,
    #[serde(rename = "environment", default)]
    pub(crate) environment: EnvironmentRecord<'a>,
    #[serde(rename = "baseline", skip_serializing_if = "Option::is_none")]
    pub(crate) baseline: Option<BaselineRecord<'a>>,
}

#[derive(Serialize, Deserialize)]
pub struct DraftMetadataRecord<'a> {
    #[serde(rename = "id")]
    pub(crate) id: Cow<'a, str>,
    #[serde(rename = "files_id")]
    pub(crate) files_id: Cow<'a, str>,
    #[serde(rename = "stored_at")]
    pub(crate) stored_at: u64,
    #[serde(rename = "note")]
    pub(crate) note: Option<Cow<'a, str>>,
    #[serde(rename = "is_example")]
    pub(crate) is_example: bool,
    #[serde(rename = "summary", default, skip_serializing_if = "str::is_empty")]
    pub(crate) summary: Cow<'a, str>,
}

#[derive(Serialize, Deserialize)]
pub enum HadoopVersionRecord {
    #[serde(rename = "3.3")]
    V3_3,
    #[serde(rename = "3.4")]
    V3_4,
    #[serde(rename = "3.5")]
    V3_5,
}

#[derive(Serialize, Deserialize)]
pub struct ClusterScenarioRecord<'a> {
    #[serde(rename = "present")]
    pub(crate) current: ClusterRecord<'a>,
    #[serde(rename = "kept")]
    pub(crate) baseline: ClusterRecord<'a>,
    #[serde(rename = "opened")]
    pub(crate) original: ClusterRecord<'a>,
    #[serde(
        rename = "kept_indexes",
        default,
        skip_serializing_if = "<[_]>::is_empty"
    )]
    pub(crate) baseline_indexes: Cow<'a, [Option<usize>]>,
    #[serde(rename = "first_entered", skip_serializing_if = "Option::is_none")]
    pub(crate) initial_baseline: Option<ClusterRecord<'a>>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct WorkloadsRecord<'a> {
    #[serde(rename = "present")]
    pub(crate) current: WorkloadRecord<'a>,
    #[serde(rename = "opened")]
    pub(crate) opened: WorkloadRecord<'a>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SpliceRecord<'a> {
    #[serde(rename = "at")]
    pub(crate) offset: usize,
    #[serde(rename = "length")]
    pub(crate) length: usize,
    #[serde(rename = "text")]
    pub(crate) text: Cow<'a, str>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct MergeBaseRecord<'a> {
    #[serde(rename = "overrides")]
    pub(crate) overrides: OverridesRecord<'a>,
    #[serde(rename = "resolutions")]
    pub(crate) resolutions: ResolutionsRecord<'a>,
    #[serde(rename = "lastRollout")]
    pub(crate) last_rollout: Option<RolloutBasesRecord<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RolloutBasesRecord<'a> {
    #[serde(rename = "rolloutId")]
    pub(crate) rollout_id: u64,
    #[serde(rename = "before")]
    pub(crate) before: OverridesRecord<'a>,
    #[serde(rename = "after")]
    pub(crate) after: OverridesRecord<'a>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EnvironmentRecord<'a> {
    #[serde(rename = "variables")]
    pub(crate) variables: StringMap<'a>,
    #[serde(rename = "system_properties")]
    pub(crate) system_properties: StringMap<'a>,
    #[serde(rename = "installed_classes")]
    pub(crate) installed_classes: Cow<'a, BTreeSet<String>>,
    #[serde(rename = "is_complete")]
    pub(crate) is_complete: bool,
    #[serde(rename = "has_configuration_directory")]
    pub(crate) has_configuration_directory: bool,
    #[serde(rename = "is_emr")]
    pub(crate) is_emr: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BaselineRecord<'a> {
    #[serde(rename = "name")]
    pub(crate) name: Cow<'a, str>,
    #[serde(rename = "cluster")]
    pub(crate) cluster: ClusterRecord<'a>,
    #[serde(rename = "edits")]
    pub(crate) edits: EditsRecord<'a>,
    #[serde(rename = "live")]
    pub(crate) live: Option<LiveSourceRecord<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LiveSourceRecord<'a> {
    #[serde(rename = "address")]
    pub(crate) address: Cow<'a, str>,
    #[serde(rename = "clusterId")]
    pub(crate) cluster_id: Cow<'a, str>,
    #[serde(rename = "store")]
    pub(crate) store: ConfigurationStoreRecord,
    #[serde(rename = "withoutTemporaryValues")]
    pub(crate) without_temporary_values: OverridesRecord<'a>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum ConfigurationStoreRecord {
    #[serde(rename = "unspecified")]
    Unspecified,
    #[serde(rename = "file")]
    File,
    #[serde(rename = "memory")]
    Memory,
    #[serde(rename = "persistent")]
    Persistent,
}

pub(crate) fn encode_edits(edits: &[Vec<TextSplice>]) -> EditsRecord<'_> {
    edits
        .iter()
        .map(|splices| splices.iter().map(Into::into).collect())
        .collect()
}

pub(crate) fn decode_edits(record: EditsRecord) -> Vec<Vec<TextSplice>> {
    record
        .into_iter()
        .map(|splices| splices.into_iter().map(Into::into).collect())
        .collect()
}

impl From<HadoopVersion> for HadoopVersionRecord {
    fn from(value: HadoopVersion) -> Self {
        match value {
            HadoopVersion::V3_3 => Self::V3_3,
            HadoopVersion::V3_4 => Self::V3_4,
            HadoopVersion::V3_5 => Self::V3_5,
        }
    }
}

impl From<HadoopVersionRecord> for HadoopVersion {
    fn from(value: HadoopVersionRecord) -> Self {
        match value {
            HadoopVersionRecord::V3_3 => Self::V3_3,
            HadoopVersionRecord::V3_4 => Self::V3_4,
            HadoopVersionRecord::V3_5 => Self::V3_5,
        }
    }
}

impl<'a> From<&'a ClusterScenario> for ClusterScenarioRecord<'a> {
    fn from(clusters: &'a ClusterScenario) -> Self {
        Self {
            current: (&clusters.current).into(),
            baseline: (&clusters.baseline).into(),
            original: (&clusters.original).into(),
            baseline_indexes: Cow::Borrowed(&clusters.baseline_indexes),
            initial_baseline: clusters.initial_baseline.as_ref().map(Into::into),
        }
    }
}

impl From<ClusterScenarioRecord<'_>> for ClusterScenario {
    fn from(record: ClusterScenarioRecord) -> Self {
        Self {
            current: record.current.into(),
            baseline: record.baseline.into(),
            original: record.original.into(),
            baseline_indexes: record.baseline_indexes.into_owned(),
            initial_baseline: record.initial_baseline.map(Into::into),
        }
    }
}

impl<'a> From<&'a TextSplice> for SpliceRecord<'a> {
    fn from(splice: &'a TextSplice) -> Self {
        Self {
            offset: splice.offset,
            length: splice.length,
            text: Cow::Borrowed(&splice.text),
        }
    }
}

impl From<SpliceRecord<'_>> for TextSplice {
    fn from(record: SpliceRecord) -> Self {
        Self {
            offset: record.offset,
            length: record.length,
            text: record.text.into_owned(),
        }
    }
}

impl<'a> From<&'a ProcessEnvironment> for EnvironmentRecord<'a> {
    fn from(environment: &'a ProcessEnvironment) -> Self {
        Self {
            variables: Cow::Borrowed(&environment.variables),
            system_properties: Cow::Borrowed(&environment.system_properties),
            installed_classes: Cow::Borrowed(&environment.installed_classes),
            is_complete: environment.is_complete,
            has_configuration_directory: environment.has_configuration_directory,
            is_emr: environment.is_emr,
        }
    }
}

impl From<EnvironmentRecord<'_>> for ProcessEnvironment {
    fn from(record: EnvironmentRecord) -> Self {
        Self {
            variables: record.variables.into_owned(),
            system_properties: record.system_properties.into_owned(),
            installed_classes: record.installed_classes.into_owned(),
            is_complete: record.is_complete,
            has_configuration_directory: record.has_configuration_directory,
            is_emr: record.is_emr,
        }
    }
}
