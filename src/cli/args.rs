//! The commands, flags and help texts. Knows nothing of how a command runs.
//!
//! Commands and flags have explicit names, so that a rename in Rust cannot change the interface.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Parser, Subcommand, ValueEnum};
use headroom_core::format::ExportFormat;
use headroom_core::{Error, Result, VersionMatch};

/// The value of `export --to` for the requests of the scheduler's mutation API.
const MUTATION_API_FORMAT: &str = "sched-conf";

const GENERAL_HELP: &str = "\
Example:
  headroom check /etc/hadoop/conf

Exit status:
  0  The command succeeded.
  1  Hadoop rejects the files or the refresh, or --deny or --strict found a failure.
  2  The input or the command line is invalid.";

const SHOW_EXAMPLE: &str = "\
Example:
  Print the resources of each queue on the nodes of cluster.json.
    headroom show /etc/hadoop/conf cluster.json";

const CHECK_EXAMPLE: &str = "\
Example:
  Check that draft.xml is valid, and that refreshQueues accepts it on the running cluster.
    headroom check /etc/hadoop/conf draft.xml --from /etc/hadoop/conf";

const SIMULATE_EXAMPLE: &str = "\
Example:
  Find out how many executors a Spark application gets, and which limit stops it.
    headroom simulate /etc/hadoop/conf cluster.json \\
      --submit 'spark-submit --queue default --num-executors 40 load.jar'";

const EDIT_EXAMPLE: &str = "\
Operations run in the order given.

Example:
  Add root.etl with 2% of the cluster, taken from root.default.
    headroom edit /etc/hadoop/conf --add root.etl=2 --take-from default > draft.xml";

const PLAN_EXAMPLE: &str = "\
Example:
  List the steps that roll out draft.xml, and write their files to the directory rollout.
    headroom plan draft.xml --from /etc/hadoop/conf --output rollout";

const EXPORT_EXAMPLE: &str = "\
Example:
  Print the configuration as Amazon EMR classifications.
    headroom export /etc/hadoop/conf --to emr";

const COMPLETIONS_EXAMPLE: &str = "\
Example:
  Enable completion in the current Bash shell.
    source <(headroom completions bash)";

/// Check, simulate and edit the configuration of the YARN Capacity Scheduler
#[derive(Parser)]
#[command(name = "headroom", version, max_term_width = 100, after_help = GENERAL_HELP)]
pub struct CliArguments {
    #[command(subcommand)]
    pub command: CliCommand,
    /// Model this Hadoop version: 3.3, 3.4, 3.5, or a version as `hadoop version` prints it
    /// [default: the version of a /scheduler response, or else 3.5]
    #[arg(long = "hadoop", global = true, value_name = "VERSION")]
    pub hadoop_version: Option<VersionMatch>,
    /// Print the result in this format
    #[arg(long = "format", global = true, value_enum, default_value_t)]
    pub format: OutputFormat,
    #[command(flatten)]
    pub environment: EnvironmentOptions,
}

#[derive(Subcommand)]
pub enum CliCommand {
    /// Print the guaranteed and maximum resources of each queue
    #[command(name = "show", after_help = SHOW_EXAMPLE)]
    Show(InputPaths),
    /// List the problems, and report whether the ResourceManager starts and refreshQueues succeeds
    #[command(name = "check", after_help = CHECK_EXAMPLE)]
    Check(CheckOptions),
    /// Print the queue, the allocated containers and the limits of each job in jobs.json
    #[command(name = "simulate", after_help = SIMULATE_EXAMPLE)]
    Simulate(SimulateOptions),
    /// Change queues and properties, and print the scheduler file with all other bytes preserved
    #[command(name = "edit", after_help = EDIT_EXAMPLE)]
    Edit(Box<EditOptions>),
    /// List the differences from the running configuration, and the steps that roll them out
    #[command(name = "plan", after_help = PLAN_EXAMPLE)]
    Plan(PlanOptions),
    /// Print the configuration in another format
    #[command(name = "export", after_help = EXPORT_EXAMPLE)]
    Export(ExportOptions),
    /// Print the completion script for a shell
    #[command(name = "completions", after_help = COMPLETIONS_EXAMPLE)]
    Completions {
        /// The shell that loads the script
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    /// Text for people to read
    #[default]
    #[value(name = "table")]
    Table,
    /// One JSON object
    #[value(name = "json")]
    Json,
    /// Comma-separated values, only for `show`
    #[value(name = "csv")]
    Csv,
    /// Annotations for GitHub Actions, only for `check`
    #[value(name = "github")]
    Github,
}

#[derive(Args)]
pub struct InputPaths {
    /// Files, or directories such as /etc/hadoop/conf, where a later file replaces an earlier one
    /// of the same type
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Environment of the ResourceManager")]
pub struct EnvironmentOptions {
    /// Supply an environment variable, for ${env.NAME}
    #[arg(long = "env", global = true, value_name = "NAME=VALUE")]
    #[arg(value_parser = parse_assignment)]
    pub variables: Vec<(String, String)>,
    /// Supply a Java system property, for ${NAME}
    #[arg(
        long = "system-property",
        short = 'D',
        global = true,
        value_name = "NAME=VALUE"
    )]
    #[arg(value_parser = parse_assignment)]
    pub system_properties: Vec<(String, String)>,
    /// Confirm that a class which is not part of Hadoop is on the classpath
    #[arg(long = "installed-class", global = true, value_name = "CLASS")]
    pub installed_classes: Vec<String>,
    /// Confirm that no other variable, system property, class or file exists, so that nothing is
    /// assumed
    #[arg(long = "complete-environment", global = true)]
    pub is_complete: bool,
}

#[derive(Args)]
pub struct CheckOptions {
    #[command(flatten)]
    pub inputs: InputPaths,
    /// Also check refreshQueues on a ResourceManager that runs this scheduler file or directory
    #[arg(long = "from", value_name = "OLD")]
    pub baseline_path: Option<PathBuf>,
    /// Exit with status 1 if there is a warning
    #[arg(long = "deny", value_name = "warnings")]
    #[arg(value_parser = ["warnings"], hide_possible_values = true)]
    pub denied_severity: Option<String>,
}

#[derive(Args)]
pub struct SimulateOptions {
    #[command(flatten)]
    pub inputs: InputPaths,
    /// Search for a fix for this job, counted from 1, however long the search takes
    #[arg(long = "fix-for", value_name = "NUMBER")]
    pub fix_job_numbers: Vec<usize>,
    /// Exit with status 1 if a placement test does not have its expected result
    #[arg(long = "strict")]
    pub is_strict: bool,
    /// Add a job from a spark-submit, flink, hadoop jar, hive or beeline command, after the jobs of
    /// jobs.json
    #[arg(
        id = "submit",
        long = "submit",
        value_name = "COMMAND",
        allow_hyphen_values = true
    )]
    pub submit_commands: Vec<String>,
    /// Submit the commands of --submit as this user, unless they name another
    #[arg(
        long = "submit-as",
        value_name = "USER",
        default_value = "user",
        requires = "submit"
    )]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    pub submit_user: String,
    /// Give that user these groups, with the primary group first
    #[arg(long = "submit-groups", value_name = "GROUP,...")]
    #[arg(value_delimiter = ',', requires = "submit")]
    pub submit_groups: Vec<String>,
    /// For each placement test, also list the queues that accept or reject its user
    #[arg(long = "open-queues")]
    pub should_list_queue_access: bool,
}

// The fields with an `id` are read from `ArgMatches`, which knows their order on the command line.
#[derive(Args)]
pub struct EditOptions {
    #[command(flatten)]
    pub inputs: InputPaths,
    /// Set a property, where KEY may omit the prefix `yarn.scheduler.capacity.`
    #[arg(id = "set", long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
    /// Remove a property
    #[arg(id = "unset", long = "unset", value_name = "KEY")]
    unset_keys: Vec<String>,
    /// Add a queue with a percentage of its parent, a weight such as 2w, or an absolute resource
    /// such as "500 GB"
    #[arg(id = "add", long = "add", value_name = "PATH=CAPACITY")]
    additions: Vec<String>,
    /// After --add, take the capacity from this sibling instead of from all siblings in proportion
    #[arg(id = "take-from", long = "take-from", value_name = "QUEUE")]
    donor_queues: Vec<String>,
    /// After --add, give the queue this capacity in the partition of a node label
    #[arg(id = "partition", long = "partition", value_name = "LABEL=CAPACITY")]
    partition_capacities: Vec<String>,
    /// After --add, set the maximum capacity as a percentage or an absolute resource
    #[arg(id = "maximum", long = "maximum", value_name = "CAPACITY")]
    maximum_capacities: Vec<String>,
    /// After --add, set acl_submit_applications, as in "user1,user2 group1,group2"
    #[arg(id = "submit-acl", long = "submit-acl", value_name = "ACL")]
    submit_acls: Vec<String>,
    /// Rename a queue in its properties, queue mappings and placement rules
    #[arg(id = "rename", long = "rename", value_name = "QUEUE=NAME")]
    renames: Vec<String>,
    /// Move a queue to another parent, and keep its resources, limits and ACLs where possible
    #[arg(id = "move", long = "move", value_name = "QUEUE=PARENT")]
    moves: Vec<String>,
    /// Remove a queue and its descendants, and divide its capacity among its siblings in proportion
    #[arg(id = "remove", long = "remove", value_name = "QUEUE")]
    removals: Vec<String>,
    /// Convert all capacities below a queue to one MODE: percent, weight or absolute
    #[arg(id = "convert", long = "convert", value_name = "QUEUE=MODE")]
    conversions: Vec<String>,
    /// Allow --convert to change guaranteed resources
    #[arg(long = "inexact", requires = "convert")]
    pub allows_inexact_conversion: bool,
    /// Update the jobs and placement tests of jobs.json for renamed and moved queues
    #[arg(long = "update-jobs", requires = "is_in_place")]
    pub should_update_jobs: bool,
    /// Apply the safe fixes after the other operations
    #[arg(long = "fix")]
    pub should_apply_safe_fixes: bool,
    /// Replace the changed files, all or none, instead of printing the scheduler file
    #[arg(long = "in-place")]
    pub is_in_place: bool,
}

#[derive(Args)]
pub struct PlanOptions {
    #[command(flatten)]
    pub inputs: InputPaths,
    /// Compare with this scheduler file or directory, which the ResourceManager runs
    #[arg(long = "from", value_name = "OLD")]
    pub baseline_path: PathBuf,
    /// Write the files of each step, a summary, a patch and the rollback to this directory
    #[arg(long = "output", value_name = "DIR")]
    pub output_directory: Option<PathBuf>,
}

#[derive(Args)]
pub struct ExportOptions {
    #[command(flatten)]
    pub inputs: InputPaths,
    /// Export in this format
    #[arg(id = "to", long = "to", value_name = "FORMAT", value_parser = list_export_formats())]
    pub target_format: String,
    /// For sched-conf, compare with this scheduler file or directory, which the ResourceManager
    /// runs
    #[arg(
        long = "from",
        value_name = "OLD",
        required_if_eq("to", MUTATION_API_FORMAT)
    )]
    pub baseline_path: Option<PathBuf>,
}

impl CliArguments {
    pub fn validate_format(&self) -> Result<()> {
        let is_show = matches!(self.command, CliCommand::Show(_));
        let is_check = matches!(self.command, CliCommand::Check(_));
        if self.format == OutputFormat::Csv && !is_show {
            return Err(Error::invalid_value(
                "only `headroom show` supports --format csv",
            ));
        }
        if self.format == OutputFormat::Github && !is_check {
            return Err(Error::invalid_value(
                "only `headroom check` supports --format github",
            ));
        }
        Ok(())
    }
}

fn list_export_formats() -> Vec<&'static str> {
    let mut names = Vec::from(ExportFormat::ALL.map(ExportFormat::name));
    names.push(MUTATION_API_FORMAT);
    names
}

fn parse_assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.into(), value.into())),
        _ => Err("expected NAME=VALUE"),
    }
}

#[cfg(test)]
mod tests {
    use clap::{Arg, CommandFactory, Parser};

    use super::CliArguments;

    #[test]
    fn commands_and_flags_are_unchanged() {
        let root = CliArguments::command();
        let mut lines = Vec::new();
        for command in root.get_subcommands().chain([&root]) {
            for argument in command.get_arguments() {
                lines.push(format!(
                    "{} {}",
                    command.get_name(),
                    format_argument_definition(argument)
                ));
            }
        }
        lines.sort();
        let directory = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/../../tests/cli/snapshots/structure"
        );
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(directory);
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!("arguments", lines.join("\n")));
    }

    #[test]
    fn each_command_has_an_example_that_parses() {
        for command in CliArguments::command().get_subcommands() {
            let help = command.get_after_help().unwrap().to_string();
            let start = help
                .find(&format!("headroom {}", command.get_name()))
                .unwrap();
            let example = help[start..].split(['>', ')']).next().unwrap();
            let words = shlex::split(&example.replace("\\\n", "")).unwrap();
            assert!(CliArguments::try_parse_from(words).is_ok(), "{example}");
        }
    }

    /// Omits help texts and value names, which are prose.
    fn format_argument_definition(argument: &Arg) -> String {
        let mut parts = Vec::new();
        match argument.get_long() {
            Some(name) => parts.push(format!("--{name}")),
            None => parts.push("(positional)".into()),
        }
        if let Some(letter) = argument.get_short() {
            parts.push(format!("-{letter}"));
        }
        parts.push(format!("action={:?}", argument.get_action()));
        if argument.is_required_set() {
            parts.push("required".into());
        }
        if argument.is_global_set() {
            parts.push("global".into());
        }
        if let Some(delimiter) = argument.get_value_delimiter() {
            parts.push(format!("delimiter={delimiter}"));
        }
        for value in argument.get_default_values() {
            parts.push(format!("default={}", value.display()));
        }
        for value in argument.get_possible_values() {
            parts.push(format!("value={}", value.get_name()));
        }
        parts.join(" ")
    }
}
