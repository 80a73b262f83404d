//! Formats an impact as rows and lines of text. It compares nothing itself.

use super::{Impact, QueueDiff};
use crate::base::display::format_label_suffix;
use crate::model::diff::{PartitionCapacity, PartitionDiff, SettingDiff};
use crate::resource::VCORES;

/// One value that differs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImpactRow {
    /// A queue's path, or a description of the applications or the cluster.
    pub subject: String,
    pub attribute: String,
    /// The name of `attribute` in JSON output. Scripts match on it, so it never changes.
    pub id: &'static str,
    /// The partition, if the attribute has a value for each.
    pub label: Option<String>,
    /// `None` on the side that has no such queue.
    pub before: Option<String>,
    pub after: Option<String>,
    pub category: ImpactCategory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImpactCategory {
    /// An effective minimum or maximum.
    Resource,
    Setting,
    /// A limit that Hadoop computes from resources and settings.
    DerivedLimit,
    Placement,
    Application,
}

impl Impact {
    /// Saved applications and placement first, because they affect users at once.
    pub fn to_rows(&self) -> Vec<ImpactRow> {
        let mut rows = self.list_cluster_rows();
        rows.extend(
            self.queues
                .iter()
                .flat_map(|queue| self.list_queue_rows(queue)),
        );
        rows
    }

    /// A line for each application, placement and queue that differs in more than its path.
    pub fn to_lines(&self) -> Vec<String> {
        let cluster_rows = self.list_cluster_rows();
        let mut lines: Vec<_> = cluster_rows
            .iter()
            .map(|row| format!("{}: {}", row.subject, row.describe_change()))
            .collect();
        for queue in &self.queues {
            let changes: Vec<_> = self
                .list_queue_rows(queue)
                .iter()
                .map(ImpactRow::describe_change)
                .collect();
            let status = match (&queue.before, &queue.after, queue.find_previous_path()) {
                (None, _, _) => " (new)".into(),
                (_, None, _) => " (removed)".into(),
                (_, _, Some(path)) => format!(" (was {path})"),
                (_, _, None) => String::new(),
            };
            if !changes.is_empty() {
                lines.push(format!("{}{status}: {}", queue.path(), changes.join("; ")));
            }
        }
        lines
    }

    fn list_cluster_rows(&self) -> Vec<ImpactRow> {
        let build_row =
            |subject: &str, id: &'static str, before: &str, after: &str, category| ImpactRow {
                subject: subject.into(),
                attribute: id.into(),
                id,
                label: None,
                before: Some(before.into()),
                after: Some(after.into()),
                category,
            };
        let mut rows = Vec::new();
        for diff in &self.applications {
            rows.push(build_row(
                &diff.subject,
                "outcome",
                &diff.before,
                &diff.after,
                ImpactCategory::Application,
            ));
        }
        rows.extend(
            self.cluster_settings
                .iter()
                .map(|diff| ImpactRow::from_setting("cluster", diff)),
        );
        for diff in &self.placements {
            rows.push(build_row(
                &diff.subject,
                "placement",
                &diff.before,
                &diff.after,
                ImpactCategory::Placement,
            ));
        }
        rows
    }

    fn list_queue_rows(&self, queue: &QueueDiff) -> Vec<ImpactRow> {
        let mut rows = Vec::new();
        for partition in &queue.partitions {
            for bound in [ResourceBound::Minimum, ResourceBound::Maximum] {
                let format_side = |side| self.format_resource_bound(partition, side, bound);
                let before = partition.before.as_ref().map(format_side);
                let after = partition.after.as_ref().map(format_side);
                if before != after {
                    let attribute =
                        format!("{}{}", bound.title(), format_label_suffix(&partition.label));
                    let subject = queue.path().into();
                    let label = Some(partition.label.clone());
                    rows.push(ImpactRow {
                        subject,
                        attribute,
                        id: bound.id(),
                        label,
                        before,
                        after,
                        category: ImpactCategory::Resource,
                    });
                }
            }
        }
        rows.extend(
            queue
                .settings
                .iter()
                .map(|diff| ImpactRow::from_setting(queue.path(), diff)),
        );
        rows
    }

    /// Formats `bound` for one `side` of `partition`. A custom resource type is omitted if it is 0
    /// on both sides.
    fn format_resource_bound(
        &self,
        partition: &PartitionDiff,
        side: &PartitionCapacity,
        bound: ResourceBound,
    ) -> String {
        if let Some(nominal) = &side.nominal {
            return match bound {
                ResourceBound::Minimum => nominal.minimum.clone(),
                ResourceBound::Maximum => nominal.maximum.clone(),
            };
        }
        let mut amounts = Vec::new();
        for (resource, resource_type) in self.resource_types.iter().enumerate() {
            let mut sides = partition.before.iter().chain(&partition.after);
            if resource <= VCORES || sides.any(|side| bound.select_amounts(side)[resource] != 0) {
                amounts
                    .push(resource_type.format_exact_amount(bound.select_amounts(side)[resource]));
            }
        }
        amounts.join(", ")
    }
}

impl ImpactRow {
    fn from_setting(subject: &str, diff: &SettingDiff) -> Self {
        Self {
            subject: subject.into(),
            attribute: diff.setting.format_title(),
            id: diff.setting.id(),
            label: diff.setting.label().map(Into::into),
            before: diff.before.clone(),
            after: Some(diff.after.clone()),
            category: if diff.setting.is_derived() {
                ImpactCategory::DerivedLimit
            } else {
                ImpactCategory::Setting
            },
        }
    }

    /// The attribute with both values.
    pub(crate) fn describe_change(&self) -> String {
        match (&self.before, &self.after) {
            (Some(before), Some(after)) => format!("{} {before} -> {after}", self.attribute),
            (Some(before), None) => format!("{} {before} -> none", self.attribute),
            (None, Some(after)) if self.category == ImpactCategory::Setting => {
                format!("{}: {after}", self.attribute)
            }
            (None, after) => format!(
                "{} {}",
                self.attribute,
                after.as_deref().unwrap_or_default()
            ),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum ResourceBound {
    Minimum,
    Maximum,
}

impl ResourceBound {
    fn id(self) -> &'static str {
        match self {
            Self::Minimum => "effective-min",
            Self::Maximum => "effective-max",
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Minimum => "guaranteed",
            Self::Maximum => "maximum",
        }
    }

    pub(crate) fn display_name(self) -> &'static str {
        match self {
            Self::Minimum => "guarantee",
            Self::Maximum => "maximum",
        }
    }

    pub(crate) fn select_amounts(self, capacity: &PartitionCapacity) -> &[i64] {
        match self {
            Self::Minimum => &capacity.effective_min,
            Self::Maximum => &capacity.effective_max,
        }
    }
}
