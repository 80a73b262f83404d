//! The default node label of an ApplicationMaster (AM). Apache Hadoop and Amazon EMR each have a
//! key for it.
//!
//! Reads only the configuration. Knows nothing of jobs or queues.

use crate::HadoopVersion;
use crate::config::configuration::Configuration;
use crate::config::xml::{Document, SourceFormat};
use crate::model::diagnostic::{Diagnostic, DiagnosticCode};

pub(crate) const EMR_KEY: &str = "yarn.node-labels.am.default-node-label-expression";

const APACHE_KEY: &str = "yarn.resourcemanager.node-labels.am.default-node-label-expression";

/// The label for an AM request that has none. The Apache key takes precedence.
pub(crate) fn resolve_default_am_label(
    configuration: &Configuration,
    version: HadoopVersion,
) -> Option<String> {
    match configuration.get(APACHE_KEY) {
        Some(label) if version.has_am_label_settings() && !label.is_empty() => {
            Some(label.to_string())
        }
        _ => resolve_emr_label(configuration),
    }
}

/// Reports that [`EMR_KEY`] is set on a cluster that is not known to be EMR.
pub(crate) fn check_ignored_label(configuration: &Configuration) -> Option<Diagnostic> {
    let label = read_configured_emr_label(configuration)?;
    if is_emr_configuration(configuration) {
        return None;
    }
    let message = format!(
        "Only Amazon EMR reads {EMR_KEY}, so it is ignored here. On EMR it places each \
         ApplicationMaster on the label {label}. To apply it, open the cluster's EMR \
         classifications or state its version, such as 3.3.6-amzn-2."
    );
    Some(Diagnostic::new(DiagnosticCode::VendorKey, message))
}

/// `None` unless the cluster is known to be EMR.
fn resolve_emr_label(configuration: &Configuration) -> Option<String> {
    // EMR 5 enables labels by default, so only an explicit value disables them.
    if configuration.disables_node_labels() || !is_emr_configuration(configuration) {
        return None;
    }
    read_configured_emr_label(configuration)
}

fn read_configured_emr_label(configuration: &Configuration) -> Option<String> {
    let value = configuration.get(EMR_KEY)?;
    match value.trim() {
        "" => None,
        label => Some(label.to_owned()),
    }
}

/// The yarn-site.xml of an EMR node has Amazon's libraries on the applications' classpath.
fn is_emr_configuration(configuration: &Configuration) -> bool {
    let is_classification = |document: &Document| {
        document
            .origin()
            .is_some_and(|origin| origin.format == SourceFormat::Emr)
    };
    configuration.environment().is_emr
        || configuration
            .iter_documents()
            .any(|(_, document)| is_classification(document))
        || configuration
            .get_raw_value("yarn.application.classpath")
            .is_some_and(|path| path.contains("/usr/share/aws/emr"))
}
