//! The differences between two configurations by property. Compares unexpanded values.

use crate::config::configuration::{Configuration, FileId};
use crate::config::keys::site::affects_scheduler;
use crate::config::keys::{PREFIX, PropertyAddress};
use crate::config::vendor_properties::is_default_property;
use crate::config::xml::{Document, SourceFormat};

/// `before` and `after` are unexpanded, and `None` if the property is not set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PropertyChange {
    pub name: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl PropertyChange {
    /// `before` and `after`, quoted so that whitespace is visible.
    pub fn format_values(&self) -> [String; 2] {
        [&self.before, &self.after].map(|value| {
            value
                .as_ref()
                .map_or("not set".into(), |value| format!("{value:?}"))
        })
    }

    /// Splits `before` and `after` into the common prefix, the differing part and the common
    /// suffix, at the commas of a list.
    pub fn split_value_diff(&self) -> [Option<[&str; 3]>; 2] {
        let values = [self.before.as_deref(), self.after.as_deref()];
        let [before, after] =
            values.map(|value| value.unwrap_or_default().split(',').collect::<Vec<_>>());
        let is_equal = |(left, right): &(&&str, &&str)| left == right;
        let prefix_count = before.iter().zip(&after).take_while(is_equal).count();
        let reversed_before = before[prefix_count..].iter().rev();
        let reversed_after = after[prefix_count..].iter().rev();
        let suffix_count = reversed_before
            .zip(reversed_after)
            .take_while(is_equal)
            .count();
        let compute_length =
            |items: &[&str]| items.iter().map(|item| item.len() + 1).sum::<usize>();
        let prefix_length = compute_length(&before[..prefix_count]);
        let suffix_length = compute_length(&before[before.len() - suffix_count..]);
        values.map(|value| {
            let value = value?;
            let (prefix, rest) = value.split_at(prefix_length.min(value.len()));
            let (middle, suffix) = rest.split_at(rest.len().saturating_sub(suffix_length));
            Some([prefix, middle, suffix])
        })
    }
}

/// The changes in the order of `old`, then the added properties.
pub(crate) fn diff_properties(old: &Configuration, new: &Configuration) -> Vec<PropertyChange> {
    if std::ptr::eq(old, new) {
        Vec::new()
    } else {
        filter_comparable_changes(old, new, old.diff_properties(new))
    }
}

/// The changes to properties that belong to no queue.
pub(crate) fn diff_global_properties(
    old: &Configuration,
    new: &Configuration,
) -> Vec<PropertyChange> {
    let added_entries = new
        .iter_queue_entries("")
        .filter(|(entry, _)| old.get_raw_value(&entry.name).is_none());
    let mut differences = Vec::new();
    for (entry, _) in old.iter_queue_entries("").chain(added_entries) {
        let before = old.get_raw_value(&entry.name);
        let after = new.get_raw_value(&entry.name);
        if before != after {
            differences.push((entry.name.as_str(), [before, after]));
        }
    }
    filter_comparable_changes(old, new, differences)
}

/// Drops the `differences` that only result from the formats of `old` and `new`.
fn filter_comparable_changes(
    old: &Configuration,
    new: &Configuration,
    differences: Vec<(&str, [Option<&str>; 2])>,
) -> Vec<PropertyChange> {
    // `/scheduler` lacks most properties, so one that only a complete file has is not a change.
    let is_one_partial = old.is_partial(FileId::SCHEDULER) != new.is_partial(FileId::SCHEDULER);
    let has_one_default_file =
        old.find_default_file_vendor().is_some() != new.find_default_file_vendor().is_some();
    // `/conf` has defaults that no file sets, and lacks what does not affect scheduling.
    let is_one_from_conf =
        has_site_format(old, SourceFormat::Conf) != has_site_format(new, SourceFormat::Conf);

    let mut changes = Vec::new();
    for (name, [before, after]) in differences {
        let is_set_in_both = before.is_some() && after.is_some();
        let is_format_difference = (after.is_none() && is_core_site_variable(old, name))
            || is_cloudera_default(old, new, name)
            || is_cloudera_default(new, old, name)
            || (has_one_default_file && is_redundant_default(name, before.xor(after)))
            || (is_one_partial && !is_set_in_both)
            || (is_one_from_conf
                && !is_set_in_both
                && !is_explicitly_set(old, name)
                && !is_explicitly_set(new, name));
        if !is_format_difference {
            changes.push(PropertyChange {
                name: name.into(),
                before: before.map(Into::into),
                after: after.map(Into::into),
            });
        }
    }
    changes
}

fn has_site_format(configuration: &Configuration, format: SourceFormat) -> bool {
    let origin = configuration
        .get_document(FileId::SITE)
        .and_then(Document::origin);
    origin.is_some_and(|origin| origin.format == format)
}

/// Whether the scheduler file sets `name`, or an edit added it.
fn is_explicitly_set(configuration: &Configuration, name: &str) -> bool {
    configuration.is_set_in_scheduler_file(name)
        || (configuration.get_raw_value(name).is_some()
            && configuration.find_original_name(name).is_none())
}

/// The global properties of Hadoop's default file restate the built-in defaults, so another file
/// need not have them.
fn is_redundant_default(name: &str, value: Option<&str>) -> bool {
    value.is_some_and(|value| is_default_property(name, value))
        && PropertyAddress::parse(name).queue_path.is_empty()
}

/// A variable of core-site.xml is dropped on opening if no value refers to it, so the real file may
/// still have it.
fn is_core_site_variable(configuration: &Configuration, name: &str) -> bool {
    configuration.find_defining_file(name) == Some(FileId::CORE_SITE)
        && !name.starts_with(PREFIX)
        && !affects_scheduler(name)
}

/// Cloudera's defaults are implicit, so they are not a change from another vendor's files that lack
/// them.
fn is_cloudera_default(configuration: &Configuration, other: &Configuration, name: &str) -> bool {
    configuration
        .get_document(FileId::SITE)
        .is_some_and(Document::has_only_vendor_defaults)
        && configuration.find_defining_file(name) == Some(FileId::SITE)
        && other.get_raw_value(name).is_none()
        && !has_site_format(other, SourceFormat::Cloudera)
}
