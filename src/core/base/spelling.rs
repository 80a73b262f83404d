//! Finds the intended name for a misspelled one, by edit distance.
//!
//! Knows nothing of what the names refer to.

const MAX_EDIT_DISTANCE: usize = 4;

#[derive(Clone)]
pub(crate) struct SpellingSuggestion {
    pub(crate) text: String,
    /// The edit distance is at most 1.
    pub(crate) is_certain: bool,
}

/// The nearest of `candidates`, if it is within one edit for every four bytes of `text`. The
/// lexicographically first wins a tie.
pub(crate) fn find_closest_match(
    text: &str,
    candidates: impl Iterator<Item = String>,
) -> Option<SpellingSuggestion> {
    let input = normalize_name(text);
    let max_distance = (input.len() / 4).clamp(usize::from(input.len() > 2), MAX_EDIT_DISTANCE);
    let measure_candidate = |candidate: String| {
        let normalized = normalize_name(&candidate);
        // These two tests are cheaper than the edit distance, and exclude most candidates.
        if normalized.len().abs_diff(input.len()) > max_distance + 4
            || count_missing_bytes(&input, &normalized) > max_distance
        {
            return None;
        }
        let normalized_distance = strsim::osa_distance(&input, &normalized);
        let literal_distance = strsim::osa_distance(text, &candidate);
        Some((normalized_distance.min(literal_distance), candidate))
    };
    let (distance, closest) = candidates.filter_map(measure_candidate).min()?;
    if distance > max_distance {
        return None;
    }
    Some(SpellingSuggestion {
        text: closest,
        is_certain: distance <= 1,
    })
}

fn normalize_name(name: &str) -> String {
    name.to_lowercase()
        .replace('_', "-")
        .replace("maximum", "max")
        .replace("minimum", "min")
}

/// The number of ASCII bytes of `input` that `candidate` lacks: a lower bound of their edit
/// distance.
fn count_missing_bytes(input: &str, candidate: &str) -> usize {
    input
        .bytes()
        .filter(|byte| byte.is_ascii() && !candidate.as_bytes().contains(byte))
        .count()
}
