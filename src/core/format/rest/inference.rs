//! Infers a configuration from a `/scheduler` response.
//!
//! The response does not report the queue mode, the calculator or the order of siblings. Each
//! hypothesis is analyzed, and the one that reproduces the reported resources best is selected.
//! Knows nothing of other opened files.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::capacities::has_derived_percent;
use super::element::ResponseElement;
use super::queue_properties::QueuePropertyWriter;
use super::scheduler::{self, ResourceMismatch, ResponseQueue};
use super::site_properties::SiteProperties;
use super::summary::{ResponseSummary, list_inference_notes};
use crate::config::configuration::{Configuration, FileId};
use crate::config::keys::{Key, format_queue_key};
use crate::config::xml::{DocumentOrigin, SourceFile, SourceFormat};
use crate::format::{ImportSection, PropertyPairs, SettingsImport};
use crate::model::analysis::Analysis;
use crate::model::diagnostic::DiagnosticCode;
use crate::resource::ResourceCalculator;
use crate::resource::cluster::Cluster;
use crate::{HadoopVersion, Result};

/// The maximum number of analyses in one search for the order of siblings.
const MAX_REORDER_ROUNDS: usize = 300;
/// The maximum number of queues, summed over those analyses.
const MAX_REORDERED_QUEUES: usize = 50_000;

pub(crate) fn infer_configuration(
    response: &ResponseElement,
    source: &SourceFile,
) -> Result<(SettingsImport, ResponseSummary)> {
    let queues = scheduler::list_queues(response)?;
    let inference = ConfigurationInference::new(&queues, source)?;
    let mut ties = inference.find_best_candidates()?;
    let mut best = ties.remove(0);
    let inference_notes = list_inference_notes(&queues, inference.version, &best, &ties);
    inference.add_application_limits(&mut best);

    let errors = best.analysis.iter_errors();
    let mut import = inference.build_import(&best.hypothesis);
    import.origin = Arc::new(DocumentOrigin {
        auto_created_paths: inference.origin.auto_created_paths.clone(),
        inference_errors: errors.map(|error| error.message.clone()).collect(),
        ..DocumentOrigin::new(SourceFormat::Scheduler, source.clone())
    });
    let summary = ResponseSummary {
        version: inference.version,
        totals: inference.totals,
        has_minimum_allocation: inference.site.has_minimum_allocation,
        inference_notes,
    };
    Ok((import, summary))
}

/// Values for the settings that the response does not report.
#[derive(Clone)]
pub(super) struct InferenceHypothesis {
    pub(crate) is_legacy: bool,
    pub(crate) calculator: ResourceCalculator,
    /// By queue index.
    child_orders: Vec<Vec<usize>>,
    additional_pairs: PropertyPairs,
}

pub(super) struct InferenceCandidate {
    pub(crate) hypothesis: InferenceHypothesis,
    pub(crate) analysis: Analysis,
    pub(crate) mismatches: Vec<ResourceMismatch>,
    /// The number of `capacity` and `absoluteCapacity` values that contradict `analysis`.
    share_mismatch_count: usize,
}

/// Lower is better. The fields are compared in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CandidateScore {
    resource_mismatch_count: usize,
    share_mismatch_count: usize,
    error_count: usize,
}

struct ConfigurationInference<'a> {
    queues: &'a [ResponseQueue<'a>],
    origin: Arc<DocumentOrigin>,
    version: HadoopVersion,
    totals: Cluster,
    site: SiteProperties,
}

impl InferenceCandidate {
    fn compute_score(&self) -> CandidateScore {
        CandidateScore {
            resource_mismatch_count: self.mismatches.len(),
            share_mismatch_count: self.share_mismatch_count,
            error_count: self.analysis.iter_errors().count(),
        }
    }

    fn is_consistent(&self) -> bool {
        self.mismatches.is_empty() && self.analysis.can_start()
    }
}

impl<'a> ConfigurationInference<'a> {
    fn new(queues: &'a [ResponseQueue<'a>], source: &SourceFile) -> Result<Self> {
        let mut origin = DocumentOrigin::new(SourceFormat::Scheduler, source.clone());
        for queue in queues.iter().filter(|queue| queue.is_auto_created()) {
            origin.auto_created_paths.insert(queue.path.clone());
        }
        let root = &queues[0];
        Ok(Self {
            queues,
            origin: Arc::new(origin),
            version: scheduler::detect_version(root),
            totals: scheduler::read_totals(root)?,
            site: SiteProperties::from_queues(queues),
        })
    }

    /// The candidates with the lowest score. There is at least one.
    fn find_best_candidates(&self) -> Result<Vec<InferenceCandidate>> {
        let mut candidates = Vec::new();
        for hypothesis in self.list_hypotheses() {
            candidates.push(self.evaluate_hypothesis(hypothesis)?);
        }
        if !candidates.iter().any(InferenceCandidate::is_consistent) {
            for candidate in &mut candidates {
                self.reorder_siblings(candidate)?;
            }
        }
        // The sort is stable, so Hadoop's defaults come first in a tie.
        candidates.sort_by_key(InferenceCandidate::compute_score);
        let best_score = candidates[0].compute_score();
        candidates.retain(|candidate| candidate.compute_score() == best_score);
        Ok(candidates)
    }

    fn list_hypotheses(&self) -> Vec<InferenceHypothesis> {
        let has_vectors = self.queues[0].element.has_child("queueCapacityVectorInfo");
        let legacy_flags: &[bool] = if has_vectors { &[true, false] } else { &[true] };
        let calculators = match self.detect_calculator() {
            Some(calculator) => vec![calculator],
            None => ResourceCalculator::ALL.to_vec(),
        };
        let mut hypotheses = Vec::new();
        for &is_legacy in legacy_flags {
            for &calculator in &calculators {
                let child_orders = self.queues.iter().map(|queue| queue.children.clone());
                hypotheses.push(InferenceHypothesis {
                    is_legacy,
                    calculator,
                    child_orders: child_orders.collect(),
                    additional_pairs: PropertyPairs::new(),
                });
            }
        }
        hypotheses
    }

    /// `DefaultResourceCalculator` rejects custom types, and gives every AM limit at most one
    /// vcore.
    fn detect_calculator(&self) -> Option<ResourceCalculator> {
        if self.site.has_custom_types {
            return Some(ResourceCalculator::Dominant);
        }
        let get_vcores = |element: &ResponseElement, field: &str| {
            let resource = element.get_child(field);
            resource.parse_child_number::<i64>("vCores").unwrap_or(0)
        };
        let mut calculator = None;
        for queue in self.queues {
            let element = queue.element;
            let am_limit = get_vcores(element, "AMResourceLimit");
            let usages = queue.list_partition_usages();
            if am_limit > 1 || usages.iter().any(|usage| get_vcores(usage, "amLimit") > 1) {
                return Some(ResourceCalculator::Dominant);
            }
            // The AM limit is at least `am_fraction` of the effective minimum.
            let am_fraction: f64 = element
                .parse_child_number("configuredMaxAMResourceLimit")
                .unwrap_or(0.0);
            let effective_min: f64 = element
                .get_child("minEffectiveCapacity")
                .parse_child_number("vCores")
                .unwrap_or(0.0);
            if am_limit == 1 && am_fraction * effective_min >= 2.0 {
                calculator = Some(ResourceCalculator::Default);
            }
        }
        calculator
    }

    fn build_import(&self, hypothesis: &InferenceHypothesis) -> SettingsImport {
        let mut pairs = PropertyPairs::new();
        if !hypothesis.is_legacy {
            pairs.push((Key::LegacyQueueMode.to_global_name(), "false".into()));
        }
        if hypothesis.calculator != ResourceCalculator::Default {
            let class_name = hypothesis.calculator.class_name();
            pairs.push((Key::ResourceCalculator.to_global_name(), class_name.into()));
        }
        for (queue, children) in self.queues.iter().zip(&hypothesis.child_orders) {
            let writer = QueuePropertyWriter {
                queues: self.queues,
                queue,
                site: &self.site,
                version: self.version,
                is_legacy: hypothesis.is_legacy,
                pairs: &mut pairs,
            };
            writer.write_properties(children);
        }
        pairs.extend_from_slice(&hypothesis.additional_pairs);
        let mut sections = self.site.sections.clone();
        sections.push(ImportSection::new(FileId::SCHEDULER, pairs));
        SettingsImport {
            origin: self.origin.clone(),
            sections,
            is_standalone: false,
        }
    }

    fn analyze_hypothesis(&self, hypothesis: &InferenceHypothesis) -> Result<Analysis> {
        let mut documents = vec![None; FileId::LOADED.len()];
        for (file, document) in self.build_import(hypothesis).build_documents(false)? {
            documents[usize::from(file.0)] = Some(document);
        }
        let configuration = Configuration::from_documents(documents)?;
        Analysis::new(&configuration, &self.totals, self.version)
    }

    fn evaluate_hypothesis(
        &self,
        mut hypothesis: InferenceHypothesis,
    ) -> Result<InferenceCandidate> {
        let mut analysis = self.analyze_hypothesis(&hypothesis)?;
        if Key::AllowZeroCapacitySum.is_read_by(self.version)
            && hypothesis.additional_pairs.is_empty()
        {
            hypothesis.additional_pairs = infer_zero_sum_properties(&analysis);
            if !hypothesis.additional_pairs.is_empty() {
                analysis = self.analyze_hypothesis(&hypothesis)?;
            }
        }
        Ok(InferenceCandidate {
            hypothesis,
            mismatches: scheduler::find_mismatches(self.queues, &analysis),
            share_mismatch_count: self.count_share_mismatches(&analysis),
            analysis,
        })
    }

    fn count_share_mismatches(&self, analysis: &Analysis) -> usize {
        let is_legacy = analysis.settings.is_legacy_mode();
        let mut count = 0;
        for queue in self.queues {
            let Some(id) = analysis.tree().find_queue_by_path(&queue.path) else {
                continue;
            };
            let is_configured = queue.parent.is_some() && !queue.is_auto_created();
            for element in queue.list_partitions() {
                if is_legacy && is_configured && has_derived_percent(element) {
                    count += 1;
                }
                let label = element.get_child_text("partitionName");
                let Some(partition) = analysis.find_partition(label) else {
                    continue;
                };
                let Some(reported) = element.parse_child_number::<f32>("absoluteCapacity") else {
                    continue;
                };
                let calculated = partition.get_absolute_capacity(id).clamp(0.0, 1.0) * 100.0;
                if reported != calculated && !(reported.is_nan() && calculated.is_nan()) {
                    count += 1;
                }
            }
        }
        count
    }

    /// When siblings request more than their parent has, the later ones get less. The response
    /// preserves the order of the leaves and that of the parents, so this tries the interleavings
    /// of the two wherever an effective minimum differs.
    fn reorder_siblings(&self, candidate: &mut InferenceCandidate) -> Result<()> {
        let mut hypothesis = candidate.hypothesis.clone();
        let mut parents = self.find_misordered_parents(candidate);
        let round_count = MAX_REORDER_ROUNDS.min(MAX_REORDERED_QUEUES / self.queues.len());
        for _ in 0..round_count {
            let child_orders = &mut hypothesis.child_orders;
            parents.retain(|&parent| self.advance_interleaving(&mut child_orders[parent]));
            if parents.is_empty() {
                break;
            }
            let reordered = self.evaluate_hypothesis(hypothesis.clone())?;
            parents = self.find_misordered_parents(&reordered);
            if reordered.compute_score() < candidate.compute_score() {
                *candidate = reordered;
            }
        }
        Ok(())
    }

    /// The queues that have their reported effective minimum while a child does not, and those
    /// whose children mix capacity types, which legacy queue mode accepts in some orders.
    fn find_misordered_parents(&self, candidate: &InferenceCandidate) -> Vec<usize> {
        let mut is_mismatched = vec![false; self.queues.len()];
        for mismatch in &candidate.mismatches {
            is_mismatched[mismatch.queue_index] |= !mismatch.is_maximum;
        }
        let mixed_ids: FxHashSet<_> = candidate
            .analysis
            .iter_errors()
            .filter(|error| error.code == DiagnosticCode::MixedModes)
            .filter_map(|error| error.queue)
            .collect();
        let mut parents = Vec::new();
        for (index, queue) in self.queues.iter().enumerate() {
            let id = candidate.analysis.tree().find_queue_by_path(&queue.path);
            let is_mixed = id.is_some_and(|id| mixed_ids.contains(&id));
            let has_mismatched_child = queue.children.iter().any(|&child| is_mismatched[child]);
            if is_mixed || (has_mismatched_child && !is_mismatched[index]) {
                parents.push(index);
            }
        }
        parents
    }

    /// Advances `children` to the next interleaving in lexicographic order, where a leaf sorts
    /// before a parent. Returns `false` after the last one.
    fn advance_interleaving(&self, children: &mut [usize]) -> bool {
        let is_leaf = |child: usize| self.queues[child].is_leaf();
        let Some(index) = children
            .array_windows()
            .rposition(|&[left, right]| is_leaf(left) && !is_leaf(right))
        else {
            return false;
        };
        children.swap(index, index + 1);
        children[index + 1..].sort_by_key(|&child| !is_leaf(child));
        true
    }

    /// The response has each leaf's `maxApplications`, but not the global keys that it may be
    /// derived from.
    fn add_application_limits(&self, candidate: &mut InferenceCandidate) {
        let pairs = &mut candidate.hypothesis.additional_pairs;
        for queue in self.queues {
            if let Some(reported) = queue.element.parse_child_number::<i32>("maxApplications")
                && let Some(id) = candidate.analysis.tree().find_queue_by_path(&queue.path)
                && candidate.analysis.compute_application_limits(id).per_queue != reported
            {
                let name = format_queue_key(&queue.path, Key::MaximumApplications);
                pairs.push((name, reported.to_string()));
            }
        }
    }
}

/// The response does not report `allow-zero-capacity-sum`, but a `children-sum` error implies it.
fn infer_zero_sum_properties(analysis: &Analysis) -> PropertyPairs {
    let mut pairs = PropertyPairs::new();
    for error in analysis.iter_errors() {
        if error.code == DiagnosticCode::ChildrenSum
            && let Some(id) = error.queue
        {
            let name = format_queue_key(&analysis.tree()[id].path, Key::AllowZeroCapacitySum);
            pairs.push((name, "true".into()));
        }
    }
    pairs.dedup();
    pairs
}
