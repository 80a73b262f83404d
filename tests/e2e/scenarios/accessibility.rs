//! Audits the screens with axe-core.

use anyhow::{Context, Result};
use headroom_e2e::{PageDriver, find_tools_directory};
use serde_json::{Value, json};

/// Returns each violated WCAG 2.2 AA rule, with the first element that violates it.
const AUDIT_SCRIPT: &str = "
    const runOnly = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'];
    const { violations } = await axe.run({ runOnly, resultTypes: ['violations'], preload: false });
    return violations.map(({ id, nodes: [node] }) =>
        `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`);";

#[tokio::test]
async fn screens_have_no_wcag_violations_in_either_theme() -> Result<()> {
    let axe_path = find_tools_directory()
        .context("neither XDG_CACHE_HOME nor a home directory is set")?
        .join("node_modules/axe-core/axe.min.js");
    let axe_source = std::fs::read_to_string(axe_path)
        .context("axe-core is missing; `./dev test` installs it")?;
    let script = format!("if (!window.axe) {{ {axe_source} }}\n{AUDIT_SCRIPT}");

    let mut failures = Vec::new();
    for (is_dark, width) in [(false, 1440), (true, 1440), (false, 390), (true, 900)] {
        let page = PageDriver::open_app_with_theme(is_dark, width).await?;
        let mut audit_screen = async |screen: &str| -> Result<()> {
            let violations = page.browser.run_script(&script).await?;
            if violations != json!([]) {
                failures.push(json!([screen, is_dark, width, violations]));
            }
            Ok(())
        };
        audit_screen("Start").await?;
        page.click_button_by_prefix("Two teams").await?;
        for tab in ["Cluster", "Jobs", "Access", "Changes", "Queues"] {
            page.select_tab(tab).await?;
            audit_screen(tab).await?;
        }
        page.browser
            .run_script("document.querySelector('.problem-count').click()")
            .await?;
        page.type_text("?").await?;
        page.expect_element("dialog[open]").await?;
        audit_screen("Shortcuts dialog").await?;
    }
    assert!(failures.is_empty(), "{:#}", Value::from(failures));
    Ok(())
}
