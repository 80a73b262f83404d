//! Tests rollouts to a real ResourceManager that has concurrent changes or restarts.

use std::time::Duration;

use anyhow::Result;
use fantoccini::key::Key;
use headroom_e2e::PageDriver;
use serde_json::{Value, json};

use crate::resource_manager::ResourceManagerProcess;
use crate::support::{
    STATUS_SELECTOR, apply_rollout, expect_stored_values, open_overlay, update_cluster_properties,
};

/// Forwards the first POST request, and blocks each later one until it is aborted.
const BLOCK_REQUESTS_SCRIPT: &str = "
    let postCount = 0;
    window.originalFetch ??= window.fetch;
    window.blockedCount = 0;
    window.fetch = (request, options) => request.method === 'POST' && ++postCount > 1
        ? new Promise((_, reject) => {
            window.blockedCount += 1;
            request.signal.addEventListener('abort', () => reject(request.signal.reason));
        })
        : window.originalFetch(request, options);";

/// `server` must have the queues `root.a` and `root.b`, and a raised maximum allocation.
pub async fn run_merge_scenarios(server: &mut ResourceManagerProcess) -> Result<()> {
    let page = PageDriver::open_app().await?;
    page.open_files(&[server.case_directory.join("capacity-scheduler.xml")])
        .await?;
    page.expect_element("[role=treegrid]").await?;
    test_remote_acl_preservation(&page, server).await?;
    test_rollback_conflict(&page, server).await?;
    test_resume_after_remote_change(&page, server).await?;
    server.restart_process()?;
    test_resume_after_restart(server).await
}

async fn test_remote_acl_preservation(
    page: &PageDriver,
    server: &ResourceManagerProcess,
) -> Result<()> {
    open_overlay(page, &[("a.capacity", "60"), ("b.capacity", "40")]).await?;
    update_cluster_properties(page, server, &[("b.acl_submit_applications", "carol")]).await?;
    reload_page(page).await?;
    connect_to_cluster(page, server).await?;
    page.expect_text(".remote-changes", "root.b.acl_submit_applications")
        .await?;
    page.expect_text(".rollout", "1 step, no restart").await?;
    apply_rollout(page).await?;
    page.click_button("Done").await?;
    page.expect_text(".rollout", "Nothing to roll out").await?;
    let expected = [
        ("a.capacity", json!("60")),
        ("b.acl_submit_applications", json!("carol")),
    ];
    expect_stored_values(page, server, &expected).await
}

async fn test_rollback_conflict(page: &PageDriver, server: &ResourceManagerProcess) -> Result<()> {
    update_cluster_properties(page, server, &[("a.capacity", "50"), ("b.capacity", "50")]).await?;
    reload_page(page).await?;
    connect_to_cluster(page, server).await?;
    page.click_button("Roll back the last rollout…").await?;
    page.expect_text(
        STATUS_SELECTOR,
        "conflicts with a change on the cluster in root.a.capacity and root.b.capacity",
    )
    .await?;
    expect_stored_values(page, server, &[("a.capacity", json!("50"))]).await?;
    for queue in ["a", "b"] {
        let local_side_selector =
            format!("dialog [aria-label='Side to keep for root.{queue}.capacity'] button");
        let script = format!("document.querySelector({local_side_selector:?}).click()");
        page.browser.run_script(&script).await?;
    }
    page.click_button_by_prefix("Apply the rollback").await?;
    page.click_button("Done").await?;
    let expected = [
        ("a.capacity", json!("70")),
        ("b.acl_submit_applications", json!("carol")),
    ];
    expect_stored_values(page, server, &expected).await
}

async fn test_resume_after_remote_change(
    page: &PageDriver,
    server: &ResourceManagerProcess,
) -> Result<()> {
    page.select_tab("Queues").await?;
    page.select_queue("root.b").await?;
    page.press_key(Key::F2).await?;
    page.fill_input("Name", "c").await?;
    page.confirm_dialog().await?;
    page.expect_text(".problem-count", "0 errors").await?;
    interrupt_rollout_after_stop(page, server).await?;
    update_cluster_properties(page, server, &[("a.priority", "1")]).await?;
    page.click_button("Read again").await?;
    // The ACL and the priority are remote changes. The state that the rollout set is not.
    page.expect_text(".pane.changes", "2 changes on the cluster")
        .await?;
    page.click_button("Resume or roll back…").await?;
    page.expect_text(STATUS_SELECTOR, "Step 1 of 3 is applied")
        .await?;
    page.click_button("Resume").await?;
    page.click_button("Done").await?;
    let expected = [
        ("queues", json!("a,c")),
        ("a.priority", json!("1")),
        ("c.acl_submit_applications", json!("carol")),
        ("c.state", Value::Null),
    ];
    expect_stored_values(page, server, &expected).await
}

async fn test_resume_after_restart(server: &mut ResourceManagerProcess) -> Result<()> {
    let page = PageDriver::open_app().await?;
    page.open_files(&[server.case_directory.join("capacity-scheduler.xml")])
        .await?;
    page.remove_queue("root.b").await?;
    connect_to_cluster(&page, server).await?;
    interrupt_rollout_after_stop(&page, server).await?;
    server.restart_process()?;
    page.click_button("Resume or roll back…").await?;
    page.expect_text(STATUS_SELECTOR, "unfinished. No step is applied")
        .await?;
    page.click_button("Resume").await?;
    page.click_button("Done").await?;
    let expected = [("queues", json!("a")), ("b.state", Value::Null)];
    expect_stored_values(&page, server, &expected).await
}

/// Applies the step that stops `root.b`, blocks the validation of the next, and cancels with Esc.
async fn interrupt_rollout_after_stop(
    page: &PageDriver,
    server: &ResourceManagerProcess,
) -> Result<()> {
    page.browser.run_script(BLOCK_REQUESTS_SCRIPT).await?;
    apply_rollout(page).await?;
    page.expect_condition("window.blockedCount > 0").await?;
    page.press_key(Key::Escape).await?;
    page.expect_text(STATUS_SELECTOR, "The request was cancelled")
        .await?;
    page.click_button("Close").await?;
    page.browser
        .run_script("window.fetch = window.originalFetch")
        .await?;
    expect_stored_values(page, server, &[("b.state", json!("STOPPED"))]).await
}

async fn reload_page(page: &PageDriver) -> Result<()> {
    // The page stores a draft shortly after its last change.
    tokio::time::sleep(Duration::from_millis(500)).await;
    page.reload_page().await
}

async fn connect_to_cluster(page: &PageDriver, server: &ResourceManagerProcess) -> Result<()> {
    page.select_tab("Changes").await?;
    page.click_button_by_prefix("Connect").await?;
    page.fill_input("Address", &server.address).await?;
    page.fill_input("User name", "root").await?;
    page.click_button("Compare my draft with it").await?;
    page.expect_text(".notification", "Read Hadoop").await
}
