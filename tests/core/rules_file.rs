//! Placement rules in the file that `mapping-rule-json-file` names.

use headroom_core::edit::{Command, RuleEdit};
use headroom_core::format::ExportFormat;
use headroom_core::model::assumption::StartOutcome;
use headroom_core::rollout::RolloutPlan;
use headroom_core::scheduler::admission::Submission;
use headroom_core::session::{Baseline, Session, query};

use crate::support::*;

const FILE_KEYS: &str =
    "mapping-rule-format = json \n mapping-rule-json-file = /etc/yarn/rules.json";
const RULES: &str = "\u{feff}{\r\n \"note\": \"<${kept}> & more\",\r\n \"rules\": [\r\n  {\"type\": \"user\", \"matches\": \"ana\", \"policy\": \"custom\", \"customPlacement\": \"root.a\"}\r\n ]\r\n}\r\n";

fn open_session_with_rules(lines: &str, rules: &str) -> Session {
    let scheduler = build_configuration_xml(&format!("{TWO_QUEUES} \n {lines}"));
    open_files(&[
        ("capacity-scheduler.xml", &scheduler),
        ("rules.json", rules),
        ("cluster.json", ONE_NODE),
    ])
}

fn resolve_test_user_queue(session: &Session) -> String {
    let submission = Submission {
        user: "ana".into(),
        ..Submission::default()
    };
    query::evaluate_submission(session, &submission).format_summary()
}

fn read_saved_rules(session: &Session) -> Option<String> {
    let file = query::list_files_to_save(session)
        .into_iter()
        .find(|file| file.name == "rules.json")?;
    Some(String::from_utf8(query::serialize_file(session, &file).unwrap()).unwrap())
}

#[test]
fn rule_for_missing_queue_fails_startup() {
    let session = open_session_with_rules(FILE_KEYS, &RULES.replace("root.a", "root.gone"));
    let problem = &query::list_problems(&session, 1)[0];
    assert_eq!(problem.code.name(), "mapping-target");
    assert_eq!(problem.file.as_deref(), Some("rules.json"));
    assert!(!session.analysis().can_start());
}

#[test]
fn unresolved_rules_file_is_an_assumption() {
    let session = open_session(&format!("{TWO_QUEUES} \n {FILE_KEYS}"));
    assert_eq!(list_problem_codes(&session), ["unresolved-rules-file"]);
    assert_eq!(
        session.analysis().compute_start_outcome(),
        StartOutcome::StartsWithAssumptions
    );
}

#[test]
fn rules_file_places_applications_unless_inline_rules_are_set() {
    let session = open_session_with_rules(FILE_KEYS, RULES);
    assert_eq!(resolve_test_user_queue(&session), "root.a");
    assert_eq!(list_problem_codes(&session), [""; 0]);
    let session = open_session_with_rules(
        &format!("{FILE_KEYS} \n mapping-rule-json = {{\"rules\": []}}"),
        RULES,
    );
    assert_eq!(resolve_test_user_queue(&session), "rejected");
    assert_eq!(list_problem_codes(&session), ["unread-rules"]);
}

#[test]
fn rename_changes_only_queue_name_in_rules_file() {
    let mut session = open_session_with_rules(FILE_KEYS, RULES);
    let notes = session
        .apply_command(&build_rename_command("root.a", "etl"))
        .unwrap();
    assert_eq!(notes, ["rules.json now has root.etl where it had root.a."]);
    let expected = RULES.replace("root.a", "root.etl");
    assert_eq!(read_saved_rules(&session).unwrap(), expected);
    assert_eq!(
        read_saved_rules(&reload_session(&session)).unwrap(),
        expected
    );
    assert_eq!(resolve_test_user_queue(&session), "root.etl");
    session.undo();
    assert_eq!(read_saved_rules(&session), None);
}

#[test]
fn restore_queue_restores_placement_rules() {
    let mut session = open_session_with_rules(FILE_KEYS, RULES);
    session
        .apply_command(&build_remove_command("root.a"))
        .unwrap();
    assert!(!read_saved_rules(&session).unwrap().contains("root.a"));
    session
        .apply_command(&build_restore_command("root.a"))
        .unwrap();
    assert_eq!(read_saved_rules(&session), None);
}

#[test]
fn rule_edit_is_written_to_rules_file() {
    let mut session = open_session_with_rules(FILE_KEYS, RULES);
    session
        .apply_command(&Command::EditRules(RuleEdit::Remove(0)))
        .unwrap();
    let rules = read_saved_rules(&session).unwrap();
    assert!(
        rules.contains("<${kept}> & more") && !rules.contains("ana"),
        "{rules}"
    );
    assert_eq!(get_property_value(&session, "mapping-rule-json"), None);
}

#[test]
fn rollout_installs_the_rules_file_at_its_path() {
    let mut session = open_session_with_rules(FILE_KEYS, RULES);
    session.set_baseline(Baseline::OpenedFiles);
    session
        .apply_command(&build_rename_command("root.a", "etl"))
        .unwrap();
    let plan = query::build_plan(&session).unwrap();
    let step = plan.steps.last().unwrap();
    let file = step
        .files
        .iter()
        .find(|file| file.name.ends_with("rules.json"))
        .unwrap();
    assert_eq!(file.bytes, RULES.replace("root.a", "root.etl").as_bytes());
    assert!(
        step.commands
            .iter()
            .any(|command| command.contains("\"$host\":/etc/yarn/rules.json")),
        "{step:?}"
    );
    assert_eq!(plan.restart_reasons, [""; 0]);
}

#[test]
fn rollout_installs_an_unchanged_rules_file_at_a_new_path() {
    let mut session = open_session_with_rules(FILE_KEYS, RULES);
    session.set_baseline(Baseline::OpenedFiles);
    set_property(&mut session, "mapping-rule-json-file", "/opt/rules.json");
    let commands = query::build_plan(&session).unwrap().steps[0]
        .commands
        .join("\n");
    assert!(
        commands.contains("refresh-1-rules.json \"$host\":/opt/rules.json"),
        "{commands}"
    );
    assert!(RolloutPlan::is_step_file("refresh-1-rules.json"));
}

#[test]
fn rollout_omits_copy_command_for_relative_rules_path() {
    let mut session = open_session_with_rules(&FILE_KEYS.replace("/etc/yarn", "conf"), RULES);
    session.set_baseline(Baseline::OpenedFiles);
    session
        .apply_command(&Command::EditRules(RuleEdit::Remove(0)))
        .unwrap();
    let step = query::build_plan(&session).unwrap().steps[0].clone();
    assert!(
        step.detail
            .contains("copy refresh-1-rules.json to conf/rules.json"),
        "{step:?}"
    );
    assert!(
        step.commands
            .iter()
            .all(|command| !command.contains("rules.json")),
        "{step:?}"
    );
}

#[test]
fn export_warns_about_omitted_rules_file() {
    let has_warning = |session: &Session, export_format| {
        query::export_configuration(session, export_format, 0)
            .unwrap()
            .warnings
            .join("\n")
            .contains("omits /etc/yarn/rules.json")
    };
    for export_format in ExportFormat::ALL {
        assert!(
            has_warning(&open_session_with_rules(FILE_KEYS, RULES), export_format),
            "{export_format:?}"
        );
    }
    assert!(has_warning(
        &open_session(&format!("{TWO_QUEUES} \n {FILE_KEYS}")),
        ExportFormat::Xml
    ));
    assert!(!has_warning(
        &open_session_with_rules(&FILE_KEYS.replace("= json", "= legacy"), RULES),
        ExportFormat::Xml
    ));
}
