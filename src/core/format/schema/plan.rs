//! The steps and property changes in the output of `plan`.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::config::diff::PropertyChange;

#[derive(Serialize)]
pub struct StepReport<'a> {
    #[serde(rename = "kind")]
    pub(crate) kind: StepKindReport,
    #[serde(rename = "title")]
    pub(crate) title: &'a str,
    #[serde(rename = "detail")]
    pub(crate) detail: &'a str,
    #[serde(rename = "commands")]
    pub(crate) commands: &'a [String],
    #[serde(rename = "queues")]
    pub(crate) queues: &'a [String],
    #[serde(rename = "files")]
    pub(crate) files: Vec<StepFileReport<'a>>,
}

#[derive(Serialize)]
pub(crate) enum StepKindReport {
    #[serde(rename = "refresh")]
    Refresh,
    #[serde(rename = "drain")]
    Drain,
    #[serde(rename = "restart")]
    Restart,
    #[serde(rename = "cluster")]
    Cluster,
}

#[derive(Serialize)]
pub(crate) struct StepFileReport<'a> {
    #[serde(rename = "name")]
    pub(crate) name: &'a str,
    #[serde(rename = "installedAs")]
    pub(crate) installed_as: Option<&'a str>,
}

/// Stored rollouts have the same shape.
#[derive(Serialize, Deserialize)]
pub struct PropertyChangeRecord<'a> {
    #[serde(rename = "name")]
    pub(crate) name: Cow<'a, str>,
    #[serde(rename = "before")]
    pub(crate) before: Option<Cow<'a, str>>,
    #[serde(rename = "after")]
    pub(crate) after: Option<Cow<'a, str>>,
}

impl<'a> From<&'a PropertyChange> for PropertyChangeRecord<'a> {
    fn from(change: &'a PropertyChange) -> Self {
        Self {
            name: Cow::Borrowed(&change.name),
            before: change.before.as_deref().map(Cow::Borrowed),
            after: change.after.as_deref().map(Cow::Borrowed),
        }
    }
}

impl From<PropertyChangeRecord<'_>> for PropertyChange {
    fn from(record: PropertyChangeRecord) -> Self {
        Self {
            name: record.name.into_owned(),
            before: record.before.map(Cow::into_owned),
            after: record.after.map(Cow::into_owned),
        }
    }
}
