//! Effective resources as CSV, under Hadoop's names.
//!
//! Knows nothing of files or of the terminal.

use crate::model::analysis::Analysis;

/// The effective minimum and maximum, with a row for each queue, partition and resource type.
pub fn format_capacities_csv(analysis: &Analysis) -> String {
    let tree = analysis.tree();
    let types = &analysis.settings.types;
    let queue_partitions = tree.ids().flat_map(|id| {
        let partitions = analysis.partitions.iter();
        partitions.map(move |partition| (id, partition))
    });
    let rows = queue_partitions.flat_map(|(id, partition)| {
        (0..types.len()).map(move |type_index| {
            vec![
                tree[id].path.to_string(),
                partition.label.clone(),
                types[type_index].name.clone(),
                partition.get_effective_min(id)[type_index].to_string(),
                partition.get_effective_max(id)[type_index].to_string(),
            ]
        })
    });
    let header = ["queue", "label", "resource", "effectiveMin", "effectiveMax"];
    format_csv(&header, rows)
}

/// Each of `rows` must have as many cells as `header`.
pub(crate) fn format_csv(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Writing rows of equal length to memory cannot fail.
    writer.write_record(header).ok();
    for row in rows {
        let cells = row.into_iter().map(escape_formula);
        writer.write_record(cells).ok();
    }
    String::from_utf8(writer.into_inner().unwrap_or_default()).unwrap_or_default()
}

/// A spreadsheet evaluates a `cell` that starts like a formula.
fn escape_formula(cell: String) -> String {
    let is_plain =
        cell.chars().next().is_none_or(char::is_alphanumeric) || cell.parse::<i64>().is_ok();
    if is_plain { cell } else { format!("'{cell}") }
}
