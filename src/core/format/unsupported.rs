//! The error for a file in a format that Headroom cannot open.
//!
//! Knows nothing of the syntax of those formats.

use crate::Error;

const SUPPORTED_FORMATS: &str = "Headroom opens Hadoop's XML files, key=value lines, the settings \
    of Ambari, EMR, Dataproc and Cloudera Manager, the ResourceManager's /scheduler-conf, /conf, \
    /scheduler and /nodes, cluster.json and jobs.json";

/// Substrings that identify a format, with its description and the alternative.
const UNSUPPORTED_FORMATS: &[(&[&str], &str)] = &[
    (
        &["AWSTemplateFormatVersion"],
        "a CloudFormation template. Provide the cluster's Configurations as JSON, from aws emr \
         describe-cluster",
    ),
    (
        &["{{ .Values", "{{- ", "{{ include"],
        "a Helm template. Render it, and provide the XML that it contains",
    ),
    (
        &["kind: ConfigMap"],
        "a Kubernetes ConfigMap. Provide the capacity-scheduler.xml that the pod generates from it",
    ),
    (
        &["YARN_CONF_", "-SITE.XML_", "CAPACITY-SCHEDULER.XML_"],
        "a Docker env file. Provide the capacity-scheduler.xml that the container generates \
         from it",
    ),
    (
        &["gceClusterConfig:", "softwareConfig:"],
        "a Dataproc cluster in YAML. Provide it as JSON, from gcloud dataproc clusters describe \
         --format=json",
    ),
    (
        &["\"clusterMetrics\"", "<clusterMetrics"],
        "the ResourceManager's /metrics, which has no queues or nodes",
    ),
    (
        &["\"clusterInfo\"", "<clusterInfo"],
        "the ResourceManager's /info, which has no queues or nodes",
    ),
    (
        &["RemoteException"],
        "an error from the ResourceManager, instead of its response",
    ),
    (
        &["<html", "<HTML", "<!DOCTYPE html"],
        "a web page. Save the raw file or response instead",
    ),
    (
        &["<sched-conf"],
        "a request to change a configuration, and not the configuration",
    ),
    (
        &["\u{201c}"],
        "text with typographic quotation marks. Replace them with straight ones",
    ),
];

/// `fallback_description` describes `text` if it contains no known marker.
pub(super) fn build_unsupported_error(text: &str, fallback_description: &str) -> Error {
    Error::unsupported_input(format!(
        "this looks like {}. {SUPPORTED_FORMATS}",
        detect_unsupported_format(text).unwrap_or(fallback_description)
    ))
}

pub(super) fn detect_unsupported_format(text: &str) -> Option<&'static str> {
    UNSUPPORTED_FORMATS
        .iter()
        .find(|(markers, _)| markers.iter().any(|marker| text.contains(marker)))
        .map(|&(_, description)| description)
}
