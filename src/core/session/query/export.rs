//! The draft as files to save, or in an export format. Writes no file itself.

use super::detect_configuration_store;
use crate::config::configuration::{Configuration, FileId};
use crate::config::diff::{PropertyChange, diff_properties};
use crate::config::xml::{Document, DocumentOrigin};
use crate::format::vendor::default_file;
use crate::format::{ExportFormat, ExportOutput};
use crate::resource::cluster::CLUSTER_FILE;
use crate::scheduler::workload::JOBS_FILE;
use crate::session::Session;
use crate::session::vendor_site::VendorSiteOverlay;
use crate::{Error, Result, format};

/// A file that can be saved. [`serialize_file`] produces its bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExportableFile {
    /// The name that it was opened under, with its directory if it had one.
    pub name: String,
    /// `None` for the cluster and for the jobs.
    pub file: Option<FileId>,
    pub is_changed: bool,
    /// It was not opened, so it contains only the draft's edits.
    pub is_new: bool,
    /// The encoding that saving replaces with UTF-8.
    pub(crate) replaced_encoding: Option<String>,
    is_xml: bool,
}

impl ExportableFile {
    pub fn is_scheduler(&self) -> bool {
        self.file == Some(FileId::SCHEDULER)
    }

    /// The name for a download. Pasted text has no file name, so it gets the default one.
    pub fn select_download_name(&self) -> &str {
        match self.file {
            Some(file) if !self.name.contains('.') && self.is_xml => file.default_name(),
            Some(_) if !self.name.contains('.') => "capacity-scheduler.txt",
            _ => &self.name,
        }
    }

    /// `None` if saving keeps the encoding.
    pub fn describe_encoding_change(&self) -> Option<String> {
        Some(format!(
            "{} was in {}, and is saved as UTF-8.",
            self.name,
            self.replaced_encoding.as_ref()?
        ))
    }

    fn from_json_file_name(name: &str, is_changed: bool) -> Self {
        Self {
            name: name.into(),
            file: None,
            is_changed,
            is_new: true,
            replaced_encoding: None,
            is_xml: false,
        }
    }
}

/// The scheduler file, then every other file that has changed.
pub fn list_files_to_save(session: &Session) -> Vec<ExportableFile> {
    let mut files = list_document_files(session);
    let is_cluster_changed = *session.cluster() != session.clusters().original;
    files.push(ExportableFile::from_json_file_name(
        CLUSTER_FILE,
        is_cluster_changed,
    ));
    let are_jobs_changed = session.draft.workloads.is_changed();
    files.push(ExportableFile::from_json_file_name(
        JOBS_FILE,
        are_jobs_changed,
    ));
    files.retain(|file| file.is_scheduler() || file.is_changed);
    if let Some(index) = files.iter().position(ExportableFile::is_scheduler) {
        files[..=index].rotate_right(1);
    }
    files
}

/// The path of the opened file that `saved` replaces. `None` if it replaces none.
pub fn find_opened_file_name<'a>(
    session: &'a Session,
    saved: &'a ExportableFile,
) -> Option<&'a str> {
    if saved.file.is_none() && saved.name == JOBS_FILE {
        return session.workload_file_name.as_deref();
    }
    if saved.is_new {
        None
    } else {
        Some(&saved.name)
    }
}

/// The bytes of `saved`, in the format that it was opened in.
pub fn serialize_file(session: &Session, saved: &ExportableFile) -> Result<Vec<u8>> {
    let configuration = session.configuration();
    let Some(document) = saved.file.and_then(|file| configuration.get_document(file)) else {
        let json = if saved.name == JOBS_FILE {
            session.workload().to_json()
        } else {
            session.cluster().to_json()
        };
        return Ok(json.into_bytes());
    };
    if !saved.is_xml
        && let Some(origin) = document.origin()
    {
        if saved.is_changed {
            return Ok(rewrite_opened_source(session, origin)?.into_bytes());
        }
        return Ok(origin.source.to_bytes());
    }
    let vendor_site = VendorSiteOverlay::new(configuration);
    Ok(vendor_site.revert_overlay(document).to_bytes())
}

/// `now_ms` is in milliseconds since the Unix epoch.
pub fn export_configuration(
    session: &Session,
    export_format: ExportFormat,
    now_ms: u64,
) -> Result<ExportOutput> {
    ensure_draft_exportable(session)?;
    let old = session.build_baseline_endpoint();
    let new = session.build_target_endpoint();
    format::export_configuration(export_format, old, new, now_ms)
}

/// Fails if an export of the whole draft would drop properties that the cluster has.
pub fn ensure_draft_exportable(session: &Session) -> Result<()> {
    ensure_configuration_complete(
        session.build_target_endpoint().configuration,
        "the draft",
        "Open",
    )?;
    session.ensure_draft_merged()
}

/// The warning for an exported file, if the ResourceManager reads a configuration store instead.
pub fn find_store_warning(session: &Session) -> Option<String> {
    if !detect_configuration_store(session).is_mutable() {
        return None;
    }
    Some(
        "The ResourceManager has a configuration store, so a new capacity-scheduler.xml and a \
         refresh do not change its queues. Follow the steps of the rollout."
            .into(),
    )
}

/// One file for each document. A vendor's file can contain several documents, and is listed under
/// the last of them, which is the scheduler's.
fn list_document_files(session: &Session) -> Vec<ExportableFile> {
    let configuration = session.configuration();
    let vendor_site = VendorSiteOverlay::new(configuration);
    let mut files = Vec::<ExportableFile>::new();
    for (file, document) in configuration.iter_documents() {
        let document = vendor_site.revert_overlay(document);
        let origin = document.origin();
        let is_writable = origin.is_none_or(|origin| origin.format.is_writable());
        let name = if is_writable {
            document.name()
        } else if file == FileId::SCHEDULER && configuration.is_partial(file) {
            // Under the default name it would replace the real file and drop what /scheduler lacks.
            "partial-capacity-scheduler.xml"
        } else {
            file.default_name()
        };
        let mut is_changed = document.is_changed()
            || (file == FileId::SCHEDULER && !vendor_site.list_changes(configuration).is_empty());
        let has_same_origin = |saved: &ExportableFile| {
            let other = saved.file.and_then(|file| configuration.get_document(file));
            other.is_some_and(|other| has_origin(other, origin))
        };
        if is_writable && let Some(index) = files.iter().position(has_same_origin) {
            is_changed |= files.remove(index).is_changed;
        }
        files.push(ExportableFile {
            name: name.into(),
            file: Some(file),
            is_changed,
            is_new: document.is_new() || !is_writable,
            replaced_encoding: document.find_replaced_encoding().map(str::to_owned),
            is_xml: origin.is_none() || !is_writable,
        });
    }
    files
}

/// The text of `origin` with the edits to all of its documents.
fn rewrite_opened_source(session: &Session, origin: &DocumentOrigin) -> Result<String> {
    let vendor_site = VendorSiteOverlay::new(session.configuration());
    let mut text = origin.source.text.clone();
    for (file, document) in session.configuration().iter_documents() {
        if !has_origin(document, Some(origin)) {
            continue;
        }
        let edited_document = vendor_site.revert_overlay(document).into_owned();
        let current = Configuration::from_scheduler_document(edited_document)?;
        let opened = Configuration::from_scheduler_document(document.to_original())?;
        let mut changes = diff_properties(&opened, &current);
        if file == FileId::SCHEDULER && origin.format.default_file_vendor().is_some() {
            add_default_overrides(session, &mut changes);
        }
        let added_names = changes
            .iter()
            .filter(|change| change.before.is_none())
            .map(|change| change.name.as_str());
        let renames = added_names
            .filter_map(|name| Some((current.find_original_name(name)?, name)))
            .collect();
        text = format::rewrite_source(origin.format, &text, file, &changes, &renames)?;
    }
    let site_changes = vendor_site.list_changes(session.configuration());
    if site_changes.is_empty() {
        return Ok(text);
    }
    format::rewrite_source(
        origin.format,
        &text,
        FileId::SITE,
        &site_changes,
        &format::PropertyRenames::default(),
    )
}

/// A property of Hadoop's default file applies if it is omitted, so its removal is written as an
/// equivalent value.
fn add_default_overrides(session: &Session, changes: &mut Vec<PropertyChange>) {
    let opened_overrides =
        default_file::list_overrides(session.get_or_build_opened_configuration());
    for default_override in default_file::list_overrides(session.configuration()) {
        if !opened_overrides.contains(&default_override) {
            let (name, value) = default_override;
            changes.retain(|change| change.name != name);
            changes.push(PropertyChange {
                name,
                before: None,
                after: Some(value),
            });
        }
    }
}

/// Pasted texts all have the same name, so the texts are compared too.
fn has_origin(document: &Document, origin: Option<&DocumentOrigin>) -> bool {
    let (Some(actual), Some(expected)) = (document.origin(), origin) else {
        return false;
    };
    actual.source.name == expected.source.name && actual.source.text == expected.source.text
}

/// `subject` names the configuration in the error, and `verb` says what to do with the real file.
pub(super) fn ensure_configuration_complete(
    configuration: &Configuration,
    subject: &str,
    verb: &str,
) -> Result<()> {
    if !configuration.is_partial(FileId::SCHEDULER) {
        return Ok(());
    }
    Err(Error::rejected_command(format!(
        "{subject} comes from /scheduler, which lacks most properties, so a file made from it \
         would drop them. {verb} the capacity-scheduler.xml that the ResourceManager runs, or with \
         a configuration store its /ws/v1/cluster/scheduler-conf"
    )))
}
