//! Reads the files and directories on the command line. Knows nothing of the files' syntax.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use headroom_core::base::input_limits;
use headroom_core::config::configuration::FileId;
use headroom_core::config::xml::{SourceFile, count_common_path_suffix, get_file_name};
use headroom_core::session::InputFiles;
use headroom_core::{Error, ErrorKind, Result};

use crate::output::streams::report_message;

pub struct ComparedInputs {
    pub draft: InputFiles,
    /// The files of `--from`, completed with the draft's files of the other types.
    pub baseline: InputFiles,
}

pub fn read_inputs(paths: &[PathBuf]) -> Result<InputFiles> {
    let mut file_sets = Vec::new();
    for path in paths {
        file_sets.push(read_input_path(path)?);
    }
    merge_inputs_with_includes(file_sets, paths)
}

/// Reads `baseline_path` only once, as it may be a pipe.
pub fn read_inputs_with_baseline(
    draft_paths: &[PathBuf],
    baseline_path: &Path,
) -> Result<ComparedInputs> {
    let baseline_files = read_baseline(baseline_path)?;
    // A draft without a directory takes its missing files from a baseline that has them.
    let has_site_files = baseline_path.is_dir() || baseline_files.detect_version().is_some();
    let mut paths = Vec::new();
    if has_site_files && !draft_paths.iter().any(|path| path.is_dir()) {
        paths.push(baseline_path.to_owned());
    }
    paths.extend_from_slice(draft_paths);

    let mut file_sets = Vec::new();
    for path in &paths {
        if path == baseline_path {
            file_sets.push(baseline_files.clone());
        } else {
            file_sets.push(read_input_path(path)?);
        }
    }
    let draft = merge_inputs_with_includes(file_sets.clone(), &paths)?;
    report_shared_site_files(&draft, &baseline_files);

    let missing_rules_path = baseline_files.find_missing_rules_path();
    paths.push(baseline_path.to_owned());
    file_sets.push(baseline_files);
    let baseline = merge_inputs_with_includes(file_sets, &paths)?.remove_overlays();
    if let Some(path) = missing_rules_path
        && baseline.find_missing_rules_path().is_none()
    {
        report_shared_file(get_file_name(&path));
    }
    Ok(ComparedInputs { draft, baseline })
}

/// A baseline that Hadoop rejects is invalid input, and says nothing about the draft.
pub fn convert_to_input_error(error: Error) -> Error {
    let ErrorKind::RejectedByHadoop(message) = error.kind().clone() else {
        return error;
    };
    error.with_kind(ErrorKind::InvalidInput(message))
}

/// Returns `None` if `encoding` is unknown, or if `bytes` are not valid in it.
pub fn decode_text(encoding: &str, bytes: &[u8]) -> Option<String> {
    let encoding = encoding_rs::Encoding::for_label_no_replacement(encoding.as_bytes())?;
    let text = encoding.decode_without_bom_handling_and_without_replacement(bytes)?;
    Some(text.into_owned())
}

fn read_baseline(path: &Path) -> Result<InputFiles> {
    let files = read_input_path(path)
        .and_then(InputFiles::into_standalone)
        .map_err(convert_to_input_error)?;
    if !files.has_scheduler()? {
        let message = "--from expects a scheduler file, or a directory that contains one";
        return Err(Error::invalid_input(message).with_file(&path.to_string_lossy()));
    }
    Ok(files)
}

fn report_shared_site_files(draft: &InputFiles, baseline: &InputFiles) {
    let site_file_names = [FileId::SITE, FileId::RESOURCE_TYPES].map(FileId::default_name);
    for name in draft.iter_xml_paths().map(get_file_name) {
        let is_in_baseline = baseline
            .iter_xml_paths()
            .any(|path| get_file_name(path) == name);
        if site_file_names.contains(&name) && !is_in_baseline {
            report_shared_file(name);
        }
    }
}

fn report_shared_file(name: &str) {
    let note = format!("--from has no {name}, so the cluster is assumed to run the new one.");
    report_message("note", &note);
}

fn read_input_path(path: &Path) -> Result<InputFiles> {
    if !path.is_dir() {
        return InputFiles::from_sources([read_source(path)?]);
    }
    let mut files = InputFiles::default();
    for name in InputFiles::select_directory_files(|name| path.join(name).is_file()) {
        add_file_if_present(&mut files, &path.join(name))?;
    }
    add_rules_file(&mut files, path)?;
    Ok(files)
}

fn merge_inputs_with_includes(file_sets: Vec<InputFiles>, paths: &[PathBuf]) -> Result<InputFiles> {
    let mut files = InputFiles::default();
    for file_set in file_sets {
        files = files.merge_files(file_set);
    }
    for directory in paths.iter().rev().filter(|path| path.is_dir()) {
        add_included_files(&mut files, directory)?;
        add_rules_file(&mut files, directory)?;
    }
    Ok(files)
}

/// Adds the file in `directory` that has the file name of `mapping-rule-json-file`. The configured
/// path is on the ResourceManager's host, and is not read.
fn add_rules_file(files: &mut InputFiles, directory: &Path) -> Result<()> {
    let Some(configured_path) = files.find_missing_rules_path() else {
        return Ok(());
    };
    let path = directory.join(get_file_name(&configured_path));
    if path.is_file() {
        files.add_rules_from_directory(read_source(&path)?);
    }
    Ok(())
}

/// Adds the targets of `xi:include` that are in `directory`. Nothing outside it is read.
fn add_included_files(files: &mut InputFiles, directory: &Path) -> Result<()> {
    let mut visited_hrefs = BTreeSet::new();
    loop {
        let mut new_hrefs = Vec::new();
        for href in files.collect_include_hrefs() {
            if visited_hrefs.insert(href.clone()) {
                new_hrefs.push(href);
            }
        }
        if new_hrefs.is_empty() {
            return Ok(());
        }
        input_limits::INCLUDES.check_count(visited_hrefs.len())?;
        for href in &new_hrefs {
            let relative_path = resolve_href(href, directory);
            if !is_file_loaded(files, relative_path) {
                add_file_if_present(files, &directory.join(relative_path))?;
            }
        }
    }
}

/// Returns `href` if it names a file inside `directory`, and otherwise its file name.
fn resolve_href<'a>(href: &'a str, directory: &Path) -> &'a str {
    let is_inside_directory = Path::new(href)
        .components()
        .all(|component| matches!(component, Component::Normal(_) | Component::CurDir));
    if is_inside_directory && directory.join(href).is_file() {
        href
    } else {
        get_file_name(href)
    }
}

fn is_file_loaded(files: &InputFiles, relative_path: &str) -> bool {
    let component_count = count_common_path_suffix(relative_path, relative_path);
    files
        .iter_xml_paths()
        .any(|path| count_common_path_suffix(path, relative_path) >= component_count)
}

fn add_file_if_present(files: &mut InputFiles, path: &Path) -> Result<()> {
    if path.is_file() {
        files.add_source(read_source(path)?)?;
    }
    Ok(())
}

fn read_source(path: &Path) -> Result<SourceFile> {
    let name = path.to_string_lossy();
    let bytes =
        read_limited_bytes(path).map_err(|error| Error::io(error.to_string()).with_file(&name))?;
    SourceFile::decode_bytes(&name, bytes, decode_text)
}

/// Reads one byte more than the input limit, so that the core detects a file that exceeds it.
fn read_limited_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let max_bytes = input_limits::FILE_BYTES.maximum as u64 + 1;
    let file = File::open(path)?;
    let expected_length = file.metadata()?.len().min(max_bytes) as usize;
    let mut bytes = Vec::with_capacity(expected_length + 1);
    file.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}
