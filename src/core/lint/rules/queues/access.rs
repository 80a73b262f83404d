//! Rules for ACLs that have no effect or deny everyone, and for auto-creation that cannot work.

use super::{DiagnosticDetails, LintRule, QueueLintContext, RULE_APPLIES};
use crate::base::display::format_list;
use crate::config::configuration::FileId;
use crate::config::keys::Key;
use crate::config::queue_tree::QueueId;
use crate::edit::Command;
use crate::model::diagnostic::DiagnosticCode;
use crate::model::settings::{ACL_KEYS, AclScope, CapacityValue, QueueState};

pub(super) const RULES: &[LintRule] = &[
    LintRule {
        code: DiagnosticCode::AclsOff,
        may_apply: |context| context.is_default_partition() && are_acls_disabled(context),
        applies: |context| context.is_root() && has_restricted_queue(context),
        build_details: report_disabled_acls,
    },
    LintRule {
        code: DiagnosticCode::AclDefeated,
        may_apply: |context| context.is_default_partition() && !are_acls_disabled(context),
        applies: |context| {
            list_wildcard_acl_keys(context).next().is_some() && has_restricted_queue(context)
        },
        build_details: report_wildcard_acl,
    },
    LintRule {
        code: DiagnosticCode::NobodyCanSubmit,
        may_apply: |context| {
            context.is_default_partition()
                && !are_acls_disabled(context)
                && !has_nonempty_acl(context, QueueId::ROOT)
        },
        applies: is_inaccessible_leaf,
        build_details: report_inaccessible_leaf,
    },
    LintRule {
        code: DiagnosticCode::CreatesNothing,
        may_apply: |context| {
            context.is_default_partition()
                && context.settings.is_legacy_mode()
                && context.settings.version.has_weights_and_vectors()
        },
        applies: is_auto_creation_blocked,
        build_details: report_blocked_auto_creation,
    },
];

/// False if yarn-site.xml is not open, because `yarn.acl.enable` is then unknown.
fn are_acls_disabled(context: &QueueLintContext) -> bool {
    let configuration = context.configuration;
    configuration.is_open(FileId::SITE) && !configuration.is_enabled(Key::AclsEnabled)
}

fn report_disabled_acls(context: &QueueLintContext) -> DiagnosticDetails {
    let name = Key::AclsEnabled.to_global_name();
    let message = format!(
        "{name} is false, so everyone may submit regardless of the ACLs of {}.",
        format_restricted_queues(context)
    );
    let command = Command::set_property(name.as_str(), "true");
    DiagnosticDetails::new(message, name).with_fix("Enable ACLs", [command])
}

fn report_wildcard_acl(context: &QueueLintContext) -> DiagnosticDetails {
    let key = list_wildcard_acl_keys(context).next().expect(RULE_APPLIES);
    let operation = if key == Key::AclSubmitApplications {
        "submit"
    } else {
        "administer, which includes submitting"
    };
    let is_set = context
        .configuration
        .get_raw_value(&context.format_key(key))
        .is_some();
    let default_note = if is_set { "" } else { ", by default" };
    let cause = format!(
        "lets everyone {operation}{default_note}. ACLs are additive, so those of {} restrict \
         nobody",
        format_restricted_queues(context)
    );
    // An ACL of one space allows nobody.
    let commands = list_wildcard_acl_keys(context)
        .map(|key| context.build_set_command(key, " "))
        .chain(build_wildcard_acl_commands(context));
    context
        .build_diagnostic_details(key, &cause)
        .with_fix("Remove the wildcard", commands)
}

/// Sets the submit ACL to `*` on the topmost queues without a restricted subtree, so that they stay
/// accessible when their ancestor loses its wildcard.
fn build_wildcard_acl_commands(context: &QueueLintContext) -> Vec<Command> {
    let mut commands = Vec::new();
    let mut stack = vec![context.id];
    while let Some(parent) = stack.pop()
        && !is_submit_acl_restricted(context, parent)
    {
        for id in context.tree.iter_children(parent) {
            if get_submit_scope(context, id).is_some() {
                continue;
            }
            let child = context.with_queue(id);
            if has_restricted_queue(&child) {
                stack.push(id);
            } else {
                commands.push(child.build_set_command(Key::AclSubmitApplications, "*"));
            }
        }
    }
    commands
}

fn is_inaccessible_leaf(context: &QueueLintContext) -> bool {
    let QueueLintContext { tree, id, .. } = *context;
    tree[id].is_leaf()
        && context.settings.resolve_state(id) == QueueState::Running
        && !tree
            .iter_ancestors(id)
            .any(|id| has_nonempty_acl(context, id))
}

fn report_inaccessible_leaf(context: &QueueLintContext) -> DiagnosticDetails {
    let key = Key::AclSubmitApplications;
    let cause =
        "accepts no user: its submit and administer ACLs and those of its ancestors are all empty";
    let command = context.build_set_command(key, "*");
    context
        .build_diagnostic_details(key, cause)
        .with_fix("Let everyone submit", [command])
}

fn is_auto_creation_blocked(context: &QueueLintContext) -> bool {
    context.tree[context.id].has_flexible_auto_creation
        && context
            .settings
            .find_auto_creation_blocker(context.id)
            .is_some()
}

fn report_blocked_auto_creation(context: &QueueLintContext) -> DiagnosticDetails {
    let command = Command::Convert {
        queue: context.queue_path().into(),
        capacity_mode: CapacityValue::WEIGHT,
    };
    let cause = "cannot auto-create queues: in legacy queue mode, its children must have weights";
    context
        .build_diagnostic_details(Key::AutoQueueCreationV2, cause)
        .with_fix("Convert them to weights", [command])
}

/// The queue's own ACL keys that allow everyone. Those of root default to `*`.
fn list_wildcard_acl_keys(context: &QueueLintContext) -> impl Iterator<Item = Key> {
    let default_scope = context.is_root().then_some(AclScope::Everyone);
    ACL_KEYS
        .into_iter()
        .zip(context.settings.queues[context.id].acls)
        .filter(move |(_, scope)| scope.or(default_scope) == Some(AclScope::Everyone))
        .map(|(key, _)| key)
}

/// Whether one of the queue's own ACLs allows anyone. Those of root default to `*`.
fn has_nonempty_acl(context: &QueueLintContext, id: QueueId) -> bool {
    context.settings.queues[id]
        .acls
        .iter()
        .any(|scope| match scope {
            Some(scope) => *scope != AclScope::Nobody,
            None => id == QueueId::ROOT,
        })
}

fn get_submit_scope(context: &QueueLintContext, id: QueueId) -> Option<AclScope> {
    let [submit_scope, _] = context.settings.queues[id].acls;
    submit_scope
}

/// Whether the submit ACL of `id` lists specific users or groups.
fn is_submit_acl_restricted(context: &QueueLintContext, id: QueueId) -> bool {
    get_submit_scope(context, id) == Some(AclScope::Restricted)
}

/// The restricted queues in the subtree of `context.id`.
fn list_restricted_queues(context: &QueueLintContext) -> impl Iterator<Item = QueueId> {
    context
        .tree
        .get_subtree_ids(context.id)
        .filter(|&id| is_submit_acl_restricted(context, id))
}

fn has_restricted_queue(context: &QueueLintContext) -> bool {
    list_restricted_queues(context).next().is_some()
}

fn format_restricted_queues(context: &QueueLintContext) -> String {
    format_list(list_restricted_queues(context).map(|id| context.tree[id].path.as_str()))
}
