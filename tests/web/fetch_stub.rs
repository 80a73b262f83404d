//! A stub of `fetch` that is backed by a simulated ResourceManager and sends no network request.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use js_sys::{Array, Function, Reflect};
use leptos::prelude::window;
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::Closure;

use crate::simulated_cluster::{SimulatedCluster, parse_properties};

/// A request for which `respond` returns null stays pending until it is aborted.
const CREATE_FETCH: &str = "return async request => {
    const response = respond(request.method, new URL(request.url).pathname, await request.text());
    request.signal.throwIfAborted();
    return response
        ? new Response(response[1], { status: response[0] })
        : new Promise((_, reject) => request.signal.addEventListener('abort', () => reject(request.signal.reason)));
}";

/// Restores the browser's `fetch` when dropped.
pub struct FetchStub {
    pub cluster: Rc<RefCell<SimulatedCluster>>,
    /// Requests with this method take effect, but get no response.
    pub hanging_method: Rc<Cell<&'static str>>,
    original_fetch: JsValue,
    _respond: Closure<dyn Fn(String, String, String) -> JsValue>,
}

impl FetchStub {
    pub fn install_on_window(properties: &str) -> Self {
        let cluster = Rc::new(RefCell::new(SimulatedCluster::new(parse_properties(
            properties,
        ))));
        let hanging_method = Rc::new(Cell::new(""));
        let respond = Closure::<dyn Fn(String, String, String) -> JsValue>::new({
            let cluster = cluster.clone();
            let hanging_method = hanging_method.clone();
            move |method: String, path: String, body: String| {
                let (status, body) = cluster.borrow_mut().handle_request(&method, &path, &body);
                if method == hanging_method.get() {
                    JsValue::NULL
                } else {
                    Array::of2(&status.into(), &body.into()).into()
                }
            }
        });
        let original_fetch = Reflect::get(&window(), &"fetch".into()).unwrap();
        let fetch = Function::new_with_args("respond", CREATE_FETCH)
            .call1(&JsValue::NULL, respond.as_ref())
            .unwrap();
        Reflect::set(&window(), &"fetch".into(), &fetch).unwrap();
        Self {
            cluster,
            hanging_method,
            original_fetch,
            _respond: respond,
        }
    }

    pub fn update_properties(&self, properties: &str) {
        self.cluster.borrow_mut().update_properties(properties);
    }

    #[track_caller]
    pub fn assert_properties(&self, expected: &str) {
        assert_eq!(self.cluster.borrow().properties, parse_properties(expected));
    }
}

impl Drop for FetchStub {
    fn drop(&mut self) {
        Reflect::set(&window(), &"fetch".into(), &self.original_fetch).unwrap();
    }
}
