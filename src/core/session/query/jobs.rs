//! Creates simulations of the saved jobs, and classifies their outcomes.
//!
//! Knows nothing of the scheduler's internals.

use super::{analyze_baseline, describe_unknown_access, select_baseline_cluster};
use crate::Result;
use crate::base::display::format_integer;
use crate::format::fair::CONVERTED_DRAFT_NOTE;
use crate::scheduler::explain::{JobOutcome, JobState, PartitionContention, QueueResourceUsage};
use crate::scheduler::{Simulation, check_ignored_label};
use crate::session::Session;
use crate::tuning::FixSearch;

/// A simulation of the draft's jobs, before its first step.
pub fn create_simulation(session: &Session) -> Result<Simulation> {
    Simulation::new_checked(
        session.configuration(),
        session.analysis(),
        session.cluster(),
        &session.workload().jobs,
    )
}

/// `simulation` is the finished simulation of the draft. `None` if the job has no fix candidate.
pub fn start_fix_search(
    session: &Session,
    simulation: &Simulation,
    job_index: usize,
) -> Option<FixSearch> {
    FixSearch::new(&session.draft, session.analysis(), simulation, job_index)
}

/// A simulation of the same jobs on the baseline and its nodes. `None` if the baseline equals the
/// draft or has errors.
pub fn create_baseline_simulation(session: &Session) -> Option<Simulation> {
    let old = session.build_baseline_endpoint();
    let cluster = select_baseline_cluster(session);
    if std::ptr::eq(old.configuration, session.configuration())
        && cluster.has_same_nodes(session.cluster())
    {
        return None;
    }
    let analysis = analyze_baseline(session).ok()?;
    if !analysis.is_error_free() {
        return None;
    }
    let jobs = &session.workload().jobs;
    let simulation = Simulation::new(old.configuration, &analysis, cluster, jobs).ok()?;
    Some(simulation.with_explained_jobs(0..0))
}

/// Fails if the effective resources or the placement rules depend on an unknown input.
pub fn ensure_simulation_determined(session: &Session) -> Result<()> {
    Simulation::check_inputs_known(session.analysis())
}

/// The simulation's assumptions that differ from what the opened files suggest.
pub fn list_simulation_notes(session: &Session) -> Vec<String> {
    let mut notes = Vec::new();
    if session.is_converted() {
        notes.push(CONVERTED_DRAFT_NOTE.into());
    }
    notes.extend(check_ignored_label(session.configuration()).map(|diagnostic| diagnostic.message));
    notes.extend(describe_unknown_access(session).map(Into::into));
    notes
}

pub fn format_job_status(
    (state, allocated_count): (JobState, usize),
    requested_count: usize,
) -> String {
    match state {
        JobState::Rejected => "Rejected".into(),
        JobState::Waiting => "Waits".into(),
        JobState::RequestRejected => "Request rejected".into(),
        JobState::Running if requested_count == 0 => "Runs".into(),
        JobState::Running => format!(
            "{} of {}",
            format_integer(allocated_count as i64),
            format_integer(requested_count as i64)
        ),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobStatus {
    /// The application or a request is rejected, or a file fails to localize.
    Failed,
    Waiting,
    /// It runs, but a limit leaves some of its containers pending.
    Limited,
    Satisfied,
}

pub fn classify_job(outcome: &JobOutcome) -> JobStatus {
    match outcome.state {
        JobState::Rejected | JobState::RequestRejected => JobStatus::Failed,
        JobState::Waiting => JobStatus::Waiting,
        JobState::Running if outcome.failing_file.is_some() => JobStatus::Failed,
        JobState::Running if outcome.cause.is_some() => JobStatus::Limited,
        JobState::Running => JobStatus::Satisfied,
    }
}

/// The containers that the limit breakdown counts.
pub struct LimitedRequest<'a> {
    pub requested_count: i64,
    pub container_name: &'a str,
}

pub fn find_limited_request(outcome: &JobOutcome) -> LimitedRequest<'_> {
    let pending_group = outcome
        .groups
        .iter()
        .find(|group| group.allocated_count < group.requested_count)
        .or(outcome.groups.first());
    match pending_group {
        Some(group) if outcome.state != JobState::Waiting => LimitedRequest {
            requested_count: group.requested_count as i64,
            container_name: &group.name,
        },
        _ => LimitedRequest {
            requested_count: 1,
            container_name: "ApplicationMaster",
        },
    }
}

/// The leaves that use the resource type at `type_index`, or would after preemption.
pub fn list_allocated_leaves(
    contention: &PartitionContention,
    type_index: usize,
) -> Vec<&QueueResourceUsage> {
    let has_allocation = |usage: &&QueueResourceUsage| {
        usage.is_leaf
            && (usage.used[type_index] > 0
                || (contention.is_preemption_enabled && usage.ideal_assigned[type_index] > 0))
    };
    contention
        .allocations
        .iter()
        .filter(has_allocation)
        .collect()
}

/// How the queue's usage of the resource type at `type_index` compares with its effective minimum,
/// and the effect of preemption. Empty if it is within the minimum and preemption has no effect.
pub fn describe_allocation(
    usage: &QueueResourceUsage,
    is_preemption_enabled: bool,
    type_index: usize,
) -> &'static str {
    let used = usage.used[type_index];
    let ideal_assigned = usage.ideal_assigned[type_index];
    if usage.is_excess_ignored {
        "Above its guarantee, but below the preemption threshold"
    } else if is_preemption_enabled && ideal_assigned < used {
        "Is preempted for usage above its guarantee"
    } else if is_preemption_enabled && ideal_assigned > used {
        "Gets pending resources through preemption"
    } else if used <= usage.effective_min[type_index] {
        ""
    } else if usage.is_preemption_disabled {
        "Above its guarantee, with preemption disabled"
    } else {
        "Above its guarantee"
    }
}
