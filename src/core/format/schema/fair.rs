//! The output of `show` for a Fair Scheduler file.

use std::collections::BTreeMap;

use serde::Serialize;

use super::problems::{ProblemReport, build_problem_reports};
use super::show::NamedResource;
use crate::format::fair::{FairMigration, QueueFairShare, ShareDeviation};
use crate::lint::problem::Problem;
use crate::resource::ResourceTypes;

#[derive(Serialize)]
pub struct FairReport<'a> {
    /// By path.
    #[serde(rename = "queues")]
    pub(crate) queues: BTreeMap<&'a str, FairQueueReport<'a>>,
    #[serde(rename = "ignored")]
    pub(crate) ignored: &'a [String],
    #[serde(rename = "notCarriedOver")]
    pub(crate) losses: &'a [String],
    #[serde(rename = "sharesNotKept")]
    pub(crate) deviations: Vec<ShareDeviationReport<'a>>,
    #[serde(rename = "problems")]
    pub(crate) problems: Vec<ProblemReport<'a>>,
}

#[derive(Serialize)]
pub(crate) struct FairQueueReport<'a> {
    #[serde(rename = "leaf")]
    pub(crate) is_leaf: bool,
    #[serde(rename = "policy")]
    pub(crate) policy: &'static str,
    #[serde(rename = "minShare")]
    pub(crate) min_share: NamedResource<'a>,
    #[serde(rename = "maxShare")]
    pub(crate) max_share: NamedResource<'a>,
    #[serde(rename = "steadyFairShare")]
    pub(crate) steady_fair_share: NamedResource<'a>,
}

#[derive(Serialize)]
pub(crate) struct ShareDeviationReport<'a> {
    #[serde(rename = "queue")]
    pub(crate) queue: &'a str,
    #[serde(rename = "resource")]
    pub(crate) resource: &'a str,
    #[serde(rename = "steadyFairShare")]
    pub(crate) steady_fair_share: i64,
    #[serde(rename = "guarantee")]
    pub(crate) effective_min: i64,
    #[serde(rename = "cause")]
    pub(crate) cause: &'a str,
}

impl<'a> FairReport<'a> {
    /// `problems` are those of the converted file.
    pub fn new(migration: &'a FairMigration, problems: &'a [Problem]) -> Self {
        let to_entry = |queue: &'a QueueFairShare| {
            (
                queue.path.as_str(),
                FairQueueReport::new(queue, &migration.types),
            )
        };
        Self {
            queues: migration.queues.iter().map(to_entry).collect(),
            ignored: &migration.ignored,
            losses: &migration.losses,
            deviations: migration.deviations.iter().map(Into::into).collect(),
            problems: build_problem_reports(problems),
        }
    }
}

impl<'a> FairQueueReport<'a> {
    fn new(queue: &QueueFairShare, types: &'a ResourceTypes) -> Self {
        Self {
            is_leaf: queue.is_leaf,
            policy: queue.policy.name(),
            min_share: NamedResource::new(types, queue.minimum.clone()),
            max_share: NamedResource::new(types, queue.maximum.clone()),
            steady_fair_share: NamedResource::new(types, queue.share.clone()),
        }
    }
}

impl<'a> From<&'a ShareDeviation> for ShareDeviationReport<'a> {
    fn from(deviation: &'a ShareDeviation) -> Self {
        Self {
            queue: &deviation.queue,
            resource: &deviation.resource,
            steady_fair_share: deviation.steady_fair_share,
            effective_min: deviation.effective_min,
            cause: &deviation.cause,
        }
    }
}
