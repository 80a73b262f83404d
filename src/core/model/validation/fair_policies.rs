//! Validates the custom scheduling policy classes in a Fair Scheduler allocation file.

use crate::base::java;
use crate::config::configuration::Configuration;
use crate::config::xml::parse_xml;
use crate::model::diagnostic::Diagnostic;
use crate::model::settings::CustomClass;

pub(crate) const POLICY_PACKAGE: &str =
    "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.policies.";
const POLICY_TAG: &str = "schedulingPolicy";
const POLICY_TAGS: [&str; 4] = [
    POLICY_TAG,
    "schedulingMode",
    "defaultQueueSchedulingPolicy",
    "defaultQueueSchedulingMode",
];

pub(crate) fn is_custom_policy(text: &str) -> bool {
    text.contains('.') && !text.starts_with(POLICY_PACKAGE)
}

/// One diagnostic for each custom class in the open allocation file.
pub(super) fn validate_policy_classes(configuration: &Configuration) -> Vec<Diagnostic> {
    let Some(origin) = configuration.find_fair_scheduler_origin() else {
        return Vec::new();
    };
    let Ok(document) = parse_xml(origin.source.content()) else {
        return Vec::new();
    };
    let mut class_names = Vec::new();
    for node in document.descendants() {
        if POLICY_TAGS.contains(&node.tag_name().name())
            && let Some(text) = node.text().map(java::trim_whitespace)
            && is_custom_policy(text)
        {
            class_names.push(text);
        }
    }
    class_names.sort_unstable();
    class_names.dedup();
    class_names
        .into_iter()
        .map(|class_name| validate_policy_class(configuration, class_name))
        .collect()
}

fn validate_policy_class(configuration: &Configuration, class_name: &str) -> Diagnostic {
    let class = CustomClass {
        property_name: POLICY_TAG,
        class_name,
        known_classes: &[
            "FairSharePolicy",
            "DominantResourceFairnessPolicy",
            "FifoPolicy",
        ],
        choices: "fair, drf or fifo",
        fallback_note: "Fair shares are computed with the fair policy.",
    };
    // The policy is an XML element, so there is no property to point to.
    Diagnostic {
        key: None,
        ..class.validate_class(configuration)
    }
}
