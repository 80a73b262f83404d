//! The table of placement rules, in evaluation order.

use headroom_core::base::display::pluralize;
use headroom_core::config::keys::Key;
use headroom_core::edit::{Command, RuleEdit};
use headroom_core::lint::list_rule_problems;
use headroom_core::model::location::FieldTarget;
use headroom_core::model::placement_rules::{PlacementRules, RuleFormat};
use headroom_core::session::query;
use leptos::prelude::*;

use super::rule_dialog::RuleDialog;
use super::rule_row::{RuleTableContext, render_rule_row};
use super::{AdmissionMemo, format_result_heading};
use crate::components::{Icon, SortableList, TitledSection, ToggleSwitch};
use crate::state::Workspace;
use crate::views::fields::{PropertyField, register_focus_target};
use crate::views::status::ProblemWarnings;

const INITIAL_ROW_COUNT: usize = 200;
const OVERRIDE_LABEL: &str = "Rules override the requested queue";
const EMPTY_MESSAGE: &str = "There are no placement rules. An application goes to the queue that \
                             it requests, or else to the queue named default.";

/// Why the rules cannot be listed. The user can still edit them as the text of one property.
#[derive(Clone, PartialEq)]
struct RuleLoadError {
    message: String,
    property_name: String,
}

#[component]
pub fn PlacementRulesSection(test_result: AdmissionMemo) -> impl IntoView {
    let workspace = Workspace::from_context();
    let rules = workspace.derive_memo(|session| session.analysis().rules.clone());
    let problems = workspace.derive_memo(|session| list_rule_problems(session.analysis()));
    let edited_rule = RwSignal::new(None);
    let table = RuleTableContext {
        workspace,
        test_result,
        rules,
        problems,
        edited_rule,
    };
    let visible_count = RwSignal::new(INITIAL_ROW_COUNT);
    let rule_count = Memo::new(move |_| rules.read().entries.len());
    watch_rule_focus_requests(workspace, visible_count, rule_count);
    register_focus_target(FieldTarget::AddRule.format_control_id(), "#add-rule".into());
    register_focus_target(
        Key::QueueMappingsOverride.to_global_name(),
        "#rule-override .toggle".into(),
    );
    let apply_edit = move |edit| workspace.apply_command(&Command::EditRules(edit));
    let can_convert = workspace.derive_memo(move |session| {
        session.version().has_mapping_rules() && rules.read().format == RuleFormat::Mappings
    });
    let load_error = Memo::new(move |_| find_load_error(&rules.read()));
    let convert_rules = move |_| {
        apply_edit(RuleEdit::ConvertToJson);
    };
    let get_convert_label = move || match rule_count.get() {
        0 => "Use JSON rules",
        _ => "Convert to JSON rules",
    };
    let render_actions = move || {
        view! {
            <Show when=move || can_convert.get()>
                <button
                    class="button quiet"
                    title="Sets mapping-rule-format to json. Placement does not change."
                    on:click=convert_rules
                >
                    {get_convert_label}
                </button>
            </Show>
            <button
                class="button"
                id="add-rule"
                disabled=move || load_error.read().is_some()
                on:click=move |_| edited_rule.set(Some(None))
            >
                {Icon::Plus.render_svg()}
                "Add rule"
            </button>
        }
    };
    let note = Signal::derive(move || match rules.read().format {
        RuleFormat::Mappings => "In legacy format. The first match applies".to_owned(),
        _ => "In JSON format. The first rule that selects a queue applies".to_owned(),
    });
    let row_count = Signal::derive(move || rule_count.get().min(visible_count.get()));
    let has_hidden_rows = move || rule_count.get() > visible_count.get();
    let render_placeholder = move || match load_error.get() {
        Some(error) => render_load_error(error),
        None if rule_count.get() == 0 => view! { <p class="empty">{EMPTY_MESSAGE}</p> }.into_any(),
        None => ().into_any(),
    };
    let overrides_queue = Signal::derive(move || rules.read().overrides_requested_queue);
    let on_toggle = Callback::new(move |is_on: bool| {
        let name = Key::QueueMappingsOverride.to_global_name();
        workspace.apply_command(&Command::set_property(name, is_on.to_string()));
    });
    let render_dialog = move || {
        let index = edited_rule.get()?;
        Some(view! { <RuleDialog index on_close=move || edited_rule.set(None) /> })
    };
    view! {
        <TitledSection title="Placement rules" note actions=render_actions>
            <ProblemWarnings filter=query::is_ignored_rules_problem />
            <div class="box rules">
                <div class="rule rule-header" aria-hidden="true">
                    <span />
                    <span>"Matches"</span>
                    <span>"Target queue"</span>
                    <span title="fallbackResult">"Fallback"</span>
                    <span>{move || format_result_heading(workspace, test_result)}</span>
                </div>
                <SortableList
                    label="Rules"
                    count=row_count
                    render_item=move |index: usize| render_rule_row(table, index)
                    on_move=move |from, to| apply_edit(RuleEdit::Move { from, to })
                />
                {render_placeholder}
                <Show when=has_hidden_rows>
                    <p class="empty">
                        <button class="link" on:click=move |_| visible_count.set(usize::MAX)>
                            {move || format!("Show all {}", pluralize(rule_count.get(), "rule"))}
                        </button>
                    </p>
                </Show>
            </div>
            <label
                class="inline"
                id="rule-override"
                title=Key::QueueMappingsOverride.to_global_name()
            >
                <ToggleSwitch label=OVERRIDE_LABEL is_on=overrides_queue on_toggle />
                {OVERRIDE_LABEL}
            </label>
        </TitledSection>
        {render_dialog}
    }
}

/// Raises `visible_count` whenever the focus is requested for a hidden rule.
fn watch_rule_focus_requests(
    workspace: Workspace,
    visible_count: RwSignal<usize>,
    rule_count: Memo<usize>,
) {
    Effect::new(move || {
        let requested_id = workspace.view.focus_request.get();
        let mut hidden_indexes = visible_count.get_untracked()..rule_count.get_untracked();
        if let Some(id) = requested_id
            && let Some(index) =
                hidden_indexes.find(|&index| FieldTarget::Rule(index).format_control_id() == id)
        {
            visible_count.set(index + 1);
        }
    });
}

fn find_load_error(rules: &PlacementRules) -> Option<RuleLoadError> {
    if let RuleFormat::JsonFile(file) = &rules.format {
        return Some(RuleLoadError {
            message: format!(
                "The rules are in {file}. Open that file too, or paste them here: \
                 mapping-rule-json takes precedence."
            ),
            property_name: Key::MappingRuleJson.to_global_name(),
        });
    }
    let error = rules.parse_error.as_ref()?;
    Some(RuleLoadError {
        message: error.message.clone(),
        property_name: error.key.clone()?,
    })
}

fn render_load_error(error: RuleLoadError) -> AnyView {
    let RuleLoadError {
        message,
        property_name,
    } = error;
    view! {
        <div class="setting is-full-width">
            <p>{message}</p>
            <PropertyField key=None label=property_name.clone() names=vec![property_name] />
        </div>
    }
    .into_any()
}
