//! Reads a study's stored runs, and writes what they show.

use std::path::Path;

use dungbeetle_experiment::Arm;
use dungbeetle_experiment::champion::{Champion, ControllerFile};
use dungbeetle_experiment::run::{ArmResults, Findings, RunRecord};
use dungbeetle_experiment::version::{FORMAT, NUMERICS};
use dungbeetle_report::page;
use dungbeetle_task::error::{Error, Result};

use crate::disk::Disk;
use crate::files;
use crate::folder::{ARCHIVE, CHAMPION, remove_stale_drafts};
use crate::store::save_archive;
use crate::study::Study;
use crate::tables::Tables;

impl Study<'_> {
    /// Reads the stored runs, and writes nothing.
    pub fn findings(&self) -> Result<Findings> {
        self.collate(|_, _| Ok(()))
    }

    /// Gathers the results of all runs, and shows each finished run to `visit`.
    fn collate(&self, mut visit: impl FnMut(&Arm, &RunRecord) -> Result<()>) -> Result<Findings> {
        let experiment = &self.experiment;
        let mut arms = vec![ArmResults::default(); experiment.arms.len()];
        for (arm, results) in experiment.arms.iter().zip(&mut arms) {
            for seed in experiment.seeds() {
                self.monitor.check_interrupt()?;
                if let Some(record) = self.store.find_run(arm, seed)?.for_reading(self.monitor) {
                    visit(arm, &record)?;
                    results.add(arm, record);
                } else {
                    results.missing_seeds.push(seed);
                    let found = self.store.find_best_so_far(arm, seed)?;
                    results.unfinished.extend(found.for_reading(self.monitor));
                }
            }
        }
        Ok(Findings::new(experiment, arms))
    }

    /// Writes the tables, the summary, the best champion and the report. With nothing to show, it
    /// changes nothing.
    pub fn publish(&self) -> Result<Findings> {
        self.store.check_is_ours()?;
        let folder = self.store.folder();
        let _writing = self.store.folder.lock_for_writing(self.monitor)?;
        let mut tables = Tables::new(folder)?;
        let findings = self.collate(|arm, record| {
            self.store.repair_champion(arm, record, self.monitor)?;
            let run_folder = self.store.folder.run(arm, record.seed);
            if !run_folder.join(ARCHIVE).exists() {
                save_archive(arm, record, &run_folder)?;
            }
            tables.add(arm, record)
        })?;
        let Some(best) = &findings.best else {
            let missing = &findings.summary.missing;
            let missing: Vec<_> = missing.iter().map(ToString::to_string).collect();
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
        for (path, text) in &self.repairs {
            files::write(path, text)?;
        }

        files::write(
            &folder.join("summary.json"),
            serde_json::to_vec_pretty(&findings.summary).expect("it is plain data"),
        )?;
        save_unless_older(&best.champion(&self.experiment), &folder.join(CHAMPION))?;
        if let Some((arm, record)) = findings.best_with_archive(&self.experiment) {
            save_archive(&self.experiment.arms[arm], record, folder)?;
        }
        for (name, text) in page::report(&self.experiment, &findings, best)? {
            files::write(&folder.join(name), text)?;
        }
        remove_stale_drafts(folder);
        Ok(findings)
    }
}

/// Writes the champion, unless a file of an older version already holds the same one.
fn save_unless_older(champion: &Champion, path: &Path) -> Result<()> {
    let is_same = |old: &Champion| {
        (old.format < FORMAT || old.numerics < NUMERICS)
            && (&old.controller, old.fitness) == (&champion.controller, champion.fitness)
    };
    if ControllerFile::open(&Disk::default(), path)
        .is_ok_and(|file| file.champion().is_some_and(is_same))
    {
        Ok(())
    } else {
        files::write(path, champion.to_json())
    }
}
