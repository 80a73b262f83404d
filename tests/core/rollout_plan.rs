//! Differences from a baseline, their rollout steps, and their export formats.

use headroom_core::HadoopVersion;
use headroom_core::config::diff::PropertyChange;
use headroom_core::edit::Command;
use headroom_core::model::validation::RefreshCompatibility;
use headroom_core::resource::ResourceType;
use headroom_core::resource::cluster::Cluster;
use headroom_core::session::{Baseline, Session, query};

use crate::support::*;

const WITHOUT_B: &str = "root.queues = a \n root.a.capacity = 100";

fn list_step_titles(session: &Session) -> Vec<String> {
    query::build_plan(session)
        .unwrap()
        .steps
        .into_iter()
        .map(|step| step.title)
        .collect()
}

fn format_two_queue_properties(lines: &str) -> String {
    format!("{TWO_QUEUES} \n {lines}")
}

#[test]
fn running_queue_is_stopped_and_drained_before_removal() {
    let session = open_session_with_baseline(TWO_QUEUES, WITHOUT_B);
    assert_eq!(
        list_step_titles(&session),
        ["Stop root.b", "Drain root.b", "Apply the configuration"]
    );
    let steps = query::build_plan(&session).unwrap().steps;
    assert_eq!(
        steps[0].files[0].bytes,
        build_configuration_xml(&format_two_queue_properties("root.b.state = STOPPED"))
            .into_bytes()
    );
    assert_eq!(
        steps[2].files[0].bytes,
        serialize_saved_file(&session).into_bytes()
    );
    assert_eq!(
        query::build_rollback_plan(&session)
            .unwrap()
            .format_summary(),
        "1 step, no restart"
    );
}

#[test]
fn stopped_queue_skips_stop_step_and_requires_explicit_start() {
    let stopped = format_two_queue_properties("root.b.state = STOPPED");
    assert_eq!(
        list_step_titles(&open_session_with_baseline(&stopped, WITHOUT_B)),
        ["Drain root.b", "Apply the configuration"]
    );
    assert_eq!(
        list_step_titles(&open_session_with_baseline(&stopped, TWO_QUEUES)),
        [
            "Apply the configuration, and start root.b",
            "Install the final file"
        ]
    );
    assert!(list_step_titles(&open_session_with_baseline(&stopped, &stopped)).is_empty());
}

#[test]
fn non_refreshable_change_requires_restart_with_reason() {
    let weights = "root.queues = a,b \n root.a.capacity = 3w \n root.b.capacity = 1w";
    let zero_capacity_parent =
        "root.queues = a,b \n root.a.capacity = 100 \n root.b.capacity = 0 \n root.b.queues = x";
    let cases = [
        (
            TWO_QUEUES,
            format_two_queue_properties("root.a.maximum-allocation-mb = 2048"),
            "Only a restart can lower it",
        ),
        (
            TWO_QUEUES,
            format_two_queue_properties(
                "resource-calculator = org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
            ),
            "resource-calculator",
        ),
        (weights, TWO_QUEUES.into(), "keeps its old 75%"),
        (
            zero_capacity_parent,
            format!(
                "{zero_capacity_parent} \n root.b.x.capacity = 100 \n root.b.allow-zero-capacity-sum = true"
            ),
            "allow-zero-capacity-sum",
        ),
    ];
    for (old, new, reason) in cases {
        let plan = query::build_plan(&open_session_with_baseline(old, &new)).unwrap();
        assert!(
            plan.restart_reasons.concat().contains(reason),
            "{:?}",
            plan.restart_reasons
        );
        assert_eq!(plan.format_summary(), "1 step, with a restart");
    }
}

#[test]
fn mutation_request_uses_relative_keys() {
    let new = "root.queues = a,c \n root.a.capacity = 70 \n root.c.capacity = 30 \n maximum-applications = 5";
    let body = query::build_plan(&open_session_with_baseline(TWO_QUEUES, new))
        .unwrap()
        .steps
        .pop()
        .unwrap()
        .mutation
        .unwrap()
        .body
        .replace([' ', '\n'], "");
    let expected = "<sched-conf><remove-queue>root.b</remove-queue>\
        <add-queue><queue-name>root.c</queue-name><params><entry><key>capacity</key><value>30</value></entry></params></add-queue>\
        <update-queue><queue-name>root</queue-name><params><entry><key>queues</key><value>a,c</value></entry></params></update-queue>\
        <global-updates><entry><key>yarn.scheduler.capacity.maximum-applications</key><value>5</value></entry></global-updates></sched-conf>";
    assert_eq!(body, expected);
}

#[test]
fn rename_has_empty_capacity_diff_and_revertible_properties() {
    let mut session = open_session_with_command(TWO_QUEUES, build_rename_command("root.b", "c"));
    let capacity_diff = query::compute_baseline_impact(&session)
        .unwrap()
        .build_capacity_diff_table("", &ResourceType::new_memory());
    assert_eq!(capacity_diff.format_summary(), None);
    assert_eq!(
        capacity_diff.rows[0].previous_path.as_deref(),
        Some("root.b")
    );
    for change in query::list_property_changes(&session) {
        session
            .apply_command(&Command::revert_property(&change))
            .unwrap();
    }
    assert_eq!(query::list_property_changes(&session), []);
}

#[test]
fn queue_name_is_escaped_in_shell_and_markdown() {
    let old = "root.queues = a,$(x)|*y* \n root.a.capacity = 70 \n root.$(x)|*y*.capacity = 30";
    let bundle = query::build_change_bundle(&open_session_with_baseline(old, WITHOUT_B)).unwrap();
    assert_eq!(
        bundle.plan.steps[1].commands,
        ["yarn queue -status 'root.$(x)|*y*'"]
    );
    assert!(
        bundle
            .to_markdown()
            .contains(r"| root.\$(x)\|\*y\* | 30,720 MB | - |")
    );
    assert!(bundle.to_zip().unwrap().starts_with(b"PK"));
}

#[test]
fn csv_escapes_label_with_formula_prefix() {
    let session = open_session(&format_two_queue_properties(
        "root.a.accessible-node-labels.=1+1.capacity = 0",
    ));
    assert!(
        headroom_core::format::report::format_capacities_csv(session.analysis())
            .contains("\nroot.a,'=1+1,memory-mb,0,0\n")
    );
}

#[test]
fn upgrade_preview_lists_changed_values() {
    let upgrade = query::analyze_upgrade(
        &open_session(&format_two_queue_properties(
            "global-queue-max-application = 20000",
        )),
        HadoopVersion::V3_3,
    )
    .unwrap();
    let difference = &upgrade.differences[0];
    assert_eq!(
        [
            &difference.queue,
            &difference.attribute,
            &difference.before,
            &difference.after
        ],
        ["root.a", "Maximum applications", "10,000", "20,000"]
    );
    assert!(
        !query::analyze_upgrade(
            &open_session("root.queues = a \n root.a.capacity = 1w"),
            HadoopVersion::V3_3
        )
        .unwrap()
        .can_start
    );
}

#[test]
fn vendor_site_settings_never_overwrite_yarn_site() {
    let lines = "yarn.scheduler.capacity.root.queues=a\nyarn.scheduler.capacity.root.a.capacity=100\nyarn.scheduler.maximum-allocation-mb=9000";
    let mut session = open_files(&[("lines.txt", lines)]);
    set_property(&mut session, "yarn.scheduler.maximum-allocation-mb", "9999");
    let step = query::build_plan(&session).unwrap().steps.remove(0);
    assert!(
        !step.commands.concat().contains("yarn-site")
            && step
                .detail
                .contains("add the properties of refresh-1-yarn-site.xml")
    );
}

#[test]
fn sibling_order_restart_does_not_block_mutation_requests() {
    let old = "legacy-queue-mode.enabled = false \n root.queues = b,a \n root.a.capacity = 20 \n root.b.capacity = 80";
    let plan = query::build_plan(&open_session_with_baseline(
        old,
        &old.replace("= 20", "= 80"),
    ))
    .unwrap();
    assert_eq!(
        (plan.format_summary().as_str(), plan.find_api_limitation()),
        ("1 step, and a restart for exact amounts", None)
    );
}

#[test]
fn new_resource_type_requires_restart_and_rollback_removes_keys() {
    let mut session = open_session(TWO_QUEUES);
    session.set_baseline(Baseline::OpenedFiles);
    session
        .apply_command(&Command::AddResourceType {
            name: "yarn.io/gpu".into(),
        })
        .unwrap();
    session.get_or_build_opened_configuration();
    session
        .apply_command(&Command::set_property(
            "yarn.scheduler.maximum-allocation-mb",
            "16384",
        ))
        .unwrap();
    assert_eq!(
        query::validate_rollout(&session),
        Some(RefreshCompatibility::NeedsRestart)
    );
    assert_eq!(
        list_step_titles(&session),
        ["Restart the ResourceManagers", "Configure the NodeManagers"]
    );
    let rollout_step = query::build_plan(&session).unwrap().steps.remove(0);
    let rollback_step = query::build_rollback_plan(&session)
        .unwrap()
        .steps
        .remove(0);
    assert!(
        rollout_step
            .detail
            .contains("add the properties of restart-resource-types.xml to resource-types.xml.")
    );
    assert!(
        rollback_step
            .detail
            .contains("remove yarn.resource-types from resource-types.xml."),
        "{}",
        rollback_step.detail
    );
    assert!(
        rollback_step
            .detail
            .contains("remove yarn.scheduler.maximum-allocation-mb from yarn-site.xml.")
    );
    assert_eq!(rollback_step.files.len(), 1);
}

#[test]
fn plan_adds_new_label_when_baseline_nodes_are_unknown() {
    let mut session = open_files(&[(
        "capacity-scheduler.xml",
        &build_configuration_xml(TWO_QUEUES),
    )]);
    session
        .apply_command(&Command::SetCluster(
            Cluster::from_json(LABELED_CLUSTER).unwrap(),
        ))
        .unwrap();
    assert!(list_step_titles(&session).is_empty());
    set_property(
        &mut session,
        "root.a.accessible-node-labels.gpu.capacity",
        "100",
    );
    assert_eq!(
        list_step_titles(&session),
        [
            "Add the label gpu",
            "Apply the configuration",
            "Change the nodes"
        ]
    );
    assert_eq!(
        query::build_rollback_plan(&session)
            .unwrap()
            .steps
            .last()
            .unwrap()
            .title,
        "Remove the label gpu"
    );
    let files = query::build_change_bundle(&session).unwrap().list_files();
    let (_, nodes) = files
        .iter()
        .find(|(name, _)| name == "planned-cluster.json")
        .unwrap();
    assert_eq!(
        &Cluster::from_json(str::from_utf8(nodes).unwrap()).unwrap(),
        session.cluster()
    );
}

#[test]
fn bundle_omits_stop_only_mutation_requests() {
    let has_requests = |session: &Session| {
        query::build_change_bundle(session)
            .unwrap()
            .list_files()
            .iter()
            .any(|(name, _)| name == "sched-conf-1.xml")
    };
    let mut session = open_session_with_command(TWO_QUEUES, build_rename_command("root.b", "c"));
    assert!(has_requests(&session));
    session
        .apply_command(&Command::AddResourceType {
            name: "yarn.io/gpu".into(),
        })
        .unwrap();
    assert!(!has_requests(&session));
}

#[test]
fn default_leaf_removal_warns_without_catch_all_rule() {
    let split = Command::SplitQueue {
        queue: "root.default".into(),
        names: ["x".into(), "y".into()],
        percent: 50.0,
    };
    for command in [split, build_rename_command("root.default", "x")] {
        let mut session = open_session_with_command(
            "root.queues = default \n root.default.capacity = 100",
            command,
        );
        session.set_baseline(Baseline::OpenedFiles);
        assert!(list_problem_codes(&session).contains(&"loses-default"));
        set_property(&mut session, "queue-mappings", "u:%user:x");
        assert!(!list_problem_codes(&session).contains(&"loses-default"));
    }
}

#[test]
fn list_diff_highlights_only_changed_items() {
    let split_diff = |before: &str, after: &str| {
        let change = PropertyChange {
            name: String::new(),
            before: Some(before.into()),
            after: Some(after.into()),
        };
        change
            .split_value_diff()
            .map(|parts| parts.unwrap().join("|"))
    };
    assert_eq!(split_diff("a,b,c", "a,é,c"), ["a,|b|,c", "a,|é|,c"]);
    assert_eq!(split_diff("a,b", "a,b,c"), ["a,b||", "a,b,|c|"]);
    assert_eq!(split_diff("a,b,c", "a,c"), ["a,|b|,c", "a,||c"]);
    assert_eq!(split_diff("60", "48"), ["|60|", "|48|"]);
}

#[test]
fn patch_marks_missing_trailing_newline() {
    let format_property = |value| {
        format!(
            "<property><name>yarn.scheduler.capacity.root.queues</name><value>{value}</value></property>"
        )
    };
    let mut session = open_xml(&format!(
        "<configuration>\n{}\n</configuration>",
        format_property("a")
    ));
    assert_eq!(query::format_patch(&session), "");
    set_property(&mut session, "root.queues", "b");
    let expected = [
        "--- a/capacity-scheduler.xml",
        "+++ b/capacity-scheduler.xml",
        "@@ -1,3 +1,3 @@",
        " <configuration>",
        &format!("-{}", format_property("a")),
        &format!("+{}", format_property("b")),
        " </configuration>",
        "\\ No newline at end of file\n",
    ];
    assert_eq!(query::format_patch(&session), expected.join("\n"));
}
