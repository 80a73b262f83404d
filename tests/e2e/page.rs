//! The page object, with a method for each user action and assertion.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use fantoccini::Locator;
use fantoccini::actions::{
    InputSource, KeyAction, KeyActions, MOUSE_BUTTON_LEFT, MouseActions, PointerAction,
};
use fantoccini::elements::Element;
use fantoccini::key::Key;

use crate::browser::HeadlessBrowser;
use crate::server::StaticFileServer;
use crate::site::ensure_release_build;
use crate::wait::wait_until;

const FILE_INPUT: Locator = Locator::Css("input[type=file]");

pub struct PageDriver {
    pub browser: HeadlessBrowser,
    _server: StaticFileServer,
}

/// A field in a queue's row.
#[derive(Clone, Copy)]
pub enum QueueRowField {
    Capacity,
    MaximumCapacity,
}

/// The selector for `metric`, such as `effectiveMin memory-mb`, in the row of `queue`.
pub fn build_resource_selector(queue: &str, metric: &str) -> String {
    build_row_selector(queue, &format!("data[data-figure='{metric}']"))
}

impl PageDriver {
    /// Opens the start screen of the release page in a new browser profile.
    pub async fn open_app() -> Result<Self> {
        Self::open_app_at_url(StaticFileServer::format_url, false).await
    }

    /// Like `open_app`, with a color scheme and a window as close to `width` as the browser allows.
    pub async fn open_app_with_theme(is_dark: bool, width: u32) -> Result<Self> {
        let page = Self::open_app_at_url(StaticFileServer::format_url, is_dark).await?;
        page.browser.client.set_window_size(width, 900).await?;
        let actual_is_dark = page
            .browser
            .run_script("return matchMedia('(prefers-color-scheme: dark)').matches")
            .await?;
        ensure!(
            actual_is_dark == is_dark,
            "expected prefers-color-scheme: dark to be {is_dark}"
        );
        Ok(page)
    }

    /// Opens the single-file build from a `file:` URL.
    pub async fn open_app_from_file(file: &Path) -> Result<Self> {
        let file = file.canonicalize()?;
        Self::open_app_at_url(|_| format!("file://{}", file.display()), false).await
    }

    async fn open_app_at_url(
        build_url: impl FnOnce(&StaticFileServer) -> String,
        is_dark: bool,
    ) -> Result<Self> {
        let server = StaticFileServer::serve_directory(ensure_release_build()?)?;
        let browser = HeadlessBrowser::start_session(is_dark).await?;
        browser.client.goto(&build_url(&server)).await?;
        let page = Self {
            browser,
            _server: server,
        };
        page.find_element(FILE_INPUT).await?;
        Ok(page)
    }

    /// Selects all `files` at once in the file input.
    pub async fn open_files(&self, files: &[impl AsRef<Path>]) -> Result<()> {
        let mut paths = Vec::new();
        for file in files {
            paths.push(file.as_ref().canonicalize()?.display().to_string());
        }
        let input = self.find_element(FILE_INPUT).await?;
        Ok(input.send_keys(&paths.join("\n")).await?)
    }

    /// Focuses the capacity field of `queue`, with its text selected.
    pub async fn edit_capacity(&self, queue: &str) -> Result<()> {
        self.select_queue(queue).await?;
        self.press_key(Key::Enter).await?;
        self.expect_focused_field(queue, QueueRowField::Capacity)
            .await
    }

    /// Types `text` into the focused element.
    pub async fn type_text(&self, text: &str) -> Result<()> {
        let key_actions = text
            .chars()
            .flat_map(|value| [KeyAction::Down { value }, KeyAction::Up { value }]);
        let keyboard = key_actions.fold(KeyActions::new("keyboard".to_owned()), KeyActions::then);
        Ok(self.browser.client.perform_actions(keyboard).await?)
    }

    pub async fn press_key(&self, key: Key) -> Result<()> {
        self.type_text(&key).await
    }

    pub async fn click_button(&self, name: &str) -> Result<()> {
        let xpath = format!("//button[@aria-label='{name}' or normalize-space()='{name}']");
        self.click_locator(Locator::XPath(&xpath)).await
    }

    pub async fn click_button_by_prefix(&self, prefix: &str) -> Result<()> {
        let xpath = format!("//button[starts-with(normalize-space(), '{prefix}')]");
        self.click_locator(Locator::XPath(&xpath)).await
    }

    /// Replaces the text of the input with `label`.
    pub async fn fill_input(&self, label: &str, text: &str) -> Result<()> {
        let xpath = format!("//label[normalize-space()='{label}']/input");
        let input = self.find_element(Locator::XPath(&xpath)).await?;
        input.clear().await?;
        Ok(input.send_keys(text).await?)
    }

    pub async fn select_queue(&self, queue: &str) -> Result<()> {
        self.click_element(&build_row_selector(queue, ".queue-name"))
            .await
    }

    pub async fn confirm_dialog(&self) -> Result<()> {
        self.click_element("dialog .primary:not([aria-disabled=true])")
            .await
    }

    pub async fn remove_queue(&self, queue: &str) -> Result<()> {
        self.select_tab("Queues").await?;
        self.select_queue(queue).await?;
        self.press_key(Key::Delete).await?;
        self.confirm_dialog().await
    }

    /// Waits until the text of the element for `selector` contains `expected`.
    pub async fn expect_text(&self, selector: &str, expected: &str) -> Result<()> {
        wait_until(async || {
            let element = self.browser.client.find(Locator::Css(selector)).await?;
            let text = element.text().await?;
            ensure!(
                text.contains(expected),
                "expected {selector} to contain {expected:?}, found {text:?}"
            );
            Ok(())
        })
        .await
    }

    pub async fn select_tab(&self, name: &str) -> Result<()> {
        let xpath = format!("//*[@role='tab' and starts-with(normalize-space(), '{name}')]");
        self.click_locator(Locator::XPath(&xpath)).await
    }

    /// Focuses the field with `label`, and selects its text.
    pub async fn select_field(&self, label: &str) -> Result<()> {
        self.click_element(&format!("input[aria-label='{label}']"))
            .await?;
        self.browser
            .run_script("document.activeElement.select()")
            .await?;
        Ok(())
    }

    /// Drags the right edge of the chart cell of `queue` by `fraction` of the chart width.
    pub async fn drag_boundary(&self, queue: &str, fraction: f64) -> Result<()> {
        let chart = self.find_element(Locator::Css(".chart-area")).await?;
        let (_, _, chart_width, _) = chart.rectangle().await?;
        let cell_selector = format!("[data-cell='{queue}']");
        let cell = self.find_element(Locator::Css(&cell_selector)).await?;
        let (left, top, width, height) = cell.rectangle().await?;
        let start = ViewportPoint {
            x: left + width,
            y: top + height / 2.0,
        };
        let end = ViewportPoint {
            x: start.x + fraction * chart_width,
            y: start.y,
        };
        self.drag_pointer(start, end).await
    }

    pub async fn drag_queue_to_parent(&self, queue: &str, parent: &str) -> Result<()> {
        let start = self.find_queue_name_center(queue).await?;
        let end = self.find_queue_name_center(parent).await?;
        self.drag_pointer(start, end).await
    }

    pub async fn reload_page(&self) -> Result<()> {
        Ok(self.browser.client.refresh().await?)
    }

    /// Waits until an element matches `selector`.
    pub async fn expect_element(&self, selector: &str) -> Result<()> {
        self.find_element(Locator::Css(selector)).await?;
        Ok(())
    }

    /// Waits until the JavaScript `expression` is true.
    pub async fn expect_condition(&self, expression: &str) -> Result<()> {
        wait_until(async || {
            let script = format!("return {expression}");
            let value = self.browser.run_script(&script).await?;
            ensure!(value == true, "the condition is false: {expression}");
            Ok(())
        })
        .await
    }

    pub async fn click_element(&self, selector: &str) -> Result<()> {
        self.click_locator(Locator::Css(selector)).await
    }

    /// Clicks Save and returns the downloaded bytes. Only the scheduler file may have changed.
    pub async fn save_scheduler_file(&self) -> Result<Vec<u8>> {
        self.click_button("Save").await?;
        self.browser.take_download("capacity-scheduler.xml").await
    }

    pub async fn download_linked_file(&self, link_text: &str, file_name: &str) -> Result<Vec<u8>> {
        self.click_locator(Locator::LinkText(link_text)).await?;
        self.browser.take_download(file_name).await
    }

    /// Waits until `metric` of `queue` equals `expected`.
    pub async fn expect_resource_value(
        &self,
        queue: &str,
        metric: &str,
        expected: i64,
    ) -> Result<()> {
        let selector = build_resource_selector(queue, metric);
        wait_until(async || {
            let element = self.find_element(Locator::Css(&selector)).await?;
            let actual = element.attr("value").await?.unwrap_or_default();
            ensure!(
                actual == expected.to_string(),
                "expected {metric} of {queue} to be {expected}, found {actual:?}"
            );
            Ok(())
        })
        .await
    }

    pub async fn expect_focused_field(&self, queue: &str, field: QueueRowField) -> Result<()> {
        let name = match field {
            QueueRowField::Capacity => "capacity",
            QueueRowField::MaximumCapacity => "maximum-capacity",
        };
        let input_selector = format!("input[data-field={name}]:focus");
        self.expect_element(&build_row_selector(queue, &input_selector))
            .await
    }

    async fn click_locator(&self, locator: Locator<'_>) -> Result<()> {
        Ok(self.find_element(locator).await?.click().await?)
    }

    async fn find_queue_name_center(&self, queue: &str) -> Result<ViewportPoint> {
        let selector = build_row_selector(queue, ".queue-name");
        let element = self.find_element(Locator::Css(&selector)).await?;
        let (left, top, width, height) = element.rectangle().await?;
        Ok(ViewportPoint {
            x: left + width / 2.0,
            y: top + height / 2.0,
        })
    }

    async fn drag_pointer(&self, start: ViewportPoint, end: ViewportPoint) -> Result<()> {
        let move_to = |ViewportPoint { x, y }| PointerAction::MoveTo {
            duration: None,
            x,
            y,
        };
        let button = MOUSE_BUTTON_LEFT;
        let steps = [
            move_to(start),
            PointerAction::Down { button },
            move_to(end),
            PointerAction::Up { button },
        ];
        let mouse = steps
            .into_iter()
            .fold(MouseActions::new("mouse".to_owned()), MouseActions::then);
        Ok(self.browser.client.perform_actions(mouse).await?)
    }

    async fn find_element(&self, locator: Locator<'_>) -> Result<Element> {
        wait_until(async || Ok(self.browser.client.find(locator).await?))
            .await
            .with_context(|| format!("the page has no {locator:?}"))
    }
}

/// In CSS pixels.
#[derive(Clone, Copy)]
struct ViewportPoint {
    x: f64,
    y: f64,
}

fn build_row_selector(queue: &str, selector: &str) -> String {
    format!("[role=treegrid] [role=row][data-queue='{queue}'] {selector}")
}
