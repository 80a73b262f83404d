//! The Access tab: the placement tester, placement rules and ACLs.

use wasm_bindgen_test::wasm_bindgen_test;

use crate::harness::ViewHarness;

const ACLS_ENABLED: &str =
    "<configuration><property name='yarn.acl.enable' value='true'/></configuration>";
const SUBMIT_GROUPS_FIELD: &str = "[aria-label='Groups who may submit to root.a']";

/// Opens the placement tester with the user `etl` and the group `staff`.
async fn open_placement_tester() -> ViewHarness {
    let lines = "root.queues=a,b\n root.a.capacity=70\n root.b.capacity=30\n \
        queue-mappings=g:staff:a,u:etl:b
        root.acl_submit_applications= \n root.acl_administer_queue= \n \
        root.a.acl_submit_applications= staff";
    let harness = ViewHarness::mount_app(lines, &[("yarn-site.xml", ACLS_ENABLED)]).await;
    harness.click_element_by_text("[role=tab]", "Access").await;
    harness
        .type_text(".sidebar form label:nth-of-type(1) input", "etl")
        .await;
    harness
        .type_text(".sidebar form label:nth-of-type(2) input", "staff")
        .await;
    harness
}

#[wasm_bindgen_test]
async fn placement_tester_shows_queue_rule_and_acl() {
    let harness = open_placement_tester().await;
    assert_eq!(
        harness.get_text_content(".status-banner h2"),
        "The application of etl is accepted in root.a."
    );
    assert_eq!(
        harness.get_text_content(".status-banner p"),
        "Rule 1 places the application. root.a allows the group staff to submit."
    );
    assert_eq!(
        harness.get_text_content("[data-index='1'] .rule-outcome"),
        "Not reached"
    );
}

#[wasm_bindgen_test]
async fn rule_reorder_updates_placement_test_result() {
    let harness = open_placement_tester().await;
    harness
        .click_element_by_text("button", "Add as a placement test")
        .await;
    harness
        .click_element("[aria-label='Actions for rule 2']")
        .await;
    harness
        .click_element_by_text("[role=menuitem]", "Move up")
        .await;
    assert!(harness.get_text_content("[data-index='0']").contains("etl"));
    assert_eq!(
        harness.get_text_content("[aria-label='Placement tests'] .queue-chip"),
        "b"
    );
    assert_eq!(
        harness.get_text_content("[aria-label='Placement tests'] .previous-result"),
        "Was: root.a"
    );
}

#[wasm_bindgen_test]
async fn group_only_acl_preserves_leading_space() {
    let harness = open_placement_tester().await;
    assert_eq!(
        harness.get_input_value("[aria-label='Users who may submit to root.a']"),
        ""
    );
    assert_eq!(harness.get_input_value(SUBMIT_GROUPS_FIELD), "staff");
    // Without its leading space, this ACL would grant access to the user etl.
    harness.type_text(SUBMIT_GROUPS_FIELD, "etl, ops").await;
    assert!(
        harness
            .get_text_content(".status-banner h2")
            .contains("rejected"),
        "{}",
        harness.get_text_content(".status-banner h2")
    );
    harness
        .type_text(".sidebar form label:nth-of-type(2) input", "staff, ops")
        .await;
    assert!(
        harness
            .get_text_content(".status-banner p")
            .ends_with("allows the group ops to submit.")
    );
}

#[wasm_bindgen_test]
async fn stopped_queue_is_rejected_in_every_access_panel() {
    let lines = "root.queues=a,b\n root.a.capacity=70\n root.b.capacity=30\n \
        root.a.state=STOPPED\n queue-mappings=u:bob:a";
    let harness = ViewHarness::mount_app(lines, &[("yarn-site.xml", ACLS_ENABLED)]).await;
    harness.click_element_by_text("[role=tab]", "Access").await;
    harness
        .type_text(".sidebar form label:nth-of-type(1) input", "bob")
        .await;
    assert_eq!(
        harness.get_text_content(".status-banner h2"),
        "The application of bob is rejected."
    );
    assert_eq!(
        harness.get_text_content(".rule-outcome"),
        "Selects root.a, but the application is rejected. Queue stopped"
    );
    assert_eq!(
        harness.count_elements(":is(.rules, .acl-table) .status.is-success"),
        0
    );
    assert_eq!(
        harness.get_text_content(".accessible-queues li:not(:has(.is-success))"),
        "aQueue stopped"
    );
    assert_eq!(
        harness.get_text_content(".accessible-queues .is-success"),
        "b"
    );
}
