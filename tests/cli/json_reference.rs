//! docs/json.md describes every field and enumeration value in `snapshots/structure`.

use std::collections::BTreeSet;

const REFERENCE: &str = include_str!("../../docs/json.md");

/// Each command with the snapshot of its JSON structure.
const SNAPSHOTS: &[(&str, &str)] = &[
    ("check", include_str!("snapshots/structure/check.snap")),
    ("edit", include_str!("snapshots/structure/edit.snap")),
    ("export", include_str!("snapshots/structure/export.snap")),
    ("plan", include_str!("snapshots/structure/plan.snap")),
    ("show", include_str!("snapshots/structure/show.snap")),
    (
        "simulate",
        include_str!("snapshots/structure/simulate.snap"),
    ),
];

/// Objects whose keys are framework settings or resource type names, and not fields.
const DATA_OBJECTS: &[&str] = &[".flink.", ".mapreduce.", ".spark.", ".tez.", ".units."];
/// The resource types of the fixtures, which are the keys of each resource object.
const RESOURCE_TYPES: &[&str] = &[".disk", ".memory-mb", ".vcores", ".yarn.io/gpu"];

/// One line of a structure snapshot.
struct JsonStructureLine {
    path: &'static str,
    /// A type name, or an enumeration value in quotes.
    description: &'static str,
}

#[test]
fn reference_has_a_row_for_every_field() {
    let mut documented_names = BTreeSet::new();
    for row in REFERENCE.lines().filter(|line| line.starts_with("| `")) {
        let first_cell = row.split('|').nth(1).unwrap();
        let paths = first_cell.split('`').skip(1).step_by(2);
        documented_names.extend(paths.map(get_field_name));
    }

    let mut missing_paths = BTreeSet::new();
    for entry in list_structure_lines() {
        let name = get_field_name(entry.path);
        if name != "*" && !documented_names.contains(name) {
            missing_paths.insert(entry.path);
        }
    }
    assert!(
        missing_paths.is_empty(),
        "docs/json.md has no row for {missing_paths:#?}"
    );
}

#[test]
fn reference_lists_every_enumeration_value() {
    let mut missing_values = Vec::new();
    for entry in list_structure_lines() {
        let is_enumeration = entry.description.starts_with('"');
        if is_enumeration && !REFERENCE.contains(&entry.description.replace('"', "`")) {
            missing_values.push(format!("{}: {}", entry.path, entry.description));
        }
    }
    assert!(
        missing_values.is_empty(),
        "docs/json.md does not list {missing_values:#?}"
    );
}

/// Omits the entries whose last key is data.
fn list_structure_lines() -> Vec<JsonStructureLine> {
    let mut entries = Vec::new();
    for (command, snapshot) in SNAPSHOTS {
        let prefix = format!("{command}.");
        assert!(snapshot.contains(&prefix), "{command}.snap has no fields");
        for line in snapshot.lines().filter(|line| line.starts_with(&prefix)) {
            let (path, description) = line.split_once(": ").unwrap();
            let is_data = DATA_OBJECTS.iter().any(|name| path.contains(name))
                || RESOURCE_TYPES.iter().any(|name| path.ends_with(name));
            if !is_data {
                entries.push(JsonStructureLine { path, description });
            }
        }
    }
    entries
}

/// Returns `files` for the `path` `steps[].files[]`.
fn get_field_name(path: &str) -> &str {
    path.rsplit('.').next().unwrap().trim_end_matches("[]")
}
