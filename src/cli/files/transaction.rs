//! Replaces the content of several existing files, all or none.
//!
//! All checks run before the first file changes. A file keeps its owner, group, mode, hard links
//! and extended attributes. Knows nothing of what the files contain.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use headroom_core::{Error, Result};
use tempfile::{Builder, TempPath};

use super::identity;

pub struct FileUpdate {
    pub path: PathBuf,
    pub content: Vec<u8>,
}

pub fn replace_files(updates: Vec<FileUpdate>) -> Result<()> {
    let mut prepared_updates = Vec::<PreparedUpdate>::new();
    for FileUpdate { path, content } in updates {
        let name = path.to_string_lossy().into_owned();
        let prepared = PreparedUpdate::new(&path, content)
            .map_err(|error| Error::io(format!("{error}. No file was changed")).with_file(&name))?;
        let duplicate = prepared_updates
            .iter()
            .find(|other| other.is_same_file(&prepared));
        if let Some(duplicate) = duplicate {
            let message = format!(
                "this is the same file as {}. No file was changed",
                duplicate.path.display()
            );
            return Err(Error::io(message).with_file(&name));
        }
        prepared_updates.push(prepared);
    }
    commit_updates(&mut prepared_updates)
}

const TEMPORARY_PREFIX: &str = ".headroom-";

struct PreparedUpdate {
    /// With symbolic links resolved.
    path: PathBuf,
    file: File,
    metadata: Metadata,
    old_content: Vec<u8>,
    new_content: Vec<u8>,
    /// `None` if a rename is impossible or would change the file's identity. The file is then
    /// overwritten.
    staged_files: Option<StagedFiles>,
    is_modified: bool,
}

/// Both are in the target's directory, and are deleted when dropped.
struct StagedFiles {
    replacement: TempPath,
    /// A hard link to the original file.
    backup: TempPath,
}

impl PreparedUpdate {
    fn new(path: &Path, new_content: Vec<u8>) -> io::Result<Self> {
        let path = fs::canonicalize(path)?;
        let metadata = fs::metadata(&path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("this is not a regular file"));
        }
        // Neither a rename nor a process of root would be stopped by the mode.
        if metadata.permissions().readonly() {
            return Err(io::Error::other("the file is read-only"));
        }
        let mut file = OpenOptions::new().read(true).write(true).open(&path)?;
        let mut old_content = Vec::new();
        file.read_to_end(&mut old_content)?;
        let staged_files = stage_files(&path, &metadata, &new_content)?;
        Ok(Self {
            path,
            file,
            metadata,
            old_content,
            new_content,
            staged_files,
            is_modified: false,
        })
    }

    fn is_same_file(&self, other: &Self) -> bool {
        self.path == other.path || identity::is_same_inode(&self.metadata, &other.metadata)
    }

    fn commit_content(&mut self) -> io::Result<()> {
        let Some(staged_files) = &self.staged_files else {
            self.is_modified = true;
            return overwrite_file(&mut self.file, &self.new_content);
        };
        fs::rename(&staged_files.replacement, &self.path)?;
        self.is_modified = true;
        Ok(())
    }

    fn restore_content(&mut self) -> io::Result<()> {
        if !self.is_modified {
            return Ok(());
        }
        let Some(StagedFiles { backup, .. }) = &mut self.staged_files else {
            return overwrite_file(&mut self.file, &self.old_content);
        };
        // If the rename fails, the backup is the only copy of the original.
        backup.disable_cleanup(true);
        fs::rename(&backup, &self.path).map_err(|error| {
            io::Error::other(format!("{error}. The original is at {}", backup.display()))
        })
    }
}

fn commit_updates(updates: &mut [PreparedUpdate]) -> Result<()> {
    // An overwrite can still run out of space, so it goes before the renames.
    updates.sort_by_key(|update| update.staged_files.is_some());
    for index in 0..updates.len() {
        if let Err(error) = updates[index].commit_content() {
            let outcome = roll_back_updates(updates);
            return Err(Error::io(format!("{error}. {outcome}"))
                .with_file(&updates[index].path.to_string_lossy()));
        }
    }
    Ok(())
}

/// Returns a description of the state that the files are left in.
fn roll_back_updates(updates: &mut [PreparedUpdate]) -> String {
    let mut failures = Vec::new();
    for update in updates {
        if let Err(error) = update.restore_content() {
            failures.push(format!(
                "{} could not be restored: {error}",
                update.path.display()
            ));
        }
    }
    if failures.is_empty() {
        "No file was changed".into()
    } else {
        failures.join(". ")
    }
}

/// Prepares a rename, with which no reader sees a partly written file. Returns `None` if a rename
/// cannot replace `path`.
fn stage_files(
    path: &Path,
    metadata: &Metadata,
    content: &[u8],
) -> io::Result<Option<StagedFiles>> {
    let Some(directory) = path.parent() else {
        return Ok(None);
    };
    if identity::has_hard_links(metadata) {
        return Ok(None);
    }
    let mut builder = Builder::new();
    builder.prefix(TEMPORARY_PREFIX);
    let mut replacement = match builder.tempfile_in(directory) {
        Ok(replacement) => replacement,
        Err(error) if is_write_denied(&error) => return Ok(None),
        Err(error) => return Err(error),
    };
    replacement.write_all(content)?;
    if identity::copy_attributes(path, metadata, replacement.path()).is_err() {
        return Ok(None);
    }
    replacement.as_file().sync_all()?;
    // This fails for a bind-mounted file, which a rename could not replace either.
    let Ok(backup) = builder.make_in(directory, |link| fs::hard_link(path, link)) else {
        return Ok(None);
    };
    Ok(Some(StagedFiles {
        replacement: replacement.into_temp_path(),
        backup: backup.into_temp_path(),
    }))
}

fn is_write_denied(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem
    )
}

fn overwrite_file(file: &mut File, content: &[u8]) -> io::Result<()> {
    // The file grows first, so that a full disk is noticed while the old bytes are intact.
    let old_length = file.seek(SeekFrom::End(0))? as usize;
    let (head, tail) = content.split_at(old_length.min(content.len()));
    file.write_all(tail)?;
    file.rewind()?;
    file.write_all(head)?;
    file.set_len(content.len() as u64)?;
    file.sync_all()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn failed_commit_restores_renamed_and_overwritten_files() -> io::Result<()> {
        let directory = tempfile::tempdir()?;
        let paths = ["linked", "renamed", "failing"].map(|name| directory.path().join(name));
        for path in &paths {
            fs::write(path, "old")?;
        }
        fs::hard_link(&paths[0], directory.path().join("link"))?;
        let mut updates = Vec::new();
        for path in &paths {
            updates.push(PreparedUpdate::new(path, b"new and longer".into())?);
        }
        // A file cannot be renamed over a directory.
        fs::remove_file(&paths[2])?;
        fs::create_dir(&paths[2])?;

        let result = commit_updates(&mut updates);
        drop(updates);

        assert!(result.is_err_and(|error| error.to_message().ends_with("No file was changed")));
        assert_eq!(fs::read_to_string(&paths[0])?, "old");
        assert_eq!(fs::read_to_string(&paths[1])?, "old");
        assert_eq!(fs::read_dir(&directory)?.count(), 4);
        Ok(())
    }
}
