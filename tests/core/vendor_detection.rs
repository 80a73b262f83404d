//! Hadoop version strings, and templates that are not configuration files.

use headroom_core::config::keys::PREFIX;
use headroom_core::{HadoopVersion, VersionMatch};

use crate::support::*;
use crate::vendors::format_emr_json;

#[test]
fn version_string_maps_to_closest_hadoop_version() {
    let cases = [
        ("3.4", HadoopVersion::V3_4, false),
        ("3.3.6", HadoopVersion::V3_3, false),
        ("Hadoop 3.5.0", HadoopVersion::V3_5, false),
        ("3.6.0-SNAPSHOT", HadoopVersion::V3_5, true),
        ("3.1.1.7.1.9.0-387", HadoopVersion::V3_4, true),
        ("3.1.1.7.1.5.0-257", HadoopVersion::V3_3, true),
        ("3.1.1.7.2.2.0-244", HadoopVersion::V3_3, true),
        ("3.1.1.7.2.18.0-641", HadoopVersion::V3_4, true),
        ("3.1.1.7.3.1.0-197", HadoopVersion::V3_4, true),
        ("3.1.1.3.1.4.0-315", HadoopVersion::V3_3, true),
        ("3.0.0-cdh6.3.2", HadoopVersion::V3_3, true),
        ("2.10.1-amzn-4", HadoopVersion::V3_3, true),
        ("3.4.1-amzn-0", HadoopVersion::V3_4, true),
    ];
    for (text, version, has_note) in cases {
        let version_match: VersionMatch = text.parse().unwrap();
        assert_eq!(version_match.version, version, "{text}");
        assert_eq!(version_match.note.is_some(), has_note, "{text}");
    }
    for text in ["7.1.9", "emr-7.1.0", "3.2", ""] {
        assert!(
            text.parse::<VersionMatch>()
                .unwrap_err()
                .contains("hadoop version")
        );
    }
}

#[test]
fn template_error_reports_type_and_expected_input() {
    let queues = build_configuration_xml(TWO_QUEUES);
    let terraform = format!(
        "resource \"aws_emr_cluster\" \"c\" {{\n  configurations_json = <<EOF\n{}\nEOF\n}}",
        format_emr_json("a=1")
    );
    let cases = [
        (terraform, "Terraform for EMR"),
        (
            "resource \"google_dataproc_cluster\" \"c\" {\n \"yarn:yarn.acl.enable\" = \"true\"\n}".into(),
            "Terraform for Dataproc",
        ),
        (format!("locals {{\n {PREFIX}root.queues = \"a\"\n}}"), "Terraform"),
        (format!("- hosts: all\n  vars:\n    {PREFIX}root.queues: a"), "Ansible YAML"),
        (format!("scheduler:\n  {PREFIX}root.queues: a"), "YAML, such as Ansible variables"),
        (format!("scheduler:\n  \"{PREFIX}root.queues\": \"{{{{ queues }}}}\""), "YAML, such as Ansible variables"),
        (queues.replace("70", "{{ share }}"), "a Jinja template"),
        (
            queues.replace("</configuration>", "{% for q in queues %}\n{% endfor %}\n</configuration>"),
            "a Jinja template",
        ),
        (format!("{{% set a = 1 %}}\n{queues}"), "a Jinja template"),
        (format!("{PREFIX}root.queues={{{{queues}}}}"), "a Jinja template"),
        (
            "<configuration>{% for k in c %}<property><name>{{ k }}</name></property>{% endfor %}</configuration>"
                .into(),
            "a Jinja template",
        ),
        (queues.replace("a,b", "<#list queues as q>${q}</#list>"), "a FreeMarker template"),
        (queues.replace("70", "<%= @share %>"), "an ERB template of Puppet or Chef"),
        (format!("aws emr create-cluster --configurations '\n{}'", format_emr_json("a=1")), "an aws emr command"),
    ];
    for (text, template_type) in cases {
        let error = try_open_files(&[("file", &text)], HadoopVersion::default())
            .err()
            .map(|error| error.to_string());
        assert!(
            error.as_ref().is_some_and(
                |error| error.contains(&format!("looks like {template_type}. Provide"))
            ),
            "{text}: {error:?}"
        );
    }
}

#[test]
fn fenced_json_is_not_detected_as_yaml() {
    let text = format!("```json\n{{\n  \"{PREFIX}root.queues\": \"a\"\n}}\n```");
    let error = try_open_files(&[("file", &text)], HadoopVersion::default())
        .err()
        .unwrap();
    assert!(
        error.to_string().contains("text before the JSON"),
        "{error}"
    );
}

#[test]
fn braces_outside_scheduler_properties_are_not_detected_as_template() {
    let session = open_session_with_site(
        TWO_QUEUES,
        "yarn.application.classpath = {{HADOOP_COMMON_HOME}}/*",
    );
    assert!(session.analysis().can_start());
    assert!(
        open_xml(&format!(
            "<!--\n{{% was generated %}}\n-->{}",
            build_configuration_xml(TWO_QUEUES)
        ))
        .analysis()
        .can_start()
    );
}
