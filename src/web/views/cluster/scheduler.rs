//! The resource calculator and legacy queue mode, which affect every effective resource.

use headroom_core::base::display::get_last_path_segment;
use headroom_core::config::keys::Key;
use headroom_core::edit::Command;
use headroom_core::resource::ResourceCalculator;
use leptos::prelude::*;

use crate::components::{SelectInput, ToggleSwitch};
use crate::state::Workspace;
use crate::views::change_dialog::ChangeDialog;
use crate::views::fields::register_focus_target;

#[component]
pub fn SchedulerModeSection() -> impl IntoView {
    view! {
        <section>
            <header>
                <h2>"Scheduler"</h2>
            </header>
            <div class="scheduler-mode">
                <CalculatorSelect />
                <LegacyModeToggle />
            </div>
        </section>
    }
}

#[component]
fn CalculatorSelect() -> impl IntoView {
    let workspace = Workspace::from_context();
    let key = Key::ResourceCalculator;
    register_focus_target(key.to_global_name(), ".scheduler-mode select".into());
    let property_name = key.to_global_name();
    let class_name = workspace.derive_memo(move |session| {
        let value = session.configuration().get(&property_name);
        value.unwrap_or(key.info().default.into()).trim().to_owned()
    });
    // A custom class is listed too, so that the list can show the current value.
    let options = Signal::derive(move || {
        let mut class_names = ResourceCalculator::ALL
            .map(|calculator| calculator.class_name().to_owned())
            .to_vec();
        let current_name = class_name.get();
        if !class_names.contains(&current_name) {
            class_names.push(current_name);
        }
        let build_option = |name: &String| (name.clone(), get_last_path_segment(name).to_owned());
        class_names.iter().map(build_option).collect::<Vec<_>>()
    });
    let on_select = Callback::new(move |class_name: String| {
        workspace.apply_command(&Command::set_property(key.to_global_name(), class_name));
    });
    let description = workspace.derive_memo(|session| {
        let calculator = session.analysis().settings.globals.calculator;
        match calculator {
            ResourceCalculator::Default => "Only memory is enforced",
            ResourceCalculator::Dominant => "Every countable resource is enforced",
        }
    });
    view! {
        <div title=key.to_global_name()>
            <SelectInput label="Resource calculator" options value=class_name on_select />
            <p class="note">{description}</p>
        </div>
    }
}

#[component]
fn LegacyModeToggle() -> impl IntoView {
    let workspace = Workspace::from_context();
    let is_legacy = workspace.derive_memo(|session| session.analysis().settings.is_legacy_mode());
    let is_configurable =
        workspace.derive_memo(|session| session.version().has_weights_and_vectors());
    register_focus_target(
        Key::LegacyQueueMode.to_global_name(),
        ".scheduler-mode .toggle".into(),
    );
    let pending_mode = RwSignal::new(None);
    let on_toggle = Callback::new(move |is_on| pending_mode.set(Some(is_on)));
    let render_dialog = move |is_on| {
        let action = if is_on { "Enable" } else { "Disable" };
        let title = format!("{action} legacy queue mode");
        view! {
            <ChangeDialog
                title
                action
                command=Some(Command::SetLegacyMode(is_on))
                on_close=move || pending_mode.set(None)
            />
        }
    };
    let get_description = move || match (is_configurable.get(), is_legacy.get()) {
        (false, _) => "Always enabled before Hadoop 3.4",
        (true, true) => "Enabled, so siblings must use the same capacity mode",
        (true, false) => "Disabled, so siblings can mix capacity modes",
    };
    view! {
        <div>
            <span class="inline" title=Key::LegacyQueueMode.to_global_name()>
                <Show when=move || is_configurable.get()>
                    <ToggleSwitch label="Legacy queue mode" is_on=is_legacy on_toggle />
                </Show>
                "Legacy queue mode"
            </span>
            <p class="note">{get_description}</p>
            {move || pending_mode.get().map(render_dialog)}
        </div>
    }
}
