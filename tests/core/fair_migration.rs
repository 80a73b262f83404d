//! Fair Scheduler files and their conversion. `tests/cli` compares their shares with Hadoop's.

use headroom_core::HadoopVersion;
use headroom_core::edit::Command;
use headroom_core::format::fair::ConvertedResources;
use headroom_core::resource::cluster::Cluster;
use headroom_core::scheduler::admission::Submission;
use headroom_core::session::{Session, query};

use crate::support::*;

pub const FAIR_ALLOCATIONS: &str = r#"<allocations>
  <queue name="etl"><weight>3</weight><maxResources>20480 mb, 20 vcores</maxResources><aclSubmitApps> ops</aclSubmitApps></queue>
  <queue name="bi"><minResources>memory-mb=61440, vcores=0</minResources><minSharePreemptionTimeout>9</minSharePreemptionTimeout></queue>
  <queue name="users" type="parent"><maxResources>50%</maxResources><maxRunningJobs>2</maxRunningJobs></queue>
  <queuePlacementPolicy>
    <rule name="specified" create="false"/>
    <rule name="nestedUserQueue"><rule name="default" queue="users"/></rule>
  </queuePlacementPolicy>
</allocations>"#;

fn convert_fair_file(text: &str, version: HadoopVersion) -> Session {
    try_open_files(
        &[("fair-scheduler.xml", text), ("cluster.json", ONE_NODE)],
        version,
    )
    .unwrap()
}

#[test]
fn binding_minimum_and_maximum_resources_are_preserved() {
    let session = convert_fair_file(FAIR_ALLOCATIONS, HadoopVersion::V3_5);
    assert_eq!(
        list_capacities(&session, "etl bi users"),
        [
            "[memory=20480,vcores=20%]",
            "[memory=61440,vcores=1w]",
            "1w"
        ]
    );
    for queue in query::compute_migration(&session).unwrap().unwrap().queues {
        assert_eq!(
            queue.find_converted_resources(session.analysis(), 0),
            Some(ConvertedResources {
                effective_min: queue.share[0],
                effective_max: queue.maximum[0]
            }),
            "{}",
            queue.path
        );
    }
    assert_eq!(
        get_property_value(&session, "root.etl.acl_submit_applications").unwrap(),
        " ops"
    );
}

#[test]
fn conversion_preserves_placement_on_every_version() {
    for version in HadoopVersion::ALL {
        let session = convert_fair_file(FAIR_ALLOCATIONS, version);
        let mut submission = Submission {
            user: "guest".into(),
            ..Submission::default()
        };
        assert_eq!(
            query::evaluate_submission(&session, &submission).format_summary(),
            "root.users.guest"
        );
        submission.queue = "bi".into();
        assert_eq!(
            query::evaluate_submission(&session, &submission).format_summary(),
            "root.bi"
        );
    }
}

#[test]
fn conversion_lists_unsupported_and_ignored_settings() {
    let migration =
        query::compute_migration(&convert_fair_file(FAIR_ALLOCATIONS, HadoopVersion::V3_5))
            .unwrap()
            .unwrap();
    assert_eq!(
        migration.losses,
        [
            "<minSharePreemptionTimeout> is omitted, as preemption is configured for the whole cluster, in root.bi."
        ]
    );
    assert_eq!(
        migration.ignored,
        ["Hadoop ignores <maxRunningJobs> in root.users."]
    );
}

#[test]
fn invalid_resource_syntax_is_rejected_with_line_number() {
    let error = try_open_files(
        &[("fair.xml", &FAIR_ALLOCATIONS.replace("20480 mb", "20 gb"))],
        HadoopVersion::V3_5,
    )
    .err()
    .unwrap();
    assert!(
        matches!(error.kind(), headroom_core::ErrorKind::RejectedByHadoop(_))
            && error
                .to_string()
                .starts_with("fair.xml, line 2, column 39: the Fair Scheduler does not start"),
        "{error}"
    );
}

#[test]
fn converted_draft_saves_separately_and_reconverts_on_request() {
    let mut session = try_open_files(
        &[("fair-scheduler.xml", FAIR_ALLOCATIONS)],
        HadoopVersion::V3_5,
    )
    .unwrap();
    assert_eq!(
        (
            query::list_files_to_save(&session)[0].name.as_str(),
            query::build_plan(&session)
                .unwrap()
                .format_summary()
                .as_str()
        ),
        ("capacity-scheduler.xml", "1 step, with a restart")
    );
    set_property(&mut session, "root.etl.state", "STOPPED");
    session
        .apply_command(&Command::SetCluster(Cluster::from_json(ONE_NODE).unwrap()))
        .unwrap();
    let migration = query::compute_migration(&session).unwrap().unwrap();
    assert!(query::is_conversion_outdated(&session, &migration));
    session.redo_conversion().unwrap();
    assert!(
        query::build_rollback_plan(&session)
            .unwrap()
            .restart_reasons[0]
            .contains("FairScheduler again")
    );
    assert_eq!(get_min_memory(&session, "root.bi"), 61_440);
}

#[test]
fn converted_maximum_is_capped_at_parent_maximum() {
    let file = r#"<allocations><defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>
        <queue name="a"><maxResources>68000 mb, 214 vcores</maxResources><queue name="b"><maxResources>90000 mb, 397 vcores</maxResources></queue></queue></allocations>"#;
    let session = convert_fair_file(file, HadoopVersion::V3_5);
    assert_eq!(
        get_property_value(&session, "root.a.b.maximum-capacity").unwrap(),
        "[memory=68000,vcores=214]"
    );
}
