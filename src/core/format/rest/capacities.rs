//! Infers `capacity` and `maximum-capacity` of one queue on one partition from a `/scheduler`
//! response.
//!
//! Knows nothing of property names.

use super::element::{ResourceAmounts, ResponseElement};
use super::scheduler::ResponseQueue;
use crate::HadoopVersion;
use crate::base::display::format_decimal;
use crate::model::settings::parse_vector_entries;

/// A queue below root on one partition.
pub(super) struct QueuePartition<'a> {
    pub(crate) queue: &'a ResponseQueue<'a>,
    pub(crate) partition: &'a ResponseElement,
    pub(crate) parent_partition: Option<&'a ResponseElement>,
    pub(crate) root_partition: Option<&'a ResponseElement>,
    pub(crate) is_parent_root: bool,
    pub(crate) version: HadoopVersion,
    pub(crate) is_legacy: bool,
}

/// More decimal places than an `f32` percentage can need.
const MAX_PRECISION: usize = 12;

impl QueuePartition<'_> {
    /// A response also lists the labels that a queue has only used, and those that only its parent
    /// has.
    pub(crate) fn is_configured(&self) -> bool {
        if self.partition.get_child_text("partitionName").is_empty() {
            return true;
        }
        if !self.is_legacy {
            // A leaf from a leaf-queue-template has a vector on every label of its parent, but no
            // resources there.
            let is_skipped = self.parent_partition.and_then(get_effective_max).is_some()
                && get_effective_max(self.partition).is_none();
            return get_capacity_vector(self.partition).contains('=') && !is_skipped;
        }
        if self.is_absolute() && self.version.uses_parent_labels() {
            return self.has_configured_min_resource();
        }
        // An auto-created queue has a weight on each label of its parent.
        let has_explicit_weight = self.read_weight().is_some() && !self.queue.is_auto_created();
        let has_positive_percent = ["capacity", "absoluteMaxCapacity", "maxAMLimitPercentage"]
            .into_iter()
            .filter_map(|field| self.partition.parse_child_number::<f32>(field))
            .any(|percent| percent > 0.0);
        has_explicit_weight || has_positive_percent || self.has_configured_min_resource()
    }

    pub(crate) fn infer_capacity(&self) -> Option<String> {
        if !self.is_legacy {
            return normalize_vector(get_capacity_vector(self.partition));
        }
        if let Some(weight) = self.read_weight() {
            return Some(format!("{weight}w"));
        }
        if self.is_absolute() {
            let amounts = self
                .partition
                .read_resource_amounts("configuredMinResource")?;
            return Some(format_resource_amounts(&amounts));
        }
        Some(infer_configured_percent(
            self.partition.parse_child_number("capacity")?,
        ))
    }

    /// `None` for the default.
    pub(crate) fn infer_maximum(&self) -> Option<String> {
        if let Some(amounts) = self.partition.read_nonzero_amounts("configuredMaxResource") {
            let parent_amounts = self
                .parent_partition
                .and_then(|parent| parent.read_resource_amounts("configuredMaxResource"));
            let is_inherited = self.has_configured_min_resource()
                && !self.is_parent_root
                && parent_amounts.as_ref() == Some(&amounts);
            if !is_inherited {
                return Some(format_resource_amounts(&amounts));
            }
        }
        if self.is_legacy && self.is_absolute() {
            return None;
        }
        let reported_percent = self.read_maximum_percent()?;
        let derived = if self.is_legacy {
            self.derive_legacy_maximum(&reported_percent)
        } else {
            self.derive_maximum()
        };
        match derived {
            InferredMaximum::Inherited => None,
            InferredMaximum::Value(value) => Some(value),
            InferredMaximum::Unknown if reported_percent == "100" => None,
            InferredMaximum::Unknown => Some(reported_percent),
        }
    }

    /// Outside legacy mode, only `absoluteMaxCapacity` has the configured maximum of a queue
    /// without resources.
    fn read_maximum_percent(&self) -> Option<String> {
        let percent: f32 = self.partition.parse_child_number("maxCapacity")?;
        if self.is_legacy || get_effective_max(self.partition).is_some() {
            return Some(infer_configured_percent(percent));
        }
        let share: f64 = self.partition.parse_child_number("absoluteMaxCapacity")?;
        let parent_share: f64 = self
            .parent_partition?
            .parse_child_number("absoluteMaxCapacity")?;
        let fraction = share / parent_share;
        if !fraction.is_finite() {
            return None;
        }
        Some(format_decimal(fraction * 100.0, 3))
    }

    fn read_weight(&self) -> Option<f32> {
        self.partition
            .parse_child_number("weight")
            .filter(|&weight| weight >= 0.0)
    }

    fn is_absolute(&self) -> bool {
        if self.queue.element.has_child("isAbsoluteResource") {
            return self.queue.element.is_child_true("isAbsoluteResource");
        }
        self.has_configured_min_resource()
    }

    fn has_configured_min_resource(&self) -> bool {
        self.partition
            .read_nonzero_amounts("configuredMinResource")
            .is_some()
    }

    /// `maxCapacity` is 100 for a maximum of 0, and for one above 100.
    fn derive_legacy_maximum(&self, reported_percent: &str) -> InferredMaximum {
        if reported_percent != "100" {
            return InferredMaximum::Unknown;
        }
        let Some(parent) = self.parent_partition else {
            return InferredMaximum::Unknown;
        };
        let get_share = |partition: &ResponseElement| {
            partition.parse_child_number::<f32>("absoluteMaxCapacity")
        };
        if get_share(self.partition) == Some(0.0)
            && get_share(parent).is_some_and(|share| share > 0.0)
        {
            return InferredMaximum::Value("0".into());
        }
        let get_memory = |partition: &ResponseElement| {
            partition
                .get_child("effectiveMaxResource")
                .parse_child_number::<f64>("memory")
        };
        match (get_memory(self.partition), get_memory(parent)) {
            (Some(queue_memory), Some(parent_memory))
                if queue_memory > parent_memory && parent_memory > 0.0 =>
            {
                InferredMaximum::Value(format_decimal(queue_memory / parent_memory * 100.0, 2))
            }
            _ => InferredMaximum::Unknown,
        }
    }

    /// Outside legacy mode the response has no maximum vector, and `maxCapacity` is computed from
    /// rounded amounts.
    fn derive_maximum(&self) -> InferredMaximum {
        let Some(queue_maximum) = get_effective_max(self.partition) else {
            return InferredMaximum::Unknown;
        };
        let Some(parent_maximum) = self.parent_partition.and_then(get_effective_max) else {
            return InferredMaximum::Unknown;
        };
        let Some(root_maximum) = self.root_partition.and_then(get_effective_max) else {
            return InferredMaximum::Unknown;
        };
        if queue_maximum == parent_maximum {
            return InferredMaximum::Inherited;
        }
        let mut limits = Vec::new();
        for (name, &amount) in &queue_maximum {
            let get_amount =
                |amounts: &ResourceAmounts| amounts.get(name).copied().unwrap_or(0) as f64;
            limits.push(EffectiveMaximum {
                amount: amount as f64,
                parent: get_amount(&parent_maximum),
                total: get_amount(&root_maximum),
            });
        }
        if let Some(percent) = find_common_percent(&limits) {
            return InferredMaximum::Value(percent);
        }
        let mut entries = Vec::new();
        for ((name, amount), limit) in queue_maximum.iter().zip(limits) {
            let share = match find_common_percent(&[limit]) {
                Some(percent) => percent + "%",
                None => amount.to_string(),
            };
            entries.push(format!("{}={share}", get_vector_resource_name(name)));
        }
        InferredMaximum::Value(format!("[{}]", entries.join(",")))
    }
}

enum InferredMaximum {
    /// The effective resources add nothing to `maxCapacity`.
    Unknown,
    Inherited,
    Value(String),
}

/// The effective maximum of one resource type: of the queue, of its parent and of root.
struct EffectiveMaximum {
    amount: f64,
    parent: f64,
    total: f64,
}

impl EffectiveMaximum {
    /// Whether Hadoop's calculation gives `amount` for `percent`. A result of 0 means the parent's
    /// maximum.
    fn matches_percent(&self, percent: f64) -> bool {
        let amount = (self.total * (self.parent / self.total * percent / 100.0)).floor();
        let expected = if amount > 0.0 {
            amount.min(self.parent)
        } else {
            self.parent
        };
        self.amount == expected
    }
}

fn get_effective_max(partition: &ResponseElement) -> Option<ResourceAmounts> {
    partition.read_nonzero_amounts("effectiveMaxResource")
}

fn get_capacity_vector(partition: &ResponseElement) -> &str {
    partition
        .get_child("queueCapacityVectorInfo")
        .get_child_text("configuredCapacityVector")
}

/// The percentage with the fewest decimal places that gives every one of `limits`.
fn find_common_percent(limits: &[EffectiveMaximum]) -> Option<String> {
    let lower_limits = limits.iter().filter(|limit| limit.amount < limit.parent);
    let lower_bound = lower_limits
        .map(|limit| limit.amount / limit.parent * 100.0)
        .reduce(f64::max)
        .unwrap_or(100.0);
    for precision in 0..MAX_PRECISION {
        let step = 0.1_f64.powi(precision as i32);
        for candidate in [
            format_decimal(lower_bound, precision),
            format_decimal(lower_bound + step, precision),
        ] {
            let percent = f64::from(candidate.parse::<f32>().ok()?);
            if limits.iter().all(|limit| limit.matches_percent(percent)) {
                return Some(candidate);
            }
        }
    }
    None
}

/// The shortest percentage that becomes `reported` when Hadoop divides and multiplies it by 100 in
/// single precision.
pub(super) fn infer_configured_percent(reported: f32) -> String {
    for precision in 0..MAX_PRECISION {
        let candidate = format_decimal(reported.into(), precision);
        if let Ok(percent) = candidate.parse::<f32>()
            && percent / 100.0 * 100.0 == reported
        {
            return candidate;
        }
    }
    reported.to_string()
}

/// Whether `capacity` differs from the percentage in the vector. Legacy mode reports the
/// configured value for both.
pub(super) fn has_derived_percent(partition: &ResponseElement) -> bool {
    let vector = normalize_vector(get_capacity_vector(partition));
    let Some(percent) = vector.and_then(|text| text.parse::<f32>().ok()) else {
        return false;
    };
    partition.parse_child_number("capacity") != Some(percent / 100.0 * 100.0)
}

/// A `configuredCapacityVector` as it is written in a configuration. `None` for an empty one.
fn normalize_vector(vector: &str) -> Option<String> {
    let mut shares = Vec::new();
    let mut entries = Vec::new();
    for (name, share) in parse_vector_entries(vector) {
        let number = share.trim_end_matches(['%', 'w']);
        let suffix = &share[number.len()..];
        let value: f64 = number.parse().ok()?;
        let share = if suffix.is_empty() {
            value.to_string()
        } else {
            format!("{}{suffix}", value as f32)
        };
        entries.push(format!("{}={share}", get_vector_resource_name(name)));
        shares.push(share);
    }
    let first = shares.first()?;
    if first.ends_with(['%', 'w']) && shares.iter().all(|share| share == first) {
        return Some(first.trim_suffix('%').into());
    }
    Some(format!("[{}]", entries.join(",")))
}

fn format_resource_amounts(amounts: &ResourceAmounts) -> String {
    let mut entries = vec![format!("memory={}", amounts.get("memory-mb").unwrap_or(&0))];
    for (name, amount) in amounts {
        if name != "memory-mb" && *amount != 0 {
            entries.push(format!("{name}={amount}"));
        }
    }
    format!("[{}]", entries.join(","))
}

fn get_vector_resource_name(type_name: &str) -> &str {
    if type_name == "memory-mb" {
        "memory"
    } else {
        type_name
    }
}
