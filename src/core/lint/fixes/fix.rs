//! A fix: the commands that resolve a diagnostic, under a title.

use std::ops::Deref;

use crate::edit::Command;
use crate::model::diagnostic::Diagnostic;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fix {
    /// The label of the button. It also identifies the fix among those of a group of diagnostics.
    pub(crate) title: &'static str,
    /// Whether the fix preserves behavior, or corrects a value whose intent is unambiguous.
    pub(crate) is_safe: bool,
    pub(crate) commands: Vec<Command>,
}

/// A diagnostic and the fixes that have been built for it.
#[derive(Clone)]
pub(crate) struct FixableDiagnostic {
    pub(crate) diagnostic: Diagnostic,
    pub(crate) fixes: Vec<Fix>,
}

impl Fix {
    pub(crate) fn new(title: &'static str, commands: impl IntoIterator<Item = Command>) -> Self {
        Self {
            title,
            is_safe: false,
            commands: commands.into_iter().collect(),
        }
    }

    pub(crate) fn set_property(title: &'static str, name: &str, value: impl Into<String>) -> Self {
        Self::new(title, [Command::set_property(name, value)])
    }

    pub(crate) fn remove_property(name: &str) -> Self {
        Self::new("Remove the key", [Command::unset_property(name)])
    }

    pub(crate) fn into_safe(self) -> Self {
        Self {
            is_safe: true,
            ..self
        }
    }
}

impl Diagnostic {
    pub(crate) fn with_fix(
        self,
        title: &'static str,
        commands: impl IntoIterator<Item = Command>,
    ) -> FixableDiagnostic {
        self.with_fixes(vec![Fix::new(title, commands)])
    }

    pub(crate) fn with_fixes(self, fixes: Vec<Fix>) -> FixableDiagnostic {
        FixableDiagnostic {
            diagnostic: self,
            fixes,
        }
    }
}

impl From<Diagnostic> for FixableDiagnostic {
    fn from(diagnostic: Diagnostic) -> Self {
        diagnostic.with_fixes(Vec::new())
    }
}

impl Deref for FixableDiagnostic {
    type Target = Diagnostic;

    fn deref(&self) -> &Diagnostic {
        &self.diagnostic
    }
}
