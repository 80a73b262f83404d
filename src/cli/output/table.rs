//! Aligns text in columns. Knows nothing of what the cells mean.

use std::borrow::Cow;
use std::io::{self, Write};

use super::streams::sanitize_text;

/// Keeps one very long cell from padding every row.
const MAX_COLUMN_WIDTH: usize = 200;

/// The first column is aligned left, and the others right.
#[derive(Default)]
pub struct TextTable {
    rows: Vec<Vec<String>>,
    column_widths: Vec<usize>,
    has_trailing_text: bool,
}

impl TextTable {
    /// Returns a table whose last column is aligned left too.
    pub fn with_trailing_text() -> Self {
        Self {
            has_trailing_text: true,
            ..Self::default()
        }
    }

    /// The cells may contain text from the input.
    pub fn add_row(&mut self, mut cells: Vec<String>) {
        if self.column_widths.len() < cells.len() {
            self.column_widths.resize(cells.len(), 0);
        }
        for (cell, width) in cells.iter_mut().zip(&mut self.column_widths) {
            if let Cow::Owned(sanitized) = sanitize_text(cell) {
                *cell = sanitized;
            }
            *width = cell.chars().count().clamp(*width, MAX_COLUMN_WIDTH);
        }
        self.rows.push(cells);
    }

    pub fn write_rows(&self, output: &mut impl Write) -> io::Result<()> {
        let mut line = String::new();
        for cells in &self.rows {
            line.clear();
            for (index, (cell, width)) in cells.iter().zip(&self.column_widths).enumerate() {
                let padding = std::iter::repeat_n(' ', width.saturating_sub(cell.chars().count()));
                let is_text = index == 0 || (self.has_trailing_text && index + 1 == cells.len());
                if is_text {
                    line.push_str(cell);
                    line.extend(padding);
                } else {
                    line.extend(padding);
                    line.push_str(cell);
                }
                line.push_str("  ");
            }
            writeln!(output, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
