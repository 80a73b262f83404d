//! Keeps the limits, label access and ACLs that queues inherited before a move. It changes no
//! capacity.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::MovePreserver;
use crate::Result;
use crate::config::keys::{Key, KeyFallback, format_queue_key, format_user_weight_key};
use crate::config::queue_tree::QueueId;
use crate::edit::editor::Editor;
use crate::edit::incremental_analysis::IncrementalAnalysis;
use crate::edit::labels;
use crate::model::diff::{
    AnalysisSnapshot, ComparedSetting, EffectiveAcl, SettingsComparison,
    compute_effective_lifetimes, compute_effective_max_parallel_apps,
    compute_effective_user_weights,
};
use crate::model::settings::{Acl, LabelAccess, QueueState, Settings, strip_scheduler_prefix};
use crate::resource::{MEMORY, VCORES};

/// The effective values of these keys depend on other keys, so they are written last.
const DEPENDENT_KEYS: [Key; 3] = [
    Key::AclSubmitApplications,
    Key::DefaultApplicationLifetime,
    Key::DefaultNodeLabelExpression,
];

impl MovePreserver<'_> {
    /// Works top-down, because a whole subtree inherits one explicit value.
    pub(super) fn preserve_settings(
        &self,
        editor: &mut Editor,
        analysis: &mut IncrementalAnalysis,
    ) -> Result<()> {
        let mut attempted = FxHashSet::default();
        loop {
            let current = analysis.update_analysis(editor)?;
            let tree = current.tree();
            let after = AnalysisSnapshot {
                configuration: editor.configuration(),
                analysis: current,
            };
            let comparison = SettingsComparison::new(self.before, after, self.id_mapping);
            let mut pending = Vec::new();
            // The new ancestors differ only where the moved queue needs them to.
            let is_ancestor =
                |id| id != self.new_id && tree.get_subtree_ids(id).contains(&self.new_id);
            for id in tree
                .ids()
                .filter(|&id| !is_ancestor(id) && self.id_mapping.get_old_id(id).is_some())
            {
                for diff in comparison.compare_queue(id) {
                    if let ComparedSetting::Key(key) = diff.setting
                        && !attempted.contains(&(id, key))
                    {
                        pending.push((id, key));
                    }
                }
            }
            let get_write_order =
                |&(id, key): &(QueueId, Key)| (tree[id].depth, DEPENDENT_KEYS.contains(&key));
            let Some(first) = pending.iter().map(get_write_order).min() else {
                return Ok(());
            };
            pending.retain(|entry| get_write_order(entry) == first);
            attempted.extend(pending.iter().copied());
            let write_pending = |editor: &mut Editor| {
                for &(id, key) in &pending {
                    self.pin_setting(editor, id, key)?;
                }
                Ok(())
            };
            analysis.try_edit(editor, write_pending)?;
        }
    }

    /// Writes the queue's old effective value, where an explicit one can restore it.
    fn pin_setting(&self, editor: &mut Editor, id: QueueId, key: Key) -> Result<()> {
        let Some(old_id) = self.id_mapping.get_old_id(id) else {
            return Ok(());
        };
        let current = editor.analysis;
        let old_settings = &*self.before.analysis.settings;
        let after = AnalysisSnapshot {
            configuration: editor.configuration(),
            analysis: current,
        };
        let path = &current.tree()[id].path;
        let name = format_queue_key(path, key);
        let value = match key {
            Key::MaximumAllocation => return self.pin_maximum_allocation(editor, old_id, id),
            Key::UserWeight => return self.pin_user_weights(editor, old_id, id),
            Key::AclSubmitApplications | Key::AclAdministerQueue => {
                let configured_acl = Acl::from_property(editor.configuration(), &name);
                let old = EffectiveAcl::from_snapshot(self.before, old_id, key);
                old.add_missing_members(
                    &EffectiveAcl::from_snapshot(after, id, key),
                    configured_acl,
                )
                .map(|acl| acl.to_property_value())
            }
            Key::MaxParallelApps => {
                let old = compute_effective_max_parallel_apps(self.before, old_id);
                (old < compute_effective_max_parallel_apps(after, id)).then(|| old.to_string())
            }
            Key::MaximumApplicationLifetime | Key::DefaultApplicationLifetime => {
                let lifetimes = compute_effective_lifetimes(old_settings, old_id);
                let is_maximum = key == Key::MaximumApplicationLifetime;
                let seconds = if is_maximum {
                    lifetimes.maximum
                } else {
                    lifetimes.default
                };
                Some(seconds.to_string())
            }
            // An explicit value is not inherited, so the move did not cause its difference.
            _ if editor.configuration().get_raw_value(&name).is_some() => None,
            Key::State if old_settings.resolve_state(old_id) == QueueState::Stopped => {
                Some("STOPPED".into())
            }
            Key::State => None,
            Key::AccessibleNodeLabels => self.compute_pinned_labels(&current.settings, old_id, id),
            Key::DefaultNodeLabelExpression => {
                let label = old_settings
                    .resolve_default_label(old_id)
                    .map_or("", |(_, label)| label);
                let is_accessible = current
                    .settings
                    .resolve_label_access(id)
                    .allows_label(label);
                is_accessible.then(|| labels::encode_label_list(label).into())
            }
            _ if key.info().fallback == KeyFallback::Parent => Some(
                old_settings
                    .get_string(self.before.configuration, old_id, key)
                    .into_owned(),
            ),
            _ => None,
        };
        match value {
            Some(value) => write_pinned_value(editor, &name, &value),
            None => Ok(()),
        }
    }

    /// The `accessible-node-labels` that revokes the labels which the move has added, if any.
    fn compute_pinned_labels(
        &self,
        settings: &Settings,
        old_id: QueueId,
        id: QueueId,
    ) -> Option<String> {
        let old_access = self.before.analysis.settings.resolve_label_access(old_id);
        let LabelAccess::Only(old_labels) = old_access else {
            return None;
        };
        let access = settings.resolve_label_access(id);
        let retained = access.filter_allowed_labels(old_labels);
        let list = retained.join(",");
        if *access == LabelAccess::Only(retained) {
            return None;
        }
        Some(labels::encode_label_list(&list).into())
    }

    fn pin_maximum_allocation(
        &self,
        editor: &mut Editor,
        old_id: QueueId,
        id: QueueId,
    ) -> Result<()> {
        let settings = &editor.analysis.settings;
        let path = &settings.tree[id].path;
        let old = self
            .before
            .analysis
            .settings
            .resolve_maximum_allocation(old_id);
        let new = settings.resolve_maximum_allocation(id);
        // Only `maximum-allocation` can set custom resource types.
        if old[VCORES + 1..] != new[VCORES + 1..] {
            let entries: Vec<_> = settings
                .types
                .iter_named_amounts(&old)
                .map(|(name, amount)| format!("{name}={amount}"))
                .collect();
            return write_pinned_value(
                editor,
                &format_queue_key(path, Key::MaximumAllocation),
                &entries.join(","),
            );
        }
        for (resource, key) in [
            (MEMORY, Key::MaximumAllocationMb),
            (VCORES, Key::MaximumAllocationVcores),
        ] {
            if old[resource] != new[resource] {
                write_pinned_value(
                    editor,
                    &format_queue_key(path, key),
                    &old[resource].to_string(),
                )?;
            }
        }
        Ok(())
    }

    fn pin_user_weights(&self, editor: &mut Editor, old_id: QueueId, id: QueueId) -> Result<()> {
        let settings = &editor.analysis.settings;
        let old = compute_effective_user_weights(&self.before.analysis.settings, old_id);
        let new = compute_effective_user_weights(settings, id);
        for user in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            if old.get(user) != new.get(user) {
                let name = format_user_weight_key(&settings.tree[id].path, user);
                write_pinned_value(editor, &name, &old.get(user).unwrap_or(&1.0).to_string())?;
            }
        }
        Ok(())
    }
}

fn write_pinned_value(editor: &mut Editor, name: &str, value: &str) -> Result<()> {
    editor.add_message(format!(
        "{} is now {value:?}, which keeps what the queue inherited.",
        strip_scheduler_prefix(name)
    ));
    editor.set_property(name, value)
}
