//! The effective value of one setting of a queue, after inheritance and defaults.

use std::collections::{BTreeMap, BTreeSet};

use super::{AnalysisSnapshot, ComparedSetting, EffectiveAcl};
use crate::base::display::format_integer;
use crate::config::keys::{Key, KeyScope, PREFIX, parse_weight_user};
use crate::config::queue_tree::{QueueId, QueueKind, QueueOrigin};
use crate::model::settings::{LabelAccess, QueueState, Settings, list_template_paths};

/// In seconds, where 0 is unlimited.
#[derive(Clone, Copy)]
pub(crate) struct ApplicationLifetimes {
    pub(crate) maximum: i64,
    pub(crate) default: i64,
}

/// The limit of every ancestor also applies, so the effective one is the lowest on the path.
pub(crate) fn compute_effective_max_parallel_apps(snapshot: AnalysisSnapshot, id: QueueId) -> i32 {
    let settings = &snapshot.analysis.settings;
    settings
        .tree
        .iter_ancestors(id)
        .map(|id| settings.get_int(snapshot.configuration, id, Key::MaxParallelApps))
        .fold(i32::MAX, i32::min)
}

/// An inherited default is capped by the queue's own maximum (`QueueAppLifetimeAndLimitSettings`).
pub(crate) fn compute_effective_lifetimes(
    settings: &Settings,
    id: QueueId,
) -> ApplicationLifetimes {
    let maximum = settings
        .find_inherited_setting(id, |queue| queue.maximum_lifetime)
        .map_or(0, |(_, seconds)| seconds);
    let default = if let Some(seconds) = settings.queues[id].default_lifetime {
        seconds
    } else if let Some(parent) = settings.tree[id].parent
        && settings
            .find_inherited_setting(id, |queue| queue.default_lifetime)
            .is_some()
    {
        let inherited = compute_effective_lifetimes(settings, parent);
        inherited.default.min(maximum)
    } else {
        maximum
    };
    ApplicationLifetimes {
        maximum,
        default: if default > 0 { default } else { maximum },
    }
}

/// The weights other than 1, by user.
pub(crate) fn compute_effective_user_weights(
    settings: &Settings,
    id: QueueId,
) -> BTreeMap<&str, f32> {
    let mut weights = BTreeMap::new();
    for ancestor in settings.tree.iter_ancestors(id) {
        for (name, weight) in &settings.queues[ancestor].user_weights {
            weights.entry(parse_weight_user(name)).or_insert(*weight);
        }
    }
    weights.retain(|_, weight| *weight != 1.0);
    weights
}

/// `None` if `setting` does not apply to a queue of this type.
pub(super) fn format_setting(
    snapshot: AnalysisSnapshot,
    id: QueueId,
    setting: &ComparedSetting,
) -> Option<String> {
    let analysis = snapshot.analysis;
    let queue = &analysis.tree()[id];
    let types = &analysis.settings.types;
    if setting.is_derived() && !queue.is_leaf() {
        return None;
    }
    let text = match setting {
        ComparedSetting::QueueType if queue.is_leaf() => "leaf".into(),
        ComparedSetting::QueueType => "parent".into(),
        ComparedSetting::Key(key) if is_key_applicable(&analysis.settings, id, *key) => {
            format_key_value(snapshot, id, *key)
        }
        ComparedSetting::Template if queue.can_auto_create_children() => {
            format_template(snapshot, id)
        }
        ComparedSetting::Key(_) | ComparedSetting::Template => return None,
        ComparedSetting::MaxApplications => {
            format_integer(analysis.compute_application_limits(id).per_queue.into())
        }
        ComparedSetting::MaxApplicationsPerUser => {
            format_integer(analysis.compute_application_limits(id).per_user.into())
        }
        ComparedSetting::NodeLimitedAllocation => {
            types.format_untruncated_resource(&analysis.compute_maximum_allocation(id))
        }
        ComparedSetting::AmLimit { label } => {
            let partition = analysis.find_partition(label)?;
            types.format_untruncated_resource(&analysis.compute_am_limit(id, partition))
        }
    };
    Some(text)
}

fn is_key_applicable(settings: &Settings, id: QueueId, key: Key) -> bool {
    let queue = &settings.tree[id];
    let is_in_scope = match key.info().scope {
        KeyScope::Leaf => queue.is_leaf(),
        KeyScope::Parent => !queue.is_leaf(),
        KeyScope::Plan => queue.kind == QueueKind::Plan,
        _ => true,
    };
    is_in_scope && key.is_read_by(settings.version)
}

fn format_key_value(snapshot: AnalysisSnapshot, id: QueueId, key: Key) -> String {
    let settings = &*snapshot.analysis.settings;
    match key {
        Key::AclSubmitApplications | Key::AclAdministerQueue => {
            EffectiveAcl::from_snapshot(snapshot, id, key).describe_members()
        }
        Key::State if settings.resolve_state(id) == QueueState::Running => "RUNNING".into(),
        Key::State => "STOPPED".into(),
        Key::MaximumAllocation => settings
            .types
            .format_untruncated_resource(&settings.resolve_maximum_allocation(id)),
        Key::MaximumApplicationLifetime => {
            format_lifetime(compute_effective_lifetimes(settings, id).maximum)
        }
        Key::DefaultApplicationLifetime => {
            format_lifetime(compute_effective_lifetimes(settings, id).default)
        }
        Key::DefaultNodeLabelExpression => {
            format_list_or_none(settings.resolve_default_label(id).map(|(_, label)| label))
        }
        Key::MaxParallelApps => match compute_effective_max_parallel_apps(snapshot, id) {
            i32::MAX => "unlimited".into(),
            limit => format_integer(limit.into()),
        },
        Key::AccessibleNodeLabels => match settings.resolve_label_access(id) {
            LabelAccess::Any => "*".into(),
            LabelAccess::Only(labels) => format_list_or_none(BTreeSet::from_iter(labels)),
        },
        Key::UserWeight => {
            let weights = compute_effective_user_weights(settings, id);
            format_list_or_none(
                weights
                    .iter()
                    .map(|(user, weight)| format!("{user}={weight}")),
            )
        }
        _ => normalize_scalar(settings.get_string(snapshot.configuration, id, key).trim()),
    }
}

/// Formats numbers uniformly, so that `1` and `1.0` compare equal.
fn normalize_scalar(text: &str) -> String {
    match text.parse::<f64>() {
        Ok(number) => number.to_string(),
        Err(_) => format_list_or_none([text]),
    }
}

fn format_lifetime(seconds: i64) -> String {
    if seconds > 0 {
        format!("{} s", format_integer(seconds))
    } else {
        "unlimited".into()
    }
}

/// The properties that the templates of the parent `id` give an auto-created leaf.
fn format_template(snapshot: AnalysisSnapshot, id: QueueId) -> String {
    let queue = &snapshot.analysis.tree()[id];
    let origin = if queue.kind == QueueKind::Managed {
        QueueOrigin::Managed
    } else {
        QueueOrigin::Flexible
    };
    let mut values = BTreeMap::new();
    for path in list_template_paths(snapshot.configuration, &queue.path, origin, true) {
        for (entry, value) in snapshot.configuration.iter_queue_entries(&path) {
            let key_name = &entry.name[PREFIX.len() + path.len() + 1..];
            values.entry(key_name).or_insert(value.text);
        }
    }
    format_list_or_none(values.iter().map(|(key, value)| format!("{key}={value}")))
}

fn format_list_or_none(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items: Vec<_> = items
        .into_iter()
        .map(|item| item.as_ref().to_owned())
        .collect();
    let text = items.join(", ");
    if text.is_empty() { "none".into() } else { text }
}
