//! Parses XML into a document, finding properties as Hadoop's `Configuration.Parser` does.
//!
//! That parser matches element names at any depth, so any root, wrapper or namespace works.

use std::iter::successors;
use std::ops::Range;

use arcstr::{ArcStr, Substr};
use roxmltree::Node;

use super::chunks::{find_chunk_end, map_in_parallel, measure_trailing_comment};
use super::encoding::SourceFile;
use super::parser::parse_xml;
use super::property::{SpanSyntax, TextSpan, XmlProperty};
use super::{Document, PropertySlot, SlotId, XmlInclude, encoding};
use crate::Result;
use crate::base::{input_limits, java};

/// A parse tree is several times the size of its text, so a large file is parsed in chunks of about
/// this many bytes.
const CHUNK_BYTES: usize = 64 << 10;
/// The input limits are checked after each batch.
const CHUNKS_PER_BATCH: usize = 32;
const ROOT_END_TAG: &str = "</configuration>";

pub(crate) fn parse_document(source: SourceFile) -> Result<Document> {
    parse_document_in_chunks(source, CHUNK_BYTES)
}

fn parse_document_in_chunks(source: SourceFile, chunk_size: usize) -> Result<Document> {
    encoding::check_declaration(&source)?;
    let text = &source.text;
    // If a chunk boundary falls inside a construct, or the XML is malformed, parse the whole file.
    let reader = match DocumentReader::from_chunks(text, chunk_size)? {
        Some(reader) => reader,
        None => DocumentReader::with_capacity_for(text).read_last_chunk(text.into(), 0)?,
    };
    reader.check_input_limits()?;
    let has_crlf = text
        .split_once('\n')
        .is_some_and(|(line, _)| line.ends_with('\r'));
    Ok(Document {
        trailing_text: reader.text.substr(reader.cursor..),
        root_name: reader.root_name,
        line_ending: if has_crlf { "\r\n" } else { "\n" },
        name: source.name,
        origin: source.origin,
        original_encoding: source
            .original_encoding
            .map(|(encoding, bytes)| (encoding, bytes.into())),
        slots: reader.slots,
        includes: reader.includes,
        original_properties: Default::default(),
        is_new: false,
    })
}
#[derive(Default)]
struct DocumentReader {
    /// The current chunk. All but the first start with a copy of the root's start tag.
    text: ArcStr,
    root_name: String,
    node_count: usize,
    slots: Vec<PropertySlot>,
    includes: Vec<XmlInclude>,
    /// The offset up to which `text` has been assigned to slots.
    cursor: usize,
    pending: PendingProperty,
}

/// The fields parsed since the last `<property>` start tag. Spans are relative to the chunk.
#[derive(Clone, Default)]
struct PendingProperty {
    name: Option<Substr>,
    value: Option<Substr>,
    is_final: bool,
    name_span: TextSpan,
    value_span: TextSpan,
}

impl PendingProperty {
    fn set_name(&mut self, name: Substr, span: TextSpan) {
        self.name = Some(name);
        self.name_span = span;
    }

    fn set_value(&mut self, value: Substr, span: TextSpan) {
        self.value = Some(value);
        self.value_span = span;
    }
}

impl DocumentReader {
    fn with_capacity_for(text: &str) -> Self {
        let count = memchr::memmem::find_iter(text.as_bytes(), "<property")
            .take(input_limits::PROPERTIES.maximum)
            .count();
        Self {
            slots: Vec::with_capacity(super::compute_reserved_capacity(count)),
            ..Self::default()
        }
    }

    /// `None` if `text` fits in one chunk, or a chunk cannot be parsed independently.
    fn from_chunks(text: &str, chunk_size: usize) -> Result<Option<Self>> {
        let Some(first_end) = find_chunk_end(text, 0, chunk_size) else {
            return Ok(None);
        };
        let mut reader = Self::with_capacity_for(text);
        let Some(tag) = reader.read_chunk("", &text[..first_end]) else {
            return Ok(None);
        };
        // Each chunk repeats the start tag, so a long tag increases the chunk size.
        let boundaries: Vec<_> = successors(Some(first_end), |&end| {
            find_chunk_end(text, end, end + chunk_size.max(tag.len()))
        })
        .collect();
        let texts: Vec<_> = boundaries
            .array_windows()
            .map(|&[start, end]| &text[start..end])
            .collect();
        let parse_chunk = |text: &&str| {
            let mut chunk_reader = Self::default();
            chunk_reader.read_chunk(&tag, text).map(|_| chunk_reader)
        };
        for batch in texts.chunks(CHUNKS_PER_BATCH) {
            for chunk in map_in_parallel(batch, parse_chunk) {
                let Some(chunk) = chunk else { return Ok(None) };
                reader.append_chunk(chunk)?;
            }
        }
        let last = [&tag, &text[boundaries[boundaries.len() - 1]..]].concat();
        Ok(reader.read_last_chunk(last.into(), tag.len()).ok())
    }

    fn read_last_chunk(mut self, chunk: ArcStr, prefix_length: usize) -> Result<Self> {
        let xml = parse_xml(&chunk)?;
        let content = self.read_root(&chunk, &xml, prefix_length);
        self.add_text_slot(chunk[..content.end].trim_ascii_end().len());
        self.root_name = chunk[xml.root_element().range().start + 1..]
            .split(is_tag_name_terminator)
            .next()
            .unwrap_or_default()
            .into();
        Ok(self)
    }

    /// Returns the root's start tag. `None` unless the chunk is well-formed, has no DTD and is
    /// consumed completely.
    fn read_chunk(&mut self, start_tag: &str, text: &str) -> Option<String> {
        let chunk = ArcStr::from([start_tag, text, ROOT_END_TAG].concat());
        let xml = parse_xml(&chunk).ok()?;
        let content = self.read_root(&chunk, &xml, start_tag.len());
        let (prolog, tag) = chunk[..content.start].split_at(xml.root_element().range().start);
        (self.cursor == content.end && !prolog.contains("<!DOCTYPE")).then(|| tag.into())
    }

    /// Appends the slots and includes of the next chunk.
    fn append_chunk(&mut self, next_reader: Self) -> Result<()> {
        let slot_offset = self.slots.len() as u32;
        let include_offset = self.includes.len() as u32;
        for mut include in next_reader.includes {
            include.preceding_slot = SlotId(include.preceding_slot.0 + slot_offset);
            self.includes.push(include);
        }
        for slot in next_reader.slots {
            let fallback_include = slot
                .fallback_include
                .map(|include| include + include_offset);
            self.push_slot(PropertySlot {
                original_index: slot.original_index + slot_offset,
                next: None,
                fallback_include,
                ..slot
            });
        }
        self.node_count += next_reader.node_count;
        self.check_input_limits()
    }

    fn check_input_limits(&self) -> Result<()> {
        input_limits::XML_NODES.check_count(self.node_count)?;
        // Each include and each of the root's two tags has a slot without a property.
        input_limits::PROPERTIES
            .check_count(self.slots.len().saturating_sub(self.includes.len() + 2))
    }

    /// Returns the range of the root element's content.
    fn read_root(
        &mut self,
        chunk: &ArcStr,
        xml: &roxmltree::Document,
        prefix_length: usize,
    ) -> Range<usize> {
        let content = get_content_range(xml.root_element(), chunk);
        self.text = chunk.clone();
        self.cursor = prefix_length;
        if prefix_length == 0 {
            self.add_text_slot(content.start);
        }
        self.visit_element(xml.root_element(), None);
        self.node_count += xml.descendants().len();
        content
    }

    fn visit_element(&mut self, element: Node, mut fallback_include: Option<u32>) {
        let tag = element.tag_name().name();
        match tag {
            "property" => self.start_property(element),
            "include" => fallback_include = self.add_include(element).or(fallback_include),
            _ => {}
        }
        for child in element.children().filter(Node::is_element) {
            self.visit_element(child, fallback_include);
        }
        match tag {
            "name" | "value" | "final" => self.finish_field_element(element, tag),
            "property" => self.finish_property(element, fallback_include),
            _ => {}
        }
    }

    fn start_property(&mut self, element: Node) {
        self.pending = PendingProperty::default();
        for attribute in element.attributes() {
            let content = self.to_shared_substr(attribute.value());
            let span = TextSpan::new(attribute.range_value(), SpanSyntax::Attribute);
            match attribute.name() {
                "name" => self.pending.set_name(content, span),
                "value" => self.pending.set_value(content, span),
                "final" => self.pending.is_final = content == "true",
                _ => {}
            }
        }
    }

    fn finish_field_element(&mut self, element: Node, tag: &str) {
        let content = self.get_element_text(element);
        let range = get_content_range(element, &self.text);
        let is_empty_tag =
            self.text[range.start..].starts_with("/>") && range.start + 2 == element.range().end;
        let span = if is_empty_tag {
            TextSpan::new(range.start..range.start + 2, SpanSyntax::EmptyTag)
        } else {
            TextSpan::new(range, SpanSyntax::ElementContent)
        };
        let pending = &mut self.pending;
        match tag {
            "final" => pending.is_final = content == "true",
            "name" if !content.is_empty() => {
                pending.set_name(content.substr_using(java::trim_whitespace), span)
            }
            "value" if !content.is_empty() => pending.set_value(content, span),
            "value" if pending.value.is_none() => pending.value_span = span,
            _ => {}
        }
    }

    fn finish_property(&mut self, element: Node, fallback_include: Option<u32>) {
        let PendingProperty {
            name: Some(name),
            value,
            is_final,
            name_span,
            value_span,
        } = self.pending.clone()
        else {
            return;
        };
        let mut property = XmlProperty {
            name,
            value,
            is_final,
            text: Substr::new(),
            name_span: TextSpan::default(),
            value_span: TextSpan::default(),
        };
        let mut slot = PropertySlot {
            fallback_include,
            ..PropertySlot::new_empty(self.slots.len() as u32)
        };
        let Range { start, end } = element.range();
        let is_in_element = |span: TextSpan| {
            span.syntax == SpanSyntax::Missing
                || start <= span.start as usize && span.end as usize <= end
        };
        // The text of an element from an entity, or of one that encloses another property, already
        // belongs to a slot.
        if start >= self.cursor && is_in_element(name_span) && is_in_element(value_span) {
            let start = self.text[..start].trim_ascii_end().len().max(self.cursor);
            let to_relative_span = |span: TextSpan| {
                let range = span.range();
                let relative_range =
                    range.start.saturating_sub(start)..range.end.saturating_sub(start);
                TextSpan::new(relative_range, span.syntax)
            };
            property.text = self.text.substr(start..end);
            property.name_span = to_relative_span(name_span);
            property.value_span = to_relative_span(value_span);
            slot.leading_text = self.text.substr(self.cursor..start);
            self.cursor = end + measure_trailing_comment(&self.text[end..]);
            slot.trailing_comment = self.text.substr(end..self.cursor);
        }
        self.push_slot(PropertySlot {
            property: Some(property),
            ..slot
        });
    }

    fn add_include(&mut self, element: Node) -> Option<u32> {
        let href = element
            .attributes()
            .find(|attribute| attribute.name() == "href")?
            .value()
            .to_owned();
        self.add_text_slot(element.range().start);
        let has_fallback = element
            .descendants()
            .any(|node| node.has_tag_name("fallback"));
        self.includes.push(XmlInclude {
            href,
            has_fallback,
            preceding_slot: SlotId(self.slots.len() as u32 - 1),
        });
        Some(self.includes.len() as u32 - 1)
    }

    fn add_text_slot(&mut self, end: usize) {
        let end = end.max(self.cursor);
        self.push_slot(PropertySlot {
            leading_text: self.text.substr(self.cursor..end),
            ..PropertySlot::new_empty(self.slots.len() as u32)
        });
        self.cursor = end;
    }

    fn push_slot(&mut self, slot: PropertySlot) {
        if let Some(last) = self.slots.last_mut() {
            last.next = Some(SlotId(slot.original_index));
        }
        self.slots.push(slot);
    }

    fn get_element_text(&self, element: Node) -> Substr {
        match element.first_child() {
            Some(child) if child.is_text() && !child.has_siblings() => {
                self.to_shared_substr(child.text().unwrap_or_default())
            }
            _ => element
                .descendants()
                .filter(Node::is_text)
                .filter_map(|node| node.text())
                .collect::<String>()
                .into(),
        }
    }

    /// Avoids a copy if `content` is a slice of the chunk.
    fn to_shared_substr(&self, content: &str) -> Substr {
        self.text
            .try_substr_from(content)
            .unwrap_or_else(|| content.into())
    }
}

/// The range between the tags of `element`, or the empty range before its `/>`.
fn get_content_range(element: Node, text: &str) -> Range<usize> {
    let Range { start, end } = element.range();
    if text[..end].ends_with("/>") {
        return end - 2..end - 2;
    }
    let attributes_end = element
        .attributes()
        .next_back()
        .map_or(start, |attribute| attribute.range().end);
    let content_start = text[attributes_end..end]
        .find('>')
        .map_or(end, |offset| attributes_end + offset + 1);
    content_start..text[..end].rfind('<').unwrap_or(end).max(content_start)
}

fn is_tag_name_terminator(character: char) -> bool {
    matches!(character, '/' | '>') || character.is_ascii_whitespace()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunked_parse_matches_single_pass_parse() {
        let property =
            |name: &str| format!("\n  <property><name>{name}</name><value>1</value></property>");
        let [a, b, c] = ["a", "b", "c"].map(property);
        let bodies = [
            format!("{a} <!-- of a -->{b}{c}\n"),
            format!(
                "{a}<!--{b}{b} -->\n<xi:include href='x'><xi:fallback>{c}</xi:fallback>\
                 </xi:include>{a}"
            ),
            format!(
                "{a}<xi:include href='x'/>{b}{b}<xi:include href='y'>\
                 <xi:fallback>{c}</xi:fallback></xi:include>{a}{c}"
            ),
            format!("{a}<group>{b}</group><property></property><![CDATA[{c}]]>{c}"),
            format!("{a}{b}{c}<a>"),
            format!("{a}{b}&entity;{c}"),
        ];
        let prologs = [
            "<?xml version='1.0'?>",
            "<!DOCTYPE configuration [<!ENTITY entity 'x'>]>",
        ];
        for (body, prolog) in bodies
            .iter()
            .flat_map(|body| prologs.map(|prolog| (body, prolog)))
        {
            let text = format!(
                "{prolog}<configuration xmlns:xi='x'>{body}</configuration><!-- </property> -->"
            );
            let parse_slots = |chunk_size| -> Result<(Vec<_>, Vec<_>)> {
                let document =
                    parse_document_in_chunks(SourceFile::from_text("file", &text), chunk_size)?;
                assert_eq!(document.to_text(), text);
                let to_fields = |slot: &PropertySlot| {
                    (
                        slot.leading_text.clone(),
                        slot.property.clone(),
                        slot.fallback_include,
                        slot.original_index,
                        slot.next,
                    )
                };
                let includes = document
                    .includes
                    .iter()
                    .map(|include| (include.href.clone(), include.preceding_slot));
                Ok((
                    document.slots.iter().map(to_fields).collect(),
                    includes.collect(),
                ))
            };
            for chunk_size in 1..text.len() {
                assert_eq!(
                    parse_slots(chunk_size),
                    parse_slots(CHUNK_BYTES),
                    "chunk size {chunk_size} for {text}"
                );
            }
        }
    }
}
