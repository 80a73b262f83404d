//! The clients whose settings are a Hadoop `Configuration`: MapReduce, and Tez with or without
//! Hive.
//!
//! Knows nothing of the scheduler.

mod arguments;
mod hive_arguments;
mod mapreduce;
mod mapreduce_demand;
mod tez;

pub(crate) use mapreduce::MapReduceClient;
pub(crate) use tez::TezClient;

use super::reader::SettingsReader;
use crate::Result;
use crate::base::java;

/// Each key with the deprecated name that a job can also use (`ConfigUtil`).
const DEPRECATED_KEYS: [(&str, &str); 9] = [
    ("mapreduce.job.name", "mapred.job.name"),
    ("mapreduce.job.priority", "mapred.job.priority"),
    ("mapreduce.job.queuename", "mapred.job.queue.name"),
    ("mapreduce.job.maps", "mapred.map.tasks"),
    ("mapreduce.job.reduces", "mapred.reduce.tasks"),
    ("mapreduce.map.memory.mb", "mapred.job.map.memory.mb"),
    ("mapreduce.reduce.memory.mb", "mapred.job.reduce.memory.mb"),
    ("mapreduce.map.java.opts", "mapred.map.child.java.opts"),
    (
        "mapreduce.reduce.java.opts",
        "mapred.reduce.child.java.opts",
    ),
];

fn canonicalize_key(key: &str) -> &str {
    DEPRECATED_KEYS
        .iter()
        .find(|(_, deprecated)| *deprecated == key)
        .map_or(key, |(current, _)| current)
}

/// `key`, or its deprecated name if the settings have only that.
fn resolve_configured_key<'a>(settings: SettingsReader, key: &'a str) -> &'a str {
    settings
        .find_deprecated_key(key, &DEPRECATED_KEYS)
        .unwrap_or(key)
}

fn read_int(settings: SettingsReader, key: &str) -> Result<Option<i64>> {
    let key = resolve_configured_key(settings, key);
    let value = settings.parse_value(key, "a whole number without a unit", java::parse_int)?;
    Ok(value.map(i64::from))
}

/// These clients treat zero and negative values as unset.
fn read_positive_int(settings: SettingsReader, key: &str) -> Result<Option<i64>> {
    Ok(read_int(settings, key)?.filter(|&value| value > 0))
}
