//! EMR and Fair Scheduler files in the page.

use wasm_bindgen_test::wasm_bindgen_test;

use crate::harness::ViewHarness;

const CLUSTER: &str = r#"{"nodes": [{"resources": {"memory-mb": 102400, "vcores": 100}}]}"#;

#[wasm_bindgen_test]
async fn emr_file_without_queues_opens_with_the_default_queue() {
    let harness = ViewHarness::mount_view(headroom_web::HeadroomApp).await;
    let file = r#"[{"Classification": "capacity-scheduler", "Properties": {"yarn.scheduler.capacity.maximum-applications": "5"}}]"#;
    harness
        .open_file("emr.json", file.as_bytes(), "[role=treegrid]")
        .await;
    assert!(
        harness
            .get_text_content("[role=treegrid]")
            .contains("default")
    );
}

#[wasm_bindgen_test]
async fn fair_conversion_warns_about_share_deviations_and_job_outcomes() {
    let harness = ViewHarness::mount_view(headroom_web::HeadroomApp).await;
    let format_queue = |name| {
        format!("<queue name='{name}'><minResources>102400 mb, 0 vcores</minResources></queue>")
    };
    let file = format!(
        "<allocations>{}{}</allocations>",
        format_queue("a"),
        format_queue("b")
    );
    let jobs = r#"{"jobs": [{"user": "ana", "queue": "a", "am": {"resources": {"memory-mb": 1024, "vcores": 1}}}]}"#;
    let files = [
        ("fair-scheduler.xml", file.as_str()),
        ("cluster.json", CLUSTER),
        ("jobs.json", jobs),
    ];
    harness
        .open_files(
            &files.map(|(name, text)| (name, text.as_bytes())),
            "[aria-label='Fair shares']",
        )
        .await;
    assert!(
        harness
            .get_text_content(".pane p.warning")
            .contains("root.a is guaranteed 51,200 memory-mb")
    );
    harness.click_element_by_text("[role=tab]", "Jobs").await;
    harness.wait_for_element(".jobs > .warning").await;
    assert!(
        harness
            .get_text_content(".jobs > .warning")
            .contains("about the converted Capacity Scheduler draft")
    );
}
