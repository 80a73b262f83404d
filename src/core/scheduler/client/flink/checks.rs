//! The checks of the Flink client and of the running JobManager that depend on the cluster.
//!
//! Knows nothing of the resources that are in use.

use super::deployment::FlinkDeployment;
use super::external;
use super::process::FlinkProcess;
use super::settings::DeploymentTarget;
use crate::Error;
use crate::config::keys::Key;
use crate::resource::VCORES;
use crate::scheduler::admission::{Rejection, RejectionReason};
use crate::scheduler::client::reader::SettingsReader;
use crate::scheduler::client::{AmFailure, ClusterView, ResourceDemand};
use crate::scheduler::workload::ContainerRequest;

/// `YarnClusterDescriptor` compares vcores with the largest node, and memory with the cluster's
/// maximum allocation.
pub(crate) fn check_submission(
    settings: SettingsReader,
    view: ClusterView,
) -> Result<(), Rejection> {
    let deployment = FlinkDeployment::from_settings(settings).map_err(reject_settings)?;
    deployment
        .check_client_settings()
        .map_err(reject_settings)?;
    let node_vcores = view.analysis.totals.max_node_resource[VCORES];
    for process in FlinkProcess::ALL {
        let (subject, vcores) = match process {
            FlinkProcess::JobManager => ("The JobManager", deployment.job_manager_vcores),
            FlinkProcess::TaskManager => (
                "Each TaskManager",
                deployment.resolve_client_checked_vcores(),
            ),
        };
        if vcores > node_vcores {
            let message = format!(
                "{subject} is configured with {vcores} vcores, and the largest node has only \
                 {node_vcores}."
            );
            return Err(Rejection::new(
                RejectionReason::ExceedsMaximumAllocation(vcores),
                message,
            ));
        }
        let memory = deployment
            .build_memory_options(process)
            .compute_memory()
            .map_err(reject_settings)?;
        view.check_cluster_memory(memory.compute_total_mb(), subject)?;
    }
    Ok(())
}

pub(crate) fn check_job_manager(
    settings: SettingsReader,
    demand: &ResourceDemand,
    view: ClusterView,
) -> Result<(), AmFailure> {
    let to_fatal_failure = |error| AmFailure::new_fatal(reject_settings(error));
    let deployment = FlinkDeployment::from_settings(settings).map_err(to_fatal_failure)?;
    let limits = deployment.read_count_limits().map_err(to_fatal_failure)?;
    let target = deployment.read_target().map_err(to_fatal_failure)?;
    deployment.check_job_settings().map_err(|error| AmFailure {
        rejection: reject_settings(error),
        exits: target != DeploymentTarget::Session,
    })?;
    if limits.maximum.count == 0 {
        let message = format!("{} allows less than one TaskManager.", limits.maximum.key);
        let rejection = Rejection::new(RejectionReason::InvalidSettings, message);
        return Err(AmFailure::new_nonfatal(rejection));
    }

    // `TaskExecutorProcessSpecContainerResourcePriorityAdapter` checks each request against the
    // queue's maximum allocation.
    let external_amounts = external::read_amounts(settings).map_err(to_fatal_failure)?;
    for resource_type in external_amounts.into_keys() {
        check_custom_type(resource_type, view).map_err(AmFailure::new_nonfatal)?;
    }
    for group in &demand.groups {
        // The adapter ignores labels, and compares amounts without converting their units.
        let request = ContainerRequest {
            resources: group.request.resources.clone(),
            ..ContainerRequest::default()
        };
        view.validate_request(&request, "Each TaskManager")
            .map_err(AmFailure::new_nonfatal)?;
    }
    Ok(())
}

fn check_custom_type(resource_type: &str, view: ClusterView) -> Result<(), Rejection> {
    let resource_index = view.analysis.settings.types.find_index(resource_type);
    if resource_index.is_some_and(|index| index > VCORES) {
        return Ok(());
    }
    let message = format!(
        "Each TaskManager requests {resource_type}, which the cluster does not declare as a custom \
         resource type."
    );
    let rejection = Rejection::new(RejectionReason::UndeclaredType, message);
    Err(rejection.with_key(Key::ResourceTypes.name()))
}

fn reject_settings(error: Error) -> Rejection {
    Rejection::new(
        RejectionReason::InvalidSettings,
        format!("Flink rejects the settings: {error}."),
    )
}
