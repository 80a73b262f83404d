//! The settings of the selected job that its form has no field for.

use std::collections::BTreeMap;

use headroom_core::scheduler::client::Framework;
use headroom_core::scheduler::workload::Job;
use headroom_core::session::query;
use leptos::prelude::*;

use super::SelectedJob;
use crate::components::FormDialog;

#[component]
pub fn AdditionalJobSettings(selected: SelectedJob) -> impl IntoView {
    let settings = Memo::new(move |_| {
        let job = selected.job.read();
        let Some(job) = job.as_ref() else {
            return BTreeMap::new();
        };
        job.sizing
            .list_additional_settings(&selected.workspace.types.read())
    });
    let is_generic = move || match &*selected.job.read() {
        Some(job) => job.sizing.framework() == Framework::Generic,
        None => true,
    };
    let is_adding = RwSignal::new(false);
    let render_setting = move |(key, value): (String, String)| {
        let text = format!("{key}={value}");
        let remove_label = format!("Remove {key}");
        let remove_setting = move |_| selected.apply_edit(|job| set_job_property(job, &key, ""));
        view! {
            <li>
                <code>{text}</code>
                <button class="button quiet" aria-label=remove_label on:click=remove_setting>
                    "Remove"
                </button>
            </li>
        }
    };
    view! {
        <ul class="other-settings" aria-label="Other settings">
            {move || settings.get().into_iter().map(render_setting).collect_view()}
            <li hidden=is_generic>
                <button class="button quiet" on:click=move |_| is_adding.set(true)>
                    "Add a setting…"
                </button>
            </li>
        </ul>
        {move || is_adding.get().then(|| render_add_setting_dialog(selected, is_adding))}
    }
}

fn render_add_setting_dialog(selected: SelectedJob, is_open: RwSignal<bool>) -> impl IntoView {
    let text = RwSignal::new(String::new());
    let on_submit = move || {
        let text = text.get_untracked();
        let (key, value) = query::parse_job_setting(&text)?;
        let command = selected.build_update_command(|job| set_job_property(job, key, value))?;
        selected.workspace.apply_command(&command);
        Ok(())
    };
    view! {
        <FormDialog
            title="Add a setting"
            submit_label="Add"
            on_submit
            on_close=move || is_open.set(false)
        >
            <label class="stacked">
                "Key and value"
                <input
                    class="input"
                    autofocus
                    spellcheck="false"
                    placeholder="key=value"
                    bind:value=text
                />
            </label>
        </FormDialog>
    }
}

/// An empty `value` removes the property.
fn set_job_property(job: &mut Job, key: &str, value: &str) -> Result<(), String> {
    job.sizing = job
        .sizing
        .with_setting(key, value)
        .map_err(|error| error.to_sentence())?;
    Ok(())
}
