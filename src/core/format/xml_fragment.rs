//! `<property>` elements without a root element, as in pasted text or a safety valve.
//!
//! Knows nothing of vendors.

use super::PropertyPairs;
use crate::config::configuration::{Configuration, FileId};
use crate::config::diff::PropertyChange;
use crate::config::xml::{Document, SourceFile, escape_xml};
use crate::{Error, Result};

const ROOT_START_TAG: &str = "<configuration>";
const ROOT_END_TAG: &str = "</configuration>";

/// Whether the first element is a property.
pub(crate) fn is_property_fragment(mut text: &str) -> bool {
    while let Some((_, rest)) = text
        .trim_start()
        .strip_prefix("<!--")
        .and_then(|comment| comment.split_once("-->"))
    {
        text = rest;
    }
    text.trim_start().starts_with("<property")
}

/// The effective properties of a fragment, or of a complete file.
pub(crate) fn parse_fragment(text: &str) -> Result<PropertyPairs> {
    Ok(load_configuration(text)?.collect_scheduler_properties())
}

pub(crate) fn rewrite_fragment(text: &str, changes: &[PropertyChange]) -> Result<String> {
    let mut configuration = load_configuration(text)?;
    for PropertyChange { name, after, .. } in changes {
        match after {
            Some(value) => configuration.set_property(name, value)?,
            None => configuration.remove_property(name)?,
        }
    }
    // A new setting of yarn-site.xml was added to a separate document, and belongs in `text`.
    let site_properties = configuration
        .iter_documents()
        .filter(|&(file, _)| file != FileId::SCHEDULER)
        .flat_map(|(_, document)| document.iter_properties());
    let site_properties: String = site_properties.map(|property| property.text()).collect();
    let mut xml = configuration
        .get_document(FileId::SCHEDULER)
        .map_or_default(Document::to_text);
    let content_end = xml[..xml.rfind("</").unwrap_or(0)].trim_end().len();
    xml.insert_str(content_end, &site_properties);
    if is_property_fragment(text) {
        return Ok(xml[ROOT_START_TAG.len()..xml.len() - ROOT_END_TAG.len()].into());
    }
    Ok(xml)
}

/// A fragment with an element for each of `changes` that sets a value.
pub(crate) fn format_fragment(changes: &[PropertyChange]) -> Result<String> {
    let xml = rewrite_fragment(&format!("{ROOT_START_TAG}\n{ROOT_END_TAG}"), changes)?;
    Ok(xml
        .trim_prefix(ROOT_START_TAG)
        .trim_suffix(ROOT_END_TAG)
        .trim()
        .into())
}

/// A complete file, with its declaration and root element.
pub(crate) fn format_configuration_xml(pairs: &PropertyPairs) -> String {
    let format_element = |(name, value): &(String, String)| {
        format!(
            "  <property>\n    <name>{}</name>\n    <value>{}</value>\n  </property>\n",
            escape_xml(name),
            escape_xml(value)
        )
    };
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{ROOT_START_TAG}\n{}{ROOT_END_TAG}\n",
        pairs.iter().map(format_element).collect::<String>()
    )
}

fn load_configuration(text: &str) -> Result<Configuration> {
    let xml = if is_property_fragment(text) {
        [ROOT_START_TAG, text, ROOT_END_TAG].concat()
    } else {
        text.into()
    };
    let document = Document::parse(SourceFile::from_text("", &xml)).map_err(Error::without_file)?;
    Configuration::from_scheduler_document(document)
}
