//! The warnings of an export: what its format or its deployment tool cannot apply.
//!
//! Knows nothing of the exported text.

use std::collections::BTreeSet;

use super::ExportFormat;
use super::fair::SCHEDULER_SWITCH_NOTE;
use super::vendor::default_file::list_overrides;
use super::vendor::list_classifications;
use crate::base::display::format_list;
use crate::config::configuration::{Configuration, FileId, RULES_FILE_CONTENT};
use crate::config::diff::PropertyChange;
use crate::config::keys::Key;
use crate::config::vendor_properties::is_default_property;
use crate::config::xml::SourceFormat;
use crate::model::analysis::Analysis;
use crate::model::endpoint::{PlanEndpoint, is_scheduler_property};
use crate::model::settings::strip_scheduler_prefix;

/// `changes` are those from `old` to `new`, except any that are exported as Cloudera parameters.
pub(super) fn list_export_warnings(
    export_format: ExportFormat,
    old: PlanEndpoint,
    new: PlanEndpoint,
    changes: &[&PropertyChange],
) -> Vec<String> {
    let (scheduler_changes, omitted_changes): (Vec<&PropertyChange>, Vec<_>) = changes
        .iter()
        .partition(|change| is_scheduler_property([old, new], &change.name));
    let mut warnings = Vec::new();
    warnings.extend(find_startup_warning(new.analysis));
    if old.uses_fair_scheduler() {
        warnings.push(SCHEDULER_SWITCH_NOTE.into());
    }
    if let Some(site) = new.configuration.get_document(FileId::SITE)
        && site.origin().is_some()
        && !site.has_only_vendor_defaults()
    {
        warnings.push("The opened settings of yarn-site.xml are not part of this.".into());
    }
    warnings.extend(find_removal_warning(
        export_format,
        old,
        new,
        &scheduler_changes,
    ));
    warnings.extend(format_name_warning(
        omitted_changes.iter().map(|change| &change.name),
        "This contains only the scheduler file, so it omits the change to",
        "",
    ));
    // A change to the rules file is already named among the omitted changes.
    if !changes
        .iter()
        .any(|change| change.name == RULES_FILE_CONTENT)
    {
        warnings.extend(find_rules_file_warning(new.configuration));
    }
    if export_format == ExportFormat::Emr {
        warnings.extend(list_emr_warnings(old, new));
    }
    warnings
}

/// `prefix`, `names` and `suffix` as one sentence. `None` if `names` is empty.
pub(super) fn format_name_warning(
    names: impl Iterator<Item = impl AsRef<str>>,
    prefix: &str,
    suffix: &str,
) -> Option<String> {
    let names = format_list(names.map(|name| strip_scheduler_prefix(name.as_ref()).to_owned()));
    if names.is_empty() {
        return None;
    }
    Some(format!("{prefix} {names}{suffix}."))
}

fn find_startup_warning(analysis: &Analysis) -> Option<String> {
    if let Some(error) = analysis
        .iter_errors()
        .find(|error| error.is_confirmed_error())
    {
        return Some(format!(
            "Hadoop does not start on this configuration. {}",
            error.message
        ));
    }
    if analysis.list_unknown_inputs().is_empty() {
        return None;
    }
    let unknowns = analysis.describe_unknown_inputs();
    Some(format!(
        "Whether Hadoop starts on this depends on {unknowns}."
    ))
}

/// What the deployment tool of `export_format` cannot remove from a running cluster.
fn find_removal_warning(
    export_format: ExportFormat,
    old: PlanEndpoint,
    new: PlanEndpoint,
    scheduler_changes: &[&PropertyChange],
) -> Option<String> {
    match export_format {
        ExportFormat::Properties | ExportFormat::Ambari => format_name_warning(
            iter_removed_queues(old, new),
            "Through Ambari, removing",
            " requires a restart of the ResourceManager",
        ),
        ExportFormat::Xml | ExportFormat::Cloudera => format_name_warning(
            iter_removed_queues(old, new),
            "A refresh cannot remove",
            " while running: follow the rollout's steps",
        ),
        ExportFormat::Emr => format_name_warning(
            list_deleted_keys(scheduler_changes, new.configuration).into_iter(),
            "EMR applies a reconfiguration over what the cluster was created with, so it cannot \
             delete",
            "",
        ),
        ExportFormat::Dataproc => Some(String::from(
            "Dataproc accepts properties only for a new cluster, and applies them over its own \
             defaults.",
        )),
    }
}

/// A default value needs no deletion, and neither does a value that an override replaces.
fn list_deleted_keys<'a>(changes: &[&'a PropertyChange], new: &Configuration) -> Vec<&'a str> {
    let overrides = list_overrides(new);
    let mut names = Vec::new();
    for change in changes.iter().filter(|change| change.after.is_none()) {
        let old_value = change.before.as_deref().unwrap_or_default();
        let is_overridden = overrides.iter().any(|(name, _)| *name == change.name);
        if !is_overridden && !is_default_property(&change.name, old_value) {
            names.push(change.name.as_str());
        }
    }
    names
}

fn find_rules_file_warning(configuration: &Configuration) -> Option<String> {
    if configuration.get(&Key::MappingRuleFormat.to_global_name())? != "json" {
        return None;
    }
    let path = configuration.find_rules_file_path()?;
    Some(format!(
        "This contains only the scheduler file, so it omits {path}, which mapping-rule-json-file \
         names. Each ResourceManager needs that file."
    ))
}

/// The limitations of a reconfiguration, which applies classifications to a running EMR cluster.
fn list_emr_warnings(old: PlanEndpoint, new: PlanEndpoint) -> impl Iterator<Item = String> {
    let mut classifications = BTreeSet::new();
    let old_documents = old.configuration.iter_documents();
    for (_, document) in old_documents.chain(new.configuration.iter_documents()) {
        if let Some(origin) = document.origin()
            && origin.format == SourceFormat::Emr
        {
            classifications.extend(list_classifications(origin.source.content()));
        }
    }
    classifications.remove("capacity-scheduler");
    let removal = format_name_warning(
        iter_removed_queues(old, new),
        "An EMR reconfiguration cannot remove a queue, so removing",
        " requires a new cluster, or the rollout's steps on the primary node",
    );
    let omission = format_name_warning(
        classifications.iter(),
        "An EMR reconfiguration drops the instance group's classifications that it omits, and \
         this omits",
        ". Add them, or save the opened file instead",
    );
    removal.into_iter().chain(omission)
}

fn iter_removed_queues<'a>(
    old: PlanEndpoint<'a>,
    new: PlanEndpoint<'a>,
) -> impl Iterator<Item = &'a str> {
    let old_tree = old.analysis.tree();
    let paths = old_tree.ids().map(|id| old_tree[id].path.as_str());
    paths.filter(move |path| new.analysis.tree().find_queue_by_path(path).is_none())
}
