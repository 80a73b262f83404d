//! The job that `spark-submit` or one of Spark's shells submits
//! (`SparkSubmit.prepareSubmitEnvironment`).
//!
//! Works on parsed arguments. Knows nothing of the option syntax or of the cluster.

use std::collections::BTreeSet;

use super::checks::find_forbidden_java_option;
use super::options::{SparkArguments, SparkScript, SparkSetting};
use super::{keys, options};
use crate::config::PropertyMap;
use crate::config::xml::get_file_name;
use crate::scheduler::admission::Submission;
use crate::scheduler::command_line::{
    ClientInvocation, UnusedTokens, extract_short_name, parse_file_list,
};
use crate::scheduler::localization::LocalResource;
use crate::{Error, Result};

const PRIORITY: &str = "spark.yarn.priority";
const DEPRECATED_PRINCIPAL: &str = "spark.yarn.principal";

/// The settings that list one kind of file to distribute.
struct FileListSpec {
    keys: [&'static str; 2],
    is_archive: bool,
    /// Whether the client skips a file whose name it has already distributed. Otherwise it fails.
    skips_duplicates: bool,
}

/// In the order of `Client.prepareLocalResources`.
const FILE_LISTS: [FileListSpec; 4] = [
    FileListSpec {
        keys: ["spark.yarn.dist.jars", options::JARS],
        is_archive: false,
        skips_duplicates: true,
    },
    FileListSpec {
        keys: ["spark.yarn.dist.files", options::FILES],
        is_archive: false,
        skips_duplicates: false,
    },
    FileListSpec {
        keys: ["spark.yarn.dist.archives", options::ARCHIVES],
        is_archive: true,
        skips_duplicates: false,
    },
    FileListSpec {
        keys: ["spark.yarn.dist.pyFiles", options::PYTHON_FILES],
        is_archive: false,
        skips_duplicates: true,
    },
];

pub(crate) fn parse_invocation(
    program: &str,
    words: &[&str],
    unused: &mut UnusedTokens,
) -> Result<ClientInvocation> {
    let script = SparkScript::from_program(program).unwrap_or(SparkScript::Submit);
    let mut arguments = SparkArguments::parse(script, words, unused)?;
    let mut properties = PropertyMap::new();
    if let Some(mode) = take_master_option(program, &mut arguments, unused)? {
        properties.insert(keys::DEPLOY_MODE.into(), mode.into());
    }
    let is_cluster_mode = arguments.get_value(keys::DEPLOY_MODE) == Some("cluster");
    check_arguments(program, script, &arguments, is_cluster_mode)?;

    let files = take_local_resources(&mut arguments, is_cluster_mode)?;
    let submission = take_submission(&mut arguments)?;
    for (key, setting) in &arguments.settings {
        match extract_stored_value(key, setting) {
            Some(value) => {
                properties.insert((*key).into(), value.into());
            }
            None => unused.add_words(setting.words, UnusedTokens::NO_EFFECT),
        }
    }
    let has_python_file = arguments
        .application_file
        .is_some_and(|file| file.ends_with(".py"));
    if script == SparkScript::Python || has_python_file {
        properties.insert(keys::IS_PYTHON.into(), "true".into());
    }
    let reason = describe_application_arguments(words, &arguments);
    unused.add_words(&arguments.application_arguments, reason);
    Ok(ClientInvocation {
        submission,
        properties,
        files,
    })
}

/// Removes `--master`, and returns the deploy mode that it implies. Without that option,
/// `spark-defaults.conf` is assumed to select YARN.
fn take_master_option(
    program: &str,
    arguments: &mut SparkArguments,
    unused: &mut UnusedTokens,
) -> Result<Option<&'static str>> {
    if arguments.get_value(options::REMOTE).is_some() {
        return Err(Error::invalid_job(
            "this command connects to a Spark Connect server, and submits no application",
        ));
    }
    let Some(master) = arguments.settings.remove(options::MASTER) else {
        return Ok(None);
    };
    let mode = match master.value {
        "yarn" => return Ok(None),
        "yarn-client" => "client",
        "yarn-cluster" => "cluster",
        variable if variable.starts_with('$') => {
            unused.add_words(
                master.words,
                "has a value that only the shell knows, and is assumed to be yarn",
            );
            return Ok(None);
        }
        other => {
            return Err(Error::invalid_job(format!(
                "this job runs on {other}, and not on YARN"
            )));
        }
    };
    // Cloudera's `spark2-submit` and the like run Spark 2, which accepts these values.
    if program.contains('2') {
        return Ok(Some(mode));
    }
    Err(Error::invalid_job(format!(
        "Spark 3 and later reject --master yarn-{mode}. Use --master yarn --deploy-mode {mode}"
    )))
}

/// Checks the arguments that are not stored with the job.
fn check_arguments(
    program: &str,
    script: SparkScript,
    arguments: &SparkArguments,
    is_cluster_mode: bool,
) -> Result<()> {
    if script == SparkScript::Submit
        && arguments.application_file.is_none()
        && !arguments.has_builtin_class()
    {
        return Err(Error::invalid_job(format!(
            "{program} needs a JAR, Python or R file after its options"
        )));
    }
    if script == SparkScript::Python
        && let Some(word) = arguments.application_arguments.first()
    {
        let name = word.split('=').next().unwrap_or(word);
        return Err(Error::invalid_job(format!(
            "{program} takes only Spark's options, and rejects {name}"
        )));
    }
    let has_client_only_class = matches!(
        arguments.get_value(options::CLASS),
        Some(options::SHELL_CLASS | options::SQL_CLASS | options::THRIFT_SERVER_CLASS)
    );
    if is_cluster_mode && (script != SparkScript::Submit || has_client_only_class) {
        return Err(Error::invalid_job(
            "Spark's shells and its Thrift server do not run in cluster deploy mode",
        ));
    }
    let has_principal = arguments.get_value(options::PRINCIPAL).is_some()
        || arguments.get_value(DEPRECATED_PRINCIPAL).is_some();
    if has_principal && arguments.get_value(options::PROXY_USER).is_some() {
        return Err(Error::invalid_job(
            "Spark accepts either --proxy-user or --principal, not both",
        ));
    }
    if let Some(text) = arguments.get_value(options::TOTAL_CORES)
        && !text.contains('$')
        && !matches!(text.parse::<i32>(), Ok(1..))
    {
        let expected = "a whole number above 0";
        return Err(Error::invalid_setting(
            options::TOTAL_CORES,
            &text,
            expected,
        ));
    }
    Ok(())
}

fn take_submission(arguments: &mut SparkArguments) -> Result<Submission> {
    let priority = arguments
        .take_value(PRIORITY)
        .map(parse_priority)
        .transpose()?;
    let name_or_class = arguments
        .take_value(options::NAME)
        .or_else(|| arguments.take_value(options::CLASS));
    let name = match name_or_class {
        // The SQL shell renames itself to this, followed by the name of the client's host.
        Some(options::SQL_CLASS) => "SparkSQL",
        Some(name) => name,
        None => get_file_name(arguments.application_file.unwrap_or_default()),
    };
    let principal = arguments
        .take_value(options::PRINCIPAL)
        .or_else(|| arguments.take_value(DEPRECATED_PRINCIPAL));
    let proxy_user = arguments.take_value(options::PROXY_USER);
    let user = proxy_user.or(principal.map(extract_short_name));
    let queue = arguments.take_value(options::QUEUE);
    Ok(Submission {
        user: user.unwrap_or_default().into(),
        groups: Vec::new(),
        queue: queue.unwrap_or_default().into(),
        name: name.into(),
        priority,
    })
}

fn parse_priority(text: &str) -> Result<i32> {
    text.trim()
        .parse()
        .map_err(|_| Error::invalid_setting(PRIORITY, &text, "a whole number"))
}

fn take_local_resources(
    arguments: &mut SparkArguments,
    is_cluster_mode: bool,
) -> Result<Vec<LocalResource>> {
    let mut distributed_names = BTreeSet::new();
    if is_cluster_mode
        && let Some(application_file) = arguments.application_file
        && application_file.ends_with(".jar")
    {
        for jar in parse_file_list(application_file, ',', false) {
            distributed_names.insert(get_file_name(&jar.path).to_owned());
        }
    }
    let mut files = Vec::new();
    for spec in &FILE_LISTS {
        for key in spec.keys {
            let list = arguments.take_value(key).unwrap_or_default();
            for file in parse_file_list(list, ',', spec.is_archive) {
                let name = get_file_name(&file.path);
                if name.contains('*') || distributed_names.insert(name.into()) {
                    files.push(file);
                } else if !spec.skips_duplicates {
                    return Err(Error::invalid_job(format!(
                        "Spark rejects {key}, as the job distributes two files named {name}"
                    )));
                }
            }
        }
    }
    Ok(files)
}

/// The part of a setting that the job stores. JVM options may contain passwords, so only one that
/// Spark rejects is stored. A discovery script only has to be set.
fn extract_stored_value<'a>(key: &str, setting: &SparkSetting<'a>) -> Option<&'a str> {
    if !keys::is_modeled_key(key) {
        None
    } else if key.ends_with("JavaOptions") {
        find_forbidden_java_option(key, setting.value)
    } else if key.ends_with(".discoveryScript") {
        Some(get_file_name(setting.value))
    } else {
        Some(setting.value)
    }
}

fn describe_application_arguments(words: &[&str], arguments: &SparkArguments) -> String {
    let Some(file) = arguments.application_file else {
        return "is not an option of Spark, and goes to the shell".into();
    };
    let file_and_arguments_count = arguments.application_arguments.len() + 1;
    let word_before_file = words.iter().rev().nth(file_and_arguments_count);
    let cause = match word_before_file {
        Some(word) if word.ends_with(',') => " (the space after the comma ends the list)",
        _ => "",
    };
    let file_name = get_file_name(file.split('?').next().unwrap_or(file));
    format!("follows the application file {file_name}{cause}, so it goes to the application")
}
