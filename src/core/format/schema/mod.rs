//! Every released JSON shape: the output of the commands, cluster.json, jobs.json, and the stored
//! formats.
//!
//! The types are plain data. Each field and variant declares its external name, so that no rename
//! in Rust changes JSON. A `Report` is only serialized, and a `Record` is also deserialized. Both
//! borrow what they serialize.
//!
//! Knows nothing of rollouts, fix searches or sessions, which convert their own types.

mod cluster_file;
mod draft;
mod fair;
mod jobs_file;
mod one_or_many;
mod plan;
mod problems;
mod rollout;
mod show;
mod simulate;
mod stored_files;
mod submit;

pub(crate) use draft::{
    BaselineRecord, ConfigurationStoreRecord, DraftMetadataRecord, DraftRecord, LiveSourceRecord,
    MergeBaseRecord, OverridesRecord, RolloutBasesRecord, WorkloadsRecord, decode_edits,
    encode_edits,
};
pub use fair::FairReport;
pub use plan::{PropertyChangeRecord, StepReport};
pub(crate) use plan::{StepFileReport, StepKindReport};
pub use problems::{ProblemReport, StartupReport, build_problem_reports};
pub(crate) use rollout::{
    ConflictResolutionRecord, MergeChoiceRecord, MutationRecord, ResolutionsRecord, RolloutHeader,
    RolloutRecord, RolloutStepRecord, TemporaryValueRecord, UnversionedRolloutRecord,
    VersionedRolloutRecord,
};
pub use show::{CapacityReport, ShowReport};
pub(crate) use simulate::{JobCostReport, JobResultReport, PropertyEditReport};
pub use simulate::{JobFixReport, QueueAccessReport};
pub(crate) use stored_files::StoredFileRecord;
pub use submit::SubmittedJobsReport;

type StringMap<'a> = std::borrow::Cow<'a, std::collections::BTreeMap<String, String>>;

/// The default number of nodes in a group, and of containers in a request.
fn default_count() -> u32 {
    1
}
