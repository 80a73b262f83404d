//! Maps each command to the module that executes it. It writes no property values itself.

use super::capacity::{self, ConversionPrecision, RedistributionOptions};
use super::command::Command;
use super::editor::Editor;
use super::fix::apply_fix;
use super::queues::{self, RepairableError};
use super::{labels, resource_types, rules};
use crate::Result;
use crate::config::queue_tree::QueueId;
use crate::model::settings::CapacityValue;
use crate::resource::MEMORY;
use crate::resource::cluster::ClusterScenario;

impl Editor<'_> {
    /// On failure, the edits made so far stay in `changes` for the caller to revert.
    pub(crate) fn execute_command(&mut self, command: &Command) -> Result<()> {
        self.dispatch_command(command)?;
        if command.requires_valid_result() {
            self.validate_startup()?;
        }
        Ok(())
    }

    pub(super) fn execute_commands(&mut self, commands: &[Command]) -> Result<()> {
        for command in commands {
            self.execute_command(command)?;
        }
        Ok(())
    }

    fn dispatch_command(&mut self, command: &Command) -> Result<()> {
        match command {
            Command::Set { key, value } => self.set_property(key, value),
            Command::SetAll { keys, value } => {
                for key in keys {
                    self.set_property(key, value)?;
                }
                Ok(())
            }
            Command::Unset { key } => self.unset_property(key),
            Command::RenameKey { key, new_key } => self.rename_property(key, new_key),
            Command::MoveKey { key } => self.move_property_to_default_file(key),
            Command::RemoveShadowedValues { key } => self.remove_shadowed_values(key),
            Command::Repair { code, queue, label } => {
                let id = self.find_queue(queue)?;
                queues::repair_error(
                    self,
                    RepairableError {
                        code: *code,
                        id,
                        label,
                    },
                )
            }
            Command::Batch(commands) => self.execute_commands(commands),
            Command::Fix {
                commands,
                should_repair,
            } => apply_fix(self, commands, *should_repair).map(drop),
            Command::SetShare {
                queue,
                label,
                resource,
                share,
            } => capacity::set_share(self, queue, label, *resource, *share),
            Command::ConvertShare {
                queue,
                label,
                resource,
                capacity_mode,
            } => capacity::convert_share(self, queue, label, *resource, *capacity_mode),
            Command::SetGuarantee {
                queue,
                label,
                resource,
                amount,
            } => capacity::set_guarantee(self, self.find_queue(queue)?, label, *resource, *amount),
            Command::SetMaximum {
                queue,
                label,
                resource,
                amount,
            } => {
                let id = self.find_queue(queue)?;
                capacity::set_maximum(self, id, label, &[(*resource, *amount)])
            }
            Command::SetAccess {
                queue,
                label,
                is_allowed,
            } => labels::set_label_access(self, self.find_queue(queue)?, label, *is_allowed),
            Command::Resize {
                queue,
                label,
                resource,
                value,
                locked,
            } => {
                let id = self.find_queue(queue)?;
                let options = RedistributionOptions::from_locked_paths(locked);
                capacity::resize_queue(self, id, label, Some(*resource), *value, options)?;
                self.repair_absolute_resources(id, label)
            }
            Command::TransferCapacity {
                left,
                right,
                label,
                resource,
                fraction,
                is_fine_step,
            } => {
                let left = self.find_queue(left)?;
                let right = right
                    .as_ref()
                    .map(|path| self.find_queue(path))
                    .transpose()?;
                capacity::transfer_capacity(
                    self,
                    left,
                    right,
                    label,
                    *resource,
                    *fraction,
                    *is_fine_step,
                )?;
                self.repair_absolute_resources(left, label)
            }
            Command::Rebalance {
                parent,
                label,
                redistribution: mode,
                locked,
            } => self.rebalance_and_repair_children(
                parent,
                label,
                RedistributionOptions { mode, locked },
            ),
            Command::AddQueue { parent, request } => queues::add_queue(self, parent, request),
            Command::ListQueue { parent, name } => {
                queues::add_to_queue_list_if_absent(self, self.find_queue(parent)?, name)
            }
            Command::CloneQueue { queue, request } => queues::clone_queue(self, queue, request),
            Command::SplitQueue {
                queue,
                names,
                percent,
            } => queues::split_queue(self, queue, names, *percent),
            Command::RemoveQueue {
                queue,
                redistribution: mode,
                locked,
            } => queues::remove_queue(self, queue, RedistributionOptions { mode, locked }),
            Command::RestoreQueue { queue } => queues::restore_queue(self, queue),
            Command::RenameQueue { queue, name } => queues::rename_queue(self, queue, name),
            Command::MoveQueue { queue, parent } => queues::move_queue(self, queue, parent),
            Command::Convert {
                queue,
                capacity_mode,
            } => capacity::convert_subtree(self, queue, *capacity_mode, ConversionPrecision::Exact),
            Command::ConvertInexactly {
                queue,
                capacity_mode,
            } => {
                capacity::convert_subtree(self, queue, *capacity_mode, ConversionPrecision::Inexact)
            }
            Command::WithWorkloadUpdate(command) => {
                self.execute_command_with_workload_update(command)
            }
            Command::SetLegacyMode(is_enabled) => capacity::set_legacy_mode(self, *is_enabled),
            Command::SetCluster(cluster) => {
                self.set_clusters(|scenario| scenario.with_current(cluster.clone()))
            }
            Command::SetWorkload(workload) => self.set_workload(workload),
            Command::SetTestExpectation { index, expected } => {
                self.set_test_expectation(*index, expected)
            }
            Command::SetEnvironment(environment) => {
                self.set_environment(environment);
                Ok(())
            }
            Command::EditRules(edit) => rules::apply_rule_edit(self, edit),
            Command::CommitCluster => self.set_clusters(ClusterScenario::commit_what_if),
            Command::ResetCluster => self.set_clusters(ClusterScenario::discard_what_if),
            Command::AddResourceType { name } => resource_types::add_resource_type(self, name),
            Command::RenameResourceType { name, new_name } => {
                resource_types::rename_resource_type(self, name, new_name)
            }
            Command::RemoveResourceType { name } => {
                resource_types::remove_resource_type(self, name)
            }
            Command::SetTypeField { name, field, value } => {
                resource_types::set_type_field(self, name, *field, value)
            }
        }
    }

    fn execute_command_with_workload_update(&mut self, command: &Command) -> Result<()> {
        self.execute_command(command)?;
        let old_tree = self.analysis.tree();
        let new_tree = self.build_current_tree()?;
        let map_path = |path: &str| command.map_path(path);
        let workload = &self.draft.workloads.current;
        let updated = queues::update_queue_names(workload, old_tree, &new_tree, &map_path);
        self.set_workload(&updated)
    }

    fn rebalance_and_repair_children(
        &mut self,
        parent_path: &str,
        label: &str,
        options: RedistributionOptions,
    ) -> Result<()> {
        let parent = self.find_queue(parent_path)?;
        capacity::rebalance_children(self, parent, label, options)?;
        if let Some(child) = self.analysis.tree().iter_children(parent).next() {
            self.repair_absolute_resources(child, label)?;
        }
        Ok(())
    }

    /// An increased absolute resource may exceed a maximum, which is a startup error.
    fn repair_absolute_resources(&mut self, id: QueueId, label: &str) -> Result<()> {
        let share = self
            .analysis
            .settings
            .get_capacity_value_or_zero(id, label, MEMORY);
        if share.has_same_mode(CapacityValue::ABSOLUTE) {
            queues::repair_new_errors(self)?;
            self.validate_startup()?;
        }
        Ok(())
    }

    fn validate_startup(&mut self) -> Result<()> {
        let after = match self.draft.cached_analysis.take() {
            Some(analysis) => analysis,
            None => self.analyze_draft()?,
        };
        queues::validate_startup(self.analysis, &after)?;
        self.cache_analysis(after);
        Ok(())
    }
}
