//! Reads a study's stored runs, and writes what they show.

use std::path::Path;

use dungbeetle_evolve::statistics::finite_mean;

use super::Study;
use super::folder::{CHAMPION, CHECKPOINT, Folder, sweep};
use super::record::{BestSoFar, RunRecord};
use super::results::ArmResults;
use super::summary::Summary;
use super::tables::Tables;
use crate::champion::{Champion, ControllerFile};
use crate::error::{Error, Result};
use crate::experiment::{Arm, Experiment, Split};
use crate::files::FORMAT;
use crate::monitor::Monitor;
use crate::scoring::Evaluation;
use crate::task::evenly;
use crate::{files, report};

/// Unfinished runs are ranked on this many episodes each, and the best gets at most this many trials per instance.
const EPISODES_TO_RANK: usize = 96;
const MOST_TRIALS_UNFINISHED: u32 = 100;

/// What the stored runs show.
pub struct Findings {
    pub summary: Summary,
    pub arms: Vec<ArmResults>,
    /// `None` if no run has a controller yet.
    pub best: Option<Best>,
}

/// The run whose champion scores highest on the baseline's training instances; the earliest of equals.
pub struct Best {
    /// Its arm's position.
    pub arm: usize,
    pub record: RunRecord,
    /// The trials per instance of its scores.
    pub trials: u32,
    /// No run has finished, so this is only the best so far.
    pub is_unfinished: bool,
}

impl Best {
    pub fn champion(&self, experiment: &Experiment) -> Champion {
        let champion = self.record.scored_champion(experiment, &experiment.arms[self.arm]);
        Champion { unfinished: self.is_unfinished, ..champion }
    }
}

/// Of the first task that has any, the candidate with the highest score.
fn highest<T>(
    experiment: &Experiment,
    mut candidates: impl FnMut(usize) -> Vec<(Option<f64>, T)>,
) -> Option<(usize, T)> {
    experiment.groups().into_iter().find_map(|group| {
        let scored = group.into_iter().flat_map(|arm| candidates(arm).into_iter().map(move |found| (arm, found)));
        scored.reduce(|a, b| if b.1.0 > a.1.0 { b } else { a }).map(|(arm, (_, candidate))| (arm, candidate))
    })
}

impl Study<'_> {
    /// Reads the stored runs, and writes nothing.
    pub fn findings(&self) -> Result<Findings> {
        self.collate(|_, _| Ok(()))
    }

    fn collate(&self, mut visit: impl FnMut(&Arm, &RunRecord) -> Result<()>) -> Result<Findings> {
        let experiment = &self.experiment;
        let mut arms = vec![ArmResults::default(); experiment.arms.len()];
        for (arm, results) in experiment.arms.iter().zip(&mut arms) {
            for seed in experiment.seeds() {
                self.monitor.carry_on()?;
                if let Some(record) = self.store.find_run(arm, seed)?.for_reading(self.monitor) {
                    visit(arm, &record)?;
                    results.add(arm, record);
                } else {
                    results.missing_seeds.push(seed);
                    results.unfinished.extend(self.store.find_best_so_far(arm, seed)?.for_reading(self.monitor));
                }
            }
        }
        let finished = highest(experiment, |arm| {
            arms[arm].best.iter().map(|record| (record.score(&experiment.arms[arm], Split::Train), record)).collect()
        });
        let trials = experiment.study.trials;
        let best = finished.map(|(arm, record)| Best { arm, record: record.clone(), trials, is_unfinished: false });
        let best = best.or_else(|| self.best_unfinished(&arms));
        Ok(Findings { summary: Summary::new(experiment, &arms), arms, best })
    }

    fn best_unfinished(&self, arms: &[ArmResults]) -> Option<Best> {
        let experiment = &self.experiment;
        let (arm, (run, genome)) = highest(experiment, |arm| {
            let task = &experiment.arms[arm].scoring_task;
            let instances = evenly(task.split(Split::Train), EPISODES_TO_RANK);
            let trials = (EPISODES_TO_RANK / instances.len()) as u32;
            let genomes = arms[arm]
                .unfinished
                .iter()
                .filter_map(|run| Some((run, task.design.genome(run.controller.as_ref()?).ok()?)));
            let score = |genome: &_, seed| {
                finite_mean(task.score(std::slice::from_ref(genome), &instances, trials, seed).fitness)
            };
            genomes.map(|(run, genome)| (score(&genome, run.seed), (run, genome))).collect()
        })?;
        let task = &experiment.arms[arm].scoring_task;
        let trials = experiment.study.trials.min(MOST_TRIALS_UNFINISHED);
        let scores = task.score(&[genome], &task.all_instances(), trials, run.seed);
        let BestSoFar { origin, arm: name, seed, steps, controller } = run.clone();
        let record = RunRecord {
            origin,
            arm: name,
            seed,
            steps,
            specialist_steps: 0,
            non_finite: scores.non_finite,
            controller: controller?,
            evaluation: Evaluation::new(task, &scores),
            own: None,
            history: Vec::new(),
        };
        Some(Best { arm, record, trials, is_unfinished: true })
    }

    /// Writes the tables, the summary, the best champion and the report. With nothing to show, it changes nothing.
    pub fn publish(&self) -> Result<Findings> {
        self.store.check_is_ours()?;
        let folder = self.store.folder();
        let _writing = self.store.folder.lock_for_writing(self.monitor)?;
        let mut tables = Tables::new(folder)?;
        let findings = self.collate(|arm, record| {
            self.store.repair_champion(arm, record, self.monitor)?;
            tables.add(arm, record)
        })?;
        let Some(best) = &findings.best else {
            let missing: Vec<_> = findings.summary.missing.iter().map(ToString::to_string).collect();
            return Err(Error::Failure(format!(
                "no run in {} has a controller: {}",
                folder.display(),
                missing.join("; ")
            )));
        };
        // The tables hold finished runs only.
        if !best.is_unfinished {
            tables.commit()?;
        }
        self.repairs.iter().try_for_each(|(path, text)| files::write(path, text))?;
        files::write(
            &folder.join("summary.json"),
            serde_json::to_vec_pretty(&findings.summary).expect("it is plain data"),
        )?;
        save_unless_older(&best.champion(&self.experiment), &folder.join(CHAMPION))?;
        report::write(folder, &self.experiment, &findings, best)?;
        sweep(folder);
        Ok(findings)
    }

    /// Puts what a study of one run has found so far where its champion will be.
    pub fn save_best_so_far(&self) -> Result<()> {
        let ([arm], 1) = (&self.experiment.arms[..], self.experiment.study.seeds) else { return Ok(()) };
        self.store.check_is_ours()?;
        let run = self.store.find_best_so_far(arm, self.experiment.study.first_seed)?.for_reading(&());
        let champion = run.and_then(|run| run.champion(arm));
        champion.map_or(Ok(()), |champion| champion.save(&self.store.folder().join(CHAMPION)))
    }
}

/// A file of an older format that holds the same champion stays as it is.
fn save_unless_older(champion: &Champion, path: &Path) -> Result<()> {
    let is_same = |old: &Champion| {
        old.format < FORMAT && (&old.controller, old.fitness) == (&champion.controller, champion.fitness)
    };
    if ControllerFile::open(path).is_ok_and(|file| file.champion().is_some_and(is_same)) {
        Ok(())
    } else {
        champion.save(path)
    }
}

/// Opens a controller's file. Where a study or a run has written no champion yet, it gives the best so far.
pub fn open_controller(path: &Path, monitor: &dyn Monitor) -> Result<ControllerFile> {
    let file = if path.is_dir() { path.join(CHAMPION) } else { path.into() };
    let is_pending = file.ends_with(CHECKPOINT) || file.ends_with(CHAMPION) && !file.exists();
    let champion = if is_pending { best_so_far(files::folder_of(&file), monitor)? } else { None };
    match champion {
        Some(champion) => Ok(ControllerFile::of_champion(path.display().to_string(), champion)),
        None => ControllerFile::open(path),
    }
}

/// Of a study's folder or of a run's. `None` if it is neither.
fn best_so_far(folder: &Path, monitor: &dyn Monitor) -> Result<Option<Champion>> {
    let Ok(folder) = folder.canonicalize() else { return Ok(None) };
    let is_study = |path: &&Path| Folder { path: path.into() }.holds_a_study();
    // A run's folder is `runs/arm-NAME/seed-N` in its study's.
    let Some(root) = folder.ancestors().step_by(3).take(2).find(is_study) else { return Ok(None) };
    let study = Study::open(root, monitor)?;
    let experiment = &study.experiment;
    if root == folder {
        return Ok(study.findings()?.best.map(|best| best.champion(experiment)));
    }
    let mut runs = study.runs().map(|(arm, seed)| (&experiment.arms[arm], seed));
    let Some((arm, seed)) = runs.find(|(arm, seed)| study.store.folder.run(arm, *seed) == folder) else {
        return Ok(None);
    };
    if let Some(record) = study.store.find_run(arm, seed)?.for_reading(monitor) {
        return Ok(Some(record.own_champion(arm)));
    }
    Ok(study.store.find_best_so_far(arm, seed)?.for_reading(monitor).and_then(|run| run.champion(arm)))
}
