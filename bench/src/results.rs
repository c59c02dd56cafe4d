//! Results, as the lines of JSON that `report.py` reads: a table's name, and then its rows.

use serde_json::{Value, json};

use crate::measure::Times;

pub fn table(name: &str) {
    println!("{}", json!(name));
}

/// A row with the cells of each of these objects.
pub fn row<const N: usize>(parts: [Value; N]) {
    let cells = parts.iter().flat_map(|part| part.as_object().unwrap().clone());
    println!("{}", Value::Object(cells.collect()));
}

/// The cells that compare two times. `target` is the ratio that we aim for.
pub fn comparison(
    work: &str,
    baseline: &str,
    theirs: &Times,
    ours: &Times,
    target: Option<f64>,
) -> Value {
    json!({
        "Work": work,
        "Baseline": baseline,
        "Its time": theirs.median(),
        "Rondel's time": ours.median(),
        "Ratio": ours.ratio(theirs),
        "Target": target,
    })
}

/// A row of just a [`comparison`]. Returns the ratio.
pub fn versus(
    work: &str,
    baseline: &str,
    theirs: &Times,
    ours: &Times,
    target: Option<f64>,
) -> f64 {
    row([comparison(work, baseline, theirs, ours, target)]);
    ours.ratio(theirs)
}

pub fn alone(work: &str, ours: &Times) {
    row([json!({"Work": work, "Rondel's time": ours.median()})]);
}

/// The cells that compare two peaks of memory.
pub fn memory(theirs: f64, ours: f64) -> Value {
    json!({"Its memory": theirs, "Rondel's memory": ours})
}
