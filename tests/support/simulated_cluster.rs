//! A simulated ResourceManager REST API with the memory store, for the core and web tests.
//!
//! It applies mutation requests and tracks queue states independently of Headroom's code.

// Each test crate uses only a subset.
#![allow(dead_code)]

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

const PREFIX: &str = "yarn.scheduler.capacity.";
const NODES_JSON: &str = include_str!("../fixtures/responses/3.5/nodes.json");
const NODE_LABELS_JSON: &str = include_str!("../fixtures/responses/3.5/get-node-labels.json");

/// Values by property name, without `PREFIX`.
pub type SchedulerProperties = BTreeMap<String, String>;

pub struct SimulatedCluster {
    pub properties: SchedulerProperties,
    /// The properties of `/conf`. If `None`, that path returns 404.
    pub site_properties: Option<SchedulerProperties>,
    pub has_store: bool,
    /// The number of applications in each stopped queue.
    pub application_count: usize,
    pub accepted_request_count: usize,
    /// A queue remains stopped until its own `state` is set to RUNNING.
    pub stopped_queues: BTreeSet<String>,
    file_properties: SchedulerProperties,
}

/// Parses `name = value` pairs, separated by semicolons.
pub fn parse_properties(text: &str) -> SchedulerProperties {
    let pairs = text.split(';').filter_map(|pair| pair.split_once('='));
    pairs
        .map(|(name, value)| (name.trim().into(), value.trim().into()))
        .collect()
}

impl SimulatedCluster {
    pub fn new(properties: SchedulerProperties) -> Self {
        let mut cluster = Self {
            file_properties: properties.clone(),
            properties,
            site_properties: Some(parse_properties(
                "yarn.scheduler.configuration.store.class = memory",
            )),
            has_store: true,
            application_count: 0,
            accepted_request_count: 0,
            stopped_queues: BTreeSet::new(),
        };
        cluster.simulate_restart();
        cluster
    }

    /// Discards all mutations, as the memory store does.
    pub fn simulate_restart(&mut self) {
        self.properties = self.file_properties.clone();
        self.stopped_queues.clear();
        self.update_queue_states();
    }

    /// Applies the properties in `text` as another administrator. An empty value removes its key.
    pub fn update_properties(&mut self, text: &str) {
        self.properties.extend(parse_properties(text));
        self.properties.retain(|_, value| !value.is_empty());
        self.update_queue_states();
    }

    pub fn get_property(&self, name: &str) -> Option<&str> {
        self.properties.get(name).map(String::as_str)
    }

    /// Returns the HTTP status and the response body.
    pub fn handle_request(&mut self, method: &str, path: &str, body: &str) -> (u16, String) {
        let resource = path.rsplit('/').next().unwrap();
        if matches!(resource, "scheduler-conf" | "validate") && !self.has_store {
            return (400, "The store is not mutable".into());
        }
        match (method, resource) {
            ("GET", _) => match self.serialize_rest_resource(resource) {
                Some(json) => (200, json),
                None => (404, String::new()),
            },
            ("POST", "validate") | ("PUT", "scheduler-conf") => match self.validate_request(body) {
                Ok(properties) => {
                    if method == "PUT" {
                        self.commit_properties(properties);
                    }
                    (200, String::new())
                }
                Err(message) => (400, message),
            },
            _ => (404, String::new()),
        }
    }

    fn serialize_rest_resource(&self, resource: &str) -> Option<String> {
        let json = match resource {
            "nodes" => return Some(NODES_JSON.into()),
            "get-node-labels" => return Some(NODE_LABELS_JSON.into()),
            "info" => json!({ "clusterInfo": { "resourceManagerVersion": "3.5.0" } }),
            "scheduler" => {
                json!({ "scheduler": { "schedulerInfo": self.serialize_queue("root") } })
            }
            "conf" => {
                let to_json = |(name, value)| json!({ "key": name, "value": value });
                let properties = self.site_properties.as_ref()?;
                json!({ "properties": Vec::from_iter(properties.iter().map(to_json)) })
            }
            "scheduler-conf" => {
                let to_json =
                    |(name, value)| json!({ "name": format!("{PREFIX}{name}"), "value": value });
                json!({ "property": Vec::from_iter(self.properties.iter().map(to_json)) })
            }
            _ => return None,
        };
        Some(json.to_string())
    }

    /// Returns the properties that the request in `body` would produce.
    fn validate_request(&self, body: &str) -> Result<SchedulerProperties, String> {
        let properties = apply_request(self.properties.clone(), body)?;
        let queues = list_queues(&properties, "root");
        for path in list_queues(&self.properties, "root") {
            let is_removed = !queues.contains(&path);
            let becomes_parent = is_leaf(&self.properties, &path) && !is_leaf(&properties, &path);
            if (is_removed || becomes_parent) && !self.stopped_queues.contains(&path) {
                return Err(format!("{path} is running"));
            }
        }
        for path in &queues {
            let children = list_children(&properties, path);
            let capacity_sum: f64 = children
                .iter()
                .filter_map(|child| properties.get(&format!("{child}.capacity")))
                .map(|capacity| capacity.parse::<f64>().unwrap())
                .sum();
            if !children.is_empty() && (capacity_sum - 100.0).abs() > 0.05 {
                return Err(format!("The children of {path} add up to {capacity_sum}"));
            }
        }
        Ok(properties)
    }

    fn commit_properties(&mut self, properties: SchedulerProperties) {
        // `ParentQueue.reinitialize` replaces a leaf that becomes a parent, and the reverse.
        self.stopped_queues
            .retain(|path| is_leaf(&self.properties, path) == is_leaf(&properties, path));
        self.properties = properties;
        self.accepted_request_count += 1;
        self.update_queue_states();
    }

    fn update_queue_states(&mut self) {
        let mut stopped_queues = BTreeSet::new();
        for path in list_queues(&self.properties, "root") {
            let is_parent_stopped = path
                .rsplit_once('.')
                .is_some_and(|(parent, _)| stopped_queues.contains(parent));
            let is_stopped = match self.get_property(&format!("{path}.state")) {
                Some(state) => state == "STOPPED",
                None => self.stopped_queues.contains(&path),
            };
            if is_stopped || is_parent_stopped {
                stopped_queues.insert(path);
            }
        }
        self.stopped_queues = stopped_queues;
    }

    fn serialize_queue(&self, path: &str) -> Value {
        let capacity = self
            .get_property(&format!("{path}.capacity"))
            .map_or(100.0, |capacity| capacity.parse().unwrap());
        let is_stopped = self.stopped_queues.contains(path);
        let children: Vec<_> = list_children(&self.properties, path)
            .iter()
            .map(|child| self.serialize_queue(child))
            .collect();
        json!({
            "type": if path == "root" { "capacityScheduler" } else { "" },
            "queueName": path.rsplit('.').next(),
            "capacity": capacity,
            "maxCapacity": 100.0,
            "numApplications": if is_stopped { self.application_count } else { 0 },
            "queues": { "queue": children },
        })
    }
}

/// Lists `path` and its descendants in pre-order.
pub fn list_queues(properties: &SchedulerProperties, path: &str) -> Vec<String> {
    let mut paths = vec![path.to_owned()];
    for child in list_children(properties, path) {
        paths.extend(list_queues(properties, &child));
    }
    paths
}

fn list_children(properties: &SchedulerProperties, path: &str) -> Vec<String> {
    let Some(names) = properties.get(&format!("{path}.queues")) else {
        return Vec::new();
    };
    names
        .split(',')
        .map(|name| format!("{path}.{name}"))
        .collect()
}

fn is_leaf(properties: &SchedulerProperties, path: &str) -> bool {
    list_children(properties, path).is_empty()
}

/// Applies removals, then additions, then updates, as `ConfigurationUpdateAssembler` does.
fn apply_request(
    mut properties: SchedulerProperties,
    body: &str,
) -> Result<SchedulerProperties, String> {
    for path in find_xml_elements(body, "remove-queue") {
        update_child_list(&mut properties, path, false)?;
        properties.retain(|name, _| !name.starts_with(&format!("{path}.")));
    }
    for tag in ["add-queue", "update-queue", "global-updates"] {
        for element in find_xml_elements(body, tag) {
            let path = find_xml_elements(element, "queue-name").pop();
            if tag == "add-queue" {
                update_child_list(&mut properties, path.unwrap(), true)?;
            }
            for entry in find_xml_elements(element, "entry") {
                let key = find_xml_elements(entry, "key")[0];
                let name = match path {
                    Some(path) => format!("{path}.{key}"),
                    None => key.trim_start_matches(PREFIX).into(),
                };
                match find_xml_elements(entry, "value").pop() {
                    Some(value) => properties.insert(name, value.into()),
                    None => properties.remove(&name),
                };
            }
        }
    }
    Ok(properties)
}

/// Adds `path` to its parent's `queues` if `is_listed` is set, and otherwise removes it.
fn update_child_list(
    properties: &mut SchedulerProperties,
    path: &str,
    is_listed: bool,
) -> Result<(), String> {
    let (parent, name) = path.rsplit_once('.').unwrap();
    let key = format!("{parent}.queues");
    let list = properties.remove(&key).unwrap_or_default();
    let mut names: Vec<_> = list.split(',').filter(|name| !name.is_empty()).collect();
    if names.contains(&name) == is_listed {
        return Err(format!("{path} cannot be added or removed"));
    }
    names.retain(|&other| other != name);
    if is_listed {
        names.push(name);
    }
    if !names.is_empty() {
        properties.insert(key, names.join(","));
    }
    Ok(())
}

/// Returns the content of each `tag` element in `xml`.
fn find_xml_elements<'a>(xml: &'a str, tag: &str) -> Vec<&'a str> {
    let start_tag = format!("<{tag}>");
    let end_tag = format!("</{tag}>");
    xml.split(&start_tag)
        .skip(1)
        .map(|rest| rest.split_once(&end_tag).unwrap().0)
        .collect()
}
