//! Reads the cases and the recorded results of `tests/fixtures`. Knows nothing of comparisons.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flate2::read::GzDecoder;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tempfile::TempDir;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures");

/// Text by file name.
pub type FileContents = BTreeMap<String, String>;

/// The result of one Hadoop version for one case.
pub struct RecordedResult {
    pub case: String,
    pub version: String,
    pub files: CaseFileSource,
    pub expected: Value,
}

pub enum CaseFileSource {
    Directory(PathBuf),
    Inline(Arc<FileContents>),
}

#[derive(Deserialize)]
struct GeneratedCase {
    case: String,
    files: FileContents,
    /// By Hadoop version.
    #[serde(rename = "answers")]
    results: BTreeMap<String, Value>,
}

pub fn load_recordings() -> Result<Vec<RecordedResult>, Box<dyn Error>> {
    let mut recordings = load_report_recordings()?;
    for generated in read_compressed_records::<GeneratedCase>("generated.jsonl.gz")? {
        let files = Arc::new(generated.files);
        for (version, expected) in generated.results {
            let case = generated.case.clone();
            let files = CaseFileSource::Inline(files.clone());
            recordings.push(RecordedResult {
                case,
                version,
                files,
                expected,
            });
        }
    }
    Ok(recordings)
}

/// Reads a gzip file with one JSON record on each line.
pub fn read_compressed_records<T: DeserializeOwned>(file_name: &str) -> io::Result<Vec<T>> {
    let file = File::open(Path::new(FIXTURES).join(file_name))?;
    let mut records = Vec::new();
    for line in BufReader::new(GzDecoder::new(file)).lines() {
        records.push(serde_json::from_str(&line?)?);
    }
    Ok(records)
}

pub fn write_files(files: &FileContents) -> io::Result<TempDir> {
    let directory = TempDir::new()?;
    for (name, text) in files {
        fs::write(directory.path().join(name), text)?;
    }
    Ok(directory)
}

fn load_report_recordings() -> Result<Vec<RecordedResult>, Box<dyn Error>> {
    let directory = Path::new(FIXTURES).join("reports");
    let mut recordings = Vec::new();
    for version in ["3.3", "3.4", "3.5"] {
        let text = fs::read_to_string(directory.join(format!("answers-{version}.jsonl")))?;
        for line in text.lines() {
            let expected: Value = serde_json::from_str(line)?;
            let case = expected["case"]
                .as_str()
                .ok_or("a result has no `case`")?
                .to_owned();
            let files = CaseFileSource::Directory(directory.join(&case));
            recordings.push(RecordedResult {
                case,
                version: version.into(),
                files,
                expected,
            });
        }
    }
    Ok(recordings)
}
