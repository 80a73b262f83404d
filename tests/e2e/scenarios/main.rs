//! End-to-end scenarios for the release page, from opening files to the saved bytes.

mod accessibility;
mod clipping;
mod drafts;
mod drag_and_drop;
mod editing;
mod large_cluster;
mod layout;
mod mock_resource_manager;
mod packaging;
mod support;
