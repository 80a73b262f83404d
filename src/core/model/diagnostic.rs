//! An error, warning or hint about a configuration, and the codes that classify them.
//!
//! Knows nothing of fixes or line numbers.

use super::location::FieldTarget;
use crate::config::configuration::{Configuration, FileId, PropertyLocation, UnknownInput};
use crate::config::keys::Key;
use crate::config::queue_tree::QueueId;

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub code: DiagnosticCode,
    pub message: String,
    pub(crate) queue: Option<QueueId>,
    /// The full name of the property that it points to, whether or not it is set.
    pub key: Option<String>,
    /// A key of yarn-site.xml whose default value is assumed, because that file is not open.
    pub(crate) assumed_key: Option<Key>,
    /// The control that resolves it, if that is not the field of `key`.
    pub(crate) field: Option<Box<FieldTarget>>,
    /// The unknown input that it depends on. An error with one is unconfirmed.
    pub(crate) unknown: Option<Box<UnknownInput>>,
    /// The location to report, if not that of `key`.
    pub(crate) location: Option<PropertyLocation>,
    /// Diagnostics with equal `code` and `group_key` have one cause. Without a `group_key`, they
    /// are grouped by the label and the [`Key`] in `key`.
    pub(crate) group_key: Option<Box<str>>,
    /// Its name in the list of a group's members, if not the path of `queue`.
    pub(crate) display_name: Option<String>,
    /// The likely intended name of a property that Hadoop does not read.
    pub(crate) suggested_key: Option<String>,
    /// Whether `suggested_key` differs from `key` only by a typo.
    pub(crate) is_suggestion_certain: bool,
    /// The `state` properties whose values cause it.
    pub(crate) state_keys: Box<[String]>,
    /// The code that selects its fixes, if it is reported under another one.
    pub(crate) original_code: Option<DiagnosticCode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The setting works, and may be intentional.
    Hint,
    /// The ResourceManager accepts the setting, but it is likely a mistake.
    Warning,
    /// The ResourceManager rejects the setting.
    Error,
}

macro_rules! define_diagnostic_codes {
    ($($severity:ident { $($code:ident $name:literal),* $(,)? })*) => {
        /// The type of a diagnostic. Scripts match on [`name`](Self::name), so it never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum DiagnosticCode { $($($code,)*)* }

        impl DiagnosticCode {
            pub const ALL: &[Self] = &[$($(Self::$code,)*)*];

            pub fn name(self) -> &'static str {
                match self { $($(Self::$code => $name,)*)* }
            }

            pub fn severity(self) -> Severity {
                match self { $($(Self::$code)|* => Severity::$severity,)* }
            }
        }
    };
}

define_diagnostic_codes! {
    Error {
        Unreadable "unreadable",
        MissingInclude "missing-include",
        VariableLoop "variable-loop",
        BadValue "bad-value",
        OutOfRange "out-of-range",
        UnknownClass "unknown-class",
        BareLabel "bare-label",
        ResourceType "resource-type",
        CalculatorIgnoresTypes "calculator-ignores-types",
        AllocationRange "allocation-range",
        AllocationAboveCluster "allocation-above-cluster",
        NoQueues "no-queues",
        NamelessQueue "nameless-queue",
        ReservableParent "reservable-parent",
        ChildrenSum "children-sum",
        MixedModes "mixed-modes",
        ChildrenExceedParent "children-exceed-parent",
        CapacityAboveMaximum "capacity-above-maximum",
        MaximumAboveParent "maximum-above-parent",
        WeightAsMaximum "weight-as-maximum",
        UndeclaredTypeInParent "undeclared-type-in-parent",
        LabelMissingInParent "label-missing-in-parent",
        LabelNotInParent "label-not-in-parent",
        DefaultLabel "default-label",
        RunningUnderStopped "running-under-stopped",
        Lifetime "lifetime",
        UserWeight "user-weight",
        Template "template",
        MappingSyntax "mapping-syntax",
        MappingTarget "mapping-target",
        MissingRulesFile "missing-rules-file",
        MonitorPolicy "monitor-policy",

        RemovesRunningQueue "removes-running-queue",
        SplitsRunningQueue "splits-running-queue",
        ChangesParentKind "changes-parent-kind",
        ShrinksAllocation "shrinks-allocation",
        StartsUnderStopped "starts-under-stopped",
        RejectedAtRefresh "refused-at-refresh",
    }
    Warning {
        NodesTooSmall "nodes-too-small",
        UnresolvedInclude "unresolved-include",
        UnresolvedRulesFile "unresolved-rules-file",
        AssumedClass "assumed-class",
        UnconfirmedError "unconfirmed-error",
        LabelsDisabled "labels-disabled",
        UnknownKey "unknown-key",
        UnlistedQueue "unlisted-queue",
        KeyTooNew "key-too-new",
        VendorKey "vendor-key",
        HiddenValue "hidden-value",
        UnresolvedVariable "unresolved-variable",
        IgnoredValue "ignored-value",
        MisreadUnit "misread-unit",
        MisreadList "misread-list",
        UndeclaredType "undeclared-type",
        UnenforcedResource "unenforced-resource",
        GuaranteeAboveMaximum "guarantee-above-maximum",
        MaximumOutOfReach "maximum-out-of-reach",
        IgnoredMaximum "ignored-maximum",
        MaximumBelowContainer "maximum-below-container",
        OverCommitted "over-committed",
        Unassigned "unassigned",
        RoundsToNothing "rounds-to-nothing",
        NoApplications "no-applications",
        AccessWithoutCapacity "access-without-capacity",
        CapacityWithoutAccess "capacity-without-access",
        ZeroAncestor "zero-ancestor",
        LabelWithoutNodes "label-without-nodes",
        DefaultPartitionEmpty "default-partition-empty",
        JobWithoutQueue "job-without-queue",
        RuleNeverFires "rule-never-fires",
        UnreadRules "unread-rules",
        RuleTarget "rule-target",
        LosesDefault "loses-default",
        AclsOff "acls-off",
        AclDefeated "acl-defeated",
        NobodyCanSubmit "nobody-can-submit",
        PlacementTestFails "placement-test-fails",
        CreatesNothing "creates-nothing",
        CannotRefresh "cannot-refresh",
        StaysStopped "stays-stopped",
        NeedsRollout "needs-rollout",
        StaleShare "stale-share",
        CalculatorNeedsRestart "calculator-needs-restart",
    }
    Hint {
        CustomClass "custom-class",
        KeyForLeaves "key-for-leaves",
        NoDefaultQueue "no-default-queue",
        UserBelowMaximum "user-below-maximum",
    }
}

impl DiagnosticCode {
    /// Whether this is an error of a single refresh that the steps of a rollout avoid.
    pub(crate) fn is_resolved_by_rollout(self) -> bool {
        matches!(
            self,
            Self::RemovesRunningQueue
                | Self::SplitsRunningQueue
                | Self::ChangesParentKind
                | Self::ShrinksAllocation
        )
    }

    /// Whether this error prevents a refresh, but not a start.
    pub(crate) fn is_refresh_error(self) -> bool {
        self.is_resolved_by_rollout()
            || matches!(self, Self::StartsUnderStopped | Self::RejectedAtRefresh)
    }
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hint => "hint",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl Diagnostic {
    pub(crate) fn new(code: DiagnosticCode, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            queue: None,
            key: None,
            assumed_key: None,
            field: None,
            unknown: None,
            location: None,
            group_key: None,
            display_name: None,
            suggested_key: None,
            is_suggestion_certain: false,
            state_keys: Box::default(),
            original_code: None,
        }
    }

    pub(crate) fn with_queue(self, queue: QueueId) -> Self {
        Self {
            queue: Some(queue),
            ..self
        }
    }

    /// Records that the default of `key` is assumed, if it is unset and yarn-site.xml is not open.
    pub(crate) fn with_assumed_default(mut self, key: Key, configuration: &Configuration) -> Self {
        if !configuration.is_open(FileId::SITE) && configuration.get(key.name()).is_none() {
            self.message += &format!(
                " This assumes the default of {} for {}, because yarn-site.xml is not open.",
                key.info().default,
                key.name()
            );
            self.assumed_key = Some(key);
        }
        self
    }

    pub(crate) fn with_unknown(self, unknown: UnknownInput) -> Self {
        Self {
            unknown: Some(Box::new(unknown)),
            ..self
        }
    }

    pub(crate) fn with_group_key(self, group_key: &str) -> Self {
        Self {
            group_key: Some(group_key.into()),
            ..self
        }
    }

    pub(crate) fn with_field(self, field: FieldTarget) -> Self {
        Self {
            field: Some(field.into()),
            ..self
        }
    }

    pub(crate) fn with_display_name(self, name: &str) -> Self {
        Self {
            display_name: Some(name.into()),
            ..self
        }
    }

    pub(crate) fn with_state_keys(self, keys: impl Iterator<Item = String>) -> Self {
        Self {
            state_keys: keys.collect(),
            ..self
        }
    }

    pub(crate) fn with_key(self, name: impl Into<String>) -> Self {
        Self {
            key: Some(name.into()),
            ..self
        }
    }
}
