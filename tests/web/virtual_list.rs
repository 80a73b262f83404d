//! The rows that `VirtualList` renders after scrolling.

use headroom_web::components::{RowPosition, VirtualList};
use leptos::prelude::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::harness::ViewHarness;

#[wasm_bindgen_test]
async fn virtual_list_renders_visible_rows_and_pinned_ancestor() {
    let harness = ViewHarness::mount_view(|| {
        let row = |number: usize, placement: RowPosition| {
            view! {
                <p
                    class=move || placement.format_class("")
                    style=move || placement.format_style()
                    id=format!("n{number}")
                />
            }
        };
        let rows = Memo::new(|_| (0..10_000).collect());
        view! {
            <div class="tree" style="height:280px">
                <VirtualList rows depth=|number| usize::from(number % 1000 > 0) row />
            </div>
        }
    })
    .await;
    harness
        .find_element(".virtual-list")
        .set_scroll_top(28 * 5500);
    harness.dispatch_event(".virtual-list", "scroll").await;
    assert_eq!(harness.count_elements("#n5505"), 1);
    assert_eq!(harness.count_elements("#n20"), 0);
    assert_eq!(harness.count_elements("#n5000.is-pinned"), 1);
    assert!(harness.count_elements("p") < 100);
}
