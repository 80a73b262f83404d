//! The size, the content security policy, the crash screen and the single-file build.

use std::process::Command;

use anyhow::Result;
use headroom_e2e::{PageDriver, compute_gzipped_size, ensure_release_build, get_project_root};

use crate::support::{build_scheduler_xml, open_page_with_scheduler};

/// The current size plus a small margin. The target in docs/measurements.md is lower.
const MAX_GZIPPED_SITE_BYTES: u64 = 1_900_000;

#[test]
fn gzipped_site_size_is_within_budget() -> Result<()> {
    let size = compute_gzipped_size(&ensure_release_build()?)?;
    assert!(
        size <= MAX_GZIPPED_SITE_BYTES,
        "the gzipped site is {size} bytes, which exceeds {MAX_GZIPPED_SITE_BYTES}"
    );
    Ok(())
}

#[tokio::test]
async fn page_blocks_injected_scripts_and_sends_no_extra_requests() -> Result<()> {
    let xml = build_scheduler_xml(&[("queues", "&lt;img src=x&gt;")]);
    let page = open_page_with_scheduler(&xml).await?;
    page.expect_text("[role=treegrid]", "<img src=x>").await?;
    for tab in ["Cluster", "Jobs", "Access", "Changes"] {
        page.select_tab(tab).await?;
    }

    let injection_script = "
        const script = document.createElement('script');
        script.textContent = 'document.title = 1';
        document.head.append(script);
        return document.title == '1'";
    let has_executed = page.browser.run_script(injection_script).await?;
    assert_eq!(has_executed, false);

    let request_script = "
        const linkedUrls = [...document.querySelectorAll('link')].map(({ href }) => href);
        const requestedUrls = performance.getEntriesByType('resource').map(({ name }) => name);
        return requestedUrls.filter((url) => !linkedUrls.includes(url))";
    let extra_requests = page.browser.run_script(request_script).await?;
    assert_eq!(extra_requests, serde_json::json!([]));
    Ok(())
}

#[tokio::test]
async fn crash_screen_offers_edited_file_download() -> Result<()> {
    let build_xml = |capacity| {
        let properties = [("queues", "a"), ("a.capacity", capacity)].map(|(key, value)| {
            format!("<property name='yarn.scheduler.capacity.root.{key}' value='{value}'/>")
        });
        format!("<configuration>{}</configuration>", properties.concat())
    };
    let page = open_page_with_scheduler(&build_xml("100")).await?;
    page.edit_capacity("root.a").await?;
    page.type_text("25").await?;
    // Leptos panics if `createElement` throws. The delay lets the page flush the draft first.
    let fault_injection_script = "await new Promise((resolve) => setTimeout(resolve, 300));
        const createElement = document.createElement.bind(document);
        document.createElement = (tag) => createElement(tag == 'section' ? '' : tag)";
    page.browser.run_script(fault_injection_script).await?;
    page.select_tab("Cluster").await?;
    page.expect_text(".crash pre", "panicked at").await?;
    let recovered_bytes = page
        .download_linked_file("Download capacity-scheduler.xml", "capacity-scheduler.xml")
        .await?;
    assert_eq!(recovered_bytes, build_xml("25").as_bytes());
    Ok(())
}

#[tokio::test]
async fn single_file_build_runs_without_server() -> Result<()> {
    ensure_release_build()?;
    let status = Command::new(get_project_root().join("package-page")).status()?;
    assert!(status.success(), "package-page failed: {status}");
    let html_path = get_project_root().join("target/package/headroom.html");
    let page = PageDriver::open_app_from_file(&html_path).await?;
    page.click_button_by_prefix("Two teams").await?;
    page.expect_element("[data-queue='root'] data[value]")
        .await?;
    let script = "return getComputedStyle(document.querySelector('.app')).display";
    assert_eq!(page.browser.run_script(script).await?, "flex");
    Ok(())
}
