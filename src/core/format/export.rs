//! Exports the scheduler's properties in the format that a deployment tool accepts.
//!
//! Knows nothing of the steps of a rollout.

use super::export_warnings::{format_name_warning, list_export_warnings};
use super::vendor::default_file::list_overrides;
use super::vendor::{ambari, cloudera, dataproc, emr};
use super::xml_fragment::format_configuration_xml;
use super::{PropertyPairs, properties};
use crate::Result;
use crate::config::configuration::{Configuration, FileId};
use crate::config::diff::diff_properties;
use crate::config::vendor_properties::is_default_property;
use crate::config::xml::Document;
use crate::model::endpoint::{PlanEndpoint, is_scheduler_property};

/// Linux's limit on the length of one program argument, `MAX_ARG_STRLEN`.
const MAX_ARGUMENT_LENGTH: usize = 128 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportFormat {
    Xml,
    Properties,
    Ambari,
    Emr,
    Dataproc,
    Cloudera,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExportOutput {
    pub text: String,
    pub warnings: Vec<String>,
}

impl ExportFormat {
    pub const ALL: [Self; 6] = [
        Self::Xml,
        Self::Properties,
        Self::Ambari,
        Self::Emr,
        Self::Dataproc,
        Self::Cloudera,
    ];

    /// The value on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Xml => "xml",
            Self::Properties => "properties",
            Self::Ambari => "ambari",
            Self::Emr => "emr",
            Self::Dataproc => "dataproc",
            Self::Cloudera => "cloudera",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|export_format| export_format.name() == name)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Xml => "Hadoop's XML",
            Self::Properties => "key=value lines",
            Self::Ambari => "Ambari",
            Self::Emr => "Amazon EMR",
            Self::Dataproc => "Google Dataproc",
            Self::Cloudera => "Cloudera Manager",
        }
    }

    pub fn file_name(self) -> &'static str {
        match self {
            Self::Xml => "capacity-scheduler.xml",
            Self::Properties => "capacity-scheduler.properties",
            Self::Ambari => "ambari.json",
            Self::Emr => "emr.json",
            Self::Dataproc => "dataproc.txt",
            Self::Cloudera => "cloudera.json",
        }
    }

    pub fn deployment_instructions(self) -> &'static str {
        match self {
            Self::Xml => {
                "Save the exported XML as capacity-scheduler.xml in each ResourceManager's \
                 configuration directory, and run yarn rmadmin -refreshQueues."
            }
            Self::Properties => {
                "Paste the exported text over the Capacity Scheduler box of Ambari's YARN \
                 settings, save, and refresh the queues."
            }
            Self::Ambari => {
                "PUT the exported JSON to /api/v1/clusters/NAME with an X-Requested-By header, \
                 and refresh the queues."
            }
            Self::Emr => {
                "Pass the exported JSON to aws emr create-cluster as --configurations, or \
                 reconfigure the primary instance group with it and all of that group's other \
                 classifications."
            }
            Self::Dataproc => "Add the exported flag to gcloud dataproc clusters create.",
            Self::Cloudera => {
                "PUT the exported JSON to the config of the ResourceManager's role group, and \
                 refresh the cluster."
            }
        }
    }
}

pub(crate) fn export_configuration(
    export_format: ExportFormat,
    old: PlanEndpoint,
    new: PlanEndpoint,
    now_ms: u64,
) -> Result<ExportOutput> {
    let changes = diff_properties(old.configuration, new.configuration);
    let (parameter_changes, other_changes): (Vec<_>, Vec<_>) = changes.iter().partition(|change| {
        export_format == ExportFormat::Cloudera
            && cloudera::is_role_parameter(&change.name)
            && !is_scheduler_property([old, new], &change.name)
    });
    let collect_pairs = || new.configuration.collect_scheduler_properties();
    let mut warnings = Vec::new();
    let text = match export_format {
        ExportFormat::Xml => render_scheduler_xml(new.configuration),
        ExportFormat::Properties => {
            let pairs = collect_pairs();
            warnings.extend(find_line_break_warning(&pairs));
            properties::format_properties(&pairs)?
        }
        ExportFormat::Ambari => ambari::format_desired_config(&collect_pairs(), now_ms),
        ExportFormat::Emr => emr::format_classifications(&list_vendor_properties(old, new)),
        ExportFormat::Dataproc => {
            dataproc::format_properties_flag(&list_vendor_properties(old, new))?
        }
        ExportFormat::Cloudera => cloudera::format_config_items(
            &render_scheduler_xml(new.configuration),
            &parameter_changes,
        ),
    };
    if export_format == ExportFormat::Dataproc && text.len() > MAX_ARGUMENT_LENGTH {
        let warning = "This is longer than one argument may be. Copy the XML in an initialization \
                       action instead.";
        warnings.push(warning.into());
    }
    warnings.extend(list_export_warnings(
        export_format,
        old,
        new,
        &other_changes,
    ));
    Ok(ExportOutput { text, warnings })
}

fn find_line_break_warning(pairs: &PropertyPairs) -> Option<String> {
    let names = pairs
        .iter()
        .filter(|(_, value)| value.contains(['\r', '\n']))
        .map(|(name, _)| name);
    let prefix = "A line cannot contain the line breaks of";
    format_name_warning(names, prefix, ", so they became tabs")
}

/// The properties that produce the `new` scheduler file when applied over Hadoop's default one.
fn list_vendor_properties(old: PlanEndpoint, new: PlanEndpoint) -> PropertyPairs {
    let mut pairs = new.configuration.collect_scheduler_properties();
    let document = new.configuration.get_document(FileId::SCHEDULER);
    if let Some(origin) = document.and_then(Document::origin)
        && origin.format.default_file_vendor().is_some()
    {
        // A value that changes back to the default is retained, because the cluster may have been
        // created with the old value.
        pairs.retain(|(name, value)| {
            if !is_default_property(name, value) {
                return true;
            }
            let old_value = old.configuration.get_raw_value(name);
            let is_changed = old_value.is_some_and(|old_value| old_value != value);
            is_changed || origin.find_name_span(name).is_some()
        });
    }
    pairs.extend(list_overrides(new.configuration));
    pairs
}

/// The text of the scheduler file, or its effective properties if it includes other files.
fn render_scheduler_xml(configuration: &Configuration) -> String {
    match configuration.get_document(FileId::SCHEDULER) {
        Some(document) if document.includes().is_empty() => document.to_utf8_text(),
        _ => format_configuration_xml(&configuration.collect_scheduler_properties()),
    }
}
