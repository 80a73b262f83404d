//! Reads a ResourceManager's configuration, nodes and usage. Knows nothing of rollouts.

use super::mismatches::list_mismatches;
use super::usage::ResourceUsage;
use super::{HttpClient, SCHEDULER_CONF_PATH, SCHEDULER_PATH, fetch_body};
use crate::base::display::pluralize;
use crate::base::json_text::JsonMembers;
use crate::config::PropertyMap;
use crate::config::configuration::{FileId, ProcessEnvironment};
use crate::config::store::{ConfigurationStore, STORE_KEY};
use crate::config::xml::SourceFile;
use crate::edit::Draft;
use crate::format::rest::{ResponseElement, ResponseQueue};
use crate::format::{InputFiles, format_configuration_xml, rest};
use crate::model::analysis::Analysis;
use crate::model::diff::ValueChange;
use crate::model::endpoint::PlanEndpoint;
use crate::{Error, HadoopVersion, Result, VersionMatch};

const MISSING_CONF_NOTE: &str = "It does not serve /conf, so Headroom uses the defaults of \
                                 yarn-site.xml. Open that file and resource-types.xml.";

#[derive(Clone)]
pub struct ClusterSnapshot {
    /// The active ResourceManager's address, after any redirect from a standby.
    pub address: String,
    pub reported_version: String,
    pub hadoop_version: HadoopVersion,
    pub has_mutation_api: bool,
    pub usage: ResourceUsage,
    /// `before` is the ResourceManager's value, and `after` is Headroom's.
    pub mismatches: Vec<ValueChange>,
    pub notes: Vec<String>,
    files: InputFiles,
    /// The same for both ResourceManagers of an HA pair.
    pub(crate) cluster_id: String,
    pub(crate) store: ConfigurationStore,
    /// Whether the ResourceManager serves /conf.
    pub(crate) has_site: bool,
    /// The response of /scheduler-conf.
    pub(super) stored_properties: Option<PropertyMap>,
}

/// The properties of /scheduler-conf, or a clause that says why they are unavailable.
type StoredProperties = Result<PropertyMap, &'static str>;

struct ClusterInfo {
    reported_version: String,
    is_standby: bool,
}

/// A ResourceManager's responses, loaded and analyzed.
pub(super) struct AnalyzedFiles {
    draft: Draft,
    analysis: Analysis,
}

impl AnalyzedFiles {
    fn new(files: InputFiles, version: HadoopVersion) -> Result<Self> {
        let draft = files.into_standalone()?.take_draft()?;
        let analysis = draft.analyze(version)?;
        draft.configuration.check_expansion_limit()?;
        Ok(Self { draft, analysis })
    }

    pub(crate) fn as_endpoint(&self) -> PlanEndpoint<'_> {
        let cluster = &self.draft.clusters.current;
        PlanEndpoint {
            configuration: &self.draft.configuration,
            analysis: &self.analysis,
            cluster,
            nodes: cluster,
        }
    }
}

impl ClusterSnapshot {
    pub async fn fetch_snapshot(client: &impl HttpClient) -> Result<Self> {
        let info = fetch_cluster_info(client).await?;
        let explain_error = |error| info.explain_scheduler_error(error);
        let scheduler_json = fetch_body(client, SCHEDULER_PATH).await;
        let scheduler_json = scheduler_json.map_err(explain_error)?;
        let response = ResponseElement::from_json(&scheduler_json).map_err(explain_error)?;
        let queues = rest::list_queues(&response)?;
        let version_match = VersionMatch::from_reported(&info.reported_version);
        let stored = fetch_stored_properties(client).await?;
        let site = fetch_site_properties(client).await.ok();
        let store = detect_store(site.as_ref(), stored.is_ok());

        let mut notes = Vec::from_iter(version_match.note);
        let mut files = InputFiles::default().with_environment(ProcessEnvironment {
            is_emr: version_match.is_emr,
            ..ProcessEnvironment::default()
        });
        match &site {
            Some(site) => files.add_source(build_conf_source(site))?,
            None => notes.push(MISSING_CONF_NOTE.into()),
        }
        let scheduler_note = add_scheduler_source(&mut files, &stored, store, &scheduler_json)?;
        notes.extend(scheduler_note);
        fetch_node_sources(client, &mut files).await?;
        notes.extend(files.list_notes());

        let analysis = AnalyzedFiles::new(files.clone(), version_match.version)?.analysis;
        notes.extend(describe_auto_created_queues(&queues, &analysis));
        let cluster_id = site.as_ref().and_then(find_cluster_id);
        Ok(Self {
            address: client.address(),
            reported_version: info.reported_version,
            hadoop_version: version_match.version,
            has_mutation_api: stored.is_ok(),
            usage: ResourceUsage::from_queues(&queues),
            mismatches: list_mismatches(&queues, &analysis),
            notes,
            files,
            cluster_id: cluster_id.unwrap_or_else(|| client.address()),
            store,
            has_site: site.is_some(),
            stored_properties: stored.ok(),
        })
    }

    /// Analyzes the same cluster with other scheduler `properties`.
    pub(super) fn analyze_properties(
        &self,
        properties: &PropertyMap,
        site_properties: &PropertyMap,
    ) -> Result<AnalyzedFiles> {
        let mut files = self.build_input_files(site_properties)?;
        files.add_source(build_scheduler_source(properties))?;
        AnalyzedFiles::new(files, self.hadoop_version)
    }

    /// The responses as files, with `site_properties` as /conf if that is not served.
    pub(crate) fn build_input_files(&self, site_properties: &PropertyMap) -> Result<InputFiles> {
        if self.has_site || site_properties.is_empty() {
            return Ok(self.files.clone());
        }
        let site_files = InputFiles::from_sources([build_conf_source(site_properties)])?;
        Ok(site_files.merge_files(self.files.clone()))
    }
}

impl ClusterInfo {
    fn parse(json: &str) -> Option<Self> {
        let response = JsonMembers::parse(json)?;
        let info = JsonMembers::parse(response.get("clusterInfo")?)?;
        Some(Self {
            reported_version: info.get_string("resourceManagerVersion")?,
            is_standby: info.get_string("haState").as_deref() == Some("STANDBY"),
        })
    }

    fn explain_scheduler_error(&self, error: Error) -> Error {
        if !self.is_standby {
            return error;
        }
        Error::resource_manager(
            "this is a standby, and its redirect fails. Enter the address of the active \
             ResourceManager",
        )
    }
}

pub(super) async fn fetch_stored_properties(client: &impl HttpClient) -> Result<StoredProperties> {
    let response = client
        .send_request("GET", SCHEDULER_CONF_PATH, None)
        .await?;
    match response.status {
        400 | 404 | 405 => Ok(Err("It has no configuration store")),
        403 => Ok(Err(
            "It restricts the scheduler-conf API to members of yarn.admin.acl",
        )),
        _ => {
            let properties = rest::parse_conf_response(&response.into_success_body()?)?;
            let properties = properties.into_iter();
            Ok(Ok(properties
                .filter(|(_, value)| !value.is_empty())
                .collect()))
        }
    }
}

async fn fetch_cluster_info(client: &impl HttpClient) -> Result<ClusterInfo> {
    let json = fetch_body(client, "/ws/v1/cluster/info").await?;
    ClusterInfo::parse(&json).ok_or_else(|| {
        Error::resource_manager("the server at that address is not a ResourceManager")
    })
}

async fn fetch_site_properties(client: &impl HttpClient) -> Result<PropertyMap> {
    let body = fetch_body(client, "/conf").await?;
    Ok(PropertyMap::from_iter(rest::parse_conf_response(&body)?))
}

async fn fetch_node_sources(client: &impl HttpClient, files: &mut InputFiles) -> Result<()> {
    let nodes = fetch_body(client, "/ws/v1/cluster/nodes").await?;
    files.add_source(SourceFile::from_text("/nodes", &nodes))?;
    if let Ok(labels) = fetch_body(client, "/ws/v1/cluster/get-node-labels").await
        && labels.contains("nodeLabelInfo")
    {
        files.add_source(SourceFile::from_text("/get-node-labels", &labels))?;
    }
    Ok(())
}

/// Takes the queues from /scheduler-conf, or else /conf, or else /scheduler. Returns a note for the
/// user in the last two cases.
fn add_scheduler_source(
    files: &mut InputFiles,
    stored: &StoredProperties,
    store: ConfigurationStore,
    scheduler_json: &str,
) -> Result<Option<String>> {
    let cause = match stored {
        Ok(properties) => {
            files.add_source(build_scheduler_source(properties))?;
            return Ok(None);
        }
        Err(cause) => cause,
    };
    // With a mutable store, any queues in /conf come from a file that is no longer read.
    if !store.is_mutable() && files.has_scheduler()? {
        return Ok(Some(format!("{cause}, so changes are applied as files.")));
    }
    files.add_source(SourceFile::from_text("/scheduler", scheduler_json))?;
    let advice = if store.is_mutable() {
        ". Connect as one of them"
    } else {
        ", so changes are applied as files. Open its capacity-scheduler.xml"
    };
    Ok(Some(format!("{cause}{advice}.")))
}

fn describe_auto_created_queues(queues: &[ResponseQueue], analysis: &Analysis) -> Option<String> {
    let is_unlisted = |queue: &&ResponseQueue| {
        queue.is_auto_created() && analysis.tree().find_queue_by_path(&queue.path).is_none()
    };
    let queue_count = queues.iter().filter(is_unlisted).count();
    if queue_count == 0 {
        return None;
    }
    Some(format!(
        "It has {}, whose capacity comes from the listed queues.",
        pluralize(queue_count, "auto-created queue")
    ))
}

fn detect_store(site: Option<&PropertyMap>, has_mutation_api: bool) -> ConfigurationStore {
    let configured_store = site
        .and_then(|site| site.get(STORE_KEY))
        .and_then(|name| ConfigurationStore::from_name(name));
    match configured_store {
        Some(store) if store.is_mutable() => store,
        _ if has_mutation_api => ConfigurationStore::Persistent,
        _ => ConfigurationStore::File,
    }
}

/// The hosts of an HA pair. `yarn.resourcemanager.cluster-id` is not unique, because installers
/// give every cluster the same value.
fn find_cluster_id(site: &PropertyMap) -> Option<String> {
    let hosts = site
        .iter()
        .filter(|(name, _)| name.starts_with("yarn.resourcemanager.hostname."));
    let hosts: Vec<_> = hosts.map(|(_, host)| host.as_str()).collect();
    if hosts.is_empty() {
        None
    } else {
        Some(hosts.join(","))
    }
}

/// Keeps only the scheduling keys, because this is stored with the draft and other keys may contain
/// secrets.
fn build_conf_source(site: &PropertyMap) -> SourceFile {
    let scheduling = site
        .iter()
        .filter(|(name, _)| rest::is_scheduling_key(name));
    let properties: Vec<_> = scheduling
        .map(|(name, value)| serde_json::json!({ "key": name, "value": value }))
        .collect();
    SourceFile::from_text(
        "/conf",
        &serde_json::json!({ "properties": properties }).to_string(),
    )
}

fn build_scheduler_source(properties: &PropertyMap) -> SourceFile {
    SourceFile::from_text(
        FileId::SCHEDULER.default_name(),
        &format_configuration_xml(&Vec::from_iter(properties.clone())),
    )
}
