//! The files that earlier jobs have left in the NodeManager caches of one job's nodes.
//!
//! Knows nothing of cache sizes: no file is evicted.

use rustc_hash::FxHashMap;

use super::VisibilitySaving;
use super::resource_set::{LocalResource, LocalResourceVisibility};
use crate::scheduler::engine::NodeIndex;
use crate::scheduler::simulation::Simulation;

pub(crate) struct NodeCaches<'a> {
    simulation: &'a Simulation,
    job_index: usize,
    /// The nodes that run the job's containers.
    nodes: &'a [NodeIndex],
    /// For the path of each of the job's files, the files of earlier jobs with that path.
    earlier_files: FxHashMap<&'a str, Vec<CacheCandidate<'a>>>,
    /// For a list of earlier jobs, the `nodes` that ran none of them. Memoized, as most files are
    /// shared with the same jobs.
    uncached_nodes: FxHashMap<Vec<usize>, Vec<NodeIndex>>,
}

struct CacheCandidate<'a> {
    job_index: usize,
    file: &'a LocalResource,
}

impl<'a> NodeCaches<'a> {
    pub(crate) fn new(
        simulation: &'a Simulation,
        job_index: usize,
        nodes: &'a [NodeIndex],
    ) -> Self {
        let mut earlier_files: FxHashMap<_, Vec<_>> = simulation.jobs[job_index]
            .files
            .iter()
            .map(|file| (file.path.as_str(), Vec::new()))
            .collect();
        for (earlier_index, job) in simulation.jobs[..job_index].iter().enumerate() {
            for file in &job.files {
                if let Some(files) = earlier_files.get_mut(file.path.as_str()) {
                    files.push(CacheCandidate {
                        job_index: earlier_index,
                        file,
                    });
                }
            }
        }
        Self {
            simulation,
            job_index,
            nodes,
            earlier_files,
            uncached_nodes: FxHashMap::default(),
        }
    }

    /// The nodes that must download `file`. With `visibility_override`, every job is assumed to
    /// give the file that visibility.
    pub(crate) fn find_uncached_nodes(
        &mut self,
        file: &LocalResource,
        visibility_override: Option<LocalResourceVisibility>,
    ) -> &[NodeIndex] {
        let mut sharing_jobs = Vec::new();
        if let Some(earlier_files) = self.earlier_files.get(file.path.as_str()) {
            for earlier in earlier_files {
                if self.is_cache_hit(file, earlier, visibility_override) {
                    sharing_jobs.push(earlier.job_index);
                }
            }
        }
        self.uncached_nodes
            .entry(sharing_jobs)
            .or_insert_with_key(|jobs| exclude_nodes_of_jobs(self.simulation, self.nodes, jobs))
    }

    /// The visibility for `file` that saves the most bytes, if any saves some.
    pub(crate) fn find_optimal_visibility(
        &mut self,
        file: &LocalResource,
    ) -> Option<VisibilitySaving> {
        if file.has_permission_error() {
            return None;
        }
        let download_count = self.find_uncached_nodes(file, None).len();
        let mut best: Option<VisibilitySaving> = None;
        for visibility in LocalResourceVisibility::ALL {
            if visibility == file.visibility || !file.permits_visibility(visibility) {
                continue;
            }
            let remaining_count = self.find_uncached_nodes(file, Some(visibility)).len();
            let saved_count = download_count.saturating_sub(remaining_count);
            let saved_bytes = file.size.saturating_mul(saved_count as u64);
            // On a tie, the later visibility wins because it is the more restrictive.
            if saved_bytes > 0 && best.is_none_or(|best| saved_bytes >= best.saved_bytes) {
                best = Some(VisibilitySaving {
                    visibility,
                    saved_bytes,
                });
            }
        }
        best
    }

    /// Whether a node that localized `earlier` can reuse it for `file`, which has the same path.
    fn is_cache_hit(
        &self,
        file: &LocalResource,
        earlier: &CacheCandidate,
        visibility_override: Option<LocalResourceVisibility>,
    ) -> bool {
        let jobs = &self.simulation.jobs;
        let is_visible = match visibility_override.unwrap_or(file.visibility) {
            LocalResourceVisibility::Public => true,
            LocalResourceVisibility::Private => {
                jobs[earlier.job_index].submission.user == jobs[self.job_index].submission.user
            }
            LocalResourceVisibility::Application => false,
        };
        let cached = earlier.file;
        let is_same_file = cached.timestamp == file.timestamp && cached.archive == file.archive;
        let is_in_same_cache = visibility_override.is_some()
            || (cached.visibility == file.visibility && !cached.has_permission_error());
        is_visible && is_same_file && is_in_same_cache
    }
}

/// The `nodes` that run no container of the jobs at `job_indexes`.
fn exclude_nodes_of_jobs(
    simulation: &Simulation,
    nodes: &[NodeIndex],
    job_indexes: &[usize],
) -> Vec<NodeIndex> {
    let mut is_excluded = vec![false; simulation.scheduler.nodes.node_count()];
    for &job_index in job_indexes {
        for &node in simulation.get_container_nodes(job_index) {
            is_excluded[node.index()] = true;
        }
    }
    nodes
        .iter()
        .copied()
        .filter(|&node| !is_excluded[node.index()])
        .collect()
}
