//! Keyboard edits, and the bytes that are saved after them.

use anyhow::Result;
use fantoccini::key::Key;
use headroom_e2e::QueueRowField;

use crate::support::{MIN_MEMORY, MIN_VCORES, open_page_with_scheduler, save_scheduler_xml};

/// Builds a file with formatting that saving must preserve: CRLF, tabs, comments, an entity and no
/// trailing newline.
fn build_irregular_xml(etl_capacity: &str) -> String {
    let lines = [
        "<?xml version='1.0'?>",
        "<!-- Größen: see the capacity plan -->",
        "<configuration>",
        "\t<property><name>yarn.scheduler.capacity.root.queues</name>\
         <value>etl, adhoc</value></property>",
        "",
        "\t<property>",
        "\t\t<name>yarn.scheduler.capacity.root.etl.capacity</name>",
        &format!("\t\t<value>{etl_capacity}</value>  <!-- was 2w -->"),
        "\t\t<description>Loads &amp; exports</description>",
        "\t</property>",
        "  <property><name>yarn.scheduler.capacity.root.adhoc.capacity</name>\
         <value>1w</value></property>",
        "</configuration>",
    ];
    lines.join("\r\n")
}

#[tokio::test]
async fn capacity_edit_updates_resources_and_saves_only_that_value() -> Result<()> {
    let page = open_page_with_scheduler(&build_irregular_xml("1w")).await?;
    page.expect_resource_value("root.etl", MIN_MEMORY, 51_200)
        .await?;

    page.edit_capacity("root.etl").await?;
    page.type_text("3w").await?;
    page.expect_resource_value("root.etl", MIN_MEMORY, 76_800)
        .await?;
    page.expect_resource_value("root.etl", MIN_VCORES, 75)
        .await?;
    page.expect_resource_value("root.adhoc", MIN_MEMORY, 25_600)
        .await?;

    assert_eq!(save_scheduler_xml(&page).await?, build_irregular_xml("3w"));
    Ok(())
}

#[tokio::test]
async fn reload_preserves_uncommitted_capacity_edit() -> Result<()> {
    let page = open_page_with_scheduler(&build_irregular_xml("1w")).await?;
    page.edit_capacity("root.etl").await?;
    page.type_text("3w").await?;
    page.reload_page().await?;
    page.expect_resource_value("root.etl", MIN_MEMORY, 76_800)
        .await?;
    assert_eq!(save_scheduler_xml(&page).await?, build_irregular_xml("3w"));
    Ok(())
}

#[tokio::test]
async fn keyboard_shortcuts_edit_rename_and_add_queues() -> Result<()> {
    let page = open_page_with_scheduler(&build_irregular_xml("1w")).await?;
    page.expect_element("[role=treegrid]:focus").await?;
    page.press_key(Key::Home).await?;
    page.press_key(Key::Down).await?;
    page.press_key(Key::Enter).await?;
    page.expect_focused_field("root.etl", QueueRowField::Capacity)
        .await?;
    page.type_text("3w").await?;
    page.press_key(Key::Enter).await?;

    // Locks and unlocks the queue.
    page.type_text("ll").await?;

    for (shortcut, name) in [(&*Key::F2, "loads"), ("a", "ops")] {
        page.expect_element("[role=treegrid]:focus").await?;
        page.type_text(shortcut).await?;
        page.expect_element("dialog input:focus").await?;
        page.type_text(name).await?;
        page.press_key(Key::Enter).await?;
    }
    page.expect_element("[data-queue='root.ops']").await?;
    let saved_xml = save_scheduler_xml(&page).await?;
    assert!(saved_xml.contains("<value>loads, adhoc, ops</value>"));
    assert!(saved_xml.contains("<value>3w</value>  <!-- was 2w -->"));
    Ok(())
}

#[tokio::test]
async fn absolute_resource_input_preserves_weight_mode() -> Result<()> {
    let page = open_page_with_scheduler(&build_irregular_xml("1w")).await?;
    page.edit_capacity("root.etl").await?;
    page.type_text("75 GB").await?;
    page.expect_resource_value("root.etl", MIN_MEMORY, 76_800)
        .await?;
    assert_eq!(save_scheduler_xml(&page).await?, build_irregular_xml("3w"));
    Ok(())
}
