//! Flink's two process types, and the memory keys of each. Knows nothing of their values.

// The suffixes of memory keys, which follow the key prefix of a process.
pub(crate) const PROCESS_SIZE: &str = "process.size";
pub(crate) const FLINK_SIZE: &str = "flink.size";
pub(crate) const METASPACE: &str = "jvm-metaspace.size";
pub(crate) const HEAP: &str = "heap.size";
pub(crate) const OFF_HEAP: &str = "off-heap.size";
pub(crate) const FRAMEWORK_HEAP: &str = "framework.heap.size";
pub(crate) const FRAMEWORK_OFF_HEAP: &str = "framework.off-heap.size";
pub(crate) const TASK_HEAP: &str = "task.heap.size";
pub(crate) const TASK_OFF_HEAP: &str = "task.off-heap.size";
pub(crate) const MANAGED: &str = "managed.size";
pub(crate) const MANAGED_FRACTION: &str = "managed.fraction";
pub(crate) const OVERHEAD: &str = "jvm-overhead";
pub(crate) const NETWORK: &str = "network";
/// Each key that has an older name, which Flink reads if the key itself is not set.
pub(crate) const DEPRECATED_KEYS: [(&str, &str); 4] = [
    ("taskmanager.memory.managed.size", "taskmanager.memory.size"),
    (
        "taskmanager.memory.network.min",
        "taskmanager.network.memory.min",
    ),
    (
        "taskmanager.memory.network.max",
        "taskmanager.network.memory.max",
    ),
    (
        "taskmanager.memory.network.fraction",
        "taskmanager.network.memory.fraction",
    ),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FlinkProcess {
    JobManager,
    TaskManager,
}

impl FlinkProcess {
    pub(crate) const ALL: [Self; 2] = [Self::JobManager, Self::TaskManager];

    pub(crate) fn display_name(self) -> &'static str {
        match self {
            Self::JobManager => "JobManager",
            Self::TaskManager => "TaskManager",
        }
    }

    /// The process size in Flink's default `config.yaml`. Flink's code has no default.
    pub(crate) fn default_size_mb(self) -> i64 {
        match self {
            Self::JobManager => 1600,
            Self::TaskManager => 1728,
        }
    }

    pub(crate) fn key_prefix(self) -> &'static str {
        match self {
            Self::JobManager => "jobmanager.memory.",
            Self::TaskManager => "taskmanager.memory.",
        }
    }

    /// The components that together determine the Flink size.
    pub(crate) fn required_components(self) -> &'static [&'static str] {
        match self {
            Self::JobManager => &[HEAP],
            Self::TaskManager => &[TASK_HEAP, MANAGED],
        }
    }

    fn has_key(self, key: &str) -> bool {
        let Some(component) = key.strip_prefix(self.key_prefix()) else {
            return false;
        };
        let is_task_manager = self == Self::TaskManager;
        match component.rsplit_once('.') {
            Some((OVERHEAD, "min" | "max" | "fraction")) => true,
            Some((NETWORK, "min" | "max" | "fraction")) => is_task_manager,
            _ => match component {
                PROCESS_SIZE | FLINK_SIZE | METASPACE => true,
                HEAP | OFF_HEAP => !is_task_manager,
                FRAMEWORK_HEAP | FRAMEWORK_OFF_HEAP | TASK_HEAP | TASK_OFF_HEAP | MANAGED
                | MANAGED_FRACTION => is_task_manager,
                _ => false,
            },
        }
    }
}

pub(crate) fn is_memory_key(key: &str) -> bool {
    FlinkProcess::ALL.iter().any(|process| process.has_key(key))
        || DEPRECATED_KEYS
            .iter()
            .any(|(_, deprecated)| *deprecated == key)
}
