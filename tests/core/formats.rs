//! Import and export of the formats other than Hadoop's XML.

use headroom_core::HadoopVersion;
use headroom_core::config::keys::{PREFIX, qualify_property_name};
use headroom_core::config::queue_tree::QueueId;
use headroom_core::config::xml::SourceFile;
use headroom_core::edit::Command;
use headroom_core::format::ExportFormat;
use headroom_core::session::{Baseline, DraftMetadata, InputFiles, Session, query};
use proptest::prelude::*;

use crate::fair_migration::FAIR_ALLOCATIONS;
use crate::support::*;

/// Each sample defines the queues a and b. `@` is a placeholder for the scheduler prefix.
const FORMAT_SAMPLES: [&str; 9] = [
    "# ours\r\n@root.queues=a,b\r\n@root.a.capacity=70\r\n\r\n@root.b.capacity=30\r\n",
    "<!-- ours -->\n<property><name>@root.queues</name><value>a,b</value></property>\n<property><name>@root.a.capacity</name><value>70</value></property>\n<property><name>@root.b.capacity</name><value>30</value></property>",
    r#"{"ours": 1.50, "Clusters": {"desired_config": {"type": "capacity-scheduler", "properties": {"@root.queues": "a,b", "@root.a.capacity": "70", "@root.b.capacity": "30"}}}}"#,
    r#"{"configurations": [{"ours": {}}, {"capacity-scheduler": {"properties": {"capacity-scheduler": "null", "@root.queues": "a,b", "@root.a.capacity": "70", "@root.b.capacity": "30"}}}]}"#,
    "\u{feff}[{\"Classification\": \"ours\"},\n {\"Classification\": \"capacity-scheduler\", \"Properties\": {\n  \"@root.queues\":\"a,b\",\n  \"@root.a.capacity\":\"70\",\n  \"@root.b.capacity\":\"30\"\n}}]",
    "core:ours=1\ncapacity-scheduler:@root.queues=a,b\ncapacity-scheduler:@root.a.capacity=70\ncapacity-scheduler:@root.b.capacity=30",
    "gcloud dataproc clusters create ours \\\n --properties '^#^capacity-scheduler:@root.queues=a,b#capacity-scheduler:@root.a.capacity=70#capacity-scheduler:@root.b.capacity=30' \\\n --region $REGION",
    r#"{"items": [{"name": "ours"}, {"name": "resourcemanager_capacity_scheduler_configuration", "value": "<configuration><property><name>@root.queues</name><value>a,b</value></property><property><name>@root.a.capacity</name><value>70</value></property><property><name>@root.b.capacity</name><value>30</value></property></configuration>"}]}"#,
    r#"{"property": [{"name": "@root.queues", "value": "a,b"}, {"name": "@root.a.capacity", "value": "70"}, {"name": "@root.b.capacity", "value": "30"}], "ours": []}"#,
];

fn open_format_sample(text: &str) -> Session {
    open_files(&[
        ("settings.txt", &text.replace('@', PREFIX)),
        ("cluster.json", ONE_NODE),
    ])
}

fn capture_open_error(text: &str) -> String {
    try_open_files(
        &[("file", &text.replace('@', PREFIX))],
        HadoopVersion::default(),
    )
    .err()
    .unwrap()
    .to_string()
}

#[test]
fn every_format_round_trips_with_only_edits_changed() {
    for sample in FORMAT_SAMPLES {
        let mut session = open_format_sample(sample);
        let text = sample.replace('@', PREFIX);
        assert_eq!(get_min_memory(&session, "root.a"), 71_679);
        assert_eq!(serialize_saved_file(&session), text);
        set_property(&mut session, "root.a.capacity", "100");
        assert_eq!(serialize_saved_file(&session), text.replace("70", "100"));
        session
            .apply_command(&Command::Batch(vec![
                Command::unset_property(qualify_property_name("root.b.capacity")),
                build_set_command("root.a.acl_submit_applications", " it's,\"b\""),
            ]))
            .unwrap();
        let stored = Session::from_stored(
            &session.to_stored_draft(DraftMetadata::default()),
            &session.serialize_opened_files(),
        )
        .unwrap();
        let reopened = open_format_sample(&serialize_saved_file(&stored));
        assert_eq!(
            get_property_value(&reopened, "root.b.capacity"),
            None,
            "{sample}"
        );
        assert_eq!(
            get_property_value(&reopened, "root.a.acl_submit_applications"),
            Some(" it's,\"b\"".into()),
            "{sample}"
        );
        assert!(serialize_saved_file(&reopened).contains("ours"));
    }
}

#[test]
fn combined_file_reads_and_saves_site_settings() {
    let emr = r#"[{"Classification": "yarn-site", "Properties": {"yarn.scheduler.maximum-allocation-mb": "16384"}},
        {"Classification": "capacity-scheduler", "Properties": {"@root.queues": "a", "@root.a.capacity": "100"}}]"#;
    let format_safety_valve = |name, value| {
        format!(
            r#"{{"name": "{name}", "value": "{}"}}"#,
            build_configuration_xml(value).replace('\n', "")
        )
    };
    let cloudera = format!(
        "[{}, {}, {}]",
        format_safety_valve(
            "resourcemanager_config_safety_valve",
            "yarn.scheduler.maximum-allocation-mb = 16384"
        ),
        format_safety_valve(
            "yarn_service_config_safety_valve",
            "yarn.scheduler.maximum-allocation-mb = 4096"
        ),
        format_safety_valve(
            "resourcemanager_capacity_scheduler_configuration",
            TWO_QUEUES
        )
    );
    for sample in [
        emr,
        &cloudera,
        "@root.queues=a\n@root.a.capacity=100\nyarn.scheduler.maximum-allocation-mb=16384\n",
    ] {
        let mut session = open_format_sample(sample);
        assert_eq!(
            session
                .analysis()
                .compute_maximum_allocation(QueueId::new(1))[0],
            16_384
        );
        set_property(
            &mut session,
            "yarn.scheduler.maximum-allocation-mb",
            "32768",
        );
        assert_eq!(query::list_files_to_save(&session).len(), 1);
        assert_eq!(
            serialize_saved_file(&session),
            sample.replace('@', PREFIX).replace("16384", "32768")
        );
    }
}

#[test]
fn overlay_is_detected_and_applied_in_one_undo_step() {
    let overlay = "@root.a.capacity=60\n@root.b.capacity=40";
    assert!(capture_open_error(overlay).contains("partial overlay"));
    let mut session = open_session(TWO_QUEUES);
    let files = create_input_files(&[("overlay", &overlay.replace('@', PREFIX))]).unwrap();
    session.open_additional_files(files).unwrap();
    assert_eq!(list_capacities(&session, "a b"), ["60", "40"]);
    session.undo();
    assert!(!session.is_changed());
    let additive_overlay =
        "@root.queues=a,b,c\n@root.b.capacity=20\n@root.c.capacity=10".replace('@', PREFIX);
    let files = create_input_files(&[("snippet", &additive_overlay)]).unwrap();
    session.open_additional_files(files).unwrap();
    assert_eq!(list_capacities(&session, "a b c"), ["70", "20", "10"]);
}

#[test]
fn json_and_xml_responses_yield_equal_resources() {
    for extension in ["json", "xml"] {
        let texts = ["scheduler", "nodes", "get-node-labels"]
            .map(|name| read_recorded_response("3.5", &format!("{name}.{extension}")));
        let session = open_files(&texts.each_ref().map(|text| ("response", text.as_str())));
        let gpu_partition_memory =
            session
                .analysis()
                .get_effective_min("root.a", "gpu", "memory-mb");
        assert_eq!(get_min_memory(&session, "root.a"), 71_679);
        assert_eq!(gpu_partition_memory, Some(10_240));
        assert!(!session.cluster().labels[0].exclusive);
        assert!(query::list_files_to_save(&session)[0].is_new);
    }
}

#[test]
fn directory_loads_scheduler_files_and_includes() {
    let including_file = r#"<configuration xmlns:xi="http://www.w3.org/2001/XInclude"><xi:include href="queues.xml"/></configuration>"#;
    let files = [
        ("queues.xml", build_configuration_xml(TWO_QUEUES)),
        ("ssl-server.xml", "<broken".into()),
        ("fair-scheduler.xml", "<allocations/>".into()),
        ("capacity-scheduler.xml", including_file.into()),
    ];
    let files = InputFiles::from_directory(
        files
            .iter()
            .map(|(name, text)| SourceFile::from_text(name, text))
            .collect(),
    )
    .unwrap();
    let session = Session::from_files(files, HadoopVersion::default()).unwrap();
    assert_eq!(session.analysis().tree().queue_count(), 3);
}

#[test]
fn unsupported_format_error_reports_detected_format() {
    let cases = [
        (
            "AWSTemplateFormatVersion: 2010-09-09",
            "a CloudFormation template",
        ),
        ("YARN_CONF_yarn_acl_enable=true", "a Docker env file"),
        (r#"{"clusterMetrics": {}}"#, "/metrics"),
        (
            r#"[{"type": "yarn-site", "properties": {"a": "1"}}, {"type": "yarn-site", "properties": {}}]"#,
            "a second, different yarn-site.xml",
        ),
        ("```json\n{\"a\": 1}", "text before the JSON"),
        ("<project/>", "the root <project>"),
        (
            "@root.queues=a,\nb",
            "line 2, column 1: this line is not key=value",
        ),
        (
            "--properties capacity-scheduler:@root.queues=a,b",
            "Begin with ^#^",
        ),
    ];
    for (text, expected) in cases {
        let message = capture_open_error(text);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn problem_line_refers_to_source_format() {
    let problem = query::list_problems(
        &open_format_sample("@root.queues=a\n\n@root.a.capacity=100%"),
        1,
    )
    .remove(0);
    assert_eq!(problem.file.as_deref(), Some("settings.txt"));
    assert_eq!(problem.line, Some(3));
}

#[test]
fn export_warns_about_changes_unsupported_by_format() {
    let session = open_session_with_command(
        TWO_QUEUES,
        Command::RemoveQueue {
            queue: "root.b".into(),
            redistribution: headroom_core::edit::RedistributionMode::Equal,
            locked: vec![],
        },
    );
    assert_eq!(
        query::export_configuration(&session, ExportFormat::Ambari, 0)
            .unwrap()
            .warnings,
        ["Through Ambari, removing root.b requires a restart of the ResourceManager."]
    );
    assert!(
        query::export_configuration(&session, ExportFormat::Emr, 0)
            .unwrap()
            .warnings[0]
            .ends_with("cannot delete root.b.capacity.")
    );
}

proptest! {
    #![proptest_config(build_seeded_config(1500))]

    #[test]
    fn every_export_round_trips_properties(
        acl in r#"[ a,#^'"\\=<&é*:~1]{1,12}"#,
        format_index in 0..ExportFormat::ALL.len(),
    ) {
        let command = build_set_command("root.a.acl_submit_applications", &acl);
        let session = open_session_with_command(TWO_QUEUES, command);
        let export_format = ExportFormat::ALL[format_index];
        let export = query::export_configuration(&session, export_format, 0).unwrap();
        let mut reopened = open_files(&[("export", &export.text)]);
        reopened.set_baseline(Baseline::Other("exported".into(), Box::new(session)));
        prop_assert_eq!(query::list_property_changes(&reopened), []);
    }

    #[test]
    fn corrupted_input_never_panics_in_any_format(
        sample_index in 0..FORMAT_SAMPLES.len() + 1,
        mutations in prop::collection::vec(
            (any::<prop::sample::Index>(), 0..9_usize, r#"[\[\]{}<>/"'\\=,:^#% \n0é]{0,2}"#),
            1..4,
        ),
    ) {
        let sample = FORMAT_SAMPLES.get(sample_index).unwrap_or(&FAIR_ALLOCATIONS);
        let mut text: Vec<char> = sample.chars().collect();
        for (offset, length, inserted) in mutations {
            let offset = offset.index(text.len());
            text.splice(offset..text.len().min(offset + length), inserted.chars());
        }
        let text = String::from_iter(text).replace('@', PREFIX);
        let files = [("file", text.as_str()), ("cluster.json", ONE_NODE)];
        if let Ok(mut session) = try_open_files(&files, HadoopVersion::default()) {
            set_property(&mut session, "root.new.capacity", "1");
            let reopened = open_format_sample(&serialize_saved_file(&session));
            prop_assert_eq!(get_property_value(&reopened, "root.new.capacity"), Some("1".into()));
        }
    }
}

#[test]
fn renamed_property_line_preserves_position_after_comment() {
    let format_lines = |name: &str| {
        format!("{PREFIX}root.queues={name}\n# The team\n{PREFIX}root.{name}.capacity=100\n# End\n")
    };
    let mut session = open_files(&[("queues.properties", &format_lines("a"))]);
    session
        .apply_command(&build_rename_command("root.a", "c"))
        .unwrap();
    assert_eq!(serialize_saved_file(&session), format_lines("c"));
}

#[test]
fn two_pasted_files_are_both_saved() {
    let queues = format!("{PREFIX}root.queues=a\n{PREFIX}root.a.capacity=100\n");
    let mut session = open_files(&[
        (
            "Pasted text",
            &build_configuration_xml("yarn.acl.enable = false"),
        ),
        ("Pasted text", &queues),
    ]);
    session
        .apply_command(&Command::set_property("yarn.acl.enable", "true"))
        .unwrap();
    let files = query::list_files_to_save(&session);
    assert_eq!(
        query::serialize_file(&session, &files[1]).unwrap(),
        build_configuration_xml("yarn.acl.enable = true").into_bytes()
    );
}

#[test]
fn existing_edits_apply_to_added_file() {
    let mut session = open_session(TWO_QUEUES);
    session
        .apply_command(&Command::AddResourceType {
            name: "yarn.io/gpu".into(),
        })
        .unwrap();
    session
        .apply_command(&Command::set_property("yarn.acl.enable", "true"))
        .unwrap();
    let site_files = [
        ("yarn-site.xml", "yarn.admin.acl = ops"),
        ("resource-types.xml", "yarn.resource-types = fpga"),
    ];
    let sources = site_files
        .map(|(name, lines)| SourceFile::from_text(name, &build_configuration_xml(lines)));
    let files = InputFiles::from_sources(sources).unwrap();
    session.open_additional_files(files).unwrap();
    let values = ["yarn.acl.enable", "yarn.admin.acl", "yarn.resource-types"]
        .map(|name| session.configuration().get_raw_value(name));
    assert_eq!(
        values,
        [Some("true"), Some("ops"), Some("fpga,yarn.io/gpu")]
    );
}
