//! Changes between two configurations that a refresh rejects, or applies differently from a
//! restart.

use std::collections::BTreeSet;

use crate::config::configuration::Configuration;
use crate::config::keys::{Key, format_queue_key};
use crate::config::queue_tree::{QueueId, QueueKind};
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::model::diff::AnalysisDiff;
use crate::model::settings::{QueueState, Settings};
use crate::resource::MEMORY;

const DRAIN_ADVICE: &str =
    "Stop it in a first refresh, let its applications finish, and then make this change";

pub(super) struct TransitionValidator<'a> {
    /// The new configuration.
    configuration: &'a Configuration,
    old: &'a Settings,
    new: &'a Settings,
    diff: &'a AnalysisDiff<'a>,
}

impl<'a> TransitionValidator<'a> {
    pub(crate) fn new(configuration: &'a Configuration, diff: &'a AnalysisDiff<'a>) -> Self {
        Self {
            configuration,
            old: &diff.before.settings,
            new: &diff.after.settings,
            diff,
        }
    }

    pub(crate) fn check_transitions(&self, diagnostics: &mut Vec<Diagnostic>) {
        self.check_removals(diagnostics);
        for (old_id, new_id) in self.diff.iter_common_queues() {
            diagnostics.extend(self.check_queue_type(old_id, new_id));
        }
        self.check_maximum_allocations(diagnostics);
        self.check_queue_states(diagnostics);
        diagnostics.extend(self.check_calculator());
        diagnostics.extend(self.check_queue_mode());
    }

    fn check_removals(&self, diagnostics: &mut Vec<Diagnostic>) {
        let is_paired = |old_id| self.diff.pairs.get_new_id(old_id).is_some();
        for old_id in self.old.tree.ids() {
            if !is_paired(old_id) && self.old.tree[old_id].parent.is_some_and(is_paired) {
                diagnostics.extend(self.check_removed_subtree(old_id));
            }
        }
    }

    fn check_removed_subtree(&self, subtree_root: QueueId) -> Option<Diagnostic> {
        let old_tree = &self.old.tree;
        let running_ids: Vec<_> = old_tree
            .get_subtree_ids(subtree_root)
            .filter(|&old_id| self.blocks_removal(old_id))
            .collect();
        let message = format!(
            "{} is RUNNING in the old configuration, so one refresh cannot remove, rename or move \
             it. {DRAIN_ADVICE}.",
            old_tree[*running_ids.first()?].path
        );
        let path = &old_tree[subtree_root].path;
        let parent = self
            .new
            .tree
            .find_nearest_queue(path)
            .expect("both trees have root");
        let state_keys = running_ids
            .iter()
            .map(|&old_id| format_queue_key(&old_tree[old_id].path, Key::State));
        let diagnostic = Diagnostic::new(DiagnosticCode::RemovesRunningQueue, message)
            .with_queue(parent)
            .with_key(format_queue_key(&self.new.tree[parent].path, Key::Queues))
            .with_display_name(path)
            .with_state_keys(state_keys);
        Some(diagnostic)
    }

    fn blocks_removal(&self, old_id: QueueId) -> bool {
        let queue = &self.old.tree[old_id];
        queue.kind != QueueKind::Reservation
            && !queue.is_auto_created
            && self.diff.find_new_queue(old_id).is_none()
            && self.old.resolve_state(old_id) == QueueState::Running
            && !self.is_marked_stopped(&queue.path)
    }

    /// For a removed queue, Hadoop accepts only the exact value `STOPPED`.
    fn is_marked_stopped(&self, path: &str) -> bool {
        let state = self.configuration.get(&format_queue_key(path, Key::State));
        state.as_deref() == Some("STOPPED")
    }

    fn check_queue_type(&self, old_id: QueueId, new_id: QueueId) -> Option<Diagnostic> {
        use QueueKind::{Leaf, Managed, Parent, Plan};
        let require_restart = |key, change: &str| {
            let cause = format!("cannot {change} without a restart");
            Some(self.build_diagnostic(DiagnosticCode::ChangesParentKind, new_id, key, &cause))
        };
        match (self.old.tree[old_id].kind, self.new.tree[new_id].kind) {
            (Leaf, Parent | Managed | Plan) => self.check_leaf_conversion(old_id, new_id),
            (Parent | Plan, Managed) => {
                require_restart(Key::AutoCreateChildQueue, "enable auto-create-child-queue")
            }
            (Managed, Leaf | Parent | Plan) => {
                require_restart(Key::AutoCreateChildQueue, "disable auto-create-child-queue")
            }
            (Plan, Parent) => require_restart(
                Key::Reservable,
                "change from a reservable queue to a parent",
            ),
            _ => None,
        }
    }

    fn check_leaf_conversion(&self, old_id: QueueId, new_id: QueueId) -> Option<Diagnostic> {
        if self.old.resolve_state(old_id) != QueueState::Running {
            return None;
        }
        let is_stopped = if self.new.version.converts_leaf_by_inherited_state() {
            self.new.resolve_state(new_id) == QueueState::Stopped
        } else {
            self.is_marked_stopped(&self.new.tree[new_id].path)
        };
        if is_stopped {
            return None;
        }
        let cause =
            format!("is a running leaf, so one refresh cannot make it a parent. {DRAIN_ADVICE}");
        Some(self.build_diagnostic(
            DiagnosticCode::SplitsRunningQueue,
            new_id,
            Key::Queues,
            &cause,
        ))
    }

    fn check_maximum_allocations(&self, diagnostics: &mut Vec<Diagnostic>) {
        let Self { old, new, diff, .. } = *self;
        let is_unchanged = old.globals.maximum_allocation == new.globals.maximum_allocation
            && diff.iter_common_queues().all(|(old_id, new_id)| {
                old.queues[old_id].allocation_limit == new.queues[new_id].allocation_limit
            });
        if is_unchanged || old.types.len() != new.types.len() {
            return;
        }
        // Hadoop checks only leaves. Each is reported at the topmost queue that it inherits the
        // decrease from.
        let mut source_ids = BTreeSet::new();
        for id in new.tree.ids() {
            if new.tree[id].kind == QueueKind::Leaf && diff.find_retained_queue(id).is_some() {
                let ancestors = new.tree.iter_ancestors(id);
                source_ids.extend(
                    ancestors
                        .take_while(|&id| self.is_allocation_decreased(id))
                        .last(),
                );
            }
        }
        diagnostics.extend(
            source_ids
                .into_iter()
                .map(|id| self.report_decreased_allocation(id)),
        );
    }

    fn is_allocation_decreased(&self, new_id: QueueId) -> bool {
        let Some(old_id) = self.diff.pairs.get_old_id(new_id) else {
            return false;
        };
        let old_allocation = self.old.resolve_maximum_allocation(old_id);
        !old_allocation.fits_in(&self.new.resolve_maximum_allocation(new_id))
    }

    fn report_decreased_allocation(&self, new_id: QueueId) -> Diagnostic {
        let old_id = self
            .diff
            .pairs
            .get_old_id(new_id)
            .expect("only a queue in both trees can decrease");
        let old_allocation = self.old.resolve_maximum_allocation(old_id);
        let new_allocation = self.new.resolve_maximum_allocation(new_id);
        let cause = format!(
            "would have a maximum allocation of {} instead of {}. Only a restart can lower it",
            self.new.types.format_resource(&new_allocation),
            self.new.types.format_resource(&old_allocation)
        );
        let limit = &self.new.queues[new_id].allocation_limit;
        let key = if limit.resource.is_some() {
            Key::MaximumAllocation
        } else if limit.memory_mb.is_none() && limit.vcores.is_some() {
            Key::MaximumAllocationVcores
        } else {
            Key::MaximumAllocationMb
        };
        let diagnostic =
            self.build_diagnostic(DiagnosticCode::ShrinksAllocation, new_id, key, &cause);

        let is_cluster_limit =
            new_id == QueueId::ROOT && *limit == self.old.queues[QueueId::ROOT].allocation_limit;
        if !is_cluster_limit {
            return diagnostic;
        }
        let cluster_key = if new_allocation[MEMORY] < old_allocation[MEMORY] {
            Key::ClusterMaximumAllocationMb
        } else {
            Key::ClusterMaximumAllocationVcores
        };
        diagnostic.with_key(cluster_key.name())
    }

    /// A refresh starts a stopped queue only if the queue's own `state` is RUNNING.
    fn check_queue_states(&self, diagnostics: &mut Vec<Diagnostic>) {
        let mut old_queues = self.old.queues.iter();
        if !old_queues.any(|queue| queue.state == Some(QueueState::Stopped)) {
            return;
        }
        let tree = &self.new.tree;
        let stays_stopped = |id| self.diff.is_stopped_after_refresh(id);
        for id in tree.ids() {
            if stays_stopped(id) && !tree.iter_ancestors(id).skip(1).any(stays_stopped) {
                diagnostics.push(self.report_stopped_subtree(id));
            }
        }
    }

    fn report_stopped_subtree(&self, subtree_root: QueueId) -> Diagnostic {
        let tree = &self.new.tree;
        let stays_stopped = |id| self.diff.is_stopped_after_refresh(id);
        let started_descendant = tree
            .get_subtree_ids(subtree_root)
            .find(|&id| self.diff.is_started_by_restart(id) && !stays_stopped(id));
        let diagnostic = if let Some(descendant) = started_descendant {
            let cause = format!(
                "stays stopped after a refresh, so {} cannot start",
                tree[descendant].path
            );
            self.build_diagnostic(
                DiagnosticCode::StartsUnderStopped,
                subtree_root,
                Key::State,
                &cause,
            )
        } else {
            let cause = "would run after a restart, but stays stopped after a refresh unless its \
                         state is set to RUNNING";
            self.build_diagnostic(
                DiagnosticCode::StaysStopped,
                subtree_root,
                Key::State,
                cause,
            )
        };
        let state_keys = tree
            .get_subtree_ids(subtree_root)
            .filter(|&id| stays_stopped(id))
            .map(|id| format_queue_key(&tree[id].path, Key::State));
        diagnostic.with_state_keys(state_keys)
    }

    fn check_calculator(&self) -> Option<Diagnostic> {
        if self.old.globals.calculator == self.new.globals.calculator {
            return None;
        }
        let message =
            "A refresh keeps the running resource-calculator. The new one requires a restart.";
        let diagnostic = Diagnostic::new(DiagnosticCode::CalculatorNeedsRestart, message);
        Some(diagnostic.with_key(Key::ResourceCalculator.to_global_name()))
    }

    /// Hadoop derives absolute capacities in the queue mode that it started in, even after a
    /// refresh.
    fn check_queue_mode(&self) -> Option<Diagnostic> {
        if !self.old.is_legacy_mode() || self.new.is_legacy_mode() {
            return None;
        }
        let message = "A refresh that leaves legacy queue mode keeps the legacy application \
                       limits, which are 0 for a queue with a weight or a vector. The new mode \
                       requires a restart.";
        let diagnostic = Diagnostic::new(DiagnosticCode::StaleShare, message);
        Some(diagnostic.with_key(Key::LegacyQueueMode.to_global_name()))
    }

    /// `cause` continues the sentence after the path of `new_id`.
    fn build_diagnostic(
        &self,
        code: DiagnosticCode,
        new_id: QueueId,
        key: Key,
        cause: &str,
    ) -> Diagnostic {
        let path = &self.new.tree[new_id].path;
        Diagnostic::new(code, format!("{path} {cause}."))
            .with_queue(new_id)
            .with_key(format_queue_key(path, key))
    }
}
