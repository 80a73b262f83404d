//! The output of `simulate`, for each limit that can stop a job.

use serde_json::{Value, json};

use super::commands::{check_command_snapshots, create_error_cases};
use super::fixture::{CliFixture, DOMINANT_CALCULATOR, GPU_CAPACITY};

const UNLIMITED_USERS: &str = "root.a.user-limit-factor = 10; root.default.user-limit-factor = 10";

#[test]
fn simulate_output_is_unchanged() {
    let cases = [
        ("rejections", create_rejection_fixture()),
        ("am-limits", create_am_limit_fixture()),
        ("files", create_localization_fixture()),
        ("submit", create_submission_fixture()),
        ("placement-tests", create_placement_test_fixture()),
    ];
    let cases = cases
        .into_iter()
        .chain(create_capacity_cases())
        .chain(create_partition_cases());
    check_command_snapshots(
        "simulate",
        &["table", "json"],
        cases.chain(create_error_cases()),
    );
}

fn create_container_request(count: u32, memory_mb: u32) -> Value {
    json!({"count": count, "resources": {"memory-mb": memory_mb, "vcores": 1}})
}

/// A job with an ApplicationMaster of 1 GB.
fn create_job(user: &str, queue: &str, container_count: u32, memory_mb: u32) -> Value {
    json!({"user": user, "queue": queue, "am": create_container_request(1, 1024),
        "containers": create_container_request(container_count, memory_mb)})
}

/// `job` with `value` at `path`, which is a list of field names separated by dots.
fn set_job_field(mut job: Value, path: &str, value: Value) -> Value {
    let mut field = &mut job;
    for name in path.split('.') {
        field = &mut field[name];
    }
    *field = value;
    job
}

fn add_jobs(fixture: CliFixture, jobs: &[Value]) -> CliFixture {
    fixture.with_file("jobs.json", json!({ "jobs": jobs }))
}

fn create_rejection_fixture() -> CliFixture {
    let rules = json!({"rules": [{"type": "user", "matches": "blocked", "policy": "reject"}]});
    let fixture = CliFixture::new(&format!(
        "root.queues = a,default,stopped,private,full,auto; root.a.capacity = 30; \
            root.stopped.capacity = 10;
        root.private.capacity = 10; root.full.capacity = 10; root.auto.capacity = 10; \
        root.stopped.state = STOPPED;
        root.acl_submit_applications = etl; root.acl_administer_queue = admin; \
        root.full.maximum-applications = 0;
        root.private.acl_application_max_priority = [user=admin max_priority=5]; \
        root.a.maximum-allocation-mb = 4096;
        root.auto.auto-queue-creation-v2.enabled = true; \
        root.auto.auto-queue-creation-v2.max-queues = 1;
        mapping-rule-format = json; mapping-rule-json = {rules}"
    ));
    let create_small_job = |queue| create_job("etl", queue, 1, 1024);
    let jobs = [
        create_job("blocked", "default", 1, 1024),
        create_small_job("defualt"),
        create_small_job("root"),
        create_small_job("stopped"),
        create_job("guest", "private", 1, 1024),
        create_small_job("full"),
        create_small_job("root.auto.x"),
        create_small_job("root.auto.y"),
        set_job_field(create_small_job("private"), "priority", json!(3)),
        set_job_field(create_small_job("a"), "am.label", json!("gpu")),
        set_job_field(create_small_job("a"), "am.resources.disk", json!(1)),
        create_job("etl", "default", 1, 9216),
        json!({"user": "etl", "queue": "a", "spark": {"spark.executor.memory": "4 g"}}),
        json!({"user": "etl", "queue": "a", "flink": {"taskmanager.memory.process.size": "6g"}}),
    ];
    add_jobs(
        fixture.with_site("yarn.acl.enable = true; yarn.cluster.max-application-priority = 5"),
        &jobs,
    )
}

fn create_am_limit_fixture() -> CliFixture {
    let fixture = CliFixture::new(
        "root.queues = a,default,serial; root.a.capacity = 40; root.serial.capacity = 30; \
            root.serial.max-parallel-apps = 1;
        root.default.maximum-am-resource-percent = 0.05; \
        root.a.maximum-am-resource-percent = 0.2; root.a.user-limit-factor = 0.5",
    );
    let queues = ["a", "a", "default", "default", "serial", "serial"];
    add_jobs(
        fixture,
        &queues.map(
            |queue| json!({"user": "etl", "queue": queue, "am": create_container_request(1, 1024)}),
        ),
    )
}

fn create_capacity_cases() -> [(&'static str, CliFixture); 7] {
    let unlimited = CliFixture::new(&format!(
        "{UNLIMITED_USERS}; maximum-am-resource-percent = 1"
    ));
    let preemption = "yarn.resourcemanager.scheduler.monitor.enable = true";
    let limited =
        CliFixture::new("root.default.maximum-capacity = 30; root.default.user-limit-factor = 10");
    [
        (
            "user-limit",
            add_jobs(
                limited,
                &[
                    create_job("bi", "default", 9, 1024),
                    create_job("etl", "a", 20, 1024),
                ],
            ),
        ),
        (
            "full",
            add_jobs(
                CliFixture::new(
                    "root.a.user-limit-factor = 10; root.a.capacity = 100; \
                        root.default.capacity = 0",
                ),
                &[create_job("etl", "a", 20, 1024)],
            ),
        ),
        (
            "preemption",
            add_jobs(
                unlimited.clone().with_site(preemption),
                &[
                    create_job("bi", "default", 14, 1024),
                    create_job("etl", "a", 4, 1024),
                ],
            ),
        ),
        (
            "fragmentation",
            add_jobs(unlimited.clone(), &[create_job("etl", "a", 3, 5120)]),
        ),
        (
            "reservation",
            add_jobs(
                unlimited.clone(),
                &[
                    create_job("etl", "a", 3, 5120),
                    create_job("bi", "a", 1, 1024),
                ],
            ),
        ),
        (
            "rounding",
            add_jobs(unlimited.clone(), &[create_job("etl", "a", 12, 1100)]),
        ),
        (
            "ordering",
            add_jobs(
                unlimited,
                &[
                    create_job("etl", "a", 3, 7168),
                    create_job("bi", "a", 1, 1024),
                ],
            ),
        ),
    ]
}

fn create_partition_cases() -> [(&'static str, CliFixture); 4] {
    let create_labeled_job = |queue, memory_mb| {
        set_job_field(
            create_job("etl", queue, 4, memory_mb),
            "containers.label",
            json!("gpu"),
        )
    };
    let gpu_job = set_job_field(
        create_job("bi", "a", 1, 1024),
        "containers.resources",
        json!({"memory-mb": 1024, "vcores": 1, "yarn.io/gpu": 1}),
    );
    let resources = json!({"memory-mb": 8192, "vcores": 8});
    let cluster = json!({"nodes": [{"count": 2, "resources": resources},
        {"label": "gpu", "resources": {"memory-mb": 2048, "vcores": 8, "yarn.io/gpu": 2}}]});
    let small_nodes = CliFixture::new(&format!(
        "{GPU_CAPACITY}; {DOMINANT_CALCULATOR}; maximum-am-resource-percent = 1"
    ))
    .with_site("yarn.resource-types = yarn.io/gpu")
    .with_file("cluster.json", cluster);
    let cluster = json!({"labels": [{"name": "gpu", "exclusive": false}],
        "nodes": [{"resources": resources}, {"label": "gpu", "resources": resources}]});
    let non_exclusive = CliFixture::new(&format!("{GPU_CAPACITY}; {UNLIMITED_USERS}"))
        .with_file("cluster.json", cluster);
    let unlabeled_job = create_job("bi", "default", 14, 1024);
    let empty = CliFixture::new(GPU_CAPACITY).with_nodes(&[(1, "gpu", 8192)]);
    let mapped =
        CliFixture::new("root.queues = a,b; root.b.capacity = 30; queue-mappings = u:etl:a");
    [
        (
            "node-size",
            add_jobs(
                small_nodes,
                &[
                    create_labeled_job("a", 4096),
                    gpu_job,
                    create_labeled_job("default", 1024),
                ],
            ),
        ),
        (
            "non-exclusive",
            add_jobs(
                non_exclusive,
                &[
                    unlabeled_job,
                    set_job_field(create_labeled_job("a", 1024), "am.label", json!("gpu")),
                ],
            ),
        ),
        (
            "empty-partition",
            add_jobs(empty, &[create_job("etl", "a", 1, 1024)]),
        ),
        (
            "invalid-label",
            add_jobs(
                mapped,
                &[
                    json!({"user": "etl", "am": set_job_field(create_container_request(1, 1024), "label",
                        json!("gpu"))}),
                ],
            ),
        ),
    ]
}

fn create_localization_fixture() -> CliFixture {
    let files = json!([
        {"path": "/lib.zip", "size": 4096, "archive": true},
        {"path": "/old/app.jar", "size": 1024, "visibility": "private"},
        {"path": "/new/app.jar", "size": 1024, "visibility": "public", "sharedCache": true,
            "onReinitialisation": true},
        {"path": "/keys", "size": 512, "notWorldReadable": true},
    ]);
    let unreadable_files =
        json!([{"path": "/secret", "visibility": "public", "notWorldReadable": true}]);
    let jobs = [
        set_job_field(create_job("etl", "a", 2, 1024), "files", files.clone()),
        set_job_field(create_job("etl", "a", 2, 1024), "files", files.clone()),
        set_job_field(create_job("etl", "a", 2, 1024), "files", unreadable_files),
        set_job_field(create_job("etl", "b", 2, 1024), "files", files),
    ];
    add_jobs(CliFixture::new("maximum-am-resource-percent = 1"), &jobs)
}

fn create_submission_fixture() -> CliFixture {
    let commands = [
        "spark-submit --queue a --name load --verbose --archives hdfs:///lib.zip#lib --conf \
            spark.yarn.priority=1 \
         --conf spark.yarn.executor.nodeLabelExpression=gpu --conf \
         spark.yarn.executor.resource.disk.amount=20G load.jar",
        "spark-submit --queue a --conf spark.yarn.unmanagedAM.enabled=true load.jar",
        "flink run -t yarn-application -p 1 stream.jar",
        "hadoop jar count.jar Count -D mapreduce.job.maps=1 input output",
        "hive --hiveconf tez.grouping.split-count=1 -e 'select 1'",
    ];
    let fixture = CliFixture::new(&format!("{GPU_CAPACITY}; maximum-am-resource-percent = 1"))
        .with_gpu_partition();
    let mut fixture =
        fixture.with_arguments(&["--submit-as", "etl", "--submit-groups", "data,staff"]);
    for command in commands {
        fixture = fixture.with_arguments(&["--submit", command]);
    }
    fixture
}

fn create_placement_test_fixture() -> CliFixture {
    let tests = json!([{"user": "etl", "queue": "a", "expects": "root.a"}, {"user": "bi",
        "expects": "root.a"}]);
    CliFixture::new("root.default.state = STOPPED")
        .with_file("jobs.json", json!({ "tests": tests }))
        .with_arguments(&["--strict", "--open-queues"])
}
