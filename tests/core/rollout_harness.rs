//! A fault-injecting client of the simulated ResourceManager, and the driver loop for a `Rollout`.

use std::cell::{Cell, RefCell};
use std::task::{Context, Poll, Waker};

use headroom_core::config::keys::qualify_property_name;
use headroom_core::edit::Command;
use headroom_core::rollout::client::{
    ClusterSnapshot, HttpClient, HttpResponse, Rollout, RolloutAction,
};
use headroom_core::session::Session;
use headroom_core::{Error, Result};

use crate::simulated_cluster::{SchedulerProperties, SimulatedCluster, parse_properties};
use crate::support::{build_configuration_xml, open_files};

#[derive(Clone, Copy, Debug)]
pub enum RequestFault {
    /// A concurrent change that is applied immediately before the call.
    RemoteChange(fn(&mut SimulatedCluster)),
    LostRequest,
    LostResponse,
    Restart,
}

pub struct FaultInjectingClient {
    pub cluster: RefCell<SimulatedCluster>,
    /// The index of a call in `methods`, and the fault to inject at that call.
    pub fault: Cell<Option<(usize, RequestFault)>>,
    /// The HTTP method of each call so far.
    pub methods: RefCell<Vec<String>>,
    pub address: &'static str,
}

impl FaultInjectingClient {
    pub fn new(properties: &str) -> Self {
        let cluster = RefCell::new(SimulatedCluster::new(parse_properties(properties)));
        Self {
            cluster,
            fault: Cell::new(None),
            methods: RefCell::default(),
            address: "http://rm",
        }
    }

    pub fn fetch_snapshot(&self) -> ClusterSnapshot {
        block_on(ClusterSnapshot::fetch_snapshot(self)).unwrap()
    }

    pub fn update_properties(&self, properties: &str) {
        self.cluster.borrow_mut().update_properties(properties);
    }

    pub fn clone_properties(&self) -> SchedulerProperties {
        self.cluster.borrow().properties.clone()
    }

    pub fn connect_session(&self, session: &mut Session) {
        session
            .set_cluster_baseline(&self.fetch_snapshot(), None)
            .unwrap();
    }

    pub fn prepare_rollout(&self, session: &mut Session) -> Rollout {
        self.connect_session(session);
        session.create_rollout(&self.fetch_snapshot()).unwrap()
    }

    /// Rolls out the draft as the page does, and fetches the resulting snapshot.
    pub fn apply_draft(&self, session: &mut Session) -> Rollout {
        let mut rollout = self.prepare_rollout(session);
        session.begin_rollout(&rollout);
        assert_eq!(self.run_rollout(&mut rollout), Ok(RolloutAction::Finish));
        session.finish_rollout(&rollout);
        self.connect_session(session);
        rollout
    }

    /// Advances `rollout` until it finishes, waits, needs a confirmation or fails.
    pub fn run_rollout(&self, rollout: &mut Rollout) -> Result<RolloutAction> {
        self.run_rollout_with_snapshot(rollout, &self.fetch_snapshot())
    }

    pub fn run_rollout_with_snapshot(
        &self,
        rollout: &mut Rollout,
        snapshot: &ClusterSnapshot,
    ) -> Result<RolloutAction> {
        let mut next_action = RolloutAction::Check;
        while matches!(next_action, RolloutAction::Check | RolloutAction::Send) {
            next_action = self.advance_rollout(rollout, snapshot, next_action)?;
        }
        Ok(next_action)
    }

    pub fn advance_rollout(
        &self,
        rollout: &mut Rollout,
        snapshot: &ClusterSnapshot,
        next_action: RolloutAction,
    ) -> Result<RolloutAction> {
        if next_action == RolloutAction::Send {
            block_on(rollout.send_next_request(self))
        } else {
            block_on(rollout.check_next_step(self, snapshot))
        }
    }
}

impl HttpClient for FaultInjectingClient {
    fn address(&self) -> String {
        self.address.into()
    }

    async fn send_request(
        &self,
        method: &str,
        path: &str,
        body: Option<&str>,
    ) -> Result<HttpResponse> {
        let call_index = self.methods.borrow().len();
        self.methods.borrow_mut().push(method.into());
        let fault = match self.fault.get() {
            Some((index, fault)) if index == call_index => Some(fault),
            _ => None,
        };
        let mut cluster = self.cluster.borrow_mut();
        match fault {
            Some(RequestFault::RemoteChange(change)) => change(&mut cluster),
            Some(RequestFault::LostRequest) => {
                return Err(Error::new(headroom_core::ErrorKind::NoResponse));
            }
            Some(RequestFault::LostResponse | RequestFault::Restart) | None => {}
        }
        let (status, body) = cluster.handle_request(method, path, body.unwrap_or_default());
        if let Some(RequestFault::Restart) = fault {
            cluster.simulate_restart();
        }
        match fault {
            Some(RequestFault::LostResponse | RequestFault::Restart) => {
                Err(Error::new(headroom_core::ErrorKind::NoResponse))
            }
            _ => Ok(HttpResponse { status, body }),
        }
    }
}

/// Returns the output of `future`, which must be ready at its first poll.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let Poll::Ready(value) = std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop()))
    else {
        unreachable!("the future is pending")
    };
    value
}

/// Opens `properties` as capacity-scheduler.xml, without other files.
pub fn open_draft(properties: &str) -> Session {
    open_files(&[(
        "capacity-scheduler.xml",
        &build_configuration_xml(&properties.replace(';', "\n")),
    )])
}

/// Sets each of `properties` in one command. An empty value removes the property.
pub fn edit_properties(session: &mut Session, properties: &str) {
    let mut commands = Vec::new();
    for (key, value) in parse_properties(properties) {
        let name = qualify_property_name(&key);
        if value.is_empty() {
            commands.push(Command::unset_property(name));
        } else {
            commands.push(Command::set_property(name, value));
        }
    }
    session.apply_command(&Command::Batch(commands)).unwrap();
}

pub fn rename_queue(session: &mut Session, queue: &str, name: &str) {
    session
        .apply_command(&Command::RenameQueue {
            queue: queue.into(),
            name: name.into(),
        })
        .unwrap();
}
