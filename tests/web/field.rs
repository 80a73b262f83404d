//! The edit events and keyboard handling of `TextField`.

use headroom_web::components::{FieldEdit, TextField};
use leptos::prelude::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::harness::ViewHarness;

/// Mounts a field with the value `2.5w` that rejects only `bad`. Also returns its emitted events.
async fn mount_field() -> (ViewHarness, ArcRwSignal<Vec<FieldEdit>>) {
    let events = ArcRwSignal::new(Vec::new());
    let log = events.clone();
    let on_edit = move |event: FieldEdit| {
        log.write().push(event.clone());
        if event == FieldEdit::Text("bad".into()) {
            Err("Type a number.".to_owned())
        } else {
            Ok(())
        }
    };
    let harness =
        ViewHarness::mount_view(move || view! { <TextField label="Size" value="2.5w" on_edit /> })
            .await;
    (harness, events)
}

#[wasm_bindgen_test]
async fn field_emits_each_keystroke_and_empty_text_only_on_enter() {
    let (harness, events) = mount_field().await;
    harness.type_text("input", "3").await;
    harness.type_text("input", "").await;
    assert_eq!(events.get_untracked(), [FieldEdit::Text("3".into())]);
    harness.press_key("input", "Enter").await;
    assert_eq!(
        events.get_untracked()[1..],
        [FieldEdit::Text(String::new()), FieldEdit::Commit]
    );
}

#[wasm_bindgen_test]
async fn invalid_text_shows_error_and_escape_restores_value() {
    let (harness, events) = mount_field().await;
    harness.type_text("input", "bad").await;
    harness.press_key("input", "Enter").await;
    assert_eq!(
        (
            harness.get_text_content("[role=alert]"),
            harness.get_input_value("input")
        ),
        ("Type a number.".into(), "bad".into())
    );
    harness.press_key("input", "Escape").await;
    assert_eq!(harness.count_elements("[role=alert]"), 0);
    assert_eq!(harness.get_input_value("input"), "2.5w");
    assert_eq!(events.get_untracked()[1..], [FieldEdit::Cancel]);
}

#[wasm_bindgen_test]
async fn arrow_up_increments_number_and_preserves_suffix() {
    let (harness, _) = mount_field().await;
    harness.press_key("input", "ArrowUp").await;
    assert_eq!(harness.get_input_value("input"), "3.5w");
}
