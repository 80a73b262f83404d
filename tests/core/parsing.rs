//! The effective value of a property. The expected values were recorded from a ResourceManager.

use headroom_core::HadoopVersion;
use headroom_core::config::queue_tree::QueueId;

use crate::support::*;

#[track_caller]
fn check_effective_value(body: &str, expected: Option<&str>) {
    let text = format!(
        "<configuration xmlns:xi='http://www.w3.org/2001/XInclude'>{}</configuration>",
        body.replace('K', "yarn.scheduler.capacity.k")
    );
    let included = build_configuration_xml("k = included");
    let files = [
        ("capacity-scheduler.xml", text.as_str()),
        ("part.xml", included.as_str()),
    ];
    let file_count = if body.contains("part.xml") { 2 } else { 1 };
    let session = open_files(&files[..file_count]);
    assert_eq!(get_property_value(&session, "k").as_deref(), expected);
}

#[test]
fn last_occurrence_overrides_unless_earlier_is_final() {
    check_effective_value(
        "<property name='K' value='1'/><property name='K' value='2'/>",
        Some("2"),
    );
    check_effective_value(
        "<property name='K' value='1' final='true'/><property name='K' value='2'/>",
        Some("1"),
    );
    check_effective_value(
        "<property><name>K</name><value>1</value><final>TRUE</final></property><property name='K' value='2'/>",
        Some("2"),
    );
}

#[test]
fn empty_value_element_is_unset_but_can_be_final() {
    check_effective_value(
        "<property name='K' value='1'/><property><name>K</name><value></value></property>",
        Some("1"),
    );
    check_effective_value(
        "<property><name>K</name><value/><final>true</final></property><property name='K' value='2'/>",
        None,
    );
    check_effective_value("<property name='K' value=''/>", Some(""));
}

#[test]
fn names_are_trimmed_and_values_are_not() {
    check_effective_value(
        "<property><name>\n K </name><value> ops</value></property>",
        Some(" ops"),
    );
}

#[test]
fn text_is_joined_across_comments_and_markup() {
    check_effective_value(
        "<any><property value='0'><name>K</name><value>2<!-- -->0<b>3</b><![CDATA[<]]>&amp;</value></property></any>",
        Some("203<&"),
    );
}

#[test]
fn variable_expansion_stops_at_first_undefined_variable() {
    check_effective_value(
        "<property name='K' value='${a}${env.NONE:-5}${b}${a}'/><property name='a' value='${c}'/><property name='c' value='1'/>",
        Some("15${b}${a}"),
    );
    check_effective_value(
        "<property name='K' value='x${K}'/>",
        Some("x${yarn.scheduler.capacity.k}"),
    );
}

#[test]
fn include_is_expanded_inline_or_uses_fallback() {
    let fallback = "<xi:fallback><property name='K' value='fallback'/></xi:fallback>";
    check_effective_value(
        &format!(
            "<property name='K' value='1'/><xi:include href='/etc/part.xml'>{fallback}</xi:include>"
        ),
        Some("included"),
    );
    check_effective_value(
        "<xi:include href='part.xml'/><property name='K' value='2'/>",
        Some("2"),
    );
    check_effective_value(
        &format!("<xi:include href='gone.xml'>{fallback}</xi:include>"),
        Some("fallback"),
    );
}

#[test]
fn file_type_is_detected_from_content() {
    let site = build_configuration_xml("yarn.scheduler.maximum-allocation-mb = 4096");
    let session = open_files(&[
        ("a.xml", &site),
        ("b.xml", &build_configuration_xml(TWO_QUEUES)),
        ("c.txt", ONE_NODE),
    ]);
    assert_eq!(
        session
            .analysis()
            .compute_maximum_allocation(QueueId::new(1))[0],
        4096
    );
    assert_eq!(get_min_memory(&session, "root.b"), 30720);
}

#[test]
fn malformed_xml_error_reports_line_and_column() {
    let get_parse_error = |text| {
        try_open_files(&[("s.xml", text)], HadoopVersion::default())
            .err()
            .unwrap()
            .to_string()
    };
    assert_eq!(
        get_parse_error("<configuration>\n  <property></value>"),
        "s.xml, line 2, column 13: this is not well-formed XML: <property> is not closed before </value>"
    );
    assert!(
        get_parse_error("\n<?xml version='1.0'?><configuration/>")
            .starts_with("s.xml, line 2, column 1: ")
    );
    assert!(
        get_parse_error("<configuration>\n<property>\n").starts_with("s.xml, line 2, column 11: ")
    );
}
