//! Flink jobs: requests, failures, command lines and form fields. Each expected request was
//! recorded from Flink 2.4.0 or 1.20.6.

use headroom_core::resource::{GPU, ResourceTypes};
use headroom_core::scheduler::Simulation;
use headroom_core::scheduler::admission::RejectionSource;
use headroom_core::scheduler::client::{ContainerRole, FormField, Framework, JobSizing};
use headroom_core::scheduler::command_line::ParsedCommands;
use headroom_core::scheduler::explain::JobState;
use serde_json::{Value, json};

use crate::support::*;

const APPLICATION_COMMAND: &str = "flink run -t yarn-application";

fn create_job_sizing(settings: Value) -> JobSizing {
    JobSizing::new(Framework::Flink, serde_json::from_value(settings).unwrap()).unwrap()
}

fn simulate_job(scheduler: &str, settings: Value) -> Simulation {
    let jobs = json!({"jobs": [{"user": "etl", "queue": "a", "flink": settings}]}).to_string();
    let files = [
        (
            "capacity-scheduler.xml",
            &*build_configuration_xml(scheduler),
        ),
        ("cluster.json", ONE_NODE),
        ("jobs.json", &jobs),
    ];
    run_simulation(&open_files(&files))
}

fn list_unused_tokens(command_line: &str) -> Vec<String> {
    ParsedCommands::parse(command_line, "etl")
        .unwrap()
        .unused_tokens
        .0
        .into_iter()
        .map(|token| token.text)
        .collect()
}

fn describe_task_managers(sizing: &JobSizing) -> String {
    let request = &sizing.demand().groups[0].request;
    format!(
        "{} x {} MB, {} vcores",
        request.count,
        request.memory_mb(),
        request.resources["vcores"]
    )
}

fn find_form_field(sizing: &JobSizing, title: &str) -> FormField {
    sizing
        .list_form_fields(&ResourceTypes::from_custom_types([]))
        .into_iter()
        .find(|field| field.title == title)
        .unwrap()
}

#[track_caller]
fn check_command_line(
    command_line: &str,
    expected_queue: &str,
    expected_request: &str,
    expected_unused: &[&str],
) {
    let job = parse_job(command_line);
    assert_eq!(job.submission.queue, expected_queue);
    assert_eq!(describe_task_managers(&job.sizing), expected_request);
    assert_eq!(list_unused_tokens(command_line), expected_unused);
}

#[track_caller]
fn check_parse_error(command_line: &str, expected: &str) {
    let message = ParsedCommands::parse(command_line, "etl")
        .unwrap_err()
        .to_string();
    assert!(message.contains(expected), "{message}");
}

#[track_caller]
fn check_job_failure(
    simulation: Simulation,
    expected_state: JobState,
    expected_source: RejectionSource,
    expected: &str,
) {
    let outcome = simulation.compute_outcome(0);
    assert_eq!(outcome.state, expected_state);
    assert_eq!(outcome.rejected_by, Some(expected_source));
    assert_eq!(outcome.allocated_count, 0);
    let message = outcome.format_message();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn task_manager_memory_derives_from_flink_size_or_components() {
    for (settings, expected_mb) in [
        (
            json!({"taskmanager.memory.flink.size": "4g", "taskmanager.memory.jvm-metaspace.size": "1g"}),
            5688,
        ),
        (
            json!({"taskmanager.memory.task.heap.size": "4g", "taskmanager.memory.managed.size": "1g"}),
            6921,
        ),
        (
            json!({"taskmanager.memory.process.size": "4 gibibytes"}),
            4096,
        ),
        // The JobManager derives the overhead again, so the process size is not requested.
        (
            json!({"taskmanager.memory.process.size": "4096m", "taskmanager.memory.flink.size": "3000m"}),
            3617,
        ),
    ] {
        let sizing = create_job_sizing(settings.clone());
        let request = &sizing.demand().groups[0].request;
        assert_eq!(request.memory_mb(), expected_mb, "{settings}");
    }
}

#[test]
fn notes_report_assumed_process_size() {
    let notes = create_job_sizing(json!({"taskmanager.memory.flink.size": "4g"}))
        .demand()
        .notes
        .join("\n");
    assert!(
        notes.contains("jobmanager.memory.process.size is assumed to be 1600m"),
        "{notes}"
    );
    assert!(
        notes.contains("taskmanager.memory.process.size is assumed to be removed"),
        "{notes}"
    );
}

#[test]
fn client_rejects_invalid_memory_sizes() {
    for (settings, expected) in [
        (
            json!({"taskmanager.memory.process.size": "4096"}),
            "4,096 bytes, as it has no unit",
        ),
        (
            json!({"taskmanager.memory.process.size": "1728m", "taskmanager.memory.flink.size": "4g"}),
            "(1,728 MB)",
        ),
        (
            json!({"taskmanager.memory.managed.size": "1.5g"}),
            "taskmanager.memory.managed.size is \"1.5g\"",
        ),
        (
            json!({"taskmanager.memory.process.size": "1t"}),
            "1,048,576 MB",
        ),
    ] {
        check_job_failure(
            simulate_job(TWO_QUEUES, settings),
            JobState::Rejected,
            RejectionSource::Client,
            expected,
        );
    }
}

#[test]
fn job_manager_requests_no_task_manager_with_an_undeclared_gpu() {
    let settings = json!({"external-resources": "gpu", "external-resource.gpu.amount": "1", "external-resource.gpu.yarn.config-key": GPU});
    check_job_failure(
        simulate_job(TWO_QUEUES, settings),
        JobState::RequestRejected,
        RejectionSource::ApplicationMaster,
        GPU,
    );
}

#[test]
fn job_manager_requests_no_task_manager_above_the_queue_maximum_allocation() {
    let scheduler = format!("{TWO_QUEUES} \n root.a.maximum-allocation-mb = 4096");
    let simulation = simulate_job(&scheduler, json!({"taskmanager.memory.process.size": "5g"}));
    check_job_failure(
        simulation,
        JobState::RequestRejected,
        RejectionSource::ApplicationMaster,
        "root.a allows at most",
    );
}

#[test]
fn invalid_parallelism_fails_in_client_or_am_by_target() {
    for (target, state, source) in [
        ("yarn-per-job", JobState::Rejected, RejectionSource::Client),
        (
            "yarn-application",
            JobState::RequestRejected,
            RejectionSource::ApplicationMaster,
        ),
        (
            "yarn-session",
            JobState::RequestRejected,
            RejectionSource::ApplicationMaster,
        ),
    ] {
        let simulation = simulate_job(
            TWO_QUEUES,
            json!({"execution.target": target, "parallelism.default": "0"}),
        );
        check_job_failure(simulation, state, source, "parallelism.default is 0");
    }
}

#[test]
fn target_option_disables_yarn_options() {
    check_command_line(
        "flink run-application -t yarn-application -yqu etl -ytm 8192 -ys 4 -p 8 app.jar",
        "",
        "8 x 1728 MB, 1 vcores",
        &["-yqu etl", "-ytm 8192", "-ys 4", "app.jar"],
    );
}

#[test]
fn yarn_cluster_mode_ignores_generic_properties() {
    check_command_line(
        "flink run -m yarn-cluster -Dtaskmanager.memory.process.size=8g -Dyarn.application.queue=etl app.jar",
        "",
        "1 x 1728 MB, 1 vcores",
        &[
            "-Dtaskmanager.memory.process.size=8g",
            "-Dyarn.application.queue=etl",
            "app.jar",
        ],
    );
}

#[test]
fn yarn_property_overrides_its_option() {
    check_command_line(
        "flink run -m yarn-cluster -ytm 2048 -yD taskmanager.memory.process.size=8g app.jar",
        "",
        "1 x 8192 MB, 1 vcores",
        &["-ytm 2048", "app.jar"],
    );
}

#[test]
fn attached_option_value_is_parsed_and_first_occurrence_applies() {
    check_command_line(
        "flink run -m yarn-cluster -p8 -p 3 --yarnqueue=etl -dn app.jar -ys 4",
        "etl",
        "8 x 1728 MB, 1 vcores",
        &["-p 3", "-dn", "app.jar", "-ys 4"],
    );
}

#[test]
fn yarn_session_stops_parsing_at_unknown_option() {
    check_command_line(
        "yarn-session.sh -qu etl -s 2 -n 4 -tm 4096",
        "etl",
        "1 x 1728 MB, 2 vcores",
        &["-n 4 -tm 4096"],
    );
}

#[test]
fn command_without_application_reports_reason() {
    for (command_line, expected) in [
        (
            "flink run -yid application_1700000000000_0001 -p 8 app.jar",
            "session that is already running",
        ),
        (
            "flink run -m jobmanager.example:8081 -p 8 app.jar",
            "JobManager that is already running",
        ),
        (
            "flink run -e yarn-session -p 8 app.jar",
            "session that is already running",
        ),
        ("flink run -p 8 app.jar", "names no target"),
        (
            "flink run -t kubernetes-application app.jar",
            "kubernetes-application is not one of YARN's",
        ),
        (
            "flink run -m yarn-cluster -q etl -p 8 app.jar",
            "Flink has no option -q",
        ),
        (
            "flink run -m yarn-cluster -yDparallelism.default=4 app.jar",
            "Put a space after -yD",
        ),
        (
            "flink run -t yarn-application -yd app.jar",
            "Flink 2.x has no option -yd",
        ),
        (
            "flink run -t yarn-application $OPTIONS -p 8 app.jar",
            "$OPTIONS is not an option",
        ),
        ("flink run -t yarn-application -p 8", "names no jar"),
        ("yarn-session.sh -q etl", "the queue is -qu"),
    ] {
        check_parse_error(command_line, expected);
    }
}

#[test]
fn command_parser_drops_secrets_and_unrelated_settings() {
    let command_line = format!(
        "{APPLICATION_COMMAND} -Ds3.secret-key=hunter2 -D db.password hunter2 -Dstate.backend.type=rocksdb -p 2 app.jar --password hunter2"
    );
    assert_eq!(
        parse_job(&command_line)
            .sizing
            .properties()
            .keys()
            .collect::<Vec<_>>(),
        ["parallelism.default"]
    );
    assert_eq!(
        list_unused_tokens(&command_line),
        [
            "-Ds3.secret-key=***",
            "-D db.password=***",
            "-Dstate.backend.type=rocksdb",
            "app.jar",
            "--password ***"
        ]
    );
}

#[test]
fn vcores_field_shows_and_removes_pasted_cpu_cores() {
    let sizing = parse_job(&format!(
        "{APPLICATION_COMMAND} -Dtaskmanager.cpu.cores=2.5 -Dyarn.containers.vcores=2 app.jar"
    ))
    .sizing;
    assert_eq!(describe_task_managers(&sizing), "1 x 1728 MB, 3 vcores");
    let field = find_form_field(&sizing, "vcores");
    assert_eq!(field.key, "taskmanager.cpu.cores");

    let cleared = sizing.with_field(&field, "").unwrap();
    assert_eq!(describe_task_managers(&cleared), "1 x 1728 MB, 2 vcores");
    assert_eq!(
        find_form_field(&cleared, "vcores").key,
        "yarn.containers.vcores"
    );
}

#[test]
fn gpu_field_adds_and_removes_the_external_resource() {
    let sizing = create_job_sizing(json!({}));
    let fields = sizing.list_form_fields(&ResourceTypes::from_custom_types([]));
    let field = fields
        .iter()
        .find(|field| field.resource_type.as_deref() == Some(GPU))
        .unwrap();
    let with_gpus = sizing.with_field(field, "2").unwrap();
    assert_eq!(with_gpus.demand().groups[0].request.resources[GPU], 2);
    assert_eq!(with_gpus.with_field(field, "").unwrap(), sizing);
}

#[test]
fn resize_updates_effective_memory_setting() {
    let sizing = create_job_sizing(json!({"taskmanager.memory.flink.size": "8g"}));
    let resizing = sizing.resize_memory(ContainerRole::Group(0), 4096).unwrap();
    assert_eq!(resizing.key, "taskmanager.memory.flink.size");
    assert_eq!(
        describe_task_managers(&resizing.sizing),
        "1 x 4096 MB, 1 vcores"
    );
}

#[test]
fn invalid_stored_flink_values_load_as_rejected_jobs() {
    for (key, value) in [
        ("external-resource.gpu.amount", "0.5"),
        ("taskmanager.numberOfTaskSlots", "3000000000"),
        ("taskmanager.cpu.cores", "inf"),
        ("taskmanager.memory.process.size", "4\u{a0}g"),
    ] {
        let settings = json!({"external-resources": "[gpu]", "external-resource.gpu.yarn.config-key": GPU, key: value});
        check_job_failure(
            simulate_job(TWO_QUEUES, settings),
            JobState::Rejected,
            RejectionSource::Client,
            key,
        );
    }
}
