//! One step of a plan, with its instructions and shell commands.
//!
//! Knows nothing of the order of steps, or of which files a step must install.

use super::installation::FileInstallation;
use super::mutation::SchedulerMutation;
use crate::base::display::{format_list, quote_shell_argument};
use crate::format::schema::{StepFileReport, StepKindReport, StepReport};

const RESTART_TITLE: &str = "Restart the ResourceManagers";
const RECOVERY_NOTE: &str = "Running applications survive only if recovery is enabled.";
const STOP_COMMAND: &str = "yarn --daemon stop resourcemanager";
const START_COMMAND: &str = "yarn --daemon start resourcemanager";
const FORMAT_STORE_COMMAND: &str = "yarn resourcemanager -format-conf-store";
/// Keeps a drain step readable when it has many queues.
const MAX_STATUS_COMMANDS: usize = 20;

#[derive(Clone, Debug, PartialEq)]
pub struct PlanStep {
    pub(crate) kind: PlanStepKind,
    pub title: String,
    pub detail: String,
    /// Shell commands.
    pub commands: Vec<String>,
    /// The paths of the queues that the step stops, drains or starts.
    pub(crate) queues: Vec<String>,
    pub files: Vec<StepFile>,
    /// The equivalent `scheduler-conf` request. Set for every refresh step, and for no other.
    pub mutation: Option<SchedulerMutation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PlanStepKind {
    Refresh,
    Drain,
    Restart,
    /// Changes labels or nodes, or reloads a key that `refreshQueues` does not.
    Cluster,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StepFile {
    pub name: String,
    /// The file's name or absolute path on the ResourceManager. `None` if it is not copied there,
    /// such as a list of properties to add to another file.
    pub(crate) install_path: Option<String>,
    pub bytes: Vec<u8>,
}

impl PlanStep {
    pub(super) fn new(
        kind: PlanStepKind,
        title: String,
        detail: &str,
        commands: Vec<String>,
    ) -> Self {
        Self {
            kind,
            title,
            detail: detail.into(),
            commands,
            queues: Vec::new(),
            files: Vec::new(),
            mutation: None,
        }
    }

    pub(super) fn build_drain_step(queues: Vec<String>) -> Self {
        let commands = queues
            .iter()
            .take(MAX_STATUS_COMMANDS)
            .map(|path| format!("yarn queue -status {}", quote_shell_argument(path)))
            .collect();
        let title = format!("Drain {}", format_list(&queues));
        let detail = "Wait until no application is left. A stopped queue reports DRAINING until \
                      then.";
        Self {
            queues,
            ..Self::new(PlanStepKind::Drain, title, detail, commands)
        }
    }

    pub(super) fn build_restart_step(files: FileInstallation) -> Self {
        let command = format_host_loop(&format!("{STOP_COMMAND} && {START_COMMAND}"));
        Self::build_install_step(
            PlanStepKind::Restart,
            RESTART_TITLE.into(),
            &format!("List the standby first in RM_HOSTS. {RECOVERY_NOTE}"),
            files,
            vec![command],
        )
    }

    /// A persistent store is initialized from capacity-scheduler.xml only while it is empty.
    pub(super) fn from_restart_with_empty_store(files: FileInstallation) -> Self {
        let detail = format!(
            "The configuration store takes precedence over capacity-scheduler.xml, so it is \
             formatted while all ResourceManagers are stopped. This deletes its history. \
             {RECOVERY_NOTE}"
        );
        let commands = [STOP_COMMAND, FORMAT_STORE_COMMAND, START_COMMAND].map(format_host_loop);
        Self::build_install_step(
            PlanStepKind::Restart,
            RESTART_TITLE.into(),
            &detail,
            files,
            commands.into(),
        )
    }

    /// A refresh through /scheduler-conf, which also reloads `site_files`. The request body is
    /// saved as `file_name`.
    pub(super) fn from_request(
        title: String,
        detail: &str,
        site_files: FileInstallation,
        file_name: String,
        mutation: &SchedulerMutation,
    ) -> Self {
        let command = format!(
            "curl --fail --location -X PUT -H 'Content-Type: application/xml' \
             --data-binary @{file_name} \"$RM_URL/ws/v1/cluster/scheduler-conf?user.name=$USER\""
        );
        let detail = format!("{detail} This request updates the configuration store.");
        let mut step = Self::build_install_step(
            PlanStepKind::Refresh,
            title,
            detail.trim_start(),
            site_files,
            vec![command],
        );
        step.files.push(StepFile {
            name: file_name,
            install_path: None,
            bytes: mutation.body.clone().into_bytes(),
        });
        step
    }

    /// Copies the files to every ResourceManager, because a standby reads its local copy on
    /// failover.
    pub(super) fn build_install_step(
        kind: PlanStepKind,
        title: String,
        detail: &str,
        installation: FileInstallation,
        commands_after_copy: Vec<String>,
    ) -> Self {
        let files = installation.files;
        let mut commands: Vec<_> = files.iter().filter_map(format_copy_command).collect();
        commands.extend(commands_after_copy);
        let detail = installation.manual_instructions + detail;
        Self {
            files,
            ..Self::new(kind, title, &detail, commands)
        }
    }
}

/// `None` if `file` has no `install_path`.
fn format_copy_command(file: &StepFile) -> Option<String> {
    let install_path = file.install_path.as_ref()?;
    let destination_prefix = if install_path.starts_with('/') {
        "\"$host\":"
    } else {
        "\"$host:$HADOOP_CONF_DIR\"/"
    };
    let source = quote_shell_argument(&file.name);
    let destination = quote_shell_argument(install_path);
    Some(format!(
        "for host in $RM_HOSTS; do scp {source} {destination_prefix}{destination}; done"
    ))
}

fn format_host_loop(command: &str) -> String {
    format!("for host in $RM_HOSTS; do ssh \"$host\" '{command}' || break; done")
}

impl<'a> From<&'a PlanStep> for StepReport<'a> {
    fn from(step: &'a PlanStep) -> Self {
        let kind = match step.kind {
            PlanStepKind::Refresh => StepKindReport::Refresh,
            PlanStepKind::Drain => StepKindReport::Drain,
            PlanStepKind::Restart => StepKindReport::Restart,
            PlanStepKind::Cluster => StepKindReport::Cluster,
        };
        let files = step.files.iter().map(|file| StepFileReport {
            name: &file.name,
            installed_as: file.install_path.as_deref(),
        });
        Self {
            kind,
            title: &step.title,
            detail: &step.detail,
            commands: &step.commands,
            queues: &step.queues,
            files: files.collect(),
        }
    }
}
