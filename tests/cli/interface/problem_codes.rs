//! A fixture and a snapshot for every problem code.

use std::collections::BTreeSet;

use headroom_core::HadoopVersion;
use headroom_core::config::xml::SourceFile;
use headroom_core::format::schema::ProblemReport;
use headroom_core::model::diagnostic::DiagnosticCode;
use headroom_core::session::{Baseline, InputFiles, Session, query};
use serde_json::{Value, json};

use super::assert_snapshot;
use super::fixture::{CliFixture, DOMINANT_CALCULATOR, GPU_CAPACITY};
use super::structure::join_lines;

const VECTOR_MODE: &str = "legacy-queue-mode.enabled = false";
const ABSOLUTE: &str =
    "root.a.capacity = [memory=8192,vcores=8]; root.default.capacity = [memory=8192,vcores=8]";
const CHILD: &str = "root.a.queues = x; root.a.x.capacity = 100";
const ABSOLUTE_CHILD: &str = "root.a.queues = x; root.a.x.capacity = [memory=8192,vcores=8]";
const NO_DEFAULT: &str = "root.queues = a; root.a.capacity = 100";
const RULES_FILE: &str = "mapping-rule-format = json; mapping-rule-json-file = /etc/rules.json";
const REJECTING_RULE: &str = "mapping-rule-json = {\"rules\": \
    [{\"type\": \"user\", \"matches\": \"*\", \"policy\": \"reject\"}]}";
const RULE_WITH_UNKNOWN_TARGET: &str = "mapping-rule-format = json; \
    mapping-rule-json = {\"rules\": \
    [{\"type\": \"user\", \"matches\": \"*\", \
    \"policy\": \"setDefaultQueue\", \"value\": \"root.b\"}]}";
const FAIR_SCHEDULER_WITH_MONITOR: &str = "yarn.resourcemanager.scheduler.class = \
    org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler; \
    yarn.resourcemanager.scheduler.monitor.enable = true";
const ACLS_ENABLED: &str = "yarn.acl.enable = true";
const INCLUDE: &str = "<configuration xmlns:xi='http://www.w3.org/2001/XInclude'>\
    <xi:include href='more.xml'/></configuration>";

#[test]
fn codes_and_severities_are_unchanged() {
    let lines = DiagnosticCode::ALL
        .iter()
        .map(|code| format!("{}: {}", code.name(), code.severity().name()));
    assert_snapshot("structure", "problem-codes", &join_lines(lines.collect()));
}

#[test]
fn every_code_is_reported_for_its_fixture() {
    let mut locations = BTreeSet::new();
    let mut reports = Vec::new();
    let mut missing_codes = Vec::new();
    for code in DiagnosticCode::ALL.iter().map(|code| code.name()) {
        let problems = list_problems(code);
        let Some(problem) = problems.iter().find(|problem| problem["code"] == code) else {
            let messages: Vec<_> = problems
                .iter()
                .map(|problem| problem["message"].to_string())
                .collect();
            missing_codes.push((code, messages));
            continue;
        };
        let fields = ["severity", "queue", "key", "file", "line", "count"]
            .map(|name| problem[name].to_string());
        locations.insert(format!("{code}: {}", fields.join(" ")));
        reports.push((code, format!("{problem:#}")));
    }
    assert!(
        missing_codes.is_empty(),
        "codes without a fixture that reports them: {missing_codes:#?}"
    );
    assert_snapshot("structure", "problem-locations", &join_lines(locations));
    for (code, report) in reports {
        assert_snapshot("problems", code, &report);
    }
}

/// The problems in the fixture of `code`. Empty if it has no fixture.
fn list_problems(code: &str) -> Vec<Value> {
    let Some(fixture) = create_fixture(code) else {
        return Vec::new();
    };
    if code == "needs-rollout" {
        return list_page_problems(&fixture);
    }
    let (output, _) = fixture.run_command("check", "json");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    report["problems"].as_array().unwrap().clone()
}

/// The problems of `fixture` with rollout planning, which only the page enables.
fn list_page_problems(fixture: &CliFixture) -> Vec<Value> {
    let open_session = |path| {
        let files =
            InputFiles::from_sources([SourceFile::from_text(path, fixture.read_file(path))])
                .unwrap();
        Session::from_files(files, HadoopVersion::default()).unwrap()
    };
    let mut session = open_session("new/capacity-scheduler.xml");
    session.set_baseline(Baseline::Other(
        "old".into(),
        Box::new(open_session("old/capacity-scheduler.xml")),
    ));
    session.enable_rollout_planning();
    query::list_problems(&session, usize::MAX)
        .iter()
        .map(|problem| json!(ProblemReport::from(problem)))
        .collect()
}

fn create_fixture(code: &str) -> Option<CliFixture> {
    let from_lists = |lists: &[&str]| CliFixture::new(&lists.join(";"));
    let from_site = |properties| CliFixture::new("").with_site(properties);
    let from_change = |old, new| CliFixture::new(new).with_baseline(CliFixture::new(old));
    let with_complete_environment =
        |fixture: CliFixture| fixture.with_arguments(&["--complete-environment"]);
    let above_cluster = "root.a.capacity = [memory=99999,vcores=99]; \
        root.default.capacity = [memory=1024,vcores=1]";
    let rejected_with_nodes =
        "root.a.capacity = [memory=4096,vcores=8]; root.a.maximum-capacity = [memory=8192,vcores=2];
        root.default.capacity = [memory=1024,vcores=1]";
    Some(match code {
        "unreadable" => CliFixture::new("").with_file("capacity-scheduler.xml", "<configuration>"),
        "missing-include" => {
            with_complete_environment(CliFixture::new("").with_file("yarn-site.xml", INCLUDE))
        }
        "variable-loop" => CliFixture::new(
            "root.a.priority = ${yarn.scheduler.capacity.root.default.priority}; \
                root.default.priority = ${yarn.scheduler.capacity.root.a.priority}",
        ),
        "bad-value" => CliFixture::new("root.a.capacity = 70%"),
        "out-of-range" => CliFixture::new("root.a.capacity = 170"),
        "unknown-class" => CliFixture::new("resource-calculator = Dominant"),
        "bare-label" => CliFixture::new("root.a.accessible-node-labels.gpu = 100"),
        "resource-type" => {
            CliFixture::new(DOMINANT_CALCULATOR).with_site("yarn.resource-types = disk,disk")
        }
        "calculator-ignores-types" => from_site("yarn.resource-types = yarn.io/gpu"),
        "allocation-range" => from_site("yarn.scheduler.minimum-allocation-mb = 0"),
        "allocation-above-cluster" => CliFixture::new("root.a.maximum-allocation-mb = 16384"),
        "no-queues" => CliFixture::new("root.queues = "),
        "nameless-queue" => CliFixture::new("root.queues = a, ,default"),
        "reservable-parent" => from_lists(&[CHILD, "root.a.reservable = true"]),
        "children-sum" => CliFixture::new("root.a.capacity = 80"),
        "mixed-modes" => CliFixture::new("root.a.capacity = 2w"),
        "children-exceed-parent" => from_lists(&[
            ABSOLUTE,
            "root.a.queues = x; root.a.x.capacity = [memory=9216,vcores=9]",
        ]),
        "capacity-above-maximum" => {
            from_lists(&[ABSOLUTE, "root.a.maximum-capacity = [memory=4096,vcores=4]"])
        }
        "maximum-above-parent" => from_lists(&[
            ABSOLUTE,
            ABSOLUTE_CHILD,
            "root.a.maximum-capacity = [memory=8192,vcores=8]; \
                    root.a.x.maximum-capacity = [memory=9216,vcores=9]",
        ]),
        "weight-as-maximum" => from_lists(&[
            VECTOR_MODE,
            "root.a.maximum-capacity = [memory=2w,vcores=2w]",
        ]),
        "undeclared-type-in-parent" => from_lists(&[
            VECTOR_MODE,
            CHILD,
            "root.a.capacity = [memory=50%,vcores=50%,disk=50%]",
        ])
        .with_site(""),
        "label-missing-in-parent" => from_lists(&[
            ABSOLUTE,
            ABSOLUTE_CHILD,
            "root.a.x.accessible-node-labels.gpu.capacity = [memory=1024,vcores=1]",
        ]),
        "label-not-in-parent" => from_lists(&[
            CHILD,
            "root.a.accessible-node-labels = ssd; root.a.x.accessible-node-labels = gpu",
        ]),
        "default-label" => CliFixture::new(
            "root.a.accessible-node-labels = ssd; \
                root.a.default-node-label-expression = gpu",
        ),
        "running-under-stopped" => {
            from_lists(&[CHILD, "root.a.state = STOPPED; root.a.x.state = RUNNING"])
        }
        "lifetime" => CliFixture::new(
            "root.a.maximum-application-lifetime = 10; \
                root.a.default-application-lifetime = 20",
        ),
        "user-weight" => CliFixture::new("root.a.user-settings.etl.weight = -1"),
        "template" => CliFixture::new(
            "root.a.auto-create-child-queue.enabled = true; \
                root.a.leaf-queue-template.capacity = [memory=1024,vcores=1]",
        ),
        "mapping-syntax" => CliFixture::new("queue-mappings = u:etl"),
        "mapping-target" => CliFixture::new("queue-mappings = u:etl:b"),
        "missing-rules-file" => with_complete_environment(CliFixture::new(RULES_FILE)),
        "monitor-policy" => CliFixture::default()
            .with_file(
                "fair-scheduler.xml",
                r#"<allocations><queue name="a"/></allocations>"#,
            )
            .with_site(FAIR_SCHEDULER_WITH_MONITOR),

        "removes-running-queue" | "needs-rollout" => {
            from_change("", "root.queues = default; root.default.capacity = 100")
        }
        "splits-running-queue" => from_change("", CHILD),
        "changes-parent-kind" => from_change("root.a.auto-create-child-queue.enabled = true", ""),
        "shrinks-allocation" => from_change("", "root.a.maximum-allocation-mb = 4096"),
        "starts-under-stopped" => from_lists(&[CHILD, "root.a.x.state = RUNNING"])
            .with_baseline(from_lists(&[CHILD, "root.a.state = STOPPED"])),
        "refused-at-refresh" => from_lists(&[DOMINANT_CALCULATOR, rejected_with_nodes])
            .with_baseline(from_lists(&[DOMINANT_CALCULATOR, ABSOLUTE]))
            .with_nodes(&[(2, "", 65536)]),

        "nodes-too-small" => CliFixture::new("").with_nodes(&[(2, "", 8192), (1, "", 512)]),
        "unresolved-include" => CliFixture::new("").with_file("yarn-site.xml", INCLUDE),
        "unresolved-rules-file" => CliFixture::new(RULES_FILE),
        "assumed-class" => CliFixture::new("root.a.ordering-policy = com.example.Policy"),
        "unconfirmed-error" => CliFixture::new("root.a.capacity = ${env.SHARE:-80}"),
        "labels-disabled" => CliFixture::new(GPU_CAPACITY)
            .with_gpu_partition()
            .with_site("yarn.node-labels.enabled = false"),
        "unknown-key" => CliFixture::new("root.a.maximum-capacty = 80"),
        "unlisted-queue" => CliFixture::new("root.b.capacity = 10"),
        "key-too-new" => CliFixture::new(VECTOR_MODE).with_arguments(&["--hadoop", "3.3"]),
        "vendor-key" => from_site("yarn.node-labels.am.default-node-label-expression = CORE"),
        "hidden-value" => CliFixture::new("root.a.priority = 1; root.a.priority = 2"),
        "unresolved-variable" => CliFixture::new("root.a.priority = ${env.PRIORITY:-1}"),
        "ignored-value" => CliFixture::new("root.a.disable_preemption = yes"),
        "misread-unit" => CliFixture::new("root.a.maximum-am-resource-percent = 50"),
        "misread-list" => CliFixture::new("root.a.acl_submit_applications = etl, bi"),
        "undeclared-type" => CliFixture::new(
            "root.a.capacity = [memory=8192,vcores=8,disk=1]; \
                root.default.capacity = [memory=8192,vcores=8]",
        )
        .with_site(""),
        "unenforced-resource" => CliFixture::new(ABSOLUTE),
        "guarantee-above-maximum" => CliFixture::new("root.a.maximum-capacity = 50"),
        "maximum-out-of-reach" => from_lists(&[
            VECTOR_MODE,
            "root.a.maximum-capacity = [memory=99999,vcores=99]",
        ]),
        "ignored-maximum" => from_lists(&[ABSOLUTE, "root.a.maximum-capacity = 80"]),
        "maximum-below-container" => from_lists(&[
            VECTOR_MODE,
            "root.a.capacity = [memory=256,vcores=1]; \
                    root.a.maximum-capacity = [memory=512,vcores=1]",
        ])
        .with_site(""),
        "over-committed" => CliFixture::new(above_cluster),
        "unassigned" => from_lists(&[VECTOR_MODE, "root.a.capacity = 50"]),
        "rounds-to-nothing" => from_lists(&[
            DOMINANT_CALCULATOR,
            "root.a.capacity = 99; root.default.capacity = 1",
        ]),
        "no-applications" => CliFixture::new("root.a.maximum-applications = 0"),
        "access-without-capacity" => {
            from_lists(&[GPU_CAPACITY, "root.default.accessible-node-labels = gpu"])
                .with_gpu_partition()
        }
        "capacity-without-access" => {
            from_lists(&[GPU_CAPACITY, "root.a.accessible-node-labels = ssd"]).with_gpu_partition()
        }
        "zero-ancestor" => from_lists(&[
            VECTOR_MODE,
            CHILD,
            "root.accessible-node-labels.gpu.capacity = 100; \
                    root.a.x.accessible-node-labels.gpu.capacity = 100",
        ])
        .with_gpu_partition(),
        "label-without-nodes" => CliFixture::new(GPU_CAPACITY),
        "default-partition-empty" => CliFixture::new(GPU_CAPACITY).with_nodes(&[(1, "gpu", 8192)]),
        "job-without-queue" => CliFixture::new(NO_DEFAULT)
            .with_file("jobs.json", json!({"jobs": [{"user": "etl", "spark": {}}]})),
        "rule-never-fires" => CliFixture::new("queue-mappings = u:etl:a,u:etl:default"),
        "unread-rules" => CliFixture::new(REJECTING_RULE),
        "rule-target" => CliFixture::new(RULE_WITH_UNKNOWN_TARGET),
        "loses-default" => from_change("", NO_DEFAULT),
        "acls-off" => CliFixture::new("root.a.acl_submit_applications = etl")
            .with_site("yarn.acl.enable = false"),
        "acl-defeated" => {
            CliFixture::new("root.a.acl_submit_applications = etl").with_site(ACLS_ENABLED)
        }
        "nobody-can-submit" => {
            CliFixture::new("root.acl_submit_applications =  ; root.acl_administer_queue =  ")
                .with_site(ACLS_ENABLED)
        }
        "placement-test-fails" => CliFixture::new("").with_file(
            "jobs.json",
            json!({"tests": [{"user": "etl", "expects": "root.a"}]}),
        ),
        "creates-nothing" => from_lists(&[CHILD, "root.a.auto-queue-creation-v2.enabled = true"]),
        "cannot-refresh" => {
            from_lists(&[DOMINANT_CALCULATOR, rejected_with_nodes]).with_nodes(&[(2, "", 65536)])
        }
        "stays-stopped" => from_change("root.a.state = STOPPED", ""),
        "stale-share" => from_change("", VECTOR_MODE),
        "calculator-needs-restart" => from_change("", DOMINANT_CALCULATOR),

        "custom-class" => CliFixture::new("root.a.ordering-policy = com.example.Policy")
            .with_arguments(&["--installed-class", "com.example.Policy"]),
        "key-for-leaves" => from_lists(&[CHILD, "root.a.user-limit-factor = 2"]),
        "no-default-queue" => CliFixture::new(NO_DEFAULT),
        "user-below-maximum" => CliFixture::new(""),
        _ => return None,
    })
}
