//! The file that `mapping-rule-json-file` names, stored as one property so that edits, undo and
//! diffs apply to it.

use super::{Configuration, FileId};
use crate::base::java;
use crate::config::keys::Key;

/// The name of the property whose value is the whole rules file. Hadoop expands no variables in
/// that file.
pub(crate) const RULES_FILE_CONTENT: &str = "mapping-rule-json-file (content)";

impl Configuration {
    /// The path from which Hadoop reads JSON rules. `None` if `mapping-rule-json` takes precedence,
    /// or none is set.
    pub(crate) fn find_rules_file_path(&self) -> Option<String> {
        let get_nonempty = |key: Key| {
            self.get(&key.to_global_name())
                .filter(|text| !text.is_empty())
        };
        if get_nonempty(Key::MappingRuleJson).is_some() {
            return None;
        }
        Some(java::trim_whitespace(&get_nonempty(Key::MappingRuleJsonFile)?).to_owned())
    }

    /// Whether JSON rules come from a rules file that is open.
    pub(crate) fn uses_open_rules_file(&self) -> bool {
        self.get_document(FileId::RULES).is_some() && self.find_rules_file_path().is_some()
    }

    /// The name of the property that contains the rules of `key`.
    pub(crate) fn get_rules_property_name(&self, key: Key) -> String {
        if key == Key::MappingRuleJson && self.uses_open_rules_file() {
            RULES_FILE_CONTENT.into()
        } else {
            key.to_global_name()
        }
    }
}
