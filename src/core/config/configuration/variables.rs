//! Expands `${name}` in values, as Hadoop's `Configuration.substituteVars` does.
//!
//! A name is looked up in the supplied environment, then in the files, then in Hadoop's defaults.

use std::borrow::Cow;
use std::ops::Range;

use super::ExpandedValue;
use super::defaults::find_default_value;
use super::environment::ProcessEnvironment;
use super::unknown_input::{UnknownInput, UnknownInputKind};
use crate::base::input_limits;

const MAX_SUBSTITUTIONS: usize = 20;

pub(crate) fn expand_variables<'a>(
    raw_value: &'a str,
    environment: &ProcessEnvironment,
    mut lookup: impl FnMut(&str) -> Option<&'a str>,
) -> ExpandedValue<'a> {
    let mut expanded = ExpandedValue {
        text: Cow::Borrowed(raw_value),
        exceeds_max_depth: false,
        unknowns: Vec::new(),
    };
    for _ in 0..MAX_SUBSTITUTIONS {
        let text = &expanded.text;
        let Some(range) = find_first_variable(text) else {
            return expanded;
        };
        let reference = &text[range.clone()];
        let name = &reference["${".len()..reference.len() - 1];
        let variable = EnvironmentReference::parse(name);
        let supplied = match &variable {
            Some(variable) => variable.resolve_value(environment),
            None => environment.system_properties.get(name).map(String::as_str),
        };
        let value = supplied
            .or_else(|| lookup(name))
            .or_else(|| find_default_value(name));
        let is_circular = value.is_some_and(|value| value.contains(reference));
        if let Some(variable) = variable {
            if !environment.is_complete && !environment.variables.contains_key(variable.name) {
                let kind = UnknownInputKind::EnvironmentVariable;
                expanded
                    .unknowns
                    .push(UnknownInput::new(kind, variable.name));
            }
        } else if (value.is_none() && environment.may_define_property(name))
            || (is_circular && supplied.is_none() && !environment.is_complete)
        {
            let kind = UnknownInputKind::SystemProperty;
            expanded.unknowns.push(UnknownInput::new(kind, name));
        }
        // The first unset variable ends the expansion, and a self-reference reverts all of it.
        let Some(value) = value else {
            return expanded;
        };
        if is_circular {
            expanded.text = raw_value.into();
            return expanded;
        }
        if text.len() + value.len() > input_limits::FILE_BYTES.maximum {
            break;
        }
        expanded.text = [&text[..range.start], value, &text[range.end..]]
            .concat()
            .into();
    }
    expanded.text = raw_value.into();
    expanded.exceeds_max_depth = true;
    expanded
}

/// The range of the first innermost `${…}`, including its delimiters.
fn find_first_variable(text: &str) -> Option<Range<usize>> {
    for start in memchr::memchr_iter(b'$', text.as_bytes()) {
        if let Some(name) = text[start..].strip_prefix("${")
            && let Some(length) = name.find(['}', ' ', '$'])
            && length > 0
            && name[length..].starts_with('}')
        {
            return Some(start..start + length + "${}".len());
        }
    }
    None
}

/// `env.NAME`, `env.NAME-default` or `env.NAME:-default`.
struct EnvironmentReference<'a> {
    name: &'a str,
    default: Option<&'a str>,
    /// With `:-`, the default also replaces an empty value.
    replaces_empty: bool,
}

impl<'a> EnvironmentReference<'a> {
    fn parse(reference: &'a str) -> Option<Self> {
        let text = reference
            .strip_prefix("env.")
            .filter(|text| !text.is_empty())?;
        let Some((name, default)) = text.split_once('-') else {
            return Some(Self {
                name: text,
                default: None,
                replaces_empty: false,
            });
        };
        Some(Self {
            name: name.trim_suffix(':'),
            default: Some(default),
            replaces_empty: name.ends_with(':'),
        })
    }

    fn resolve_value(&self, environment: &'a ProcessEnvironment) -> Option<&'a str> {
        match environment.variables.get(self.name) {
            Some(value) if !(value.is_empty() && self.replaces_empty) => Some(value),
            _ => self.default,
        }
    }
}
