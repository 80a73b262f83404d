//! The dialog that adds or edits one placement rule.
//!
//! A legacy mapping has only a type, a name to match and a queue.

use headroom_core::edit::{Command, RuleEdit};
use headroom_core::model::placement_rules::{
    FallbackResult, PlacementPolicy, PlacementRule, RuleFormat, RuleType,
};
use leptos::prelude::*;

use crate::components::{FormDialog, SelectInput, TextInput, ToggleSwitch};
use crate::state::Workspace;
use crate::views::queue_names::QUEUE_DATALIST_ID;

const VARIABLES_NOTE: &str = "A path segment can be %user, %primary_group, %secondary_group or \
                              %application, as in root.users.%user.";

/// A drop-down list for one field of a rule.
struct RuleSelect {
    label: &'static str,
    /// The name of the field in `mapping-rule-json`.
    json_name: &'static str,
    get_value: fn(&PlacementRule) -> &'static str,
    set_value: fn(&mut PlacementRule, &str),
}

const TYPE_SELECT: RuleSelect = RuleSelect {
    label: "Type",
    json_name: "type",
    get_value: |rule| rule.rule_type.name(),
    set_value: |rule, name| rule.rule_type = RuleType::from_name(name).unwrap_or(rule.rule_type),
};
const POLICY_SELECT: RuleSelect = RuleSelect {
    label: "Policy",
    json_name: "policy",
    get_value: |rule| rule.policy.name(),
    set_value: |rule, name| rule.policy = PlacementPolicy::from_name(name).unwrap_or(rule.policy),
};
const FALLBACK_SELECT: RuleSelect = RuleSelect {
    label: "Fallback, if the target queue is invalid",
    json_name: "fallbackResult",
    get_value: |rule| rule.fallback.name(),
    set_value: |rule, name| {
        rule.fallback = FallbackResult::from_name(name).unwrap_or(rule.fallback);
    },
};

/// `index` is `None` for a new rule.
#[component]
pub fn RuleDialog(index: Option<usize>, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let workspace = Workspace::from_context();
    let rules = workspace.with_untracked(|session| session.analysis().rules.clone());
    let is_json = rules.format == RuleFormat::Json;
    let existing_rule = index.and_then(|index| rules.entries.get(index)?.rule.clone().ok());
    let rule = RwSignal::new(existing_rule.unwrap_or_else(|| build_default_rule(is_json)));
    let on_submit = move || save_rule(workspace, index, rule.get_untracked());
    let title = index.map_or("Add a rule".into(), |index| format!("Rule {}", index + 1));
    let submit_label = if index.is_some() { "Change" } else { "Add" };

    let matches = Signal::derive(move || rule.read().matches.clone().unwrap_or_default());
    let matches_placeholder = Signal::derive(move || match rule.read().rule_type {
        RuleType::User => "every user".to_owned(),
        RuleType::Group => String::new(),
        RuleType::Application => "every application".to_owned(),
    });
    let set_matches = move |text: String| {
        let name = text.trim();
        let is_wildcard = name.is_empty() || name == "*";
        rule.update(|rule| rule.matches = (!is_wildcard).then(|| name.to_owned()));
    };

    let policy = Memo::new(move |_| rule.read().policy);
    let queue = Signal::derive(move || rule.read().queue.clone().unwrap_or_default());
    let queue_label = Signal::derive(move || get_queue_field_label(policy.get()).to_owned());
    let queue_placeholder = Signal::derive(move || match policy.get().relative_pattern() {
        Some(_) => "none, to match by short name".to_owned(),
        None => String::new(),
    });
    let set_queue = move |text: String| rule.update(|rule| rule.queue = Some(text.trim().into()));

    let allows_creation = Signal::derive(move || rule.read().allows_creation);
    let on_toggle = Callback::new(move |is_on| rule.update(|rule| rule.allows_creation = is_on));

    let render_type_select = move || {
        let options = RuleType::ALL
            .iter()
            .map(|value| (value.name(), value.title()));
        render_rule_select(TYPE_SELECT, options, rule)
    };
    let render_policy_select = move || {
        let options = PlacementPolicy::ALL
            .iter()
            .map(|value| (value.name(), value.title()));
        render_rule_select(POLICY_SELECT, options, rule)
    };
    let render_fallback_select = move || {
        let options = FallbackResult::ALL
            .iter()
            .map(|value| (value.name(), value.title()));
        render_rule_select(FALLBACK_SELECT, options, rule)
    };
    view! {
        <FormDialog on_submit submit_label title on_close>
            {render_type_select()}
            <TextInput
                label="Matches"
                placeholder=matches_placeholder
                value=matches
                on_input=set_matches
            />
            {is_json.then(render_policy_select)}
            <Show when=move || policy.get().queue_field().is_some()>
                <TextInput
                    label=queue_label
                    datalist_id=QUEUE_DATALIST_ID
                    placeholder=queue_placeholder
                    value=queue
                    on_input=set_queue
                />
            </Show>
            <Show when=move || policy.get() == PlacementPolicy::Custom>
                <p class="note">{VARIABLES_NOTE}</p>
            </Show>
            <Show when=move || {
                is_json && policy.get().has_target_queue()
            }>
                {render_fallback_select()} <label class="inline" title="create">
                    <ToggleSwitch label="Allow auto-creation" is_on=allows_creation on_toggle />
                    "Allow auto-creation"
                </label>
            </Show>
        </FormDialog>
    }
}

fn build_default_rule(is_json: bool) -> PlacementRule {
    let mut rule = PlacementRule::from_mapping(RuleType::User, None, "");
    if is_json {
        rule.fallback = FallbackResult::Skip;
    }
    rule
}

/// Replaces the rule at `index`, or adds one if `index` is `None`.
fn save_rule(
    workspace: Workspace,
    index: Option<usize>,
    mut rule: PlacementRule,
) -> Result<(), String> {
    if rule.queue.as_deref() == Some("") || rule.policy.queue_field().is_none() {
        rule.queue = None;
    }
    let edit = match index {
        Some(index) => RuleEdit::Replace(index, rule),
        None => RuleEdit::Add(rule),
    };
    workspace
        .try_apply_command(&Command::EditRules(edit))
        .map_err(|error| error.to_sentence())
}

fn get_queue_field_label(policy: PlacementPolicy) -> &'static str {
    match policy {
        PlacementPolicy::Custom => "Queue",
        PlacementPolicy::SetDefaultQueue => "New default queue",
        _ => "Parent queue",
    }
}

/// `options` yields the name and the title of each option.
fn render_rule_select(
    select: RuleSelect,
    options: impl Iterator<Item = (&'static str, &'static str)>,
    rule: RwSignal<PlacementRule>,
) -> AnyView {
    let RuleSelect {
        label,
        json_name,
        get_value,
        set_value,
    } = select;
    let options: Vec<_> = options
        .map(|(name, title)| (name.to_owned(), title.to_owned()))
        .collect();
    let value = Signal::derive(move || rule.with(get_value).to_owned());
    let on_select = Callback::new(move |name: String| rule.update(|rule| set_value(rule, &name)));
    view! {
        <label class="stacked" title=json_name>
            {label}
            <SelectInput label options value on_select />
        </label>
    }
    .into_any()
}
