//! Maps a session's changed files to their paths, for `headroom edit --in-place`.
//!
//! Knows nothing of how a file is replaced.

use std::collections::BTreeSet;
use std::path::PathBuf;

use headroom_core::session::query::ExportableFile;
use headroom_core::session::{Session, query};
use headroom_core::{Error, Result};

use super::transaction::{FileUpdate, replace_files};

/// `input_paths` are the files and directories on the command line.
pub fn write_in_place(
    session: &Session,
    files: &[ExportableFile],
    input_paths: &[PathBuf],
) -> Result<()> {
    let mut updates = Vec::new();
    for file in files.iter().filter(|file| file.is_changed) {
        let Some(name) = query::find_opened_file_name(session, file) else {
            let message = "the edit changes this file, but no input has it in a writable format. \
                           Add its path to the command";
            return Err(Error::invalid_input(message).with_file(&file.name));
        };
        let path = resolve_path(name, input_paths)?;
        let content =
            query::serialize_file(session, file).map_err(|error| error.with_file(&file.name))?;
        updates.push(FileUpdate { path, content });
    }
    replace_files(updates)
}

/// The core names a file by its path in UTF-8, which loses the bytes of any other encoding.
fn resolve_path(name: &str, input_paths: &[PathBuf]) -> Result<PathBuf> {
    let mut candidates = BTreeSet::new();
    for input_path in input_paths {
        let directory_prefix = input_path.join("").to_string_lossy().into_owned();
        if input_path.to_string_lossy() == name {
            candidates.insert(input_path.clone());
        } else if let Some(relative_path) = name.strip_prefix(&directory_prefix) {
            candidates.insert(input_path.join(relative_path));
        }
    }
    if let Some(path) = candidates.pop_first()
        && candidates.is_empty()
    {
        return Ok(path);
    }
    let message = "the paths on the command line do not identify exactly one file with this name";
    Err(Error::invalid_input(message).with_file(name))
}
