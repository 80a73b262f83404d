//! The jobs to simulate and the placement tests.
//!
//! Knows nothing of the cluster, or of the JSON format in which `jobs.json` stores them.

mod request;
mod validation;

pub use request::ContainerRequest;
pub(crate) use request::MAX_AMOUNT;

use super::admission::Submission;
use super::client::{
    Framework, JobSizing, ResourceDemand, build_request_properties as to_generic_properties,
};
use super::command_line::{ParsedCommands, UnusedTokens};
use super::localization::LocalResource;
use crate::Result;
use crate::base::input_limits;
use crate::config::PropertyMap;

pub const JOBS_FILE: &str = "jobs.json";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workload {
    /// In submission order.
    pub jobs: Vec<Job>,
    pub tests: Vec<PlacementTest>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlacementTest {
    pub submission: Submission,
    /// The recorded result: a queue path, or `rejected`.
    pub expected: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub submission: Submission,
    pub sizing: JobSizing,
    pub files: Vec<LocalResource>,
    /// The requests in `jobs.json` differ from those that the settings produce.
    pub(crate) has_stale_requests: bool,
}

impl Workload {
    /// Appends a job for each submit command in the shell `text`. `submitter` runs each command
    /// that names no user.
    pub fn add_jobs_from_commands(
        &mut self,
        text: &str,
        submitter: &Submission,
    ) -> Result<UnusedTokens> {
        let parsed = ParsedCommands::parse(text, &submitter.user)?;
        for mut job in parsed.jobs {
            job.submission.groups = self.find_user_groups(&job.submission.user, submitter);
            self.jobs.push(job);
        }
        Ok(parsed.unused_tokens)
    }

    pub(crate) fn check_input_limits(&self) -> Result<()> {
        input_limits::JOBS.check_count(self.jobs.len())?;
        input_limits::PLACEMENT_TESTS.check_count(self.tests.len())?;
        let mut file_count = 0;
        let mut container_count: usize = 0;
        for job in &self.jobs {
            input_limits::JOB_FILES.check_count(job.files.len())?;
            file_count += job.files.len();
            container_count = container_count.saturating_add(job.demand().count_containers());
        }
        input_limits::ALL_JOB_FILES.check_count(file_count)?;
        input_limits::CONTAINERS.check_count(container_count)
    }

    /// The first non-empty group list for `user` in `submitter`, the jobs or the placement tests.
    fn find_user_groups(&self, user: &str, submitter: &Submission) -> Vec<String> {
        let job_submissions = self.jobs.iter().map(|job| &job.submission);
        let test_submissions = self.tests.iter().map(|test| &test.submission);
        std::iter::once(submitter)
            .chain(job_submissions)
            .chain(test_submissions)
            .find(|submission| submission.user == user && !submission.groups.is_empty())
            .map_or_default(|submission| submission.groups.clone())
    }
}

impl Job {
    /// A job with the example settings of `framework`.
    pub fn new(framework: Framework, submission: Submission) -> Result<Self> {
        Ok(Self {
            submission,
            sizing: JobSizing::create_example(framework)?,
            files: Vec::new(),
            has_stale_requests: false,
        })
    }

    /// A job as `jobs.json` states it. Without framework `settings`, `am` and `containers` define a
    /// generic job.
    pub(crate) fn from_declared_requests(
        mut submission: Submission,
        settings: Option<(Framework, PropertyMap)>,
        am: Option<ContainerRequest>,
        containers: &[ContainerRequest],
        files: Vec<LocalResource>,
    ) -> Result<Self> {
        let (framework, mut properties) = settings.unwrap_or_else(|| {
            let properties = to_generic_properties(am.as_ref(), containers.iter());
            (Framework::Generic, properties)
        });
        if submission.queue.is_empty()
            && let Some(queue_key) = framework.client().queue_key()
        {
            submission.queue = properties.remove(queue_key).unwrap_or_default();
        }
        let sizing = JobSizing::new(framework, properties)?;
        let has_stale_requests = framework != Framework::Generic
            && !matches_declared_requests(sizing.demand(), am.as_ref(), containers);
        Ok(Self {
            submission,
            sizing,
            files,
            has_stale_requests,
        })
    }

    /// The application name, or else a title with the job's number. `index` counts from 0.
    pub fn format_title(&self, index: usize) -> String {
        if self.submission.name.is_empty() {
            format!("job {}", index + 1)
        } else {
            self.submission.name.clone()
        }
    }

    pub fn demand(&self) -> &ResourceDemand {
        self.sizing.demand()
    }
}

/// Whether `demand` agrees with `am` and `containers`. A request that is not stated is not
/// compared.
fn matches_declared_requests(
    demand: &ResourceDemand,
    am: Option<&ContainerRequest>,
    containers: &[ContainerRequest],
) -> bool {
    let matches_am = match (am, &demand.am) {
        (None, _) => true,
        (Some(_), None) => false,
        (Some(stated), Some(group)) => has_same_amounts(&group.request, stated),
    };
    let mut pairs = demand.groups.iter().zip(containers);
    matches_am && pairs.all(|(group, stated)| has_same_amounts(&group.request, stated))
}

/// Ignores units, which version 1 of `jobs.json` does not store.
fn has_same_amounts(left: &ContainerRequest, right: &ContainerRequest) -> bool {
    left.count == right.count && left.label == right.label && left.resources == right.resources
}
