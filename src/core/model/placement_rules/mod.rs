//! Parses and validates queue mappings and JSON placement rules. Does not evaluate them.

mod json;
mod mapping;
mod rule;
mod rule_list;
mod target_validation;

pub(crate) use json::{serialize_rule, split_json_rules, update_rule_json};
pub(crate) use mapping::{MappingListKind, QueueMapping, format_mapping, split_mappings};
pub use rule::{FallbackResult, PlacementPolicy, PlacementRule, RuleType};
pub(crate) use rule_list::read_enabled_mapping_lists;
pub use rule_list::{PlacementRuleEntry, PlacementRules, RuleFormat};
