//! A job's `containers`: an object for one container size, and an array for several.
//!
//! An untagged enum would lose the cause of an error.

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::jobs_file::ContainerRequestRecord;

struct RequestsVisitor;

pub(crate) fn serialize<S: Serializer>(
    requests: &[ContainerRequestRecord],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match requests {
        [request] => request.serialize(serializer),
        _ => requests.serialize(serializer),
    }
}

pub(crate) fn deserialize<'de, 'a, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<ContainerRequestRecord<'a>>, D::Error> {
    deserializer.deserialize_any(RequestsVisitor)
}

impl<'de> Visitor<'de> for RequestsVisitor {
    type Value = Vec<ContainerRequestRecord<'static>>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object for one container size, or a list of them")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Vec::new())
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        Ok(vec![ContainerRequestRecord::deserialize(
            MapAccessDeserializer::new(map),
        )?])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list))
    }
}
