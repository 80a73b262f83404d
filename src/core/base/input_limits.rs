//! Limits on the size of input, which bound time and memory. Knows nothing of how input is read.

use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy)]
pub struct InputLimit {
    pub maximum: usize,
    /// What is counted, as a plural noun phrase.
    subject: &'static str,
}

pub const FILE_BYTES: InputLimit = InputLimit {
    maximum: 64 << 20,
    subject: "bytes in a file (64 MB)",
};
pub(crate) const XML_DEPTH: InputLimit = InputLimit {
    maximum: 100,
    subject: "levels of XML elements",
};
pub(crate) const XML_NODES: InputLimit = InputLimit {
    maximum: 8_000_000,
    subject: "XML nodes, nested at most 100 deep",
};
pub(crate) const XML_ATTRIBUTES: InputLimit = InputLimit {
    maximum: 100,
    subject: "attributes of an XML element",
};
pub(crate) const XML_NAMESPACES: InputLimit = InputLimit {
    maximum: 1_000_000,
    subject: "XML namespace bindings",
};
pub(crate) const JSON_CONTAINERS: InputLimit = InputLimit {
    maximum: 4_000_000,
    subject: "JSON objects and arrays",
};
pub(crate) const PROPERTIES: InputLimit = InputLimit {
    maximum: 1_000_000,
    subject: "properties in a file",
};
pub(crate) const EXPANSION_BYTES: InputLimit = InputLimit {
    maximum: 32 << 20,
    subject: "bytes that entities or variables can expand to (32 MB)",
};
pub(crate) const QUEUES: InputLimit = InputLimit {
    maximum: 100_000,
    subject: "queues",
};
pub(crate) const QUEUE_DEPTH: InputLimit = InputLimit {
    maximum: 100,
    subject: "levels of queues",
};
pub(crate) const NODES: InputLimit = InputLimit {
    maximum: 1_000_000,
    subject: "nodes",
};
pub(crate) const NODE_GROUPS: InputLimit = InputLimit {
    maximum: 100_000,
    subject: "node groups",
};
pub(crate) const LABELS: InputLimit = InputLimit {
    maximum: 256,
    subject: "labels",
};
pub(crate) const RESOURCE_TYPES: InputLimit = InputLimit {
    maximum: 64,
    subject: "resource types",
};
pub(crate) const JOBS: InputLimit = InputLimit {
    maximum: 1_000,
    subject: "jobs",
};
pub(crate) const PLACEMENT_TESTS: InputLimit = InputLimit {
    maximum: 200,
    subject: "placement tests",
};
pub(crate) const CONTAINERS: InputLimit = InputLimit {
    maximum: 1_000_000,
    subject: "containers",
};
pub(crate) const CONTAINER_GROUPS: InputLimit = InputLimit {
    maximum: 100,
    subject: "container sizes in a job",
};
pub(crate) const COMMAND_BYTES: InputLimit = InputLimit {
    maximum: 1 << 20,
    subject: "bytes in a command line (1 MB)",
};
pub(crate) const JOB_FILES: InputLimit = InputLimit {
    maximum: 1_000,
    subject: "files in a job",
};
pub(crate) const ALL_JOB_FILES: InputLimit = InputLimit {
    maximum: 20_000,
    subject: "files in all jobs",
};
pub const INCLUDES: InputLimit = InputLimit {
    maximum: 1_000,
    subject: "includes",
};
/// Keeps the effective resources of the draft and of the opened file under 1 GB in total.
pub(crate) const EFFECTIVE_RESOURCE_VALUES: InputLimit = InputLimit {
    maximum: 10_000_000,
    subject: "queues × partitions × resource types",
};

impl InputLimit {
    pub fn check_count(self, count: usize) -> Result<()> {
        if count > self.maximum {
            return Err(self.build_error(count));
        }
        Ok(())
    }

    /// For a reader that stops at the limit without reporting a count.
    pub(crate) fn to_error(self) -> Error {
        self.build_error(self.maximum + 1)
    }

    fn build_error(self, actual: usize) -> Error {
        Error::new(ErrorKind::LimitExceeded {
            subject: self.subject,
            actual,
            maximum: self.maximum,
        })
    }
}
