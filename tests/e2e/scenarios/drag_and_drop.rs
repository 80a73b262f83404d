//! Drags in the chart and in the queue tree.

use anyhow::Result;

use crate::support::{
    MIN_MEMORY, build_scheduler_xml, open_page_with_scheduler, save_scheduler_xml,
};

#[tokio::test]
async fn boundary_drag_transfers_capacity_in_one_undo_step() -> Result<()> {
    let build_xml =
        |a, b| build_scheduler_xml(&[("queues", "a,b"), ("a.capacity", a), ("b.capacity", b)]);
    let page = open_page_with_scheduler(&build_xml("50", "50")).await?;
    page.drag_boundary("root.a", 0.25).await?;
    page.expect_resource_value("root.a", MIN_MEMORY, 76_800)
        .await?;
    page.expect_resource_value("root.b", MIN_MEMORY, 25_600)
        .await?;
    assert_eq!(save_scheduler_xml(&page).await?, build_xml("75", "25"));
    page.click_button("Undo").await?;
    page.expect_resource_value("root.a", MIN_MEMORY, 51_200)
        .await
}

#[tokio::test]
async fn queue_drag_to_new_parent_preserves_guarantee() -> Result<()> {
    let properties = [
        ("queues", "a,b,c"),
        ("a.capacity", "25"),
        ("b.capacity", "25"),
        ("b.queues", "x"),
        ("b.x.capacity", "100"),
        ("c.capacity", "50"),
    ];
    let page = open_page_with_scheduler(&build_scheduler_xml(&properties)).await?;
    page.drag_queue_to_parent("root.a", "root.b").await?;
    page.expect_element("dialog .comparison").await?;
    page.click_button("Move").await?;
    page.expect_resource_value("root.b.a", MIN_MEMORY, 25_600)
        .await?;
    page.expect_resource_value("root.b.x", MIN_MEMORY, 25_600)
        .await?;
    page.expect_resource_value("root.b", MIN_MEMORY, 51_200)
        .await
}

#[tokio::test]
async fn boundary_drag_scales_absolute_children() -> Result<()> {
    let properties = [
        ("queues", "a,b"),
        ("a.capacity", "[memory=51200]"),
        ("a.queues", "x"),
        ("a.x.capacity", "[memory=51200]"),
        ("b.capacity", "[memory=51200]"),
        ("b.queues", "y"),
        ("b.y.capacity", "[memory=51200]"),
    ];
    let page = open_page_with_scheduler(&build_scheduler_xml(&properties)).await?;
    page.drag_boundary("root.a", 0.25).await?;
    page.expect_resource_value("root.a.x", MIN_MEMORY, 76_800)
        .await?;
    page.expect_resource_value("root.b.y", MIN_MEMORY, 25_600)
        .await?;
    let saved_xml = save_scheduler_xml(&page).await?;
    assert!(saved_xml.contains("root.b.y.capacity</name><value>[memory=25600]"));
    Ok(())
}
