//! The Spark keys that determine a job's requests, or whether Spark makes them.
//!
//! Knows nothing of their values.

pub(crate) const DEPLOY_MODE: &str = "spark.submit.deployMode";
pub(crate) const UNMANAGED_AM: &str = "spark.yarn.unmanagedAM.enabled";
pub(crate) const IS_PYTHON: &str = "spark.yarn.isPython";

pub(crate) const AM_MEMORY: &str = "spark.yarn.am.memory";
pub(crate) const AM_OVERHEAD: &str = "spark.yarn.am.memoryOverhead";
pub(crate) const AM_CORES: &str = "spark.yarn.am.cores";
pub(crate) const AM_LABEL: &str = "spark.yarn.am.nodeLabelExpression";
pub(crate) const DRIVER_MEMORY: &str = "spark.driver.memory";
pub(crate) const DRIVER_OVERHEAD: &str = "spark.driver.memoryOverhead";
pub(crate) const DRIVER_CORES: &str = "spark.driver.cores";

pub(crate) const INSTANCES: &str = "spark.executor.instances";
pub(crate) const EXECUTOR_MEMORY: &str = "spark.executor.memory";
pub(crate) const EXECUTOR_OVERHEAD: &str = "spark.executor.memoryOverhead";
pub(crate) const EXECUTOR_CORES: &str = "spark.executor.cores";
pub(crate) const EXECUTOR_LABEL: &str = "spark.yarn.executor.nodeLabelExpression";
pub(crate) const PYSPARK_MEMORY: &str = "spark.executor.pyspark.memory";
pub(crate) const OFF_HEAP: &str = "spark.memory.offHeap.enabled";
pub(crate) const OFF_HEAP_SIZE: &str = "spark.memory.offHeap.size";
pub(crate) const TASK_CPUS: &str = "spark.task.cpus";
pub(crate) const GPU_TYPE: &str = "spark.yarn.resourceGpuDeviceName";
pub(crate) const FPGA_TYPE: &str = "spark.yarn.resourceFpgaDeviceName";

pub(crate) const DYNAMIC_ALLOCATION: &str = "spark.dynamicAllocation.enabled";
pub(crate) const MIN_EXECUTORS: &str = "spark.dynamicAllocation.minExecutors";
pub(crate) const INITIAL_EXECUTORS: &str = "spark.dynamicAllocation.initialExecutors";
pub(crate) const MAX_EXECUTORS: &str = "spark.dynamicAllocation.maxExecutors";
pub(crate) const ALLOCATION_RATIO: &str = "spark.dynamicAllocation.executorAllocationRatio";
pub(crate) const SHUFFLE_TRACKING: &str = "spark.dynamicAllocation.shuffleTracking.enabled";
pub(crate) const SHUFFLE_SERVICE: &str = "spark.shuffle.service.enabled";
pub(crate) const DECOMMISSION: &str = "spark.decommission.enabled";
pub(crate) const SHUFFLE_DECOMMISSION: &str = "spark.storage.decommission.shuffleBlocks.enabled";
pub(crate) const SHUFFLE_PLUGIN: &str = "spark.shuffle.sort.io.plugin.class";
pub(crate) const BACKLOG_TIMEOUTS: [&str; 2] = [
    "spark.dynamicAllocation.schedulerBacklogTimeout",
    "spark.dynamicAllocation.sustainedSchedulerBacklogTimeout",
];
pub(crate) const IDLE_TIMEOUTS: [&str; 2] = [
    "spark.dynamicAllocation.executorIdleTimeout",
    "spark.dynamicAllocation.cachedExecutorIdleTimeout",
];

pub(crate) const MEMORY_FRACTION: &str = "spark.memory.fraction";
pub(crate) const STORAGE_FRACTION: &str = "spark.memory.storageFraction";
pub(crate) const NETWORK_TIMEOUT: &str = "spark.network.timeout";
pub(crate) const TIMEOUT_INTERVAL: &str = "spark.network.timeoutInterval";
pub(crate) const HEARTBEAT_INTERVAL: &str = "spark.executor.heartbeatInterval";
pub(crate) const HEARTBEAT_TIMEOUT: &str = "spark.storage.blockManagerHeartbeatTimeoutMs";

pub(crate) const AM_JAVA_OPTIONS: &str = "spark.yarn.am.extraJavaOptions";
pub(crate) const DRIVER_JAVA_OPTIONS: [&str; 2] = [
    "spark.driver.extraJavaOptions",
    "spark.driver.defaultJavaOptions",
];
pub(crate) const EXECUTOR_JAVA_OPTIONS: [&str; 2] = [
    "spark.executor.extraJavaOptions",
    "spark.executor.defaultJavaOptions",
];

/// Prefixes of the resources that Spark schedules tasks on. A name and a field follow.
pub(crate) const DRIVER_RESOURCES: &str = "spark.driver.resource.";
pub(crate) const EXECUTOR_RESOURCES: &str = "spark.executor.resource.";
pub(crate) const TASK_RESOURCES: &str = "spark.task.resource.";
/// Prefixes of the resource types that Spark only passes to YARN. A name and `.amount` follow.
pub(crate) const YARN_AM_RESOURCES: &str = "spark.yarn.am.resource.";
pub(crate) const YARN_DRIVER_RESOURCES: &str = "spark.yarn.driver.resource.";
pub(crate) const YARN_EXECUTOR_RESOURCES: &str = "spark.yarn.executor.resource.";

/// Each key with the deprecated key that Spark reads when it is not set.
pub(crate) const DEPRECATED_KEYS: [(&str, &str); 3] = [
    (DRIVER_OVERHEAD, "spark.yarn.driver.memoryOverhead"),
    (EXECUTOR_OVERHEAD, "spark.yarn.executor.memoryOverhead"),
    (OFF_HEAP, "spark.unsafe.offHeap"),
];

/// The modeled keys that are in none of the other lists.
const SINGLE_KEYS: [&str; 40] = [
    DEPLOY_MODE,
    UNMANAGED_AM,
    IS_PYTHON,
    AM_MEMORY,
    AM_OVERHEAD,
    AM_CORES,
    AM_LABEL,
    DRIVER_MEMORY,
    DRIVER_OVERHEAD,
    DRIVER_CORES,
    INSTANCES,
    EXECUTOR_MEMORY,
    EXECUTOR_OVERHEAD,
    EXECUTOR_CORES,
    EXECUTOR_LABEL,
    PYSPARK_MEMORY,
    OFF_HEAP,
    OFF_HEAP_SIZE,
    TASK_CPUS,
    GPU_TYPE,
    FPGA_TYPE,
    DYNAMIC_ALLOCATION,
    MIN_EXECUTORS,
    INITIAL_EXECUTORS,
    MAX_EXECUTORS,
    ALLOCATION_RATIO,
    SHUFFLE_TRACKING,
    SHUFFLE_SERVICE,
    DECOMMISSION,
    SHUFFLE_DECOMMISSION,
    SHUFFLE_PLUGIN,
    MEMORY_FRACTION,
    STORAGE_FRACTION,
    NETWORK_TIMEOUT,
    TIMEOUT_INTERVAL,
    HEARTBEAT_INTERVAL,
    HEARTBEAT_TIMEOUT,
    AM_JAVA_OPTIONS,
    "spark.driver.minMemoryOverhead",
    "spark.executor.minMemoryOverhead",
];
const OVERHEAD_FACTORS: [&str; 2] = [
    "spark.driver.memoryOverheadFactor",
    "spark.executor.memoryOverheadFactor",
];
const RESOURCE_PREFIXES: [&str; 6] = [
    DRIVER_RESOURCES,
    EXECUTOR_RESOURCES,
    TASK_RESOURCES,
    YARN_AM_RESOURCES,
    YARN_DRIVER_RESOURCES,
    YARN_EXECUTOR_RESOURCES,
];

/// Whether the requests or Spark's checks depend on `key`.
pub(crate) fn is_modeled_key(key: &str) -> bool {
    let key_pairs = [
        OVERHEAD_FACTORS,
        BACKLOG_TIMEOUTS,
        IDLE_TIMEOUTS,
        DRIVER_JAVA_OPTIONS,
        EXECUTOR_JAVA_OPTIONS,
    ];
    SINGLE_KEYS.contains(&key)
        || key_pairs.as_flattened().contains(&key)
        || DEPRECATED_KEYS
            .iter()
            .any(|&(_, deprecated)| deprecated == key)
        || RESOURCE_PREFIXES
            .iter()
            .any(|prefix| key.starts_with(prefix))
}
