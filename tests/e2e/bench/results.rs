//! The median of each metric and case in one benchmark run.

use crate::case::BenchmarkCaseId;

#[derive(Default)]
pub struct BenchmarkResults {
    /// In measurement order.
    measurements: Vec<MedianMeasurement>,
}

struct MedianMeasurement {
    metric: &'static str,
    case_id: BenchmarkCaseId,
    median: f64,
}

impl BenchmarkResults {
    /// Records the median of `samples`, or nothing if `samples` is empty.
    pub fn record_samples(
        &mut self,
        metric: &'static str,
        case_id: BenchmarkCaseId,
        mut samples: Vec<f64>,
    ) {
        samples.sort_by(f64::total_cmp);
        if let Some(&median) = samples.get(samples.len() / 2) {
            self.measurements.push(MedianMeasurement {
                metric,
                case_id,
                median,
            });
        }
    }

    /// The metrics that were measured for any of `case_ids`, in measurement order.
    pub fn list_metrics(&self, case_ids: &[BenchmarkCaseId]) -> Vec<&'static str> {
        let mut metrics = Vec::new();
        for measurement in &self.measurements {
            if case_ids.contains(&measurement.case_id) && !metrics.contains(&measurement.metric) {
                metrics.push(measurement.metric);
            }
        }
        metrics
    }

    pub fn find_median(&self, metric: &str, case_id: BenchmarkCaseId) -> Option<f64> {
        self.measurements
            .iter()
            .find(|measurement| measurement.metric == metric && measurement.case_id == case_id)
            .map(|measurement| measurement.median)
    }
}
