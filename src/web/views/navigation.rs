//! Shows the field for a key or a problem, and moves the focus to it.
//!
//! The core locates the field. This module changes only the `ViewState`.

use headroom_core::model::location::{FieldLocation, FieldTab, FieldTarget};
use headroom_core::session::{Session, query};
use leptos::prelude::*;

use crate::platform::dom;
use crate::state::{EditorTab, Workspace};

pub fn navigate_to_key(workspace: Workspace, name: &str) {
    let location = workspace.with_untracked(|session| query::locate_key(session, name));
    navigate_to_field(workspace, location);
}

pub fn navigate_to_field(workspace: Workspace, location: FieldLocation) {
    let FieldLocation {
        field,
        queue,
        label,
    } = location;
    let view = workspace.view;
    let is_mobile = dom::is_mobile_viewport();
    let field = match field {
        // Tree rows have no fields on a mobile viewport.
        FieldTarget::TreeCell(name) if is_mobile => FieldTarget::GenericKey(name),
        field => field,
    };
    if is_mobile {
        // The problems panel would cover the field.
        view.shows_problems.set(false);
    }
    match field.tab() {
        Some(FieldTab::Queues) => {
            view.navigate_to_queue(queue.as_deref().unwrap_or("root"));
            view.requested_label.set(label);
            view.shows_all_labels.set(false);
            view.shows_inspector
                .set(!matches!(field, FieldTarget::TreeCell(_)));
        }
        Some(FieldTab::Cluster) => view.tab.set(EditorTab::Cluster),
        Some(FieldTab::Access) => {
            view.acl_queue.set(queue.unwrap_or_default());
            view.tab.set(EditorTab::Access);
        }
        None => {}
    }
    match &field {
        FieldTarget::GenericKey(name) => view.requested_key.set(Some(name.clone())),
        FieldTarget::PlacementTest(index) => {
            let find_test = |session: &Session| session.workload().tests.get(*index).cloned();
            if let Some(test) = workspace.with_untracked(find_test) {
                view.submission.set(test.submission);
            }
        }
        _ => {}
    }
    view.request_focus(field.format_control_id());
    if let FieldTarget::TreeCell(name) = field {
        // Scrolling the virtual list to a distant row moves that row in the DOM, which blurs it.
        request_animation_frame(move || view.request_focus(name));
    }
}
