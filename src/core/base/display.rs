//! Formats numbers, sizes and lists for messages. Knows nothing of resource types or queues.

/// `12800` as `12,800`.
pub fn format_integer(number: i64) -> String {
    let digits = number.unsigned_abs().to_string();
    let mut text = String::from(if number < 0 { "−" } else { "" });
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `number` with at most `precision` decimals, without trailing zeros.
pub fn format_decimal(number: f64, precision: usize) -> String {
    let text = format!("{number:.precision$}");
    let trimmed = if text.contains('.') {
        text.trim_end_matches('0').trim_end_matches('.')
    } else {
        &text
    };
    if trimmed == "-0" {
        return "0".into();
    }
    trimmed.into()
}

/// A fraction of 1 as a percentage.
pub fn format_percent(fraction: f64) -> String {
    format!("{}%", format_decimal(fraction * 100.0, 3))
}

/// `megabytes` in GB: an integer from 100 GB, one decimal from 1 GB, and three decimals below that.
pub fn format_gigabytes(megabytes: i64) -> String {
    let exact = megabytes as f64 / 1024.0;
    match exact.abs() {
        100.0.. => format_integer(exact.round() as i64),
        1.0.. => format_decimal(exact, 1).replace('-', "−"),
        _ => format_decimal(exact, 3).replace('-', "−"),
    }
}

/// `byte_count` in the largest binary unit in which it is at least 1.
pub fn format_bytes(byte_count: u64) -> String {
    const UNITS: [&str; 6] = ["B", "KB", "MB", "GB", "TB", "PB"];
    let unit_index = (byte_count.max(1).ilog2() as usize / 10).min(UNITS.len() - 1);
    let amount = byte_count as f64 / 1024_f64.powi(unit_index as i32);
    format!("{} {}", format_decimal(amount, 1), UNITS[unit_index])
}

/// `1 queue`, `3 queues`.
pub fn pluralize(count: usize, noun: &str) -> String {
    let suffix = if count == 1 { "" } else { "s" };
    format!("{} {noun}{suffix}", format_integer(count as i64))
}

/// `a, b and c`. Items after the fourth are only counted.
pub fn format_list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const MAX_DISPLAYED_ITEMS: usize = 4;
    let mut items = items.into_iter();
    let mut names: Vec<String> = items
        .by_ref()
        .take(MAX_DISPLAYED_ITEMS)
        .map(|item| item.as_ref().to_owned())
        .collect();
    let omitted_count = items.count();
    if omitted_count > 0 {
        names.push(format!("{} more", format_integer(omitted_count as i64)));
    }
    match names.split_last() {
        Some((last, leading_names)) if !leading_names.is_empty() => {
            format!("{} and {last}", leading_names.join(", "))
        }
        _ => names.concat(),
    }
}

/// ` on the label gpu`, or nothing for the default partition.
pub fn format_label_suffix(label: &str) -> String {
    if label.is_empty() {
        String::new()
    } else {
        format!(" on the label {label}")
    }
}

/// Quotes `text` as one shell argument. Only NUL cannot be quoted, and XML cannot contain it.
pub fn quote_shell_argument(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

/// The text after the last dot: the name of a queue path, or the simple name of a class.
pub fn get_last_path_segment(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(_, name)| name)
}

pub fn get_partition_title(label: &str) -> &str {
    match label {
        "" => "default",
        "default" => "default (label)",
        _ => label,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_gigabytes_keeps_small_values_nonzero() {
        assert_eq!(
            [13_107_200, 71_679, 1536, 1, 0, -512].map(format_gigabytes),
            ["12,800", "70", "1.5", "0.001", "0", "−0.5"]
        );
    }

    #[test]
    fn format_list_truncates_long_lists() {
        assert_eq!(format_list(["a"]), "a");
        assert_eq!(format_list(["a", "b", "c"]), "a, b and c");
        assert_eq!(
            format_list(["a", "b", "c", "d", "e", "f"]),
            "a, b, c, d and 2 more"
        );
    }
}
