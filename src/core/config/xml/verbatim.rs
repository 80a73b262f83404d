//! A file that is not XML, as a document with one property whose value is the file's text.

use arcstr::{ArcStr, Substr};

use super::encoding::SourceFile;
use super::property::{SpanSyntax, TextSpan, XmlProperty};
use super::splices::TextSplice;
use super::{Document, PropertySlot, SlotId};

const CONTENT_SLOT: SlotId = SlotId(1);

impl Document {
    pub(crate) fn from_verbatim(source: SourceFile, property_name: &str) -> Self {
        let byte_order_mark = &source.text[..source.text.len() - source.content().len()];
        let start = PropertySlot {
            leading_text: byte_order_mark.into(),
            next: Some(CONTENT_SLOT),
            ..PropertySlot::new_empty(0)
        };
        let content = PropertySlot {
            property: Some(build_property(property_name, source.content())),
            ..PropertySlot::new_empty(1)
        };
        Self {
            name: source.name,
            original_encoding: source
                .original_encoding
                .map(|(encoding, bytes)| (encoding, bytes.into())),
            slots: vec![start, content],
            trailing_text: Substr::new(),
            root_name: String::new(),
            includes: Vec::new(),
            original_properties: Default::default(),
            line_ending: "\n",
            is_new: false,
            origin: None,
        }
    }

    /// Reopens a verbatim file and reapplies its stored edit, the only element of `splices`.
    pub(crate) fn from_verbatim_with_splices(
        source: SourceFile,
        property_name: &str,
        splices: &[TextSplice],
    ) -> Self {
        let mut document = Self::from_verbatim(source, property_name);
        if let Some(splice) = splices.first() {
            document.replace_property(
                CONTENT_SLOT,
                Some(build_property(property_name, &splice.text)),
            );
        }
        document
    }

    pub(crate) fn is_verbatim(&self) -> bool {
        self.root_name.is_empty()
    }
}

fn build_property(name: &str, content: &str) -> XmlProperty {
    let text: Substr = ArcStr::from(content).into();
    XmlProperty {
        name: name.into(),
        value: Some(text.clone()),
        is_final: false,
        name_span: TextSpan::default(),
        value_span: TextSpan::new(0..text.len(), SpanSyntax::Verbatim),
        text,
    }
}
