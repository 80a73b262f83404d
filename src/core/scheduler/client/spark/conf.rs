//! Typed access to settings, in the syntax of Spark's `ConfigBuilder` and `JavaUtils`.
//!
//! Knows nothing of the settings' default values.

use super::keys;
use crate::base::java;
use crate::scheduler::client::reader::SettingsReader;
use crate::{Error, Result};

pub(crate) const MEBIBYTE: i64 = 1 << 20;
pub(crate) const SECOND_MS: i64 = 1000;

#[derive(Clone, Copy)]
pub(crate) struct SparkConf<'a> {
    settings: SettingsReader<'a>,
    is_strict: bool,
}

impl<'a> SparkConf<'a> {
    /// Accepts only what Spark accepts.
    pub(crate) fn new_strict(settings: SettingsReader<'a>) -> Self {
        Self {
            settings,
            is_strict: true,
        }
    }

    /// Also accepts a space before a unit, an unsigned 32-bit integer and an infinite number, and
    /// replaces an invalid boolean with its default. Such a job still has a size to show beside its
    /// rejection.
    pub(crate) fn new_lenient(settings: SettingsReader<'a>) -> Self {
        Self {
            settings,
            is_strict: false,
        }
    }

    pub(crate) fn is_strict(self) -> bool {
        self.is_strict
    }

    /// The value, not trimmed.
    pub(crate) fn get_raw_value(self, key: &str) -> Option<&'a str> {
        self.settings.get_raw_value(self.resolve_key(key))
    }

    /// The rest of each key that starts with `prefix`.
    pub(crate) fn list_key_suffixes(self, prefix: &str) -> impl Iterator<Item = &'a str> {
        self.settings
            .keys()
            .filter_map(move |key| key.strip_prefix(prefix))
    }

    pub(crate) fn is_cluster_mode(self) -> bool {
        self.settings.get_trimmed_value(keys::DEPLOY_MODE) == Some("cluster")
    }

    pub(crate) fn read_boolean(self, key: &str, default: bool) -> Result<bool> {
        match self.parse_value(key, "true or false", java::parse_boolean) {
            Err(_) if !self.is_strict => Ok(default),
            result => Ok(result?.unwrap_or(default)),
        }
    }

    pub(crate) fn read_integer(self, key: &str) -> Result<Option<i32>> {
        self.parse_value(key, "a whole number", |text| match text.parse() {
            Err(_) if !self.is_strict && text.parse::<u32>().is_ok() => Some(i32::MAX),
            result => result.ok(),
        })
    }

    pub(crate) fn read_number(self, key: &str) -> Result<Option<f64>> {
        self.parse_value(key, "a number", |text| {
            java::parse_double(text).filter(|number| number.is_finite() || !self.is_strict)
        })
    }

    /// A value without a unit is a multiple of `default_unit_bytes`.
    pub(crate) fn read_bytes(self, key: &str, default_unit_bytes: i64) -> Result<Option<i64>> {
        self.parse_value(key, "a whole number and a unit, as in 512m or 4g", |text| {
            let (number, suffix) = split_number_and_unit(text)?;
            let suffix = if self.is_strict {
                suffix.as_str()
            } else {
                suffix.trim()
            };
            let unit_bytes = match suffix {
                "" => default_unit_bytes,
                _ => parse_size_unit(suffix)?,
            };
            number.checked_mul(unit_bytes)
        })
    }

    pub(crate) fn read_mebibytes(self, key: &str) -> Result<Option<i64>> {
        let bytes = self.read_bytes(key, MEBIBYTE)?;
        Ok(bytes.map(|bytes| bytes / MEBIBYTE))
    }

    /// Truncated to a multiple of `unit_ms`, which is also the unit of a value that states none.
    pub(crate) fn read_milliseconds(self, key: &str, unit_ms: i64) -> Result<Option<i64>> {
        let expected = "a whole number and a unit, as in 500ms or 60s";
        self.parse_value(key, expected, |text| parse_milliseconds(text, unit_ms))
    }

    /// Fails unless `is_valid`. `expected` completes the sentence "must be …".
    pub(crate) fn require_valid_value(
        self,
        key: &str,
        is_valid: bool,
        expected: &str,
    ) -> Result<()> {
        if is_valid {
            return Ok(());
        }
        Err(match self.get_raw_value(key) {
            Some(text) => Error::invalid_setting(self.resolve_key(key), &text, expected),
            None => Error::invalid_job(format!("{key} must be set to {expected}")),
        })
    }

    fn parse_value<T>(
        self,
        key: &str,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        self.settings
            .parse_value(self.resolve_key(key), expected, parse)
    }

    /// `key`, or its deprecated name if only that is set.
    fn resolve_key(self, key: &str) -> &str {
        self.settings
            .find_deprecated_key(key, &keys::DEPRECATED_KEYS)
            .unwrap_or(key)
    }
}

/// The bytes in a unit such as `b`, `m`, `mb` or `mib`.
fn parse_size_unit(suffix: &str) -> Option<i64> {
    if suffix == "b" {
        return Some(1);
    }
    let prefix = suffix.strip_suffix("ib").unwrap_or(suffix.trim_suffix('b'));
    let index = ["k", "m", "g", "t", "p"]
        .iter()
        .position(|known| *known == prefix)?;
    Some(1024 << (10 * index))
}

fn parse_milliseconds(text: &str, unit_ms: i64) -> Option<i64> {
    let (number, suffix) = split_number_and_unit(text)?;
    let milliseconds = match suffix.as_str() {
        "" => number.saturating_mul(unit_ms),
        "us" => number / 1000,
        "ms" => number,
        "s" => number.saturating_mul(SECOND_MS),
        "m" | "min" => number.saturating_mul(60 * SECOND_MS),
        "h" => number.saturating_mul(3600 * SECOND_MS),
        "d" => number.saturating_mul(86_400 * SECOND_MS),
        _ => return None,
    };
    Some(milliseconds / unit_ms * unit_ms)
}

/// A leading integer, and the rest in lowercase.
fn split_number_and_unit(text: &str) -> Option<(i64, String)> {
    let suffix = text
        .trim_prefix('-')
        .trim_start_matches(|character: char| character.is_ascii_digit());
    let number = text[..text.len() - suffix.len()].parse().ok()?;
    Some((number, suffix.to_ascii_lowercase()))
}
