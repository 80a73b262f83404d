//! The ACLs from root down to one queue, with separate fields for users and groups.

use headroom_core::base::display::get_last_path_segment;
use headroom_core::config::configuration::FileId;
use headroom_core::config::keys::{Key, PropertyAddress};
use headroom_core::edit::Command;
use headroom_core::lint::problem::Problem;
use headroom_core::model::diagnostic::DiagnosticCode;
use headroom_core::model::settings::Acl;
use headroom_core::scheduler::admission::{
    AclDescription, AuthorizedPrincipals, QueueAcls, collect_path_acls, list_authorized_principals,
};
use headroom_core::session::query;
use leptos::prelude::*;

use super::{AdmissionMemo, format_result_heading, render_step_summary};
use crate::components::{TextField, TextInput, TitledSection, ToggleSwitch, render_breakable_text};
use crate::state::Workspace;
use crate::views::fields::{create_edit_handler, create_focus_ref, register_focus_target};
use crate::views::groups_note::render_groups_note;
use crate::views::queue_names::QUEUE_DATALIST_ID;
use crate::views::status::ProblemWarnings;

/// The identity of a table row. It omits the ACL values, so that an edit keeps the row's fields.
#[derive(Clone, PartialEq, Eq, Hash)]
struct AclRowKey {
    depth: usize,
    path: String,
    submit_property: String,
    administer_property: String,
}

/// The part of an ACL that a field edits.
#[derive(Clone, Copy, PartialEq)]
enum PrincipalType {
    Users,
    Groups,
}

#[derive(Clone, PartialEq)]
struct PrincipalsFieldState {
    text: String,
    /// Whether `text` differs from the opened file.
    is_changed: bool,
}

#[component]
pub fn AclSection(test_result: AdmissionMemo) -> impl IntoView {
    let workspace = Workspace::from_context();
    let requested_queue = workspace.view.acl_queue;
    let path = workspace.derive_memo(move |session| {
        let tree = session.analysis().tree();
        let requested_id = tree.find_queue_by_reference(&requested_queue.read());
        if let Some(id) = requested_id {
            return tree[id].path.to_string();
        }
        let placed_path = test_result.with(|result| result.as_ref()?.route.path.clone());
        placed_path.unwrap_or_else(|| workspace.selected_queue.get().to_string())
    });
    let is_unknown_queue = workspace.derive_memo(move |session| {
        let reference = requested_queue.read();
        let tree = session.analysis().tree();
        !reference.is_empty() && tree.find_queue_by_reference(&reference).is_none()
    });
    let path_acls = workspace.derive_memo(move |session| {
        let settings = &session.analysis().settings;
        collect_path_acls(session.configuration(), settings, &path.read())
    });
    let render_actions = move || {
        view! {
            <TextInput
                label="Queue"
                placeholder=path
                datalist_id=QUEUE_DATALIST_ID
                value=requested_queue
                on_input=move |text: String| requested_queue.set(text.trim().into())
            />
        }
    };
    let render_unknown_queue = move || {
        if !is_unknown_queue.get() {
            return None;
        }
        let message = format!(
            "The queue {} does not exist. These are the ACLs of {}.",
            requested_queue.get(),
            path.get(),
        );
        Some(view! {
            <p class="error" role="alert">
                {message}
            </p>
        })
    };
    let render_row = move |row| render_acl_row(test_result, path, path_acls, row);
    let submit_key = Key::AclSubmitApplications.name();
    let administer_key = Key::AclAdministerQueue.name();
    view! {
        <TitledSection
            title="ACLs"
            note="A match on the queue or an ancestor is enough. Queue admins can also submit"
            actions=render_actions
        >
            <ProblemWarnings filter=is_acl_problem />
            {render_unknown_queue}
            <div class="box acl-table">
                <table>
                    <thead>
                        <tr>
                            <th>"Queue"</th>
                            <th title=submit_key>"Submit: users"</th>
                            <th title=submit_key>"groups"</th>
                            <th title=administer_key>"Administer: users"</th>
                            <th title=administer_key>"groups"</th>
                            <td>{move || format_result_heading(workspace, test_result)}</td>
                        </tr>
                    </thead>
                    <tbody>
                        <For
                            each=move || list_acl_row_keys(&path_acls.read())
                            key=Clone::clone
                            children=render_row
                        />
                    </tbody>
                </table>
                <AclSummary path_acls />
            </div>
            <GlobalAclSettings />
        </TitledSection>
    }
}

#[component]
fn AclSummary(path_acls: Memo<Vec<QueueAcls>>) -> impl IntoView {
    type AclSelector = fn(&AuthorizedPrincipals) -> &[AclDescription];
    let principals = Workspace::from_context().derive_memo(move |session| {
        list_authorized_principals(session.configuration(), &path_acls.read())
    });
    let render_entry = move |title: &'static str, select_acls: AclSelector| {
        let format_entry = move || format_acls(select_acls(&principals.read()));
        view! {
            <div>
                <dt>{title}</dt>
                <dd>{move || render_breakable_text(format_entry())}</dd>
            </div>
        }
    };
    let submit_entry = render_entry("Submit ACLs allow", |principals| &principals.submit);
    let administer_entry = render_entry("Admin ACLs allow", |principals| &principals.administer);
    view! { <dl class="description-list">{submit_entry} {administer_entry}</dl> }
}

/// `yarn.acl.enable` and `yarn.admin.acl`, from yarn-site.xml.
#[component]
fn GlobalAclSettings() -> impl IntoView {
    let workspace = Workspace::from_context();
    let is_on =
        workspace.derive_memo(|session| session.configuration().is_enabled(Key::AclsEnabled));
    let note = workspace.derive_memo(move |session| {
        if is_on.get() {
            ""
        } else if session.configuration().is_open(FileId::SITE) {
            "While ACLs are disabled, any user can submit to any queue."
        } else {
            "Assumed to be disabled, because yarn-site.xml is not open."
        }
    });
    register_focus_target(
        Key::AclsEnabled.to_global_name(),
        ".acl-settings .toggle".into(),
    );
    let on_toggle = Callback::new(move |is_on: bool| {
        let name = Key::AclsEnabled.to_global_name();
        workspace.apply_command(&Command::set_property(name, is_on.to_string()));
    });
    let admin_fields = [PrincipalType::Users, PrincipalType::Groups].map(|principal_type| {
        let name = Key::AdminAcl.to_global_name();
        render_principals_field(name, "administer the cluster", principal_type)
    });
    view! {
        <div class="acl-settings">
            <label class="inline" title=Key::AclsEnabled.name()>
                <ToggleSwitch label="Enable ACLs" is_on on_toggle />
                "Enable ACLs"
                <span class="note">{note}</span>
            </label>
            <span class="inline" title=Key::AdminAcl.name()>
                "Cluster administrators"
                {admin_fields}
            </span>
        </div>
    }
}

fn is_acl_problem(problem: &Problem) -> bool {
    matches!(
        problem.code,
        DiagnosticCode::AclDefeated | DiagnosticCode::AclsOff | DiagnosticCode::NobodyCanSubmit
    )
}

fn list_acl_row_keys(path_acls: &[QueueAcls]) -> Vec<AclRowKey> {
    let build_key = |(depth, acls): (usize, &QueueAcls)| AclRowKey {
        depth,
        path: acls.path.clone(),
        submit_property: acls.submit.name.clone(),
        administer_property: acls.administer.name.clone(),
    };
    path_acls.iter().enumerate().map(build_key).collect()
}

fn format_acls(acls: &[AclDescription]) -> String {
    if acls.is_empty() {
        return "nobody".into();
    }
    let descriptions: Vec<_> = acls
        .iter()
        .map(|acl| format!("{}, through {}", acl.members, acl.source))
        .collect();
    descriptions.join("; ")
}

fn render_acl_row(
    test_result: AdmissionMemo,
    displayed_path: Memo<String>,
    path_acls: Memo<Vec<QueueAcls>>,
    row: AclRowKey,
) -> AnyView {
    let AclRowKey {
        depth,
        path,
        submit_property,
        administer_property,
    } = row;
    let workspace = Workspace::from_context();
    let submission = workspace.view.submission;
    let step = workspace.derive_memo(move |session| {
        let acls_enabled = session.configuration().is_enabled(Key::AclsEnabled);
        Some(test_result.read().as_ref()?.summarize_acl(
            &submission.read(),
            &displayed_path.read(),
            &path_acls.read(),
            depth,
            acls_enabled,
        ))
    });
    let is_granted = move || {
        let grants_access = |acls: &QueueAcls| acls.find_grant(&submission.read()).is_some();
        test_result.read().is_some() && path_acls.read().get(depth).is_some_and(grants_access)
    };
    let render_cell = |title: &'static str, name: &str, verb: &str, principal_type| {
        let field = render_principals_field(name.into(), &format!("{verb} {path}"), principal_type);
        view! { <td data-title=title>{field}</td> }
    };
    let cells = vec![
        render_cell(
            "Submit: users",
            &submit_property,
            "submit to",
            PrincipalType::Users,
        ),
        render_cell(
            "Submit: groups",
            &submit_property,
            "submit to",
            PrincipalType::Groups,
        ),
        render_cell(
            "Administer: users",
            &administer_property,
            "administer",
            PrincipalType::Users,
        ),
        render_cell(
            "Administer: groups",
            &administer_property,
            "administer",
            PrincipalType::Groups,
        ),
    ];
    let is_template = PropertyAddress::parse(&submit_property).queue_path != path;
    let template_tag = is_template.then(|| {
        let title = "Applies only to the application that auto-creates the queue";
        view! {
            <span class="tag" title=title>
                "template"
            </span>
        }
    });
    view! {
        <tr class:is-matched=is_granted>
            <th scope="row" style=format!("--depth:{depth}") title=path.clone()>
                {render_breakable_text(get_last_path_segment(&path))}
                {template_tag}
            </th>
            {cells}
            <td>{move || step.get().map(render_step_summary)}</td>
        </tr>
    }
    .into_any()
}

/// `name` is the full name of the ACL's property. `operation` is what the ACL allows.
fn render_principals_field(
    name: String,
    operation: &str,
    principal_type: PrincipalType,
) -> AnyView {
    let workspace = Workspace::from_context();
    let is_groups = principal_type == PrincipalType::Groups;
    let node_ref = if is_groups {
        NodeRef::new()
    } else {
        create_focus_ref(name.clone())
    };
    let name = StoredValue::new(name);
    let field_state = workspace.derive_memo(move |session| {
        let format_principals = |configuration| {
            let acl = Acl::from_property(configuration, &name.read_value());
            let principals = if is_groups { acl.groups } else { acl.users };
            principals.join(", ")
        };
        let text = format_principals(session.configuration());
        let is_changed = text != format_principals(session.get_or_build_opened_configuration());
        PrincipalsFieldState { text, is_changed }
    });
    let on_edit = create_edit_handler(move |text| {
        Ok(workspace.with_untracked(|session| {
            query::parse_acl_input(session, &name.read_value(), is_groups, text)
        }))
    });
    // Only edited text gets the note: a group name in the opened file is not a typo.
    let edited_groups = Signal::derive(move || {
        if is_groups && field_state.read().is_changed {
            field_state.get().text
        } else {
            String::new()
        }
    });
    let subject = if is_groups { "Groups" } else { "Users" };
    let placeholder = if is_groups { "no groups" } else { "no users" };
    view! {
        <TextField
            label=format!("{subject} who may {operation}")
            placeholder
            value=Signal::derive(move || field_state.get().text)
            is_changed=Signal::derive(move || field_state.read().is_changed)
            on_edit
            node_ref
            allows_empty=true
        />
        {render_groups_note(edited_groups)}
    }
    .into_any()
}
