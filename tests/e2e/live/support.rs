//! Page actions and REST requests that the live tests share. Every key is relative to `PREFIX`.

use anyhow::{Result, ensure};
use headroom_e2e::PageDriver;
use serde_json::{Value, json};

use crate::resource_manager::ResourceManagerProcess;

pub const STATUS_SELECTOR: &str = ".rollout-status";
const PREFIX: &str = "yarn.scheduler.capacity.root.";

/// Sets `properties` in the draft by opening them as a properties file.
pub async fn open_overlay(page: &PageDriver, properties: &[(&str, &str)]) -> Result<()> {
    let mut text = String::new();
    for (key, value) in properties {
        text += &format!("{PREFIX}{key}={value}\n");
    }
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, text)?;
    page.open_files(&[file.path()]).await?;
    let file_name = file.path().file_name().unwrap_or_default();
    page.expect_text(".notification", &file_name.to_string_lossy())
        .await
}

pub async fn apply_rollout(page: &PageDriver) -> Result<()> {
    page.select_tab("Changes").await?;
    page.click_button("Apply…").await?;
    page.click_button_by_prefix("Apply to").await
}

/// Sets `properties` through the mutation API, as another administrator would.
pub async fn update_cluster_properties(
    page: &PageDriver,
    server: &ResourceManagerProcess,
    properties: &[(&str, &str)],
) -> Result<()> {
    let mut entries = String::new();
    for (key, value) in properties {
        entries += &format!("<entry><key>{PREFIX}{key}</key><value>{value}</value></entry>");
    }
    let body = format!("<sched-conf><global-updates>{entries}</global-updates></sched-conf>");
    let options =
        json!({ "method": "PUT", "body": body, "headers": { "Content-Type": "application/xml" } });
    let response = fetch_scheduler_conf(page, server, options).await?;
    ensure!(
        response.contains("successfully"),
        "the ResourceManager rejected {body}: {response}"
    );
    Ok(())
}

/// Compares `properties` with the configuration store. `Value::Null` expects an unset key.
pub async fn expect_stored_values(
    page: &PageDriver,
    server: &ResourceManagerProcess,
    properties: &[(&str, Value)],
) -> Result<()> {
    for (key, expected) in properties {
        let actual = fetch_stored_value(page, server, key).await?;
        ensure!(
            actual == *expected,
            "expected root.{key} to be {expected}, found {actual}"
        );
    }
    Ok(())
}

async fn fetch_stored_value(
    page: &PageDriver,
    server: &ResourceManagerProcess,
    key: &str,
) -> Result<Value> {
    let options = json!({ "headers": { "Accept": "application/json" } });
    let response = fetch_scheduler_conf(page, server, options).await?;
    let configuration: Value = serde_json::from_str(&response)?;
    let name = format!("{PREFIX}{key}");
    let mut properties = configuration["property"].as_array().into_iter().flatten();
    let property = properties.find(|property| property["name"] == name);
    Ok(property.map_or(Value::Null, |property| property["value"].clone()))
}

/// Calls `fetch` in the page with `options`, and returns the response body.
async fn fetch_scheduler_conf(
    page: &PageDriver,
    server: &ResourceManagerProcess,
    options: Value,
) -> Result<String> {
    let url = format!(
        "{}/ws/v1/cluster/scheduler-conf?user.name=root",
        server.address
    );
    let script = format!("fetch('{url}', {options}).then(response => response.text())");
    let body = page.browser.evaluate_expression(&script).await?;
    Ok(body.as_str().unwrap_or_default().into())
}
