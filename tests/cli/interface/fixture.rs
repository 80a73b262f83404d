//! Input files for a command, built from `key = value` lists.

use std::collections::BTreeMap;
use std::fs;
use std::process::{Command, Output};

use serde_json::json;
use tempfile::TempDir;

const BASE_QUEUES: &str =
    "root.queues = a,default; root.a.capacity = 70; root.default.capacity = 30";
pub const DOMINANT_CALCULATOR: &str =
    "resource-calculator = org.apache.hadoop.yarn.util.resource.DominantResourceCalculator";
pub const GPU_CAPACITY: &str = "root.accessible-node-labels.gpu.capacity = 100; \
    root.a.accessible-node-labels.gpu.capacity = 100";

/// The directory `new`, and the directory `old` if there is a baseline.
#[derive(Clone, Default)]
pub struct CliFixture {
    /// The content of each file, by relative path.
    files: BTreeMap<String, String>,
    arguments: Vec<String>,
}

impl CliFixture {
    /// [`BASE_QUEUES`] with `overrides`, on two nodes of 8 GB and 8 vcores.
    pub fn new(overrides: &str) -> Self {
        Self::default()
            .with_file("capacity-scheduler.xml", format_scheduler_xml(overrides))
            .with_nodes(&[(2, "", 8192)])
    }

    /// Adds or replaces a file in `new`.
    pub fn with_file(mut self, name: &str, content: impl ToString) -> Self {
        self.files
            .insert(format!("new/{name}"), content.to_string());
        self
    }

    pub fn with_site(self, properties: &str) -> Self {
        self.with_file(
            "yarn-site.xml",
            format_xml("", parse_properties(properties)),
        )
    }

    /// Each group is a node count, a label and the memory of a node in MB.
    pub fn with_nodes(self, groups: &[(u32, &str, u32)]) -> Self {
        let mut nodes = Vec::new();
        for (count, label, memory_mb) in groups {
            nodes.push(json!({"count": count, "label": label,
                "resources": {"memory-mb": memory_mb, "vcores": 8}}));
        }
        self.with_file("cluster.json", json!({ "nodes": nodes }))
    }

    pub fn with_gpu_partition(self) -> Self {
        self.with_nodes(&[(2, "", 8192), (1, "gpu", 8192)])
    }

    /// Passes the files of `baseline` to `--from`.
    pub fn with_baseline(mut self, baseline: Self) -> Self {
        for (path, content) in baseline.files {
            self.files.insert(path.replacen("new/", "old/", 1), content);
        }
        self.with_arguments(&["--from", "old"])
    }

    pub fn with_arguments(mut self, arguments: &[&str]) -> Self {
        self.arguments
            .extend(arguments.iter().map(ToString::to_string));
        self
    }

    pub fn read_file(&self, path: &str) -> &str {
        &self.files[path]
    }

    /// Runs `command` and returns its output and the temporary directory with the files that it
    /// wrote.
    pub fn run_command(&self, command: &str, format: &str) -> (Output, TempDir) {
        let directory = TempDir::new().unwrap();
        for (relative_path, content) in &self.files {
            let path = directory.path().join(relative_path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        let mut process = Command::new(env!("CARGO_BIN_EXE_headroom"));
        process
            .current_dir(&directory)
            .args([command, "new", "--format", format])
            .args(&self.arguments);
        (process.output().unwrap(), directory)
    }
}

fn parse_properties(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split(';')
        .filter_map(|item| item.split_once(" = "))
        .map(|(key, value)| (key.trim(), value))
}

/// Omits each key of [`BASE_QUEUES`] that `overrides` sets.
fn format_scheduler_xml(overrides: &str) -> String {
    let is_overridden = |key| parse_properties(overrides).any(|(other_key, _)| other_key == key);
    let base = parse_properties(BASE_QUEUES).filter(|&(key, _)| !is_overridden(key));
    format_xml(
        "yarn.scheduler.capacity.",
        base.chain(parse_properties(overrides)),
    )
}

fn format_xml<'a>(prefix: &str, properties: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let mut xml = String::from("<configuration>\n");
    for (key, value) in properties {
        xml +=
            &format!("  <property><name>{prefix}{key}</name><value>{value}</value></property>\n");
    }
    xml + "</configuration>\n"
}
