//! `run` and `report`.

use std::time::{Duration, Instant};

use super::arguments::{Output, Report, Run};
use super::tables;
use super::terminal::Terminal;
use crate::champion::StoredController;
use crate::error::{Error, Result};
use crate::experiment::Split;
use crate::numbers;
use crate::report::wording;
use crate::study::{Findings, Monitor, Study};

pub fn run(arguments: &Run, output: Output) -> Result<()> {
    let mut layers = arguments.experiment.layers()?;
    for (key, value) in [("study.first_seed", arguments.seed), ("study.seeds", arguments.seeds)] {
        value.into_iter().for_each(|value| layers.set_value(key, value));
    }
    let experiment = layers.experiment()?;
    let folder = arguments.out.clone().unwrap_or_else(|| arguments.experiment.default_folder(""));
    let (started, terminal) = (Instant::now(), Terminal::new(output).catching_signals()?);
    if let Some(port) = &arguments.port {
        let study = super::robot::learn(experiment, port, arguments, &folder, &terminal)?;
        return conclude(&study, &study.publish()?, &terminal, output);
    }
    let mut study = Study::begin(experiment, &folder, arguments.shard, &terminal)?;
    study.checkpoint_every = Duration::from_secs(arguments.checkpoint_every);
    study.run()?;
    terminal.clear();
    if !study.is_complete() {
        let rest = format!(
            "This shard is done. The last one to finish writes the report, and so does `dungbeetle report {}`.",
            folder.display()
        );
        return output
            .print(&output.json.then(|| study.findings()).transpose()?.map(|findings| findings.summary), || rest);
    }
    let findings = study.publish()?;
    let simd = study.experiment.arms[0].task.model.instruction_set().name();
    output.note(&format!("Done in {:.1} s on {simd}.\n", started.elapsed().as_secs_f64()));
    conclude(&study, &findings, &terminal, output)
}

pub fn report(arguments: &Report, output: Output) -> Result<()> {
    let terminal = Terminal::new(Output { quiet: true, ..output });
    let mut study = Study::open(&arguments.folder, &terminal)?;
    study.experiment.study.target = arguments.target.or(study.experiment.study.target);
    conclude(&study, &study.publish()?, &terminal, output)
}

fn conclude(study: &Study, findings: &Findings, terminal: &Terminal, output: Output) -> Result<()> {
    wording::warnings(&findings.summary).iter().for_each(|warning| terminal.warn(warning));
    output.print(&findings.summary, || describe(study, findings))?;
    match findings.best(&study.experiment) {
        Some((_, best)) if best.score(Split::Train).is_none() => {
            Err(Error::Failure("no champion has a finite fitness. Look for a division by zero or a root of a negative number in `episode.fitness`".into()))
        }
        _ => Ok(()),
    }
}

fn describe(study: &Study, findings: &Findings) -> String {
    let Some((arm, best)) = findings.best(&study.experiment) else { return String::new() };
    let summary = &findings.summary;
    let mut text = String::new();
    if summary.arms.len() == 1 {
        let scores: Vec<_> = best.scores.iter().map(|score| score.unwrap_or(f64::NAN)).collect();
        let (cost, trials) = (numbers::steps(Some(best.steps as f64)), study.experiment.study.trials);
        text += &format!(
            "The champion, from seed {} after {cost} steps, on {trials} fresh trials per instance:\n\n",
            best.seed
        );
        text += &tables::fitness_per_instance(&arm.task, &scores, |split, index| best.measures[split as usize][index]);
        if let StoredController::Program { program } = &best.controller {
            text += &format!("\n {program}\n");
        }
        text += "\n";
    }
    if summary.arms.len() > 1 || summary.arms[0].runs > 1 {
        text += &tables::table(wording::arm_table(summary));
        text += &format!("\n{}\n\n", wording::table_note(summary));
        text.extend(
            wording::verdicts(summary)
                .iter()
                .map(|verdict| format!("{}\n  {}\n", verdict.sentence, verdict.evidence.join("\n  "))),
        );
        text += if summary.arms.len() > 1 { "\n" } else { "" };
    }
    let file = |name: &str| study.store.folder().join(name).display().to_string();
    text + &format!(
        "Report    {}\nPicture   {}\nChampion  {}",
        file("report.html"),
        file("trajectories.svg"),
        file("champion.json")
    )
}
