//! The dialog for a ResourceManager's address, with workarounds for a request that CORS blocks.

use headroom_core::base::display::quote_shell_argument;
use headroom_core::{Error, ErrorKind};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::UserNameInput;
use crate::components::{ModalDialog, TextInput};
use crate::state::{AppScreen, AppState};

const READ_ONLY_NOTE: &str = "Connecting only reads. The cluster does not change until you \
                              confirm a rollout, and no credentials are stored.";
const CORS_NOTE: &str = "If the address is correct, the browser probably blocked the request \
                         (CORS). A page that is served over HTTPS can call only HTTPS.";
const REST_PATHS: &str = "/ws/v1/cluster/scheduler-conf
/ws/v1/cluster/nodes
/ws/v1/cluster/get-node-labels
/conf";

#[component]
pub fn ConnectDialog() -> impl IntoView {
    let app = AppState::from_context();
    let live = app.live;
    let is_busy = RwSignal::new(false);
    let connect_error = RwSignal::new(None::<Error>);
    let start_connection = move |keeps_draft| {
        is_busy.set(true);
        connect_error.set(None);
        spawn_local(async move {
            let result = app.connect_to_cluster(keeps_draft).await;
            // Closing the dialog during the request disposes of its signals.
            is_busy.try_set(false);
            match result {
                Ok(()) => live.shows_connect_dialog.set(false),
                Err(error) => {
                    connect_error.try_set(Some(error));
                }
            }
        });
    };
    let close_dialog = move || {
        live.cancel_requests();
        live.shows_connect_dialog.set(false);
    };
    let has_draft = matches!(app.screen.get_untracked(), AppScreen::Editor(_));
    let handle_submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        start_connection(has_draft);
    };
    let render_workarounds = move || {
        let error = connect_error.get()?;
        (*error.kind() == ErrorKind::NoResponse).then(CorsWorkarounds)
    };
    let render_open_button = move || {
        view! {
            <button
                type="button"
                class="button"
                disabled=is_busy
                on:click=move |_| start_connection(false)
            >
                "Open its configuration"
            </button>
        }
    };
    let get_submit_label = move || {
        if is_busy.get() {
            "Reading…"
        } else if has_draft {
            "Compare my draft with it"
        } else {
            "Connect"
        }
    };
    view! {
        <ModalDialog title="Connect to a ResourceManager" on_close=close_dialog>
            <form class="connect" on:submit=handle_submit>
                <TextInput
                    label="Address"
                    value=live.address
                    on_input=move |text| live.address.set(text)
                    placeholder="http://resourcemanager:8088"
                />
                <UserNameInput />
                <p class="note">{READ_ONLY_NOTE}</p>
                <p class="error" role="alert">
                    {move || connect_error.get().map(|error| error.to_sentence())}
                </p>
                {render_workarounds}
                <div class="actions">
                    <button type="button" class="button quiet" on:click=move |_| close_dialog()>
                        "Cancel"
                    </button>
                    {has_draft.then(render_open_button)}
                    <button class="button primary" disabled=is_busy>
                        {get_submit_label}
                    </button>
                </div>
            </form>
        </ModalDialog>
    }
}

#[component]
fn CorsWorkarounds() -> impl IntoView {
    let address = AppState::from_context().live.address.get_untracked();
    let origin = window().location().origin().unwrap_or_default();
    let settings = format!(
        "yarn.resourcemanager.webapp.cross-origin.enabled=true
hadoop.http.filter.initializers=…,org.apache.hadoop.security.HttpCrossOriginFilterInitializer
hadoop.http.cross-origin.allowed-origins={origin}
hadoop.http.cross-origin.allowed-methods=GET,POST,PUT,HEAD
hadoop.http.cross-origin.allowed-headers=content-type,accept"
    );
    let address = if address.contains("://") {
        address
    } else {
        format!("http://{address}")
    };
    let proxy_command = format!("./dev serve --rm {}", quote_shell_argument(address.trim()));
    let render_item = |description: &'static str, text: String| {
        view! { <li>{description} <pre tabindex="0">{text}</pre></li> }
    };
    view! {
        <p>{CORS_NOTE}</p>
        <ol class="cors-workarounds">
            {render_item("Enable CORS for this page in yarn-site.xml and core-site.xml:", settings)}
            {render_item("Or serve Headroom with a proxy, and connect to /rm:", proxy_command)}
            {render_item("Or save these with curl, and drop them on the page:", REST_PATHS.into())}
        </ol>
    }
}
