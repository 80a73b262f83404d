//! The `fetch` client for a ResourceManager. The page makes no other requests.
//!
//! Knows nothing of the REST resources, which the core selects and parses.

use std::cell::RefCell;

use headroom_core::rollout::client::{HttpClient, HttpResponse};
use headroom_core::{Error, ErrorKind, Result};
use leptos::prelude::window;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, Request, RequestCache, RequestCredentials, RequestInit};

/// Hadoop takes many seconds to refresh thousands of queues.
const TIMEOUT_MS: u32 = 120_000;

pub struct FetchClient {
    address: RefCell<String>,
    /// The `user.name` for simple authentication. The browser negotiates Kerberos itself.
    user: String,
    abort_signal: AbortSignal,
}

impl FetchClient {
    /// `address` is a host and port, the URL of any ResourceManager page, or a path on this origin.
    pub fn new(address: &str, user: &str, abort_signal: AbortSignal) -> Result<Self> {
        Ok(Self {
            address: RefCell::new(normalize_address(address)?),
            user: user.trim().into(),
            abort_signal,
        })
    }

    /// Returns `ErrorKind::Cancelled` once `abort_signal` has been aborted.
    pub fn check_cancellation(&self) -> Result<()> {
        if self.abort_signal.aborted() {
            Err(Error::new(ErrorKind::Cancelled))
        } else {
            Ok(())
        }
    }

    fn build_request(
        &self,
        method: &str,
        path: &str,
        body: Option<&str>,
    ) -> Result<Request, JsValue> {
        let options = RequestInit::new();
        options.set_method(method);
        options.set_credentials(RequestCredentials::Include);
        options.set_cache(RequestCache::NoStore);
        let timeout_signal = AbortSignal::timeout_with_u32(TIMEOUT_MS);
        let signals = js_sys::Array::of2(&self.abort_signal, &timeout_signal);
        options.set_signal(Some(&AbortSignal::any(&signals)));
        if let Some(body) = body {
            options.set_body(&body.into());
        }

        let query = if self.user.is_empty() {
            String::new()
        } else {
            format!("?user.name={}", js_sys::encode_uri_component(&self.user))
        };
        let url = format!("{}{path}{query}", self.address());
        let request = Request::new_with_str_and_init(&url, &options)?;
        let headers = request.headers();
        headers.set("Accept", "application/json")?;
        if body.is_some() {
            headers.set("Content-Type", "application/xml; charset=utf-8")?;
        }
        Ok(request)
    }

    async fn fetch_response(
        &self,
        method: &str,
        path: &str,
        body: Option<&str>,
    ) -> Result<HttpResponse, JsValue> {
        let request = self.build_request(method, path, body)?;
        let promise = window().fetch_with_request(&request);
        let response: web_sys::Response = JsFuture::from(promise).await?.unchecked_into();
        // A standby ResourceManager redirects to the active one, whose address is used from now on.
        if response.redirected()
            && response.ok()
            && let Some((active_address, _)) = response.url().split_once(path)
        {
            self.address.replace(active_address.into());
        }
        let text = JsFuture::from(response.text()?).await?;
        Ok(HttpResponse {
            status: response.status(),
            body: text.as_string().unwrap_or_default(),
        })
    }
}

impl HttpClient for FetchClient {
    fn address(&self) -> String {
        self.address.borrow().clone()
    }

    async fn send_request(
        &self,
        method: &str,
        path: &str,
        body: Option<&str>,
    ) -> Result<HttpResponse> {
        if let Ok(response) = self.fetch_response(method, path, body).await {
            return Ok(response);
        }
        self.check_cancellation()?;
        Err(Error::new(ErrorKind::NoResponse))
    }
}

/// Reduces `input` to the base URL of the ResourceManager, without a trailing slash.
fn normalize_address(input: &str) -> Result<String> {
    let url = input.trim().split(['?', '#']).next().unwrap_or_default();
    let (scheme, location) = url.split_once("://").unwrap_or(("http", url));
    let base_length = ["/ws/v1/", "/cluster/", "/ui2/"]
        .iter()
        .filter_map(|page_path| format!("{location}/").find(page_path))
        .min()
        .unwrap_or(location.len());
    let base = location[..base_length].trim_end_matches('/');
    if base.is_empty() || !["http", "https"].contains(&scheme) || base.contains([' ', '@']) {
        return Err(Error::invalid_value(
            "enter an address such as http://resourcemanager:8088, without a user name or password",
        ));
    }
    if base.starts_with('/') {
        Ok(base.into())
    } else {
        Ok(format!("{scheme}://{base}"))
    }
}
