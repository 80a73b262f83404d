//! Rollouts from the page to a simulated ResourceManager with concurrent remote changes.

use gloo::timers::future::TimeoutFuture;
use headroom_web::HeadroomApp;
use leptos::prelude::window;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::fetch_stub::FetchStub;
use crate::harness::ViewHarness;
use crate::simulated_cluster::parse_properties;

const ORIGINAL: &str = "root.queues=a,b; root.a.capacity=70; root.b.capacity=30";
const RESIZED: &str = "root.queues=a,b; root.a.capacity=60; root.b.capacity=40";
const STATUS_SELECTOR: &str = ".rollout-status";
const POLL_INTERVAL_MS: u32 = 20;

/// The page with a draft of `ORIGINAL`, and a cluster that runs it.
struct RolloutFixture {
    harness: ViewHarness,
    server: FetchStub,
    /// Unique to each test, because stored rollouts persist across tests.
    address: String,
}

impl RolloutFixture {
    async fn new(name: &str) -> Self {
        let server = FetchStub::install_on_window(ORIGINAL);
        let harness = ViewHarness::mount_app(&ORIGINAL.replace(';', "\n"), &[]).await;
        Self {
            harness,
            server,
            address: format!("/{name}"),
        }
    }

    /// Mounts the page again with the tab's session storage, as a reload does.
    async fn reload_page(self) -> Self {
        let Self {
            harness,
            server,
            address,
        } = self;
        TimeoutFuture::new(300).await;
        let storage = window().session_storage().unwrap().unwrap();
        let active_draft = storage.get_item("headroom.shown").unwrap().unwrap();
        drop(harness);
        let harness = ViewHarness::mount_view(move || {
            storage.set_item("headroom.shown", &active_draft).unwrap();
            HeadroomApp()
        })
        .await;
        harness.wait_for_element("[role=tab]").await;
        Self {
            harness,
            server,
            address,
        }
    }

    async fn wait_for_text(&self, selector: &str, expected: &str) {
        let mut text = String::new();
        for _ in 0..400 {
            text = if self.harness.count_elements(selector) > 0 {
                self.harness.get_text_content(selector)
            } else {
                String::new()
            };
            if text.contains(expected) {
                return;
            }
            TimeoutFuture::new(POLL_INTERVAL_MS).await;
        }
        assert_eq!(text, expected, "in {selector}");
    }

    async fn click_button_in_container(&self, container: &str, title: &str) {
        self.wait_for_text(container, title).await;
        self.harness
            .click_element_by_text(&format!("{container} button"), title)
            .await;
    }

    async fn set_capacities(&self, capacities: [&str; 2]) {
        self.harness
            .click_element_by_text("[role=tab]", "Queues")
            .await;
        for (queue, capacity) in ["a", "b"].into_iter().zip(capacities) {
            let field = format!("[data-queue='root.{queue}'] [data-field=capacity]");
            self.harness.type_text(&field, capacity).await;
            self.harness.press_key(&field, "Enter").await;
        }
    }

    async fn remove_queue_b(&self) {
        self.harness
            .click_element("[data-queue='root.b'] .queue-name")
            .await;
        self.harness
            .press_key("[data-queue='root.b']", "Delete")
            .await;
        self.harness.click_element("dialog .primary").await;
    }

    async fn submit_connect_dialog(&self) {
        self.harness
            .click_element_by_text("[role=tab]", "Changes")
            .await;
        self.click_button_in_container(".rollout", "Connect").await;
        self.harness.type_text("dialog input", &self.address).await;
        self.click_button_in_container("dialog", "Compare my draft")
            .await;
    }

    async fn connect_to_cluster(&self) {
        self.submit_connect_dialog().await;
        self.wait_for_text(".rollout", "Hadoop 3.5.0 at").await;
    }

    async fn refresh_snapshot(&self) {
        self.click_button_in_container(".rollout", "Read again")
            .await;
        self.wait_for_text(".rollout", "Read again").await;
    }

    async fn start_rollout(&self) {
        self.harness
            .click_element_by_text("[role=tab]", "Changes")
            .await;
        self.click_button_in_container(".rollout", "Apply…").await;
        self.click_button_in_container("dialog", "Apply to").await;
    }

    async fn finish_rollout(&self) {
        self.click_button_in_container("dialog", "Done").await;
    }

    /// Stops root.b, and closes the dialog while the queue drains.
    async fn interrupt_rollout_after_stop(&self) {
        self.remove_queue_b().await;
        self.connect_to_cluster().await;
        self.server.cluster.borrow_mut().application_count = 2;
        self.start_rollout().await;
        self.wait_for_text(
            STATUS_SELECTOR,
            "Waiting for 2 applications to finish. Step 1 of 3 is applied.",
        )
        .await;
        self.click_button_in_container("dialog", "Stop waiting")
            .await;
        self.server.cluster.borrow_mut().application_count = 0;
    }

    /// Dispatches the `cancel` event that a browser fires at a modal dialog for Escape.
    async fn press_escape_in_dialog(&self) {
        self.harness.dispatch_event("dialog", "cancel").await;
    }
}

#[wasm_bindgen_test]
async fn remote_acl_is_preserved_by_reload_connect_and_apply() {
    let page = RolloutFixture::new("acl").await;
    page.set_capacities(["60", "40"]).await;
    page.server
        .update_properties("root.b.acl_submit_applications = carol");
    let page = page.reload_page().await;
    page.connect_to_cluster().await;
    page.wait_for_text(".remote-changes", "root.b.acl_submit_applications")
        .await;
    page.wait_for_text(".pane.changes", "2 changed settings")
        .await;
    page.start_rollout().await;
    page.finish_rollout().await;
    page.server.assert_properties(&format!(
        "{RESIZED}; root.b.acl_submit_applications = carol"
    ));
}

#[wasm_bindgen_test]
async fn merge_conflict_blocks_rollout_until_resolved() {
    let page = RolloutFixture::new("conflict").await;
    page.set_capacities(["60", "40"]).await;
    page.server
        .update_properties("root.a.capacity = 50; root.b.capacity = 50");
    page.connect_to_cluster().await;
    page.wait_for_text(
        ".rollout",
        "conflicts with a change on the cluster in root.a.capacity and root.b.capacity",
    )
    .await;
    assert_eq!(
        page.harness.get_text_content(".validation-status.refresh"),
        "Conflicts with the cluster"
    );
    page.click_button_in_container("[aria-label='Side to keep for root.a.capacity']", "Mine")
        .await;
    page.click_button_in_container("[aria-label='Side to keep for root.b.capacity']", "Theirs")
        .await;
    page.wait_for_text(
        ".rollout",
        "Merged with the cluster's changes, the draft does not start",
    )
    .await;
    page.click_button_in_container("[aria-label='Side to keep for root.b.capacity']", "Mine")
        .await;
    page.start_rollout().await;
    page.finish_rollout().await;
    page.server.assert_properties(RESIZED);
}

#[wasm_bindgen_test]
async fn rollback_persists_after_reload_and_conflicts_with_remote_values() {
    let page = RolloutFixture::new("rollback").await;
    page.set_capacities(["60", "40"]).await;
    page.connect_to_cluster().await;
    page.start_rollout().await;
    page.finish_rollout().await;
    page.server
        .update_properties("root.a.capacity = 50; root.b.capacity = 50");
    let page = page.reload_page().await;
    page.harness
        .click_element_by_text("[role=tab]", "Changes")
        .await;
    page.wait_for_text(
        ".rollout",
        "The baseline is an earlier snapshot of /rollback",
    )
    .await;
    page.click_button_in_container(".rollout", "Connect again…")
        .await;
    assert_eq!(page.harness.get_input_value("dialog input"), "/rollback");
    page.click_button_in_container("dialog", "Cancel").await;
    page.click_button_in_container("[data-address='/rollback']", "Roll back the last rollout…")
        .await;
    page.wait_for_text(
        STATUS_SELECTOR,
        "conflicts with a change on the cluster in root.a.capacity and root.b.capacity",
    )
    .await;
    assert_eq!(page.server.cluster.borrow().accepted_request_count, 1);
    page.click_button_in_container(
        "dialog [aria-label='Side to keep for root.a.capacity']",
        "Mine",
    )
    .await;
    page.click_button_in_container(
        "dialog [aria-label='Side to keep for root.b.capacity']",
        "Mine",
    )
    .await;
    page.click_button_in_container("dialog", "Apply the rollback")
        .await;
    page.finish_rollout().await;
    page.server.assert_properties(ORIGINAL);
    page.wait_for_text(".pane.changes", "2 changed settings")
        .await;
}

#[wasm_bindgen_test]
async fn rollout_resumes_after_remote_change() {
    let page = RolloutFixture::new("resume").await;
    page.interrupt_rollout_after_stop().await;
    page.server.update_properties("root.a.priority = 1");
    page.refresh_snapshot().await;
    page.click_button_in_container(".rollout", "Resume or roll back…")
        .await;
    page.click_button_in_container("dialog", "Resume").await;
    page.finish_rollout().await;
    page.server
        .assert_properties("root.queues = a; root.a.capacity = 100; root.a.priority = 1");
}

#[wasm_bindgen_test]
async fn rollout_progress_is_recomputed_after_server_restart() {
    let page = RolloutFixture::new("restart").await;
    page.interrupt_rollout_after_stop().await;
    page.server.cluster.borrow_mut().simulate_restart();
    page.click_button_in_container(".rollout", "Resume or roll back…")
        .await;
    page.wait_for_text(
        STATUS_SELECTOR,
        "This rollout is unfinished. No step is applied.",
    )
    .await;
    page.click_button_in_container("dialog", "Resume").await;
    page.finish_rollout().await;
    page.server
        .assert_properties("root.queues = a; root.a.capacity = 100");
}

#[wasm_bindgen_test]
async fn applied_stop_step_is_detected_and_rolled_back_after_reload() {
    let page = RolloutFixture::new("stop").await;
    page.interrupt_rollout_after_stop().await;
    page.refresh_snapshot().await;
    assert_eq!(
        page.harness
            .get_text_content(".notification")
            .matches("change")
            .count(),
        0
    );
    assert_eq!(page.harness.count_elements(".remote-changes"), 0);
    page.wait_for_text(".rollout", "is unfinished. Step 1 of 3 is applied.")
        .await;

    let page = page.reload_page().await;
    page.click_button_in_container("dialog", "Roll back…").await;
    page.click_button_in_container("dialog", "Apply the rollback")
        .await;
    page.finish_rollout().await;
    page.server.assert_properties(ORIGINAL);
    assert!(page.server.cluster.borrow().stopped_queues.is_empty());
}

#[wasm_bindgen_test]
async fn increased_maximum_allocation_requires_no_restart() {
    let page = RolloutFixture::new("allocation").await;
    page.server.cluster.borrow_mut().site_properties = Some(parse_properties(
        "yarn.scheduler.maximum-allocation-mb = 16384",
    ));
    page.set_capacities(["60", "40"]).await;
    page.connect_to_cluster().await;
    page.wait_for_text(".rollout", "curl").await;
    page.wait_for_text(".rollout", "1 step, no restart").await;
    assert_eq!(
        page.harness.get_text_content(".validation-status.refresh"),
        "refreshQueues succeeds"
    );
}

#[wasm_bindgen_test]
async fn apply_empties_plan_and_reverting_edit_creates_new_plan() {
    let page = RolloutFixture::new("again").await;
    page.set_capacities(["60", "40"]).await;
    page.connect_to_cluster().await;
    page.start_rollout().await;
    page.finish_rollout().await;
    page.wait_for_text(".rollout", "Nothing to roll out").await;
    page.set_capacities(["70", "30"]).await;
    page.start_rollout().await;
    page.finish_rollout().await;
    page.server.assert_properties(ORIGINAL);
}

#[wasm_bindgen_test]
async fn multi_step_plan_is_not_an_error() {
    let page = RolloutFixture::new("steps").await;
    page.remove_queue_b().await;
    assert_eq!(
        page.harness.get_text_content(".validation-status.refresh"),
        "Needs several refreshes"
    );
    assert_eq!(
        page.harness.get_text_content(".problem-count span").trim(),
        "0 errors"
    );
}

#[wasm_bindgen_test]
async fn partial_baseline_shows_no_rollout_steps() {
    let page = RolloutFixture::new("partial").await;
    page.server.cluster.borrow_mut().has_store = false;
    page.set_capacities(["60", "40"]).await;
    page.connect_to_cluster().await;
    page.wait_for_text(
        ".rollout",
        "Compare with the capacity-scheduler.xml that the ResourceManager runs",
    )
    .await;
    assert_eq!(page.harness.count_elements(".steps li"), 0);
}

#[wasm_bindgen_test]
async fn pending_request_is_canceled_by_button_and_escape() {
    let page = RolloutFixture::new("hang").await;
    page.remove_queue_b().await;
    page.server.hanging_method.set("GET");
    page.submit_connect_dialog().await;
    page.wait_for_text("dialog", "Reading…").await;
    page.click_button_in_container("dialog", "Cancel").await;
    assert_eq!(page.harness.count_elements("dialog"), 0);

    page.server.hanging_method.set("");
    page.connect_to_cluster().await;
    page.server.hanging_method.set("GET");
    page.click_button_in_container(".rollout", "Read again")
        .await;
    page.wait_for_text(".rollout", "Cancel the request").await;
    page.harness.press_key(".rollout", "Escape").await;
    page.wait_for_text(".notification", "The request was cancelled.")
        .await;

    page.server.hanging_method.set("PUT");
    page.start_rollout().await;
    for (request_count, progress) in [
        (1, "No step is applied. Step 1"),
        (2, "Steps 1 to 2 of 3 are applied. Step 3"),
    ] {
        for _ in 0..400 {
            if page.server.cluster.borrow().accepted_request_count >= request_count {
                break;
            }
            TimeoutFuture::new(POLL_INTERVAL_MS).await;
        }
        if request_count == 1 {
            page.click_button_in_container("dialog", "Cancel the request")
                .await;
        } else {
            page.press_escape_in_dialog().await;
        }
        page.wait_for_text(
            STATUS_SELECTOR,
            &format!("The request was cancelled. {progress} was sent and not answered"),
        )
        .await;
        page.click_button_in_container("dialog", "Resume").await;
    }
    page.finish_rollout().await;
    assert_eq!(page.server.cluster.borrow().accepted_request_count, 2);
}

#[wasm_bindgen_test]
async fn selected_baseline_persists_after_reload() {
    let page = RolloutFixture::new("baseline").await;
    page.harness
        .click_element_by_text("[role=tab]", "Changes")
        .await;
    let baseline_select = "select[aria-label='Compared with']";
    js_sys::Reflect::set(
        &page.harness.find_element(baseline_select),
        &"value".into(),
        &"file".into(),
    )
    .unwrap();
    page.harness.dispatch_event(baseline_select, "change").await;
    let lines = RESIZED
        .replace("root.", "yarn.scheduler.capacity.root.")
        .replace("; ", "\n");
    page.harness
        .open_file("running.properties", lines.as_bytes(), ".revert")
        .await;

    let page = page.reload_page().await;
    page.harness
        .click_element_by_text("[role=tab]", "Changes")
        .await;
    page.wait_for_text(".pane.changes", "2 changed settings")
        .await;
    assert_eq!(
        page.harness
            .get_text_content(&format!("{baseline_select} option:checked")),
        "running.properties"
    );
}
