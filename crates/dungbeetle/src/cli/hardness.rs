//! `hardness`.

use dungbeetle_report::picture::Row;
use dungbeetle_report::{numbers, picture};
use dungbeetle_study::files;
use dungbeetle_task::error::Result;
use dungbeetle_task::hardness::Hardness;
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
    let (arm, terminal) = (&experiment.arms[0], Terminal::new(output));
    let hardness = Hardness::measure(
        arm,
        arguments.sample.into(),
        arguments.seeds.into(),
        arguments.seed,
        &terminal,
    )?;
    terminal.clear();

    let (ranks, folder) = (
        &hardness.instances,
        arguments
            .out
            .clone()
            .unwrap_or_else(|| arguments.experiment.default_folder("-hardness")),
    );
    let (map, table) = (folder.join("hardness.svg"), folder.join("transfer.svg"));
    let names: Vec<_> = ranks.iter().map(|rank| rank.name.as_str()).collect();
    let rows: Vec<_> = ranks
        .iter()
        .map(|rank| Row {
            name: &rank.name,
            values: rank.on_each.clone(),
        })
        .collect();
    files::write(
        &map,
        picture::hardness_map(
            &arm.task,
            &ranks.iter().map(|rank| rank.instance).collect::<Vec<_>>(),
        ),
    )?;
    files::write(
        &table,
        picture::heat_map(
            &rows,
            &names,
            "Each row's specialists on each column's instance",
        ),
    )?;

    output.print(&hardness, || {
        let heading = ["instance", "rank", "learning", "specialist", "transfer"].map(String::from);
        let heading = heading
            .into_iter()
            .chain(
                names
                    .iter()
                    .take(PRINTED_COLUMNS)
                    .map(|name| format!("on {name}")),
            )
            .collect();
        let rows = ranks.iter().zip(1..).map(|(rank, place): (_, usize)| {
            let figures = [rank.learning, rank.specialist, rank.transfer]
                .into_iter()
                .chain(rank.on_each.iter().copied().take(PRINTED_COLUMNS));
            [rank.name.clone(), place.to_string()]
                .into_iter()
                .chain(figures.map(numbers::fitness))
                .collect()
        });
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
            tables::table([heading].into_iter().chain(rows)),
            map.display(),
            table.display(),
        )
    })
}
