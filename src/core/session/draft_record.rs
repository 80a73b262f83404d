//! Converts a stored draft to and from its schema types. Knows nothing of sessions.

use std::borrow::Cow;
use std::sync::Arc;

use super::merging::LiveSource;
use super::stored::{DraftMetadata, StoredBaseline, StoredDraft};
use crate::config::store::ConfigurationStore;
use crate::edit::{MergeBase, PropertyOverrides, RolloutBases, WorkloadState};
use crate::format::schema::{
    BaselineRecord, ConfigurationStoreRecord, DraftMetadataRecord, DraftRecord, LiveSourceRecord,
    MergeBaseRecord, OverridesRecord, RolloutBasesRecord, WorkloadsRecord, decode_edits,
    encode_edits,
};

impl<'a> From<&'a StoredDraft> for DraftRecord<'a> {
    fn from(draft: &'a StoredDraft) -> Self {
        Self {
            version: draft.format_version,
            metadata: (&draft.metadata).into(),
            hadoop_version: draft.hadoop_version.into(),
            title: Cow::Borrowed(&draft.title),
            clusters: (&draft.clusters).into(),
            workloads: (&draft.workloads).into(),
            edits: encode_edits(&draft.edits),
            bases: draft
                .bases
                .iter()
                .map(|(id, base)| (id.into(), base.into()))
                .collect(),
            environment: (&draft.environment).into(),
            baseline: draft.baseline.as_ref().map(Into::into),
        }
    }
}

impl From<DraftRecord<'_>> for StoredDraft {
    fn from(record: DraftRecord) -> Self {
        Self {
            format_version: record.version,
            metadata: record.metadata.into(),
            hadoop_version: record.hadoop_version.into(),
            title: record.title.into_owned(),
            clusters: record.clusters.into(),
            workloads: record.workloads.into(),
            edits: decode_edits(record.edits),
            bases: record
                .bases
                .into_iter()
                .map(|(id, base)| (id.into_owned(), base.into()))
                .collect(),
            environment: record.environment.into(),
            baseline: record.baseline.map(Into::into),
        }
    }
}

impl<'a> From<&'a StoredBaseline> for BaselineRecord<'a> {
    fn from(baseline: &'a StoredBaseline) -> Self {
        Self {
            name: Cow::Borrowed(&baseline.name),
            cluster: (&baseline.cluster).into(),
            edits: encode_edits(&baseline.edits),
            live: baseline.live.as_ref().map(Into::into),
        }
    }
}

impl From<BaselineRecord<'_>> for StoredBaseline {
    fn from(record: BaselineRecord) -> Self {
        Self {
            name: record.name.into_owned(),
            cluster: record.cluster.into(),
            edits: decode_edits(record.edits),
            live: record.live.map(Into::into),
        }
    }
}

impl<'a> From<&'a DraftMetadata> for DraftMetadataRecord<'a> {
    fn from(metadata: &'a DraftMetadata) -> Self {
        Self {
            id: Cow::Borrowed(&metadata.id),
            files_id: Cow::Borrowed(&metadata.files_id),
            stored_at: metadata.stored_at,
            note: metadata.note.as_deref().map(Cow::Borrowed),
            is_example: metadata.is_example,
            summary: Cow::Borrowed(&metadata.summary),
        }
    }
}

impl From<DraftMetadataRecord<'_>> for DraftMetadata {
    fn from(record: DraftMetadataRecord) -> Self {
        Self {
            id: record.id.into_owned(),
            files_id: record.files_id.into_owned(),
            stored_at: record.stored_at,
            note: record.note.map(Cow::into_owned),
            is_example: record.is_example,
            summary: record.summary.into_owned(),
        }
    }
}

impl<'a> From<&'a WorkloadState> for WorkloadsRecord<'a> {
    fn from(workloads: &'a WorkloadState) -> Self {
        Self {
            current: workloads.current.as_ref().into(),
            opened: workloads.opened.as_ref().into(),
        }
    }
}

impl From<WorkloadsRecord<'_>> for WorkloadState {
    fn from(record: WorkloadsRecord) -> Self {
        Self {
            current: Arc::new(record.current.into()),
            opened: Arc::new(record.opened.into()),
        }
    }
}

impl<'a> From<&'a PropertyOverrides> for OverridesRecord<'a> {
    fn from(overrides: &'a PropertyOverrides) -> Self {
        Cow::Borrowed(&overrides.0)
    }
}

impl From<OverridesRecord<'_>> for PropertyOverrides {
    fn from(record: OverridesRecord) -> Self {
        Self(record.into_owned())
    }
}

impl<'a> From<&'a MergeBase> for MergeBaseRecord<'a> {
    fn from(base: &'a MergeBase) -> Self {
        Self {
            overrides: (&base.overrides).into(),
            resolutions: (&base.resolutions).into(),
            last_rollout: base.last_rollout.as_ref().map(Into::into),
        }
    }
}

impl From<MergeBaseRecord<'_>> for MergeBase {
    fn from(record: MergeBaseRecord) -> Self {
        Self {
            overrides: record.overrides.into(),
            resolutions: record.resolutions.into(),
            last_rollout: record.last_rollout.map(Into::into),
        }
    }
}

impl<'a> From<&'a RolloutBases> for RolloutBasesRecord<'a> {
    fn from(bases: &'a RolloutBases) -> Self {
        Self {
            rollout_id: bases.rollout_id,
            before: (&bases.before).into(),
            after: (&bases.after).into(),
        }
    }
}

impl From<RolloutBasesRecord<'_>> for RolloutBases {
    fn from(record: RolloutBasesRecord) -> Self {
        Self {
            rollout_id: record.rollout_id,
            before: record.before.into(),
            after: record.after.into(),
        }
    }
}

impl<'a> From<&'a LiveSource> for LiveSourceRecord<'a> {
    fn from(source: &'a LiveSource) -> Self {
        Self {
            address: Cow::Borrowed(&source.address),
            cluster_id: Cow::Borrowed(&source.cluster_id),
            store: source.store.into(),
            without_temporary_values: (&source.without_temporary_values).into(),
        }
    }
}

impl From<LiveSourceRecord<'_>> for LiveSource {
    fn from(record: LiveSourceRecord) -> Self {
        Self {
            address: record.address.into_owned(),
            cluster_id: record.cluster_id.into_owned(),
            store: record.store.into(),
            without_temporary_values: record.without_temporary_values.into(),
        }
    }
}

impl From<ConfigurationStore> for ConfigurationStoreRecord {
    fn from(store: ConfigurationStore) -> Self {
        match store {
            ConfigurationStore::Unspecified => Self::Unspecified,
            ConfigurationStore::File => Self::File,
            ConfigurationStore::Memory => Self::Memory,
            ConfigurationStore::Persistent => Self::Persistent,
        }
    }
}

impl From<ConfigurationStoreRecord> for ConfigurationStore {
    fn from(record: ConfigurationStoreRecord) -> Self {
        match record {
            ConfigurationStoreRecord::Unspecified => Self::Unspecified,
            ConfigurationStoreRecord::File => Self::File,
            ConfigurationStoreRecord::Memory => Self::Memory,
            ConfigurationStoreRecord::Persistent => Self::Persistent,
        }
    }
}
