//! Validates the children of each parent in legacy queue mode, as `setChildQueues` does: they use
//! one capacity mode, and their percentages add up to 100.

use crate::base::display::{format_label_suffix, format_list, format_percent};
use crate::config::keys::{Key, format_label_key};
use crate::config::queue_tree::{QueueId, QueueKind};
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::model::settings::{QueueCapacities, Settings};

/// Hadoop's tolerance for the sum of the children's fractions.
const PRECISION: f32 = 0.0005;

pub(super) fn validate_siblings(settings: &Settings, errors: &mut Vec<Diagnostic>) {
    if !settings.is_legacy_mode() {
        return;
    }
    for id in settings.tree.ids() {
        let validator = SiblingValidator {
            settings,
            parent: id,
            allows_zero_sum: settings.queues[id].allows_zero_sum,
        };
        errors.extend(validator.validate_label_modes());
        if !validator.should_validate_children() {
            continue;
        }
        if settings.version.checks_siblings_by_mode() {
            validator.validate_children_by_mode(validator.iter_children(), errors);
        } else {
            validator.validate_each_child(errors);
        }
    }
}

/// Validates one `parent` with the given order of `children` and value of `allows_zero_sum`.
pub(super) fn validate_children_in_order(
    settings: &Settings,
    parent: QueueId,
    allows_zero_sum: bool,
    children: impl Iterator<Item = QueueId>,
    errors: &mut Vec<Diagnostic>,
) {
    let validator = SiblingValidator {
        settings,
        parent,
        allows_zero_sum,
    };
    validator.validate_children_by_mode(children, errors);
}

struct SiblingValidator<'a> {
    settings: &'a Settings,
    parent: QueueId,
    allows_zero_sum: bool,
}

/// For each capacity mode that Hadoop detects among some queues, the first queue that uses it.
#[derive(Default)]
struct CapacityModeUsage {
    percent: Option<QueueId>,
    weight: Option<QueueId>,
    absolute: Option<QueueId>,
}

#[derive(Clone, Copy, PartialEq)]
enum LegacyCapacityMode {
    Percent,
    Weight,
    Absolute,
}

impl SiblingValidator<'_> {
    fn should_validate_children(&self) -> bool {
        let tree = &self.settings.tree;
        let is_exempt = match tree[self.parent].kind {
            QueueKind::Plan => self.settings.version.checks_siblings_by_mode(),
            // Hadoop does not compare the leaves that it creates from a `leaf-queue-template`.
            QueueKind::Managed => self
                .iter_children()
                .all(|child| tree[child].is_auto_created),
            _ => false,
        };
        tree.has_children(self.parent) && !is_exempt && !self.has_earlier_error()
    }

    /// Whether an invalid capacity or an empty name, which is reported already, affects the sums.
    fn has_earlier_error(&self) -> bool {
        let settings = self.settings;
        let has_invalid_capacity = |id: QueueId| {
            let partitions = &settings.queues[id].partitions;
            partitions.iter().any(|capacities| capacities.is_invalid)
        };
        self.iter_children()
            .chain([self.parent])
            .any(has_invalid_capacity)
            || self
                .iter_children()
                .any(|child| settings.tree[child].name().is_empty())
    }

    /// A queue other than root uses absolute resources on all of its partitions or on none.
    fn validate_label_modes(&self) -> Option<Diagnostic> {
        let (default, labeled) = self.parent_capacities().split_first()?;
        if self.parent == QueueId::ROOT || default.is_invalid {
            return None;
        }
        let is_absolute =
            |capacities: &QueueCapacities| capacities.is_absolute(self.settings.version);
        let mismatched = labeled.iter().find(|capacities| {
            !capacities.is_invalid && is_absolute(capacities) != is_absolute(default)
        })?;
        let absolute = if is_absolute(default) {
            default
        } else {
            mismatched
        };
        let relative = if is_absolute(default) {
            mismatched
        } else {
            default
        };
        let message = format!(
            "{} uses absolute resources{} but not{}.",
            self.get_path(self.parent),
            format_partition_suffix(&absolute.label),
            format_partition_suffix(&relative.label)
        );
        Some(self.build_error(
            DiagnosticCode::MixedModes,
            self.parent,
            &mismatched.label,
            message,
        ))
    }

    /// The checks of Hadoop 3.4 and later.
    fn validate_children_by_mode(
        &self,
        children: impl Iterator<Item = QueueId>,
        errors: &mut Vec<Diagnostic>,
    ) {
        let child_modes = self.collect_modes(children);
        let parent_modes = self.collect_modes([self.parent].into_iter());
        if let Some(error) = self.validate_modes(&child_modes, &parent_modes) {
            errors.push(error);
            return;
        }
        if child_modes.select_effective_mode() != LegacyCapacityMode::Percent {
            return;
        }
        let checks_zero_sum = parent_modes.select_effective_mode() == LegacyCapacityMode::Percent
            && !self.allows_zero_sum;
        for capacities in self.parent_capacities() {
            let sum = self.sum_child_capacities(&capacities.label);
            let differs_from_one = (1.0 - sum).abs() > PRECISION;
            let is_invalid = if !differs_from_one {
                checks_zero_sum && capacities.to_fraction() == 0.0
            } else if sum.abs() > PRECISION {
                true
            } else {
                checks_zero_sum && capacities.to_fraction().abs() > PRECISION
            };
            if is_invalid {
                errors.push(self.report_invalid_sum(capacities, sum));
            }
        }
    }

    fn validate_modes(
        &self,
        child_modes: &CapacityModeUsage,
        parent_modes: &CapacityModeUsage,
    ) -> Option<Diagnostic> {
        if let Some(error) = self.validate_single_mode(child_modes, "children") {
            return Some(error);
        }
        if self.parent == QueueId::ROOT {
            return None;
        }
        if let Some(error) = self.validate_single_mode(parent_modes, "partitions") {
            return Some(error);
        }
        let is_parent_absolute =
            parent_modes.select_effective_mode() == LegacyCapacityMode::Absolute;
        let are_children_absolute =
            child_modes.select_effective_mode() == LegacyCapacityMode::Absolute;
        if is_parent_absolute == are_children_absolute {
            return None;
        }
        let child = child_modes
            .absolute
            .unwrap_or_else(|| self.find_first_child());
        Some(self.report_parent_mode_mismatch(child, is_parent_absolute))
    }

    /// The checks of Hadoop 3.3.
    fn validate_each_child(&self, errors: &mut Vec<Diagnostic>) {
        let is_absolute = |id| self.settings.is_absolute(id);
        let is_parent_absolute = is_absolute(self.parent);
        // Hadoop 3.3 tests the queue's name here, not its path.
        let allows_mixed_modes = self.settings.tree[self.parent].name() == "root";
        if !allows_mixed_modes
            && let Some(child) = self
                .iter_children()
                .find(|&id| is_absolute(id) != is_parent_absolute)
        {
            errors.push(self.report_parent_mode_mismatch(child, is_parent_absolute));
            return;
        }
        let has_absolute_child = self.iter_children().any(is_absolute);
        for capacities in self.parent_capacities() {
            let sum = self.sum_child_capacities(&capacities.label);
            let is_invalid = if capacities.to_fraction() == 0.0 {
                sum > 0.0
            } else {
                capacities.to_fraction() > 0.0
                    && !has_absolute_child
                    && (1.0 - sum).abs() > PRECISION
            };
            if is_invalid {
                errors.push(self.report_invalid_sum(capacities, sum));
            }
        }
    }

    fn collect_modes(&self, ids: impl Iterator<Item = QueueId>) -> CapacityModeUsage {
        let mut modes = CapacityModeUsage::default();
        for id in ids {
            let queue = &self.settings.queues[id];
            for partition in self.parent_capacities() {
                let Some(capacities) = queue.find_partition(&partition.label) else {
                    continue;
                };
                if capacities.to_fraction() > 0.0 {
                    modes.percent.get_or_insert(id);
                }
                if capacities.weight.is_some() {
                    modes.weight.get_or_insert(id);
                }
                // An absolute queue resets Hadoop's percentage flag, so the order of `ids` matters.
                if capacities.is_absolute_among_siblings(self.settings.version) {
                    modes.absolute.get_or_insert(id);
                    modes.percent = None;
                }
            }
        }
        modes
    }

    /// `subject` says what `modes` were collected from: the parent's children or its partitions.
    fn validate_single_mode(&self, modes: &CapacityModeUsage, subject: &str) -> Option<Diagnostic> {
        let used_modes = [
            (modes.percent, "percentages"),
            (modes.weight, "weights"),
            (modes.absolute, "absolute resources"),
        ]
        .into_iter()
        .filter_map(|(id, mode_name)| Some((id?, mode_name)));
        if used_modes.clone().count() < 2 {
            return None;
        }
        let last_id = used_modes.clone().map(|(id, _)| id).max()?;
        let descriptions = used_modes.map(|(id, mode_name)| {
            if id == self.parent {
                mode_name.into()
            } else {
                format!("{mode_name} ({})", self.settings.tree[id].name())
            }
        });
        let message = format!(
            "The {subject} of {} mix {}, which legacy queue mode does not allow.",
            self.get_path(self.parent),
            format_list(descriptions)
        );
        Some(self.build_error(DiagnosticCode::MixedModes, last_id, "", message))
    }

    fn report_parent_mode_mismatch(&self, child: QueueId, is_parent_absolute: bool) -> Diagnostic {
        let absolute_id = if is_parent_absolute {
            self.parent
        } else {
            child
        };
        let relative_id = if is_parent_absolute {
            child
        } else {
            self.parent
        };
        let message = format!(
            "{} uses absolute resources and {} does not, but a parent and its children must match.",
            self.get_path(absolute_id),
            self.get_path(relative_id)
        );
        self.build_error(DiagnosticCode::MixedModes, child, "", message)
    }

    /// Sums as `float` in the order of the children, as Hadoop does.
    fn sum_child_capacities(&self, label: &str) -> f32 {
        let mut sum = 0.0;
        for child in self.iter_children() {
            if let Some(capacities) = self.settings.queues[child].find_partition(label) {
                sum += capacities.to_fraction();
            }
        }
        sum
    }

    /// `capacities` are those of the parent, on the partition where the children add up to `sum`.
    fn report_invalid_sum(&self, capacities: &QueueCapacities, sum: f32) -> Diagnostic {
        let label = &capacities.label;
        let expected = if capacities.to_fraction() == 0.0 {
            "0% while its own capacity is 0"
        } else {
            "100%"
        };
        let mut message = format!(
            "The children of {} add up to {}{}, but must add up to {expected}.",
            self.get_path(self.parent),
            format_percent(sum.into()),
            format_label_suffix(label)
        );
        let has_capacity = |child: QueueId| {
            let child_capacities = self.settings.queues[child].find_partition(label);
            child_capacities.is_some_and(|capacities| capacities.to_fraction() > 0.0)
        };
        let is_underassigned = label.is_empty() && sum < 1.0 && capacities.to_fraction() > 0.0;
        if is_underassigned && let Some(child) = self.iter_children().find(|&id| !has_capacity(id))
        {
            message += &format!(" {} has no capacity.", self.get_path(child));
            return self.build_error(DiagnosticCode::ChildrenSum, child, label, message);
        }
        let child = self
            .iter_children()
            .find(|&id| has_capacity(id))
            .unwrap_or_else(|| self.find_first_child());
        self.build_error(DiagnosticCode::ChildrenSum, child, label, message)
    }

    fn iter_children(&self) -> impl Iterator<Item = QueueId> {
        self.settings.tree.iter_children(self.parent)
    }

    fn find_first_child(&self) -> QueueId {
        self.iter_children()
            .next()
            .expect("only a queue with children is validated")
    }

    /// The parent's capacities, those of the default partition first.
    fn parent_capacities(&self) -> &[QueueCapacities] {
        &self.settings.queues[self.parent].partitions
    }

    fn get_path(&self, id: QueueId) -> &str {
        &self.settings.tree[id].path
    }

    /// An error of the parent that points to the `capacity` of `id` on `label`.
    fn build_error(
        &self,
        code: DiagnosticCode,
        id: QueueId,
        label: &str,
        message: String,
    ) -> Diagnostic {
        Diagnostic::new(code, message)
            .with_queue(self.parent)
            .with_key(format_label_key(self.get_path(id), label, Key::Capacity))
    }
}

impl CapacityModeUsage {
    fn select_effective_mode(&self) -> LegacyCapacityMode {
        if self.weight.is_some() {
            LegacyCapacityMode::Weight
        } else if self.absolute.is_some() {
            LegacyCapacityMode::Absolute
        } else {
            LegacyCapacityMode::Percent
        }
    }
}

fn format_partition_suffix(label: &str) -> String {
    if label.is_empty() {
        " on the default partition".into()
    } else {
        format_label_suffix(label)
    }
}
