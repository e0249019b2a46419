//! `hardness`.

use dungbeetle_experiment::hardness::Hardness;
use dungbeetle_report::picture::Row;
use dungbeetle_report::{numbers, picture};
use dungbeetle_study::files;
use dungbeetle_task::error::Result;
use dungbeetle_task::instance::Split;

use super::arguments;
use super::output::Output;
use super::tables;
use super::terminal::Terminal;

/// More columns than this are left to the picture and the JSON.
const PRINTED_COLUMNS: usize = 12;
/// Only `run` uses these keys, so setting them here is refused.
const KEYS_OF_A_RUN: [&str; 8] = [
    "study",
    "search.budget",
    "search.generations",
    "search.infuse",
    "search.infuse_files",
    "search.infuse_controllers",
    "search.specialist_generations",
    "episode.reset",
];

/// Ranks the training instances by how hard they are to learn, and draws the result.
pub fn hardness(arguments: &arguments::Hardness, output: Output) -> Result<()> {
    let layers = arguments.experiment.layers()?;
    layers.refuse_settings(
        &KEYS_OF_A_RUN,
        "by `dungbeetle run`. Here each specialist has a fixed number of episodes",
    )?;
    let experiment = layers.experiment()?;
    super::inspect::print_notes(&experiment);
    let arm = &experiment.arms[0];
    let terminal = Terminal::new(output);

    let hardness = Hardness::measure(
        arm,
        arguments.sample.into(),
        arguments.seeds.into(),
        arguments.seed,
        &terminal,
    )?;
    terminal.clear();

    let ranks = &hardness.instances;
    let folder = match &arguments.out {
        Some(folder) => folder.clone(),
        None => arguments.experiment.default_folder("-hardness"),
    };
    let map = folder.join("hardness.svg");
    let table = folder.join("transfer.svg");
    let names: Vec<_> = ranks.iter().map(|rank| rank.name.as_str()).collect();
    let rows: Vec<_> = ranks
        .iter()
        .map(|rank| Row {
            name: &rank.name,
            values: rank.on_each.clone(),
        })
        .collect();
    let ranked: Vec<_> = ranks.iter().map(|rank| rank.instance).collect();
    files::write(&map, picture::hardness_map(&arm.task, &ranked))?;
    let title = "Each row's specialists on each column's instance";
    files::write(&table, picture::heat_map(&rows, &names, title))?;

    output.print(&hardness, || {
        format!(
            "{} of {} training instances, hardest first, with {} specialists each ({} steps):\n\n\
             {}\n\
             Learning is a specialist's best fitness averaged over its generations, so it is low \
             where learning is slow.\n\
             Specialist is its final score on its own instance, and transfer its mean on all of \
             them.\n\n\
             Map    {}\n\
             Table  {}",
            ranks.len(),
            arm.task.split(Split::Train).len(),
            arguments.seeds,
            numbers::steps(Some(hardness.steps as f64)),
            ranking_table(&hardness),
            map.display(),
            table.display(),
        )
    })
}

/// Lays out a row for each instance, with its specialists' scores on the hardest instances.
fn ranking_table(hardness: &Hardness) -> String {
    let heading = ["instance", "rank", "learning", "specialist", "transfer"];
    let mut heading = Vec::from(heading.map(String::from));
    for rank in hardness.instances.iter().take(PRINTED_COLUMNS) {
        heading.push(format!("on {}", rank.name));
    }
    let mut rows = vec![heading];
    for (index, rank) in hardness.instances.iter().enumerate() {
        let mut row = vec![rank.name.clone(), (index + 1).to_string()];
        row.extend([rank.learning, rank.specialist, rank.transfer].map(numbers::fitness));
        for &score in rank.on_each.iter().take(PRINTED_COLUMNS) {
            row.push(numbers::fitness(score));
        }
        rows.push(row);
    }
    tables::table(rows)
}
