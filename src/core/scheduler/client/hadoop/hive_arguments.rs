//! The arguments of `hive` and `beeline`: `--hiveconf`, the settings in a JDBC URL, and leading
//! `SET` statements.
//!
//! Knows nothing of query plans.

use super::arguments::apply_property_definition;
use super::tez::ENGINE;
use crate::config::PropertyMap;
use crate::scheduler::command_line::{ClientInvocation, UnusedTokens};

pub(crate) fn is_hive_program(program: &str) -> bool {
    matches!(program, "hive" | "beeline")
}

pub(crate) fn starts_with_option(arguments: &[&str]) -> bool {
    arguments
        .first()
        .is_some_and(|first| first.starts_with('-'))
}

pub(crate) fn is_mapreduce_engine(arguments: &[&str]) -> bool {
    let invocation = parse_hive_arguments("hive", arguments, &mut UnusedTokens::default());
    invocation
        .properties
        .get(ENGINE)
        .is_some_and(|engine| engine == "mr")
}

pub(crate) fn parse_hive_arguments(
    program: &str,
    mut arguments: &[&str],
    unused: &mut UnusedTokens,
) -> ClientInvocation {
    let mut invocation = ClientInvocation::default();
    invocation.submission.name = program.into();
    let mut scripts = Vec::new();
    while let Some(&option) = arguments.split_off_first() {
        if let Some(definition) = option.strip_prefix("--hiveconf=") {
            apply_property_definition(&mut invocation.properties, definition, unused);
            continue;
        }
        // Beeline takes a password after `-p` in the same word, and as a positional argument.
        if !option.starts_with('-') || (option.len() > 2 && option.starts_with("-p")) {
            unused.add_words(&["***"], "is not shown, as it may be a password");
            continue;
        }
        // A script may begin with an SQL comment, and a password with a hyphen.
        let is_value = |word: &&&str| matches!(option, "-e" | "-p") || !word.starts_with('-');
        let Some(&value) = arguments.first().filter(is_value) else {
            unused.add_words(&[option], UnusedTokens::NO_EFFECT);
            continue;
        };
        arguments.split_off_first();
        match option {
            "--hiveconf" | "-hiveconf" => {
                apply_property_definition(&mut invocation.properties, value, unused)
            }
            "-e" => scripts.push(value),
            "-n" => invocation.submission.user = value.into(),
            "-u" => parse_jdbc_url(value, &mut invocation, unused),
            "-p" => unused.add_words(&["-p ***"], UnusedTokens::NO_EFFECT),
            "-f" | "-i" => unused.add_words(
                &[option, value],
                "names a script that Headroom cannot read; add its SET statements to the job",
            ),
            _ => unused.add_words(&[option, value], UnusedTokens::NO_EFFECT),
        }
    }
    parse_statements(&scripts.join(";"), &mut invocation.properties, unused);
    invocation
}

/// `jdbc:hive2://HOST/DATABASE;SESSION?SETTINGS#VARIABLES`. The session part may contain a
/// password.
fn parse_jdbc_url(url: &str, invocation: &mut ClientInvocation, unused: &mut UnusedTokens) {
    let address = url.split([';', '?', '#']).next().unwrap_or(url);
    unused.add_words(
        &["-u", address],
        "is HiveServer2, whose own hive-site.xml Headroom cannot read",
    );
    let without_variables = url.split('#').next().unwrap_or(url);
    let (session, settings) = without_variables
        .split_once('?')
        .unwrap_or((without_variables, ""));
    if let Some(user) = session
        .split(';')
        .find_map(|setting| setting.strip_prefix("user="))
    {
        invocation.submission.user = user.into();
    }
    for definition in settings.split(';') {
        if !definition.is_empty() {
            apply_property_definition(&mut invocation.properties, definition, unused);
        }
    }
}

/// Applies the `SET` statements before the first query, which is the only one that is simulated.
fn parse_statements(script: &str, properties: &mut PropertyMap, unused: &mut UnusedTokens) {
    let code_lines: Vec<_> = script
        .lines()
        .filter(|line| !line.trim_start().starts_with("--"))
        .collect();
    let code = code_lines.join(" ");
    let mut has_query = false;
    for statement in code.split(';').map(str::trim) {
        if statement.is_empty() {
            continue;
        }
        let (keyword, rest) = statement
            .split_once(char::is_whitespace)
            .unwrap_or((statement, ""));
        match keyword.to_ascii_lowercase().as_str() {
            "set" if has_query => {
                let reason = "comes after the first query, which is the one that is simulated";
                unused.add_words(&[statement], reason);
            }
            "set" => {
                apply_property_definition(properties, rest.trim().trim_prefix("hiveconf:"), unused)
            }
            keyword => {
                has_query |= !matches!(keyword, "use" | "add");
                let reason = "is a statement, whose plan Headroom cannot know";
                unused.add_words(&[statement], reason);
            }
        }
    }
}
