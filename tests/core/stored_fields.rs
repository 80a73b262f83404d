//! Every field and variant of the stored formats round-trips under the same name.

use headroom_core::resource::cluster::Cluster;
use headroom_core::rollout::client::Rollout;
use headroom_core::scheduler::workload::Workload;
use headroom_core::session::{Session, StoredDraft};
use headroom_core::{HadoopVersion, Result};
use serde_json::{Value, json};

use crate::support::try_open_files;

const DRAFT: &str = include_str!("../fixtures/stored/1-complete/draft.json");
const FILES: &str = include_str!("../fixtures/stored/1-complete/files.json");

fn parse_json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[track_caller]
fn check_draft_round_trip(expected: &Value) {
    let draft = StoredDraft::from_json(&expected.to_string()).unwrap();
    assert_eq!(&parse_json(&draft.to_json()), expected);
    let session = Session::from_stored(&draft, FILES).unwrap();
    assert_eq!(
        &parse_json(&session.to_stored_draft(draft.metadata).to_json()),
        expected
    );
    assert_eq!(
        parse_json(&session.serialize_opened_files()),
        parse_json(FILES)
    );
}

#[test]
fn draft_round_trips_every_field() {
    check_draft_round_trip(&parse_json(DRAFT));
}

#[test]
fn draft_round_trips_every_hadoop_version_and_configuration_store() {
    for (version, store) in [
        ("3.3", "unspecified"),
        ("3.4", "file"),
        ("3.5", "memory"),
        ("3.5", "persistent"),
    ] {
        let mut draft = parse_json(DRAFT);
        draft["release"] = json!(version);
        draft["baseline"]["live"]["store"] = json!(store);
        check_draft_round_trip(&draft);
    }
}

#[test]
fn draft_round_trips_each_environment_flag() {
    let flags = ["is_complete", "has_configuration_directory", "is_emr"];
    for enabled_flag in flags {
        let mut draft = parse_json(DRAFT);
        for flag in flags {
            draft["environment"][flag] = json!(flag == enabled_flag);
        }
        check_draft_round_trip(&draft);
    }
}

#[test]
fn stored_files_record_each_source_format() -> Result<()> {
    let key = "yarn.scheduler.capacity.root.queues";
    let properties = json!({ key: "a" });
    let elements = format!("<property><name>{key}</name><value>a</value></property>");
    let safety_valve = json!({"name": "resourcemanager_capacity_scheduler_configuration", "value": format!("<configuration>{elements}</configuration>")});
    let cases = [
        ("properties", format!("{key}=a\n")),
        ("elements", elements.clone()),
        (
            "vendor-json",
            json!({"configurations": [{"capacity-scheduler": properties}]}).to_string(),
        ),
        (
            "emr",
            json!([{"Classification": "capacity-scheduler", "Properties": properties}]).to_string(),
        ),
        ("cloudera", json!({"items": [safety_valve]}).to_string()),
        (
            "dataproc-json",
            json!({"properties": {format!("capacity-scheduler:{key}"): "a"}}).to_string(),
        ),
        ("dataproc-lines", format!("capacity-scheduler:{key}=a\n")),
        (
            "dataproc-flag",
            format!("--properties=capacity-scheduler:{key}=a\n"),
        ),
        (
            "scheduler-conf",
            json!({"property": [{"name": key, "value": "a"}]}).to_string(),
        ),
        (
            "conf",
            json!({"properties": [{"key": key, "value": "a"}]}).to_string(),
        ),
        (
            "scheduler",
            include_str!("../fixtures/rollouts/connect-file-store/scheduler.json").into(),
        ),
        (
            "fair",
            r#"<allocations><queue name="a"/></allocations>"#.into(),
        ),
    ];
    for (expected, text) in cases {
        let session = try_open_files(&[("input", &text)], HadoopVersion::default())?;
        let files = session.serialize_opened_files();
        assert!(
            files.contains(&format!(r#""form":"{expected}""#)),
            "{expected}: {files}"
        );
        let reloaded = Session::from_stored(&session.to_stored_draft(Default::default()), &files)?;
        assert_eq!(reloaded.serialize_opened_files(), files);
    }
    Ok(())
}

#[test]
fn rollout_round_trips_every_field() -> Result<()> {
    let flags = ["isChangeSent", "isUnanswered", "isFinished"];
    for enabled_flag in flags {
        let mut expected = parse_json(include_str!("../fixtures/stored/rollouts/1-complete.json"));
        for flag in flags {
            expected["rollout"][flag] = json!(flag == enabled_flag);
        }
        assert_eq!(
            parse_json(&Rollout::from_json(&expected.to_string())?.to_json()),
            expected
        );
    }
    Ok(())
}

#[test]
fn cluster_file_round_trips_every_field() -> Result<()> {
    let expected = &parse_json(DRAFT)["clusters"]["present"];
    assert_eq!(
        &parse_json(&Cluster::from_json(&expected.to_string())?.to_json()),
        expected
    );
    Ok(())
}

#[test]
fn jobs_file_round_trips_every_field() -> Result<()> {
    let expected = &parse_json(DRAFT)["workloads"]["present"];
    assert_eq!(
        &parse_json(&Workload::from_json(&expected.to_string())?.to_json()),
        expected
    );
    Ok(())
}
