//! A headless browser with a new profile and a temporary download directory.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use fantoccini::wd::{Capabilities, WebDriverCompatibleCommand};
use fantoccini::{Client, ClientBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tempfile::TempDir;
use url::Url;

use crate::driver::WebDriverProcess;
use crate::wait::wait_until;

pub struct HeadlessBrowser {
    pub(crate) client: Client,
    _driver: WebDriverProcess,
    download_directory: TempDir,
}

impl HeadlessBrowser {
    pub(crate) async fn start_session(is_dark: bool) -> Result<Self> {
        let mut driver = WebDriverProcess::spawn_process()?;
        let download_directory = tempfile::tempdir()?;
        let capabilities = if driver.is_firefox {
            build_firefox_capabilities(download_directory.path(), is_dark)?
        } else {
            build_chromium_capabilities(download_directory.path(), is_dark)?
        };
        let client = ClientBuilder::new(HttpConnector::new())
            .capabilities(capabilities)
            .connect(&driver.format_url())
            .await
            .context("the driver could not start its browser")?;
        driver.session_id = client.session_id().await?;
        Ok(Self {
            client,
            _driver: driver,
            download_directory,
        })
    }

    /// Runs `body` as an async JavaScript function, and returns its result.
    pub async fn run_script(&self, body: &str) -> Result<Value> {
        let script = format!("return (async () => {{ {body} }})()");
        Ok(self.client.execute(&script, Vec::new()).await?)
    }

    /// Calls a method of the Chrome DevTools Protocol.
    pub async fn call_devtools(&self, method: &str, parameters: Value) -> Result<Value> {
        let call = DevToolsCall(json!({ "cmd": method, "params": parameters }));
        Ok(self.client.issue_cmd(call).await?)
    }

    /// Evaluates `expression` in Chromium, and awaits it if it is a promise. Unlike `run_script`,
    /// it injects no WebDriver script, which would distort measurements.
    pub async fn evaluate_expression(&self, expression: &str) -> Result<Value> {
        let parameters =
            json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut response = self.call_devtools("Runtime.evaluate", parameters).await?;
        ensure!(
            response.get("exceptionDetails").is_none(),
            "the script failed: {}",
            response["result"]["description"]
        );
        Ok(response["result"]["value"].take())
    }

    /// Waits for the download `name`, and deletes the file so that the name can be reused.
    pub(crate) async fn take_download(&self, name: &str) -> Result<Vec<u8>> {
        let file = self.download_directory.path().join(name);
        let bytes = wait_until(async || {
            // The browser may create an empty placeholder until the download is complete.
            fs::read(&file)
                .ok()
                .filter(|bytes| !bytes.is_empty())
                .with_context(|| format!("{name} was not downloaded"))
        })
        .await?;
        fs::remove_file(file)?;
        Ok(bytes)
    }
}

/// Extends the capabilities in `webdriver.json`, which wasm-bindgen-test also uses.
fn build_chromium_capabilities(download_directory: &Path, is_dark: bool) -> Result<Capabilities> {
    let mut capabilities: Capabilities =
        serde_json::from_str(include_str!("../../webdriver.json"))?;
    let options = capabilities
        .get_mut("goog:chromeOptions")
        .context("webdriver.json has no options for Chromium")?;
    options["prefs"] = json!({
        "download.default_directory": download_directory,
        "profile.default_content_setting_values.automatic_downloads": 1,
    });
    let flags = options["args"]
        .as_array_mut()
        .context("webdriver.json has no flags for Chromium")?;
    flags.push("--headless".into());
    if is_dark {
        flags.push("--force-dark-mode".into());
    }
    // Chromium's sandbox does not start as root. This process created `download_directory`, so its
    // owner is the current user.
    if download_directory.metadata()?.uid() == 0 {
        flags.push("--no-sandbox".into());
    }
    Ok(capabilities)
}

fn build_firefox_capabilities(download_directory: &Path, is_dark: bool) -> Result<Capabilities> {
    let prefs = json!({
        "browser.download.dir": download_directory,
        "browser.download.folderList": 2,
        "browser.download.alwaysOpenPanel": false,
        "layout.css.prefers-color-scheme.content-override": u8::from(!is_dark),
    });
    let options = json!({ "args": ["-headless", "-width=1440", "-height=900"], "prefs": prefs });
    let capabilities = json!({ "moz:firefoxOptions": options });
    Ok(serde_json::from_value(capabilities)?)
}

#[derive(Debug)]
struct DevToolsCall(Value);

impl WebDriverCompatibleCommand for DevToolsCall {
    fn endpoint(&self, driver_url: &Url, session_id: Option<&str>) -> Result<Url, url::ParseError> {
        let session_id = session_id.unwrap_or_default();
        driver_url.join(&format!("session/{session_id}/goog/cdp/execute"))
    }

    fn method_and_body(&self, _: &Url) -> (http::Method, Option<String>) {
        (http::Method::POST, Some(self.0.to_string()))
    }
}
