//! Writes zip archives. Knows nothing of their content.
//!
//! Entries are stored without compression, which keeps a compressor out of the page.

use std::io::Write;

use crate::{Error, Result};

/// Each of `entries` is a path and its content.
pub(crate) fn write_zip(entries: &[(String, Vec<u8>)]) -> Result<Vec<u8>> {
    let write_archive = || -> Result<_, Box<dyn std::error::Error>> {
        let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
        for (path, content) in entries {
            let (mut entry, entry_config) = archive.new_file(path.as_str()).start()?;
            let mut writer = entry_config.wrap(&mut entry);
            writer.write_all(content)?;
            let (_, descriptor) = writer.finish()?;
            entry.finish(descriptor)?;
        }
        Ok(archive.finish()?)
    };
    write_archive()
        .map_err(|error| Error::io(format!("the zip archive cannot be written: {error}")))
}
