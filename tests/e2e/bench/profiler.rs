//! Measures latency, main thread busy time and memory through the Chrome DevTools Protocol.
//!
//! Knows nothing of the page's controls.

use anyhow::{Context, Result};
use headroom_e2e::HeadlessBrowser;
use serde_json::json;

const LATENCY_SCRIPT: &str = include_str!("measure_latency.js");

pub struct TimingSample {
    /// The main thread time for script, style, layout and paint.
    pub busy_ms: f64,
    /// The time from the input event until the frame is painted, including the wait for it.
    pub latency_ms: f64,
}

/// An attribute whose change marks the end of an action.
pub struct ObservedAttribute {
    getter_script: String,
}

impl ObservedAttribute {
    pub fn new(selector: &str, name: &str) -> Self {
        let getter_script = format!(
            "() => document.querySelector({})?.getAttribute({})",
            json!(selector),
            json!(name)
        );
        Self { getter_script }
    }
}

pub struct PageProfiler<'a> {
    browser: &'a HeadlessBrowser,
}

impl<'a> PageProfiler<'a> {
    pub async fn attach_to_browser(browser: &'a HeadlessBrowser) -> Result<Self> {
        browser
            .call_devtools("Performance.enable", json!({}))
            .await?;
        Ok(Self { browser })
    }

    /// Measures `action`, which must fire an event of `event_type` and change `observed`.
    pub async fn measure_action(
        &self,
        event_type: &str,
        observed: &ObservedAttribute,
        action: impl Future<Output = Result<()>>,
    ) -> Result<TimingSample> {
        // `void` keeps `evaluate_expression` from awaiting the promise before the action has run.
        let start_script = format!(
            "void (window.pendingLatency = ({LATENCY_SCRIPT})({}, {}))",
            json!(event_type),
            observed.getter_script
        );
        self.browser.evaluate_expression(&start_script).await?;
        let initial_busy_ms = self.read_busy_time().await?;
        action.await?;
        let latency = self
            .browser
            .evaluate_expression("window.pendingLatency")
            .await?;
        let latency_ms = latency
            .as_f64()
            .with_context(|| format!("the latency is not a number: {latency}"))?;
        Ok(TimingSample {
            busy_ms: self.read_busy_time().await? - initial_busy_ms,
            latency_ms,
        })
    }

    /// The busy time in milliseconds during `actions` and the following 200 ms.
    pub async fn measure_busy_time(
        &self,
        actions: impl Future<Output = Result<()>>,
    ) -> Result<f64> {
        let initial_busy_ms = self.read_busy_time().await?;
        actions.await?;
        let sleep_script = "new Promise((resolve) => setTimeout(resolve, 200))";
        self.browser.evaluate_expression(sleep_script).await?;
        Ok(self.read_busy_time().await? - initial_busy_ms)
    }

    /// The JavaScript heap plus the WebAssembly linear memory after garbage collection, in MB.
    pub async fn measure_memory(&self) -> Result<f64> {
        self.browser
            .call_devtools("HeapProfiler.collectGarbage", json!({}))
            .await?;
        let linear_memory_bytes = self.read_linear_memory_size().await?;
        let heap_bytes = self.read_metric("JSHeapUsedSize").await?;
        Ok((linear_memory_bytes + heap_bytes) / 1e6)
    }

    /// The page does not export its memory, so this finds the instance by its prototype.
    async fn read_linear_memory_size(&self) -> Result<f64> {
        let browser = self.browser;
        let parameters = json!({ "expression": "WebAssembly.Memory.prototype" });
        let prototype = browser
            .call_devtools("Runtime.evaluate", parameters)
            .await?;
        let parameters = json!({ "prototypeObjectId": prototype["result"]["objectId"] });
        let instances = browser
            .call_devtools("Runtime.queryObjects", parameters)
            .await?;
        let parameters = json!({
            "objectId": instances["objects"]["objectId"],
            "functionDeclaration": "function () { return this[0].buffer.byteLength }",
        });
        let response = browser
            .call_devtools("Runtime.callFunctionOn", parameters)
            .await?;
        response["result"]["value"]
            .as_f64()
            .context("the page has no WebAssembly memory")
    }

    async fn read_busy_time(&self) -> Result<f64> {
        Ok(self.read_metric("TaskDuration").await? * 1000.0)
    }

    async fn read_metric(&self, name: &str) -> Result<f64> {
        let response = self
            .browser
            .call_devtools("Performance.getMetrics", json!({}))
            .await?;
        let mut metrics = response["metrics"].as_array().into_iter().flatten();
        metrics
            .find(|metric| metric["name"] == name)
            .and_then(|metric| metric["value"].as_f64())
            .with_context(|| format!("Chromium reports no metric {name}"))
    }
}
