//! A REST response as a tree that is the same for its JSON and its XML.
//!
//! A JSON array becomes repeated children, as in XML, and every scalar becomes text. Hadoop
//! versions differ in whether they wrap a single item in an array, and in whether they quote
//! numbers. Knows nothing of any one endpoint.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use roxmltree::Node;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::Result;
use crate::config::xml::parse_xml;
use crate::resource::cluster::NodeGroup;

#[derive(Default)]
pub(crate) struct ResponseElement {
    name: String,
    pub(crate) text: String,
    children: Vec<ResponseElement>,
}

/// Amounts by the name of their resource type.
pub(crate) type ResourceAmounts = BTreeMap<String, i64>;

static EMPTY_ELEMENT: ResponseElement = ResponseElement {
    name: String::new(),
    text: String::new(),
    children: Vec::new(),
};

impl ResponseElement {
    /// The element whose children are the members of the JSON object `text`.
    pub(crate) fn from_json(text: &str) -> Result<Self> {
        let quoted = quote_non_finite_numbers(text);
        let mut deserializer =
            serde_json::Deserializer::from_str(quoted.as_deref().unwrap_or(text));
        let mut elements = Vec::new();
        let reader = JsonElementReader {
            name: "",
            siblings: &mut elements,
        };
        reader.deserialize(&mut deserializer)?;
        Ok(elements.pop().unwrap_or_default())
    }

    /// The element whose only child is the root of the XML document `text`.
    pub(crate) fn from_xml(text: &str) -> Result<Self> {
        let root = Self::from_node(parse_xml(text)?.root_element());
        Ok(Self {
            children: vec![root],
            ..Self::default()
        })
    }

    /// The first child called `name`, or an empty element.
    pub(crate) fn get_child(&self, name: &str) -> &Self {
        self.children
            .iter()
            .find(|child| child.name == name)
            .unwrap_or(&EMPTY_ELEMENT)
    }

    pub(crate) fn get_children(&self, name: &str) -> Vec<&Self> {
        self.children
            .iter()
            .filter(|child| child.name == name)
            .collect()
    }

    pub(crate) fn has_child(&self, name: &str) -> bool {
        self.children.iter().any(|child| child.name == name)
    }

    pub(crate) fn get_child_text(&self, name: &str) -> &str {
        self.get_child(name).text.trim()
    }

    /// The trimmed text of each child called `name`.
    pub(crate) fn list_child_texts(&self, name: &str) -> Vec<&str> {
        let children = self.children.iter().filter(|child| child.name == name);
        children.map(|child| child.text.trim()).collect()
    }

    pub(crate) fn parse_child_number<T: FromStr>(&self, name: &str) -> Option<T> {
        self.get_child_text(name).parse().ok()
    }

    pub(crate) fn is_child_true(&self, name: &str) -> bool {
        self.get_child_text(name) == "true"
    }

    /// The entry of each resource type in the `ResourceInfo` called `name`. Hadoop 2 has none.
    pub(crate) fn list_resource_types(&self, name: &str) -> Vec<&Self> {
        self.get_child(name)
            .get_child("resourceInformations")
            .get_children("resourceInformation")
    }

    /// The `ResourceInfo` called `name`.
    pub(crate) fn read_resource_amounts(&self, name: &str) -> Option<ResourceAmounts> {
        let resource = self.get_child(name);
        let vcores = resource.parse_child_number("vCores").unwrap_or(0);
        let mut amounts =
            NodeGroup::new(1, resource.parse_child_number("memory")?, vcores).resources;
        for entry in self.list_resource_types(name) {
            amounts.insert(
                entry.get_child_text("name").into(),
                entry.parse_child_number("value")?,
            );
        }
        Some(amounts)
    }

    /// The `ResourceInfo` called `name`, unless all of its amounts are 0.
    pub(crate) fn read_nonzero_amounts(&self, name: &str) -> Option<ResourceAmounts> {
        self.read_resource_amounts(name)
            .filter(|amounts| amounts.values().any(|&amount| amount != 0))
    }

    fn from_node(node: Node) -> Self {
        let mut children = Vec::new();
        for attribute in node.attributes() {
            children.push(Self {
                name: attribute.name().into(),
                text: attribute.value().into(),
                children: Vec::new(),
            });
        }
        for child in node.children().filter(Node::is_element) {
            children.push(Self::from_node(child));
        }
        Self {
            name: node.tag_name().name().into(),
            text: node.text().unwrap_or_default().into(),
            children,
        }
    }
}

/// `text` with quotation marks around each unquoted `INF`, `Infinity` and `NaN`, which Hadoop
/// writes and JSON does not allow. `None` if it has none.
pub(crate) fn quote_non_finite_numbers(text: &str) -> Option<String> {
    const TOKENS: [&str; 5] = ["-INF", "-Infinity", "INF", "Infinity", "NaN"];
    let bytes = text.as_bytes();
    let mut quoted = String::new();
    let mut copied_length = 0;
    let mut is_in_string = false;
    let mut index = 0;
    while index < bytes.len() {
        match bytes[index] {
            b'\\' => index += 1,
            b'"' => is_in_string = !is_in_string,
            b'-' | b'I' | b'N' if !is_in_string => {
                let suffix = &text[index..];
                if let Some(token) = TOKENS.into_iter().find(|token| suffix.starts_with(token)) {
                    quoted.extend([&text[copied_length..index], "\"", token, "\""]);
                    copied_length = index + token.len();
                    index = copied_length - 1;
                }
            }
            _ => {}
        }
        index += 1;
    }
    if copied_length == 0 {
        None
    } else {
        Some(quoted + &text[copied_length..])
    }
}

/// Appends one JSON value to `siblings`: nothing for `null`, and an element for each item of an
/// array.
struct JsonElementReader<'a> {
    name: &'a str,
    siblings: &'a mut Vec<ResponseElement>,
}

impl<'de> DeserializeSeed<'de> for JsonElementReader<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for JsonElementReader<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.siblings.push(ResponseElement {
            name: self.name.into(),
            text: text.into(),
            children: Vec::new(),
        });
        Ok(())
    }

    fn visit_bool<E: serde::de::Error>(self, value: bool) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_i64<E: serde::de::Error>(self, value: i64) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u64<E: serde::de::Error>(self, value: u64) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_f64<E: serde::de::Error>(self, value: f64) -> Result<(), E> {
        self.visit_str(&value.to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        loop {
            let reader = JsonElementReader {
                name: self.name,
                siblings: self.siblings,
            };
            if items.next_element_seed(reader)?.is_none() {
                return Ok(());
            }
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let mut children = Vec::new();
        while let Some(name) = members.next_key::<String>()? {
            members.next_value_seed(JsonElementReader {
                name: &name,
                siblings: &mut children,
            })?;
        }
        self.siblings.push(ResponseElement {
            name: self.name.into(),
            text: String::new(),
            children,
        });
        Ok(())
    }
}
