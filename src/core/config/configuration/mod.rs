//! The open XML files, merged as Hadoop's `Configuration` merges them.
//!
//! Decides which occurrence of a property takes effect, given duplicates, `final`, includes and
//! variables. Knows nothing of the queue tree.

mod core_site;
mod defaults;
mod entries;
mod environment;
mod loading;
mod lookup;
mod rules_file;
mod unknown_input;
mod variables;
mod writing;

pub(crate) use defaults::find_default_value;
pub use environment::ProcessEnvironment;
pub(crate) use rules_file::RULES_FILE_CONTENT;
pub use unknown_input::{UnknownInput, UnknownInputKind};
pub(crate) use writing::{PropertyPatch, validate_xml_characters};

use std::borrow::Cow;

use arcstr::Substr;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::keys::Key;
use super::xml::{Document, DocumentOrigin, SlotId, SourceFormat};
/// The index of an open file. A file without a constant is loaded where it is included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub(crate) u16);

impl FileId {
    pub const SITE: Self = Self(0);
    pub const RESOURCE_TYPES: Self = Self(1);
    pub const SCHEDULER: Self = Self(2);
    /// Only the properties of core-site.xml that affect the scheduler. It is never written.
    pub(crate) const CORE_SITE: Self = Self(3);
    /// The file that `mapping-rule-json-file` names.
    pub(crate) const RULES: Self = Self(4);
    pub(crate) const FIRST_INCLUDED: Self = Self(5);
    /// The XML files that Headroom edits, in the order in which Hadoop loads them after
    /// core-site.xml.
    pub(crate) const LOADED: [Self; 3] = [Self::SITE, Self::RESOURCE_TYPES, Self::SCHEDULER];

    /// The file name that Hadoop looks for.
    pub fn default_name(self) -> &'static str {
        match self {
            Self::SITE => "yarn-site.xml",
            Self::RESOURCE_TYPES => "resource-types.xml",
            Self::CORE_SITE => "core-site.xml",
            Self::RULES => "mapping-rules.json",
            _ => "capacity-scheduler.xml",
        }
    }

    /// The file name of `document` on a ResourceManager.
    pub(crate) fn get_installed_name(self, document: &Document) -> &str {
        if Self::LOADED.contains(&self) {
            self.default_name()
        } else {
            document.file_name()
        }
    }

    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// The documents, and an index of every name in them.
#[derive(Clone, Default)]
pub struct Configuration {
    documents: Vec<Option<Document>>,
    /// Never shrinks between loads: an entry whose properties were removed has no value.
    entries: Vec<PropertyEntry>,
    by_name: FxHashMap<Substr, u32>,
    by_queue_path: FxHashMap<Substr, SmallVec<u32, 6>>,
    /// The sorted indexes of the entries whose value contains, or once contained, a `$`.
    variable_entry_indexes: Vec<u32>,
    missing_includes: Vec<MissingInclude>,
    environment: ProcessEnvironment,
}

/// A property name that is or was set, with the location of each occurrence.
#[derive(Clone)]
pub(crate) struct PropertyEntry {
    pub(crate) name: Substr,
    pub(crate) queue_path: Substr,
    pub(crate) label: Substr,
    pub(crate) key: Option<Key>,
    pub(crate) is_bare_label: bool,
    locations: SmallVec<PropertyLocation, 1>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PropertyLocation {
    pub(crate) file: FileId,
    pub(crate) slot: SlotId,
    /// The top-level file that includes `file`, or `file` itself.
    pub(crate) root_file: FileId,
}

/// An include whose file is not open.
#[derive(Clone)]
pub struct MissingInclude {
    pub(crate) href: String,
    pub(crate) has_fallback: bool,
    pub(crate) location: PropertyLocation,
}

/// A value with its variables expanded.
pub(crate) struct ExpandedValue<'a> {
    pub(crate) text: Cow<'a, str>,
    /// Expansion does not terminate, which is fatal wherever Hadoop reads the value.
    pub(crate) exceeds_max_depth: bool,
    /// The variables that the ResourceManager may have a value for, in the order of expansion.
    pub(crate) unknowns: Vec<UnknownInput>,
}

/// Which files a lookup sees.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LookupScope {
    All,
    /// Hadoop initializes its resource types before it loads the scheduler file.
    BeforeScheduler,
}

impl PropertyLocation {
    /// Unlike `==`, ignores `root_file`.
    fn has_same_slot(self, other: Self) -> bool {
        self.file == other.file && self.slot == other.slot
    }
}

impl Configuration {
    /// The Fair Scheduler's allocation file, if the scheduler file was converted from one.
    pub(crate) fn find_fair_scheduler_origin(&self) -> Option<&DocumentOrigin> {
        self.get_document(FileId::SCHEDULER)?
            .origin()
            .filter(|origin| origin.format == SourceFormat::Fair)
    }

    pub fn get_document(&self, file: FileId) -> Option<&Document> {
        self.documents.get(file.index())?.as_ref()
    }

    pub fn iter_documents(&self) -> impl Iterator<Item = (FileId, &Document)> {
        (0..)
            .map(FileId)
            .zip(&self.documents)
            .filter_map(|(file, document)| Some((file, document.as_ref()?)))
    }

    /// Whether the user opened `file`. A document that an edit created does not count.
    pub fn is_open(&self, file: FileId) -> bool {
        self.get_document(file).is_some_and(|document| {
            !document.is_new() && (file == FileId::SCHEDULER || !document.is_implicit())
        })
    }

    /// Whether the scheduler file is a `/scheduler` response in which `path` is an auto-created
    /// queue.
    pub(crate) fn is_auto_created(&self, path: &str) -> bool {
        let origin = self
            .get_document(FileId::SCHEDULER)
            .and_then(Document::origin);
        origin.is_some_and(|origin| origin.auto_created_paths.contains(path))
    }

    /// Whether the cluster's copy of `file` may have properties that the open document lacks, so
    /// that it must not be overwritten.
    pub(crate) fn is_partial(&self, file: FileId) -> bool {
        let is_partial_origin = |origin: &DocumentOrigin| {
            file != FileId::SCHEDULER || origin.format == SourceFormat::Scheduler
        };
        self.get_document(file).is_some_and(|document| {
            file == FileId::CORE_SITE
                || document.is_new()
                || document.origin().is_some_and(is_partial_origin)
        })
    }

    pub fn environment(&self) -> &ProcessEnvironment {
        &self.environment
    }

    pub(crate) fn set_environment(&mut self, environment: &ProcessEnvironment) {
        self.environment.clone_from(environment);
    }

    /// The vendor that applies the scheduler properties over Hadoop's default file. The document
    /// then contains that file's properties too.
    pub(crate) fn find_default_file_vendor(&self) -> Option<&'static str> {
        self.get_document(FileId::SCHEDULER)?
            .origin()?
            .format
            .default_file_vendor()
    }

    pub(crate) fn missing_includes(&self) -> &[MissingInclude] {
        &self.missing_includes
    }
}
