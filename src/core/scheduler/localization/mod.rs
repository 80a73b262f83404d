//! Localization: the files that nodes download before a job's containers start.
//!
//! Reads the container placement of a finished simulation, and never changes it.

mod caches;
mod resource_set;

pub use resource_set::{LocalResource, LocalResourceVisibility, LocalizationStatus, ResourceSet};

use super::engine::NodeIndex;
use super::simulation::Simulation;
use crate::base::display::format_bytes;
use caches::NodeCaches;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LocalizationResult {
    /// In the order of the job's files.
    pub files: Vec<FileLocalization>,
    pub groups: Vec<NodeGroupDownloads>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FileLocalization {
    pub link: String,
    /// `None` if a later file has the same link name.
    pub status: Option<LocalizationStatus>,
    pub(crate) shared_cache_upload: bool,
    pub(crate) saving: Option<VisibilitySaving>,
}

/// If every job gave a file `visibility`, this job would download `saved_bytes` less.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VisibilitySaving {
    pub(crate) visibility: LocalResourceVisibility,
    pub(crate) saved_bytes: u64,
}

/// The bytes that the nodes of one node group download.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeGroupDownloads {
    pub group: String,
    pub node_count: usize,
    /// With empty caches.
    pub cold_cache_bytes: u64,
    /// With the files that earlier jobs have left in the caches.
    pub warm_cache_bytes: u64,
}

/// One distinct file, and the nodes that do not have it in their caches.
struct FileDownload {
    size: u64,
    uncached_nodes: Vec<NodeIndex>,
}

impl FileLocalization {
    pub fn describe_status(&self) -> String {
        let mut text = String::from(match self.status {
            Some(LocalizationStatus::Pending) => "Pending, as the job has no container.",
            Some(LocalizationStatus::Localized) => "Localized.",
            Some(LocalizationStatus::Failed) => {
                "Localization and the containers fail: a public file must be world-readable."
            }
            None => "A later file has the same link name and replaces it.",
        });
        if self.shared_cache_upload {
            text += " It is uploaded to the shared cache.";
        }
        if let Some(saving) = self.saving {
            text += &format!(
                " If every job made it {}, this one would download {} less.",
                saving.visibility.name(),
                format_bytes(saving.saved_bytes)
            );
        }
        text
    }
}

impl Simulation {
    pub fn compute_localization(&self, job_index: usize) -> LocalizationResult {
        let files = &self.jobs[job_index].files;
        let mut nodes = self.get_container_nodes(job_index).to_vec();
        nodes.sort_unstable();
        nodes.dedup();
        let has_containers = !nodes.is_empty();

        let launch_files = files.iter().filter(|file| !file.on_reinitialization);
        let launch_set = localize_files(launch_files, has_containers);
        let reinitialization_files = files.iter().filter(|file| file.on_reinitialization);
        let reinitialization_set = localize_files(reinitialization_files, has_containers);
        let merged_set =
            ResourceSet::merge_sets([launch_set.clone(), reinitialization_set.clone()]);

        let mut caches = NodeCaches::new(self, job_index, &nodes);
        let mut downloads = Vec::new();
        for file in merged_set.list_downloads() {
            downloads.push(FileDownload {
                size: file.size,
                uncached_nodes: caches.find_uncached_nodes(file, None).to_vec(),
            });
        }
        let mut localizations = Vec::with_capacity(files.len());
        for file in files {
            let initial_set = if file.on_reinitialization {
                &reinitialization_set
            } else {
                &launch_set
            };
            let status = match initial_set.get_status(file) {
                Some(LocalizationStatus::Localized) => merged_set.get_status(file),
                initial_status => initial_status,
            };
            localizations.push(FileLocalization {
                link: file.resolve_link_name().into(),
                status,
                shared_cache_upload: merged_set.is_uploaded(file),
                saving: caches.find_optimal_visibility(file),
            });
        }
        LocalizationResult {
            files: localizations,
            groups: self.sum_downloads_by_group(&nodes, &downloads),
        }
    }

    /// One entry for each node group that contains any of `job_nodes`.
    fn sum_downloads_by_group(
        &self,
        job_nodes: &[NodeIndex],
        downloads: &[FileDownload],
    ) -> Vec<NodeGroupDownloads> {
        let mut groups = Vec::new();
        for group in &self.scheduler.nodes.groups {
            let node_count = group.count_member_nodes(job_nodes);
            if node_count == 0 {
                continue;
            }
            let mut cold_cache_bytes: u64 = 0;
            let mut warm_cache_bytes: u64 = 0;
            for download in downloads {
                let uncached_count = group.count_member_nodes(&download.uncached_nodes);
                let cold_bytes = download.size.saturating_mul(node_count as u64);
                let warm_bytes = download.size.saturating_mul(uncached_count as u64);
                cold_cache_bytes = cold_cache_bytes.saturating_add(cold_bytes);
                warm_cache_bytes = warm_cache_bytes.saturating_add(warm_bytes);
            }
            groups.push(NodeGroupDownloads {
                group: self.cluster.format_group_name(group.cluster_index),
                node_count,
                cold_cache_bytes,
                warm_cache_bytes,
            });
        }
        groups
    }

    /// The node index of each of the job's containers.
    fn get_container_nodes(&self, job_index: usize) -> &[NodeIndex] {
        self.get_application(job_index)
            .map_or(&[], |application| &application.container_nodes)
    }
}

/// Unless `has_containers`, every file stays pending.
fn localize_files<'a>(
    files: impl Iterator<Item = &'a LocalResource> + Clone,
    has_containers: bool,
) -> ResourceSet {
    let mut set = ResourceSet::default();
    set.add_resources(files.clone());
    if !has_containers {
        return set;
    }
    // Failures come first, so that they win among files with the same cache key.
    for file in files.clone().filter(|file| file.has_permission_error()) {
        set.complete_localization(&file.build_cache_key(), LocalizationStatus::Failed);
    }
    for file in files.filter(|file| !file.has_permission_error()) {
        set.complete_localization(&file.build_cache_key(), LocalizationStatus::Localized);
    }
    set
}
