//! The source file of a document that was converted from a format other than Hadoop's XML.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::encoding::SourceFile;
use crate::config::vendor_properties::find_cloudera_parameter;

pub(crate) struct DocumentOrigin {
    pub(crate) format: SourceFormat,
    pub(crate) source: SourceFile,
    /// The auto-created queues of a `/scheduler` response. The document lists them like static
    /// queues.
    pub(crate) auto_created_paths: BTreeSet<String>,
    /// The messages of errors in the settings inferred from a `/scheduler` response. The cluster
    /// runs, so they are not reported. They are recomputed when a stored draft opens, because the
    /// Headroom version that stored it may have worded them differently.
    pub(crate) inference_errors: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SourceFormat {
    Properties,
    /// A sequence of `<property>` elements without a root.
    Elements,
    /// Ambari's JSON. In drafts of earlier Headroom versions, any vendor's JSON.
    VendorJson,
    Emr,
    Cloudera,
    DataprocJson,
    DataprocLines,
    DataprocFlag,
    SchedulerConf,
    Conf,
    Scheduler,
    Fair,
}

impl SourceFormat {
    /// The service that applies a file in this format over Hadoop's default capacity-scheduler.xml.
    pub(crate) fn default_file_vendor(self) -> Option<&'static str> {
        match self {
            Self::Emr => Some("EMR"),
            Self::DataprocJson | Self::DataprocLines | Self::DataprocFlag => Some("Dataproc"),
            _ => None,
        }
    }

    /// Whether the vendor applies this format's yarn-site.xml settings over a file of its own.
    pub(crate) fn has_partial_site(self) -> bool {
        self == Self::Cloudera || self.default_file_vendor().is_some()
    }

    /// Whether edits can be written back in this format.
    pub(crate) fn is_writable(self) -> bool {
        !matches!(self, Self::Conf | Self::Scheduler | Self::Fair)
    }
}

impl DocumentOrigin {
    pub(crate) fn new(format: SourceFormat, source: SourceFile) -> Self {
        Self {
            format,
            source,
            auto_created_paths: BTreeSet::new(),
            inference_errors: BTreeSet::new(),
        }
    }

    /// The last occurrence of a property's name in the source.
    pub(crate) fn find_name_span(&self, name: &str) -> Option<Range<usize>> {
        let text = &self.source.text;
        let is_complete_name = |&(offset, _): &(usize, &str)| {
            text[offset + name.len()..]
                .trim_start()
                .starts_with(NAME_TERMINATORS)
        };
        let (offset, _) = text.rmatch_indices(name).find(is_complete_name)?;
        Some(offset..offset + name.len())
    }

    pub(crate) fn index_lines(&self) -> OriginLineIndex<'_> {
        OriginLineIndex {
            origin: self,
            scan_count: 0,
            lines: None,
        }
    }
}

const NAME_TERMINATORS: [char; 3] = ['=', '"', '<'];
const INDEXED_PREFIX: &str = "yarn";
const MAX_INDEXED_NAME_BYTES: usize = 1024;
/// Building the index costs about as much as this many scans of the source.
const MAX_SCANS: usize = 16;

/// Finds the lines of many properties in linear time.
pub(crate) struct OriginLineIndex<'a> {
    origin: &'a DocumentOrigin,
    scan_count: usize,
    /// The last line of each name that starts with [`INDEXED_PREFIX`].
    lines: Option<FxHashMap<&'a str, usize>>,
}

impl OriginLineIndex<'_> {
    /// The line that sets the property `name`, also as a parameter of Cloudera Manager.
    pub(crate) fn find_setting_line(&mut self, name: &str) -> Option<usize> {
        self.find_name_line(name)
            .or_else(|| self.find_name_line(find_cloudera_parameter(name)?))
    }

    fn find_name_line(&mut self, name: &str) -> Option<usize> {
        let text = self.origin.source.text.as_str();
        let is_indexed = name.starts_with(INDEXED_PREFIX)
            && name.len() <= MAX_INDEXED_NAME_BYTES
            && !name.contains(NAME_TERMINATORS);
        if is_indexed && self.scan_count >= MAX_SCANS {
            let lines = self.lines.get_or_insert_with(|| build_line_index(text));
            return lines.get(name).copied();
        }
        self.scan_count += 1;
        let span = self.origin.find_name_span(name)?;
        Some(memchr::memchr_iter(b'\n', &text.as_bytes()[..span.start]).count() + 1)
    }
}

fn build_line_index(text: &str) -> FxHashMap<&str, usize> {
    let mut lines = FxHashMap::default();
    let mut line = 1;
    let mut counted_offset = 0;
    let mut segment_start = 0;
    for (segment_end, _) in text.match_indices(NAME_TERMINATORS) {
        let segment = text[segment_start..segment_end].trim_end();
        for (index, _) in segment.match_indices(INDEXED_PREFIX) {
            let offset = segment_start + index;
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted_offset..offset]).count();
            counted_offset = offset;
            if segment.len() - index <= MAX_INDEXED_NAME_BYTES {
                lines.insert(&segment[index..], line);
            }
        }
        segment_start = segment_end + 1;
    }
    lines
}
