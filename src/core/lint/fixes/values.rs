//! Fixes that rewrite or remove the value of the diagnostic's own property.

use super::classes::build_class_name_fix;
use super::normalization::{normalize_property_value, normalize_units, strip_unit};
use super::{Fix, FixBuilder};
use crate::base::spelling;
use crate::config::keys::{Key, KeyValueType};
use crate::config::queue_tree::parse_child_names;
use crate::model::diagnostic::DiagnosticCode;

impl FixBuilder<'_> {
    pub(super) fn add_value_fixes(&mut self) {
        let configuration = self.context.configuration;
        let text = configuration.get(self.name).unwrap_or_default();
        match self.code {
            DiagnosticCode::BadValue => self.add_syntax_fixes(&text),
            DiagnosticCode::UnknownClass => {
                self.fixes.extend(self.build_spelling_fix(&text));
                self.add_remove_property_fix();
            }
            DiagnosticCode::MisreadUnit if self.key != Some(Key::MaximumAllocation) => {
                let value = normalize_units(&text);
                if value != text && self.allows_absolute_resources() {
                    self.add_safe_rewrite("Use Hadoop's units", value);
                }
            }
            DiagnosticCode::NamelessQueue => {
                let names: Vec<_> = parse_child_names(&text)
                    .filter(|name| !name.is_empty())
                    .collect();
                self.add_safe_rewrite("Remove the empty name", names.join(","));
            }
            DiagnosticCode::Template if configuration.get_raw_value(self.name).is_some() => {
                self.fixes.push(Fix::remove_property(self.name));
            }
            DiagnosticCode::OutOfRange
            | DiagnosticCode::VariableLoop
            | DiagnosticCode::BareLabel
            | DiagnosticCode::AllocationAboveCluster
            | DiagnosticCode::ReservableParent
            | DiagnosticCode::WeightAsMaximum
            | DiagnosticCode::DefaultLabel
            | DiagnosticCode::Lifetime
            | DiagnosticCode::UserWeight => self.add_remove_property_fix(),
            _ => {}
        }
    }

    fn add_syntax_fixes(&mut self, text: &str) {
        let version = self.context.analysis.settings.version;
        if let Some(value) = self
            .key
            .and_then(|key| normalize_property_value(key, text, version))
        {
            self.add_safe_rewrite("Correct the syntax", value);
            return;
        }
        match strip_unit(self.name, text) {
            Some(number) => self.add_set_property_fix("Remove the unit", self.name, number),
            None => self.fixes.extend(self.build_spelling_fix(text)),
        }
        self.add_remove_property_fix();
    }

    fn add_safe_rewrite(&mut self, title: &'static str, value: String) {
        self.fixes
            .push(Fix::set_property(title, self.name, value).into_safe());
    }

    /// Replaces `text` with the closest class name or allowed value.
    fn build_spelling_fix(&self, text: &str) -> Option<Fix> {
        let settings = &self.context.analysis.settings;
        let is_leaf = self
            .diagnostic
            .queue
            .is_some_and(|id| settings.tree[id].is_leaf());
        if let Some(fix) = build_class_name_fix(self.name, text, is_leaf, settings.version) {
            return Some(fix);
        }
        // The two ordering policy keys share one property name.
        let key = match self.key? {
            Key::LeafOrderingPolicy if !is_leaf => Key::ParentOrderingPolicy,
            key => key,
        };
        let KeyValueType::Choice(choices) = key.info().value_type else {
            return None;
        };
        let suggestion =
            spelling::find_closest_match(text, choices.iter().map(ToString::to_string))?;
        Some(Fix::set_property(
            "Use the closest match",
            self.name,
            suggestion.text,
        ))
    }

    /// Correcting a unit makes Hadoop read the value as absolute resources, which legacy queue mode
    /// rejects beside siblings with percentages or weights.
    fn allows_absolute_resources(&self) -> bool {
        let settings = &self.context.analysis.settings;
        let sibling = self.diagnostic.queue.and_then(|id| {
            let parent = settings.tree[id].parent?;
            settings
                .tree
                .iter_children(parent)
                .find(|&child| child != id)
        });
        !settings.is_legacy_mode() || sibling.is_none_or(|sibling| settings.is_absolute(sibling))
    }
}
