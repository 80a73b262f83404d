//! Drives the release page in a headless browser.
//!
//! Knows only the page's selectors and labels, and nothing of its code.

mod browser;
mod driver;
mod page;
mod server;
mod site;
mod site_size;
mod tabs;
mod viewport;
mod wait;

pub use browser::HeadlessBrowser;
pub use page::{PageDriver, QueueRowField, build_resource_selector};
pub use site::{ensure_release_build, find_tools_directory, get_project_root};
pub use site_size::compute_gzipped_size;
