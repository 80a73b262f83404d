//! The ResourceManager's scheduler configuration store, which determines how a change is applied.

use super::configuration::{Configuration, FileId};
use super::diff::PropertyChange;
use super::xml::{Document, SourceFormat};

pub(crate) const STORE_KEY: &str = "yarn.scheduler.configuration.store.class";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ConfigurationStore {
    /// No store is configured. Treated as Hadoop's default, `File`.
    #[default]
    Unspecified,
    File,
    /// Changed through the mutation API, and initialized from capacity-scheduler.xml at every
    /// startup.
    Memory,
    /// `leveldb`, `zk` or `fs`: changed through the mutation API, and initialized from
    /// capacity-scheduler.xml only if empty.
    Persistent,
}

impl ConfigurationStore {
    /// `CapacityScheduler` compares the value exactly, when it chooses its configuration provider.
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        match name {
            "file" => Some(Self::File),
            "memory" => Some(Self::Memory),
            "leveldb" | "zk" | "fs" => Some(Self::Persistent),
            _ => None,
        }
    }

    pub(crate) fn from_configuration(configuration: &Configuration) -> Self {
        if let Some(store) = configuration
            .get(STORE_KEY)
            .and_then(|name| Self::from_name(&name))
        {
            return store;
        }
        // Only a ResourceManager with a mutable store serves /scheduler-conf.
        let origin = configuration
            .get_document(FileId::SCHEDULER)
            .and_then(Document::origin);
        if origin.is_some_and(|origin| origin.format == SourceFormat::SchedulerConf) {
            Self::Persistent
        } else {
            Self::Unspecified
        }
    }

    /// The store that `changes` select, where `configuration` is their result. `None` if they do
    /// not change the key.
    pub(crate) fn from_changes(
        changes: &[PropertyChange],
        configuration: &Configuration,
    ) -> Option<Self> {
        let changes_store = changes.iter().any(|change| change.name == STORE_KEY);
        changes_store.then(|| Self::from_configuration(configuration))
    }

    /// Whether changes go through /scheduler-conf. `AdminService.refreshQueues` then rejects
    /// `rmadmin -refreshQueues`.
    pub(crate) fn is_mutable(self) -> bool {
        matches!(self, Self::Memory | Self::Persistent)
    }
}
