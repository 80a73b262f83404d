//! The container requests of a MapReduce job (`YARNRunner`, `TaskAttemptImpl` and
//! `RMContainerAllocator`).
//!
//! Knows nothing of the cluster or of command lines.

use super::mapreduce::{
    AM_LABEL, AM_MEMORY, AM_RESOURCE_PREFIX, AM_VCORES, CHILD_OPTIONS, HEAP_RATIO, JOB_LABEL, MAPS,
    REDUCES, UBER, format_task_key,
};
use super::{read_int, read_positive_int, resolve_configured_key};
use crate::base::display::format_integer;
use crate::base::java;
use crate::resource::Unit;
use crate::scheduler::client::reader::SettingsReader;
use crate::scheduler::client::{ContainerGroup, ResourceDemand};
use crate::scheduler::workload::ContainerRequest;
use crate::{Error, Result};

pub(crate) const DEFAULT_AM_MEMORY_MB: i64 = 1536;
const DEFAULT_TASK_MEMORY_MB: i64 = 1024;
const DEFAULT_HEAP_RATIO: f32 = 0.8;
const DEFAULT_MAP_COUNT: u32 = 2;

/// An `-Xmx` option of the JVM.
pub(crate) struct HeapOption<'a> {
    pub(crate) text: &'a str,
    size_mb: i64,
}

pub(crate) fn compute_demand(settings: SettingsReader) -> Result<ResourceDemand> {
    let am = read_am_request(settings)?;
    let map_count = read_task_count(settings, MAPS)?;
    let reduce_count = read_task_count(settings, REDUCES)?.unwrap_or(1);
    let maps = read_task_group(settings, "map", map_count.unwrap_or(DEFAULT_MAP_COUNT))?;
    let mut groups = vec![maps];
    let mut notes = Vec::new();
    if map_count.is_none() {
        notes.push(format!(
            "The input decides the number of maps, which Headroom cannot know. It assumes \
             {DEFAULT_MAP_COUNT}; set {MAPS}."
        ));
    }
    if reduce_count > 0 {
        groups.push(read_task_group(settings, "reduce", reduce_count)?);
        let note =
            "This is the job's peak: reduces run with the maps, and are allocated after them.";
        notes.push(note.into());
    }
    if settings.is_enabled(UBER) {
        let note =
            "An uber job with a small input requests no tasks. Headroom assumes a large input.";
        notes.push(note.into());
    }
    Ok(ResourceDemand {
        am: Some(ContainerGroup::new("ApplicationMaster", am)),
        groups,
        notes,
    })
}

/// The last valid `-Xmx` in `java_options`.
pub(crate) fn find_heap_option(java_options: &str) -> Option<HeapOption<'_>> {
    java_options
        .split_whitespace()
        .rev()
        .find_map(parse_heap_option)
}

fn parse_heap_option(text: &str) -> Option<HeapOption<'_>> {
    let size = text.strip_prefix("-Xmx")?;
    let digits = size.trim_end_matches(char::is_alphabetic);
    let unit = size[digits.len()..].to_ascii_lowercase();
    let power = ["", "k", "m", "g"]
        .iter()
        .position(|known| *known == unit)?;
    let bytes = digits.parse::<i64>().ok()?.checked_mul(1 << (10 * power))?;
    Some(HeapOption {
        text,
        size_mb: bytes >> 20,
    })
}

fn read_am_request(settings: SettingsReader) -> Result<ContainerRequest> {
    let mut request = read_resource_keys(settings, AM_RESOURCE_PREFIX)?;
    for (key, resource_type, default) in [
        (AM_MEMORY, "memory-mb", DEFAULT_AM_MEMORY_MB),
        (AM_VCORES, "vcores", 1),
    ] {
        if !request.resources.contains_key(resource_type) {
            let amount = settings.read_count(key)?.map_or(default, i64::from);
            request.set_amount(resource_type, amount, None);
        }
    }
    let am_label = settings
        .get_trimmed_value(AM_LABEL)
        .filter(|label| !label.is_empty());
    request.label = am_label
        .or(settings.get_trimmed_value(JOB_LABEL))
        .map(Into::into);
    Ok(request)
}

/// `None` for a negative count too, with which Hive scripts let Hive choose.
fn read_task_count(settings: SettingsReader, key: &str) -> Result<Option<u32>> {
    Ok(read_int(settings, key)?.and_then(|count| count.try_into().ok()))
}

/// `task_type` is `map` or `reduce`.
fn read_task_group(
    settings: SettingsReader,
    task_type: &'static str,
    task_count: u32,
) -> Result<ContainerGroup> {
    let limit_key = format!("mapreduce.job.running.{task_type}.limit");
    let running_limit = read_positive_int(settings, &limit_key)?;
    let mut request = read_resource_keys(settings, &format_task_key(task_type, "resource."))?;
    request.count = running_limit.map_or(task_count, |limit| task_count.min(limit as u32));
    let task_label =
        settings.get_trimmed_value(&format_task_key(task_type, "node-label-expression"));
    request.label = task_label
        .or(settings.get_trimmed_value(JOB_LABEL))
        .map(Into::into);
    if !request.resources.contains_key("vcores") {
        let vcores = read_int(settings, &format_task_key(task_type, "cpu.vcores"))?;
        request.set_amount("vcores", vcores.unwrap_or(1), None);
    }
    let mut group = ContainerGroup::new(task_type, request);
    if group.request.resources.contains_key("memory-mb") {
        return Ok(group);
    }
    let heap_ratio = settings
        .parse_value(HEAP_RATIO, "a number", java::parse_float)?
        .unwrap_or(DEFAULT_HEAP_RATIO);
    let memory_key = format_task_key(task_type, "memory.mb");
    let memory_mb = if let Some(memory_mb) = read_positive_int(settings, &memory_key)? {
        memory_mb
    } else if let Some(heap_mb @ 1..) = read_task_heap_mb(settings, task_type) {
        group.memory_terms = format!("{} heap ÷ {heap_ratio}", format_integer(heap_mb));
        i64::from((heap_mb as f32 / heap_ratio).ceil() as i32)
    } else {
        DEFAULT_TASK_MEMORY_MB
    };
    group.request.set_amount("memory-mb", memory_mb, None);
    Ok(group)
}

fn read_task_heap_mb(settings: SettingsReader, task_type: &str) -> Option<i64> {
    let key = format_task_key(task_type, "java.opts");
    let task_options = settings.get_trimmed_value(resolve_configured_key(settings, &key));
    let java_options = task_options.or(settings.get_trimmed_value(CHILD_OPTIONS))?;
    Some(find_heap_option(java_options)?.size_mb)
}

/// Reads keys such as `mapreduce.map.resource.memory-mb`, which override the older memory and
/// vcores keys.
fn read_resource_keys(settings: SettingsReader, prefix: &str) -> Result<ContainerRequest> {
    let is_set = |name: &str| settings.has_key(&format!("{prefix}{name}"));
    if is_set("memory") && is_set("memory-mb") {
        return Err(Error::invalid_job(format!(
            "a job may set only one of {prefix}memory and {prefix}memory-mb"
        )));
    }
    let mut request = ContainerRequest {
        resources: Default::default(),
        ..ContainerRequest::default()
    };
    for key in settings.keys() {
        if matches!(key, AM_MEMORY | AM_VCORES) {
            // These start with `AM_RESOURCE_PREFIX`, so their values must match Hadoop's pattern
            // for amounts even if they are overridden.
            settings.parse_value(key, "a whole number", parse_number_before_unit)?;
            continue;
        }
        let Some(name) = key.strip_prefix(prefix) else {
            continue;
        };
        // Hadoop's pattern skips a type with a dot in its name, other than those of `yarn.io`.
        if name.trim_prefix("yarn.io/").contains('.') {
            continue;
        }
        let expected = "a whole number and an optional unit, as in 4Gi";
        let parsed = settings.parse_value(key, expected, ContainerRequest::parse_amount)?;
        let Some((amount, unit)) = parsed else {
            continue;
        };
        let convert_to = |target_unit: Unit| {
            let source_unit = unit.unwrap_or(target_unit);
            source_unit
                .convert_amount(amount, target_unit)
                .unwrap_or(i64::MAX)
        };
        match name {
            "memory" | "memory-mb" => request.set_amount("memory-mb", convert_to(Unit::Mebi), None),
            "vcores" => request.set_amount(name, convert_to(Unit::One), None),
            _ => request.set_amount(name, amount, unit),
        }
    }
    Ok(request)
}

fn parse_number_before_unit(text: &str) -> Option<u32> {
    let digits = text.trim_end_matches(char::is_alphabetic).trim_end();
    digits.parse().ok()
}
