//! The titles of the metrics, which also identify them in `BenchmarkResults`.
//!
//! Latency runs from an input event to the painted frame. Busy time is the time that the main
//! thread spends on tasks. Both are in milliseconds.

pub const OPEN_LATENCY: &str = "Open latency";
pub const KEYSTROKE_BUSY_TIME: &str = "Keystroke busy time";
pub const KEYSTROKE_LATENCY: &str = "Keystroke latency";
pub const UNDO_LATENCY: &str = "Undo latency";
pub const DRAG_LATENCY: &str = "Drag latency";
pub const TAB_SWITCH_LATENCY: &str = "Tab switch latency (slowest tab)";
pub const PARTITION_SWITCH_LATENCY: &str = "Partition switch latency";
pub const SEARCH_LATENCY: &str = "Search latency";
pub const SCROLL_LATENCY: &str = "Scroll latency";
pub const RENAME_BUSY_TIME: &str = "Rename busy time";
pub const MOVE_BUSY_TIME: &str = "Move busy time";
pub const PLAN_BUSY_TIME: &str = "Plan busy time";
pub const EXPORT_BUSY_TIME: &str = "Export busy time";
pub const CONVERT_BUSY_TIME: &str = "Convert busy time";
pub const SIMULATION_LATENCY: &str = "Simulation latency (100 jobs)";

pub const MEMORY: &str = "Memory, MB";
pub const MEMORY_WITH_HISTORY: &str = "Memory after 2,000 edits, MB";
pub const FINAL_MEMORY: &str = "Memory after 12,000 edits, MB";

pub const CHECK_DURATION: &str = "`check`";
pub const HADOOP_REFRESH: &str = "Hadoop 3.5 refreshQueues";
pub const HADOOP_SCHEDULING: &str = "Hadoop 3.5 scheduling (100 jobs)";
