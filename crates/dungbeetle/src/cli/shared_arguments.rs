//! The options that name an experiment or a controller, which several commands share. The doc
//! comments of the fields are the `--help` text.

use std::path::PathBuf;

use clap::Args;
use dungbeetle_experiment::Layers;
use dungbeetle_study::{Disk, open_controller, open_elite};
use dungbeetle_task::controller::Genome;
use dungbeetle_task::error::Result;
use dungbeetle_task::monitor::Monitor;
use dungbeetle_task::task::Task;

use super::terminal::Terminal;

#[derive(Args)]
pub struct Settings {
    /// Change one key of the experiment, as in --set episode.steps=200. May be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub assignments: Vec<String>,
}

#[derive(Args)]
pub struct ExperimentArguments {
    /// A preset's name or a TOML file
    pub experiment: PathBuf,
    #[command(flatten)]
    pub settings: Settings,
}

impl ExperimentArguments {
    /// Returns the folder for results when `--out` is not given.
    pub fn default_folder(&self, suffix: &str) -> PathBuf {
        let name = self
            .experiment
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        ["runs", &format!("{name}{suffix}")].iter().collect()
    }

    /// Opens the experiment and applies the `--set` options.
    pub fn layers(&self) -> Result<Layers> {
        Disk::open(&self.experiment)?.with(&self.settings.assignments)
    }
}

#[derive(Args)]
pub struct ControllerArguments {
    /// A champion.json, the folder of a study or a run, or a program in a .prog file
    pub controller: PathBuf,
    /// Take this elite from the folder's archive.csv, and not the champion
    #[arg(long, value_name = "NUMBER")]
    pub elite: Option<usize>,
    /// The preset or file to run it in [default: the champion's own]
    #[arg(long, value_name = "EXPERIMENT")]
    pub experiment: Option<PathBuf>,
    #[command(flatten)]
    pub settings: Settings,
}

impl ControllerArguments {
    /// Opens the controller, and returns it with the task to run it in.
    pub fn load(&self) -> Result<(Task, Genome)> {
        let terminal = Terminal::without_progress();
        let file = match self.elite {
            Some(number) => open_elite(&Disk::host(), &self.controller, number, &terminal)?,
            None => open_controller(&Disk::host(), &self.controller, &terminal)?,
        };
        if let Some(champion) = file.champion().filter(|champion| champion.unfinished) {
            terminal.warn(&format!(
                "this is the best controller so far of a run that is unfinished, after {} steps",
                champion.steps
            ));
        }
        dungbeetle_experiment::task_for(
            &file,
            Disk::host(),
            self.experiment.as_ref().map(Disk::open).transpose()?,
            &self.settings.assignments,
        )
    }
}
