//! Builds the fixes of a diagnostic from its code, when the diagnostic is displayed.
//!
//! These fixes depend on more than the diagnostic's own property, so they are not cached. Returns
//! commands, and applies none.

mod child_capacities;
mod classes;
mod fix;
mod normalization;
mod placement;
mod queues;
mod resources;
mod values;

pub(crate) use fix::{Fix, FixableDiagnostic};
pub(super) use normalization::normalize_property_value;
pub(crate) use placement::prepare_sequential_rule_edits;
pub(super) use placement::{build_default_rule_fix, build_match_all_fix, build_remove_rule_fix};
pub(super) use queues::build_list_queue_fix;
pub(super) use resources::build_dominant_calculator_fix;

use super::LintContext;
use crate::config::keys::site::SCHEDULER_CLASS;
use crate::config::keys::{Key, PropertyAddress};
use crate::config::queue_tree::QueueId;
use crate::edit::Command;
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::model::location::FieldTarget;
use crate::model::settings::{LabelAccess, RESOURCE_MANAGER_PACKAGE};
use crate::model::validation::CAPACITY_SCHEDULER;

pub(super) fn build_fixes(diagnostic: &Diagnostic, context: LintContext) -> Vec<Fix> {
    let code = diagnostic.original_code.unwrap_or(diagnostic.code);
    if let Some(&FieldTarget::Rule(index)) = diagnostic.field.as_deref() {
        return placement::list_rule_fixes(context.analysis, index, code);
    }
    let Some(name) = diagnostic.key.as_deref() else {
        return Vec::new();
    };
    let address = PropertyAddress::parse(name);
    let mut builder = FixBuilder {
        context,
        diagnostic,
        code,
        name,
        key: address.key,
        label: address.label,
        fixes: Vec::new(),
    };
    // At most one of these has fixes for `code`.
    builder.add_value_fixes();
    builder.add_global_fixes();
    builder.add_resource_type_fixes();
    if let Some(id) = diagnostic.queue {
        builder.add_queue_fixes(id);
    }
    builder.fixes
}

/// Collects the fixes of one diagnostic, the recommended one first.
struct FixBuilder<'a> {
    context: LintContext<'a>,
    diagnostic: &'a Diagnostic,
    /// The code under which the diagnostic was first found.
    code: DiagnosticCode,
    /// The full name of the diagnostic's property, which `key` and `label` are parsed from.
    name: &'a str,
    key: Option<Key>,
    label: &'a str,
    fixes: Vec<Fix>,
}

impl FixBuilder<'_> {
    fn add_global_fixes(&mut self) {
        let version = self.context.analysis.settings.version;
        match self.code {
            DiagnosticCode::LabelsDisabled => {
                self.add_set_property_fix("Enable node labels", self.name, "true");
            }
            DiagnosticCode::MonitorPolicy => {
                self.add_set_property_fix("Disable the scheduler monitor", self.name, "false");
                let class = format!("{RESOURCE_MANAGER_PACKAGE}{CAPACITY_SCHEDULER}");
                self.add_set_property_fix("Use the Capacity Scheduler", SCHEDULER_CLASS, &class);
            }
            DiagnosticCode::MixedModes if Key::LegacyQueueMode.is_read_by(version) => {
                let name = Key::LegacyQueueMode.to_global_name();
                self.add_set_property_fix("Disable legacy queue mode", &name, "false");
            }
            DiagnosticCode::NoQueues => {
                self.fixes
                    .push(queues::build_initial_queues_fix(self.context));
            }
            DiagnosticCode::MappingSyntax => {
                let fix = placement::build_workflow_mappings_fix(self.context, self.name);
                self.fixes.extend(fix);
            }
            _ => {}
        }
    }

    fn add_resource_type_fixes(&mut self) {
        let context = self.context;
        match self.code {
            DiagnosticCode::CalculatorIgnoresTypes => {
                self.fixes.push(build_dominant_calculator_fix());
            }
            DiagnosticCode::ResourceType if self.key == Some(Key::ResourceTypes) => {
                self.fixes.push(resources::build_type_list_fix(context));
            }
            DiagnosticCode::ResourceType => {
                self.fixes
                    .extend(resources::build_undeclared_type_fix(context, self.name));
                self.add_remove_property_fix();
            }
            DiagnosticCode::UndeclaredType | DiagnosticCode::UndeclaredTypeInParent => {
                self.fixes
                    .extend(resources::build_undeclared_type_fix(context, self.name));
            }
            DiagnosticCode::AllocationRange => {
                if let Some(key) = self.key {
                    self.fixes
                        .extend(resources::build_allocation_range_fix(context, key));
                }
            }
            _ => {}
        }
    }

    fn add_queue_fixes(&mut self, id: QueueId) {
        let settings = &self.context.analysis.settings;
        match self.code {
            DiagnosticCode::RemovesRunningQueue => {
                let title = "Add state=STOPPED for the removed queue, if it has no applications";
                self.add_state_fix(title, "STOPPED");
            }
            DiagnosticCode::StartsUnderStopped | DiagnosticCode::StaysStopped => {
                self.add_state_fix("Set state to RUNNING", "RUNNING");
            }
            DiagnosticCode::RunningUnderStopped => {
                self.add_repair_fix("Inherit the parent's state", id)
            }
            DiagnosticCode::ChildrenSum => self.add_children_sum_fixes(id),
            DiagnosticCode::ChildrenExceedParent => {
                self.add_repair_fix("Scale the children to fit", id)
            }
            DiagnosticCode::CapacityAboveMaximum if settings.queues[id].template.is_empty() => {
                self.add_repair_fix("Raise the maximum", id);
            }
            DiagnosticCode::MaximumAboveParent => {
                self.add_repair_fix("Use the parent's maximum", id)
            }
            DiagnosticCode::LabelNotInParent => {
                self.add_parent_access_fix(id);
                self.add_repair_fix("Restrict to the parent's labels", id);
            }
            DiagnosticCode::LabelMissingInParent => {
                self.fixes.push(queues::build_ancestor_capacity_fix(
                    settings, id, self.label,
                ));
            }
            _ => {}
        }
    }

    fn add_parent_access_fix(&mut self, id: QueueId) {
        let settings = &self.context.analysis.settings;
        let Some(parent) = settings.tree[id].parent else {
            return;
        };
        let LabelAccess::Only(labels) = settings.resolve_label_access(id) else {
            return;
        };
        if labels.is_empty() {
            return;
        }
        let commands = labels.iter().map(|label| Command::SetAccess {
            queue: settings.tree[parent].path.to_string(),
            label: label.clone(),
            is_allowed: true,
        });
        self.fixes
            .push(Fix::new("Give the parent access", commands));
    }

    fn add_state_fix(&mut self, title: &'static str, state: &str) {
        let command = Command::SetAll {
            keys: self.diagnostic.state_keys.to_vec(),
            value: state.into(),
        };
        self.fixes.push(Fix::new(title, [command]));
    }

    fn add_repair_fix(&mut self, title: &'static str, id: QueueId) {
        let command = Command::Repair {
            code: self.code,
            queue: self.context.analysis.tree()[id].path.to_string(),
            label: self.label.into(),
        };
        self.fixes.push(Fix::new(title, [command]));
    }

    fn add_set_property_fix(&mut self, title: &'static str, name: &str, value: &str) {
        self.fixes.push(Fix::set_property(title, name, value));
    }

    /// Skips `capacity`, whose removal would leave the queue without resources.
    fn add_remove_property_fix(&mut self) {
        if self.key != Some(Key::Capacity) {
            self.fixes.push(Fix::remove_property(self.name));
        }
    }
}
