//! Results: printed as they come, stored beside the build, and drawn as a chart.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub struct Report {
    scenario: String,
    comparisons: Vec<Comparison>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

#[derive(Serialize, Deserialize)]
struct Comparison {
    work: String,
    ratio: f64,
    target: Target,
}

impl Comparison {
    fn is_met(&self) -> bool {
        match self.target {
            Target::AtMost(limit) => self.ratio <= limit,
            Target::AtLeast(limit) => self.ratio >= limit,
        }
    }

    fn target(&self) -> (&'static str, f64) {
        match self.target {
            Target::AtMost(limit) => ("at most", limit),
            Target::AtLeast(limit) => ("at least", limit),
        }
    }
}

impl Report {
    pub fn new(scenario: &str) -> Self {
        println!("\n== {scenario}");
        Self {
            scenario: scenario.into(),
            comparisons: Vec::new(),
        }
    }

    pub fn compare(&mut self, work: &str, unit: &str, reseat: f64, peer: f64, target: Target) {
        let row = Comparison {
            work: work.into(),
            ratio: reseat / peer,
            target,
        };
        let ((bound, limit), verdict) = (row.target(), if row.is_met() { "met" } else { "MISSED" });
        println!(
            "{work}: {reseat:.2} {unit} against {peer:.2}, ratio {:.3}, target {bound} {limit}: {verdict}",
            row.ratio
        );
        self.comparisons.push(row);
    }

    pub fn save(&self) -> Result<()> {
        fs::create_dir_all(folder())?;
        let file = folder().join(format!("{}.json", self.scenario));
        Ok(fs::write(
            file,
            serde_json::to_vec_pretty(&self.comparisons)?,
        )?)
    }
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench")
}

/// The value below which this share of `samples` lies.
pub fn quantile(samples: &[f64], share: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[((sorted.len() - 1) as f64 * share).round() as usize]
}

pub fn median(samples: &[f64]) -> f64 {
    quantile(samples, 0.5)
}

/// One bar for each ratio, with a tick at its target.
pub fn draw(file: &Path) -> Result<()> {
    const LEFT: f64 = 330.0;
    const SPAN: f64 = 300.0;
    let stored = fs::read_dir(folder()).context("no scenario has run yet")?;
    let mut files: Vec<PathBuf> = stored
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<_>>()?;
    files.sort();
    let mut rows: Vec<Comparison> = Vec::new();
    for file in files {
        rows.extend(serde_json::from_slice::<Vec<_>>(&fs::read(file)?)?);
    }
    let widest = rows
        .iter()
        .map(|row| row.ratio.max(row.target().1))
        .fold(1.0, f64::max);
    let height = 50 + 26 * rows.len();
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 860 {height}" font-family="sans-serif" font-size="13">
<rect width="860" height="{height}" fill="#fff"/>
<text x="{LEFT}" y="22" font-weight="bold">reseat as a multiple of its peer; the tick is the target</text>
"##
    );
    for (row, y) in rows.iter().zip((38..).step_by(26)) {
        let ((bound, limit), text) = (row.target(), y + 13);
        let (width, tick) = (row.ratio / widest * SPAN, LEFT + limit / widest * SPAN);
        let (colour, verdict) = if row.is_met() {
            ("#3b7dd8", "")
        } else {
            ("#d9822b", ", missed")
        };
        writeln!(
            svg,
            r##"<text x="{}" y="{text}" text-anchor="end">{}</text><rect x="{LEFT}" y="{y}" width="{width:.1}" height="17" fill="{colour}"/><rect x="{tick:.1}" y="{}" width="2" height="23"/><text x="{}" y="{text}">{:.2} ({bound} {limit}{verdict})</text>"##,
            LEFT - 10.0,
            row.work,
            y - 3,
            LEFT + SPAN + 14.0,
            row.ratio
        )?;
    }
    Ok(fs::write(file, svg + "</svg>\n")?)
}
