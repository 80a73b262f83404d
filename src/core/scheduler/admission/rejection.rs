//! Why an application or a container request is rejected. Contains no check itself.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    pub(crate) reason: RejectionReason,
    pub message: String,
    /// The full name of the property that causes the rejection, if any.
    pub(crate) key: Option<String>,
    pub(crate) queue: Option<String>,
    pub(crate) source: RejectionSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RejectionSource {
    /// The framework's client, before it submits the application.
    Client,
    ResourceManager,
    /// The framework's ApplicationMaster, once it runs.
    ApplicationMaster,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RejectionReason {
    PlacementRule,
    /// The placement rules are in a file that is not open, so the result is unknown.
    RulesUnavailable,
    /// The result depends on a variable whose value is not known.
    UnknownVariable,
    NoSuchQueue,
    NotALeaf,
    NotCreated,
    AccessDenied,
    PriorityDenied,
    QueueStopped,
    TooManyApplications,
    /// With the requested amount of the resource type that exceeds the maximum.
    ExceedsMaximumAllocation(i64),
    InvalidLabel,
    UndeclaredType,
    /// The framework rejects its own settings, whatever the cluster.
    InvalidSettings,
}

impl Rejection {
    pub(crate) fn new(reason: RejectionReason, message: impl Into<String>) -> Self {
        Self {
            reason,
            message: message.into(),
            key: None,
            queue: None,
            source: RejectionSource::ResourceManager,
        }
    }

    pub(crate) fn with_key(self, property_name: impl Into<String>) -> Self {
        Self {
            key: Some(property_name.into()),
            ..self
        }
    }

    pub(crate) fn with_queue(self, path: &str) -> Self {
        Self {
            queue: Some(path.into()),
            ..self
        }
    }
}

impl RejectionReason {
    /// The name in JSON output. Scripts match on it, so it never changes.
    pub(crate) fn id(self) -> &'static str {
        match self {
            Self::PlacementRule => "placement-rule",
            Self::RulesUnavailable => "unknown-placement-rules",
            Self::UnknownVariable => "unknown-variable",
            Self::NoSuchQueue => "unknown-queue",
            Self::NotALeaf => "non-leaf-queue",
            Self::NotCreated => "queue-auto-creation",
            Self::AccessDenied => "submit-acl",
            Self::PriorityDenied => "priority-acl",
            Self::QueueStopped => "queue-stopped",
            Self::TooManyApplications => "maximum-applications",
            Self::ExceedsMaximumAllocation(_) => "maximum-allocation",
            Self::InvalidLabel => "invalid-label",
            Self::UndeclaredType => "unknown-resource-type",
            Self::InvalidSettings => "invalid-job-settings",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::PlacementRule => "By a rule",
            Self::RulesUnavailable => "Rules unavailable",
            Self::UnknownVariable => "Unknown variable",
            Self::NoSuchQueue => "Queue not found",
            Self::NotALeaf => "Not a leaf",
            Self::NotCreated => "Queue not created",
            Self::AccessDenied => "Not on the ACL",
            Self::PriorityDenied => "Priority not allowed",
            Self::QueueStopped => "Queue stopped",
            Self::TooManyApplications => "Too many applications",
            Self::ExceedsMaximumAllocation(_) => "Container too large",
            Self::InvalidLabel => "Label not allowed",
            Self::UndeclaredType => "Unknown resource",
            Self::InvalidSettings => "Invalid job settings",
        }
    }
}
