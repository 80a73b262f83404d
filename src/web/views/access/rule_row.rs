//! One row of the placement rule table, with the rule's result for the tested submission.

use std::sync::Arc;

use headroom_core::edit::{Command, RuleEdit};
use headroom_core::model::diagnostic::{DiagnosticCode, Severity};
use headroom_core::model::location::FieldTarget;
use headroom_core::model::placement_rules::{
    PlacementPolicy, PlacementRule, PlacementRuleEntry, PlacementRules, RuleType,
};
use headroom_core::scheduler::admission::AdmissionStepOutcome;
use leptos::prelude::*;

use super::{AdmissionMemo, render_step_summary};
use crate::components::{DropdownMenu, Icon, MenuItem, render_breakable_text};
use crate::state::Workspace;
use crate::views::fields::register_focus_target;
use crate::views::status::Status;

/// The state that all rows share.
#[derive(Clone, Copy)]
pub struct RuleTableContext {
    pub workspace: Workspace,
    pub test_result: AdmissionMemo,
    pub rules: Memo<Arc<PlacementRules>>,
    /// The code and the cause of each rule's problem, by rule index.
    pub problems: Memo<Vec<Option<(DiagnosticCode, String)>>>,
    /// `Some` while the rule dialog is open. The inner index is `None` for a new rule.
    pub edited_rule: RwSignal<Option<Option<usize>>>,
}

#[derive(Clone, PartialEq)]
struct RuleRowData {
    entry: PlacementRuleEntry,
    problem: Option<(DiagnosticCode, String)>,
}

/// The text of a rule's cells.
struct RuleCellTexts {
    /// `None` if the rule matches every application.
    rule_type: Option<&'static str>,
    matches: String,
    target: String,
    /// Whether `target` is a queue path or source text, rather than a description.
    is_target_code: bool,
    fallback: &'static str,
}

pub fn render_rule_row(table: RuleTableContext, index: usize) -> AnyView {
    let RuleTableContext {
        workspace,
        test_result,
        rules,
        problems,
        edited_rule,
    } = table;
    let has_fallbacks = workspace.derive_memo(|session| session.version().has_mapping_rules());
    let row_data = Memo::new(move |_| {
        let problem = problems.read().get(index).cloned().flatten();
        let entry = rules.read().entries.get(index)?.clone();
        Some(RuleRowData { entry, problem })
    });
    let step = Memo::new(move |_| {
        Some(
            test_result
                .read()
                .as_ref()?
                .summarize_rule(&rules.read(), index),
        )
    });
    register_focus_target(
        FieldTarget::Rule(index).format_control_id(),
        format!(".rules [data-index='{index}'] .rule-number"),
    );
    let is_matched = move || matches!(&*step.read(), Some(step) if step.outcome == AdmissionStepOutcome::Accepted);
    let open_dialog = move || edited_rule.set(Some(Some(index)));
    let apply_edit = move |edit| {
        workspace.apply_command(&Command::EditRules(edit));
    };
    let move_rule = move |target_index: Option<usize>| {
        let rule_count = rules.read_untracked().entries.len();
        if let Some(to) = target_index
            && to < rule_count
        {
            apply_edit(RuleEdit::Move { from: index, to });
        }
    };
    let move_rule_up = move || move_rule(index.checked_sub(1));
    let move_rule_down = move || move_rule(Some(index + 1));
    let render_cells = move || Some(render_rule_cells(row_data.get()?, has_fallbacks.get()));
    let rule_number = index + 1;
    view! {
        <div class="rule" class:is-matched=is_matched>
            <button
                class="rule-number"
                title="Edit, or move with Alt+Up and Alt+Down"
                aria-label=format!("Edit rule {rule_number}")
                on:click=move |_| open_dialog()
            >
                {Icon::DragHandle.render_svg()}
                {rule_number}
            </button>
            {render_cells}
            <span class="rule-outcome">{move || step.get().map(render_step_summary)}</span>
            <DropdownMenu label=format!("Actions for rule {rule_number}")>
                <MenuItem title="Edit…" on_select=open_dialog />
                <MenuItem title="Move up" shortcut="Alt Up" on_select=move_rule_up />
                <MenuItem title="Move down" shortcut="Alt Down" on_select=move_rule_down />
                <MenuItem title="Remove" on_select=move || apply_edit(RuleEdit::Remove(index)) />
            </DropdownMenu>
        </div>
    }
    .into_any()
}

fn render_rule_cells(row: RuleRowData, has_fallbacks: bool) -> AnyView {
    let texts = match &row.entry.rule {
        Ok(rule) => describe_rule(rule, has_fallbacks),
        Err(_) => RuleCellTexts {
            rule_type: None,
            matches: "Invalid rule".into(),
            target: row.entry.text,
            is_target_code: true,
            fallback: "",
        },
    };
    let RuleCellTexts {
        rule_type,
        matches,
        target,
        is_target_code,
        fallback,
    } = texts;
    let problem = row.problem.map(|(code, cause)| {
        let status = match code.severity() {
            Severity::Error => Status::Error,
            _ => Status::Warning,
        };
        let message = status.render_message(format!("This rule {cause}."));
        view! { <p class="rule-problem">{message}</p> }
    });
    view! {
        <span>
            <span class="muted">{rule_type}</span>
            " "
            {render_breakable_text(matches)}
        </span>
        <span class:code=is_target_code>{render_breakable_text(target)}</span>
        <span class="rule-fallback">{fallback}</span>
        {problem}
    }
    .into_any()
}

fn describe_rule(rule: &PlacementRule, has_fallbacks: bool) -> RuleCellTexts {
    let target_description = match rule.policy {
        PlacementPolicy::Specified | PlacementPolicy::DefaultQueue | PlacementPolicy::Reject => {
            Some(rule.policy.title().to_owned())
        }
        PlacementPolicy::SetDefaultQueue => {
            let queue = rule.queue.as_deref().unwrap_or_default();
            Some(format!("Sets the default queue to {queue}"))
        }
        _ => None,
    };
    let matches = match &rule.matches {
        Some(name) => name,
        None if rule.rule_type == RuleType::User => "every user",
        None => "every application",
    };
    let fallback = if !has_fallbacks {
        "Requested queue"
    } else if rule.policy.has_target_queue() {
        rule.fallback.title()
    } else {
        ""
    };
    RuleCellTexts {
        rule_type: rule.matches.is_some().then(|| rule.rule_type.title()),
        matches: matches.into(),
        is_target_code: target_description.is_none(),
        target: target_description
            .unwrap_or_else(|| rule.build_target_pattern().unwrap_or_default()),
        fallback,
    }
}
