//! What the searches for diversity share: they evaluate a generation, and fill an archive from it.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::archive::{Archive, Elite};
use super::grid::Grid;
use crate::leaders::{Assessment, Leaders};
use crate::problem::{Batch, Outcome};
use crate::search::{Scope, Search, Standing};

/// The part in which the searches for diversity differ: how they make their next genomes.
pub trait Emitter {
    /// Returns the next generation. It is called once the infused genomes have been evaluated.
    fn ask(&mut self, archive: &Archive<Vec<f32>>, random: &mut ChaCha8Rng) -> Vec<Vec<f32>>;

    /// Takes what those genomes did.
    fn tell(
        &mut self,
        _generation: &[Vec<f32>],
        _assessments: &[Assessment],
        _random: &mut ChaCha8Rng,
    ) {
    }

    /// Returns an emitter with the same settings that has seen nothing.
    fn restarted(&self) -> Self;
}

/// A search that keeps the best genome that its emitter finds for each cell of a grid.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Illumination<E> {
    emitter: E,
    archive: Archive<Vec<f32>>,
    leaders: Leaders<Vec<f32>>,
    random: ChaCha8Rng,
    /// The genomes of the last batch, or before the first, the infused ones.
    generation: Vec<Vec<f32>>,
    is_infused_generation: bool,
}

impl<E: Emitter> Illumination<E> {
    pub(super) fn with_emitter(emitter: E, grid: Grid, scope: Scope) -> Self {
        Self {
            emitter,
            archive: Archive::new(grid),
            leaders: Leaders::new(scope),
            random: ChaCha8Rng::seed_from_u64(scope.seed),
            generation: Vec::new(),
            is_infused_generation: false,
        }
    }
}

impl<E: Emitter> Search for Illumination<E> {
    type Genome = Vec<f32>;

    fn ask(&mut self) -> Batch<Vec<f32>> {
        if !self.is_infused_generation {
            self.generation = self.emitter.ask(&self.archive, &mut self.random);
        }
        Batch {
            needs_measures: true,
            ..self.leaders.ask(&self.generation, &mut self.random)
        }
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        let generation = std::mem::take(&mut self.generation);
        let assessments = self.leaders.tell(&generation, outcomes);
        let was_emitted = !std::mem::take(&mut self.is_infused_generation);
        if was_emitted {
            self.emitter
                .tell(&generation, &assessments, &mut self.random);
        }
        for (genome, Assessment { score, measures }) in generation.into_iter().zip(assessments) {
            if let Some(measures) = measures {
                self.archive.offer(Elite {
                    genome,
                    fitness: score,
                    measures,
                });
            }
        }
        was_emitted
    }

    fn infuse(&mut self, genome: Vec<f32>) {
        self.generation.push(genome);
        self.is_infused_generation = true;
    }

    fn champion(&self) -> Option<Vec<f32>> {
        self.leaders.champion()
    }

    fn archive(&self) -> Option<Archive<Vec<f32>>> {
        Some(self.archive.clone())
    }

    fn standing(&self) -> Standing {
        self.leaders.standing()
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::with_emitter(self.emitter.restarted(), self.archive.grid().clone(), scope)
    }
}
