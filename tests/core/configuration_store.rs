//! The steps of a rollout plan depend on the ResourceManager's configuration store.

use headroom_core::rollout::RolloutPlan;
use headroom_core::session::{Baseline, Session, query};

use crate::rollout_harness::edit_properties;
use crate::support::*;

const MUTATION_COMMAND: &str = "curl --fail --location -X PUT -H 'Content-Type: application/xml' --data-binary @sched-conf-1.xml \"$RM_URL/ws/v1/cluster/scheduler-conf?user.name=$USER\"";
const RESTART_COMMAND: &str = "for host in $RM_HOSTS; do ssh \"$host\" 'yarn --daemon stop resourcemanager && yarn --daemon start resourcemanager' || break; done";
const COPY_COMMAND: &str = "for host in $RM_HOSTS; do scp restart.xml \"$host:$HADOOP_CONF_DIR\"/capacity-scheduler.xml; done";
const DOMINANT_CALCULATOR: &str =
    "resource-calculator = org.apache.hadoop.yarn.util.resource.DominantResourceCalculator";

fn open_edited_session(store: &str, edits: &str) -> Session {
    let mut session = open_session_with_site(
        TWO_QUEUES,
        &format!("yarn.scheduler.configuration.store.class = {store}"),
    );
    edit_properties(&mut session, edits);
    session
}

fn list_commands(plan: RolloutPlan) -> Vec<String> {
    plan.steps
        .into_iter()
        .flat_map(|step| step.commands)
        .collect()
}

fn list_plan_commands(store: &str, edits: &str) -> Vec<String> {
    list_commands(query::build_plan(&open_edited_session(store, edits)).unwrap())
}

#[test]
fn mutable_store_uses_mutation_api_for_rollout_and_rollback() {
    for store in ["memory", "leveldb", "zk", "fs"] {
        let bundle =
            query::build_change_bundle(&open_edited_session(store, "root.a.priority = 1")).unwrap();
        let names: Vec<_> = bundle
            .list_files()
            .into_iter()
            .map(|(name, _)| name)
            .collect();
        assert_eq!(
            names,
            [
                "sched-conf-1.xml",
                "summary.md",
                "figures.csv",
                "change.patch",
                "rollback-sched-conf-1.xml"
            ]
        );
        assert_eq!(list_commands(bundle.plan), [MUTATION_COMMAND]);
        assert_eq!(
            list_commands(bundle.rollback.unwrap()),
            [MUTATION_COMMAND.replace('@', "@rollback-")]
        );
    }
}

#[test]
fn saved_scheduler_conf_implies_a_mutable_store() {
    let mut session = open_files(&[(
        "scheduler-conf.json",
        &read_recorded_response("3.5", "scheduler-conf.json"),
    )]);
    edit_properties(&mut session, "root.a.priority = 1");
    assert_eq!(
        list_commands(query::build_plan(&session).unwrap()),
        [MUTATION_COMMAND]
    );
}

#[test]
fn file_store_plan_has_no_mutation_requests() {
    let session = open_edited_session("file", "root.a.priority = 1");
    assert_eq!(
        list_commands(query::build_plan(&session).unwrap())[1],
        "yarn rmadmin -refreshQueues"
    );
    assert!(
        query::build_change_bundle(&session)
            .unwrap()
            .list_files()
            .iter()
            .all(|(name, _)| !name.contains("sched-conf"))
    );
}

#[test]
fn yarn_site_is_copied_before_mutation_request() {
    let copy_site_command = "for host in $RM_HOSTS; do scp refresh-1-yarn-site.xml \"$host:$HADOOP_CONF_DIR\"/yarn-site.xml; done";
    assert_eq!(
        list_plan_commands("zk", "yarn.scheduler.maximum-allocation-mb = 16384"),
        [copy_site_command, MUTATION_COMMAND]
    );
}

#[test]
fn restart_plan_updates_store_and_restarts_each_host() {
    assert_eq!(
        list_plan_commands("file", DOMINANT_CALCULATOR),
        [COPY_COMMAND, RESTART_COMMAND]
    );
    assert_eq!(
        list_plan_commands("memory", DOMINANT_CALCULATOR),
        [COPY_COMMAND, RESTART_COMMAND]
    );
    assert_eq!(
        list_plan_commands("zk", DOMINANT_CALCULATOR),
        [MUTATION_COMMAND, RESTART_COMMAND]
    );
}

#[test]
fn persistent_store_is_formatted_for_non_refreshable_change() {
    let commands = list_plan_commands("zk", "root.a.maximum-allocation-mb = 2048");
    let remote_commands: Vec<_> = commands[1..]
        .iter()
        .map(|command| command.split('\'').nth(1).unwrap())
        .collect();
    assert_eq!(commands[0], COPY_COMMAND);
    assert_eq!(
        remote_commands,
        [
            "yarn --daemon stop resourcemanager",
            "yarn resourcemanager -format-conf-store",
            "yarn --daemon start resourcemanager"
        ]
    );
}

#[test]
fn memory_store_plan_copies_scheduler_file_before_restart() {
    assert!(list_plan_commands("memory", "yarn.acl.enable = true").contains(&COPY_COMMAND.into()));
    assert!(!list_plan_commands("zk", "yarn.acl.enable = true").contains(&COPY_COMMAND.into()));
}

#[test]
fn formatting_only_change_yields_empty_plan() {
    let mut session = open_xml(
        &build_configuration_xml(TWO_QUEUES)
            .replace("<configuration>", "<configuration><!-- Reviewed -->"),
    );
    session.set_baseline(Baseline::Other(
        "old".into(),
        Box::new(open_session(TWO_QUEUES)),
    ));
    let bundle = query::build_change_bundle(&session).unwrap();
    assert_eq!(
        (bundle.plan.format_summary().as_str(), bundle.patch.as_str()),
        ("Nothing to roll out", "")
    );
}
