//! How many TaskManagers the JobManager's slot manager requests (`SlotManagerConfiguration`,
//! `DefaultResourceAllocationStrategy`).
//!
//! Knows nothing of the cluster.

use super::settings::{ByteCount, SLOTS, read_cores, read_integer, read_size};
use crate::base::display::pluralize;
use crate::scheduler::client::reader::SettingsReader;
use crate::{Error, Result};

const REDUNDANT_COUNT: &str = "slotmanager.redundant-taskmanager-num";
const MIN_SLOTS: &str = "slotmanager.number-of-slots.min";
const MAX_SLOTS: &str = "slotmanager.number-of-slots.max";
const MIN_CPU: &str = "slotmanager.min-total-resource.cpu";
const MAX_CPU: &str = "slotmanager.max-total-resource.cpu";
const MIN_MEMORY: &str = "slotmanager.min-total-resource.memory";
const MAX_MEMORY: &str = "slotmanager.max-total-resource.memory";
pub(crate) const KEYS: [&str; 7] = [
    REDUNDANT_COUNT,
    MIN_SLOTS,
    MAX_SLOTS,
    MIN_CPU,
    MAX_CPU,
    MIN_MEMORY,
    MAX_MEMORY,
];

/// What one TaskManager adds to the slot manager's totals.
pub(crate) struct TaskManagerCapacity {
    pub(crate) slot_count: i64,
    pub(crate) vcores: i64,
    /// Flink memory without the framework's.
    pub(crate) slot_memory: ByteCount,
}

/// A number of TaskManagers, and the key that sets it as a limit.
#[derive(Clone, Copy)]
pub(crate) struct TaskManagerLimit {
    pub(crate) count: i64,
    pub(crate) key: &'static str,
}

pub(crate) struct TaskManagerLimits {
    redundant_count: i64,
    minimum: i64,
    pub(crate) maximum: TaskManagerLimit,
}

impl TaskManagerLimits {
    /// An `Err` is a configuration with which the JobManager does not start.
    pub(crate) fn from_settings(
        settings: SettingsReader,
        capacity: &TaskManagerCapacity,
    ) -> Result<Self> {
        let slot_count = capacity.slot_count as f64;
        read_integer_with_minimum(settings, SLOTS, 1)?;
        let min_slots = read_integer_with_minimum(settings, MIN_SLOTS, 0)?.unwrap_or(0) as f64;
        let max_slots = read_integer_with_minimum(settings, MAX_SLOTS, 1)?
            .map_or(f64::MAX, |count| count as f64);
        let slot_minimum = TaskManagerLimit::new_minimum(MIN_SLOTS, min_slots / slot_count);
        let slot_maximum = TaskManagerLimit::new_maximum(MAX_SLOTS, max_slots / slot_count);
        check_limit_order(slot_minimum, slot_maximum)?;

        // A total of CPU or memory that is not set follows from the number of slots.
        let to_minimum = |key, ratio: Option<f64>| match ratio {
            Some(ratio) => TaskManagerLimit::new_minimum(key, ratio),
            None => slot_minimum,
        };
        let to_maximum = |key, ratio: Option<f64>| match ratio {
            Some(ratio) => TaskManagerLimit::new_maximum(key, ratio),
            None => slot_maximum,
        };
        let cpu_minimum = to_minimum(MIN_CPU, read_cpu_ratio(settings, MIN_CPU, capacity)?);
        let cpu_maximum = to_maximum(MAX_CPU, read_cpu_ratio(settings, MAX_CPU, capacity)?);
        check_limit_order(cpu_minimum, cpu_maximum)?;
        let min_memory_ratio = read_memory_ratio(settings, MIN_MEMORY, capacity)?;
        let max_memory_ratio = read_memory_ratio(settings, MAX_MEMORY, capacity)?;
        let memory_minimum = to_minimum(MIN_MEMORY, min_memory_ratio);
        let memory_maximum = to_maximum(MAX_MEMORY, max_memory_ratio);
        check_limit_order(memory_minimum, memory_maximum)?;

        Ok(Self {
            redundant_count: read_integer_with_minimum(settings, REDUNDANT_COUNT, 0)?.unwrap_or(0),
            minimum: cpu_minimum.count.max(memory_minimum.count),
            maximum: if cpu_maximum.count <= memory_maximum.count {
                cpu_maximum
            } else {
                memory_maximum
            },
        })
    }

    /// The number requested when a job's slots fill `required_count` TaskManagers.
    pub(crate) fn clamp_count(&self, required_count: i64) -> i64 {
        (required_count + self.redundant_count)
            .max(self.minimum)
            .min(self.maximum.count)
    }
}

impl TaskManagerLimit {
    /// `ratio` is the value of `key`, divided by what one TaskManager provides.
    fn new_minimum(key: &'static str, ratio: f64) -> Self {
        let count = ratio.ceil() as i64;
        Self { count, key }
    }

    fn new_maximum(key: &'static str, ratio: f64) -> Self {
        let count = ratio as i64;
        Self { count, key }
    }
}

fn read_integer_with_minimum(
    settings: SettingsReader,
    key: &str,
    minimum: i64,
) -> Result<Option<i64>> {
    match read_integer(settings, key)? {
        Some(value) if value < minimum => Err(Error::invalid_setting(
            key,
            &value,
            &format!("at least {minimum}"),
        )),
        value => Ok(value),
    }
}

fn read_cpu_ratio(
    settings: SettingsReader,
    key: &str,
    capacity: &TaskManagerCapacity,
) -> Result<Option<f64>> {
    match read_cores(settings, key)? {
        Some(cores) if cores < 0.0 => Err(Error::invalid_setting(
            key,
            &format_args!("{cores}"),
            "at least 0",
        )),
        cores => Ok(cores.map(|cores| cores / capacity.vcores as f64)),
    }
}

fn read_memory_ratio(
    settings: SettingsReader,
    key: &str,
    capacity: &TaskManagerCapacity,
) -> Result<Option<f64>> {
    let slot_memory = capacity.slot_memory.max(1) as i64 as f64;
    let size = read_size(settings, key)?;
    Ok(size.map(|size| size as i64 as f64 / slot_memory))
}

fn check_limit_order(minimum: TaskManagerLimit, maximum: TaskManagerLimit) -> Result<()> {
    if minimum.count <= maximum.count {
        return Ok(());
    }
    let required = pluralize(minimum.count as usize, "TaskManager");
    Err(Error::invalid_job(format!(
        "{} requires {required}, and {} allows {}",
        minimum.key, maximum.key, maximum.count
    )))
}
