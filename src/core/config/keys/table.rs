//! The table of keys, in the order that the inspector lists them.
//!
//! A row has the variant, scope, name, value type, default, modifiers and help text. Property and
//! class names are never wrapped, so that a search finds them.

use super::KeyInfo;
use super::KeyScope::{AutoCreated, Global, Leaf, Parent, Plan, Queue, Site};
use super::KeyValueType::{Acl, Boolean, Capacity, Choice, Float, Int, Long, StrictInt, Text};

macro_rules! define_keys {
    ($(
        $key:ident: $scope:ident $name:literal $value_type:expr,
        $default:literal $(.$modifier:ident($($global:ident)?))*,
        $help:literal;
    )*) => {
        /// A key that Hadoop reads.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Key { $(#[doc = $help] $key),* }

        impl Key {
            pub const ALL: &[Self] = &[$(Self::$key),*];

            pub fn info(self) -> &'static KeyInfo {
                static TABLE: &[KeyInfo] = &[$(
                    KeyInfo::new($scope, $name, $value_type, $default, $help)
                        $(.$modifier($(Key::$global)?))*
                ),*];
                &TABLE[self as usize]
            }
        }
    };
}

const CALCULATOR_CLASSES: &[&str] = &[
    crate::resource::ResourceCalculator::Default.class_name(),
    crate::resource::ResourceCalculator::Dominant.class_name(),
];

define_keys! {
    Queues: Queue "queues" Text, "",
        "Lists the child queues, separated by commas.";
    Capacity: Queue "capacity" Capacity, "0",
        "Sets the guaranteed resources: a percentage of the parent, a weight such as 2w, or a \
         vector in brackets.";
    MaximumCapacity: Queue "maximum-capacity" Capacity, "100",
        "Limits the resources that the queue can use: a percentage of the parent's maximum, or a \
         vector.";
    State: Queue "state" Choice(&["RUNNING", "STOPPED"]), "RUNNING".with_parent_fallback(),
        "A stopped queue rejects new applications and lets existing ones finish.";
    UserLimitFactor: Leaf "user-limit-factor" Float, "1"
        .with_global_fallback(GlobalUserLimitFactor),
        "Limits one user to this multiple of the queue's guaranteed resources. From Hadoop 3.4, \
         -1 means no limit.";
    MinimumUserLimitPercent: Leaf "minimum-user-limit-percent" Float, "100"
        .with_global_fallback(GlobalMinimumUserLimitPercent),
        "The user limit never falls below this percentage of the queue, however many users are \
         active.";
    MaximumAmResourcePercent: Queue "maximum-am-resource-percent" Float, "0.1"
        .with_global_fallback(GlobalMaximumAmResourcePercent),
        "Sets the AM limit: the fraction of the queue, from 0 to 1, that ApplicationMasters can \
         use.";
    MaximumApplications: Leaf "maximum-applications" Int, "-1",
        "Limits running and pending applications; more are rejected. At -1 the limit is derived \
         from the capacity.";
    DisablePreemption: Queue "disable_preemption" Boolean, "false".with_parent_fallback(),
        "Protects the queue's containers from preemption for other queues.";
    DisableIntraQueuePreemption: Queue "intra-queue-preemption.disable_preemption" Boolean, "false"
        .with_parent_fallback(),
        "Protects containers from preemption for other applications in the same queue.";
    MaxParallelApps: Queue "max-parallel-apps" StrictInt, "2147483647"
        .with_global_fallback(GlobalMaxParallelApps),
        "Limits running applications. More are accepted and wait.";
    Priority: Queue "priority" Int, "0",
        "A higher priority is served first if the parent's ordering policy is \
         priority-utilization.";
    LeafOrderingPolicy: Leaf "ordering-policy"
        Choice(&["fifo", "fair", "fifo-with-partitions", "fifo-for-pending-apps"]), "fifo",
        "Selects the application that gets the next container.";
    ParentOrderingPolicy: Parent "ordering-policy" Choice(&["utilization", "priority-utilization"]),
        "utilization".with_parent_fallback(),
        "Selects the child queue that gets the next container.";
    SizeBasedWeight: Leaf "ordering-policy.fair.enable-size-based-weight" Boolean, "false",
        "With the fair ordering policy, applications with a larger demand get more resources.";
    ExclusiveEnforcedPartitions: Leaf "ordering-policy.exclusive-enforced-partitions" Text, "",
        "Lists the partitions that fifo-with-partitions orders separately.";
    MaximumAllocationMb: Queue "maximum-allocation-mb" Int, "".with_parent_fallback(),
        "Limits the memory of one container, in MB.";
    MaximumAllocationVcores: Queue "maximum-allocation-vcores" Int, "".with_parent_fallback(),
        "Limits the vcores of one container.";
    MaximumAllocation: Queue "maximum-allocation" Text, "".with_parent_fallback(),
        "Limits one container, as in memory-mb=8192,vcores=4. An omitted resource type is limited \
         to 0.";
    MaximumApplicationLifetime: Queue "maximum-application-lifetime" Long, "-1"
        .with_parent_fallback(),
        "An application is killed this many seconds after submission. -1 means no limit.";
    DefaultApplicationLifetime: Queue "default-application-lifetime" Long, "-1"
        .with_parent_fallback(),
        "Sets the lifetime, in seconds, of an application that requests none.";
    DefaultApplicationPriority: Leaf "default-application-priority" Int, "0",
        "Sets the priority of an application that requests none.";
    UserWeight: Queue "user-settings.<user>.weight" Float, "1".with_parent_fallback(),
        "Multiplies the user limit of one user.";
    AccessibleNodeLabels: Queue "accessible-node-labels" Text, "*".with_parent_fallback(),
        "Lists the node labels that the queue can use. * means all, and one space means none.";
    DefaultNodeLabelExpression: Queue "default-node-label-expression" Text, ""
        .with_parent_fallback(),
        "Sets the node label of a request that has none.";
    AclSubmitApplications: Queue "acl_submit_applications" Acl, " ",
        "Lists who can submit applications: users, a space, then groups. The ACLs of ancestors \
         also grant access.";
    AclAdministerQueue: Queue "acl_administer_queue" Acl, " ",
        "Lists who can kill and move any application in the queue. They can also submit.";
    AclApplicationMaxPriority: Leaf "acl_application_max_priority" Text, "*",
        "Lists who can use which priority, as in [user=ana max_priority=5 default_priority=1].";
    MultiNodeSortingPolicy: Queue "multi-node-sorting.policy" Text, ""
        .with_global_fallback(GlobalMultiNodeSortingPolicy),
        "Names the policy that sorts nodes for this queue.";
    AllowZeroCapacitySum: Parent "allow-zero-capacity-sum" Boolean, "false".with_min_version_3_4(),
        "Allows the children's percentages to add up to 0, or to 100 under a parent with a \
         capacity of 0.";
    AutoQueueCreationV2: Queue "auto-queue-creation-v2.enabled" Boolean, "false"
        .with_min_version_3_4(),
        "Enables flexible auto-creation: queues are created beside any static children when \
         applications are placed in them.";
    AutoQueueCreationV2MaxQueues: Parent "auto-queue-creation-v2.max-queues" Int, "1000"
        .with_min_version_3_4().with_lazy_read(),
        "Auto-creation stops when the queue has this many children.";
    MaximumQueueDepth: Parent "auto-queue-creation-v2.maximum-queue-depth" Int, "2"
        .with_min_version_3_4().with_global_fallback(GlobalMaximumQueueDepth),
        "Limits the levels of auto-created queues below this queue.";
    QueueAutoRemoval: AutoCreated "auto-queue-creation-v2.queue-auto-removal.enable" Boolean, "true"
        .with_min_version_3_4(),
        "Removes an auto-created queue after it has been idle for the expiration time.";
    AutoCreateChildQueue: Queue "auto-create-child-queue.enabled" Boolean, "false",
        "Enables legacy auto-creation: leaf queues are created from leaf-queue-template when \
         applications are placed in them.";
    AutoCreateMaxQueues: Parent "auto-create-child-queue.max-queues" Int, "1000".with_lazy_read(),
        "Limits the number of auto-created leaf queues.";
    FailOnExceedingParentCapacity: Parent
        "auto-create-child-queue.fail-on-exceeding-parent-capacity" Boolean, "false",
        "Rejects an application whose new leaf queue would exceed the parent's capacity. \
         Otherwise the leaf gets a capacity of 0.";
    AutoCreateManagementPolicy: Parent "auto-create-child-queue.management-policy" Text,
        "org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.queuemanagement.GuaranteedOrZeroCapacityOverTimePolicy",
        "Names the class that assigns capacity to auto-created leaf queues.";
    Reservable: Queue "reservable" Boolean, "false",
        "Makes a leaf queue a plan, in which resources can be reserved in advance.";
    ReservationWindow: Plan "reservation-window" Long, "86400000".with_lazy_read(),
        "Sets the window, in milliseconds, over which average-capacity is measured.";
    ReservationEnforcementWindow: Plan "reservation-enforcement-window" Long, "3600000"
        .with_lazy_read(),
        "The plan is checked against the cluster this many milliseconds ahead.";
    AverageCapacity: Plan "average-capacity" Float, "100".with_lazy_read(),
        "Limits the percentage of the plan that one user can reserve on average.";
    InstantaneousMaxCapacity: Plan "instantaneous-max-capacity" Float, "100".with_lazy_read(),
        "Limits the percentage of the plan that one user can reserve at any time.";
    ReservationMoveOnExpiry: Plan "reservation-move-on-expiry" Boolean, "true",
        "Moves applications to the plan's default queue when their reservation expires. Otherwise \
         they are killed.";
    ShowReservationsAsQueues: Plan "show-reservations-as-queues" Boolean, "false",
        "Shows each reservation as a queue in the ResourceManager's web UI.";
    ReservationPolicy: Plan "reservation-policy" Text, "",
        "Names the class that admits reservations.";
    ReservationAgent: Plan "reservation-agent" Text, "",
        "Names the class that places reservations in the plan.";
    ReservationPlanner: Plan "reservation-planner" Text, "",
        "Names the class that replans reservations when the cluster shrinks.";
    AclSubmitReservations: Plan "acl_submit_reservations" Acl, "*",
        "Lists who can submit reservations.";
    AclListReservations: Plan "acl_list_reservations" Acl, "*",
        "Lists who can see other users' reservations.";
    AclAdministerReservations: Plan "acl_administer_reservations" Acl, "*",
        "Lists who can change other users' reservations.";

    ResourceCalculator: Global "resource-calculator" Choice(CALCULATOR_CLASSES),
        "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator",
        "DefaultResourceCalculator enforces only memory. DominantResourceCalculator enforces \
         every resource type.";
    LegacyQueueMode: Global "legacy-queue-mode.enabled" Boolean, "true".with_min_version_3_4(),
        "In legacy queue mode, siblings must use one capacity mode, and percentages must add up \
         to 100.";
    GlobalMaximumApplications: Global "maximum-applications" Int, "10000",
        "Limits running and pending applications in the cluster. Queues share the limit by \
         absolute capacity.";
    GlobalQueueMaxApplication: Global "global-queue-max-application" Int, "-1",
        "Sets one application limit for every leaf queue, instead of a share of the cluster's \
         limit.";
    GlobalMaximumAmResourcePercent: Global "maximum-am-resource-percent" Float, "0.1",
        "Sets the default AM limit: the fraction of each queue, from 0 to 1, that \
         ApplicationMasters can use.";
    GlobalUserLimitFactor: Global "user-limit-factor" Float, "1".with_min_version_3_4(),
        "Sets the default user-limit-factor of leaf queues.";
    GlobalMinimumUserLimitPercent: Global "minimum-user-limit-percent" Float, "100"
        .with_min_version_3_4(),
        "Sets the default minimum-user-limit-percent of leaf queues.";
    GlobalMaxParallelApps: Global "max-parallel-apps" Int, "2147483647",
        "Sets the default limit on running applications in each queue.";
    UserMaxParallelApps: Global "user.max-parallel-apps" Int, "2147483647".with_lazy_read(),
        "Limits the running applications of each user.";
    QueueMappings: Global "queue-mappings" Text, "",
        "Maps users and groups to queues, as in u:ana:etl,g:analysts:adhoc. The first match \
         applies.";
    QueueMappingsOverride: Global "queue-mappings-override.enable" Boolean, "false",
        "Lets a mapping override the queue that an application requests.";
    MappingRuleFormat: Global "mapping-rule-format" Choice(&["legacy", "json"]), "legacy"
        .with_min_version_3_4(),
        "Selects queue-mappings (legacy) or JSON placement rules.";
    MappingRuleJson: Global "mapping-rule-json" Text, "".with_min_version_3_4(),
        "Contains the placement rules as JSON.";
    MappingRuleJsonFile: Global "mapping-rule-json-file" Text, "".with_min_version_3_4(),
        "Names a file on the ResourceManager that contains the JSON placement rules.";
    WorkflowPriorityMappings: Global "workflow-priority-mappings" Text, "",
        "Maps workflow tags to priorities, as in nightly:root.etl:5.";
    WorkflowPriorityMappingsOverride: Global "workflow-priority-mappings-override.enable" Boolean,
        "false",
        "Lets a workflow mapping override the priority that an application requests.";
    GlobalMaximumQueueDepth: Global "auto-queue-creation-v2.maximum-queue-depth" Int, "2"
        .with_min_version_3_4(),
        "Limits the levels of auto-created queues below a static queue.";
    QueueExpirationTime: Global "auto-queue-creation-v2.queue-expiration-time" Long, "300"
        .with_min_version_3_4().with_lazy_read(),
        "An auto-created queue is removed after it has been idle for this many seconds.";
    NodeLocalityDelay: Global "node-locality-delay" Int, "40",
        "An application skips this many scheduling opportunities while it waits for a node-local \
         container.";
    RackLocalityAdditionalDelay: Global "rack-locality-additional-delay" Int, "-1",
        "An application skips this many more opportunities while it waits for a rack-local \
         container. At -1 the delay depends on the cluster size.";
    RackLocalityFullReset: Global "rack-locality-full-reset" Boolean, "true",
        "Resets the count of missed scheduling opportunities after a rack-local allocation.";
    ReservationsContinueLookAllNodes: Global "reservations-continue-look-all-nodes" Boolean, "true",
        "Lets an application unreserve a node when another node has enough available resources.";
    SkipAllocateOnReservedNodes: Global "skip-allocate-on-nodes-with-reserved-containers" Boolean,
        "false".with_min_version_3_4(),
        "Skips nodes that have a reserved container when allocating.";
    MultipleAssignments: Global "per-node-heartbeat.multiple-assignments-enabled" Boolean, "true",
        "Allows several container allocations in one node heartbeat.";
    MaximumContainerAssignments: Global "per-node-heartbeat.maximum-container-assignments" Int,
        "100",
        "Limits the containers allocated in one node heartbeat. -1 means no limit.";
    MaximumOffSwitchAssignments: Global "per-node-heartbeat.maximum-offswitch-assignments" Int, "1",
        "Limits the off-switch containers allocated in one node heartbeat.";
    ScheduleAsynchronously: Global "schedule-asynchronously.enable" Boolean, "true",
        "Allocates containers without waiting for node heartbeats. It is disabled by default \
         before Hadoop 3.5.";
    AsyncMaximumThreads: Global "schedule-asynchronously.maximum-threads" Int, "1".with_lazy_read(),
        "Sets the number of asynchronous scheduling threads.";
    AsyncMaximumPendingBacklogs: Global "schedule-asynchronously.maximum-pending-backlogs" Int,
        "100".with_lazy_read(),
        "Limits the allocation proposals that wait to be committed.";
    AsyncSchedulingInterval: Global "schedule-asynchronously.scheduling-interval-ms" Long, "5"
        .with_lazy_read(),
        "Sets the interval between asynchronous scheduling rounds, in milliseconds.";
    MultiNodePlacement: Global "multi-node-placement-enabled" Boolean, "false",
        "Considers all nodes for an allocation, not only the node that sent the heartbeat.";
    GlobalMultiNodeSortingPolicy: Global "multi-node-sorting.policy" Text, "",
        "Names the default policy that sorts nodes.";
    MultiNodeSortingPolicyNames: Global "multi-node-sorting.policy.names" Text, "",
        "Lists the node sorting policies to load. Each needs a .class key under its name.";
    LazyPreemption: Global "lazy-preemption-enabled" Boolean, "false",
        "Kills a container marked for preemption only when its resources are about to be \
         allocated.";
    UnderutilizedPreemption: Global
        "ordering-policy.priority-utilization.underutilized-preemption.enabled" Boolean, "false",
        "Lets a queue with a higher priority preempt a queue that is below its guaranteed \
         resources.";
    ReservedContainerDelay: Global
        "ordering-policy.priority-utilization.underutilized-preemption.reserved-container-delay-ms"
        Long, "60000".with_lazy_read(),
        "A reserved container waits this many milliseconds before it triggers priority \
         preemption.";
    AllowMoveReservation: Global
        "ordering-policy.priority-utilization.underutilized-preemption.allow-move-reservation"
        Boolean, "false",
        "Lets priority preemption move a reserved container to a better node.";
    UserMetrics: Global "user-metrics.enable" Boolean, "false",
        "Collects metrics for each user as well as for each queue.";
    ApplicationFailFast: Global "application.fail-fast" Boolean, "false",
        "Stops the ResourceManager if the queue of a recovered application no longer exists.";
    AutoRefreshInterval: Global "queue.auto.refresh.monitoring-interval" Long, "5000"
        .with_min_version_3_4().with_lazy_read(),
        "Automatic refresh checks the scheduler file at this interval, in milliseconds.";

    MinimumAllocationMb: Site "yarn.scheduler.minimum-allocation-mb" Int, "1024",
        "Sets the minimum memory of a container, in MB. Requests are rounded up to a multiple of \
         it.";
    ClusterMaximumAllocationMb: Site "yarn.scheduler.maximum-allocation-mb" Int, "8192",
        "Sets the maximum memory of a container, in MB.";
    MinimumAllocationVcores: Site "yarn.scheduler.minimum-allocation-vcores" Int, "1",
        "Sets the minimum vcores of a container.";
    ClusterMaximumAllocationVcores: Site "yarn.scheduler.maximum-allocation-vcores" Int, "4",
        "Sets the maximum vcores of a container.";
    ResourceTypes: Site "yarn.resource-types" Text, "",
        "Lists the resource types other than memory and vcores.";
    MaxApplicationPriority: Site "yarn.cluster.max-application-priority" Int, "0",
        "Sets the highest priority that an application can have.";
    QueuePlacementRules: Site "yarn.scheduler.queue-placement-rules" Text, "user-group",
        "Selects the mappings that apply: user-group, app-name or both.";
    AppNameMappings: Site "yarn.scheduler.queue-placement-rules.app-name" Text, "",
        "Maps application names to queues, as in nightly:etl.";
    AclsEnabled: Site "yarn.acl.enable" Boolean, "false",
        "ACLs are checked only if this is true.";
    AdminAcl: Site "yarn.admin.acl" Acl, "*",
        "Lists the administrators of the cluster.";
    SchedulerMonitorEnabled: Site "yarn.resourcemanager.scheduler.monitor.enable" Boolean, "false",
        "Enables the scheduler monitor, which preempts queues above their guaranteed resources \
         when other queues need them.";
    MonitorPolicies: Site "yarn.resourcemanager.scheduler.monitor.policies" Text,
        "org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy",
        "Lists the policies that the scheduler monitor runs. Only the default policy preempts.";
    PreemptionObserveOnly: Site "yarn.resourcemanager.monitor.capacity.preemption.observe_only"
        Boolean, "false",
        "Computes which containers to preempt, but preempts none.";
    MaxIgnoredOverCapacity: Site
        "yarn.resourcemanager.monitor.capacity.preemption.max_ignored_over_capacity" Float, "0.1",
        "A queue can exceed its guaranteed resources by this fraction before it is preempted.";
    IntraQueuePreemption: Site
        "yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled" Boolean,
        "false",
        "Enables preemption between the users and applications of one queue.";
    PreemptionToBalanceQueue: Site
        "yarn.resourcemanager.monitor.capacity.preemption.preemption-to-balance-queue-after-satisfied.enabled"
        Boolean, "false",
        "Also preempts to balance the resources that queues use above their guaranteed resources.";
    BalanceOnReservedContainers: Site
        "yarn.resourcemanager.monitor.capacity.preemption.additional_res_balance_based_on_reserved_containers"
        Boolean, "false",
        "Counts reserved containers as pending demand when preemption balances queues.";
}
