//! Decodes a file in the encoding that its byte-order mark or XML declaration specifies.

use std::ops::Range;
use std::sync::Arc;

use super::origin::DocumentOrigin;
use crate::base::input_limits;
use crate::{Error, Result};

/// The platform's decoder: the text of `bytes`, byte-order mark included, or `None` if the encoding
/// is unknown or the bytes are not valid in it.
pub(super) type TextDecoder = fn(encoding: &str, bytes: &[u8]) -> Option<String>;

/// The name and decoded text of a file whose format is not yet detected.
#[derive(Clone)]
pub struct SourceFile {
    pub(crate) name: String,
    pub(crate) text: String,
    /// The encoding and the bytes of a file that was not UTF-8.
    pub(crate) original_encoding: Option<(String, Vec<u8>)>,
    pub(crate) origin: Option<Arc<DocumentOrigin>>,
}

impl SourceFile {
    /// Text that needs no decoding, such as a paste.
    pub fn from_text(name: &str, text: &str) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            original_encoding: None,
            origin: None,
        }
    }

    pub fn decode_bytes(name: &str, bytes: Vec<u8>, decoder: TextDecoder) -> Result<Self> {
        input_limits::FILE_BYTES
            .check_count(bytes.len())
            .map_err(|error| error.with_file(name))?;
        let encoding = detect_encoding(&bytes);
        if is_utf8(&encoding) {
            let text = String::from_utf8(bytes)
                .map_err(|error| build_utf8_error(error.as_bytes()).with_file(name))?;
            return Ok(Self {
                name: name.into(),
                text,
                original_encoding: None,
                origin: None,
            });
        }
        let Some(text) = decoder(&encoding, &bytes) else {
            let message = format!("the file cannot be decoded as {encoding}, which it declares");
            return Err(Error::invalid_encoding(message).with_file(name));
        };
        Ok(Self {
            name: name.into(),
            text,
            original_encoding: Some((encoding, bytes)),
            origin: None,
        })
    }

    pub(crate) fn file_name(&self) -> &str {
        super::get_file_name(&self.name)
    }

    /// The text after any byte-order mark.
    pub fn content(&self) -> &str {
        self.text.trim_start_matches('\u{feff}')
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.original_encoding
            .as_ref()
            .map_or(self.text.as_bytes(), |(_, bytes)| bytes)
            .to_vec()
    }
}

/// The same XML with a declaration that says UTF-8 and no byte-order mark.
pub(crate) fn rewrite_declaration_to_utf8(text: &str) -> String {
    let mut text = text.trim_start_matches('\u{feff}').to_owned();
    if let Some(range) = find_declared_encoding(&text) {
        text.replace_range(range, "UTF-8");
    } else if text.starts_with("<?xml ")
        && let Some(version) = find_attribute_value(&text, "version")
    {
        text.insert_str(version.end + 1, " encoding=\"UTF-8\"");
    } else {
        text.insert_str(0, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>");
    }
    text
}

/// Rejects a byte-order mark and a declaration that disagree, as Hadoop's parser does.
pub(crate) fn check_declaration(source: &SourceFile) -> Result<()> {
    let Some(content) = source.text.strip_prefix('\u{feff}') else {
        return Ok(());
    };
    let Some(range) = find_declared_encoding(content) else {
        return Ok(());
    };
    let declared_encoding = &content[range.clone()];
    let bom_encoding = source
        .original_encoding
        .as_ref()
        .map_or("UTF-8", |(encoding, _)| encoding);
    let is_utf16 = |encoding: &str| encoding.to_ascii_uppercase().starts_with("UTF-16");
    if is_utf16(bom_encoding) == is_utf16(declared_encoding) {
        return Ok(());
    }
    let message = format!(
        "the file is saved as {bom_encoding} but declares {declared_encoding}, which Hadoop \
         rejects. Save it in the encoding that it declares"
    );
    Err(Error::invalid_encoding(message).with_position_after(&content[..range.start]))
}

fn detect_encoding(bytes: &[u8]) -> String {
    match bytes {
        // Without a byte-order mark, the first bytes of the declaration show the byte order.
        [0xFF, 0xFE, ..] | [b'<', 0, b'?', 0, ..] => "UTF-16LE".into(),
        [0xFE, 0xFF, ..] | [0, b'<', 0, b'?', ..] => "UTF-16BE".into(),
        _ => {
            let start = String::from_utf8_lossy(&bytes[..bytes.len().min(256)]);
            find_declared_encoding(&start)
                .map_or("UTF-8", |range| &start[range])
                .into()
        }
    }
}

fn find_declared_encoding(text: &str) -> Option<Range<usize>> {
    if !text.starts_with("<?xml") {
        return None;
    }
    let declaration = &text[..text.find("?>")?];
    find_attribute_value(declaration, "encoding")
}

fn find_attribute_value(text: &str, attribute: &str) -> Option<Range<usize>> {
    let name_offset = text.find(attribute)?;
    let start = name_offset + text[name_offset..].find(['"', '\''])? + 1;
    Some(start..start + text[start..].find(['"', '\''])?)
}

fn is_utf8(encoding: &str) -> bool {
    encoding.eq_ignore_ascii_case("UTF-8") || encoding.eq_ignore_ascii_case("UTF8")
}

fn build_utf8_error(bytes: &[u8]) -> Error {
    let message =
        "this is not UTF-8. Save the file as UTF-8, or name its encoding in the XML declaration";
    Error::invalid_encoding(message)
        .with_position_after(bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()))
}
