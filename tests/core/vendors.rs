//! EMR and Dataproc files, which override Hadoop's default capacity-scheduler.xml.

use headroom_core::config::keys::{PREFIX, qualify_property_name};
use headroom_core::config::queue_tree::QueueId;
use headroom_core::edit::{Command, RedistributionMode};
use headroom_core::format::ExportFormat;
use headroom_core::session::{InputFiles, OpenOutcome, Session, query};
use serde_json::{Value, json};

use crate::support::*;

pub const MAXIMUM_MB: &str = "yarn.scheduler.maximum-allocation-mb";

/// `lines` are `key=value`, separated by `;`. A key that does not begin with `yarn.` gets the
/// scheduler's prefix.
pub fn parse_properties(lines: &str) -> serde_json::Map<String, Value> {
    let pairs = lines.split(';').filter_map(|line| line.split_once('='));
    pairs
        .map(|(key, value)| (qualify_property_name(key.trim()), value.into()))
        .collect()
}

pub fn format_emr_json(lines: &str) -> String {
    json!([{"Classification": "capacity-scheduler", "Properties": parse_properties(lines)}])
        .to_string()
}

/// The same properties for EMR, and for Dataproc as JSON, lines and a flag.
fn format_vendor_files(lines: &str) -> [String; 4] {
    let prefixed: serde_json::Map<_, _> = parse_properties(lines)
        .into_iter()
        .map(|(name, value)| (format!("capacity-scheduler:{name}"), value))
        .collect();
    let items: Vec<_> = prefixed
        .iter()
        .map(|(name, value)| format!("{name}={}", value.as_str().unwrap()))
        .collect();
    [
        format_emr_json(lines),
        json!({"config": {"softwareConfig": {"properties": prefixed}}}).to_string(),
        items.join("\n"),
        format!("--properties '^#^{}'", items.join("#")),
    ]
}

pub fn open_vendor_file(text: &str) -> Session {
    open_files(&[("settings", text), ("cluster.json", ONE_NODE)])
}

fn parse_input_files(text: &str) -> InputFiles {
    create_input_files(&[("other", text)]).unwrap()
}

#[test]
fn vendor_default_queue_has_capacity_100() {
    for text in format_vendor_files("root.queues=default,etl; root.etl.capacity=100") {
        assert_eq!(
            list_problem_codes(&open_vendor_file(&text)),
            ["children-sum"],
            "{text}"
        );
    }
    for text in format_vendor_files("root.queues=default,etl; root.etl.capacity=0") {
        assert!(open_vendor_file(&text).analysis().can_start(), "{text}");
    }
}

#[test]
fn file_without_queues_opens_and_saves_only_its_properties_and_edits() {
    let edited = format_vendor_files("maximum-applications=5; root.default.user-limit-factor=2");
    for (text, expected) in format_vendor_files("maximum-applications=5")
        .iter()
        .zip(edited)
    {
        let mut session = open_vendor_file(text);
        assert_eq!(get_min_memory(&session, "root.default"), 102_400);
        assert_eq!(serialize_saved_file(&session), *text);
        set_property(&mut session, "root.default.user-limit-factor", "2");
        assert_eq!(
            serialize_saved_file(&reload_session(&session))
                .replace(", ", ",")
                .trim_end(),
            expected
        );
    }
}

#[test]
fn default_properties_of_an_unlisted_queue_are_not_reported() {
    assert_eq!(
        list_problem_codes(&open_vendor_file(&format_emr_json(
            "root.queues=a; root.a.capacity=100"
        ))),
        [""; 0]
    );
}

#[test]
fn removed_default_property_is_saved_as_an_equivalent_value() {
    let lines =
        "root.queues=default,a; root.default.capacity=40; root.a.capacity=60; user-limit-factor=3";
    let cases = [
        ("capacity", "0"),
        ("acl_submit_applications", " "),
        ("user-limit-factor", "3"),
        ("state", "RUNNING"),
    ];
    for text in format_vendor_files(lines) {
        for (key, expected) in cases {
            let key = format!("root.default.{key}");
            let mut session = open_vendor_file(&text);
            session
                .apply_command(&Command::unset_property(qualify_property_name(&key)))
                .unwrap();
            for saved_text in [
                serialize_saved_file(&session),
                query::export_configuration(&session, ExportFormat::Emr, 0)
                    .unwrap()
                    .text,
            ] {
                assert_eq!(
                    get_property_value(&open_vendor_file(&saved_text), &key).unwrap(),
                    expected,
                    "{saved_text}"
                );
            }
        }
    }
}

#[test]
fn renamed_default_queue_retains_default_properties() {
    for text in format_vendor_files("maximum-applications=5") {
        let mut session = open_vendor_file(&text);
        session
            .apply_command(&build_rename_command("root.default", "adhoc"))
            .unwrap();
        let reopened = open_vendor_file(&serialize_saved_file(&session));
        assert_eq!(get_min_memory(&reopened, "root.adhoc"), 102_400);
        assert_eq!(
            get_property_value(&reopened, "root.adhoc.acl_submit_applications").unwrap(),
            "*"
        );
        assert!(!serialize_saved_file(&session).contains("root.default"));
    }
}

#[test]
fn export_omits_defaults_only_for_vendor_formats() {
    let session = open_vendor_file(&format_emr_json("maximum-applications=10000"));
    let emr_export = query::export_configuration(&session, ExportFormat::Emr, 0).unwrap();
    let exported: Value = serde_json::from_str(&emr_export.text).unwrap();
    assert_eq!(
        exported.to_string(),
        format_emr_json("maximum-applications=10000")
    );
    let xml_export = query::export_configuration(&session, ExportFormat::Xml, 0).unwrap();
    let reopened = open_xml(&xml_export.text);
    assert_eq!(get_min_memory(&reopened, "root.default"), 102_400);
}

#[test]
fn vendor_export_does_not_widen_default_queue_acl() {
    let session = open_session("root.queues = default \n root.default.capacity = 100");
    for export_format in [ExportFormat::Emr, ExportFormat::Dataproc] {
        let export = query::export_configuration(&session, export_format, 0).unwrap();
        let reopened = open_vendor_file(&export.text);
        assert_eq!(
            get_property_value(&reopened, "root.default.acl_submit_applications").unwrap(),
            " "
        );
    }
}

#[test]
fn plan_and_rollback_install_complete_files() {
    let mut session = open_vendor_file(&format_emr_json(
        "root.queues=default,a; root.default.capacity=40; root.a.capacity=60",
    ));
    session
        .set_file_baseline(
            "old",
            parse_input_files(&format_emr_json("maximum-applications=10000")),
        )
        .unwrap();
    let changed: Vec<_> = query::list_property_changes(&session)
        .into_iter()
        .map(|change| change.name.replace(PREFIX, ""))
        .collect();
    assert_eq!(
        changed,
        ["root.queues", "root.default.capacity", "root.a.capacity"]
    );
    for (plan, expected) in [
        (query::build_plan(&session).unwrap(), 40_960),
        (query::build_rollback_plan(&session).unwrap(), 102_400),
    ] {
        let step = plan.steps.last().unwrap();
        let installed = open_xml(std::str::from_utf8(&step.files[0].bytes).unwrap());
        assert_eq!(get_min_memory(&installed, "root.default"), expected);
        assert!(step.detail.contains("whatever else EMR has set"));
    }
}

#[test]
fn partial_vendor_file_overlays_existing_scheduler_file() {
    for text in format_vendor_files("root.a.capacity=60; root.b.capacity=40") {
        let mut session = open_session(TWO_QUEUES);
        assert!(matches!(
            session.open_additional_files(parse_input_files(&text)),
            Ok(OpenOutcome::Added { .. })
        ));
        assert_eq!(list_capacities(&session, "a b default"), ["60", "40", ""]);
        let combined = open_files(&[
            ("overlay", &text),
            (
                "capacity-scheduler.xml",
                &build_configuration_xml(TWO_QUEUES),
            ),
        ]);
        assert_eq!(list_capacities(&combined, "a b default"), ["60", "40", ""]);
    }
}

#[test]
fn edit_adds_scheduler_section_to_site_only_file() {
    let texts = [
        format!(r#"[{{"Classification": "yarn-site", "Properties": {{"{MAXIMUM_MB}": "4096"}}}}]"#),
        format!(r#"{{"classification": "yarn-site", "properties": {{"{MAXIMUM_MB}": "4096"}}}}"#),
        format!(r#"{{"properties": {{"yarn:{MAXIMUM_MB}": "4096"}}}}"#),
        format!("yarn:{MAXIMUM_MB}=4096\n"),
    ];
    for text in texts {
        let mut session = open_vendor_file(&text);
        set_property(&mut session, "root.default.state", "STOPPED");
        let reopened = open_vendor_file(&serialize_saved_file(&session));
        assert_eq!(
            get_property_value(&reopened, "root.default.state").unwrap(),
            "STOPPED"
        );
        assert_eq!(
            reopened
                .analysis()
                .compute_maximum_allocation(QueueId::new(1))[0],
            4096
        );
    }
}

#[test]
fn primary_instance_group_overrides_the_cluster() {
    let build_configurations =
        |lines| serde_json::from_str::<Value>(&format_emr_json(lines)).unwrap();
    let groups = [
        ("MASTER", "maximum-applications=7"),
        ("CORE", "maximum-applications=9"),
    ]
    .map(|(role, lines)| json!({"InstanceGroupType": role, "Configurations": build_configurations(lines)}));
    let cluster_level = build_configurations("maximum-applications=5; node-locality-delay=3");
    let session = open_vendor_file(
        &json!({"Cluster": {"Configurations": cluster_level, "InstanceGroups": groups}})
            .to_string(),
    );
    assert_eq!(
        ["maximum-applications", "node-locality-delay"]
            .map(|key| get_property_value(&session, key).unwrap()),
        ["7", "3"]
    );
}

#[test]
fn emr_export_warns_of_removed_queues_and_omitted_classifications() {
    let text =
        format_emr_json("root.queues=default,etl; root.default.capacity=60; root.etl.capacity=40")
            .replace(
                "}}]",
                r#"}}, {"Classification": "spark-defaults", "Properties": {}}]"#,
            );
    let mut session = open_vendor_file(&text);
    session
        .apply_command(&Command::RemoveQueue {
            queue: "root.etl".into(),
            redistribution: RedistributionMode::Equal,
            locked: vec![],
        })
        .unwrap();
    let warnings = query::export_configuration(&session, ExportFormat::Emr, 0)
        .unwrap()
        .warnings
        .join("\n");
    assert!(
        warnings.contains("cannot remove a queue, so removing root.etl"),
        "{warnings}"
    );
    assert!(warnings.contains("this omits spark-defaults"), "{warnings}");
}

#[test]
fn vendor_key_fix_sets_emr_environment() {
    let mut session = open_session_with_site(
        TWO_QUEUES,
        "yarn.node-labels.am.default-node-label-expression = CORE",
    );
    assert_eq!(list_problem_codes(&session), ["vendor-key"]);
    session
        .apply_command(&query::build_fix_command(&session, 0, "This is an EMR cluster").unwrap())
        .unwrap();
    assert_eq!(list_problem_codes(&session), [""; 0]);
    assert_eq!(
        query::list_simulation_notes(&reload_session(&session)),
        [""; 0]
    );
}
