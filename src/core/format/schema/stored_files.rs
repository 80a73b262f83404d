//! The opened files of a stored draft. Every later version of Headroom must read them.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::config::xml::{DocumentOrigin, SourceFile, SourceFormat};

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredFileRecord<'a> {
    /// 0 for yarn-site.xml, 1 for resource-types.xml, 2 for the scheduler file, 65535 for
    /// core-site.xml, 65534 for the mapping rules, and any other number for an included file.
    #[serde(rename = "role")]
    pub(crate) role: u16,
    #[serde(rename = "is_new")]
    pub(crate) is_new: bool,
    #[serde(rename = "source")]
    pub(crate) source: SourceFileRecord<'a>,
}

#[derive(Serialize, Deserialize)]
pub struct SourceFileRecord<'a> {
    #[serde(rename = "name")]
    pub(crate) name: Cow<'a, str>,
    #[serde(rename = "text")]
    pub(crate) text: Cow<'a, str>,
    /// The encoding and the bytes of a file that was not UTF-8.
    #[serde(rename = "foreign")]
    pub(crate) encoded: Option<Cow<'a, (String, Vec<u8>)>>,
    #[serde(rename = "origin", skip_serializing_if = "Option::is_none")]
    pub(crate) origin: Option<Box<DocumentOriginRecord<'a>>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct DocumentOriginRecord<'a> {
    #[serde(rename = "form")]
    pub(crate) format: SourceFormatRecord,
    #[serde(rename = "source")]
    pub(crate) source: SourceFileRecord<'a>,
    #[serde(
        rename = "auto_created_paths",
        default,
        skip_serializing_if = "BTreeSet::is_empty"
    )]
    pub(crate) auto_created_paths: Cow<'a, BTreeSet<String>>,
    #[serde(
        rename = "inference_errors",
        default,
        skip_serializing_if = "BTreeSet::is_empty"
    )]
    pub(crate) inference_errors: Cow<'a, BTreeSet<String>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum SourceFormatRecord {
    #[serde(rename = "properties")]
    Properties,
    #[serde(rename = "elements")]
    Elements,
    #[serde(rename = "vendor-json")]
    VendorJson,
    #[serde(rename = "emr")]
    Emr,
    #[serde(rename = "cloudera")]
    Cloudera,
    #[serde(rename = "dataproc-json")]
    DataprocJson,
    #[serde(rename = "dataproc-lines")]
    DataprocLines,
    #[serde(rename = "dataproc-flag")]
    DataprocFlag,
    #[serde(rename = "scheduler-conf")]
    SchedulerConf,
    #[serde(rename = "conf")]
    Conf,
    #[serde(rename = "scheduler")]
    Scheduler,
    #[serde(rename = "fair")]
    Fair,
}

impl From<SourceFormat> for SourceFormatRecord {
    fn from(value: SourceFormat) -> Self {
        match value {
            SourceFormat::Properties => Self::Properties,
            SourceFormat::Elements => Self::Elements,
            SourceFormat::VendorJson => Self::VendorJson,
            SourceFormat::Emr => Self::Emr,
            SourceFormat::Cloudera => Self::Cloudera,
            SourceFormat::DataprocJson => Self::DataprocJson,
            SourceFormat::DataprocLines => Self::DataprocLines,
            SourceFormat::DataprocFlag => Self::DataprocFlag,
            SourceFormat::SchedulerConf => Self::SchedulerConf,
            SourceFormat::Conf => Self::Conf,
            SourceFormat::Scheduler => Self::Scheduler,
            SourceFormat::Fair => Self::Fair,
        }
    }
}

impl From<SourceFormatRecord> for SourceFormat {
    fn from(value: SourceFormatRecord) -> Self {
        match value {
            SourceFormatRecord::Properties => Self::Properties,
            SourceFormatRecord::Elements => Self::Elements,
            SourceFormatRecord::VendorJson => Self::VendorJson,
            SourceFormatRecord::Emr => Self::Emr,
            SourceFormatRecord::Cloudera => Self::Cloudera,
            SourceFormatRecord::DataprocJson => Self::DataprocJson,
            SourceFormatRecord::DataprocLines => Self::DataprocLines,
            SourceFormatRecord::DataprocFlag => Self::DataprocFlag,
            SourceFormatRecord::SchedulerConf => Self::SchedulerConf,
            SourceFormatRecord::Conf => Self::Conf,
            SourceFormatRecord::Scheduler => Self::Scheduler,
            SourceFormatRecord::Fair => Self::Fair,
        }
    }
}

impl<'a> From<&'a SourceFile> for SourceFileRecord<'a> {
    fn from(source: &'a SourceFile) -> Self {
        Self {
            name: Cow::Borrowed(&source.name),
            text: Cow::Borrowed(&source.text),
            encoded: source.original_encoding.as_ref().map(Cow::Borrowed),
            origin: source
                .origin
                .as_deref()
                .map(|origin| Box::new(origin.into())),
        }
    }
}

impl From<SourceFileRecord<'_>> for SourceFile {
    fn from(record: SourceFileRecord) -> Self {
        Self {
            name: record.name.into_owned(),
            text: record.text.into_owned(),
            original_encoding: record.encoded.map(Cow::into_owned),
            origin: record.origin.map(|origin| Arc::new((*origin).into())),
        }
    }
}

impl<'a> From<&'a DocumentOrigin> for DocumentOriginRecord<'a> {
    fn from(origin: &'a DocumentOrigin) -> Self {
        Self {
            format: origin.format.into(),
            source: (&origin.source).into(),
            auto_created_paths: Cow::Borrowed(&origin.auto_created_paths),
            inference_errors: Cow::Borrowed(&origin.inference_errors),
        }
    }
}

impl From<DocumentOriginRecord<'_>> for DocumentOrigin {
    fn from(record: DocumentOriginRecord) -> Self {
        Self {
            format: record.format.into(),
            source: record.source.into(),
            auto_created_paths: record.auto_created_paths.into_owned(),
            inference_errors: record.inference_errors.into_owned(),
        }
    }
}
