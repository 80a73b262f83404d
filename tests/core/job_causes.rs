//! The reported cause of a job's unallocated containers, and the suggested fix.

use headroom_core::edit::Command;
use headroom_core::format::schema::JobFixReport;
use headroom_core::scheduler::explain::{JobState, LimitKind};
use headroom_core::session::{Session, query};
use headroom_core::tuning::{FixSearch, FixSearchResult, JobFix};
use serde_json::{Value, json};

use crate::support::*;

pub const ONE_QUEUE: &str =
    "root.queues = default \n root.default.capacity = 100 \n maximum-am-resource-percent = 0.5";

pub fn build_job(user: &str, queue: &str, count: u32, memory_mb: i64) -> Value {
    json!({"user": user, "queue": queue, "am": {"resources": {"memory-mb": 1024, "vcores": 1}},
        "containers": {"count": count, "resources": {"memory-mb": memory_mb, "vcores": 1}}})
}

pub fn build_nodes(count: u32, memory_mb: i64) -> Value {
    json!({"nodes": [{"count": count, "resources": {"memory-mb": memory_mb, "vcores": 16}}]})
}

pub fn open_scenario(scheduler: &str, site: &str, cluster: Value, jobs: &[Value]) -> Session {
    open_files(&[
        (
            "capacity-scheduler.xml",
            &build_configuration_xml(scheduler),
        ),
        ("yarn-site.xml", &build_configuration_xml(site)),
        ("cluster.json", &cluster.to_string()),
        ("jobs.json", &json!({ "jobs": jobs }).to_string()),
    ])
}

pub fn compute_cause_message(session: &Session, job_index: usize) -> String {
    run_simulation(session)
        .compute_outcome(job_index)
        .cause
        .unwrap()
        .message
}

/// Applies the fix for the job at `job_index`, and asserts its predicted outcome and side effects.
#[track_caller]
pub fn apply_job_fix(session: &mut Session, job_index: usize) -> JobFix {
    let search_result = query::start_fix_search(session, &run_simulation(session), job_index)
        .unwrap()
        .run_to_completion();
    let Some(FixSearchResult::Fix(fix)) = search_result else {
        unreachable!("no fix for job {job_index}");
    };
    session.apply_command(&fix.command).unwrap();
    let ranks = run_simulation(session).list_ranks();
    assert_eq!(ranks[job_index], fix.outcome.compute_rank());
    for side_effect in &fix.side_effects {
        assert_eq!(
            ranks[side_effect.index],
            (side_effect.result.state, side_effect.result.container_count)
        );
    }
    *fix
}

pub fn apply_first_problem_fix(session: &mut Session) {
    let title = query::list_problems(session, 1)[0].fixes[0].title;
    session
        .apply_command(&query::build_fix_command(session, 0, title).unwrap())
        .unwrap();
}

#[test]
fn lint_warns_about_job_without_queue_or_default() {
    let mut session = open_scenario(
        TWO_QUEUES,
        "",
        build_nodes(3, 8192),
        &[build_job("etl", "", 5, 1024)],
    );
    assert_eq!(list_problem_codes(&session), ["job-without-queue"]);
    apply_first_problem_fix(&mut session);
    assert_eq!(
        get_property_value(&session, "queue-mappings").unwrap(),
        "u:etl:root.a"
    );
    assert_eq!(list_problem_codes(&session), [""; 0]);
    assert_eq!(
        run_simulation(&session).list_ranks(),
        [(JobState::Running, 5)]
    );
}

#[test]
fn lint_reports_missing_default_queue_without_catch_all_rule() {
    let has_hint = |lines: &str| {
        query::list_problems(&open_session(lines), 9)
            .iter()
            .any(|problem| problem.code.name() == "no-default-queue")
    };
    assert!(has_hint(TWO_QUEUES));
    assert!(!has_hint(&format!(
        "{TWO_QUEUES} \n queue-mappings = u:%user:a"
    )));
    assert!(!has_hint(ONE_QUEUE));
}

#[test]
fn job_without_queue_is_fixed_by_mapping() {
    let mut session = open_scenario(
        TWO_QUEUES,
        "",
        build_nodes(3, 8192),
        &[build_job("etl", "", 5, 1024)],
    );
    let fix = apply_job_fix(&mut session, 0);
    assert_eq!(fix.title, "Map etl to root.a");
    assert_eq!(fix.outcome.compute_rank(), (JobState::Running, 5));
    assert_eq!(
        json!(JobFixReport::from(&fix).properties),
        json!([{"file": "capacity-scheduler.xml",
        "key": "yarn.scheduler.capacity.queue-mappings", "value": "u:etl:root.a"}])
    );
}

#[test]
fn reject_rule_has_no_fix() {
    let rules = r#"mapping-rule-format = json
        mapping-rule-json = {"rules": [{"type": "user", "matches": "*", "policy": "reject"}]}"#;
    let session = open_scenario(
        &format!("{TWO_QUEUES} \n {rules}"),
        "",
        build_nodes(3, 8192),
        &[build_job("etl", "", 5, 1024)],
    );
    assert!(query::start_fix_search(&session, &run_simulation(&session), 0).is_none());
}

#[test]
fn fragmentation_fix_minimally_reduces_container_size() {
    let job = json!({"user": "etl", "spark": {"spark.submit.deployMode": "cluster", "spark.executor.instances": "29",
        "spark.executor.memory": "16g", "spark.executor.memoryOverhead": "2g",
        "spark.driver.memory": "16g", "spark.driver.memoryOverhead": "2g"}});
    let site = "yarn.scheduler.minimum-allocation-mb = 32 \n \
        yarn.scheduler.maximum-allocation-mb = 54272";
    let mut session = open_scenario(ONE_QUEUE, site, build_nodes(10, 54_272), &[job]);
    assert_eq!(
        run_simulation(&session).list_ranks(),
        [(JobState::Running, 19)]
    );
    let fix = apply_job_fix(&mut session, 0);
    assert_eq!(
        fix.title,
        "Reduce each executor and the driver to 18,080 MB"
    );
    assert_eq!(fix.outcome.compute_rank(), (JobState::Running, 29));
    assert_eq!(
        session.workload().jobs[0].sizing.properties()["spark.executor.memory"],
        "16032m"
    );
}

#[test]
fn full_cluster_reports_top_consumer_and_fix_lowers_user_limit() {
    let jobs = [
        build_job("ana", "", 100, 1024),
        build_job("bo", "", 4, 1024),
    ];
    let mut session = open_scenario(ONE_QUEUE, "", build_nodes(3, 8192), &jobs);
    assert_eq!(
        compute_cause_message(&session, 1),
        "The default partition is full: it has 0 GB of 24 GB available and the ApplicationMaster \
         needs 1 GB, while job 1 (user ana) uses 24 GB."
    );
    let fix = apply_job_fix(&mut session, 1);
    assert_eq!(fix.title, "Set user-limit-factor to 0.7 to cap ana");
    assert_eq!(fix.outcome.compute_rank(), (JobState::Running, 4));
    assert_eq!(fix.list_side_effects(), ["job 1 loses 6 containers"]);
}

fn open_session_with_two_binding_limits() -> Session {
    let scheduler = format!("{TWO_QUEUES} \n root.b.maximum-capacity = 30");
    open_scenario(
        &scheduler,
        "",
        build_nodes(1, 102_400),
        &[build_job("ana", "b", 49, 1024)],
    )
}

#[test]
fn single_fix_raises_two_binding_limits() {
    let fix = apply_job_fix(&mut open_session_with_two_binding_limits(), 0);
    assert_eq!(
        fix.title,
        "Set maximum-capacity to 50 and set user-limit-factor to 1.7"
    );
    assert_eq!(fix.outcome.compute_rank(), (JobState::Running, 49));
}

#[test]
fn fix_search_with_small_budget_minimizes_single_change() {
    let session = open_session_with_two_binding_limits();
    let simulation = run_simulation(&session);
    let budget = FixSearch::estimate_cost(&simulation);
    let mut search = query::start_fix_search(&session, &simulation, 0).unwrap();
    search.set_budget(budget);
    let Some(FixSearchResult::Fix(fix)) = search.run_to_completion() else {
        panic!("no fix")
    };
    assert_eq!(fix.title, "Set maximum-capacity to 31");
    assert!(search.total_cost() <= budget);
}

#[test]
fn cause_message_reports_reserved_resources() {
    let mut scheduler = "root.queues = a,b,c \n maximum-am-resource-percent = 1".to_owned();
    for (name, capacity) in [("a", 20), ("b", 70), ("c", 10)] {
        scheduler +=
            &format!("\n root.{name}.capacity = {capacity} \n root.{name}.user-limit-factor = 10");
    }
    let mut jobs = [
        build_job("ana", "a", 3, 4096),
        build_job("bo", "b", 4, 14_336),
        build_job("cy", "c", 9, 1024),
    ];
    jobs[0]["am"]["resources"]["memory-mb"] = 4096.into();
    let session = open_scenario(
        &scheduler,
        "yarn.scheduler.maximum-allocation-mb = 16384",
        build_nodes(4, 16_384),
        &jobs,
    );
    assert_eq!(
        compute_cause_message(&session, 1),
        "No single node can fit the next container: it needs 14 GB and the best node has 12 GB \
         available, while this job uses 1 GB plus 42 GB reserved on 3 nodes and job 1 (user ana) \
         uses 16 GB."
    );
    let simulation = run_simulation(&session);
    assert_eq!(
        simulation
            .compute_outcome(2)
            .cause
            .unwrap()
            .message
            .split(':')
            .next(),
        Some("The default partition is full or reserved")
    );
    assert_eq!(
        simulation.render_limit_breakdown(2)[2].reason,
        "Besides this job's containers, the partition has 0 GB available. \
         Other jobs have reserved another 42 GB."
    );
    assert_eq!(
        simulation.compute_contention("").unwrap().allocations[2].reserved[0],
        43_008
    );
}

#[test]
fn small_limit_overrun_is_formatted_in_megabytes() {
    let scheduler =
        "root.queues = default,team \n root.default.capacity = 51 \n root.team.capacity = 49
        root.team.maximum-capacity = 49 \n maximum-am-resource-percent = 0.5";
    let site = "yarn.scheduler.minimum-allocation-mb = 256";
    let session = open_scenario(
        scheduler,
        site,
        build_nodes(1, 4096),
        &[build_job("ana", "team", 2, 1024)],
    );
    assert_eq!(
        compute_cause_message(&session, 0),
        "maximum-capacity limits root.team to 2,007 MB, and the next container would raise its \
         usage to 2,048 MB."
    );
}

const MONITOR: &str = "yarn.resourcemanager.scheduler.monitor";
const AUTO_REFRESH_POLICY: &str = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.QueueConfigurationAutoRefreshPolicy";
const PREEMPTION: &str = "yarn.resourcemanager.monitor.capacity.preemption";

#[test]
fn preemption_is_reported_only_if_policy_is_active() {
    let scheduler = format!("{TWO_QUEUES} \n root.b.user-limit-factor = 10");
    let jobs = [
        build_job("bo", "b", 200, 1024),
        build_job("al", "a", 200, 1024),
    ];
    for (setting, expected_suffix, expects_preemption) in [
        (String::new(), "Preemption will reclaim them.", true),
        (
            format!("{MONITOR}.policies = {AUTO_REFRESH_POLICY}"),
            "does not list ProportionalCapacityPreemptionPolicy.",
            false,
        ),
        (
            format!("{PREEMPTION}.observe_only = true"),
            "because preemption.observe_only is true.",
            false,
        ),
        (
            format!("{PREEMPTION}.max_ignored_over_capacity = 3"),
            "because max_ignored_over_capacity is 3.",
            true,
        ),
    ] {
        let site = format!("{MONITOR}.enable = true \n {setting}");
        let mut session = open_scenario(&scheduler, &site, build_nodes(2, 65_536), &jobs);
        assert!(
            compute_cause_message(&session, 1).ends_with(expected_suffix),
            "{setting}"
        );
        assert_eq!(
            run_simulation(&session).build_report().shares.is_some(),
            expects_preemption
        );
        session
            .apply_command(&Command::enable_preemption(session.configuration()))
            .unwrap();
        assert!(
            run_simulation(&session)
                .compute_contention("")
                .unwrap()
                .is_preemption_enabled
        );
    }
}

#[test]
fn later_submission_does_not_affect_earlier_job_cause() {
    let scheduler = format!("{ONE_QUEUE} \n root.default.minimum-user-limit-percent = 33");
    let site =
        format!("{MONITOR}.enable = true \n {PREEMPTION}.intra-queue-preemption.enabled = true");
    let jobs = [
        build_job("ana", "", 100, 1024),
        build_job("bo", "", 8, 1024),
    ];
    let simulation = run_simulation(&open_scenario(
        &scheduler,
        &site,
        build_nodes(3, 8192),
        &jobs,
    ));
    assert_eq!(
        simulation.compute_outcome(0).cause.unwrap().limit,
        LimitKind::PartitionFull
    );
    assert_eq!(
        simulation.render_limit_breakdown(0)[0].reason,
        "The limit is 24 GB (24 GB × user-limit-factor 1). The last container may exceed it."
    );
    assert!(
        simulation
            .compute_outcome(1)
            .format_message()
            .contains("Intra-queue preemption is enabled")
    );
}

#[test]
fn free_and_packing_limit_checks_exclude_later_jobs() {
    let jobs = [
        build_job("etl", "b", 44, 1024),
        build_job("bi", "a", 90, 1024),
    ];
    let limit_checks = run_simulation(&open_scenario(
        TWO_QUEUES,
        "",
        build_nodes(1, 102_400),
        &jobs,
    ))
    .render_limit_breakdown(0);
    assert_eq!(
        limit_checks
            .iter()
            .map(|limit_check| limit_check.allowed_count)
            .collect::<Vec<_>>(),
        [30, 99, 99, 99]
    );
    assert_eq!(
        limit_checks[2].reason,
        "Besides this job's containers, the partition has 69 GB available \
         before job 2 is submitted."
    );
}

#[test]
fn cause_message_compares_am_limit_with_idle_cluster() {
    let scheduler = "root.queues = a,b \n root.a.capacity = 90 \n root.b.capacity = 10 \n \
        root.b.user-limit-factor = -1";
    let mut jobs = vec![build_job("ana", "a", 80, 1024)];
    jobs.extend(["bo", "cy", "di"].map(|user| build_job(user, "b", 1, 1024)));
    let message = compute_cause_message(
        &open_scenario(scheduler, "", build_nodes(1, 102_400), &jobs),
        3,
    );
    assert!(message.contains("so the AM limit is 2 GB"), "{message}");
    assert!(
        message.ends_with("On an idle cluster the queue's AM limit is 10 GB."),
        "{message}"
    );
}

#[test]
fn am_resize_fix_preserves_container_size() {
    let mut jobs = [build_job("ana", "", 2, 5120), build_job("ana", "", 1, 8192)];
    jobs[1]["am"]["resources"]["memory-mb"] = 4096.into();
    let mut session = open_scenario(ONE_QUEUE, "", build_nodes(2, 8192), &jobs);
    apply_job_fix(&mut session, 1);
    let requests: Vec<_> = session.workload().jobs[1]
        .demand()
        .iter_requests()
        .map(|request| request.memory_mb())
        .collect();
    assert_eq!(requests, [3072, 8192]);
}

#[test]
fn job_exceeding_cluster_capacity_has_no_fix() {
    let site = "yarn.scheduler.minimum-allocation-mb = 256";
    let session = open_scenario(
        ONE_QUEUE,
        site,
        build_nodes(4, 30_000),
        &[build_job("ana", "", 200, 1024)],
    );
    assert_eq!(
        run_simulation(&session)
            .compute_outcome(0)
            .cause
            .unwrap()
            .limit,
        LimitKind::Fragmentation
    );
    assert!(query::start_fix_search(&session, &run_simulation(&session), 0).is_none());
}

#[test]
fn cluster_capacity_takes_precedence_over_user_limit_as_cause() {
    let scheduler = format!("{TWO_QUEUES} \n root.a.user-limit-factor = 1.4");
    let session = open_scenario(
        &scheduler,
        "",
        build_nodes(2, 65_536),
        &[build_job("etl", "a", 500, 2048)],
    );
    let cause = run_simulation(&session).compute_outcome(0).cause.unwrap();
    assert_eq!(cause.limit, LimitKind::PartitionFull, "{}", cause.message);
}

#[test]
fn acl_fix_preserves_variable_reference() {
    let scheduler = format!(
        "{TWO_QUEUES} \n root.acl_submit_applications = admin \n root.acl_administer_queue = admin
        team = bi \n root.a.acl_submit_applications = ${{yarn.scheduler.capacity.team}}"
    );
    let session = open_scenario(
        &scheduler,
        "yarn.acl.enable = true",
        build_nodes(2, 65_536),
        &[build_job("etl", "a", 1, 1024)],
    );
    let Some(FixSearchResult::Fix(fix)) =
        query::start_fix_search(&session, &run_simulation(&session), 0)
            .unwrap()
            .run_to_completion()
    else {
        panic!("no fix")
    };
    assert_eq!(
        fix.properties[0].value.as_deref(),
        Some("etl,${yarn.scheduler.capacity.team}")
    );
}
