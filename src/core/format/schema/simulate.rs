//! The output of `simulate`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::jobs_file::{ContainerRequestRecord, JobRecord, VisibilityRecord};
use super::show::{CapacityReport, NamedResource, QueueReport};
use crate::resource::Resource;
use crate::scheduler::Simulation;
use crate::scheduler::admission::{QueueAccess, RejectionSource};
use crate::scheduler::explain::{GroupOutcome, JobState};
use crate::scheduler::localization::{
    FileLocalization, LocalizationResult, LocalizationStatus, NodeGroupDownloads,
};

#[derive(Serialize)]
pub struct JobsReport<'a> {
    #[serde(rename = "jobs")]
    pub(crate) jobs: Vec<JobReport<'a>>,
    /// By path and label, if preemption is enabled.
    #[serde(rename = "shares", skip_serializing_if = "Option::is_none")]
    pub shares: Option<BTreeMap<&'a str, BTreeMap<&'a str, PreemptionShareReport<'a>>>>,
    /// Present if jobs have auto-created queues.
    #[serde(rename = "queuesAfterJobs", skip_serializing_if = "Option::is_none")]
    pub(crate) queues_after_jobs: Option<BTreeMap<&'a str, QueueReport<'a>>>,
}

#[derive(Serialize)]
pub(crate) struct JobReport<'a> {
    #[serde(rename = "name")]
    pub(crate) name: String,
    #[serde(rename = "outcome")]
    pub(crate) outcome: &'static str,
    #[serde(rename = "queue", skip_serializing_if = "Option::is_none")]
    pub(crate) queue: Option<String>,
    #[serde(rename = "containers")]
    pub(crate) allocated_count: usize,
    #[serde(rename = "asked")]
    pub(crate) requested_count: usize,
    /// One for each container size.
    #[serde(rename = "groups")]
    pub(crate) groups: Vec<ContainerGroupReport>,
    #[serde(rename = "rejectedBy", skip_serializing_if = "Option::is_none")]
    pub(crate) rejected_by: Option<&'static str>,
    /// What the client and the ApplicationMaster request, before the ResourceManager rounds it.
    #[serde(rename = "requests")]
    pub(crate) requests: ContainerRequestsReport<'a>,
    #[serde(rename = "message")]
    pub(crate) message: String,
    #[serde(rename = "limitedBy", skip_serializing_if = "Option::is_none")]
    pub(crate) limited_by: Option<LimitCauseReport>,
    #[serde(rename = "ladder")]
    pub(crate) limit_breakdown: Vec<LimitCheckReport>,
    #[serde(rename = "master")]
    pub(crate) am: NamedResource<'a>,
    #[serde(rename = "container", skip_serializing_if = "Option::is_none")]
    pub(crate) container: Option<NamedResource<'a>>,
    #[serde(rename = "notes")]
    pub(crate) notes: Vec<String>,
    #[serde(rename = "packing")]
    pub(crate) packing: Vec<ContainerPackingReport<'a>>,
    #[serde(rename = "localisation", skip_serializing_if = "Option::is_none")]
    pub(crate) localization: Option<LocalizationReport>,
}

#[derive(Serialize)]
pub(crate) struct ContainerGroupReport {
    #[serde(rename = "name")]
    pub(crate) name: String,
    #[serde(rename = "asked")]
    pub(crate) requested_count: usize,
    #[serde(rename = "containers")]
    pub(crate) allocated_count: usize,
}

#[derive(Serialize)]
pub(crate) struct ContainerRequestsReport<'a> {
    #[serde(rename = "am")]
    pub(crate) am: Option<ContainerRequestRecord<'a>>,
    #[serde(rename = "containers")]
    pub(crate) containers: Vec<ContainerRequestRecord<'a>>,
}

#[derive(Serialize)]
pub(crate) struct LimitCauseReport {
    #[serde(rename = "id")]
    pub(crate) id: &'static str,
    #[serde(rename = "limit")]
    pub(crate) limit: &'static str,
    /// The index of the other job that uses most of the resources that this one needs.
    #[serde(rename = "heldBy")]
    pub(crate) competing_job: Option<usize>,
    #[serde(rename = "key")]
    pub(crate) key: Option<String>,
    #[serde(rename = "queue")]
    pub(crate) queue: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct LimitCheckReport {
    #[serde(rename = "id")]
    pub(crate) id: &'static str,
    #[serde(rename = "limit")]
    pub(crate) limit: &'static str,
    #[serde(rename = "allows")]
    pub(crate) allowed_count: i64,
    #[serde(rename = "because")]
    pub(crate) reason: String,
    #[serde(rename = "binding")]
    pub(crate) is_binding: bool,
}

#[derive(Serialize)]
pub(crate) struct ContainerPackingReport<'a> {
    #[serde(rename = "group")]
    pub(crate) group: String,
    #[serde(rename = "perNode")]
    pub(crate) containers_per_node: i64,
    #[serde(rename = "leftOver")]
    pub(crate) remaining: NamedResource<'a>,
    #[serde(rename = "placed")]
    pub(crate) allocated_count: usize,
}

#[derive(Serialize)]
pub struct PreemptionShareReport<'a> {
    #[serde(rename = "used")]
    pub(crate) used: NamedResource<'a>,
    #[serde(rename = "ideal")]
    pub(crate) ideal: NamedResource<'a>,
}

#[derive(Serialize)]
pub(crate) struct LocalizationReport {
    #[serde(rename = "files")]
    pub(crate) files: Vec<LocalizedFileReport>,
    #[serde(rename = "groups")]
    pub(crate) downloads: Vec<DownloadReport>,
}

#[derive(Serialize)]
pub(crate) struct LocalizedFileReport {
    #[serde(rename = "link")]
    pub(crate) link: String,
    #[serde(rename = "status")]
    pub(crate) status: Option<&'static str>,
    #[serde(rename = "sharedCacheUpload")]
    pub(crate) shared_cache_upload: bool,
    #[serde(rename = "saving")]
    pub(crate) saving: Option<(VisibilityRecord, u64)>,
}

#[derive(Serialize)]
pub(crate) struct DownloadReport {
    #[serde(rename = "group")]
    pub(crate) node_group: String,
    #[serde(rename = "nodes")]
    pub(crate) node_count: usize,
    #[serde(rename = "cold")]
    pub(crate) cold_cache_bytes: u64,
    #[serde(rename = "warm")]
    pub(crate) warm_cache_bytes: u64,
}

#[derive(Serialize)]
pub struct JobFixReport<'a> {
    #[serde(rename = "title")]
    pub(crate) title: &'a str,
    #[serde(flatten)]
    pub(crate) result: JobResultReport<'a>,
    #[serde(rename = "losses")]
    pub(crate) losses: Vec<&'a str>,
    #[serde(rename = "costs")]
    pub(crate) costs: Vec<JobCostReport<'a>>,
    #[serde(rename = "properties")]
    pub properties: Vec<PropertyEditReport<'a>>,
    #[serde(rename = "job", skip_serializing_if = "Option::is_none")]
    pub(crate) job: Option<JobRecord<'a>>,
}

#[derive(Serialize)]
pub(crate) struct JobResultReport<'a> {
    #[serde(rename = "outcome")]
    pub(crate) outcome: &'static str,
    #[serde(rename = "containers")]
    pub(crate) container_count: usize,
    #[serde(rename = "queue")]
    pub(crate) queue: Option<&'a str>,
}

#[derive(Serialize)]
pub(crate) struct JobCostReport<'a> {
    #[serde(rename = "index")]
    pub(crate) job_index: usize,
    #[serde(flatten)]
    pub(crate) result: JobResultReport<'a>,
}

#[derive(Serialize)]
pub struct PropertyEditReport<'a> {
    #[serde(rename = "file")]
    pub(crate) file: &'a str,
    #[serde(rename = "key")]
    pub(crate) key: &'a str,
    #[serde(rename = "value")]
    pub(crate) value: Option<&'a str>,
}

#[derive(Serialize)]
pub struct QueueAccessReport<'a> {
    #[serde(rename = "path")]
    pub(crate) path: &'a str,
    #[serde(rename = "open")]
    pub(crate) is_open: bool,
    #[serde(rename = "request")]
    pub(crate) requested_queue: &'a str,
    #[serde(rename = "note")]
    pub(crate) note: &'a str,
}

impl Simulation {
    pub fn build_report(&self) -> JobsReport<'_> {
        JobsReport {
            jobs: (0..self.submitted_job_count())
                .map(|job| self.build_job_report(job))
                .collect(),
            shares: self
                .is_preemption_enabled()
                .then(|| self.collect_share_reports()),
            queues_after_jobs: self
                .has_auto_created_queues()
                .then(|| CapacityReport::from_analysis(self.analysis()).queues),
        }
    }

    fn to_named_resource(&self, amounts: Resource) -> NamedResource<'_> {
        NamedResource::new(&self.analysis().settings.types, amounts)
    }

    fn build_job_report(&self, job: usize) -> JobReport<'_> {
        let outcome = self.compute_outcome(job);
        let sizes = self.compute_container_sizes(job);
        let limit_checks = self
            .render_limit_breakdown(job)
            .into_iter()
            .map(|limit_check| LimitCheckReport {
                id: limit_check.id,
                limit: limit_check.title,
                allowed_count: limit_check.allowed_count,
                reason: limit_check.reason,
                is_binding: limit_check.is_binding,
            });
        let packing = sizes
            .packings
            .into_iter()
            .map(|packing| ContainerPackingReport {
                group: packing.group,
                containers_per_node: packing.containers_per_node,
                remaining: self.to_named_resource(packing.remaining),
                allocated_count: packing.allocated_count,
            });
        let demand = self.jobs()[job].demand();
        let submitted_am = self.resolve_demand(job).into_owned().am;
        let am_label = submitted_am.and_then(|am| am.request.label);
        JobReport {
            name: self.jobs()[job].format_title(job),
            message: outcome.format_message(),
            outcome: encode_job_state(outcome.state),
            queue: outcome.queue,
            allocated_count: outcome.allocated_count,
            requested_count: outcome.requested_count,
            groups: outcome.groups.into_iter().map(Into::into).collect(),
            rejected_by: outcome.rejected_by.map(encode_rejection_source),
            requests: ContainerRequestsReport {
                am: demand.am.as_ref().map(|am| ContainerRequestRecord {
                    label: am_label.map(Into::into),
                    ..(&am.request).into()
                }),
                containers: demand
                    .groups
                    .iter()
                    .map(|group| (&group.request).into())
                    .collect(),
            },
            limited_by: outcome.cause.map(|cause| LimitCauseReport {
                id: cause.limit.id(),
                limit: cause.limit.title(),
                competing_job: cause.competing_job,
                key: cause.key,
                queue: cause.queue,
            }),
            limit_breakdown: limit_checks.collect(),
            am: self.to_named_resource(sizes.am),
            container: sizes.container.map(|size| self.to_named_resource(size)),
            notes: sizes.notes,
            packing: packing.collect(),
            localization: (!self.jobs()[job].files.is_empty())
                .then(|| self.compute_localization(job).into()),
        }
    }

    fn collect_share_reports(&self) -> BTreeMap<&str, BTreeMap<&str, PreemptionShareReport<'_>>> {
        let mut shares = BTreeMap::<_, BTreeMap<_, _>>::new();
        for share in self.list_preemption_shares() {
            let report = PreemptionShareReport {
                used: self.to_named_resource(share.used),
                ideal: self.to_named_resource(share.ideal_assigned),
            };
            shares
                .entry(share.path)
                .or_default()
                .insert(share.label, report);
        }
        shares
    }
}

impl<'a> JobResultReport<'a> {
    pub(crate) fn new(state: JobState, container_count: usize, queue: Option<&'a str>) -> Self {
        Self {
            outcome: encode_job_state(state),
            container_count,
            queue,
        }
    }
}

impl From<GroupOutcome> for ContainerGroupReport {
    fn from(group: GroupOutcome) -> Self {
        Self {
            name: group.name,
            requested_count: group.requested_count,
            allocated_count: group.allocated_count,
        }
    }
}

impl From<LocalizationResult> for LocalizationReport {
    fn from(localization: LocalizationResult) -> Self {
        Self {
            files: localization.files.into_iter().map(Into::into).collect(),
            downloads: localization.groups.into_iter().map(Into::into).collect(),
        }
    }
}

impl From<FileLocalization> for LocalizedFileReport {
    fn from(file: FileLocalization) -> Self {
        Self {
            link: file.link,
            status: file.status.map(encode_localization_status),
            shared_cache_upload: file.shared_cache_upload,
            saving: file
                .saving
                .map(|saving| (saving.visibility.into(), saving.saved_bytes)),
        }
    }
}

impl From<NodeGroupDownloads> for DownloadReport {
    fn from(download: NodeGroupDownloads) -> Self {
        Self {
            node_group: download.group,
            node_count: download.node_count,
            cold_cache_bytes: download.cold_cache_bytes,
            warm_cache_bytes: download.warm_cache_bytes,
        }
    }
}

impl<'a> From<&'a QueueAccess> for QueueAccessReport<'a> {
    fn from(access: &'a QueueAccess) -> Self {
        Self {
            path: &access.path,
            is_open: access.is_accessible,
            requested_queue: &access.requested_queue,
            note: &access.note,
        }
    }
}

fn encode_job_state(state: JobState) -> &'static str {
    match state {
        JobState::Rejected => "rejected",
        JobState::Waiting => "waiting",
        JobState::RequestRejected => "request-refused",
        JobState::Running => "running",
    }
}

fn encode_rejection_source(source: RejectionSource) -> &'static str {
    match source {
        RejectionSource::Client => "client",
        RejectionSource::ResourceManager => "resource-manager",
        RejectionSource::ApplicationMaster => "application-master",
    }
}

fn encode_localization_status(status: LocalizationStatus) -> &'static str {
    match status {
        LocalizationStatus::Pending => "pending",
        LocalizationStatus::Localized => "localised",
        LocalizationStatus::Failed => "failed",
    }
}
