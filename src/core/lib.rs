//! The core of Headroom: reads YARN's scheduler files, computes what the ResourceManager would, and
//! edits the files without loss.
//!
//! Start at [`session::Session`]. The modules are layers, and each imports only those declared
//! before it. None has I/O, a clock or a browser type.
#![warn(unreachable_pub)]

pub mod base;

pub mod resource;

pub mod config;

pub mod model;

pub mod scheduler;

pub mod edit;

pub mod lint;

pub mod format;

pub mod rollout;

pub mod tuning;

pub mod session;

pub use base::error::{Error, ErrorKind, ErrorLocation, Result};
pub use base::hadoop_version::HadoopVersion;
pub use base::queue_path::{QueuePath, QueuePathExt};
pub use base::version_match::VersionMatch;
