//! Names stored drafts for a list, and recovers the files of those that cannot be opened.
//!
//! Knows nothing of where drafts are stored.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Session;
use super::stored::{FORMAT_VERSION, StoredDraft};
use crate::base::display::format_list;
use crate::base::zip::write_zip;
use crate::config::queue_tree::QueueId;
use crate::{Error, Result};

/// A stored record that this version of Headroom cannot open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnreadableDraft {
    pub id: String,
    pub name: String,
    /// Milliseconds since the Unix epoch, if the record has them.
    pub stored_at: Option<u64>,
    /// A complete sentence.
    pub cause: String,
}

impl UnreadableDraft {
    /// Reads the fields that `record` has. It need not be valid JSON.
    pub fn new(id: &str, record: &str, error: &Error) -> Self {
        let fields: Value = serde_json::from_str(record).unwrap_or_default();
        let name = fields["about"]["note"]
            .as_str()
            .or(fields["title"].as_str())
            .unwrap_or("Unnamed draft");
        // A later format may fail to parse before its version is checked.
        let cause = match fields["version"].as_u64() {
            Some(version) if version > FORMAT_VERSION.into() => {
                format!("It was stored by a later Headroom, in format version {version}.")
            }
            _ => error.to_sentence(),
        };
        Self {
            id: id.into(),
            name: name.into(),
            stored_at: fields["about"]["stored_at"].as_u64(),
            cause,
        }
    }
}

impl Session {
    /// The names of root's children, which identify a cluster whose file has the default name.
    pub fn summarize_queues(&self) -> String {
        let tree = self.analysis.tree();
        format_list(tree.iter_children(QueueId::ROOT).map(|id| tree[id].name()))
    }
}

/// A unique name for each of `drafts`, in their order. Duplicates are numbered by creation time.
pub fn assign_draft_names(drafts: &[StoredDraft]) -> Vec<String> {
    let mut indexes: Vec<_> = (0..drafts.len()).collect();
    // An id begins with its creation time.
    indexes.sort_by_key(|&index| &drafts[index].metadata.id);
    let mut names = vec![String::new(); drafts.len()];
    let mut counts = BTreeMap::<String, usize>::new();
    for index in indexes {
        let StoredDraft {
            metadata, title, ..
        } = &drafts[index];
        let name = match &metadata.note {
            Some(note) => note.clone(),
            None if metadata.summary.is_empty() => title.clone(),
            None => format!("{title}: {}", metadata.summary),
        };
        let count = counts.entry(name.clone()).or_default();
        *count += 1;
        names[index] = if *count == 1 {
            name
        } else {
            format!("{name} ({count})")
        };
    }
    names
}

/// A zip archive of a draft's stored records, and of the files that can be recovered from them.
pub fn build_recovery_archive(draft_record: &str, files_records: &[String]) -> Result<Vec<u8>> {
    let mut entries = vec![(
        "draft-record.json".to_owned(),
        draft_record.as_bytes().to_vec(),
    )];
    for (index, files_record) in files_records.iter().enumerate() {
        let directory = format!("files-{}", index + 1);
        entries.push((
            format!("{directory}/record.json"),
            files_record.as_bytes().to_vec(),
        ));
        let edited_files = StoredDraft::from_json(draft_record)
            .and_then(|draft| draft.recover_files(files_record));
        let opened_files = extract_sources(files_record);
        add_archive_entries(&mut entries, &format!("{directory}/opened"), opened_files);
        if let Ok(edited_files) = edited_files {
            add_archive_entries(&mut entries, &format!("{directory}/edited"), edited_files);
        }
    }
    write_zip(&entries)
}

fn add_archive_entries(
    entries: &mut Vec<(String, Vec<u8>)>,
    directory: &str,
    files: Vec<(String, Vec<u8>)>,
) {
    for (name, content) in files {
        // `name` is user input, so it must not escape from `directory`.
        let mut path = format!("{directory}/{}", name.replace(['/', '\\'], "_"));
        if entries.iter().any(|(other_path, _)| *other_path == path) {
            path += &format!(".{}", entries.len());
        }
        entries.push((path, content));
    }
}

fn extract_sources(files_record: &str) -> Vec<(String, Vec<u8>)> {
    let mut sources = Vec::new();
    for file in serde_json::from_str::<Vec<Value>>(files_record).unwrap_or_default() {
        if let Some(name) = file["source"]["name"].as_str()
            && let Some(text) = file["source"]["text"].as_str()
        {
            sources.push((name.into(), text.into()));
        }
    }
    sources
}
