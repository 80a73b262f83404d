//! Runs long tasks in time slices, between which the browser handles input and paints.

use js_sys::{Date, Promise};
use leptos::prelude::{document, window};
use wasm_bindgen_futures::JsFuture;
use web_sys::MessageChannel;

const SLICE_MS: f64 = 6.0;

/// Calls `run_step` until it returns `true`. Calls `should_continue` after each slice, and returns
/// `false` if that cancels the task.
pub async fn run_time_sliced_task(
    mut run_step: impl FnMut() -> bool,
    mut should_continue: impl FnMut() -> bool,
) -> bool {
    loop {
        let deadline = Date::now() + SLICE_MS;
        while Date::now() < deadline {
            if run_step() {
                return true;
            }
        }
        yield_to_event_loop().await;
        if !should_continue() {
            return false;
        }
    }
}

/// Waits until the next frame is painted. A hidden tab has no frames, so it only yields.
pub async fn wait_for_paint() {
    if !document().hidden() {
        let next_frame = Promise::new(&mut |resolve, _| {
            window().request_animation_frame(&resolve).ok();
        });
        JsFuture::from(next_frame).await.ok();
    }
    yield_to_event_loop().await;
}

/// Uses a `MessageChannel`, because browsers clamp nested timers to at least 4 ms.
async fn yield_to_event_loop() {
    let Ok(channel) = MessageChannel::new() else {
        return;
    };
    let message_received =
        Promise::new(&mut |resolve, _| channel.port1().set_onmessage(Some(&resolve)));
    if channel.port2().post_message(&0.into()).is_ok() {
        JsFuture::from(message_received).await.ok();
    }
    channel.port1().close();
}
