//! The Tez client (`TezClientUtils`), also under Hive (`DagUtils` and `TezSessionState`).
//!
//! Knows nothing of the scheduler, or of a DAG's vertices.

use super::mapreduce_demand::DEFAULT_AM_MEMORY_MB;
use super::{arguments, canonicalize_key, hive_arguments, mapreduce, read_int, read_positive_int};
use crate::base::java;
use crate::resource::ResourceType;
use crate::scheduler::client::reader::SettingsReader;
use crate::scheduler::client::sizing::{ContainerRole, FormField};
use crate::scheduler::client::{
    AmFailure, ClusterView, ContainerGroup, FrameworkClient, MemorySetting, ResourceDemand,
};
use crate::scheduler::command_line::{ClientInvocation, UnusedTokens};
use crate::scheduler::workload::ContainerRequest;
use crate::{Error, Result};

pub(crate) const ENGINE: &str = "hive.execution.engine";
const QUEUE: &str = "tez.queue.name";
const PRIORITY: &str = "tez.am.application.priority";
const AM_MEMORY: &str = "tez.am.resource.memory.mb";
const AM_VCORES: &str = "tez.am.resource.cpu.vcores";
const TASK_COUNT: &str = "tez.grouping.split-count";
const MAX_CONCURRENCY: &str = "tez.am.vertex.max-task-concurrency";
const ASSUMED_TASK_COUNT: i64 = 10;

/// The keys of a task's size, in descending precedence.
struct TaskResourceKeys {
    memory: &'static [&'static str],
    vcores: &'static [&'static str],
}

const TEZ_KEYS: TaskResourceKeys = TaskResourceKeys {
    memory: &["tez.task.resource.memory.mb"],
    vcores: &["tez.task.resource.cpu.vcores"],
};
const HIVE_KEYS: TaskResourceKeys = TaskResourceKeys {
    memory: &["hive.tez.container.size", "mapreduce.map.memory.mb"],
    vcores: &["hive.tez.cpu.vcores", "mapreduce.map.cpu.vcores"],
};

pub(crate) struct TezClient;

impl FrameworkClient for TezClient {
    fn compute_demand(&self, settings: SettingsReader) -> Result<ResourceDemand> {
        let am = read_am_request(settings)?;
        let mut notes = Vec::new();
        let configured_count = read_positive_int(settings, TASK_COUNT)?;
        if configured_count.is_none() {
            notes.push(format!(
                "The input decides the number of tasks, which Headroom cannot know. It assumes \
                 {ASSUMED_TASK_COUNT}; set {TASK_COUNT}."
            ));
        }
        let max_concurrency = read_positive_int(settings, MAX_CONCURRENCY)?.unwrap_or(i64::MAX);
        let task_count = configured_count
            .unwrap_or(ASSUMED_TASK_COUNT)
            .min(max_concurrency);
        let keys = select_task_keys(settings);
        if is_hive_job(settings)
            && settings
                .keys()
                .any(|key| key.starts_with("tez.task.resource."))
        {
            notes.push(format!(
                "Hive ignores tez.task.resource.*; {} sizes its tasks.",
                keys.memory[0]
            ));
        }
        let memory_mb = read_first_positive_int(settings, keys.memory)?.unwrap_or(1024);
        let vcores = read_first_positive_int(settings, keys.vcores)?.unwrap_or(1);
        let tasks = ContainerRequest::new(task_count as u32, memory_mb, vcores);
        Ok(ResourceDemand {
            am: Some(ContainerGroup::new("ApplicationMaster", am)),
            groups: vec![ContainerGroup::new("task", tasks)],
            notes,
        })
    }

    /// The DAG fails for a task above the maximum allocation. A Hive session outlives its DAG.
    fn check_am_startup(
        &self,
        settings: SettingsReader,
        demand: &ResourceDemand,
        view: ClusterView,
    ) -> Result<(), AmFailure> {
        let result = view.check_maximum_allocation(&demand.groups[0].request, "Each task");
        result.map_err(|rejection| AmFailure {
            rejection,
            exits: !is_hive_job(settings),
        })
    }

    fn affects_requests(&self, key: &str) -> bool {
        let common_keys = [
            ENGINE,
            AM_MEMORY,
            AM_VCORES,
            TASK_COUNT,
            MAX_CONCURRENCY,
            mapreduce::AM_MEMORY,
            mapreduce::AM_VCORES,
        ];
        let key_lists = [
            &common_keys,
            TEZ_KEYS.memory,
            TEZ_KEYS.vcores,
            HIVE_KEYS.memory,
            HIVE_KEYS.vcores,
        ];
        let key = canonicalize_key(key);
        key_lists.iter().any(|keys| keys.contains(&key))
    }

    fn get_memory_setting(&self, settings: SettingsReader, role: ContainerRole) -> MemorySetting {
        let key = if role == ContainerRole::Am {
            AM_MEMORY
        } else {
            select_task_keys(settings).memory[0]
        };
        MemorySetting {
            key: key.into(),
            suffix: "",
        }
    }

    fn queue_key(&self) -> Option<&'static str> {
        Some(QUEUE)
    }

    fn example_settings(&self) -> &'static [(&'static str, &'static str)] {
        &[
            (ENGINE, "tez"),
            (TASK_COUNT, "20"),
            ("hive.tez.container.size", "4096"),
            (AM_MEMORY, "2048"),
        ]
    }

    fn list_form_fields(&self, settings: SettingsReader, _: &[ResourceType]) -> Vec<FormField> {
        let keys = select_task_keys(settings);
        let default_am_memory = if is_hive_job(settings) {
            "1536"
        } else {
            "1024"
        };
        vec![
            FormField::new(TASK_COUNT, "Tasks", &ASSUMED_TASK_COUNT.to_string()),
            FormField::new(keys.memory[0], "Memory, MB", "1024"),
            FormField::new(keys.vcores[0], "vcores", "1"),
            FormField::new(AM_MEMORY, "AM memory, MB", default_am_memory),
            FormField::new(AM_VCORES, "AM vcores", "1"),
        ]
    }

    fn is_invoked_by(&self, program: &str, arguments: &[&str]) -> bool {
        if hive_arguments::is_hive_program(program) {
            return hive_arguments::starts_with_option(arguments)
                && !hive_arguments::is_mapreduce_engine(arguments);
        }
        arguments::is_hadoop_tool(program, arguments) && arguments::is_tez_jar_command(arguments)
    }

    fn parse_arguments(
        &self,
        program: &str,
        arguments: &[&str],
        unused: &mut UnusedTokens,
    ) -> Result<ClientInvocation> {
        let mut invocation = arguments::parse_hadoop_arguments(program, arguments, unused)?;
        let mut queue = invocation.properties.remove(QUEUE);
        if hive_arguments::is_hive_program(program) {
            let engine = invocation
                .properties
                .entry(ENGINE.into())
                .or_insert_with(|| "tez".into());
            if engine != "tez" {
                return Err(Error::unsupported_input(format!(
                    "{ENGINE} is {engine:?}, and Headroom models only tez and mr"
                )));
            }
            queue = queue.or_else(|| invocation.properties.remove(mapreduce::QUEUE));
        }
        invocation.submission.queue = queue.unwrap_or_default();
        let settings = SettingsReader(&invocation.properties);
        invocation.submission.priority =
            settings.parse_value(PRIORITY, "a whole number", java::parse_int)?;
        invocation.properties.remove(PRIORITY);
        arguments::drop_unused_settings(self, &mut invocation.properties, unused);
        Ok(invocation)
    }
}

/// Under Hive, the size defaults to that of a MapReduce ApplicationMaster.
fn read_am_request(settings: SettingsReader) -> Result<ContainerRequest> {
    let mut memory_mb = 1024;
    let mut vcores = 1;
    if is_hive_job(settings) {
        memory_mb = read_int(settings, mapreduce::AM_MEMORY)?.unwrap_or(DEFAULT_AM_MEMORY_MB);
        vcores = read_int(settings, mapreduce::AM_VCORES)?.unwrap_or(1);
    }
    memory_mb = read_int(settings, AM_MEMORY)?.unwrap_or(memory_mb);
    vcores = read_int(settings, AM_VCORES)?.unwrap_or(vcores);
    Ok(ContainerRequest::new(1, memory_mb, vcores))
}

fn is_hive_job(settings: SettingsReader) -> bool {
    settings.keys().any(|key| key.starts_with("hive."))
}

fn select_task_keys(settings: SettingsReader) -> TaskResourceKeys {
    if is_hive_job(settings) {
        HIVE_KEYS
    } else {
        TEZ_KEYS
    }
}

fn read_first_positive_int(settings: SettingsReader, keys: &[&str]) -> Result<Option<i64>> {
    for key in keys {
        if let Some(value) = read_positive_int(settings, key)? {
            return Ok(Some(value));
        }
    }
    Ok(None)
}
