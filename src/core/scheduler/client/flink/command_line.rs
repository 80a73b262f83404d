//! What `flink run`, `flink run-application` and `yarn-session.sh` submit.
//!
//! A command is read as whichever of Flink 2.x and 1.20 starts an application from it. Knows
//! nothing of container sizes.

use super::assignments::{CliVariant, SettingAssignments};
use super::options::OptionArity::{Flag, Many, One, Property};
use super::options::{OptionArity, OptionSpec, ParsedArguments, parse_options};
use super::settings::{
    DeploymentTarget, NAME, PRIORITY, QUEUE, SHIP_ARCHIVES, SHIP_DIRECTORIES, SHIP_FILES, TARGET,
    read_integer, split_list,
};
use crate::config::PropertyMap;
use crate::scheduler::admission::Submission;
use crate::scheduler::client::reader::SettingsReader;
use crate::scheduler::command_line::{ClientInvocation, UnusedTokens, parse_file_list};
use crate::scheduler::localization::LocalResource;
use crate::{Error, Result};

const YARN_CLUSTER: &str = "yarn-cluster";
/// The protocols of `java.net.URL`.
const CLASS_PATH_PROTOCOLS: [&str; 7] = ["file", "http", "https", "ftp", "jar", "jrt", "jmod"];

const PROGRAM_OPTIONS: [OptionSpec; 27] = [
    define_option("h", "help", Flag),
    define_option("v", "verbose", Flag),
    define_option("j", "jarfile", One),
    define_option("c", "class", One),
    define_option("C", "classpath", One),
    define_option("p", "parallelism", One),
    define_option("a", "arguments", Many),
    define_option("d", "detached", Flag),
    define_option("sae", "shutdownOnAttachedExit", Flag),
    define_option("s", "fromSavepoint", One),
    define_option("n", "allowNonRestoredState", Flag),
    define_option("cm", "claimMode", One),
    define_option("rm", "restoreMode", One),
    define_option("py", "python", One),
    define_option("pym", "pyModule", One),
    define_option("pyfs", "pyFiles", One),
    define_option("pyreq", "pyRequirements", One),
    define_option("pyarch", "pyArchives", One),
    define_option("pyexec", "pyExecutable", One),
    define_option("pyclientexec", "pyClientExecutable", One),
    define_option("pypath", "pyPythonPath", One),
    define_option("e", "executor", One),
    define_option("t", "target", One),
    define_option("D", "", Property),
    define_option("m", "jobmanager", One),
    define_option("z", "zookeeperNamespace", One),
    define_option("yd", "yarndetached", Flag),
];

/// As `flink run` names them. `yarn-session.sh` has them without the prefixes `y` and `yarn`.
const YARN_OPTIONS: [OptionSpec; 14] = [
    define_option("yq", "yarnquery", Flag),
    define_option("yqu", "yarnqueue", One),
    define_option("yt", "yarnship", One),
    define_option("yj", "yarnjar", One),
    define_option("yjm", "yarnjobManagerMemory", One),
    define_option("ytm", "yarntaskManagerMemory", One),
    define_option("ys", "yarnslots", One),
    define_option("yD", "", Property),
    define_option("ynm", "yarnname", One),
    define_option("yid", "yarnapplicationId", One),
    define_option("yat", "yarnapplicationType", One),
    define_option("yz", "yarnzookeeperNamespace", One),
    define_option("ynl", "yarnnodeLabel", One),
    define_option("yh", "yarnhelp", Flag),
];

const SESSION_OPTIONS: [OptionSpec; 3] = [
    define_option("d", "detached", Flag),
    define_option("yd", "yarndetached", Flag),
    define_option("m", "jobmanager", One),
];

pub(crate) fn parse_run_command(
    action: &str,
    arguments: &[&str],
    unused: &mut UnusedTokens,
) -> Result<ClientInvocation> {
    let specs = [&PROGRAM_OPTIONS[..], &YARN_OPTIONS].concat();
    let parsed = parse_options(&specs, arguments)?;
    if parsed.has_option("h") {
        return Err(Error::invalid_job(
            "with -h, flink prints its help and starts no application",
        ));
    }
    let jar_count = count_jar_operands(&parsed)?;
    check_program_options(&parsed)?;
    let variant = if parsed.has_option("t") || parsed.has_option("e") {
        CliVariant::Generic
    } else if parsed.find_option_value("m") == Some(YARN_CLUSTER) || parsed.has_option("yid") {
        CliVariant::Yarn
    } else {
        CliVariant::Default
    };
    let assignments = SettingAssignments::from_arguments(&parsed, variant)?;
    let assigned_target = assignments.properties.get(TARGET).map(String::as_str);
    let target = resolve_deployment_target(action, &parsed, assigned_target)?;
    assignments.record_unused_options(&parsed, arguments, unused);
    let (jar, program_arguments) = parsed.operands.split_at(jar_count);
    unused.add_words(
        jar,
        "is the program's jar, which does not affect the requests",
    );
    unused.add_words(
        program_arguments,
        "is passed to the program, as Flink reads no options after the first other argument",
    );
    create_invocation(assignments.properties, target)
}

pub(crate) fn parse_session_command(
    arguments: &[&str],
    unused: &mut UnusedTokens,
) -> Result<ClientInvocation> {
    let yarn_specs = YARN_OPTIONS
        .map(|spec| define_option(&spec.short[1..], spec.long.trim_prefix("yarn"), spec.arity));
    let specs = [&yarn_specs[..], &SESSION_OPTIONS].concat();
    let parsed = parse_options(&specs, arguments)?;
    for (short, effect) in [
        ("h", "prints its help"),
        ("q", "prints the cluster's resources (the queue is -qu)"),
        ("id", "attaches to a running session"),
    ] {
        if parsed.has_option(short) {
            return Err(Error::invalid_job(format!(
                "with -{short}, yarn-session.sh {effect} and starts no application"
            )));
        }
    }
    let assignments = SettingAssignments::from_arguments(&parsed, CliVariant::Session)?;
    assignments.record_unused_options(&parsed, arguments, unused);
    unused.add_words(
        &parsed.operands,
        "is ignored, as yarn-session.sh stops reading at the first argument that it does not know",
    );
    create_invocation(assignments.properties, DeploymentTarget::Session)
}

const fn define_option(short: &'static str, long: &'static str, arity: OptionArity) -> OptionSpec {
    OptionSpec { short, long, arity }
}

/// Checks that the command names a program. Returns 1 if the first operand is its jar, and 0 if an
/// option names it.
fn count_jar_operands(parsed: &ParsedArguments) -> Result<usize> {
    let program_options = ["j", "a", "py", "pym"];
    if program_options.iter().any(|short| parsed.has_option(short)) {
        return Ok(0);
    }
    let Some((jar, other_operands)) = parsed.operands.split_first() else {
        return Err(Error::invalid_job(
            "the command names no jar, so Flink starts no application",
        ));
    };
    let name = jar.split('=').next().unwrap_or(jar);
    if jar.starts_with('-') {
        return Err(reject_unknown_option(name));
    }
    // Such an operand is a typo, or a shell variable that may contain options.
    let has_later_jar = other_operands
        .iter()
        .any(|operand| operand.ends_with(".jar"));
    if has_later_jar && !jar.contains(".jar") {
        return Err(Error::invalid_job(format!(
            "{name} is not an option, so it is read as the jar and ends the options. Remove it, or \
             replace it with its value"
        )));
    }
    Ok(1)
}

fn reject_unknown_option(name: &str) -> Error {
    let hint = match name {
        "-q" | "-qu" | "--queue" => {
            "Set the queue with -Dyarn.application.queue, or with -yqu after -m yarn-cluster"
        }
        "-yn" | "--yarncontainer" => {
            "The number of TaskManagers follows from the parallelism and the slots"
        }
        _ if name.starts_with("-yD") => "Put a space after -yD",
        _ => "Remove it, or move it after the jar if it is meant for the program",
    };
    Error::invalid_job(format!(
        "Flink has no option {name}, so it reads that as the jar and starts no application. {hint}"
    ))
}

fn check_program_options(parsed: &ParsedArguments) -> Result<()> {
    for option in &parsed.options {
        if option.spec.short == "C" && !is_valid_class_path(&option.values) {
            return Err(Error::invalid_job(
                "the option -C needs a URL that starts with file:, http: or https:",
            ));
        }
    }
    if let Some(mode) = parsed
        .find_option_value("cm")
        .or(parsed.find_option_value("rm"))
        && parsed.has_option("s")
        && !["claim", "no_claim", "legacy"].contains(&mode.to_ascii_lowercase().as_str())
    {
        return Err(Error::invalid_setting(
            "the claim mode",
            &mode,
            "CLAIM, NO_CLAIM or LEGACY",
        ));
    }
    Ok(())
}

/// `values` are those of one `-C` option. A shell variable is assumed to be valid.
fn is_valid_class_path(values: &[&str]) -> bool {
    if values.iter().any(|url| url.starts_with('$')) {
        return true;
    }
    let Some((protocol, _)) = values.first().and_then(|url| url.split_once(':')) else {
        return false;
    };
    CLASS_PATH_PROTOCOLS.contains(&protocol.to_ascii_lowercase().as_str())
}

/// `assigned_target` is the value that the options give `execution.target`.
fn resolve_deployment_target(
    action: &str,
    parsed: &ParsedArguments,
    assigned_target: Option<&str>,
) -> Result<DeploymentTarget> {
    let name = match (assigned_target, parsed.find_option_value("m")) {
        (Some(name), _) => name,
        _ if parsed.has_option("yid") => DeploymentTarget::Session.name(),
        (None, Some(YARN_CLUSTER)) => DeploymentTarget::PerJob.name(),
        (None, Some(_)) => {
            return Err(Error::invalid_job(
                "-m names a JobManager that is already running, so the command starts no \
                 application",
            ));
        }
        (None, None) => {
            return Err(Error::invalid_job(
                "the command names no target, so with Flink's default config.yaml it starts no \
                 application. If your config.yaml sets execution.target, add that value with -t, \
                 as in -t yarn-application",
            ));
        }
    };
    let is_application_action = action == "run-application";
    let reason = match DeploymentTarget::parse(name) {
        Some(DeploymentTarget::Application)
            if !is_application_action && parsed.has_option("yd") =>
        {
            "Flink 2.x has no option -yd, and Flink 1.x needs run-application for this target"
                .into()
        }
        // Only `run` needs `application` in lowercase.
        Some(DeploymentTarget::Application)
            if is_application_action || name.ends_with("application") =>
        {
            return Ok(DeploymentTarget::Application);
        }
        Some(DeploymentTarget::PerJob) if !is_application_action => {
            return Ok(DeploymentTarget::PerJob);
        }
        Some(DeploymentTarget::Session) => {
            "the job goes to a session that is already running".into()
        }
        Some(_) => format!("flink {action} does not accept the target {name}"),
        None => format!("the target {name} is not one of YARN's"),
    };
    Err(Error::invalid_job(format!(
        "{reason}, so the command starts no application on YARN"
    )))
}

fn create_invocation(
    mut properties: PropertyMap,
    target: DeploymentTarget,
) -> Result<ClientInvocation> {
    let priority = read_integer(SettingsReader(&properties), PRIORITY)?;
    properties.remove(PRIORITY);
    let default_name = match target {
        DeploymentTarget::Application => "Flink Application Cluster",
        DeploymentTarget::PerJob => "Flink per-job cluster",
        DeploymentTarget::Session => "Flink session cluster",
    };
    let submission = Submission {
        queue: properties.remove(QUEUE).unwrap_or_default(),
        name: properties
            .remove(NAME)
            .unwrap_or_else(|| default_name.into()),
        priority: match priority {
            Some(priority @ 0..) => priority.try_into().ok(),
            _ => None,
        },
        ..Submission::default()
    };
    let files = take_local_resources(&mut properties);
    properties.remove(TARGET);
    if target != DeploymentTarget::Application {
        properties.insert(TARGET.into(), target.name().into());
    }
    Ok(ClientInvocation {
        submission,
        properties,
        files,
    })
}

/// Removes the settings that list files to distribute. `yarn.ship-files` overrides the deprecated
/// `yarn.ship-directories`.
fn take_local_resources(properties: &mut PropertyMap) -> Vec<LocalResource> {
    let directory_list = properties.remove(SHIP_DIRECTORIES);
    let file_list = properties.remove(SHIP_FILES).or(directory_list);
    let archive_list = properties.remove(SHIP_ARCHIVES);
    let mut files = Vec::new();
    for (list, is_archive) in [(file_list, false), (archive_list, true)] {
        for path in split_list(&list.unwrap_or_default()) {
            files.extend(parse_file_list(path, ';', is_archive));
        }
    }
    files
}
