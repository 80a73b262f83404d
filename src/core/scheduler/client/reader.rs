//! Typed access to a framework's settings, with errors that name the key and the value.
//!
//! Knows nothing of any framework's keys.

use crate::config::PropertyMap;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct SettingsReader<'a>(pub &'a PropertyMap);

impl<'a> SettingsReader<'a> {
    pub(crate) fn properties(self) -> &'a PropertyMap {
        self.0
    }

    pub(crate) fn keys(self) -> impl Iterator<Item = &'a str> {
        self.properties().keys().map(String::as_str)
    }

    pub(crate) fn has_key(self, key: &str) -> bool {
        self.properties().contains_key(key)
    }

    /// The deprecated name of `key`, if only that is set. Each of `deprecated_keys` is a current
    /// key and its deprecated name.
    pub(crate) fn find_deprecated_key(
        self,
        key: &str,
        deprecated_keys: &[(&'static str, &'static str)],
    ) -> Option<&'static str> {
        for &(current, deprecated) in deprecated_keys {
            if current == key && !self.has_key(key) && self.has_key(deprecated) {
                return Some(deprecated);
            }
        }
        None
    }

    /// The trimmed value of `key`.
    pub(crate) fn get_trimmed_value(self, key: &str) -> Option<&'a str> {
        self.get_raw_value(key).map(str::trim)
    }

    pub(crate) fn get_raw_value(self, key: &str) -> Option<&'a str> {
        self.properties().get(key).map(String::as_str)
    }

    pub(crate) fn is_enabled(self, key: &str) -> bool {
        self.get_trimmed_value(key)
            .is_some_and(|text| text.eq_ignore_ascii_case("true"))
    }

    /// `expected` completes the sentence "must be …".
    pub(crate) fn parse_value<T>(
        self,
        key: &str,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(text) = self.get_trimmed_value(key) else {
            return Ok(None);
        };
        match parse(text) {
            Some(value) => Ok(Some(value)),
            None => Err(Error::invalid_setting(key, &text, expected)),
        }
    }

    pub(crate) fn read_count(self, key: &str) -> Result<Option<u32>> {
        self.parse_value(key, "a whole number", |text| text.parse().ok())
    }
}
