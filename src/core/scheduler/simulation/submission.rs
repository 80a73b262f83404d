//! Takes one job through its client, the ResourceManager's admission and its ApplicationMaster, and
//! submits the resulting application to the engine. Sends no heartbeats.

use std::borrow::Cow;

use super::{AcceptedApplication, Simulation};
use crate::base::java;
use crate::config::keys::{Key, format_user_max_parallel_apps_key};
use crate::config::queue_tree::{QueueId, QueueOrigin};
use crate::resource::Resource;
use crate::scheduler::admission::{Rejection, RejectionSource, SubmissionRoute, admit_application};
use crate::scheduler::client::{AmFailure, ClusterView, ResourceDemand, SettingsReader};
use crate::scheduler::engine::{ApplicationSubmission, PartitionIndex, ResourceRequest};
use crate::scheduler::workload::{ContainerRequest, Job};

/// The effective `max-parallel-apps` of a user.
pub(crate) struct UserParallelAppsSetting {
    /// The full name of the property that defines it.
    pub(crate) key: String,
    pub(crate) limit: i32,
}

/// An application that the ResourceManager has accepted.
struct AdmittedApplication {
    leaf: QueueId,
    /// The queue that its ApplicationMaster's requests are validated against.
    validation_queue: Option<QueueId>,
    priority: i32,
    /// The normalized size. `None` for an unmanaged ApplicationMaster.
    am_size: Option<Resource>,
}

impl Simulation {
    /// The job's requests as the ResourceManager sees them, which is with the default AM label.
    pub fn resolve_demand(&self, job_index: usize) -> Cow<'_, ResourceDemand> {
        let sizing = &self.jobs[job_index].sizing;
        sizing.resolve_demand(self.default_am_label.as_deref())
    }

    pub(crate) fn resolve_user_max_parallel_apps(&self, user: &str) -> UserParallelAppsSetting {
        let key = format_user_max_parallel_apps_key(user);
        let text = self.configuration.get(&key);
        match text.and_then(|text| java::parse_int(&text)) {
            Some(limit) => UserParallelAppsSetting { key, limit },
            None => UserParallelAppsSetting {
                key: Key::UserMaxParallelApps.to_global_name(),
                limit: self.configuration.get_int(Key::UserMaxParallelApps),
            },
        }
    }

    pub(super) fn submit_job(&mut self, job: &Job) -> Result<AcceptedApplication, Rejection> {
        // `RMAppManager.validateAndCreateResourceRequest` applies the default AM label.
        let demand = job.sizing.resolve_demand(self.default_am_label.as_deref());
        self.run_client_checks(job, &demand)?;
        let admitted = self.admit_job(job, &demand)?;
        let request_rejection = self.run_am_checks(job, &demand, admitted.validation_queue)?;

        let mut group_requests = Vec::new();
        if request_rejection.is_none() {
            for group in &demand.groups {
                group_requests.push(self.build_group_request(&group.request, &admitted));
            }
        }
        let user = &job.submission.user;
        let submission = ApplicationSubmission {
            queue_index: self.scheduler.register_queue(
                &self.configuration,
                &self.analysis,
                admitted.leaf,
            ),
            user,
            user_max_parallel_apps: self.resolve_user_max_parallel_apps(user).limit,
            priority: admitted.priority,
            am_request: self.build_am_request(&demand, admitted),
            group_requests,
        };
        Ok(AcceptedApplication {
            application_index: self
                .scheduler
                .submit_application(&self.analysis, submission),
            request_rejection,
        })
    }

    fn run_client_checks(&self, job: &Job, demand: &ResourceDemand) -> Result<(), Rejection> {
        let requested_queue = self
            .analysis
            .tree()
            .find_queue_by_reference(&job.submission.queue);
        let view = self.build_cluster_view(requested_queue);
        let settings = SettingsReader(job.sizing.properties());
        let client = job.sizing.framework().client();
        client
            .check_submission(settings, demand, view)
            .map_err(|rejection| Rejection {
                source: RejectionSource::Client,
                ..rejection
            })
    }

    /// Places the application, validates its AM request and admits it to the queue.
    fn admit_job(
        &mut self,
        job: &Job,
        demand: &ResourceDemand,
    ) -> Result<AdmittedApplication, Rejection> {
        let route =
            SubmissionRoute::route_submission(&self.configuration, &self.analysis, &job.submission);
        let placement = route.placement.clone()?;
        let path = route.path.as_deref().unwrap_or_default();
        let am_request = demand.am.as_ref().map(|am| &am.request);
        let am_size = match am_request {
            Some(request) => Some(self.validate_am_request(request, &route)?),
            None => None,
        };
        let application_counts = self
            .scheduler
            .count_applications(path, &job.submission.user);
        let queue_count = self.analysis.tree().queue_count();
        let has_label = am_request.is_some_and(|request| request.label.is_some());
        let result = admit_application(
            &self.configuration,
            &mut self.analysis,
            &route,
            application_counts,
            has_label,
        );
        // An auto-created queue remains even if it then rejects the application.
        if let Some(creation) = placement.creation
            && self.analysis.tree().queue_count() > queue_count
        {
            self.register_auto_created_queues(creation.parent(), path);
        }
        let leaf = result?;
        // Hadoop 3.3 looks the queue up by the submitted name, which may be ambiguous.
        let validation_queue = if self.analysis.settings.version.has_mapping_rules() {
            Some(leaf)
        } else {
            self.analysis
                .tree()
                .find_queue_by_reference(&route.queue_name)
        };
        Ok(AdmittedApplication {
            leaf,
            validation_queue,
            priority: placement.priority,
            am_size,
        })
    }

    /// Returns the normalized size. This precedes auto-creation, so the queue may not exist yet.
    fn validate_am_request(
        &self,
        request: &ContainerRequest,
        route: &SubmissionRoute,
    ) -> Result<Resource, Rejection> {
        let queue = self
            .analysis
            .tree()
            .find_queue_by_reference(&route.queue_name);
        let subject = "The ApplicationMaster";
        request.validate_request(&self.configuration, &self.analysis, queue, subject)?;
        Ok(request.normalize_resource(&self.analysis, queue))
    }

    /// `Err` if the ApplicationMaster exits, and `Ok(Some)` if it keeps running without containers.
    fn run_am_checks(
        &self,
        job: &Job,
        demand: &ResourceDemand,
        queue: Option<QueueId>,
    ) -> Result<Option<Rejection>, Rejection> {
        let settings = SettingsReader(job.sizing.properties());
        let client = job.sizing.framework().client();
        let result = client.check_am_startup(settings, demand, self.build_cluster_view(queue));
        let Err(AmFailure {
            mut rejection,
            exits,
        }) = result
        else {
            return Ok(self.validate_container_groups(demand, queue).err());
        };
        rejection.source = RejectionSource::ApplicationMaster;
        if exits {
            return Err(rejection);
        }
        Ok(Some(rejection))
    }

    /// One invalid request fails the whole `allocate` call.
    fn validate_container_groups(
        &self,
        demand: &ResourceDemand,
        queue: Option<QueueId>,
    ) -> Result<(), Rejection> {
        for (index, group) in demand.groups.iter().enumerate() {
            let subject = format!("Each {}", demand.describe_group(index));
            let request = &group.request;
            request.validate_request(&self.configuration, &self.analysis, queue, &subject)?;
        }
        Ok(())
    }

    fn build_cluster_view(&self, queue: Option<QueueId>) -> ClusterView<'_> {
        ClusterView {
            configuration: &self.configuration,
            analysis: &self.analysis,
            queue,
        }
    }

    fn build_am_request(
        &self,
        demand: &ResourceDemand,
        admitted: AdmittedApplication,
    ) -> ResourceRequest {
        let (Some(am), Some(size)) = (&demand.am, admitted.am_size) else {
            // `FiCaSchedulerApp` counts the minimum allocation for an unmanaged ApplicationMaster.
            let size = self.analysis.settings.types.build_minimum_allocation();
            return ResourceRequest::new(size, Some(PartitionIndex::DEFAULT), 0);
        };
        let label = am
            .request
            .resolve_label(&self.analysis, Some(admitted.leaf));
        ResourceRequest::new(size, PartitionIndex::from_label(&self.analysis, label), 1)
    }

    fn build_group_request(
        &self,
        request: &ContainerRequest,
        admitted: &AdmittedApplication,
    ) -> ResourceRequest {
        let label = request.resolve_label(&self.analysis, admitted.validation_queue);
        ResourceRequest::new(
            request.normalize_resource(&self.analysis, Some(admitted.leaf)),
            PartitionIndex::from_label(&self.analysis, label),
            request.count as usize,
        )
    }

    /// `parent` is the queue below which the queues of `path` were auto-created.
    fn register_auto_created_queues(&mut self, parent: QueueId, path: &str) {
        let configuration = &self.configuration;
        let analysis = &*self.analysis;
        let tree = analysis.tree();
        let deepest = tree.find_nearest_queue(path).unwrap_or(parent);
        self.scheduler.update_from_analysis(analysis);
        self.scheduler
            .register_queue(configuration, analysis, deepest);
        let updates_limits = tree[deepest].origin == QueueOrigin::Flexible
            || analysis.settings.version.has_full_managed_leaf_config();
        if !updates_limits {
            return;
        }
        // Outside legacy queue mode, Hadoop starts the update one level higher.
        let subtree_root = match tree[parent].parent {
            Some(grandparent) if !analysis.settings.is_legacy_mode() => grandparent,
            _ => parent,
        };
        let queue_index = self
            .scheduler
            .register_queue(configuration, analysis, subtree_root);
        self.scheduler
            .update_cluster_resource(analysis, queue_index);
    }
}
