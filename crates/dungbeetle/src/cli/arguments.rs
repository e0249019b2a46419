//! The commands and their options. The doc comments are the `--help` text.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, value_parser};
use dungbeetle_study::Shard;

use super::output::Output;
use super::robot_arguments::{Drive, Emulate, Line};
use super::shared_arguments::{ControllerArguments, ExperimentArguments};

/// Evolves controllers for small wheeled robots. Start with `dungbeetle run box-pushing`.
#[derive(Parser)]
#[command(name = "dungbeetle", bin_name = "dungbeetle", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub output: Output,
    /// How many threads to use; it never changes a result [default: all cores]
    #[arg(
        long,
        global = true,
        value_name = "N",
        value_parser = value_parser!(u16).range(1..=4096),
        display_order = 100
    )]
    pub threads: Option<u16>,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the presets
    List,
    /// Print a preset, with its comments, to start your own experiment from
    Init {
        /// One of the names that `list` prints
        preset: String,
    },
    /// Check an experiment without running it
    Check(Check),
    /// Evolve controllers. The same command resumes a study that was stopped
    Run(Run),
    /// Rebuild the tables and the report from the stored runs, and name any that are missing
    Report(Report),
    /// Rank the training instances by how hard they are to learn, and show how their specialists
    /// transfer
    Hardness(Hardness),
    /// Score a controller on fresh noise
    Eval(Eval),
    /// Record an episode of a controller
    Replay(Replay),
    /// Write a controller as C99, with a self-test
    Export(Export),
    /// Let a controller drive a real robot
    Drive(Drive),
    /// Simulate a robot on a pseudo-terminal, and print that terminal's path
    Emulate(Emulate),
    /// Print the JSON Schema of an experiment file, for editors
    Schema,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub experiment: ExperimentArguments,
    /// Draw the world, the starts and the sensors into a .svg or .png file, even if a start does
    /// not fit
    #[arg(long, value_name = "FILE")]
    pub preview: Option<PathBuf>,
}

#[derive(Args)]
pub struct Hardness {
    #[command(flatten)]
    pub experiment: ExperimentArguments,
    /// The folder for the two pictures [default: runs/, the experiment's name and -hardness]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The most instances to rank; more are sampled evenly
    #[arg(
        long,
        value_name = "COUNT",
        default_value_t = 24,
        value_parser = value_parser!(u16).range(1..=1000)
    )]
    pub sample: u16,
    /// Specialists per instance. Each gets 5,000 episodes, whatever the experiment's budget
    #[arg(
        long,
        value_name = "COUNT",
        default_value_t = 4,
        value_parser = value_parser!(u16).range(1..=100)
    )]
    pub seeds: u16,
    /// Decides the searches and the noise
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub experiment: ExperimentArguments,
    /// The folder for the results [default: runs/ and the experiment's name]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The first seed [default: the experiment's, or 0]
    #[arg(long, value_name = "N", value_parser = value_parser!(i64).range(0..))]
    pub seed: Option<i64>,
    /// How many seeds to run each arm from [default: the experiment's, or 1]
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(i64).range(1..))]
    pub seeds: Option<i64>,
    /// Do only every Nth run, from the Ith on, counting from 0. All shards share one folder
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Remove the study that is in the folder, and start afresh. Files that dungbeetle did not
    /// write stay
    #[arg(long, conflicts_with = "shard")]
    pub replace: bool,
    /// How often each unfinished run is saved
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = 20,
        conflicts_with = "port"
    )]
    pub checkpoint_every: u64,
    /// Learn on the real robot at this serial port
    #[arg(
        long,
        value_name = "DEVICE",
        conflicts_with = "shard",
        help_heading = "Real robot"
    )]
    pub port: Option<String>,
    #[command(flatten)]
    pub line: Line,
    /// The fewest episodes that the champion is tested on afterwards
    #[arg(
        long,
        value_name = "N",
        default_value_t = 8,
        requires = "port",
        value_parser = value_parser!(u32).range(1..=100_000),
        help_heading = "Real robot"
    )]
    pub test_episodes: u32,
}

#[derive(Args)]
pub struct Report {
    /// A folder that `run` wrote
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// The training fitness for "steps to target" [default: the study's `target`]
    #[arg(long, value_name = "FITNESS", allow_negative_numbers = true)]
    pub target: Option<f64>,
}

#[derive(Args)]
pub struct Eval {
    #[command(flatten)]
    pub controller: ControllerArguments,
    /// Episodes per instance
    #[arg(
        long,
        value_name = "N",
        default_value_t = 100,
        value_parser = value_parser!(u32).range(1..)
    )]
    pub trials: u32,
    /// Decides the noise. A run's own seed gives the scores in its results.csv, unless its arm
    /// trained on another task than the baseline's
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

#[derive(Args)]
pub struct Replay {
    #[command(flatten)]
    pub controller: ControllerArguments,
    /// The instance to start from. May be repeated, but not for .csv [default: the training
    /// instances, or the first of them for .csv and .gif]
    #[arg(long, value_name = "NAME")]
    pub instance: Vec<String>,
    /// Decides the noise. The episode is the first trial of `eval` with this seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// The file to write: .csv, .svg, .gif or .html
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
}

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    pub controller: ControllerArguments,
    /// The language to write
    #[arg(
        long,
        value_name = "LANGUAGE",
        default_value = "c",
        value_parser = ["c"],
        ignore_case = true
    )]
    pub to: String,
    /// The folder for controller.h, controller.c and self_test.c
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
}
