//! The tables of `show`.

use serde_json::json;

use crate::support::*;

#[test]
fn show_prints_a_table_and_csv() {
    let expected = "\
Default partition: 1 node, 102,400 MB and 100 vcores
       Configured   Maximum  Guaranteed  Guaranteed    Maximum  Maximum
Queue    capacity  capacity   memory-mb      vcores  memory-mb   vcores
root            -         -     102,400         100    102,400      100
  a            70         -      71,679          69    102,400      100
  b            30         -      30,720          30    102,400      100
";
    let directory = TestDirectory::new();
    directory.assert_output("show .", 0, expected);
    let csv = directory.capture_stdout("show . --format csv");
    assert_contains(&csv, "\nroot.a,,memory-mb,71679,102400\n");
}

#[test]
fn table_omits_queues_without_resources_in_a_partition() {
    let xml = add_property(SCHEDULER, "root.accessible-node-labels.gpu.capacity", "100");
    let xml = add_property(&xml, "root.a.accessible-node-labels.gpu.capacity", "100");
    let xml = add_property(&xml, "root.b.accessible-node-labels", " ");
    let node = json!({"label": "gpu", "resources": {"memory-mb": 8192, "vcores": 8}});
    let cluster = json!({"nodes": [node]}).to_string();
    let directory = TestDirectory::from_scheduler(xml).with_file("cluster.json", cluster);
    let output = directory.capture_stdout("show .");
    let (_, gpu_table) = output.split_once("Partition gpu").unwrap();
    assert!(
        gpu_table.contains("\n  a ") && !gpu_table.contains("\n  b "),
        "{gpu_table}"
    );
    assert_contains(
        gpu_table,
        "The table omits 1 queue without resources in this partition.",
    );
}
