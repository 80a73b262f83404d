//! Resource arithmetic, resource calculators and unit conversion.

use std::cmp::Ordering::{Equal, Greater, Less};

use headroom_core::resource::ResourceCalculator::{Default as DefaultCalculator, Dominant};
use headroom_core::resource::{
    GPU, Resource, ResourceType, ResourceTypes, UndeclaredTypeError, Unit,
};

/// Memory, vcores, `r1` in T and the CSI volume `vol`.
fn build_resource_types() -> ResourceTypes {
    ResourceTypes::from_custom_types([
        ResourceType::new_csi_volume("vol"),
        ResourceType {
            unit: Unit::Tera,
            ..ResourceType::from_name("r1")
        },
    ])
}

fn build_resource(amounts: [i64; 4]) -> Resource {
    build_resource_types().create_resource(amounts)
}

#[test]
fn resource_types_sort_by_hash_with_volumes_last() {
    let declared = [
        ResourceType::new_csi_volume("vol"),
        ResourceType::from_name(GPU),
        ResourceType::from_name("disk"),
        ResourceType::from_name("fpga"),
    ];
    let types = ResourceTypes::from_custom_types(declared);
    assert_eq!(
        types
            .iter()
            .map(|resource_type| resource_type.name.as_str())
            .collect::<Vec<_>>(),
        ["memory-mb", "vcores", "disk", "fpga", GPU, "vol"]
    );
}

#[test]
fn arithmetic_preserves_left_operand_volume() {
    let left = build_resource([2, 4, 5, 2]);
    let right = build_resource([3, 6, 3, 3]);
    assert_eq!(left.add(&right), build_resource([5, 10, 8, 2]));
    assert_eq!(left.subtract(&right), build_resource([-1, -2, 2, 2]));
    assert_eq!(left.multiply(3.0), build_resource([6, 12, 15, 2]));
    assert_eq!(left.multiply(0.5), build_resource([1, 2, 2, 2]));
    assert_eq!(
        left.multiply_and_round_up(0.3),
        build_resource([1, 2, 2, 2])
    );
    assert_eq!(
        left.multiply_and_add(&right, 1.5),
        build_resource([6, 13, 9, 2])
    );
}

#[test]
fn negate_and_componentwise_operations_zero_volumes() {
    let left = build_resource([2, 7, 5, 2]);
    let right = build_resource([3, 6, 3, 3]);
    assert_eq!(left.negate(), build_resource([-2, -7, -5, 0]));
    assert_eq!(
        left.compute_componentwise_min(&right),
        build_resource([2, 6, 3, 0])
    );
    assert_eq!(
        left.compute_componentwise_max(&right),
        build_resource([3, 7, 5, 0])
    );
}

#[test]
fn fits_in_ignores_volumes_and_default_calculator_uses_only_memory() {
    assert!(build_resource([1, 1, 1, 999]).fits_in(&build_resource([1, 1, 1, 0])));
    let types = build_resource_types();
    let unbounded = types.create_unbounded_resource();
    assert!(unbounded.fits_in(&unbounded));
    assert!(!unbounded.fits_in(&types.create_zero_resource()));
    let request = build_resource([1, 9, 0, 0]);
    let available = build_resource([1, 1, 0, 0]);
    assert!(DefaultCalculator.fits_in(&request, &available));
    assert!(!Dominant.fits_in(&request, &available));
}

#[test]
fn dominant_calculator_compares_dominant_shares_first() {
    let cluster = build_resource([100, 10, 0, 0]);
    let low_memory = build_resource([10, 6, 0, 0]);
    let high_memory = build_resource([50, 1, 0, 0]);
    assert_eq!(
        DefaultCalculator.compare_resources(&cluster, &low_memory, &high_memory),
        Less
    );
    assert_eq!(
        Dominant.compare_resources(&cluster, &low_memory, &high_memory),
        Greater
    );
    assert_eq!(
        Dominant.compare_resources(&cluster, &build_resource([60, 2, 0, 0]), &low_memory),
        Greater
    );
    assert_eq!(
        Dominant.compare_resources(
            &build_resource_types().create_zero_resource(),
            &low_memory,
            &high_memory
        ),
        Equal
    );
    assert_eq!(
        Dominant.select_min_resource(&cluster, &low_memory, &high_memory),
        &high_memory
    );
    assert_eq!(
        Dominant.select_max_resource(&cluster, &low_memory, &high_memory),
        &low_memory
    );
}

#[test]
fn calculators_compute_ratios_and_quotients() {
    let numerator = build_resource([10, 6, 0, 9]);
    let denominator = build_resource([40, 8, 0, 1]);
    assert_eq!(
        [
            DefaultCalculator.compute_ratio(&numerator, &denominator),
            Dominant.compute_ratio(&numerator, &denominator)
        ],
        [0.25, 0.75]
    );
    assert_eq!(
        Dominant.divide_dominant_shares(&build_resource([40, 48, 0, 0]), &numerator, &denominator),
        0.25
    );
    let zero = build_resource_types().create_zero_resource();
    assert!(
        Dominant
            .divide_dominant_shares(&denominator, &zero, &zero)
            .is_nan()
    );
    assert_eq!(
        Dominant.divide_and_ceil(&numerator, 4),
        build_resource([3, 2, 0, 9])
    );
    assert_eq!(
        Dominant.divide_by_float_and_ceil(&numerator, 2.5),
        build_resource([4, 3, 0, 9])
    );
    assert_eq!(
        DefaultCalculator.divide_and_ceil(&numerator, 0),
        build_resource_types().create_zero_resource()
    );
}

#[test]
fn calculators_round_and_normalize_requests() {
    let request = build_resource([1500, 3, 7, 5]);
    let increment = build_resource([1024, 2, 0, 4]);
    assert_eq!(
        Dominant.round_resource_up(&request, &increment),
        build_resource([2048, 4, 7, 5])
    );
    assert_eq!(
        Dominant.round_resource_down(&request, &increment),
        build_resource([1024, 2, 7, 5])
    );
    assert_eq!(
        DefaultCalculator.round_resource_up(&request, &increment),
        build_resource([2048, 1, 0, 0])
    );
    assert_eq!(
        Dominant.normalize_request(
            &request,
            &build_resource([1024, 6, 0, 0]),
            &build_resource([1800, 8, 5, 0]),
            &increment
        ),
        build_resource([1800, 6, 5, 5])
    );
    assert_eq!(
        Dominant.multiply_and_normalize_up(&request, 1.5, &increment),
        build_resource([3072, 6, 11, 5])
    );
    assert_eq!(
        Dominant.multiply_and_normalize_down(&request, 1.5, &increment),
        build_resource([2048, 4, 10, 5])
    );
}

#[test]
fn external_resources_are_accessed_by_name() {
    let types = build_resource_types();
    let mut resource = build_resource([1, 1, 0, 0]);
    types.set_external_resource(&mut resource, "r1", 7).unwrap();
    assert_eq!(
        types.iter_external_resources(&resource).collect::<Vec<_>>(),
        [("r1", 7), ("vol", 0)]
    );
    assert_eq!(
        types.set_external_resource(&mut resource, GPU, 1),
        Err(UndeclaredTypeError(GPU.into()))
    );
}

#[test]
fn units_convert_by_truncating() {
    let convert = |amount, from, to| Unit::parse(from)?.convert_amount(amount, Unit::parse(to)?);
    assert_eq!(convert(10, "G", "Mi"), Some(9536));
    assert_eq!(convert(1, "Pi", "Ki"), Some(1 << 40));
    assert_eq!(convert(2, "m", "p"), Some(2_000_000_000));
    assert_eq!(convert(9_000_000_000_000, "Pi", "Mi"), None);
    assert_eq!(convert(1, "GB", "Mi"), None);
}
