//! Custom resources: Spark resources, on which Spark schedules tasks, and YARN resource types
//! (`ResourceRequestHelper`).
//!
//! Knows nothing of the amounts that the cluster has.

use std::collections::BTreeSet;

use super::conf::SparkConf;
use super::keys;
use crate::resource::{GPU, ResourceTypes, Unit};
use crate::scheduler::workload::ContainerRequest;
use crate::{Error, ErrorKind, Result};

const MEMORY_NAMES: [&str; 3] = ["memory", "mb", "memory-mb"];
const CORE_NAMES: [&str; 3] = ["cores", "vcores", "cpu-vcores"];

/// A Spark resource that Spark also requests from YARN.
struct SparkDevice<'a> {
    name: &'static str,
    resource_type: &'a str,
}

/// The driver's devices count in client mode too, although the driver runs elsewhere.
pub(crate) fn add_am_resources(conf: SparkConf, request: &mut ContainerRequest) -> Result<()> {
    add_yarn_resources(conf, select_am_key_prefix(conf), request)?;
    match add_devices(conf, keys::DRIVER_RESOURCES, request) {
        // The form has no field for these amounts in client mode. `check_spark_resources` rejects
        // an invalid one.
        Err(_) if !conf.is_cluster_mode() => Ok(()),
        result => result,
    }
}

pub(crate) fn add_executor_resources(
    conf: SparkConf,
    request: &mut ContainerRequest,
) -> Result<()> {
    add_yarn_resources(conf, keys::YARN_EXECUTOR_RESOURCES, request)?;
    add_devices(conf, keys::EXECUTOR_RESOURCES, request)
}

/// The key with which executors request `resource_type`.
pub(crate) fn resolve_executor_resource_key(conf: SparkConf, resource_type: &str) -> String {
    for device in list_devices(conf) {
        if device.resource_type == resource_type {
            return format_amount_key(keys::EXECUTOR_RESOURCES, device.name);
        }
    }
    format_amount_key(keys::YARN_EXECUTOR_RESOURCES, resource_type)
}

/// The `discoveryScript` keys that are not set, for the resources that the driver or the executors
/// request.
pub(crate) fn list_missing_discovery_scripts(conf: SparkConf) -> Vec<String> {
    let mut missing_keys = Vec::new();
    for prefix in [keys::DRIVER_RESOURCES, keys::EXECUTOR_RESOURCES] {
        for name in list_amount_names(conf, prefix) {
            let script_key = format!("{prefix}{name}.discoveryScript");
            let amount = conf.read_integer(&format_amount_key(prefix, name));
            let is_requested = matches!(amount, Ok(Some(1..)));
            if is_requested && conf.get_raw_value(&script_key).is_none() {
                missing_keys.push(script_key);
            }
        }
    }
    missing_keys
}

/// The client rejects a YARN resource key for a type that has a dedicated setting, and an invalid
/// key for the ApplicationMaster.
pub(crate) fn check_client_keys(conf: SparkConf, types: &ResourceTypes) -> Result<()> {
    for (prefix, memory_key, cores_key) in [
        (keys::YARN_AM_RESOURCES, keys::AM_MEMORY, keys::AM_CORES),
        (
            keys::YARN_DRIVER_RESOURCES,
            keys::DRIVER_MEMORY,
            keys::DRIVER_CORES,
        ),
        (
            keys::YARN_EXECUTOR_RESOURCES,
            keys::EXECUTOR_MEMORY,
            keys::EXECUTOR_CORES,
        ),
    ] {
        for (memory_name, core_name) in MEMORY_NAMES.into_iter().zip(CORE_NAMES) {
            check_unset_amount(conf, prefix, memory_name, memory_key)?;
            check_unset_amount(conf, prefix, core_name, cores_key)?;
        }
    }
    for device in list_devices(conf) {
        for (yarn_prefix, spark_prefix) in [
            (keys::YARN_DRIVER_RESOURCES, keys::DRIVER_RESOURCES),
            (keys::YARN_EXECUTOR_RESOURCES, keys::EXECUTOR_RESOURCES),
        ] {
            let replacement_key = format_amount_key(spark_prefix, device.name);
            check_unset_amount(conf, yarn_prefix, device.resource_type, &replacement_key)?;
        }
    }
    check_yarn_resources(conf, select_am_key_prefix(conf), types)
}

/// Spark drops a type that the cluster does not declare, so only the unit of a declared one must be
/// valid.
pub(crate) fn check_yarn_resources(
    conf: SparkConf,
    prefix: &str,
    types: &ResourceTypes,
) -> Result<()> {
    for suffix in conf.list_key_suffixes(prefix) {
        let key = format!("{prefix}{suffix}");
        let Some(name) = suffix.strip_suffix(".amount") else {
            return Err(Error::new(ErrorKind::MissingAmountSuffix { key }));
        };
        let has_known_unit = read_yarn_amount(conf, &key)?.is_some();
        let expected = "in one of Hadoop's units, such as k, M, G, Mi or Gi";
        let is_valid = has_known_unit || types.find_index(name).is_none();
        conf.require_valid_value(&key, is_valid, expected)?;
    }
    Ok(())
}

/// Every resource needs an amount, and an executor needs enough of each for one task
/// (`ResourceProfile`).
pub(crate) fn check_spark_resources(conf: SparkConf) -> Result<()> {
    for prefix in [keys::DRIVER_RESOURCES, keys::EXECUTOR_RESOURCES] {
        for name in list_spark_resources(conf, prefix)? {
            let key = format_amount_key(prefix, name);
            let is_integer = conf
                .get_raw_value(&key)
                .is_some_and(|text| text.parse::<i32>().is_ok());
            conf.require_valid_value(&key, is_integer, "a whole number")?;
        }
    }
    for name in list_spark_resources(conf, keys::TASK_RESOURCES)? {
        let task_key = format_amount_key(keys::TASK_RESOURCES, name);
        let task_amount = conf.read_number(&task_key)?;
        let is_valid = task_amount.is_some_and(|amount| amount <= 0.5 || amount.fract() == 0.0);
        conf.require_valid_value(&task_key, is_valid, "a whole number, or at most 0.5")?;

        let task_amount = task_amount.unwrap_or_default();
        let executor_key = format_amount_key(keys::EXECUTOR_RESOURCES, name);
        let executor_amount = conf.read_integer(&executor_key)?.unwrap_or(0).max(0);
        let is_sufficient = f64::from(executor_amount) >= task_amount;
        let expected = format!("at least {task_key} ({task_amount})");
        conf.require_valid_value(&executor_key, is_sufficient, &expected)?;
    }
    Ok(())
}

/// Fails if the amount of `resource_type` is set under `prefix` instead of with `replacement_key`.
fn check_unset_amount(
    conf: SparkConf,
    prefix: &str,
    resource_type: &str,
    replacement_key: &str,
) -> Result<()> {
    let key = format_amount_key(prefix, resource_type);
    if conf.get_raw_value(&key).is_none() {
        return Ok(());
    }
    Err(Error::invalid_job(format!(
        "Spark does not allow {key}. Set {replacement_key} instead"
    )))
}

fn select_am_key_prefix(conf: SparkConf) -> &'static str {
    if conf.is_cluster_mode() {
        keys::YARN_DRIVER_RESOURCES
    } else {
        keys::YARN_AM_RESOURCES
    }
}

fn list_devices(conf: SparkConf<'_>) -> [SparkDevice<'_>; 2] {
    [
        SparkDevice {
            name: "gpu",
            resource_type: conf.get_raw_value(keys::GPU_TYPE).unwrap_or(GPU),
        },
        SparkDevice {
            name: "fpga",
            resource_type: conf
                .get_raw_value(keys::FPGA_TYPE)
                .unwrap_or("yarn.io/fpga"),
        },
    ]
}

fn add_devices(conf: SparkConf, prefix: &str, request: &mut ContainerRequest) -> Result<()> {
    for device in list_devices(conf) {
        if let Some(amount @ 1..) = conf.read_integer(&format_amount_key(prefix, device.name))? {
            request.set_amount(device.resource_type, amount.into(), None);
        }
    }
    Ok(())
}

fn add_yarn_resources(conf: SparkConf, prefix: &str, request: &mut ContainerRequest) -> Result<()> {
    for name in list_amount_names(conf, prefix) {
        // `check_client_keys` rejects these.
        if MEMORY_NAMES.contains(&name) || CORE_NAMES.contains(&name) {
            continue;
        }
        if let Some((amount, unit)) = read_yarn_amount(conf, &format_amount_key(prefix, name))? {
            request.set_amount(name, amount, Some(unit));
        }
    }
    Ok(())
}

/// `None` if Hadoop does not know the unit. A number without a unit is not in its type's unit:
/// Spark sends 20 as 20, which is 0 for a type whose unit is G.
fn read_yarn_amount(conf: SparkConf, key: &str) -> Result<Option<(i64, Unit)>> {
    let text = conf.get_raw_value(key).unwrap_or_default().trim();
    let digits = text.trim_end_matches(|character: char| character.is_ascii_alphabetic());
    let has_invalid_sign = digits.starts_with('-') || (digits.starts_with('+') && conf.is_strict());
    let amount = if has_invalid_sign {
        None
    } else {
        digits.parse().ok()
    };
    conf.require_valid_value(
        key,
        amount.is_some(),
        "a whole number, with or without a unit such as G or Mi",
    )?;
    let unit = match &text[digits.len()..] {
        "g" => Some(Unit::Giga),
        "t" => Some(Unit::Tera),
        "p" => Some(Unit::Peta),
        symbol => Unit::parse(symbol),
    };
    Ok(amount.zip(unit))
}

fn list_amount_names<'a>(conf: SparkConf<'a>, prefix: &str) -> impl Iterator<Item = &'a str> {
    conf.list_key_suffixes(prefix)
        .filter_map(|suffix| suffix.strip_suffix(".amount"))
}

/// The name of a Spark resource ends at the first dot.
fn list_spark_resources<'a>(conf: SparkConf<'a>, prefix: &str) -> Result<BTreeSet<&'a str>> {
    let mut names = BTreeSet::new();
    for suffix in conf.list_key_suffixes(prefix) {
        let Some((name, _)) = suffix.split_once('.') else {
            return Err(Error::new(ErrorKind::MissingAmountSuffix {
                key: format!("{prefix}{suffix}"),
            }));
        };
        names.insert(name);
    }
    Ok(names)
}

fn format_amount_key(prefix: &str, name: &str) -> String {
    format!("{prefix}{name}.amount")
}
