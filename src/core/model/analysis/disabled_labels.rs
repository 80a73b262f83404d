//! A cluster whose ResourceManager has node labels disabled.
//!
//! Only an explicit `false` disables them. Where the property is not set, the labels of
//! `cluster.json` imply `true`.

use std::borrow::Cow;

use crate::base::display::format_list;
use crate::base::java;
use crate::config::configuration::Configuration;
use crate::config::keys::site::NODE_LABELS_ENABLED;
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};
use crate::resource::cluster::Cluster;

impl Configuration {
    /// Hadoop reads any value but `true` as `false`, which is the default.
    pub(crate) fn disables_node_labels(&self) -> bool {
        self.get(NODE_LABELS_ENABLED)
            .is_some_and(|text| !text.contains("${") && java::parse_boolean(&text) != Some(true))
    }
}

impl Cluster {
    /// The cluster as the ResourceManager sees it. With labels disabled, every node is in the
    /// default partition.
    pub(crate) fn to_registered(&self, configuration: &Configuration) -> Cow<'_, Self> {
        if self.labels.is_empty() || !configuration.disables_node_labels() {
            return Cow::Borrowed(self);
        }
        let mut cluster = self.clone();
        cluster.labels.clear();
        for group in &mut cluster.nodes {
            group.label.clear();
        }
        Cow::Owned(cluster)
    }

    pub(crate) fn find_labels_warning(&self, configuration: &Configuration) -> Option<Diagnostic> {
        if self.labels.is_empty() || !configuration.disables_node_labels() {
            return None;
        }
        let message = format!(
            "{NODE_LABELS_ENABLED} is false, so the nodes of {} are in the default partition, \
             and a request with a label is rejected.",
            format_list(self.labels.iter().map(|label| &label.name))
        );
        Some(Diagnostic::new(DiagnosticCode::LabelsDisabled, message).with_key(NODE_LABELS_ENABLED))
    }
}
