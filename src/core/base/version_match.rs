//! Maps a version string of Apache Hadoop or of a vendor's distribution to a modeled version.
//!
//! Knows nothing of where the string comes from.

use std::str::FromStr;

use crate::HadoopVersion;

/// The modeled version for a string that `hadoop version` or a ResourceManager reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VersionMatch {
    pub version: HadoopVersion,
    /// Amazon's build, which reads keys that Apache Hadoop does not.
    pub is_emr: bool,
    /// How `version` differs from the reported version. `None` for an Apache build of that minor
    /// version.
    pub note: Option<String>,
}

impl VersionMatch {
    /// Falls back to the oldest modeled version if `version_text` has no number.
    pub(crate) fn from_reported(version_text: &str) -> Self {
        let numbers = parse_version_numbers(version_text);
        let is_emr = version_text.contains("-amzn-");
        let base_version = match numbers[..] {
            [3, 4, ..] => HadoopVersion::V3_4,
            [3, (5..), ..] | [(4..), ..] => HadoopVersion::V3_5,
            _ => HadoopVersion::V3_3,
        };
        // Cloudera appends the version of its Runtime to Hadoop's, and has backported much of the
        // scheduler of 3.4.
        let runtime = numbers
            .get(3..)
            .filter(|runtime| runtime.first() == Some(&7));
        let has_weights = matches!(
            runtime,
            Some([7, 1, (6..), ..] | [7, 2, (8..), ..] | [7, (3..), ..])
        );
        let hadoop_version = if has_weights {
            base_version.max(HadoopVersion::V3_4)
        } else {
            base_version
        };
        let is_same_minor_version = version_text.starts_with(&format!("{hadoop_version}."));
        let is_vendor_build = is_emr || numbers.len() > 3 || version_text.contains("-cdh");
        let caveat = if hadoop_version != base_version {
            "which has the weights and JSON placement rules that Cloudera backported. \
             Other details may differ"
        } else if !is_same_minor_version {
            "the nearest that it models. Results may differ"
        } else {
            "without the vendor's patches"
        };
        let is_exact = is_same_minor_version && !is_vendor_build;
        let note = format!(
            "Hadoop {version_text} is not modeled exactly. \
             Headroom uses Apache Hadoop {hadoop_version}, {caveat}."
        );
        Self {
            version: hadoop_version,
            is_emr,
            note: if is_exact { None } else { Some(note) },
        }
    }
}

impl FromStr for VersionMatch {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let version_text = text.trim().trim_prefix("Hadoop ");
        if let Ok(hadoop_version) = version_text.parse() {
            return Ok(Self {
                version: hadoop_version,
                is_emr: false,
                note: None,
            });
        }
        if !matches!(parse_version_numbers(version_text)[..], [2..=4, _, _, ..]) {
            let message = "expected 3.3, 3.4, 3.5, or the full version that `hadoop version` \
                prints, such as 3.1.1.7.1.9.0-387 or 3.3.6-amzn-2";
            return Err(message.into());
        }
        Ok(Self::from_reported(version_text))
    }
}

/// The dot-separated numbers before any suffix such as `-amzn-2`.
fn parse_version_numbers(version_text: &str) -> Vec<u32> {
    let numbers = version_text.split('-').next().unwrap_or_default();
    numbers
        .split('.')
        .map_while(|number| number.parse().ok())
        .collect()
}
