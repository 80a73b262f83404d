//! The Changes tab and the crash screen.

use wasm_bindgen_test::wasm_bindgen_test;

use crate::harness::ViewHarness;

const TWO_QUEUES: &str = "root.queues=a,b\n root.a.capacity=70\n root.b.capacity=30";

#[wasm_bindgen_test]
async fn changes_tab_shows_plan_and_reverts_properties() {
    let harness = ViewHarness::mount_app(TWO_QUEUES, &[]).await;
    harness
        .click_element("[data-queue='root.b'] .queue-name")
        .await;
    harness.press_key("[data-queue='root.b']", "Delete").await;
    harness.click_element("dialog .primary").await;
    harness.click_element_by_text("[role=tab]", "Changes").await;
    harness.wait_for_element(".steps > li:nth-child(3)").await;
    assert_eq!(
        harness.get_text_content(".status-banner h2"),
        "root.a gains 30 GB, and root.b loses 30 GB."
    );
    assert_eq!(harness.get_text_content(".steps > li b"), "Stop root.b");

    harness
        .click_element("[aria-label='Revert root.queues']")
        .await;
    harness.wait_for_element(".status-banner .is-error").await;
    harness
        .click_element("[aria-label='Revert root.b.capacity']")
        .await;
    harness
        .click_element("[aria-label='Revert root.a.capacity']")
        .await;
    harness.wait_for_element(".pane:not(:has(.revert))").await;
    assert_eq!(
        harness.get_text_content(".status-banner h2"),
        "Nothing differs from the opened files."
    );
}

#[wasm_bindgen_test]
async fn fair_scheduler_import_shows_fair_and_converted_shares() {
    let harness = ViewHarness::mount_app(TWO_QUEUES, &[]).await;
    let file = r#"<allocations><queue name="&lt;i&gt;"><weight>3</weight></queue><queue name="b"/></allocations>"#;
    harness
        .open_file("fair-scheduler.xml", file.as_bytes(), "dialog")
        .await;
    harness
        .click_element_by_text("dialog button", "Open with these")
        .await;
    harness.wait_for_element("[aria-label='Fair shares']").await;
    let row = "[aria-label='Fair shares'] tbody tr:nth-child(2)";
    assert_eq!(harness.get_text_content(&format!("{row} td")), "root.<i>");
    assert_eq!(
        harness.count_elements(&format!("{row} data[value='76800']")),
        2
    );
}

#[wasm_bindgen_test]
async fn crash_screen_has_draft_download_link() {
    let _harness = ViewHarness::mount_app(TWO_QUEUES, &[]).await;
    gloo::timers::future::TimeoutFuture::new(300).await;
    headroom_web::show_crash_screen("<b>a fault</b>");
    let screen = leptos::prelude::document()
        .query_selector(".crash")
        .unwrap()
        .unwrap();
    screen.remove();
    let message = screen.query_selector("pre").unwrap().unwrap();
    assert_eq!(message.text_content().unwrap(), "<b>a fault</b>");
    assert!(
        screen
            .query_selector("a[download='capacity-scheduler.xml'][href^='blob:']")
            .unwrap()
            .is_some()
    );
}
