//! Read-only computations on a session, for the page and the CLI. Each module has one subject.
//!
//! None changes the session, and none knows how its result is rendered.

mod access;
mod changes;
pub mod chart;
mod cluster;
mod export;
mod fields;
mod jobs;
mod limits;
mod locations;
mod migration;
mod node_form;
pub mod outline;
mod problems;
mod queues;
mod rollout;
mod text_input;
mod upgrade;

pub use access::*;
pub use changes::*;
pub use cluster::*;
pub use export::*;
pub use fields::*;
pub use jobs::*;
pub use limits::*;
pub use locations::*;
pub use migration::*;
pub use node_form::*;
pub use problems::*;
pub use queues::*;
pub use rollout::*;
pub use text_input::*;
pub use upgrade::*;
