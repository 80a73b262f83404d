//! The syntax of `spark-submit` and the shells: options, the application file, and the
//! application's arguments.
//!
//! Knows nothing of what the values mean.

use std::collections::BTreeMap;

use super::keys;
use crate::scheduler::command_line::UnusedTokens;
use crate::{Error, ErrorKind, Result};
use OptionAction::{Define, Override, Set, Unused};

pub(crate) const MASTER: &str = "spark.master";
pub(crate) const REMOTE: &str = "spark.remote";
pub(crate) const NAME: &str = "spark.app.name";
pub(crate) const QUEUE: &str = "spark.yarn.queue";
pub(crate) const JARS: &str = "spark.jars";
pub(crate) const FILES: &str = "spark.files";
pub(crate) const ARCHIVES: &str = "spark.archives";
pub(crate) const PYTHON_FILES: &str = "spark.submit.pyFiles";
pub(crate) const TOTAL_CORES: &str = "spark.cores.max";
pub(crate) const PRINCIPAL: &str = "spark.kerberos.principal";
/// `--class` and `--proxy-user` have no key, and are stored under the option's name.
pub(crate) const CLASS: &str = "--class";
pub(crate) const PROXY_USER: &str = "--proxy-user";

pub(crate) const SHELL_CLASS: &str = "org.apache.spark.repl.Main";
pub(crate) const SQL_CLASS: &str = "org.apache.spark.sql.hive.thriftserver.SparkSQLCLIDriver";
pub(crate) const THRIFT_SERVER_CLASS: &str =
    "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2";
const CONNECT_SERVER_CLASS: &str = "org.apache.spark.sql.connect.service.SparkConnectServer";

const UNREADABLE_FILE: &str =
    "names a file that Headroom cannot read, so add its settings with --conf";
const NO_EFFECT: OptionAction = Unused(UnusedTokens::NO_EFFECT);
/// The options that take a value.
const OPTIONS: &[(&str, OptionAction)] = &[
    ("--master", Override(MASTER)),
    ("--remote", Override(REMOTE)),
    ("--deploy-mode", Override(keys::DEPLOY_MODE)),
    ("--name", Override(NAME)),
    ("--queue", Override(QUEUE)),
    ("--num-executors", Override(keys::INSTANCES)),
    ("--executor-memory", Override(keys::EXECUTOR_MEMORY)),
    ("--executor-cores", Override(keys::EXECUTOR_CORES)),
    ("--driver-cores", Override(keys::DRIVER_CORES)),
    ("--total-executor-cores", Override(TOTAL_CORES)),
    ("--jars", Override(JARS)),
    ("--files", Override(FILES)),
    ("--archives", Override(ARCHIVES)),
    ("--py-files", Override(PYTHON_FILES)),
    ("--principal", Override(PRINCIPAL)),
    (CLASS, Override(CLASS)),
    (PROXY_USER, Override(PROXY_USER)),
    ("--driver-memory", Set(keys::DRIVER_MEMORY)),
    ("--driver-java-options", Set(keys::DRIVER_JAVA_OPTIONS[0])),
    ("--conf", Define),
    ("-c", Define),
    ("--properties-file", Unused(UNREADABLE_FILE)),
    ("--extra-properties-file", Unused(UNREADABLE_FILE)),
    ("--driver-class-path", NO_EFFECT),
    ("--driver-default-class-path", NO_EFFECT),
    ("--driver-library-path", NO_EFFECT),
    ("--packages", NO_EFFECT),
    ("--exclude-packages", NO_EFFECT),
    ("--repositories", NO_EFFECT),
    ("--keytab", NO_EFFECT),
];
const NON_SUBMITTING_OPTIONS: [&str; 6] = [
    "--help",
    "-h",
    "--usage-error",
    "--version",
    "--kill",
    "--status",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SparkScript {
    Submit,
    Shell,
    Sql,
    Python,
}

#[derive(Default)]
pub(crate) struct SparkArguments<'a> {
    /// By key, each with the value that takes effect.
    pub(crate) settings: BTreeMap<&'a str, SparkSetting<'a>>,
    pub(crate) application_file: Option<&'a str>,
    pub(crate) application_arguments: Vec<&'a str>,
}

#[derive(Clone, Copy)]
pub(crate) struct SparkSetting<'a> {
    pub(crate) value: &'a str,
    /// The words that set it. Empty if the script sets it.
    pub(crate) words: &'a [&'a str],
    /// Whether it takes precedence over `--conf` for the same key.
    overrides_conf: bool,
}

/// What an option does with its value.
#[derive(Clone, Copy)]
enum OptionAction {
    /// Sets the key, whatever `--conf` says.
    Override(&'static str),
    /// The launcher converts the option to `--conf`, so the later of the two wins.
    Set(&'static str),
    /// The value is `key=value`.
    Define,
    /// Has no effect on the job, for the given reason.
    Unused(&'static str),
}

impl SparkScript {
    /// Cloudera puts Spark's major version in the names, as in `spark3-submit` and `pyspark3`.
    pub(crate) fn from_program(program: &str) -> Option<Self> {
        match program {
            "spark-submit" | "spark2-submit" | "spark3-submit" => Some(Self::Submit),
            "spark-shell" | "spark2-shell" | "spark3-shell" => Some(Self::Shell),
            "spark-sql" | "spark2-sql" | "spark3-sql" => Some(Self::Sql),
            "pyspark" | "pyspark2" | "pyspark3" => Some(Self::Python),
            _ => None,
        }
    }

    /// The options that the script puts before the user's.
    fn list_implied_options(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Submit => &[],
            Self::Shell => &[(CLASS, SHELL_CLASS), (NAME, "Spark shell")],
            Self::Sql => &[(CLASS, SQL_CLASS)],
            Self::Python => &[(NAME, "PySparkShell")],
        }
    }
}

impl<'a> SparkArguments<'a> {
    /// Follows `SparkSubmitOptionParser` and `SparkSubmitCommandBuilder`.
    pub(crate) fn parse(
        script: SparkScript,
        words: &'a [&'a str],
        unused: &mut UnusedTokens,
    ) -> Result<Self> {
        let mut arguments = Self::default();
        for &(key, value) in script.list_implied_options() {
            let setting = SparkSetting {
                value,
                words: &[],
                overrides_conf: true,
            };
            arguments.settings.insert(key, setting);
        }
        let mut rest = words;
        while let [word, following @ ..] = rest {
            let (name, attached_value) = split_long_option(word);
            if let Some(&(_, action)) = OPTIONS.iter().find(|(option, _)| *option == name) {
                let Some(value) = attached_value.or(following.first().copied()) else {
                    let option = name.to_string();
                    return Err(Error::new(ErrorKind::MissingOptionValue { option }));
                };
                let word_count = if attached_value.is_some() { 1 } else { 2 };
                arguments.apply_option(action, value, &rest[..word_count], unused)?;
                rest = &rest[word_count..];
                continue;
            }
            match name {
                "--verbose" | "-v" | "--supervise" => {
                    unused.add_words(&[word], UnusedTokens::NO_EFFECT)
                }
                "--load-spark-defaults" => unused.add_words(&[word], UNREADABLE_FILE),
                _ if NON_SUBMITTING_OPTIONS.contains(&name) => {
                    return Err(Error::invalid_job(format!(
                        "with {name}, Spark submits no application"
                    )));
                }
                _ if script != SparkScript::Submit || arguments.has_builtin_class() => {
                    arguments.application_arguments.push(word);
                }
                _ => {
                    check_application_file(name, following)?;
                    arguments.application_file = Some(word);
                    arguments.application_arguments = following.into();
                    break;
                }
            }
            rest = following;
        }
        Ok(arguments)
    }

    pub(crate) fn get_value(&self, key: &str) -> Option<&'a str> {
        self.settings.get(key).map(|setting| setting.value)
    }

    /// Removes a setting that the caller uses.
    pub(crate) fn take_value(&mut self, key: &str) -> Option<&'a str> {
        self.settings.remove(key).map(|setting| setting.value)
    }

    /// Such a class needs no application file, and takes its arguments between Spark's options.
    pub(crate) fn has_builtin_class(&self) -> bool {
        matches!(
            self.get_value(CLASS),
            Some(SHELL_CLASS | SQL_CLASS | THRIFT_SERVER_CLASS | CONNECT_SERVER_CLASS)
        )
    }

    fn apply_option(
        &mut self,
        action: OptionAction,
        value: &'a str,
        words: &'a [&'a str],
        unused: &mut UnusedTokens,
    ) -> Result<()> {
        let mut setting = SparkSetting {
            value,
            words,
            overrides_conf: matches!(action, Override(_)),
        };
        match action {
            Override(key) | Set(key) => self.insert_setting(key, setting, unused),
            Define => {
                let Some((key, defined_value)) = value.split_once('=') else {
                    return Err(Error::invalid_job(format!(
                        "--conf {value} needs a name, then = and a value"
                    )));
                };
                if key.starts_with("spark.") {
                    setting.value = defined_value;
                    self.insert_setting(key, setting, unused);
                } else {
                    let reason = "is ignored by Spark, as the key does not start with spark.";
                    unused.add_words(words, reason);
                }
            }
            Unused(reason) => unused.add_words(words, reason),
        }
        Ok(())
    }

    fn insert_setting(
        &mut self,
        key: &'a str,
        setting: SparkSetting<'a>,
        unused: &mut UnusedTokens,
    ) {
        let is_set_by_option = self
            .settings
            .get(key)
            .is_some_and(|earlier| earlier.overrides_conf);
        if is_set_by_option && !setting.overrides_conf {
            let reason = "is overridden by the option for the same setting";
            unused.add_words(setting.words, reason);
        } else if let Some(earlier) = self.settings.insert(key, setting) {
            unused.add_words(earlier.words, "is overridden later in the command");
        }
    }
}

/// Splits `--name=value`. Any other word is a name without a value.
fn split_long_option(word: &str) -> (&str, Option<&str>) {
    match word.split_once('=') {
        Some((name, value)) if name.starts_with("--") && !value.is_empty() => (name, Some(value)),
        _ => (word, None),
    }
}

/// `word` is the first that is not a known option.
fn check_application_file(word: &str, following_words: &[&str]) -> Result<()> {
    if word.starts_with('-') {
        return Err(reject_unknown_option(word));
    }
    let is_variable = word.starts_with('$') && !word.contains('.');
    if is_variable
        && following_words
            .first()
            .is_some_and(|next| is_spark_argument(next))
    {
        return Err(Error::invalid_job(format!(
            "only the shell knows whether {word} contains options or the application file. \
             Replace it, or assign the variable on an earlier line"
        )));
    }
    Ok(())
}

/// Whether `word` is one of Spark's options or looks like an application file.
fn is_spark_argument(word: &str) -> bool {
    let name = word.split('=').next().unwrap_or(word);
    OPTIONS.iter().any(|(option, _)| *option == name)
        || word.ends_with(".jar")
        || word.ends_with(".py")
}

fn reject_unknown_option(word: &str) -> Error {
    let name = word.split('=').next().unwrap_or(word);
    let compute_distance = |option: &&str| strsim::levenshtein(option, name);
    let nearest_option = OPTIONS
        .iter()
        .map(|&(option, _)| option)
        .min_by_key(compute_distance);
    let hint = match nearest_option {
        Some(option) if option == name => format!(". Write {option}, a space and the value"),
        Some(option) if name.len() > 3 && compute_distance(&option) <= 2 => {
            format!(". Did you mean {option}?")
        }
        _ => String::new(),
    };
    let displayed_name = if name.len() < word.len() {
        format!("{name}=")
    } else {
        name.into()
    };
    Error::invalid_job(format!(
        "spark-submit does not know the option {displayed_name} and submits nothing{hint}"
    ))
}
