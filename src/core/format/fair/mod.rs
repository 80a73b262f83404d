//! The Fair Scheduler: its allocation file, its steady fair shares, and their conversion to a
//! Capacity Scheduler file.
//!
//! Knows nothing of editing an allocation file. The converted file is an ordinary draft.

mod allocations;
mod capacities;
mod capacity_vectors;
mod conversion;
mod deviations;
mod elements;
mod maxima;
mod percentages;
mod placement;
mod reader;
mod resource_value;
mod rules;
mod shares;

pub(crate) use deviations::ShareDeviation;
pub use shares::{ConvertedResources, QueueFairShare};

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::report::format_csv;
use super::{PropertyPairs, build_document, xml_fragment};
use crate::base::java;
use crate::config::configuration::{Configuration, FileId};
use crate::config::keys::Key;
use crate::config::xml::{DocumentOrigin, SourceFile, SourceFormat};
use crate::edit::{Draft, DraftChange};
use crate::model::analysis::Analysis;
use crate::model::settings::Settings;
use crate::resource::ResourceTypes;
use crate::resource::cluster::{Cluster, ClusterTotals};
use crate::{Error, HadoopVersion, Result};
use allocations::AllocationFile;

pub(crate) const ALLOCATION_FILE: &str = "fair-scheduler.xml";
pub const CONVERTED_DRAFT_NOTE: &str = "These results are about the converted Capacity \
    Scheduler draft, and not the Fair Scheduler. The keys that they name are those of the \
    draft.";
pub(crate) const SCHEDULER_SWITCH_NOTE: &str = "The ResourceManager leaves the Fair Scheduler \
    only at a restart, with CapacityScheduler as yarn.resourcemanager.scheduler.class.";

/// The Fair Scheduler's flags in yarn-site.xml, each with its Capacity Scheduler equivalent.
const SITE_FLAGS: [(&str, Key); 3] = [
    ("preemption", Key::SchedulerMonitorEnabled),
    ("sizebasedweight", Key::SizeBasedWeight),
    ("assignmultiple", Key::MultipleAssignments),
];

/// The steady fair shares of an allocation file, and its conversion.
#[derive(Clone, Debug, PartialEq)]
pub struct FairMigration {
    /// Parents first.
    pub queues: Vec<QueueFairShare>,
    /// One sentence for each part of the file that the Fair Scheduler ignores.
    pub ignored: Vec<String>,
    /// One sentence for each setting that the conversion omits or approximates.
    pub losses: Vec<String>,
    /// The steady shares that are not preserved. `losses` begins with a sentence for each.
    pub deviations: Vec<ShareDeviation>,
    pub(crate) types: ResourceTypes,
    pairs: PropertyPairs,
}

impl FairMigration {
    /// `configuration` and `settings` provide yarn-site.xml and resource-types.xml. `converted` is
    /// the analysis of the converted file; without it, `deviations` is empty.
    pub(crate) fn new(
        source: &SourceFile,
        configuration: &Configuration,
        settings: &Settings,
        cluster: &Cluster,
        converted: Option<&Analysis>,
    ) -> Result<Self> {
        let allocations = reader::parse_allocation_file(source.content(), configuration, settings)
            .map_err(|error| error.with_file(&source.name))?;
        validate_converted_paths(&allocations).map_err(|error| error.with_file(&source.name))?;
        // The Fair Scheduler ignores node labels, so it shares all nodes.
        let totals = ClusterTotals::from_cluster(
            cluster,
            &settings.types,
            &settings.globals.min_node_resource,
        );
        let queues = shares::compute_steady_shares(&allocations, &totals.cluster_resource);
        let (pairs, mut losses) =
            conversion::convert_allocation_file(&allocations, &queues, settings, &totals);
        let deviations = converted.map_or_default(|analysis| {
            deviations::list_deviations(&allocations, &queues, analysis)
        });
        losses.splice(0..0, deviations.iter().map(ShareDeviation::format_message));
        losses.extend(list_site_losses(configuration, cluster));
        Ok(Self {
            queues,
            ignored: allocations.ignored,
            losses,
            deviations,
            types: settings.types.clone(),
            pairs,
        })
    }

    pub fn to_csv(&self) -> String {
        let mut rows = Vec::new();
        for queue in &self.queues {
            for (type_index, resource_type) in self.types.iter().enumerate() {
                let mut row = vec![queue.path.clone(), resource_type.name.clone()];
                let amounts = queue.get_min_max_and_share(type_index);
                row.extend(amounts.map(|amount| amount.to_string()));
                rows.push(row);
            }
        }
        let header = [
            "queue",
            "resource",
            "minShare",
            "maxShare",
            "steadyFairShare",
        ];
        format_csv(&header, rows.into_iter())
    }

    pub(crate) fn to_xml(&self) -> String {
        xml_fragment::format_configuration_xml(&self.pairs)
    }
}

/// Updates an unedited conversion after `changes`, and appends that update to them, so that one
/// undo reverts both.
///
/// Returns whether the conversion changed.
pub(crate) fn update_conversion(
    draft: &mut Draft,
    changes: &mut Vec<DraftChange>,
    version: HadoopVersion,
) -> bool {
    if changes
        .iter()
        .all(|change| matches!(change, DraftChange::Workloads(_)))
    {
        return false;
    }
    let Some(configuration) =
        convert_unedited_configuration(&draft.configuration, &draft.clusters.current, version)
    else {
        return false;
    };
    let mut change = DraftChange::Files(Box::new(configuration));
    draft.apply_change(&mut change);
    changes.push(change);
    true
}

/// The conversion for `cluster`. `None` if `configuration` is not a conversion, has been edited,
/// or would not change.
pub(crate) fn convert_unedited_configuration(
    configuration: &Configuration,
    cluster: &Cluster,
    version: HadoopVersion,
) -> Option<Configuration> {
    let current_document = configuration.get_document(FileId::SCHEDULER)?;
    if current_document.is_changed() {
        return None;
    }
    // The last conversion stays if this one fails, and `FairMigration::new` reports the error.
    let converted = convert_configuration(configuration, cluster, version).ok()??;
    let new_document = converted.get_document(FileId::SCHEDULER)?;
    if new_document.has_same_bytes(current_document) {
        return None;
    }
    Some(converted)
}

/// `configuration` with a new conversion as its scheduler file. `None` if that file was not
/// converted from an allocation file.
pub(crate) fn convert_configuration(
    configuration: &Configuration,
    cluster: &Cluster,
    version: HadoopVersion,
) -> Result<Option<Configuration>> {
    let Some(DocumentOrigin { source, .. }) = configuration.find_fair_scheduler_origin() else {
        return Ok(None);
    };
    let settings = Settings::from_configuration(configuration, version)?;
    let migration = FairMigration::new(source, configuration, &settings, cluster, None)?;
    let origin = Arc::new(DocumentOrigin::new(SourceFormat::Fair, source.clone()));
    let mut documents = configuration.to_documents();
    documents[usize::from(FileId::SCHEDULER.0)] = Some(build_document(&origin, &migration.pairs)?);
    configuration.reload_documents(documents).map(Some)
}

fn validate_converted_paths(allocations: &AllocationFile) -> Result<()> {
    let mut paths = FxHashSet::default();
    for queue in &allocations.queues {
        if !paths.insert(conversion::convert_queue_path(&queue.path)) {
            return Err(Error::invalid_input(format!(
                "a comma in a name becomes _, which gives another queue the name of {}. Rename \
                 one of them",
                queue.path
            )));
        }
    }
    Ok(())
}

/// The differences in behavior that do not come from the allocation file.
fn list_site_losses(configuration: &Configuration, cluster: &Cluster) -> Vec<String> {
    let mut losses = Vec::new();
    for (suffix, key) in SITE_FLAGS {
        let name = format!("yarn.scheduler.fair.{suffix}");
        if let Some(value) = configuration.get(&name)
            && java::parse_boolean(&value) == Some(true)
        {
            losses.push(format!(
                "{name} in yarn-site.xml no longer applies. Its equivalent is {}.",
                key.name()
            ));
        }
    }
    if cluster.nodes.iter().any(|group| !group.label.is_empty()) {
        let loss = "The Fair Scheduler ignores labels, whereas now a queue needs a capacity on a \
                    label to use its nodes.";
        losses.push(loss.into());
    }
    losses
}
