//! Searches that a Rust program plugs in.

use std::fmt;
use std::sync::{Arc, OnceLock};

use dungbeetle_evolve::{Batch, Outcome, Scope, Standing, derive_seed, finite};
use serde::{Deserialize, Serialize};

/// A search of your own, over vectors of numbers.
///
/// It must depend on nothing but its seed and what it is told. A run is then resumed by telling a
/// new one the same fitnesses again, so it needs no way to save itself.
pub trait Search: Send + Sync {
    /// Returns the genomes of the next generation, at least one.
    fn ask(&mut self) -> Vec<Vec<f32>>;

    /// Takes the fitness of each of those genomes over the training instances. Higher is better.
    ///
    /// All of them met the same noise. A fitness that was not finite is minus infinity.
    fn tell(&mut self, fitness: &[f64]);

    /// Returns the genome that it recommends now. It is called after each `tell`.
    fn champion(&self) -> Vec<f32>;
}

type Start = dyn Fn(usize, u64) -> Box<dyn Search> + Send + Sync;

/// Starts plugged-in searches.
#[derive(Clone)]
pub struct SearchFactory(Arc<Start>);

impl SearchFactory {
    /// Takes a function of the length of a genome and a seed.
    pub fn new<S: Search + 'static>(
        start: impl Fn(usize, u64) -> S + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(move |genes, seed| Box::new(start(genes, seed))))
    }
}

impl fmt::Debug for SearchFactory {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("SearchFactory")
    }
}

/// The user's search. A copy starts without one, and makes it again when it is needed.
#[derive(Default)]
struct Running(Option<Box<dyn Search>>);

impl Clone for Running {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl fmt::Debug for Running {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("Running")
    }
}

/// Makes a user's [`Search`] one like any other: it spends trials, and can be saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PluginSearch {
    scope: Scope,
    genes: usize,
    /// The fitnesses of each finished generation.
    told: Vec<Vec<Option<f64>>>,
    /// Whether a generation has been asked for and not yet told.
    is_waiting: bool,
    champion: Option<Vec<f32>>,
    #[serde(skip)]
    factory: OnceLock<SearchFactory>,
    #[serde(skip)]
    running: Running,
}

fn lowest_for_none(fitness: &[Option<f64>]) -> Vec<f64> {
    fitness
        .iter()
        .map(|fitness| fitness.unwrap_or(f64::NEG_INFINITY))
        .collect()
}

impl PluginSearch {
    /// Starts one over genomes of this length.
    pub fn new(factory: SearchFactory, genes: usize, scope: Scope) -> Self {
        Self {
            scope,
            genes,
            told: Vec::new(),
            is_waiting: false,
            champion: None,
            factory: factory.into(),
            running: Running::default(),
        }
    }

    pub(super) fn attach(&self, factory: &SearchFactory) {
        self.factory.get_or_init(|| factory.clone());
    }

    /// Returns the user's search. After a checkpoint, it first brings a new one up to date.
    fn search(&mut self) -> &mut dyn Search {
        let search = self.running.0.get_or_insert_with(|| {
            let SearchFactory(start) = self
                .factory
                .get()
                .expect("its plan has attached the factory");
            let mut search = start(self.genes, self.scope.seed);
            for fitness in &self.told {
                search.ask();
                search.tell(&lowest_for_none(fitness));
            }
            if self.is_waiting {
                search.ask();
            }
            search
        });
        &mut **search
    }

    fn checked(&self, genome: Vec<f32>) -> Vec<f32> {
        assert_eq!(
            genome.len(),
            self.genes,
            "a plugged-in search gave a genome of the wrong length"
        );
        assert!(
            genome.iter().all(|gene| gene.is_finite()),
            "a plugged-in search gave a gene that is not finite"
        );
        genome
    }
}

impl dungbeetle_evolve::Search for PluginSearch {
    type Genome = Vec<f32>;

    fn ask(&mut self) -> Batch<Vec<f32>> {
        let genomes = self.search().ask();
        assert!(
            !genomes.is_empty(),
            "a plugged-in search asked for no genome"
        );
        self.is_waiting = true;
        let generation = self.told.len() as u64;
        let noise = |instance: usize| derive_seed(self.scope.seed, &[generation, instance as u64]);
        let mut batch = Batch::default();
        for genome in genomes {
            batch.push(
                self.checked(genome),
                (0..self.scope.instances).map(|instance| (instance, noise(instance))),
            );
        }
        batch
    }

    fn tell(&mut self, outcomes: &[Outcome]) -> bool {
        let objective = |outcomes: &[Outcome]| {
            let scores: Option<Vec<f64>> = outcomes.iter().map(|outcome| outcome.fitness).collect();
            finite(self.scope.objective.of(&scores?))
        };
        let fitness: Vec<_> = outcomes
            .chunks(self.scope.instances)
            .map(objective)
            .collect();
        let search = self.search();
        search.tell(&lowest_for_none(&fitness));
        let champion = search.champion();
        self.champion = Some(self.checked(champion));
        self.told.push(fitness);
        self.is_waiting = false;
        true
    }

    fn infuse(&mut self, _genome: Vec<f32>) {
        unreachable!("an experiment that infuses into a plugged-in search is refused");
    }

    fn champion(&self) -> Option<Vec<f32>> {
        self.champion.clone()
    }

    fn standing(&self) -> Standing {
        let last: Vec<f64> = self
            .told
            .last()
            .into_iter()
            .flatten()
            .flatten()
            .copied()
            .collect();
        Standing::among(&last)
    }

    fn restarted(&self, scope: Scope) -> Self {
        Self::new(
            self.factory
                .get()
                .expect("its plan has attached the factory")
                .clone(),
            self.genes,
            scope,
        )
    }
}
