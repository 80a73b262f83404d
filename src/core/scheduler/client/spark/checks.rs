//! Spark's validation of its settings, before and after it submits the application.
//!
//! The `SparkContext` starts before the submission in client mode, and inside the ApplicationMaster
//! in cluster mode. Knows nothing of queues or nodes.

use super::conf::{MEBIBYTE, SECOND_MS, SparkConf};
use super::{demand, keys, resources};
use crate::resource::ResourceTypes;
use crate::{Error, Result};

/// One and a half times the memory that `UnifiedMemoryManager` reserves.
const MIN_HEAP_MB: i64 = 450;
/// The JVM rounds `-Xmx` up to a multiple of this.
const HEAP_ALIGNMENT: i64 = 2 * MEBIBYTE;

/// The checks before the ResourceManager receives the application, except the maximum allocation.
pub(crate) fn check_client_settings(conf: SparkConf, types: &ResourceTypes) -> Result<()> {
    check_java_options(conf, &keys::DRIVER_JAVA_OPTIONS)?;
    check_submit_arguments(conf)?;
    if !conf.is_cluster_mode() {
        check_local_driver_heap(conf)?;
        check_spark_context(conf)?;
        check_java_options(conf, &[keys::AM_JAVA_OPTIONS])?;
    }
    conf.read_boolean(keys::UNMANAGED_AM, false)?;
    if conf.read_boolean(keys::OFF_HEAP, false)? {
        let is_large_enough = conf
            .read_bytes(keys::OFF_HEAP_SIZE, 1)?
            .is_some_and(|bytes| bytes >= MEBIBYTE);
        conf.require_valid_value(
            keys::OFF_HEAP_SIZE,
            is_large_enough,
            "at least 1m while off-heap memory is enabled",
        )?;
    }
    resources::check_client_keys(conf, types)
}

/// The checks that can end the application after its submission and before its first executor.
pub(crate) fn check_running_application(conf: SparkConf, types: &ResourceTypes) -> Result<()> {
    let am_heap_mb = demand::compute_am_memory(conf)?.heap_mb;
    if conf.is_cluster_mode() {
        check_driver_heap(conf, am_heap_mb.saturating_mul(MEBIBYTE))?;
        check_spark_context(conf)?;
    } else if !demand::has_unmanaged_am(conf)? {
        conf.require_valid_value(
            keys::AM_MEMORY,
            am_heap_mb >= 2,
            "at least 2m, or the JVM does not start",
        )?;
    }
    if conf.read_boolean(keys::DYNAMIC_ALLOCATION, false)? {
        check_dynamic_allocation(conf)?;
    }
    resources::check_yarn_resources(conf, keys::YARN_EXECUTOR_RESOURCES, types)?;
    let label = conf.get_raw_value(keys::EXECUTOR_LABEL).unwrap_or_default();
    conf.require_valid_value(
        keys::EXECUTOR_LABEL,
        !label.contains("&&") && !label.contains("||"),
        "a single label",
    )
}

/// The first JVM option in `options` that Spark does not allow under `key`, without the value of a
/// property.
pub(crate) fn find_forbidden_java_option<'a>(key: &str, options: &'a str) -> Option<&'a str> {
    let from_option = if keys::DRIVER_JAVA_OPTIONS.contains(&key) {
        options
            .split_whitespace()
            .find(|option| option.starts_with("-Xmx"))?
    } else {
        let start = options.find("-Xmx").or(options.find("-Dspark"))?;
        &options[start..]
    };
    from_option
        .split(|character: char| character == '=' || character.is_whitespace())
        .next()
}

fn check_java_options(conf: SparkConf, keys: &[&str]) -> Result<()> {
    for key in keys {
        let options = conf.get_raw_value(key).unwrap_or_default();
        if let Some(option) = find_forbidden_java_option(key, options) {
            return Err(Error::invalid_job(format!(
                "Spark does not allow {option} in {key}. Use a Spark setting instead"
            )));
        }
    }
    Ok(())
}

/// `SparkSubmitArguments`, which does not trim numbers.
fn check_submit_arguments(conf: SparkConf) -> Result<()> {
    let mode = conf.get_raw_value(keys::DEPLOY_MODE);
    let is_known_mode = matches!(mode, None | Some("client" | "cluster"));
    conf.require_valid_value(keys::DEPLOY_MODE, is_known_mode, "client or cluster")?;
    for key in [keys::DRIVER_MEMORY, keys::EXECUTOR_MEMORY] {
        let is_positive = conf.read_bytes(key, 1)?.is_none_or(|bytes| bytes > 0);
        conf.require_valid_value(key, is_positive, "above 0")?;
    }
    let is_dynamic = conf
        .get_raw_value(keys::DYNAMIC_ALLOCATION)
        .is_some_and(|text| text.eq_ignore_ascii_case("true"));
    for key in [keys::DRIVER_CORES, keys::EXECUTOR_CORES, keys::INSTANCES] {
        if key == keys::INSTANCES && is_dynamic {
            continue;
        }
        let is_positive = conf
            .get_raw_value(key)
            .is_none_or(|text| matches!(text.parse::<i32>(), Ok(1..)));
        conf.require_valid_value(key, is_positive, "a whole number above 0")?;
    }
    Ok(())
}

/// In client mode, the launcher passes the driver's memory to `-Xmx` as it is written.
fn check_local_driver_heap(conf: SparkConf) -> Result<()> {
    let Some(heap_bytes) = conf.read_bytes(keys::DRIVER_MEMORY, 1)? else {
        return Ok(());
    };
    let text = conf.get_raw_value(keys::DRIVER_MEMORY).unwrap_or_default();
    let digits = text.trim_suffix(['k', 'K', 'm', 'M', 'g', 'G', 't', 'T']);
    let expected = "a size that -Xmx accepts in client mode, such as 4g";
    conf.require_valid_value(keys::DRIVER_MEMORY, digits.parse::<u64>().is_ok(), expected)?;
    check_driver_heap(conf, heap_bytes)
}

fn check_driver_heap(conf: SparkConf, heap_bytes: i64) -> Result<()> {
    let is_large_enough = heap_bytes > MIN_HEAP_MB * MEBIBYTE - HEAP_ALIGNMENT;
    let defaults_to_bytes = !conf.is_cluster_mode();
    require_minimum_heap(
        conf,
        keys::DRIVER_MEMORY,
        is_large_enough,
        defaults_to_bytes,
    )
}

/// `defaults_to_bytes` is whether Spark reads a value of `key` without a unit as bytes.
fn require_minimum_heap(
    conf: SparkConf,
    key: &str,
    is_large_enough: bool,
    defaults_to_bytes: bool,
) -> Result<()> {
    let has_no_unit = conf
        .get_raw_value(key)
        .is_some_and(|text| text.trim().parse::<u64>().is_ok());
    let hint = if defaults_to_bytes && has_no_unit {
        ". A number without a unit is in bytes here"
    } else {
        ""
    };
    let expected = format!("at least {MIN_HEAP_MB}m{hint}");
    conf.require_valid_value(key, is_large_enough, &expected)
}

/// The constructor of `SparkContext`, up to the start of its scheduler.
fn check_spark_context(conf: SparkConf) -> Result<()> {
    check_java_options(conf, &keys::EXECUTOR_JAVA_OPTIONS)?;
    check_memory_fractions(conf)?;
    check_heartbeat_settings(conf)?;
    // These two only have to parse.
    conf.read_boolean(keys::SHUFFLE_SERVICE, false)?;
    conf.read_mebibytes(keys::PYSPARK_MEMORY)?;
    resources::check_spark_resources(conf)?;
    check_task_cpus(conf)?;

    // The container request reads a number without a unit as MB, but this check reads it as bytes.
    let heap_bytes = conf.read_bytes(keys::EXECUTOR_MEMORY, 1)?;
    let is_large_enough = heap_bytes.is_none_or(|bytes| bytes >= MIN_HEAP_MB * MEBIBYTE);
    require_minimum_heap(conf, keys::EXECUTOR_MEMORY, is_large_enough, true)?;
    check_max_executors(conf)
}

fn check_memory_fractions(conf: SparkConf) -> Result<()> {
    let memory_fraction = conf.read_number(keys::MEMORY_FRACTION)?.unwrap_or(0.0);
    let is_in_range = (0.0..=1.0).contains(&memory_fraction);
    conf.require_valid_value(keys::MEMORY_FRACTION, is_in_range, "from 0 to 1")?;

    let storage_fraction = conf.read_number(keys::STORAGE_FRACTION)?.unwrap_or(0.0);
    let is_in_range = (0.0..1.0).contains(&storage_fraction);
    conf.require_valid_value(
        keys::STORAGE_FRACTION,
        is_in_range,
        "at least 0 and below 1",
    )
}

fn check_task_cpus(conf: SparkConf) -> Result<()> {
    let cores = conf.read_integer(keys::EXECUTOR_CORES)?.unwrap_or(1);
    let task_cpus = conf.read_number(keys::TASK_CPUS)?.unwrap_or(1.0);
    let is_in_range = task_cpus > 0.0 && task_cpus <= cores.into();
    let expected = format!("above 0 and at most {} ({cores})", keys::EXECUTOR_CORES);
    conf.require_valid_value(keys::TASK_CPUS, is_in_range, &expected)
}

fn check_max_executors(conf: SparkConf) -> Result<()> {
    // `YarnSchedulerBackend` parses the maximum even without dynamic allocation.
    let maximum = conf.read_integer(keys::MAX_EXECUTORS)?.unwrap_or(i32::MAX);
    if !conf.read_boolean(keys::DYNAMIC_ALLOCATION, false)? {
        return Ok(());
    }
    for key in [
        keys::MIN_EXECUTORS,
        keys::INITIAL_EXECUTORS,
        keys::INSTANCES,
    ] {
        let count = conf.read_integer(key)?.unwrap_or(0);
        let expected = format!("at least {key} ({count})");
        conf.require_valid_value(keys::MAX_EXECUTORS, maximum >= count, &expected)?;
    }
    Ok(())
}

/// `SparkConf.validateSettings` and `HeartbeatReceiver`.
fn check_heartbeat_settings(conf: SparkConf) -> Result<()> {
    let network_timeout_ms = conf
        .read_milliseconds(keys::NETWORK_TIMEOUT, SECOND_MS)?
        .unwrap_or(120 * SECOND_MS);
    let heartbeat_interval_ms = conf
        .read_milliseconds(keys::HEARTBEAT_INTERVAL, 1)?
        .unwrap_or(10 * SECOND_MS);
    let check_interval_ms = conf
        .read_milliseconds(keys::TIMEOUT_INTERVAL, 1)?
        .unwrap_or(60 * SECOND_MS);
    let expected = format!(
        "more than {} ({heartbeat_interval_ms}ms)",
        keys::HEARTBEAT_INTERVAL
    );
    conf.require_valid_value(
        keys::NETWORK_TIMEOUT,
        network_timeout_ms > heartbeat_interval_ms,
        &expected,
    )?;

    let (timeout_key, timeout_ms) = match conf.read_milliseconds(keys::HEARTBEAT_TIMEOUT, 1)? {
        Some(timeout_ms) => (keys::HEARTBEAT_TIMEOUT, timeout_ms),
        None => (keys::NETWORK_TIMEOUT, network_timeout_ms),
    };
    for (key, interval_ms) in [
        (keys::TIMEOUT_INTERVAL, check_interval_ms),
        (keys::HEARTBEAT_INTERVAL, heartbeat_interval_ms),
    ] {
        let expected = format!("at least {key} ({interval_ms}ms)");
        conf.require_valid_value(timeout_key, timeout_ms >= interval_ms, &expected)?;
    }
    Ok(())
}

/// `ExecutorAllocationManager`, which starts after the submission in both modes.
fn check_dynamic_allocation(conf: SparkConf) -> Result<()> {
    let minimum = conf.read_integer(keys::MIN_EXECUTORS)?.unwrap_or(0);
    conf.require_valid_value(keys::MIN_EXECUTORS, minimum >= 0, "0 or more")?;
    let maximum = conf.read_integer(keys::MAX_EXECUTORS)?;
    conf.require_valid_value(keys::MAX_EXECUTORS, maximum != Some(0), "above 0")?;
    for key in keys::BACKLOG_TIMEOUTS {
        let timeout_ms = conf.read_milliseconds(key, SECOND_MS)?.unwrap_or(SECOND_MS);
        conf.require_valid_value(key, timeout_ms > 0, "at least 1s")?;
    }
    for key in keys::IDLE_TIMEOUTS {
        let timeout_ms = conf.read_milliseconds(key, SECOND_MS)?.unwrap_or(0);
        conf.require_valid_value(key, timeout_ms >= 0, "0 or more")?;
    }
    let ratio = conf.read_number(keys::ALLOCATION_RATIO)?.unwrap_or(1.0);
    let is_in_range = ratio > 0.0 && ratio <= 1.0;
    conf.require_valid_value(keys::ALLOCATION_RATIO, is_in_range, "above 0 and at most 1")?;
    check_shuffle_retention(conf)
}

/// Dynamic allocation removes executors, so their shuffle data must remain available.
fn check_shuffle_retention(conf: SparkConf) -> Result<()> {
    let migrates_shuffle_data = conf.read_boolean(keys::DECOMMISSION, false)?
        && conf.read_boolean(keys::SHUFFLE_DECOMMISSION, true)?;
    // A shuffle plugin is assumed to store its data outside the executors.
    let keeps_shuffle_data = conf.read_boolean(keys::SHUFFLE_TRACKING, true)?
        || conf.read_boolean(keys::SHUFFLE_SERVICE, false)?
        || migrates_shuffle_data
        || conf.get_raw_value(keys::SHUFFLE_PLUGIN).is_some();
    let expected = format!(
        "true for dynamic allocation without {}",
        keys::SHUFFLE_SERVICE
    );
    conf.require_valid_value(keys::SHUFFLE_TRACKING, keeps_shuffle_data, &expected)
}
