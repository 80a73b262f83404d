//! The text of a problem: its source line, its fixes and its color.

use serde_json::json;

use crate::support::*;

const SECRET: &str = "<property><name>fs.s3a.secret.key</name><value>SECRET</value></property>";
const MULTILINE_SCHEDULER: &str = "<configuration>
\t<property><name>yarn.scheduler.capacity.root.queues</name><value>a</value></property>
\t<property>
\t\t<name>yarn.scheduler.capacity.root.a.capacity</name>
\t\t<value>100%</value>
\t</property>
</configuration>";

/// Returns the text above the first underline.
fn find_underlined_text(report: &str) -> String {
    let lines: Vec<_> = report.lines().collect();
    let index = lines
        .iter()
        .position(|line| line.contains('^'))
        .expect(report);
    let pairs = lines[index - 1].chars().zip(lines[index].chars());
    pairs
        .filter(|pair| pair.1 == '^')
        .map(|pair| pair.0)
        .collect()
}

#[test]
fn source_lines_are_the_same_for_lf_crlf_and_utf16() {
    let expected = "  --> ./capacity-scheduler.xml:5
  |
4 |         <name>yarn.scheduler.capacity.root.a.capacity</name>
5 |         <value>100%</value>
  |                ^^^^
  help: ";
    let crlf = MULTILINE_SCHEDULER.replace('\n', "\r\n");
    for content in [
        MULTILINE_SCHEDULER.into(),
        encode_utf16(&crlf),
        crlf.into_bytes(),
    ] {
        let report = TestDirectory::from_scheduler(content).capture_stdout("check .");
        assert_contains(&report, expected);
        assert_contains(&report, "(`headroom edit --fix` applies this safe fix)\n");
    }
}

#[test]
fn single_line_files_show_no_other_property() {
    let capacity_key = "yarn.scheduler.capacity.root.default.capacity";
    let padding = format!("<!--{}-->", "x".repeat(1_000_000));
    let xml = SCHEDULER.replace("70", "70%").replace("\n  ", SECRET);
    let properties = json!({"a.key": "SECRET", capacity_key: "70%", "z.key": "SECRET"});
    let emr = json!([{"Classification": "capacity-scheduler", "Properties": properties}]);
    let dataproc = format!("--properties=capacity-scheduler:{capacity_key}=70%,core:key=SECRET");
    for content in [xml.replace('\n', &padding), emr.to_string(), dataproc] {
        let content = content.replace(&format!("?>{padding}"), "?>");
        let report = TestDirectory::new()
            .with_file("input", content)
            .capture_stdout("check input");
        assert_eq!(find_underlined_text(&report), "70%");
        assert!(
            !report.contains("SECRET") && report.len() < 2000,
            "{report}"
        );
    }
}

#[test]
fn only_the_invalid_mapping_is_underlined() {
    for separator in [",", ",\n  "] {
        let mappings = format!("{}u:zed:nosuch", format!("u:ana:a{separator}").repeat(40));
        let xml = add_property(SCHEDULER, "queue-mappings", &mappings);
        let report = TestDirectory::from_scheduler(xml).capture_stdout("check .");
        assert_eq!(find_underlined_text(&report), "u:zed:nosuch");
    }
}

#[test]
fn long_value_is_clipped() {
    let xml = add_property(SCHEDULER, "root.a.capacity", &"é".repeat(10_000));
    let report = TestDirectory::from_scheduler(xml).capture_stdout("check .");
    assert_eq!(find_underlined_text(&report), "é".repeat(50));
}

#[test]
fn unknown_key_underlines_the_name() {
    let xml = add_property(SCHEDULER, "root.a.maximum-capacty", "80");
    let report = TestDirectory::from_scheduler(xml).capture_stdout("check .");
    assert_eq!(
        find_underlined_text(&report),
        "yarn.scheduler.capacity.root.a.maximum-capacty"
    );
}

#[test]
fn control_characters_are_replaced() {
    let content = "yarn.scheduler.capacity.root.queues=a
yarn.scheduler.capacity.root.a.capacity=1\u{9b}2J0";
    let report = TestDirectory::new()
        .with_file("input", content)
        .capture_stdout("check input");
    assert_eq!(find_underlined_text(&report), "1\u{fffd}2J0");
    assert!(
        !report.replace('\n', "").contains(char::is_control),
        "{report:?}"
    );
}

#[test]
fn problem_without_a_line_has_no_source() {
    let report = TestDirectory::from_scheduler("<configuration/>").capture_stdout("check .");
    assert_starts_with(&report, "error[no-queues]: ");
    assert!(!report.contains("-->") && !report.contains('|'), "{report}");
}

#[test]
fn many_problems_all_have_their_line() {
    let prefix = "yarn.scheduler.capacity.root";
    let mut content = format!("{prefix}.queues=a\n{prefix}.a.capacity=100\n");
    // Problems in different partitions are not grouped.
    for index in 0..60 {
        content += &format!("{prefix}.a.accessible-node-labels.l{index}.capacity = 10\n");
    }
    let report = TestDirectory::new()
        .with_file("input", content)
        .capture_stdout("check input");
    for line in 3..63 {
        assert_contains(&report, &format!("  --> input:{line}\n"));
    }
    assert_eq!(report.lines().filter(|line| line.contains('^')).count(), 50);
    assert_contains(&report, "Source lines are shown for the first 50 problems.");
}

#[test]
fn color_is_off_for_a_pipe_and_with_no_color() {
    let directory = TestDirectory::from_scheduler(MULTILINE_SCHEDULER);
    let plain = directory.capture_stdout("check .");
    assert!(!plain.contains('\x1b'));
    let mut command = directory.build_command("check .");
    let colored = capture_output(command.env("CLICOLOR_FORCE", "1")).stdout;
    assert_starts_with(&colored, "\x1b[");
    assert_eq!(anstream::adapter::strip_str(&colored).to_string(), plain);
    assert_eq!(capture_output(command.env("NO_COLOR", "1")).stdout, plain);
}

#[test]
fn github_annotations_omit_the_user_limit_hint() {
    let directory = TestDirectory::new();
    assert_contains(
        &directory.capture_stdout("check ."),
        "hint[user-below-maximum]",
    );
    assert!(
        !directory
            .capture_stdout("check . --format github")
            .contains("user-below-maximum")
    );
}

#[test]
fn github_annotations_escape_file_content() {
    let xml = SCHEDULER.replace("70", "70%&#10;::stop-commands::x");
    let directory = TestDirectory::new().with_file("a,b.xml", xml);
    let report = directory.capture_stdout("check a,b.xml --format github");
    let expected = "::error file=a%2Cb.xml,line=4,title=bad-value::root.a.capacity is \"70%25";
    assert_starts_with(&report, expected);
    assert_eq!(
        report.lines().filter(|line| line.starts_with("::")).count(),
        1
    );
}
