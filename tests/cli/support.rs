//! Runs the `headroom` binary in a temporary directory. Knows nothing of any one command.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const SCHEDULER_FILE: &str = "capacity-scheduler.xml";
pub const SCHEDULER: &str = r#"<?xml version="1.0"?>
<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>a,b</value></property>
  <property><name>yarn.scheduler.capacity.root.a.capacity</name><value>70</value></property>
  <property><name>yarn.scheduler.capacity.root.b.capacity</name><value>30</value></property>
</configuration>
"#;
pub const CLUSTER: &str = r#"{"nodes": [{"resources": {"memory-mb": 102400, "vcores": 100}}]}"#;

pub struct TestDirectory(TempDir);

#[derive(Debug, PartialEq)]
pub struct CommandOutput {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl TestDirectory {
    /// Returns a directory with [`SCHEDULER`] and [`CLUSTER`].
    pub fn new() -> Self {
        Self::from_scheduler(SCHEDULER)
    }

    pub fn from_scheduler(content: impl AsRef<[u8]>) -> Self {
        Self::new_empty()
            .with_file(SCHEDULER_FILE, content)
            .with_file("cluster.json", CLUSTER)
    }

    pub fn new_empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with_file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.path().join(name), content).unwrap();
        self
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// `command_line` is split as a shell splits it.
    pub fn build_command(&self, command_line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_headroom"));
        command
            .args(shlex::split(command_line).unwrap())
            .current_dir(self.path());
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    pub fn run_headroom(&self, command_line: &str) -> CommandOutput {
        capture_output(&mut self.build_command(command_line))
    }

    pub fn capture_exit_status(&self, command_line: &str) -> i32 {
        self.run_headroom(command_line).status
    }

    pub fn capture_stdout(&self, command_line: &str) -> String {
        self.run_headroom(command_line).stdout
    }

    pub fn capture_json_output(&self, command_line: &str) -> Value {
        self.run_headroom(&format!("{command_line} --format json"))
            .parse_json()
    }

    #[track_caller]
    pub fn assert_output(&self, command_line: &str, expected_status: i32, expected_stdout: &str) {
        let output = self.run_headroom(command_line);
        assert_eq!(output.stdout, expected_stdout, "{}", output.stderr);
        assert_eq!(output.status, expected_status, "{}", output.stderr);
    }
}

impl CommandOutput {
    pub fn parse_json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

pub fn capture_output(command: &mut Command) -> CommandOutput {
    let output = command.output().unwrap();
    CommandOutput {
        status: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

#[track_caller]
pub fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
}

#[track_caller]
pub fn assert_starts_with(text: &str, expected: &str) {
    assert!(
        text.starts_with(expected),
        "expected {expected:?} at the start of:\n{text}"
    );
}

/// Returns `xml` with one more scheduler property, whose `key` has no prefix.
pub fn add_property(xml: &str, key: &str, value: &str) -> String {
    let name = format!("yarn.scheduler.capacity.{key}");
    let property = format!("<property><name>{name}</name><value>{value}</value></property>");
    xml.replace("</configuration>", &format!("{property}\n</configuration>"))
}

/// Returns little-endian bytes with a byte order mark.
pub fn encode_utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}
