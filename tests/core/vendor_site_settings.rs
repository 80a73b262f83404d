//! Cloudera Manager's parameters, and site settings in vendor files.

use headroom_core::config::configuration::FileId;
use headroom_core::config::queue_tree::QueueId;
use headroom_core::edit::Command;
use headroom_core::format::ExportFormat;
use headroom_core::session::{Session, query};
use serde_json::{Value, json};

use crate::support::*;
use crate::vendors::{MAXIMUM_MB, format_emr_json, open_vendor_file, parse_properties};

const DOMINANT_CALCULATOR: &str = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator";

fn format_cloudera_json(items: &[(&str, &str)]) -> String {
    let safety_valve = build_configuration_xml(&format!(
        "{TWO_QUEUES} \n root.a.maximum-allocation-mb = 16384"
    ));
    let items = items.iter().copied().chain([(
        "resourcemanager_capacity_scheduler_configuration",
        safety_valve.as_str(),
    )]);
    let items: Vec<_> = items
        .map(|(name, value)| json!({"name": name, "value": value}))
        .collect();
    json!({ "items": items }).to_string()
}

fn get_cloudera_parameter(text: &str, name: &str) -> Value {
    let file: Value = serde_json::from_str(text).unwrap();
    let items: Vec<_> = file["items"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|item| item["name"] == name)
        .collect();
    assert_eq!(items.len(), 1, "{name} in {text}");
    items[0]["value"].clone()
}

#[test]
fn cloudera_parameters_are_read() {
    let session = open_vendor_file(&format_cloudera_json(&[
        ("yarn_scheduler_maximum_allocation_mb", "32768"),
        (
            "yarn_scheduler_capacity_resource_calculator",
            DOMINANT_CALCULATOR,
        ),
        ("yarn_admin_acl", "ops"),
    ]));
    assert!(session.analysis().can_start());
    assert_eq!(
        session
            .analysis()
            .compute_maximum_allocation(QueueId::new(2))
            .countable_amounts(),
        [32_768, 32]
    );
    assert_eq!(
        get_property_value(&session, "resource-calculator").unwrap(),
        DOMINANT_CALCULATOR
    );
    assert_eq!(
        session.configuration().get_raw_value("yarn.admin.acl"),
        Some("ops")
    );
}

#[test]
fn cloudera_full_view_supplies_defaults_and_related_names() {
    let mut file: Value = serde_json::from_str(&format_cloudera_json(&[])).unwrap();
    file["items"].as_array_mut().unwrap().extend([
        json!({"name": "yarn_scheduler_maximum_allocation_mb", "default": "20480"}),
        json!({"name": "any_name", "relatedName": "yarn.cluster.max-application-priority", "value": "5"}),
        json!({"name": "resourcemanager_config_safety_valve"}),
    ]);
    let mut session = open_vendor_file(&file.to_string());
    assert_eq!(
        session.configuration().get_raw_value(MAXIMUM_MB),
        Some("20480")
    );
    session
        .apply_command(&Command::set_property(
            "yarn.cluster.max-application-priority",
            "6",
        ))
        .unwrap();
    session
        .apply_command(&Command::set_property("yarn.acl.enable", "true"))
        .unwrap();
    assert_eq!(
        get_cloudera_parameter(&serialize_saved_file(&session), "any_name"),
        "6"
    );
    assert!(
        get_cloudera_parameter(
            &serialize_saved_file(&session),
            "resourcemanager_config_safety_valve"
        )
        .to_string()
        .contains("yarn.acl.enable")
    );
}

#[test]
fn edits_are_written_to_cloudera_parameters() {
    let text = format_cloudera_json(&[("yarn_scheduler_maximum_allocation_mb", "65536")]);
    let mut session = open_vendor_file(&text);
    session
        .apply_command(&Command::set_property(MAXIMUM_MB, "32768"))
        .unwrap();
    assert_eq!(
        serialize_saved_file(&session),
        text.replace("65536", "32768")
    );
    session
        .apply_command(&Command::set_property(
            "yarn.scheduler.minimum-allocation-mb",
            "512",
        ))
        .unwrap();
    session
        .apply_command(&Command::unset_property(
            "yarn.scheduler.maximum-allocation-vcores",
        ))
        .unwrap();
    assert_eq!(query::list_files_to_save(&session).len(), 1);
    for saved_text in [
        serialize_saved_file(&session),
        query::export_configuration(&session, ExportFormat::Cloudera, 0)
            .unwrap()
            .text,
    ] {
        assert_eq!(
            get_cloudera_parameter(&saved_text, "yarn_scheduler_maximum_allocation_mb"),
            "32768"
        );
        assert_eq!(
            get_cloudera_parameter(&saved_text, "yarn_scheduler_minimum_allocation_mb"),
            "512"
        );
        assert_eq!(
            get_cloudera_parameter(&saved_text, "yarn_scheduler_maximum_allocation_vcores"),
            "4"
        );
    }
}

#[test]
fn cloudera_safety_valve_overrides_parameter_and_stores_edit() {
    let safety_valve =
        format!("<property><name>{MAXIMUM_MB}</name><value>20480</value></property>");
    let text = format_cloudera_json(&[
        ("resourcemanager_config_safety_valve", &safety_valve),
        ("yarn_scheduler_maximum_allocation_mb", "65536"),
    ]);
    let mut session = open_vendor_file(&text);
    assert_eq!(
        session.configuration().get_raw_value(MAXIMUM_MB),
        Some("20480")
    );
    session
        .apply_command(&Command::set_property(MAXIMUM_MB, "32768"))
        .unwrap();
    assert_eq!(
        serialize_saved_file(&session),
        text.replace("20480", "32768")
    );
}

#[test]
fn vendor_site_settings_merge_with_site_file() {
    let cloudera = format_cloudera_json(&[("yarn_scheduler_maximum_allocation_mb", "32768")]);
    let session = open_files(&[
        (
            "yarn-site.xml",
            &build_configuration_xml("yarn.admin.acl = ops"),
        ),
        ("role.json", &cloudera),
    ]);
    let values =
        [MAXIMUM_MB, "yarn.admin.acl"].map(|name| session.configuration().get_raw_value(name));
    assert_eq!(values, [Some("32768"), Some("ops")]);
}

/// For EMR, Dataproc and Cloudera Manager: a file with a maximum allocation of 32768 MB and a
/// minimum of 512 MB.
fn format_vendor_site_files() -> [String; 4] {
    let minimum = "yarn.scheduler.minimum-allocation-mb";
    let site =
        json!({"Classification": "yarn-site", "Properties": {MAXIMUM_MB: "32768", minimum: "512"}});
    [
        format_emr_json("maximum-applications=5").replace("}}]", &format!("}}}},{site}]")),
        json!({"properties": {format!("yarn:{MAXIMUM_MB}"): "32768", format!("yarn:{minimum}"): "512"}}).to_string(),
        format!("yarn:{MAXIMUM_MB}=32768\nyarn:{minimum}=512\n"),
        format_cloudera_json(&[
            ("yarn_scheduler_maximum_allocation_mb", "32768"),
            ("yarn_scheduler_minimum_allocation_mb", "512"),
        ]),
    ]
}

/// The text of the file `name`, if saving changes it.
fn read_changed_file(session: &Session, name: &str) -> Option<String> {
    let file = query::list_files_to_save(session)
        .into_iter()
        .find(|file| file.name == name && file.is_changed)?;
    Some(String::from_utf8(query::serialize_file(session, &file).unwrap()).unwrap())
}

#[test]
fn edit_of_a_vendor_site_setting_is_saved_to_the_vendor_file_only() {
    let site = build_configuration_xml(&format!("yarn.admin.acl = ops \n {MAXIMUM_MB} = 20480"));
    for text in format_vendor_site_files() {
        let combined = open_files(&[("yarn-site.xml", &site), ("settings", &text)]);
        let mut in_sequence = open_vendor_file(&text);
        let site_files = create_input_files(&[("yarn-site.xml", &site)]).unwrap();
        in_sequence.open_additional_files(site_files).unwrap();
        for mut session in [combined, in_sequence] {
            assert!(
                query::list_files_to_save(&session)
                    .iter()
                    .all(|file| !file.is_changed),
                "{text}"
            );
            // The new value is the one that yarn-site.xml already has.
            session
                .apply_command(&Command::set_property(MAXIMUM_MB, "20480"))
                .unwrap();
            assert_eq!(
                read_changed_file(&session, "settings").unwrap(),
                text.replace("32768", "20480")
            );
            session
                .apply_command(&Command::set_property(MAXIMUM_MB, "24576"))
                .unwrap();
            assert_eq!(read_changed_file(&session, "yarn-site.xml"), None);
            session
                .apply_command(&Command::set_property("yarn.admin.acl", "admins"))
                .unwrap();
            let session = reload_session(&session);
            let saved_site = read_changed_file(&session, "yarn-site.xml").unwrap();
            assert_eq!(saved_site, site.replace("ops", "admins"));
            let reopened = open_files(&[
                ("yarn-site.xml", &saved_site),
                ("settings", &serialize_saved_file(&session)),
            ]);
            assert_eq!(
                reopened.configuration().get_raw_value(MAXIMUM_MB),
                Some("24576"),
                "{text}"
            );
        }
    }
}

#[test]
fn removal_of_a_vendor_site_setting_is_saved_to_both_files() {
    let site = build_configuration_xml(&format!("{MAXIMUM_MB} = 20480"));
    for text in format_vendor_site_files() {
        let mut session = open_files(&[("yarn-site.xml", &site), ("settings", &text)]);
        session
            .apply_command(&Command::unset_property(MAXIMUM_MB))
            .unwrap();
        let saved_site = read_changed_file(&session, "yarn-site.xml").unwrap();
        let reopened = open_files(&[
            ("yarn-site.xml", &saved_site),
            ("settings", &serialize_saved_file(&session)),
        ]);
        assert_eq!(
            reopened
                .configuration()
                .get_raw_value(MAXIMUM_MB)
                .unwrap_or("8192"),
            "8192",
            "{text}"
        );
    }
}

#[test]
fn ambari_site_edit_is_saved_regardless_of_file_order() {
    let queues = parse_properties("root.queues=a; root.a.capacity=100");
    let ambari =
        json!({"configurations": [{"capacity-scheduler": queues}, {"yarn-site": {MAXIMUM_MB: "32768"}}]}).to_string();
    let site = build_configuration_xml(&format!("{MAXIMUM_MB} = 20480"));
    for files in [
        [("ambari.json", &ambari), ("yarn-site.xml", &site)],
        [("yarn-site.xml", &site), ("ambari.json", &ambari)],
    ] {
        let mut session = open_files(&files.map(|(name, text)| (name, text.as_str())));
        session
            .apply_command(&Command::set_property(MAXIMUM_MB, "24576"))
            .unwrap();
        let saved_files = files.map(|(name, text)| {
            (
                name,
                read_changed_file(&session, name).unwrap_or(text.clone()),
            )
        });
        let reopened = open_files(
            &saved_files
                .each_ref()
                .map(|(name, text)| (*name, text.as_str())),
        );
        assert_eq!(
            reopened.configuration().get_raw_value(MAXIMUM_MB),
            Some("24576")
        );
    }
}

#[test]
fn cloudera_default_maximum_allocation_applies_without_site_file() {
    let text = format_cloudera_json(&[]);
    let mut session = open_vendor_file(&text);
    assert_eq!(list_problem_codes(&session), [""; 0]);
    assert_eq!(
        session
            .analysis()
            .compute_maximum_allocation(QueueId::new(2))
            .countable_amounts(),
        [65_536, 32]
    );
    assert!(!session.configuration().is_open(FileId::SITE));
    assert_eq!(serialize_saved_file(&session), text);
    session
        .apply_command(&Command::set_property(MAXIMUM_MB, "32768"))
        .unwrap();
    assert_eq!(
        get_cloudera_parameter(
            &serialize_saved_file(&session),
            "yarn_scheduler_maximum_allocation_mb"
        ),
        "32768"
    );

    let session = open_files(&[
        (
            "yarn-site.xml",
            &build_configuration_xml(&format!("{MAXIMUM_MB} = 20480")),
        ),
        ("role.json", &text),
    ]);
    assert_eq!(
        session.configuration().get_raw_value(MAXIMUM_MB),
        Some("20480")
    );
}
