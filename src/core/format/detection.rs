//! Detects the format of a file from its content, and calls the parser for that format.
//!
//! Knows nothing of other opened files.

use std::sync::Arc;

use serde::de::IgnoredAny;

use super::rest::{ResponseElement, ResponseSummary, infer_configuration};
use super::unsupported::{build_unsupported_error, detect_unsupported_format};
use super::vendor::dataproc;
use super::{
    ImportSection, PropertyPairs, SettingsImport, properties, rest, template, vendor, xml_fragment,
};
use crate::base::input_limits;
use crate::base::json_text::JsonMembers;
use crate::config::configuration::FileId;
use crate::config::xml::{Document, DocumentOrigin, SourceFile, SourceFormat};
use crate::resource::cluster::{CLUSTER_FILE, Cluster, NodeLabel};
use crate::scheduler::workload::{JOBS_FILE, Workload};
use crate::{Error, Result};

pub(crate) enum ParsedFile {
    Xml(Box<Document>),
    Settings(SettingsImport),
    SchedulerResponse(SettingsImport, ResponseSummary),
    Fair(Arc<DocumentOrigin>),
    Cluster(Cluster),
    Labels(Vec<NodeLabel>),
    Workload(Workload),
    /// The placement rules for `mapping-rule-json-file`.
    Rules(SourceFile),
}

pub(crate) fn parse_file(source: SourceFile) -> Result<ParsedFile> {
    let name = source.name.clone();
    let text = source.content();
    let content = match text.trim_start().chars().next() {
        None => Err(Error::invalid_input("the file is empty")),
        Some('<') => parse_xml_or_template(source),
        Some('{' | '[') => parse_json_file(text, &source),
        Some(_) => parse_text_file(&source)
            .and_then(reject_jinja_template)
            .map_err(|error| replace_template_error(text, error)),
    };
    content.map_err(|error| error.with_file(&name))
}

/// Replaces the stored `inference_errors` of `source` with the current messages.
pub(crate) fn recompute_inference_errors(source: &mut SourceFile) {
    let Some(origin) = &mut source.origin else {
        return;
    };
    if origin.format != SourceFormat::Scheduler || origin.inference_errors.is_empty() {
        return;
    }
    // The draft must open even if its response no longer does.
    if let Ok(ParsedFile::SchedulerResponse(import, _)) = parse_file(origin.source.clone()) {
        *origin = Arc::new(DocumentOrigin {
            auto_created_paths: origin.auto_created_paths.clone(),
            inference_errors: import.origin.inference_errors.clone(),
            ..DocumentOrigin::new(origin.format, origin.source.clone())
        });
    }
}

fn parse_xml_or_template(source: SourceFile) -> Result<ParsedFile> {
    if template::has_jinja_statement(&source.text) {
        return Err(build_unsupported_error(
            &source.text,
            template::JINJA_DESCRIPTION,
        ));
    }
    // Parsing consumes `source`, so it is cloned only if it may be a template.
    let has_markers = ["<#", "<%", "{%", "{{"]
        .iter()
        .any(|marker| source.text.contains(marker));
    if !has_markers {
        return parse_xml_file(source);
    }
    parse_xml_file(source.clone())
        .and_then(reject_jinja_template)
        .map_err(|error| replace_template_error(&source.text, error))
}

fn reject_jinja_template(content: ParsedFile) -> Result<ParsedFile> {
    let is_template = match &content {
        ParsedFile::Xml(document) => template::is_jinja_document(document),
        ParsedFile::Settings(import) => import
            .iter_pairs()
            .any(|(name, value)| template::has_jinja_tag(name, value)),
        ParsedFile::Fair(origin) => origin.source.text.contains(">{{"),
        _ => false,
    };
    if is_template {
        return Err(build_unsupported_error("", template::JINJA_DESCRIPTION));
    }
    Ok(content)
}

/// Replaces `error` if `text` is the input of a provisioning tool, whose syntax is the real cause.
fn replace_template_error(text: &str, error: Error) -> Error {
    match template::describe_template(text) {
        Some(description) => build_unsupported_error(text, description),
        None => error,
    }
}

fn parse_xml_file(source: SourceFile) -> Result<ParsedFile> {
    // A file with one of Hadoop's file names must be in a format that Hadoop accepts.
    let has_hadoop_name = FileId::LOADED
        .iter()
        .any(|file| file.default_name() == source.file_name());
    if !has_hadoop_name && xml_fragment::is_property_fragment(source.content()) {
        let pairs = xml_fragment::parse_fragment(source.content())?;
        return build_flat_import(&source, SourceFormat::Elements, pairs);
    }
    if !has_hadoop_name && source.text.contains("<source>yarn-default.xml</source>") {
        let sections =
            rest::split_pairs_into_sections(xml_fragment::parse_fragment(source.content())?);
        return Ok(build_settings_import(&source, SourceFormat::Conf, sections));
    }
    // The common case needs no clone of `source`.
    if source.text.contains("<configuration") && !source.text.contains("<allocations") {
        return Ok(ParsedFile::Xml(Box::new(Document::parse(source)?)));
    }
    let document = Document::parse(source.clone())?;
    let is_empty = document.iter_properties().next().is_none() && document.includes().is_empty();
    match document.root_name() {
        "allocations" => {
            let origin = DocumentOrigin::new(SourceFormat::Fair, source);
            Ok(ParsedFile::Fair(Arc::new(origin)))
        }
        "nodes" | "scheduler" | "nodeLabelsInfo" => {
            parse_rest_response(&ResponseElement::from_xml(source.content())?, &source)
        }
        root if is_empty && !has_hadoop_name => {
            let description = format!("XML of another kind, with the root <{root}>");
            Err(build_unsupported_error(&source.text, &description))
        }
        _ => Ok(ParsedFile::Xml(Box::new(document))),
    }
}

fn parse_json_file(text: &str, source: &SourceFile) -> Result<ParsedFile> {
    let container_count = memchr::memchr2_iter(b'{', b'[', text.as_bytes()).count();
    input_limits::JSON_CONTAINERS.check_count(container_count)?;
    let Err(json_error) = serde_json::from_str::<IgnoredAny>(text) else {
        return parse_valid_json(text, source);
    };
    let is_response = text.contains("\"schedulerInfo\"") || text.contains("\"nodeHostName\"");
    if is_response && let Some(quoted) = rest::quote_non_finite_numbers(text) {
        return parse_json_file(&quoted, source);
    }
    let error = Error::from(json_error);
    match detect_unsupported_format(text) {
        // This preserves the position of the syntax error.
        Some(description) => {
            Err(error.with_kind(build_unsupported_error(text, description).kind().clone()))
        }
        None => Err(replace_template_error(text, error)),
    }
}

fn parse_valid_json(text: &str, source: &SourceFile) -> Result<ParsedFile> {
    let members = JsonMembers::parse(text).unwrap_or(JsonMembers(Vec::new()));
    let file_name = source.file_name();
    let has_member = |name| members.get(name).is_some();
    let has_array = |name| members.get(name).is_some_and(|json| json.starts_with('['));
    if file_name == JOBS_FILE || has_member("jobs") || has_member("tests") {
        return Workload::from_json(text).map(ParsedFile::Workload);
    }
    if has_member("nodes") && !has_array("nodes") {
        return rest::parse_nodes(&ResponseElement::from_json(text)?).map(ParsedFile::Cluster);
    }
    if has_member("nodes") || (file_name == CLUSTER_FILE && !has_member("Cluster")) {
        return Cluster::from_json(text).map(ParsedFile::Cluster);
    }
    if has_member("nodeLabelInfo") || has_member("nodeLabelsInfo") || has_member("scheduler") {
        return parse_rest_response(&ResponseElement::from_json(text)?, source);
    }
    // `/get-node-labels` returns `{}` if there are no labels.
    if members.0.is_empty() && text.trim_start().starts_with('{') {
        return Ok(ParsedFile::Labels(Vec::new()));
    }
    if has_array("rules") {
        return Ok(ParsedFile::Rules(source.clone()));
    }
    if has_member("property") {
        let section = ImportSection::new(FileId::SCHEDULER, rest::parse_conf_response(text)?);
        return Ok(build_settings_import(
            source,
            SourceFormat::SchedulerConf,
            vec![section],
        ));
    }
    if has_array("properties") {
        let sections = rest::split_pairs_into_sections(rest::parse_conf_response(text)?);
        return Ok(build_settings_import(source, SourceFormat::Conf, sections));
    }
    if let Some((format, sections)) = vendor::parse_vendor_json(text)? {
        return Ok(build_settings_import(source, format, sections));
    }
    let error = build_unsupported_error(text, "JSON with no YARN settings or nodes in it");
    Err(replace_template_error(text, error))
}

fn parse_rest_response(response: &ResponseElement, source: &SourceFile) -> Result<ParsedFile> {
    if response.has_child("scheduler") {
        let (import, summary) = infer_configuration(response, source)?;
        Ok(ParsedFile::SchedulerResponse(import, summary))
    } else if response.has_child("nodes") {
        Ok(ParsedFile::Cluster(rest::parse_nodes(response)?))
    } else {
        Ok(ParsedFile::Labels(rest::parse_labels(response)))
    }
}

fn parse_text_file(source: &SourceFile) -> Result<ParsedFile> {
    let text = source.content();
    let has_key =
        |is_key: fn(&str) -> bool| properties::iter_pairs(text).any(|(name, _)| is_key(name));
    let is_property_element = |line: &str| line.trim_start().starts_with("<property");
    if has_key(|name| name.starts_with("yarn.") && !name.contains(' '))
        && !text.lines().any(is_property_element)
    {
        let pairs = properties::parse_properties(text)?;
        return build_flat_import(source, SourceFormat::Properties, pairs);
    }
    if dataproc::is_properties_flag(text) {
        let sections = dataproc::split_pairs_into_sections(&dataproc::parse_properties_flag(text)?);
        return Ok(build_settings_import(
            source,
            SourceFormat::DataprocFlag,
            sections,
        ));
    }
    if let Some(description) = detect_unsupported_format(text) {
        return Err(build_unsupported_error(text, description));
    }
    if has_key(dataproc::is_prefixed_key) {
        let sections = dataproc::split_pairs_into_sections(&properties::parse_properties(text)?);
        return Ok(build_settings_import(
            source,
            SourceFormat::DataprocLines,
            sections,
        ));
    }
    Err(build_unrecognized_text_error(text))
}

fn build_unrecognized_text_error(text: &str) -> Error {
    if text.contains("\":")
        && let Some(offset) = text.find("\n{").or(text.find("\n["))
    {
        let message = "there is text before the JSON, such as a comment or a code fence. Remove it";
        return Error::invalid_input(message).with_position_after(&text[..=offset]);
    }
    if text.contains("<property") {
        let message = "there is text before the XML, which Hadoop rejects";
        return Error::invalid_input(message).with_position(1, 1);
    }
    build_unsupported_error(text, "text with no line like yarn.….key=value")
}

fn build_flat_import(
    source: &SourceFile,
    format: SourceFormat,
    pairs: PropertyPairs,
) -> Result<ParsedFile> {
    if !pairs.iter().any(|(name, _)| name.starts_with("yarn.")) {
        let description = "settings of which none is YARN's";
        return Err(build_unsupported_error(&source.text, description));
    }
    let section = ImportSection { file: None, pairs };
    Ok(build_settings_import(source, format, vec![section]))
}

fn build_settings_import(
    source: &SourceFile,
    format: SourceFormat,
    sections: Vec<ImportSection>,
) -> ParsedFile {
    ParsedFile::Settings(SettingsImport {
        origin: Arc::new(DocumentOrigin::new(format, source.clone())),
        sections,
        is_standalone: false,
    })
}
