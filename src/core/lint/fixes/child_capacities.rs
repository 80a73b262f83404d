//! Fixes for sibling percentages that do not add up to 100.

use super::{Fix, FixBuilder, queues};
use crate::config::queue_tree::QueueId;
use crate::edit::{Command, RedistributionMode};
use crate::model::settings::CapacityValue;
use crate::resource::MEMORY;

const NORMALIZE_TITLE: &str = "Normalize the capacities";

impl FixBuilder<'_> {
    pub(super) fn add_children_sum_fixes(&mut self, parent: QueueId) {
        let settings = &self.context.analysis.settings;
        let tree = &settings.tree;
        if tree.has_duplicates() || (parent != QueueId::ROOT && settings.is_absolute(parent)) {
            return;
        }
        let sum: f64 = tree
            .iter_children(parent)
            .map(|child| self.get_capacity(child).value())
            .sum();
        self.fixes.extend(queues::build_missing_children_fix(
            self.context,
            parent,
            self.label,
            sum,
        ));

        if self.has_zero_percent(parent) {
            self.add_repair_fix(NORMALIZE_TITLE, parent);
            return;
        }
        self.add_rebalance_fix(NORMALIZE_TITLE, parent, RedistributionMode::Proportional);
        if let Some(child) = self.find_adjustable_child(parent, sum) {
            let redistribution = RedistributionMode::SingleSibling(tree[child].path.to_string());
            self.add_rebalance_fix("Adjust the largest child", parent, redistribution);
        }
    }

    /// The largest child of `parent`, if changing only its percentage can bring `sum` to 100.
    fn find_adjustable_child(&self, parent: QueueId, sum: f64) -> Option<QueueId> {
        let tree = self.context.analysis.tree();
        let is_percent = |id| self.get_capacity(id).has_same_mode(CapacityValue::PERCENT);
        if !tree.iter_children(parent).all(is_percent) {
            return None;
        }
        let get_percent = |id| self.get_capacity(id).value();
        let largest = tree
            .iter_children(parent)
            .max_by(|&left, &right| get_percent(left).total_cmp(&get_percent(right)))?;
        let sum_of_others = sum - get_percent(largest);
        (sum_of_others > 0.0 && sum_of_others <= 100.0).then_some(largest)
    }

    fn add_rebalance_fix(
        &mut self,
        title: &'static str,
        parent: QueueId,
        redistribution: RedistributionMode,
    ) {
        let command = Command::Rebalance {
            parent: self.context.analysis.tree()[parent].path.to_string(),
            label: self.label.into(),
            redistribution,
            locked: Vec::new(),
        };
        self.fixes.push(Fix::new(title, [command]));
    }

    fn has_zero_percent(&self, id: QueueId) -> bool {
        self.get_capacity(id) == CapacityValue::Percent(0.0)
    }

    fn get_capacity(&self, id: QueueId) -> CapacityValue {
        let settings = &self.context.analysis.settings;
        settings.get_capacity_value(id, self.label, MEMORY)
    }
}
