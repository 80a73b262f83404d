//! One `<property>` element: the name and value that Hadoop reads, and its text, which an edit
//! changes minimally.

use std::ops::Range;

use arcstr::{ArcStr, Substr};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct XmlProperty {
    pub(crate) name: Substr,
    /// `None` where Hadoop finds no value, as in `<value></value>`.
    pub(crate) value: Option<Substr>,
    pub(crate) is_final: bool,
    /// The element and the whitespace before it. Empty if an entity or an enclosing property
    /// contains its text.
    pub(crate) text: Substr,
    pub(crate) name_span: TextSpan,
    pub(crate) value_span: TextSpan,
}

/// The range of the name or the value in a property's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TextSpan {
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) syntax: SpanSyntax,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum SpanSyntax {
    #[default]
    Missing,
    /// The text between a start tag and an end tag.
    ElementContent,
    /// The `/>` of `<value/>`.
    EmptyTag,
    Attribute,
    /// The whole text of a file that is not XML.
    Verbatim,
}

impl XmlProperty {
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Whether the property has text of its own to change or remove.
    pub(crate) fn is_editable(&self) -> bool {
        !self.text.is_empty()
    }

    /// `None` if the property is not editable or has no value element or attribute.
    pub(crate) fn with_value(&self, value: &str) -> Option<Self> {
        let mut edited = self.replace_span(self.value_span, value)?;
        // Hadoop ignores an empty element, but not an empty attribute.
        let has_value = !value.is_empty() || edited.value_span.syntax == SpanSyntax::Attribute;
        edited.value = has_value.then(|| value.into());
        Some(edited)
    }

    pub(crate) fn with_name(&self, name: &str) -> Option<Self> {
        Some(Self {
            name: name.into(),
            ..self.replace_span(self.name_span, name)?
        })
    }

    /// A placeholder for `text` that has not been parsed yet.
    pub(crate) fn from_unparsed_text(text: &str) -> Self {
        Self {
            name: Substr::new(),
            value: None,
            is_final: false,
            text: text.into(),
            name_span: TextSpan::default(),
            value_span: TextSpan::default(),
        }
    }

    pub(crate) fn slice_text_before_value(&self) -> &str {
        self.text
            .get(..self.value_span.start as usize)
            .unwrap_or_default()
    }

    pub(crate) fn from_layout_template(
        template: Option<&Self>,
        name: &str,
        value: &str,
        line_ending: &str,
    ) -> Self {
        let [leading_indent, inner_indent, closing_indent] = match template {
            Some(template) => template.detect_indentation().map(str::to_owned),
            None => ["  ", "    ", "  "].map(|indent| format!("{line_ending}{indent}")),
        };
        let mut text = format!("{leading_indent}<property>{inner_indent}<name>");
        let name_span = append_escaped_text(&mut text, name);
        text.extend(["</name>", &inner_indent, "<value>"]);
        let value_span = append_escaped_text(&mut text, value);
        text.extend(["</value>", &closing_indent, "</property>"]);
        let value = (!value.is_empty()).then(|| value.into());
        Self {
            name: name.into(),
            value,
            is_final: false,
            text: ArcStr::from(text).into(),
            name_span,
            value_span,
        }
    }

    /// The whitespace before the element, before its first child and before its end tag.
    fn detect_indentation(&self) -> [&str; 3] {
        fn get_leading_whitespace(text: &str) -> &str {
            &text[..text.len() - text.trim_ascii_start().len()]
        }
        let inside = self.text.split_once('>').map_or("", |(_, inside)| inside);
        let content = inside.rsplit_once('<').map_or("", |(content, _)| content);
        [
            get_leading_whitespace(&self.text),
            get_leading_whitespace(inside),
            &content[content.trim_ascii_end().len()..],
        ]
    }

    fn replace_span(&self, span: TextSpan, content: &str) -> Option<Self> {
        if !self.is_editable() {
            return None;
        }
        let old_content = self.text.get(span.range())?;
        let encoded = match span.syntax {
            SpanSyntax::Missing => return None,
            SpanSyntax::ElementContent => escape_xml(content) + &extract_comments(old_content),
            SpanSyntax::EmptyTag => escape_xml(content),
            SpanSyntax::Attribute => escape_span_content(content, span.syntax),
            SpanSyntax::Verbatim => content.to_owned(),
        };
        let before = &self.text[..span.start as usize];
        let after = &self.text[span.end as usize..];
        let mut new_start = before.len();
        let mut new_syntax = span.syntax;
        let text = if span.syntax == SpanSyntax::EmptyTag {
            new_start += ">".len();
            new_syntax = SpanSyntax::ElementContent;
            ArcStr::from([before, ">", &encoded, "</value>", after].concat())
        } else {
            ArcStr::from([before, &encoded, after].concat())
        };
        let shift_offset = |offset: u32| offset as usize + text.len() - self.text.len();
        let adjust_span = |other: TextSpan| {
            if other == span {
                TextSpan::new(new_start..new_start + encoded.len(), new_syntax)
            } else if other.start >= span.end {
                TextSpan::new(
                    shift_offset(other.start)..shift_offset(other.end),
                    other.syntax,
                )
            } else {
                other
            }
        };
        Some(Self {
            name_span: adjust_span(self.name_span),
            value_span: adjust_span(self.value_span),
            text: text.into(),
            ..self.clone()
        })
    }
}

impl TextSpan {
    pub(crate) fn new(range: Range<usize>, syntax: SpanSyntax) -> Self {
        Self {
            start: range.start as u32,
            end: range.end as u32,
            syntax,
        }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

fn append_escaped_text(text: &mut String, content: &str) -> TextSpan {
    let start = text.len();
    text.push_str(&escape_span_content(content, SpanSyntax::ElementContent));
    TextSpan::new(start..text.len(), SpanSyntax::ElementContent)
}

/// Escapes `text` as the content of an element.
pub(crate) fn escape_xml(text: &str) -> String {
    escape_span_content(text, SpanSyntax::ElementContent)
}

/// Escapes `text` so that an XML parser returns it unchanged.
fn escape_span_content(text: &str, syntax: SpanSyntax) -> String {
    let mut encoded = String::with_capacity(text.len());
    for character in text.chars() {
        match (character, syntax) {
            ('&', _) => encoded.push_str("&amp;"),
            ('<', _) => encoded.push_str("&lt;"),
            ('>', _) => encoded.push_str("&gt;"),
            ('\r', _) | ('"' | '\'' | '\n' | '\t', SpanSyntax::Attribute) => {
                encoded.push_str(&format!("&#{};", character as u32))
            }
            _ => encoded.push(character),
        }
    }
    encoded
}

/// The XML comments in `content`, which an edit preserves.
fn extract_comments(mut content: &str) -> String {
    let mut comment_text = String::new();
    while let Some(start) = content.find("<!") {
        let is_comment = content[start..].starts_with("<!--");
        let Some(length) = content[start..].find(if is_comment { "-->" } else { "]]>" }) else {
            break;
        };
        let end = start + length + "-->".len();
        if is_comment {
            comment_text.push_str(&content[start..end]);
        }
        content = &content[end..];
    }
    comment_text
}
