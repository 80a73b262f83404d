//! Reads an allocation file as `AllocationFileLoaderService` does.
//!
//! Knows nothing of fair shares or of the Capacity Scheduler.

use std::collections::BTreeMap;

use roxmltree::Node;
use rustc_hash::FxHashMap;

use super::allocations::{AllocationFile, FairQueue, ROOT_INDEX, SchedulingPolicy};
use super::elements::{
    attach_position, build_startup_error, parse_float, parse_integer, parse_policy,
    parse_resource_value, read_element_text, validate_element,
};
use super::resource_value::FairResourceValue;
use super::rules::parse_placement_policy;
use crate::base::display::format_list;
use crate::base::{input_limits, java};
use crate::config::configuration::Configuration;
use crate::config::xml::parse_xml;
use crate::model::settings::Settings;
use crate::resource::{Resource, ResourceTypes};
use crate::{Error, QueuePathExt, Result};

pub(super) fn parse_allocation_file(
    text: &str,
    configuration: &Configuration,
    settings: &Settings,
) -> Result<AllocationFile> {
    let xml = parse_xml(text)?;
    let root = xml.root_element();
    if text[..root.range().start].contains("<!DOCTYPE") {
        return Err(build_startup_error(root, "a DOCTYPE is not allowed"));
    }
    let mut reader = AllocationFileReader {
        types: &settings.types,
        file: AllocationFile::default(),
        index_by_path: FxHashMap::default(),
        ignored_elements: BTreeMap::new(),
    };
    reader.get_or_insert_queue("root".into(), None)?;
    let default_queue = if settings.version.has_fair_default_queue() {
        Some(reader.get_or_insert_queue("root.default".into(), Some(ROOT_INDEX))?)
    } else {
        None
    };
    reader.read_root_element(root)?;

    let mut file = reader.file;
    let policy = root
        .children()
        .rfind(|element| element.has_tag_name("queuePlacementPolicy"));
    file.rules = parse_placement_policy(policy, configuration)?;
    for (description, locations) in &reader.ignored_elements {
        let locations = format_list(locations);
        let note = format!("Hadoop ignores {description} in {locations}.");
        file.ignored.push(note);
    }
    file.retain_created_queues(default_queue);
    Ok(file)
}

struct AllocationFileReader<'a> {
    types: &'a ResourceTypes,
    file: AllocationFile,
    index_by_path: FxHashMap<String, usize>,
    /// By the description of an element, the locations in which Hadoop ignores it.
    ignored_elements: BTreeMap<String, Vec<String>>,
}

impl AllocationFileReader<'_> {
    fn read_root_element(&mut self, root: Node) -> Result<()> {
        let queue_count = root.children().filter(is_queue_element).count();
        for element in root.children().filter(Node::is_element) {
            if is_queue_element(&element) {
                self.read_top_level_queue(element, queue_count)?;
            } else {
                self.read_global_setting(element)?;
            }
        }
        Ok(())
    }

    fn read_top_level_queue(&mut self, element: Node, queue_count: usize) -> Result<()> {
        let name = element.attribute("name").unwrap_or_default();
        if !name.eq_ignore_ascii_case("root") {
            return self.read_child_queue(element, ROOT_INDEX);
        }
        if queue_count > 1 {
            let cause = "root may not have a sibling queue";
            return Err(build_startup_error(element, cause));
        }
        if name != "root" {
            let error = Error::invalid_input(format!(
                "Hadoop treats {name} as a child of root, and ignores its settings. Write root"
            ));
            return Err(attach_position(element, error));
        }
        self.read_queue(element, ROOT_INDEX)
    }

    fn read_global_setting(&mut self, element: Node) -> Result<()> {
        let defaults = &mut self.file.defaults;
        let tag = element.tag_name().name();
        match tag {
            "user" => self.read_user(element)?,
            "defaultQueueSchedulingPolicy" | "defaultQueueSchedulingMode" => {
                let policy = parse_policy(element)?;
                if policy == SchedulingPolicy::Fifo {
                    let cause = "the default policy may not be FIFO";
                    return Err(build_startup_error(element, cause));
                }
                defaults.policy = Some(policy);
            }
            "queueMaxResourcesDefault" => {
                defaults.maximum = Some(parse_resource_value(element, i64::MAX, self.types)?);
            }
            "queueMaxAppsDefault" => defaults.max_running_apps = Some(parse_integer(element)?),
            "queueMaxAMShareDefault" => defaults.max_am_share = Some(parse_float(element)?),
            "userMaxAppsDefault" => self.file.default_user_max_apps = Some(parse_integer(element)?),
            "defaultFairSharePreemptionTimeout"
            | "fairSharePreemptionTimeout"
            | "defaultMinSharePreemptionTimeout"
            | "defaultFairSharePreemptionThreshold"
            | "reservation-planner"
            | "reservation-agent"
            | "reservation-policy" => {
                validate_element(element)?;
                defaults.unsupported_elements.push(tag.into());
            }
            "queuePlacementPolicy" => {}
            _ => self.record_ignored_element(format!("<{tag}>"), "<allocations>".into()),
        }
        Ok(())
    }

    fn read_user(&mut self, element: Node) -> Result<()> {
        let name = element.attribute("name").unwrap_or_default();
        for field in element.children() {
            if field.has_tag_name("maxRunningApps") {
                let max_apps = parse_integer(field)?;
                self.file.user_max_apps.insert(name.into(), max_apps);
            }
        }
        Ok(())
    }

    fn read_child_queue(&mut self, element: Node, parent: usize) -> Result<()> {
        let name = element.attribute("name").unwrap_or_default().trim();
        if name.is_empty() || name.contains('.') {
            let cause = "a queue needs a name, without a dot in it";
            return Err(build_startup_error(element, cause));
        }
        let path = self.file.queues[parent].path.join_child(name);
        let index = self.get_or_insert_queue(path, Some(parent))?;
        self.read_queue(element, index)
    }

    /// A queue that is declared twice has the settings of both declarations.
    fn read_queue(&mut self, element: Node, index: usize) -> Result<()> {
        let mut is_parent = element.attribute("type") == Some("parent");
        for child in element.children().filter(Node::is_element) {
            if is_queue_element(&child) {
                is_parent = true;
                self.read_child_queue(child, index)?;
            } else {
                self.read_queue_setting(child, index)?;
            }
        }
        let queue = &mut self.file.queues[index];
        let find_field = |tag| element.children().find(|field| field.has_tag_name(tag));
        let reservation = find_field("reservation");
        if is_parent && let Some(field) = reservation.or(find_field("maxAMShare")) {
            let tag = field.tag_name().name();
            let cause = format!("{} is a parent, and may not have <{tag}>", queue.path);
            return Err(build_startup_error(field, &cause));
        }
        queue.is_declared = true;
        queue.is_parent |= is_parent || reservation.is_some();
        Ok(())
    }

    fn read_queue_setting(&mut self, field: Node, index: usize) -> Result<()> {
        let queue = &mut self.file.queues[index];
        let tag = field.tag_name().name();
        match tag {
            "minResources" => {
                self.file.queues[index].minimum = self.read_absolute_resource(field, index, 0)?;
            }
            "maxContainerAllocation" => {
                let resource = self.read_absolute_resource(field, index, i64::MAX)?;
                self.file.queues[index].maximum_allocation = resource;
            }
            "maxResources" => {
                queue.maximum = Some(parse_resource_value(field, i64::MAX, self.types)?);
            }
            "maxChildResources" => {
                queue.child_maximum = Some(parse_resource_value(field, i64::MAX, self.types)?);
            }
            "maxRunningApps" => queue.max_running_apps = Some(parse_integer(field)?),
            "maxAMShare" => queue.max_am_share = Some(parse_float(field)?),
            "weight" => queue.weight = Some(parse_float(field)?),
            "schedulingPolicy" | "schedulingMode" => queue.policy = Some(parse_policy(field)?),
            "aclSubmitApps" => queue.submit_acl = Some(read_element_text(field)?),
            "aclAdministerApps" => queue.administer_acl = Some(read_element_text(field)?),
            "allowPreemptionFrom" => {
                let text = read_element_text(field)?;
                let is_allowed = java::trim_whitespace(&text).eq_ignore_ascii_case("true");
                queue.is_preemption_disabled |= !is_allowed;
            }
            "reservation" => queue.unsupported_elements.push(tag.into()),
            "minSharePreemptionTimeout"
            | "fairSharePreemptionTimeout"
            | "fairSharePreemptionThreshold"
            | "aclAdministerReservations"
            | "aclListReservations"
            | "aclSubmitReservations" => {
                validate_element(field)?;
                queue.unsupported_elements.push(tag.into());
            }
            _ => {
                let path = queue.path.clone();
                self.record_ignored_element(format!("<{tag}>"), path);
            }
        }
        Ok(())
    }

    /// `None` for a percentage, which Hadoop ignores in `field`.
    fn read_absolute_resource(
        &mut self,
        field: Node,
        index: usize,
        default_amount: i64,
    ) -> Result<Option<Resource>> {
        match parse_resource_value(field, default_amount, self.types)? {
            FairResourceValue::Absolute(resource) => Ok(Some(resource)),
            FairResourceValue::Fractions(_) => {
                let description = format!("a percentage as <{}>", field.tag_name().name());
                self.record_ignored_element(description, self.file.queues[index].path.clone());
                Ok(None)
            }
        }
    }

    fn get_or_insert_queue(&mut self, path: String, parent: Option<usize>) -> Result<usize> {
        let queues = &mut self.file.queues;
        let new_index = queues.len();
        let index = *self.index_by_path.entry(path.clone()).or_insert(new_index);
        if index == new_index {
            queues.push(FairQueue {
                path,
                parent,
                ..FairQueue::default()
            });
        }
        input_limits::QUEUES.check_count(queues.len())?;
        Ok(index)
    }

    fn record_ignored_element(&mut self, description: String, location: String) {
        let locations = self.ignored_elements.entry(description).or_default();
        locations.push(location);
    }
}

fn is_queue_element(node: &Node) -> bool {
    ["queue", "pool"].contains(&node.tag_name().name())
}
