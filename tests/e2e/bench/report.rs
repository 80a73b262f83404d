//! The performance targets, and the Markdown tables of the results.
//!
//! Most speed targets are ratios within one run, so they depend little on the speed of the machine.

use crate::case::*;
use crate::metrics::*;
use crate::results::BenchmarkResults;

pub fn print_report(results: &BenchmarkResults, gzipped_bytes: u64) {
    print_medians(results, &[&SIZE_CASES[..], &TOPOLOGY_CASES].concat());
    print_medians(results, &[SMALL_WORKLOAD_CASE, LARGE_WORKLOAD_CASE]);

    let mut table = TargetTable {
        results,
        targets: Vec::new(),
    };
    table.add_speed_targets();
    table.add_scaling_targets();
    table.add_size_targets(gzipped_bytes);
    table.print_rows();
}

struct TargetTable<'a> {
    results: &'a BenchmarkResults,
    targets: Vec<PerformanceTarget>,
}

struct PerformanceTarget {
    title: String,
    /// `None` if a required metric was not measured.
    actual: Option<f64>,
    threshold: TargetThreshold,
}

#[derive(Clone, Copy)]
enum TargetThreshold {
    AtLeast(f64),
    AtMost(f64),
}

impl TargetTable<'_> {
    fn add_speed_targets(&mut self) {
        self.add_speedup_target(HADOOP_REFRESH, KEYSTROKE_BUSY_TIME, LARGE_CASE, 1000.0);
        self.add_speedup_target(HADOOP_REFRESH, CHECK_DURATION, LARGE_CASE, 500.0);
        self.add_speedup_target(HADOOP_REFRESH, OPEN_LATENCY, LARGE_CASE, 50.0);
        self.add_speedup_target(
            HADOOP_SCHEDULING,
            SIMULATION_LATENCY,
            SMALL_WORKLOAD_CASE,
            100.0,
        );
        self.add_absolute_target(SIMULATION_LATENCY, LARGE_WORKLOAD_CASE, 1000.0);
    }

    fn add_scaling_targets(&mut self) {
        for metric in [
            KEYSTROKE_LATENCY,
            DRAG_LATENCY,
            SCROLL_LATENCY,
            SEARCH_LATENCY,
            UNDO_LATENCY,
            TAB_SWITCH_LATENCY,
        ] {
            self.add_ratio_target(metric, SMALL_CASE, LARGE_CASE, 2.0);
        }
        self.add_ratio_target(
            PARTITION_SWITCH_LATENCY,
            SMALL_LABELED_CASE,
            LABELED_CASE,
            2.0,
        );
        for metric in self.results.list_metrics(&[LARGE_CASE]) {
            if ![MEMORY, MEMORY_WITH_HISTORY, FINAL_MEMORY, HADOOP_REFRESH].contains(&metric) {
                self.add_ratio_target(metric, LARGE_CASE, LARGEST_CASE, 12.0);
            }
        }
    }

    fn add_size_targets(&mut self, gzipped_bytes: u64) {
        self.add_absolute_target(MEMORY, LARGE_CASE, 50.0);
        self.add_absolute_target(MEMORY, LARGEST_CASE, 400.0);
        self.targets.push(PerformanceTarget {
            title: "Memory: ratio of 12,000 to 2,000 edits".into(),
            actual: compute_ratio(
                self.results.find_median(FINAL_MEMORY, LARGE_CASE),
                self.results.find_median(MEMORY_WITH_HISTORY, LARGE_CASE),
            ),
            threshold: TargetThreshold::AtMost(1.02),
        });
        self.targets.push(PerformanceTarget {
            title: "Gzipped site size, KB".into(),
            actual: Some(gzipped_bytes as f64 / 1000.0),
            threshold: TargetThreshold::AtMost(600.0),
        });
    }

    fn add_speedup_target(
        &mut self,
        hadoop_metric: &str,
        metric: &str,
        case_id: BenchmarkCaseId,
        min_speedup: f64,
    ) {
        self.targets.push(PerformanceTarget {
            title: format!("{metric}: speedup over Hadoop"),
            actual: compute_ratio(
                self.results.find_median(hadoop_metric, case_id),
                self.results.find_median(metric, case_id),
            ),
            threshold: TargetThreshold::AtLeast(min_speedup),
        });
    }

    fn add_ratio_target(
        &mut self,
        metric: &str,
        smaller_case: BenchmarkCaseId,
        larger_case: BenchmarkCaseId,
        max_ratio: f64,
    ) {
        self.targets.push(PerformanceTarget {
            title: format!(
                "{metric}: ratio of {} to {} queues",
                larger_case.queue_count, smaller_case.queue_count
            ),
            actual: compute_ratio(
                self.results.find_median(metric, larger_case),
                self.results.find_median(metric, smaller_case),
            ),
            threshold: TargetThreshold::AtMost(max_ratio),
        });
    }

    fn add_absolute_target(&mut self, metric: &str, case_id: BenchmarkCaseId, maximum: f64) {
        self.targets.push(PerformanceTarget {
            title: format!("{metric}, at {} queues", case_id.queue_count),
            actual: self.results.find_median(metric, case_id),
            threshold: TargetThreshold::AtMost(maximum),
        });
    }

    fn print_rows(&self) {
        println!("| Metric | Measured | Target | Met |\n|---|--:|---|---|");
        for target in &self.targets {
            println!("{}", target.format_row());
        }
    }
}

impl PerformanceTarget {
    fn format_row(&self) -> String {
        let title = &self.title;
        let Some(actual) = self.actual else {
            return format!("| {title} | | | not measured |");
        };
        let (threshold, is_met) = match self.threshold {
            TargetThreshold::AtLeast(minimum) => (format!("at least {minimum}"), actual >= minimum),
            TargetThreshold::AtMost(maximum) => (format!("at most {maximum}"), actual <= maximum),
        };
        let measured = format_measurement(actual);
        let status = if is_met { "yes" } else { "**no**" };
        format!("| {title} | {measured} | {threshold} | {status} |")
    }
}

fn print_medians(results: &BenchmarkResults, case_ids: &[BenchmarkCaseId]) {
    print!("| Median, ms |");
    for case_id in case_ids {
        print!(" {} {} |", case_id.topology, case_id.queue_count);
    }
    println!("\n|---|{}", "--:|".repeat(case_ids.len()));
    for metric in results.list_metrics(case_ids) {
        print!("| {metric} |");
        for &case_id in case_ids {
            let median = results.find_median(metric, case_id);
            print!(" {} |", median.map_or_default(format_measurement));
        }
        println!();
    }
    println!();
}

fn compute_ratio(numerator: Option<f64>, denominator: Option<f64>) -> Option<f64> {
    Some(numerator? / denominator?)
}

fn format_measurement(value: f64) -> String {
    if value < 100.0 {
        format!("{value:.1}")
    } else {
        format!("{value:.0}")
    }
}
