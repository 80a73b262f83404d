//! Polling for asynchronous changes in the page.

use std::time::{Duration, Instant};

use anyhow::Result;

/// Sufficient for a large file on a loaded machine. Only a failing test reaches it.
const TIMEOUT: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Retries `attempt` until it succeeds. After `TIMEOUT`, returns its last error.
pub(crate) async fn wait_until<T>(attempt: impl AsyncFn() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    loop {
        match attempt().await {
            Err(_) if start.elapsed() < TIMEOUT => tokio::time::sleep(POLL_INTERVAL).await,
            result => return result,
        }
    }
}
