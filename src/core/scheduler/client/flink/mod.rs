//! Flink 2.x and 1.20 on YARN. `tests/referee/clients/flink` compares this module with both.
//!
//! Knows nothing of the scheduler.

mod assignments;
mod checks;
mod command_line;
mod deployment;
mod external;
mod memory;
mod memory_options;
mod options;
mod process;
mod settings;
mod slots;

use super::reader::SettingsReader;
use super::sizing::{ContainerRole, FormField};
use super::{AmFailure, ClusterView, FrameworkClient, MemorySetting, ResourceDemand, set_property};
use crate::Result;
use crate::config::PropertyMap;
use crate::resource::ResourceType;
use crate::scheduler::admission::Rejection;
use crate::scheduler::command_line::{ClientInvocation, UnusedTokens};
use deployment::FlinkDeployment;
use memory_options::MemoryOptions;
use process::FlinkProcess;
use settings::{
    APPLICATION_LABEL, CPU_CORES, JOB_MANAGER_VCORES, MAX_PARALLELISM, PARALLELISM, QUEUE, SLOTS,
    TARGET, TASK_MANAGER_LABEL, TASK_MANAGER_SIZE, TASK_MANAGER_VCORES,
};

const SESSION_PROGRAMS: [&str; 2] = ["yarn-session.sh", "flink-yarn-session"];

pub(crate) struct FlinkClient;

impl FrameworkClient for FlinkClient {
    fn compute_demand(&self, settings: SettingsReader) -> Result<ResourceDemand> {
        Ok(FlinkDeployment::from_settings(settings)?.compute_demand())
    }

    fn check_submission(
        &self,
        settings: SettingsReader,
        _: &ResourceDemand,
        view: ClusterView,
    ) -> Result<(), Rejection> {
        checks::check_submission(settings, view)
    }

    fn check_am_startup(
        &self,
        settings: SettingsReader,
        demand: &ResourceDemand,
        view: ClusterView,
    ) -> Result<(), AmFailure> {
        checks::check_job_manager(settings, demand, view)
    }

    fn affects_requests(&self, key: &str) -> bool {
        affects_requests(key)
    }

    fn get_memory_setting(&self, settings: SettingsReader, role: ContainerRole) -> MemorySetting {
        let process = if role == ContainerRole::Am {
            FlinkProcess::JobManager
        } else {
            FlinkProcess::TaskManager
        };
        MemorySetting {
            key: MemoryOptions { settings, process }.resolve_effective_size_key(),
            suffix: "m",
        }
    }

    fn queue_key(&self) -> Option<&'static str> {
        Some(QUEUE)
    }

    fn inherits_am_label(&self, _: SettingsReader) -> bool {
        true
    }

    fn example_settings(&self) -> &'static [(&'static str, &'static str)] {
        &[(PARALLELISM, "16"), (SLOTS, "2"), (TASK_MANAGER_SIZE, "4g")]
    }

    fn list_form_fields(
        &self,
        settings: SettingsReader,
        custom_types: &[ResourceType],
    ) -> Vec<FormField> {
        // The field edits whichever setting decides the vcores.
        let vcores_key = if settings.has_key(CPU_CORES) {
            CPU_CORES
        } else {
            TASK_MANAGER_VCORES
        };
        let mut fields = vec![
            FormField::new(PARALLELISM, "Parallelism", "1"),
            FormField::new(SLOTS, "Slots", "1"),
            create_size_field(settings, FlinkProcess::TaskManager),
            FormField::new(vcores_key, "vcores", "slots"),
        ];
        for resource_type in custom_types {
            let key = external::find_amount_key(settings, &resource_type.name);
            fields.push(FormField::from_resource_type(&key, resource_type));
        }
        fields.extend([
            FormField::new(TASK_MANAGER_LABEL, "Label", "job label"),
            create_size_field(settings, FlinkProcess::JobManager),
            FormField::new(JOB_MANAGER_VCORES, "JobManager vcores", "1"),
            FormField::new(APPLICATION_LABEL, "Job's label", "queue default"),
        ]);
        fields
    }

    fn set_field(&self, properties: &mut PropertyMap, field: &FormField, text: &str) {
        match &field.resource_type {
            Some(resource_type) => external::set_amount(properties, resource_type, text),
            None => set_property(properties, &field.key, text),
        }
    }

    fn is_invoked_by(&self, program: &str, arguments: &[&str]) -> bool {
        SESSION_PROGRAMS.contains(&program)
            || (program == "flink" && matches!(arguments, ["run" | "run-application", ..]))
    }

    fn parse_arguments(
        &self,
        program: &str,
        arguments: &[&str],
        unused: &mut UnusedTokens,
    ) -> Result<ClientInvocation> {
        match arguments {
            [action, rest @ ..] if program == "flink" => {
                command_line::parse_run_command(action, rest, unused)
            }
            _ => command_line::parse_session_command(arguments, unused),
        }
    }
}

fn affects_requests(key: &str) -> bool {
    const KEYS: [&str; 9] = [
        TARGET,
        PARALLELISM,
        MAX_PARALLELISM,
        SLOTS,
        CPU_CORES,
        TASK_MANAGER_VCORES,
        JOB_MANAGER_VCORES,
        TASK_MANAGER_LABEL,
        APPLICATION_LABEL,
    ];
    KEYS.contains(&key)
        || slots::KEYS.contains(&key)
        || process::is_memory_key(key)
        || external::is_external_key(key)
}

fn create_size_field(settings: SettingsReader, process: FlinkProcess) -> FormField {
    let options = MemoryOptions { settings, process };
    let placeholder = if options.is_process_size_derived() {
        "derived".into()
    } else {
        format!("{}m", process.default_size_mb())
    };
    let title = format!("{} size", process.display_name());
    FormField::new(&options.resolve_process_size_key(), &title, &placeholder)
}
