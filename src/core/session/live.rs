//! Opens a session on a ResourceManager's snapshot, and creates the rollout of a session's draft.
//!
//! Sends no request.

use super::{Session, query};
use crate::Result;
use crate::config::PropertyMap;
use crate::rollout::client::{ClusterSnapshot, Rollout};

impl Session {
    pub fn from_snapshot(snapshot: &ClusterSnapshot) -> Result<Self> {
        Self::from_snapshot_with_site(snapshot, &PropertyMap::new())
    }

    /// `site_properties` replace a /conf that the ResourceManager does not serve.
    pub(super) fn from_snapshot_with_site(
        snapshot: &ClusterSnapshot,
        site_properties: &PropertyMap,
    ) -> Result<Self> {
        Self::from_files(
            snapshot.build_input_files(site_properties)?,
            snapshot.hadoop_version,
        )
    }

    /// The rollout from the live baseline, which came from `snapshot`, to the merged draft.
    pub fn create_rollout(&self, snapshot: &ClusterSnapshot) -> Result<Rollout> {
        let site_properties = if snapshot.has_site {
            PropertyMap::new()
        } else {
            self.read_site_properties()
        };
        Rollout::new(
            snapshot,
            query::build_plan(self)?,
            self.build_baseline_endpoint(),
            self.build_target_endpoint(),
            self.list_renames(),
            site_properties,
        )
    }
}
