//! The programs that submit applications: what each requests for its settings, and what it rejects.
//!
//! Each framework implements [`FrameworkClient`], and knows nothing of the scheduler. A job passes
//! through these steps:
//!
//! 1. [`FrameworkClient::compute_demand`] converts settings to requests, without the cluster. An
//!    `Err` means that a value cannot be parsed, and makes `jobs.json` unreadable. A value that
//!    parses and that the client rejects belongs in step 2.
//! 2. [`FrameworkClient::check_submission`] makes the client's checks. A job that fails here never
//!    reaches the ResourceManager.
//! 3. The ResourceManager places and admits the application.
//! 4. [`FrameworkClient::check_am_startup`] makes the checks of the running ApplicationMaster (AM), which
//!    knows its queue.
//!
//! [`JobSizing::resize_memory`] resizes containers through [`FrameworkClient::get_memory_setting`].

mod flink;
mod generic;
mod hadoop;
mod reader;
mod sizing;
mod spark;

pub(crate) use generic::build_request_properties;
pub(crate) use reader::SettingsReader;
pub use sizing::{ContainerRole, FormField, JobSizing};

use super::admission::Rejection;
use super::command_line::{ClientInvocation, UnusedTokens};
use super::workload::ContainerRequest;
use crate::config::PropertyMap;
use crate::config::configuration::Configuration;
use crate::config::queue_tree::QueueId;
use crate::model::analysis::Analysis;
use crate::resource::ResourceType;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framework {
    Spark,
    Flink,
    MapReduce,
    Tez,
    Generic,
}

/// The requests of one application.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResourceDemand {
    /// `None` for an unmanaged ApplicationMaster, which runs outside the cluster.
    pub am: Option<ContainerGroup>,
    /// Requested together once the ApplicationMaster runs. An earlier group has the higher
    /// priority.
    pub groups: Vec<ContainerGroup>,
    /// Complete sentences on what the sizes or counts assume.
    pub notes: Vec<String>,
}

/// Containers of one size.
#[derive(Clone, Debug, PartialEq)]
pub struct ContainerGroup {
    pub request: ContainerRequest,
    /// The framework's singular term for one of them, such as `executor`.
    pub container_term: &'static str,
    /// The terms that add up to the memory, such as `1,024 heap + 384 overhead`. Empty if the
    /// memory is one setting.
    pub(crate) memory_terms: String,
}

/// What a client or an ApplicationMaster can learn from the ResourceManager.
#[derive(Clone, Copy)]
pub(crate) struct ClusterView<'a> {
    pub(crate) configuration: &'a Configuration,
    pub(crate) analysis: &'a Analysis,
    /// Before submission, the queue that the job names, if it exists. Afterward, the queue in which
    /// the application was placed.
    pub(crate) queue: Option<QueueId>,
}

/// Why a running ApplicationMaster requests no containers.
pub(crate) struct AmFailure {
    pub(crate) rejection: Rejection,
    /// The application ends and releases its container. Otherwise the ApplicationMaster keeps
    /// running.
    pub(crate) exits: bool,
}

/// The setting that determines a container's memory. `suffix` makes a number mean MB.
pub(crate) struct MemorySetting {
    pub(crate) key: String,
    pub(crate) suffix: &'static str,
}

pub(crate) trait FrameworkClient {
    fn compute_demand(&self, settings: SettingsReader) -> Result<ResourceDemand>;

    fn check_submission(
        &self,
        _: SettingsReader,
        _: &ResourceDemand,
        _: ClusterView,
    ) -> Result<(), Rejection> {
        Ok(())
    }

    fn check_am_startup(
        &self,
        _: SettingsReader,
        _: &ResourceDemand,
        _: ClusterView,
    ) -> Result<(), AmFailure> {
        Ok(())
    }

    /// Whether a job stores `key`. Other keys are dropped, as their values may be passwords.
    fn affects_requests(&self, key: &str) -> bool;

    fn get_memory_setting(&self, settings: SettingsReader, role: ContainerRole) -> MemorySetting;

    /// The setting that names the queue. A job stores the queue in its submission instead.
    fn queue_key(&self) -> Option<&'static str>;

    /// Whether the AM request takes the application's label, which the ResourceManager's default AM
    /// label overrides.
    fn inherits_am_label(&self, _: SettingsReader) -> bool {
        false
    }

    /// The settings of a newly added job.
    fn example_settings(&self) -> &'static [(&'static str, &'static str)];

    /// The fields of the job editor. Settings without a field are listed below them.
    fn list_form_fields(
        &self,
        settings: SettingsReader,
        custom_types: &[ResourceType],
    ) -> Vec<FormField>;

    /// Empty `text` removes the setting.
    fn set_field(&self, properties: &mut PropertyMap, field: &FormField, text: &str) {
        set_property(properties, &field.key, text);
    }

    /// Whether `program`, a file name without a directory, starts this client when given
    /// `arguments`.
    fn is_invoked_by(&self, _program: &str, _arguments: &[&str]) -> bool {
        false
    }

    /// Every argument either takes effect in the result or is added to `unused`. An `Err` says why
    /// the command starts no application. Only settings that [affect the
    /// requests](Self::affects_requests) are kept.
    fn parse_arguments(
        &self,
        program: &str,
        _arguments: &[&str],
        _unused: &mut UnusedTokens,
    ) -> Result<ClientInvocation> {
        Err(Error::invalid_job(format!(
            "{program} submits no application"
        )))
    }
}

impl Framework {
    pub const ALL: [Self; 5] = [
        Self::Spark,
        Self::Flink,
        Self::MapReduce,
        Self::Tez,
        Self::Generic,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Spark => "Spark",
            Self::Flink => "Flink",
            Self::MapReduce => "MapReduce",
            Self::Tez => "Tez",
            Self::Generic => "Generic",
        }
    }

    /// The term for any container but the ApplicationMaster's.
    pub(crate) fn container_term(self) -> &'static str {
        match self {
            Self::Spark => "executor",
            Self::Flink => "TaskManager",
            Self::MapReduce | Self::Tez => "task",
            Self::Generic => "container",
        }
    }

    /// The file in which an installation overrides the framework's defaults.
    pub(crate) fn defaults_file(self) -> Option<&'static str> {
        match self {
            Self::Spark => Some("spark-defaults.conf"),
            Self::MapReduce => Some("mapred-site.xml"),
            Self::Tez => Some("tez-site.xml or hive-site.xml"),
            // Flink's own notes name each value that they assume.
            Self::Flink | Self::Generic => None,
        }
    }

    pub(crate) fn client(self) -> &'static dyn FrameworkClient {
        match self {
            Self::Spark => &spark::SparkClient,
            Self::Flink => &flink::FlinkClient,
            Self::MapReduce => &hadoop::MapReduceClient,
            Self::Tez => &hadoop::TezClient,
            Self::Generic => &generic::GenericClient,
        }
    }
}

impl ResourceDemand {
    /// The ApplicationMaster's request, then each group's.
    pub fn iter_requests(&self) -> impl Iterator<Item = &ContainerRequest> {
        self.am
            .iter()
            .chain(&self.groups)
            .map(|group| &group.request)
    }

    /// The number of containers, excluding the ApplicationMaster.
    pub fn count_containers(&self) -> usize {
        self.groups
            .iter()
            .map(|group| group.request.count as usize)
            .fold(0, usize::saturating_add)
    }

    /// The container term of the group at `index`, with its number if another group has the same
    /// term.
    pub(crate) fn describe_group(&self, index: usize) -> String {
        let container_term = self.groups[index].container_term;
        let has_same_term = |group: &&ContainerGroup| group.container_term == container_term;
        if self.groups.iter().filter(has_same_term).count() > 1 {
            format!("size-{} {container_term}", index + 1)
        } else {
            container_term.into()
        }
    }

    pub(crate) fn get_group(&self, role: ContainerRole) -> Option<&ContainerGroup> {
        match role {
            ContainerRole::Am => self.am.as_ref(),
            ContainerRole::Group(index) => self.groups.get(index),
        }
    }
}

impl ClusterView<'_> {
    /// Checks the maximum allocation and the label of `request`, as the ResourceManager does in
    /// `queue`.
    fn validate_request(self, request: &ContainerRequest, subject: &str) -> Result<(), Rejection> {
        request.validate_request(self.configuration, self.analysis, self.queue, subject)
    }

    fn check_maximum_allocation(
        self,
        request: &ContainerRequest,
        subject: &str,
    ) -> Result<(), Rejection> {
        request.check_maximum_allocation(self.configuration, self.analysis, self.queue, subject)
    }

    /// Compares `memory_mb` with the cluster's maximum allocation, whatever the queue allows.
    fn check_cluster_memory(self, memory_mb: i64, subject: &str) -> Result<(), Rejection> {
        let request = ContainerRequest::new(1, memory_mb, 0);
        request.validate_request(self.configuration, self.analysis, None, subject)
    }
}

impl AmFailure {
    fn new_fatal(rejection: Rejection) -> Self {
        Self {
            rejection,
            exits: true,
        }
    }

    fn new_nonfatal(rejection: Rejection) -> Self {
        Self {
            rejection,
            exits: false,
        }
    }
}

impl ContainerGroup {
    fn new(container_term: &'static str, request: ContainerRequest) -> Self {
        Self {
            request,
            container_term,
            memory_terms: String::new(),
        }
    }
}

/// Empty `text` removes `key`.
fn set_property(properties: &mut PropertyMap, key: &str, text: &str) {
    if text.is_empty() {
        properties.remove(key);
    } else {
        properties.insert(key.into(), text.into());
    }
}
