//! Inputs that are unknown to Headroom, such as variables and included files, and their effect on
//! whether the ResourceManager starts.
//!
//! Each unknown input has a warning that states the assumption. An error that an unknown input
//! could resolve is unconfirmed: it makes the effective resources provisional, but does not decide
//! the [`StartOutcome`].

mod dependencies;

pub(crate) use dependencies::ErrorDependencies;

use super::analysis::Analysis;
use super::diagnostic::{Diagnostic, DiagnosticCode, Severity};
use super::settings::{quote_value, strip_scheduler_prefix};
use crate::base::display::format_list;
use crate::config::configuration::{Configuration, UnknownInput, UnknownInputKind};
use crate::config::keys::{Key, PREFIX};
use crate::config::queue_tree::QueueTree;
use crate::{Error, ErrorKind, Result};

/// Whether the ResourceManager starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartOutcome {
    Starts,
    StartsWithAssumptions,
    DoesNotStart,
}

/// An operation that needs known inputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DependentOperation {
    /// Reads the effective resources, and also limits, ACLs and placement rules.
    Simulation,
    /// Reads the effective resources.
    Rollout,
}

impl StartOutcome {
    pub(crate) fn new(can_start: bool, has_unknowns: bool) -> Self {
        if !can_start {
            Self::DoesNotStart
        } else if has_unknowns {
            Self::StartsWithAssumptions
        } else {
            Self::Starts
        }
    }
}

impl Analysis {
    pub fn compute_start_outcome(&self) -> StartOutcome {
        let has_unknowns = self
            .iter_diagnostics()
            .any(|diagnostic| diagnostic.unknown.is_some());
        StartOutcome::new(self.can_start(), has_unknowns)
    }

    /// Every unknown input that the results depend on, sorted.
    pub fn list_unknown_inputs(&self) -> Vec<UnknownInput> {
        let mut unknowns: Vec<_> = self
            .iter_diagnostics()
            .filter_map(|diagnostic| diagnostic.unknown.as_deref().cloned())
            .collect();
        unknowns.sort_unstable();
        unknowns.dedup();
        unknowns
    }

    /// The unknown inputs as a noun phrase.
    pub fn describe_unknown_inputs(&self) -> String {
        let unknowns = self.list_unknown_inputs();
        format_list(unknowns.iter().map(UnknownInput::format_description))
    }

    /// Whether the ResourceManager starts, as a sentence without a final period.
    pub fn describe_start_outcome(&self) -> String {
        let outcome = match self.compute_start_outcome() {
            StartOutcome::Starts => "starts".into(),
            StartOutcome::StartsWithAssumptions => {
                format!(
                    "starts under assumptions about {}",
                    self.describe_unknown_inputs()
                )
            }
            StartOutcome::DoesNotStart => "does not start".into(),
        };
        format!("Hadoop {} {outcome}", self.settings.version)
    }

    /// Whether there are errors, and all of them are unconfirmed.
    pub fn is_undetermined(&self) -> bool {
        self.can_start() && !self.is_error_free()
    }

    /// Rejects `operation` if its result depends on an unknown input.
    pub(crate) fn check_inputs_known(&self, operation: DependentOperation) -> Result<()> {
        let unknowns = if self.is_undetermined() {
            self.describe_unknown_inputs()
        } else if operation == DependentOperation::Simulation
            && self.can_start()
            && let Some(unknown) = self.find_unknown_variable(is_read_by_simulation)
        {
            unknown.format_description()
        } else {
            return Ok(());
        };
        let operation = match operation {
            DependentOperation::Simulation => "the simulation",
            DependentOperation::Rollout => "the rollout",
        };
        Err(Error::new(ErrorKind::UnknownInput {
            operation,
            unknowns,
        }))
    }
}

fn is_read_by_simulation(property_name: &str) -> bool {
    const SITE_KEYS: [Key; 4] = [
        Key::AdminAcl,
        Key::AclsEnabled,
        Key::QueuePlacementRules,
        Key::AppNameMappings,
    ];
    property_name.starts_with(PREFIX) || SITE_KEYS.iter().any(|key| key.name() == property_name)
}

impl Diagnostic {
    /// Whether this is an error for every value of the unknown inputs.
    pub(crate) fn is_confirmed_error(&self) -> bool {
        self.code.severity() == Severity::Error && self.unknown.is_none()
    }

    /// Converts an unconfirmed error to the warning `unconfirmed-error`. `None` if the warning
    /// about the variable in its property already covers it.
    pub(crate) fn into_reported(self, configuration: &Configuration) -> Option<Self> {
        let Some(unknown) = &self.unknown else {
            return Some(self);
        };
        if self.code.severity() != Severity::Error {
            return Some(self);
        }
        if unknown.kind != UnknownInputKind::File
            && let Some(name) = &self.key
            && configuration
                .get(name)
                .is_some_and(|text| text.contains("${"))
        {
            return None;
        }
        let mut message = self.message;
        // With `assumed_key`, the message states the assumption already.
        if self.assumed_key.is_none() {
            message += &format!(
                " The ResourceManager does not start unless {} resolves this.",
                unknown.format_description()
            );
        }
        Some(Self {
            code: DiagnosticCode::UnconfirmedError,
            message,
            ..self
        })
    }
}

/// A warning for each unknown variable in a value that affects the scheduler.
pub(crate) fn list_variable_assumptions(
    configuration: &Configuration,
    tree: &QueueTree,
) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for (entry, value) in configuration.list_values_with_unknowns() {
        let raw_value = quote_value(configuration.get_raw_value(&entry.name).unwrap_or_default());
        let last_index = value.unknowns.len() - 1;
        for (index, unknown) in value.unknowns.into_iter().enumerate() {
            // Expansion stops at the first variable that has no default.
            let has_default = index < last_index || !value.text.contains("${");
            let assumption = if has_default {
                "it is not set, so the default applies"
            } else {
                "it has a valid value"
            };
            let message = format!(
                "{} is {raw_value}, and {} is not known. This assumes that {assumption}.",
                strip_scheduler_prefix(&entry.name),
                unknown.format_description()
            );
            let diagnostic = Diagnostic::new(DiagnosticCode::UnresolvedVariable, message)
                .with_key(entry.name.as_str())
                .with_group_key(&unknown.name);
            diagnostics.push(Diagnostic {
                queue: tree.find_nearest_queue(&entry.queue_path),
                ..diagnostic.with_unknown(unknown)
            });
        }
    }
    diagnostics
}
