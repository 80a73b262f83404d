//! Several tabs of one browser, which share its storage.

use anyhow::Result;
use fantoccini::wd::WindowHandle;

use crate::PageDriver;

impl PageDriver {
    /// Opens the page in a new tab and switches to it. Returns the tab that was active.
    pub async fn open_tab(&self) -> Result<WindowHandle> {
        let client = &self.browser.client;
        let previous_tab = client.window().await?;
        let url = client.current_url().await?;
        let new_tab = client.new_window(true).await?.handle;
        client.switch_to_window(new_tab).await?;
        client.goto(url.as_str()).await?;
        self.expect_element("input[type=file]").await?;
        Ok(previous_tab)
    }

    pub async fn switch_to_tab(&self, tab: WindowHandle) -> Result<()> {
        Ok(self.browser.client.switch_to_window(tab).await?)
    }

    /// Clicks the button named `button_name`, and returns the content of the download.
    pub async fn click_download_button(
        &self,
        button_name: &str,
        file_name: &str,
    ) -> Result<Vec<u8>> {
        self.click_button(button_name).await?;
        self.browser.take_download(file_name).await
    }
}
