//! The container requests of the ApplicationMaster (`Client`) and the executors (`YarnAllocator`).
//!
//! Knows nothing of the cluster.

use super::conf::{MEBIBYTE, SparkConf};
use super::{keys, resources};
use crate::Result;
use crate::base::display::format_integer;
use crate::scheduler::client::{ContainerGroup, ResourceDemand};
use crate::scheduler::workload::ContainerRequest;

/// The executor count that is assumed for dynamic allocation without a maximum.
const UNBOUNDED_EXECUTOR_COUNT: i32 = 10_000;
const DEFAULT_EXECUTOR_COUNT: i32 = 2;
const DEFAULT_HEAP_MB: i64 = 1024;
const DEFAULT_AM_HEAP_MB: i64 = 512;
const DEFAULT_OVERHEAD_FACTOR: f64 = 0.1;
const DEFAULT_MIN_OVERHEAD_MB: i64 = 384;

/// The components of one container's memory.
#[derive(Default)]
pub(crate) struct ContainerMemory {
    pub(crate) heap_mb: i64,
    overhead_mb: i64,
    off_heap_mb: i64,
    python_mb: i64,
}

pub(crate) fn compute_demand(conf: SparkConf) -> Result<ResourceDemand> {
    let is_known_mode = conf
        .get_raw_value(keys::DEPLOY_MODE)
        .is_none_or(|mode| matches!(mode.trim(), "client" | "cluster"));
    conf.require_valid_value(keys::DEPLOY_MODE, is_known_mode, "client or cluster")?;
    // Computed in any case, so that invalid AM settings are an error for an unmanaged AM too.
    let am = compute_am_group(conf)?;
    let is_managed = !has_unmanaged_am(conf)?;
    Ok(ResourceDemand {
        am: is_managed.then_some(am),
        groups: vec![compute_executor_group(conf)?],
        notes: list_notes(conf)?,
    })
}

pub(crate) fn has_unmanaged_am(conf: SparkConf) -> Result<bool> {
    Ok(conf.read_boolean(keys::UNMANAGED_AM, false)? && !conf.is_cluster_mode())
}

pub(crate) fn compute_am_memory(conf: SparkConf) -> Result<ContainerMemory> {
    if conf.is_cluster_mode() {
        return compute_jvm_memory(conf, "spark.driver");
    }
    // In client mode, neither the factor nor the minimum is configurable.
    let heap_mb = conf
        .read_mebibytes(keys::AM_MEMORY)?
        .unwrap_or(DEFAULT_AM_HEAP_MB);
    let default_overhead_mb =
        compute_overhead(heap_mb, DEFAULT_OVERHEAD_FACTOR, DEFAULT_MIN_OVERHEAD_MB);
    let overhead_mb = conf
        .read_mebibytes(keys::AM_OVERHEAD)?
        .unwrap_or(default_overhead_mb);
    Ok(ContainerMemory {
        heap_mb,
        overhead_mb,
        ..ContainerMemory::default()
    })
}

pub(crate) fn compute_executor_memory(conf: SparkConf) -> Result<ContainerMemory> {
    let mut memory = compute_jvm_memory(conf, "spark.executor")?;
    let off_heap_bytes = conf.read_bytes(keys::OFF_HEAP_SIZE, 1)?.unwrap_or(0);
    conf.require_valid_value(keys::OFF_HEAP_SIZE, off_heap_bytes >= 0, "0 or more")?;
    if conf.read_boolean(keys::OFF_HEAP, false)? {
        memory.off_heap_mb = off_heap_bytes / MEBIBYTE;
    }
    if conf.read_boolean(keys::IS_PYTHON, false)? {
        memory.python_mb = conf.read_mebibytes(keys::PYSPARK_MEMORY)?.unwrap_or(0);
    }
    Ok(memory)
}

impl ContainerMemory {
    pub(crate) fn compute_total_mb(&self) -> i64 {
        self.heap_mb
            .saturating_add(self.overhead_mb)
            .saturating_add(self.off_heap_mb)
            .saturating_add(self.python_mb)
    }

    fn describe_components(&self) -> String {
        let terms = [
            (self.heap_mb, "heap"),
            (self.overhead_mb, "overhead"),
            (self.off_heap_mb, "off-heap"),
            (self.python_mb, "for Python"),
        ];
        let mut texts = Vec::new();
        for (amount_mb, name) in terms {
            if amount_mb != 0 {
                texts.push(format!("{} {name}", format_integer(amount_mb)));
            }
        }
        texts.join(" + ")
    }
}

fn compute_am_group(conf: SparkConf) -> Result<ContainerGroup> {
    let (container_term, cores_key) = if conf.is_cluster_mode() {
        ("driver", keys::DRIVER_CORES)
    } else {
        ("ApplicationMaster", keys::AM_CORES)
    };
    let memory = compute_am_memory(conf)?;
    let cores = conf.read_integer(cores_key)?.unwrap_or(1);
    let mut request = ContainerRequest::new(1, memory.compute_total_mb(), cores.into());
    request.label = read_label(conf, keys::AM_LABEL);
    resources::add_am_resources(conf, &mut request)?;
    Ok(ContainerGroup {
        request,
        container_term,
        memory_terms: memory.describe_components(),
    })
}

fn compute_executor_group(conf: SparkConf) -> Result<ContainerGroup> {
    let count = if conf.read_boolean(keys::DYNAMIC_ALLOCATION, false)? {
        read_max_executors(conf)?.unwrap_or(UNBOUNDED_EXECUTOR_COUNT)
    } else {
        conf.read_integer(keys::INSTANCES)?
            .unwrap_or(DEFAULT_EXECUTOR_COUNT)
    };
    let memory = compute_executor_memory(conf)?;
    let cores = conf.read_integer(keys::EXECUTOR_CORES)?.unwrap_or(1);
    let count = u32::try_from(count).unwrap_or(0);
    let mut request = ContainerRequest::new(count, memory.compute_total_mb(), cores.into());
    request.label = read_label(conf, keys::EXECUTOR_LABEL);
    resources::add_executor_resources(conf, &mut request)?;
    Ok(ContainerGroup {
        request,
        container_term: "executor",
        memory_terms: memory.describe_components(),
    })
}

/// `None` if there is no upper bound.
fn read_max_executors(conf: SparkConf) -> Result<Option<i32>> {
    let maximum = conf.read_integer(keys::MAX_EXECUTORS)?;
    Ok(maximum.filter(|&count| count != i32::MAX))
}

fn read_label(conf: SparkConf, key: &str) -> Option<String> {
    conf.get_raw_value(key).map(|label| label.trim().into())
}

/// `prefix` is `spark.driver` or `spark.executor`.
fn compute_jvm_memory(conf: SparkConf, prefix: &str) -> Result<ContainerMemory> {
    let heap_mb = conf
        .read_mebibytes(&format!("{prefix}.memory"))?
        .unwrap_or(DEFAULT_HEAP_MB);
    let factor_key = format!("{prefix}.memoryOverheadFactor");
    let factor = conf
        .read_number(&factor_key)?
        .unwrap_or(DEFAULT_OVERHEAD_FACTOR);
    conf.require_valid_value(&factor_key, factor > 0.0, "a number above 0")?;
    let minimum_mb = conf
        .read_mebibytes(&format!("{prefix}.minMemoryOverhead"))?
        .unwrap_or(DEFAULT_MIN_OVERHEAD_MB);
    let overhead_mb = conf.read_mebibytes(&format!("{prefix}.memoryOverhead"))?;
    let overhead_mb = overhead_mb.unwrap_or(compute_overhead(heap_mb, factor, minimum_mb));
    Ok(ContainerMemory {
        heap_mb,
        overhead_mb,
        ..ContainerMemory::default()
    })
}

fn compute_overhead(heap_mb: i64, factor: f64, minimum_mb: i64) -> i64 {
    ((factor * heap_mb as f64) as i64).max(minimum_mb)
}

fn list_notes(conf: SparkConf) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    if conf.read_boolean(keys::DYNAMIC_ALLOCATION, false)? {
        let count = match read_max_executors(conf)? {
            Some(_) => keys::MAX_EXECUTORS.into(),
            None => format!(
                "{} executors, as it has no maximum",
                format_integer(UNBOUNDED_EXECUTOR_COUNT.into())
            ),
        };
        notes.push(format!(
            "Dynamic allocation is on, so the job is assumed to be busy and to request {count}."
        ));
    }
    let has_driver_size = conf.get_raw_value(keys::DRIVER_MEMORY).is_some()
        || conf.get_raw_value(keys::DRIVER_CORES).is_some();
    if has_driver_size && !conf.is_cluster_mode() {
        let note = "In client mode the driver runs outside YARN, so its memory and cores are not \
                    requested.";
        notes.push(note.into());
    }
    for key in resources::list_missing_discovery_scripts(conf) {
        notes.push(format!(
            "Spark fails unless spark-defaults.conf sets {key} or a discovery plugin."
        ));
    }
    Ok(notes)
}
