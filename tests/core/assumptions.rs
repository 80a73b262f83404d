//! Unknown variables, classes and files: their warnings, their effect on the start outcome, and
//! supplying their values.

use headroom_core::HadoopVersion;
use headroom_core::config::configuration::ProcessEnvironment;
use headroom_core::config::xml::SourceFile;
use headroom_core::edit::Command;
use headroom_core::model::assumption::StartOutcome;
use headroom_core::model::assumption::StartOutcome::{DoesNotStart, Starts, StartsWithAssumptions};
use headroom_core::session::{Baseline, DraftMetadata, InputFiles, Session, StoredDraft, query};

use crate::support::*;

const XINCLUDE: &str = r#"<xi:include xmlns:xi="http://www.w3.org/2001/XInclude""#;

fn open_two_queue_session(lines: &str) -> Session {
    open_session(&format!("{TWO_QUEUES} \n {lines}"))
}

fn open_session_with_capacity(capacity: &str) -> Session {
    open_session(&format!(
        "root.queues = a,b \n root.a.capacity = {capacity} \n root.b.capacity = 30"
    ))
}

fn add_include(text: &str, href: &str) -> String {
    text.replace(
        "</configuration>",
        &format!("{XINCLUDE} href=\"{href}\"/></configuration>"),
    )
}

fn update_environment(session: &mut Session, edit: impl FnOnce(&mut ProcessEnvironment)) {
    let mut environment = session.configuration().environment().clone();
    edit(&mut environment);
    session
        .apply_command(&Command::SetEnvironment(environment))
        .unwrap();
}

fn set_environment_variable(session: &mut Session, name: &str, value: &str) {
    update_environment(session, |environment| {
        environment.variables.insert(name.into(), value.into());
    });
}

#[track_caller]
fn check_start_outcome(session: &Session, expected_outcome: StartOutcome, expected_codes: &[&str]) {
    assert_eq!(session.analysis().compute_start_outcome(), expected_outcome);
    assert_eq!(list_problem_codes(session), expected_codes);
}

#[test]
fn variable_expands_to_yarn_default() {
    let session = open_two_queue_session(
        "root.a.maximum-allocation-mb = ${yarn.scheduler.maximum-allocation-mb}",
    );
    check_start_outcome(&session, Starts, &[]);
    assert_eq!(
        get_property_value(&session, "root.a.maximum-allocation-mb").unwrap(),
        "8192"
    );
}

#[test]
fn unknown_environment_variable_is_assumed_until_supplied() {
    let mut session = open_session_with_capacity("${env.SHARE_A}");
    check_start_outcome(&session, StartsWithAssumptions, &["unresolved-variable"]);
    assert_eq!(
        session.analysis().describe_unknown_inputs(),
        "the environment variable SHARE_A"
    );
    let error = query::create_simulation(&session).err().unwrap();
    assert!(error.to_message().contains("SHARE_A"));

    set_environment_variable(&mut session, "SHARE_A", "70");
    check_start_outcome(&session, Starts, &[]);
    assert_eq!(get_min_memory(&session, "root.a"), 71_679);
    set_environment_variable(&mut session, "SHARE_A", "60");
    check_start_outcome(&session, DoesNotStart, &["children-sum"]);
    session.undo();
    assert_eq!(get_min_memory(&reload_session(&session), "root.a"), 71_679);
    assert!(!session.is_changed());
}

#[test]
fn environment_variable_defaults_match_hadoop() {
    for (reference, supplied, expected) in [
        ("${env.X:-d}", None, "d"),
        ("${env.X:-d}", Some(""), "d"),
        ("${env.X:-d}", Some("v"), "v"),
        ("${env.X-d}", None, "d"),
        ("${env.X-d}", Some(""), ""),
        ("${env.X-a:-b}", None, "a:-b"),
    ] {
        let mut session =
            open_two_queue_session(&format!("root.a.acl_administer_queue = {reference}"));
        if let Some(text) = supplied {
            set_environment_variable(&mut session, "X", text);
        }
        assert_eq!(
            get_property_value(&session, "root.a.acl_administer_queue").unwrap(),
            expected,
            "{reference}"
        );
        assert_eq!(
            session.analysis().compute_start_outcome() == Starts,
            supplied.is_some(),
            "{reference}"
        );
    }
}

#[test]
fn error_under_default_of_unknown_variable_is_unconfirmed() {
    let mut session = open_session_with_capacity("${env.SHARE_A:-60}");
    check_start_outcome(
        &session,
        StartsWithAssumptions,
        &["unconfirmed-error", "unresolved-variable"],
    );
    update_environment(&mut session, |environment| environment.is_complete = true);
    check_start_outcome(&session, DoesNotStart, &["children-sum"]);
}

#[test]
fn error_independent_of_assumptions_is_confirmed() {
    let session =
        open_two_queue_session("root.a.acl_administer_queue = ${team} \n root.b.capacity = 40");
    assert_eq!(session.analysis().compute_start_outcome(), DoesNotStart);
    assert_eq!(list_problem_codes(&session)[0], "children-sum");
    let session = open_two_queue_session("root.a.capacity = ${env.A:-70} \n root.b.state = PAUSED");
    assert_eq!(session.analysis().compute_start_outcome(), DoesNotStart);
}

#[test]
fn variable_edit_updates_assumptions() {
    let mut session = open_session(TWO_QUEUES);
    set_property(&mut session, "root.a.capacity", "${share}");
    check_start_outcome(&session, StartsWithAssumptions, &["unresolved-variable"]);
    set_property(&mut session, "root.a.capacity", "60");
    check_start_outcome(&session, DoesNotStart, &["children-sum"]);
}

#[test]
fn system_property_overrides_file_in_variables_only() {
    let mut session = open_session_with_site(
        "root.queues = a,b \n root.a.capacity = ${yarn.share} \n root.b.capacity = 30",
        "yarn.share = 10",
    );
    update_environment(&mut session, |environment| {
        environment
            .system_properties
            .insert("yarn.share".into(), "70".into());
        environment
            .system_properties
            .insert("yarn.scheduler.capacity.root.b.capacity".into(), "1".into());
    });
    assert_eq!(session.analysis().compute_start_outcome(), Starts);
    assert_eq!(get_min_memory(&session, "root.a"), 71_679);
}

#[test]
fn variable_in_unrelated_property_adds_no_assumption() {
    let session = open_session_with_site(
        TWO_QUEUES,
        "yarn.nodemanager.log-dirs = ${yarn.log.dir}/${env.USER}",
    );
    assert_eq!(session.analysis().compute_start_outcome(), Starts);
}

#[test]
fn custom_class_is_assumed_for_every_class_property() {
    for lines in [
        "resource-calculator = com.example.Custom",
        "root.a.ordering-policy = com.example.Custom",
        "root.ordering-policy = com.example.Custom",
        "root.a.auto-create-child-queue.enabled = true \n \
        root.a.auto-create-child-queue.management-policy = com.example.Custom",
        "multi-node-sorting.policy.names = p \n \
        multi-node-sorting.policy.p.class = com.example.Custom",
        "yarn.scheduler.queue-placement-rules = user-group,com.example.Custom",
        "yarn.resourcemanager.scheduler.class = com.example.Custom",
        "yarn.resourcemanager.scheduler.monitor.enable = true \n \
        yarn.resourcemanager.scheduler.monitor.policies = com.example.Custom",
        "yarn.resourcemanager.recovery.enabled = true \n \
        yarn.resourcemanager.store.class = com.example.Custom",
        "yarn.authorization-provider = com.example.Custom",
        "yarn.scheduler.configuration.store.class = memory \n \
        yarn.scheduler.configuration.mutation.acl-policy.class = com.example.Custom",
        "yarn.node-labels.enabled = true \n \
        yarn.node-labels.fs-store.impl.class = com.example.Custom",
    ] {
        let mut session = open_two_queue_session(lines);
        assert_eq!(
            session.analysis().compute_start_outcome(),
            StartsWithAssumptions,
            "{lines}"
        );
        assert_eq!(
            session.analysis().describe_unknown_inputs(),
            "the class com.example.Custom",
            "{lines}"
        );
        update_environment(&mut session, |environment| environment.is_complete = true);
        assert!(!session.analysis().can_start(), "{lines}");
        assert_eq!(list_problem_codes(&session)[0], "unknown-class", "{lines}");
        update_environment(&mut session, |environment| {
            environment.installed_classes = ["com.example.Custom".into()].into()
        });
        assert_eq!(
            session.analysis().compute_start_outcome(),
            Starts,
            "{lines}"
        );
        assert!(
            query::list_problems(&session, usize::MAX)
                .iter()
                .any(|problem| problem.code.name() == "custom-class"),
            "{lines}"
        );
    }
}

#[test]
fn custom_fair_scheduling_policy_is_assumed() {
    let allocations = "<allocations><queue name='a'><schedulingPolicy>com.example.Custom</schedulingPolicy></queue></allocations>";
    let mut session = open_files(&[("fair-scheduler.xml", allocations)]);
    assert_eq!(
        session.analysis().describe_unknown_inputs(),
        "the class com.example.Custom"
    );
    assert!(query::can_start_fair_scheduler(&session));
    update_environment(&mut session, |environment| environment.is_complete = true);
    assert!(!query::can_start_fair_scheduler(&session));
}

#[test]
fn misspelled_hadoop_class_is_an_error() {
    for class in [
        "DominantResourceCalculator",
        "org.apache.hadoop.yarn.util.resource.DominantResourceCalculater",
        "org.apache.hadoop.yarn.util.DominantResourceCalculator",
    ] {
        check_start_outcome(
            &open_two_queue_session(&format!("resource-calculator = {class}")),
            DoesNotStart,
            &["unknown-class"],
        );
    }
}

#[test]
fn unresolved_include_makes_errors_unconfirmed() {
    let mut session = open_xml(&add_include(
        &build_configuration_xml("root.queues = a,b \n root.a.capacity = 70"),
        "b.xml",
    ));
    check_start_outcome(
        &session,
        StartsWithAssumptions,
        &["unresolved-include", "unconfirmed-error"],
    );
    let included = build_configuration_xml("root.b.capacity = 30");
    let files = create_input_files(&[("b.xml", &included)]).unwrap();
    session.open_additional_files(files).unwrap();
    check_start_outcome(&session, Starts, &[]);
}

#[test]
fn unresolved_yarn_site_include_does_not_suppress_queue_errors() {
    let scheduler = build_configuration_xml("root.queues = a,b \n root.a.capacity = 70");
    let site = add_include(&build_configuration_xml(""), "hosts.xml");
    let session = open_files(&[
        ("capacity-scheduler.xml", &scheduler),
        ("yarn-site.xml", &site),
    ]);
    assert_eq!(session.analysis().compute_start_outcome(), DoesNotStart);
}

#[test]
fn missing_yarn_site_is_assumed_unless_input_is_directory() {
    let scheduler = build_configuration_xml(&format!(
        "{TWO_QUEUES} \n root.a.maximum-allocation-mb = 16384"
    ));
    check_start_outcome(
        &open_xml(&scheduler),
        StartsWithAssumptions,
        &["unconfirmed-error"],
    );
    let files = InputFiles::from_directory(vec![SourceFile::from_text(
        "capacity-scheduler.xml",
        &scheduler,
    )])
    .unwrap();
    check_start_outcome(
        &Session::from_files(files, HadoopVersion::V3_5).unwrap(),
        DoesNotStart,
        &["allocation-above-cluster"],
    );
}

#[test]
fn core_site_supplies_variables_without_storing_secrets() {
    let scheduler = build_configuration_xml(
        "root.queues = a,b \n root.a.capacity = ${share.${site}} \n root.b.capacity = 30",
    );
    let core_site = add_include(
        "<configuration><property name='site' value='east'/><property name='fs.s3a.secret.key' value='SECRET'/></configuration>",
        "more.xml",
    );
    let included = "<configuration><property name='share.east' value='70'/><property name='password' value='SECRET'/></configuration>";
    let session = open_files(&[
        ("capacity-scheduler.xml", &scheduler),
        ("core-site.xml", &core_site),
        ("more.xml", included),
        ("cluster.json", ONE_NODE),
    ]);
    assert!(!session.serialize_opened_files().contains("SECRET"));
    let session = reload_session(&session);
    check_start_outcome(&session, Starts, &[]);
    assert_eq!(get_min_memory(&session, "root.a"), 71_679);
    assert_eq!(query::list_files_to_save(&session).len(), 1);
}

#[test]
fn core_site_is_overridden_unless_final_and_is_never_written() {
    let open_with_core_site = |is_final: bool| {
        let core_site = format!(
            "<configuration><property name='yarn.scheduler.capacity.root.a.priority' value='1' final='{is_final}'/></configuration>"
        );
        open_files(&[
            (
                "capacity-scheduler.xml",
                &build_configuration_xml(TWO_QUEUES),
            ),
            ("core-site.xml", &core_site),
        ])
    };
    let mut session = open_with_core_site(false);
    set_property(&mut session, "root.a.priority", "2");
    assert_eq!(
        get_property_value(&session, "root.a.priority").unwrap(),
        "2"
    );
    assert_eq!(query::list_files_to_save(&session).len(), 1);
    assert!(
        capture_rejection_message(
            open_with_core_site(true),
            build_set_command("root.a.priority", "2")
        )
        .contains("final in core-site.xml")
    );
}

#[test]
fn included_file_role_is_persisted() {
    let scheduler = add_include(
        &build_configuration_xml("root.queues = a,b \n root.a.capacity = 70"),
        "b.xml",
    );
    let session = open_files(&[
        ("capacity-scheduler.xml", &scheduler),
        ("b.xml", &build_configuration_xml("root.b.capacity = 30")),
    ]);
    assert!(session.serialize_opened_files().contains(r#""role":3"#));
    let mut draft: serde_json::Value =
        serde_json::from_str(&session.to_stored_draft(DraftMetadata::default()).to_json()).unwrap();
    draft
        .as_object_mut()
        .unwrap()
        .remove("environment")
        .unwrap();
    let draft = StoredDraft::from_json(&draft.to_string()).unwrap();
    let restored = Session::from_stored(&draft, &session.serialize_opened_files()).unwrap();
    assert_eq!(restored.analysis().compute_start_outcome(), Starts);
}

#[test]
fn unused_core_site_variable_is_not_a_change() {
    let core_site = "<configuration><property name='share' value='70'/></configuration>";
    let open_with_core_site = |capacity: &str| {
        let scheduler = build_configuration_xml(&format!(
            "root.queues = a,b \n root.a.capacity = {capacity} \n root.b.capacity = 30"
        ));
        open_files(&[
            ("capacity-scheduler.xml", &scheduler),
            ("core-site.xml", core_site),
        ])
    };
    let mut session = open_with_core_site("70");
    session.set_baseline(Baseline::Other(
        "old".into(),
        Box::new(open_with_core_site("${share}")),
    ));
    assert_eq!(
        query::build_plan(&session).unwrap().steps[0].detail,
        "The ResourceManagers keep this file after the rollout."
    );
}

#[test]
fn overridden_core_site_value_has_no_fix() {
    let session = open_files(&[
        (
            "capacity-scheduler.xml",
            &build_configuration_xml(TWO_QUEUES),
        ),
        (
            "core-site.xml",
            &build_configuration_xml("yarn.acl.enable = true"),
        ),
        (
            "yarn-site.xml",
            &build_configuration_xml("yarn.acl.enable = false"),
        ),
    ]);
    let problem = &query::list_problems(&session, 1)[0];
    assert_eq!(problem.code.name(), "hidden-value");
    assert_eq!(problem.fixes.len(), 0);
}

#[test]
fn unresolved_queue_list_suppresses_default_queue_hint() {
    let problems = query::list_problems(&open_session("root.queues = ${env.QUEUES}"), usize::MAX);
    assert!(
        problems
            .iter()
            .all(|problem| problem.code.name() != "no-default-queue"),
        "{problems:?}"
    );
}
