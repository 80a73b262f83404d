//! No text, and so no queue name or number, is clipped at laptop viewport sizes.

use anyhow::Result;
use fantoccini::key::Key;
use headroom_e2e::PageDriver;
use serde_json::Value;

use crate::large_cluster::{ABSOLUTE_QUEUE, LargeClusterFixture, PERCENT_QUEUE, QUEUE_COUNT};

const DETECTOR_SCRIPT: &str = include_str!("clipping.js");
const VIEWPORTS: [(u32, u32); 2] = [(1280, 800), (1366, 768)];

#[tokio::test]
async fn no_tab_clips_text() -> Result<()> {
    let cluster = LargeClusterFixture::new(false);
    let page = cluster.open_page().await?;
    let mut audit = ClippingAudit::new(&page);

    page.set_viewport_size(1280, 800).await?;
    edit_capacity(
        &page,
        ABSOLUTE_QUEUE,
        "[memory=1040000,vcores=250,yarn.io/gpu=1]",
    )
    .await?;
    page.press_key(Key::Enter).await?;
    edit_capacity(&page, PERCENT_QUEUE, "31.25").await?;
    page.press_key(Key::Enter).await?;
    let queue_count = audit.scan_viewports("Queues").await?;
    assert_eq!(
        queue_count,
        QUEUE_COUNT + 1,
        "the scan must reach root and every other row"
    );
    page.click_button("All partitions").await?;
    audit.scan_viewports("All partitions").await?;
    page.click_button("All partitions").await?;

    page.select_tab("Jobs").await?;
    page.expect_element("[aria-busy=false] footer .primary")
        .await?;
    audit.scan_viewports("Jobs").await?;

    page.select_tab("Access").await?;
    page.expect_element("[aria-label='Rules'] li").await?;
    audit.scan_viewports("Access").await?;

    let resource_manager = cluster.start_resource_manager()?;
    resource_manager.connect_page(&page).await?;
    page.expect_element("[aria-label=Rollout] ol li").await?;
    audit.scan_viewports("Changes, connected").await?;

    page.select_tab("Queues").await?;
    page.expect_element("[data-figure='used memory-mb'][value]")
        .await?;
    audit.edited_queue = Some(ABSOLUTE_QUEUE);
    audit
        .scan_viewports("Queues, connected, editing a vector")
        .await?;
    audit.edited_queue = None;

    page.select_tab("Cluster").await?;
    page.select_field("Nodes in group 1").await?;
    page.type_text("1250").await?;
    page.press_key(Key::Enter).await?;
    audit.scan_viewports("Cluster, what-if").await?;

    audit.assert_no_defects();
    Ok(())
}

#[tokio::test]
async fn invalid_capacity_sum_clips_no_text() -> Result<()> {
    let cluster = LargeClusterFixture::new(true);
    let page = cluster.open_page().await?;
    let mut audit = ClippingAudit::new(&page);
    let resource_manager = cluster.start_resource_manager()?;
    resource_manager.connect_page(&page).await?;
    page.select_tab("Queues").await?;
    page.type_text("!").await?;
    edit_capacity(&page, PERCENT_QUEUE, "43.72").await?;
    page.expect_condition(
        "document.querySelector('[role=treegrid]').textContent.includes('100.86%')",
    )
    .await?;
    page.expect_element("[aria-label=Inspector] [type=range]")
        .await?;
    audit.edited_queue = Some(PERCENT_QUEUE);
    audit
        .scan_viewports("Queues, connected, editing a percentage")
        .await?;
    audit.assert_no_defects();
    Ok(())
}

#[tokio::test]
async fn detector_reports_each_type_of_clipping() -> Result<()> {
    let page = crate::support::open_page_with_scheduler(
        "<configuration>
           <property><name>yarn.scheduler.capacity.root.queues</name><value>reporting</value></property>
           <property><name>yarn.scheduler.capacity.root.reporting.capacity</name><value>100.0</value></property>
         </configuration>",
    )
    .await?;
    assert_eq!(scan_page(&page).await?.0, [""; 0]);
    for (style, expected_defect) in [
        (
            ".queue-name { width: 30px; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }",
            "cut off by an ancestor: reporting",
        ),
        (
            ".virtual-list { width: 300px }",
            "hidden by an ancestor: 100",
        ),
        (
            ".virtual-row input { max-width: 20px }",
            "control is narrower than its text: 100.0",
        ),
        (
            ".virtual-row data { width: 10px; white-space: normal; word-break: break-all }",
            "line break inside \"100\"",
        ),
        (".virtual-row .maximum { margin-left: -96px }", "overlaps"),
        (
            ".virtual-row .field { position: absolute; left: 0; width: 200px; max-width: none }",
            "covered by another element: reporting",
        ),
        (
            ".chart-cell::before { width: 20px; overflow: hidden }",
            "cut off by an ancestor: reporting",
        ),
    ] {
        let important_style = style
            .replace(';', " !important;")
            .replace('}', "!important }");
        page.browser
            .run_script(&format!(
                "const sheet = new CSSStyleSheet();
                 sheet.replaceSync('{important_style}');
                 document.adoptedStyleSheets = [sheet];"
            ))
            .await?;
        let (defects, _) = scan_page(&page).await?;
        assert!(
            defects
                .iter()
                .any(|defect| defect.starts_with(expected_defect)),
            "{style} must cause {expected_defect:?}, but caused {defects:#?}"
        );
    }
    Ok(())
}

struct ClippingAudit<'a> {
    page: &'a PageDriver,
    defects: Vec<String>,
    /// Its capacity field has the focus at the start of each scan.
    edited_queue: Option<&'static str>,
}

impl<'a> ClippingAudit<'a> {
    fn new(page: &'a PageDriver) -> Self {
        Self {
            page,
            defects: Vec::new(),
            edited_queue: None,
        }
    }

    /// Returns the number of tree rows that were scanned in every viewport.
    async fn scan_viewports(&mut self, screen_name: &str) -> Result<usize> {
        let mut min_queue_count = usize::MAX;
        for (width, height) in VIEWPORTS {
            self.page.set_viewport_size(width, height).await?;
            if let Some(queue) = self.edited_queue {
                self.page.scroll_to_queue(queue).await?;
                self.page.edit_capacity(queue).await?;
            }
            let (defects, queue_count) = scan_page(self.page).await?;
            for defect in defects {
                self.defects
                    .push(format!("{screen_name} at {width} px: {defect}"));
            }
            min_queue_count = min_queue_count.min(queue_count);
        }
        Ok(min_queue_count)
    }

    fn assert_no_defects(&self) {
        assert!(
            self.defects.is_empty(),
            "{} clipped texts:\n{}",
            self.defects.len(),
            self.defects.join("\n")
        );
    }
}

/// Returns the defects and the number of tree rows that were scanned.
async fn scan_page(page: &PageDriver) -> Result<(Vec<String>, usize)> {
    let script = format!("{DETECTOR_SCRIPT}\nreturn findClippedText();");
    let mut result: Value = page.browser.run_script(&script).await?;
    Ok((
        serde_json::from_value(result["defects"].take())?,
        serde_json::from_value(result["queueCount"].take())?,
    ))
}

/// Leaves the focus in the capacity field of `queue`, after typing `text` over its value.
async fn edit_capacity(page: &PageDriver, queue: &str, text: &str) -> Result<()> {
    page.scroll_to_queue(queue).await?;
    page.edit_capacity(queue).await?;
    page.type_text(text).await
}
