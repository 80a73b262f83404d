//! Suggests the intended key for a misspelled one.

use rustc_hash::FxHashMap;

use super::{Key, KeyScope};
use crate::base::spelling::{SpellingSuggestion, find_closest_match};

/// Names that Hadoop once had, or that people expect it to have.
const KEY_ALIASES: [(&str, Key); 4] = [
    ("min-capacity", Key::Capacity),
    ("minimum-capacity", Key::Capacity),
    ("acl_submit_job", Key::AclSubmitApplications),
    ("acl_administer_job", Key::AclAdministerQueue),
];

/// Caches its suggestions, since a typo is often copied to every queue.
#[derive(Default)]
pub(crate) struct KeySpellChecker {
    /// By the arguments of `suggest_key`.
    cache: FxHashMap<(String, bool), Option<SpellingSuggestion>>,
}

impl KeySpellChecker {
    /// `text` is the part of a property name after the queue path, or after the prefix if
    /// `is_global`.
    pub(crate) fn suggest_key(
        &mut self,
        text: &str,
        is_global: bool,
    ) -> Option<SpellingSuggestion> {
        self.cache
            .entry((text.into(), is_global))
            .or_insert_with(|| find_closest_key(text, is_global))
            .clone()
    }
}

fn find_closest_key(text: &str, is_global: bool) -> Option<SpellingSuggestion> {
    if !is_global
        && let Some((_, key)) = KEY_ALIASES
            .iter()
            .find(|(alias, _)| text.starts_with(alias))
    {
        return Some(SpellingSuggestion {
            text: key.name().into(),
            is_certain: false,
        });
    }
    let is_candidate = |key: &&Key| match key.info().scope {
        KeyScope::Site => false,
        scope => (scope == KeyScope::Global) == is_global && **key != Key::UserWeight,
    };
    let names = Key::ALL
        .iter()
        .filter(is_candidate)
        .map(|key| key.name().to_owned());
    let label = if is_global {
        None
    } else {
        text.split('.').nth(1)
    };
    let label_names = Key::ALL
        .iter()
        .filter(|key| key.is_per_label())
        .filter_map(|key| Some(format!("accessible-node-labels.{}.{}", label?, key.name())));
    find_closest_match(text, names.chain(label_names))
}
