//! Stored drafts across reloads and tabs.

use anyhow::{Context, Result};
use fantoccini::key::Key;
use headroom_e2e::PageDriver;
use serde_json::{Value, json};

use crate::support::{MIN_MEMORY, open_page_with_scheduler, save_scheduler_xml};

const SCHEDULER_XML: &str = "<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>etl,adhoc</value></property>
  <property><name>yarn.scheduler.capacity.root.etl.capacity</name><value>1w</value></property>
  <property><name>yarn.scheduler.capacity.root.adhoc.capacity</name><value>1w</value></property>
</configuration>";
const DRAFT_NAME: &str = "capacity-scheduler.xml: etl and adhoc";
const VERSION_1_DRAFT: &str = include_str!("../../fixtures/stored/1/draft.json");
const VERSION_1_FILES: &str = include_str!("../../fixtures/stored/1/files.json");

/// Runs `request` on `store`, an object store of the page's database, and returns its result.
async fn query_store(page: &PageDriver, store: &str, request: &str) -> Result<Value> {
    let script = format!(
        "const toPromise = request => new Promise((resolve, reject) => {{
            request.onsuccess = () => resolve(request.result);
            request.onerror = () => reject(request.error);
        }});
        const database = await toPromise(indexedDB.open('headroom'));
        const store = database.transaction('{store}', 'readwrite').objectStore('{store}');
        const result = await toPromise(store.{request});
        database.close();
        return result;"
    );
    page.browser.run_script(&script).await
}

async fn put_record(page: &PageDriver, store: &str, id: &str, text: &str) -> Result<()> {
    query_store(page, store, &format!("put({}, '{id}')", json!(text))).await?;
    Ok(())
}

async fn set_capacity(page: &PageDriver, capacity: &str) -> Result<()> {
    page.edit_capacity("root.etl").await?;
    page.type_text(capacity).await?;
    page.press_key(Key::Enter).await
}

/// Opening the draft list flushes any pending change to the database.
async fn open_draft_list(page: &PageDriver) -> Result<()> {
    page.click_button_by_prefix("capacity-scheduler.xml")
        .await?;
    page.expect_text("dialog .item-list", "Currently open")
        .await
}

async fn open_edited_draft() -> Result<PageDriver> {
    let page = open_page_with_scheduler(SCHEDULER_XML).await?;
    set_capacity(&page, "3w").await?;
    open_draft_list(&page).await?;
    page.click_button("Close").await?;
    Ok(page)
}

#[tokio::test]
async fn draft_deleted_in_another_tab_persists_after_reload() -> Result<()> {
    for (button, confirmation) in [
        ("Delete", "Delete permanently?"),
        ("Clear local data", "Delete all drafts and versions?"),
    ] {
        let page = open_edited_draft().await?;
        let first_tab = page.open_tab().await?;
        page.click_button(button).await?;
        page.click_button(confirmation).await?;
        page.expect_element(".notification").await?;
        page.expect_text(".notification", "still open in another tab")
            .await?;
        page.switch_to_tab(first_tab).await?;
        page.reload_page().await?;
        page.expect_resource_value("root.etl", MIN_MEMORY, 76_800)
            .await?;
    }
    Ok(())
}

#[tokio::test]
async fn resumed_draft_is_copied_on_first_edit() -> Result<()> {
    let page = open_edited_draft().await?;
    for _ in 0..2 {
        page.open_tab().await?;
        page.click_button(&format!("Continue {DRAFT_NAME}")).await?;
        page.expect_resource_value("root.etl", MIN_MEMORY, 76_800)
            .await?;
        open_draft_list(&page).await?;
        assert_eq!(query_store(&page, "drafts", "count()").await?, 1);
    }
    page.click_button("Close").await?;
    set_capacity(&page, "4w").await?;
    open_draft_list(&page).await?;
    page.expect_text("dialog .item-list", &format!("{DRAFT_NAME} (2)"))
        .await?;
    assert_eq!(query_store(&page, "drafts", "count()").await?, 2);
    Ok(())
}

#[tokio::test]
async fn unreadable_drafts_are_listed_and_downloadable() -> Result<()> {
    let newer_record = VERSION_1_DRAFT.replace(r#""version":1"#, r#""version":99"#);
    let cases = [
        (
            newer_record.as_str(),
            "Before the move",
            "stored by a later Headroom, in format version 99",
        ),
        (
            &VERSION_1_DRAFT[..20],
            "Unnamed draft",
            "The JSON cannot be read",
        ),
    ];
    let page = open_edited_draft().await?;
    for (record, name, cause) in cases {
        put_record(&page, "files", "files-1", VERSION_1_FILES).await?;
        put_record(&page, "drafts", "draft-1", record).await?;
        page.open_tab().await?;
        page.expect_text(".unreadable-draft", cause).await?;

        // Storing another draft deletes the files records that are no longer needed.
        page.click_button_by_prefix("Start a new configuration")
            .await?;
        open_draft_list(&page).await?;
        let archive = page
            .click_download_button(&format!("Download {name}"), "headroom-draft.zip")
            .await?;
        // The entries are not compressed.
        let text = String::from_utf8_lossy(&archive);
        assert!(text.contains(record) && text.contains(VERSION_1_FILES));
    }
    Ok(())
}

#[tokio::test]
async fn reload_reports_cause_of_unreadable_draft() -> Result<()> {
    let page = open_edited_draft().await?;
    let files_ids = query_store(&page, "files", "getAllKeys()").await?;
    let files_id = files_ids[0].as_str().context("no files record is stored")?;
    put_record(&page, "files", files_id, "[{").await?;
    page.reload_page().await?;
    page.expect_text(
        ".notification.is-error",
        "The draft that was open cannot be opened",
    )
    .await?;
    page.expect_text(".unreadable-draft", "The JSON cannot be read")
        .await
}

#[tokio::test]
async fn version_1_draft_opens() -> Result<()> {
    let page = open_edited_draft().await?;
    put_record(&page, "files", "files-1", VERSION_1_FILES).await?;
    put_record(&page, "drafts", "draft-1", VERSION_1_DRAFT).await?;
    page.open_tab().await?;
    page.click_button("Restore Before the move").await?;
    page.expect_resource_value("root.etl", MIN_MEMORY, 153_600)
        .await
}

#[tokio::test]
async fn reload_preserves_uncommitted_group_name() -> Result<()> {
    let page = open_page_with_scheduler(SCHEDULER_XML).await?;
    page.select_tab("Cluster").await?;
    page.select_field("Name of group 1").await?;
    page.type_text("workers").await?;
    page.reload_page().await?;
    page.select_field("Name of group 1").await?;
    let group_name = page
        .browser
        .run_script("return document.activeElement.value")
        .await?;
    assert_eq!(group_name, "workers");
    Ok(())
}

#[tokio::test]
async fn first_edit_requests_persistent_storage() -> Result<()> {
    let page = open_page_with_scheduler(SCHEDULER_XML).await?;
    let stub_script = "window.requestCount = 0;
        navigator.storage.persist = async () => ++window.requestCount";
    page.browser.run_script(stub_script).await?;
    for capacity in ["3w", "4w"] {
        set_capacity(&page, capacity).await?;
        open_draft_list(&page).await?;
        page.click_button("Close").await?;
        let request_count = page
            .browser
            .run_script("return window.requestCount")
            .await?;
        assert_eq!(request_count, 1);
    }
    Ok(())
}

#[tokio::test]
async fn save_focuses_field_with_invalid_text() -> Result<()> {
    let page = open_page_with_scheduler(SCHEDULER_XML).await?;
    page.edit_capacity("root.etl").await?;
    page.type_text("12,7").await?;
    page.click_button("Save").await?;
    page.expect_element("input[aria-invalid]:focus ~ .field-error")
        .await?;
    page.type_text("3w").await?;
    assert_eq!(
        save_scheduler_xml(&page).await?,
        SCHEDULER_XML.replacen("1w", "3w", 1)
    );
    Ok(())
}
