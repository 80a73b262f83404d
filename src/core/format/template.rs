//! Detects the input of a provisioning tool, which only that tool can render.
//!
//! Knows nothing of how to evaluate a template.

use crate::config::keys::{PREFIX, PropertyAddress};
use crate::config::xml::Document;

pub(super) const JINJA_DESCRIPTION: &str = "a Jinja template. Provide the rendered file, such as \
    /etc/hadoop/conf/capacity-scheduler.xml from a ResourceManager host";
const YAML_DESCRIPTION: &str = "YAML, such as Ansible variables. Provide the \
    capacity-scheduler.xml that is rendered from it, or the settings as key=value lines";

/// Substrings that identify a tool, with its description. An earlier entry may embed a later one.
const TOOL_MARKERS: &[(&[&str], &str)] = &[
    (
        &["\"aws_emr_", "configurations_json"],
        "Terraform for EMR. Provide the JSON of configurations_json, or the output of aws emr \
         describe-cluster",
    ),
    (
        &["\"google_dataproc_", "override_properties"],
        "Terraform for Dataproc. Provide the output of gcloud dataproc clusters describe \
         --format=json",
    ),
    (
        &[
            "resource \"",
            "variable \"",
            "module \"",
            "locals {",
            "jsonencode(",
        ],
        "Terraform. Provide the JSON or the capacity-scheduler.xml that it deploys",
    ),
    (
        &["- hosts:", "  hosts:", "ansible.builtin.", "  tasks:"],
        "Ansible YAML. Provide the capacity-scheduler.xml that the playbook writes to a \
         ResourceManager host",
    ),
    (
        &["import boto3", "from airflow", "'Classification'"],
        "Python for EMR. Provide its classifications as JSON",
    ),
    (
        &["aws emr "],
        "an aws emr command. Provide the JSON of its --configurations option",
    ),
    (
        &[
            "<#list",
            "<#if",
            "<#assign",
            "<#include",
            "<#macro",
            "<#--",
            "[#list",
            "[#if",
        ],
        "a FreeMarker template. Provide the rendered file, such as \
         /etc/hadoop/conf/capacity-scheduler.xml from a ResourceManager host",
    ),
    (
        &["<%=", "<%-", "<% "],
        "an ERB template of Puppet or Chef. Provide the rendered file, such as \
         /etc/hadoop/conf/capacity-scheduler.xml from a ResourceManager host",
    ),
];

/// Describes `text`, which is in none of the readable formats, with what to provide instead.
pub(super) fn describe_template(text: &str) -> Option<&'static str> {
    let contains_any = |markers: &[&str]| markers.iter().any(|marker| text.contains(marker));
    if let Some((_, description)) = TOOL_MARKERS
        .iter()
        .find(|(markers, _)| contains_any(markers))
    {
        return Some(description);
    }
    // JSON may follow a comment or a code fence, and its members look like YAML.
    let is_xml_or_json = text.trim_start().starts_with(['<', '{', '['])
        || text.lines().any(|line| line.starts_with(['{', '[']));
    if !is_xml_or_json && (text.starts_with("---") || text.lines().any(is_yaml_setting)) {
        return Some(YAML_DESCRIPTION);
    }
    contains_any(&["{% ", "{%-", "{{ ", ": {{"]).then_some(JINJA_DESCRIPTION)
}

/// Whether a property that affects scheduling has a Jinja tag. Elsewhere `{{NAME}}` is YARN's own
/// syntax.
pub(super) fn has_jinja_tag(name: &str, value: &str) -> bool {
    let has_tag = |text: &str| text.contains('{') && (text.contains("{{") || text.contains("{%"));
    (has_tag(name) || has_tag(value))
        && (name.starts_with(PREFIX) || PropertyAddress::parse(name).key.is_some())
}

/// A template can be well-formed XML, whose statements a parser treats as text between elements.
pub(super) fn is_jinja_document(document: &Document) -> bool {
    document.iter_properties().any(|property| {
        let value = property.value.as_deref().unwrap_or_default();
        property.name.contains("{{") || has_jinja_tag(&property.name, value)
    })
}

/// Whether queues are declared in `xml` and a line outside its comments is a Jinja statement.
pub(super) fn has_jinja_statement(xml: &str) -> bool {
    if !xml.contains("{%") || !(xml.contains(PREFIX) || xml.contains("<allocations")) {
        return false;
    }
    let mut outside_comments = xml
        .split("-->")
        .filter_map(|part| part.split("<!--").next());
    outside_comments.any(|part| part.lines().any(|line| line.trim_start().starts_with("{%")))
}

/// A line such as `yarn.acl.enable: true` or `- name: yarn_queues`.
fn is_yaml_setting(line: &str) -> bool {
    let entry = line.trim_start_matches([' ', '-', '"', '\'']);
    let key = match entry.split_once(": ") {
        Some((key, _)) => Some(key),
        None => entry.trim_end().strip_suffix(':'),
    };
    let Some(key) = key else {
        return false;
    };
    let is_yarn_key = key.contains("yarn") || key.contains("capacity");
    !key.contains([' ', '=']) && (is_yarn_key || line.trim_start().starts_with("- name:"))
}
