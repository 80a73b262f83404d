//! The settings that the options of a Flink command assign, and which assignment takes effect.
//!
//! Works on parsed options. Knows nothing of the option syntax.

use std::collections::{BTreeMap, BTreeSet};

use super::deployment::DEFAULT_PARALLELISM;
use super::options::{OptionArity, ParsedArguments, ParsedOption};
use super::settings::{
    APPLICATION_LABEL, JOB_MANAGER_SIZE, NAME, PARALLELISM, PRIORITY, QUEUE, SHIP_ARCHIVES,
    SHIP_DIRECTORIES, SHIP_FILES, SIZE_SYNTAX, SLOTS, TARGET, TASK_MANAGER_SIZE, parse_size,
};
use crate::config::PropertyMap;
use crate::scheduler::command_line::UnusedTokens;
use crate::{Error, Result};

pub(crate) struct SettingAssignments {
    pub(crate) properties: PropertyMap,
    /// For each option, the reason why it has no effect, if it has none.
    unused_reasons: Vec<Option<&'static str>>,
}

/// The `CustomCommandLine` that reads the options. Flink parses the options of the others, and then
/// ignores them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CliVariant {
    /// `GenericCLI`, with `-t` or `-e`.
    Generic,
    /// `FlinkYarnSessionCli`, with `-m yarn-cluster` or `-yid`.
    Yarn,
    /// `DefaultCLI`, with neither.
    Default,
    /// `yarn-session.sh`.
    Session,
}

/// Of two assignments to one key, the higher precedence wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum AssignmentPrecedence {
    Executor,
    NamedOption,
    Property,
    Parallelism,
}

struct SettingAssignment<'a> {
    key: &'a str,
    value: String,
    precedence: AssignmentPrecedence,
    option_index: usize,
}

impl SettingAssignments {
    pub(crate) fn from_arguments(parsed: &ParsedArguments, variant: CliVariant) -> Result<Self> {
        let mut unused_reasons = vec![None; parsed.options.len()];
        let mut effective_assignments = BTreeMap::new();
        let mut seen_options = BTreeSet::new();
        let mut shipped_files: Vec<&str> = Vec::new();
        for (index, option) in parsed.options.iter().enumerate() {
            let short = option.spec.short;
            unused_reasons[index] = variant.explain_ignored_option(short);
            let selects_variant = variant == CliVariant::Yarn && matches!(short, "m" | "yid");
            if unused_reasons[index].is_some() || selects_variant {
                continue;
            }
            let yarn_name = variant.get_yarn_option_name(short);
            if yarn_name == Some("t") {
                shipped_files.extend(&option.values);
                continue;
            }
            let assignment = create_assignment(option, yarn_name, index)
                .filter(|assignment| is_supported_key(assignment.key, variant));
            let Some(assignment) = assignment else {
                unused_reasons[index] = Some(UnusedTokens::NO_EFFECT);
                continue;
            };
            let is_first_occurrence = seen_options.insert(short);
            if is_first_occurrence && assignment.precedence != AssignmentPrecedence::Property {
                check_option_value(option, &assignment)?;
            }
            if let Some(overridden) = insert_assignment(&mut effective_assignments, assignment) {
                let reason = "is overridden by another option for the same setting";
                unused_reasons[overridden.option_index] = Some(reason);
            }
        }
        let mut properties: PropertyMap = effective_assignments
            .into_iter()
            .map(|(key, assignment)| (key.into(), assignment.value))
            .collect();
        if !shipped_files.is_empty() {
            properties
                .entry(SHIP_FILES.into())
                .or_insert_with(|| shipped_files.join(";"));
        }
        Ok(Self {
            properties,
            unused_reasons,
        })
    }

    pub(crate) fn record_unused_options(
        &self,
        parsed: &ParsedArguments,
        arguments: &[&str],
        unused: &mut UnusedTokens,
    ) {
        let mut recorded_end = 0;
        for (option, reason) in parsed.options.iter().zip(&self.unused_reasons) {
            let Some(reason) = *reason else {
                continue;
            };
            // The letters of `-dn` are two options in one argument, which is recorded once.
            if option.range.start < recorded_end {
                continue;
            }
            recorded_end = option.range.end;
            match arguments[option.range.clone()] {
                // A secret is masked only if its key and value are one word.
                [name, key, value] if option.spec.arity == OptionArity::Property => {
                    unused.add_words(&[name, &format!("{key}={value}")], reason)
                }
                ref words => unused.add_words(words, reason),
            }
        }
    }
}

impl SettingAssignment<'_> {
    /// Of repeated properties the last one wins, and of repeated options the first.
    fn has_precedence_over(&self, earlier: &Self) -> bool {
        self.precedence > earlier.precedence
            || (self.precedence == AssignmentPrecedence::Property
                && earlier.precedence == AssignmentPrecedence::Property)
    }
}

impl CliVariant {
    /// The name of the option `short` in `yarn-session.sh`, if it is a YARN option.
    fn get_yarn_option_name(self, short: &str) -> Option<&str> {
        match self {
            Self::Session => Some(short),
            _ => short.strip_prefix('y').filter(|name| *name != "d"),
        }
    }

    fn explain_ignored_option(self, short: &str) -> Option<&'static str> {
        let is_yarn_option = self.get_yarn_option_name(short).is_some();
        match self {
            Self::Generic if is_yarn_option || short == "m" => {
                Some("is ignored by Flink together with -t or -e; set it with -D")
            }
            Self::Default if is_yarn_option => {
                Some("is ignored by Flink without -m yarn-cluster; set it with -D")
            }
            Self::Yarn if short == "D" => {
                Some("is ignored by Flink together with -m yarn-cluster; set it with -yD")
            }
            _ => None,
        }
    }
}

/// Keeps the assignment with the higher precedence for its key, and returns the other.
fn insert_assignment<'a>(
    assignments: &mut BTreeMap<&'a str, SettingAssignment<'a>>,
    assignment: SettingAssignment<'a>,
) -> Option<SettingAssignment<'a>> {
    match assignments.get(assignment.key) {
        Some(earlier) if !assignment.has_precedence_over(earlier) => Some(assignment),
        _ => assignments.insert(assignment.key, assignment),
    }
}

/// `yarn_name` is the result of [`CliVariant::get_yarn_option_name`].
fn create_assignment<'a>(
    option: &ParsedOption<'a>,
    yarn_name: Option<&str>,
    option_index: usize,
) -> Option<SettingAssignment<'a>> {
    let first_value = *option.values.first()?;
    if option.spec.arity == OptionArity::Property {
        let value = option.values.get(1).unwrap_or(&"true");
        return Some(SettingAssignment {
            key: first_value.trim(),
            value: value.trim().into(),
            precedence: AssignmentPrecedence::Property,
            option_index,
        });
    }
    let (key, precedence) = match (yarn_name, option.spec.short) {
        (Some("qu"), _) => (QUEUE, AssignmentPrecedence::NamedOption),
        (Some("nm"), _) => (NAME, AssignmentPrecedence::NamedOption),
        (Some("nl"), _) => (APPLICATION_LABEL, AssignmentPrecedence::NamedOption),
        (Some("s"), _) => (SLOTS, AssignmentPrecedence::NamedOption),
        (Some("jm"), _) => (JOB_MANAGER_SIZE, AssignmentPrecedence::NamedOption),
        (Some("tm"), _) => (TASK_MANAGER_SIZE, AssignmentPrecedence::NamedOption),
        (None, "t") => (TARGET, AssignmentPrecedence::NamedOption),
        (None, "e") => (TARGET, AssignmentPrecedence::Executor),
        (None, "p") => (PARALLELISM, AssignmentPrecedence::Parallelism),
        _ => return None,
    };
    let mut value = first_value.to_owned();
    // These two options, unlike the settings, read a number without a unit as MB.
    if matches!(key, JOB_MANAGER_SIZE | TASK_MANAGER_SIZE)
        && value.bytes().all(|byte| byte.is_ascii_digit())
    {
        value.push('m');
    }
    Some(SettingAssignment {
        key,
        value,
        precedence,
        option_index,
    })
}

/// Flink parses these values even if a property overrides them.
fn check_option_value(option: &ParsedOption, assignment: &SettingAssignment) -> Result<()> {
    let value = &assignment.value;
    // `command_line::parse_job` rejects a shell variable.
    if value.contains(['$', '`']) {
        return Ok(());
    }
    let is_parallelism = |count: i32| count > 0 || i64::from(count) == DEFAULT_PARALLELISM;
    let expected = match assignment.key {
        PARALLELISM if !value.parse().is_ok_and(is_parallelism) => "a whole number above 0",
        SLOTS if value.parse::<i32>().is_err() => "a whole number",
        JOB_MANAGER_SIZE | TASK_MANAGER_SIZE if parse_size(value).is_none() => SIZE_SYNTAX,
        _ => return Ok(()),
    };
    let subject = format!("the option -{}", option.spec.short);
    Err(Error::invalid_setting(&subject, &value, expected))
}

fn is_supported_key(key: &str, variant: CliVariant) -> bool {
    match key {
        TARGET => variant != CliVariant::Session,
        QUEUE | NAME | PRIORITY | SHIP_FILES | SHIP_DIRECTORIES | SHIP_ARCHIVES => true,
        _ => super::affects_requests(key),
    }
}
