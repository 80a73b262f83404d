//! Converts a rollout to and from its stored format. Knows nothing of where it is stored.

use std::borrow::Cow;

use super::progress::list_temporary_values;
use super::state::{Rollout, RolloutStep, TemporaryValue};
use crate::config::scheduler_properties::set_property;
use crate::format::schema::{
    MutationRecord, RolloutHeader, RolloutRecord, RolloutStepRecord, TemporaryValueRecord,
    UnversionedRolloutRecord, VersionedRolloutRecord,
};
use crate::rollout::mutation::SchedulerMutation;
use crate::{Error, Result};

const FORMAT_VERSION: u32 = 1;

impl Rollout {
    pub fn from_json(json: &str) -> Result<Self> {
        let rollout: Self = match serde_json::from_str::<RolloutHeader>(json)?.version {
            None => serde_json::from_str::<UnversionedRolloutRecord>(json)?.into(),
            Some(FORMAT_VERSION) => serde_json::from_str::<VersionedRolloutRecord>(json)?
                .rollout
                .into(),
            Some(version) => {
                return Err(Error::stored_data(format!(
                    "this rollout has format version {version}, and this Headroom reads only up to \
                     version {FORMAT_VERSION}"
                )));
            }
        };
        if rollout.applied_count > rollout.steps.len() {
            return Err(Error::stored_data(
                "this rollout counts more applied steps than it has",
            ));
        }
        Ok(rollout)
    }

    pub fn to_json(&self) -> String {
        let record = VersionedRolloutRecord {
            version: FORMAT_VERSION,
            rollout: self.into(),
        };
        serde_json::to_string(&record).expect("a record has only string keys")
    }
}

/// The unversioned format has no target and no temporary values, so they come from its steps.
impl From<UnversionedRolloutRecord<'_>> for Rollout {
    fn from(record: UnversionedRolloutRecord) -> Self {
        let steps: Vec<RolloutStep> = record.steps.into_iter().map(Into::into).collect();
        let mut target = record.base.clone();
        for mutation in steps.iter().flat_map(|step| &step.mutation) {
            for change in &mutation.changes {
                set_property(&mut target, &change.name, change.after.clone());
            }
        }
        let mut rollout = Rollout {
            cluster_id: record.address.clone(),
            address: record.address,
            base: record.base,
            target,
            steps,
            applied_count: record.applied_count,
            is_response_pending: record.is_sending,
            ..Rollout::default()
        };
        let sent_count = record
            .applied_count
            .saturating_add(usize::from(record.is_sending));
        for (index, step) in rollout.steps.iter().enumerate().take(sent_count) {
            let Some(mutation) = &step.mutation else {
                continue;
            };
            let is_stop_step = rollout.is_stop_step(index);
            rollout.is_change_sent |= !is_stop_step;
            let permanent_properties = if is_stop_step {
                &rollout.base
            } else {
                &rollout.target
            };
            rollout
                .temporary_values
                .extend(list_temporary_values(mutation, permanent_properties));
        }
        rollout
    }
}

impl<'a> From<&'a Rollout> for RolloutRecord<'a> {
    fn from(rollout: &'a Rollout) -> Self {
        Self {
            address: Cow::Borrowed(&rollout.address),
            cluster_id: Cow::Borrowed(&rollout.cluster_id),
            id: rollout.id,
            reversal_count: rollout.reversal_count,
            base: Cow::Borrowed(&rollout.base),
            target: Cow::Borrowed(&rollout.target),
            renames: Cow::Borrowed(&rollout.renames),
            site_properties: Cow::Borrowed(&rollout.site_properties),
            resolutions: (&rollout.resolutions).into(),
            temporary_values: rollout.temporary_values.iter().map(Into::into).collect(),
            is_change_sent: rollout.is_change_sent,
            steps: rollout.steps.iter().map(Into::into).collect(),
            applied_count: rollout.applied_count,
            is_unanswered: rollout.is_response_pending,
            is_finished: rollout.is_finished,
        }
    }
}

impl From<RolloutRecord<'_>> for Rollout {
    fn from(record: RolloutRecord) -> Self {
        Self {
            address: record.address.into_owned(),
            cluster_id: record.cluster_id.into_owned(),
            id: record.id,
            reversal_count: record.reversal_count,
            base: record.base.into_owned(),
            target: record.target.into_owned(),
            renames: record.renames.into_owned(),
            site_properties: record.site_properties.into_owned(),
            resolutions: record.resolutions.into(),
            temporary_values: record
                .temporary_values
                .into_iter()
                .map(Into::into)
                .collect(),
            is_change_sent: record.is_change_sent,
            steps: record.steps.into_iter().map(Into::into).collect(),
            applied_count: record.applied_count,
            is_response_pending: record.is_unanswered,
            is_finished: record.is_finished,
            last_check: None,
        }
    }
}

impl<'a> From<&'a RolloutStep> for RolloutStepRecord<'a> {
    fn from(step: &'a RolloutStep) -> Self {
        Self {
            title: Cow::Borrowed(&step.title),
            mutation: step.mutation.as_ref().map(Into::into),
            queues: Cow::Borrowed(&step.queues),
        }
    }
}

impl From<RolloutStepRecord<'_>> for RolloutStep {
    fn from(record: RolloutStepRecord) -> Self {
        Self {
            title: record.title.into_owned(),
            mutation: record.mutation.map(Into::into),
            queues: record.queues.into_owned(),
        }
    }
}

impl<'a> From<&'a SchedulerMutation> for MutationRecord<'a> {
    fn from(mutation: &'a SchedulerMutation) -> Self {
        Self {
            changes: mutation.changes.iter().map(Into::into).collect(),
            body: Cow::Borrowed(&mutation.body),
            is_partial: mutation.is_partial,
        }
    }
}

impl From<MutationRecord<'_>> for SchedulerMutation {
    fn from(record: MutationRecord) -> Self {
        Self {
            changes: record.changes.into_iter().map(Into::into).collect(),
            body: record.body.into_owned(),
            is_partial: record.is_partial,
        }
    }
}

impl<'a> From<&'a TemporaryValue> for TemporaryValueRecord<'a> {
    fn from(temporary: &'a TemporaryValue) -> Self {
        Self {
            name: Cow::Borrowed(&temporary.name),
            value: Cow::Borrowed(&temporary.value),
            replacement: temporary.replacement.as_deref().map(Cow::Borrowed),
            is_inherited: temporary.is_inherited,
        }
    }
}

impl From<TemporaryValueRecord<'_>> for TemporaryValue {
    fn from(record: TemporaryValueRecord) -> Self {
        Self {
            name: record.name.into_owned(),
            value: record.value.into_owned(),
            replacement: record.replacement.map(Cow::into_owned),
            is_inherited: record.is_inherited,
        }
    }
}
