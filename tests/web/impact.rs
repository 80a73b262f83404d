//! Edits in the page apply the requested change and show their side effects.

use wasm_bindgen_test::wasm_bindgen_test;

use crate::harness::ViewHarness;

macro_rules! example_files {
    ($directory:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../public/examples/", $directory, "/", $name)).as_bytes())),*]
    };
}

const TWO_TEAMS: &[(&str, &[u8])] =
    example_files!("percentages": "capacity-scheduler.xml", "yarn-site.xml", "cluster.json");
const WEIGHTS: &[(&str, &[u8])] = example_files!("weights": "capacity-scheduler.xml", "yarn-site.xml", "resource-types.xml", "cluster.json");
const THREE_QUEUES: &str =
    "root.queues=a,b,c\n root.a.capacity=50\n root.b.capacity=40\n root.c.capacity=10";
const ACLS_ENABLED: (&str, &str) = (
    "yarn-site.xml",
    "<configuration><property><name>yarn.acl.enable</name><value>true</value></property></configuration>",
);
const NAME_INPUT: &str = "dialog input[autofocus]";
const CONFIRM_BUTTON: &str = "dialog .primary";
const GB: i64 = 1024;

async fn open_example(files: &[(&str, &[u8])]) -> ViewHarness {
    let harness = ViewHarness::mount_view(headroom_web::HeadroomApp).await;
    harness.open_files(files, "[role=treegrid]").await;
    harness
}

async fn select_queue(harness: &ViewHarness, path: &str) {
    harness
        .click_element(&format!("[data-queue='{path}'] .queue-name"))
        .await;
}

async fn open_dialog(harness: &ViewHarness, path: &str, key: &str) {
    select_queue(harness, path).await;
    harness
        .press_key(&format!("[data-queue='{path}']"), key)
        .await;
    harness.wait_for_element("dialog[open]").await;
}

/// `option_index` includes the two leading options, which are not siblings.
async fn select_option(harness: &ViewHarness, select: &str, option_index: usize) {
    js_sys::Reflect::set(
        &harness.find_element(select),
        &"value".into(),
        &option_index.to_string().into(),
    )
    .unwrap();
    harness.dispatch_event(select, "change").await;
}

fn format_field_selector(path: &str, key: &str) -> String {
    format!("[data-queue='{path}'] [data-field={key}]")
}

async fn type_capacity(harness: &ViewHarness, path: &str, text: &str) {
    select_queue(harness, path).await;
    harness
        .type_text(&format_field_selector(path, "capacity"), text)
        .await;
    harness
        .press_key(&format_field_selector(path, "capacity"), "Enter")
        .await;
}

fn read_capacity(harness: &ViewHarness, path: &str) -> String {
    harness.get_input_value(&format_field_selector(path, "capacity"))
}

fn read_resource_value(harness: &ViewHarness, path: &str, metric: &str) -> i64 {
    let element = harness.find_element(&format!("[data-queue='{path}'] [data-figure='{metric}']"));
    element.get_attribute("value").unwrap().parse().unwrap()
}

fn read_guarantee(harness: &ViewHarness, path: &str) -> i64 {
    read_resource_value(harness, path, "effectiveMin memory-mb")
}

async fn rebalance_siblings(harness: &ViewHarness, choice: &str) {
    harness.click_element("[aria-label=Rebalance]").await;
    harness
        .click_element_by_text("[role=menuitem]", choice)
        .await;
}

#[wasm_bindgen_test]
async fn rename_activates_keys_under_new_name() {
    let file = "root.queues=default,prdo\n root.default.capacity=40\n root.prod.capacity=60\n \
        root.prod.queues=etl
        root.prod.etl.capacity=100";
    let harness = ViewHarness::mount_app(file, &[]).await;
    open_dialog(&harness, "root.prdo", "F2").await;
    harness.type_text(NAME_INPUT, "prod").await;
    harness.click_element(CONFIRM_BUTTON).await;
    assert_eq!(
        (
            harness.get_text_content(".validation-status"),
            read_guarantee(&harness, "root.prod.etl")
        ),
        ("RM starts".into(), 60 * GB)
    );
}

#[wasm_bindgen_test]
async fn rename_dialog_lists_and_updates_affected_applications() {
    let jobs = r#"{"jobs": [{"user": "ana", "queue": "a", "am": {"resources": {"memory-mb": 1024, "vcores": 1}}}],
        "tests": [{"user": "bo", "queue": "a", "expects": "root.a"}]}"#;
    let harness = ViewHarness::mount_app(THREE_QUEUES, &[("jobs.json", jobs)]).await;
    open_dialog(&harness, "root.a", "F2").await;
    harness.type_text(NAME_INPUT, "etl").await;
    assert_eq!(
        harness.get_text_content("dialog .paged-table tbody tr"),
        "job 1 of anaoutcomeroot.arejected (Queue not found)"
    );
    assert!(
        harness
            .get_text_content("dialog .preview")
            .contains("placement test of bo")
    );

    harness.click_element("dialog input[type=checkbox]").await;
    assert!(
        !harness
            .get_text_content("dialog .preview")
            .contains("Queue not found")
    );
    harness.click_element(CONFIRM_BUTTON).await;
    harness.click_element_by_text("[role=tab]", "Access").await;
    assert!(
        harness
            .get_text_content("[aria-label='Placement tests']")
            .contains("requests etlAccepted")
    );
}

#[wasm_bindgen_test]
async fn move_dialog_shows_limit_inherited_from_new_parent() {
    let file = "root.queues=a,b\n root.a.capacity=25\n root.b.capacity=75\n root.b.queues=x,y\n \
        root.b.x.capacity=50
        root.b.y.capacity=50\n root.b.max-parallel-apps=3";
    let harness = ViewHarness::mount_app(file, &[]).await;
    open_dialog(&harness, "root.a", "m").await;
    harness.type_text(NAME_INPUT, "b").await;
    assert!(
        harness
            .get_text_content("dialog .paged-table")
            .contains("root.b.amax-parallel-appsunlimited3")
    );
}

#[wasm_bindgen_test]
async fn restore_reverts_removal_with_single_recipient() {
    let harness = open_example(TWO_TEAMS).await;
    open_dialog(&harness, "root.analytics", "Delete").await;
    select_option(&harness, "dialog select", 3).await;
    harness.click_element(CONFIRM_BUTTON).await;
    assert_eq!(read_capacity(&harness, "root.default"), "50");
    harness
        .click_element("[aria-label='Restore root.analytics']")
        .await;
    let capacities = ["root.production", "root.analytics", "root.default"]
        .map(|path| read_capacity(&harness, path));
    assert_eq!(capacities, ["50", "37.5", "12.5"]);
    assert_eq!(
        harness.get_input_value(&format_field_selector("root.default", "maximum-capacity")),
        "25"
    );
}

#[wasm_bindgen_test]
async fn rebalance_from_one_sibling_preserves_other_queues() {
    let harness = open_example(WEIGHTS).await;
    open_dialog(&harness, "root", "a").await;
    harness.type_text(NAME_INPUT, "ml").await;
    select_option(&harness, "dialog select", 2).await;
    harness.click_element(CONFIRM_BUTTON).await;
    type_capacity(&harness, "root.ml", "500 GB").await;
    rebalance_siblings(&harness, "From platform").await;
    assert_eq!(read_guarantee(&harness, "root.ml"), 500 * GB);
    harness.click_element_by_text("[role=tab]", "Changes").await;
    harness
        .wait_for_element("[aria-label='Gains and losses']")
        .await;
    assert_eq!(
        harness.get_text_content(".status-banner h2"),
        "root.ml gains 500 GB, and 2 queues lose 500 GB."
    );
    let reduced_queues = [1, 2].map(|row| {
        harness.get_text_content(&format!(
            "[aria-label='Gains and losses'] tbody tr:nth-child({row}) td"
        ))
    });
    assert_eq!(reduced_queues, ["platform.etl ", "platform.ingest "]);
}

#[wasm_bindgen_test]
async fn add_dialog_applies_resources_acl_and_selected_partitions() {
    let harness = open_example(WEIGHTS).await;
    open_dialog(&harness, "root", "a").await;
    harness.type_text(NAME_INPUT, "ml").await;
    harness
        .type_text("dialog [aria-label=Capacity]", "500 GB")
        .await;
    harness
        .type_text("dialog [aria-label='Maximum capacity']", "1 TB")
        .await;
    harness
        .type_text("dialog [aria-label='Users who may submit']", "ana")
        .await;
    assert!(
        !harness
            .get_text_content("dialog .comparison")
            .contains("on the label gpu")
    );
    harness
        .click_element("dialog [aria-label='Access to partition gpu']")
        .await;
    harness
        .type_text("dialog [aria-label='Capacity on gpu']", "8 GPUs")
        .await;
    harness.click_element(CONFIRM_BUTTON).await;
    assert_eq!(read_guarantee(&harness, "root.ml"), 500 * GB);
    assert_eq!(
        read_resource_value(&harness, "root.ml", "effectiveMax memory-mb"),
        1024 * GB
    );
    harness
        .click_element_by_text("[aria-label=Partition] button", "gpu")
        .await;
    assert_eq!(
        read_resource_value(&harness, "root.ml", "effectiveMin yarn.io/gpu"),
        8
    );
    harness.click_element_by_text("[role=tab]", "Access").await;
    assert_eq!(
        harness.get_input_value("[aria-label='Users who may submit to root.ml']"),
        "ana"
    );
}

#[wasm_bindgen_test]
async fn add_dialog_preserves_percentage_and_reports_capacity_deficit() {
    let harness = ViewHarness::mount_app(THREE_QUEUES, &[]).await;
    open_dialog(&harness, "root", "a").await;
    harness.type_text(NAME_INPUT, "ml").await;
    harness
        .type_text("dialog [aria-label=Capacity]", "30")
        .await;
    select_option(&harness, "dialog select", 4).await;
    assert_eq!(
        harness.get_text_content("dialog .preview .error"),
        "root.ml cannot get 30%: root.c has only 10%, a shortfall of 20%."
    );
    harness.click_element(CONFIRM_BUTTON).await;
    assert_eq!(harness.count_elements("[data-queue='root.ml']"), 0);

    select_option(&harness, "dialog select", 0).await;
    harness
        .type_text("dialog [aria-label=Capacity]", "24.42%")
        .await;
    harness.click_element(CONFIRM_BUTTON).await;
    assert_eq!(read_capacity(&harness, "root.ml"), "24.42");
}

#[wasm_bindgen_test]
async fn empty_root_acl_shows_warning_in_access_tab_and_add_dialog() {
    let harness = ViewHarness::mount_app(
        &format!("{THREE_QUEUES}\n root.a.acl_submit_applications=ana"),
        &[ACLS_ENABLED],
    )
    .await;
    harness.click_element_by_text("[role=tab]", "Access").await;
    assert_eq!(
        harness.get_text_content(".warning.with-fixes button"),
        "Remove the wildcard"
    );
    for field in [
        "Users who may submit to root",
        "Users who may administer root",
    ] {
        harness
            .type_text(&format!("[aria-label='{field}']"), "")
            .await;
        harness
            .press_key(&format!("[aria-label='{field}']"), "Enter")
            .await;
    }
    assert!(
        harness
            .get_text_content(".warning.with-fixes")
            .starts_with("root.b accepts no user")
    );
    harness
        .click_element_by_text(".warning.with-fixes button", "Let everyone submit")
        .await;
    assert!(
        harness
            .get_text_content(".warning.with-fixes")
            .starts_with("root.c accepts no user")
    );

    harness.click_element_by_text("[role=tab]", "Queues").await;
    open_dialog(&harness, "root", "a").await;
    harness.type_text(NAME_INPUT, "ml").await;
    assert!(
        harness
            .get_text_content("dialog .warning")
            .starts_with("root.ml accepts no user")
    );
}

#[wasm_bindgen_test]
async fn proportional_rebalance_preserves_entered_resource() {
    let harness = open_example(TWO_TEAMS).await;
    type_capacity(&harness, "root.production", "1200 GB").await;
    rebalance_siblings(&harness, "In proportion").await;
    assert_eq!(
        (
            read_guarantee(&harness, "root.production"),
            harness.get_text_content(".validation-status")
        ),
        (1200 * GB, "RM starts".into())
    );
}

#[wasm_bindgen_test]
async fn rebalance_menu_lists_every_sibling() {
    let names: Vec<_> = (1..=12).map(|number| format!("q{number}")).collect();
    let capacities: String = names
        .iter()
        .map(|name| format!("\nroot.{name}.capacity=1w"))
        .collect();
    let harness =
        ViewHarness::mount_app(&format!("root.queues={}{capacities}", names.join(",")), &[]).await;
    select_queue(&harness, "root.q1").await;
    harness.click_element("[aria-label=Rebalance]").await;
    assert_eq!(
        (
            harness.count_elements("[role=menuitem]"),
            harness.get_text_content("[role=menuitem]:last-of-type")
        ),
        (14, "From q12".into())
    );
}

#[wasm_bindgen_test]
async fn split_shows_both_children_as_new() {
    let harness = open_example(TWO_TEAMS).await;
    open_dialog(&harness, "root.default", "s").await;
    harness.type_text(NAME_INPUT, "x").await;
    harness
        .type_text("dialog .stacked:nth-child(2) input", "y")
        .await;
    harness.click_element(CONFIRM_BUTTON).await;
    assert_eq!(
        ["root.default.x", "root.default.y"].map(|path| read_resource_value(
            &harness,
            path,
            "change memory-mb"
        )),
        [128 * GB; 2]
    );
}

#[wasm_bindgen_test]
async fn changes_tab_shows_impact_of_removed_nodes() {
    let harness = open_example(TWO_TEAMS).await;
    harness.click_element_by_text("[role=tab]", "Cluster").await;
    harness.type_text("[aria-label^='Nodes in']", "12").await;
    harness.press_key("[aria-label^='Nodes in']", "Enter").await;
    harness.click_element_by_text("button", "Keep").await;
    harness.click_element_by_text("[role=tab]", "Changes").await;
    harness
        .wait_for_element("[aria-label='Gains and losses']")
        .await;
    assert_eq!(
        harness.get_text_content(".status-banner h2"),
        "5 queues lose 512 GB."
    );
}

#[wasm_bindgen_test]
async fn changes_tab_shows_failing_placement_test() {
    let tests = r#"{"tests": [{"user": "bo", "queue": "a", "expects": "root.b"}]}"#;
    let harness = ViewHarness::mount_app(THREE_QUEUES, &[("jobs.json", tests)]).await;
    harness.click_element_by_text("[role=tab]", "Changes").await;
    let expected =
        "The placement test of bo expects root.b, but the application is placed in root.a.";
    assert_eq!(
        harness.get_text_content(".changes .warning.with-fixes"),
        format!("{expected}Expect this result")
    );
}
