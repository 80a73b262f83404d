//! Decides which validation errors an unknown input could resolve.

use rustc_hash::FxHashMap;

use crate::config::configuration::{Configuration, FileId, UnknownInput, UnknownInputKind};
use crate::config::keys::{Key, PropertyAddress};
use crate::config::queue_tree::{QueueId, QueueTree};
use crate::model::diagnostic::DiagnosticCode::*;
use crate::model::diagnostic::{Diagnostic, DiagnosticCode, Severity};

// The errors that compare several properties or report a missing one. Any other error depends only
// on the value of its own property.
const CAPACITY_CODES: &[DiagnosticCode] = &[
    ChildrenSum,
    MixedModes,
    ChildrenExceedParent,
    CapacityAboveMaximum,
    MaximumAboveParent,
    LabelMissingInParent,
    Template,
];
const MAXIMUM_CODES: &[DiagnosticCode] = &[CapacityAboveMaximum, MaximumAboveParent, Template];
const STRUCTURE_CODES: &[DiagnosticCode] = &[NoQueues, ReservableParent, MappingTarget];
const ALLOCATION_CODES: &[DiagnosticCode] = &[AllocationRange, AllocationAboveCluster];
const RESOURCE_TYPE_CODES: &[DiagnosticCode] =
    &[ResourceType, CalculatorIgnoresTypes, UndeclaredTypeInParent];
const LABEL_CODES: &[DiagnosticCode] = &[LabelNotInParent, DefaultLabel, Template];

/// An index from errors to the unknown inputs that could resolve them.
#[derive(Default)]
pub(crate) struct ErrorDependencies {
    /// By property name, for any error on that property.
    by_property: FxHashMap<String, UnknownInput>,
    by_scope: FxHashMap<(DependencyScope, DiagnosticCode), UnknownInput>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum DependencyScope {
    Global,
    Subtree(QueueId),
    Queue(QueueId),
}

impl ErrorDependencies {
    /// `variable_assumptions` are the warnings of
    /// [`list_variable_assumptions`](super::list_variable_assumptions).
    pub(crate) fn new(
        configuration: &Configuration,
        tree: &QueueTree,
        variable_assumptions: &[Diagnostic],
    ) -> Self {
        let mut dependencies = Self::default();
        for assumption in variable_assumptions {
            if let Some(name) = &assumption.key
                && let Some(unknown) = &assumption.unknown
            {
                dependencies.add_variable(tree, name, assumption.queue, unknown);
            }
        }
        if configuration.environment().is_complete {
            return dependencies;
        }
        for include in configuration.missing_includes() {
            let unknown = UnknownInput::new(UnknownInputKind::File, &include.href);
            dependencies.add_dependency(
                DependencyScope::Global,
                &[ALLOCATION_CODES, RESOURCE_TYPE_CODES],
                &unknown,
            );
            if include.location.root_file == FileId::SCHEDULER {
                dependencies.add_dependency(
                    DependencyScope::Global,
                    &[CAPACITY_CODES, STRUCTURE_CODES, LABEL_CODES],
                    &unknown,
                );
            }
        }
        dependencies
    }

    /// Sets `diagnostic.unknown`, if it is an error that an unknown input could resolve.
    pub(crate) fn attach_unknown_input(
        &self,
        diagnostic: &mut Diagnostic,
        configuration: &Configuration,
        tree: &QueueTree,
    ) {
        if diagnostic.code.severity() != Severity::Error {
            return;
        }
        diagnostic.unknown = self
            .find_unknown_input(diagnostic, tree)
            .cloned()
            .map(Box::new);
        let environment = configuration.environment();
        let is_site_file_unknown =
            !environment.is_complete && !environment.has_configuration_directory;
        if diagnostic.unknown.is_none() && diagnostic.assumed_key.is_some() && is_site_file_unknown
        {
            let unknown = UnknownInput::new(UnknownInputKind::File, FileId::SITE.default_name());
            diagnostic.unknown = Some(Box::new(unknown));
        }
    }

    /// Searches from the narrowest scope to the widest.
    fn find_unknown_input(&self, error: &Diagnostic, tree: &QueueTree) -> Option<&UnknownInput> {
        if self.by_property.is_empty() && self.by_scope.is_empty() {
            return None;
        }
        if let Some(name) = &error.key
            && let Some(unknown) = self.by_property.get(name)
        {
            return Some(unknown);
        }
        let find_in_scope = |scope| self.by_scope.get(&(scope, error.code));
        if let Some(id) = error.queue {
            let subtrees = tree.iter_ancestors(id).map(DependencyScope::Subtree);
            let mut scopes = [DependencyScope::Queue(id)].into_iter().chain(subtrees);
            if let Some(unknown) = scopes.find_map(find_in_scope) {
                return Some(unknown);
            }
        }
        find_in_scope(DependencyScope::Global)
    }

    /// Records the errors that depend on the property `name`, whose value contains `unknown`.
    fn add_variable(
        &mut self,
        tree: &QueueTree,
        name: &str,
        queue: Option<QueueId>,
        unknown: &UnknownInput,
    ) {
        self.by_property.insert(name.into(), unknown.clone());
        let scope = queue.map_or(DependencyScope::Global, DependencyScope::Subtree);
        let codes: &[&[DiagnosticCode]] = match PropertyAddress::parse(name).key {
            Some(Key::Capacity) => {
                if let Some(parent) = queue.and_then(|id| tree[id].parent) {
                    self.add_dependency(DependencyScope::Queue(parent), &[CAPACITY_CODES], unknown);
                }
                &[CAPACITY_CODES]
            }
            Some(key) if key.affects_tree_structure() => {
                self.add_dependency(DependencyScope::Global, &[&[MappingTarget]], unknown);
                &[CAPACITY_CODES, STRUCTURE_CODES]
            }
            Some(Key::MaximumCapacity) => &[MAXIMUM_CODES],
            Some(Key::LegacyQueueMode | Key::AllowZeroCapacitySum) => {
                &[CAPACITY_CODES, &[WeightAsMaximum, UndeclaredTypeInParent]]
            }
            Some(Key::ResourceCalculator) => &[&[CalculatorIgnoresTypes]],
            Some(Key::AccessibleNodeLabels | Key::DefaultNodeLabelExpression) => &[LABEL_CODES],
            Some(Key::State) => &[&[RunningUnderStopped]],
            Some(Key::MaximumApplicationLifetime | Key::DefaultApplicationLifetime) => {
                &[&[Lifetime]]
            }
            Some(Key::MinimumUserLimitPercent | Key::GlobalMinimumUserLimitPercent) => {
                &[&[UserWeight]]
            }
            Some(Key::MappingRuleFormat | Key::QueuePlacementRules) => {
                &[&[MappingSyntax, MappingTarget]]
            }
            Some(Key::SchedulerMonitorEnabled) => &[&[MonitorPolicy]],
            _ if name.starts_with(Key::ResourceTypes.name()) => {
                &[ALLOCATION_CODES, RESOURCE_TYPE_CODES]
            }
            _ if name.contains("minimum-allocation") || name.contains("maximum-allocation") => {
                &[ALLOCATION_CODES]
            }
            _ => &[],
        };
        self.add_dependency(scope, codes, unknown);
    }

    fn add_dependency(
        &mut self,
        scope: DependencyScope,
        code_groups: &[&[DiagnosticCode]],
        unknown: &UnknownInput,
    ) {
        for &code in code_groups.iter().copied().flatten() {
            self.by_scope
                .entry((scope, code))
                .or_insert_with(|| unknown.clone());
        }
    }
}
