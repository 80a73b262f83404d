//! Random rollouts with each fault at each HTTP call end in the expected state and preserve remote
//! changes.

use headroom_core::config::keys::PREFIX;
use headroom_core::edit::MergeChoice;
use headroom_core::rollout::client::{ClusterSnapshot, Rollout, RolloutAction};
use headroom_core::session::Session;
use proptest::prelude::*;

use crate::rollout_harness::*;
use crate::simulated_cluster::{
    SchedulerProperties, SimulatedCluster, list_queues, parse_properties,
};
use crate::support::build_seeded_config;

/// The edit that the draft applies to root.b.
#[derive(Clone, Copy, Debug, PartialEq)]
enum QueueEditKind {
    Resize,
    Remove,
    Rename,
    Split,
    AddSibling,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum InjectedFault {
    GlobalKey,
    /// An ACL on root.b under its current name, or on root.a after root.b is removed.
    QueueAcl,
    NewQueue,
    /// A remote change of the key that every draft edits.
    SameKey,
    LostRequest,
    LostResponse,
    Restart,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum RecoveryStrategy {
    Resume,
    RollBack,
}

#[derive(Clone, Debug)]
struct RolloutScenario {
    restructuring: QueueEditKind,
    capacity: u32,
    /// root.p.y is stopped, and the draft starts it.
    starts_queue: bool,
    /// The draft removes root.p.x.
    removes_nested_queue: bool,
}

impl RolloutScenario {
    fn format_original_properties(&self) -> String {
        let state = if self.starts_queue {
            "root.p.y.state = STOPPED"
        } else {
            ""
        };
        format!(
            "root.queues = a,b,p; root.a.capacity = {}; root.b.capacity = {}; \
            root.b.priority = 1; root.p.capacity = 20;\
             root.p.queues = x,y; root.p.x.capacity = 40; root.p.y.capacity = 60; {state}",
            80 - self.capacity,
            self.capacity
        )
    }

    fn open_edited_draft(&self) -> Session {
        let mut session = open_draft(&self.format_original_properties());
        edit_properties(
            &mut session,
            "root.a.user-limit-factor = 2; root.p.y.state =",
        );
        if self.removes_nested_queue {
            edit_properties(
                &mut session,
                "root.p.queues = y; root.p.x.capacity =; root.p.y.capacity = 100",
            );
        }
        let edits = match self.restructuring {
            QueueEditKind::Resize => "root.a.capacity = 5; root.b.capacity = 75",
            QueueEditKind::Remove => {
                "root.queues = a,p; root.a.capacity = 80; root.b.capacity =; root.b.priority ="
            }
            QueueEditKind::Split => "root.b.queues = z; root.b.z.capacity = 100",
            QueueEditKind::AddSibling => {
                "root.queues = a,b,p,d; root.p.capacity = 15; root.d.capacity = 5"
            }
            QueueEditKind::Rename => {
                rename_queue(&mut session, "root.b", "c");
                ""
            }
        };
        edit_properties(&mut session, edits);
        session
    }
}

impl InjectedFault {
    const ALL: [Self; 7] = [
        Self::GlobalKey,
        Self::QueueAcl,
        Self::NewQueue,
        Self::SameKey,
        Self::LostRequest,
        Self::LostResponse,
        Self::Restart,
    ];

    fn to_fault(self) -> RequestFault {
        match self {
            Self::GlobalKey => RequestFault::RemoteChange(|cluster| {
                cluster.update_properties("maximum-applications = 77")
            }),
            Self::QueueAcl => RequestFault::RemoteChange(|cluster| {
                let path = find_acl_queue(&cluster.properties);
                cluster.update_properties(&format!("{path}.acl_submit_applications = carol"));
            }),
            Self::NewQueue => RequestFault::RemoteChange(|cluster| {
                cluster.update_properties(&format!(
                    "root.queues = {},n; root.n.capacity = 0",
                    cluster.properties["root.queues"]
                ));
            }),
            Self::SameKey => RequestFault::RemoteChange(|cluster| {
                cluster.update_properties("root.a.user-limit-factor = 3")
            }),
            Self::LostRequest => RequestFault::LostRequest,
            Self::LostResponse => RequestFault::LostResponse,
            Self::Restart => RequestFault::Restart,
        }
    }

    /// Hadoop has no conditional update, so a request overwrites remote changes made since the last
    /// read.
    fn can_race_with_request(self) -> bool {
        matches!(self, Self::QueueAcl | Self::NewQueue | Self::SameKey)
    }
}

fn find_acl_queue(properties: &SchedulerProperties) -> &'static str {
    let queues = list_queues(properties, "root");
    ["root.b", "root.c"]
        .into_iter()
        .find(|path| queues.iter().any(|queue| queue == path))
        .unwrap_or("root.a")
}

fn read_draft_properties(session: &Session) -> SchedulerProperties {
    let mut properties = SchedulerProperties::new();
    for (_, document) in session.configuration().iter_documents() {
        let text = String::from_utf8(document.to_bytes()).unwrap();
        let xml = roxmltree::Document::parse(&text).unwrap();
        for name in xml.descendants().filter(|node| node.has_tag_name("name")) {
            if let Some(short_name) = name.text().unwrap().strip_prefix(PREFIX) {
                let value = name.next_sibling_element().unwrap().text().unwrap();
                properties.insert(short_name.into(), value.into());
            }
        }
    }
    properties
}

fn sort_root_children(mut properties: SchedulerProperties) -> SchedulerProperties {
    let mut names: Vec<_> = properties["root.queues"].split(',').collect();
    names.sort_unstable();
    properties.insert("root.queues".into(), names.join(","));
    properties
}

/// Runs `rollout` to completion and returns the names of its conflicts. A conflict on root.b is
/// resolved with the local removal, and any other with the remote value.
fn complete_rollout(
    client: &FaultInjectingClient,
    rollout: &mut Rollout,
    snapshot: &ClusterSnapshot,
) -> Vec<String> {
    let mut conflict_names = Vec::new();
    for _ in 0..4 {
        match client.run_rollout_with_snapshot(rollout, snapshot) {
            Ok(RolloutAction::Finish) => return conflict_names,
            Ok(next_action) => assert_eq!(next_action, RolloutAction::Confirm),
            Err(error) => {
                let conflicts = rollout.conflicts().to_vec();
                assert_eq!(conflicts.len(), 1, "{error}");
                let choice = if conflicts[0].name == "root.b" {
                    MergeChoice::Mine
                } else {
                    MergeChoice::Theirs
                };
                rollout
                    .resolve_conflicts(&conflicts, choice, snapshot)
                    .unwrap();
                conflict_names.push(conflicts[0].name.clone());
            }
        }
    }
    unreachable!("the rollout does not finish: {rollout:?}")
}

/// The state of a scenario before its first request.
struct PreparedRollout<'a> {
    scenario: &'a RolloutScenario,
    snapshot: ClusterSnapshot,
    rollout: Rollout,
    draft: SchedulerProperties,
}

fn check_fault_recovery(
    prepared: &PreparedRollout,
    call_index: usize,
    injection: InjectedFault,
    recovery: RecoveryStrategy,
) {
    let PreparedRollout {
        scenario,
        snapshot,
        draft,
        ..
    } = prepared;
    let context = format!("{scenario:?}, {injection:?} at call {call_index}, {recovery:?}");
    let client = FaultInjectingClient::new(&scenario.format_original_properties());
    client.fault.set(Some((call_index, injection.to_fault())));

    // Simulates closing the tab immediately after the fault.
    let mut rollout = prepared.rollout.clone();
    let mut next_action = Ok(RolloutAction::Check);
    while let Ok(action) = next_action
        && client.methods.borrow().len() <= call_index
    {
        next_action = client.advance_rollout(&mut rollout, snapshot, action);
    }
    let has_acl_on_a = client
        .clone_properties()
        .contains_key("root.a.acl_submit_applications");
    let mut rollout = Rollout::from_json(&rollout.to_json()).unwrap();
    let mut expected = draft.clone();
    if recovery == RecoveryStrategy::RollBack {
        rollout = rollout.to_rollback();
        expected = parse_properties(&scenario.format_original_properties());
    }
    let conflict_names = complete_rollout(&client, &mut rollout, snapshot);

    let mut expected_cluster = SimulatedCluster::new(expected);
    let removes_acl_queue =
        scenario.restructuring == QueueEditKind::Remove && recovery == RecoveryStrategy::Resume;
    match (injection, injection.to_fault()) {
        (InjectedFault::QueueAcl, _) if has_acl_on_a => {
            expected_cluster.update_properties("root.a.acl_submit_applications = carol")
        }
        (InjectedFault::QueueAcl, _) if removes_acl_queue => {
            assert_eq!(conflict_names, ["root.b"], "{context}")
        }
        (_, RequestFault::RemoteChange(change)) => change(&mut expected_cluster),
        _ => {}
    }
    let can_conflict = injection == InjectedFault::SameKey
        || (injection == InjectedFault::QueueAcl && removes_acl_queue);
    if !can_conflict {
        assert_eq!(conflict_names, [""; 0], "{context}");
    }
    assert_eq!(
        sort_root_children(client.clone_properties()),
        sort_root_children(expected_cluster.properties),
        "{context}"
    );
    assert_eq!(
        client.cluster.borrow().stopped_queues,
        expected_cluster.stopped_queues,
        "{context}"
    );
}

fn generate_scenario(restructuring: QueueEditKind) -> impl Strategy<Value = RolloutScenario> {
    (10..70u32, any::<bool>(), any::<bool>()).prop_map(
        move |(capacity, starts_queue, removes_nested_queue)| RolloutScenario {
            restructuring,
            capacity,
            starts_queue,
            removes_nested_queue,
        },
    )
}

fn check_scenario(scenario: &RolloutScenario) {
    let client = FaultInjectingClient::new(&scenario.format_original_properties());
    let mut session = scenario.open_edited_draft();
    let draft = read_draft_properties(&session);
    let mut rollout = client.prepare_rollout(&mut session);
    let prepared = PreparedRollout {
        scenario,
        snapshot: client.fetch_snapshot(),
        rollout: rollout.clone(),
        draft,
    };

    client.methods.take();
    let mut next_action = RolloutAction::Check;
    while next_action != RolloutAction::Finish {
        next_action = client
            .advance_rollout(&mut rollout, &prepared.snapshot, next_action)
            .unwrap();
        assert_ne!(next_action, RolloutAction::Confirm, "{scenario:?}");
    }
    assert_eq!(client.clone_properties(), prepared.draft);

    for (call_index, method) in client.methods.take().into_iter().enumerate() {
        for injection in InjectedFault::ALL {
            if method == "PUT" && injection.can_race_with_request() {
                continue;
            }
            check_fault_recovery(&prepared, call_index, injection, RecoveryStrategy::Resume);
            check_fault_recovery(&prepared, call_index, injection, RecoveryStrategy::RollBack);
        }
    }
}

proptest! {
    #![proptest_config(build_seeded_config(3))]

    #[test]
    fn resume_and_rollback_end_in_the_expected_state_after_any_fault(
        scenarios in [
            QueueEditKind::Resize,
            QueueEditKind::Remove,
            QueueEditKind::Rename,
            QueueEditKind::Split,
            QueueEditKind::AddSibling,
        ].map(generate_scenario)
    ) {
        for scenario in &scenarios {
            check_scenario(scenario);
        }
    }
}
