//! The fixtures that the scenarios share.

use std::fs;

use anyhow::Result;
use headroom_e2e::PageDriver;

pub const MIN_MEMORY: &str = "effectiveMin memory-mb";
pub const MIN_VCORES: &str = "effectiveMin vcores";

const CLUSTER_JSON: &str =
    r#"{"nodes": [{"count": 4, "resources": {"memory-mb": 25600, "vcores": 25}}]}"#;

/// Opens `scheduler_xml` with a cluster of 102,400 MB and 100 vcores.
pub async fn open_page_with_scheduler(scheduler_xml: &str) -> Result<PageDriver> {
    let directory = tempfile::tempdir()?;
    let scheduler_path = directory.path().join("capacity-scheduler.xml");
    let cluster_path = directory.path().join("cluster.json");
    fs::write(&scheduler_path, scheduler_xml)?;
    fs::write(&cluster_path, CLUSTER_JSON)?;
    let page = PageDriver::open_app().await?;
    page.open_files(&[scheduler_path, cluster_path]).await?;
    page.expect_resource_value("root", MIN_MEMORY, 102_400)
        .await?;
    Ok(page)
}

/// Builds a scheduler file with one property per line. Keys are relative to root.
pub fn build_scheduler_xml(properties: &[(&str, &str)]) -> String {
    let mut xml = String::from("<configuration>\n");
    for (key, value) in properties {
        let name = format!("yarn.scheduler.capacity.root.{key}");
        xml += &format!("  <property><name>{name}</name><value>{value}</value></property>\n");
    }
    xml + "</configuration>\n"
}

/// Saves the scheduler file, and returns the downloaded text.
pub async fn save_scheduler_xml(page: &PageDriver) -> Result<String> {
    Ok(String::from_utf8(page.save_scheduler_file().await?)?)
}
