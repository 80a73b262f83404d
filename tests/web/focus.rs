//! A click on a problem moves the focus to the control that resolves it.

use headroom_core::config::keys::{Key, KeyScope, KeyValueType};
use leptos::prelude::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::harness::ViewHarness;

const TWO_QUEUES: &str = "root.queues=a,b\n root.a.capacity=70\n root.b.capacity=30";

/// Without these styles the panels shrink the tree, which then hides its fields.
const PANEL_STYLES: &str = concat!(
    include_str!("../../style/inspector.css"),
    include_str!("../../style/problems.css")
);

fn read_focused_label() -> String {
    let element = document().active_element().unwrap();
    element
        .get_attribute("aria-label")
        .or_else(|| element.text_content())
        .unwrap()
}

async fn open_problems_panel(lines: &str, other_files: &[(&str, &str)]) -> ViewHarness {
    let harness = ViewHarness::mount_app(lines, other_files).await;
    let style = document().create_element("style").unwrap();
    style.set_text_content(Some(PANEL_STYLES));
    harness.find_element(".app").append_child(&style).unwrap();
    harness.click_element(".problem-count").await;
    harness
}

/// Clicks the problem that starts with `message` from a tab without fields, and returns the label
/// of the focused control.
async fn click_problem(harness: &ViewHarness, message: &str) -> String {
    harness.click_element_by_text("[role=tab]", "Changes").await;
    harness
        .click_element_by_text(".problem-text", message)
        .await;
    read_focused_label()
}

#[wasm_bindgen_test]
async fn queue_problem_focuses_tree_or_inspector() {
    let names: Vec<_> = (0..80).map(|number| format!("q{number}")).collect();
    let weights: String = names
        .iter()
        .map(|name| format!("root.a.{name}.capacity=1w\n"))
        .collect();
    let lines = format!(
        "root.queues=a,b\n root.a.capacity=1w\n root.b.capacity=1w\n root.a.queues={},last\n \
        {weights}
        root.a.last.capacity=heavy\n root.b.queues=x y\n root.b.x y.capacity=1w\n \
        root.a.q70.priority=high
        root.a.q71.disable_preemption=maybe\n root.a.q72.prioriti=1\n \
        root.a.auto-queue-creation-v2.enabled=true
        root.a.auto-queue-creation-v2.leaf-template.priority=1\n \
        root.a.auto-queue-creation-v2.parent-template.capacity=5
        maximum-applications=many\n root.a.q73.acl_submit_applications=ana, bob",
        names.join(",")
    );
    let harness = open_problems_panel(&lines, &[]).await;
    for (message, expected) in [
        ("root.a.last.capacity", "Capacity of root.a.last"),
        ("root.b.queues", "queues"),
        ("root.a.q70.priority", "priority"),
        ("root.a.q71.disable_preemption", "disable_preemption"),
        ("Hadoop does not read root.a.q72.prioriti", "prioriti"),
        (
            "root.a.auto-queue-creation-v2.parent-template",
            "capacity in the template",
        ),
        ("maximum-applications", "maximum-applications"),
        (
            "root.a.q73.acl_submit_applications",
            "Users who may submit to root.a.q73",
        ),
    ] {
        assert_eq!(click_problem(&harness, message).await, expected);
    }
    click_problem(&harness, "root.b.queues").await;
    assert_eq!(harness.get_input_value(":focus"), "x y");
}

#[wasm_bindgen_test]
async fn rule_problem_focuses_row_beyond_display_limit() {
    let format_mapping = |number| {
        let queue = if [18, 230].contains(&number) {
            "missing"
        } else {
            "a"
        };
        format!("u:user{number}:{queue}")
    };
    let mappings: Vec<_> = (1..=240).map(format_mapping).collect();
    let harness = open_problems_panel(
        &format!("{TWO_QUEUES}\n queue-mappings={}", mappings.join(",")),
        &[],
    )
    .await;
    assert_eq!(
        click_problem(&harness, "The mapping u:user18:").await,
        "Edit rule 18"
    );
    harness
        .click_element_by_text(".problem-text", "The mapping u:user230:")
        .await;
    assert_eq!(read_focused_label(), "Edit rule 230");
}

#[wasm_bindgen_test]
async fn cluster_problem_focuses_cluster_tab_or_open_button() {
    let site =
        "<configuration xmlns:xi='http://www.w3.org/2001/XInclude'><xi:include href='more.xml'/>
        <property name='yarn.resource-types' value='gpu'/>
        <property name='yarn.scheduler.minimum-allocation-mb' value='0'/></configuration>";
    let lines = format!(
        "{TWO_QUEUES}\n legacy-queue-mode.enabled=maybe\n queue-mappings-override.enable=maybe"
    );
    let harness = open_problems_panel(&lines, &[("yarn-site.xml", site)]).await;
    for (message, expected) in [
        ("DefaultResourceCalculator", "Resource calculator"),
        ("legacy-queue-mode.enabled", "Legacy queue mode"),
        (
            "yarn.scheduler.minimum-allocation-mb",
            "Minimum allocation of memory-mb",
        ),
        (
            "queue-mappings-override.enable",
            "Rules override the requested queue",
        ),
        ("more.xml is included", "Open"),
    ] {
        assert_eq!(click_problem(&harness, message).await, expected);
    }
}

#[wasm_bindgen_test]
async fn placement_problem_focuses_access_tab() {
    let jobs = r#"{"jobs": [], "tests": [{"user": "ana", "queue": "a"}, {"user": "bob", "queue": "a", "expects": "root.b"}]}"#;
    let lines = "root.queues=a,default\n root.a.capacity=70\n root.default.capacity=30\n \
        root.default.x.capacity=100";
    let harness = open_problems_panel(lines, &[("jobs.json", jobs)]).await;
    assert!(
        click_problem(&harness, "The placement test of bob")
            .await
            .starts_with("bob")
    );
    assert_eq!(
        harness.get_text_content(".status-banner h2"),
        "The application of bob is accepted in root.a."
    );
    harness
        .click_element_by_text(".problems button", "Add the queue to its parent")
        .await;
    assert_eq!(
        click_problem(&harness, "Applications that specify no queue").await,
        "Add rule"
    );
}

#[wasm_bindgen_test]
async fn job_limit_link_focuses_global_setting() {
    let jobs = r#"{"jobs": [{"user": "bob", "queue": "a", "am": {"resources": {"memory-mb": 1024, "vcores": 1}}}]}"#;
    let harness = ViewHarness::mount_app(
        &format!("{TWO_QUEUES}\n maximum-applications=0"),
        &[("jobs.json", jobs)],
    )
    .await;
    harness.click_element_by_text("[role=tab]", "Jobs").await;
    harness
        .wait_for_element("[title='Go to this setting']")
        .await;
    harness.click_element("[title='Go to this setting']").await;
    assert_eq!(read_focused_label(), "maximum-applications");
    assert_eq!(harness.get_input_value(":focus"), "0");
}

#[wasm_bindgen_test]
async fn malformed_number_or_boolean_focuses_its_control() {
    let is_number_or_boolean = |key: &&Key| {
        matches!(
            key.info().value_type,
            KeyValueType::Boolean | KeyValueType::Int | KeyValueType::Long | KeyValueType::Float
        )
    };
    let build_line = |key: &Key| match key.info().scope {
        KeyScope::Global | KeyScope::Site => format!("{}=malformed\n", key.name()),
        _ => format!("root.a.{}=malformed\n", key.name().replace("<user>", "bob")),
    };
    let lines: String = Key::ALL
        .iter()
        .filter(is_number_or_boolean)
        .map(build_line)
        .collect();
    let harness = open_problems_panel(&format!("{TWO_QUEUES}\n {lines}"), &[]).await;
    let problem_count = harness.count_elements(".problems li");
    assert!(problem_count > 30, "{problem_count}");
    for number in 1..=problem_count {
        let selector = format!(".problems li:nth-child({number}) .problem-text");
        harness.find_element(&selector).focus().unwrap();
        harness.click_element(&selector).await;
        let is_toggle_focused = harness.count_elements(".toggle:focus") == 1;
        let is_field_focused = harness.count_elements("input:focus, select:focus") == 1
            && harness.get_input_value(":focus") == "malformed";
        assert!(
            is_toggle_focused || is_field_focused,
            "{}",
            harness.get_text_content(&selector)
        );
    }
}
