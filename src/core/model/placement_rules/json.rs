//! Parses JSON placement rules as Jackson and `MappingRuleCreator` do, and edits them while
//! preserving the rest of their text.

use serde_json::Value;
use serde_json::value::RawValue;

use super::rule::{FallbackResult, PlacementPolicy, PlacementRule, RuleType};
use crate::base::json_text;
use crate::base::json_text::JsonMembers;

/// The text of each rule, as a slice of `text`. An error is a predicate whose subject is the source
/// of `text`.
pub(crate) fn split_json_rules(text: &str) -> Result<Vec<&str>, String> {
    // Jackson stops reading at the end of the first value.
    let first = serde_json::Deserializer::from_str(text)
        .into_iter::<&RawValue>()
        .next();
    let json = first
        .ok_or("is empty")?
        .map_err(|error| format!("is not valid JSON: {error}"))?;
    let rules = JsonMembers::parse(json.get())
        .and_then(|members| json_text::parse_array_items(members.get("rules").unwrap_or("[]")));
    rules.ok_or_else(|| r#"must have the format {"rules": [...]}"#.into())
}

/// An error is a predicate whose subject is the rule.
pub(crate) fn parse_json_rule(rule_text: &str) -> Result<PlacementRule, String> {
    let rule: Value =
        serde_json::from_str(rule_text).map_err(|error| format!("is not valid JSON: {error}"))?;
    // Jackson binds these fields even if the policy does not use them.
    for field in ["value", "customPlacement", "parentQueue"] {
        read_optional_field(&rule, field)?;
    }
    let describe_unknown = |field: &str, value: &str| format!("has the unknown {field} {value:?}");
    let type_name = read_required_field(&rule, "type")?;
    let rule_type =
        RuleType::from_name(&type_name).ok_or_else(|| describe_unknown("type", &type_name))?;
    let policy_name = read_required_field(&rule, "policy")?;
    let policy = PlacementPolicy::from_name(&policy_name)
        .ok_or_else(|| describe_unknown("policy", &policy_name))?;
    let fallback = match read_optional_field(&rule, "fallbackResult")? {
        Some(name) => FallbackResult::from_name(&name)
            .ok_or_else(|| describe_unknown("fallbackResult", &name))?,
        None => FallbackResult::Skip,
    };
    let allows_creation = read_create_field(&rule)?;
    let matches = match (rule_type, read_required_field(&rule, "matches")?.as_str()) {
        (_, "") => return Err("has an empty matches field".into()),
        (RuleType::Group, "*") => {
            return Err("matches the group *, but * is valid only for users".into());
        }
        (RuleType::User, "*") | (RuleType::Application, "%application") => None,
        (_, name) => Some(name.into()),
    };
    let queue = match policy.queue_field() {
        Some(field) if policy.relative_pattern().is_none() => {
            Some(read_required_field(&rule, field)?)
        }
        Some(field) => read_optional_field(&rule, field)?,
        None => None,
    };
    Ok(PlacementRule {
        rule_type,
        matches,
        policy,
        queue,
        fallback,
        allows_creation,
    })
}

pub(crate) fn serialize_rule(rule: &PlacementRule) -> String {
    update_rule_json("{}", None, rule)
}

/// Updates `rule_text`, which was parsed as `previous`, to express `rule`. Unchanged and unknown
/// fields keep their text.
pub(crate) fn update_rule_json(
    rule_text: &str,
    previous: Option<&PlacementRule>,
    rule: &PlacementRule,
) -> String {
    let previous = previous.map_or_default(list_json_fields);
    let rule_text = if JsonMembers::parse(rule_text).is_some() {
        rule_text
    } else {
        "{}"
    };
    let mut changed_members = Vec::new();
    for field in list_json_fields(rule) {
        if !previous.contains(&field) {
            let (name, value) = field;
            changed_members.push((name.into(), value.map(|value| value.to_string())));
        }
    }
    json_text::update_object_members(rule_text, &changed_members)
}

/// Jackson converts a number or a boolean to a string.
fn read_optional_field(rule: &Value, field: &str) -> Result<Option<String>, String> {
    match &rule[field] {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text.clone())),
        Value::Array(_) | Value::Object(_) => Err(format!("has a {field} that is not a string")),
        other => Ok(Some(other.to_string())),
    }
}

fn read_required_field(rule: &Value, field: &str) -> Result<String, String> {
    read_optional_field(rule, field)?.ok_or_else(|| format!("has no {field}"))
}

fn read_create_field(rule: &Value) -> Result<bool, String> {
    if let Some(number) = rule["create"].as_i64() {
        return Ok(number != 0);
    }
    match read_optional_field(rule, "create")?.as_deref() {
        None | Some("true" | "True" | "TRUE" | "" | "null") => Ok(true),
        Some("false" | "False" | "FALSE") => Ok(false),
        _ => Err("has a create field that is neither true nor false".into()),
    }
}

/// Every field that Hadoop reads, with `None` for one that `rule` omits.
fn list_json_fields(rule: &PlacementRule) -> Vec<(&'static str, Option<Value>)> {
    let wildcard = if rule.rule_type == RuleType::Application {
        "%application"
    } else {
        "*"
    };
    let matches = rule.matches.as_deref().unwrap_or(wildcard);
    let mut fields = vec![
        ("type", Some(rule.rule_type.name().into())),
        ("matches", Some(matches.into())),
        ("policy", Some(rule.policy.name().into())),
    ];
    for field in ["parentQueue", "customPlacement", "value"] {
        let is_used = rule.policy.queue_field() == Some(field);
        let queue = if is_used { rule.queue.as_deref() } else { None };
        fields.push((field, queue.map(Value::from)));
    }
    let fallback = rule
        .policy
        .has_target_queue()
        .then(|| rule.fallback.name().into());
    fields.push(("fallbackResult", fallback));
    fields.push(("create", (!rule.allows_creation).then(|| false.into())));
    fields
}
