//! Determines which of Hadoop's files an XML document is.
//!
//! Knows nothing of other formats.

use std::collections::BTreeSet;

use crate::config::configuration::FileId;
use crate::config::keys::{Key, PREFIX};
use crate::config::xml::Document;
use crate::{Error, Result};

/// By its name, or else by its content. `None` for a file whose name is in `included_names`.
pub(super) fn detect_file_id(
    document: &Document,
    included_names: &BTreeSet<String>,
) -> Result<Option<FileId>> {
    let name = document.file_name();
    let mut known_files = FileId::LOADED.into_iter().chain([FileId::CORE_SITE]);
    if let Some(file) = known_files.find(|file| file.default_name() == name) {
        return Ok(Some(file));
    }
    if included_names.contains(name) {
        return Ok(None);
    }
    detect_file_id_by_content(document).map(Some)
}

/// The slot of the included file with the name of `document`, or a new slot.
pub(super) fn allocate_include_slot(
    slots: &mut Vec<Option<Document>>,
    document: &Document,
) -> FileId {
    let first_index = usize::from(FileId::FIRST_INCLUDED.0);
    for (index, slot) in slots.iter().enumerate().skip(first_index) {
        if let Some(other) = slot
            && other.name() == document.name()
        {
            return FileId(index as u16);
        }
    }
    slots.push(None);
    FileId((slots.len() - 1) as u16)
}

fn detect_file_id_by_content(document: &Document) -> Result<FileId> {
    let count_properties = |prefix: &str| {
        document
            .iter_properties()
            .filter(|property| property.name.starts_with(prefix))
            .count()
    };
    let scheduler_count = count_properties(PREFIX);
    let type_count = count_properties(Key::ResourceTypes.name());
    let site_count = count_properties("yarn.") - scheduler_count - type_count;
    let has_queues = count_properties(&format!("{PREFIX}root.queues")) > 0;
    if has_queues || scheduler_count > site_count + type_count {
        Ok(FileId::SCHEDULER)
    } else if site_count > 0 {
        Ok(FileId::SITE)
    } else if type_count > 0 {
        Ok(FileId::RESOURCE_TYPES)
    } else if document.root_name() == "configuration" && document.iter_properties().next().is_none()
    {
        Ok(FileId::SCHEDULER)
    } else {
        let error = Error::unsupported_input(
            "it has no YARN settings. Of Hadoop's files, Headroom opens capacity-scheduler.xml, \
             fair-scheduler.xml, yarn-site.xml, resource-types.xml, core-site.xml and those that \
             they include",
        );
        Err(error.with_file(document.name()))
    }
}
