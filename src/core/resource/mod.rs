//! Resource types, resource vectors, and Hadoop's arithmetic on them.
//!
//! A [`Resource`] has one integer amount for each of the cluster's [`ResourceTypes`], in the unit
//! that the type declares. Units are converted once, when input is parsed. Operations that depend
//! on the calculator are methods of [`ResourceCalculator`]. Types tagged `system:csi-volume` come
//! last and are not countable: arithmetic keeps the value of the left operand.
//!
//! ```
//! use headroom_core::resource::{ResourceType, ResourceTypes, Unit};
//!
//! let types = ResourceTypes::from_custom_types([
//!     ResourceType::new_csi_volume("vol"),
//!     ResourceType { unit: Unit::Tera, ..ResourceType::from_name("r1") },
//! ]);
//! let left = types.create_resource([2, 4, 5, 2]);
//! let right = types.create_resource([3, 6, 3, 3]);
//! assert_eq!(left.add(&right), types.create_resource([5, 10, 8, 2]));
//! assert_eq!(left.multiply(3.0), types.create_resource([6, 12, 15, 2]));
//! ```
//!
//! Knows nothing of queues or files.

mod amount;
mod calculator;
pub mod cluster;
mod types;
mod unit;
mod vector;

pub use amount::parse_file_size;
pub use calculator::ResourceCalculator;
pub use types::{CSI_VOLUME_TAG, GPU, ResourceType, ResourceTypes, UndeclaredTypeError};
pub use unit::Unit;
pub use vector::Resource;

/// The index of memory in every vector.
pub const MEMORY: usize = 0;
/// The index of vcores in every vector.
pub const VCORES: usize = 1;
