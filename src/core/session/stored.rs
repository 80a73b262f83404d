//! Saves and restores a draft. Every later version of Headroom must be able to open it.
//!
//! The opened files are large and rarely change, so they are a separate record, and the draft's
//! record has only the edits. Knows nothing of where the records are stored.

use super::Session;
use super::baseline::Baseline;
use super::merging::{LiveBaseline, LiveSource};
use crate::config::configuration::{Configuration, FileId, ProcessEnvironment, RULES_FILE_CONTENT};
use crate::config::xml::{Document, SourceFile, TextSplice};
use crate::edit::{MergeBases, WorkloadState};
use crate::format::recompute_inference_errors;
use crate::format::schema::{DraftRecord, StoredFileRecord};
use crate::resource::cluster::{CLUSTER_FILE, Cluster, ClusterScenario};
use crate::scheduler::workload::JOBS_FILE;
use crate::{Error, HadoopVersion, Result};

pub(super) const FORMAT_VERSION: u32 = 1;

// A role is the number that identifies a file in the stored format.
const CORE_SITE_ROLE: u16 = u16::MAX;
const RULES_ROLE: u16 = u16::MAX - 1;
/// By how much the [`FileId`] of an included file exceeds its role.
const INCLUDED_ROLE_OFFSET: u16 = FileId::FIRST_INCLUDED.0 - FileId::LOADED.len() as u16;

#[derive(Clone, Debug, PartialEq)]
pub struct StoredDraft {
    pub(super) format_version: u32,
    pub metadata: DraftMetadata,
    pub(crate) hadoop_version: HadoopVersion,
    /// The name of the scheduler file.
    pub title: String,
    pub(super) clusters: ClusterScenario,
    pub(super) workloads: WorkloadState,
    /// One list for each of the stored files, in their order.
    pub(super) edits: Vec<Vec<TextSplice>>,
    pub(super) bases: MergeBases,
    pub(super) environment: ProcessEnvironment,
    /// `None` for the opened files.
    pub(super) baseline: Option<StoredBaseline>,
}

/// Its files follow those of the draft, in the same record.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct StoredBaseline {
    pub(super) name: String,
    pub(super) cluster: Cluster,
    pub(super) edits: Vec<Vec<TextSplice>>,
    pub(super) live: Option<LiveSource>,
}

/// The fields by which the page lists and finds a draft.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DraftMetadata {
    pub id: String,
    /// The id of the record with the opened files.
    pub files_id: String,
    /// Milliseconds since the Unix epoch.
    pub stored_at: u64,
    /// Set for a named version, which is immutable.
    pub note: Option<String>,
    pub is_example: bool,
    /// Distinguishes drafts that have the same file name.
    pub summary: String,
}

/// Identifies the set of opened files within one session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FilesRevision {
    revision: u64,
    document_count: usize,
}

impl Session {
    /// The opened files, as JSON. It changes only with [`Self::compute_files_revision`].
    pub fn serialize_opened_files(&self) -> String {
        let baseline_documents = self
            .baseline
            .as_session()
            .into_iter()
            .flat_map(|other| other.configuration().iter_documents());
        let documents = self
            .configuration()
            .iter_documents()
            .chain(baseline_documents);
        let sources: Vec<_> = documents
            .map(|(file, document)| (file, document.build_original_source()))
            .collect();
        let mut records = Vec::new();
        for (file, (source, is_new)) in &sources {
            records.push(StoredFileRecord {
                role: encode_role(*file),
                is_new: *is_new,
                source: source.into(),
            });
        }
        serde_json::to_string(&records).expect("a record has only string keys")
    }

    /// Changes whenever the set of files does.
    pub fn compute_files_revision(&self) -> FilesRevision {
        FilesRevision {
            revision: self.files_revision,
            document_count: self.configuration().iter_documents().count(),
        }
    }

    pub fn to_stored_draft(&self, metadata: DraftMetadata) -> StoredDraft {
        let configuration = self.configuration();
        StoredDraft {
            format_version: FORMAT_VERSION,
            metadata,
            hadoop_version: self.version,
            title: configuration
                .get_document(FileId::SCHEDULER)
                .map_or("", Document::name)
                .into(),
            clusters: self.clusters().clone(),
            workloads: self.draft.workloads.clone(),
            edits: list_splices(configuration),
            bases: self.draft.bases.clone(),
            environment: configuration.environment().clone(),
            baseline: self.baseline.as_session().map(|other| StoredBaseline {
                name: self.find_baseline_name().unwrap_or_default().into(),
                cluster: other.cluster().clone(),
                edits: list_splices(other.configuration()),
                live: self.as_live_baseline().map(|live| live.source.clone()),
            }),
        }
    }

    pub fn from_stored(draft: &StoredDraft, files: &str) -> Result<Self> {
        let load_configuration = |first_index: usize, edits: &[Vec<TextSplice>]| {
            let documents = read_documents(files, first_index, edits, recompute_inference_errors)?;
            Configuration::from_documents_and_environment(documents, &draft.environment)
        };
        let configuration = load_configuration(0, &draft.edits)?;
        let mut session = Self::new(
            configuration,
            draft.clusters.clone(),
            draft.workloads.clone(),
            draft.hadoop_version,
        )?;
        session.draft.bases = draft.bases.clone();
        if let Some(stored) = &draft.baseline {
            let configuration = load_configuration(draft.edits.len(), &stored.edits)?;
            let clusters = ClusterScenario::from_original(stored.cluster.clone());
            let running = Self::new(
                configuration,
                clusters,
                Default::default(),
                draft.hadoop_version,
            )?;
            session.set_baseline(match stored.live.clone() {
                Some(source) => Baseline::Live(Box::new(LiveBaseline {
                    source,
                    running,
                    diverged_base: None,
                })),
                None => Baseline::Other(stored.name.clone(), Box::new(running)),
            });
        }
        Ok(session)
    }
}

impl StoredDraft {
    pub fn from_json(json: &str) -> Result<Self> {
        let draft = Self::from(serde_json::from_str::<DraftRecord>(json)?);
        if draft.format_version > FORMAT_VERSION {
            Err(Error::stored_data(
                "this draft was stored by a later Headroom",
            ))
        } else {
            Ok(draft)
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(&DraftRecord::from(self)).expect("a record has only string keys")
    }

    /// The name and the bytes of each of the draft's files. Runs no analysis, so it also works for
    /// a draft that crashes when opened.
    pub fn recover_files(&self, files: &str) -> Result<Vec<(String, Vec<u8>)>> {
        let documents = read_documents(files, 0, &self.edits, |_| {})?;
        let mut recovered = Vec::new();
        for (file, document) in (0..).map(FileId).zip(documents) {
            // The reduced core-site.xml must not replace the real one.
            if file != FileId::CORE_SITE
                && let Some(document) = document
            {
                let name = file.get_installed_name(&document);
                recovered.push((name.into(), document.to_bytes()));
            }
        }
        let mut add_json_file = |name: &str, json: String| {
            recovered.push((name.into(), json.into_bytes()));
        };
        add_json_file(CLUSTER_FILE, self.clusters.baseline.to_json());
        add_json_file(JOBS_FILE, self.workloads.current.to_json());
        if self.clusters.is_what_if() {
            add_json_file("cluster-what-if.json", self.clusters.current.to_json());
        }
        Ok(recovered)
    }

    pub fn has_changes(&self) -> bool {
        self.count_edits() > 0
            || self.environment.has_user_input()
            || self.clusters.current != self.clusters.original
            || self.workloads.is_changed()
    }

    /// The number of properties that differ from the opened files.
    pub fn count_edits(&self) -> usize {
        self.edits.iter().map(Vec::len).sum()
    }
}

fn list_splices(configuration: &Configuration) -> Vec<Vec<TextSplice>> {
    configuration
        .iter_documents()
        .map(|(_, document)| document.compute_splices())
        .collect()
}

/// Reads one document for each of `edits`, starting at the stored file `first_index`. The result is
/// indexed by [`FileId`].
fn read_documents(
    files: &str,
    first_index: usize,
    edits: &[Vec<TextSplice>],
    prepare_scheduler_source: fn(&mut SourceFile),
) -> Result<Vec<Option<Document>>> {
    let mut documents = Vec::new();
    let records: Vec<StoredFileRecord> = serde_json::from_str(files)?;
    for (record, splices) in records.into_iter().skip(first_index).zip(edits) {
        let file = decode_role(record.role);
        let mut source = record.source.into();
        if file == FileId::SCHEDULER {
            prepare_scheduler_source(&mut source);
        }
        let document = match file {
            FileId::RULES => {
                Document::from_verbatim_with_splices(source, RULES_FILE_CONTENT, splices)
            }
            _ => Document::from_source_with_splices(source, record.is_new, splices)?,
        };
        let index = usize::from(file.0);
        documents.resize(documents.len().max(index + 1), None);
        documents[index] = Some(document);
    }
    Ok(documents)
}

fn encode_role(file: FileId) -> u16 {
    match file {
        FileId::CORE_SITE => CORE_SITE_ROLE,
        FileId::RULES => RULES_ROLE,
        _ if file >= FileId::FIRST_INCLUDED => file.0 - INCLUDED_ROLE_OFFSET,
        _ => file.0,
    }
}

fn decode_role(role: u16) -> FileId {
    match role {
        CORE_SITE_ROLE => FileId::CORE_SITE,
        RULES_ROLE => FileId::RULES,
        _ if role > FileId::SCHEDULER.0 => FileId(role + INCLUDED_ROLE_OFFSET),
        _ => FileId(role),
    }
}
