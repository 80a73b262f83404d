//! The requests that Flink's settings produce, and the checks of those settings.
//!
//! Knows nothing of the cluster.

use super::external;
use super::memory_options::MemoryOptions;
use super::process::FlinkProcess;
use super::settings::{
    APPLICATION_LABEL, CPU_CORES, DeploymentTarget, JOB_MANAGER_SIZE, JOB_MANAGER_VCORES,
    MAX_PARALLELISM, NAME, PARALLELISM, PRIORITY, QUEUE, SIZE_SYNTAX, SLOTS, TARGET,
    TASK_MANAGER_LABEL, TASK_MANAGER_SIZE, TASK_MANAGER_VCORES, parse_size, read_cores,
    read_integer,
};
use super::slots::{TaskManagerCapacity, TaskManagerLimits};
use crate::base::display::{format_integer, pluralize};
use crate::base::java;
use crate::resource::Unit;
use crate::scheduler::client::reader::SettingsReader;
use crate::scheduler::client::{ContainerGroup, ResourceDemand};
use crate::scheduler::workload::ContainerRequest;
use crate::{Error, Result};

/// `KeyGroupRangeAssignment.UPPER_BOUND_MAX_PARALLELISM`.
const PARALLELISM_LIMIT: i64 = 1 << 15;
/// The sentinel that selects the default parallelism of 1 (`ExecutionConfig.PARALLELISM_DEFAULT`).
pub(crate) const DEFAULT_PARALLELISM: i64 = -1;

/// The parsed settings that have a form field. An invalid value of any other setting only fails the
/// job.
pub(crate) struct FlinkDeployment<'a> {
    settings: SettingsReader<'a>,
    parallelism: i64,
    slot_count: i64,
    cpu_cores: Option<f64>,
    container_vcores: Option<i64>,
    pub(crate) job_manager_vcores: i64,
}

impl<'a> FlinkDeployment<'a> {
    /// Accepts more than Flink does, so that such a job still has a size.
    /// [`Self::check_client_settings`] rejects it.
    pub(crate) fn from_settings(settings: SettingsReader<'a>) -> Result<Self> {
        for key in [JOB_MANAGER_SIZE, TASK_MANAGER_SIZE] {
            settings.parse_value(key, SIZE_SYNTAX, |text| {
                parse_size(&text.replace(char::is_whitespace, ""))
            })?;
        }
        let parallelism = match read_i32_or_u32(settings, PARALLELISM)? {
            None | Some(DEFAULT_PARALLELISM) => 1,
            Some(parallelism) => parallelism,
        };
        Ok(Self {
            settings,
            parallelism,
            slot_count: read_i32_or_u32(settings, SLOTS)?.unwrap_or(1),
            cpu_cores: settings.parse_value(CPU_CORES, "a number", java::parse_double)?,
            container_vcores: read_i32_or_u32(settings, TASK_MANAGER_VCORES)?,
            job_manager_vcores: read_i32_or_u32(settings, JOB_MANAGER_VCORES)?.unwrap_or(1),
        })
    }

    /// If Flink rejects the settings, the requests have the sizes that the settings state.
    pub(crate) fn compute_demand(&self) -> ResourceDemand {
        let mut job_manager =
            self.create_container_group(FlinkProcess::JobManager, self.job_manager_vcores);
        job_manager.request.label = self
            .settings
            .get_trimmed_value(APPLICATION_LABEL)
            .map(Into::into);
        ResourceDemand {
            am: Some(job_manager),
            groups: vec![self.create_task_manager_group()],
            notes: self.list_notes(),
        }
    }

    /// The checks that the client makes before it contacts the ResourceManager.
    pub(crate) fn check_client_settings(&self) -> Result<()> {
        for key in [PARALLELISM, SLOTS, TASK_MANAGER_VCORES, JOB_MANAGER_VCORES] {
            read_integer(self.settings, key)?;
        }
        read_cores(self.settings, CPU_CORES)?;
        if self.read_target()? == DeploymentTarget::PerJob {
            self.check_program_options()?;
        }
        for process in FlinkProcess::ALL {
            self.build_memory_options(process).compute_memory()?;
        }
        match self.cpu_cores {
            Some(cores) if cores <= 0.0 => Err(Error::invalid_setting(
                CPU_CORES,
                &format_args!("{cores}"),
                "above 0",
            )),
            None if self.slot_count < 1 => Err(Error::invalid_setting(
                SLOTS,
                &self.slot_count,
                "at least 1",
            )),
            _ => external::check_amounts(self.settings),
        }
    }

    /// The checks of the program's `main` and of the scheduler, which fail the job and not the
    /// JobManager.
    pub(crate) fn check_job_settings(&self) -> Result<()> {
        let maximum = self.check_program_options()?;
        if self.parallelism > maximum {
            let parallelism = self.parallelism;
            return Err(Error::invalid_job(format!(
                "{PARALLELISM} is {parallelism}, above the maximum parallelism of {maximum}"
            )));
        }
        Ok(())
    }

    pub(crate) fn read_target(&self) -> Result<DeploymentTarget> {
        let target = self.settings.parse_value(
            TARGET,
            "yarn-application, yarn-per-job or yarn-session",
            DeploymentTarget::parse,
        )?;
        Ok(target.unwrap_or(DeploymentTarget::Application))
    }

    pub(crate) fn read_count_limits(&self) -> Result<TaskManagerLimits> {
        let options = self.build_memory_options(FlinkProcess::TaskManager);
        let slot_memory = options.compute_memory()?.flink_size - options.read_framework_size()?;
        let capacity = TaskManagerCapacity {
            slot_count: self.slot_count,
            vcores: self.compute_task_manager_vcores(),
            slot_memory,
        };
        TaskManagerLimits::from_settings(self.settings, &capacity)
    }

    /// The vcores that the client checks against the nodes. It does not look at
    /// `taskmanager.cpu.cores`.
    pub(crate) fn resolve_client_checked_vcores(&self) -> i64 {
        self.container_vcores.unwrap_or(self.slot_count)
    }

    pub(crate) fn build_memory_options(&self, process: FlinkProcess) -> MemoryOptions<'a> {
        MemoryOptions {
            settings: self.settings,
            process,
        }
    }

    /// `YarnWorkerResourceSpecFactory.getDefaultCpus`.
    fn compute_task_manager_vcores(&self) -> i64 {
        let vcores = match self.cpu_cores {
            Some(cores) => i64::from(cores.ceil() as i32),
            None => self
                .container_vcores
                .filter(|&vcores| vcores > 0)
                .unwrap_or(self.slot_count),
        };
        vcores.max(1)
    }

    fn count_required_task_managers(&self) -> i64 {
        (self.parallelism.max(1) - 1) / self.slot_count.max(1) + 1
    }

    /// The checks of `ExecutionConfig`. Returns the maximum parallelism.
    fn check_program_options(&self) -> Result<i64> {
        if self.parallelism < 1 {
            return Err(Error::invalid_setting(
                PARALLELISM,
                &self.parallelism,
                "at least 1",
            ));
        }
        let parse_maximum = |text: &str| match text.parse() {
            Ok(maximum @ 1..=PARALLELISM_LIMIT) => Some(maximum),
            _ => None,
        };
        let maximum =
            self.settings
                .parse_value(MAX_PARALLELISM, "from 1 to 32768", parse_maximum)?;
        Ok(maximum.unwrap_or(PARALLELISM_LIMIT))
    }

    fn create_task_manager_group(&self) -> ContainerGroup {
        let vcores = self.compute_task_manager_vcores();
        let mut group = self.create_container_group(FlinkProcess::TaskManager, vcores);
        let request = &mut group.request;
        let required_count = self.count_required_task_managers();
        let count = match self.read_count_limits() {
            Ok(limits) => limits.clamp_count(required_count),
            Err(_) => required_count,
        };
        request.count = u32::try_from(count).unwrap_or(u32::MAX);
        // The ResourceManager applies the application's label to a request that has none.
        let label = match self.settings.get_trimmed_value(TASK_MANAGER_LABEL) {
            None | Some("") => self.settings.get_trimmed_value(APPLICATION_LABEL),
            label => label,
        };
        request.label = label.map(Into::into);
        // `check_client_settings` rejects an invalid amount.
        for (resource_type, amount) in external::read_amounts(self.settings).unwrap_or_default() {
            // Flink sends the amount with an empty unit, whatever unit the type declares.
            if !request.resources.contains_key(resource_type) {
                request.set_amount(resource_type, amount, Some(Unit::One));
            }
        }
        group
    }

    fn create_container_group(&self, process: FlinkProcess, vcores: i64) -> ContainerGroup {
        let options = self.build_memory_options(process);
        let mut memory = options.compute_memory();
        if process == FlinkProcess::TaskManager {
            // The JobManager discards the process size, and derives it again from the Flink size
            // (`ActiveResourceManagerFactory`). The result differs if the overhead was a remainder.
            memory = memory.and_then(|memory| options.add_jvm_memory(memory.flink_size));
        }
        let memory_mb = match &memory {
            Ok(memory) => memory.compute_total_mb(),
            Err(_) => options.read_nominal_size_mb(),
        };
        let request = ContainerRequest::new(1, memory_mb, vcores);
        let mut group = ContainerGroup::new(process.display_name(), request);
        if let Ok(memory) = memory
            && options.is_process_size_derived()
        {
            group.memory_terms = memory.format_components();
        }
        group
    }

    fn list_notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for process in FlinkProcess::ALL {
            notes.extend(self.describe_size_source(process));
        }
        let assumption = if matches!(self.read_target(), Ok(DeploymentTarget::Session)) {
            "A session requests TaskManagers as jobs arrive. The count assumes one job"
        } else {
            "The count assumes a job"
        };
        notes.push(format!(
            "{assumption} with one slot sharing group and a parallelism of {}.",
            format_integer(self.parallelism)
        ));
        let required_count = self.count_required_task_managers();
        if let Ok(limits) = self.read_count_limits()
            && limits.maximum.count < required_count
        {
            let allowed = pluralize(limits.maximum.count as usize, "TaskManager");
            notes.push(format!(
                "{} allows {allowed}, and the job's slots need {required_count}.",
                limits.maximum.key
            ));
        }
        if self.cpu_cores.is_some() && self.container_vcores.is_some() {
            notes.push(format!("{CPU_CORES} overrides {TASK_MANAGER_VCORES}."));
        }
        for key in external::list_ignored_keys(self.settings) {
            notes.push(format!(
                "{key} requests nothing: the resource needs an entry in external-resources and a \
                 yarn.config-key of its own."
            ));
        }
        for (key, field) in [(QUEUE, "queue"), (NAME, "name"), (PRIORITY, "priority")] {
            if self.settings.has_key(key) {
                notes.push(format!("The job's {field} is used in place of {key}."));
            }
        }
        notes
    }

    fn describe_size_source(&self, process: FlinkProcess) -> Option<String> {
        let options = self.build_memory_options(process);
        let key = options.resolve_process_size_key();
        let default_mb = process.default_size_mb();
        match (
            options.has_process_size(),
            options.is_process_size_derived(),
        ) {
            (false, false) => Some(format!(
                "{key} is assumed to be {default_mb}m, as in Flink's default config.yaml."
            )),
            (false, true) => Some(format!(
                "{key} is assumed to be removed from config.yaml. The default file sets \
                 {default_mb}m, and Flink rejects sizes that contradict it."
            )),
            (true, true) if process == FlinkProcess::TaskManager => Some(format!(
                "The JobManager derives a TaskManager's size from {}, and not from {key}.",
                options.resolve_effective_size_key()
            )),
            (true, _) => None,
        }
    }
}

/// A signed or an unsigned 32-bit integer.
fn read_i32_or_u32(settings: SettingsReader, key: &str) -> Result<Option<i64>> {
    let range = i64::from(i32::MIN)..=i64::from(u32::MAX);
    settings.parse_value(key, "a whole number", |text| {
        text.parse().ok().filter(|value| range.contains(value))
    })
}
