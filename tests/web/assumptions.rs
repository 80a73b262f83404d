//! The start status under assumptions, and the controls that supply unknown values.

use wasm_bindgen_test::wasm_bindgen_test;

use crate::harness::ViewHarness;

const START_STATUS_SELECTOR: &str = ".status-bar span.validation-status";
const SHARE_FIELD: &str = ".environment [aria-label='SHARE_A']";

#[wasm_bindgen_test]
async fn resolving_assumptions_updates_start_status() {
    let lines = "root.queues=a,b\n root.a.capacity=${env.SHARE_A}\n root.b.capacity=30
        resource-calculator=com.example.SiteCalculator";
    let harness = ViewHarness::mount_app(lines, &[]).await;
    assert_eq!(
        harness.get_text_content(START_STATUS_SELECTOR),
        "RM starts under 2 assumptions; values are provisional"
    );
    harness.click_element(".problem-count").await;
    harness
        .click_element_by_text(".problems button", "It is installed")
        .await;
    assert_eq!(
        harness.get_text_content(START_STATUS_SELECTOR),
        "RM starts under 1 assumption; values are provisional"
    );

    harness
        .click_element_by_text(".problems button", "Enter the value")
        .await;
    harness.type_text(SHARE_FIELD, "60").await;
    harness.press_key(SHARE_FIELD, "Enter").await;
    assert_eq!(
        harness.get_text_content(START_STATUS_SELECTOR),
        "RM does not start"
    );
    harness.type_text(SHARE_FIELD, "70").await;
    harness.press_key(SHARE_FIELD, "Enter").await;
    assert_eq!(harness.get_text_content(START_STATUS_SELECTOR), "RM starts");
}
