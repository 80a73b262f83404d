//! `key=value` lines, as in Ambari's text area. A value is not trimmed, because the space before
//! the groups of an ACL is significant.
//!
//! Knows nothing of the meaning of a key.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{PropertyPairs, PropertyRenames};
use crate::base::input_limits;
use crate::config::diff::PropertyChange;
use crate::{Error, Result};

pub(super) fn parse_properties(text: &str) -> Result<PropertyPairs> {
    input_limits::PROPERTIES.check_count(iter_pairs(text).count())?;
    let mut pairs = PropertyPairs::new();
    for (line, line_number) in split_lines(text).zip(1..) {
        // Ambari's text area starts with a line that only names the file.
        if is_comment_or_blank(line) || line.trim() == "capacity-scheduler=null" {
            continue;
        }
        let Some((name, value)) = split_key_value(line) else {
            let message = "this line is not key=value, and a value cannot span several lines";
            return Err(Error::invalid_input(message).with_position(line_number, 1));
        };
        pairs.push((name.into(), value.into()));
    }
    Ok(pairs)
}

pub(super) fn format_properties(pairs: &PropertyPairs) -> Result<String> {
    let mut text = String::new();
    for (name, value) in pairs {
        validate_property_name(name)?;
        text += &format!("{name}={}\n", replace_line_breaks(value));
    }
    Ok(text)
}

/// Rejects a `name` that would be parsed as another name or a comment. There are no escapes.
fn validate_property_name(name: &str) -> Result<()> {
    let cause = if name.contains('=') {
        "contains ="
    } else if name.contains(['\r', '\n']) {
        "contains a line break"
    } else if name.starts_with('#') {
        "begins with #"
    } else if name.is_empty() || name.trim() != name {
        "begins or ends with white space"
    } else {
        return Ok(());
    };
    Err(Error::unsupported_input(format!(
        "the property name {name:?} {cause}, so it cannot be written as key=value. Rename it, or \
         export as XML or JSON"
    )))
}

/// Applies `changes` to `text`, in which each key has `prefix` before its name.
pub(super) fn rewrite_properties(
    text: &str,
    prefix: &str,
    changes: &[PropertyChange],
    renames: &PropertyRenames,
) -> Result<String> {
    for change in changes.iter().filter(|change| change.after.is_some()) {
        validate_property_name(&format!("{prefix}{}", change.name))?;
    }
    let new_values: FxHashMap<_, _> = changes
        .iter()
        .map(|change| (change.name.as_str(), &change.after))
        .collect();
    let mut output = String::new();
    let mut existing_names = FxHashSet::default();
    for line in split_lines(text) {
        let Some((name, line_start)) = split_assignment(line, prefix) else {
            output.push_str(line);
            continue;
        };
        existing_names.insert(name);
        let line_ending = get_line_ending(line);
        match new_values.get(name) {
            None => output.push_str(line),
            Some(Some(value)) => {
                output.extend([line_start, &replace_line_breaks(value), line_ending]);
            }
            // A renamed property stays on its line.
            Some(None) => {
                if let Some(&new_name) = renames.get(name)
                    && let Some(new_value) = new_values.get(new_name)
                    && existing_names.insert(new_name)
                    && let Some(value) = new_value
                {
                    output += &line_start.replacen(name, new_name, 1);
                    output.extend([&replace_line_breaks(value), line_ending]);
                }
            }
        }
    }
    let line_ending = detect_line_ending(text);
    for change in changes {
        if let Some(value) = &change.after
            && !existing_names.contains(change.name.as_str())
        {
            if !output.is_empty() && !output.ends_with(['\n', '\r']) {
                output.push_str(line_ending);
            }
            let value = replace_line_breaks(value);
            output.extend([prefix, &change.name, "=", &value, line_ending]);
        }
    }
    Ok(output)
}

/// The name and the value of each line that has them.
pub(super) fn iter_pairs(text: &str) -> impl Iterator<Item = (&str, &str)> {
    split_lines(text)
        .filter(|line| !is_comment_or_blank(line))
        .filter_map(split_key_value)
}

/// The property name after `prefix`, and `line` up to and including its `=`.
fn split_assignment<'a>(line: &'a str, prefix: &str) -> Option<(&'a str, &'a str)> {
    if is_comment_or_blank(line) {
        return None;
    }
    let (key, _) = split_key_value(line)?;
    Some((key.strip_prefix(prefix)?, &line[..=line.find('=')?]))
}

fn detect_line_ending(text: &str) -> &str {
    match split_lines(text).next().map(get_line_ending) {
        None | Some("") => "\n",
        Some(line_ending) => line_ending,
    }
}

/// Each line includes its line ending: LF, CRLF or CR.
fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(if text.contains('\n') { '\n' } else { '\r' })
}

fn get_line_ending(line: &str) -> &str {
    &line[line.trim_end_matches(['\r', '\n']).len()..]
}

fn is_comment_or_blank(line: &str) -> bool {
    line.trim_start()
        .chars()
        .next()
        .is_none_or(|first| first == '#')
}

fn split_key_value(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.trim_end_matches(['\r', '\n']).split_once('=')?;
    let name = name.trim();
    if name.is_empty() {
        return None;
    }
    Some((name, value))
}

/// Hadoop accepts a tab wherever it accepts a line break, whereas a space would split an ACL.
fn replace_line_breaks(value: &str) -> String {
    value.replace(['\r', '\n'], "\t")
}
