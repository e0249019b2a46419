//! What a search must know of its problem.

use dungbeetle_evolve::network::Topology;
use dungbeetle_evolve::program::Language;

/// What a search must know of its problem, which need not be a robot's.
#[derive(Clone, Debug)]
pub struct SearchProblem {
    /// The training instances' names.
    pub instances: Vec<String>,
    /// The greatest number of steps in a trial.
    pub steps_per_trial: u64,
    /// Whether a trial depends on its seed.
    pub noisy: bool,
    /// What describes a behaviour, as far as the problem knows. Only an archive needs it.
    pub measures: Vec<Measure>,
    /// What is searched for.
    pub genomes: Genomes,
}

/// The space of genomes that a search explores.
#[derive(Clone, Debug)]
pub enum Genomes {
    /// The weights of networks with this topology.
    Networks(Topology),
    /// The programs of this language.
    Programs(Language),
}

/// One of the numbers that describe an episode.
#[derive(Clone, Debug, PartialEq)]
pub struct Measure {
    /// Its formula.
    pub name: String,
    /// Its lowest and highest possible values, if they are known and differ.
    pub range: Option<[f64; 2]>,
    /// Whether it is only ever 0 or 1.
    pub is_flag: bool,
}
