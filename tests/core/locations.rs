//! Every key and every problem maps to a field that the page renders.

use headroom_core::config::keys::{
    Key, KeyScope, PropertyAddress, format_label_key, format_queue_key, qualify_property_name,
};
use headroom_core::config::queue_tree::QueueId;
use headroom_core::model::catalog;
use headroom_core::model::diagnostic::DiagnosticCode;
use headroom_core::model::location::{FieldLocation, FieldTab, FieldTarget, find_owning_queue};
use headroom_core::scheduler::admission::Submission;
use headroom_core::session::{Session, query};
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::generator::{choose_random_element, generate_session};
use crate::recorded_cases::visit_recorded_cases;
use crate::support::*;

/// Whether the page renders a field for the key `name` at `location`, according to the catalog.
fn is_field_rendered(session: &Session, name: &str, location: &FieldLocation) -> bool {
    let analysis = session.analysis();
    let settings = &analysis.settings;
    let label = location.label.as_str();
    let path = location.queue.as_deref().unwrap_or("root");
    let Some(id) = settings.tree.find_queue_by_path(path) else {
        return false;
    };
    let is_global = |key: &Key| id == 0 && key.to_global_name() == name;
    let is_queue_key = |key: &Key| {
        let key_label = if key.is_per_label() { label } else { "" };
        format_label_key(path, key_label, *key) == name
    };
    let is_listed = match location.field {
        FieldTarget::TreeCell(_) => {
            settings.accepts_capacity(id, label)
                && [Key::Capacity, Key::MaximumCapacity]
                    .iter()
                    .any(is_queue_key)
        }
        FieldTarget::Setting(_) => {
            catalog::list_queue_keys(settings, id)
                .iter()
                .any(is_queue_key)
                || catalog::list_global_keys(settings).iter().any(is_global)
        }
        FieldTarget::TemplateSetting(_) => {
            catalog::list_templates(session.configuration(), settings, id)
                .iter()
                .any(|template| {
                    template
                        .keys
                        .iter()
                        .any(|&key| format_queue_key(&template.path, key) == name)
                })
        }
        FieldTarget::GenericKey(_) => {
            find_owning_queue(&settings.tree, name).unwrap_or(QueueId::ROOT) == id
        }
        FieldTarget::ClusterSetting(_) => {
            let is_mode_key = [Key::ResourceCalculator, Key::LegacyQueueMode]
                .iter()
                .any(is_global);
            // The substring matches both minimum-allocation and maximum-allocation.
            let is_allocation_key = name.contains("imum-allocation");
            is_mode_key || (is_allocation_key && PropertyAddress::parse(name).queue_path.is_empty())
        }
        FieldTarget::AccessSetting(_) => {
            [Key::AclSubmitApplications, Key::AclAdministerQueue]
                .iter()
                .any(is_queue_key)
                || [Key::AclsEnabled, Key::AdminAcl, Key::QueueMappingsOverride]
                    .iter()
                    .any(is_global)
                || analysis
                    .rules
                    .parse_error
                    .as_ref()
                    .is_some_and(|error| error.key.as_deref() == Some(name))
        }
        _ => false,
    };
    is_listed
        && location.field.format_control_id() == name
        && analysis.find_partition(label).is_some()
}

fn locate_first_problem(session: &Session, code: DiagnosticCode) -> FieldLocation {
    let problem = query::list_problems(session, usize::MAX)
        .into_iter()
        .find(|problem| problem.code == code)
        .unwrap();
    query::locate_problem(session, &problem).unwrap()
}

#[test]
fn every_known_key_has_a_field() {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    for _ in 0..60 {
        let mut session = generate_session(&mut rng);
        let tree = session.analysis().tree();
        let paths: Vec<_> = tree.ids().map(|id| tree[id].path.to_string()).collect();
        let path = choose_random_element(&mut rng, &paths);
        let boolean_key = choose_random_element(
            &mut rng,
            &[
                Key::AutoCreateChildQueue,
                Key::AutoQueueCreationV2,
                Key::Reservable,
                Key::DisablePreemption,
            ],
        );
        set_property(
            &mut session,
            &format!("{path}.{}", boolean_key.name()),
            "true",
        );
        let suffixes = [
            "",
            ".unlisted",
            ".leaf-queue-template",
            ".auto-queue-creation-v2.template",
        ];
        for &key in Key::ALL {
            let mut names = Vec::new();
            if matches!(key.info().scope, KeyScope::Global | KeyScope::Site) {
                names.push(key.to_global_name());
            } else {
                for owner in suffixes.map(|suffix| format!("{path}{suffix}")) {
                    names.extend(
                        ["", "gpu", "unknown"].map(|label| format_label_key(&owner, label, key)),
                    );
                }
            }
            for name in names {
                let location = query::locate_key(&session, &name);
                assert!(
                    is_field_rendered(&session, &name, &location),
                    "{name}: {location:?}"
                );
            }
        }
    }
}

#[test]
fn every_recorded_case_problem_has_a_field() {
    let mut problem_count = 0;
    visit_recorded_cases(&[], |title, session| {
        for problem in query::list_problems(&session, usize::MAX) {
            let location = query::locate_problem(&session, &problem);
            let is_valid = location
                .as_ref()
                .is_some_and(|location| match location.field {
                    FieldTarget::Rule(index) => problem.message.starts_with(&format!(
                        "{} ",
                        session.analysis().rules.format_rule_title(index)
                    )),
                    FieldTarget::AddRule => problem.message.contains("no placement rule"),
                    FieldTarget::OpenFiles => problem.message.contains("is included"),
                    _ => problem
                        .key
                        .as_ref()
                        .is_some_and(|name| is_field_rendered(&session, name, location)),
                });
            assert!(is_valid, "{title}: {} is at {location:?}", problem.message);
            problem_count += 1;
        }
    });
    println!("{problem_count} problems");
    assert!(problem_count > 1000);
}

#[test]
fn queue_list_problem_is_located_in_parent_inspector() {
    let session = open_session(&format!(
        "{TWO_QUEUES} \n root.a.queues = x y \n root.a.x y.capacity = 100"
    ));
    let field = FieldTarget::GenericKey(qualify_property_name("root.a.queues"));
    let expected = FieldLocation {
        field,
        queue: Some("root.a".into()),
        label: String::new(),
    };
    assert_eq!(
        locate_first_problem(&session, DiagnosticCode::MisreadList),
        expected
    );
}

#[test]
fn mapping_problem_is_located_at_rule_row() {
    let mappings: String = (1..18).map(|number| format!("u:user{number}:a,")).collect();
    let session = open_session(&format!(
        "{TWO_QUEUES} \n queue-mappings = {mappings}u:bob:missing"
    ));
    assert_eq!(
        locate_first_problem(&session, DiagnosticCode::MappingTarget).field,
        FieldTarget::Rule(17)
    );
}

#[test]
fn calculator_problem_is_located_on_cluster_tab() {
    let session = open_session_with_site(TWO_QUEUES, "yarn.resource-types = yarn.io/gpu");
    let field = locate_first_problem(&session, DiagnosticCode::CalculatorIgnoresTypes).field;
    assert_eq!(field.tab(), Some(FieldTab::Cluster));
    assert_eq!(
        field.format_control_id(),
        qualify_property_name("resource-calculator")
    );
}

#[test]
fn job_cause_is_located_at_global_key_or_matching_rule() {
    let session = open_session(&format!("{TWO_QUEUES} \n queue-mappings = u:ana:a,u:bob:b"));
    let locate = |key: &str, user: &str| {
        query::locate_key_for_submission(
            &session,
            &qualify_property_name(key),
            &Submission {
                user: user.into(),
                ..Submission::default()
            },
        )
    };
    let global = locate("maximum-applications", "bob");
    assert_eq!(
        global.field,
        FieldTarget::Setting(qualify_property_name("maximum-applications"))
    );
    assert_eq!(global.queue, Some("root".into()));
    assert_eq!(locate("queue-mappings", "bob").field, FieldTarget::Rule(1));
    assert_eq!(locate("queue-mappings", "eve").field, FieldTarget::AddRule);
}
