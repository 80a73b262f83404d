//! Snapshots of the released interface.
//!
//! `snapshots/structure` has no prose, so a difference there is a change of the interface. The
//! other snapshots also change when a message is reworded. `INSTA_UPDATE=always` rewrites them.

mod commands;
mod fixture;
mod problem_codes;
mod simulations;
mod structure;

/// Compares `actual` with `snapshots/DIRECTORY/NAME.snap`.
fn assert_snapshot(directory: &str, name: &str, actual: &str) {
    let path = format!(
        "{}/../../tests/cli/snapshots/{directory}",
        env!("CARGO_MANIFEST_DIR")
    );
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(path);
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, actual));
}
