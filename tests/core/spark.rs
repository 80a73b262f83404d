//! Spark jobs: rejections, resource types, command lines and form fields. The generated cases are
//! in `tests/cli`.

use headroom_core::resource::{ResourceType, ResourceTypes, Unit};
use headroom_core::scheduler::Simulation;
use headroom_core::scheduler::admission::RejectionSource;
use headroom_core::scheduler::client::{Framework, JobSizing};
use headroom_core::scheduler::command_line::ParsedCommands;
use headroom_core::scheduler::explain::JobState;
use serde_json::{Value, json};

use crate::support::*;

/// Simulates on two nodes of 64 GB, each with 2 of both GPU resource types and 500G of disk. The
/// maximum allocation is 8 GB.
fn simulate_jobs(settings: &[Value]) -> Simulation {
    let calculator =
        "resource-calculator = org.apache.hadoop.yarn.util.resource.DominantResourceCalculator";
    let scheduler = build_configuration_xml(&format!("{TWO_QUEUES} \n {calculator}"));
    let types = build_configuration_xml(
        "yarn.resource-types = yarn.io/gpu,example.com/gpu,disk \n \
        yarn.resource-types.disk.units = G",
    );
    let resources = json!({"memory-mb": 65536, "vcores": 16, "yarn.io/gpu": 2, "example.com/gpu": 2, "disk": 500});
    let cluster = json!({"nodes": [{"count": 2, "resources": resources}]}).to_string();
    let build_job =
        |(index, spark)| json!({"user": format!("user{index}"), "queue": "a", "spark": spark});
    let jobs =
        json!({"jobs": settings.iter().enumerate().map(build_job).collect::<Vec<_>>()}).to_string();
    let files = [
        ("capacity-scheduler.xml", &*scheduler),
        ("resource-types.xml", &types),
        ("cluster.json", &cluster),
        ("jobs.json", &jobs),
    ];
    run_simulation(&open_files(&files))
}

fn simulate_job_as_json(settings: Value) -> Value {
    serde_json::to_value(simulate_jobs(&[settings]).build_report()).unwrap()["jobs"][0].take()
}

fn list_unused_tokens(command_line: &str) -> Vec<String> {
    let tokens = ParsedCommands::parse(command_line, "etl")
        .unwrap()
        .unused_tokens
        .0;
    tokens
        .iter()
        .map(|token| format!("{}: {}", token.text, token.reason))
        .collect()
}

fn capture_parse_error(command_line: &str) -> String {
    ParsedCommands::parse(command_line, "etl")
        .unwrap_err()
        .to_message()
}

fn set_form_field(sizing: &JobSizing, types: &ResourceTypes, title: &str, text: &str) -> JobSizing {
    let field = sizing
        .list_form_fields(types)
        .into_iter()
        .find(|field| field.title == title)
        .unwrap();
    sizing.with_field(&field, text).unwrap()
}

#[test]
fn executor_above_maximum_allocation_is_rejected_before_am_launch() {
    let fitting = json!({"spark.submit.deployMode": "cluster", "spark.driver.memory": "7g"});
    let mut oversized = fitting.clone();
    oversized["spark.executor.memory"] = json!("8g");
    assert_eq!(
        simulate_jobs(&[fitting.clone(), fitting.clone()])
            .compute_outcome(1)
            .state,
        JobState::Waiting
    );

    let simulation = simulate_jobs(&[oversized, fitting]);
    assert_eq!(
        simulation.list_ranks(),
        [(JobState::Rejected, 0), (JobState::Running, 2)]
    );
    assert_eq!(
        simulation.compute_outcome(0).rejected_by,
        Some(RejectionSource::Client)
    );
    assert_eq!(
        simulation.compute_outcome(0).cause.unwrap().key.unwrap(),
        "yarn.scheduler.maximum-allocation-mb"
    );
}

#[test]
fn executor_memory_without_unit_fails_in_driver_process() {
    for (mode, source) in [
        ("client", RejectionSource::Client),
        ("cluster", RejectionSource::ApplicationMaster),
    ] {
        let settings = json!({"spark.submit.deployMode": mode, "spark.executor.memory": "4096"});
        let outcome = simulate_jobs(&[settings]).compute_outcome(0);
        assert_eq!(outcome.rejected_by, Some(source));
        assert_eq!(outcome.allocated_count, 0);
        assert_eq!(
            outcome.format_detail(),
            r#"spark.executor.memory is "4096", and must be at least 450m. A number without a unit is in bytes here."#
        );
    }
}

#[test]
fn client_mode_am_requests_driver_gpus() {
    let job = simulate_job_as_json(json!({"spark.driver.resource.gpu.amount": "1"}));
    assert_eq!(job["master"]["yarn.io/gpu"], 1);
    assert!(
        job["notes"]
            .to_string()
            .contains("spark.driver.resource.gpu.discoveryScript"),
        "{job}"
    );
}

#[test]
fn unmanaged_am_has_no_container_in_client_mode_only() {
    let job = simulate_job_as_json(json!({"spark.yarn.unmanagedAM.enabled": "true"}));
    assert_eq!(job["requests"]["am"], Value::Null);
    assert_eq!(job["containers"], json!(2));
    let job = simulate_job_as_json(
        json!({"spark.yarn.unmanagedAM.enabled": "true", "spark.submit.deployMode": "cluster"}),
    );
    assert_eq!(job["requests"]["am"]["resources"]["memory-mb"], 1408);
}

#[test]
fn client_mode_am_has_no_minimum_overhead_setting() {
    let job = simulate_job_as_json(json!({"spark.yarn.am.minMemoryOverhead": "2g"}));
    assert_eq!(job["requests"]["am"]["resources"]["memory-mb"], 896);
}

#[test]
fn gpu_device_name_selects_the_resource_type() {
    let job = simulate_job_as_json(json!({
        "spark.yarn.resourceGpuDeviceName": "example.com/gpu",
        "spark.executor.resource.gpu.amount": "1",
        "spark.executor.instances": "8",
    }));
    assert_eq!(job["container"]["example.com/gpu"], json!(1));
    assert_eq!(job["container"]["yarn.io/gpu"], json!(0));
    // The user limit is 70% of 4 GPUs, and the last container may exceed it.
    assert_eq!(job["containers"], 3);
}

#[test]
fn resource_amount_is_converted_to_the_unit_of_its_type() {
    for (amount, expected) in [("20G", 20), ("20g", 20), ("20Gi", 21), ("20", 0)] {
        let job = simulate_job_as_json(json!({"spark.yarn.executor.resource.disk.amount": amount}));
        assert_eq!(job["container"]["disk"], expected, "{amount}");
    }
}

#[test]
fn unknown_unit_fails_only_for_a_declared_type() {
    let job = simulate_job_as_json(json!({"spark.yarn.executor.resource.disk.amount": "20GB"}));
    assert_eq!(job["rejectedBy"], "application-master");
    assert_eq!(
        simulate_job_as_json(json!({"spark.yarn.executor.resource.tape.amount": "20GB"}))["containers"],
        2
    );
}

#[test]
fn invalid_stored_spark_values_load_as_rejected_jobs() {
    for settings in [
        json!({"spark.executor.memory": "4 g"}),
        json!({"spark.dynamicAllocation.enabled": "yes"}),
    ] {
        assert_eq!(simulate_job_as_json(settings)["rejectedBy"], "client");
    }
}

#[test]
fn pasted_job_is_named_after_its_class_or_file() {
    for (command_line, expected) in [
        (
            "spark-submit --master yarn --deploy-mode cluster --class com.example.Nightly app.jar",
            "com.example.Nightly",
        ),
        (
            "spark-submit --class com.example.Nightly --name report app.jar",
            "report",
        ),
        ("spark-submit jobs/daily.py", "daily.py"),
        ("spark-shell --conf spark.app.name=mine", "Spark shell"),
    ] {
        assert_eq!(parse_job(command_line).submission.name, expected);
    }
}

#[test]
fn pasted_job_preserves_gpu_device_name() {
    let job = parse_job(
        "spark-submit --conf spark.yarn.resourceGpuDeviceName=example.com/gpu -c spark.executor.resource.gpu.amount=1 app.jar",
    );
    assert_eq!(
        job.demand().groups[0].request.resources["example.com/gpu"],
        1
    );
}

#[test]
fn unused_options_are_listed_with_reasons() {
    assert_eq!(
        list_unused_tokens(
            "spark-submit --master yarn --properties-file big.conf --num-executors 3 -c spark.executor.instances=4 \
             --queue a --queue b --conf executor.cores=2 --conf spark.sql.shuffle.partitions=9 app.jar"
        ),
        [
            "--properties-file big.conf: names a file that Headroom cannot read, so add its settings with --conf",
            "-c spark.executor.instances=4: is overridden by the option for the same setting",
            "--queue a: is overridden later in the command",
            "--conf executor.cores=2: is ignored by Spark, as the key does not start with spark.",
            "--conf spark.sql.shuffle.partitions=9: does not affect the requests",
        ]
    );
}

#[test]
fn space_in_file_list_terminates_option_parsing() {
    assert_eq!(
        list_unused_tokens("spark-submit --jars a.jar, b.jar --num-executors 50 app.jar"),
        [
            "--num-executors 50 app.jar: follows the application file b.jar (the space after the comma ends the list), \
             so it goes to the application"
        ]
    );
}

#[test]
fn misspelled_option_fails_spark_submit_and_is_forwarded_to_shells() {
    assert_eq!(
        capture_parse_error("spark-submit --num-executor 50 app.jar"),
        "spark-submit does not know the option --num-executor and submits nothing. Did you mean --num-executors?"
    );
    assert_eq!(
        list_unused_tokens("spark-sql --num-executor 50 --queue a"),
        ["--num-executor 50: is not an option of Spark, and goes to the shell"]
    );
}

#[test]
fn unknown_variable_is_not_parsed_as_application_file() {
    assert!(
        capture_parse_error("spark-submit $OPTS --num-executors 9 app.jar")
            .starts_with("only the shell knows")
    );
    assert_eq!(
        parse_job("spark-submit --num-executors 9 $JAR --date today")
            .demand()
            .count_containers(),
        9
    );
}

#[test]
fn master_yarn_cluster_is_accepted_by_spark_2_only() {
    assert_eq!(
        parse_job("spark2-submit --master yarn-cluster app.jar")
            .demand()
            .am
            .as_ref()
            .unwrap()
            .container_term,
        "driver"
    );
    assert!(
        capture_parse_error("spark-submit --master yarn-cluster app.jar")
            .ends_with("--deploy-mode cluster")
    );
}

#[test]
fn only_a_forbidden_java_option_is_stored() {
    let job = parse_job(
        "spark-submit --driver-java-options -Dpin=hunter2 \
         --conf 'spark.executor.extraJavaOptions=-Dpin=hunter2 -Dspark.pin=hunter2' app.jar",
    );
    assert_eq!(
        json!(job.sizing.properties()),
        json!({"spark.executor.extraJavaOptions": "-Dspark.pin"})
    );
}

#[test]
fn pasted_dynamic_allocation_is_visible_and_removable() {
    let types = ResourceTypes::from_custom_types([]);
    let sizing =
        parse_job("spark-submit --num-executors 5 -c spark.dynamicAllocation.enabled=true app.jar")
            .sizing;
    assert_eq!(sizing.demand().count_containers(), 10_000);
    assert!(sizing.demand().notes[0].starts_with("Dynamic allocation is on"));
    assert_eq!(
        json!(sizing.list_additional_settings(&types)),
        json!({"spark.executor.instances": "5"})
    );
    assert_eq!(
        set_form_field(&sizing, &types, "Dynamic allocation", "false")
            .demand()
            .count_containers(),
        5
    );
}

#[test]
fn form_field_appends_unit_to_number() {
    let disk = ResourceType {
        unit: Unit::Giga,
        ..ResourceType::from_name("disk")
    };
    let title = disk.display_name().to_owned();
    let types = ResourceTypes::from_custom_types([disk]);
    let sizing = JobSizing::new(Framework::Spark, Default::default()).unwrap();
    let sizing = set_form_field(&sizing, &types, "Executor memory", "4096");
    let sizing = set_form_field(&sizing, &types, &title, "20");
    assert_eq!(
        json!(sizing.properties()),
        json!({"spark.executor.memory": "4096m", "spark.yarn.executor.resource.disk.amount": "20G"})
    );
}

#[test]
fn invalid_stored_spark_numbers_load_as_rejected_jobs() {
    for settings in [
        json!({"spark.driver.resource.gpu.amount": "0.5"}),
        json!({"spark.executor.cores": "3000000000"}),
        json!({"spark.executor.memoryOverhead": "1g", "spark.executor.memoryOverheadFactor": "inf"}),
        json!({"spark.yarn.am.resource.disk.amount": "+5"}),
    ] {
        assert_eq!(
            simulate_job_as_json(settings.clone())["rejectedBy"],
            "client",
            "{settings}"
        );
    }
}
