//! Writes the files of `headroom plan --output` to a directory, all or none.
//!
//! Never overwrites a file. Knows nothing of what the files contain.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use headroom_core::rollout::{ChangeBundle, RolloutPlan};
use headroom_core::{Error, Result};

pub fn write_bundle(output_directory: &Path, bundle: &ChangeBundle) -> Result<()> {
    write_missing_files(output_directory, &bundle.list_files()).map_err(|error| {
        Error::io(error.to_string()).with_file(&output_directory.to_string_lossy())
    })
}

struct PendingBundleFile<'a> {
    path: PathBuf,
    content: &'a [u8],
}

fn write_missing_files(directory: &Path, files: &[(String, Vec<u8>)]) -> io::Result<()> {
    let mut new_files = Vec::new();
    for (name, content) in files {
        let path = directory.join(name);
        // Unlike `exists`, this detects a dangling symbolic link.
        if path.symlink_metadata().is_err() {
            new_files.push(PendingBundleFile { path, content });
        } else if !has_content(&path, content) {
            return Err(build_conflict_error(name));
        }
    }
    // A step of another plan would be mistaken for a step of this plan.
    if directory.is_dir() {
        for entry in fs::read_dir(directory)? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            let is_planned = files.iter().any(|(planned_name, _)| *planned_name == name);
            if RolloutPlan::is_step_file(&name) && !is_planned {
                return Err(build_conflict_error(&name));
            }
        }
    }
    create_files_or_roll_back(directory, &new_files)
}

fn has_content(path: &Path, expected: &[u8]) -> bool {
    path.is_file() && fs::read(path).is_ok_and(|content| content == expected)
}

fn build_conflict_error(name: &str) -> io::Error {
    io::Error::other(format!(
        "the directory contains {name}, which was not written for this plan. \
         Remove that file, or pass another directory to --output"
    ))
}

fn create_files_or_roll_back(directory: &Path, files: &[PendingBundleFile]) -> io::Result<()> {
    let new_directories: Vec<_> = directory
        .ancestors()
        .take_while(|ancestor| !ancestor.exists())
        .collect();
    let mut created_paths = Vec::new();
    let result = create_files(directory, files, &mut created_paths);
    if result.is_err() {
        // An error in the cleanup must not hide the first error.
        for path in created_paths {
            fs::remove_file(path).ok();
        }
        for new_directory in new_directories {
            fs::remove_dir(new_directory).ok();
        }
    }
    result
}

fn create_files<'a>(
    directory: &Path,
    files: &'a [PendingBundleFile],
    created_paths: &mut Vec<&'a Path>,
) -> io::Result<()> {
    fs::create_dir_all(directory)?;
    for PendingBundleFile { path, content } in files {
        let mut file = File::create_new(path)?;
        created_paths.push(path);
        file.write_all(content)?;
        file.sync_all()?;
    }
    Ok(())
}
