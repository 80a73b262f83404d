//! Parses XML within the input limits, and describes why a document is not well-formed. Knows
//! nothing of properties.

use roxmltree::Node;

use crate::base::input_limits;
use crate::{Error, ErrorKind, Result};

pub(crate) fn parse_xml(text: &str) -> Result<roxmltree::Document<'_>> {
    check_entities(text)?;
    check_namespaces(text)?;
    let options = roxmltree::ParsingOptions {
        allow_dtd: true,
        nodes_limit: input_limits::XML_NODES.maximum as u32,
        attributes_limit: input_limits::XML_ATTRIBUTES.maximum as u32,
        namespaces_limit: input_limits::XML_NAMESPACES.maximum as u32,
        ..Default::default()
    };
    let xml = roxmltree::Document::parse_with_options(text, options)
        .map_err(|error| convert_parse_error(&error, text))?;
    check_nesting_depth(&xml)?;
    Ok(xml)
}

/// The readers recurse, and the browser's stack is small.
fn check_nesting_depth(xml: &roxmltree::Document) -> Result<()> {
    let mut open_elements = Vec::new();
    for element in xml.descendants().filter(Node::is_element) {
        let parent = element.parent().map(|parent| parent.id());
        while open_elements
            .last()
            .is_some_and(|&last| Some(last) != parent)
        {
            open_elements.pop();
        }
        open_elements.push(element.id());
        input_limits::XML_DEPTH
            .check_count(open_elements.len())
            .map_err(|error| {
                error.with_position_after(&xml.input_text()[..element.range().start])
            })?;
    }
    Ok(())
}

/// roxmltree limits the nested expansions of one reference, but not the total expanded size.
fn check_entities(text: &str) -> Result<()> {
    const MAX_NESTED_REFERENCES: usize = 255;
    const MAX_MEASURED_ENTITIES: usize = 100;
    let find_entity_value = |offset: usize| {
        let rest = &text[offset + text[offset..].find(['"', '\''])?..];
        rest[1..].split(&rest[..1]).next()
    };
    let values: Vec<_> = memchr::memmem::find_iter(text.as_bytes(), "<!ENTITY")
        .take(MAX_MEASURED_ENTITIES + 1)
        .filter_map(find_entity_value)
        .collect();
    let Some(max_length) = values.iter().map(|value| value.len()).max() else {
        return Ok(());
    };
    let max_length = if values.len() > MAX_MEASURED_ENTITIES {
        text.len()
    } else {
        max_length
    };
    let has_nested_references = values.iter().any(|value| value.contains('&'));
    let expansion_count = if has_nested_references {
        MAX_NESTED_REFERENCES
    } else {
        1
    };
    let bytes_per_reference = max_length.saturating_mul(expansion_count);
    let reference_count = memchr::memchr_iter(b'&', text.as_bytes()).count();
    input_limits::EXPANSION_BYTES.check_count(bytes_per_reference.saturating_mul(reference_count))
}
/// roxmltree does not count namespace declarations as attributes, and compares them in quadratic
/// time.
fn check_namespaces(text: &str) -> Result<()> {
    let offsets: Vec<_> = memchr::memmem::find_iter(text.as_bytes(), "xmlns").collect();
    for tag_offsets in offsets.chunk_by(|&offset, &next| !text[offset..next].contains('<')) {
        input_limits::XML_ATTRIBUTES.check_count(tag_offsets.len())?;
    }
    Ok(())
}

fn convert_parse_error(error: &roxmltree::Error, text: &str) -> Error {
    use roxmltree::Error::*;
    let position = error.pos();
    let cause = match error {
        // roxmltree also reports this for deep nesting. Each tag creates at most two nodes: an
        // element and the text after it.
        NodesLimitReached if 2 * text.matches('<').count() < input_limits::XML_NODES.maximum => {
            return input_limits::XML_DEPTH.to_error();
        }
        NodesLimitReached => return input_limits::XML_NODES.to_error(),
        AttributesLimitReached => return input_limits::XML_ATTRIBUTES.to_error(),
        NamespacesLimitReached => return input_limits::XML_NAMESPACES.to_error(),
        UnexpectedDeclaration(_) => "nothing, not even a blank line, may come before <?xml".into(),
        UnexpectedCloseTag(open, found, _) => format!("<{open}> is not closed before </{found}>"),
        MalformedEntityReference(_) => "an & must be written &amp;".into(),
        InvalidComment(_) => "a comment may not contain --".into(),
        UnclosedRootNode | UnexpectedEndOfStream => {
            "the file ends before its elements are closed".into()
        }
        NoRootNode => "there is no <configuration> element".into(),
        UnknownToken(_) => "only comments are allowed outside the <configuration> element".into(),
        _ => error.to_string().replace(&format!(" at {position}"), ""),
    };
    let parse_error = Error::new(ErrorKind::InvalidXml(cause));
    match error {
        UnclosedRootNode | UnexpectedEndOfStream | NoRootNode => {
            parse_error.with_position_after(text.trim_ascii_end())
        }
        _ => parse_error.with_position(position.row as usize, position.col as usize),
    }
}
