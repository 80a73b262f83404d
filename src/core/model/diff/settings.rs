//! Compares the effective value of each setting of a queue, whether its own, inherited or global.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::effective_values::format_setting;
use super::{AnalysisSnapshot, EffectiveAcl, QueueIdMapping};
use crate::base::display::format_label_suffix;
use crate::config::keys::{Key, KeyFallback, KeyScope, PREFIX};
use crate::config::queue_tree::QueueId;
use crate::model::settings::Acl;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SettingDiff {
    pub(crate) setting: ComparedSetting,
    /// `None` for an added queue.
    pub(crate) before: Option<String>,
    pub(crate) after: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ComparedSetting {
    /// Leaf or parent.
    QueueType,
    Key(Key),
    /// The properties that a parent's templates give its auto-created leaves.
    Template,
    // The remaining variants are derived from capacities, keys and nodes.
    MaxApplications,
    MaxApplicationsPerUser,
    NodeLimitedAllocation,
    AmLimit {
        label: String,
    },
}

impl ComparedSetting {
    /// The name in JSON output. Scripts match on it, so it never changes.
    pub(crate) fn id(&self) -> &'static str {
        match self {
            Self::QueueType => "queue-type",
            Self::Key(key) => key.name(),
            Self::Template => "template",
            Self::MaxApplications => "max-applications",
            Self::MaxApplicationsPerUser => "max-applications-per-user",
            Self::NodeLimitedAllocation => "effective-maximum-allocation",
            Self::AmLimit { .. } => "am-limit",
        }
    }

    /// The partition, if the setting has a value for each.
    pub(crate) fn label(&self) -> Option<&str> {
        match self {
            Self::AmLimit { label } => Some(label),
            _ => None,
        }
    }

    pub(crate) fn format_title(&self) -> String {
        match self {
            Self::QueueType => "type".into(),
            Self::Key(Key::AclSubmitApplications) => "submit ACL".into(),
            Self::Key(Key::AclAdministerQueue) => "administer ACL".into(),
            Self::Key(Key::UserWeight) => "user weights".into(),
            Self::Key(key) => key.name().into(),
            Self::Template => "template for auto-created leaves".into(),
            Self::MaxApplications => "maximum applications".into(),
            Self::MaxApplicationsPerUser => "maximum applications per user".into(),
            Self::NodeLimitedAllocation => "maximum allocation".into(),
            Self::AmLimit { label } => format!("AM limit{}", format_label_suffix(label)),
        }
    }

    /// Whether Hadoop computes the value from others, so that it changes along with them.
    pub(crate) fn is_derived(&self) -> bool {
        !matches!(self, Self::QueueType | Self::Key(_) | Self::Template)
    }
}

pub(crate) struct SettingsComparison<'a> {
    before: AnalysisSnapshot<'a>,
    after: AnalysisSnapshot<'a>,
    pairs: &'a QueueIdMapping,
    /// The settings that either side sets anywhere. All others have their defaults on both sides.
    settings: Vec<ComparedSetting>,
    /// By new queue id: whether a key differs at the queue or above it, or it has other ancestors.
    may_differ: IndexVec<QueueId, bool>,
}

impl<'a> SettingsComparison<'a> {
    pub(crate) fn new(
        before: AnalysisSnapshot<'a>,
        after: AnalysisSnapshot<'a>,
        pairs: &'a QueueIdMapping,
    ) -> Self {
        let old_tree = before.analysis.tree();
        let tree = after.analysis.tree();
        // A global key or a wildcard template can affect any queue.
        let has_global_change = read_non_queue_properties(before)
            != read_non_queue_properties(after)
            || before.analysis.totals.max_node_resource != after.analysis.totals.max_node_resource;
        let mut may_differ: IndexVec<QueueId, _> = index_vec![true; tree.queue_count()];
        for id in tree.ids() {
            let Some(old_id) = pairs.get_old_id(id) else {
                continue;
            };
            let parent = tree[id].parent;
            let inherits_change = parent.map_or(has_global_change, |parent| may_differ[parent]);
            let paired_parent = parent.and_then(|parent| pairs.get_old_id(parent));
            may_differ[id] = inherits_change
                || paired_parent != old_tree[old_id].parent
                || old_tree[old_id].kind != tree[id].kind
                || !read_queue_keys(before, old_id).eq(read_queue_keys(after, id));
        }
        Self {
            before,
            after,
            pairs,
            settings: list_configured_settings(before, after),
            may_differ,
        }
    }

    /// For an added queue, returns only its effective submit ACL.
    pub(crate) fn compare_queue(&self, new_id: QueueId) -> Vec<SettingDiff> {
        let Some(old_id) = self.pairs.get_old_id(new_id) else {
            let key = Key::AclSubmitApplications;
            let acl = EffectiveAcl::from_snapshot(self.after, new_id, key);
            return vec![SettingDiff {
                setting: ComparedSetting::Key(key),
                before: None,
                after: acl.describe_members(),
            }];
        };
        if !self.may_differ[new_id] {
            return Vec::new();
        }
        self.compare_settings(&self.settings, old_id, new_id)
    }

    /// `has_resource_change` is whether the effective resources differ at the queue or above it.
    pub(crate) fn compare_derived_limits(
        &self,
        new_id: QueueId,
        has_resource_change: bool,
    ) -> Vec<SettingDiff> {
        let Some(old_id) = self.pairs.get_old_id(new_id) else {
            return Vec::new();
        };
        let may_differ = has_resource_change || self.may_differ[new_id];
        if !may_differ || !self.after.analysis.tree()[new_id].is_leaf() {
            return Vec::new();
        }
        let mut limits = vec![
            ComparedSetting::MaxApplications,
            ComparedSetting::MaxApplicationsPerUser,
        ];
        // `compare_queue` already reports a change of the configured maximum allocation.
        let allocation = ComparedSetting::Key(Key::MaximumAllocation);
        if self.compare_setting(&allocation, old_id, new_id).is_none() {
            limits.push(ComparedSetting::NodeLimitedAllocation);
        }
        let old_partitions = &self.before.analysis.settings.queues[old_id].partitions;
        let new_partitions = &self.after.analysis.settings.queues[new_id].partitions;
        let labels: BTreeSet<_> = old_partitions
            .iter()
            .chain(new_partitions)
            .map(|capacities| capacities.label.as_str())
            .collect();
        for label in labels {
            limits.push(ComparedSetting::AmLimit {
                label: label.into(),
            });
        }
        self.compare_settings(&limits, old_id, new_id)
    }

    fn compare_settings(
        &self,
        settings: &[ComparedSetting],
        old_id: QueueId,
        new_id: QueueId,
    ) -> Vec<SettingDiff> {
        settings
            .iter()
            .filter_map(|setting| self.compare_setting(setting, old_id, new_id))
            .collect()
    }

    fn compare_setting(
        &self,
        setting: &ComparedSetting,
        old_id: QueueId,
        new_id: QueueId,
    ) -> Option<SettingDiff> {
        let before = format_setting(self.before, old_id, setting)?;
        let after = format_setting(self.after, new_id, setting)?;
        if before == after {
            return None;
        }
        Some(SettingDiff {
            setting: setting.clone(),
            before: Some(before),
            after,
        })
    }
}

pub(crate) fn compare_cluster_settings(
    before: AnalysisSnapshot,
    after: AnalysisSnapshot,
) -> Vec<SettingDiff> {
    let read_value = |side: AnalysisSnapshot, key: Key| match key {
        Key::AdminAcl => Acl::from_property(side.configuration, key.name()).to_property_value(),
        _ => side.configuration.is_enabled(key).to_string(),
    };
    let mut diffs = Vec::new();
    for key in [Key::AclsEnabled, Key::AdminAcl, Key::QueueMappingsOverride] {
        let old_value = read_value(before, key);
        let new_value = read_value(after, key);
        if old_value != new_value {
            diffs.push(SettingDiff {
                setting: ComparedSetting::Key(key),
                before: Some(old_value),
                after: new_value,
            });
        }
    }
    diffs
}

fn list_configured_settings(
    before: AnalysisSnapshot,
    after: AnalysisSnapshot,
) -> Vec<ComparedSetting> {
    let entries = before
        .configuration
        .iter_all_entries()
        .chain(after.configuration.iter_all_entries());
    let configured_keys: FxHashSet<_> = entries.filter_map(|entry| entry.key).collect();
    let mut settings = vec![ComparedSetting::QueueType];
    for &key in Key::ALL.iter() {
        if should_compare_key(key, &configured_keys) {
            settings.push(ComparedSetting::Key(key));
        }
    }
    settings.push(ComparedSetting::Template);
    settings
}

fn should_compare_key(key: Key, configured_keys: &FxHashSet<Key>) -> bool {
    match key {
        // The hierarchy and the partitions have their own comparisons.
        Key::Queues | Key::Capacity | Key::MaximumCapacity => return false,
        // These are part of `MaximumAllocation`.
        Key::MaximumAllocationMb | Key::MaximumAllocationVcores => return false,
        // These also depend on other keys.
        Key::MaximumAllocation | Key::AclSubmitApplications | Key::DefaultApplicationLifetime => {
            return true;
        }
        // The two ordering policy keys share one property name.
        Key::ParentOrderingPolicy => return configured_keys.contains(&Key::LeafOrderingPolicy),
        _ => {}
    }
    let info = key.info();
    if matches!(
        info.scope,
        KeyScope::Site | KeyScope::Global | KeyScope::AutoCreated
    ) {
        return false;
    }
    let is_set_globally = match info.fallback {
        KeyFallback::Global(global_key) => configured_keys.contains(&global_key),
        _ => false,
    };
    is_set_globally || configured_keys.contains(&key)
}

/// The names, without the queue path, and the values of the queue's own properties. Omits those
/// that have their own comparisons.
fn read_queue_keys(
    snapshot: AnalysisSnapshot<'_>,
    id: QueueId,
) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
    let path = &snapshot.analysis.tree()[id].path;
    snapshot
        .configuration
        .iter_queue_entries(path)
        .filter(|(entry, _)| {
            !matches!(
                entry.key,
                Some(Key::Queues | Key::Capacity | Key::MaximumCapacity)
            )
        })
        .map(|(entry, value)| (&entry.name[PREFIX.len() + path.len()..], value.text))
}

/// The values of the properties that belong to no queue, by full name.
fn read_non_queue_properties(snapshot: AnalysisSnapshot<'_>) -> BTreeMap<&str, Cow<'_, str>> {
    let orphan_paths = &snapshot.analysis.settings.orphan_paths;
    // Global properties have the empty queue path.
    let paths = orphan_paths
        .iter()
        .map(|(path, _)| path.as_str())
        .chain([""]);
    paths
        .flat_map(|path| snapshot.configuration.iter_queue_entries(path))
        .map(|(entry, value)| (entry.name.as_str(), value.text))
        .collect()
}
