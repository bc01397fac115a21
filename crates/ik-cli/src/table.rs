//! Text for a terminal.

use std::io::{self, Write};

pub use ik_scene_file::{counted, plain};
use unicode_width::UnicodeWidthStr;

/// One very long name should not push every row wide.
const WIDEST_COLUMN: usize = 100;

pub fn warn(warning: &str) {
    // With standard error closed, there is no one to tell.
    let _ = writeln!(io::stderr(), "warning: {}", plain(warning));
}

/// Up to four significant digits, in the form that is quickest to read.
pub fn number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size if !(1e-4..1e7).contains(&size) => format!("{value:.1e}"),
        size => {
            let decimals = (3.0 - size.log10().floor()).clamp(0.0, 5.0) as usize;
            let text = format!("{value:.decimals$}");
            if decimals == 0 {
                text
            } else {
                text.trim_end_matches('0').trim_end_matches('.').into()
            }
        }
    }
}

/// Writes rows under a heading, leaving out any column that is empty in every row.
pub fn write<const N: usize>(
    out: &mut impl Write,
    heading: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> io::Result<()> {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| plain(&cell))).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        let widest = rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
        if widest == 0 { 0 } else { widest.clamp(heading[column].width(), WIDEST_COLUMN) }
    });
    for row in std::iter::once(&heading.map(String::from)).chain(&rows) {
        let cells = row.iter().zip(widths).filter(|&(_, width)| width > 0);
        let line: String = cells
            .map(|(cell, width)| cell.clone() + &" ".repeat(width.saturating_sub(cell.width()) + 2))
            .collect();
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}
