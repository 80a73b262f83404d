//! Tests of the core's public interface. `tests/cli` compares it with Hadoop's recorded results.

#![allow(clippy::unwrap_used)]

mod accessible_queues;
mod assumptions;
mod capacity_conversion;
mod capacity_requests;
mod chart;
mod cluster;
mod configuration_store;
mod drafts;
mod edit_commands;
mod effective_resources;
mod fair_migration;
mod fair_shares;
mod fix_properties;
mod fix_results;
mod flink;
mod formats;
mod generator;
mod hadoop_clients;
mod impact;
mod impact_properties;
mod input_limits;
mod inspector;
mod job_causes;
mod json_errors;
mod layers;
mod live_cluster;
mod locations;
mod merge;
mod parsing;
mod persistence;
mod placement;
mod queries;
mod rebalance;
mod recorded_cases;
mod refresh;
mod resources;
mod restructuring;
mod rollout_faults;
mod rollout_harness;
mod rollout_plan;
mod rules_file;
mod serialization;
mod session_properties;
#[path = "../support/simulated_cluster.rs"]
mod simulated_cluster;
mod simulation;
mod site_validation;
mod spark;
mod stored_fields;
mod support;
mod unknown_access;
mod validation;
mod vendors;
mod warnings;
