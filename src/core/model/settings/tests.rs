//! Parsing of capacities and ACLs, and inheritance of queue settings.

use super::{Acl, AclMatch, AclScope, CapacityValue, QueueState};
use crate::HadoopVersion::{self, V3_3, V3_4, V3_5};
use crate::model::analysis::Analysis;
use crate::model::diagnostic::DiagnosticCode;
use crate::model::test_support::{analyze_text, get_queue_id};
use crate::resource::{MEMORY, VCORES};

const VECTOR_MODE: &str = "legacy-queue-mode.enabled=false";

/// Analyzes `root.a` with `capacity`, and the further `properties`.
fn analyze_capacity(version: HadoopVersion, capacity: &str, properties: &[&str]) -> Analysis {
    let mut text = format!("root.queues=a; root.a.capacity={capacity}");
    for property in properties {
        text += &format!(";{property}");
    }
    analyze_text(version, &text)
}

/// Analyzes the parent `root.a` with the leaves `x` and `y`, and the further `properties`.
fn analyze_hierarchy(version: HadoopVersion, properties: &str) -> Analysis {
    let children = "root.a.queues=x,y; root.a.x.capacity=50; root.a.y.capacity=50";
    analyze_capacity(version, "100", &[children, properties])
}

fn get_capacity(analysis: &Analysis, resource_index: usize) -> CapacityValue {
    analysis
        .settings
        .get_capacity_value(get_queue_id(analysis, "root.a"), "", resource_index)
}

#[track_caller]
fn check_error(analysis: &Analysis, expected: DiagnosticCode) {
    let codes: Vec<_> = analysis.iter_errors().map(|error| error.code).collect();
    assert_eq!(codes, [expected]);
}

#[test]
fn percentage_uses_java_float_syntax() {
    for text in ["100", " 100 ", "1e2f"] {
        let analysis = analyze_capacity(V3_5, text, &[]);
        assert_eq!(
            get_capacity(&analysis, MEMORY),
            CapacityValue::Percent(100.0),
            "{text:?}"
        );
    }
    check_error(
        &analyze_capacity(V3_5, "100%", &[]),
        DiagnosticCode::BadValue,
    );
}

#[test]
fn weight_requires_hadoop_3_4_and_is_at_most_10000() {
    let analysis = analyze_capacity(V3_4, "10000w", &[]);
    assert!(analysis.is_error_free());
    assert_eq!(
        get_capacity(&analysis, MEMORY),
        CapacityValue::Weight(10000.0)
    );
    check_error(&analyze_capacity(V3_3, "1w", &[]), DiagnosticCode::BadValue);
    check_error(
        &analyze_capacity(V3_4, "10001w", &[]),
        DiagnosticCode::OutOfRange,
    );
}

#[test]
fn memory_units_convert_to_mebibytes_in_both_modes() {
    for properties in [&[][..], &[VECTOR_MODE]] {
        for (text, expected) in [("[memory=10Gi]", 10240.0), ("[memory=10G]", 9536.0)] {
            let analysis = analyze_capacity(V3_5, text, properties);
            assert_eq!(
                get_capacity(&analysis, MEMORY),
                CapacityValue::Absolute(expected),
                "{text}"
            );
        }
    }
}

#[test]
fn fraction_or_whitespace_in_absolute_resource_is_rejected() {
    for text in ["[memory=1.5Gi]", "[memory= 1024]", " [memory=1024]"] {
        check_error(&analyze_capacity(V3_3, text, &[]), DiagnosticCode::BadValue);
    }
}

#[test]
fn only_vector_parser_rounds_to_single_precision() {
    let legacy = analyze_capacity(V3_5, "[memory=16777217]", &[]);
    assert_eq!(
        get_capacity(&legacy, MEMORY),
        CapacityValue::Absolute(16_777_217.0)
    );
    let vector = analyze_capacity(V3_5, "[memory=16777217]", &[VECTOR_MODE]);
    assert_eq!(
        get_capacity(&vector, MEMORY),
        CapacityValue::Absolute(16_777_216.0)
    );
}

#[test]
fn vector_parser_ignores_unknown_unit() {
    let analysis = analyze_capacity(V3_5, "[memory=10GB]", &[VECTOR_MODE]);
    assert_eq!(
        get_capacity(&analysis, MEMORY),
        CapacityValue::Absolute(10.0)
    );
}

#[test]
fn vector_has_one_capacity_mode_per_resource_type() {
    let analysis = analyze_capacity(V3_5, "[memory=50%, vcores=3w]", &[VECTOR_MODE]);
    assert_eq!(
        get_capacity(&analysis, MEMORY),
        CapacityValue::Percent(50.0)
    );
    assert_eq!(get_capacity(&analysis, VCORES), CapacityValue::Weight(3.0));
}

#[test]
fn state_is_inherited_and_case_insensitive() {
    let analysis = analyze_hierarchy(V3_5, "root.a.state=stopped");
    let resolve_state = |path| {
        analysis
            .settings
            .resolve_state(get_queue_id(&analysis, path))
    };
    assert_eq!(resolve_state("root"), QueueState::Running);
    assert_eq!(resolve_state("root.a.x"), QueueState::Stopped);
}

#[test]
fn accessible_labels_are_inherited_unless_set() {
    let analysis = analyze_hierarchy(
        V3_5,
        "root.a.accessible-node-labels=gpu; root.a.y.accessible-node-labels= ",
    );
    let can_access = |path, label| {
        let id = get_queue_id(&analysis, path);
        analysis
            .settings
            .resolve_label_access(id)
            .allows_label(label)
    };
    assert!(can_access("root.a.x", "gpu"));
    assert!(!can_access("root.a.x", "ssd"));
    assert!(!can_access("root.a.y", "gpu"));
    assert!(can_access("root.a.y", ""));
}

#[test]
fn default_label_is_inherited_only_with_all_parent_labels() {
    let analysis = analyze_hierarchy(
        V3_5,
        "root.a.accessible-node-labels=gpu,ssd;
         root.a.default-node-label-expression=gpu;
         root.a.y.accessible-node-labels=gpu",
    );
    let resolve_label = |path| {
        analysis
            .settings
            .resolve_default_label(get_queue_id(&analysis, path))
    };
    assert_eq!(
        resolve_label("root.a.x"),
        Some((get_queue_id(&analysis, "root.a"), "gpu"))
    );
    assert_eq!(resolve_label("root.a.y"), None);
}

#[test]
fn maximum_allocation_is_inherited_per_resource_type() {
    let analysis = analyze_hierarchy(
        V3_5,
        "root.a.maximum-allocation-mb=4096; root.a.x.maximum-allocation-vcores=2",
    );
    for (path, expected) in [
        ("root", [8192, 4]),
        ("root.a.x", [4096, 2]),
        ("root.a.y", [4096, 4]),
    ] {
        let actual = analysis
            .settings
            .resolve_maximum_allocation(get_queue_id(&analysis, path));
        assert_eq!(actual.countable_amounts(), expected, "{path}");
    }
}

#[test]
fn maximum_allocation_list_has_its_own_syntax() {
    // An omitted type is 0, and `memory` without a unit is in bytes.
    for (text, expected) in [
        ("memory-mb=4G", [4096, 0]),
        ("memory=4096,vcores=2", [0, 2]),
    ] {
        let analysis = analyze_hierarchy(V3_5, &format!("root.a.maximum-allocation={text}"));
        let actual = analysis
            .settings
            .resolve_maximum_allocation(get_queue_id(&analysis, "root.a.x"));
        assert_eq!(actual.countable_amounts(), expected, "{text}");
    }
    check_error(
        &analyze_hierarchy(V3_5, "root.a.maximum-allocation=memory-mb=4Gi"),
        DiagnosticCode::BadValue,
    );
}

#[test]
fn user_limit_factor_falls_back_to_global_key_from_hadoop_3_4() {
    for (version, expected) in [(V3_3, 1.0), (V3_4, 2.0)] {
        let analysis =
            analyze_hierarchy(version, "user-limit-factor=2; root.a.user-limit-factor=5");
        let id = get_queue_id(&analysis, "root.a.x");
        assert_eq!(analysis.settings.resolve_user_limit_factor(id), expected);
    }
}

#[test]
fn user_weight_is_inherited_unless_set() {
    let analysis = analyze_hierarchy(
        V3_5,
        "root.a.user-settings.ana.weight=0.5; root.a.y.user-settings.ana.weight=0.25",
    );
    let get_weight = |path, user| {
        analysis
            .settings
            .get_user_weight(get_queue_id(&analysis, path), user)
    };
    assert_eq!(get_weight("root.a.x", "ana"), 0.5);
    assert_eq!(get_weight("root.a.y", "ana"), 0.25);
    assert_eq!(get_weight("root.a.x", "bob"), 1.0);
}

#[test]
fn acl_matches_users_before_first_space_and_groups_after_it() {
    let groups = ["staff".to_owned()];
    let group_match = Some(AclMatch::Group("staff".into()));
    for (text, expected) in [
        ("bob,ana", Some(AclMatch::User)),
        ("bob admins,staff", group_match.clone()),
        (" staff", group_match),
        (" ana", None),
        ("staff", None),
        ("*", Some(AclMatch::Everyone)),
        ("bob *", Some(AclMatch::Everyone)),
        ("bob,*", None),
        (" ", None),
    ] {
        assert_eq!(
            Acl::parse(text).match_user("ana", &groups),
            expected,
            "{text:?}"
        );
    }
}

#[test]
fn acl_scope_distinguishes_wildcard_names_and_single_space() {
    assert_eq!(AclScope::parse("*"), AclScope::Everyone);
    assert_eq!(AclScope::parse("bob,*"), AclScope::Restricted);
    assert_eq!(AclScope::parse(" staff"), AclScope::Restricted);
    assert_eq!(AclScope::parse(" "), AclScope::Nobody);
}

#[test]
fn acl_serializes_to_parsed_text() {
    for text in [" ", "ana", " staff", "ana,bob admins,staff"] {
        assert_eq!(Acl::parse(text).to_property_value(), text);
    }
}
