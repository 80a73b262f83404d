//! Renaming, moving, cloning and removing subtrees.

use headroom_core::edit::{CapacityRequest, Command, NewQueueRequest};

use crate::support::*;

const TEAMS: &str =
    "root.queues = a,b \n root.a.capacity = 50 \n root.a.queues = x,y \n root.a.x.capacity = 50
    root.a.y.capacity = 50 \n root.b.capacity = 50 \n root.b.queues = z \n \
    root.b.z.capacity = 100";

#[test]
fn rename_updates_label_user_and_template_keys() {
    let format_lines = |name: &str| {
        format!(
            "root.queues = {name}, ab \n root.{name}.capacity = 1w \n root.ab.capacity = 1w
             root.{name}.accessible-node-labels.gpu.capacity = 1w \n \
             root.{name}.user-settings.u1.weight = 2
             root.{name}.auto-queue-creation-v2.template.capacity = 2w \n \
             root.{name}.unknown-key = 1"
        )
    };
    check_edit(
        &format_lines("a"),
        build_rename_command("root.a", "etl"),
        &format_lines("etl"),
    );
}

#[test]
fn rename_preserves_property_comments() {
    let format_xml = |name: &str| {
        build_configuration_xml(&format!(
            "root.queues = {name} \n root.{name}.capacity = 100"
        ))
        .replace("</value>", "</value><!-- about a -->")
    };
    check_xml_edit(
        &format_xml("a"),
        build_rename_command("root.a", "b"),
        &format_xml("b"),
    );
}

#[test]
fn rename_updates_mappings_by_path_and_short_name() {
    let file = format!("{TEAMS} \n queue-mappings = u:x:x, g:ops:root.a.x,u:%user:a.%user,u:z:z");
    let get_mappings_after = |command| {
        get_property_value(&open_session_with_command(&file, command), "queue-mappings")
            .unwrap_or_default()
    };
    assert_eq!(
        get_mappings_after(build_rename_command("root.a.x", "etl")),
        "u:x:etl, g:ops:root.a.etl,u:%user:a.%user,u:z:z"
    );
    assert_eq!(
        get_mappings_after(build_rename_command("root.a", "team")),
        "u:x:x, g:ops:root.team.x,u:%user:team.%user,u:z:z"
    );
}

#[test]
fn move_updates_json_rules_and_preserves_formatting() {
    let format_rules = |queue: &str| {
        format!(
            r#"{{"rules": [ {{"type":"user", "matches":"root.a.x", "policy":"custom", "customPlacement":"{queue}"}} ]}}"#
        )
    };
    let file = format!(
        "{TEAMS} \n mapping-rule-format = json \n mapping-rule-json = {}",
        format_rules("root.a.x")
    );
    assert_eq!(
        get_property_value(
            &open_session_with_command(&file, build_move_command("root.a.x", "root.b")),
            "mapping-rule-json"
        ),
        Some(format_rules("root.b.x"))
    );
}

#[test]
fn move_preserves_leaf_guarantees() {
    let session = open_session_with_command(TEAMS, build_move_command("root.a.x", "root.b"));
    assert_eq!(list_capacities(&session, "a a.y b"), ["25", "100", "75"]);
    for (leaf, expected) in [
        ("root.a.y", 25_600),
        ("root.b.z", 51_200),
        ("root.b.x", 25_600),
    ] {
        let actual = get_min_memory(&session, leaf);
        assert!((actual - expected).abs() <= 102, "{leaf} has {actual}");
    }
}

#[test]
fn dry_run_reports_impact_without_side_effects() -> headroom_core::Result<()> {
    let mut session = open_session(TEAMS);
    let impact = session
        .dry_run_command(&build_move_command("root.a.x", "root.b"))?
        .impact;
    let get_guarantee_change = |path: &str| {
        let queue = impact.queues.iter().find(|queue| queue.path() == path)?;
        Some(queue.partitions[0].compute_guarantee_delta(0))
    };
    assert_eq!(
        [
            get_guarantee_change("root.a"),
            get_guarantee_change("root.b")
        ],
        [Some(-25_600), Some(25_600)]
    );
    assert_eq!(
        serialize_saved_file(&session),
        build_configuration_xml(TEAMS)
    );
    assert!(!session.can_undo());
    Ok(())
}

#[test]
fn invalid_move_or_rename_is_rejected() {
    for command in [
        build_move_command("root.a", "root.a.x"),
        build_move_command("root", "root.b"),
        build_move_command("root.a.x", "root.nowhere"),
        build_rename_command("root.a.x", "y"),
        build_rename_command("root", "top"),
    ] {
        assert!(!capture_rejection_message(open_session(TEAMS), command).is_empty());
    }
}

#[test]
fn clone_copies_subtree_and_settings() {
    let request = NewQueueRequest {
        capacity: CapacityRequest::Percent(20.0),
        ..NewQueueRequest::from_name("c")
    };
    let clone = Command::CloneQueue {
        queue: "root.a".into(),
        request,
    };
    let session =
        open_session_with_command(&format!("{TEAMS} \n root.a.x.user-limit-factor = 3"), clone);
    assert_eq!(
        list_capacities(&session, "a b c c.x c.y"),
        ["40", "40", "20", "50", "50"]
    );
    assert_eq!(
        get_property_value(&session, "root.c.x.user-limit-factor").as_deref(),
        Some("3")
    );
}

#[test]
fn remove_queue_deletes_and_reports_mappings() -> headroom_core::Result<()> {
    let mut session = open_session(&format!("{TEAMS} \n queue-mappings = u:u1:x,u:u2:z"));
    let notes = session.apply_command(&build_remove_command("root.a"))?;
    assert_eq!(
        get_property_value(&session, "queue-mappings").as_deref(),
        Some("u:u2:z")
    );
    assert!(
        notes
            .iter()
            .any(|note| note.contains("queue-mappings lost 1 rule")),
        "{notes:?}"
    );
    Ok(())
}

#[test]
fn move_reports_side_effects() -> headroom_core::Result<()> {
    let notes = open_session(&format!("{TEAMS} \n root.a.state = STOPPED"))
        .apply_command(&build_move_command("root.a.x", "root.b.z"))?
        .join(" ");
    assert!(
        notes.contains("root.b.z becomes a parent")
            && notes.contains(r#"root.b.z.x.state is now "STOPPED""#),
        "{notes}"
    );
    Ok(())
}

#[test]
fn restructuring_leaves_no_dangling_references() {
    for (lines, command) in [
        (
            "queue-mappings = u:%user:b.%user",
            build_move_command("root.b.z", "root.a"),
        ),
        (
            "target = z \n queue-mappings = u:u1:${yarn.scheduler.capacity.target}",
            build_rename_command("root.b.z", "w"),
        ),
        (
            "root.b.priority = 2 \n root.a.priority = ${yarn.scheduler.capacity.root.b.priority}",
            build_remove_command("root.b"),
        ),
    ] {
        let session = open_session_with_command(&format!("{TEAMS} \n {lines}"), command);
        assert!(session.analysis().can_start(), "{lines}");
    }
}

#[test]
fn move_raises_maximum_that_would_fail_startup() {
    let file = "legacy-queue-mode.enabled = false \n root.queues = a,b \n \
        root.a.capacity = [memory=20480,vcores=10]
        root.b.capacity = [memory=1024,vcores=1w] \n \
        root.b.maximum-capacity = [memory=2048,vcores=10]
        root.b.queues = x \n root.b.x.capacity = 100";
    assert!(
        open_session_with_command(file, build_move_command("root.a", "root.b"))
            .analysis()
            .can_start()
    );
}

#[test]
fn split_copies_settings_and_retargets_mappings_to_first_child() {
    let lines = format!("{TWO_QUEUES} \n root.b.user-limit-factor = 2 \n queue-mappings = u:ana:b");
    let build_split_command = |queue: &str| Command::SplitQueue {
        queue: queue.into(),
        names: ["x".into(), "y".into()],
        percent: 25.0,
    };
    let mut session = open_session_with_command(&lines, build_split_command("root.b"));
    assert_eq!(list_capacities(&session, "b b.x b.y"), ["30", "75", "25"]);
    assert_eq!(
        get_property_value(&session, "root.b.y.user-limit-factor").unwrap(),
        "2"
    );
    assert_eq!(
        get_property_value(&session, "queue-mappings").unwrap(),
        "u:ana:x"
    );
    assert!(
        session
            .apply_command(&build_split_command("root.b"))
            .is_err()
    );
    session.undo();
    assert_eq!(
        serialize_saved_file(&session),
        build_configuration_xml(&lines)
    );
}

#[test]
fn rename_to_placement_variable_is_rejected() {
    let rename = build_rename_command("root.a", "%user");
    assert!(capture_rejection_message(open_session(TWO_QUEUES), rename).contains("for a variable"));
}

#[test]
fn move_dry_run_reports_diff_and_draft_remains_editable() {
    let mut session = open_session(TWO_QUEUES);
    let queues = session
        .dry_run_command(&build_move_command("root.a", "root.b"))
        .unwrap()
        .impact
        .queues;
    let describe_diff = |queue: &headroom_core::edit::impact::QueueDiff| {
        let partition = &queue.partitions[0];
        let [before, after] =
            [&partition.before, &partition.after].map(|side| side.clone().unwrap().capacity);
        format!("{} {before} {after}", queue.path())
    };
    assert_eq!(
        queues.iter().map(describe_diff).collect::<Vec<_>>(),
        ["root.b 30 100", "root.b.a 70 100"]
    );
    assert!(!session.is_changed() && !session.can_undo());
    set_property(&mut session, "root.a.capacity", "50");
    assert_eq!(get_min_memory(&session, "root.a"), 51_200);
    assert_eq!(list_problem_codes(&session), ["children-sum"]);
}

#[test]
fn move_between_zero_memory_queues_preserves_zero_capacity() {
    let file =
        "root.queues = a,b \n root.a.capacity = [memory=1024] \n root.b.capacity = [memory=0] \n \
        root.b.queues = x,y
        root.b.x.capacity = [memory=0] \n root.b.y.capacity = [memory=0]";
    for version in headroom_core::HadoopVersion::ALL {
        let mut session = try_open_files(
            &[
                ("capacity-scheduler.xml", &build_configuration_xml(file)),
                ("cluster.json", ONE_NODE),
            ],
            version,
        )
        .unwrap();
        assert!(session.analysis().can_start());
        session
            .apply_command(&build_move_command("root.b.y", "root.b.x"))
            .unwrap();
        assert_eq!(list_capacities(&session, "b.x.y"), ["[memory=0]"]);
        assert!(session.analysis().can_start());
    }
}
