//! Orders the fewest steps from the old configuration to the new one: stop, drain, change, start.
//!
//! Knows nothing of a live ResourceManager or of how far a rollout has progressed.

use super::cluster_steps::build_cluster_steps;
use super::installation::FileInstallation;
use super::mutation::SchedulerMutation;
use super::queue_states::{
    IntermediateConfiguration, find_queues_to_drain, find_queues_to_start, find_queues_to_stop,
};
use super::restart_reasons::{
    describe_reordering_effect, diagnose_refresh, iter_rejections, iter_stale_setting_messages,
    list_startup_changes, requires_queue_stop,
};
use super::step::{PlanStep, PlanStepKind};
use crate::base::display::{format_list, pluralize};
use crate::config::diff::diff_properties;
use crate::config::queue_tree::QueueId;
use crate::config::store::ConfigurationStore;
use crate::model::analysis::Analysis;
use crate::model::diagnostic::Diagnostic;
use crate::model::endpoint::{PlanEndpoint, is_scheduler_property};
use crate::model::settings::QueueState;
use crate::{Error, Result};

const MAX_RESTART_REASONS: usize = 5;

/// Each variable as a command refers to it, with the instruction for setting it.
const SHELL_VARIABLES: [(&str, &str); 3] = [
    (
        "$RM_HOSTS",
        "Set RM_HOSTS to the ResourceManager host names, separated by spaces.",
    ),
    (
        "$HADOOP_CONF_DIR",
        "Set HADOOP_CONF_DIR to the configuration directory on those hosts.",
    ),
    (
        "$RM_URL",
        "Set RM_URL to the URL of the ResourceManager's web interface.",
    ),
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RolloutPlan {
    pub steps: Vec<PlanStep>,
    /// Empty if refreshes apply the whole change.
    pub restart_reasons: Vec<String>,
    /// The refreshes apply every property, and the restart only restores the order of siblings.
    pub(super) is_restart_optional: bool,
    /// Begins the name of each of the plan's files.
    pub(super) file_prefix: &'static str,
    /// The store that the ResourceManager has before the first step.
    pub(super) store: ConfigurationStore,
}

impl RolloutPlan {
    pub(crate) const ROLLBACK_PREFIX: &str = "rollback-";

    /// Whether `name` is a file name that a step of any plan can have.
    pub fn is_step_file(name: &str) -> bool {
        let name = name.trim_prefix(Self::ROLLBACK_PREFIX);
        let is_numbered = |stem: &str| {
            name.strip_prefix(stem)
                .is_some_and(|suffix| suffix.starts_with(char::is_numeric))
        };
        let is_refresh_file = is_numbered("refresh-") || is_numbered("sched-conf-");
        let is_restart_file = name == "restart.xml" || name.starts_with("restart-");
        (name.ends_with(".xml") || name.ends_with(".json")) && (is_refresh_file || is_restart_file)
    }

    pub fn format_summary(&self) -> String {
        let step_count = self.steps.len();
        if step_count == 0 {
            "Nothing to roll out".into()
        } else if self.restart_reasons.is_empty() {
            format!("{}, no restart", pluralize(step_count, "step"))
        } else if self.is_restart_optional {
            let steps = pluralize(step_count - 1, "step");
            format!("{steps}, and a restart for exact amounts")
        } else {
            format!("{}, with a restart", pluralize(step_count, "step"))
        }
    }

    /// A sentence for each shell variable that the commands of the steps need.
    pub fn describe_variables(&self) -> impl Iterator<Item = &'static str> {
        let used_variables = SHELL_VARIABLES.into_iter().filter(|(reference, _)| {
            let mut commands = self.steps.iter().flat_map(|step| &step.commands);
            commands.any(|command| command.contains(reference))
        });
        used_variables.map(|(_, instruction)| instruction)
    }

    pub(crate) fn from_endpoints(
        old: PlanEndpoint,
        new: PlanEndpoint,
        file_prefix: &'static str,
        store: ConfigurationStore,
    ) -> Result<Self> {
        if let Some(error) = new.analysis.iter_errors().next() {
            return Err(Error::rejected_command(format!(
                "the ResourceManager does not start on the target files, so there is no plan. {}",
                error.message.trim_end_matches('.')
            )));
        }
        let changes = diff_properties(old.configuration, new.configuration);
        let cluster_steps = build_cluster_steps(old, new, &changes, file_prefix);
        let mut plan = Self {
            steps: cluster_steps.before_installation,
            restart_reasons: list_startup_changes(old, &changes),
            is_restart_optional: false,
            file_prefix,
            store,
        };
        if !plan.restart_reasons.is_empty() || !changes.is_empty() {
            plan.add_file_steps(old, new)?;
        }
        plan.steps.extend(cluster_steps.after_installation);
        plan.restart_reasons.truncate(MAX_RESTART_REASONS);
        Ok(plan)
    }

    /// A rollout does not change the Fair Scheduler's allocation file, so this installs no file.
    pub(crate) fn build_fair_rollback() -> Self {
        let reason = "Set yarn.resourcemanager.scheduler.class to FairScheduler again. It is read \
                      only at startup.";
        Self {
            steps: vec![PlanStep::build_restart_step(FileInstallation::default())],
            restart_reasons: vec![reason.into()],
            is_restart_optional: false,
            file_prefix: Self::ROLLBACK_PREFIX,
            store: ConfigurationStore::Unspecified,
        }
    }

    fn add_file_steps(&mut self, old: PlanEndpoint, new: PlanEndpoint) -> Result<()> {
        if !old.analysis.can_start() {
            let reason = "The ResourceManager does not start on the old files, so it cannot be \
                          running them.";
            self.restart_reasons.push(reason.into());
            self.add_restart_step(old, new);
            return Ok(());
        }
        let diagnostics = diagnose_refresh(old.analysis, new);
        if old.uses_fair_scheduler() {
            return self.add_change_steps(old, new, Some(diagnostics));
        }
        let queues_to_drain = find_queues_to_drain(old.analysis, new.analysis);
        let stopped = if requires_queue_stop(&diagnostics) {
            self.add_stop_step(old, &queues_to_drain)?
        } else {
            None
        };
        if !queues_to_drain.is_empty() {
            let paths = collect_queue_paths(old.analysis, &queues_to_drain);
            self.steps.push(PlanStep::build_drain_step(paths));
        }
        match &stopped {
            Some(stopped) => self.add_change_steps(stopped.as_endpoint(old), new, None),
            None => self.add_change_steps(old, new, Some(diagnostics)),
        }
    }

    /// Returns the configuration after the step, or `None` if Hadoop would reject its refresh.
    fn add_stop_step(
        &mut self,
        old: PlanEndpoint,
        queues_to_drain: &[QueueId],
    ) -> Result<Option<IntermediateConfiguration>> {
        let mut running_queues = queues_to_drain.to_vec();
        running_queues.retain(|&id| old.analysis.settings.resolve_state(id) == QueueState::Running);
        let queues_to_stop = find_queues_to_stop(old.analysis, &running_queues);
        let stopped = IntermediateConfiguration::new(old, &queues_to_stop, "STOPPED")?;
        let diagnostics = diagnose_refresh(old.analysis, stopped.as_endpoint(old));
        if let Some(rejection) = iter_rejections(&diagnostics).next() {
            self.restart_reasons.push(format!(
                "refreshQueues fails on the old files, so it cannot stop a queue. {rejection}"
            ));
            return Ok(None);
        }
        let paths = collect_queue_paths(old.analysis, &running_queues);
        self.add_refresh_step(
            format!("Stop {}", format_list(&paths)),
            "A stopped queue accepts no new applications. Running applications continue.",
            paths,
            old,
            stopped.as_endpoint(old),
        );
        Ok(Some(stopped))
    }

    /// Adds the refreshes and the restart that lead from `running` to `new`. `known_diagnostics`
    /// are those of that refresh, if the caller has them.
    fn add_change_steps(
        &mut self,
        running: PlanEndpoint,
        new: PlanEndpoint,
        known_diagnostics: Option<Vec<Diagnostic>>,
    ) -> Result<()> {
        let queues_to_start = find_queues_to_start(running.analysis, new.analysis);
        let starts_queues = !queues_to_start.is_empty();
        let started;
        let target = if starts_queues {
            started = IntermediateConfiguration::new(new, &queues_to_start, "RUNNING")?;
            started.as_endpoint(new)
        } else {
            new
        };
        let diagnostics = match known_diagnostics {
            Some(diagnostics) if !starts_queues => diagnostics,
            _ => diagnose_refresh(running.analysis, target),
        };
        if self.restart_reasons.is_empty() {
            self.restart_reasons.extend(iter_rejections(&diagnostics));
        }
        let is_refresh_accepted = self.restart_reasons.is_empty();
        self.restart_reasons
            .extend(iter_stale_setting_messages(&diagnostics));

        // A persistent store survives a restart, so it must receive the change first.
        let updates_store = is_refresh_accepted && self.store == ConfigurationStore::Persistent;
        if self.restart_reasons.is_empty() {
            let reordering = describe_reordering_effect(running.analysis, target, starts_queues)?;
            self.is_restart_optional = reordering.is_some();
            self.restart_reasons.extend(reordering);
        } else if !updates_store {
            self.add_restart_step(running, new);
            return Ok(());
        }

        let started_paths = collect_queue_paths(new.analysis, &queues_to_start);
        self.add_final_refresh_steps(running, target, new, started_paths);
        if !self.restart_reasons.is_empty() {
            self.add_restart_step(new, new);
        }
        Ok(())
    }

    /// `started` is `new` with an explicit `state` of RUNNING on each of `started_paths`.
    fn add_final_refresh_steps(
        &mut self,
        running: PlanEndpoint,
        started: PlanEndpoint,
        new: PlanEndpoint,
        started_paths: Vec<String>,
    ) {
        let final_detail = if self.store.is_mutable() {
            ""
        } else {
            "The ResourceManagers keep this file after the rollout."
        };
        if started_paths.is_empty() {
            let title = "Apply the configuration".into();
            self.add_refresh_step(title, final_detail, Vec::new(), running, new);
            return;
        }
        self.add_refresh_step(
            format!(
                "Apply the configuration, and start {}",
                format_list(&started_paths)
            ),
            "A refresh starts a stopped queue only if its state is explicitly RUNNING.",
            started_paths,
            running,
            started,
        );
        let final_title = if self.store.is_mutable() {
            "Remove the temporary states"
        } else {
            "Install the final file"
        };
        self.add_refresh_step(final_title.into(), final_detail, Vec::new(), started, new);
    }

    fn add_refresh_step(
        &mut self,
        title: String,
        detail: &str,
        queues: Vec<String>,
        old: PlanEndpoint,
        new: PlanEndpoint,
    ) {
        let number = self.iter_mutations().count() + 1;
        let mutation = SchedulerMutation::from_endpoints(old, new);
        let stem = format!("{}refresh-{number}", self.file_prefix);
        let step = if self.store.is_mutable() {
            let site_files = FileInstallation::from_site_files(old, new, &stem);
            let file_name = self.format_request_file_name(number);
            PlanStep::from_request(title, detail, site_files, file_name, &mutation)
        } else {
            PlanStep::build_install_step(
                PlanStepKind::Refresh,
                title,
                detail,
                FileInstallation::from_endpoints(old, new, &stem),
                vec!["yarn rmadmin -refreshQueues".into()],
            )
        };
        self.steps.push(PlanStep {
            queues,
            mutation: Some(mutation),
            ..step
        });
    }

    fn add_restart_step(&mut self, old: PlanEndpoint, new: PlanEndpoint) {
        let stem = format!("{}restart", self.file_prefix);
        let changes = diff_properties(old.configuration, new.configuration);
        let new_store = ConfigurationStore::from_changes(&changes, new.configuration);
        let changes_scheduler = changes
            .iter()
            .any(|change| is_scheduler_property([old, new], &change.name));
        let is_persistent = new_store.unwrap_or(self.store) == ConfigurationStore::Persistent;
        let mut step = if is_persistent && (changes_scheduler || new_store.is_some()) {
            let files = FileInstallation::with_scheduler_file(old, new, &stem);
            PlanStep::from_restart_with_empty_store(files)
        } else if is_persistent {
            PlanStep::build_restart_step(FileInstallation::from_site_files(old, new, &stem))
        } else if self.store.is_mutable() {
            // The scheduler file on the hosts lacks the changes that were made through the API.
            PlanStep::build_restart_step(FileInstallation::with_scheduler_file(old, new, &stem))
        } else {
            PlanStep::build_restart_step(FileInstallation::from_endpoints(old, new, &stem))
        };
        if self.is_restart_optional {
            step.title = "Restart, if that difference matters".into();
        }
        self.steps.push(step);
    }
}

fn collect_queue_paths(analysis: &Analysis, ids: &[QueueId]) -> Vec<String> {
    ids.iter()
        .map(|&id| analysis.tree()[id].path.to_string())
        .collect()
}
