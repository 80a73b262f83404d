//! Converts the Fair Scheduler's placement rules, and enables auto-creation where they need it.
//!
//! Knows nothing of capacities.

use super::allocations::{FairQueue, ROOT_INDEX};
use super::conversion::{FairConverter, LARGE_USER_LIMIT_FACTOR, convert_queue_path};
use super::rules::{FairPlacementRule, FairRuleTarget};
use crate::QueuePathExt;
use crate::base::display::get_last_path_segment;
use crate::config::keys::Key;
use crate::model::placement_rules::{
    FallbackResult, PlacementPolicy, PlacementRule, RuleType, serialize_rule,
};

const OMITTED_RULE_MESSAGE: &str = "This Hadoop version has no equivalent rule, so placement omits";

pub(super) fn convert_placement_rules(converter: &mut FairConverter) {
    for (index, queue) in converter.file.queues.iter().enumerate() {
        if queue.is_parent && queue.children.is_empty() {
            enable_auto_creation(converter, index);
        }
    }
    if converter.has_weights() {
        convert_rules_to_json(converter)
    } else {
        convert_rules_to_queue_mapping(converter)
    }
}

struct EquivalentPlacementRule {
    policy: PlacementPolicy,
    queue: Option<String>,
    /// The indexes of the queues below which the rule may create a queue.
    auto_create_parents: Vec<usize>,
}

fn convert_rules_to_json(converter: &mut FairConverter) {
    let mut rules = Vec::new();
    for (rule, rule_number) in converter.file.rules.iter().zip(1..) {
        let Some(equivalent) = find_equivalent_rule(&converter.file.queues, rule) else {
            converter.record_conversion_loss(OMITTED_RULE_MESSAGE, &format!("rule {rule_number}"));
            continue;
        };
        if rule.can_create {
            for parent in equivalent.auto_create_parents {
                enable_auto_creation(converter, parent);
            }
        }
        rules.push(serialize_rule(&PlacementRule {
            rule_type: RuleType::User,
            matches: None,
            policy: equivalent.policy,
            queue: equivalent.queue,
            fallback: FallbackResult::Skip,
            allows_creation: rule.can_create,
        }));
    }
    let json = format!("{{\"rules\": [{}]}}", rules.join(", "));
    converter.set_global_property(Key::MappingRuleFormat, "json");
    converter.set_global_property(Key::MappingRuleJson, json);
    // Otherwise an application that requests a queue would bypass the rules.
    converter.set_global_property(Key::QueueMappingsOverride, true);
}

fn find_equivalent_rule(
    queues: &[FairQueue],
    rule: &FairPlacementRule,
) -> Option<EquivalentPlacementRule> {
    use FairRuleTarget::{PrimaryGroup, Queue, Reject, SecondaryGroup, Specified, User};

    let build_rule = |policy, queue: Option<&str>, auto_create_parents| EquivalentPlacementRule {
        policy,
        queue: queue.map(str::to_owned),
        auto_create_parents,
    };
    let is_parent = |index: &usize| queues[*index].is_parent;
    let build_group_user_rule = |policy| {
        let top_level_queues = queues[ROOT_INDEX].children.iter().copied();
        let parents = top_level_queues.filter(is_parent).chain([ROOT_INDEX]);
        build_rule(policy, Some("root"), parents.collect())
    };
    let equivalent = match (&rule.target, rule.parent_target()) {
        (Reject, _) => build_rule(PlacementPolicy::Reject, None, Vec::new()),
        (Specified, _) => {
            let parents = (0..queues.len()).filter(is_parent).collect();
            build_rule(PlacementPolicy::Specified, None, parents)
        }
        (Queue(path), _) => convert_default_rule(queues, path, rule.can_create)?,
        (SecondaryGroup, None) => {
            build_rule(PlacementPolicy::SecondaryGroup, Some("root"), Vec::new())
        }
        (target, None) => build_rule(find_user_policy(target)?, Some("root"), vec![ROOT_INDEX]),
        (target, Some(Queue(path))) => {
            let policy = find_user_policy(target)?;
            let is_top_level = path.matches('.').count() == 1;
            match find_queue(queues, path) {
                Some(index) if is_parent(&index) => {
                    build_rule(policy, Some(&convert_queue_path(path)), vec![index])
                }
                None if rule.can_create && is_top_level => {
                    build_rule(policy, Some(path), vec![ROOT_INDEX])
                }
                _ => return None,
            }
        }
        (User, Some(PrimaryGroup)) => build_group_user_rule(PlacementPolicy::PrimaryGroupUser),
        (User, Some(SecondaryGroup)) => build_group_user_rule(PlacementPolicy::SecondaryGroupUser),
        _ => return None,
    };
    Some(equivalent)
}

/// `None` unless `path` is a leaf, or can be created below a parent.
fn convert_default_rule(
    queues: &[FairQueue],
    path: &str,
    can_create: bool,
) -> Option<EquivalentPlacementRule> {
    let auto_create_parents = match find_queue(queues, path) {
        Some(index) if queues[index].is_parent => return None,
        Some(_) => Vec::new(),
        None => {
            let parent = find_queue(queues, path.get_parent_path()?)?;
            if !queues[parent].is_parent || !can_create {
                return None;
            }
            vec![parent]
        }
    };
    Some(EquivalentPlacementRule {
        policy: PlacementPolicy::Custom,
        queue: Some(convert_queue_path(path)),
        auto_create_parents,
    })
}

/// The policy that derives a queue name from the user as `target` does.
fn find_user_policy(target: &FairRuleTarget) -> Option<PlacementPolicy> {
    match target {
        FairRuleTarget::User => Some(PlacementPolicy::User),
        FairRuleTarget::PrimaryGroup => Some(PlacementPolicy::PrimaryGroup),
        FairRuleTarget::SecondaryGroup => Some(PlacementPolicy::SecondaryGroup),
        _ => None,
    }
}

fn find_queue(queues: &[FairQueue], path: &str) -> Option<usize> {
    queues.iter().position(|queue| queue.path == path)
}

/// In Hadoop 3.3 an application goes to the queue that it requests, or else follows the first
/// mapping that matches its user, so only one rule can be converted.
fn convert_rules_to_queue_mapping(converter: &mut FairConverter) {
    let queues = &converter.file.queues;
    let mut mapping = None;
    for (rule, rule_number) in converter.file.rules.iter().zip(1..) {
        let location = format!("rule {rule_number}");
        let target = match (&rule.target, rule.parent_target()) {
            (FairRuleTarget::Specified, _) => {
                if rule.can_create {
                    let message = "Hadoop 3.3 does not create the requested queue, unlike";
                    converter.record_conversion_loss(message, &location);
                }
                continue;
            }
            (FairRuleTarget::Queue(path), _) => match find_mappable_queue(queues, path) {
                Some(queue) if !queue.is_parent => Some(get_last_path_segment(path).to_owned()),
                _ => None,
            },
            (FairRuleTarget::User, Some(FairRuleTarget::Queue(path))) => {
                match find_mappable_queue(queues, path) {
                    Some(queue) if queue.is_parent => {
                        Some(format!("{}.%user", get_last_path_segment(path)))
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        match target {
            Some(target) if mapping.is_none() => mapping = Some(format!("u:%user:{target}")),
            _ => converter.record_conversion_loss(OMITTED_RULE_MESSAGE, &location),
        }
    }
    if let Some(mapping) = mapping {
        converter.set_global_property(Key::QueueMappings, mapping);
    }
}

/// The queue at `path`, if it has no children and `queue-mappings` can identify it by its name.
fn find_mappable_queue<'a>(queues: &'a [FairQueue], path: &str) -> Option<&'a FairQueue> {
    let name = get_last_path_segment(path);
    if name.contains([',', ':']) || name == "root" {
        return None;
    }
    let same_name_queues: Vec<_> = queues
        .iter()
        .filter(|queue| get_last_path_segment(&queue.path) == name)
        .collect();
    match same_name_queues[..] {
        [queue] if queue.path == path && queue.children.is_empty() => Some(queue),
        _ => None,
    }
}

fn enable_auto_creation(converter: &mut FairConverter, index: usize) {
    if converter.has_weights() {
        converter.set_queue_property(index, Key::AutoQueueCreationV2, true);
    } else {
        converter.set_queue_property(index, Key::AutoCreateChildQueue, true);
        converter.set_template_property(index, Key::Capacity, "10");
        converter.set_template_property(index, Key::UserLimitFactor, LARGE_USER_LIMIT_FACTOR);
        converter.record_conversion_loss(
            "Hadoop 3.3 gives each auto-created queue a fixed share, here 10%, of",
            &converter.file.queues[index].path,
        );
    }
    converter.set_template_property(index, Key::LeafOrderingPolicy, "fair");
}
