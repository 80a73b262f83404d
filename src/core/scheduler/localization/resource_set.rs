//! The files that one container needs, as the NodeManager's `ResourceSet` tracks them.
//!
//! Knows nothing of nodes or of other containers.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LocalResource {
    pub path: String,
    /// In bytes.
    pub size: u64,
    /// The link name in the container's working directory. Empty for the file name of `path`.
    pub link: String,
    pub visibility: LocalResourceVisibility,
    pub archive: bool,
    /// The modification time of the source. Files with different timestamps are cached separately.
    pub timestamp: u64,
    /// Other users cannot read the file or one of its ancestor directories.
    pub not_world_readable: bool,
    pub shared_cache: bool,
    /// The file is localized when the container is reinitialized, and not at its launch.
    pub on_reinitialization: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum LocalResourceVisibility {
    /// Downloaded once per node.
    Public,
    /// Downloaded once per user and node.
    Private,
    /// Downloaded once per application and node.
    #[default]
    Application,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalizationStatus {
    Pending,
    Localized,
    Failed,
}

/// The identity of a file in a cache. The link name, the size and the visibility are not part of
/// it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LocalResourceKey {
    path: String,
    timestamp: u64,
    archive: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResourceSet {
    /// By link name.
    links: BTreeMap<String, LinkTarget>,
    /// Every added file, including duplicates.
    requests: Vec<LocalResource>,
    /// Whether each file is uploaded to the shared cache.
    uploads: BTreeMap<LocalResourceKey, bool>,
}

#[derive(Clone, Debug, PartialEq)]
struct LinkTarget {
    key: LocalResourceKey,
    status: LocalizationStatus,
}

impl LocalResource {
    pub fn build_cache_key(&self) -> LocalResourceKey {
        LocalResourceKey {
            path: self.path.clone(),
            timestamp: self.timestamp,
            archive: self.archive,
        }
    }

    pub fn resolve_link_name(&self) -> &str {
        if self.link.is_empty() {
            self.path.rsplit('/').next().unwrap_or_default()
        } else {
            &self.link
        }
    }

    pub(crate) fn has_permission_error(&self) -> bool {
        !self.permits_visibility(self.visibility)
    }

    /// A public file must be world-readable.
    pub(crate) fn permits_visibility(&self, visibility: LocalResourceVisibility) -> bool {
        visibility != LocalResourceVisibility::Public || !self.not_world_readable
    }
}

impl LocalResourceVisibility {
    pub const ALL: [Self; 3] = [Self::Public, Self::Private, Self::Application];

    pub fn name(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Private => "private",
            Self::Application => "application",
        }
    }
}

impl ResourceSet {
    /// Adds `files` as pending. A file that is already pending loses its earlier links.
    pub fn add_resources<'a>(
        &mut self,
        files: impl IntoIterator<Item = &'a LocalResource> + Clone,
    ) {
        for file in files.clone() {
            let key = file.build_cache_key();
            self.links.retain(|_, target| !target.is_pending_for(&key));
        }
        for file in files {
            let target = LinkTarget {
                key: file.build_cache_key(),
                status: LocalizationStatus::Pending,
            };
            self.links.insert(file.resolve_link_name().into(), target);
            *self.uploads.entry(file.build_cache_key()).or_default() |= file.shared_cache;
            self.requests.push(file.clone());
        }
    }

    /// Gives `status` to every pending link to the file `key`.
    pub fn complete_localization(&mut self, key: &LocalResourceKey, status: LocalizationStatus) {
        for target in self.links.values_mut() {
            if target.is_pending_for(key) {
                target.status = status;
            }
        }
    }

    /// The set of a container after reinitialization. Later links and upload policies override
    /// earlier ones, and only localized links remain.
    pub fn merge_sets(sets: impl IntoIterator<Item = Self>) -> Self {
        let mut merged = Self::default();
        for set in sets {
            for (link, target) in set.links {
                if target.status == LocalizationStatus::Localized {
                    merged.links.insert(link, target);
                }
            }
            merged.uploads.extend(set.uploads);
            merged.requests.extend(set.requests);
        }
        merged
    }

    /// `None` if the link name of `file` is missing or points to another file.
    pub fn get_status(&self, file: &LocalResource) -> Option<LocalizationStatus> {
        let target = self.links.get(file.resolve_link_name())?;
        (target.key == file.build_cache_key()).then_some(target.status)
    }

    pub fn is_uploaded(&self, file: &LocalResource) -> bool {
        self.uploads.get(&file.build_cache_key()) == Some(&true)
    }

    /// The distinct files. Each visibility has a separate cache, so a file with two visibilities is
    /// listed twice.
    pub fn list_downloads(&self) -> Vec<&LocalResource> {
        let mut distinct_files = BTreeMap::new();
        for file in &self.requests {
            distinct_files
                .entry((file.visibility, file.build_cache_key()))
                .or_insert(file);
        }
        distinct_files
            .into_values()
            .filter(|file| !file.has_permission_error())
            .collect()
    }
}

impl LinkTarget {
    fn is_pending_for(&self, key: &LocalResourceKey) -> bool {
        self.status == LocalizationStatus::Pending && self.key == *key
    }
}
