//! Random configurations in every capacity mode, with labels, inherited settings, ACLs and
//! mappings.

use headroom_core::HadoopVersion;
use headroom_core::session::Session;
use proptest::prelude::RngExt;
use proptest::test_runner::TestRng;

use crate::support::*;

pub const QUEUE_NAMES: [&str; 8] = ["etl", "ml", "bi", "prod", "dev", "ops", "ads", "default"];
pub const USERS: [&str; 3] = ["ana", "bo", "etl"];

const CLUSTER: &str = r#"{"labels": [{"name": "gpu"}], "nodes": [{"count": 7, "resources": {"memory-mb": 120000, "vcores": 48}},
    {"count": 2, "label": "gpu", "resources": {"memory-mb": 65536, "vcores": 16}}]}"#;
const SETTINGS: [(&str, &[&str]); 7] = [
    ("acl_submit_applications", &["ana", "bo ml", "*"]),
    ("acl_administer_queue", &["bo", "nobody bi"]),
    ("max-parallel-apps", &["2", "9"]),
    ("maximum-allocation-mb", &["2048", "4096"]),
    ("user-limit-factor", &["0.5", "2"]),
    ("maximum-am-resource-percent", &["0.3"]),
    ("state", &["STOPPED"]),
];

#[derive(Clone, Copy, PartialEq)]
enum GeneratedCapacityMode {
    Percent,
    Weight,
    Absolute,
    Mixed,
}

pub fn choose_random_element<T: Clone>(rng: &mut TestRng, options: &[T]) -> T {
    options[rng.random_range(0..options.len())].clone()
}

/// Generates a configuration on a random Hadoop version. It can fail startup validation.
pub fn generate_session(rng: &mut TestRng) -> Session {
    let version = choose_random_element(rng, &HadoopVersion::ALL);
    let modes = [
        GeneratedCapacityMode::Percent,
        GeneratedCapacityMode::Absolute,
        GeneratedCapacityMode::Weight,
        GeneratedCapacityMode::Mixed,
    ];
    let supported_modes = if version == HadoopVersion::V3_3 {
        &modes[..2]
    } else {
        &modes
    };
    let mode = choose_random_element(rng, supported_modes);
    let mut lines = vec![
        "root.acl_submit_applications = admin".to_owned(),
        "root.acl_administer_queue = admin".into(),
    ];
    if mode == GeneratedCapacityMode::Mixed {
        lines.push("legacy-queue-mode.enabled = false".into());
    }
    let mut label_infixes = vec![""];
    if rng.random_bool(0.4) {
        label_infixes.push("accessible-node-labels.gpu.");
        lines.push("root.accessible-node-labels.gpu.capacity = 100".into());
    }
    let mut leaves = Vec::new();
    let root_memory = choose_random_element(rng, &[100_000, 800_000, 1_500_000]);
    generate_child_queues(
        rng,
        mode,
        "root",
        root_memory,
        &label_infixes,
        &mut lines,
        &mut leaves,
    );
    let user_mapping = format!("u:ana:{}", choose_random_element(rng, &leaves));
    let variable_mapping = choose_random_element(
        rng,
        &[
            "u:%user:%primary_group",
            "u:%user:%user",
            "u:%user:%secondary_group",
        ],
    );
    lines.push(format!(
        "queue-mappings = {user_mapping},{variable_mapping}"
    ));
    let site = build_configuration_xml("yarn.acl.enable = true");
    let files = [
        (
            "capacity-scheduler.xml",
            &*build_configuration_xml(&lines.join("\n")),
        ),
        ("yarn-site.xml", &site),
        ("cluster.json", CLUSTER),
    ];
    try_open_files(&files, version).unwrap()
}

fn generate_child_queues(
    rng: &mut TestRng,
    mode: GeneratedCapacityMode,
    parent: &str,
    parent_memory: i64,
    label_infixes: &[&str],
    lines: &mut Vec<String>,
    leaves: &mut Vec<String>,
) {
    let percentages = choose_random_element(
        rng,
        &[
            &[100.0][..],
            &[70.0, 30.0],
            &[50.0, 37.5, 12.5],
            &[33.3, 33.3, 33.4],
            &[10.0, 0.0, 65.0, 25.0],
        ],
    );
    let first_name_index = rng.random_range(0..QUEUE_NAMES.len());
    let names: Vec<_> = (0..percentages.len())
        .map(|index| QUEUE_NAMES[(first_name_index + index) % QUEUE_NAMES.len()])
        .collect();
    lines.push(format!("{parent}.queues = {}", names.join(",")));
    for (name, percent) in names.iter().zip(percentages) {
        let path = format!("{parent}.{name}");
        let memory = (parent_memory as f64 * percent / 100.0) as i64;
        let absolute = format!("[memory={memory},vcores={}]", memory / 4096);
        for infix in label_infixes {
            let weight = format!("{}w", rng.random_range(1..5));
            let queue_mode = if mode == GeneratedCapacityMode::Mixed {
                choose_random_element(
                    rng,
                    &[
                        GeneratedCapacityMode::Percent,
                        GeneratedCapacityMode::Weight,
                        GeneratedCapacityMode::Absolute,
                    ],
                )
            } else {
                mode
            };
            let capacity = match queue_mode {
                GeneratedCapacityMode::Percent => percent.to_string(),
                GeneratedCapacityMode::Weight => weight,
                _ => absolute.clone(),
            };
            lines.push(format!("{path}.{infix}capacity = {capacity}"));
        }
        if rng.random_bool(0.3) {
            let parent_resources =
                format!("[memory={parent_memory},vcores={}]", parent_memory / 4096);
            let maximum = if mode == GeneratedCapacityMode::Absolute {
                parent_resources
            } else {
                choose_random_element(rng, &["75", "80", "100"]).into()
            };
            lines.push(format!("{path}.maximum-capacity = {maximum}"));
        }
        for (key, values) in SETTINGS {
            let probability = if key == "state" { 0.05 } else { 0.2 };
            if rng.random_bool(probability) {
                let value = choose_random_element(rng, values);
                lines.push(format!("{path}.{key} = {value}"));
            }
        }
        let depth = path.matches('.').count();
        if *percent > 0.0 && depth < 3 && rng.random_bool(0.5) {
            generate_child_queues(rng, mode, &path, memory, label_infixes, lines, leaves);
        } else {
            leaves.push(path);
        }
    }
}
