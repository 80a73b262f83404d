//! Spark 4.3 on YARN: what it requests, and what its client, its driver and its ApplicationMaster
//! reject.
//!
//! `tests/referee/clients/spark` compares this module with Spark's code. Knows nothing of the
//! scheduler.

mod checks;
mod command_line;
mod conf;
mod demand;
mod form;
mod keys;
mod options;
mod resources;

use super::reader::SettingsReader;
use super::sizing::{ContainerRole, FormField};
use super::{AmFailure, ClusterView, FrameworkClient, MemorySetting, ResourceDemand};
use crate::config::PropertyMap;
use crate::resource::ResourceType;
use crate::scheduler::admission::{Rejection, RejectionReason};
use crate::scheduler::command_line::{ClientInvocation, UnusedTokens};
use crate::{Error, Result};
use conf::SparkConf;

pub(crate) struct SparkClient;

impl FrameworkClient for SparkClient {
    fn compute_demand(&self, settings: SettingsReader) -> Result<ResourceDemand> {
        demand::compute_demand(SparkConf::new_lenient(settings))
    }

    fn check_submission(
        &self,
        settings: SettingsReader,
        _: &ResourceDemand,
        view: ClusterView,
    ) -> Result<(), Rejection> {
        let conf = SparkConf::new_strict(settings);
        checks::check_client_settings(conf, &view.analysis.settings.types)
            .map_err(convert_to_rejection)?;
        let executor_memory =
            demand::compute_executor_memory(conf).map_err(convert_to_rejection)?;
        let am_memory = demand::compute_am_memory(conf).map_err(convert_to_rejection)?;
        let am_subject = if conf.is_cluster_mode() {
            "The driver"
        } else {
            "The ApplicationMaster"
        };
        // `Client.verifyClusterResources` compares only memory, and ignores the queue's maximum
        // allocation.
        view.check_cluster_memory(executor_memory.compute_total_mb(), "Each executor")?;
        view.check_cluster_memory(am_memory.compute_total_mb(), am_subject)
    }

    fn check_am_startup(
        &self,
        settings: SettingsReader,
        _: &ResourceDemand,
        view: ClusterView,
    ) -> Result<(), AmFailure> {
        let conf = SparkConf::new_strict(settings);
        checks::check_running_application(conf, &view.analysis.settings.types)
            .map_err(|error| AmFailure::new_fatal(convert_to_rejection(error)))
    }

    fn affects_requests(&self, key: &str) -> bool {
        keys::is_modeled_key(key)
    }

    fn get_memory_setting(&self, settings: SettingsReader, role: ContainerRole) -> MemorySetting {
        let key = match role {
            ContainerRole::Group(_) => keys::EXECUTOR_MEMORY,
            ContainerRole::Am if SparkConf::new_lenient(settings).is_cluster_mode() => {
                keys::DRIVER_MEMORY
            }
            ContainerRole::Am => keys::AM_MEMORY,
        };
        MemorySetting {
            key: key.into(),
            suffix: "m",
        }
    }

    fn queue_key(&self) -> Option<&'static str> {
        Some(options::QUEUE)
    }

    fn example_settings(&self) -> &'static [(&'static str, &'static str)] {
        &[
            (keys::DEPLOY_MODE, "cluster"),
            (keys::INSTANCES, "10"),
            (keys::EXECUTOR_MEMORY, "4g"),
            (keys::EXECUTOR_CORES, "2"),
        ]
    }

    fn list_form_fields(
        &self,
        settings: SettingsReader,
        custom_types: &[ResourceType],
    ) -> Vec<FormField> {
        form::list_fields(SparkConf::new_lenient(settings), custom_types)
    }

    fn set_field(&self, properties: &mut PropertyMap, field: &FormField, text: &str) {
        form::set_field(properties, field, text);
    }

    fn is_invoked_by(&self, program: &str, _: &[&str]) -> bool {
        options::SparkScript::from_program(program).is_some()
    }

    fn parse_arguments(
        &self,
        program: &str,
        arguments: &[&str],
        unused: &mut UnusedTokens,
    ) -> Result<ClientInvocation> {
        command_line::parse_invocation(program, arguments, unused)
    }
}

fn convert_to_rejection(error: Error) -> Rejection {
    Rejection::new(RejectionReason::InvalidSettings, error.to_sentence())
}
