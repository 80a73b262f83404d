//! Corrects the name of a Hadoop class whose package is missing or wrong.

use super::Fix;
use crate::HadoopVersion;
use crate::base::display::get_last_path_segment;
use crate::base::{java, spelling};
use crate::config::keys::{Key, PropertyAddress};
use crate::model::settings::RESOURCE_MANAGER_PACKAGE;
use crate::resource::ResourceCalculator;

/// `text` is the value of the property `name`: a class name or a comma-separated list of them.
/// `is_leaf` is whether the property belongs to a leaf queue.
pub(super) fn build_class_name_fix(
    name: &str,
    text: &str,
    is_leaf: bool,
    version: HadoopVersion,
) -> Option<Fix> {
    let classes = list_known_classes(name, is_leaf, version);
    let items: Vec<_> = text
        .split(',')
        .map(|item| find_closest_class(item, &classes).unwrap_or(item))
        .collect();
    let value = items.join(",");
    if value == text {
        return None;
    }
    Some(Fix::set_property("Use the full class name", name, value))
}

fn find_closest_class<'a>(class_name: &str, classes: &'a [String]) -> Option<&'a str> {
    let class_name = java::trim_whitespace(class_name);
    let is_custom_class = class_name.contains('.') && !class_name.starts_with("org.apache.");
    if is_custom_class {
        return None;
    }
    let simple_names = classes
        .iter()
        .map(|class| get_last_path_segment(class).to_owned());
    let suggestion = spelling::find_closest_match(get_last_path_segment(class_name), simple_names)?;
    classes
        .iter()
        .map(String::as_str)
        .find(|class| get_last_path_segment(class) == suggestion.text)
}

/// The classes that `version` includes for the property `name`.
fn list_known_classes(name: &str, is_leaf: bool, version: HadoopVersion) -> Vec<String> {
    let is_sorting_policy =
        name.contains(Key::GlobalMultiNodeSortingPolicy.name()) && name.ends_with(".class");
    let relative_names: &[&str] = match PropertyAddress::parse(name).key {
        Some(Key::ResourceCalculator) => {
            return ResourceCalculator::ALL
                .map(|calculator| calculator.class_name().into())
                .into();
        }
        Some(key @ Key::AutoCreateManagementPolicy) => return vec![key.info().default.into()],
        Some(Key::LeafOrderingPolicy) if is_leaf => &[
            "scheduler.policy.FifoOrderingPolicy",
            "scheduler.policy.FairOrderingPolicy",
            "scheduler.policy.FifoOrderingPolicyForPendingApps",
        ],
        Some(Key::QueuePlacementRules) if version.has_mapping_rules() => {
            &["placement.CSMappingPlacementRule"]
        }
        Some(Key::QueuePlacementRules) => &[
            "placement.UserGroupMappingPlacementRule",
            "placement.AppNameMappingPlacementRule",
        ],
        None if is_sorting_policy => &["scheduler.placement.ResourceUsageMultiNodeLookupPolicy"],
        _ => &[],
    };
    relative_names
        .iter()
        .map(|relative_name| format!("{RESOURCE_MANAGER_PACKAGE}{relative_name}"))
        .collect()
}
