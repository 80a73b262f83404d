//! Parses `acl_application_max_priority` as `AppPriorityACLConfigurationParser` does.

use super::acl::Acl;
use crate::base::java;

pub(crate) const ACCEPTED_FORMATS: &str =
    "groups such as [user=ana group=analysts max_priority=5 default_priority=1]";

pub(crate) struct PriorityGrant {
    pub(crate) acl: Acl,
    pub(crate) max_priority: i32,
    pub(crate) default_priority: Option<i32>,
}

/// `None` if Hadoop cannot parse `text`.
pub(crate) fn parse_priority_grants(text: &str) -> Option<Vec<PriorityGrant>> {
    let groups = text
        .split(']')
        .filter_map(|segment| Some(java::trim_whitespace(segment.split_once('[')?.1)));
    groups
        .filter(|group| !group.is_empty())
        .map(parse_priority_grant)
        .collect()
}

fn parse_priority_grant(group: &str) -> Option<PriorityGrant> {
    let mut principals = Vec::new();
    let mut max_priority = None;
    let mut default_priority = None;
    for pair in java::split_tokens(group, ' ') {
        let mut parts = java::split_string(pair, '=');
        let Some((name, value)) = parts.next().zip(parts.next()) else {
            continue;
        };
        match java::trim_whitespace(name).to_ascii_lowercase().as_str() {
            // Hadoop treats the first list as users and the second as groups, regardless of `name`.
            "user" | "group" => principals.push(value),
            "max_priority" => max_priority = Some(value.parse().ok()?),
            "default_priority" => default_priority = Some(value.parse::<i32>().ok()?.max(0)),
            _ => return None,
        }
    }
    let users = principals.first()?;
    let groups = principals.get(1).unwrap_or(&"");
    Some(PriorityGrant {
        acl: Acl::parse(&format!("{users} {groups}")),
        max_priority: max_priority?,
        default_priority,
    })
}
