//! Validates the yarn-site.xml properties that the ResourceManager reads while it starts the
//! scheduler.

use super::fair_policies;
use crate::HadoopVersion;
use crate::base::display::get_last_path_segment;
use crate::base::java;
use crate::config::configuration::{Configuration, find_default_value};
use crate::config::keys::Key;
use crate::config::keys::site::*;
use crate::config::store::{ConfigurationStore, STORE_KEY};
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::model::settings::{CustomClass, RESOURCE_MANAGER_PACKAGE, report_invalid_value};

const YARN_PACKAGE: &str = "org.apache.hadoop.yarn.";

// Class names are relative to `RESOURCE_MANAGER_PACKAGE`, or to `YARN_PACKAGE` if they begin with a
// dot.
pub(crate) const CAPACITY_SCHEDULER: &str = "scheduler.capacity.CapacityScheduler";
const FAIR_SCHEDULER: &str = "scheduler.fair.FairScheduler";
const PREEMPTION_POLICY: &str = "monitor.capacity.ProportionalCapacityPreemptionPolicy";
const POLICIES_SINCE_3_4: [&str; 2] = [
    "scheduler.capacity.QueueConfigurationAutoRefreshPolicy",
    "scheduler.capacity.AutoCreatedQueueDeletionPolicy",
];
const MONITOR_POLICY_CLASSES: [&str; 6] = [
    PREEMPTION_POLICY,
    "scheduler.capacity.QueueManagementDynamicEditPolicy",
    POLICIES_SINCE_3_4[0],
    POLICIES_SINCE_3_4[1],
    "monitor.invariants.MetricsInvariantChecker",
    "monitor.invariants.ReservationInvariantsChecker",
];

/// The suffixes of the preemption policy's numeric properties.
const PREEMPTION_INTEGERS: [&str; 2] = [
    "max_wait_before_kill",
    "preemption-to-balance-queue-after-satisfied.max-wait-before-kill",
];
const PREEMPTION_FRACTIONS: [&str; 5] = [
    "total_preemption_per_round",
    "max_ignored_over_capacity",
    "natural_termination_factor",
    "intra-queue-preemption.minimum-threshold",
    "intra-queue-preemption.max-allowable-limit",
];

pub(super) fn validate_site(
    configuration: &Configuration,
    version: HadoopVersion,
) -> Vec<Diagnostic> {
    let mut validator = SiteValidator {
        configuration,
        version,
        diagnostics: Vec::new(),
    };
    validator.validate_service_classes();
    validator.validate_optional_services();
    validator.validate_am_processors();
    validator.validate_integer_properties();
    validator.validate_node_expiry();
    if uses_fair_scheduler(configuration) {
        validator
            .diagnostics
            .extend(fair_policies::validate_policy_classes(configuration));
    } else {
        validator.validate_store();
    }
    if configuration.is_enabled(Key::SchedulerMonitorEnabled) {
        validator.validate_monitor_policies();
    }
    validator.diagnostics
}

/// If yarn-site.xml sets no scheduler class, an open fair-scheduler.xml implies the Fair Scheduler.
fn uses_fair_scheduler(configuration: &Configuration) -> bool {
    match configuration.get(SCHEDULER_CLASS) {
        Some(class) => class == qualify_class(FAIR_SCHEDULER),
        None => configuration.find_fair_scheduler_origin().is_some(),
    }
}

fn qualify_class(relative_name: &str) -> String {
    match relative_name.strip_prefix('.') {
        Some(name) => format!("{YARN_PACKAGE}{name}"),
        None => format!("{RESOURCE_MANAGER_PACKAGE}{relative_name}"),
    }
}

fn is_known_class(class_name: &str, known_classes: &[&str]) -> bool {
    known_classes
        .iter()
        .any(|known| qualify_class(known) == class_name)
}

struct SiteValidator<'a> {
    configuration: &'a Configuration,
    version: HadoopVersion,
    diagnostics: Vec<Diagnostic>,
}

impl SiteValidator<'_> {
    fn validate_service_classes(&mut self) {
        // `ResourceManager.createScheduler` does not trim the value.
        if let Some(class) = self.configuration.get(SCHEDULER_CLASS) {
            let schedulers = [
                CAPACITY_SCHEDULER,
                FAIR_SCHEDULER,
                "scheduler.fifo.FifoScheduler",
            ];
            let fallback_note = "The results are those of Hadoop's built-in scheduler.";
            self.validate_class(SCHEDULER_CLASS, &class, &schedulers, fallback_note);
        }
        let authorizers = [".security.ConfiguredYarnAuthorizer"];
        let fallback_note = "Access is evaluated from the queue ACLs only.";
        self.validate_class_property(AUTHORIZATION_PROVIDER, &authorizers, fallback_note);
        let providers = [
            ".LocalConfigurationProvider",
            ".FileSystemBasedConfigurationProvider",
        ];
        self.validate_class_property(CONFIGURATION_PROVIDER, &providers, "");
        let attribute_stores = ["nodelabels.FileSystemNodeAttributeStore"];
        self.validate_class_property(NODE_ATTRIBUTE_STORE, &attribute_stores, "");
    }

    /// Hadoop loads these classes only if their feature is enabled.
    fn validate_optional_services(&mut self) {
        let configuration = self.configuration;
        if configuration.get_boolean(NODE_LABELS_ENABLED) == Some(true) {
            let stores = [".nodelabels.FileSystemNodeLabelsStore"];
            self.validate_class_property(NODE_LABELS_STORE, &stores, "");
            self.validate_labels_provider();
        }
        if configuration.get_boolean(RECOVERY_ENABLED) == Some(true) {
            let stores = [
                "recovery.FileSystemRMStateStore",
                "recovery.ZKRMStateStore",
                "recovery.LeveldbRMStateStore",
                "recovery.MemoryRMStateStore",
                "recovery.NullRMStateStore",
            ];
            self.validate_class_property(STATE_STORE, &stores, "");
        }
        if configuration.get_boolean(RESERVATIONS_ENABLED) == Some(true) {
            let systems = [
                "reservation.CapacityReservationSystem",
                "reservation.FairReservationSystem",
            ];
            self.validate_class_property(RESERVATION_SYSTEM, &systems, "");
        }
    }

    fn validate_am_processors(&mut self) {
        let Some(processors) = self.configuration.get(AM_SERVICE_PROCESSORS) else {
            return;
        };
        for class in java::split_trimmed_strings(&processors) {
            // Hadoop removes its own placement processors from this list, and adds the one that it
            // needs.
            if !class.starts_with(RESOURCE_MANAGER_PACKAGE) {
                self.validate_class(AM_SERVICE_PROCESSORS, class, &[], "");
            }
        }
    }

    /// `delegated-centralized` requires a provider, and Hadoop includes none.
    fn validate_labels_provider(&mut self) {
        if self.configuration.get(NODE_LABELS_MODE).as_deref() != Some("delegated-centralized") {
            return;
        }
        if self.configuration.get(NODE_LABELS_PROVIDER).is_none() {
            let message = format!(
                "{NODE_LABELS_MODE} is delegated-centralized, but {NODE_LABELS_PROVIDER} is not \
                 set."
            );
            self.add_error(DiagnosticCode::BadValue, NODE_LABELS_MODE, message);
        }
        self.validate_class_property(NODE_LABELS_PROVIDER, &[], "");
    }

    fn validate_store(&mut self) {
        let Some(name) = self.configuration.get(STORE_KEY) else {
            return;
        };
        match ConfigurationStore::from_name(&name) {
            None => self.diagnostics.push(report_invalid_value(
                STORE_KEY,
                &name,
                "file, memory, leveldb, zk or fs",
            )),
            Some(store) if store.is_mutable() => {
                let policies = [
                    "scheduler.DefaultConfigurationMutationACLPolicy",
                    "scheduler.capacity.conf.QueueAdminConfigurationMutationACLPolicy",
                ];
                self.validate_class_property(MUTATION_ACL_POLICY, &policies, "");
            }
            Some(_) => {}
        }
    }

    /// The integer properties that `ResourceManager.validateConfigs` and the scheduler read.
    fn validate_integer_properties(&mut self) {
        for name in [AM_MAX_ATTEMPTS, GLOBAL_AM_MAX_ATTEMPTS] {
            self.validate_value(name, "a whole number above 0", |text| {
                java::parse_int(text).is_some_and(|count| count > 0)
            });
        }
        let is_int = |text: &str| java::parse_int(text).is_some();
        self.validate_value(NODE_EXPIRY_INTERVAL, "a whole number", is_int);
        self.validate_value(MAX_COMPLETED_APPLICATIONS, "a whole number", is_int);
        if self.version.reads_skip_node_multiplier() {
            self.validate_value(SKIP_NODE_MULTIPLIER, "a whole number", is_int);
        }
        self.validate_value(NODE_HEARTBEAT_INTERVAL, "a whole number", |text| {
            java::parse_long(text).is_some()
        });
    }

    /// A node must not expire between two heartbeats (`ResourceManager.validateConfigs`).
    fn validate_node_expiry(&mut self) {
        let configuration = self.configuration;
        let read_interval = |name| match configuration.get(name) {
            Some(text) => java::parse_long(&text),
            None => java::parse_long(find_default_value(name)?),
        };
        if let Some(expiry) = read_interval(NODE_EXPIRY_INTERVAL)
            && let Some(heartbeat) = read_interval(NODE_HEARTBEAT_INTERVAL)
            && expiry < heartbeat
        {
            let is_expiry_set = configuration.get(NODE_EXPIRY_INTERVAL).is_some();
            let name = if is_expiry_set {
                NODE_EXPIRY_INTERVAL
            } else {
                NODE_HEARTBEAT_INTERVAL
            };
            let message = format!(
                "{NODE_EXPIRY_INTERVAL} is {expiry}, but must be at least \
                 {NODE_HEARTBEAT_INTERVAL}, which is {heartbeat}."
            );
            self.add_error(DiagnosticCode::BadValue, name, message);
        }
    }

    fn validate_monitor_policies(&mut self) {
        let policies = self
            .configuration
            .get(MONITOR_POLICIES)
            .unwrap_or_else(|| qualify_class(PREEMPTION_POLICY).into());
        for class in java::split_trimmed_strings(&policies) {
            self.validate_monitor_policy(class);
        }
    }

    fn validate_monitor_policy(&mut self, class: &str) {
        if self.version < HadoopVersion::V3_4 && is_known_class(class, &POLICIES_SINCE_3_4) {
            let message = format!(
                "{MONITOR_POLICIES} names {}, which was added in Hadoop 3.4.",
                get_last_path_segment(class)
            );
            self.add_error(DiagnosticCode::UnknownClass, MONITOR_POLICIES, message);
            return;
        }
        let fallback_note = "The simulation ignores this policy.";
        self.validate_class(
            MONITOR_POLICIES,
            class,
            &MONITOR_POLICY_CLASSES,
            fallback_note,
        );
        let needs_capacity_scheduler =
            class.contains(".capacity.") && is_known_class(class, &MONITOR_POLICY_CLASSES);
        if needs_capacity_scheduler && uses_fair_scheduler(self.configuration) {
            self.diagnostics
                .push(report_policy_under_fair_scheduler(class));
        } else if class == qualify_class(PREEMPTION_POLICY) {
            self.validate_preemption_properties();
        }
    }

    fn validate_preemption_properties(&mut self) {
        let name = format!("{PREEMPTION_PREFIX}monitoring_interval");
        self.validate_value(&name, "a whole number above 0", |text| {
            java::parse_long(text).is_some_and(|interval| interval > 0)
        });
        for suffix in PREEMPTION_INTEGERS {
            let name = format!("{PREEMPTION_PREFIX}{suffix}");
            self.validate_value(&name, "a whole number", |text| {
                java::parse_long(text).is_some()
            });
        }
        for suffix in PREEMPTION_FRACTIONS {
            let name = format!("{PREEMPTION_PREFIX}{suffix}");
            self.validate_value(&name, "a number", |text| java::parse_float(text).is_some());
        }
        let name = format!("{PREEMPTION_PREFIX}intra-queue-preemption.preemption-order-policy");
        self.validate_value(&name, "userlimit_first or priority_first", |text| {
            text.eq_ignore_ascii_case("userlimit_first")
                || text.eq_ignore_ascii_case("priority_first")
        });
    }

    fn validate_value(&mut self, name: &str, accepted_formats: &str, is_valid: fn(&str) -> bool) {
        if let Some(text) = self.configuration.get(name)
            && !is_valid(&text)
        {
            self.diagnostics
                .push(report_invalid_value(name, &text, accepted_formats));
        }
    }

    fn add_error(&mut self, code: DiagnosticCode, name: &str, message: String) {
        self.diagnostics
            .push(Diagnostic::new(code, message).with_key(name));
    }

    fn validate_class_property(&mut self, name: &str, known_classes: &[&str], fallback_note: &str) {
        if let Some(class) = self.configuration.get(name) {
            self.validate_class(
                name,
                java::trim_whitespace(&class),
                known_classes,
                fallback_note,
            );
        }
    }

    /// `fallback_note` says how the results treat a custom class.
    fn validate_class(
        &mut self,
        property_name: &str,
        class_name: &str,
        known_classes: &[&str],
        fallback_note: &str,
    ) {
        if is_known_class(class_name, known_classes) {
            return;
        }
        let choices = known_classes
            .first()
            .map_or_default(|known| format!("a class such as {}", qualify_class(known)));
        let class = CustomClass {
            property_name,
            class_name,
            known_classes,
            choices: &choices,
            fallback_note,
        };
        self.diagnostics
            .push(class.validate_class(self.configuration));
    }
}

fn report_policy_under_fair_scheduler(class: &str) -> Diagnostic {
    let monitor_key = Key::SchedulerMonitorEnabled.name();
    let message = format!(
        "{monitor_key} starts {}, which requires the Capacity Scheduler, but the ResourceManager \
         runs the Fair Scheduler.",
        get_last_path_segment(class)
    );
    Diagnostic::new(DiagnosticCode::MonitorPolicy, message).with_key(monitor_key)
}
