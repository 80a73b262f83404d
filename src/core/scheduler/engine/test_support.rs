//! A scheduler for unit tests, which submit applications directly and bypass admission.

use super::{
    ApplicationIndex, ApplicationSubmission, CapacityScheduler, PartitionIndex, ResourceRequest,
};
use crate::HadoopVersion;
use crate::config::configuration::Configuration;
use crate::config::keys::qualify_property_name;
use crate::config::xml::{Document, SourceFile};
use crate::model::analysis::Analysis;
use crate::resource::Resource;
use crate::resource::cluster::{Cluster, NodeGroup};

pub(crate) const EQUAL_QUEUES: &str =
    "root.queues = a,b \n root.a.capacity = 50 \n root.b.capacity = 50";

pub(crate) struct TestCluster {
    pub(crate) configuration: Configuration,
    pub(crate) analysis: Analysis,
    pub(crate) scheduler: CapacityScheduler,
}

impl TestCluster {
    /// `properties` has `key = value` lines, without the scheduler's prefix.
    pub(crate) fn new(properties: &str, node_count: u32, node_memory_mb: i64) -> Self {
        let mut xml = String::from("<configuration>");
        for (key, value) in properties.lines().filter_map(|line| line.split_once('=')) {
            let name = qualify_property_name(key.trim());
            let value = value.trim();
            xml += &format!("<property><name>{name}</name><value>{value}</value></property>");
        }
        xml += "</configuration>";
        let source = SourceFile::from_text("capacity-scheduler.xml", &xml);
        let document = Document::parse(source).unwrap();
        let configuration = Configuration::from_scheduler_document(document).unwrap();
        let cluster = Cluster {
            nodes: vec![NodeGroup::new(node_count, node_memory_mb, 100)],
            ..Cluster::default()
        };
        let analysis = Analysis::new(&configuration, &cluster, HadoopVersion::default()).unwrap();
        Self {
            scheduler: CapacityScheduler::new(&configuration, &analysis, &cluster),
            configuration,
            analysis,
        }
    }

    /// With 1 vcore, which is what the default calculator leaves of any amount.
    pub(crate) fn create_resource(&self, memory_mb: i64) -> Resource {
        let types = &self.analysis.settings.types;
        types.create_resource([memory_mb, 1])
    }

    /// Submits an application that has only an ApplicationMaster, and runs until idle.
    pub(crate) fn submit_am(&mut self, path: &str, user: &str, am_mb: i64) -> ApplicationIndex {
        let index = self.enqueue_application(path, user, Some(am_mb), 0, 1024);
        self.run_until_idle();
        index
    }

    /// Submits an application with an unmanaged ApplicationMaster, and runs until idle.
    pub(crate) fn submit_unmanaged_application(
        &mut self,
        path: &str,
        user: &str,
        container_count: usize,
        container_mb: i64,
    ) -> ApplicationIndex {
        let index = self.enqueue_application(path, user, None, container_count, container_mb);
        self.run_until_idle();
        index
    }

    /// Sends no heartbeat. `am_mb` is `None` for an unmanaged ApplicationMaster.
    pub(crate) fn enqueue_application(
        &mut self,
        path: &str,
        user: &str,
        am_mb: Option<i64>,
        container_count: usize,
        container_mb: i64,
    ) -> ApplicationIndex {
        let id = self.analysis.tree().find_queue_by_path(path).unwrap();
        let queue_index = self
            .scheduler
            .register_queue(&self.configuration, &self.analysis, id);
        let create_request = |memory_mb, count| {
            let size = self.create_resource(memory_mb);
            ResourceRequest::new(size, Some(PartitionIndex::DEFAULT), count)
        };
        let submission = ApplicationSubmission {
            queue_index,
            user,
            user_max_parallel_apps: i32::MAX,
            priority: 0,
            am_request: match am_mb {
                Some(memory_mb) => create_request(memory_mb, 1),
                None => create_request(1024, 0),
            },
            group_requests: vec![create_request(container_mb, container_count)],
        };
        self.scheduler
            .submit_application(&self.analysis, submission)
    }

    fn run_until_idle(&mut self) {
        assert!(self.scheduler.run_until_idle(&mut 1_000_000));
    }
}
