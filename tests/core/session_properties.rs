//! Invariants for any sequence of commands and any corruption of a file. The seed is fixed.

use headroom_core::HadoopVersion;
use headroom_core::config::keys::{Key, format_label_key};
use headroom_core::config::queue_tree::QueueId;
use headroom_core::config::xml::SourceFile;
use headroom_core::edit::{CapacityRequest, Command, NewQueueRequest, RedistributionMode};
use headroom_core::format::schema::CapacityReport;
use headroom_core::lint::problem::Problem;
use headroom_core::model::settings::CapacityValue;
use headroom_core::session::{InputFiles, Session, query};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::*;

#[rustfmt::skip]
const VALUES: &[&str] = &[
    "0", "25", "100", "-1", "2w", "", " ops", "a,b", "true", "STOPPED", "gpu", "<&\"\r\n", "[memory=4096,vcores=2]", "[memory=10%,vcores=1w]",
    "${yarn.scheduler.capacity.root.default.capacity}",
];
const INSERTION_PATTERN: &str =
    "[<>/&;'\"=$\\[\\]{},.w0-9 \né-]{0,3}|<property>|</value>|<value/>|<!--|-->";
const QUEUE_NAMES: &[&str] = &["a", "b", "default", "etl"];

/// Generates a command that refers to the current queues of `session`.
fn generate_command(
    session: &Session,
    [command_index, queue_index, other_index, argument_index]: [Index; 4],
) -> Command {
    let tree = session.analysis().tree();
    let path = tree[QueueId::new(queue_index.index(tree.queue_count()))]
        .path
        .to_string();
    let name = argument_index.get(QUEUE_NAMES).to_string();
    let label = other_index.get(&["", "", "gpu"]).to_string();
    let share = *argument_index.get(&[
        CapacityValue::Percent(12.5),
        CapacityValue::Weight(2.0),
        CapacityValue::Absolute(2048.0),
    ]);
    let other_path = tree[QueueId::new(other_index.index(tree.queue_count()))]
        .path
        .to_string();
    let redistribution = command_index
        .get(&[
            RedistributionMode::Proportional,
            RedistributionMode::Equal,
            RedistributionMode::SingleSibling(other_path.clone()),
            RedistributionMode::Disabled,
        ])
        .clone();
    let resource = argument_index.index(2);
    let fraction = *argument_index.get(&[0.0, 0.1, 0.5, 1.0]);
    let capacity = CapacityRequest::Percent(fraction * 100.0);
    let request = NewQueueRequest {
        capacity,
        donors: redistribution.clone(),
        ..NewQueueRequest::from_name(&name)
    };
    match command_index.index(24) {
        0 => Command::AddQueue {
            parent: path,
            request,
        },
        1 => Command::RemoveQueue {
            queue: path,
            redistribution,
            locked: vec![],
        },
        2 => Command::RestoreQueue {
            queue: format!("{path}.{name}"),
        },
        3 => Command::SetShare {
            queue: path,
            label,
            resource: *other_index.get(&[None, Some(0), Some(1)]),
            share,
        },
        4 => Command::ConvertShare {
            queue: path,
            label,
            resource: None,
            capacity_mode: share,
        },
        5 => Command::AddResourceType { name },
        6 => Command::RenameResourceType {
            name: "yarn.io/gpu".into(),
            new_name: name,
        },
        7 => Command::set_property(
            format_label_key(&path, "", *other_index.get(&Key::ALL[..40])),
            *argument_index.get(VALUES),
        ),
        8 => build_set_command(
            "legacy-queue-mode.enabled",
            ["true", "false"][argument_index.index(2)],
        ),
        9 => Command::RenameQueue { queue: path, name },
        10 => Command::MoveQueue {
            queue: path,
            parent: other_path,
        },
        11 => Command::CloneQueue {
            queue: path,
            request,
        },
        12 => Command::Convert {
            queue: path,
            capacity_mode: share,
        },
        13 => Command::SetLegacyMode(argument_index.index(2) == 0),
        14 => Command::Rebalance {
            parent: path,
            label,
            redistribution,
            locked: vec![],
        },
        15 => Command::Resize {
            queue: path,
            label,
            resource,
            value: fraction * 100.0,
            locked: vec![other_path],
        },
        16 => Command::TransferCapacity {
            left: path,
            right: None,
            label,
            resource,
            fraction: -fraction,
            is_fine_step: true,
        },
        17 => Command::SetGuarantee {
            queue: path,
            label,
            resource,
            amount: *other_index.get(&[0, 7, 50_000]),
        },
        18 => Command::SetMaximum {
            queue: path,
            label,
            resource,
            amount: *other_index.get(&[0, 7, 50_000]),
        },
        19 => Command::SetAccess {
            queue: path,
            label: "gpu".into(),
            is_allowed: argument_index.index(2) == 0,
        },
        20 => Command::SplitQueue {
            queue: path,
            names: [name, "other".into()],
            percent: fraction * 100.0,
        },
        _ => Command::set_property(
            format_label_key(
                &path,
                &label,
                *queue_index.get(&[Key::Capacity, Key::MaximumCapacity]),
            ),
            *argument_index.get(VALUES),
        ),
    }
}

fn reopen_saved_files(
    example: &[(&str, &str)],
    session: &Session,
) -> headroom_core::Result<Session> {
    let opened = example
        .iter()
        .map(|(name, text)| SourceFile::from_text(name, text));
    let saved = query::list_files_to_save(session).into_iter().map(|file| {
        SourceFile::from_text(
            &file.name,
            &String::from_utf8_lossy(&query::serialize_file(session, &file).unwrap()),
        )
    });
    Session::from_files(
        InputFiles::from_sources(opened.chain(saved))?,
        session.version(),
    )
}

#[derive(Debug, PartialEq)]
struct AnalysisResults {
    /// The capacity report as JSON, or `None` if serialization fails.
    report: Option<String>,
    problems: Vec<String>,
}

fn collect_analysis_results(session: &Session) -> AnalysisResults {
    let describe_problem =
        |problem: &Problem| format!("{:?} {:?} {}", problem.code, problem.queue, problem.count);
    let mut problems: Vec<_> = query::list_problems(session, usize::MAX)
        .iter()
        .map(describe_problem)
        .collect();
    problems.sort();
    let report = CapacityReport::from_analysis(session.analysis());
    AnalysisResults {
        report: serde_json::to_string(&report).ok(),
        problems,
    }
}

/// Applies the unified diff `patch` to `text`, and asserts its line numbers and context lines.
fn apply_patch(text: &str, patch: &str) -> String {
    let old_lines = text.split_inclusive('\n').collect::<Vec<_>>();
    let mut new_lines = Vec::new();
    let mut consumed_line_count = 0;
    for line in patch
        .split_inclusive('\n')
        .skip(2)
        .take_while(|line| !line.starts_with("--- a/"))
    {
        let (marker, content) = line.split_at(1);
        if marker == "@" {
            let start_lines: Vec<usize> = line
                .split(' ')
                .skip(1)
                .take(2)
                .map(|range| range[1..].split(',').next().unwrap().parse().unwrap())
                .collect();
            new_lines.extend(&old_lines[consumed_line_count..start_lines[0] - 1]);
            consumed_line_count = start_lines[0] - 1;
            assert_eq!(new_lines.len(), start_lines[1] - 1);
            continue;
        }
        if marker != "+" {
            assert_eq!(old_lines[consumed_line_count], content);
            consumed_line_count += 1;
        }
        if marker != "-" {
            new_lines.push(content);
        }
    }
    new_lines.concat() + &old_lines[consumed_line_count..].concat()
}

proptest! {
    #![proptest_config(build_seeded_config(300))]

    #[test]
    fn edited_session_matches_saved_files_and_undo_restores_original(
        example_index in 0..EXAMPLES.len(),
        version_index in 0..HadoopVersion::ALL.len(),
        choices in prop::collection::vec(any::<[Index; 4]>(), 1..12),
    ) {
        let example = EXAMPLES[example_index];
        let (_, original_text) = example[0];
        let mut session = try_open_files(example, HadoopVersion::ALL[version_index])?;
        let original_results = collect_analysis_results(&session);
        for choice in choices {
            let command = generate_command(&session, choice);
            let before = serialize_saved_file(&session);
            if session.apply_command(&command).is_err() {
                let after = serialize_saved_file(&session);
                prop_assert_eq!(after, before, "{:?} failed but changed the file", command);
            }
            let actual = collect_analysis_results(&session);
            let expected = collect_analysis_results(&reopen_saved_files(example, &session)?);
            prop_assert_eq!(actual, expected, "after {:?}", command);
        }

        let edited = serialize_saved_file(&session);
        let patch = query::format_patch(&session);
        let patch_start = patch.find("--- a/capacity-scheduler.xml").unwrap_or(patch.len());
        prop_assert_eq!(&apply_patch(original_text, &patch[patch_start..]), &edited);

        let restored = reload_session(&session);
        prop_assert_eq!(&serialize_saved_file(&restored), &edited);
        prop_assert_eq!(collect_analysis_results(&restored), collect_analysis_results(&session));

        while session.can_undo() {
            session.undo();
        }
        prop_assert_eq!(serialize_saved_file(&session), original_text);
        prop_assert!(!session.is_changed());
        prop_assert_eq!(collect_analysis_results(&session), original_results);
        while session.can_redo() {
            session.redo();
        }
        prop_assert_eq!(serialize_saved_file(&session), edited);
    }

    #[test]
    fn corrupted_file_is_rejected_or_round_trips(
        example_index in 0..EXAMPLES.len(),
        mutations in prop::collection::vec((any::<Index>(), 0..40_usize, INSERTION_PATTERN), 1..3),
    ) {
        let (_, original_text) = EXAMPLES[example_index][0];
        let mut text = original_text.to_owned();
        for (position, length, insertion) in mutations {
            let start = position.index(text.len());
            let range = start..start + length % 3;
            if text.get(range.clone()).is_some() {
                text.replace_range(range, &insertion);
            }
        }
        let files = [("capacity-scheduler.xml", text.as_str()), ("cluster.json", ONE_NODE)];
        if let Ok(session) = try_open_files(&files, HadoopVersion::default()) {
            prop_assert!(collect_analysis_results(&session).report.is_some());
            prop_assert_eq!(serialize_saved_file(&session), text);
        }
    }
}
