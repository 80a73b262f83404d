//! The Jobs tab: pasted commands, outcomes and fixes.

use leptos::prelude::window;
use wasm_bindgen_test::wasm_bindgen_test;
use web_sys::{ClipboardEvent, DataTransfer};

use crate::harness::ViewHarness;

fn paste_text(text: &str) {
    let event = ClipboardEvent::new("paste").unwrap();
    let data = DataTransfer::new().unwrap();
    let descriptor = js_sys::Object::new();
    data.set_data("text", text).unwrap();
    // Firefox ignores the `clipboardData` that a script passes to the event constructor.
    js_sys::Reflect::set(&descriptor, &"value".into(), &data).unwrap();
    js_sys::Object::define_property(&event, &"clipboardData".into(), &descriptor);
    window().dispatch_event(&event).unwrap();
}

async fn open_jobs_tab() -> ViewHarness {
    let harness = ViewHarness::mount_app(
        "root.queues=a,b\n root.a.capacity=70\n root.b.capacity=30",
        &[],
    )
    .await;
    harness.click_element_by_text("[role=tab]", "Jobs").await;
    harness
}

#[wasm_bindgen_test]
async fn pasted_job_lists_unused_tokens_and_removable_settings() {
    let harness = open_jobs_tab().await;
    paste_text(
        "hadoop jar a.jar -Dmapreduce.job.queuename=a -Dmapreduce.job.maps=9 -Dmapreduce.job.running.map.limit=4 in",
    );
    harness
        .wait_for_element(".allocated-count[value='5']")
        .await;
    assert_eq!(
        harness.get_text_content(".unused-tokens li:last-child"),
        "in is passed to the program"
    );

    harness
        .click_element("[aria-label='Remove mapreduce.job.running.map.limit']")
        .await;
    harness
        .wait_for_element(".allocated-count[value='10']")
        .await;
    assert_eq!(
        harness.get_text_content(".status-banner h2"),
        "Gets all 10 tasks."
    );
}

#[wasm_bindgen_test]
async fn pasted_job_shows_outcome_and_undoable_fix() {
    let harness = open_jobs_tab().await;
    paste_text(
        "spark-submit --master yarn --queue b --num-executors 12 --executor-memory 3g etl.jar",
    );
    harness
        .wait_for_element(".limit-breakdown footer .primary")
        .await;
    assert_eq!(
        harness.get_text_content(".status-banner h2"),
        "Gets 8 of 12 executors."
    );
    assert_eq!(
        harness.get_text_content(".limit-breakdown .is-binding th"),
        "User limit"
    );
    assert_eq!(
        harness.get_text_content(".limit-breakdown footer .primary"),
        "Set user-limit-factor to 1.5"
    );

    harness
        .click_element(".limit-breakdown footer .primary")
        .await;
    harness
        .wait_for_element(".allocated-count[value='12']")
        .await;
    assert_eq!(
        harness.get_text_content(".status-banner h2"),
        "Gets all 12 executors."
    );

    harness.click_element("[aria-label=Undo]").await;
    harness
        .wait_for_element(".allocated-count[value='8']")
        .await;
    assert_eq!(
        harness.get_text_content(".status-banner h2"),
        "Gets 8 of 12 executors."
    );
}

#[wasm_bindgen_test]
async fn job_fix_corrects_misspelled_queue_name() {
    let harness = ViewHarness::mount_app(
        "root.queues=batch,adhoc\n root.batch.capacity=70\n root.adhoc.capacity=30",
        &[],
    )
    .await;
    harness.click_element_by_text("[role=tab]", "Jobs").await;
    paste_text("spark-submit --master yarn --queue bacth --num-executors 2 etl.jar");
    harness
        .wait_for_element(".limit-breakdown footer .primary")
        .await;
    assert_eq!(
        harness.get_text_content(".limit-breakdown footer .primary"),
        "Submit the job to root.batch"
    );

    harness
        .click_element(".limit-breakdown footer .primary")
        .await;
    harness
        .wait_for_element(".allocated-count[value='2']")
        .await;
    assert_eq!(
        harness.get_text_content(".status-banner h2"),
        "Gets all 2 executors."
    );
}
