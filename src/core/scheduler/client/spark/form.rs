//! The form fields of a Spark job. Knows nothing of how the page renders them.

use super::conf::SparkConf;
use super::{keys, resources};
use crate::config::PropertyMap;
use crate::resource::ResourceType;
use crate::scheduler::client::set_property;
use crate::scheduler::client::sizing::FormField;

pub(crate) fn list_fields(conf: SparkConf, custom_types: &[ResourceType]) -> Vec<FormField> {
    let is_dynamic = conf.read_boolean(keys::DYNAMIC_ALLOCATION, false);
    let count_field = if is_dynamic.unwrap_or_default() {
        FormField::new(keys::MAX_EXECUTORS, "Maximum executors", "10,000")
    } else {
        FormField::new(keys::INSTANCES, "Executors", "2")
    };
    let mut fields = vec![
        count_field,
        FormField::new(keys::EXECUTOR_MEMORY, "Executor memory", "1g"),
        FormField::new(keys::EXECUTOR_OVERHEAD, "Overhead", "default"),
        FormField::new(keys::EXECUTOR_CORES, "Cores", "1"),
    ];
    for resource_type in custom_types {
        fields.push(create_resource_field(conf, resource_type));
    }
    fields.extend([
        FormField::new(keys::OFF_HEAP_SIZE, "Off-heap", "0"),
        FormField::new(keys::PYSPARK_MEMORY, "PySpark memory", "0"),
        FormField::new(keys::EXECUTOR_LABEL, "Label", "queue default"),
        FormField::new(keys::DYNAMIC_ALLOCATION, "Dynamic allocation", "false")
            .with_choices(&["false", "true"]),
        FormField::new(keys::DEPLOY_MODE, "Mode", "client")
            .with_choices(&["client", "cluster"])
            .with_row_break(),
    ]);
    if conf.is_cluster_mode() {
        fields.extend([
            FormField::new(keys::DRIVER_MEMORY, "Driver memory", "1g"),
            FormField::new(keys::DRIVER_OVERHEAD, "Driver overhead", "default"),
            FormField::new(keys::DRIVER_CORES, "Driver cores", "1"),
        ]);
    } else {
        fields.extend([
            FormField::new(keys::AM_MEMORY, "AM memory", "512m"),
            FormField::new(keys::AM_OVERHEAD, "AM overhead", "default"),
            FormField::new(keys::AM_CORES, "AM cores", "1"),
        ]);
    }
    fields.push(FormField::new(keys::AM_LABEL, "AM label", "queue default"));
    fields
}

/// Appends the field's unit to a number that Spark would read in another unit. If Spark ignores the
/// size unless a flag is set, sets that flag too.
pub(crate) fn set_field(properties: &mut PropertyMap, field: &FormField, text: &str) {
    let unit = match field.key.as_str() {
        _ if text.parse::<u64>().is_err() => "",
        keys::EXECUTOR_MEMORY | keys::DRIVER_MEMORY | keys::OFF_HEAP_SIZE => "m",
        // The placeholder is zero in the type's unit.
        _ if field.resource_type.is_some() => field.placeholder.trim_prefix('0'),
        _ => "",
    };
    set_property(properties, &field.key, &format!("{text}{unit}"));
    let flag_key = match field.key.as_str() {
        keys::OFF_HEAP_SIZE => keys::OFF_HEAP,
        keys::PYSPARK_MEMORY => keys::IS_PYTHON,
        _ => return,
    };
    if matches!(text, "" | "0") {
        properties.remove(flag_key);
    } else {
        properties.insert(flag_key.into(), "true".into());
    }
}

fn create_resource_field(conf: SparkConf, resource_type: &ResourceType) -> FormField {
    let key = resources::resolve_executor_resource_key(conf, &resource_type.name);
    let unit_symbol = if key.starts_with(keys::YARN_EXECUTOR_RESOURCES) {
        resource_type.unit.symbol()
    } else {
        ""
    };
    FormField {
        placeholder: format!("0{unit_symbol}"),
        ..FormField::from_resource_type(&key, resource_type)
    }
}
