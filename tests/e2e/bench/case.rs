//! The benchmark cases, and the generation of their input files.

use std::fmt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use headroom_e2e::get_project_root;
use tempfile::TempDir;

/// A child of root in every case. It has a capacity of 10 and a subtree.
pub const FIRST_QUEUE: &str = "root.q1";

pub const SMALL_CASE: BenchmarkCaseId = BenchmarkCaseId::new("large", 50);
pub const LARGE_CASE: BenchmarkCaseId = BenchmarkCaseId::new("large", 5_000);
pub const LARGEST_CASE: BenchmarkCaseId = BenchmarkCaseId::new("large", 50_000);
pub const SIZE_CASES: [BenchmarkCaseId; 3] = [SMALL_CASE, LARGE_CASE, LARGEST_CASE];

pub const SMALL_LABELED_CASE: BenchmarkCaseId = BenchmarkCaseId::new("labelled", 50);
pub const LABELED_CASE: BenchmarkCaseId = BenchmarkCaseId::new("labelled", 5_000);
pub const TOPOLOGY_CASES: [BenchmarkCaseId; 5] = [
    BenchmarkCaseId::new("wide", 5_000),
    BenchmarkCaseId::new("deep", 5_000),
    LABELED_CASE,
    BenchmarkCaseId::new("vectors", 5_000),
    BenchmarkCaseId::new("troubled", 5_000),
];

/// Has 10 nodes and 100 containers per queue. Hadoop takes too long to run it.
pub const LARGE_WORKLOAD_CASE: BenchmarkCaseId = BenchmarkCaseId::new("busy", 1_000);
pub const SMALL_WORKLOAD_CASE: BenchmarkCaseId = BenchmarkCaseId::new("busy", 200);

/// The arguments of the case generator. Displays as the case name, such as `large-5000`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct BenchmarkCaseId {
    pub topology: &'static str,
    pub queue_count: usize,
}

impl BenchmarkCaseId {
    const fn new(topology: &'static str, queue_count: usize) -> Self {
        Self {
            topology,
            queue_count,
        }
    }

    pub fn has_jobs(self) -> bool {
        self.topology == LARGE_WORKLOAD_CASE.topology
    }

    pub fn has_labels(self) -> bool {
        self.topology == LABELED_CASE.topology
    }
}

impl fmt::Display for BenchmarkCaseId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}-{}", self.topology, self.queue_count)
    }
}

/// The generated files of a case, which are deleted on drop.
pub struct BenchmarkCase {
    pub id: BenchmarkCaseId,
    temp_directory: TempDir,
}

impl BenchmarkCase {
    pub fn generate_files(id: BenchmarkCaseId) -> Result<Self> {
        let temp_directory = tempfile::tempdir()?;
        let status = build_referee_command("generate")
            .args([id.topology, &id.queue_count.to_string(), "1"])
            .arg(temp_directory.path())
            .status()
            .context("cannot run the case generator, which requires Python 3")?;
        ensure!(status.success(), "the generator failed for {id}: {status}");
        Ok(Self { id, temp_directory })
    }

    pub fn build_directory_path(&self) -> PathBuf {
        self.temp_directory.path().join(self.id.to_string())
    }

    pub fn list_files(&self) -> Vec<PathBuf> {
        let names = [
            "capacity-scheduler.xml",
            "resource-types.xml",
            "cluster.json",
            "jobs.json",
        ];
        let paths = names.map(|name| self.build_directory_path().join(name));
        paths.into_iter().filter(|path| path.exists()).collect()
    }
}

pub fn build_referee_command(script_name: &str) -> Command {
    Command::new(get_project_root().join("tests/referee").join(script_name))
}
