//! Java's parsing, rounding and ordering, where Hadoop's results depend on them.
//!
//! Knows nothing of property names or defaults.

/// `String.trim`, which removes control characters as well as spaces.
pub(crate) fn trim_whitespace(text: &str) -> &str {
    text.trim_matches(|character| character <= ' ')
}

/// `String.split` on one character: trailing empty strings are dropped.
pub(crate) fn split_string(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let trimmed = text.trim_end_matches(separator);
    let mut parts = trimmed.split(separator);
    if trimmed.is_empty() && !text.is_empty() {
        // A text of only separators has no parts, whereas `split` yields one empty part.
        parts.next();
    }
    parts
}

/// `StringTokenizer`: empty tokens are dropped.
pub(crate) fn split_tokens(text: &str, separator: char) -> impl Iterator<Item = &str> {
    text.split(separator).filter(|token| !token.is_empty())
}

/// Hadoop's `getTrimmedStrings`: commas and newlines are separators, and only trailing empty items
/// are dropped.
pub(crate) fn split_trimmed_strings(text: &str) -> Vec<&str> {
    let mut items = Vec::new();
    for segment in text.split(',').map(trim_whitespace) {
        items.extend(
            segment
                .split('\n')
                .map(trim_whitespace)
                .filter(|item| !item.is_empty() || segment.is_empty()),
        );
    }
    while items.last() == Some(&"") {
        items.pop();
    }
    items
}

/// `Float.parseFloat`, which trims `text` and accepts the suffixes `f` and `d`.
pub(crate) fn parse_float(text: &str) -> Option<f32> {
    let text = trim_whitespace(text);
    let unsigned = text.trim_prefix(['+', '-']);
    if unsigned == "NaN" || unsigned == "Infinity" {
        return text.parse().ok();
    }
    let number = text.trim_suffix(['f', 'F', 'd', 'D']);
    let magnitude_text = number.trim_start_matches(['+', '-']).to_ascii_lowercase();
    if let Some(digits) = magnitude_text.strip_prefix("0x") {
        let magnitude = parse_hexadecimal_float(digits)?;
        let is_negative = text.starts_with('-');
        return Some(if is_negative { -magnitude } else { magnitude });
    }
    let is_decimal = number
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    if !is_decimal {
        return None;
    }
    number.parse().ok()
}

/// The decimal syntax of `Double.parseDouble`. Also accepts Rust's spellings of infinity and NaN.
pub(crate) fn parse_double(text: &str) -> Option<f64> {
    let text = trim_whitespace(text);
    text.parse()
        .or_else(|_| text.trim_suffix(['f', 'F', 'd', 'D']).parse())
        .ok()
}

/// Hadoop's `Configuration.getLong`, which trims `text` and accepts hexadecimal.
pub(crate) fn parse_long(text: &str) -> Option<i64> {
    let text = trim_whitespace(text);
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let unsigned = text.trim_prefix('-');
    match unsigned
        .strip_prefix("0x")
        .or_else(|| unsigned.strip_prefix("0X"))
    {
        Some(digits) => i64::from_str_radix(digits, 16).ok()?.checked_mul(sign),
        None => text.parse().ok(),
    }
}

/// Hadoop's `Configuration.getInt`.
pub(crate) fn parse_int(text: &str) -> Option<i32> {
    parse_long(text)?.try_into().ok()
}

/// Hadoop's `Configuration.getBoolean`. `None` means that the default applies.
pub(crate) fn parse_boolean(text: &str) -> Option<bool> {
    let text = trim_whitespace(text);
    if text.eq_ignore_ascii_case("true") {
        Some(true)
    } else if text.eq_ignore_ascii_case("false") {
        Some(false)
    } else {
        None
    }
}

/// `Math.min`, which propagates NaN, unlike `f64::min`.
pub(crate) fn compute_min_double(left: f64, right: f64) -> f64 {
    if left.is_nan() || left <= right {
        left
    } else {
        right
    }
}

/// `Double.compare`, for which NaN is the largest number whatever its sign.
pub(crate) fn compare_doubles(left: f64, right: f64) -> std::cmp::Ordering {
    left.partial_cmp(&right)
        .unwrap_or_else(|| left.is_nan().cmp(&right.is_nan()))
}

/// `Math.round`: ties round up, NaN is 0, and the result saturates at the range of `long`.
pub(crate) fn round_half_up(value: f64) -> f64 {
    let floor = value.floor();
    let rounded = if value - floor >= 0.5 {
        floor + 1.0
    } else {
        floor
    };
    rounded as i64 as f64
}

/// Sorts `items`, given in insertion order, into the iteration order of a `HashMap`.
pub(crate) fn sort_in_hash_order<T>(items: &mut [T], key: impl Fn(&T) -> &str) {
    let mut bucket_count = 16;
    while items.len() > bucket_count * 3 / 4 {
        bucket_count *= 2;
    }
    items.sort_by_cached_key(|item| {
        let hash = key(item).encode_utf16().fold(0u32, |hash, unit| {
            hash.wrapping_mul(31).wrapping_add(unit.into())
        });
        (hash ^ (hash >> 16)) as usize % bucket_count
    });
}

fn parse_hexadecimal_float(text: &str) -> Option<f32> {
    let (digits, exponent) = text.split_once('p')?;
    let (integer_part, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mantissa = u128::from_str_radix(&[integer_part, fraction].concat(), 16).ok()?;
    let exponent: i32 = exponent.parse().ok()?;
    let binary_exponent = exponent.saturating_sub(4 * fraction.len() as i32);
    Some((mantissa as f64 * 2f64.powi(binary_exponent)) as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_float_accepts_java_syntax() {
        for (text, value) in [
            ("1e2f", 100.0),
            (" 7.5\n", 7.5),
            (".5", 0.5),
            ("5.", 5.0),
            ("+3D", 3.0),
            ("0x1.3p+4", 19.0),
        ] {
            assert_eq!(parse_float(text), Some(value), "{text}");
        }
        for text in ["100%", "", "inf", "nan", "1,5", "1_0", "f"] {
            assert_eq!(parse_float(text), None, "{text}");
        }
    }

    #[test]
    fn parse_int_accepts_hexadecimal_and_rejects_decimals() {
        assert_eq!(
            ["0x10", "-0X10", " 7 ", "7.0", "2147483648"].map(parse_int),
            [Some(16), Some(-16), Some(7), None, None]
        );
    }

    #[test]
    fn split_trimmed_strings_splits_at_newlines() {
        assert_eq!(
            split_trimmed_strings(" a,\n b\n\n c,,d, "),
            ["a", "b", "c", "", "d"]
        );
    }

    #[test]
    fn sort_in_hash_order_matches_java_hash_map() {
        let mut names = ["yarn.io/gpu", "disk", "fpga"];
        sort_in_hash_order(&mut names, |name| name);
        assert_eq!(names, ["disk", "fpga", "yarn.io/gpu"]);
    }
}
