//! The values of yarn-default.xml and core-default.xml that a scheduler property can refer to with
//! `${name}`.
//!
//! They are the same in every supported Hadoop version. Any other default is an unknown input that
//! the user can supply.

const DEFAULTS: &str = "\
hadoop.http.staticuser.user=dr.who
yarn.acl.enable=false
yarn.acl.reservation-enable=false
yarn.admin.acl=*
yarn.cluster.max-application-priority=0
yarn.nm.liveness-monitor.expiry-interval-ms=600000
yarn.node-labels.enabled=false
yarn.nodemanager.resource.cpu-vcores=-1
yarn.nodemanager.resource.memory-mb=-1
yarn.nodemanager.resource.pcores-vcores-multiplier=1.0
yarn.nodemanager.resource.percentage-physical-cpu-limit=100
yarn.nodemanager.vmem-pmem-ratio=2.1
yarn.resourcemanager.am.max-attempts=2
yarn.resourcemanager.max-completed-applications=1000
yarn.resourcemanager.nodemanagers.heartbeat-interval-ms=1000
yarn.resourcemanager.recovery.enabled=false
yarn.resourcemanager.reservation-system.enable=false
yarn.resourcemanager.scheduler.client.thread-count=50
yarn.resourcemanager.scheduler.monitor.enable=false
yarn.scheduler.configuration.store.class=file
yarn.scheduler.include-port-in-node-name=false
yarn.scheduler.maximum-allocation-mb=8192
yarn.scheduler.maximum-allocation-vcores=4
yarn.scheduler.minimum-allocation-mb=1024
yarn.scheduler.minimum-allocation-vcores=1
yarn.scheduler.queue-placement-rules=user-group";

pub(crate) fn find_default_value(name: &str) -> Option<&'static str> {
    DEFAULTS
        .lines()
        .find_map(|line| line.strip_prefix(name)?.strip_prefix('='))
}
