//! What is visible without scrolling, where the focus goes, and how long a notification stays.

use anyhow::Result;
use fantoccini::key::Key;
use headroom_e2e::PageDriver;

use crate::large_cluster::{LargeClusterFixture, PERCENT_QUEUE};
use crate::support::MIN_MEMORY;

const FIX_BUTTON: &str = "[aria-busy=false] .limit-breakdown footer .primary";
const HAS_FOCUS: &str = "document.activeElement !== document.body";
const HAS_NO_NOTIFICATION: &str = "!document.querySelector('.notification')";

#[tokio::test]
async fn pasted_job_has_visible_limits_and_fix_preserves_focus() -> Result<()> {
    let page = LargeClusterFixture::new(false).open_page().await?;
    page.set_viewport_size(1280, 800).await?;
    page.select_tab("Jobs").await?;
    page.expect_element(FIX_BUTTON).await?;
    expect_within_viewport(&page, ".limit-breakdown .is-binding").await?;

    page.set_viewport_size(1366, 768).await?;
    page.browser
        .run_script(&format!(
            "const clipboardData = new DataTransfer();
             clipboardData.setData('text', 'spark-submit --master yarn --deploy-mode cluster \
                 --name pasted --queue {PERCENT_QUEUE} --num-executors 300 --executor-memory 29g \
                 --conf spark.sql.shuffle.partitions=800 --class Load load.jar --date 2026-01-01');
             dispatchEvent(Object.assign(new Event('paste'), {{ clipboardData }}));"
        ))
        .await?;
    page.expect_text(".job-form h2", "pasted").await?;
    page.expect_element(FIX_BUTTON).await?;
    for selector in [
        FIX_BUTTON,
        ".limit-breakdown tbody tr:last-child",
        ".unused-tokens",
    ] {
        expect_within_viewport(&page, selector).await?;
    }

    page.click_element(FIX_BUTTON).await?;
    page.expect_element(".status-banner:focus").await
}

#[tokio::test]
async fn notification_has_no_overlap_and_closes_on_edit_or_tab_switch() -> Result<()> {
    let page = open_example().await?;
    page.select_tab("Jobs").await?;
    page.click_element("option[value=Flink]").await?;
    page.expect_element(".notification").await?;
    page.expect_condition(
        "document.querySelector('.notification').getBoundingClientRect().top
            >= document.querySelector('main').getBoundingClientRect().bottom",
    )
    .await?;
    page.click_button("Duplicate").await?;
    assert_condition(&page, HAS_NO_NOTIFICATION).await?;

    page.click_element("option[value=Spark]").await?;
    page.expect_element(".notification").await?;
    page.select_tab("Queues").await?;
    assert_condition(&page, HAS_NO_NOTIFICATION).await
}

#[tokio::test]
async fn status_bar_shows_connection_age_and_error_icon_only_for_errors() -> Result<()> {
    let cluster = LargeClusterFixture::new(true);
    let page = cluster.open_page().await?;
    page.expect_text(".problem-count > :first-child", "0 errors")
        .await?;
    assert_condition(
        &page,
        "!document.querySelector('.problem-count > :first-child svg, .connection-status')",
    )
    .await?;
    page.edit_capacity(PERCENT_QUEUE).await?;
    page.type_text("50").await?;
    page.expect_element(".problem-count > :first-child svg")
        .await?;

    cluster
        .start_resource_manager()?
        .connect_page(&page)
        .await?;
    page.expect_text(".connection-status", "Connected · read just now")
        .await?;
    page.browser
        .run_script(
            "const timestamp = Date.now() + 5 * 60_000;
             window.Date.now = () => timestamp;
             window.dispatchEvent(new Event('focus'));",
        )
        .await?;
    page.expect_text(".connection-status", "read 5 minutes ago")
        .await
}

#[tokio::test]
async fn acl_of_one_space_differs_from_empty_field() -> Result<()> {
    let page = LargeClusterFixture::new(false).open_page().await?;
    page.expect_element(
        "[data-display='nobody (one space)'] > [data-field=acl_submit_applications]",
    )
    .await
}

#[tokio::test]
async fn changes_list_largest_loss_first_and_color_bars_by_sign() -> Result<()> {
    let page = LargeClusterFixture::new(false).open_page().await?;
    page.set_viewport_size(1366, 768).await?;
    for (queue, capacity) in [
        ("root.customer_facing_products", "27.5"),
        ("root.data_platform_engineering", "37.25"),
    ] {
        page.scroll_to_queue(queue).await?;
        page.edit_capacity(queue).await?;
        page.type_text(capacity).await?;
        page.press_key(Key::Enter).await?;
    }
    page.select_tab("Changes").await?;
    let first_row = "tbody tr:has(.delta-bar)";
    page.expect_text(first_row, "customer_analytics_streaming")
        .await?;
    expect_within_viewport(&page, first_row).await?;
    assert_condition(
        &page,
        "[...document.querySelectorAll('tbody tr:has(.delta-bar)')].every((row) => {
            const isLoss = row.querySelector('td:nth-child(4) data').value < 0;
            const bar = row.querySelector('.delta-bar span');
            const [red, green] = getComputedStyle(bar).backgroundColor.match(/\\d+/g);
            return isLoss === (Number(red) > Number(green));
        })",
    )
    .await
}

#[tokio::test]
async fn enter_focuses_capacity_field_in_narrow_viewport() -> Result<()> {
    let page = open_example().await?;
    page.set_viewport_size(500, 800).await?;
    page.select_queue("root.default").await?;
    page.press_key(Key::Enter).await?;
    page.type_text("25").await?;
    page.expect_resource_value("root.default", MIN_MEMORY, 524_288)
        .await
}

#[tokio::test]
async fn cluster_tab_preserves_totals_and_focus() -> Result<()> {
    let page = PageDriver::open_app().await?;
    page.set_viewport_size(1280, 800).await?;
    page.click_button_by_prefix("Start a new").await?;
    page.select_tab("Cluster").await?;
    page.select_field("Number of nodes").await?;
    for text in ["16", &Key::Tab, "128", &Key::Tab, "32", &Key::Enter] {
        page.type_text(text).await?;
    }
    page.expect_text("[aria-label='Node groups'] tfoot", "2,048")
        .await?;
    page.expect_condition(HAS_FOCUS).await?;

    page.click_button("Add a node to group 1").await?;
    page.click_button("Reset").await?;
    page.expect_text("[aria-label='Node groups'] tfoot", "2,048")
        .await?;
    assert_condition(&page, HAS_FOCUS).await
}

async fn open_example() -> Result<PageDriver> {
    let page = PageDriver::open_app().await?;
    page.click_button_by_prefix("Two teams").await?;
    Ok(page)
}

/// Does not wait, so that a notification's timeout cannot satisfy `expression`.
async fn assert_condition(page: &PageDriver, expression: &str) -> Result<()> {
    let script = format!("await new Promise(requestAnimationFrame); return {expression}");
    assert_eq!(
        page.browser.run_script(&script).await?,
        true,
        "{expression}"
    );
    Ok(())
}

async fn expect_within_viewport(page: &PageDriver, selector: &str) -> Result<()> {
    page.expect_condition(&format!(
        "(() => {{
            const bounds = document.querySelector('{selector}').getBoundingClientRect();
            const panelBounds = document.querySelector('main').getBoundingClientRect();
            return bounds.top >= panelBounds.top && bounds.bottom <= panelBounds.bottom;
        }})()"
    ))
    .await
}
