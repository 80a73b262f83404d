//! A cluster of 60 queues on three levels, with names of 20 to 30 characters.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Result;
use headroom_e2e::PageDriver;
use serde_json::{Value, json};

use crate::mock_resource_manager::MockResourceManager;
use crate::support::MIN_MEMORY;

pub const QUEUE_COUNT: usize = 60;
pub const PERCENT_QUEUE: &str =
    "root.customer_facing_products.customer_analytics_platform.customer_analytics_streaming";
/// Has an absolute capacity unless the cluster is in legacy queue mode.
pub const ABSOLUTE_QUEUE: &str =
    "root.finance_and_compliance.regulatory_reports_platform.regulatory_reports_interactive";

const PREFIX: &str = "yarn.scheduler.capacity.";
/// Top-level queues, each with its capacity and its teams.
const DIVISIONS: [(&str, &str, [&str; 3]); 4] = [
    (
        "customer_facing_products",
        "37.5",
        ["customer_analytics", "recommendations", "search_relevance"],
    ),
    (
        "data_platform_engineering",
        "27.25",
        ["warehouse_ingest", "clickstream_2026", "metadata_catalog"],
    ),
    (
        "finance_and_compliance",
        "22.75",
        ["regulatory_reports", "fraud_detection", "revenue_forecast"],
    ),
    (
        "machine_learning_research",
        "12.5",
        ["language_models", "computer_vision", "demand_modeling"],
    ),
];
const WORKLOADS: [&str; 4] = ["streaming", "interactive", "nightly_etl", "backfill"];
/// The node count, label, memory in MB, vcores and GPUs of each node group.
const NODE_GROUPS: [(usize, &str, i64, i64, i64); 4] = [
    (180, "", 393_216, 96, 0),
    (24, "", 262_144, 64, 4),
    (16, "gpu_training", 786_432, 96, 8),
    (12, "high_memory", 1_572_864, 64, 0),
];
const SITE_PROPERTIES: [(&str, &str); 7] = [
    ("yarn.acl.enable", "true"),
    ("yarn.admin.acl", "yarn hadoop_administrators"),
    ("yarn.node-labels.enabled", "true"),
    ("yarn.resource-types", "yarn.io/gpu"),
    ("yarn.resourcemanager.scheduler.monitor.enable", "true"),
    ("yarn.scheduler.maximum-allocation-mb", "262144"),
    ("yarn.scheduler.maximum-allocation-vcores", "64"),
];

pub struct LargeClusterFixture {
    /// Values by name, without the scheduler's prefix.
    properties: BTreeMap<String, String>,
}

impl LargeClusterFixture {
    /// Legacy queue mode rejects absolute capacities below percentages, so it gets none.
    pub fn new(is_legacy_mode: bool) -> Self {
        let mut cluster = Self {
            properties: BTreeMap::new(),
        };
        for (name, value) in [
            (
                "legacy-queue-mode.enabled",
                is_legacy_mode.to_string().as_str(),
            ),
            (
                "resource-calculator",
                "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
            ),
            (
                "queue-mappings",
                &format!(
                    "u:svc_streaming:{PERCENT_QUEUE},\
                     g:finance_analysts:regulatory_reports_interactive,\
                     u:%user:warehouse_ingest_backfill"
                ),
            ),
            ("root.acl_submit_applications", " "),
            ("root.acl_administer_queue", " "),
        ] {
            cluster.properties.insert(name.into(), value.into());
        }
        for (division_index, (division, capacity, teams)) in DIVISIONS.into_iter().enumerate() {
            let division_path = cluster.add_queue("root", division, capacity);
            cluster.set_property(
                &division_path,
                "acl_submit_applications",
                &format!("svc_streaming,svc_scheduler finance_analysts,{division}"),
            );
            cluster.set_property(&division_path, "maximum-allocation-mb", "131072");
            let has_labels = division_index == 3;
            let labels = if has_labels {
                "gpu_training,high_memory"
            } else {
                " "
            };
            cluster.set_property(&division_path, "accessible-node-labels", labels);
            let has_absolute_capacities = division_index == 2 && !is_legacy_mode;
            for (team_index, team) in teams.into_iter().enumerate() {
                let capacity = match division_index {
                    1 => "12.5w",
                    _ if has_absolute_capacities => "[memory=4194304,vcores=1024,yarn.io/gpu=6]",
                    _ => ["45.25", "33.5", "21.25"][team_index],
                };
                let team_path =
                    cluster.add_queue(&division_path, &format!("{team}_platform"), capacity);
                let percentages: &[&str] = if team_index == 2 {
                    &["33.34", "33.33", "33.33"]
                } else {
                    &["42.86", "28.57", "16.07", "12.5"]
                };
                for (workload, percentage) in WORKLOADS.into_iter().zip(percentages) {
                    let (capacity, maximum) = match division_index {
                        1 => ("2.5w", "100"),
                        _ if has_absolute_capacities => (
                            "[memory=1048576,vcores=256,yarn.io/gpu=1]",
                            "[memory=2097152,vcores=512,yarn.io/gpu=4]",
                        ),
                        _ => (*percentage, "87.5"),
                    };
                    let path =
                        cluster.add_queue(&team_path, &format!("{team}_{workload}"), capacity);
                    cluster.set_property(&path, "maximum-capacity", maximum);
                    if team_index == 1 && workload == "backfill" {
                        cluster.set_property(&path, "state", "STOPPED");
                    }
                    if has_labels {
                        cluster.set_label_capacities(&path, capacity);
                    }
                }
                if has_labels {
                    cluster.set_label_capacities(&team_path, capacity);
                }
            }
            if has_labels {
                cluster.set_label_capacities(&division_path, "100");
            }
        }
        cluster.set_label_capacities("root", "100");
        cluster
    }

    pub async fn open_page(&self) -> Result<PageDriver> {
        let directory = tempfile::tempdir()?;
        let mut paths = Vec::new();
        for (name, content) in [
            (
                "capacity-scheduler.xml",
                format_xml(
                    PREFIX,
                    self.properties
                        .iter()
                        .map(|(name, value)| (name.as_str(), value.as_str())),
                ),
            ),
            ("yarn-site.xml", format_xml("", SITE_PROPERTIES)),
            ("cluster.json", build_cluster_file().to_string()),
            ("jobs.json", build_jobs_file().to_string()),
        ] {
            let path = directory.path().join(name);
            fs::write(&path, content)?;
            paths.push(path);
        }
        let page = PageDriver::open_app().await?;
        page.open_files(&paths).await?;
        page.expect_resource_value("root", MIN_MEMORY, 77_070_336)
            .await?;
        Ok(page)
    }

    /// The ResourceManager differs from the files in one property.
    pub fn start_resource_manager(&self) -> Result<MockResourceManager> {
        let mut properties = self.properties.clone();
        properties.insert(
            format!("{PERCENT_QUEUE}.maximum-applications"),
            "12500".into(),
        );
        let scheduler_properties: Value = properties
            .iter()
            .map(|(name, value)| json!({ "name": format!("{PREFIX}{name}"), "value": value }))
            .collect();
        let site_properties: Value = SITE_PROPERTIES
            .iter()
            .map(|(name, value)| json!({ "key": name, "value": value }))
            .collect();
        let mut nodes = Vec::new();
        for (count, label, memory, vcores, gpu_count) in NODE_GROUPS {
            let labels = Vec::from_iter((!label.is_empty()).then_some(label));
            let resource = serialize_resource(memory, vcores, gpu_count);
            let node =
                json!({ "state": "RUNNING", "nodeLabels": labels, "totalResource": resource });
            nodes.extend(vec![node; count]);
        }
        let labels = ["gpu_training", "high_memory"]
            .map(|name| json!({ "name": name, "exclusivity": true }));
        MockResourceManager::serve_responses([
            (
                "info",
                json!({ "clusterInfo": { "resourceManagerVersion": "3.5.0" } }),
            ),
            (
                "scheduler",
                json!({ "scheduler": { "schedulerInfo": self.serialize_queue("root") } }),
            ),
            (
                "scheduler-conf",
                json!({ "property": scheduler_properties }),
            ),
            ("conf", json!({ "properties": site_properties })),
            ("nodes", json!({ "nodes": { "node": nodes } })),
            ("get-node-labels", json!({ "nodeLabelInfo": labels })),
        ])
    }

    fn add_queue(&mut self, parent: &str, name: &str, capacity: &str) -> String {
        assert!(
            (20..=30).contains(&name.len()),
            "{name} must have 20 to 30 characters"
        );
        self.properties
            .entry(format!("{parent}.queues"))
            .and_modify(|names| *names = format!("{names},{name}"))
            .or_insert_with(|| name.into());
        let path = format!("{parent}.{name}");
        self.set_property(&path, "capacity", capacity);
        path
    }

    fn set_property(&mut self, path: &str, key: &str, value: &str) {
        self.properties
            .insert(format!("{path}.{key}"), value.into());
    }

    fn set_label_capacities(&mut self, path: &str, capacity: &str) {
        for label in ["gpu_training", "high_memory"] {
            self.set_property(
                path,
                &format!("accessible-node-labels.{label}.capacity"),
                capacity,
            );
        }
    }

    fn serialize_queue(&self, path: &str) -> Value {
        let child_names = self.properties.get(&format!("{path}.queues"));
        let children: Value = child_names
            .into_iter()
            .flat_map(|names| names.split(','))
            .map(|name| self.serialize_queue(&format!("{path}.{name}")))
            .collect();
        let depth = path.matches('.').count();
        let used = serialize_resource(49_999_872 >> (2 * depth), 12_288 >> (2 * depth), 1);
        json!({
            "type": if path == "root" { "capacityScheduler" } else { "" },
            "queueName": path.rsplit('.').next(),
            "capacity": 100.0,
            "maxCapacity": 100.0,
            "resources": { "resourceUsagesByPartition": [{ "partitionName": "", "used": used }] },
            "queues": { "queue": children },
        })
    }
}

fn serialize_resource(memory: i64, vcores: i64, gpu_count: i64) -> Value {
    let gpus = json!({ "name": "yarn.io/gpu", "units": "", "value": gpu_count });
    json!({
        "memory": memory,
        "vCores": vcores,
        "resourceInformations": { "resourceInformation": [gpus] },
    })
}

fn format_xml<'a>(
    prefix: &str,
    properties: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> String {
    let elements: Vec<_> = properties
        .into_iter()
        .map(|(name, value)| {
            format!("<property><name>{prefix}{name}</name><value>{value}</value></property>")
        })
        .collect();
    format!("<configuration>\n{}\n</configuration>", elements.join("\n"))
}

fn build_cluster_file() -> Value {
    let nodes = NODE_GROUPS.map(|(count, label, memory, vcores, gpu_count)| {
        json!({
            "name": format!("workers with {} GB", memory / 1024),
            "count": count,
            "label": label,
            "resources": { "memory-mb": memory, "vcores": vcores, "yarn.io/gpu": gpu_count },
        })
    });
    let labels =
        ["gpu_training", "high_memory"].map(|name| json!({ "name": name, "exclusive": true }));
    json!({ "labels": labels, "nodes": nodes })
}

fn build_jobs_file() -> Value {
    let build_spark_job = |name: &str, queue: &str, executor_count: &str| {
        json!({
            "name": name,
            "user": "svc_scheduler",
            "groups": ["finance_analysts", "data_platform_engineering"],
            "queue": queue,
            "spark": {
                "spark.submit.deployMode": "cluster",
                "spark.executor.instances": executor_count,
                "spark.executor.memory": "29g",
                "spark.executor.cores": "4",
            },
        })
    };
    json!({
        "jobs": [
            build_spark_job("customer-churn-features-hourly", PERCENT_QUEUE, "1200"),
            build_spark_job("quarterly-capital-report", "regulatory_reports_interactive", "24"),
            build_spark_job("clickstream-sessionization", "clickstream_2026_nightly_etl", "150"),
            {
                "name": "order-events-enrichment",
                "user": "svc_streaming",
                "flink": { "parallelism.default": "120", "taskmanager.memory.process.size": "32g" },
            },
        ],
        "tests": [
            { "user": "svc_scheduler", "queue": PERCENT_QUEUE },
            { "user": "report_author", "groups": ["finance_analysts"] },
            { "user": "contractor", "queue": "language_models_interactive" },
        ],
    })
}
