//! The structure of JSON output without prose: field paths, types and enumeration values.

use std::collections::BTreeSet;

use serde_json::Value;

/// Objects whose keys are data, by the end of their path.
const MAP_PATHS: &[&str] = &[
    ".queues",
    ".queuesAfterJobs",
    ".partitions",
    ".shares",
    ".shares.*",
];
/// Strings from a fixed set, by the end of their path.
const ENUM_PATHS: &[&str] = &[
    ".category",
    ".id",
    ".kind",
    ".outcome",
    ".policy",
    ".rejectedBy",
    ".saving[]",
    ".severity",
    ".state",
    ".status",
    ".units.disk",
    ".verdict",
    ".visibility",
];

/// Adds a line to `lines` for `value` and for each value inside it.
pub fn collect_json_structure(path: &str, value: &Value, lines: &mut BTreeSet<String>) {
    let matches_any = |suffixes: &[&str]| suffixes.iter().any(|suffix| path.ends_with(suffix));
    let description = match value {
        Value::Null => "null".into(),
        Value::Bool(_) => "boolean".into(),
        Value::Number(number) if number.is_f64() => "float".into(),
        Value::Number(_) => "integer".into(),
        Value::String(text) if matches_any(ENUM_PATHS) => format!("{text:?}"),
        // A warning is `KIND queue`, and only `KIND` is an enumeration value.
        Value::String(text) if path == "show.warnings[]" => {
            format!("{:?}", text.split(' ').next().unwrap())
        }
        Value::String(_) => "string".into(),
        Value::Array(items) => {
            for item in items {
                collect_json_structure(&format!("{path}[]"), item, lines);
            }
            "array".into()
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                let segment = if matches_any(MAP_PATHS) { "*" } else { name };
                collect_json_structure(&format!("{path}.{segment}"), field, lines);
            }
            "object".into()
        }
    };
    lines.insert(format!("{path}: {description}"));
}

pub fn join_lines(lines: BTreeSet<String>) -> String {
    Vec::from_iter(lines).join("\n")
}
