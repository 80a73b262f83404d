//! Shared helpers. A test configuration is `key = value` lines without the scheduler prefix.

use headroom_core::config::keys::{PREFIX, qualify_property_name};
use headroom_core::config::xml::SourceFile;
use headroom_core::edit::{Command, RedistributionMode};
use headroom_core::model::diagnostic::Severity;
use headroom_core::scheduler::Simulation;
use headroom_core::scheduler::command_line::ParsedCommands;
use headroom_core::scheduler::workload::Job;
use headroom_core::session::{Baseline, DraftMetadata, InputFiles, Session, StoredDraft, query};
use headroom_core::{HadoopVersion, Result};

pub const ONE_NODE: &str = r#"{"nodes": [{"resources": {"memory-mb": 102400, "vcores": 100}}]}"#;
pub const LABELED_CLUSTER: &str = r#"{"labels": [{"name": "gpu"}], "nodes": [{"resources": {"memory-mb": 102400, "vcores": 100}},
    {"label": "gpu", "resources": {"memory-mb": 102400, "vcores": 100, "yarn.io/gpu": 8}}]}"#;
pub const TWO_QUEUES: &str = "root.queues = a,b \n root.a.capacity = 70 \n root.b.capacity = 30";

macro_rules! example_files {
    ($directory:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../public/examples/", $directory, "/", $name)))),*]
    };
}

pub const EXAMPLES: [&[(&str, &str)]; 3] = [
    example_files!("percentages": "capacity-scheduler.xml", "yarn-site.xml", "cluster.json", "jobs.json"),
    example_files!("weights": "capacity-scheduler.xml", "yarn-site.xml", "resource-types.xml", "cluster.json"),
    example_files!("vectors": "capacity-scheduler.xml", "yarn-site.xml", "resource-types.xml", "cluster.json", "jobs.json"),
];

/// Reads the recorded REST response `name` of a ResourceManager of `version`.
pub fn read_recorded_response(version: &str, name: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/../../tests/fixtures/responses/{version}/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

pub fn build_configuration_xml(lines: &str) -> String {
    let mut xml = String::from("<configuration>\n");
    for (key, value) in parse_key_value_pairs(lines) {
        let name = qualify_property_name(key);
        xml += &format!("  <property><name>{name}</name><value>{value}</value></property>\n");
    }
    xml + "</configuration>\n"
}

pub fn create_input_files(files: &[(&str, &str)]) -> Result<InputFiles> {
    let sources = files
        .iter()
        .map(|(name, text)| SourceFile::from_text(name, text));
    InputFiles::from_sources(sources)
}

pub fn try_open_files(files: &[(&str, &str)], version: HadoopVersion) -> Result<Session> {
    Session::from_files(create_input_files(files)?, version)
}

pub fn open_files(files: &[(&str, &str)]) -> Session {
    try_open_files(files, HadoopVersion::default()).unwrap()
}

pub fn open_xml(text: &str) -> Session {
    open_files(&[("capacity-scheduler.xml", text), ("cluster.json", ONE_NODE)])
}

/// Opens `lines` on one node of 102400 MB and 100 vcores.
pub fn open_session(lines: &str) -> Session {
    open_xml(&build_configuration_xml(lines))
}

/// Like `open_session`, with `site` as yarn-site.xml. The keys of `site` are fully qualified.
pub fn open_session_with_site(lines: &str, site: &str) -> Session {
    open_files(&[
        ("capacity-scheduler.xml", &build_configuration_xml(lines)),
        ("yarn-site.xml", &build_configuration_xml(site)),
        ("cluster.json", ONE_NODE),
    ])
}

/// Opens `lines` with the DominantResourceCalculator and 8 GPUs in the partition `gpu`.
pub fn open_session_with_gpus(lines: &str, jobs: &str, version: HadoopVersion) -> Session {
    let calculator =
        "resource-calculator = org.apache.hadoop.yarn.util.resource.DominantResourceCalculator";
    let scheduler = build_configuration_xml(&format!("{lines} \n {calculator}"));
    let types = build_configuration_xml("yarn.resource-types = yarn.io/gpu");
    let files = [
        ("capacity-scheduler.xml", &*scheduler),
        ("resource-types.xml", &types),
        ("cluster.json", LABELED_CLUSTER),
        ("jobs.json", jobs),
    ];
    try_open_files(&files, version).unwrap()
}

pub fn build_set_command(key: &str, value: &str) -> Command {
    Command::set_property(qualify_property_name(key), value)
}

pub fn build_rename_command(queue: &str, name: &str) -> Command {
    Command::RenameQueue {
        queue: queue.into(),
        name: name.into(),
    }
}

pub fn build_move_command(queue: &str, parent: &str) -> Command {
    Command::MoveQueue {
        queue: queue.into(),
        parent: parent.into(),
    }
}

pub fn build_remove_command(queue: &str) -> Command {
    Command::RemoveQueue {
        queue: queue.into(),
        redistribution: RedistributionMode::Proportional,
        locked: vec![],
    }
}

pub fn build_restore_command(queue: &str) -> Command {
    Command::RestoreQueue {
        queue: queue.into(),
    }
}

#[track_caller]
pub fn set_property(session: &mut Session, key: &str, value: &str) {
    session
        .apply_command(&build_set_command(key, value))
        .unwrap();
}

pub fn open_session_with_baseline(old: &str, new: &str) -> Session {
    let mut session = open_session(new);
    session.set_baseline(Baseline::Other("old".into(), Box::new(open_session(old))));
    session
}

pub fn parse_job(command_line: &str) -> Job {
    ParsedCommands::parse(command_line, "etl")
        .unwrap()
        .jobs
        .remove(0)
}

pub fn run_simulation(session: &Session) -> Simulation {
    query::create_simulation(session)
        .unwrap()
        .run_to_completion()
}

pub fn serialize_saved_file(session: &Session) -> String {
    let files = query::list_files_to_save(session);
    let bytes = query::serialize_file(session, &files[0]).unwrap();
    String::from_utf8(bytes).unwrap()
}

pub fn get_property_value(session: &Session, key: &str) -> Option<String> {
    session
        .configuration()
        .get(&format!("{PREFIX}{key}"))
        .map(Into::into)
}

pub fn get_min_memory(session: &Session, queue: &str) -> i64 {
    session
        .analysis()
        .get_effective_min(queue, "", "memory-mb")
        .unwrap()
}

/// The codes of the errors and warnings, in the order of the problem list.
pub fn list_problem_codes(session: &Session) -> Vec<&'static str> {
    let problems = query::list_problems(session, usize::MAX).into_iter();
    problems
        .filter(|problem| problem.severity > Severity::Hint)
        .map(|problem| problem.code.name())
        .collect()
}

/// The `capacity` values of `queues`, which are space-separated paths relative to root.
pub fn list_capacities(session: &Session, queues: &str) -> Vec<String> {
    queues
        .split(' ')
        .map(|queue| {
            get_property_value(session, &format!("root.{queue}.capacity")).unwrap_or_default()
        })
        .collect()
}

#[track_caller]
pub fn open_session_with_command(lines: &str, command: Command) -> Session {
    let mut session = open_session(lines);
    session.apply_command(&command).unwrap();
    session
}

/// Asserts that `command` fails without changing `session`, and returns the error message.
#[track_caller]
pub fn capture_rejection_message(mut session: Session, command: Command) -> String {
    let error = session.apply_command(&command).unwrap_err();
    assert!(!session.is_changed());
    error.to_string()
}

/// Asserts that `command` changes `before` to `after`, and that undo restores `before`.
#[track_caller]
pub fn check_edit(before: &str, command: Command, after: &str) {
    check_xml_edit(
        &build_configuration_xml(before),
        command,
        &build_configuration_xml(after),
    );
}

#[track_caller]
pub fn check_xml_edit(before: &str, command: Command, after: &str) {
    let mut session = open_xml(before);
    session.apply_command(&command).unwrap();
    assert_eq!(serialize_saved_file(&session), after);
    session.undo();
    assert_eq!(serialize_saved_file(&session), before);
}

fn parse_key_value_pairs(lines: &str) -> impl Iterator<Item = (&str, &str)> {
    lines
        .lines()
        .filter_map(|line| line.split_once(" = "))
        .map(|(key, value)| (key.trim(), value.trim()))
}

/// A proptest configuration with a fixed seed, so that every run has the same cases.
pub fn build_seeded_config(case_count: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases: case_count,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

/// Serializes and restores `session`, as a page reload does.
pub fn reload_session(session: &Session) -> Session {
    let json = session.to_stored_draft(DraftMetadata::default()).to_json();
    let draft = StoredDraft::from_json(&json).unwrap();
    Session::from_stored(&draft, &session.serialize_opened_files()).unwrap()
}
