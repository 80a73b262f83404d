//! The environment of the ResourceManager's process, as the user supplied it. Headroom's own
//! environment is never read.

use std::collections::{BTreeMap, BTreeSet};

use crate::config::keys::PREFIX;

/// Hadoop's default files and the JVM define more names under these prefixes than Headroom has
/// values for.
const PREDEFINED_PREFIXES: [&str; 8] = [
    "yarn.", "hadoop.", "fs.", "io.", "ipc.", "java.", "os.", "user.",
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ProcessEnvironment {
    pub variables: BTreeMap<String, String>,
    pub system_properties: BTreeMap<String, String>,
    /// Classes on the ResourceManager's classpath besides Hadoop's own.
    pub installed_classes: BTreeSet<String>,
    /// No variable, system property, class or file exists besides those that were given.
    pub is_complete: bool,
    /// A whole configuration directory was given, so a missing yarn-site.xml means Hadoop's
    /// defaults.
    pub has_configuration_directory: bool,
    /// The ResourceManager is Amazon's build, which reads keys that Apache Hadoop does not.
    pub is_emr: bool,
}

impl ProcessEnvironment {
    pub(crate) fn has_user_input(&self) -> bool {
        self.is_complete
            || self.is_emr
            || !self.variables.is_empty()
            || !self.system_properties.is_empty()
            || !self.installed_classes.is_empty()
    }

    /// Whether the ResourceManager may have a value for the property `name`, which no given file
    /// sets.
    pub(crate) fn may_define_property(&self, name: &str) -> bool {
        let may_be_predefined = PREDEFINED_PREFIXES
            .iter()
            .any(|prefix| name.starts_with(prefix));
        !self.is_complete || (may_be_predefined && !name.starts_with(PREFIX))
    }
}
