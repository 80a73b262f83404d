//! The ResourceManager's REST responses, in JSON or XML.
//!
//! Knows nothing of HTTP.

mod capacities;
mod conf;
mod element;
mod inference;
mod nodes;
mod queue_properties;
mod scheduler;
mod site_properties;
mod summary;

pub(crate) use conf::{
    is_scheduling_key, parse_conf_response, rewrite_conf_response, split_pairs_into_sections,
};
pub(crate) use element::{ResponseElement, quote_non_finite_numbers};
pub(crate) use inference::infer_configuration;
pub(crate) use nodes::{parse_labels, parse_nodes};
pub(crate) use scheduler::{ResponseQueue, find_mismatches, list_queues};
pub(crate) use summary::ResponseSummary;
