//! How a command ends: its exit status, or the error that stopped it. Knows nothing of printing.

use std::io;

use headroom_core::{Error, ErrorKind};

pub type CommandResult = Result<ExitStatus, CliError>;

/// The values are part of the released interface.
#[derive(Clone, Copy)]
pub enum ExitStatus {
    Success = 0,
    /// Hadoop rejects the files or the refresh, or a check that the user requested fails.
    Rejected = 1,
    InvalidInput = 2,
}

pub enum CliError {
    Input(Error),
    /// Standard output cannot be written.
    Output(io::Error),
}

impl ExitStatus {
    pub fn from_success(is_success: bool) -> Self {
        if is_success {
            Self::Success
        } else {
            Self::Rejected
        }
    }
}

impl From<&Error> for ExitStatus {
    fn from(error: &Error) -> Self {
        match error.kind() {
            ErrorKind::RejectedByHadoop(_) => Self::Rejected,
            _ => Self::InvalidInput,
        }
    }
}

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        Self::Input(error)
    }
}

impl From<io::Error> for CliError {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}
