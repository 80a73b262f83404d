//! The Fair Scheduler's placement rules, as `QueuePlacementPolicy` parses them.
//!
//! Knows nothing of the Capacity Scheduler.

use roxmltree::Node;

use super::elements::build_startup_error;
use crate::Result;
use crate::base::java;
use crate::config::configuration::Configuration;

#[derive(Clone, PartialEq)]
pub(super) struct FairPlacementRule {
    pub(crate) target: FairRuleTarget,
    pub(crate) can_create: bool,
    /// The rule that selects the parent of the target queue.
    pub(crate) parent: Option<Box<FairPlacementRule>>,
}

#[derive(Clone, PartialEq)]
pub(super) enum FairRuleTarget {
    Specified,
    User,
    PrimaryGroup,
    SecondaryGroup,
    /// With its full path.
    Queue(String),
    Reject,
}

/// Without rules in `policy`, two flags of yarn-site.xml determine the rules.
pub(super) fn parse_placement_policy(
    policy: Option<Node>,
    configuration: &Configuration,
) -> Result<Vec<FairPlacementRule>> {
    let Some(policy) = policy else {
        return Ok(list_default_rules(configuration));
    };
    if !policy.has_children() {
        let cause = "<queuePlacementPolicy> is empty";
        return Err(build_startup_error(policy, cause));
    }
    let rules: Vec<_> = iter_rule_elements(policy)
        .map(parse_rule)
        .collect::<Result<_>>()?;
    let Some((last_rule, earlier_rules)) = rules.split_last() else {
        return Ok(list_default_rules(configuration));
    };
    if let Some(index) = earlier_rules
        .iter()
        .position(FairPlacementRule::is_terminal)
        && get_fair_flag(configuration, "no-terminal-rule.check") != Some(true)
    {
        let number = index + 1;
        let cause = format!("placement rule {number} is terminal, but other rules follow it");
        return Err(build_startup_error(policy, &cause));
    }
    if !last_rule.is_terminal() {
        let cause = "the last placement rule is not terminal, so an application may match no rule";
        return Err(build_startup_error(policy, cause));
    }
    Ok(rules)
}

impl FairPlacementRule {
    pub(crate) fn parent_target(&self) -> Option<&FairRuleTarget> {
        self.parent.as_ref().map(|parent| &parent.target)
    }

    fn new(target: FairRuleTarget, can_create: bool) -> Self {
        Self {
            target,
            can_create,
            parent: None,
        }
    }

    /// Whether the rule places or rejects every application.
    fn is_terminal(&self) -> bool {
        let matches_all = match self.target {
            FairRuleTarget::Reject => true,
            FairRuleTarget::Specified | FairRuleTarget::SecondaryGroup => false,
            _ => self.can_create,
        };
        matches_all && self.parent.as_deref().is_none_or(Self::is_terminal)
    }
}

fn list_default_rules(configuration: &Configuration) -> Vec<FairPlacementRule> {
    let can_create = get_fair_flag(configuration, "allow-undeclared-pools").unwrap_or(true);
    let is_user_default = get_fair_flag(configuration, "user-as-default-queue").unwrap_or(true);
    let mut rules = vec![FairPlacementRule::new(
        FairRuleTarget::Specified,
        can_create,
    )];
    if is_user_default {
        rules.push(FairPlacementRule::new(FairRuleTarget::User, can_create));
    }
    if !is_user_default || !can_create {
        let target = FairRuleTarget::Queue("root.default".into());
        rules.push(FairPlacementRule::new(target, true));
    }
    rules
}

fn get_fair_flag(configuration: &Configuration, suffix: &str) -> Option<bool> {
    java::parse_boolean(&configuration.get(&format!("yarn.scheduler.fair.{suffix}"))?)
}

fn parse_rule(element: Node) -> Result<FairPlacementRule> {
    let outer_rule = parse_rule_attributes(element)?;
    let Some(inner) = iter_rule_elements(element).last() else {
        if has_rule_name(element, "nestedUserQueue") {
            let cause = "nestedUserQueue needs a rule inside it";
            return Err(build_startup_error(element, cause));
        }
        return Ok(outer_rule);
    };
    let parent = parse_rule_attributes(inner)?;
    let accepts_parent = matches!(
        outer_rule.target,
        FairRuleTarget::User | FairRuleTarget::PrimaryGroup | FairRuleTarget::SecondaryGroup
    );
    if !accepts_parent
        || parent.target == FairRuleTarget::Reject
        || has_rule_name(inner, "nestedUserQueue")
        || parent.target == outer_rule.target
    {
        return Err(build_startup_error(
            inner,
            "this rule may not be nested in its enclosing rule",
        ));
    }
    Ok(FairPlacementRule {
        parent: Some(Box::new(parent)),
        ..outer_rule
    })
}

fn parse_rule_attributes(element: Node) -> Result<FairPlacementRule> {
    let target = match element.attribute("name").unwrap_or_default() {
        "specified" => FairRuleTarget::Specified,
        "user" | "nestedUserQueue" => FairRuleTarget::User,
        "primaryGroup" => FairRuleTarget::PrimaryGroup,
        "secondaryGroupExistingQueue" => FairRuleTarget::SecondaryGroup,
        "reject" => FairRuleTarget::Reject,
        "default" => {
            let queue = element
                .attribute("queue")
                .filter(|queue| !queue.is_empty() && queue.trim() == *queue)
                .unwrap_or("default");
            if queue == "root" || queue.starts_with("root.") {
                FairRuleTarget::Queue(queue.into())
            } else {
                FairRuleTarget::Queue(format!("root.{queue}"))
            }
        }
        other => {
            return Err(build_startup_error(
                element,
                &format!("there is no placement rule called {other:?}"),
            ));
        }
    };
    let can_create = element
        .attribute("create")
        .is_none_or(|create| create.is_empty() || create.eq_ignore_ascii_case("true"));
    Ok(FairPlacementRule::new(target, can_create))
}

fn iter_rule_elements<'a, 'input>(
    parent: Node<'a, 'input>,
) -> impl Iterator<Item = Node<'a, 'input>> {
    parent
        .children()
        .filter(|child| child.tag_name().name().eq_ignore_ascii_case("rule"))
}

fn has_rule_name(element: Node, name: &str) -> bool {
    element.attribute("name") == Some(name)
}
