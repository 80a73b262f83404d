//! Validates the keys that select an ordering, node sorting or other policy. Does not run the
//! policies.

use super::classes::CustomClass;
use super::scalar::{quote_value, report_invalid_value, strip_scheduler_prefix};
use crate::base::java;
use crate::config::configuration::Configuration;
use crate::config::keys::{Key, KeyValueType, PREFIX};
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};

const NODE_SORTING_CLASS: &str = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.\
                                  placement.ResourceUsageMultiNodeLookupPolicy";
const LEAF_POLICY_PACKAGE: &str = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.";
/// The last is the policy of parent queues, which Hadoop cannot instantiate by its class name.
const ORDERING_POLICY_CLASSES: [&str; 5] = [
    "FifoOrderingPolicy",
    "FairOrderingPolicy",
    "FifoOrderingPolicyWithExclusivePartitions",
    "FifoOrderingPolicyForPendingApps",
    "PriorityUtilizationQueueOrderingPolicy",
];

/// `key` is `LeafOrderingPolicy` or `ParentOrderingPolicy`.
pub(super) fn validate_ordering_policy(
    configuration: &Configuration,
    name: &str,
    key: Key,
    text: &str,
) -> Result<(), Diagnostic> {
    let is_leaf = key == Key::LeafOrderingPolicy;
    let policy = java::trim_whitespace(text);
    let is_leaf_class = text
        .strip_prefix(LEAF_POLICY_PACKAGE)
        .is_some_and(|class| ORDERING_POLICY_CLASSES[..4].contains(&class));
    if is_listed_choice(key, policy) || (is_leaf && is_leaf_class) {
        return Ok(());
    }

    let choices = if is_leaf {
        "fifo or fair"
    } else {
        "utilization or priority-utilization"
    };
    let other_key = if is_leaf {
        Key::ParentOrderingPolicy
    } else {
        Key::LeafOrderingPolicy
    };
    if is_listed_choice(other_key, policy) {
        let other_kind = if is_leaf { "parent" } else { "leaf" };
        let message = format!(
            "{} is {policy}, which applies only to {other_kind} queues. It must be {choices}.",
            strip_scheduler_prefix(name)
        );
        return Err(Diagnostic::new(DiagnosticCode::BadValue, message).with_key(name));
    }
    let class = CustomClass {
        property_name: name,
        // Hadoop trims a parent's class name, but not a leaf's.
        class_name: if is_leaf { text } else { policy },
        known_classes: &ORDERING_POLICY_CLASSES,
        choices,
        fallback_note: "The simulation uses the default ordering.",
    };
    Err(class.validate_class(configuration))
}

/// For a `key` whose only known class, if any, is its default.
pub(super) fn validate_policy_class(
    configuration: &Configuration,
    property_name: &str,
    class_name: &str,
    key: Key,
    fallback_note: &str,
) -> Diagnostic {
    let choices = key.info().default;
    let class = CustomClass {
        property_name,
        class_name,
        known_classes: &[choices],
        choices,
        fallback_note,
    };
    class.validate_class(configuration)
}

/// Checks that the node sorting policy `text`, which the property `name` selects, has a class.
pub(super) fn validate_node_sorting(
    configuration: &Configuration,
    name: &str,
    text: &str,
) -> Result<(), Diagnostic> {
    if text.is_empty() {
        return Ok(());
    }
    let class_key = format!(
        "{PREFIX}{}.{}.class",
        Key::GlobalMultiNodeSortingPolicy.name(),
        java::trim_whitespace(text)
    );
    let Some(class_name) = configuration.get(&class_key) else {
        let message = format!(
            "{} names the policy {}, but {} is not set.",
            strip_scheduler_prefix(name),
            quote_value(text),
            strip_scheduler_prefix(&class_key)
        );
        return Err(Diagnostic::new(DiagnosticCode::UnknownClass, message).with_key(name));
    };
    let class_name = java::trim_whitespace(&class_name);
    if class_name == NODE_SORTING_CLASS {
        return Ok(());
    }
    let class = CustomClass {
        property_name: &class_key,
        class_name,
        known_classes: &[NODE_SORTING_CLASS],
        choices: NODE_SORTING_CLASS,
        fallback_note: "",
    };
    Err(class.validate_class(configuration))
}

pub(super) fn validate_node_sorting_policies(
    configuration: &Configuration,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let mut add_diagnostic = |result: Result<(), Diagnostic>| {
        if let Err(diagnostic) = result
            && !diagnostics.contains(&diagnostic)
        {
            diagnostics.push(diagnostic);
        }
    };
    let policy_key = Key::GlobalMultiNodeSortingPolicy.to_global_name();
    let selected_policy = configuration.get(&policy_key).unwrap_or_default();
    add_diagnostic(validate_node_sorting(
        configuration,
        &policy_key,
        &selected_policy,
    ));

    let names_key = Key::MultiNodeSortingPolicyNames.to_global_name();
    let names = configuration.get(&names_key).unwrap_or_default();
    for policy in java::split_trimmed_strings(&names) {
        let is_built_in = policy == "default"
            && configuration
                .get(&format!("{policy_key}.default.class"))
                .is_none();
        if !is_built_in {
            add_diagnostic(validate_node_sorting(configuration, &names_key, policy));
        }
        let interval_key = format!("{policy_key}.{policy}.sorting-interval.ms");
        if let Some(interval) = configuration.get(&interval_key)
            && java::parse_long(&interval).is_none_or(|milliseconds| milliseconds < 0)
        {
            add_diagnostic(Err(report_invalid_value(
                &interval_key,
                &interval,
                "a non-negative integer",
            )));
        }
    }
}

fn is_listed_choice(key: Key, value: &str) -> bool {
    matches!(key.info().value_type, KeyValueType::Choice(choices) if choices.contains(&value))
}
