//! The settings, effective resources and validation diagnostics of a configuration on a cluster.
//!
//! Knows nothing of applications, edits or lint rules.

mod derivation;
mod disabled_labels;
mod limits;
mod partition_index;
mod resource_context;
#[cfg(test)]
mod tests;

pub use derivation::DerivationLine;
pub use partition_index::PartitionIndex;
pub(crate) use resource_context::ResourceContext;

use std::sync::Arc;

use arcstr::Substr;
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::assumption::{ErrorDependencies, list_variable_assumptions};
use super::capacity::{PartitionResources, StartupPartition};
use super::diagnostic::{Diagnostic, DiagnosticCode, Severity};
use super::placement_rules::PlacementRules;
use super::settings::Settings;
use super::{capacity, validation};
use crate::config::configuration::{Configuration, UnknownInput};
use crate::config::keys::{Key, PropertyAddress};
use crate::config::queue_tree::{QueueId, QueueTree};
use crate::resource::cluster::{Cluster, ClusterTotals};
use crate::{HadoopVersion, Result};

#[derive(Clone)]
pub struct Analysis {
    /// Shared between analyses of one configuration on different clusters.
    pub settings: Arc<Settings>,
    pub totals: ClusterTotals,
    pub rules: Arc<PlacementRules>,
    /// The default partition, the cluster's labels, then the labels that only keys name.
    pub partitions: IndexVec<PartitionIndex, PartitionResources>,
    variable_assumptions: Vec<Diagnostic>,
    structure_diagnostics: Vec<Diagnostic>,
    queue_diagnostics: Vec<Diagnostic>,
    partition_diagnostics: IndexVec<PartitionIndex, Vec<Diagnostic>>,
}

struct PartitionAnalysis {
    resources: PartitionResources,
    diagnostics: Vec<Diagnostic>,
}

impl Analysis {
    pub(crate) fn new(
        configuration: &Configuration,
        cluster: &Cluster,
        version: HadoopVersion,
    ) -> Result<Self> {
        let settings = Settings::from_configuration(configuration, version)?;
        Self::from_settings(Arc::new(settings), configuration, cluster)
    }

    /// `settings` must have been parsed from `configuration`.
    pub(crate) fn from_settings(
        settings: Arc<Settings>,
        configuration: &Configuration,
        cluster: &Cluster,
    ) -> Result<Self> {
        let labels_warning = cluster.find_labels_warning(configuration);
        let cluster = &*cluster.to_registered(configuration);
        let totals = ClusterTotals::from_cluster(
            cluster,
            &settings.types,
            &settings.globals.min_node_resource,
        );
        let labels = capacity::list_partition_labels(&settings, &totals)?;
        let mut partitions = IndexVec::with_capacity(labels.len());
        let mut partition_diagnostics = IndexVec::with_capacity(labels.len());
        for label in labels {
            let partition = analyze_partition(&settings, &totals, label);
            partitions.push(partition.resources);
            partition_diagnostics.push(partition.diagnostics);
        }
        let rules = Arc::new(PlacementRules::from_configuration(
            configuration,
            settings.version,
        ));
        let mut structure_diagnostics =
            validation::validate_structure(configuration, &settings, &rules);
        for &group_index in &totals.rejected_groups {
            structure_diagnostics.push(report_undersized_nodes(cluster, group_index, &settings));
        }
        structure_diagnostics.extend(labels_warning);
        let mut analysis = Self {
            variable_assumptions: Vec::new(),
            queue_diagnostics: validation::validate_queues(configuration, &settings),
            settings,
            totals,
            rules,
            partitions,
            structure_diagnostics,
            partition_diagnostics,
        };
        analysis.update_assumptions(configuration);
        Ok(analysis)
    }

    /// Updates the analysis after the properties `names` changed, by reparsing their queues and
    /// recomputing the affected partitions. Returns whether each partition was recomputed, or
    /// `None` if the analysis must be rebuilt.
    pub(crate) fn apply_property_changes(
        &mut self,
        configuration: &Configuration,
        names: &[Substr],
    ) -> Option<IndexVec<PartitionIndex, bool>> {
        let settings = Arc::make_mut(&mut self.settings);
        let mut stale: IndexVec<PartitionIndex, _> = index_vec![false; self.partitions.len()];
        for name in names {
            let address = PropertyAddress::parse(name);
            let id = settings.tree.find_queue_by_path(address.queue_path)?;
            let was_absolute = settings.is_absolute(id);
            if !settings.apply_property_change(configuration, name) {
                return None;
            }
            // The default partition determines the capacity mode of all partitions.
            let changes_mode = was_absolute != settings.is_absolute(id);
            let changes_capacity = !address.label.is_empty()
                || matches!(address.key, Some(Key::Capacity | Key::MaximumCapacity));
            for (is_stale, partition) in stale.iter_mut().zip(&self.partitions) {
                *is_stale |= changes_mode || (changes_capacity && partition.label == address.label);
            }
        }
        for index in stale.indices().filter(|&index| stale[index]) {
            let partition =
                analyze_partition(settings, &self.totals, &self.partitions[index].label);
            self.partitions[index] = partition.resources;
            self.partition_diagnostics[index] = partition.diagnostics;
        }
        self.queue_diagnostics = validation::validate_queues(configuration, settings);
        self.update_assumptions(configuration);
        Some(stale)
    }

    /// Lists the unknown variables, and marks the errors that an unknown could remove.
    fn update_assumptions(&mut self, configuration: &Configuration) {
        let tree = &self.settings.tree;
        self.variable_assumptions = list_variable_assumptions(configuration, tree);
        let dependencies = ErrorDependencies::new(configuration, tree, &self.variable_assumptions);
        for diagnostic in self
            .partition_diagnostics
            .iter_mut()
            .chain([&mut self.structure_diagnostics, &mut self.queue_diagnostics])
            .flatten()
        {
            dependencies.attach_unknown_input(diagnostic, configuration, tree);
        }
    }

    /// A copy that shares no settings, so that patching the original need not copy them.
    pub(crate) fn deep_clone(&self) -> Self {
        Self {
            settings: Arc::new(Settings::clone(&self.settings)),
            ..self.clone()
        }
    }

    /// Recomputes the effective resources after queues were auto-created. Clears the diagnostics,
    /// which describe the files.
    pub(crate) fn update_after_auto_creation(&mut self) {
        for partition in &mut self.partitions {
            let startup = StartupPartition::new(&self.settings, &partition.label);
            *partition = capacity::compute_partition_resources(&startup, &self.totals);
        }
        self.structure_diagnostics.clear();
        self.queue_diagnostics.clear();
        for diagnostics in &mut self.partition_diagnostics {
            diagnostics.clear();
        }
    }

    pub fn tree(&self) -> &QueueTree {
        &self.settings.tree
    }

    pub fn default_partition(&self) -> &PartitionResources {
        &self.partitions[PartitionIndex::DEFAULT]
    }

    pub fn find_partition(&self, label: &str) -> Option<&PartitionResources> {
        self.partitions
            .iter()
            .find(|partition| partition.label == label)
    }

    /// `None` also for a partition that has no resources.
    pub(crate) fn find_partition_with_nodes(&self, label: &str) -> Option<&PartitionResources> {
        self.find_partition(label)
            .filter(|partition| !partition.total.is_zero())
    }

    /// Looks up an effective minimum by names instead of indexes, so that two analyses can be
    /// compared.
    pub fn get_effective_min(&self, path: &str, label: &str, type_name: &str) -> Option<i64> {
        let partition = self.find_partition(label)?;
        let id = self.tree().find_queue_by_path(path)?;
        let resource_index = self.settings.types.find_index(type_name)?;
        Some(partition.get_effective_min(id)[resource_index])
    }

    /// The first unknown variable in the value of a property whose name satisfies `is_relevant`.
    pub(crate) fn find_unknown_variable(
        &self,
        is_relevant: impl Fn(&str) -> bool,
    ) -> Option<&UnknownInput> {
        let mut assumptions = self.variable_assumptions.iter();
        let found =
            assumptions.find(|assumption| assumption.key.as_deref().is_some_and(&is_relevant))?;
        found.unknown.as_deref()
    }

    pub(crate) fn iter_diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        let partition_diagnostics = self.partition_diagnostics.iter().flatten();
        let diagnostics = self
            .variable_assumptions
            .iter()
            .chain(&self.structure_diagnostics)
            .chain(&self.queue_diagnostics)
            .chain(partition_diagnostics);
        let origin = self.settings.origin.as_deref();
        diagnostics.filter(move |diagnostic| {
            origin.is_none_or(|origin| !origin.inference_errors.contains(&diagnostic.message))
        })
    }

    /// The startup errors, including those that an unknown input could remove.
    pub fn iter_errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.iter_diagnostics()
            .filter(|diagnostic| diagnostic.code.severity() == Severity::Error)
    }

    /// The sum of the percentages of `id` and its siblings, if Hadoop rejects that sum.
    pub fn find_invalid_capacity_sum(&self, id: QueueId, label: &str) -> Option<f64> {
        let parent = self.tree()[id].parent?;
        let is_sum_error = |diagnostic: &Diagnostic| {
            diagnostic.code == DiagnosticCode::ChildrenSum
                && diagnostic.queue == Some(parent)
                && diagnostic
                    .key
                    .as_deref()
                    .is_some_and(|key| PropertyAddress::parse(key).label == label)
        };
        if !self.queue_diagnostics.iter().any(is_sum_error) {
            return None;
        }
        let percentages = self
            .tree()
            .iter_children(parent)
            .filter_map(|child| self.settings.queues[child].find_partition(label))
            .map(|capacities| f64::from(capacities.percent));
        Some(percentages.sum())
    }

    pub fn count_diagnostics(&self, severity: Severity) -> usize {
        self.iter_diagnostics()
            .filter(|diagnostic| diagnostic.code.severity() == severity)
            .count()
    }

    /// The startup errors that `before` did not have.
    pub(crate) fn list_new_errors<'a>(
        &'a self,
        before: &'a Self,
    ) -> impl Iterator<Item = &'a Diagnostic> {
        // A move changes a queue's path, but not its name.
        let get_identity = |analysis: &'a Self, diagnostic: &'a Diagnostic| {
            let PropertyAddress { label, key, .. } =
                PropertyAddress::parse(diagnostic.key.as_deref().unwrap_or_default());
            (
                diagnostic.code,
                diagnostic.queue.map(|id| analysis.tree()[id].name()),
                label,
                key,
            )
        };
        let previous_errors: FxHashSet<_> = before
            .iter_diagnostics()
            .map(|diagnostic| get_identity(before, diagnostic))
            .collect();
        self.iter_errors()
            .filter(move |diagnostic| !previous_errors.contains(&get_identity(self, diagnostic)))
    }

    /// Whether a ResourceManager starts on these files, if the assumptions hold.
    pub fn can_start(&self) -> bool {
        !self.iter_diagnostics().any(Diagnostic::is_confirmed_error)
    }

    /// Whether there is no error at all, confirmed or not. Otherwise the effective resources are
    /// provisional.
    pub(crate) fn is_error_free(&self) -> bool {
        self.iter_errors().next().is_none()
    }
}

fn analyze_partition(
    settings: &Settings,
    totals: &ClusterTotals,
    label: &str,
) -> PartitionAnalysis {
    let startup = StartupPartition::new(settings, label);
    PartitionAnalysis {
        resources: capacity::compute_partition_resources(&startup, totals),
        diagnostics: validation::validate_partition(&startup),
    }
}

fn report_undersized_nodes(
    cluster: &Cluster,
    group_index: usize,
    settings: &Settings,
) -> Diagnostic {
    let message = format!(
        "The nodes of {} are not counted: the ResourceManager rejects a node with less than the \
         minimum allocation, {}.",
        cluster.format_group_name(group_index),
        settings
            .types
            .format_resource(&settings.globals.min_node_resource)
    );
    Diagnostic::new(DiagnosticCode::NodesTooSmall, message)
        .with_key(Key::MinimumAllocationMb.name())
}
