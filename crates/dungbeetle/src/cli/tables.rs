//! Results as plain text.

use comfy_table::{CellAlignment, Table, presets};
use dungbeetle_evolve::statistics::mean;

use crate::experiment::Split;
use crate::numbers;
use crate::task::Task;

/// More training instances than this are summed up, not listed.
const LISTED_INSTANCES: usize = 30;

/// The first column is text, and the others are numbers.
pub fn table(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table.trim_fmt() + "\n"
}

/// One controller's fitness on each training instance, and its means per split.
pub fn fitness_per_instance(task: &Task, scores: &[f64], measure: impl Fn(Split, usize) -> Option<f64>) -> String {
    let row = |name: &str, value: Option<f64>| vec![name.to_owned(), numbers::fitness(value)];
    let mut rows = vec![vec!["instance".into(), "fitness".into()]];
    if task.split(Split::Train).len() <= LISTED_INSTANCES {
        rows.extend(
            task.split(Split::Train).iter().map(|&index| row(&task.instances[index].name, Some(scores[index]))),
        );
    }
    let mut measures = String::new();
    for split in Split::ALL.into_iter().filter(|&split| !task.split(split).is_empty()) {
        let values: Vec<_> = task.split(split).iter().map(|&index| scores[index]).collect();
        rows.push(row(&format!("mean of {} {}", values.len(), split.name()), Some(mean(&values))));
        for (index, formula) in task.measures.iter().enumerate() {
            measures +=
                &format!(" {}: {} = {}\n", split.name(), formula.trim(), numbers::fitness(measure(split, index)));
        }
    }
    table(rows) + if measures.is_empty() { "" } else { "\n" } + &measures
}
