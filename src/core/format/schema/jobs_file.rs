//! `jobs.json`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{StringMap, default_count, one_or_many};
use crate::base::input_limits;
use crate::base::json_path::deserialize_json_with_error_path;
use crate::resource::Unit;
use crate::scheduler::admission::Submission;
use crate::scheduler::client::Framework;
use crate::scheduler::localization::{LocalResource, LocalResourceVisibility};
use crate::scheduler::workload::{ContainerRequest, Job, PlacementTest, Workload};

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with jobs or tests")]
pub struct WorkloadRecord<'a> {
    #[serde(rename = "jobs", default)]
    pub(crate) jobs: Vec<ValidatedJob<'a>>,
    #[serde(rename = "tests", default, skip_serializing_if = "<[_]>::is_empty")]
    pub(crate) tests: Vec<PlacementTestRecord<'a>>,
}

/// A [`JobRecord`] that is validated during parsing, so that an error has the job's position.
pub(crate) struct ValidatedJob<'a>(Cow<'a, Job>);

/// `am` and `containers` are always written, so that a reader needs no knowledge of frameworks.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a job object")]
pub struct JobRecord<'a> {
    #[serde(rename = "user")]
    pub(crate) user: Cow<'a, str>,
    #[serde(rename = "groups", default, skip_serializing_if = "<[_]>::is_empty")]
    pub(crate) groups: Cow<'a, [String]>,
    #[serde(rename = "queue", default, skip_serializing_if = "str::is_empty")]
    pub(crate) queue: Cow<'a, str>,
    #[serde(rename = "name", default, skip_serializing_if = "str::is_empty")]
    pub(crate) name: Cow<'a, str>,
    #[serde(rename = "priority", skip_serializing_if = "Option::is_none")]
    pub(crate) priority: Option<i32>,
    #[serde(rename = "spark", skip_serializing_if = "Option::is_none")]
    pub(crate) spark: Option<StringMap<'a>>,
    #[serde(rename = "flink", skip_serializing_if = "Option::is_none")]
    pub(crate) flink: Option<StringMap<'a>>,
    #[serde(rename = "mapreduce", skip_serializing_if = "Option::is_none")]
    pub(crate) mapreduce: Option<StringMap<'a>>,
    #[serde(rename = "tez", skip_serializing_if = "Option::is_none")]
    pub(crate) tez: Option<StringMap<'a>>,
    #[serde(rename = "am", skip_serializing_if = "Option::is_none")]
    pub(crate) am: Option<ContainerRequestRecord<'a>>,
    #[serde(rename = "unmanaged", default, skip_serializing_if = "is_default")]
    pub(crate) unmanaged: bool,
    #[serde(
        rename = "containers",
        default,
        skip_serializing_if = "<[_]>::is_empty",
        with = "one_or_many"
    )]
    pub(crate) containers: Vec<ContainerRequestRecord<'a>>,
    #[serde(rename = "files", default, skip_serializing_if = "<[_]>::is_empty")]
    pub(crate) files: Vec<LocalFileRecord<'a>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a container request object")]
pub struct ContainerRequestRecord<'a> {
    #[serde(rename = "count", default = "default_count")]
    pub(crate) count: u32,
    #[serde(rename = "label", skip_serializing_if = "Option::is_none")]
    pub(crate) label: Option<Cow<'a, str>>,
    #[serde(rename = "resources")]
    pub(crate) resources: Cow<'a, BTreeMap<String, i64>>,
    #[serde(rename = "units", default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) units: BTreeMap<String, UnitSymbol>,
}

/// A unit as Hadoop writes it.
pub(crate) struct UnitSymbol(Unit);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a file object")]
pub struct LocalFileRecord<'a> {
    #[serde(rename = "path")]
    pub(crate) path: Cow<'a, str>,
    #[serde(rename = "size", default)]
    pub(crate) size: u64,
    #[serde(rename = "link", default, skip_serializing_if = "str::is_empty")]
    pub(crate) link: Cow<'a, str>,
    #[serde(rename = "visibility", default)]
    pub(crate) visibility: VisibilityRecord,
    #[serde(rename = "archive", default, skip_serializing_if = "is_default")]
    pub(crate) archive: bool,
    #[serde(rename = "timestamp", default, skip_serializing_if = "is_default")]
    pub(crate) timestamp: u64,
    #[serde(
        rename = "notWorldReadable",
        default,
        skip_serializing_if = "is_default"
    )]
    pub(crate) not_world_readable: bool,
    #[serde(rename = "sharedCache", default, skip_serializing_if = "is_default")]
    pub(crate) shared_cache: bool,
    #[serde(
        rename = "onReinitialisation",
        default,
        skip_serializing_if = "is_default"
    )]
    pub(crate) on_reinitialization: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub enum VisibilityRecord {
    #[serde(rename = "public")]
    Public,
    #[serde(rename = "private")]
    Private,
    #[default]
    #[serde(rename = "application")]
    Application,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a placement test object")]
pub struct PlacementTestRecord<'a> {
    #[serde(flatten)]
    pub(crate) submission: SubmissionRecord<'a>,
    #[serde(rename = "expects", skip_serializing_if = "Option::is_none")]
    pub(crate) expected: Option<Cow<'a, str>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a submission object")]
pub struct SubmissionRecord<'a> {
    #[serde(rename = "user")]
    pub(crate) user: Cow<'a, str>,
    #[serde(rename = "groups", default, skip_serializing_if = "<[_]>::is_empty")]
    pub(crate) groups: Cow<'a, [String]>,
    #[serde(rename = "queue", default, skip_serializing_if = "str::is_empty")]
    pub(crate) queue: Cow<'a, str>,
    #[serde(rename = "name", default, skip_serializing_if = "str::is_empty")]
    pub(crate) name: Cow<'a, str>,
    #[serde(rename = "priority", skip_serializing_if = "Option::is_none")]
    pub(crate) priority: Option<i32>,
}

impl Workload {
    pub fn from_json(text: &str) -> crate::Result<Self> {
        let record: WorkloadRecord = deserialize_json_with_error_path(text)?;
        let workload = Self::from(record);
        workload.check_input_limits()?;
        Ok(workload)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&WorkloadRecord::from(self)).unwrap_or_default() + "\n"
    }
}

impl<'a> From<&'a Workload> for WorkloadRecord<'a> {
    fn from(workload: &'a Workload) -> Self {
        Self {
            jobs: workload
                .jobs
                .iter()
                .map(|job| ValidatedJob(Cow::Borrowed(job)))
                .collect(),
            tests: workload.tests.iter().map(Into::into).collect(),
        }
    }
}

impl From<WorkloadRecord<'_>> for Workload {
    fn from(record: WorkloadRecord) -> Self {
        Self {
            jobs: record
                .jobs
                .into_iter()
                .map(|ValidatedJob(job)| job.into_owned())
                .collect(),
            tests: record.tests.into_iter().map(Into::into).collect(),
        }
    }
}

impl Serialize for ValidatedJob<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        JobRecord::from(self.0.as_ref()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for ValidatedJob<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let job = Job::try_from(JobRecord::deserialize(deserializer)?).map_err(D::Error::custom)?;
        Ok(Self(Cow::Owned(job)))
    }
}

impl<'a> JobRecord<'a> {
    fn get_framework_settings_mut(
        &mut self,
        framework: Framework,
    ) -> Option<&mut Option<StringMap<'a>>> {
        match framework {
            Framework::Spark => Some(&mut self.spark),
            Framework::Flink => Some(&mut self.flink),
            Framework::MapReduce => Some(&mut self.mapreduce),
            Framework::Tez => Some(&mut self.tez),
            Framework::Generic => None,
        }
    }
}

impl TryFrom<JobRecord<'_>> for Job {
    type Error = String;

    fn try_from(mut record: JobRecord) -> Result<Self, String> {
        let mut settings = Vec::new();
        for framework in Framework::ALL {
            if let Some(properties) = record
                .get_framework_settings_mut(framework)
                .and_then(Option::take)
            {
                settings.push((framework, properties.into_owned()));
            }
        }
        let JobRecord {
            user,
            groups,
            queue,
            name,
            priority,
            am,
            unmanaged,
            containers,
            files,
            ..
        } = record;
        if let [(first, _), (second, _), ..] = settings[..] {
            return Err(format!(
                "a job has either {} or {} settings, not both",
                first.title(),
                second.title()
            ));
        }
        if am.is_some() && unmanaged {
            return Err("a job has either an \"am\" or is \"unmanaged\", not both".into());
        }
        if am.is_none() && !unmanaged && settings.is_empty() {
            return Err(
                "a job needs an \"am\", or \"spark\", \"flink\", \"mapreduce\" or \"tez\" settings"
                    .into(),
            );
        }
        input_limits::CONTAINER_GROUPS
            .check_count(containers.len())
            .map_err(|error| error.to_message())?;
        if user.is_empty() {
            return Err("a job needs a user".into());
        }
        let submission = SubmissionRecord {
            user,
            groups,
            queue,
            name,
            priority,
        }
        .into();
        let containers: Vec<ContainerRequest> = containers.into_iter().map(Into::into).collect();
        let files = files.into_iter().map(Into::into).collect();
        Self::from_declared_requests(
            submission,
            settings.pop(),
            am.map(Into::into),
            &containers,
            files,
        )
        .map_err(|error| error.to_message())
    }
}

impl<'a> From<&'a Job> for JobRecord<'a> {
    fn from(job: &'a Job) -> Self {
        let SubmissionRecord {
            user,
            groups,
            queue,
            name,
            priority,
        } = (&job.submission).into();
        let demand = job.demand();
        let mut record = Self {
            user,
            groups,
            queue,
            name,
            priority,
            spark: None,
            flink: None,
            mapreduce: None,
            tez: None,
            am: demand.am.as_ref().map(|am| (&am.request).into()),
            unmanaged: demand.am.is_none(),
            containers: demand
                .groups
                .iter()
                .map(|group| (&group.request).into())
                .collect(),
            files: job.files.iter().map(Into::into).collect(),
        };
        if let Some(settings) = record.get_framework_settings_mut(job.sizing.framework()) {
            *settings = Some(Cow::Borrowed(job.sizing.properties()));
        }
        record
    }
}

impl<'a> From<&'a ContainerRequest> for ContainerRequestRecord<'a> {
    fn from(request: &'a ContainerRequest) -> Self {
        Self {
            count: request.count,
            label: request.label.as_deref().map(Cow::Borrowed),
            resources: Cow::Borrowed(&request.resources),
            units: request
                .units
                .iter()
                .map(|(name, &unit)| (name.clone(), UnitSymbol(unit)))
                .collect(),
        }
    }
}

impl From<ContainerRequestRecord<'_>> for ContainerRequest {
    fn from(record: ContainerRequestRecord) -> Self {
        Self {
            count: record.count,
            label: record.label.map(Cow::into_owned),
            resources: record.resources.into_owned(),
            units: record
                .units
                .into_iter()
                .map(|(name, UnitSymbol(unit))| (name, unit))
                .collect(),
        }
    }
}

impl Serialize for UnitSymbol {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.symbol())
    }
}

impl<'de> Deserialize<'de> for UnitSymbol {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let symbol = String::deserialize(deserializer)?;
        Unit::parse(&symbol)
            .map(Self)
            .ok_or_else(|| D::Error::custom(format!("{symbol:?} is not a unit, such as G or Mi")))
    }
}

impl<'a> From<&'a LocalResource> for LocalFileRecord<'a> {
    fn from(file: &'a LocalResource) -> Self {
        Self {
            path: Cow::Borrowed(&file.path),
            size: file.size,
            link: Cow::Borrowed(&file.link),
            visibility: file.visibility.into(),
            archive: file.archive,
            timestamp: file.timestamp,
            not_world_readable: file.not_world_readable,
            shared_cache: file.shared_cache,
            on_reinitialization: file.on_reinitialization,
        }
    }
}

impl From<LocalFileRecord<'_>> for LocalResource {
    fn from(record: LocalFileRecord) -> Self {
        Self {
            path: record.path.into_owned(),
            size: record.size,
            link: record.link.into_owned(),
            visibility: record.visibility.into(),
            archive: record.archive,
            timestamp: record.timestamp,
            not_world_readable: record.not_world_readable,
            shared_cache: record.shared_cache,
            on_reinitialization: record.on_reinitialization,
        }
    }
}

impl From<LocalResourceVisibility> for VisibilityRecord {
    fn from(value: LocalResourceVisibility) -> Self {
        match value {
            LocalResourceVisibility::Public => Self::Public,
            LocalResourceVisibility::Private => Self::Private,
            LocalResourceVisibility::Application => Self::Application,
        }
    }
}

impl From<VisibilityRecord> for LocalResourceVisibility {
    fn from(value: VisibilityRecord) -> Self {
        match value {
            VisibilityRecord::Public => Self::Public,
            VisibilityRecord::Private => Self::Private,
            VisibilityRecord::Application => Self::Application,
        }
    }
}

impl<'a> From<&'a PlacementTest> for PlacementTestRecord<'a> {
    fn from(test: &'a PlacementTest) -> Self {
        Self {
            submission: (&test.submission).into(),
            expected: test.expected.as_deref().map(Cow::Borrowed),
        }
    }
}

impl From<PlacementTestRecord<'_>> for PlacementTest {
    fn from(record: PlacementTestRecord) -> Self {
        Self {
            submission: record.submission.into(),
            expected: record.expected.map(Cow::into_owned),
        }
    }
}

impl<'a> From<&'a Submission> for SubmissionRecord<'a> {
    fn from(submission: &'a Submission) -> Self {
        Self {
            user: Cow::Borrowed(&submission.user),
            groups: Cow::Borrowed(&submission.groups),
            queue: Cow::Borrowed(&submission.queue),
            name: Cow::Borrowed(&submission.name),
            priority: submission.priority,
        }
    }
}

impl From<SubmissionRecord<'_>> for Submission {
    fn from(record: SubmissionRecord) -> Self {
        Self {
            user: record.user.into_owned(),
            groups: record.groups.into_owned(),
            queue: record.queue.into_owned(),
            name: record.name.into_owned(),
            priority: record.priority,
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
