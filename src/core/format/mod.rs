//! The formats other than Hadoop's XML: detection, parsing, rewriting and export.
//!
//! Every format is reduced to property names and values, which become an XML document. Knows
//! nothing of rollouts or sessions.

mod detection;
mod export;
mod export_warnings;
pub mod fair;
mod file_roles;
mod import;
mod input_files;
mod properties;
pub mod report;
pub(crate) mod rest;
pub mod schema;
mod template;
mod unsupported;
pub(crate) mod vendor;
mod xml_fragment;

pub(crate) use detection::{ParsedFile, parse_file, recompute_inference_errors};
pub(crate) use export::export_configuration;
pub use export::{ExportFormat, ExportOutput};
pub(crate) use import::{ImportSection, SettingsImport, build_document, read_site_overlay};
pub use input_files::InputFiles;
pub(crate) use xml_fragment::format_configuration_xml;

use crate::Result;
use crate::config::configuration::FileId;
use crate::config::diff::PropertyChange;
use crate::config::xml::SourceFormat;
use vendor::dataproc;

pub(crate) type PropertyPairs = Vec<(String, String)>;

/// By old name, the new name of each property that was renamed in place.
pub(crate) type PropertyRenames<'a> = rustc_hash::FxHashMap<&'a str, &'a str>;

/// Applies `changes` to `text`, the source of the document `file`. A read-only `format` is returned
/// unchanged.
pub(crate) fn rewrite_source(
    format: SourceFormat,
    text: &str,
    file: FileId,
    changes: &[PropertyChange],
    renames: &PropertyRenames,
) -> Result<String> {
    let (bom, text) = text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
    let text = match format {
        SourceFormat::Properties => properties::rewrite_properties(text, "", changes, renames)?,
        SourceFormat::DataprocLines => {
            properties::rewrite_properties(text, dataproc::get_file_prefix(file), changes, renames)?
        }
        SourceFormat::DataprocFlag => dataproc::rewrite_properties_flag(text, file, changes)?,
        SourceFormat::Elements => xml_fragment::rewrite_fragment(text, changes)?,
        SourceFormat::VendorJson
        | SourceFormat::Emr
        | SourceFormat::Cloudera
        | SourceFormat::DataprocJson => vendor::rewrite_vendor_json(text, file, changes)?,
        SourceFormat::SchedulerConf => rest::rewrite_conf_response(text, changes)?,
        SourceFormat::Conf | SourceFormat::Scheduler | SourceFormat::Fair => text.into(),
    };
    Ok(format!("{bom}{text}"))
}

/// Vendors name a file without its `.xml` extension.
fn find_file_by_stem(name: &str) -> Option<FileId> {
    FileId::LOADED
        .into_iter()
        .find(|file| file.default_name().strip_suffix(".xml") == Some(name))
}
