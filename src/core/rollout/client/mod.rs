//! Reads a live ResourceManager, and applies a plan to it.
//!
//! Chooses the requests and interprets the responses. Does no I/O itself: the caller supplies an
//! [`HttpClient`].

mod executor;
mod mismatches;
mod progress;
mod snapshot;
mod state;
mod stored_rollout;
mod usage;

pub use executor::RolloutAction;
pub use snapshot::ClusterSnapshot;
pub use state::{Rollout, RolloutStep};

use crate::base::json_text::JsonMembers;
use crate::{Error, Result};

pub const SCHEDULER_CONF_PATH: &str = "/ws/v1/cluster/scheduler-conf";
pub const VALIDATION_PATH: &str = "/ws/v1/cluster/scheduler-conf/validate";
const SCHEDULER_PATH: &str = "/ws/v1/cluster/scheduler";
const MAX_MESSAGE_LENGTH: usize = 400;

/// A connection to one ResourceManager.
pub trait HttpClient {
    fn address(&self) -> String;

    /// Accepts JSON, and sends `body` as XML. An error means that no response arrived.
    fn send_request(
        &self,
        method: &str,
        path: &str,
        body: Option<&str>,
    ) -> impl Future<Output = Result<HttpResponse>>;
}

pub struct HttpResponse {
    pub status: u16,
    pub body: String,
}

impl HttpResponse {
    /// Fails unless the status is 200.
    fn into_success_body(self) -> Result<String> {
        let cause = match self.status {
            200 => return Ok(self.body),
            400 => "the ResourceManager rejects the request".into(),
            401 => "the ResourceManager requires authentication. Enter a user name. With \
                    Kerberos, get a ticket and let the browser negotiate with that host"
                .into(),
            403 => {
                "the ResourceManager denies access. Connect as a member of yarn.admin.acl".into()
            }
            404 => "no ResourceManager responds at that address".into(),
            status => format!("the response has the HTTP status {status}"),
        };
        let message = self.extract_error_message();
        if message.is_empty() {
            return Err(Error::resource_manager(cause));
        }
        Err(Error::resource_manager(format!(
            "{cause}. Response: {message}"
        )))
    }

    /// The message of a `RemoteException`, or else a plain-text body. Empty for an HTML page.
    fn extract_error_message(&self) -> String {
        let exception_message = JsonMembers::parse(&self.body).and_then(|members| {
            JsonMembers::parse(members.get("RemoteException")?)?.get_string("message")
        });
        let message = match &exception_message {
            Some(message) => message.as_str(),
            None if self.body.trim_start().starts_with('<') => "",
            None => &self.body,
        };
        let message = message.trim().trim_end_matches('.');
        message.chars().take(MAX_MESSAGE_LENGTH).collect()
    }
}

async fn fetch_body(client: &impl HttpClient, path: &str) -> Result<String> {
    client
        .send_request("GET", path, None)
        .await?
        .into_success_body()
}
