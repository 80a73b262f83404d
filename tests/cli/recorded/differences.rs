//! Compares JSON values. `tests/referee/support/differences.py` must apply the same rule.

use serde_json::{Map, Value};

/// `actual` must have every value of `expected`. It may add fields, but no queues or list items.
pub fn list_differences(expected: &Value, actual: &Value, json_path: &str) -> Vec<String> {
    match (expected, actual) {
        (Value::Object(expected), Value::Object(actual)) => {
            list_object_differences(expected, actual, json_path)
        }
        (Value::Array(expected), Value::Array(actual)) if expected.len() == actual.len() => {
            let pairs = expected.iter().zip(actual).enumerate();
            pairs
                .flat_map(|(index, (left, right))| {
                    list_differences(left, right, &format!("{json_path}/{index}"))
                })
                .collect()
        }
        _ if is_approximately_equal(expected, actual) => Vec::new(),
        _ => vec![format!(
            "{json_path}: Hadoop {:.200}, Headroom {:.200}",
            expected.to_string(),
            actual.to_string()
        )],
    }
}

fn list_object_differences(
    expected: &Map<String, Value>,
    actual: &Map<String, Value>,
    json_path: &str,
) -> Vec<String> {
    if expected.contains_key("root") {
        let missing = expected.keys().filter(|path| !actual.contains_key(*path));
        let added = actual.keys().filter(|path| !expected.contains_key(*path));
        let unmatched: Vec<_> = missing.chain(added).collect();
        if !unmatched.is_empty() {
            return vec![format!("{json_path}: queues differ: {unmatched:?}")];
        }
    }
    let mut differences = Vec::new();
    for (key, value) in expected {
        let actual_value = actual.get(key).unwrap_or(&Value::Null);
        differences.extend(list_differences(
            value,
            actual_value,
            &format!("{json_path}/{key}"),
        ));
    }
    differences
}

/// Integers must be equal. Shares, which Hadoop prints as floats, may differ by a millionth.
fn is_approximately_equal(expected: &Value, actual: &Value) -> bool {
    match (expected.as_f64(), actual.as_f64()) {
        (Some(left), Some(right)) if expected.is_f64() => {
            (left - right).abs() <= 1e-6 * left.abs().max(1.0)
        }
        _ => expected == actual,
    }
}
