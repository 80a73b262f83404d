//! Flink's keys, and the syntax of its values. Knows nothing of how the settings interact.

use crate::Result;
use crate::base::java;
use crate::scheduler::client::reader::SettingsReader;

pub(crate) const TARGET: &str = "execution.target";
pub(crate) const PARALLELISM: &str = "parallelism.default";
pub(crate) const MAX_PARALLELISM: &str = "pipeline.max-parallelism";
pub(crate) const SLOTS: &str = "taskmanager.numberOfTaskSlots";
pub(crate) const CPU_CORES: &str = "taskmanager.cpu.cores";
pub(crate) const TASK_MANAGER_SIZE: &str = "taskmanager.memory.process.size";
pub(crate) const JOB_MANAGER_SIZE: &str = "jobmanager.memory.process.size";
pub(crate) const TASK_MANAGER_VCORES: &str = "yarn.containers.vcores";
pub(crate) const JOB_MANAGER_VCORES: &str = "yarn.appmaster.vcores";
pub(crate) const TASK_MANAGER_LABEL: &str = "yarn.taskmanager.node-label";
pub(crate) const APPLICATION_LABEL: &str = "yarn.application.node-label";
pub(crate) const QUEUE: &str = "yarn.application.queue";
pub(crate) const NAME: &str = "yarn.application.name";
pub(crate) const PRIORITY: &str = "yarn.application.priority";
pub(crate) const SHIP_FILES: &str = "yarn.ship-files";
pub(crate) const SHIP_DIRECTORIES: &str = "yarn.ship-directories";
pub(crate) const SHIP_ARCHIVES: &str = "yarn.ship-archives";

pub(crate) const SIZE_SYNTAX: &str = "a whole number and a unit, as in 512m or 4g";

/// The names of each unit, in ascending powers of 1,024.
const SIZE_UNITS: [[&str; 3]; 5] = [
    ["", "b", "bytes"],
    ["k", "kb", "kibibytes"],
    ["m", "mb", "mebibytes"],
    ["g", "gb", "gibibytes"],
    ["t", "tb", "tebibytes"],
];

/// Wide enough for any sum of Flink's 64-bit sizes.
pub(crate) type ByteCount = i128;

/// The values of `execution.target` that start a YARN application.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DeploymentTarget {
    Application,
    /// Flink 1.x only. The program's `main` runs in the client.
    PerJob,
    /// A cluster that `yarn-session.sh` starts, and that outlives its jobs.
    Session,
}

impl DeploymentTarget {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Application => "yarn-application",
            Self::PerJob => "yarn-per-job",
            Self::Session => "yarn-session",
        }
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        [Self::Application, Self::PerJob, Self::Session]
            .into_iter()
            .find(|target| text.eq_ignore_ascii_case(target.name()))
    }
}

pub(crate) fn read_integer(settings: SettingsReader, key: &str) -> Result<Option<i64>> {
    settings.parse_value(key, "a whole number", |text| {
        text.parse::<i32>().ok().map(i64::from)
    })
}

pub(crate) fn read_cores(settings: SettingsReader, key: &str) -> Result<Option<f64>> {
    settings.parse_value(key, "a number", |text| {
        java::parse_double(text).filter(|cores| cores.is_finite())
    })
}

pub(crate) fn read_size(settings: SettingsReader, key: &str) -> Result<Option<ByteCount>> {
    settings.parse_value(key, SIZE_SYNTAX, parse_size)
}

/// `MemorySize.parseBytes`. A number without a unit is in bytes.
pub(crate) fn parse_size(text: &str) -> Option<ByteCount> {
    let text = java::trim_whitespace(text);
    let suffix = text.trim_start_matches(|character: char| character.is_ascii_digit());
    let number: i64 = text[..text.len() - suffix.len()].parse().ok()?;
    let unit = java::trim_whitespace(suffix).to_ascii_lowercase();
    let power = SIZE_UNITS
        .iter()
        .position(|names| names.contains(&unit.as_str()))?;
    number.checked_mul(1 << (10 * power)).map(ByteCount::from)
}

/// A YAML flow sequence such as `[a, b]`, or items between semicolons. An item may be quoted.
pub(crate) fn split_list(text: &str) -> impl Iterator<Item = &str> {
    let text = text.trim();
    let items = match text.strip_circumfix('[', ']') {
        Some(sequence) => sequence.split(','),
        None => text.split(';'),
    };
    items
        .map(|item| item.trim().trim_matches(['\'', '"']))
        .filter(|item| !item.is_empty())
}
