//! The syntax of the three lists of colon-separated mappings.

use super::rule::{PlacementRule, RuleType};
use crate::base::java;
use crate::config::keys::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MappingListKind {
    UsersAndGroups,
    ApplicationNames,
    Workflows,
}

pub(crate) struct QueueMapping<'a> {
    rule_type: RuleType,
    source: &'a str,
    /// A queue path or short name, whose segments may be variables.
    pub(crate) target: &'a str,
}

impl MappingListKind {
    pub(crate) const ALL: [Self; 3] = [
        Self::UsersAndGroups,
        Self::ApplicationNames,
        Self::Workflows,
    ];

    pub(crate) fn key(self) -> Key {
        match self {
            Self::UsersAndGroups => Key::QueueMappings,
            Self::ApplicationNames => Key::AppNameMappings,
            Self::Workflows => Key::WorkflowPriorityMappings,
        }
    }

    pub(crate) fn syntax_example(self) -> &'static str {
        match self {
            Self::UsersAndGroups => "u:user:queue or g:group:queue",
            Self::ApplicationNames => "name:queue",
            Self::Workflows => "tag:queue:priority",
        }
    }
}

impl<'a> QueueMapping<'a> {
    pub(crate) fn parse(list: MappingListKind, text: &'a str) -> Option<Self> {
        let parts: Vec<_> = text
            .split(':')
            .map(java::trim_whitespace)
            .filter(|part| !part.is_empty())
            .collect();
        let (rule_type, source, target) = match (list, parts.as_slice()) {
            (MappingListKind::UsersAndGroups, &["u", source, target]) => {
                (RuleType::User, source, target)
            }
            (MappingListKind::UsersAndGroups, &["g", source, target]) => {
                (RuleType::Group, source, target)
            }
            (MappingListKind::ApplicationNames, &[source, target]) => {
                (RuleType::Application, source, target)
            }
            (MappingListKind::Workflows, &[source, target, priority])
                if priority.parse::<i32>().is_ok() =>
            {
                (RuleType::Application, source, target)
            }
            _ => return None,
        };
        Some(Self {
            rule_type,
            source,
            target,
        })
    }
    pub(crate) fn into_rule(self) -> PlacementRule {
        let is_wildcard = get_wildcard_variable(self.rule_type) == Some(self.source);
        let matches = if is_wildcard { None } else { Some(self.source) };
        PlacementRule::from_mapping(self.rule_type, matches, self.target)
    }
}

/// The mapping list that `rule` belongs to, and its text as a mapping.
pub(crate) fn format_mapping(rule: &PlacementRule) -> (MappingListKind, String) {
    let source = rule
        .matches
        .as_deref()
        .or(get_wildcard_variable(rule.rule_type))
        .unwrap_or_default();
    let target = rule.build_target_pattern().unwrap_or_default();
    match rule.rule_type {
        RuleType::User => (
            MappingListKind::UsersAndGroups,
            format!("u:{source}:{target}"),
        ),
        RuleType::Group => (
            MappingListKind::UsersAndGroups,
            format!("g:{source}:{target}"),
        ),
        RuleType::Application => (
            MappingListKind::ApplicationNames,
            format!("{source}:{target}"),
        ),
    }
}

/// The mappings in `list`, as slices of it.
pub(crate) fn split_mappings(list: &str) -> impl Iterator<Item = &str> {
    java::split_trimmed_strings(list)
        .into_iter()
        .filter(|item| !item.is_empty())
}

fn get_wildcard_variable(rule_type: RuleType) -> Option<&'static str> {
    match rule_type {
        RuleType::User => Some("%user"),
        RuleType::Group => None,
        RuleType::Application => Some("%application"),
    }
}
