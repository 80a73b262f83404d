//! The MapReduce client: its keys, checks, form fields and command lines.
//!
//! Knows nothing of the scheduler. `mapreduce_demand` computes the requests.

use super::mapreduce_demand::{compute_demand, find_heap_option};
use super::{arguments, canonicalize_key, hive_arguments, tez};
use crate::resource::ResourceType;
use crate::scheduler::admission::Rejection;
use crate::scheduler::client::generic::check_resource_types;
use crate::scheduler::client::reader::SettingsReader;
use crate::scheduler::client::sizing::{ContainerRole, FormField};
use crate::scheduler::client::{
    AmFailure, ClusterView, FrameworkClient, MemorySetting, ResourceDemand,
};
use crate::scheduler::command_line::{ClientInvocation, UnusedTokens};
use crate::scheduler::workload::ContainerRequest;
use crate::{Error, Result};

pub(crate) const QUEUE: &str = "mapreduce.job.queuename";
pub(crate) const MAPS: &str = "mapreduce.job.maps";
pub(crate) const REDUCES: &str = "mapreduce.job.reduces";
pub(crate) const AM_MEMORY: &str = "yarn.app.mapreduce.am.resource.mb";
pub(crate) const AM_VCORES: &str = "yarn.app.mapreduce.am.resource.cpu-vcores";
pub(crate) const AM_RESOURCE_PREFIX: &str = "yarn.app.mapreduce.am.resource.";
pub(crate) const JOB_LABEL: &str = "mapreduce.job.node-label-expression";
pub(crate) const AM_LABEL: &str = "mapreduce.job.am.node-label-expression";
pub(crate) const HEAP_RATIO: &str = "mapreduce.job.heap.memory-mb.ratio";
pub(crate) const CHILD_OPTIONS: &str = "mapred.child.java.opts";
pub(crate) const UBER: &str = "mapreduce.job.ubertask.enable";
const PRIORITY: &str = "mapreduce.job.priority";
/// The index of a name is its priority.
const PRIORITY_NAMES: [&str; 6] = ["DEFAULT", "VERY_LOW", "LOW", "NORMAL", "HIGH", "VERY_HIGH"];
/// In the order of [`ResourceDemand::groups`]. Reduces are requested only after maps, so maps come
/// first.
const TASK_TYPES: [&str; 2] = ["map", "reduce"];

pub(crate) struct MapReduceClient;

impl FrameworkClient for MapReduceClient {
    fn compute_demand(&self, settings: SettingsReader) -> Result<ResourceDemand> {
        compute_demand(settings)
    }

    fn check_submission(
        &self,
        _: SettingsReader,
        demand: &ResourceDemand,
        view: ClusterView,
    ) -> Result<(), Rejection> {
        check_resource_types(demand.am.as_slice(), view)
    }

    /// The ApplicationMaster kills the job for a task above the maximum allocation.
    fn check_am_startup(
        &self,
        _: SettingsReader,
        demand: &ResourceDemand,
        view: ClusterView,
    ) -> Result<(), AmFailure> {
        for group in &demand.groups {
            check_resource_types(std::slice::from_ref(group), view)
                .map_err(AmFailure::new_fatal)?;
            let vcores = group.request.resources["vcores"];
            let memory_and_vcores = ContainerRequest::new(1, group.request.memory_mb(), vcores);
            let subject = format!("Each {}", group.container_term);
            view.check_maximum_allocation(&memory_and_vcores, &subject)
                .map_err(AmFailure::new_fatal)?;
        }
        Ok(())
    }

    fn affects_requests(&self, key: &str) -> bool {
        let key = canonicalize_key(key);
        let is_job_key = matches!(
            key,
            MAPS | REDUCES | JOB_LABEL | AM_LABEL | HEAP_RATIO | CHILD_OPTIONS | UBER
        );
        is_job_key
            || key.starts_with(AM_RESOURCE_PREFIX)
            || TASK_TYPES
                .iter()
                .any(|task_type| is_task_key(key, task_type))
    }

    fn get_memory_setting(&self, settings: SettingsReader, role: ContainerRole) -> MemorySetting {
        let (resource_prefix, default_key) = match role {
            ContainerRole::Am => (AM_RESOURCE_PREFIX.into(), AM_MEMORY.into()),
            ContainerRole::Group(index) => (
                format_task_key(TASK_TYPES[index], "resource."),
                format_task_key(TASK_TYPES[index], "memory.mb"),
            ),
        };
        let resource_keys = ["memory-mb", "memory"].map(|name| format!("{resource_prefix}{name}"));
        let overriding_key = resource_keys.into_iter().find(|key| settings.has_key(key));
        MemorySetting {
            key: overriding_key.unwrap_or(default_key),
            suffix: "",
        }
    }

    fn queue_key(&self) -> Option<&'static str> {
        Some(QUEUE)
    }

    fn inherits_am_label(&self, settings: SettingsReader) -> bool {
        settings
            .get_trimmed_value(AM_LABEL)
            .is_none_or(str::is_empty)
    }

    fn example_settings(&self) -> &'static [(&'static str, &'static str)] {
        &[
            (MAPS, "20"),
            ("mapreduce.map.memory.mb", "2048"),
            (REDUCES, "4"),
            ("mapreduce.reduce.memory.mb", "4096"),
        ]
    }

    fn list_form_fields(&self, _: SettingsReader, custom_types: &[ResourceType]) -> Vec<FormField> {
        let mut fields = vec![FormField::new(MAPS, "Maps", "2").with_row_break()];
        add_task_fields(&mut fields, "map", custom_types);
        fields.push(FormField::new(REDUCES, "Reduces", "1").with_row_break());
        add_task_fields(&mut fields, "reduce", custom_types);
        fields.extend([
            FormField::new(AM_MEMORY, "AM memory, MB", "1536").with_row_break(),
            FormField::new(AM_VCORES, "AM vcores", "1"),
            FormField::new(AM_LABEL, "AM label", "job label"),
            FormField::new(JOB_LABEL, "Job's label", "queue default"),
        ]);
        fields
    }

    fn is_invoked_by(&self, program: &str, arguments: &[&str]) -> bool {
        if hive_arguments::is_hive_program(program) {
            return hive_arguments::starts_with_option(arguments)
                && hive_arguments::is_mapreduce_engine(arguments);
        }
        arguments::is_hadoop_tool(program, arguments) && !arguments::is_tez_jar_command(arguments)
    }

    fn parse_arguments(
        &self,
        program: &str,
        arguments: &[&str],
        unused: &mut UnusedTokens,
    ) -> Result<ClientInvocation> {
        let mut invocation = arguments::parse_hadoop_arguments(program, arguments, unused)?;
        let submission = &mut invocation.submission;
        let properties = &mut invocation.properties;
        submission.queue = properties.remove(QUEUE).unwrap_or_default();
        if let Some(name) = properties.remove("mapreduce.job.name") {
            submission.name = name;
        }
        if let Some(text) = properties.remove(PRIORITY) {
            submission.priority = Some(parse_priority(&text)?);
        }
        properties.remove(tez::ENGINE);
        for (key, value) in properties.iter_mut() {
            if key.ends_with("java.opts") {
                retain_heap_option(value, unused);
            }
        }
        arguments::drop_unused_settings(self, properties, unused);
        Ok(invocation)
    }
}

pub(crate) fn format_task_key(task_type: &str, suffix: &str) -> String {
    format!("mapreduce.{task_type}.{suffix}")
}

fn is_task_key(key: &str, task_type: &str) -> bool {
    match key.strip_prefix(&format_task_key(task_type, "")) {
        Some("memory.mb" | "cpu.vcores" | "java.opts" | "node-label-expression") => true,
        Some(suffix) => suffix.starts_with("resource."),
        None => key == format!("mapreduce.job.running.{task_type}.limit"),
    }
}

fn add_task_fields(fields: &mut Vec<FormField>, task_type: &str, custom_types: &[ResourceType]) {
    let create_field = |suffix, title, placeholder| {
        FormField::new(&format_task_key(task_type, suffix), title, placeholder)
    };
    fields.push(create_field("memory.mb", "Memory, MB", "by heap"));
    fields.push(create_field("cpu.vcores", "vcores", "1"));
    for resource_type in custom_types {
        let key = format_task_key(task_type, "resource.") + &resource_type.name;
        fields.push(FormField::from_resource_type(&key, resource_type));
    }
    fields.push(create_field("node-label-expression", "Label", "job label"));
}

fn parse_priority(text: &str) -> Result<i32> {
    if let Some(index) = PRIORITY_NAMES.iter().position(|name| *name == text) {
        return Ok(index as i32);
    }
    text.parse().map_err(|_| {
        let expected = format!("a number or one of {}", PRIORITY_NAMES.join(", "));
        Error::invalid_setting(PRIORITY, &text, &expected)
    })
}

/// Moves all options except `-Xmx` to `unused`, as they may contain passwords.
fn retain_heap_option(java_options: &mut String, unused: &mut UnusedTokens) {
    let heap_option = find_heap_option(java_options).map_or_default(|heap| heap.text.to_owned());
    let other_options: Vec<_> = java_options
        .split_whitespace()
        .filter(|option| *option != heap_option)
        .collect();
    unused.add_words(&other_options, UnusedTokens::NO_EFFECT);
    *java_options = heap_option;
}
