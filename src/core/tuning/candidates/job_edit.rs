//! A change to the settings of the job that a fix is for. Knows nothing of queues or limits.

use crate::scheduler::client::ContainerRole;
use crate::scheduler::workload::Job;
use crate::{Error, Result};

pub(crate) enum JobEdit {
    SetQueue(String),
    /// Sets each of the framework settings in `keys` to `value`.
    SetSettings {
        keys: Vec<String>,
        value: String,
    },
    /// Makes each of `roles` request at most `memory_mb`.
    Resize {
        roles: Vec<ContainerRole>,
        memory_mb: i64,
    },
}

impl JobEdit {
    pub(crate) fn apply_to_job(&self, job: &mut Job) -> Result<()> {
        match self {
            Self::SetQueue(path) => job.submission.queue = path.clone(),
            Self::SetSettings { keys, value } => {
                for key in keys {
                    job.sizing = job.sizing.with_setting(key, value)?;
                }
            }
            Self::Resize { roles, memory_mb } => {
                for &role in roles {
                    let Some(resized) = job.sizing.resize_memory(role, *memory_mb) else {
                        return Err(Error::rejected_command(format!(
                            "no memory setting gives a container of {memory_mb} MB"
                        )));
                    };
                    job.sizing = resized.sizing;
                }
            }
        }
        Ok(())
    }
}
