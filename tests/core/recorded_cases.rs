//! The generated cases of `tests/fixtures`, as sessions.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};

use flate2::read::GzDecoder;
use headroom_core::HadoopVersion;
use headroom_core::session::Session;
use serde::Deserialize;

use crate::support::try_open_files;

#[derive(Deserialize)]
struct RecordedCase {
    case: String,
    files: BTreeMap<String, String>,
}

/// Calls `visit` with a title and a session for each readable case of `categories`, on each Hadoop
/// version. An empty `categories` selects all cases.
pub fn visit_recorded_cases(categories: &[&str], mut visit: impl FnMut(&str, Session)) {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../tests/fixtures/generated.jsonl.gz"
    );
    for line in BufReader::new(GzDecoder::new(File::open(path).unwrap())).lines() {
        let RecordedCase { case, files } = serde_json::from_str(&line.unwrap()).unwrap();
        let (category, _seed) = case.rsplit_once('-').unwrap();
        if !categories.is_empty() && !categories.contains(&category) {
            continue;
        }
        let files = files
            .iter()
            .filter(|(name, _)| !name.starts_with("refresh-") && *name != "probes.json");
        let files: Vec<_> = files
            .map(|(name, text)| (name.as_str(), text.as_str()))
            .collect();
        for version in HadoopVersion::ALL {
            if let Ok(session) = try_open_files(&files, version) {
                visit(&format!("{case} on {version}"), session);
            }
        }
    }
}
