//! Cluster snapshots and rollouts, against the recorded responses of a ResourceManager.

use std::cell::RefCell;
use std::collections::BTreeMap;

use headroom_core::rollout::client::{
    ClusterSnapshot, HttpClient, HttpResponse, Rollout, RolloutAction,
};
use headroom_core::session::Session;
use headroom_core::{Error, HadoopVersion, Result};
use serde_json::{Value, json};

use crate::rollout_harness::block_on;
use crate::support::*;

/// The status and body of a response. `None` simulates a request without a response.
type StubResponse = Option<(u16, String)>;

struct ReplayClient {
    /// Keyed by the HTTP method and the last path segment.
    responses: RefCell<BTreeMap<String, StubResponse>>,
    calls: RefCell<Vec<String>>,
}

impl ReplayClient {
    fn from_version(version: &str) -> Self {
        let endpoints = [
            "info",
            "scheduler",
            "scheduler-conf",
            "conf",
            "nodes",
            "get-node-labels",
        ];
        let mut responses = BTreeMap::new();
        for name in endpoints {
            let body = read_recorded_response(version, &format!("{name}.json"));
            responses.insert(format!("GET {name}"), Some((200, body)));
        }
        for call in ["POST validate", "PUT scheduler-conf"] {
            responses.insert(call.into(), Some((200, String::new())));
        }
        Self {
            responses: RefCell::new(responses),
            calls: RefCell::default(),
        }
    }

    fn set_response(&self, call: &str, stub_response: Option<(u16, &str)>) {
        self.responses.borrow_mut().insert(
            call.into(),
            stub_response.map(|(status, body)| (status, body.into())),
        );
    }

    fn edit_response(&self, call: &str, edit: impl FnOnce(&mut Value)) {
        let (_, body) = self.responses.borrow()[call].clone().unwrap();
        let mut json = serde_json::from_str(&body).unwrap();
        edit(&mut json);
        self.set_response(call, Some((200, &json.to_string())));
    }

    fn set_stored_property(&self, name: &str, value: Option<&str>) {
        self.edit_response("GET scheduler-conf", |json| {
            let properties = json["property"].as_array_mut().unwrap();
            properties.retain(|property| property["name"] != name);
            if let Some(value) = value {
                properties.push(json!({ "name": name, "value": value }));
            }
        });
    }

    /// Applies the mutation of the step at `step_index` to the stored properties.
    fn apply_step(&self, rollout: &Rollout, step_index: usize) {
        let Some(mutation) = &rollout.steps()[step_index].mutation else {
            return;
        };
        for change in &mutation.changes {
            self.set_stored_property(&change.name, change.after.as_deref());
        }
    }

    /// Advances `rollout` until it finishes, waits or fails.
    fn run_rollout(&self, rollout: &mut Rollout) -> Result<RolloutAction> {
        let snapshot = block_on(ClusterSnapshot::fetch_snapshot(self))?;
        loop {
            match block_on(rollout.check_next_step(self, &snapshot))? {
                RolloutAction::Check => {}
                RolloutAction::Send => {
                    block_on(rollout.send_next_request(self))?;
                    self.apply_step(rollout, rollout.applied_count() - 1);
                }
                final_action => return Ok(final_action),
            }
        }
    }

    fn build_removal_rollout(&self) -> Rollout {
        let snapshot = block_on(ClusterSnapshot::fetch_snapshot(self)).unwrap();
        let mut session = Session::from_snapshot(&snapshot).unwrap();
        session
            .apply_command(&build_remove_command("root.b"))
            .unwrap();
        self.calls.take();
        session.create_rollout(&snapshot).unwrap()
    }
}

impl HttpClient for ReplayClient {
    fn address(&self) -> String {
        "http://rm".into()
    }

    async fn send_request(
        &self,
        method: &str,
        path: &str,
        _: Option<&str>,
    ) -> Result<HttpResponse> {
        let call = format!("{method} {}", path.rsplit('/').next().unwrap());
        let stub_response = self.responses.borrow()[&call].clone();
        if method != "GET" {
            self.calls.borrow_mut().push(call);
        }
        let Some((status, body)) = stub_response else {
            return Err(Error::new(headroom_core::ErrorKind::NoResponse));
        };
        Ok(HttpResponse { status, body })
    }
}

#[test]
fn snapshot_contains_version_queues_nodes_and_labels() {
    for (name, version) in [("3.3", HadoopVersion::V3_3), ("3.5", HadoopVersion::V3_5)] {
        let snapshot = block_on(ClusterSnapshot::fetch_snapshot(
            &ReplayClient::from_version(name),
        ))
        .unwrap();
        let session = Session::from_snapshot(&snapshot).unwrap();
        assert_eq!(session.version(), version);
        assert_eq!(get_min_memory(&session, "root.a"), 71_679);
        assert!(!session.cluster().labels[0].exclusive);
        assert_eq!(snapshot.mismatches, []);
        assert_eq!(snapshot.notes, [""; 0]);
        assert!(snapshot.has_mutation_api);
    }
}

#[test]
fn snapshot_reports_resource_mismatch_and_usage() {
    let client = ReplayClient::from_version("3.5");
    client.edit_response("GET scheduler", |json| {
        let queue = &mut json["scheduler"]["schedulerInfo"]["queues"]["queue"][0];
        queue["capacities"]["queueCapacitiesByPartition"][0]["effectiveMinResource"] =
            json!({ "memory": 70_000, "vCores": 69 });
        queue["resources"]["resourceUsagesByPartition"][0]["used"] =
            json!({ "memory": 2048, "vCores": 2 });
    });
    let ClusterSnapshot {
        mismatches, usage, ..
    } = block_on(ClusterSnapshot::fetch_snapshot(&client)).unwrap();
    assert_eq!(
        mismatches
            .iter()
            .map(|mismatch| [&mismatch.queue, &mismatch.before, &mismatch.after])
            .collect::<Vec<_>>(),
        [["root.a", "70,000 MB", "71,679 MB"]]
    );
    assert_eq!(
        ["root", "root.a", "root.b"].map(|path| usage.get_used_amount(path, "", "memory-mb")),
        [Some(2048), Some(2048), Some(0)]
    );
}

#[test]
fn snapshot_falls_back_to_scheduler_response_without_mutation_api() {
    let client = ReplayClient::from_version("3.3");
    client.set_response(
        "GET scheduler-conf",
        Some((
            400,
            "This API only supports to retrieve scheduler configuration",
        )),
    );
    let snapshot = block_on(ClusterSnapshot::fetch_snapshot(&client)).unwrap();
    assert!(!snapshot.has_mutation_api);
    assert_eq!(
        get_min_memory(&Session::from_snapshot(&snapshot).unwrap(), "root.a"),
        71_679
    );
    assert!(snapshot.notes[0].contains("changes are applied as files"));
    assert_eq!(snapshot.mismatches, []);
}

#[test]
fn emr_cluster_baseline_sets_emr_environment() {
    let client = ReplayClient::from_version("3.5");
    client.edit_response("GET info", |json| {
        json["clusterInfo"]["resourceManagerVersion"] = "3.5.0-amzn-0".into()
    });
    let mut session = open_session(TWO_QUEUES);
    session
        .set_cluster_baseline(
            &block_on(ClusterSnapshot::fetch_snapshot(&client)).unwrap(),
            None,
        )
        .unwrap();
    assert!(session.configuration().environment().is_emr);
}

#[test]
fn scheduler_response_fallback_has_limits_and_auto_created_queues() {
    let client = ReplayClient::from_version("3.5");
    client.set_response("GET scheduler-conf", Some((400, "")));
    client.set_response(
        "GET conf",
        Some((
            200,
            r#"{"properties": [{"key": "yarn.acl.enable", "value": "true"}]}"#,
        )),
    );
    client.edit_response("GET scheduler", |json| {
        let queues = &mut json["scheduler"]["schedulerInfo"]["queues"]["queue"];
        queues[0]["maxApplications"] = 350.into();
        queues[1]["creationMethod"] = "dynamicFlexible".into();
    });
    let snapshot = block_on(ClusterSnapshot::fetch_snapshot(&client)).unwrap();
    let session = reload_session(&Session::from_snapshot(&snapshot).unwrap());
    let tree = session.analysis().tree();
    assert_eq!(
        session
            .analysis()
            .compute_application_limits(tree.find_queue_by_path("root.a").unwrap())
            .per_queue,
        350
    );
    assert!(tree[tree.find_queue_by_path("root.b").unwrap()].is_auto_created);
    assert_eq!(
        session.configuration().get_raw_value("yarn.acl.enable"),
        Some("true")
    );
    assert_eq!(snapshot.mismatches, []);
}

#[test]
fn failed_standby_redirect_is_reported() {
    let client = ReplayClient::from_version("3.5");
    client.edit_response("GET info", |json| {
        json["clusterInfo"]["haState"] = "STANDBY".into()
    });
    client.set_response("GET scheduler", None);
    assert!(
        block_on(ClusterSnapshot::fetch_snapshot(&client))
            .err()
            .unwrap()
            .to_message()
            .contains("standby")
    );
}

#[test]
fn rollout_validates_each_step_and_waits_for_applications() {
    let client = ReplayClient::from_version("3.5");
    let mut rollout = client.build_removal_rollout();
    let set_application_count = |count: u32| {
        client.edit_response("GET scheduler", |json| {
            json["scheduler"]["schedulerInfo"]["queues"]["queue"][1]["numApplications"] =
                count.into()
        })
    };
    set_application_count(2);
    assert_eq!(
        (
            client.run_rollout(&mut rollout),
            rollout.describe_progress()
        ),
        (Ok(RolloutAction::Wait(2)), "Step 1 of 3 is applied.".into())
    );
    set_application_count(0);
    assert_eq!(client.run_rollout(&mut rollout), Ok(RolloutAction::Finish));
    assert_eq!(
        client.calls.take(),
        [
            "POST validate",
            "PUT scheduler-conf",
            "POST validate",
            "PUT scheduler-conf"
        ]
    );
}

#[test]
fn failed_validation_or_conflict_prevents_mutation_request() {
    let client = ReplayClient::from_version("3.5");
    let mut rollout = client.build_removal_rollout();
    client.set_response("POST validate", Some((400, "Illegal capacity")));
    assert!(
        client
            .run_rollout(&mut rollout)
            .unwrap_err()
            .to_message()
            .ends_with("Response: Illegal capacity")
    );
    client.set_stored_property("yarn.scheduler.capacity.root.a.capacity", Some("70.0"));
    assert!(
        client
            .run_rollout(&mut rollout)
            .unwrap_err()
            .to_message()
            .contains("a change on the cluster in root.a.capacity")
    );
    assert_eq!(client.calls.take(), ["POST validate"]);
    assert!(!rollout.has_started());
}

#[test]
fn stored_rollout_detects_lost_response_and_rolls_back() {
    let client = ReplayClient::from_version("3.5");
    let mut rollout = client.build_removal_rollout();
    client.set_response("PUT scheduler-conf", None);
    assert!(
        client.run_rollout(&mut rollout).is_err()
            && rollout
                .describe_progress()
                .contains("Step 1 was sent and not answered")
    );
    client.apply_step(&rollout, 0);
    let mut restored_rollout = Rollout::from_json(&rollout.to_json()).unwrap();
    client.set_stored_property("yarn.scheduler.capacity.root.a.priority", Some("1"));
    let snapshot = block_on(ClusterSnapshot::fetch_snapshot(&client)).unwrap();
    restored_rollout
        .update_progress_from_snapshot(&snapshot)
        .unwrap();
    assert_eq!(
        restored_rollout.describe_progress(),
        "Step 1 of 3 is applied."
    );
    let mut rollback = restored_rollout.to_rollback();
    rollback.update_progress_from_snapshot(&snapshot).unwrap();
    assert_eq!(
        rollback.steps()[0].title,
        "Apply the configuration, and start root.b"
    );
    assert!(
        rollback
            .steps()
            .iter()
            .flat_map(|step| &step.mutation)
            .all(|mutation| !mutation.body.contains("priority"))
    );
}
