//! Why input cannot be used or an operation cannot be executed.
//!
//! A Capacity Scheduler configuration that Hadoop would reject is not an error: it opens, with
//! diagnostics. Callers match on [`ErrorKind`], never on the message. Knows nothing of diagnostics
//! or exit statuses.

use std::fmt;

use super::display::format_integer;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An [`ErrorKind`] and its location. Boxed, so that it adds only a pointer to a `Result`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<ErrorDetails>);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ErrorKind {
    /// `actual` is a lower bound, because readers stop counting at the limit.
    #[error(
        "a count of at least {} exceeds the limit of {} {subject}",
        format_integer(*.actual as i64),
        format_integer(*.maximum as i64)
    )]
    LimitExceeded {
        subject: &'static str,
        actual: usize,
        maximum: usize,
    },
    #[error("this is not well-formed XML: {0}")]
    InvalidXml(String),
    #[error("the JSON cannot be read: {0}")]
    InvalidJson(String),
    /// Well-formed JSON that does not match its schema at `path`, such as `nodes[2].count`.
    #[error("{path}: {cause}")]
    InvalidJsonField { path: String, cause: String },
    #[error("{0}")]
    InvalidEncoding(String),
    /// A file, or a set of files, in a supported format but with unusable content.
    #[error("{0}")]
    InvalidInput(String),
    /// A format or a feature that Headroom does not read or write.
    #[error("{0}")]
    UnsupportedInput(String),
    /// A file that Headroom can parse and that Hadoop rejects.
    #[error("{0}")]
    RejectedByHadoop(String),
    /// The result of `operation` depends on variables, classes or files that were not supplied.
    #[error("{operation} depends on {unknowns}. Supply that first")]
    UnknownInput {
        operation: &'static str,
        unknowns: String,
    },
    #[error("there is no queue {path}")]
    QueueNotFound { path: String },
    /// The value of a form field or of a command-line argument.
    #[error("{0}")]
    InvalidValue(String),
    #[error("{key} is {value}, and must be {expected}")]
    InvalidSetting {
        key: String,
        value: String,
        expected: String,
    },
    #[error("{option} needs a value")]
    MissingOptionValue { option: String },
    #[error("{key} must end in .amount")]
    MissingAmountSuffix { key: String },
    /// Job settings or a submit command line that give no YARN application.
    #[error("{0}")]
    InvalidJob(String),
    #[error("the capacity of root is always 100%")]
    FixedRootCapacity,
    /// An edit or a rollout that is not possible in the current state.
    #[error("{0}")]
    RejectedCommand(String),
    /// A ResourceManager responded with an error, or with an unusable body.
    #[error("{0}")]
    ResourceManager(String),
    /// A browser does not distinguish a blocked request from a network failure.
    #[error("no response: the ResourceManager is unreachable, or the browser blocked the request")]
    NoResponse,
    #[error("the request was cancelled")]
    Cancelled,
    /// A stored draft or rollout cannot be read.
    #[error("{0}")]
    StoredData(String),
    #[error("the browser no longer has the files of this draft")]
    MissingDraftFiles,
    /// A failure of the file system or of a browser API.
    #[error("{0}")]
    Io(String),
}

/// The known parts of the location of an error. `line` and `column` start at 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ErrorLocation {
    pub(crate) file: Option<String>,
    pub(crate) line: Option<usize>,
    pub(crate) column: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct ErrorDetails {
    kind: ErrorKind,
    location: ErrorLocation,
}

impl Error {
    pub fn new(kind: ErrorKind) -> Self {
        let location = ErrorLocation::default();
        Self(Box::new(ErrorDetails { kind, location }))
    }

    pub(crate) fn invalid_encoding(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidEncoding(message.into()))
    }

    pub fn invalid_input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidInput(message.into()))
    }

    pub(crate) fn unsupported_input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::UnsupportedInput(message.into()))
    }

    pub fn invalid_value(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidValue(message.into()))
    }

    pub(crate) fn invalid_job(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidJob(message.into()))
    }

    pub(crate) fn rejected_command(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::RejectedCommand(message.into()))
    }

    pub fn resource_manager(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::ResourceManager(message.into()))
    }

    pub fn stored_data(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::StoredData(message.into()))
    }

    pub fn io(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Io(message.into()))
    }

    pub fn queue_not_found(path: &str) -> Self {
        Self::new(ErrorKind::QueueNotFound { path: path.into() })
    }

    /// A `value` that is text is quoted, and a number is not.
    pub(crate) fn invalid_setting(key: &str, value: &dyn fmt::Debug, expected: &str) -> Self {
        Self::new(ErrorKind::InvalidSetting {
            key: key.into(),
            value: format!("{value:?}"),
            expected: expected.into(),
        })
    }

    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    pub(crate) fn location(&self) -> &ErrorLocation {
        &self.0.location
    }

    /// The message without the location.
    pub fn to_message(&self) -> String {
        self.kind().to_string()
    }

    /// The location and the message as a sentence. A leading path, key or file keeps its case.
    pub fn to_sentence(&self) -> String {
        let mut text = self.to_string();
        if !text.ends_with(['.', '?']) {
            text.push('.');
        }
        let first_word = text.split(' ').next().unwrap_or_default();
        if first_word != "root" && first_word.bytes().all(|byte| byte.is_ascii_lowercase()) {
            text[..1].make_ascii_uppercase();
        }
        text
    }

    /// Replaces the kind and keeps the location.
    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Sets the file, unless the error has one.
    pub fn with_file(mut self, name: &str) -> Self {
        self.0.location.file.get_or_insert_with(|| name.into());
        self
    }

    pub(crate) fn without_file(mut self) -> Self {
        self.0.location.file = None;
        self
    }

    pub(crate) fn with_position(mut self, line: usize, column: usize) -> Self {
        self.0.location.line = Some(line);
        self.0.location.column = Some(column);
        self
    }

    /// Sets the position to the end of `preceding_text`, which is a prefix of the file.
    pub(crate) fn with_position_after(self, preceding_text: &str) -> Self {
        let line = preceding_text.matches('\n').count() + 1;
        let last_line = preceding_text.rsplit('\n').next().unwrap_or_default();
        self.with_position(line, last_line.chars().count() + 1)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let location = self.location();
        if let Some(file) = &location.file {
            formatter.write_str(file)?;
            if let Some(line) = location.line {
                write!(formatter, ", line {line}")?;
            }
            if let Some(column) = location.column {
                write!(formatter, ", column {column}")?;
            }
            formatter.write_str(": ")?;
        }
        self.kind().fmt(formatter)
    }
}

impl std::error::Error for Error {}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::new(ErrorKind::InvalidJson(describe_json_error(&error)))
            .with_position(error.line(), error.column().max(1))
    }
}

/// The message of `error` without its position, in terms of JSON instead of Rust types.
pub(super) fn describe_json_error(error: &serde_json::Error) -> String {
    const REPLACEMENTS: [(&str, &str); 5] = [
        ("expected u32", "expected a non-negative integer"),
        ("expected i64", "expected an integer"),
        ("expected struct ", "expected an object for a "),
        (
            "key must be a string",
            "expected a key in double quotes; JSON allows no comments or trailing commas",
        ),
        (
            "expected value",
            "expected a value; JSON allows no comments or trailing commas",
        ),
    ];
    let mut message = error.to_string();
    if let Some(position_start) = message.rfind(" at line ") {
        message.truncate(position_start);
    }
    for (serde_text, replacement) in REPLACEMENTS {
        message = message.replace(serde_text, replacement);
    }
    message
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn result_is_pointer_sized() {
        assert_eq!(size_of::<Result<()>>(), size_of::<usize>());
    }

    #[test]
    fn display_prefixes_innermost_file_and_position() {
        let error = Error::queue_not_found("root.a")
            .with_position_after("<a>\n  ")
            .with_file("inner.xml")
            .with_file("outer.xml");
        assert_eq!(
            error.to_string(),
            "inner.xml, line 2, column 3: there is no queue root.a"
        );
    }
}
