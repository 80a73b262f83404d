//! Recursive or oversized input is rejected with an error that names the limit.

use headroom_core::HadoopVersion;
use headroom_core::model::diagnostic::DiagnosticCode;
use headroom_core::session::query;

use crate::support::*;

fn find_open_error(text: &str) -> Option<String> {
    try_open_files(
        &[("capacity-scheduler.xml", text)],
        HadoopVersion::default(),
    )
    .err()
    .map(|error| error.to_message())
}

fn build_nested_queues(depth: usize, names: &str) -> String {
    let mut lines = String::new();
    for level in 0..depth {
        lines += &format!("root{}.queues = {names}\n", ".a".repeat(level));
    }
    build_configuration_xml(&lines)
}

#[test]
fn queue_depth_is_limited_to_100() {
    assert_eq!(find_open_error(&build_nested_queues(100, "a")), None);
    assert!(
        find_open_error(&build_nested_queues(101, "a"))
            .unwrap()
            .ends_with("limit of 100 levels of queues")
    );
}

#[test]
fn duplicate_queue_names_are_bounded_by_queue_limit() {
    assert!(
        find_open_error(&build_nested_queues(60, "a,a"))
            .unwrap()
            .ends_with("limit of 100,000 queues")
    );
}

#[test]
fn deeply_nested_xml_is_rejected() {
    for depth in [101, 100_000] {
        let text = [
            "<!DOCTYPE a [<!ENTITY e '<!--'>]>",
            &"<a b='/>'>".repeat(depth),
            &"</a>".repeat(depth),
        ]
        .concat();
        assert!(
            find_open_error(&text)
                .unwrap()
                .ends_with("limit of 100 levels of XML elements")
        );
    }
}

#[test]
fn xml_attribute_count_is_limited_to_100() {
    for name in ["a", "xmlns:a"] {
        let format_attributes = |count| {
            (0..count)
                .map(|number| format!("{name}{number}='x' "))
                .collect::<String>()
        };
        let build_element = |count| format!("<configuration {}/>", format_attributes(count));
        assert_eq!(find_open_error(&build_element(100)), None);
        assert!(
            find_open_error(&build_element(101))
                .unwrap()
                .ends_with("limit of 100 attributes of an XML element")
        );
    }
}

#[test]
fn entity_expansion_is_bounded() {
    let entities: String = (1..10)
        .map(|level| {
            format!(
                "<!ENTITY e{level} '{}'>",
                format!("&e{};", level - 1).repeat(10)
            )
        })
        .collect();
    assert!(
        find_open_error(&format!(
            "<!DOCTYPE c [<!ENTITY e0 'x'>{entities}]><c>&e9;</c>"
        ))
        .unwrap()
        .contains("entity")
    );
}

#[test]
fn recursive_include_is_rejected() {
    assert_eq!(
        find_open_error("<c><include href='capacity-scheduler.xml'/></c>").unwrap(),
        "the file includes itself"
    );
}

#[test]
fn variable_cycle_fails_startup() {
    let session = open_session(
        "root.queues = a \n root.a.capacity = ${yarn.x} \n yarn.x = ${yarn.y} \n \
        yarn.y = ${yarn.x}",
    );
    assert_eq!(
        query::list_problems(&session, 9)
            .iter()
            .map(|problem| problem.code)
            .collect::<Vec<_>>(),
        [DiagnosticCode::VariableLoop]
    );
}

#[test]
fn edit_exceeding_input_limit_is_rejected() {
    let mut session = open_xml(&build_nested_queues(100, "a"));
    let key = format!("root{}.queues", ".a".repeat(100));
    assert!(
        session
            .apply_command(&build_set_command(&key, "a"))
            .is_err()
    );
    assert!(!session.is_changed());
    assert_eq!(session.analysis().tree().queue_count(), 101);
}

#[test]
fn entity_and_variable_expansion_size_is_limited() {
    let large = "x".repeat(1 << 20);
    let entity_file = format!(
        "<!DOCTYPE c [<!ENTITY e '{large}'>]><configuration>{}</configuration>",
        "&e;".repeat(33)
    );
    let mut lines = format!("yarn.large = {large}");
    for index in 0..33 {
        lines += &format!("\n yarn.{index} = ${{yarn.large}}");
    }
    let variable_file = build_configuration_xml(&lines);
    for text in [entity_file, variable_file] {
        assert!(
            find_open_error(&text)
                .unwrap()
                .ends_with("bytes that entities or variables can expand to (32 MB)")
        );
    }
}

#[test]
fn edit_exceeding_variable_expansion_limit_is_rejected() {
    let references: String = (0..40)
        .map(|index| format!("note.{index} = ${{yarn.scheduler.capacity.long}} \n"))
        .collect();
    let session = open_session(&format!("{TWO_QUEUES} \n long = x \n {references}"));
    assert!(
        capture_rejection_message(session, build_set_command("long", &"x".repeat(1 << 20)))
            .contains("bytes that entities or variables can expand to")
    );
}
