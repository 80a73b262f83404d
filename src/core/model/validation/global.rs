//! Validates what belongs to no single queue: includes, the cluster's allocation limits, the
//! resource calculator and the queue hierarchy.

use crate::base::{display, java};
use crate::config::configuration::{Configuration, MissingInclude, UnknownInput, UnknownInputKind};
use crate::config::keys::{Key, format_queue_key};
use crate::config::queue_tree::{QueueId, QueueKind, QueueTree};
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::model::location::FieldTarget;
use crate::model::settings::Settings;
use crate::resource::ResourceCalculator;

pub(super) fn validate_global_settings(
    configuration: &Configuration,
    settings: &Settings,
    errors: &mut Vec<Diagnostic>,
) {
    for include in configuration.missing_includes() {
        errors.push(report_missing_include(configuration, include));
    }
    errors.extend(validate_allocation_range(
        configuration,
        Key::MinimumAllocationMb,
        Key::ClusterMaximumAllocationMb,
    ));
    errors.extend(validate_allocation_range(
        configuration,
        Key::MinimumAllocationVcores,
        Key::ClusterMaximumAllocationVcores,
    ));
    errors.extend(validate_calculator(settings));
    errors.extend(validate_root_has_children(settings));
    let tree = &settings.tree;
    for id in tree.ids() {
        if matches!(tree[id].kind, QueueKind::Parent | QueueKind::Managed) {
            errors.extend(validate_child_names(tree, id));
            errors.extend(validate_parent_not_reservable(configuration, tree, id));
        }
    }
}

fn report_missing_include(configuration: &Configuration, include: &MissingInclude) -> Diagnostic {
    let is_complete = configuration.environment().is_complete;
    let code = if is_complete && !include.has_fallback {
        DiagnosticCode::MissingInclude
    } else {
        DiagnosticCode::UnresolvedInclude
    };
    let consequence = match (is_complete, include.has_fallback) {
        (true, true) => ", so its fallback applies",
        (true, false) => ", and has no fallback",
        (false, true) => ". This assumes that it does not exist, so its fallback applies",
        (false, false) => ". This assumes that it exists and is valid",
    };
    let message = format!(
        "{} is included but is not among the open files{consequence}.",
        include.href
    );
    let mut diagnostic = Diagnostic::new(code, message).with_field(FieldTarget::OpenFiles);
    diagnostic.location = Some(include.location);
    if is_complete {
        return diagnostic;
    }
    diagnostic.with_unknown(UnknownInput::new(UnknownInputKind::File, &include.href))
}

fn validate_allocation_range(
    configuration: &Configuration,
    minimum_key: Key,
    maximum_key: Key,
) -> Option<Diagnostic> {
    let read_int = |key: Key| {
        let text = configuration.get(key.name());
        java::parse_int(text.as_deref().unwrap_or(key.info().default))
    };
    let minimum = read_int(minimum_key)?;
    let maximum = read_int(maximum_key)?;
    let minimum_name = minimum_key.name();
    let maximum_name = maximum_key.name();
    let message = if minimum <= 0 {
        format!("{minimum_name} is {minimum}, but must be above 0.")
    } else if minimum > maximum {
        format!(
            "{minimum_name} is {minimum}, but must not exceed {maximum_name}, which is {maximum}."
        )
    } else {
        return None;
    };
    let diagnostic = Diagnostic::new(DiagnosticCode::AllocationRange, message);
    let diagnostic = if configuration.get(minimum_name).is_some() {
        diagnostic
            .with_key(minimum_name)
            .with_assumed_default(maximum_key, configuration)
    } else {
        diagnostic
            .with_key(maximum_name)
            .with_assumed_default(minimum_key, configuration)
    };
    Some(diagnostic)
}

fn validate_calculator(settings: &Settings) -> Option<Diagnostic> {
    let custom_types = settings.types.custom_types();
    if settings.globals.calculator != ResourceCalculator::Default || custom_types.is_empty() {
        return None;
    }
    let names = display::format_list(custom_types.iter().map(|resource_type| &resource_type.name));
    let message = format!(
        "DefaultResourceCalculator supports only memory, so declaring {names} requires \
         DominantResourceCalculator."
    );
    let diagnostic = Diagnostic::new(DiagnosticCode::CalculatorIgnoresTypes, message);
    Some(diagnostic.with_key(Key::ResourceCalculator.to_global_name()))
}

fn validate_root_has_children(settings: &Settings) -> Option<Diagnostic> {
    let root = &settings.tree[QueueId::ROOT];
    let has_auto_creation = root.has_flexible_auto_creation || root.kind == QueueKind::Managed;
    let allows_no_children = has_auto_creation && settings.version.prioritizes_auto_creation();
    if settings.tree.has_children(QueueId::ROOT) || allows_no_children {
        return None;
    }
    let message = "root.queues lists no queues, but must list at least one.";
    let diagnostic = Diagnostic::new(DiagnosticCode::NoQueues, message)
        .with_queue(QueueId::ROOT)
        .with_key(format_queue_key("root", Key::Queues));
    Some(diagnostic)
}

fn validate_child_names(tree: &QueueTree, parent: QueueId) -> Option<Diagnostic> {
    if !tree
        .iter_children(parent)
        .any(|child| tree[child].name().is_empty())
    {
        return None;
    }
    let path = &tree[parent].path;
    let message =
        format!("{path}.queues has an empty queue name. Check for spaces after the last comma.");
    let diagnostic = Diagnostic::new(DiagnosticCode::NamelessQueue, message)
        .with_queue(parent)
        .with_key(format_queue_key(path, Key::Queues));
    Some(diagnostic)
}

fn validate_parent_not_reservable(
    configuration: &Configuration,
    tree: &QueueTree,
    parent: QueueId,
) -> Option<Diagnostic> {
    let path = &tree[parent].path;
    let name = format_queue_key(path, Key::Reservable);
    let is_reservable = java::parse_boolean(&configuration.get(&name)?)?;
    if !is_reservable {
        return None;
    }
    let message = format!("{path} is a parent, but only a leaf can be reservable.");
    let diagnostic = Diagnostic::new(DiagnosticCode::ReservableParent, message);
    Some(diagnostic.with_queue(parent).with_key(name))
}
