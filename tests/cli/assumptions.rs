//! The three start outcomes, and the options that supply an unknown input.

use serde_json::json;

use crate::support::*;

#[test]
fn start_outcome_lists_assumptions_and_ignores_process_environment() {
    // PATH is set in this process.
    let directory = TestDirectory::from_scheduler(SCHEDULER.replace("70", "${env.PATH}"));
    let CommandOutput {
        status,
        stdout: output,
        ..
    } = directory.run_headroom("check .");
    assert_eq!(status, 0);
    assert_contains(&output, "help: supply it with --env PATH=VALUE");
    assert!(output.ends_with(
        "starts under assumptions about the environment variable PATH. Found 1 warning.\n"
    ));
    for command in [
        "check .",
        "show .",
        "simulate .",
        "edit .",
        "export . --to xml",
        "plan . --from .",
    ] {
        let document = directory.capture_json_output(command);
        assert_eq!(document["starts"], json!(true), "{command}");
        assert_eq!(
            document["verdict"],
            json!("starts-with-assumptions"),
            "{command}"
        );
        assert_eq!(
            document["assumptions"],
            json!([{"kind": "environment-variable", "name": "PATH"}]),
            "{command}"
        );
    }
    assert_eq!(directory.capture_exit_status("simulate ."), 2);
    assert_eq!(directory.capture_exit_status("check . --deny warnings"), 1);
    assert!(
        directory
            .capture_stdout("check . --env PATH=70")
            .ends_with("\nHadoop 3.5 starts.\n")
    );
    assert_eq!(
        directory.capture_json_output("check . --complete-environment")["verdict"],
        "does-not-start"
    );
}

#[test]
fn options_supply_system_properties_and_classes() {
    let scheduler = add_property(
        SCHEDULER,
        "resource-calculator",
        "com.example.SiteCalculator",
    )
    .replace("70", "${share}");
    let directory = TestDirectory::from_scheduler(scheduler);
    assert_eq!(
        directory.capture_json_output("check .")["assumptions"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    let document = directory
        .capture_json_output("check . -Dshare=70 --installed-class com.example.SiteCalculator");
    assert_eq!(document["verdict"], "starts");
}

#[test]
fn directory_supplies_core_site_without_printing_its_secrets() {
    let core_site = |secret: &str| {
        format!(
            "<configuration><property name='share' value='70'/>
            <property name='fs.key' value='{secret}'/></configuration>"
        )
    };
    let scheduler = SCHEDULER.replace("70", "${share}");
    let old =
        TestDirectory::from_scheduler(&scheduler).with_file("core-site.xml", core_site("SECRET-1"));
    let new =
        TestDirectory::from_scheduler(&scheduler).with_file("core-site.xml", core_site("SECRET-2"));
    assert_eq!(new.capture_json_output("check .")["verdict"], "starts");
    let document = new.capture_json_output(&format!("plan . --from {}", old.path().display()));
    assert_eq!(document["changes"], json!([]));
    assert_eq!(document["steps"], json!([]));
}

#[test]
fn directory_supplies_the_rules_file() {
    let scheduler = add_property(
        SCHEDULER,
        "mapping-rule-json-file",
        "/etc/hadoop/conf/rules.json",
    );
    let scheduler = add_property(&scheduler, "mapping-rule-format", "json");
    let rules = r#"{"rules": [{"type": "user", "matches": "*",
        "policy": "custom", "customPlacement": "root.a"}]}"#;
    let directory = TestDirectory::from_scheduler(scheduler);
    assert_eq!(
        directory.capture_json_output("check .")["problems"][0]["code"],
        "unresolved-rules-file"
    );
    assert_eq!(
        directory.capture_json_output("check . --complete-environment")["problems"][0]["code"],
        "missing-rules-file"
    );

    let directory = directory.with_file("rules.json", rules.replace("root.a", "root.gone"));
    assert_eq!(
        directory.capture_json_output("check .")["problems"][0]["code"],
        "mapping-target"
    );
    let directory = directory.with_file("rules.json", "rules: []");
    assert_eq!(
        directory.capture_json_output("check .")["problems"][0]["code"],
        "mapping-syntax"
    );

    let directory = directory.with_file("rules.json", rules);
    let errors = directory
        .run_headroom("plan . --from capacity-scheduler.xml")
        .stderr;
    assert_contains(&errors, "--from has no rules.json");
    assert_eq!(directory.capture_exit_status("edit . --rename a=etl"), 2);
    assert_eq!(
        directory.capture_exit_status("edit . --rename a=etl --in-place"),
        0
    );
    assert_eq!(
        directory.read_file("rules.json"),
        rules.replace("root.a", "root.etl")
    );
}
