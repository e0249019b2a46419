//! The genetic algorithm of Spronck, Sprinkhuizen-Kuyper and Postma, "Infused Evolutionary
//! Learning", section 2.3.
//!
//! The algorithm itself is in [`steady_state`], and [`overlap`] packs its trials into batches.
//! [`lexicase`] and [`saw`] are alternatives to its selection. This file implements [`Search`].

mod individual;
mod lexicase;
mod overlap;
mod saw;
mod settings;
mod steady_state;

use serde::{Deserialize, Serialize};

use self::overlap::OverlappingBirths;
pub use self::settings::{GaSettings, Replacement, Selection};
use self::steady_state::SteadyState;
use crate::problem::{Batch, Outcome};
use crate::ranking::best_first;
use crate::search::{Scope, Search, Standing};
use crate::variation::Variation;

/// A steady-state genetic algorithm with tournament selection, crowding and elitism, which gives
/// fitter children more trials.
///
/// It follows Spronck, Sprinkhuizen-Kuyper and Postma, "Infused Evolutionary Learning", section
/// 2.3. With [`NetworkVariation`](crate::network::NetworkVariation) it also has that paper's
/// operators.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(
    serialize = "V: Serialize, V::Genome: Serialize",
    deserialize = "V: Deserialize<'de>, V::Genome: Deserialize<'de>"
))]
pub struct Ga<V: Variation> {
    state: SteadyState<V>,
    births: OverlappingBirths<V::Genome>,
}

impl<V: Variation> Ga<V> {
    /// Starts a search whose first population is the infused genomes, filled up with random ones.
    pub fn new(settings: GaSettings, variation: V, scope: Scope) -> Self {
        Self {
            state: SteadyState::new(settings, variation, scope),
            births: OverlappingBirths::new(),
        }
    }

    /// Returns every member with its estimated fitness.
    pub fn population(&self) -> impl Iterator<Item = (&V::Genome, f64)> {
        self.state
            .population
            .iter()
            .map(|member| (&member.genome, member.fitness))
    }
}

impl<V: Variation> Search for Ga<V> {
    type Genome = V::Genome;

    fn ask(&mut self) -> Batch<V::Genome> {
        self.births.ask(&mut self.state)
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        let births_before = self.state.completed_births;
        self.births.tell(&mut self.state, outcomes);
        self.state.completed_births > births_before && self.state.births_into_generation() == 0
    }

    fn infuse(&mut self, genome: V::Genome) {
        self.state.infused.push_back(genome);
    }

    fn champion(&self) -> Option<V::Genome> {
        if let Some(best) = self.state.population.get(self.state.best) {
            return Some(best.genome.clone());
        }
        // The population is empty for as long as its first member is being retested.
        let first = self.births.oldest()?.children.first()?;
        (first.trials_done > 0).then(|| first.genome.clone())
    }

    fn elite(&self, count: usize) -> Vec<V::Genome> {
        let fitnesses: Vec<_> = self.population().map(|(_, fitness)| fitness).collect();
        let others = best_first(&fitnesses)
            .into_iter()
            .filter(|&member| member != self.state.best);
        let others = others.map(|member| self.state.population[member].genome.clone());
        self.champion()
            .into_iter()
            .chain(others)
            .take(count)
            .collect()
    }

    fn standing(&self) -> Standing {
        self.state.standing()
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::new(
            self.state.settings.clone(),
            self.state.variation.clone(),
            scope,
        )
    }
}
