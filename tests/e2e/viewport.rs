//! The size and scroll position of the viewport.

use anyhow::{Result, ensure};

use crate::PageDriver;
use crate::wait::wait_until;

impl PageDriver {
    /// Resizes the window until its viewport has exactly this size in CSS pixels.
    pub async fn set_viewport_size(&self, width: u32, height: u32) -> Result<()> {
        wait_until(async || {
            let sizes = self
                .browser
                .run_script("return [innerWidth, innerHeight]")
                .await?;
            let (actual_width, actual_height): (u32, u32) = serde_json::from_value(sizes)?;
            let is_exact = actual_width == width && actual_height == height;
            if !is_exact {
                let client = &self.browser.client;
                let (window_width, window_height) = client.get_window_size().await?;
                client
                    .set_window_size(
                        (u32::try_from(window_width)? + width).saturating_sub(actual_width),
                        (u32::try_from(window_height)? + height).saturating_sub(actual_height),
                    )
                    .await?;
            }
            ensure!(
                is_exact,
                "the viewport is {actual_width}x{actual_height}, not {width}x{height}"
            );
            Ok(())
        })
        .await
    }

    /// Scrolls the tree until the row of `queue` exists, and centers that row.
    pub async fn scroll_to_queue(&self, queue: &str) -> Result<()> {
        self.expect_condition(&format!(
            "(() => {{
                const list = document.querySelector('[role=treegrid] [role=rowgroup]');
                const row = list.querySelector(`[data-queue='{queue}']`);
                const isAtEnd = list.scrollTop + list.clientHeight >= list.scrollHeight - 1;
                if (row) row.scrollIntoView({{ block: 'center' }});
                else list.scrollTop = isAtEnd ? 0 : list.scrollTop + list.clientHeight;
                return row !== null;
            }})()"
        ))
        .await
    }
}
