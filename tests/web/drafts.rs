//! Typed input and opened files are never discarded, rounded or merged without a message.

use gloo::timers::future::TimeoutFuture;
use headroom_web::HeadroomApp;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::harness::ViewHarness;

const TWO_QUEUES: &str = "root.queues=a,b\n root.a.capacity=70\n root.b.capacity=30";
const CAPACITY_FIELD: &str = "[data-queue='root.a'] [data-field=capacity]";
const NODE_COUNT_FIELD: &str = "[aria-label='Nodes in group 1']";
const GROUP_NAME_FIELD: &str = "[aria-label='Name of group 1']";
const GROUP_ROWS: &str = "[aria-label='Node groups'] tbody tr";
const OTHER_SCHEDULER: &str = "<configuration>
    <property name='yarn.scheduler.capacity.root.queues' value='other'/>
    <property name='yarn.scheduler.capacity.root.other.capacity' value='100'/>
</configuration>";
const SITE_FILE: &str =
    "<configuration><property name='yarn.acl.enable' value='true'/></configuration>";
const FIVE_NODES: &str =
    r#"{"nodes": [{"count": 5, "resources": {"memory-mb": 1024, "vcores": 1}}]}"#;
const WORKLOAD: &str = r#"{
    "jobs": [
        {"user": "u1", "queue": "a", "am": {"resources": {"memory-mb": 1024, "vcores": 1}},
         "files": [{"path": "a.jar"}, {"path": "b.jar"}]},
        {"user": "u2", "queue": "a", "spark": {}},
        {"user": "u3", "queue": "a", "spark": {}}],
    "tests": [{"user": "u1"}, {"user": "u2"}, {"user": "u3"}]}"#;
const FAIR_FILE: &str = r#"<allocations>
<queue name="a"><weight>1</weight><minResources>614400 mb,20 vcores</minResources></queue>
<queue name="b"><weight>1</weight></queue>
<queue name="c"><weight>2</weight><maxResources>512000 mb,80 vcores</maxResources></queue>
</allocations>"#;

async fn open_tab(name: &str) -> ViewHarness {
    let harness = ViewHarness::mount_app(
        TWO_QUEUES,
        &[("yarn-site.xml", SITE_FILE), ("jobs.json", WORKLOAD)],
    )
    .await;
    harness.click_element_by_text("[role=tab]", name).await;
    harness
}

async fn enter_text(harness: &ViewHarness, selector: &str, text: &str) {
    harness.type_text(selector, text).await;
    harness.press_key(selector, "Enter").await;
}

async fn add_nodes(harness: &ViewHarness, count: &str, memory: &str, vcores: &str) {
    for (label, text) in [
        ("Number of nodes", count),
        ("Memory of each node", memory),
        ("vcores of each node", vcores),
    ] {
        harness
            .type_text(&format!("[aria-label='{label}']"), text)
            .await;
    }
    harness.click_element(".add-nodes-form button").await;
}

/// Resolves `selector` again for each click, as a browser does for the element under the pointer.
async fn dispatch_double_click(harness: &ViewHarness, selector: &str) {
    for click_count in [1, 2] {
        let body = format!(
            "this.dispatchEvent(new MouseEvent('click', {{bubbles: true, detail: {click_count}}}))"
        );
        js_sys::Function::new_no_args(&body)
            .call0(&harness.find_element(selector))
            .unwrap();
        TimeoutFuture::new(10).await;
    }
}

fn read_open_file_names(harness: &ViewHarness) -> String {
    harness
        .find_element(".file-name")
        .title()
        .replace("Drafts and versions. Open now: ", "")
}

/// The guarantee in MB before and during the what-if. `row_index` is 3 for root's first child.
fn read_what_if_guarantees(harness: &ViewHarness, row_index: usize) -> [String; 2] {
    [".amount.muted", ".amount:not(.muted)"].map(|cell| {
        harness
            .find_element(&format!(
                ".what-if [aria-rowindex='{row_index}'] {cell} data"
            ))
            .get_attribute("value")
            .unwrap()
    })
}

/// Opens `OTHER_SCHEDULER` and waits for the dialog that asks what to keep.
async fn open_other_scheduler(harness: &ViewHarness) {
    harness
        .open_file(
            "capacity-scheduler.xml",
            OTHER_SCHEDULER.as_bytes(),
            "dialog",
        )
        .await;
}

#[wasm_bindgen_test]
async fn new_scheduler_file_opens_without_inherited_files_on_request() {
    let harness = open_tab("Queues").await;
    open_other_scheduler(&harness).await;
    assert_eq!(
        harness.get_text_content("dialog ul"),
        "yarn-site.xml1 nodethe jobs and placement tests"
    );
    assert_eq!(harness.count_elements("[data-queue='root.other']"), 0);
    harness
        .click_element_by_text("dialog button", "Open as a new draft")
        .await;
    assert_eq!(harness.count_elements("[data-queue='root.other']"), 1);
    assert_eq!(read_open_file_names(&harness), "capacity-scheduler.xml");
    assert_eq!(harness.count_elements(".add-nodes-form"), 1);
}

#[wasm_bindgen_test]
async fn new_scheduler_file_inherits_open_files_on_request() {
    let harness = open_tab("Queues").await;
    open_other_scheduler(&harness).await;
    harness
        .click_element_by_text("dialog button", "Open with these")
        .await;
    assert_eq!(harness.count_elements("[data-queue='root.other']"), 1);
    assert_eq!(
        read_open_file_names(&harness),
        "yarn-site.xml, capacity-scheduler.xml"
    );
    assert_eq!(harness.count_elements(".add-nodes-form"), 0);
}

#[wasm_bindgen_test]
async fn dropped_or_pasted_scheduler_file_requires_confirmation() {
    let events = [
        (
            "data.items.add(new File([text], 'other.xml'))",
            "new DragEvent('drop')",
            "dataTransfer",
        ),
        (
            "data.setData('text', text)",
            "new ClipboardEvent('paste')",
            "clipboardData",
        ),
    ];
    let harness = open_tab("Queues").await;
    for (fill_data, event, property) in events {
        let body = format!(
            "const data = new DataTransfer(); {fill_data};
            window.dispatchEvent(Object.defineProperty({event}, '{property}', {{value: data}}))"
        );
        js_sys::Function::new_with_args("text", &body)
            .call1(&harness.find_element("main"), &OTHER_SCHEDULER.into())
            .unwrap();
        harness.wait_for_element("dialog").await;
        assert_eq!(
            harness.get_text_content("dialog h2"),
            "Is this the same cluster?"
        );
        harness
            .click_element_by_text("dialog button", "Cancel")
            .await;
        assert_eq!(harness.count_elements("dialog"), 0);
        assert_eq!(harness.get_input_value(CAPACITY_FIELD), "70");
    }
}

#[wasm_bindgen_test]
async fn files_added_to_an_example_are_inherited_only_on_request() {
    let harness = ViewHarness::mount_view(HeadroomApp).await;
    harness.click_element_by_text("button", "Two teams").await;
    harness
        .open_file("cluster.json", FIVE_NODES.as_bytes(), ".notification")
        .await;
    open_other_scheduler(&harness).await;
    assert_eq!(
        harness.get_text_content("dialog ul"),
        "a cluster of 5 nodes"
    );
    harness
        .click_element_by_text("dialog button", "Open with these")
        .await;
    assert_eq!(read_open_file_names(&harness), "capacity-scheduler.xml");
    assert!(
        harness
            .get_text_content(".cluster-size")
            .contains("5 nodes")
    );
}

#[wasm_bindgen_test]
async fn cluster_file_replaces_typed_nodes_only_on_request() {
    let harness = open_tab("Cluster").await;
    enter_text(&harness, NODE_COUNT_FIELD, "7").await;
    harness
        .open_file("cluster.json", FIVE_NODES.as_bytes(), "dialog")
        .await;
    assert_eq!(
        harness.get_text_content("dialog ul"),
        "the 7 nodes that you entered"
    );
    harness
        .click_element_by_text("dialog button", "Cancel")
        .await;
    assert_eq!(harness.get_input_value(NODE_COUNT_FIELD), "7");

    harness
        .open_file("cluster.json", FIVE_NODES.as_bytes(), "dialog")
        .await;
    harness
        .click_element_by_text("dialog button", "Replace")
        .await;
    assert_eq!(harness.get_input_value(NODE_COUNT_FIELD), "5");
    harness.click_element(".file-name").await;
    harness
        .wait_for_element("[aria-label='Restore Before opening a cluster of 5 nodes']")
        .await;
    harness
        .click_element("[aria-label='Restore Before opening a cluster of 5 nodes']")
        .await;
    harness.wait_for_element("[role=treegrid]").await;
    assert!(
        harness
            .get_text_content(".cluster-size")
            .contains("7 nodes")
    );
}

#[wasm_bindgen_test]
async fn save_during_what_if_prompts_for_cluster() {
    let harness = open_tab("Cluster").await;
    enter_text(&harness, GROUP_NAME_FIELD, "workers").await;
    enter_text(&harness, NODE_COUNT_FIELD, "7").await;
    for (choice, expected_count) in [("Reset and save", "1"), ("Keep the what-if and save", "7")] {
        harness.click_element_by_text("button", "Save").await;
        assert_eq!(
            harness.get_text_content("dialog h2"),
            "Which nodes do you want to save?"
        );
        assert_eq!(
            harness.get_text_content("dialog li:last-child"),
            "In the what-if: 7 nodes, 700 GB, 700 vcores"
        );
        harness.click_element_by_text("dialog button", choice).await;
        assert_eq!(
            harness.get_text_content("dialog h2"),
            "Save the changed files"
        );
        assert_eq!(harness.get_input_value(NODE_COUNT_FIELD), expected_count);
        harness.click_element("dialog [aria-label=Close]").await;
        harness.click_element("[aria-label=Undo]").await;
    }
}

#[wasm_bindgen_test]
async fn fair_what_if_compares_conversions_in_one_undo_step() {
    let harness = ViewHarness::mount_view(HeadroomApp).await;
    harness
        .open_file(
            "fair-scheduler.xml",
            FAIR_FILE.as_bytes(),
            ".add-nodes-form",
        )
        .await;
    add_nodes(&harness, "18", "100", "16").await;
    harness.click_element_by_text("[role=tab]", "Cluster").await;

    harness.type_text(NODE_COUNT_FIELD, "12").await;
    // Waits for any deferred conversion.
    TimeoutFuture::new(100).await;
    assert_eq!(read_what_if_guarantees(&harness, 3), ["665600", "614400"]);
    assert_eq!(read_what_if_guarantees(&harness, 4), ["665600", "204800"]);
    harness.press_key(NODE_COUNT_FIELD, "Escape").await;
    assert_eq!(harness.get_input_value(NODE_COUNT_FIELD), "18");

    enter_text(&harness, NODE_COUNT_FIELD, "12").await;
    TimeoutFuture::new(100).await;
    harness.click_element("[aria-label=Undo]").await;
    assert_eq!(harness.get_input_value(NODE_COUNT_FIELD), "18");
}

#[wasm_bindgen_test]
async fn cluster_reset_preserves_names_and_removes_labeled_group() {
    let harness = open_tab("Cluster").await;
    harness.click_element_by_text("button", "Add label").await;
    harness.type_text("dialog input", "gpu").await;
    harness.click_element("dialog .primary").await;
    harness.click_element_by_text("button", "Add group").await;
    harness
        .type_text("[aria-label='Label of group 2']", "gpu")
        .await;
    harness
        .dispatch_event("[aria-label='Label of group 2']", "change")
        .await;
    enter_text(&harness, "[aria-label='Nodes in group 2']", "4").await;
    enter_text(&harness, GROUP_NAME_FIELD, "workers").await;
    harness.click_element_by_text("button", "Reset").await;
    assert_eq!(harness.count_elements(GROUP_ROWS), 1);
    assert_eq!(harness.get_input_value(GROUP_NAME_FIELD), "workers");
}

#[wasm_bindgen_test]
async fn double_click_removes_one_item() {
    let harness = open_tab("Jobs").await;
    dispatch_double_click(&harness, "[aria-label='Remove the file']").await;
    assert_eq!(harness.count_elements(".file"), 1);
    dispatch_double_click(&harness, ".job-form header > button:last-of-type").await;
    assert_eq!(harness.count_elements("[aria-label='Jobs in order'] li"), 2);
    harness.click_element_by_text("[role=tab]", "Access").await;
    dispatch_double_click(&harness, "[aria-label^='Remove the test']").await;
    assert_eq!(
        harness.count_elements("[aria-label='Placement tests'] li"),
        2
    );
}

#[wasm_bindgen_test]
async fn double_click_on_stepper_increments_twice() {
    let harness = open_tab("Cluster").await;
    dispatch_double_click(&harness, "[aria-label='Add a node to group 1']").await;
    assert_eq!(harness.get_input_value(NODE_COUNT_FIELD), "3");
}

#[wasm_bindgen_test]
async fn invalid_input_is_retained_and_blocks_save() {
    let harness = open_tab("Queues").await;
    harness.type_text(CAPACITY_FIELD, "12").await;
    harness.type_text(CAPACITY_FIELD, "12,7").await;
    harness.dispatch_event(CAPACITY_FIELD, "blur").await;
    assert_eq!(harness.get_input_value(CAPACITY_FIELD), "12,7");
    assert_eq!(harness.count_elements(".field-error"), 1);
    assert_eq!(harness.get_text_content(".validation-status"), "RM starts");
    // Hides the field, as a closed panel does.
    harness
        .find_element(CAPACITY_FIELD)
        .set_attribute("style", "display: none")
        .unwrap();
    harness.click_element_by_text("button", "Save").await;
    assert_eq!(
        harness.get_text_content(".notification.is-error"),
        "Nothing was saved. Correct the field “Capacity of root.a” first."
    );

    harness.click_element_by_text("[role=tab]", "Cluster").await;
    assert!(
        harness
            .get_text_content(".notification.is-error")
            .contains("“12,7” was not applied"),
        "{}",
        harness.get_text_content(".notification")
    );
}

#[wasm_bindgen_test]
async fn invalid_input_is_cleared_when_job_selection_changes() {
    let harness = open_tab("Jobs").await;
    enter_text(&harness, "[aria-label=User]", "").await;
    harness.dispatch_event("[aria-label=User]", "blur").await;
    harness.click_element("[data-index='1'] .entry").await;
    assert_eq!(harness.get_input_value("[aria-label=User]"), "u2");
    assert_eq!(harness.count_elements(".field-error"), 0);
    assert_eq!(
        harness.get_text_content(".notification.is-error"),
        "User: “” was not applied. Type a user."
    );
}

#[wasm_bindgen_test]
async fn fractional_or_zero_input_shows_field_error() {
    let cases = [
        (
            "Cluster",
            "vcores of each node in group 1",
            "2.5",
            "2.5 is not a whole number. Type 2 or 3.",
        ),
        (
            "Cluster",
            "Memory of each node in group 1",
            "0",
            "A node's memory must be more than 0.",
        ),
        (
            "Cluster",
            "Nodes in group 1",
            "1.5",
            "Type a whole number of nodes.",
        ),
        (
            "Jobs",
            "Containers",
            "1.5",
            "1.5 is not a whole number. Type 1 or 2.",
        ),
        (
            "Jobs",
            "AM vcores",
            "2.5",
            "2.5 is not a whole number. Type 2 or 3.",
        ),
        (
            "Jobs",
            "Size",
            "1.5",
            "Type a size such as 250 MB, or a whole number of bytes.",
        ),
    ];
    let harness = open_tab("Cluster").await;
    for (tab, label, text, expected) in cases {
        let selector = format!("input[aria-label='{label}']");
        harness.click_element_by_text("[role=tab]", tab).await;
        enter_text(&harness, &selector, text).await;
        assert_eq!(
            harness.get_text_content(&format!("{selector} ~ .field-error")),
            expected
        );
        assert_eq!(harness.count_elements(".file-name .change-indicator"), 0);
        harness.press_key(&selector, "Escape").await;
    }
}

#[wasm_bindgen_test]
async fn initial_nodes_form_marks_invalid_field() {
    let harness = ViewHarness::mount_view(HeadroomApp).await;
    harness
        .open_file(
            "capacity-scheduler.xml",
            OTHER_SCHEDULER.as_bytes(),
            ".add-nodes-form",
        )
        .await;
    add_nodes(&harness, "2", "0", "4").await;
    assert_eq!(
        harness.get_text_content(".add-nodes-form .error"),
        "Memory of each node: a node's memory must be more than 0."
    );
    add_nodes(&harness, "2", "64", "2.5").await;
    assert_eq!(
        harness.get_text_content(".add-nodes-form .error"),
        "vcores of each node: 2.5 is not a whole number. Type 2 or 3."
    );
    assert_eq!(
        harness.get_input_value(".add-nodes-form [aria-invalid]"),
        "2.5"
    );
}

#[wasm_bindgen_test]
async fn group_name_with_space_shows_note_in_every_groups_field() {
    let fields = [
        ("Jobs", "[aria-label=Groups]"),
        ("Access", ".sidebar form label:nth-of-type(2) input"),
        ("Access", "[aria-label='Groups who may submit to root']"),
    ];
    let harness = open_tab("Jobs").await;
    for (tab, selector) in fields {
        harness.click_element_by_text("[role=tab]", tab).await;
        harness.type_text(selector, "finance sales").await;
        assert_eq!(
            harness.get_text_content(".field-note"),
            "“finance sales” is one group. Separate groups with commas."
        );
        enter_text(&harness, selector, "finance, sales").await;
        assert_eq!(harness.count_elements(".field-note"), 0);
    }
}
