//! Results as plain text.

use comfy_table::{CellAlignment, Table, presets};
use dungbeetle_report::numbers;
use dungbeetle_task::instance::Split;
use dungbeetle_task::scoring::Evaluation;
use dungbeetle_task::task::Task;

/// More training instances than this are summed up, not listed.
const LISTED_INSTANCES: usize = 30;

/// Lays out rows whose first column is text, and whose others are numbers.
pub fn table(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    table
        .column_iter_mut()
        .skip(1)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table.trim_fmt() + "\n"
}

/// Lays out one controller's fitness on each training instance, and its means per split.
pub fn fitness_per_instance(task: &Task, evaluation: &Evaluation) -> String {
    let row = |name: &str, value: Option<f64>| vec![name.to_owned(), numbers::fitness(value)];
    let mut rows = vec![vec!["instance".into(), "fitness".into()]];
    if task.split(Split::Train).len() <= LISTED_INSTANCES {
        rows.extend(
            task.split(Split::Train)
                .iter()
                .map(|&index| row(&task.instances[index].name, evaluation.scores[index])),
        );
    }
    let mut measures = String::new();
    for split in Split::ALL
        .into_iter()
        .filter(|&split| !task.split(split).is_empty())
    {
        rows.push(row(
            &format!("mean of {} {}", task.split(split).len(), split.name()),
            evaluation.mean(task, split),
        ));
        if let success @ Some(_) = evaluation.success[split as usize] {
            measures += &format!(
                " {}: success in {} of the episodes\n",
                split.name(),
                numbers::percent(success)
            );
        }
        for (formula, &value) in task
            .measures
            .iter()
            .zip(&evaluation.measures[split as usize])
        {
            measures += &format!(
                " {}: {} = {}\n",
                split.name(),
                formula.trim(),
                numbers::fitness(value)
            );
        }
    }
    table(rows) + if measures.is_empty() { "" } else { "\n" } + &measures
}
