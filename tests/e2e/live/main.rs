//! Tests rollouts from the release page to a real ResourceManager of each Hadoop version.

mod merge;
mod resource_manager;
mod support;

use std::time::Duration;

use anyhow::Result;
use headroom_e2e::{PageDriver, get_project_root};
use serde_json::{Value, json};

use resource_manager::ResourceManagerProcess;
use support::{
    STATUS_SELECTOR, apply_rollout, expect_stored_values, open_overlay, update_cluster_properties,
};

const NO_MISMATCH_MESSAGE: &str = "Its reported values match Headroom's";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let fixtures = get_project_root().join("tests/fixtures");
    for version in ["3.3", "3.4", "3.5"] {
        let case_directory = fixtures.join("responses/case");
        let server = ResourceManagerProcess::start_process(version, &case_directory)?;
        run_rollout_scenarios(version, server).await?;
        println!("Hadoop {version}: the rollout, rollback, conflict and disconnect tests passed");

        let case_directory = fixtures.join("rollouts/raised-maximum-allocation");
        let mut server = ResourceManagerProcess::start_process(version, &case_directory)?;
        merge::run_merge_scenarios(&mut server).await?;
        println!("Hadoop {version}: the remote change, cancellation and restart tests passed");
    }
    Ok(())
}

/// The tests share `server` and one page, and each starts from the state that the previous leaves.
async fn run_rollout_scenarios(version: &str, server: ResourceManagerProcess) -> Result<()> {
    let page = PageDriver::open_app().await?;
    page.click_button_by_prefix("Connect to a ResourceManager")
        .await?;
    page.fill_input("Address", &server.address).await?;
    page.fill_input("User name", "root").await?;
    page.click_button("Connect").await?;
    page.expect_text(".notification", &format!("Read Hadoop {version}."))
        .await?;
    page.expect_text(".notification", NO_MISMATCH_MESSAGE)
        .await?;

    test_queue_replacement(&page, &server).await?;
    test_rollback_after_rejected_step(&page, &server).await?;
    test_conflict_detection(&page, &server).await?;
    test_server_disconnect(&page, server).await
}

async fn test_queue_replacement(page: &PageDriver, server: &ResourceManagerProcess) -> Result<()> {
    page.click_button("Add queue").await?;
    page.fill_input("Name", "c").await?;
    page.click_button("Add").await?;
    page.remove_queue("root.b").await?;
    let properties = [
        ("a.capacity", "75"),
        ("c.capacity", "25"),
        ("c.acl_submit_applications", " analysts"),
    ];
    open_overlay(page, &properties).await?;
    apply_rollout(page).await?;
    page.expect_text(STATUS_SELECTOR, "Every step is applied")
        .await?;
    page.click_button("Done").await?;
    page.expect_text(".status-banner h2", "Nothing differs from http")
        .await?;
    page.expect_text(".notification", NO_MISMATCH_MESSAGE)
        .await?;
    let expected = [
        ("queues", json!("a,c")),
        ("b.capacity", Value::Null),
        ("c.acl_submit_applications", json!(" analysts")),
    ];
    expect_stored_values(page, server, &expected).await
}

/// Headroom resolves `${env.PATH:-2}` to the default, 2. The ResourceManager resolves it to its
/// `PATH`, and rejects that value.
async fn test_rollback_after_rejected_step(
    page: &PageDriver,
    server: &ResourceManagerProcess,
) -> Result<()> {
    page.remove_queue("root.c").await?;
    open_overlay(page, &[("a.user-limit-factor", "${env.PATH:-2}")]).await?;
    apply_rollout(page).await?;
    page.expect_text(STATUS_SELECTOR, "The ResourceManager rejects the request")
        .await?;
    page.expect_text(STATUS_SELECTOR, "Steps 1 to 2 of 3 are applied")
        .await?;
    expect_stored_values(page, server, &[("c.state", json!("STOPPED"))]).await?;

    page.reload_page().await?;
    page.expect_text(
        STATUS_SELECTOR,
        "unfinished. At the last check: Steps 1 to 2 of 3 are applied",
    )
    .await?;
    page.fill_input("User name", "root").await?;
    page.click_button("Roll back…").await?;
    page.click_button_by_prefix("Apply the rollback").await?;
    page.expect_text(STATUS_SELECTOR, "Every step is applied")
        .await?;
    page.click_button("Done").await?;
    expect_stored_values(page, server, &[("c.state", Value::Null)]).await
}

async fn test_conflict_detection(page: &PageDriver, server: &ResourceManagerProcess) -> Result<()> {
    page.select_tab("Changes").await?;
    page.click_button("Disconnect").await?;
    page.click_button("Connect to a ResourceManager").await?;
    page.fill_input("Address", &server.address).await?;
    page.click_button("Open its configuration").await?;
    page.expect_resource_value("root.c", "used memory-mb", 0)
        .await?;
    open_overlay(page, &[("a.user-limit-factor", "2")]).await?;
    update_cluster_properties(page, server, &[("a.user-limit-factor", "3")]).await?;
    apply_rollout(page).await?;
    page.expect_text(
        STATUS_SELECTOR,
        "conflicts with a change on the cluster in root.a.user-limit-factor",
    )
    .await?;
    expect_stored_values(page, server, &[("a.user-limit-factor", json!("3"))]).await?;
    page.click_button("Cancel").await
}

async fn test_server_disconnect(page: &PageDriver, server: ResourceManagerProcess) -> Result<()> {
    drop(server);
    tokio::time::sleep(Duration::from_secs(2)).await;
    apply_rollout(page).await?;
    page.expect_text(STATUS_SELECTOR, "No response").await?;
    page.expect_text(STATUS_SELECTOR, "No step is applied")
        .await
}
