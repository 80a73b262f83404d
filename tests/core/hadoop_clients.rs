//! MapReduce, Tez and generic jobs, and the shell syntax of pasted commands.

use headroom_core::scheduler::Simulation;
use headroom_core::scheduler::client::Framework;
use headroom_core::scheduler::command_line::ParsedCommands;
use headroom_core::scheduler::explain::JobState;
use headroom_core::scheduler::workload::{Job, Workload};
use headroom_core::session::query;
use serde_json::{Value, json};

use crate::support::*;

const ONE_QUEUE: &str = "root.queues = default \n root.default.capacity = 100";

fn simulate_jobs(scheduler: &str, site: &str, cluster: &str, jobs: Value) -> Simulation {
    let scheduler = build_configuration_xml(scheduler);
    let site = build_configuration_xml(site);
    let jobs = json!({ "jobs": jobs }).to_string();
    let files = [
        ("capacity-scheduler.xml", &*scheduler),
        ("yarn-site.xml", &site),
        ("cluster.json", cluster),
        ("jobs.json", &jobs),
    ];
    run_simulation(&open_files(&files))
}

fn parse_commands(text: &str) -> ParsedCommands {
    ParsedCommands::parse(text, "etl").unwrap()
}

/// The container count, memory in MB and vcores of the AM request and of each container group.
fn list_requests(job: &Job) -> Vec<(u32, i64, i64)> {
    job.demand()
        .iter_requests()
        .map(|request| {
            (
                request.count,
                request.memory_mb(),
                request.resources["vcores"],
            )
        })
        .collect()
}

fn list_unused_tokens(parsed: &ParsedCommands) -> Vec<&str> {
    parsed
        .unused_tokens
        .0
        .iter()
        .map(|token| token.text.as_str())
        .collect()
}

#[test]
fn hadoop_jar_reads_generic_options_up_to_the_first_argument() {
    let parsed = parse_commands(
        "hadoop jar examples.jar terasort -Dmapred.job.queue.name=batch -D mapreduce.job.maps=40 \
         -Dmapreduce.reduce.java.opts='-Xmx3g -Dstore.password=hunter2' -Dmapreduce.map.resource.memory=2Gi \
         -Dmapreduce.job.running.map.limit=25 in out -Dmapreduce.job.reduces=9",
    );
    let job = &parsed.jobs[0];
    assert_eq!(job.submission.queue.as_str(), "batch");
    assert_eq!(job.submission.name.as_str(), "terasort");
    assert_eq!(
        list_requests(job),
        [(1, 1536, 1), (25, 2048, 1), (1, 3840, 1)]
    );
    assert_eq!(
        list_unused_tokens(&parsed),
        [
            "examples.jar",
            "-Dmapreduce.job.reduces=9",
            "in out",
            "-Dstore.password=***"
        ]
    );
    let workload = Workload {
        jobs: parsed.jobs,
        tests: Vec::new(),
    };
    assert!(!workload.to_json().contains("hunter2"));
}

#[test]
fn distcp_and_sqoop_have_no_reduces() {
    assert_eq!(
        list_requests(&parse_commands("hadoop distcp -m 50 a b").jobs[0])[1..],
        [(50, 1024, 1)]
    );
    let sqoop = parse_commands("sqoop import --password hunter2 --table t");
    assert_eq!(list_requests(&sqoop.jobs[0])[1..], [(4, 1024, 1)]);
    assert_eq!(list_unused_tokens(&sqoop), ["--password *** --table t"]);
}

#[test]
fn mapreduce_am_above_the_maximum_allocation_is_rejected() {
    let jobs = json!([{"user": "etl", "mapreduce": {}}]);
    let simulation = simulate_jobs(
        ONE_QUEUE,
        "yarn.scheduler.maximum-allocation-mb = 1024",
        ONE_NODE,
        jobs,
    );
    assert_eq!(simulation.list_ranks(), [(JobState::Rejected, 0)]);
}

#[test]
fn oversized_reduce_fails_job_unless_reduce_count_is_zero() {
    let build_job = |reduce_count| json!({"user": "etl", "mapreduce": {"mapreduce.reduce.memory.mb": "9000", "mapreduce.job.reduces": reduce_count}});
    let simulation = simulate_jobs(
        ONE_QUEUE,
        "",
        ONE_NODE,
        json!([build_job("1"), build_job("0")]),
    );
    assert_eq!(
        simulation.list_ranks(),
        [(JobState::RequestRejected, 0), (JobState::Running, 2)]
    );
    assert_eq!(
        simulation.compute_outcome(0).format_summary(),
        "Starts, and then fails."
    );
}

#[test]
fn queue_setting_in_jobs_json_selects_queue() {
    let jobs = json!([
        {"user": "etl", "mapreduce": {"mapreduce.job.queuename": "b"}},
        {"user": "etl", "tez": {"tez.queue.name": "b"}},
        {"user": "etl", "spark": {"spark.yarn.queue": "b"}},
        {"user": "etl", "flink": {"yarn.application.queue": "b"}},
    ]);
    let simulation = simulate_jobs(TWO_QUEUES, "", ONE_NODE, jobs);
    assert!(
        simulation
            .list_outcomes()
            .iter()
            .all(|outcome| outcome.queue.as_deref() == Some("root.b"))
    );
}

#[test]
fn hive_reads_url_hiveconf_and_leading_set_statements() {
    let parsed = parse_commands(
        "beeline -u 'jdbc:hive2://hs2/db;password=hunter2?tez.queue.name=bi' -n analyst -p hunter2 \
         --hiveconf tez.grouping.split-count=30 -e 'SET hive.tez.container.size=4096; select 1; set hive.tez.cpu.vcores=2'",
    );
    let job = &parsed.jobs[0];
    assert_eq!(job.submission.user.as_str(), "analyst");
    assert_eq!(job.submission.queue.as_str(), "bi");
    assert_eq!(list_requests(job), [(1, 1536, 1), (30, 4096, 1)]);
    assert_eq!(
        list_unused_tokens(&parsed),
        [
            "-u jdbc:hive2://hs2/db",
            "-p ***",
            "select 1",
            "set hive.tez.cpu.vcores=2"
        ]
    );
    let mapreduce_engine = parse_commands("hive --hiveconf hive.execution.engine=mr -f report.sql");
    assert_eq!(
        mapreduce_engine.jobs[0].sizing.framework(),
        Framework::MapReduce
    );
}

#[test]
fn tez_without_hive_uses_tez_task_memory() {
    let parsed = parse_commands(
        "yarn jar tez-examples.jar wordcount -Dtez.task.resource.memory.mb=3000 in out",
    );
    assert_eq!(
        list_requests(&parsed.jobs[0]),
        [(1, 1024, 1), (10, 3000, 1)]
    );
}

const TWO_LABELS: &str = r#"{"labels": [{"name": "head"}, {"name": "work"}], "nodes": [
    {"label": "head", "resources": {"memory-mb": 8192, "vcores": 8}},
    {"count": 4, "label": "work", "resources": {"memory-mb": 8192, "vcores": 8}}]}"#;
const LABELED_QUEUE: &str = "root.queues = default \n root.default.capacity = 100 \n \
    root.accessible-node-labels.head.capacity = 100
    root.accessible-node-labels.work.capacity = 100 \n \
    root.default.accessible-node-labels.head.capacity = 100
    root.default.accessible-node-labels.work.capacity = 100";

#[test]
fn job_supports_multiple_container_groups() {
    let size = json!({"memory-mb": 1500, "vcores": 1});
    let jobs = json!([{"user": "etl", "am": {"label": "work", "resources": size},
        "containers": [{"count": 1, "label": "head", "resources": size}, {"count": 3, "label": "work", "resources": size}]}]);
    let workload = Workload::from_json(&json!({ "jobs": jobs }).to_string()).unwrap();
    assert_eq!(Workload::from_json(&workload.to_json()).unwrap(), workload);
    let outcome = simulate_jobs(LABELED_QUEUE, "", TWO_LABELS, jobs).compute_outcome(0);
    assert_eq!(
        outcome
            .groups
            .iter()
            .map(|group| group.allocated_count)
            .collect::<Vec<_>>(),
        [1, 3]
    );
}

#[test]
fn resource_manager_applies_default_am_label() {
    let jobs = json!([{"user": "etl", "am": {"resources": {"memory-mb": 1024, "vcores": 1}}}]);
    let site = "yarn.resourcemanager.node-labels.am.default-node-label-expression = head";
    assert_eq!(
        simulate_jobs(LABELED_QUEUE, "", TWO_LABELS, jobs.clone()).list_ranks(),
        [(JobState::Waiting, 0)]
    );
    assert_eq!(
        simulate_jobs(LABELED_QUEUE, site, TWO_LABELS, jobs).list_ranks(),
        [(JobState::Running, 0)]
    );
}

#[test]
fn default_am_label_overrides_application_label() {
    let jobs =
        json!([{"user": "etl", "mapreduce": {"mapreduce.job.node-label-expression": "work"}}]);
    let site = "yarn.resourcemanager.node-labels.am.default-node-label-expression = head";
    let simulation = simulate_jobs(LABELED_QUEUE, site, TWO_LABELS, jobs);
    let demand = simulation.resolve_demand(0);
    let labels: Vec<_> = demand
        .iter_requests()
        .map(|request| request.label.as_deref())
        .collect();
    assert_eq!(labels, [Some("head"), Some("work"), Some("work")]);
}

#[test]
fn framework_settings_override_saved_requests() {
    let jobs = json!([{"user": "etl", "spark": {}, "am": {"resources": {"memory-mb": 5000, "vcores": 1}}}]);
    let sizes = simulate_jobs(ONE_QUEUE, "", ONE_NODE, jobs).compute_container_sizes(0);
    assert_eq!(sizes.am[0], 1024);
    assert!(
        sizes
            .notes
            .concat()
            .contains("the Spark settings take precedence")
    );
}

#[test]
fn equivalent_shell_syntax_parses_to_same_job() {
    let expected =
        parse_commands("spark-submit --name 'daily load' \\\n --num-executors 7 a.jar").jobs;
    for text in [
        "spark-submit --name “daily load” \\\r\n --num-executors 7 a.jar",
        "\u{feff}spark-submit\u{a0}--name ‘daily load’ \\ \r --num-executors 7 a.jar",
        "OPTIONS='--num-executors 7'\nspark-submit --name 'daily load' $OPTIONS a.jar",
        "set -e -u\nCOUNT=7 # executors\nspark-submit --name \"daily load\" --num-executors ${COUNT} a.jar > log 2>&1 &",
    ] {
        assert_eq!(parse_commands(text).jobs, expected, "{text}");
    }
}

#[test]
fn each_command_is_parsed_or_listed_as_unused() {
    let parsed = parse_commands(
        "cd /opt && hadoop jar a.jar; spark-submit b.jar\n--queue b\nflink run -yid application_1_1 c.jar",
    );
    assert_eq!(parsed.jobs.len(), 2);
    assert_eq!(
        list_unused_tokens(&parsed),
        [
            "cd …",
            "a.jar",
            "--queue b",
            "flink run -yid application_1_1 c.jar"
        ]
    );
}

#[test]
fn unassigned_variable_is_an_error() {
    let error = ParsedCommands::parse("hadoop jar a.jar -Dmapreduce.job.queuename=$QUEUE", "etl")
        .unwrap_err();
    assert!(
        error.to_message().starts_with("the queue is $QUEUE"),
        "{error}"
    );
}

#[test]
fn conditionally_assigned_variable_is_unknown() {
    let text = "Q=a\nif [ -n \"$1\" ]; then\n  Q=b\nfi\nspark-submit --queue $Q a.jar";
    assert!(
        ParsedCommands::parse(text, "etl")
            .unwrap_err()
            .to_message()
            .starts_with("the queue is $Q")
    );
}

#[test]
fn kinit_and_principal_set_user() {
    for text in [
        "kinit -kt k.keytab bi/host@EXAMPLE.COM; hadoop jar a.jar",
        "spark-submit --principal bi@EXAMPLE.COM --keytab k a.jar",
    ] {
        assert_eq!(parse_commands(text).jobs[0].submission.user, "bi", "{text}");
    }
}

#[test]
fn unused_tokens_redact_passwords() {
    let parsed = parse_commands(
        "echo hunter2 | kinit etl; mysql -phunter2; beeline -u jdbc:hive2://h -phunter2 analyst hunter2
         sqoop export --connect jdbc:oracle:thin:scott/hunter2@db:1521/x; spark-submit a.jar -p hunter2",
    );
    assert_eq!(parsed.jobs.len(), 3);
    assert!(
        !list_unused_tokens(&parsed).concat().contains("hunter2"),
        "{:?}",
        list_unused_tokens(&parsed)
    );
}

#[test]
fn queue_is_parsed_after_backticks_or_sudo_hive() {
    for text in [
        "spark-submit --name x_`date +%F` --queue b a.jar",
        "sudo -u hive -E spark-submit --queue b a.jar",
    ] {
        let job = parse_commands(text).jobs.remove(0);
        assert_eq!(job.sizing.framework(), Framework::Spark, "{text}");
        assert_eq!(job.submission.queue.as_str(), "b", "{text}");
    }
}

#[test]
fn negative_reduce_count_is_unset() {
    let parsed = parse_commands(
        "hive -e 'set hive.execution.engine=mr; set mapred.reduce.tasks=-1; select 1'",
    );
    assert_eq!(list_requests(&parsed.jobs[0])[2], (1, 1024, 1));
}

#[test]
fn simulation_is_unavailable_while_an_acl_has_an_unknown_variable() {
    let session = open_session(&format!(
        "{ONE_QUEUE} \n root.default.acl_submit_applications = ${{env.TEAM}}"
    ));
    let error = query::create_simulation(&session).err().unwrap();
    assert!(error.to_message().contains("TEAM"));
}

#[test]
fn simulation_notes_report_unread_defaults_file() {
    let simulation = simulate_jobs(
        ONE_QUEUE,
        "",
        ONE_NODE,
        json!([{"user": "etl", "mapreduce": {}}]),
    );
    assert!(
        simulation
            .compute_container_sizes(0)
            .notes
            .concat()
            .contains("mapred-site.xml")
    );
}

#[test]
fn generic_container_size_is_preserved_when_count_is_cleared() {
    let session = open_session(ONE_QUEUE);
    let example = Job::new(Framework::Generic, Default::default())
        .unwrap()
        .sizing;
    let fields = example.list_form_fields(&session.analysis().settings.types);
    let find_field = |key: &str| fields.iter().find(|field| field.key == key).unwrap();
    let without_count = example.with_field(find_field("1.count"), "").unwrap();
    assert_eq!(
        without_count
            .with_field(find_field("1.count"), "10")
            .unwrap(),
        example
    );
    let memory_field = find_field("1.resource.memory-mb");
    let without_size = without_count.with_field(memory_field, "").unwrap();
    assert!(without_size.demand().groups.is_empty());
    let with_second_group = example.with_field(find_field("2.count"), "3").unwrap();
    assert_eq!(with_second_group.demand().count_containers(), 13);
}
