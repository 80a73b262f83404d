//! Each fix clears its problem and adds no error. The seed is fixed.

use headroom_core::HadoopVersion;
use headroom_core::config::queue_tree::QueueId;
use headroom_core::lint::problem::Problem;
use headroom_core::model::diagnostic::Severity;
use headroom_core::session::{Baseline, Session, query};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::*;

/// Pairs of a key, relative to a queue path, and a value.
#[rustfmt::skip]
const INVALID_SETTINGS: &[(&str, &str)] = &[
    ("capacity", "0"), ("capacity", "12"), ("capacity", "90"), ("capacity", "2w"), ("capacity", "[memory=10GB,vcores=4]"),
    ("capacity", "[memory=99999999,vcores=4]"), ("maximum-capacity", "1"), ("maximum-capacity", "150"), ("maximum-capacity", "100%"),
    ("maximum-capacity", "2w"), ("maximum-capacity", "[memory=512,vcores=1]"), ("state", " stopped"), ("state", "STOPPED"),
    ("state", "PAUSED"), ("user-limit-factor", "0"), ("user-limit-factor", "two"), ("user-limit-facter", "2"),
    ("maximum-applications", "0"), ("maximum-applications", "7.0"), ("maximum-allocation-mb", "999999"),
    ("maximum-allocation", "memory=4096,vcores=2"), ("accessible-node-labels", "gpu"), ("accessible-node-labels", "ssd"),
    ("accessible-node-labels.gpu.capacity", "40"), ("accessible-node-labels.gpu", "1"), ("default-node-label-expression", "nvme"),
    ("disable_preemption", "yes"), ("ordering-policy", "Fair"), ("user-settings.u1.weight", "-1"), ("unlisted.capacity", "5"),
    ("reservable", "true"),
];

fn is_same_problem(left: &Problem, right: &Problem) -> bool {
    left.code == right.code && left.queue == right.queue && left.key == right.key
}

fn count_errors(session: &Session) -> usize {
    session.analysis().count_diagnostics(Severity::Error)
}

proptest! {
    #![proptest_config(build_seeded_config(1500))]

    #[test]
    fn each_fix_clears_its_problem_and_adds_no_error(
        example_index in 0..EXAMPLES.len(),
        version_index in 0..HadoopVersion::ALL.len(),
        [queue_choice, edit_choice] in any::<[Index; 2]>(),
    ) {
        // Hadoop 3.3 supports only the first example, which uses percentages.
        let min_version_index = example_index.min(1);
        let version = HadoopVersion::ALL[version_index.max(min_version_index)];
        let mut session = try_open_files(EXAMPLES[example_index], version)?;
        session.set_baseline(Baseline::OpenedFiles);
        let tree = session.analysis().tree();
        let id = QueueId::new(1 + queue_choice.index(tree.queue_count() - 1));
        let path = tree[id].path.to_string();
        let setting_index = edit_choice.index(INVALID_SETTINGS.len() + 1);
        let invalid_edit = match INVALID_SETTINGS.get(setting_index) {
            Some((key, value)) => build_set_command(&format!("{path}.{key}"), value),
            None => build_remove_command(&path),
        };
        session.apply_command(&invalid_edit)?;
        let initial_error_count = count_errors(&session);
        for (index, problem) in query::list_problems(&session, usize::MAX).iter().enumerate() {
            for fix in &problem.fixes {
                let context = format!("{invalid_edit:?}: {} {}", problem.message, fix.title);
                let command = query::build_fix_command(&session, index, fix.title);
                let outcome = command.map(|command| session.preview_command(&command));
                prop_assert!(matches!(outcome, Some(Ok(_))), "{} returned {:?}", context, outcome);
                let remaining = query::list_problems(&session, usize::MAX);
                let is_unresolved = remaining.iter().any(|other| is_same_problem(other, problem));
                prop_assert!(!is_unresolved, "{} did not clear the problem", context);
                let error_count = count_errors(&session);
                prop_assert!(error_count <= initial_error_count, "{} added an error", context);
                session.cancel_transaction();
            }
        }
    }
}

#[test]
fn apply_safe_fixes_skips_unsafe_fixes() {
    let mut session = open_session(
        "root.queues = a,b \n root.a.capcity = 70 \n root.b.capacity = 30% \n \
        root.b.priority = 1 \n root.b.priority = 2
         root.b.state = PAUSED \n root.stat = STOPPED",
    );
    assert_eq!(session.apply_safe_fixes().len(), 3);
    let expected = "root.queues = a,b \n root.a.capacity = 70 \n root.b.capacity = 30 \n \
        root.b.priority = 2 \n root.b.state = PAUSED \n root.stat = STOPPED";
    assert_eq!(
        serialize_saved_file(&session),
        build_configuration_xml(expected)
    );
}
