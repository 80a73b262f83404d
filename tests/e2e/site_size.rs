//! The transfer size of the site.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use flate2::Compression;
use flate2::read::GzEncoder;

/// The total size in bytes of the files under `path`, each gzipped separately as by a web server.
pub fn compute_gzipped_size(path: &Path) -> io::Result<u64> {
    if path.is_dir() {
        fs::read_dir(path)?
            .map(|entry| compute_gzipped_size(&entry?.path()))
            .sum()
    } else {
        let mut encoder = GzEncoder::new(File::open(path)?, Compression::default());
        io::copy(&mut encoder, &mut io::sink())
    }
}
