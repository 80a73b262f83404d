//! The output of `simulate` for jobs and placement tests.

use serde_json::json;

use crate::support::*;

#[test]
fn fix_output_lists_removed_job_setting() {
    let scheduler = add_property("<configuration></configuration>", "root.queues", "default");
    let scheduler = add_property(&scheduler, "root.default.capacity", "100");
    let node = json!({"resources": {"memory-mb": 8192, "vcores": 8}});
    let cluster = json!({"labels": [{"name": "spare"}], "nodes": [node]});
    let key = "spark.yarn.executor.nodeLabelExpression";
    let jobs = json!({"jobs": [{"user": "ana", "spark": {key: "spare"}}]});
    let directory = TestDirectory::from_scheduler(scheduler)
        .with_file("cluster.json", cluster.to_string())
        .with_file("jobs.json", jobs.to_string());
    assert_contains(
        &directory.capture_stdout("simulate ."),
        &format!("the job: remove {key}\n"),
    );
}

#[test]
fn limits_name_the_container_size_and_only_limited_jobs_show_packing() {
    let simulate_job = |container_count: usize| {
        let job = json!({
            "user": "ana",
            "queue": "a",
            "am": {"resources": {"memory-mb": 1024, "vcores": 1}},
            "containers": {"count": container_count, "resources": {"memory-mb": 4096, "vcores": 1}},
        });
        let jobs = json!({"jobs": [job]}).to_string();
        TestDirectory::new()
            .with_file("jobs.json", jobs)
            .capture_stdout("simulate .")
    };
    let satisfied = simulate_job(2);
    assert_contains(&satisfied, "Limit breakdown, in containers of 4 GB:\n");
    assert!(!satisfied.contains("A node of"), "{satisfied}");
    assert_contains(&simulate_job(100), "A node of group 1 fits 25 containers");
}

#[test]
fn strict_simulation_fails_on_placement_test_mismatch() {
    let jobs = r#"{"tests": [{"user": "ana", "queue": "a", "expects": "root.b"}]}"#;
    let directory = TestDirectory::new().with_file("jobs.json", jobs);
    let output = directory.run_headroom("simulate . --strict --format json");
    assert_eq!(output.status, 1);
    assert_eq!(output.parse_json()["tests"][0]["expected"], "root.b");
    assert_eq!(directory.capture_exit_status("simulate ."), 0);
}

#[test]
fn simulate_lists_accessible_queues_per_placement_test() {
    let scheduler = add_property(SCHEDULER, "root.a.state", "STOPPED");
    let jobs = r#"{"jobs": [], "tests": [{"user": "bob", "queue": "a"}]}"#;
    let directory = TestDirectory::from_scheduler(scheduler).with_file("jobs.json", jobs);
    let expected = "\
Placement test for bob: the application is rejected. root.a is stopped, and accepts no new applications.
  Open: 1 of 2 queues, with ACLs off.
  closed root.a  Queue stopped
  open   root.b  Open to all
";
    assert_starts_with(
        &directory.capture_stdout("simulate . --open-queues"),
        expected,
    );
}
