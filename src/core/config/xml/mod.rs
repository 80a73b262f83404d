//! A Hadoop XML file, as its properties and the text between them.
//!
//! Serializing a document preserves every byte that no edit changed. Knows nothing of queues, or of
//! which of two properties with one name takes effect.

mod chunks;
mod encoding;
mod origin;
mod parser;
mod property;
mod reader;
mod splices;
mod verbatim;

pub use encoding::SourceFile;
pub(crate) use origin::{DocumentOrigin, SourceFormat};
pub(crate) use parser::parse_xml;
pub(crate) use property::{SpanSyntax, XmlProperty, escape_xml};
pub(crate) use splices::TextSplice;

use std::sync::Arc;

use arcstr::Substr;
use rustc_hash::FxHashMap;

use super::vendor_properties::ROLE_DEFAULTS;
use crate::Result;

const EMPTY_DOCUMENT: &str =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<configuration>\n</configuration>\n";

/// An open XML file.
#[derive(Clone)]
pub struct Document {
    name: String,
    /// The encoding and the bytes of a file that was not UTF-8.
    original_encoding: Option<(String, Arc<[u8]>)>,
    /// Slot 0 is the start of the file. Slots are never removed, so that their ids stay valid for
    /// undo.
    slots: Vec<PropertySlot>,
    /// The text after the last slot. It starts with `/>` if the root element is `<configuration/>`.
    trailing_text: Substr,
    root_name: String,
    includes: Vec<XmlInclude>,
    /// The original content of each modified slot.
    original_properties: FxHashMap<SlotId, Option<XmlProperty>>,
    line_ending: &'static str,
    is_new: bool,
    origin: Option<Arc<DocumentOrigin>>,
}

/// A position in a document that can contain one property. Stable across edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SlotId(u32);

/// An `xi:include`, which is read before the slot that follows it.
#[derive(Clone)]
pub(crate) struct XmlInclude {
    pub(crate) href: String,
    pub(crate) has_fallback: bool,
    /// The slot that ends where the element starts.
    pub(crate) preceding_slot: SlotId,
}

#[derive(Clone)]
struct PropertySlot {
    leading_text: Substr,
    property: Option<XmlProperty>,
    /// A comment that ends the property's line.
    trailing_comment: Substr,
    /// The index of the include that this slot is a fallback for.
    fallback_include: Option<u32>,
    next: Option<SlotId>,
    /// The index of this slot if it was parsed, or else of the parsed slot that it follows.
    original_index: u32,
}

impl Document {
    pub(crate) fn parse(source: SourceFile) -> Result<Self> {
        let name = source.name.clone();
        reader::parse_document(source).map_err(|error| error.with_file(&name))
    }

    /// A file with no properties yet.
    pub(crate) fn new_empty(name: &str) -> Result<Self> {
        Ok(Self {
            is_new: true,
            ..Self::parse(SourceFile::from_text(name, EMPTY_DOCUMENT))?
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name without its directory.
    pub(crate) fn file_name(&self) -> &str {
        get_file_name(&self.name)
    }

    /// Whether an edit created the document, so that it says nothing about the cluster's file.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    /// Whether the user opened it as a file in Hadoop's XML.
    pub(crate) fn is_user_xml_file(&self) -> bool {
        !self.is_new && self.origin.is_none()
    }

    pub(crate) fn origin(&self) -> Option<&DocumentOrigin> {
        self.origin.as_deref()
    }

    pub(crate) fn clone_origin(&self) -> Option<Arc<DocumentOrigin>> {
        self.origin.clone()
    }

    /// Whether the properties were inferred from a `/scheduler` response.
    pub(crate) fn is_inferred(&self) -> bool {
        self.origin()
            .is_some_and(|origin| origin.format == SourceFormat::Scheduler)
    }

    /// Whether no opened file states the properties, as they are inferred or are a vendor's
    /// defaults.
    pub(crate) fn is_implicit(&self) -> bool {
        self.is_inferred() || self.has_only_vendor_defaults()
    }

    /// Whether it is from a file of Cloudera Manager, and has no property but the role's defaults.
    pub(crate) fn has_only_vendor_defaults(&self) -> bool {
        let is_role_default = |property: &XmlProperty| {
            let value = property.value.as_deref().unwrap_or_default();
            ROLE_DEFAULTS.contains(&(property.name.as_str(), value))
        };
        self.origin()
            .is_some_and(|origin| origin.format == SourceFormat::Cloudera)
            && self.iter_properties().all(is_role_default)
    }

    pub(crate) fn is_changed(&self) -> bool {
        !self.original_properties.is_empty()
    }

    /// The number of property names whose value differs from the opened file. A renamed property
    /// counts twice.
    pub(crate) fn count_edits(&self) -> usize {
        let mut count = self.original_properties.len();
        for (&slot, original) in &self.original_properties {
            if let Some(original) = original
                && let Some(current) = self.get_property(slot)
                && original.name != current.name
            {
                count += 1;
            }
        }
        count
    }

    /// The encoding that saving will replace with UTF-8.
    pub(crate) fn find_replaced_encoding(&self) -> Option<&str> {
        let (encoding, _) = self.original_encoding.as_ref()?;
        self.is_changed().then_some(encoding.as_str())
    }

    /// The file to save.
    pub fn to_bytes(&self) -> Vec<u8> {
        match &self.original_encoding {
            Some((_, bytes)) if !self.is_changed() => bytes.to_vec(),
            _ => self.to_utf8_text().into_bytes(),
        }
    }

    /// Whether both documents serialize to the same bytes.
    pub(crate) fn has_same_bytes(&self, other: &Self) -> bool {
        let is_saved_as_is = |document: &Self| {
            document.original_encoding.is_none() && !document.trailing_text.starts_with('/')
        };
        if is_saved_as_is(self)
            && is_saved_as_is(other)
            && self.compute_text_length() != other.compute_text_length()
        {
            return false;
        }
        self.to_bytes() == other.to_bytes()
    }

    /// The text, with an XML declaration that is correct for UTF-8.
    pub(crate) fn to_utf8_text(&self) -> String {
        if self.original_encoding.is_some() && !self.is_verbatim() {
            encoding::rewrite_declaration_to_utf8(&self.to_text())
        } else {
            self.to_text()
        }
    }

    pub(crate) fn to_text(&self) -> String {
        let mut text = String::with_capacity(self.compute_text_length());
        text.extend(self.iter_text_segments());
        match self.trailing_text.strip_prefix('/') {
            Some(rest) if self.is_changed() => {
                text.insert(self.slots[0].leading_text.len(), '>');
                text.extend([self.line_ending, "</", &self.root_name, rest]);
            }
            _ => text.push_str(&self.trailing_text),
        }
        text
    }

    /// The document as it was opened.
    pub(crate) fn to_original(&self) -> Self {
        let mut document = self.clone();
        for (slot, property) in std::mem::take(&mut document.original_properties) {
            document.slots[slot.index()].property = property;
        }
        document
    }

    pub(crate) fn root_name(&self) -> &str {
        &self.root_name
    }

    pub(crate) fn includes(&self) -> &[XmlInclude] {
        &self.includes
    }

    /// Every slot in document order, with the index of the include that it is a fallback for.
    pub(crate) fn iter_slots_with_includes(&self) -> impl Iterator<Item = (SlotId, Option<usize>)> {
        self.iter_slots()
            .map(|(id, slot)| (id, slot.fallback_include.map(|index| index as usize)))
    }

    pub(crate) fn iter_properties(&self) -> impl Iterator<Item = &XmlProperty> {
        self.iter_slots()
            .filter_map(|(_, slot)| slot.property.as_ref())
    }

    pub(crate) fn get_property(&self, slot: SlotId) -> Option<&XmlProperty> {
        self.slots[slot.index()].property.as_ref()
    }

    /// The content of `slot` when the file was opened.
    pub(crate) fn get_original_property(&self, slot: SlotId) -> Option<&XmlProperty> {
        self.original_properties
            .get(&slot)
            .map_or_else(|| self.get_property(slot), Option::as_ref)
    }

    /// Sets, inserts or removes the property in `slot`, and returns the previous one. Passing that
    /// back reverts the edit.
    pub(crate) fn replace_property(
        &mut self,
        slot: SlotId,
        property: Option<XmlProperty>,
    ) -> Option<XmlProperty> {
        let current = &mut self.slots[slot.index()].property;
        let previous = std::mem::replace(current, property);
        let original = self
            .original_properties
            .entry(slot)
            .or_insert_with(|| previous.clone());
        if original == current {
            self.original_properties.remove(&slot);
        }
        previous
    }

    /// Inserts an empty slot directly after `anchor`.
    pub(crate) fn add_slot(&mut self, anchor: SlotId) -> SlotId {
        let id = SlotId(self.slots.len() as u32);
        let anchor = &mut self.slots[anchor.index()];
        let slot = PropertySlot {
            next: anchor.next.replace(id),
            ..PropertySlot::new_empty(anchor.original_index)
        };
        self.slots.push(slot);
        id
    }

    /// Whether Hadoop is certain to read a property inserted after `slot`.
    pub(crate) fn can_insert_after(&self, slot: SlotId) -> bool {
        self.slots[slot.index()].fallback_include.is_none()
            && self
                .get_property(slot)
                .is_some_and(XmlProperty::is_editable)
    }

    /// The last slot inside the root element.
    pub(crate) fn find_last_slot(&self) -> SlotId {
        self.iter_slots().last().map_or(SlotId(0), |(id, _)| id)
    }

    /// Orders parsed slots by position, and inserted slots after the parsed slot that they follow.
    pub(crate) fn get_sort_key(&self, slot: SlotId) -> (u32, u32) {
        (self.slots[slot.index()].original_index, slot.0)
    }

    /// Creates a property indented like the one in `template`, or else like the file's last.
    pub(crate) fn create_property(&self, name: &str, value: &str, template: SlotId) -> XmlProperty {
        let template = self.get_property(template).or_else(|| {
            self.iter_properties()
                .filter(|other| other.is_editable())
                .last()
        });
        XmlProperty::from_layout_template(template, name, value, self.line_ending)
    }

    /// The line of each slot in the file as it would be saved.
    pub(crate) fn compute_line_numbers(&self) -> SlotLineNumbers {
        let count_newlines =
            |text: &str| memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32;
        let mut lines = vec![0; self.slots.len()];
        let mut line = 1;
        for (id, slot) in self.iter_slots() {
            line += count_newlines(&slot.leading_text);
            lines[id.index()] = line;
            if let Some(property) = &slot.property {
                lines[id.index()] += count_newlines(property.slice_text_before_value());
                line += count_newlines(property.text());
            }
            line += count_newlines(&slot.trailing_comment);
        }
        SlotLineNumbers(lines)
    }

    fn compute_text_length(&self) -> usize {
        self.iter_text_segments().map(str::len).sum::<usize>() + self.trailing_text.len()
    }

    /// The text before `trailing_text`.
    fn iter_text_segments(&self) -> impl Iterator<Item = &str> {
        self.iter_slots().flat_map(|(_, slot)| {
            [
                slot.leading_text.as_str(),
                slot.property_text(),
                &slot.trailing_comment,
            ]
        })
    }

    fn iter_slots(&self) -> impl Iterator<Item = (SlotId, &PropertySlot)> {
        std::iter::successors(Some(SlotId(0)), |id| self.slots[id.index()].next)
            .map(|id| (id, &self.slots[id.index()]))
    }
}

impl XmlInclude {
    pub(crate) fn file_name(&self) -> &str {
        get_file_name(&self.href)
    }
}

/// The vector capacity for `count` properties, with spare elements so that an edit does not
/// reallocate.
pub(crate) fn compute_reserved_capacity(count: usize) -> usize {
    count + count / 8 + 16
}

/// The last component of a path or URL.
pub fn get_file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The number of trailing components that `left` and `right` have in common.
pub fn count_common_path_suffix(left: &str, right: &str) -> usize {
    let split_components =
        |path| str::rsplit(path, ['/', '\\']).filter(|&component| component != ".");
    split_components(left)
        .zip(split_components(right))
        .take_while(|(left, right)| left == right)
        .count()
}

/// The line of each property's value.
pub(crate) struct SlotLineNumbers(Vec<u32>);

impl SlotLineNumbers {
    pub(crate) fn get_line_number(&self, slot: SlotId) -> usize {
        self.0[slot.index()] as usize
    }
}

impl SlotId {
    fn index(self) -> usize {
        self.0 as usize
    }
}

impl PropertySlot {
    fn property_text(&self) -> &str {
        self.property.as_ref().map_or("", XmlProperty::text)
    }

    fn new_empty(original_index: u32) -> Self {
        Self {
            leading_text: Substr::new(),
            property: None,
            trailing_comment: Substr::new(),
            fallback_include: None,
            next: None,
            original_index,
        }
    }
}
