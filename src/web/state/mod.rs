//! Signals over the core's `Session`. Views read them, and only this module mutates a session.
//!
//! Knows nothing of the views.

mod app;
mod change_highlight;
mod drafts;
mod examples;
mod live;
mod opening;
mod rollout;
mod simulation;
mod view_state;
mod workspace;

pub use app::{AppScreen, AppState, Notification};
pub use drafts::DraftStore;
pub use examples::{EXAMPLES, ExampleCluster};
pub use live::ConnectionState;
pub use opening::PendingFileOpen;
pub use rollout::RolloutStatus;
pub use simulation::{SimulationProgress, SimulationRunner};
pub use view_state::{EditorTab, PastedJobs, ViewState};
pub use workspace::Workspace;
