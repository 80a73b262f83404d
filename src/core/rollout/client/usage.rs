//! The used resources that a /scheduler response reports. Knows nothing of the configuration.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::format::rest::ResponseQueue;

#[derive(Clone, Default)]
pub struct ResourceUsage {
    by_queue_path: FxHashMap<String, AmountsByLabel>,
}

type AmountsByLabel = BTreeMap<String, AmountsByTypeName>;
type AmountsByTypeName = BTreeMap<String, i64>;

impl ResourceUsage {
    /// `None` if the response has no usage for the queue at `path`.
    pub fn get_used_amount(&self, path: &str, label: &str, type_name: &str) -> Option<i64> {
        let amounts = self.by_queue_path.get(path)?.get(label);
        let amount = amounts.and_then(|amounts| amounts.get(type_name));
        Some(amount.copied().unwrap_or(0))
    }

    /// Root, the first of `queues`, reports no usage, so it gets the sum of its children's.
    pub(super) fn from_queues(queues: &[ResponseQueue]) -> Self {
        let mut usage = Self::default();
        for queue in queues.iter().skip(1) {
            usage.add_queue_usage(&queue.path, queue);
            if queue.parent == Some(0) {
                usage.add_queue_usage("root", queue);
            }
        }
        usage
    }

    fn add_queue_usage(&mut self, path: &str, queue: &ResponseQueue) {
        for partition in queue.list_partition_usages() {
            let label = partition.get_child_text("partitionName");
            let amounts_by_label = self.by_queue_path.entry(path.into()).or_default();
            let amounts = amounts_by_label.entry(label.into()).or_default();
            for (type_name, amount) in partition.read_resource_amounts("used").unwrap_or_default() {
                *amounts.entry(type_name).or_default() += amount;
            }
        }
    }
}
