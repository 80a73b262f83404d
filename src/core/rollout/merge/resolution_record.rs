//! Converts conflict resolutions to and from their stored format. Knows nothing of merging.

use std::borrow::Cow;

use crate::edit::{ConflictResolutions, MergeChoice, RemoteChange};
use crate::format::schema::{ConflictResolutionRecord, MergeChoiceRecord, ResolutionsRecord};

impl<'a> From<&'a ConflictResolutions> for ResolutionsRecord<'a> {
    fn from(resolutions: &'a ConflictResolutions) -> Self {
        let ConflictResolutions(changes) = resolutions;
        changes
            .iter()
            .map(|(name, change)| (name.into(), change.into()))
            .collect()
    }
}

impl From<ResolutionsRecord<'_>> for ConflictResolutions {
    fn from(record: ResolutionsRecord) -> Self {
        Self(
            record
                .into_iter()
                .map(|(name, change)| (name.into_owned(), change.into()))
                .collect(),
        )
    }
}

impl<'a> From<&'a RemoteChange> for ConflictResolutionRecord<'a> {
    fn from(change: &'a RemoteChange) -> Self {
        Self {
            name: Cow::Borrowed(&change.name),
            mine: change.mine.as_deref().map(Cow::Borrowed),
            theirs: change.theirs.as_deref().map(Cow::Borrowed),
            is_conflict: change.is_conflict,
            choice: change.choice.map(Into::into),
        }
    }
}

impl From<ConflictResolutionRecord<'_>> for RemoteChange {
    fn from(record: ConflictResolutionRecord) -> Self {
        Self {
            name: record.name.into_owned(),
            mine: record.mine.map(Cow::into_owned),
            theirs: record.theirs.map(Cow::into_owned),
            is_conflict: record.is_conflict,
            choice: record.choice.map(Into::into),
        }
    }
}

impl From<MergeChoice> for MergeChoiceRecord {
    fn from(choice: MergeChoice) -> Self {
        match choice {
            MergeChoice::Mine => Self::Mine,
            MergeChoice::Theirs => Self::Theirs,
        }
    }
}

impl From<MergeChoiceRecord> for MergeChoice {
    fn from(record: MergeChoiceRecord) -> Self {
        match record {
            MergeChoiceRecord::Mine => Self::Mine,
            MergeChoiceRecord::Theirs => Self::Theirs,
        }
    }
}
