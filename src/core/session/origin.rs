//! Traces a property or a queue back to the opened files. Knows nothing of the baseline.
//!
//! A renamed property keeps its location in the document, which identifies it.

use super::Session;

impl Session {
    /// The raw value that the property `name` has in the opened files, under its original name.
    pub(crate) fn find_opened_value(&self, name: &str) -> Option<&str> {
        let original_name = self.configuration().find_original_name(name);
        self.get_or_build_opened_configuration()
            .get_raw_value(original_name.unwrap_or(name))
    }

    /// Whether the queue at `opened_path` in the opened files now has another path.
    pub(super) fn is_queue_moved(&self, opened_path: &str) -> bool {
        let current = self.configuration();
        let opened = self.get_or_build_opened_configuration();
        let mut occurrences = opened
            .iter_queue_entries(opened_path)
            .flat_map(|(entry, _)| opened.iter_occurrences(entry));
        occurrences.any(|(location, original)| {
            current
                .get_property_at(location)
                .is_some_and(|property| property.name != original.name)
        })
    }
}
