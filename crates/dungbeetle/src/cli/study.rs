//! `run` and `report`.

use std::time::{Duration, Instant};

use dungbeetle_experiment::run::{Best, Findings};
use dungbeetle_report::{numbers, wording};
use dungbeetle_study::{Disk, StartOptions, Study};
use dungbeetle_task::controller::StoredController;
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::instance::Split;
use dungbeetle_task::monitor::Monitor;

use super::arguments::{Report, Run};
use super::output::Output;
use super::tables;
use super::terminal::Terminal;

/// Starts or resumes a study, and reports on it once all its runs are stored.
pub fn run(arguments: &Run, output: Output) -> Result<()> {
    let mut layers = arguments.experiment.layers()?;
    if let Some(seed) = arguments.seed {
        layers.set_value("study.first_seed", seed);
    }
    if let Some(seeds) = arguments.seeds {
        layers.set_value("study.seeds", seeds);
    }
    if arguments.port.is_some() {
        layers.set_value("study.on_robot", true);
    }
    let experiment = layers.experiment()?;
    super::inspect::print_notes(&experiment);
    let folder = arguments
        .out
        .clone()
        .unwrap_or_else(|| arguments.experiment.default_folder(""));
    let started = Instant::now();
    let terminal = Terminal::new(output).catching_signals()?;

    if let Some(port) = &arguments.port {
        let study = super::robot::learn(experiment, port, arguments, &folder, &terminal)?;
        return conclude(&study, &study.publish()?, &terminal, output);
    }
    let start = StartOptions {
        shard: arguments.shard,
        replace: arguments.replace,
        on_robot: false,
    };
    let mut study = Study::begin(experiment, &folder, start, &terminal)?;
    study.checkpoint_every = Duration::from_secs(arguments.checkpoint_every);
    study.run()?;
    terminal.clear();
    if !study.is_complete() {
        let rest = format!(
            "This shard is done. The last one to finish writes the report, and so does \
             `dungbeetle report {}`.",
            folder.display()
        );
        let summary = if output.json {
            Some(study.findings()?.summary)
        } else {
            None
        };
        return output.print(&summary, || rest);
    }
    let findings = study.publish()?;
    let simd = study.experiment.arms[0].task.model.instruction_set().name();
    output.note(&format!(
        "Done in {:.1} s on {simd}.\n",
        started.elapsed().as_secs_f64()
    ));
    conclude(&study, &findings, &terminal, output)
}

/// Writes a stored study's tables and report again.
pub fn report(arguments: &Report, output: Output) -> Result<()> {
    let terminal = Terminal::without_progress();
    let mut study = Study::open(Disk::host(), &arguments.folder, &terminal)?;
    if arguments.target.is_some_and(|target| !target.is_finite()) {
        return Err(Error::Input("--target must be a finite number".into()));
    }
    study.experiment.study.target = arguments.target.or(study.experiment.study.target);
    conclude(&study, &study.publish()?, &terminal, output)
}

/// Prints the findings, and fails if no champion has a finite fitness.
fn conclude(study: &Study, findings: &Findings, terminal: &Terminal, output: Output) -> Result<()> {
    for warning in wording::warnings(&findings.summary) {
        terminal.warn(&warning);
    }
    output.print(&findings.summary, || describe(study, findings))?;
    if let Some(best) = &findings.best {
        let arm = &study.experiment.arms[best.arm];
        if best.record.score(arm, Split::Train).is_none() {
            return Err(Error::Failure(wording::NOTHING_FINITE.into()));
        }
    }
    Ok(())
}

/// Returns the findings as text: the champion, the table of arms, and where the files are.
fn describe(study: &Study, findings: &Findings) -> String {
    let Some(Best {
        arm,
        record,
        trials,
        is_unfinished,
    }) = &findings.best
    else {
        return String::new();
    };
    let summary = &findings.summary;
    let mut text = if *is_unfinished {
        format!("{}\n", wording::UNFINISHED)
    } else {
        String::new()
    };
    if summary.arms.len() == 1 || *is_unfinished {
        let cost = numbers::steps(Some(record.steps as f64));
        text += &format!(
            "The champion, from seed {} after {cost} steps, on {trials} fresh trials per \
             instance:\n\n",
            record.seed
        );
        text += &tables::fitness_per_instance(
            &study.experiment.arms[*arm].scoring_task,
            &record.evaluation,
        );
        if let StoredController::Program { program } = &record.controller {
            text += &format!("\n {program}\n");
        }
        text += "\n";
    }
    if !is_unfinished
        && (summary.arms.len() > 1
            || summary.arms[0].runs > 1
            || summary.arms[0].archive.is_some()
            || summary.target.is_some())
    {
        text += &tables::table(wording::arm_table(summary));
        text += &format!("\n{}\n\n", wording::table_note(summary));
        for verdict in wording::verdicts(summary) {
            let evidence = verdict.evidence.join("\n  ");
            text += &format!("{}\n  {evidence}\n", verdict.sentence);
        }
        if summary.arms.len() > 1 {
            text += "\n";
        }
    }
    let file = |name: &str| study.store.folder().join(name).display().to_string();
    if findings.best_with_archive(&study.experiment).is_some() {
        text += &format!("Archive   {}\n", file("archive.csv"));
    }
    text + &format!(
        "Report    {}\nPicture   {}\nChampion  {}",
        file("report.html"),
        file("trajectories.svg"),
        file("champion.json")
    )
}
