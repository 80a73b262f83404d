//! A dialog that shows the impact of a command before it is applied.
//!
//! Knows no specific command: the caller supplies the command and the controls that build it.

use headroom_core::edit::Command;
use leptos::prelude::*;

use super::impact_preview::render_impact_preview;
use crate::components::ModalDialog;
use crate::state::Workspace;

#[component]
pub fn ChangeDialog(
    #[prop(into)] title: String,
    /// The label of the submit button.
    action: &'static str,
    /// `None` while the input is incomplete or invalid.
    #[prop(into)]
    command: Signal<Option<Command>>,
    #[prop(into)] on_close: Callback<()>,
    #[prop(into, optional)] on_done: Option<Callback<()>>,
    /// The controls that `command` is built from.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    let workspace = Workspace::from_context();
    let dry_run_result = RwSignal::new(None);
    let updates_workload = RwSignal::new(false);
    let has_stale_queue_names = RwSignal::new(false);
    let command = Memo::new(move |_| {
        let command = command.get()?;
        Some(if updates_workload.get() {
            Command::WithWorkloadUpdate(Box::new(command))
        } else {
            command
        })
    });
    Effect::new(move || {
        dry_run_result.set(None);
        let Some(requested) = command.get() else {
            return;
        };
        workspace.run_blocking_task("Calculating the impact…", move || {
            // The task may run a frame later, after the command has changed or the dialog closed.
            let is_latest =
                command.try_with_untracked(|latest| latest.as_ref() == Some(&requested));
            if is_latest != Some(true) {
                return;
            }
            let result = untrack(|| workspace.dry_run_command(&requested));
            let is_stale = result
                .as_ref()
                .is_ok_and(|impact| impact.has_stale_queue_names);
            has_stale_queue_names.set(is_stale);
            dry_run_result.set(Some(result));
        });
    });
    let is_applying = RwSignal::new(false);
    let is_ready = move || matches!(*dry_run_result.read(), Some(Ok(_))) && !is_applying.get();
    let handle_submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let Some(command) = command.get_untracked() else {
            return;
        };
        if !untrack(is_ready) {
            return;
        }
        is_applying.set(true);
        workspace.run_blocking_task("Applying the change…", move || {
            // `try_set` returns the value if the dialog was closed before the task ran.
            let is_open = is_applying.try_set(false).is_none();
            if is_open && workspace.apply_command(&command) {
                if let Some(on_done) = on_done {
                    on_done.run(());
                }
                on_close.run(());
            }
        });
    };
    let render_preview = move || match &*dry_run_result.read() {
        Some(Ok(impact)) => render_impact_preview(impact),
        Some(Err(error)) => view! {
            <p class="error" role="alert">
                {error.to_sentence()}
            </p>
        }
        .into_any(),
        None => ().into_any(),
    };
    view! {
        <ModalDialog title on_close>
            <form class="change-form" on:submit=handle_submit>
                {children.map(|children| children())}
                <Show when=move || has_stale_queue_names.get()>
                    <label class="inline">
                        <input type="checkbox" bind:checked=updates_workload />
                        "Update the queue names in the saved jobs and placement tests"
                    </label>
                </Show>
                <div class="preview">{render_preview}</div>
                <div class="actions">
                    <button type="button" class="button" on:click=move |_| on_close.run(())>
                        "Cancel"
                    </button>
                    <button
                        class="button primary"
                        autofocus
                        aria-disabled=move || (!is_ready()).to_string()
                    >
                        {action}
                    </button>
                </div>
            </form>
        </ModalDialog>
    }
}
