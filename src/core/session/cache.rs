//! The values that a session computes on first use, and which of them each change invalidates.
//!
//! The fields are private to this module, so only [`Session::invalidate_cache`] clears one. Knows
//! nothing of commands.

use std::sync::{Arc, OnceLock};

use arcstr::Substr;
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::Session;
use super::merging::MergedDraft;
use crate::config::configuration::Configuration;
use crate::config::keys::{Key, PropertyAddress};
use crate::lint::{FixableDiagnostic, LintReport, PartitionDiagnostics};
use crate::model::analysis::{Analysis, PartitionIndex};
use crate::model::diagnostic::Diagnostic;
use crate::{Result, lint};

#[derive(Default)]
pub(super) struct DerivedCache {
    opened_configuration: OnceLock<Option<Configuration>>,
    opened_analysis: OnceLock<Option<Analysis>>,
    pub(super) draft: DraftCache,
}

/// The values that depend on the edits. A dry run saves and restores them as a whole.
#[derive(Default)]
pub(super) struct DraftCache {
    report: OnceLock<LintReport>,
    /// Updated incrementally. Sorted by key, so that the order does not depend on the edits.
    key_diagnostics: OnceLock<Vec<Arc<FixableDiagnostic>>>,
    /// By partition. A new capacity invalidates only some.
    partition_diagnostics: OnceLock<PartitionDiagnostics>,
    merged_draft: OnceLock<Result<MergedDraft>>,
}

/// The input of a session that has changed.
#[derive(Clone, Copy)]
pub(super) enum ChangedInput<'a> {
    /// The jobs and placement tests.
    Workload,
    /// The baseline, or how the draft is validated against it.
    Baseline,
    Cluster,
    /// Properties whose changes were patched into the analysis.
    Properties {
        names: &'a [Substr],
        /// By partition, whether it was recomputed.
        recomputed_partitions: &'a IndexVec<PartitionIndex, bool>,
    },
    /// Properties whose changes require a new analysis, in which queue ids may differ.
    Structure,
    Version,
    /// The set of opened files, or their environment.
    Files,
}

impl Session {
    /// Clears the cached values that depend on `input`.
    pub(super) fn invalidate_cache(&mut self, input: ChangedInput) {
        let cache = &mut self.cache;
        match input {
            ChangedInput::Workload => {
                cache.draft.report.take();
            }
            ChangedInput::Baseline => cache.draft.retain_key_diagnostics(),
            ChangedInput::Cluster => {
                cache.opened_analysis.take();
                cache.draft.retain_key_diagnostics();
            }
            ChangedInput::Properties {
                names,
                recomputed_partitions,
            } => {
                cache.draft.report.take();
                cache.draft.merged_draft.take();
                cache
                    .draft
                    .clear_partition_diagnostics(names, recomputed_partitions);
                cache.draft.update_key_diagnostics(
                    &self.draft.configuration,
                    &self.analysis,
                    names,
                );
            }
            ChangedInput::Structure => cache.draft = DraftCache::default(),
            ChangedInput::Version => {
                cache.opened_analysis.take();
                cache.draft = DraftCache::default();
            }
            ChangedInput::Files => *cache = DerivedCache::default(),
        }
    }

    /// The files as they were opened.
    pub fn get_or_build_opened_configuration(&self) -> &Configuration {
        let current = self.configuration();
        let mut documents = current.iter_documents();
        if !documents.any(|(_, document)| document.is_changed()) {
            return current;
        }
        let cached = &self.cache.opened_configuration;
        let opened = cached.get_or_init(|| current.to_original().ok());
        opened.as_ref().unwrap_or(current)
    }

    /// The analysis of the opened files on the current cluster.
    pub fn get_or_build_opened_analysis(&self) -> &Analysis {
        let opened = self.get_or_build_opened_configuration();
        if std::ptr::eq(opened, self.configuration()) {
            return &self.analysis;
        }
        let analyze = || Analysis::new(opened, self.cluster(), self.version).ok();
        let analysis = self.cache.opened_analysis.get_or_init(analyze);
        analysis.as_ref().unwrap_or(&self.analysis)
    }

    pub fn get_or_build_lint_report(&self) -> &LintReport {
        let cache = &self.cache.draft;
        cache.report.get_or_init(|| self.build_lint_report())
    }

    /// `None` if the cluster has no changes to merge.
    pub(super) fn get_or_build_merged_draft(&self) -> Option<&Result<MergedDraft>> {
        let live = self.as_live_baseline()?;
        live.diverged_base.as_ref()?;
        let cached = &self.cache.draft.merged_draft;
        Some(cached.get_or_init(|| self.build_merged_draft(live)))
    }

    fn build_lint_report(&self) -> LintReport {
        let cache = &self.cache.draft;
        let key_diagnostics = cache.key_diagnostics.get_or_init(|| self.lint_all_keys());
        let partition_diagnostics = cache
            .partition_diagnostics
            .get_or_init(|| index_vec![OnceLock::new(); self.analysis.partitions.len()]);
        let context = self.build_lint_context();
        let mut workload_diagnostics = self.check_placement_tests();
        workload_diagnostics.extend(lint::lint_default_queue(context, &self.workload().jobs));
        LintReport::new(
            context,
            key_diagnostics,
            workload_diagnostics,
            partition_diagnostics,
            self.plans_rollouts,
        )
    }

    fn lint_all_keys(&self) -> Vec<Arc<FixableDiagnostic>> {
        let configuration = self.configuration();
        let settings = &self.analysis.settings;
        let rule_diagnostics = lint::lint_placement_rules(configuration, &self.analysis);
        let mut diagnostics =
            lint::lint_properties(configuration, settings, configuration.iter_all_entries());
        diagnostics.extend(rule_diagnostics.into_iter().map(Arc::new));
        sort_diagnostics(diagnostics)
    }
}

impl DraftCache {
    /// Clears every value except `key_diagnostics`.
    fn retain_key_diagnostics(&mut self) {
        *self = Self {
            key_diagnostics: std::mem::take(&mut self.key_diagnostics),
            ..Self::default()
        };
    }

    fn clear_partition_diagnostics(
        &mut self,
        names: &[Substr],
        recomputed_partitions: &IndexVec<PartitionIndex, bool>,
    ) {
        let are_capacities = names.iter().all(|name| {
            matches!(
                PropertyAddress::parse(name).key,
                Some(Key::Capacity | Key::MaximumCapacity)
            )
        });
        if !are_capacities {
            self.partition_diagnostics.take();
        }
        let Some(partitions) = self.partition_diagnostics.get_mut() else {
            return;
        };
        for (index, diagnostics) in partitions.iter_mut_enumerated() {
            // The default partition also has the diagnostics on limits that depend on every label.
            if index == PartitionIndex::DEFAULT || recomputed_partitions[index] {
                diagnostics.take();
            }
        }
    }

    /// Lints only the properties that a change to `names` affects.
    fn update_key_diagnostics(
        &mut self,
        configuration: &Configuration,
        analysis: &Analysis,
        names: &[Substr],
    ) {
        let Some(mut diagnostics) = self.key_diagnostics.take() else {
            return;
        };
        // A property that a variable refers to counts as read, so every key must be linted again.
        if names
            .iter()
            .any(|name| configuration.is_indexed_with_variable(name))
        {
            return;
        }
        let mut names: FxHashSet<_> = names.iter().map(Substr::as_str).collect();
        let is_changed = |name: &String| names.contains(name.as_str());
        // An unknown key suggests another key only while that one is not set.
        let is_stale = |diagnostic: &Diagnostic| {
            diagnostic
                .key
                .iter()
                .chain(&diagnostic.suggested_key)
                .any(is_changed)
        };
        let stale: Vec<_> = diagnostics
            .extract_if(.., |diagnostic| is_stale(diagnostic))
            .collect();

        names.extend(
            stale
                .iter()
                .filter_map(|diagnostic| diagnostic.key.as_deref()),
        );
        let entries = names
            .into_iter()
            .filter_map(|name| configuration.get_entry(name));
        diagnostics.extend(lint::lint_properties(
            configuration,
            &analysis.settings,
            entries,
        ));
        self.key_diagnostics = sort_diagnostics(diagnostics).into();
    }
}

fn sort_diagnostics(mut diagnostics: Vec<Arc<FixableDiagnostic>>) -> Vec<Arc<FixableDiagnostic>> {
    diagnostics.sort_by(|left, right| (left.queue, &left.key).cmp(&(right.queue, &right.key)));
    diagnostics
}
