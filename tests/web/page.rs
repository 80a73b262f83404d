//! Opening files, editing the queue tree, and the start status.

use headroom_web::HeadroomApp;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::harness::ViewHarness;

const CAPACITY_FIELD: &str = "[data-queue='root.a'] [data-field=capacity]";

fn build_scheduler_file(names: &str) -> String {
    let properties = [
        ("queues", names),
        ("a.capacity", "70"),
        ("b.capacity", "30"),
    ];
    let body = properties.map(|(key, value)| {
        format!("<property name='yarn.scheduler.capacity.root.{key}' value='{value}'/>")
    });
    format!("<configuration>{}</configuration>", body.concat())
}

async fn mount_app_with_file(file: &[u8]) -> ViewHarness {
    let harness = ViewHarness::mount_view(HeadroomApp).await;
    harness
        .open_file("capacity-scheduler.xml", file, "[role=treegrid]")
        .await;
    harness
}

#[wasm_bindgen_test]
async fn tree_shows_absolute_resources_after_nodes_are_entered() {
    let harness = mount_app_with_file(build_scheduler_file("a,b").as_bytes()).await;
    assert_eq!(
        harness.get_text_content("[data-queue='root.a'] [data-figure=share]"),
        "70%"
    );
    for (field, text) in [
        ("Number of nodes", "2"),
        ("Memory of each node", "50"),
        ("vcores of each node", "50"),
    ] {
        harness
            .type_text(&format!("[aria-label='{field}']"), text)
            .await;
    }
    harness.click_element(".add-nodes-form button").await;
    assert_eq!(
        harness
            .find_element("[data-queue='root.a'] [data-figure='effectiveMin memory-mb']")
            .get_attribute("value")
            .unwrap(),
        "71679"
    );
}

#[wasm_bindgen_test]
async fn start_status_updates_on_edit_and_undo() {
    let harness = mount_app_with_file(build_scheduler_file("a,b").as_bytes()).await;
    harness.type_text(CAPACITY_FIELD, "80").await;
    harness.press_key(CAPACITY_FIELD, "Enter").await;
    harness.click_element(".problem-count").await;
    assert_eq!(
        harness.get_text_content(".validation-status"),
        "RM does not start"
    );
    assert!(
        harness
            .get_text_content(".problems")
            .contains("add up to 110%")
    );
    harness.click_element("[aria-label=Undo]").await;
    assert_eq!(
        (
            harness.get_text_content(".validation-status"),
            harness.get_input_value(CAPACITY_FIELD)
        ),
        ("RM starts".into(), "70".into())
    );
}

#[wasm_bindgen_test]
async fn malformed_file_does_not_replace_draft() {
    let harness = mount_app_with_file(build_scheduler_file("a,b").as_bytes()).await;
    harness.type_text(CAPACITY_FIELD, "80").await;
    harness
        .open_file(
            "next.xml",
            b"<configuration>\n<a></b>",
            ".notification.is-error",
        )
        .await;
    assert!(
        harness
            .get_text_content(".notification")
            .starts_with("next.xml, line 2, column 4")
    );
    assert_eq!(harness.get_input_value(CAPACITY_FIELD), "80");
}

#[wasm_bindgen_test]
async fn queue_name_from_utf16_file_is_html_escaped() {
    let text = format!("\u{feff}{}", build_scheduler_file("a,b,&lt;i>größe"));
    let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let harness = mount_app_with_file(&bytes).await;
    assert_eq!(
        harness.get_text_content("[aria-rowindex='5'] .queue-name"),
        "<i>größe"
    );
}

#[wasm_bindgen_test]
async fn problems_panel_fix_clears_problem_and_is_undoable() {
    let harness = mount_app_with_file(build_scheduler_file("a").as_bytes()).await;
    assert_eq!(
        harness.get_text_content(".validation-status"),
        "RM does not start"
    );
    harness.click_element(".problem-count").await;
    harness.click_element(".problems li .actions button").await;
    assert_eq!(
        (
            harness.get_text_content(".validation-status"),
            harness.get_input_value(CAPACITY_FIELD)
        ),
        ("RM starts".into(), "70".into())
    );
    assert_eq!(harness.count_elements("[role=row][data-queue='root.b']"), 1);
    harness.click_element("[aria-label=Undo]").await;
    assert_eq!(
        harness.get_text_content(".validation-status"),
        "RM does not start"
    );
    assert_eq!(harness.count_elements("[role=row][data-queue='root.b']"), 0);
}
