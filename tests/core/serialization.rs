//! An edit changes only the bytes of the edited property.

use headroom_core::edit::Command;
use headroom_core::session::query;

use crate::support::*;

/// In `marked`, `K` is a placeholder for root's key prefix, and ⟨old→new⟩ marks the expected edit.
#[track_caller]
fn check_marked_edit(command: Command, marked: &str) {
    let marked = marked.replace('K', "yarn.scheduler.capacity.root");
    let mut before = String::new();
    let mut after = String::new();
    for (index, chunk) in marked.split(['⟨', '⟩']).enumerate() {
        if index % 2 == 0 {
            before += chunk;
            after += chunk;
        } else {
            let (old, new) = chunk.split_once('→').unwrap();
            before += old;
            after += new;
        }
    }
    check_xml_edit(&before, command, &after);
}

#[test]
fn set_updates_value_in_every_xml_syntax() {
    let build_command = || build_set_command("root.x", "a<'b");
    check_marked_edit(
        build_command(),
        "\u{feff}<c><property><value >⟨1→a&lt;'b⟩</value ><name>K.x</name></property></c>",
    );
    check_marked_edit(
        build_command(),
        "<c><property name='K.x' value = '⟨1→a&lt;&#39;b⟩' /></c>",
    );
    check_marked_edit(
        build_command(),
        "<c><property><name>K.x</name><value⟨/>→>a&lt;'b</value>⟩</property></c>",
    );
    check_marked_edit(
        build_command(),
        "<c><property><name>K.x</name><value>⟨<![CDATA[<!--1]]>→a&lt;'b⟩<!-- why --></value></property></c>",
    );
}

#[test]
fn set_updates_effective_occurrence() {
    check_marked_edit(
        build_set_command("root.x", "9"),
        "<c><property name='K.x' value='1'/><property name='K.x' value='⟨2→9⟩'/></c>",
    );
    check_marked_edit(
        build_set_command("root.x", "9"),
        "<c><property name='K.x' value='⟨1→9⟩' final='true'/><property name='K.x' value='2'/></c>",
    );
}

#[test]
fn unset_removes_all_occurrences_and_preserves_comments() {
    let unset = Command::unset_property("yarn.scheduler.capacity.root.x");
    check_marked_edit(
        unset,
        "<c>\n <!-- a -->⟨\n <property name='K.x' value='1'/>→⟩ <!-- b -->⟨\n <property name='K.x' value='2'/>→⟩\n</c>",
    );
}

#[test]
fn new_property_is_inserted_after_queue_with_file_formatting() {
    let format_property = |name| {
        format!(
            "\r\n\r\n\t<property>\r\n\t\t<name>K.{name}</name>\r\n\t\t<value>1</value>\r\n\t</property>"
        )
    };
    let marked = format!(
        "<c>{} <!-- a's -->⟨→{}⟩{}\r\n</c>",
        format_property("a.capacity"),
        format_property("a.priority"),
        format_property("b.capacity")
    );
    check_marked_edit(build_set_command("root.a.priority", "1"), &marked);
}

#[test]
fn self_closing_root_element_is_expanded() {
    check_marked_edit(
        build_set_command("root.x", "1"),
        "<configuration⟨/→>\n  <property>\n    <name>K.x</name>\n    <value>1</value>\n  </property>\n</configuration⟩>",
    );
}

#[test]
fn entity_defined_property_is_overridden_by_appending() {
    let mut session = open_xml(
        "<!DOCTYPE c [<!ENTITY p \"<property name='yarn.scheduler.capacity.k' value='1'/>\">]><c>&p;</c>",
    );
    set_property(&mut session, "k", "2");
    assert_eq!(
        get_property_value(&open_xml(&serialize_saved_file(&session)), "k").as_deref(),
        Some("2")
    );
}

#[test]
fn restoring_original_value_restores_original_bytes() {
    let text = "<c><property><name>yarn.scheduler.capacity.k</name><value>&#53;0</value><description>d</description></property></c>";
    let mut session = open_xml(text);
    for value in ["6", "", "50"] {
        set_property(&mut session, "k", value);
    }
    assert_eq!(serialize_saved_file(&session).as_str(), text);
    assert!(!session.is_changed());
}

#[test]
fn set_writes_to_file_that_defines_key() {
    let mut session = open_files(&[
        (
            "capacity-scheduler.xml",
            &build_configuration_xml(TWO_QUEUES),
        ),
        (
            "yarn-site.xml",
            &build_configuration_xml("maximum-applications = 5"),
        ),
    ]);
    set_property(&mut session, "maximum-applications", "6");
    let files = query::list_files_to_save(&session);
    assert_eq!(
        files
            .iter()
            .map(|file| (file.name.as_str(), file.is_changed))
            .collect::<Vec<_>>(),
        [("capacity-scheduler.xml", false), ("yarn-site.xml", true)]
    );
    assert_eq!(
        query::serialize_file(&session, &files[1]).unwrap(),
        build_configuration_xml("maximum-applications = 6").into_bytes()
    );
}
