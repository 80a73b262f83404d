//! A `/scheduler` response opened with no other file.

use headroom_web::HeadroomApp;
use serde_json::json;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::harness::ViewHarness;

#[wasm_bindgen_test]
async fn scheduler_response_shows_auto_created_queues_and_totals() {
    let leaf = json!({ "queueName": "ana", "capacity": 40.0, "isAutoCreatedLeafQueue": true });
    let parent = json!({ "queueName": "users", "capacity": 100.0, "autoCreateChildQueueEnabled": true, "queues": { "queue": [leaf] } });
    let partition = json!({ "partitionName": "", "effectiveMinResource": { "memory": 102_400, "vCores": 100 } });
    let root = json!({ "queueName": "root", "queues": { "queue": [parent] }, "capacities": { "queueCapacitiesByPartition": [partition] } });
    let response = json!({ "scheduler": { "schedulerInfo": root } }).to_string();
    let harness = ViewHarness::mount_view(HeadroomApp).await;
    harness
        .open_file("scheduler.json", response.as_bytes(), "[role=treegrid]")
        .await;
    assert_eq!(
        harness.get_text_content("[data-queue='root.users.ana'] .tag"),
        "Auto-created"
    );
    assert_eq!(harness.count_elements("[data-queue='root.users'] .tag"), 0);
    assert!(
        harness
            .get_text_content(".status-bar")
            .contains("nodes unknown · 100 GB"),
        "{}",
        harness.get_text_content(".status-bar")
    );
    assert!(
        harness
            .get_text_content(".notification")
            .contains("format of Hadoop 3.3"),
        "{}",
        harness.get_text_content(".notification")
    );
}
