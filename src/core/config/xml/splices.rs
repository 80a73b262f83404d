//! A document's edits as replacements in its original text. This format is compact and independent
//! of the Headroom version.

use super::encoding::SourceFile;
use super::property::XmlProperty;
use super::{Document, SlotId};
use crate::{Error, Result};

/// Replaces `length` bytes at `offset` of the original UTF-8 text with `text`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TextSplice {
    pub(crate) offset: usize,
    pub(crate) length: usize,
    pub(crate) text: String,
}

impl Document {
    /// One splice for each modified property, in document order.
    pub(crate) fn compute_splices(&self) -> Vec<TextSplice> {
        let mut splices = Vec::new();
        if !self.is_changed() {
            return splices;
        }
        let mut offset = 0;
        for (id, slot) in self.iter_slots() {
            offset += slot.leading_text.len();
            let length = self
                .get_original_property(id)
                .map_or(0, |property| property.text().len());
            if self.original_properties.contains_key(&id) {
                splices.push(TextSplice {
                    offset,
                    length,
                    text: slot.property_text().into(),
                });
            }
            offset += length + slot.trailing_comment.len();
        }
        splices
    }

    /// The original file, and the value of [`is_new`](Self::is_new).
    pub(crate) fn build_original_source(&self) -> (SourceFile, bool) {
        let original_encoding = self
            .original_encoding
            .as_ref()
            .map(|(encoding, bytes)| (encoding.clone(), bytes.to_vec()));
        let text = if self.is_changed() {
            self.to_original().to_text()
        } else {
            self.to_text()
        };
        let source = SourceFile {
            name: self.name.clone(),
            text,
            original_encoding,
            origin: self.origin.clone(),
        };
        (source, self.is_new)
    }

    /// Parses `source` and reapplies `splices`.
    pub(crate) fn from_source_with_splices(
        source: SourceFile,
        is_new: bool,
        splices: &[TextSplice],
    ) -> Result<Self> {
        let mut document = Self {
            is_new,
            ..Self::parse(source)?
        };
        if splices.is_empty() {
            return Ok(document);
        }
        let Some(slots) = document.find_splice_slots(splices) else {
            let error = Error::stored_data("the stored edits do not match the stored file");
            return Err(error.with_file(&document.name));
        };
        document.insert_unparsed_splices(splices, slots);
        document.parse_modified_properties()?;
        Ok(document)
    }

    /// Writes the text of each splice to the corresponding element of `slots`, or to a new slot
    /// after it for an insertion.
    fn insert_unparsed_splices(&mut self, splices: &[TextSplice], slots: Vec<SlotId>) {
        let mut last_anchor = None;
        let mut last_inserted = SlotId(0);
        for (splice, mut slot) in splices.iter().zip(slots) {
            if splice.length == 0 {
                // Consecutive insertions at one offset keep their order.
                let predecessor = if last_anchor == Some(slot) {
                    last_inserted
                } else {
                    slot
                };
                last_anchor = Some(slot);
                last_inserted = self.add_slot(predecessor);
                slot = last_inserted;
            }
            let property = if splice.text.is_empty() {
                None
            } else {
                Some(XmlProperty::from_unparsed_text(&splice.text))
            };
            self.replace_property(slot, property);
        }
    }

    /// Parses the whole edited text, since a property may use the file's entities.
    fn parse_modified_properties(&mut self) -> Result<()> {
        let source =
            SourceFile::from_text(&self.name, self.to_text().trim_start_matches('\u{feff}'));
        let edited = Self::parse(source)?;
        let editable_slots: Vec<_> = self
            .iter_slots()
            .filter(|(_, slot)| slot.property.as_ref().is_some_and(XmlProperty::is_editable))
            .map(|(id, _)| id)
            .collect();
        let properties = edited
            .iter_properties()
            .filter(|property| property.is_editable());
        for (slot, property) in editable_slots.into_iter().zip(properties) {
            if self.original_properties.contains_key(&slot) {
                self.replace_property(slot, Some(property.clone()));
            }
        }
        Ok(())
    }

    /// For each splice, the slot whose property it replaces, or the last slot that ends at its
    /// offset.
    fn find_splice_slots(&self, splices: &[TextSplice]) -> Option<Vec<SlotId>> {
        let mut by_range = rustc_hash::FxHashMap::default();
        let mut offset = 0;
        for (id, slot) in self.iter_slots() {
            let length = slot.property_text().len();
            offset += slot.leading_text.len();
            by_range.insert((offset, length), id);
            offset += length + slot.trailing_comment.len();
            by_range.insert((offset, 0), id);
        }
        splices
            .iter()
            .map(|splice| by_range.get(&(splice.offset, splice.length)).copied())
            .collect()
    }
}
