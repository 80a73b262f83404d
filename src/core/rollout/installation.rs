//! Selects the files that a step installs on each ResourceManager. Knows nothing of shell commands.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::plan::RolloutPlan;
use super::step::StepFile;
use crate::config::configuration::{Configuration, FileId};
use crate::config::diff::diff_properties;
use crate::config::xml::Document;
use crate::model::endpoint::PlanEndpoint;
use crate::model::placement_rules::RuleFormat;

/// In each constructor, `stem` begins the names of the files.
#[derive(Default)]
pub(super) struct FileInstallation {
    pub(crate) files: Vec<StepFile>,
    /// Sentences for the files that a copy cannot replace, such as partial ones.
    pub(crate) manual_instructions: String,
}

impl FileInstallation {
    /// The files that differ, and the scheduler file if any does, so that each step has one.
    pub(crate) fn from_endpoints(old: PlanEndpoint, new: PlanEndpoint, stem: &str) -> Self {
        let mut files = list_differing_files(old, new);
        if !files.is_empty() {
            files.push(FileId::SCHEDULER);
        }
        Self::from_files(old, new, stem, &files)
    }

    /// The files that differ, and the scheduler's files in any case.
    pub(crate) fn with_scheduler_file(old: PlanEndpoint, new: PlanEndpoint, stem: &str) -> Self {
        let mut files = list_differing_files(old, new);
        for (file, _) in new.configuration.iter_documents() {
            if is_scheduler_file(new.configuration, file) {
                files.push(file);
            }
        }
        Self::from_files(old, new, stem, &files)
    }

    /// The files that differ, except the scheduler's, which a mutable store supersedes.
    pub(crate) fn from_site_files(old: PlanEndpoint, new: PlanEndpoint, stem: &str) -> Self {
        let mut files = list_differing_files(old, new);
        files.retain(|&file| !is_scheduler_file(new.configuration, file));
        Self::from_files(old, new, stem, &files)
    }

    fn from_files(old: PlanEndpoint, new: PlanEndpoint, stem: &str, files: &[FileId]) -> Self {
        let mut installation = Self::default();
        // A rollback finds the old rules file at the old path, which the rollout has not written.
        let has_new_rules_path = !stem.starts_with(RolloutPlan::ROLLBACK_PREFIX)
            && find_active_rules_path(new)
                .is_some_and(|path| find_active_rules_path(old) != Some(path));
        for (file, document) in new.configuration.iter_documents() {
            if files.contains(&file) || (file == FileId::RULES && has_new_rules_path) {
                installation.add_file(new.configuration, file, document, stem);
            }
        }
        for &file in files {
            let is_replaced = new.configuration.get_document(file).is_some()
                && !new.configuration.is_partial(file);
            if old.configuration.is_partial(file) && !is_replaced {
                installation.add_removal_instruction(old.configuration, new.configuration, file);
            }
        }
        installation
    }

    fn add_file(
        &mut self,
        configuration: &Configuration,
        file: FileId,
        document: &Document,
        stem: &str,
    ) {
        let installed_name = file.get_installed_name(document);
        let name = if file == FileId::SCHEDULER {
            format!("{stem}.xml")
        } else {
            format!("{stem}-{installed_name}")
        };
        let mut install_path = Some(installed_name.into());
        if configuration.is_partial(file) {
            if document.iter_properties().next().is_none() {
                return;
            }
            install_path = None;
            self.manual_instructions += &format!(
                "On each ResourceManager, add the properties of {name} to {installed_name}. "
            );
        }
        if file == FileId::SCHEDULER
            && let Some(vendor) = configuration.find_default_file_vendor()
        {
            self.manual_instructions += &format!(
                "{name} has your settings over Hadoop's defaults. First add whatever else {vendor} \
                 has set in the cluster's {installed_name}. {vendor} does not keep a copied file, \
                 so update its settings for the cluster too. "
            );
        }
        if file == FileId::RULES
            && let Some(path) = configuration.find_rules_file_path()
        {
            install_path = self.resolve_rules_install_path(&name, path);
        }
        self.files.push(StepFile {
            name,
            install_path,
            bytes: document.to_bytes(),
        });
    }

    /// Hadoop resolves a relative `path` against its working directory, which is unknown here, so
    /// the file `name` gets a manual instruction instead.
    fn resolve_rules_install_path(&mut self, name: &str, path: String) -> Option<String> {
        if path.starts_with('/') && !path.contains("${") {
            return Some(path);
        }
        self.manual_instructions += &format!(
            "On each ResourceManager, copy {name} to {path}, as its process resolves that path. "
        );
        None
    }

    fn add_removal_instruction(&mut self, old: &Configuration, new: &Configuration, file: FileId) {
        let mut removed_names = Vec::new();
        for change in diff_properties(old, new) {
            if change.after.is_none() && old.find_defining_file(&change.name) == Some(file) {
                removed_names.push(change.name);
            }
        }
        if !removed_names.is_empty() {
            self.manual_instructions += &format!(
                "On each ResourceManager, remove {} from {}. ",
                removed_names.join(", "),
                file.default_name()
            );
        }
    }
}

/// `None` if the ResourceManager does not read its placement rules from a file.
fn find_active_rules_path(endpoint: PlanEndpoint) -> Option<String> {
    if endpoint.analysis.rules.format == RuleFormat::Mappings {
        None
    } else {
        endpoint.configuration.find_rules_file_path()
    }
}

/// Whether `file` is capacity-scheduler.xml or a file that it includes.
fn is_scheduler_file(configuration: &Configuration, file: FileId) -> bool {
    if file < FileId::FIRST_INCLUDED {
        return file == FileId::SCHEDULER;
    }
    let Some(document) = configuration.get_document(file) else {
        return false;
    };
    document
        .iter_properties()
        .any(|property| configuration.is_set_in_scheduler_file(&property.name))
}

fn list_differing_files(old: PlanEndpoint, new: PlanEndpoint) -> Vec<FileId> {
    let replaces_fair_scheduler = old.uses_fair_scheduler();
    let old = old.configuration;
    let new = new.configuration;
    let changes = LazyCell::new(|| diff_properties(old, new));
    let find_defining_file = |name: &str| {
        new.find_defining_file(name)
            .or(old.find_defining_file(name))
    };
    let differs = |&file: &FileId| {
        if file == FileId::SCHEDULER && replaces_fair_scheduler {
            return true;
        }
        if file != FileId::SCHEDULER && (old.is_partial(file) || new.is_partial(file)) {
            return changes
                .iter()
                .any(|change| find_defining_file(&change.name) == Some(file));
        }
        let Some(new_document) = new.get_document(file) else {
            return false;
        };
        match old.get_document(file) {
            Some(old_document) => !old_document.has_same_bytes(new_document),
            None => !old.is_partial(FileId::SITE),
        }
    };
    let documents = old.iter_documents().chain(new.iter_documents());
    let files: BTreeSet<_> = documents.map(|(file, _)| file).collect();
    files.into_iter().filter(differs).collect()
}
