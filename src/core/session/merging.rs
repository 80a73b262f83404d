//! Merges the draft with a live cluster's remote changes, into the result that a rollout applies.
//!
//! Sends no request.

use super::Session;
use super::baseline::Baseline;
use crate::Result;
use crate::config::PropertyMap;
use crate::config::configuration::{Configuration, FileId};
use crate::config::diff::{PropertyChange, diff_properties};
use crate::config::keys::{Key, PREFIX};
use crate::config::scheduler_properties::{QueueRenames, read_properties, write_properties};
use crate::config::store::ConfigurationStore;
use crate::edit::{Command, DraftChange, MergeBase, MergeChoice, PropertyOverrides, RemoteChange};
use crate::format::rest::is_scheduling_key;
use crate::model::analysis::Analysis;
use crate::resource::cluster::{Cluster, ClusterScenario};
use crate::rollout::client::{ClusterSnapshot, Rollout};
use crate::rollout::{MergeInput, MergeResult, ensure_conflicts_resolved, merge_properties};

/// A ResourceManager's configuration as of its last snapshot.
pub struct LiveBaseline {
    pub(super) source: LiveSource,
    pub(super) running: Session,
    /// The analysis of the merge base. `None` if the cluster equals the base, in which case the
    /// merged result is the draft itself.
    pub(super) diverged_base: Option<Analysis>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct LiveSource {
    pub(crate) address: String,
    pub(crate) cluster_id: String,
    pub(crate) store: ConfigurationStore,
    /// Removes the temporary values of an unfinished rollout from the running properties.
    pub(crate) without_temporary_values: PropertyOverrides,
}

/// The draft with the remote changes.
pub(super) struct MergedDraft {
    pub(crate) configuration: Configuration,
    pub(crate) analysis: Analysis,
    remote_changes: Vec<RemoteChange>,
}

impl LiveBaseline {
    /// The running properties, without the temporary values of an unfinished rollout.
    pub(super) fn read_remote_properties(&self) -> PropertyMap {
        self.source
            .without_temporary_values
            .apply_to_properties(read_properties(self.running.configuration()))
    }

    fn is_partial(&self) -> bool {
        self.running.configuration().is_partial(FileId::SCHEDULER)
    }
}

impl Session {
    /// Sets `snapshot` as the baseline, and adopts its Hadoop version. A draft without nodes or
    /// yarn-site.xml gets the cluster's. The steps of an `unfinished` rollout do not count as
    /// remote changes.
    pub fn set_cluster_baseline(
        &mut self,
        snapshot: &ClusterSnapshot,
        unfinished: Option<&Rollout>,
    ) -> Result<()> {
        let running = Self::from_snapshot_with_site(snapshot, &self.read_site_properties())?;
        if self.version != snapshot.hadoop_version {
            self.set_version(snapshot.hadoop_version)?;
        }
        self.import_cluster_settings(&running, snapshot.has_site)?;

        let properties = read_properties(running.configuration());
        let without_temporary_values = match unfinished {
            Some(rollout) => PropertyOverrides::from_diff(
                &properties,
                &rollout.remove_temporary_values(&properties),
            ),
            None => PropertyOverrides::default(),
        };
        let source = LiveSource {
            address: snapshot.address.clone(),
            cluster_id: snapshot.cluster_id.clone(),
            store: snapshot.store,
            without_temporary_values,
        };
        self.set_baseline(Baseline::Live(Box::new(LiveBaseline {
            source,
            running,
            diverged_base: None,
        })));
        self.advance_merge_base();
        Ok(())
    }

    /// The address of the ResourceManager that the draft is compared with.
    pub fn find_live_address(&self) -> Option<&str> {
        Some(&self.as_live_baseline()?.source.address)
    }

    /// The changes on the cluster since the merge base, conflicts first.
    pub fn list_remote_changes(&self) -> &[RemoteChange] {
        match self.get_or_build_merged_draft() {
            Some(Ok(merged)) => &merged.remote_changes,
            _ => &[],
        }
    }

    /// Whether the target endpoint differs from the draft, by remote changes or by its nodes.
    pub fn is_merged(&self) -> bool {
        self.get_or_build_merged_draft().is_some() || self.select_target_cluster() != self.cluster()
    }

    /// Removes one result of [`list_property_changes`](super::query::list_property_changes) from
    /// the rollout.
    pub fn revert_property(&mut self, change: &PropertyChange) -> Result<()> {
        let remote_change = self
            .list_remote_changes()
            .iter()
            .find(|remote| remote.name == change.name)
            .cloned();
        let command = match remote_change {
            // The draft's value is in the rollout only because it was chosen over the cluster's.
            Some(remote) if remote.choice == Some(MergeChoice::Mine) => {
                self.resolve_remote_changes(&[remote], MergeChoice::Theirs);
                return Ok(());
            }
            // A merged `queues` list reverts to the base, because the cluster's value would name
            // queues that the draft has no properties for.
            Some(_) => {
                let before = self
                    .as_live_baseline()
                    .and_then(|live| self.read_base_properties(live).remove(&change.name));
                Command::revert_property(&PropertyChange {
                    before,
                    ..change.clone()
                })
            }
            None => Command::revert_property(change),
        };
        self.apply_command(&command)?;
        Ok(())
    }

    /// The path of each renamed or moved queue, by its path in the opened files.
    pub(super) fn list_renames(&self) -> QueueRenames {
        let tree = self.analysis.tree();
        let mut renames = QueueRenames::new();
        for id in tree.ids() {
            let path = tree[id].path.as_str();
            let opened_path = self.configuration().find_original_queue_path(path);
            if opened_path != path {
                renames.insert(opened_path.into(), path.into());
            }
        }
        renames
    }

    /// The scheduling properties of the opened yarn-site.xml and resource-types.xml.
    pub(super) fn read_site_properties(&self) -> PropertyMap {
        let opened = self.get_or_build_opened_configuration();
        let mut properties = PropertyMap::new();
        for entry in opened.iter_entries_with_values() {
            let name = entry.name.as_str();
            if !opened.is_set_in_scheduler_file(name)
                && is_scheduling_key(name)
                && let Some(value) = opened.get_raw_value(name)
            {
                properties.insert(name.to_owned(), value.to_owned());
            }
        }
        properties
    }

    pub(super) fn as_live_baseline(&self) -> Option<&LiveBaseline> {
        if let Baseline::Live(live) = &self.baseline {
            Some(live)
        } else {
            None
        }
    }

    /// Fails if applying the target endpoint could lose a remote change.
    pub(super) fn ensure_draft_merged(&self) -> Result<()> {
        match self.get_or_build_merged_draft() {
            None => Ok(()),
            Some(Ok(merged)) => ensure_conflicts_resolved(&merged.remote_changes),
            Some(Err(error)) => Err(error.clone()),
        }
    }

    /// The live cluster, unless the draft's nodes are a planned change. Nodes that only describe
    /// the cluster are not a change, even if the description is stale.
    pub(super) fn select_target_cluster(&self) -> &Cluster {
        let ClusterScenario {
            current,
            original: opened,
            ..
        } = self.clusters();
        let Some(live) = self.as_live_baseline() else {
            return current;
        };
        let running = live.running.cluster();
        let has_new_label = current
            .labels
            .iter()
            .any(|label| !running.labels.contains(label));
        let is_description = current == opened
            || (!opened.has_known_nodes() && !has_new_label && !self.clusters().is_what_if());
        if is_description { running } else { current }
    }

    /// The analysis of the merge base. `None` if the cluster equals the base.
    pub(super) fn analyze_diverged_base(&self) -> Option<Analysis> {
        let live = self.find_mergeable_baseline()?;
        let opened = self.get_or_build_opened_configuration();
        let base = self.read_base_properties(live);
        let is_same =
            base == live.read_remote_properties() && list_site_changes(opened, live).is_empty();
        if is_same && !opened.is_partial(FileId::SCHEDULER) {
            return None;
        }
        let mut configuration = opened.clone();
        let analysis = write_properties(&mut configuration, &base)
            .and_then(|()| Analysis::new(&configuration, self.cluster(), self.version));
        // The merge must run even if the base exceeds an input limit.
        Some(analysis.unwrap_or_else(|_| live.running.analysis.clone()))
    }

    /// The live baseline, unless it is partial and so cannot be merged with.
    pub(super) fn find_mergeable_baseline(&self) -> Option<&LiveBaseline> {
        self.as_live_baseline().filter(|live| !live.is_partial())
    }

    pub(super) fn merge_draft_with_baseline(&self, live: &LiveBaseline) -> MergeResult {
        let default_base = MergeBase::default();
        let base = self
            .draft
            .bases
            .get(&live.source.cluster_id)
            .unwrap_or(&default_base);
        merge_properties(&MergeInput {
            base: &self.read_base_properties(live),
            mine: &read_properties(self.configuration()),
            theirs: &live.read_remote_properties(),
            renames: &self.list_renames(),
            resolutions: &base.resolutions,
            is_applied: false,
        })
    }

    pub(super) fn build_merged_draft(&self, live: &LiveBaseline) -> Result<MergedDraft> {
        let MergeResult {
            properties,
            remote_changes,
        } = self.merge_draft_with_baseline(live);
        let draft = self.configuration();
        let mut configuration = draft.clone();
        if draft.is_partial(FileId::SCHEDULER) {
            configuration =
                replace_document(draft, FileId::SCHEDULER, live.running.configuration())?;
        }
        write_properties(&mut configuration, &properties)?;
        for change in list_site_changes(self.get_or_build_opened_configuration(), live) {
            let is_edited_in_draft = draft.get_raw_value(&change.name) != change.before.as_deref();
            if is_edited_in_draft {
                continue;
            }
            match change.after {
                Some(value) => configuration.set_property(&change.name, &value)?,
                None => configuration.remove_property(&change.name)?,
            }
        }
        let analysis = Analysis::new(&configuration, self.cluster(), self.version)?;
        Ok(MergedDraft {
            configuration,
            analysis,
            remote_changes,
        })
    }

    /// Imports the nodes, yarn-site.xml settings and vendor that the draft lacks, as one undo step.
    fn import_cluster_settings(&mut self, running: &Session, has_site: bool) -> Result<()> {
        let mut changes = Vec::new();
        if !self.cluster().has_known_nodes() && running.cluster().count_nodes() > 0 {
            changes.push(DraftChange::Clusters(Box::new(
                ClusterScenario::from_original(running.cluster().clone()),
            )));
        }
        let draft = self.configuration();
        let lacks_site = has_site
            && draft
                .get_document(FileId::SITE)
                .is_none_or(|site| site.is_implicit() && !site.is_changed());
        let mut environment = draft.environment().clone();
        environment.is_emr |= running.configuration().environment().is_emr;
        if lacks_site || environment != *draft.environment() {
            let mut configuration = if lacks_site {
                replace_document(draft, FileId::SITE, running.configuration())?
            } else {
                draft.clone()
            };
            configuration.set_environment(&environment);
            changes.push(DraftChange::Files(Box::new(configuration)));
        }
        self.commit_transaction();
        self.apply_changes(changes)?;
        self.commit_transaction();
        Ok(())
    }
}

fn replace_document(
    configuration: &Configuration,
    file: FileId,
    source: &Configuration,
) -> Result<Configuration> {
    let mut documents = configuration.to_documents();
    documents[usize::from(file.0)] = source.get_document(file).cloned();
    configuration.reload_documents(documents)
}

/// The changes from `opened` to the cluster, outside the scheduler file.
fn list_site_changes(opened: &Configuration, live: &LiveBaseline) -> Vec<PropertyChange> {
    let running = live.running.configuration();
    let mut changes = diff_properties(opened, running);
    // /conf also lists Hadoop's defaults, so `diff_properties` compares it only where both sides
    // have a value. This adds the other values that are not defaults.
    for (entry, value) in running.iter_queue_entries("") {
        if opened.get_raw_value(&entry.name).is_some() {
            continue;
        }
        let is_default = match entry.key {
            Some(key) => key.info().default == value.text,
            None => !entry.name.starts_with(Key::ResourceTypes.name()),
        };
        if !is_default {
            changes.push(PropertyChange {
                name: entry.name.to_string(),
                before: None,
                after: Some(value.text.into()),
            });
        }
    }
    // A new property with the scheduler's prefix would be written to the scheduler file.
    changes.retain(|change| {
        let name = change.name.as_str();
        let is_scheduler_property =
            running.is_set_in_scheduler_file(name) || opened.is_set_in_scheduler_file(name);
        !is_scheduler_property && (change.before.is_some() || !name.starts_with(PREFIX))
    });
    changes
}
