//! The arguments of `hadoop jar` and of the other tools that take Hadoop's generic options
//! (`GenericOptionsParser`).
//!
//! Knows nothing of container sizes.

use super::mapreduce::{MAPS, REDUCES};
use super::{canonicalize_key, hive_arguments};
use crate::config::PropertyMap;
use crate::config::xml::get_file_name;
use crate::scheduler::client::FrameworkClient;
use crate::scheduler::command_line::{ClientInvocation, UnusedTokens, parse_file_list};
use crate::{Error, ErrorKind, Result};

const LATE_DEFINITION: &str = "comes after an argument of the program, where Hadoop ignores it";
const GENERIC_OPTIONS: [&str; 8] = [
    "D",
    "conf",
    "files",
    "libjars",
    "archives",
    "fs",
    "jt",
    "tokenCacheFile",
];

pub(crate) fn is_hadoop_tool(program: &str, arguments: &[&str]) -> bool {
    let command = skip_script_options(arguments)
        .first()
        .copied()
        .unwrap_or_default();
    matches!(
        (program, command),
        ("hadoop" | "yarn", "jar")
            | ("hadoop" | "mapred", "distcp")
            | ("mapred", "streaming")
            | ("sqoop", "import" | "export")
            | ("sqoop-import" | "sqoop-export", _)
    )
}

pub(crate) fn is_tez_jar_command(arguments: &[&str]) -> bool {
    match skip_script_options(arguments) {
        ["jar", jar, ..] => get_file_name(jar).starts_with("tez-"),
        _ => false,
    }
}

/// Returns every setting that `arguments` define, including those that do not affect the requests.
pub(crate) fn parse_hadoop_arguments(
    program: &str,
    arguments: &[&str],
    unused: &mut UnusedTokens,
) -> Result<ClientInvocation> {
    if hive_arguments::is_hive_program(program) {
        return Ok(hive_arguments::parse_hive_arguments(
            program, arguments, unused,
        ));
    }
    let mut rest = skip_script_options(arguments);
    let script_options = &arguments[..arguments.len() - rest.len()];
    let reason = "is an option of the script, and names no setting that Headroom can read";
    unused.add_words(script_options, reason);
    let mut tool = program
        .strip_prefix("sqoop-")
        .or_else(|| rest.split_off_first().copied())
        .unwrap_or(program);
    let mut invocation = ClientInvocation::default();
    invocation.submission.name = tool.into();
    if tool == "jar" {
        let jar_name = take_jar_name(program, &mut rest, unused)?;
        invocation.submission.name = jar_name.into();
        if jar_name.contains("streaming") {
            tool = "streaming";
        } else if let [main_class, following @ ..] = rest
            && !main_class.starts_with('-')
        {
            invocation.submission.name = main_class.to_string();
            rest = following;
        }
    }
    rest = parse_generic_options(rest, &mut invocation, unused)?;
    let framework_name = invocation.properties.get("mapreduce.framework.name");
    if framework_name.is_some_and(|name| name == "local") {
        return Err(Error::invalid_job(
            "mapreduce.framework.name is local, so this job does not run on YARN",
        ));
    }
    parse_tool_options(tool, rest, &mut invocation.properties, unused);
    Ok(invocation)
}

pub(crate) fn drop_unused_settings(
    client: &dyn FrameworkClient,
    properties: &mut PropertyMap,
    unused: &mut UnusedTokens,
) {
    for (key, value) in properties.extract_if(.., |key, _| !client.affects_requests(key)) {
        unused.add_words(&[&format!("{key}={value}")], UnusedTokens::NO_EFFECT);
    }
}

/// Sets the `KEY=VALUE` in `definition`, and adds any value that it replaces to `unused`.
pub(crate) fn apply_property_definition(
    properties: &mut PropertyMap,
    definition: &str,
    unused: &mut UnusedTokens,
) {
    let Some((key, value)) = definition.split_once('=') else {
        unused.add_words(&[definition], "has no = and no value, so it sets nothing");
        return;
    };
    let canonical_key = canonicalize_key(key.trim());
    if let Some(previous_value) = properties.insert(canonical_key.into(), value.trim().into()) {
        let previous_definition = format!("{key}={previous_value}");
        unused.add_words(&[&previous_definition], "is replaced by a later value");
    }
}

/// Removes the jar path from the start of `arguments`, and returns its file name.
fn take_jar_name<'a>(
    program: &str,
    arguments: &mut &[&'a str],
    unused: &mut UnusedTokens,
) -> Result<&'a str> {
    let Some(&jar) = arguments.split_off_first() else {
        return Err(Error::invalid_job(format!(
            "{program} jar needs the path of a jar"
        )));
    };
    if jar.contains("distributedshell") {
        return Err(Error::unsupported_input(
            "the distributed shell is not MapReduce; add a generic job with its sizes",
        ));
    }
    unused.add_words(&[jar], "is the program, whose code may set other values");
    Ok(get_file_name(jar))
}

fn skip_script_options<'a, 'b>(mut arguments: &'a [&'b str]) -> &'a [&'b str] {
    while let ["--config" | "--loglevel", _, rest @ ..] | ["--debug", rest @ ..] = arguments {
        arguments = rest;
    }
    arguments
}

/// Returns the arguments from the first that is not a generic option, where Hadoop stops parsing.
fn parse_generic_options<'a, 'b>(
    mut arguments: &'a [&'b str],
    invocation: &mut ClientInvocation,
    unused: &mut UnusedTokens,
) -> Result<&'a [&'b str]> {
    while let [word, following @ ..] = arguments
        && let Some((option, attached_value)) = split_generic_option(word)
    {
        arguments = following;
        let Some(value) = attached_value.or_else(|| arguments.split_off_first().copied()) else {
            let option = word.to_string();
            return Err(Error::new(ErrorKind::MissingOptionValue { option }));
        };
        let properties = &mut invocation.properties;
        match option {
            "D" => apply_property_definition(properties, value, unused),
            "jt" if value == "local" => {
                apply_property_definition(properties, "mapreduce.framework.name=local", unused)
            }
            "files" | "libjars" | "archives" => {
                let files = parse_file_list(value, ',', option == "archives");
                invocation.files.extend(files);
            }
            "conf" => unused.add_words(
                &["-conf", value],
                "names a file that Headroom cannot read; add its settings to the job",
            ),
            _ => unused.add_words(&[&format!("-{option}"), value], UnusedTokens::NO_EFFECT),
        }
    }
    Ok(arguments)
}

/// The option's name, and its value if that is in the same word.
fn split_generic_option(word: &str) -> Option<(&str, Option<&str>)> {
    let name = word.strip_prefix('-')?.trim_prefix('-');
    if GENERIC_OPTIONS.contains(&name) {
        return Some((name, None));
    }
    match name.split_once('=') {
        Some((option, value)) if GENERIC_OPTIONS.contains(&option) => Some((option, Some(value))),
        _ => Some(("D", Some(word.strip_prefix("-D")?))),
    }
}

/// Applies the options with which streaming, DistCp and Sqoop set their task counts.
fn parse_tool_options(
    tool: &str,
    mut arguments: &[&str],
    properties: &mut PropertyMap,
    unused: &mut UnusedTokens,
) {
    let default_map_count = match tool {
        "distcp" => Some("20"),
        "import" | "export" => Some("4"),
        _ => None,
    };
    if let Some(count) = default_map_count {
        properties.insert(MAPS.into(), count.into());
        properties.insert(REDUCES.into(), "0".into());
    }
    let is_streaming = tool == "streaming";
    let mut program_arguments = Vec::new();
    while let Some(&word) = arguments.split_off_first() {
        match (word, arguments.first().copied()) {
            ("-m" | "--num-mappers", Some(count)) if default_map_count.is_some() => {
                properties.insert(MAPS.into(), count.into());
            }
            ("-numReduceTasks", Some(count)) if is_streaming => {
                properties.insert(REDUCES.into(), count.into());
            }
            ("-reducer", Some("NONE")) if is_streaming => {
                properties.insert(REDUCES.into(), "0".into());
            }
            ("-jobconf", Some(definition)) if is_streaming => {
                apply_property_definition(properties, definition, unused);
            }
            ("-D", Some(definition)) => unused.add_words(&[word, definition], LATE_DEFINITION),
            _ if word.starts_with("-D") => {
                unused.add_words(&[word], LATE_DEFINITION);
                continue;
            }
            _ => {
                program_arguments.push(word);
                continue;
            }
        }
        // Skips the option's value.
        arguments.split_off_first();
    }
    unused.add_words(&program_arguments, "is passed to the program");
}
