//! A read-only ResourceManager on 127.0.0.1 that serves fixed JSON responses.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread;

use anyhow::{Result, anyhow};
use headroom_e2e::PageDriver;
use serde_json::Value;
use tiny_http::{Header, Request, Response, Server};

/// Stops when dropped.
pub struct MockResourceManager(Arc<Server>);

impl MockResourceManager {
    /// `responses` are keyed by the last segment of the request path.
    pub fn serve_responses(responses: impl Into<BTreeMap<&'static str, Value>>) -> Result<Self> {
        let responses = responses.into();
        let server = Arc::new(Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?);
        let listener = Arc::clone(&server);
        thread::spawn(move || {
            for request in listener.incoming_requests() {
                // The browser may close the connection at any time.
                handle_request(request, &responses).ok();
            }
        });
        Ok(Self(server))
    }

    /// Makes this ResourceManager the baseline of the open draft.
    pub async fn connect_page(&self, page: &PageDriver) -> Result<()> {
        page.select_tab("Changes").await?;
        page.click_button_by_prefix("Connect to").await?;
        page.fill_input("Address", &self.0.server_addr().to_string())
            .await?;
        page.confirm_dialog().await?;
        page.expect_text("[aria-label=Rollout]", "Disconnect").await
    }
}

impl Drop for MockResourceManager {
    fn drop(&mut self) {
        self.0.unblock();
    }
}

fn handle_request(request: Request, responses: &BTreeMap<&str, Value>) -> Result<()> {
    let endpoint = request.url().rsplit('/').next().unwrap_or_default();
    let mut response = match responses.get(endpoint) {
        Some(body) => Response::from_string(body.to_string()),
        None => Response::from_string("").with_status_code(404),
    };
    let origin = request
        .headers()
        .iter()
        .find(|header| header.field.equiv("Origin"));
    for (name, value) in [
        (
            "Access-Control-Allow-Origin",
            origin.map_or("", |header| header.value.as_str()),
        ),
        ("Access-Control-Allow-Credentials", "true"),
    ] {
        response.add_header(
            Header::from_bytes(name, value).map_err(|()| anyhow!("invalid header {name}"))?,
        );
    }
    Ok(request.respond(response)?)
}
