//! The memory model of a JobManager or TaskManager process (`ProcessMemoryUtils`). Knows nothing of
//! the cluster.
//!
//! The process size is the sum of the Flink size, the JVM metaspace and the JVM overhead. The Flink
//! size is the sum of several components. Settings may give the process size, the Flink size or the
//! components, and Flink rejects values that contradict each other.

use super::memory_options::{MB, MemoryOptions, convert_to_megabytes, format_size};
use super::process::{
    FLINK_SIZE, FRAMEWORK_HEAP, FRAMEWORK_OFF_HEAP, FlinkProcess, HEAP, MANAGED, MANAGED_FRACTION,
    METASPACE, NETWORK, OFF_HEAP, OVERHEAD, PROCESS_SIZE, TASK_HEAP, TASK_OFF_HEAP,
};
use super::settings::ByteCount;
use crate::base::display::format_integer;
use crate::{Error, Result};

const DEFAULT_METASPACE_MB: i64 = 256;
const DEFAULT_OFF_HEAP_MB: i64 = 128;

#[derive(Clone, Copy)]
pub(crate) struct ProcessMemory {
    pub(crate) flink_size: ByteCount,
    metaspace: ByteCount,
    overhead: ByteCount,
}

/// A component that is a fraction of a total, within bounds.
struct BoundedFraction {
    minimum: ByteCount,
    maximum: ByteCount,
    fraction: f64,
}

impl MemoryOptions<'_> {
    /// The memory that the client computes and checks.
    pub(crate) fn compute_memory(self) -> Result<ProcessMemory> {
        let flink_size = match self.read_size(FLINK_SIZE)? {
            Some(flink_size) => {
                self.check_components(flink_size)?;
                flink_size
            }
            None if self.has_required_components() => self.sum_components()?,
            None => return self.derive_memory_from_process_size(),
        };
        let memory = self.add_jvm_memory(flink_size)?;
        let Some(process_size) = self.read_size(PROCESS_SIZE)? else {
            return Ok(memory);
        };
        let overhead = process_size - flink_size - memory.metaspace;
        let bounds = self.read_overhead_fraction()?;
        let total = self.describe_size_option(PROCESS_SIZE, process_size);
        self.check_remainder(OVERHEAD, overhead, &bounds, &total)?;
        Ok(ProcessMemory { overhead, ..memory })
    }

    /// The process memory for the Flink size `flink_size`. Ignores the configured process size.
    pub(crate) fn add_jvm_memory(self, flink_size: ByteCount) -> Result<ProcessMemory> {
        let metaspace = self.read_size_or_default(METASPACE, DEFAULT_METASPACE_MB)?;
        let overhead_fraction = self.read_overhead_fraction()?;
        Ok(ProcessMemory {
            flink_size,
            metaspace,
            overhead: overhead_fraction.compute_size_from_remainder(flink_size + metaspace),
        })
    }

    /// The portion of a TaskManager's Flink memory that belongs to no slot.
    pub(crate) fn read_framework_size(self) -> Result<ByteCount> {
        Ok(self.read_size_or_default(FRAMEWORK_HEAP, 128)?
            + self.read_size_or_default(FRAMEWORK_OFF_HEAP, 128)?)
    }

    fn derive_memory_from_process_size(self) -> Result<ProcessMemory> {
        let process_size =
            self.read_size_or_default(PROCESS_SIZE, self.process.default_size_mb())?;
        let metaspace = self.read_size_or_default(METASPACE, DEFAULT_METASPACE_MB)?;
        let overhead = self
            .read_overhead_fraction()?
            .compute_size_from_total(process_size);
        let flink_size = process_size - metaspace - overhead;
        if flink_size < 0 {
            let total = self.describe_size_option(PROCESS_SIZE, process_size);
            let jvm_size = format_size(metaspace + overhead);
            return Err(Error::invalid_job(format!(
                "{total} is less than the JVM's metaspace and overhead of {jvm_size}"
            )));
        }
        self.check_components(flink_size)?;
        Ok(ProcessMemory {
            flink_size,
            metaspace,
            overhead,
        })
    }

    fn sum_components(self) -> Result<ByteCount> {
        if self.process == FlinkProcess::JobManager {
            return Ok(self.read_size_or_default(HEAP, 0)?
                + self.read_size_or_default(OFF_HEAP, DEFAULT_OFF_HEAP_MB)?);
        }
        let task_size = self.read_size_or_default(TASK_HEAP, 0)?
            + self.read_size_or_default(TASK_OFF_HEAP, 0)?;
        let remainder =
            self.read_framework_size()? + task_size + self.read_size_or_default(MANAGED, 0)?;
        let network = self.read_network_fraction()?;
        Ok(remainder + network.compute_size_from_remainder(remainder))
    }

    fn check_components(self, flink_size: ByteCount) -> Result<()> {
        let total = if self.is_set(FLINK_SIZE) {
            self.describe_size_option(FLINK_SIZE, flink_size)
        } else {
            format!(
                "the Flink memory of {} that {} leaves",
                format_size(flink_size),
                self.resolve_process_size_key()
            )
        };
        match self.process {
            FlinkProcess::JobManager => self.check_job_manager_components(flink_size, &total),
            FlinkProcess::TaskManager => self.check_task_manager_components(flink_size, &total),
        }
    }

    fn check_job_manager_components(self, flink_size: ByteCount, total: &str) -> Result<()> {
        let off_heap = self.read_size_or_default(OFF_HEAP, DEFAULT_OFF_HEAP_MB)?;
        let off_heap_text = self.describe_size_option(OFF_HEAP, off_heap);
        let message = match self.read_size(HEAP)? {
            None if flink_size <= off_heap => format!("{total} must exceed {off_heap_text}"),
            Some(heap) if heap > flink_size => {
                format!("{} exceeds {total}", self.describe_size_option(HEAP, heap))
            }
            Some(heap) if self.is_set(OFF_HEAP) && heap + off_heap != flink_size => {
                format!(
                    "{} and {off_heap_text} do not add up to {total}",
                    self.describe_size_option(HEAP, heap)
                )
            }
            _ => return Ok(()),
        };
        Err(Error::invalid_job(message))
    }

    fn check_task_manager_components(self, flink_size: ByteCount, total: &str) -> Result<()> {
        let managed = match self.read_size(MANAGED)? {
            Some(managed) => managed,
            None => multiply_size(flink_size, self.read_fraction(MANAGED_FRACTION, 0.4)?),
        };
        let fixed_size =
            self.read_framework_size()? + self.read_size_or_default(TASK_OFF_HEAP, 0)? + managed;
        let network = self.read_network_fraction()?;
        if let Some(task_heap) = self.read_size(TASK_HEAP)? {
            return self.check_remainder(
                NETWORK,
                flink_size - fixed_size - task_heap,
                &network,
                total,
            );
        }
        let required_size = fixed_size + network.compute_size_from_total(flink_size);
        if required_size > flink_size {
            let required = format_size(required_size);
            return Err(Error::invalid_job(format!(
                "the framework, off-heap, managed and network memory add up to {required}, which \
                 exceeds {total}"
            )));
        }
        Ok(())
    }

    /// `remainder` is what the other components leave of `total` for `component`.
    fn check_remainder(
        self,
        component: &str,
        remainder: ByteCount,
        bounds: &BoundedFraction,
        total: &str,
    ) -> Result<()> {
        if remainder < 0 {
            return Err(Error::invalid_job(format!(
                "the components of the {}'s memory exceed {total} by {}",
                self.process.display_name(),
                format_size(-remainder)
            )));
        }
        let violation = if remainder < bounds.minimum {
            let minimum = self.describe_size_option(&format!("{component}.min"), bounds.minimum);
            format!("is less than {minimum}")
        } else if remainder > bounds.maximum {
            let maximum = self.describe_size_option(&format!("{component}.max"), bounds.maximum);
            format!("exceeds {maximum}")
        } else {
            return Ok(());
        };
        Err(Error::invalid_job(format!(
            "the other components leave {} of {total}, which {violation}",
            format_size(remainder)
        )))
    }

    fn read_overhead_fraction(self) -> Result<BoundedFraction> {
        self.read_bounded_fraction(OVERHEAD, 192, 1024 * MB)
    }

    fn read_network_fraction(self) -> Result<BoundedFraction> {
        self.read_bounded_fraction(NETWORK, 64, i64::MAX.into())
    }

    fn read_bounded_fraction(
        self,
        component: &str,
        default_minimum_mb: i64,
        default_maximum: ByteCount,
    ) -> Result<BoundedFraction> {
        let minimum_option = format!("{component}.min");
        let maximum_option = format!("{component}.max");
        let minimum = self.read_size_or_default(&minimum_option, default_minimum_mb)?;
        let maximum = self.read_size(&maximum_option)?.unwrap_or(default_maximum);
        if minimum > maximum {
            let minimum = self.describe_size_option(&minimum_option, minimum);
            return Err(Error::invalid_job(format!(
                "{minimum} exceeds {}",
                self.describe_size_option(&maximum_option, maximum)
            )));
        }
        Ok(BoundedFraction {
            minimum,
            maximum,
            fraction: self.read_fraction(&format!("{component}.fraction"), 0.1)?,
        })
    }
}

impl ProcessMemory {
    pub(crate) fn compute_total_mb(self) -> i64 {
        convert_to_megabytes(self.flink_size + self.metaspace + self.overhead)
    }

    /// The overhead takes the rounding, so that the terms add up to [`Self::compute_total_mb`].
    pub(crate) fn format_components(self) -> String {
        let flink_mb = convert_to_megabytes(self.flink_size);
        let metaspace_mb = convert_to_megabytes(self.metaspace);
        let overhead = format_integer(self.compute_total_mb() - flink_mb - metaspace_mb);
        format!(
            "{} Flink memory + {} metaspace + {overhead} overhead",
            format_integer(flink_mb),
            format_integer(metaspace_mb)
        )
    }
}

impl BoundedFraction {
    fn compute_size_from_total(&self, total: ByteCount) -> ByteCount {
        multiply_size(total, self.fraction).clamp(self.minimum, self.maximum)
    }

    /// `remainder` is the total without this component.
    fn compute_size_from_remainder(&self, remainder: ByteCount) -> ByteCount {
        multiply_size(remainder, self.fraction / (1.0 - self.fraction))
            .clamp(self.minimum, self.maximum)
    }
}

/// `MemorySize.multiply`: exact arithmetic on the shortest decimal representation of `factor`,
/// truncated.
fn multiply_size(size: ByteCount, factor: f64) -> ByteCount {
    let decimal = factor.to_string();
    let (integer_digits, fraction) = decimal.split_once('.').unwrap_or((&decimal, ""));
    let digits: ByteCount = [integer_digits, fraction].concat().parse().unwrap_or(0);
    size.saturating_mul(digits) / ByteCount::saturating_pow(10, fraction.len() as u32)
}
