//! Application placement, edits of placement rules and ACLs, and their warnings.

use headroom_core::config::keys::qualify_property_name;
use headroom_core::edit::{Command, RuleEdit};
use headroom_core::model::placement_rules::{PlacementRule, RuleType};
use headroom_core::scheduler::admission::{AutoCreationPreview, RejectionReason, Submission};
use headroom_core::session::{Session, query};

use crate::support::*;

const ACLS_ENABLED: &str = "yarn.acl.enable = true";
const RESTRICTED_ROOT_ACLS: &str =
    "root.acl_submit_applications = nobody \n root.acl_administer_queue = nobody";

fn open_session_with_acls(lines: &str) -> Session {
    open_session_with_site(&format!("{TWO_QUEUES}\n{lines}"), ACLS_ENABLED)
}

fn build_submission(user: &str, group: &str, queue: &str) -> Submission {
    Submission {
        user: user.into(),
        groups: vec![group.into()],
        queue: queue.into(),
        ..Submission::default()
    }
}

fn resolve_placement(
    session: &Session,
    user: &str,
    group: &str,
    queue: &str,
) -> Result<String, RejectionReason> {
    query::evaluate_submission(session, &build_submission(user, group, queue))
        .as_result()
        .map(Into::into)
}

fn format_mapping_properties(mappings: &str) -> String {
    format!("{TWO_QUEUES} \n queue-mappings = {mappings}")
}

#[test]
fn first_matching_mapping_determines_queue() {
    let session = open_session_with_acls("queue-mappings = g:staff:a,u:etl:b");
    assert_eq!(
        resolve_placement(&session, "etl", "staff", ""),
        Ok("root.a".into())
    );
    assert_eq!(
        resolve_placement(&session, "etl", "etl", ""),
        Ok("root.b".into())
    );
    assert_eq!(
        resolve_placement(&session, "etl", "staff", "b"),
        Ok("root.b".into())
    );
}

#[test]
fn rule_edits_preserve_separators() {
    let check_rule_edit = |before, edit, after| {
        check_edit(
            &format_mapping_properties(before),
            Command::EditRules(edit),
            &format_mapping_properties(after),
        )
    };
    let rule = PlacementRule::from_mapping(RuleType::Group, Some("ops"), "b");
    check_rule_edit(
        "u:x:a, u:y:b",
        RuleEdit::Add(rule.clone()),
        "u:x:a, u:y:b, g:ops:b",
    );
    check_rule_edit(
        "u:x:a, u:y:b,u:z:a",
        RuleEdit::Move { from: 2, to: 0 },
        "u:z:a, u:x:a,u:y:b",
    );
    check_rule_edit("u:x:a, u:y:b", RuleEdit::Replace(0, rule), "g:ops:b, u:y:b");
    check_rule_edit(
        "u:x:a, u:%user:b",
        RuleEdit::Add(PlacementRule::from_mapping(RuleType::User, Some("y"), "a")),
        "u:x:a, u:y:a, u:%user:b",
    );
    check_rule_edit("u:x:a, u:y:b", RuleEdit::Remove(0), "u:y:b");
}

#[test]
fn mapping_name_with_separator_is_rejected() {
    let rule = PlacementRule::from_mapping(RuleType::User, Some("x,u:y"), "a");
    assert!(
        capture_rejection_message(
            open_session_with_acls(""),
            Command::EditRules(RuleEdit::Add(rule))
        )
        .contains("comma or a colon")
    );
}

#[test]
fn json_conversion_of_mappings_preserves_placement() {
    let mappings =
        "u:etl:root.b,g:ops:b,u:*:b,u:%user:%user,u:%user:%primary_group,u:%user:%secondary_group";
    for is_override_enabled in [true, false] {
        let lines = format!(
            "queue-mappings = {mappings} \n \
            queue-mappings-override.enable = {is_override_enabled}"
        );
        let before = open_session_with_acls(&lines);
        let mut after = open_session_with_acls(&lines);
        after
            .apply_command(&Command::EditRules(RuleEdit::ConvertToJson))
            .unwrap();
        assert_eq!(
            get_property_value(&after, "mapping-rule-format"),
            Some("json".into())
        );
        assert_eq!(get_property_value(&after, "queue-mappings"), None);
        for user in ["etl", "a", "other"] {
            for (group, queue) in [
                ("ops", ""),
                ("a", ""),
                ("none", ""),
                ("none", "b"),
                ("ops", "missing"),
            ] {
                assert_eq!(
                    resolve_placement(&after, user, group, queue),
                    resolve_placement(&before, user, group, queue)
                );
            }
        }
    }
}

#[test]
fn group_only_and_empty_acls_are_written_with_leading_space() {
    let mut session = open_session_with_acls(RESTRICTED_ROOT_ACLS);
    let name = qualify_property_name("root.a.acl_submit_applications");
    let command = query::parse_acl_input(&session, &name, true, "Domain Users, staff");
    session.apply_command(&command).unwrap();
    assert!(serialize_saved_file(&session).contains("<value> Domain Users,staff</value>"));
    assert_eq!(
        resolve_placement(&session, "etl", "staff", "a"),
        Ok("root.a".into())
    );
    assert!(resolve_placement(&session, "staff", "etl", "a").is_err());

    let command = query::parse_acl_input(
        &session,
        &qualify_property_name("root.acl_administer_queue"),
        false,
        "",
    );
    session.apply_command(&command).unwrap();
    assert_eq!(
        get_property_value(&session, "root.acl_administer_queue").as_deref(),
        Some(" ")
    );
}

#[test]
fn placement_test_reports_result_before_edit() {
    let mut session = open_session_with_acls("queue-mappings = u:etl:a");
    let test = build_submission("etl", "etl", "");
    let get_baseline_outcome = |session: &Session| {
        let current = query::evaluate_submission(session, &test);
        query::evaluate_baseline_submission(session, &test, &current)
            .map(|admission| admission.outcome)
    };
    set_property(&mut session, "root.a.priority", "1");
    assert_eq!(get_baseline_outcome(&session), None);
    set_property(&mut session, "queue-mappings", "u:etl:b");
    assert_eq!(get_baseline_outcome(&session), Some(Ok("root.a".into())));
}

#[test]
fn ineffective_rule_or_acl_emits_single_warning() {
    let rule = r#"{"type": "user", "matches": "*", "policy": "defaultQueue"}"#;
    for (code, lines) in [
        (
            "rule-never-fires",
            "queue-mappings = u:%user:a,u:etl:b".into(),
        ),
        (
            "rule-target",
            format!("mapping-rule-format = json \n mapping-rule-json = {{\"rules\": [{rule}]}}"),
        ),
        (
            "acl-defeated",
            "root.a.acl_submit_applications = etl".into(),
        ),
    ] {
        assert_eq!(
            list_problem_codes(&open_session_with_acls(&lines)),
            [code],
            "{lines}"
        );
    }
    let acls =
        format!("{TWO_QUEUES} \n {RESTRICTED_ROOT_ACLS} \n root.a.acl_submit_applications = etl");
    assert_eq!(
        list_problem_codes(&open_session_with_site(&acls, "")),
        ["acls-off"]
    );
    assert!(list_problem_codes(&open_session_with_site(&acls, ACLS_ENABLED)).is_empty());
}

#[test]
fn auto_created_queue_preview_applies_template_weights() {
    let session = open_session(
        "root.queues = a \n root.a.capacity = 1w \n root.auto-queue-creation-v2.enabled = true
         root.auto-queue-creation-v2.leaf-template.capacity = 2w",
    );
    let preview = AutoCreationPreview::new(
        session.configuration(),
        session.analysis(),
        [("root", 2)].into_iter(),
    );
    let tree = preview.analysis.tree();
    let guarantees: Vec<_> = tree
        .ids()
        .filter_map(|id| {
            preview
                .analysis
                .get_effective_min(&tree[id].path, "", "memory-mb")
        })
        .collect();
    assert_eq!(guarantees, [102_400, 20_480, 40_960, 40_960]);
    assert_eq!(get_min_memory(&session, "root.a"), 102_400);
    assert_eq!(preview.failures.len(), 0);
}
