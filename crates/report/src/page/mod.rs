//! `report.html` and its figures, and the page of a single replay. Each page is one file that works
//! offline.

mod figures;
mod player;

use std::path::{Path, PathBuf};

use dungbeetle_experiment::Experiment;
use dungbeetle_experiment::run::{Best, Findings};
use dungbeetle_task::controller::{Genome, StoredController};
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::instance::Split;
use dungbeetle_task::replay;
use dungbeetle_task::replay::Replay;
use dungbeetle_task::task::{Task, evenly};
use figures::Figure;
pub use figures::is_figure;
use minijinja::Environment;
use minijinja::value::Serde;
use player::Player;
use serde_json::json;

use crate::{numbers, picture, wording};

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
    page["style"] = include_str!("assets/style.css").into();
    page["script"] = include_str!("assets/player.js").into();
    page["version"] = env!("CARGO_PKG_VERSION").into();
    page["player"] = json!(Player::new(task, replays));
    page["figures"] = json!(figures[0]);
    page["champion_figures"] = json!(figures[1]);

    if let StoredController::Program { program } = task.design.store(genome) {
        page["program"] = program.into();
    }
    // The template's name makes the engine escape whatever is not marked as safe.
    Environment::new()
        .render_named_str("page.html", include_str!("assets/page.html"), Serde(page))
        .expect("the template is valid")
}

fn champion_figures(task: &Task, genome: &Genome, replays: &[Replay]) -> [Figure; 2] {
    let nodes = replays.first().map_or(0, |replay| replay.usage.len());
    let usage: Vec<_> = (0..nodes)
        .map(|node| {
            replays
                .iter()
                .map(|replay| u64::from(replay.usage[node]))
                .sum()
        })
        .collect();
    let caption = "One simulated episode from each start: faint where it began, solid where it \
                   ended. Below each are its instance and its fitness.";
    [
        Figure::new(
            "trajectories",
            "Trajectories",
            caption,
            picture::trajectories(task, replays),
        ),
        Figure::new(
            "controller",
            "The controller",
            "",
            picture::controller(&task.design, genome, &usage),
        ),
    ]
}

/// Returns an HTML page that plays these replays and shows their controller.
pub fn replay(task: &Task, genome: &Genome, replays: &[Replay]) -> String {
    render(
        json!({ "title": "Replay" }),
        task,
        genome,
        replays,
        [&[], &champion_figures(task, genome, replays)],
    )
}

/// Returns the path and the text of `report.html`, of `trajectories.svg` and of each figure.
pub fn report(
    experiment: &Experiment,
    findings: &Findings,
    best: &Best,
) -> Result<Vec<(PathBuf, String)>> {
    let Best {
        record,
        trials,
        is_unfinished,
        ..
    } = best;
    let arm = &experiment.arms[best.arm];
    let task = &arm.scoring_task;
    let summary = &findings.summary;

    let genome = task
        .design
        .genome(&record.controller)
        .map_err(Error::Failure)?;
    let replays = replay::record(
        task,
        &genome,
        &evenly(task.split(Split::Train), SHOWN_INSTANCES),
        record.seed,
    );
    let of_study = if *is_unfinished {
        Vec::new()
    } else {
        figures::of_study(experiment, findings)
    };
    let of_champion = champion_figures(task, &genome, &replays);
    let mut files = Vec::new();
    for figure in of_study.iter().chain(&of_champion) {
        files.push((
            Path::new("figures").join(format!("{}.svg", figure.name)),
            figure.svg.clone(),
        ));
    }
    files.push(("trajectories.svg".into(), of_champion[0].svg.clone()));

    let of_arm = if experiment.arms.len() > 1 {
        format!(" of arm {}", arm.name)
    } else {
        String::new()
    };
    let headline = if *is_unfinished {
        wording::UNFINISHED.into()
    } else {
        wording::headline(summary)
    };
    let champion = format!(
        "The best controller on the training instances comes from seed {}{of_arm}. It scores {} \
         there, and its run cost {} steps.",
        record.seed,
        numbers::fitness(record.score(arm, Split::Train)),
        numbers::steps(Some(record.steps as f64)),
    );
    let page = json!({
        "title": if experiment.arms.len() > 1 { "Study report" } else { "Run report" },
        "headline": headline,
        "warnings": wording::warnings(summary),
        "verdicts": wording::verdicts(summary),
        "table": wording::arm_table(summary),
        "table_note": wording::table_note(summary),
        "champion": champion,
        "trials": trials,
        "experiment": Some(experiment.to_toml()).filter(|text| text.len() <= QUOTED_BYTES),
    });
    files.push((
        "report.html".into(),
        render(page, task, &genome, &replays, [&of_study, &of_champion]),
    ));
    Ok(files)
}
