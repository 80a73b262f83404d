//! Builds an analysis from a short text, for the unit tests of the model.
//!
//! Expected values in those tests follow Hadoop's source or were recorded from a ResourceManager.

use super::analysis::Analysis;
use crate::HadoopVersion;
use crate::config::configuration::Configuration;
use crate::config::keys::qualify_property_name;
use crate::config::queue_tree::QueueId;
use crate::resource::cluster::{Cluster, NodeGroup};

/// Analyzes `text`, which has one `name=value` for each property, separated by `;`.
///
/// A name needs no scheduler prefix, and a value keeps its whitespace. The cluster is one node of
/// 102400 MB and 100 vcores, unless `node=MB/VCORES` gives another size.
pub(super) fn analyze_text(version: HadoopVersion, text: &str) -> Analysis {
    let mut configuration = Configuration::default();
    let mut node_size = "102400/100";
    for assignment in text.split(';') {
        let (name, value) = assignment.trim_start().split_once('=').unwrap();
        if name == "node" {
            node_size = value;
        } else {
            configuration
                .set_property(&qualify_property_name(name), value)
                .unwrap();
        }
    }
    let (memory_mb, vcores) = node_size.split_once('/').unwrap();
    let mut cluster = Cluster::default();
    cluster.add_node_group(NodeGroup {
        name: String::new(),
        count: 1,
        label: String::new(),
        resources: [
            ("memory-mb".into(), memory_mb.parse().unwrap()),
            ("vcores".into(), vcores.parse().unwrap()),
        ]
        .into(),
    });
    Analysis::new(&configuration, &cluster, version).unwrap()
}

#[track_caller]
pub(super) fn get_queue_id(analysis: &Analysis, path: &str) -> QueueId {
    analysis.tree().find_queue_by_path(path).unwrap()
}
