//! A finished run's archive.
//!
//! During a search an archive is a collection of lucky draws: each cell keeps the highest of many
//! noisy scores, and some elites landed there by chance. So all elites run again on fresh noise,
//! and are sorted into an empty grid by what they do then.

use dungbeetle_evolve::diversity::{Archive, Elite};
use dungbeetle_evolve::statistics::finite_mean;

use crate::file::Arm;
use dungbeetle_task::controller::{Genome, StoredController};
use dungbeetle_task::instance::Split;
use dungbeetle_task::scoring::{Scores, Scoring};

/// Under noise an elite gets about this many episodes, and at least one on each instance.
const EPISODES_PER_ELITE: usize = 32;

/// Returns the scoring of a search's elites on the training instances. Without an archive it is
/// empty.
pub(super) fn scoring(
    arm: &Arm,
    archive: Option<Archive<Genome>>,
    most_trials: u32,
    seed: u64,
) -> Scoring<'_> {
    let task = &*arm.task;
    let instances = task.split(Split::Train);
    let trials = if task.noisy {
        EPISODES_PER_ELITE.div_ceil(instances.len())
    } else {
        1
    };
    let elites = archive.map_or(Vec::new(), Archive::into_elites);
    Scoring {
        task,
        genomes: elites.into_iter().map(|elite| elite.genome).collect(),
        instances: instances.into(),
        trials: most_trials.min(trials as u32),
        seed,
        behaviour: arm.plan.behaviour,
    }
}

/// Returns the elites that hold a cell by those scores, or `None` if the arm has no archive.
pub(super) fn rebinned(
    arm: &Arm,
    scoring: &Scoring,
    scores: &Scores,
) -> Option<Vec<Elite<StoredController>>> {
    let grid = arm.plan.settings.grid()?;
    let axes = grid.0.len();
    let instances = scoring.instances.len();
    let rows = scores
        .fitness
        .chunks(instances)
        .zip(scores.measures.chunks(instances * axes));
    let mut archive = Archive::new(grid.clone());
    for (genome, (fitness, measures)) in scoring.genomes.iter().zip(rows) {
        let mean = |axis: usize| finite_mean(measures.iter().skip(axis).step_by(axes).copied());
        if let Some(fitness) = fitness.iter().copied().collect::<Option<Vec<_>>>()
            && let Some(measures) = (0..axes).map(mean).collect()
        {
            archive.offer(Elite {
                genome,
                fitness: arm.plan.objective().of(&fitness),
                measures,
            });
        }
    }
    Some(
        archive
            .map(|genome| arm.task.design.store(genome))
            .into_elites(),
    )
}
