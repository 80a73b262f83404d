//! For random commands on generated configurations, every difference is either requested or in the
//! reported impact.
//!
//! The differences are computed from the report of `show` and from submissions, independently of
//! the comparison under test.

use std::collections::BTreeMap;

use headroom_core::base::display::format_integer;
use headroom_core::config::queue_tree::QueueId;
use headroom_core::edit::impact::{ImpactCategory, ImpactRow};
use headroom_core::edit::{CapacityRequest, Command, NewQueueRequest, RedistributionMode};
use headroom_core::format::schema::CapacityReport;
use headroom_core::model::settings::CapacityValue;
use headroom_core::scheduler::admission::{Submission, compute_queue_grants};
use headroom_core::session::{Session, query};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;

use crate::generator::{QUEUE_NAMES, USERS, choose_random_element, generate_session};
use crate::support::*;

const CONFIGURATION_COUNT: u16 = 400;
const COMMANDS_PER_CONFIGURATION: usize = 5;

/// The externally observable behavior of a configuration.
struct BehaviorSnapshot {
    /// The values by queue path and impact attribute.
    queues: BTreeMap<String, BTreeMap<String, Value>>,
    /// The destination queue of each submission of `list_submissions`.
    placements: Vec<Option<String>>,
}

fn list_submissions() -> Vec<Submission> {
    let build_submission = |user: &str, groups: [&str; 2], queue: &str| Submission {
        user: user.into(),
        groups: groups.map(Into::into).into(),
        queue: queue.into(),
        ..Submission::default()
    };
    let mut submissions = vec![
        build_submission("ana", ["g", "h"], ""),
        build_submission("u", ["g", "h"], ""),
    ];
    for name in QUEUE_NAMES.into_iter().chain(["new"]) {
        let variants = [
            (name, ["g", "h"], ""),
            ("u", [name, "h"], ""),
            ("u", ["g", name], ""),
        ];
        submissions
            .extend(variants.map(|(user, groups, queue)| build_submission(user, groups, queue)));
    }
    submissions
}

fn capture_behavior(session: &Session) -> BehaviorSnapshot {
    let analysis = session.analysis();
    let report = serde_json::to_value(CapacityReport::from_analysis(analysis)).unwrap();
    let grants = USERS.map(|user| {
        let submission = Submission {
            user: user.into(),
            groups: vec![format!("{user}s"), "ml".into()],
            ..Submission::default()
        };
        compute_queue_grants(session.configuration(), &analysis.settings, &submission)
    });
    let mut queues = BTreeMap::new();
    for (path, queue) in report["queues"].as_object().unwrap() {
        let id = analysis.tree().find_queue_by_path(path).unwrap();
        let mut values = BTreeMap::new();
        let mut insert_value = |attribute: &str, value: &Value| {
            if !value.is_null() {
                values.insert(attribute.to_owned(), value.clone());
            }
        };
        insert_value("type", &queue["leaf"]);
        insert_value("state", &queue["state"]);
        insert_value("maximum applications", &queue["maxApplications"]);
        insert_value(
            "maximum applications per user",
            &queue["maxApplicationsPerUser"],
        );
        insert_value("maximum-allocation", &queue["maximumAllocation"]);
        insert_value(
            "submit ACL",
            &grants
                .iter()
                .map(|queue_grants| queue_grants[id].is_some())
                .collect(),
        );
        insert_value(
            "accessible-node-labels",
            &analysis
                .settings
                .resolve_label_access(id)
                .allows_label("gpu")
                .into(),
        );
        for (label, partition) in queue["partitions"].as_object().unwrap() {
            let suffix = if label.is_empty() {
                String::new()
            } else {
                format!(" on the label {label}")
            };
            insert_value(&format!("guaranteed{suffix}"), &partition["effectiveMin"]);
            insert_value(&format!("maximum{suffix}"), &partition["effectiveMax"]);
            insert_value(&format!("AM limit{suffix}"), &partition["amLimit"]);
        }
        queues.insert(path.clone(), values);
    }
    let placements = list_submissions()
        .iter()
        .map(|submission| query::evaluate_submission(session, submission).route.path)
        .collect();
    BehaviorSnapshot { queues, placements }
}

fn generate_command(rng: &mut TestRng, session: &Session) -> Command {
    let tree = session.analysis().tree();
    let id = QueueId::new(rng.random_range(1..tree.queue_count()));
    let parent = tree[id].parent.unwrap();
    let get_path = |id: QueueId| tree[id].path.to_string();
    let queue = get_path(id);
    let siblings: Vec<_> = tree.iter_children(parent).collect();
    let sibling = get_path(choose_random_element(rng, &siblings));
    let redistribution = choose_random_element(
        rng,
        &[
            RedistributionMode::Proportional,
            RedistributionMode::Equal,
            RedistributionMode::SingleSibling(sibling.clone()),
        ],
    );
    let label = choose_random_element(rng, &["", "", "gpu"]).to_owned();
    let amount = rng.random_range(1..60_000);
    let capacity = choose_random_element(
        rng,
        &[
            CapacityRequest::EqualShare,
            CapacityRequest::Percent(12.34),
            CapacityRequest::Amounts(vec![(0, amount)]),
        ],
    );
    let labels = if label.is_empty() {
        vec![]
    } else {
        vec![(label.clone(), capacity.clone())]
    };
    let request = NewQueueRequest {
        capacity,
        labels,
        donors: redistribution.clone(),
        ..NewQueueRequest::from_name(choose_random_element(rng, &["new", "etl"]))
    };
    match rng.random_range(0..14) {
        0 | 1 => Command::AddQueue {
            parent: get_path(choose_random_element(rng, &[parent, parent, id])),
            request,
        },
        2 => Command::CloneQueue { queue, request },
        3 => Command::SplitQueue {
            queue,
            names: ["new".into(), "ml".into()],
            percent: 25.0,
        },
        4 | 5 => Command::RemoveQueue {
            queue,
            redistribution,
            locked: vec![],
        },
        6 => Command::RenameQueue {
            queue,
            name: choose_random_element(rng, &QUEUE_NAMES).into(),
        },
        7..=9 => Command::MoveQueue {
            queue,
            parent: get_path(QueueId::new(rng.random_range(0..tree.queue_count()))),
        },
        10 => Command::ConvertInexactly {
            queue: "root".into(),
            capacity_mode: choose_random_element(
                rng,
                &[
                    CapacityValue::PERCENT,
                    CapacityValue::WEIGHT,
                    CapacityValue::ABSOLUTE,
                ],
            ),
        },
        11 => Command::TransferCapacity {
            left: queue,
            right: Some(sibling),
            label,
            resource: 0,
            fraction: 0.07,
            is_fine_step: true,
        },
        12 => Command::SetGuarantee {
            queue,
            label,
            resource: 0,
            amount,
        },
        _ => choose_random_element(
            rng,
            &[
                Command::SetAccess {
                    queue: queue.clone(),
                    label: "gpu".into(),
                    is_allowed: false,
                },
                Command::SetLegacyMode(false),
                build_set_command(&format!("{queue}.acl_administer_queue"), "etl"),
                build_set_command("maximum-applications", "77"),
            ],
        ),
    }
}

#[track_caller]
fn assert_differences_are_reported(
    before: &BehaviorSnapshot,
    after: &BehaviorSnapshot,
    command: &Command,
    rows: &[ImpactRow],
    context: &str,
) {
    for (old_path, old_values) in &before.queues {
        let Some(path) = command.map_path(old_path) else {
            continue;
        };
        for (attribute, old) in old_values {
            let Some(new) = after.queues[&path].get(attribute) else {
                continue;
            };
            if new == old {
                continue;
            }
            let row = rows
                .iter()
                .find(|row| row.subject == path && row.attribute == *attribute);
            assert!(
                row.is_some(),
                "{path}: unreported change of {attribute} from {old} to {new}. {context}"
            );
            let row = row.unwrap();
            if row.category != ImpactCategory::Resource {
                continue;
            }
            for (amounts, text) in [(old, &row.before), (new, &row.after)] {
                let expected = format!(
                    "{} MB, {} vcore",
                    format_integer(amounts["memory-mb"].as_i64().unwrap()),
                    amounts["vcores"]
                );
                assert!(
                    text.as_ref().unwrap().starts_with(&expected),
                    "{row:?} is not {expected}. {context}"
                );
            }
        }
    }
    for (old, new) in before.placements.iter().zip(&after.placements) {
        let mapped_path = old.as_ref().and_then(|path| command.map_path(path));
        let is_preserved = old == new || (new.is_some() && mapped_path == *new);
        let describe_placement =
            |path: &Option<String>| Some(path.clone().unwrap_or("rejected".into()));
        let is_reported = |row: &ImpactRow| {
            row.category == ImpactCategory::Placement
                && row.before == describe_placement(old)
                && row.after == describe_placement(new)
        };
        assert!(
            is_preserved || rows.iter().any(is_reported),
            "unreported change of placement from {old:?} to {new:?}. {context}"
        );
    }
}

#[track_caller]
fn assert_request_is_satisfied(
    session: &Session,
    command: &Command,
    rows: &[ImpactRow],
    context: &str,
) {
    match command {
        Command::AddQueue {
            parent,
            request:
                NewQueueRequest {
                    name,
                    capacity: CapacityRequest::Amounts(amounts),
                    ..
                },
        } => {
            let (_, requested_memory) = amounts[0];
            let actual_memory = get_min_memory(session, &format!("{parent}.{name}"));
            let rounding_error = actual_memory - requested_memory;
            assert!((0..=1).contains(&rounding_error), "{context}");
        }
        Command::RenameQueue { .. } => {
            assert!(
                rows.iter()
                    .all(|row| row.category == ImpactCategory::Placement),
                "{rows:?} {context}"
            )
        }
        _ => {}
    }
    let is_restructuring = !matches!(
        command,
        Command::TransferCapacity { .. } | Command::SetGuarantee { .. } | Command::SetAccess { .. }
    );
    assert!(
        session.analysis().can_start() || !is_restructuring,
        "{context}"
    );
}

#[test]
fn every_difference_is_requested_or_reported() {
    let mut applied_count = 0;
    for seed in 0..CONFIGURATION_COUNT {
        let mut seed_bytes = [0; 32];
        seed_bytes[..2].copy_from_slice(&seed.to_le_bytes());
        let rng = &mut TestRng::from_seed(RngAlgorithm::ChaCha, &seed_bytes);
        let mut session = generate_session(rng);
        for _ in 0..COMMANDS_PER_CONFIGURATION {
            if !session.analysis().can_start() {
                break;
            }
            let command = generate_command(rng, &session);
            let text = serialize_saved_file(&session);
            let before = capture_behavior(&session);
            let context = format!(
                "Seed {seed}, Hadoop {}, {command:?} on\n{text}",
                session.version()
            );
            let result = match session.apply_command_with_impact(&command) {
                Ok(result) => result,
                Err(error) => {
                    assert_eq!(serialize_saved_file(&session), text, "{error}. {context}");
                    continue;
                }
            };
            applied_count += 1;
            let rows = result.impact.to_rows();
            assert_differences_are_reported(
                &before,
                &capture_behavior(&session),
                &command,
                &rows,
                &context,
            );
            assert_request_is_satisfied(&session, &command, &rows, &context);
            if let Command::RemoveQueue { queue, .. } = command {
                session
                    .apply_command(&Command::RestoreQueue { queue })
                    .unwrap();
                assert_eq!(serialize_saved_file(&session), text, "{context}");
                session.undo();
            }
        }
    }
    assert!(
        applied_count > 1000,
        "only {applied_count} commands were applied"
    );
}
