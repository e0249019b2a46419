//! `report.html` and its figures, and the page of a single replay. Each page is one file that works offline.

mod figures;
mod player;
pub mod wording;

use std::path::Path;

use figures::Figure;
pub(crate) use figures::is_figure;
use minijinja::Environment;
use minijinja::value::Serde;
use player::Player;
use serde_json::json;

use crate::champion::StoredController;
use crate::controller::Genome;
use crate::error::{Error, Result};
use crate::experiment::{Experiment, Split};
use crate::replay::Replay;
use crate::study::{Best, Findings};
use crate::task::{Task, evenly};
use crate::{files, numbers, picture};

/// Of a task's instances, at most this many are drawn and replayed.
pub const SHOWN_INSTANCES: usize = 24;
/// A map's outlines can run to megabytes, and the folder has them anyway.
const QUOTED_BYTES: usize = 40_000;

fn render(
    mut page: serde_json::Value,
    task: &Task,
    genome: &Genome,
    replays: &[Replay],
    figures: [&[Figure]; 2],
) -> String {
    page["style"] = include_str!("page/style.css").into();
    page["script"] = include_str!("page/player.js").into();
    page["version"] = env!("CARGO_PKG_VERSION").into();
    page["player"] = json!(Player::new(task, replays));
    (page["figures"], page["champion_figures"]) = (json!(figures[0]), json!(figures[1]));
    if let StoredController::Program { program } = task.design.store(genome) {
        page["program"] = program.into();
    }
    // The template's name makes the engine escape whatever is not marked as safe.
    Environment::new()
        .render_named_str("page.html", include_str!("page/page.html"), Serde(page))
        .expect("the template is valid")
}

fn champion_figures(task: &Task, genome: &Genome, replays: &[Replay]) -> [Figure; 2] {
    let nodes = replays.first().map_or(0, |replay| replay.usage.len());
    let usage: Vec<_> =
        (0..nodes).map(|node| replays.iter().map(|replay| u64::from(replay.usage[node])).sum()).collect();
    let ways = "One simulated episode from each start: faint where it began, solid where it ended. Below each are its instance and its fitness.";
    [
        Figure::new("trajectories", "Trajectories", ways, picture::trajectories(task, replays)),
        Figure::new("controller", "The controller", "", picture::controller(&task.design, genome, &usage)),
    ]
}

pub fn replay_page(task: &Task, genome: &Genome, replays: &[Replay]) -> String {
    render(json!({ "title": "Replay" }), task, genome, replays, [&[], &champion_figures(task, genome, replays)])
}

/// Writes `report.html`, `trajectories.svg` and the `figures` folder.
pub(crate) fn write(folder: &Path, experiment: &Experiment, findings: &Findings, best: &Best) -> Result<()> {
    let Best { record, trials, is_unfinished, .. } = best;
    let arm = &experiment.arms[best.arm];
    let (task, summary) = (&arm.scoring_task, &findings.summary);
    let genome = task.design.genome(&record.controller).map_err(Error::Failure)?;
    let replays = task.replay(&genome, &evenly(task.split(Split::Train), SHOWN_INSTANCES), record.seed);
    let of_study = if *is_unfinished { Vec::new() } else { figures::of_study(experiment, findings) };
    let of_champion = champion_figures(task, &genome, &replays);
    for figure in of_study.iter().chain(&of_champion) {
        files::write(&folder.join("figures").join(format!("{}.svg", figure.name)), &figure.svg)?;
    }
    files::write(&folder.join("trajectories.svg"), &of_champion[0].svg)?;

    let of_arm = if experiment.arms.len() > 1 { format!(" of arm {}", arm.name) } else { String::new() };
    let page = json!({
        "title": if experiment.arms.len() > 1 { "Study report" } else { "Run report" },
        "headline": if *is_unfinished { wording::UNFINISHED.into() } else { wording::headline(summary) },
        "warnings": wording::warnings(summary),
        "verdicts": wording::verdicts(summary),
        "table": wording::arm_table(summary),
        "table_note": wording::table_note(summary),
        "champion": format!(
            "The best controller on the training instances comes from seed {}{of_arm}. It scores {} there, and its run cost {} steps.",
            record.seed, numbers::fitness(record.score(arm, Split::Train)), numbers::steps(Some(record.steps as f64)),
        ),
        "trials": trials,
        "experiment": Some(experiment.to_toml()).filter(|text| text.len() <= QUOTED_BYTES),
    });
    files::write(&folder.join("report.html"), render(page, task, &genome, &replays, [&of_study, &of_champion]))
}
