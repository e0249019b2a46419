//! `run` and `report`.

use std::time::{Duration, Instant};

use dungbeetle_report::{numbers, wording};
use dungbeetle_study::{Disk, Start, Study};
use dungbeetle_task::controller::StoredController;
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::instance::Split;
use dungbeetle_task::monitor::Monitor;
use dungbeetle_task::run::{Best, Findings};

use super::arguments::{Report, Run};
use super::output::Output;
use super::tables;
use super::terminal::Terminal;

/// Starts or resumes a study, and reports on it once all its runs are stored.
pub fn run(arguments: &Run, output: Output) -> Result<()> {
    let mut layers = arguments.experiment.layers()?;
    for (key, value) in [
        ("study.first_seed", arguments.seed),
        ("study.seeds", arguments.seeds),
    ] {
        value
            .into_iter()
            .for_each(|value| layers.set_value(key, value));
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
    let (started, terminal) = (Instant::now(), Terminal::new(output).catching_signals()?);
    if let Some(port) = &arguments.port {
        let study = super::robot::learn(experiment, port, arguments, &folder, &terminal)?;
        return conclude(&study, &study.publish()?, &terminal, output);
    }
    let start = Start {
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
        return output.print(
            &output
                .json
                .then(|| study.findings())
                .transpose()?
                .map(|findings| findings.summary),
            || rest,
        );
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
    let terminal = Terminal::new(Output {
        quiet: true,
        ..output
    });
    let mut study = Study::open(Disk::host(), &arguments.folder, &terminal)?;
    if arguments.target.is_some_and(|target| !target.is_finite()) {
        return Err(Error::Input("--target must be a finite number".into()));
    }
    study.experiment.study.target = arguments.target.or(study.experiment.study.target);
    conclude(&study, &study.publish()?, &terminal, output)
}

/// Prints the findings, and fails if no champion has a finite fitness.
fn conclude(study: &Study, findings: &Findings, terminal: &Terminal, output: Output) -> Result<()> {
    wording::warnings(&findings.summary)
        .iter()
        .for_each(|warning| terminal.warn(warning));
    output.print(&findings.summary, || describe(study, findings))?;
    match &findings.best {
        Some(best)
            if best
                .record
                .score(&study.experiment.arms[best.arm], Split::Train)
                .is_none() =>
        {
            Err(Error::Failure(wording::NOTHING_FINITE.into()))
        }
        _ => Ok(()),
    }
}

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
        && (summary.arms.len() > 1 || summary.arms[0].runs > 1 || summary.target.is_some())
    {
        text += &tables::table(wording::arm_table(summary));
        text += &format!("\n{}\n\n", wording::table_note(summary));
        text.extend(wording::verdicts(summary).iter().map(|verdict| {
            format!(
                "{}\n  {}\n",
                verdict.sentence,
                verdict.evidence.join("\n  ")
            )
        }));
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
