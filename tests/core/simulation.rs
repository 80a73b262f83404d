//! Job simulation: request sizes, fixes for limits, and resource localization.

use headroom_core::scheduler::command_line::ParsedCommands;
use headroom_core::scheduler::explain::JobState;
use headroom_core::scheduler::localization::{LocalResource, LocalizationStatus, ResourceSet};
use headroom_core::scheduler::workload::Workload;
use headroom_core::session::{Session, query};
use headroom_core::tuning::FixSearchResult;
use serde_json::{Value, json};

use crate::support::*;

const GB: u64 = 1 << 30;

fn build_job(user: &str, queue: &str, count: u32) -> Value {
    let size = json!({"memory-mb": 1024, "vcores": 1});
    json!({"user": user, "queue": queue, "am": {"resources": size}, "containers": {"count": count, "resources": size}})
}

fn open_session_with_jobs(lines: &str, jobs: Value) -> Session {
    let scheduler = build_configuration_xml(lines);
    let jobs = json!({ "jobs": jobs }).to_string();
    open_files(&[
        ("capacity-scheduler.xml", &scheduler),
        ("cluster.json", ONE_NODE),
        ("jobs.json", &jobs),
    ])
}

/// The AM's memory in MB, then the count, memory in MB and vcores of the containers.
fn parse_request_sizes(command_line: &str) -> (i64, u32, i64, i64) {
    let demand = parse_job(command_line).demand().clone();
    let containers = &demand.groups[0].request;
    (
        demand.am.unwrap().request.memory_mb(),
        containers.count,
        containers.resources["memory-mb"],
        containers.resources["vcores"],
    )
}

#[test]
fn spark_adds_overhead_off_heap_and_python_memory() {
    assert_eq!(
        parse_request_sizes("spark-submit app.jar"),
        (896, 2, 1408, 1)
    );
    assert_eq!(
        parse_request_sizes(
            "spark-submit --deploy-mode cluster --driver-memory 10g --num-executors=5 \\\n --executor-memory 20G --executor-cores 4 app.jar --num-executors 9"
        ),
        (11_264, 5, 22_528, 4)
    );
    let extra_options =
        "--conf spark.executor.pyspark.memory=1g --conf spark.memory.offHeap.size=2g";
    let (_, _, executor_mb, _) =
        parse_request_sizes(&format!("spark-submit {extra_options} app.jar"));
    assert_eq!(executor_mb, 1408);
    let (_, _, executor_mb, _) = parse_request_sizes(&format!(
        "spark-submit {extra_options} -c spark.memory.offHeap.enabled=true app.py"
    ));
    assert_eq!(executor_mb, 1408 + 3072);
}

#[test]
fn flink_task_manager_count_derives_from_parallelism() {
    assert_eq!(
        parse_request_sizes("flink run -m yarn-cluster -p 9 -ys 4 -ytm 8192 -yjm 2g app.jar"),
        (2048, 3, 8192, 4)
    );
    assert_eq!(
        parse_request_sizes(
            "flink run -t yarn-application -Dtaskmanager.memory.flink.size=16g \\ \n -Djobmanager.memory.flink.size=1g a.jar"
        ),
        (1472, 1, 17_664, 1)
    );
}

#[test]
fn executable_is_detected_after_command_prefixes() {
    for command_line in [
        "sudo -u flink flink run -t yarn-application app.jar",
        "cd /opt/flink && HADOOP_USER_NAME=flink bin/yarn-session.sh",
    ] {
        assert_eq!(parse_job(command_line).submission.user, "flink");
    }
}

#[test]
fn parsed_command_line_excludes_secrets() {
    let command_line = "spark-submit --conf spark.db.password=hunter2 --jars s3a://key:hunter2@b/x.jar,https://b/y.jar?s=hunter2 a.jar hunter2";
    let job = parse_job(command_line);
    let workload = Workload {
        jobs: vec![job],
        tests: Vec::new(),
    };
    assert!(!workload.to_json().contains("hunter2"));
}

#[test]
fn fix_is_minimal_and_reports_affected_jobs() {
    let lines = format!("{TWO_QUEUES} \n root.a.user-limit-factor = 2");
    let mut session = open_session_with_jobs(
        &lines,
        json!([build_job("etl", "b", 44), build_job("bi", "a", 60)]),
    );
    let before = run_simulation(&session);
    assert_eq!(
        before.compute_outcome(0).format_message(),
        "Gets 30 of 44 containers. user-limit-factor is 1 for root.b, so the user limit is 30 GB."
    );
    let Some(FixSearchResult::Fix(fix)) = query::start_fix_search(&session, &before, 0)
        .unwrap()
        .run_to_completion()
    else {
        panic!("no fix")
    };
    assert_eq!(
        (fix.title.as_str(), fix.list_side_effects()),
        (
            "Set user-limit-factor to 1.5",
            vec!["job 2 loses 6 containers"]
        )
    );
    session.apply_command(&fix.command).unwrap();
    assert_eq!(
        run_simulation(&session).list_ranks(),
        [(JobState::Running, 44), (JobState::Running, 54)]
    );
}

#[test]
fn incremental_simulation_matches_single_run() {
    let session = open_session_with_jobs(
        TWO_QUEUES,
        json!([
            build_job("etl", "b", 44),
            build_job("bi", "a", 90),
            build_job("ml", "a", 9)
        ]),
    );
    let mut incremental = query::create_simulation(&session).unwrap();
    while !incremental.run_steps(1) {}
    assert_eq!(
        incremental.list_outcomes(),
        run_simulation(&session).list_outcomes()
    );
}

#[test]
fn resource_visibility_determines_localization_cache_reuse() {
    let get_second_job_download_sizes = |visibility, user| {
        let build_file = |link| json!({"path": "hdfs:///model.bin", "size": GB, "link": link, "visibility": visibility});
        let jobs = ["etl", user].map(|user| {
            let mut job = build_job(user, "a", 2);
            job["files"] = json!([build_file("one"), build_file("two")]);
            job
        });
        let group = run_simulation(&open_session_with_jobs(TWO_QUEUES, json!(jobs)))
            .compute_localization(1)
            .groups
            .remove(0);
        (group.cold_cache_bytes, group.warm_cache_bytes)
    };
    assert_eq!(get_second_job_download_sizes("public", "bi"), (GB, 0));
    assert_eq!(get_second_job_download_sizes("private", "bi"), (GB, GB));
    assert_eq!(get_second_job_download_sizes("private", "etl"), (GB, 0));
    assert_eq!(
        get_second_job_download_sizes("application", "etl"),
        (GB, GB)
    );
}

#[test]
fn resource_set_merges_upload_flags_and_replaces_links() {
    let build_file = |path: &str, link: &str| LocalResource {
        path: path.into(),
        link: link.into(),
        ..LocalResource::default()
    };
    let old = build_file("v1.jar", "app.jar");
    let new = build_file("v2.jar", "app.jar");
    let localize_files = |files: &[LocalResource]| {
        let mut set = ResourceSet::default();
        set.add_resources(files);
        assert_eq!(set.list_downloads().len(), 1);
        assert_eq!(set.get_status(&files[0]), Some(LocalizationStatus::Pending));
        set.complete_localization(&files[0].build_cache_key(), LocalizationStatus::Localized);
        set
    };
    let launched = localize_files(&[
        old.clone(),
        LocalResource {
            shared_cache: true,
            ..build_file("v1.jar", "copy.jar")
        },
    ]);
    assert!(launched.is_uploaded(&old));
    let merged = ResourceSet::merge_sets([launched, localize_files(std::slice::from_ref(&new))]);
    assert_eq!(merged.get_status(&old), None);
    assert_eq!(merged.get_status(&new), Some(LocalizationStatus::Localized));
}

#[test]
fn workload_round_trips_through_json_and_storage() {
    for example in EXAMPLES {
        let session = open_files(example);
        assert_eq!(
            &Workload::from_json(&session.workload().to_json()).unwrap(),
            session.workload()
        );
        let restored = reload_session(&session);
        assert_eq!(restored.workload(), session.workload());
    }
}

#[test]
fn gpu_request_on_partition_without_gpus_suggests_label() {
    let mut gpu_job = build_job("ana", "a", 4);
    gpu_job["containers"]["resources"]["yarn.io/gpu"] = 1.into();
    let session = open_session_with_gpus(
        TWO_QUEUES,
        &json!({ "jobs": [gpu_job] }).to_string(),
        Default::default(),
    );
    let cause = run_simulation(&session).compute_outcome(0).cause.unwrap();
    assert_eq!(
        (cause.message.as_str(), cause.key),
        (
            "The nodes without a label have no GPUs. Request the label gpu.",
            None
        )
    );
}

#[test]
fn queue_named_flink_is_not_detected_as_command_line() {
    assert!(!ParsedCommands::is_command_line(
        "# flink run queue\nyarn.scheduler.capacity.root.queues=etl, flink"
    ));
    assert!(!ParsedCommands::is_command_line("root.queues = etl, flink"));
    assert!(ParsedCommands::is_command_line(
        "sudo -u flink bin/flink run app.jar"
    ));
}

#[test]
fn oversized_container_is_packed_at_requested_size() {
    let mut oversized_job = build_job("user", "a", 1);
    oversized_job["containers"]["resources"]["memory-mb"] = json!(20_480);
    let sizes = run_simulation(&open_session_with_jobs(TWO_QUEUES, json!([oversized_job])))
        .compute_container_sizes(0);
    assert_eq!(sizes.container.unwrap()[0], 20_480);
    assert_eq!(sizes.packings[0].containers_per_node, 5);
}

const FLEXIBLE_PARENTS: &str = "root.queues = a,c
    root.a.capacity = 1w
    root.c.capacity = 1w
    root.a.auto-queue-creation-v2.enabled = true
    root.c.auto-queue-creation-v2.enabled = true";

/// Submits a job with one container to each of `queues`.
fn simulate_queue_submissions(lines: &str, queues: &[&str]) -> Vec<(JobState, usize)> {
    let jobs = queues.iter().map(|queue| build_job("user", queue, 1));
    run_simulation(&open_session_with_jobs(lines, jobs.collect())).list_ranks()
}

#[test]
fn leaf_auto_created_at_path_of_parent_accepts_applications() {
    assert_eq!(
        simulate_queue_submissions(FLEXIBLE_PARENTS, &["root.a.b.d", "a.b", "root.a.b"]),
        [
            (JobState::Running, 1),
            (JobState::Rejected, 0),
            (JobState::Running, 1)
        ]
    );
}

#[test]
fn failed_auto_creation_of_duplicate_keeps_existing_queue() {
    let lines = format!(
        "{FLEXIBLE_PARENTS}
        root.a.queues = b
        root.a.b.capacity = 1w
        root.a.auto-queue-creation-v2.leaf-template.maximum-allocation-mb = 999999"
    );
    assert_eq!(
        simulate_queue_submissions(&lines, &["root.a.b", "a.b", "root.c.d", "root.a.b"]),
        [
            (JobState::Running, 1),
            (JobState::Rejected, 0),
            (JobState::Running, 1),
            (JobState::Running, 1)
        ]
    );
}
