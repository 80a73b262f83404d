//! Sends node heartbeats in order, round after round, until the scheduler is idle. Knows nothing of
//! time or of why an assignment fails.
//!
//! Most heartbeats allocate nothing. The last failed assignment is cached with every test that it
//! made on its node, so that a node of the same group with the same results skips the queue tree.

use super::allocator::ProposedAction;
use super::application::{Reservation, ResourceRequestId};
use super::assignment::NodeHeartbeat;
use super::index::{ApplicationIndex, NodeGroupIndex, NodeIndex, PartitionIndex, QueueIndex};
use super::{CapacityScheduler, SchedulingMode};

/// The number of rounds without an allocation after which the scheduler is idle. One is too few:
/// a non-exclusive allocation is delayed by a round, and starving requests reserve more over time.
const MAX_IDLE_ROUNDS: usize = 4;
/// The cost of a pass through the queue tree, where a heartbeat without one costs 1.
const ASSIGNMENT_COST: usize = 100;

#[derive(Default)]
pub(super) struct HeartbeatState {
    /// `None` while the scheduler is idle.
    next_node: Option<NodeCursor>,
    idle_round_count: usize,
    allocated_in_round: bool,
    /// Also true if only a reservation or a counter has changed.
    changed_in_round: bool,
    skip_cache: SkipCache,
}

#[derive(Clone, Copy)]
struct NodeCursor {
    group: NodeGroupIndex,
    node: NodeIndex,
}

/// The inputs and side effects of the last assignment that committed nothing.
#[derive(Default)]
struct SkipCache {
    /// The group of its node. `None` if the cache is invalid.
    group: Option<NodeGroupIndex>,
    fit_checks: Vec<NodeFitCheck>,
    /// The requests whose `missed_opportunity_count` it incremented.
    missed_requests: Vec<ResourceRequestId>,
    /// The request whose `missed_opportunity_count` it reset.
    reset_request: Option<ResourceRequestId>,
}

struct NodeFitCheck {
    request_id: ResourceRequestId,
    fits_node: bool,
}

impl NodeCursor {
    const FIRST: Self = Self {
        group: NodeGroupIndex::from_raw_unchecked(0),
        node: NodeIndex::from_raw_unchecked(0),
    };
}

impl SkipCache {
    fn start_recording(&mut self, group: NodeGroupIndex) {
        self.group = Some(group);
        self.fit_checks.clear();
        self.missed_requests.clear();
        self.reset_request = None;
    }

    fn invalidate(&mut self) {
        self.group = None;
    }
}

impl HeartbeatState {
    /// Restarts at the first node. The first round never counts toward `MAX_IDLE_ROUNDS`.
    pub(crate) fn restart_heartbeats(&mut self) {
        self.next_node = Some(NodeCursor::FIRST);
        self.idle_round_count = 0;
        self.allocated_in_round = true;
        self.changed_in_round = false;
        self.skip_cache.invalidate();
    }

    pub(crate) fn record_fit_check(&mut self, request_id: ResourceRequestId, fits_node: bool) {
        self.skip_cache.fit_checks.push(NodeFitCheck {
            request_id,
            fits_node,
        });
    }

    fn mark_changed(&mut self) {
        self.changed_in_round = true;
        self.skip_cache.invalidate();
    }

    fn end_round(&mut self) {
        if self.allocated_in_round {
            self.idle_round_count = 0;
        } else {
            self.idle_round_count += 1;
        }
        if self.changed_in_round && self.idle_round_count < MAX_IDLE_ROUNDS {
            self.next_node = Some(NodeCursor::FIRST);
        } else {
            self.next_node = None;
        }
        self.allocated_in_round = false;
        self.changed_in_round = false;
    }
}

impl CapacityScheduler {
    /// Sends heartbeats and subtracts their cost from `budget`. Returns false if the budget ran out
    /// first, and the next call then continues at the same node.
    pub(crate) fn run_until_idle(&mut self, budget: &mut usize) -> bool {
        while let Some(cursor) = self.heartbeats.next_node {
            if cursor.group >= self.nodes.groups.len() || !self.has_requests_or_reservations() {
                self.heartbeats.end_round();
                continue;
            }
            let partition = self.nodes.groups[cursor.group].partition;
            let end_node = self.nodes.groups[cursor.group].nodes.end;
            for node in (cursor.node.index()..end_node.index()).map(NodeIndex::new) {
                if *budget == 0 {
                    self.heartbeats.next_node = Some(NodeCursor { node, ..cursor });
                    return false;
                }
                let cost = self.handle_heartbeat(NodeHeartbeat {
                    node,
                    group: cursor.group,
                    partition,
                    mode: SchedulingMode::RespectExclusivity,
                });
                *budget = budget.saturating_sub(cost);
            }
            self.heartbeats.next_node = Some(NodeCursor {
                group: cursor.group + 1,
                node: end_node,
            });
        }
        true
    }

    /// Returns true while the request must wait for a non-exclusive allocation, which is until it
    /// has missed as many opportunities as the cluster has nodes
    /// (`addMissedNonPartitionedRequestSchedulingOpportunity`).
    pub(super) fn record_missed_opportunity(&mut self, request_id: ResourceRequestId) -> bool {
        let node_count = self.nodes.node_count();
        let is_delayed = self.get_request(request_id).missed_opportunity_count < node_count;
        // Without a non-exclusive partition the count has no effect, and would only add rounds.
        if is_delayed && self.has_non_exclusive_partition() {
            self.get_request_mut(request_id).missed_opportunity_count += 1;
            self.heartbeats.changed_in_round = true;
            self.heartbeats.skip_cache.missed_requests.push(request_id);
        }
        self.get_request(request_id).missed_opportunity_count < node_count
    }

    fn has_requests_or_reservations(&self) -> bool {
        let mut partitions = self.queues[QueueIndex::ROOT].partitions.iter();
        self.nodes.has_reservations() || partitions.any(|root| root.pending_request_count > 0)
    }

    /// Returns the cost of the heartbeat (`CapacityScheduler.allocateContainersToNode`).
    fn handle_heartbeat(&mut self, heartbeat: NodeHeartbeat) -> usize {
        if let Some(request_id) = self.nodes.get_reservation(heartbeat.node) {
            self.handle_reserved_node(request_id, heartbeat);
            return 1;
        }
        let mut attempt_count = 0;
        let mut allocated_ams = Vec::new();
        while self.fits_minimum_allocation(heartbeat.node)
            && !self.try_skip_cached_heartbeat(heartbeat)
        {
            attempt_count += 1;
            let Some(application_index) = self.try_allocate_container(heartbeat) else {
                break;
            };
            if !self.applications[application_index].is_launched {
                allocated_ams.push(application_index);
            }
            if attempt_count >= self.max_assignments_per_heartbeat {
                break;
            }
        }
        // An ApplicationMaster starts only after the heartbeat that allocated its container.
        allocated_ams.sort_unstable();
        for application_index in allocated_ams {
            self.launch_am(application_index);
            self.heartbeats.mark_changed();
        }
        1 + attempt_count as usize * ASSIGNMENT_COST
    }

    fn fits_minimum_allocation(&self, node: NodeIndex) -> bool {
        let minimum_allocation = &self.resource_context.minimum_allocation;
        self.nodes.can_fit_container(node, minimum_allocation)
    }

    /// Returns the application that got a container (`allocateOrReserveNewContainers`).
    fn try_allocate_container(&mut self, heartbeat: NodeHeartbeat) -> Option<ApplicationIndex> {
        self.heartbeats.skip_cache.start_recording(heartbeat.group);
        let mut proposal = self.assign_containers(heartbeat);
        if proposal.is_none() && self.partitions[heartbeat.partition].is_non_exclusive {
            proposal = self.assign_containers(NodeHeartbeat {
                mode: SchedulingMode::IgnoreExclusivity,
                ..heartbeat
            });
        }
        let proposal = proposal?;
        let request_id = proposal.request_id;
        // The allocator resets the count, so it is reset even if the commit then fails.
        if heartbeat.partition == PartitionIndex::DEFAULT {
            self.get_request_mut(request_id).missed_opportunity_count = 0;
            self.heartbeats.skip_cache.reset_request = Some(request_id);
        }
        if !self.can_commit_proposal(proposal) {
            return None;
        }
        self.commit_proposal(proposal);
        self.heartbeats.mark_changed();
        if proposal.action == ProposedAction::Reserve {
            return None;
        }
        self.heartbeats.allocated_in_round = true;
        Some(request_id.application_index)
    }

    /// On a cache hit, repeats the side effects of the cached assignment and returns true.
    fn try_skip_cached_heartbeat(&mut self, heartbeat: NodeHeartbeat) -> bool {
        if !self.is_cache_hit(heartbeat) {
            return false;
        }
        for id in &self.heartbeats.skip_cache.missed_requests {
            let application = &mut self.applications[id.application_index];
            application.requests[id.request_index].missed_opportunity_count += 1;
            self.heartbeats.changed_in_round = true;
        }
        if let Some(request_id) = self.heartbeats.skip_cache.reset_request {
            self.get_request_mut(request_id).missed_opportunity_count = 0;
        }
        true
    }

    fn is_cache_hit(&self, heartbeat: NodeHeartbeat) -> bool {
        let cache = &self.heartbeats.skip_cache;
        let has_same_result = |check: &NodeFitCheck| {
            let size = &self.get_request(check.request_id).size;
            self.nodes.can_fit_container(heartbeat.node, size) == check.fits_node
        };
        let stays_delayed = |&request_id: &ResourceRequestId| {
            self.get_request(request_id).missed_opportunity_count + 1 < self.nodes.node_count()
        };
        cache.group == Some(heartbeat.group)
            && cache.fit_checks.iter().all(has_same_result)
            && cache.missed_requests.iter().all(stays_delayed)
    }

    /// No container is ever released, so a reservation is never fulfilled. It is dropped once its
    /// request is satisfied on other nodes (`allocateFromReservedContainer`).
    fn handle_reserved_node(&mut self, request_id: ResourceRequestId, heartbeat: NodeHeartbeat) {
        if self.get_request(request_id).pending_count == 0 {
            let NodeHeartbeat {
                node, partition, ..
            } = heartbeat;
            self.unreserve_node(request_id, Reservation { node, partition });
            self.heartbeats.mark_changed();
            return;
        }
        let had_enough_reservations = !self.should_allocate_or_reserve(request_id);
        self.get_request_mut(request_id).re_reservation_count += 1;
        self.heartbeats.changed_in_round = true;
        if had_enough_reservations && self.should_allocate_or_reserve(request_id) {
            self.heartbeats.skip_cache.invalidate();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::engine::test_support::TestCluster;

    const ONE_QUEUE: &str = "root.queues = a \n root.a.capacity = 100";

    fn list_container_nodes(cluster: &TestCluster, index: ApplicationIndex) -> Vec<usize> {
        let nodes = &cluster.scheduler.applications[index].container_nodes;
        nodes.iter().map(|node| node.index()).collect()
    }

    #[test]
    fn heartbeat_assigns_one_off_switch_container_by_default() {
        let mut cluster = TestCluster::new(ONE_QUEUE, 3, 8192);
        let index = cluster.submit_unmanaged_application("root.a", "ana", 5, 1024);
        assert_eq!(list_container_nodes(&cluster, index), [0, 1, 2, 0, 1]);
    }

    #[test]
    fn exhausted_budget_resumes_at_same_node() {
        let mut cluster = TestCluster::new(ONE_QUEUE, 3, 8192);
        let index = cluster.enqueue_application("root.a", "ana", None, 5, 1024);
        assert!(!cluster.scheduler.run_until_idle(&mut 1));
        assert_eq!(list_container_nodes(&cluster, index), [0]);
        while !cluster.scheduler.run_until_idle(&mut 1) {}
        assert_eq!(list_container_nodes(&cluster, index), [0, 1, 2, 0, 1]);
    }

    #[test]
    fn unfulfilled_reservation_terminates_after_max_idle_rounds() {
        // The cluster has 8 GB left for the fifth container, but only 2 GB on each node.
        let mut cluster = TestCluster::new(ONE_QUEUE, 4, 8192);
        let index = cluster.enqueue_application("root.a", "ana", None, 5, 6144);
        assert!(cluster.scheduler.run_until_idle(&mut 100_000));
        let application = &cluster.scheduler.applications[index];
        assert_eq!(application.count_allocated_containers(), 4);
        assert_eq!(application.count_reserved_nodes(PartitionIndex::DEFAULT), 1);
        let idle_round_count = cluster.scheduler.heartbeats.idle_round_count;
        assert_eq!(idle_round_count, MAX_IDLE_ROUNDS);
    }

    #[test]
    fn cluster_without_nodes_is_idle_at_no_cost() {
        let mut cluster = TestCluster::new(ONE_QUEUE, 0, 8192);
        cluster.enqueue_application("root.a", "ana", Some(1024), 1, 1024);
        assert!(cluster.scheduler.run_until_idle(&mut 0));
    }
}
