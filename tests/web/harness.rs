//! Mounts a view and simulates user input.

use std::any::Any;

use gloo::timers::future::TimeoutFuture;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{
    DataTransfer, Event, EventInit, File, HtmlElement, HtmlInputElement, KeyboardEvent,
    KeyboardEventInit,
};

const STYLES: &str = concat!(
    include_str!("../../style/tokens.css"),
    include_str!("../../style/shell.css"),
    include_str!("../../style/tree.css")
);

const ONE_NODE: &str = r#"{"nodes": [{"resources": {"memory-mb": 102400, "vcores": 100}}]}"#;

/// Unmounts when dropped.
pub struct ViewHarness {
    root: HtmlElement,
    _mounted: Box<dyn Any>,
}

impl ViewHarness {
    pub async fn mount_view<V: IntoView + 'static>(content: impl FnOnce() -> V + 'static) -> Self {
        // Otherwise the page would restore the draft of the previous test.
        let storage = window().session_storage().unwrap().unwrap();
        storage.clear().unwrap();
        let root: HtmlElement = document().create_element("div").unwrap().unchecked_into();
        document().body().unwrap().append_child(&root).unwrap();
        let mounted = leptos::mount::mount_to(root.clone(), || {
            view! {
                <style>{STYLES}</style>
                {content()}
            }
        });
        wait_for_render().await;
        Self {
            root,
            _mounted: Box::new(mounted),
        }
    }

    pub fn find_element(&self, selector: &str) -> HtmlElement {
        self.root
            .query_selector(selector)
            .unwrap()
            .expect(selector)
            .unchecked_into()
    }

    pub fn count_elements(&self, selector: &str) -> u32 {
        self.root.query_selector_all(selector).unwrap().length()
    }

    pub fn get_text_content(&self, selector: &str) -> String {
        self.find_element(selector).text_content().unwrap()
    }

    pub fn get_input_value(&self, selector: &str) -> String {
        self.find_element(selector)
            .unchecked_into::<HtmlInputElement>()
            .value()
    }

    pub async fn click_element(&self, selector: &str) {
        self.find_element(selector).click();
        wait_for_render().await;
    }

    pub async fn type_text(&self, selector: &str, text: &str) {
        self.find_element(selector)
            .unchecked_into::<HtmlInputElement>()
            .set_value(text);
        self.dispatch_event(selector, "input").await;
    }

    pub async fn press_key(&self, selector: &str, key: &str) {
        let event_init = KeyboardEventInit::new();
        event_init.set_key(key);
        event_init.set_bubbles(true);
        let event =
            KeyboardEvent::new_with_keyboard_event_init_dict("keydown", &event_init).unwrap();
        self.find_element(selector).dispatch_event(&event).unwrap();
        wait_for_render().await;
    }

    /// Selects a file in the file input, and waits until `expected_selector` matches.
    pub async fn open_file(&self, name: &str, bytes: &[u8], expected_selector: &str) {
        self.open_files(&[(name, bytes)], expected_selector).await;
    }

    pub async fn open_files(&self, files: &[(&str, &[u8])], expected_selector: &str) {
        let transfer = DataTransfer::new().unwrap();
        for (name, bytes) in files {
            let parts = js_sys::Array::of1(&js_sys::Uint8Array::from(*bytes));
            let file = File::new_with_u8_array_sequence(&parts, name).unwrap();
            transfer.items().add_with_file(&file).unwrap();
        }
        self.find_element("input[type=file]")
            .unchecked_into::<HtmlInputElement>()
            .set_files(transfer.files().as_ref());
        self.dispatch_event("input[type=file]", "change").await;
        self.wait_for_element(expected_selector).await;
    }

    pub async fn wait_for_element(&self, selector: &str) {
        for _ in 0..500 {
            if self.count_elements(selector) > 0 {
                return;
            }
            wait_for_render().await;
        }
    }

    /// Clicks the first element that matches `selector` and whose text starts with `text`.
    pub async fn click_element_by_text(&self, selector: &str, text: &str) {
        let matches = self.root.query_selector_all(selector).unwrap();
        let mut nodes = (0..matches.length()).filter_map(|index| matches.get(index));
        nodes
            .find(|node| node.text_content().unwrap().trim().starts_with(text))
            .expect(text)
            .unchecked_into::<HtmlElement>()
            .click();
        wait_for_render().await;
    }

    /// Mounts the page with `lines` (`key=value`) as the scheduler file and with `other_files`, on
    /// one node of 100 GB.
    pub async fn mount_app(lines: &str, other_files: &[(&str, &str)]) -> Self {
        let harness = Self::mount_view(headroom_web::HeadroomApp).await;
        let format_property = |(key, value)| {
            format!(
                "<property><name>{}</name><value>{value}</value></property>",
                headroom_core::config::keys::qualify_property_name(key)
            )
        };
        let body: String = lines
            .lines()
            .filter_map(|line| line.trim_start().split_once('='))
            .map(format_property)
            .collect();
        let scheduler = format!("<configuration>{body}</configuration>");
        let files = [
            ("capacity-scheduler.xml", scheduler.as_str()),
            ("cluster.json", ONE_NODE),
        ];
        let files: Vec<_> = files
            .iter()
            .chain(other_files)
            .map(|(name, text)| (*name, text.as_bytes()))
            .collect();
        harness.open_files(&files, "[role=treegrid]").await;
        harness
    }

    pub async fn dispatch_event(&self, selector: &str, event_type: &str) {
        let event_init = EventInit::new();
        event_init.set_bubbles(true);
        let event = Event::new_with_event_init_dict(event_type, &event_init).unwrap();
        self.find_element(selector).dispatch_event(&event).unwrap();
        wait_for_render().await;
    }
}

impl Drop for ViewHarness {
    fn drop(&mut self) {
        self.root.remove();
    }
}

async fn wait_for_render() {
    TimeoutFuture::new(10).await;
}
