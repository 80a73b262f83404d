//! Typed access to the memory settings of one Flink process, with their deprecated keys.
//!
//! Knows nothing of how the sizes add up.

use super::process::{DEPRECATED_KEYS, FLINK_SIZE, FlinkProcess, PROCESS_SIZE};
use super::settings::{ByteCount, read_size};
use crate::Result;
use crate::base::display::format_integer;
use crate::base::java;
use crate::scheduler::client::reader::SettingsReader;

pub(crate) const MB: ByteCount = 1 << 20;

#[derive(Clone, Copy)]
pub(crate) struct MemoryOptions<'a> {
    pub(crate) settings: SettingsReader<'a>,
    pub(crate) process: FlinkProcess,
}

impl MemoryOptions<'_> {
    /// Whether the size follows from the Flink size or from the components.
    pub(crate) fn is_process_size_derived(self) -> bool {
        self.is_set(FLINK_SIZE) || self.has_required_components()
    }

    pub(crate) fn has_process_size(self) -> bool {
        self.is_set(PROCESS_SIZE)
    }

    /// The key of the setting that the container's size follows.
    pub(crate) fn resolve_effective_size_key(self) -> String {
        self.resolve_key(self.select_effective_size_option())
    }

    /// The value of [`Self::resolve_effective_size_key`], which serves as the size of a process that
    /// Flink rejects.
    pub(crate) fn read_nominal_size_mb(self) -> i64 {
        match self.read_size(self.select_effective_size_option()) {
            Ok(Some(size)) => convert_to_megabytes(size),
            _ => self.process.default_size_mb(),
        }
    }

    pub(crate) fn resolve_process_size_key(self) -> String {
        self.resolve_key(PROCESS_SIZE)
    }

    /// Flink reads a float and widens it, so 0.1 is 0.10000000149.
    pub(crate) fn read_fraction(self, component: &str, default: f32) -> Result<f64> {
        let parse_fraction =
            |text: &str| java::parse_float(text).filter(|fraction| (0.0..1.0).contains(fraction));
        let key = self.resolve_key(component);
        let expected = "at least 0 and less than 1";
        let fraction = self.settings.parse_value(&key, expected, parse_fraction)?;
        Ok(fraction.unwrap_or(default).into())
    }

    pub(crate) fn read_size(self, component: &str) -> Result<Option<ByteCount>> {
        read_size(self.settings, &self.resolve_key(component))
    }

    pub(crate) fn read_size_or_default(
        self,
        component: &str,
        default_mb: i64,
    ) -> Result<ByteCount> {
        let size = self.read_size(component)?;
        Ok(size.unwrap_or(ByteCount::from(default_mb) * MB))
    }

    pub(crate) fn has_required_components(self) -> bool {
        self.process
            .required_components()
            .iter()
            .all(|component| self.is_set(component))
    }

    pub(crate) fn is_set(self, component: &str) -> bool {
        self.settings.has_key(&self.resolve_key(component))
    }

    pub(crate) fn describe_size_option(self, component: &str, size: ByteCount) -> String {
        let key = self.resolve_key(component);
        let has_no_unit = self
            .settings
            .get_trimmed_value(&key)
            .is_some_and(|text| text.bytes().all(|byte| byte.is_ascii_digit()));
        let hint = if has_no_unit && size < MB {
            ", as it has no unit"
        } else {
            ""
        };
        format!("{key} ({}{hint})", format_size(size))
    }

    fn select_effective_size_option(self) -> &'static str {
        if self.is_set(FLINK_SIZE) {
            FLINK_SIZE
        } else if self.has_required_components() {
            self.process.required_components()[0]
        } else {
            PROCESS_SIZE
        }
    }

    /// The key of `component`, or its deprecated key if only that is set.
    fn resolve_key(self, component: &str) -> String {
        let key = format!("{}{component}", self.process.key_prefix());
        match self.settings.find_deprecated_key(&key, &DEPRECATED_KEYS) {
            Some(deprecated) => deprecated.into(),
            None => key,
        }
    }
}

pub(crate) fn convert_to_megabytes(size: ByteCount) -> i64 {
    (size / MB) as i64
}

pub(crate) fn format_size(size: ByteCount) -> String {
    if size < MB {
        format!("{} bytes", format_integer(size as i64))
    } else {
        format!("{} MB", format_integer(convert_to_megabytes(size)))
    }
}
