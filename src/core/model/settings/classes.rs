//! Values that name a Java class. Headroom knows Hadoop's own classes, and any other may be
//! installed.

use super::scalar::{quote_value, strip_scheduler_prefix};
use crate::base::display::get_last_path_segment;
use crate::base::spelling;
use crate::config::configuration::{Configuration, UnknownInput, UnknownInputKind};
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};

pub(crate) const HADOOP_PACKAGE: &str = "org.apache.hadoop.";
pub(crate) const RESOURCE_MANAGER_PACKAGE: &str = "org.apache.hadoop.yarn.server.resourcemanager.";

/// A class name that is not one of Hadoop's implementations for the property.
pub(crate) struct CustomClass<'a> {
    pub(crate) property_name: &'a str,
    pub(crate) class_name: &'a str,
    /// Hadoop's own classes for the property, to recognize a typo.
    pub(crate) known_classes: &'a [&'a str],
    /// The values that need no installed class, for the message.
    pub(crate) choices: &'a str,
    /// A sentence on what Headroom computes instead of the class. Empty if no result depends on it.
    pub(crate) fallback_note: &'a str,
}

impl CustomClass<'_> {
    /// An error if the class cannot exist, a warning if that is not known, and a hint if it is
    /// installed.
    pub(crate) fn validate_class(&self, configuration: &Configuration) -> Diagnostic {
        let Self {
            property_name,
            class_name,
            choices,
            fallback_note,
            ..
        } = *self;
        let environment = configuration.environment();
        let subject = format!(
            "{} names {}, which Hadoop does not come with",
            strip_scheduler_prefix(property_name),
            quote_value(class_name)
        );
        let build_diagnostic = |code, message: String| {
            Diagnostic::new(code, message.trim_end())
                .with_key(property_name)
                .with_group_key(class_name)
        };
        if environment.installed_classes.contains(class_name) {
            return build_diagnostic(
                DiagnosticCode::CustomClass,
                format!("{subject}, so Headroom cannot run it. {fallback_note}"),
            );
        }
        if environment.is_complete || !is_qualified_name(class_name) || self.is_typo() {
            let advice = if choices.is_empty() {
                String::new()
            } else {
                format!("It must be {choices}.")
            };
            return build_diagnostic(DiagnosticCode::UnknownClass, format!("{subject}. {advice}"));
        }
        let message = format!(
            "{subject}. This assumes that the class is installed on the ResourceManager. \
             {fallback_note}"
        );
        build_diagnostic(DiagnosticCode::AssumedClass, message)
            .with_unknown(UnknownInput::new(UnknownInputKind::Class, class_name))
    }

    /// Whether the class is in Hadoop's package and differs from a known class only by subpackage,
    /// case or a typo.
    fn is_typo(&self) -> bool {
        let simple_names = self
            .known_classes
            .iter()
            .map(|class| get_last_path_segment(class).to_owned());
        self.class_name.starts_with(HADOOP_PACKAGE)
            && spelling::find_closest_match(get_last_path_segment(self.class_name), simple_names)
                .is_some_and(|suggestion| suggestion.is_certain)
    }
}

/// A name without a package is treated as a misspelled keyword, such as `drf`.
fn is_qualified_name(name: &str) -> bool {
    let is_identifier = |segment: &str| {
        segment.starts_with(|character: char| !character.is_numeric())
            && segment
                .chars()
                .all(|character| character.is_alphanumeric() || matches!(character, '_' | '$'))
    };
    name.contains('.') && name.split('.').all(is_identifier)
}
