//! Each search method's settings, with their defaults and limits.
//!
//! A method gets a key only through `take!`, which also records it. So a key that was given and is
//! not recorded has no effect, and [`super::unused`] finds it.

use dungbeetle_evolve::diversity::{CmaMaeSettings, DiversitySettings};
use dungbeetle_evolve::network::{Operator, OperatorSettings, Topology};
use dungbeetle_evolve::program::{MAX_DEPTH, MAX_NODES, TreeLimits};
use dungbeetle_evolve::{
    CmaEs, GaSettings, Gp, GpSettings, Ingredient, MAX_WEIGHTS_AT_ONCE, RacingGpSettings,
    Selection, StrategySettings, SuccessiveHalvingSettings,
};

use super::invalid::{Checked, Invalid, at_most, take, within};
use super::search::{Infuse, Method, SearchSpec};
use super::values::{Count, OrFalse};
use dungbeetle_task::search::{Genomes, SearchProblem, Settings};

const MAX_POPULATION: usize = 10_000;
/// The memory of CMA-ES grows with the square of its weights, and its time with the cube.
const MAX_CMA_ES_WEIGHTS: usize = 2000;
const MAX_EPISODES_PER_INDIVIDUAL: usize = 10_000_000;
/// By default the budget pays for at least this many of the GA's longest retests.
const FEWEST_RETESTS: u64 = 50;
const DEFAULT_LEARNING_RATE: f64 = 0.03;

/// The defaults of a method that samples around a centre, and the smallest population it takes.
struct StrategyDefaults {
    population: usize,
    min_population: usize,
    sigma: f64,
}

const OPEN_ES: StrategyDefaults = StrategyDefaults {
    population: 32,
    min_population: 4,
    sigma: 0.1,
};
const HILL_CLIMB: StrategyDefaults = StrategyDefaults {
    population: 6,
    min_population: 1,
    sigma: 0.05,
};

const NOVELTY: StrategyDefaults = StrategyDefaults {
    population: 30,
    min_population: 2,
    sigma: 0.2,
};
const MAP_ELITES: StrategyDefaults = StrategyDefaults {
    population: 64,
    min_population: 1,
    sigma: 0.2,
};
const CMA_MAE: StrategyDefaults = StrategyDefaults {
    population: 16,
    min_population: 4,
    sigma: 0.25,
};
const NEAT: StrategyDefaults = StrategyDefaults {
    population: 150,
    min_population: 2,
    sigma: 0.5,
};
const DEFAULT_EMITTERS: usize = 5;
const DEFAULT_THRESHOLD_RATE: f64 = 0.3;

/// The settings of a search, and of the specialists that are infused into it.
pub(super) struct MethodSettings {
    pub main: Settings,
    pub specialists: Settings,
}

impl MethodSettings {
    /// Gives the specialists the same settings as the main search.
    pub fn shared(settings: Settings) -> Self {
        Self {
            main: settings.clone(),
            specialists: settings,
        }
    }
}

/// Rounds a population down to an even number, for methods that sample in mirrored pairs.
fn whole_pairs(population: usize) -> usize {
    population / 2 * 2
}

/// Refuses a method that evolves another kind of controller than the experiment has.
fn wrong_kind(actual: &str, needed: &str) -> Invalid {
    Invalid::new(
        "search.method",
        format!("this method evolves {needed}s, and the controller is a {actual}"),
        format!("use `method = \"auto\"`, or set `controller.kind = \"{needed}\"`"),
    )
}

// Throughout, `given` is the section as the user wrote it, and `self` records the keys taken.
impl SearchSpec {
    /// Returns the settings of the chosen method and of its specialists.
    pub(super) fn settings(
        &mut self,
        given: &Self,
        problem: &SearchProblem,
    ) -> Checked<MethodSettings> {
        let main = match (&problem.genomes, given.method) {
            (Genomes::Networks(topology), _) => {
                self.network_settings(given, topology.clone(), problem)?
            }
            (Genomes::Programs(language), Method::Gp) => {
                let settings = self.gp(given, GpSettings::default())?;
                let tournament = take!(
                    self,
                    given.tournament,
                    Gp::TOURNAMENT,
                    Gp::TOURNAMENT..=settings.population
                );
                Settings::Gp((settings, tournament), language.clone())
            }
            (Genomes::Programs(language), Method::Auto) => {
                Settings::RacingGp(self.racing_gp(given)?, language.clone())
            }
            (Genomes::Programs(_), _) => return Err(wrong_kind("program", "network")),
        };
        let Settings::HillClimb(_, topology) = &main else {
            return Ok(MethodSettings::shared(main));
        };
        let specialists = Settings::Ga(
            self.hill_climb_specialists(given, problem)?,
            topology.clone(),
        );
        Ok(MethodSettings { main, specialists })
    }

    /// Returns the settings of the GA that evolves specialists for a hill climber. The paper asks
    /// whether climbing can go on from a specialist that the paper's own GA evolved.
    fn hill_climb_specialists(
        &mut self,
        given: &Self,
        problem: &SearchProblem,
    ) -> Checked<(GaSettings, OperatorSettings)> {
        // `population` counts the climber's neighbours, so the GA neither reads nor records it.
        let given = Self {
            population: None,
            ..given.clone()
        };
        let mut recorded = self.clone();
        let settings = recorded.ga(&given, problem)?;
        recorded.population = self.population;
        // Without specialists the GA's keys have no effect, and so stay unrecorded.
        let has_specialists = self.infuse != Some(Infuse::Instances(Vec::new()));
        if has_specialists {
            *self = recorded;
        }
        Ok(settings)
    }

    fn network_settings(
        &mut self,
        given: &Self,
        topology: Topology,
        problem: &SearchProblem,
    ) -> Checked<Settings> {
        Ok(match given.method {
            Method::Auto => Settings::SuccessiveHalving(self.successive_halving(given)?, topology),
            Method::CmaEs => Settings::CmaEs(self.cma_es(given, topology.genes())?, topology),
            Method::OpenEs => Settings::OpenEs(self.open_es(given)?, topology),
            Method::HillClimb => Settings::HillClimb(self.strategy(given, HILL_CLIMB)?, topology),
            Method::Ga | Method::Islands | Method::Lexicase | Method::Saw => {
                Settings::Ga(self.ga(given, problem)?, topology)
            }
            Method::Novelty => {
                Settings::Novelty(self.diversity(given, NOVELTY, problem)?, topology)
            }
            Method::MapElites => {
                Settings::MapElites(self.diversity(given, MAP_ELITES, problem)?, topology)
            }
            Method::CmaMae => {
                Settings::CmaMae(self.cma_mae(given, topology.genes(), problem)?, topology)
            }
            Method::Neat => Settings::Neat(self.neat(given, &topology)?, topology),
            Method::Gp => return Err(wrong_kind("network", "program")),
        })
    }

    fn strategy(&mut self, given: &Self, defaults: StrategyDefaults) -> Checked<StrategySettings> {
        let populations = defaults.min_population..=MAX_POPULATION;
        Ok(StrategySettings {
            population: take!(self, given.population, defaults.population, populations),
            sigma: take!(self, given.sigma, defaults.sigma, 1e-6..=1e3),
            learning_rate: 0.0,
        })
    }

    fn successive_halving(&mut self, given: &Self) -> Checked<SuccessiveHalvingSettings> {
        let SuccessiveHalvingSettings {
            starters,
            population,
            sigma,
            ..
        } = SuccessiveHalvingSettings::default();
        let strategy = self.strategy(
            given,
            StrategyDefaults {
                population,
                min_population: 4,
                sigma,
            },
        )?;
        let population = whole_pairs(strategy.population);
        self.population = Some(population);
        Ok(SuccessiveHalvingSettings {
            starters: take!(self, given.starters, starters, 1..=1000),
            population,
            sigma: strategy.sigma,
            without: self.without(given, Ingredient::OF_HALVING),
        })
    }

    /// Returns the ingredients to leave out, among those that the method has.
    fn without(&mut self, given: &Self, its_own: &[Ingredient]) -> Vec<Ingredient> {
        self.without.clone_from(&given.without);
        self.without
            .retain(|ingredient| its_own.contains(ingredient));
        self.without.clone()
    }

    fn cma_es(&mut self, given: &Self, weights: usize) -> Checked<StrategySettings> {
        at_most(
            "search.method",
            weights,
            MAX_CMA_ES_WEIGHTS,
            "weights for `cma-es`",
        )?;
        let defaults = StrategyDefaults {
            population: CmaEs::population_for(weights),
            min_population: 4,
            sigma: 0.2,
        };
        self.strategy(given, defaults)
    }

    fn open_es(&mut self, given: &Self) -> Checked<StrategySettings> {
        let mut settings = self.strategy(given, OPEN_ES)?;
        settings.learning_rate =
            take!(self, given.learning_rate, DEFAULT_LEARNING_RATE, 1e-6..=1e3);
        self.population = Some(whole_pairs(settings.population));
        Ok(settings)
    }

    fn diversity(
        &mut self,
        given: &Self,
        defaults: StrategyDefaults,
        problem: &SearchProblem,
    ) -> Checked<DiversitySettings> {
        let StrategySettings {
            population, sigma, ..
        } = self.strategy(given, defaults)?;
        let archive = self
            .archive
            .insert(given.archive.clone().unwrap_or_default());
        Ok(DiversitySettings {
            grid: archive.resolve(&problem.measures)?,
            population,
            sigma,
        })
    }

    fn cma_mae(
        &mut self,
        given: &Self,
        weights: usize,
        problem: &SearchProblem,
    ) -> Checked<CmaMaeSettings> {
        at_most(
            "search.method",
            weights,
            MAX_CMA_ES_WEIGHTS,
            "weights for `cma-mae`",
        )?;
        // Each emitter has a covariance matrix of its own.
        let most_emitters = (MAX_WEIGHTS_AT_ONCE / weights.pow(2)).min(MAX_POPULATION);
        Ok(CmaMaeSettings {
            shared: self.diversity(given, CMA_MAE, problem)?,
            emitters: take!(self, given.emitters, DEFAULT_EMITTERS, 1..=most_emitters),
            learning_rate: take!(self, given.learning_rate, DEFAULT_THRESHOLD_RATE, 0.0..=1.0),
            min_fitness: given
                .archive
                .as_ref()
                .and_then(|archive| archive.min_fitness),
        })
    }

    fn neat(&mut self, given: &Self, topology: &Topology) -> Checked<StrategySettings> {
        if !topology.is_cascade() {
            return Err(Invalid::new(
                "search.method",
                "`neat` evolves the structure of a network, and so needs a network that is a cascade",
                "leave out `controller.cascade = false`. For plain vectors, choose another method",
            ));
        }
        self.strategy(given, NEAT)
    }

    /// Returns the paper's numbers of trials, or fewer if they would use up the budget before
    /// anything has evolved.
    fn default_trials(&self, problem: &SearchProblem) -> [u32; 3] {
        let [first, second, most] = GaSettings::default().trials;
        let Some(Count(budget)) = self.budget.as_ref().and_then(OrFalse::value) else {
            return [first, second, most];
        };
        let steps_per_round = problem.instances.len() as u64 * problem.steps_per_trial;
        let affordable = budget / FEWEST_RETESTS / steps_per_round;
        let most = affordable.clamp(1, most.into()) as u32;
        [first, second.min(most.isqrt()), most]
    }

    fn ga(
        &mut self,
        given: &Self,
        problem: &SearchProblem,
    ) -> Checked<(GaSettings, OperatorSettings)> {
        let defaults = GaSettings {
            trials: self.default_trials(problem),
            ..GaSettings::default()
        };
        let selection = match given.method {
            Method::Lexicase => Selection::Lexicase,
            Method::Saw => Selection::Saw,
            _ => defaults.selection,
        };
        let tournament = match given.method {
            Method::Lexicase => defaults.tournament,
            _ => take!(
                self,
                given.tournament,
                defaults.tournament,
                1..=MAX_POPULATION
            ),
        };
        let populations = 2..=MAX_POPULATION;
        let retest_above = take!(self, given.retest_above, defaults.retest_above.into());
        let settings = GaSettings {
            population: take!(self, given.population, defaults.population, populations),
            selection,
            tournament,
            crowding: take!(self, given.crowding, defaults.crowding, 1..=MAX_POPULATION),
            replacement: take!(self, given.replacement, defaults.replacement),
            trials: take!(self, given.trials, defaults.trials),
            retest_above: retest_above.value().copied(),
        };
        check_trials(settings.trials, problem.instances.len())?;
        if let Some(threshold) = settings.retest_above {
            within("search.retest_above", threshold, -1e30..=1e30)?;
        }
        Ok((settings, self.operators(given)?))
    }

    fn operators(&mut self, given: &Self) -> Checked<OperatorSettings> {
        let paper = OperatorSettings::default();
        let mut rates = paper.rates;
        for (&operator, &rate) in &given.operators {
            rates[operator as usize] = within("search.operators", rate, 0.0..=1e6)?;
        }
        if rates.iter().all(|&rate| rate == 0.0) {
            let help = "give one of them a rate above 0";
            return Err(Invalid::new(
                "search.operators",
                "every operator is left out",
                help,
            ));
        }
        self.operators = Operator::ALL.into_iter().zip(rates).collect();
        Ok(OperatorSettings {
            rates,
            weight_chance: take!(self, given.weight_chance, paper.weight_chance, 0.0..=1.0),
            weight_change: take!(self, given.weight_change, paper.weight_change, 1e-6..=1e3),
            removal_chance: take!(self, given.removal_chance, paper.removal_chance, 0.0..=1.0),
            switch_chance: take!(self, given.switch_chance, paper.switch_chance, 0.0..=1.0),
            conventions: take!(self, given.conventions, paper.conventions),
        })
    }

    fn gp(&mut self, given: &Self, defaults: GpSettings) -> Checked<GpSettings> {
        let GpSettings {
            population,
            crossover,
            mutation,
            initial_depth,
            limits,
        } = defaults;
        Ok(GpSettings {
            population: take!(self, given.population, population, 4..=MAX_POPULATION),
            crossover: take!(self, given.crossover, crossover),
            mutation: take!(self, given.mutation, mutation, 0.0..=1.0),
            initial_depth: take!(self, given.initial_depth, initial_depth, 2..=MAX_DEPTH),
            limits: TreeLimits {
                max_nodes: take!(self, given.max_nodes, limits.max_nodes, 1..=MAX_NODES),
                max_depth: take!(self, given.max_depth, limits.max_depth, 1..=MAX_DEPTH),
            },
        })
    }

    fn racing_gp(&mut self, given: &Self) -> Checked<RacingGpSettings> {
        Ok(RacingGpSettings {
            trees: self.gp(given, RacingGpSettings::default().trees)?,
            without: self.without(given, Ingredient::OF_RACING),
        })
    }
}

fn check_trials(trials: [u32; 3], instances: usize) -> Checked {
    let [first, _, most] = trials;
    if first == 0 || !trials.is_sorted() {
        return Err(Invalid::new(
            "search.trials",
            "the three numbers of trials must start above 0 and not fall",
            "the paper has [1, 10, 100]",
        ));
    }
    at_most(
        "search.trials",
        most as usize * instances,
        MAX_EPISODES_PER_INDIVIDUAL,
        "episodes for one individual",
    )
}
