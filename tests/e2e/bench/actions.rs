//! The user actions that are measured in the page. All results are in milliseconds.

use std::time::Duration;

use anyhow::{Context, Result};
use fantoccini::key::Key;
use headroom_e2e::{PageDriver, build_resource_selector};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::case::{BenchmarkCase, FIRST_QUEUE};
use crate::profiler::{ObservedAttribute, PageProfiler, TimingSample};

const OPEN_SAMPLE_COUNT: usize = 3;
const KEYSTROKE_COUNT: usize = 31;
const REPETITION_COUNT: usize = 9;

/// Takes each sample in a new browser, which has no compiled code and no stored draft.
pub async fn measure_file_open(case: &BenchmarkCase) -> Result<Vec<f64>> {
    let files = case.list_files();
    let mut latencies = Vec::new();
    for _ in 0..OPEN_SAMPLE_COUNT {
        let page = PageDriver::open_app().await?;
        let profiler = PageProfiler::attach_to_browser(&page.browser).await?;
        // Lets the browser finish its startup tasks.
        sleep(Duration::from_secs(1)).await;
        let sample = profiler
            .measure_action(
                "change",
                &build_effective_min_attribute(),
                page.open_files(&files),
            )
            .await?;
        latencies.push(sample.latency_ms);
    }
    Ok(latencies)
}

pub fn collect_latencies(samples: &[TimingSample]) -> Vec<f64> {
    samples.iter().map(|sample| sample.latency_ms).collect()
}

/// A page in which a case is open.
pub struct PageBenchmark<'a> {
    pub page: &'a PageDriver,
    pub profiler: PageProfiler<'a>,
}

impl<'a> PageBenchmark<'a> {
    pub async fn new(page: &'a PageDriver) -> Result<Self> {
        let profiler = PageProfiler::attach_to_browser(&page.browser).await?;
        Ok(Self { page, profiler })
    }

    /// Alternates the capacity of `FIRST_QUEUE` between 1 and 10. Every keystroke changes a whole
    /// subtree, and whether the ResourceManager starts.
    pub async fn measure_keystrokes(&self) -> Result<Vec<TimingSample>> {
        self.page.edit_capacity(FIRST_QUEUE).await?;
        self.page.type_text("1").await?;
        let keys = [build_key_event("0", 48), build_key_event("Backspace", 8)];
        let samples = self
            .measure_key_events(&build_effective_min_attribute(), &keys, KEYSTROKE_COUNT)
            .await?;
        self.page.press_key(Key::Escape).await?;
        Ok(samples)
    }

    /// Alternates between undo and redo of a capacity edit.
    pub async fn measure_undo(&self) -> Result<Vec<f64>> {
        const CONTROL_MODIFIER: u8 = 2;
        self.page.edit_capacity(FIRST_QUEUE).await?;
        self.page.type_text("9").await?;
        self.page.press_key(Key::Enter).await?;
        let keys = ["z", "y"]
            .map(|key| json!({ "type": "keyDown", "key": key, "modifiers": CONTROL_MODIFIER }));
        let samples = self
            .measure_key_events(&build_effective_min_attribute(), &keys, REPETITION_COUNT)
            .await?;
        Ok(collect_latencies(&samples))
    }

    /// Drags the boundary between the first two queues of the chart.
    pub async fn measure_drag(&self) -> Result<Vec<f64>> {
        let script = format!(
            "document.querySelector('[data-cell=\"{FIRST_QUEUE}\"]')\
             .getBoundingClientRect().toJSON()"
        );
        let cell = self.page.browser.evaluate_expression(&script).await?;
        let x = cell["right"]
            .as_f64()
            .context("the chart cell has no right edge")?
            + 1.0;
        let y = cell["top"]
            .as_f64()
            .context("the chart cell has no top edge")?
            + 20.0;
        let dispatch_mouse_event = |event_type, x| {
            let event = json!({
                "type": event_type,
                "x": x,
                "y": y,
                "button": "left",
                "buttons": 1,
                "clickCount": 1,
            });
            self.call_input_method("dispatchMouseEvent", event)
        };

        dispatch_mouse_event("mousePressed", x).await?;
        let observed = build_effective_min_attribute();
        let mut latencies = Vec::new();
        for index in 0..REPETITION_COUNT {
            sleep_with_jitter(index).await;
            let offset = if index % 2 == 0 { -40.0 } else { 40.0 };
            let action = dispatch_mouse_event("mouseMoved", x + offset);
            let sample = self
                .profiler
                .measure_action("pointermove", &observed, action)
                .await?;
            latencies.push(sample.latency_ms);
        }
        self.page.press_key(Key::Escape).await?;
        dispatch_mouse_event("mouseReleased", x).await?;
        Ok(latencies)
    }

    /// Alternates the search between `q1` and `q`. It ends on `q`, which expands the whole tree.
    pub async fn measure_search(&self) -> Result<Vec<f64>> {
        // The selected row is always rendered, and `measure_scroll` observes the last rendered row.
        self.page.select_queue("root").await?;
        self.page.select_field("Find a queue").await?;
        self.page.type_text("q").await?;
        let observed = ObservedAttribute::new("[role=treegrid]", "aria-rowcount");
        let keys = [build_key_event("1", 49), build_key_event("Backspace", 8)];
        let samples = self
            .measure_key_events(&observed, &keys, REPETITION_COUNT - 1)
            .await?;
        Ok(collect_latencies(&samples))
    }

    /// Scrolls the tree down and up. It must be expanded, as it is after `measure_search`.
    pub async fn measure_scroll(&self) -> Result<Vec<f64>> {
        let observed = ObservedAttribute::new(".queues .virtual-row:last-child", "data-queue");
        let mut latencies = Vec::new();
        for index in 0..REPETITION_COUNT {
            sleep_with_jitter(index).await;
            let delta_y = if index % 2 == 0 { 280 } else { -280 };
            let event =
                json!({ "type": "mouseWheel", "x": 300, "y": 600, "deltaX": 0, "deltaY": delta_y });
            let action = self.call_input_method("dispatchMouseEvent", event);
            let sample = self
                .profiler
                .measure_action("scroll", &observed, action)
                .await?;
            latencies.push(sample.latency_ms);
        }
        Ok(latencies)
    }

    /// Cycles through all tabs three times, and returns the latencies of the slowest tab.
    pub async fn measure_tab_switch(&self) -> Result<Vec<f64>> {
        const CYCLE_COUNT: usize = 3;
        self.page
            .browser
            .evaluate_expression("document.activeElement.blur()")
            .await?;
        let observed = ObservedAttribute::new("#screen", "aria-label");
        let keys = ["2", "3", "4", "5", "1"].map(|digit| build_key_event(digit, 0));
        let samples = self
            .measure_key_events(&observed, &keys, CYCLE_COUNT * keys.len())
            .await?;

        let mut latencies_by_tab = vec![Vec::new(); keys.len()];
        for (index, sample) in samples.iter().enumerate() {
            latencies_by_tab[index % keys.len()].push(sample.latency_ms);
        }
        // The first cycle is a warm-up, so the tabs are ranked by the faster of the other two.
        let get_warm_latency = |latencies: &[f64]| latencies[1].min(latencies[2]);
        latencies_by_tab
            .into_iter()
            .max_by(|left, right| get_warm_latency(left).total_cmp(&get_warm_latency(right)))
            .context("no tab was measured")
    }

    pub async fn measure_partition_switch(&self) -> Result<Vec<f64>> {
        let script = "document.querySelector('select[aria-label=Partition]').focus()";
        self.page.browser.evaluate_expression(script).await?;
        let keys = [
            build_key_event("ArrowDown", 40),
            build_key_event("ArrowUp", 38),
        ];
        let samples = self
            .measure_key_events(
                &build_effective_min_attribute(),
                &keys,
                REPETITION_COUNT - 1,
            )
            .await?;
        Ok(collect_latencies(&samples))
    }

    /// The busy time to open the dialog of `shortcut` for `queue`, enter `text` and confirm it. The
    /// edit is then undone.
    pub async fn measure_dialog_edit(
        &self,
        queue: &str,
        shortcut: &str,
        text: &str,
    ) -> Result<f64> {
        self.page.select_queue(queue).await?;
        let actions = async {
            self.page.type_text(shortcut).await?;
            self.call_input_method("insertText", json!({ "text": text }))
                .await?;
            self.page.confirm_dialog().await?;
            self.page.expect_element("[role=tab][data-badge]").await
        };
        let busy_ms = self.profiler.measure_busy_time(actions).await?;
        self.page.click_button("Undo").await?;
        Ok(busy_ms)
    }

    /// Removes a queue, and returns the busy time to show the rollout plan in the Changes tab.
    pub async fn measure_rollout_planning(&self) -> Result<f64> {
        self.page.remove_queue("root.q3").await?;
        sleep(Duration::from_secs(1)).await;
        let actions = async {
            self.page.select_tab("Changes").await?;
            self.page.expect_element(".steps > li").await
        };
        self.profiler.measure_busy_time(actions).await
    }

    /// The busy time of an export. The Changes tab must be selected.
    pub async fn measure_export(&self) -> Result<f64> {
        self.profiler
            .measure_busy_time(self.page.click_button("Export"))
            .await
    }

    /// Commits `edit_count` capacity edits, each as a separate undo step.
    pub async fn repeat_edits(&self, edit_count: usize) -> Result<()> {
        const BATCH_SIZE: usize = 500;
        self.page.edit_capacity(FIRST_QUEUE).await?;
        let script = format!(
            "(async (field) => {{ for (let index = 0; index < {BATCH_SIZE}; index++) {{
                field.value = 9 + index % 2;
                field.dispatchEvent(new Event('input', {{ bubbles: true }}));
                field.dispatchEvent(new FocusEvent('blur'));
                await (index % 50 ? null : new Promise(requestAnimationFrame));
            }} }})(document.activeElement)"
        );
        for _ in 0..edit_count / BATCH_SIZE {
            self.page.browser.evaluate_expression(&script).await?;
        }
        Ok(())
    }

    /// Dispatches `sample_count` events, cycling through `key_events`.
    async fn measure_key_events(
        &self,
        observed: &ObservedAttribute,
        key_events: &[Value],
        sample_count: usize,
    ) -> Result<Vec<TimingSample>> {
        let mut samples = Vec::new();
        for index in 0..sample_count {
            sleep_with_jitter(index).await;
            let event = key_events[index % key_events.len()].clone();
            let action = self.call_input_method("dispatchKeyEvent", event);
            samples.push(
                self.profiler
                    .measure_action("keydown", observed, action)
                    .await?,
            );
        }
        Ok(samples)
    }

    /// Uses DevTools, because WebDriver actions run scripts that would count as busy time.
    async fn call_input_method(&self, method: &str, parameters: Value) -> Result<()> {
        let method = format!("Input.{method}");
        self.page.browser.call_devtools(&method, parameters).await?;
        Ok(())
    }
}

/// The effective minimum memory of `FIRST_QUEUE`.
fn build_effective_min_attribute() -> ObservedAttribute {
    let selector = build_resource_selector(FIRST_QUEUE, "effectiveMin memory-mb");
    ObservedAttribute::new(&selector, "value")
}

fn build_key_event(key: &str, key_code: u8) -> Value {
    let text = if key.len() == 1 { key } else { "" };
    json!({ "type": "keyDown", "key": key, "text": text, "windowsVirtualKeyCode": key_code })
}

/// Sleeps for a typical interval between keystrokes. The jitter spreads events over a 17 ms frame.
async fn sleep_with_jitter(sample_index: usize) {
    let jitter_ms = sample_index as u64 * 7 % 17;
    sleep(Duration::from_millis(150 + jitter_ms)).await;
}
