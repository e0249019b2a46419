//! The `[search]` section.

use std::collections::BTreeMap;

use dungbeetle_evolve::network::{Conventions, Operator};
use dungbeetle_evolve::program::Crossover;
use dungbeetle_evolve::{Ingredient, Objective, Replacement};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::archive::ArchiveSpec;
use super::values::{Count, Name, OrFalse};
use dungbeetle_task::controller::StoredController;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    #[default]
    Auto,
    Ga,
    Lexicase,
    Saw,
    Islands,
    CmaEs,
    OpenEs,
    HillClimb,
    Novelty,
    MapElites,
    CmaMae,
    Neat,
    Gp,
}

impl Method {
    /// Whether it searches for diversity, and so fills an archive.
    pub fn has_archive(self) -> bool {
        matches!(self, Self::Novelty | Self::MapElites | Self::CmaMae)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a list of instance names, such as [\"5\"], or the word \"hardest\" or \
                 \"all\""
)]
pub enum Infuse {
    Instances(Vec<Name>),
    Word(Name),
}

/// How the controller is found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SearchSpec {
    /// `auto` by default. For networks also `ga`, `lexicase`, `saw`, `islands`, `cma-es`,
    /// `open-es`, `hill-climb`, `novelty`, `map-elites`, `cma-mae` and `neat`; for programs also
    /// `gp`.
    pub method: Method,
    /// The control steps that a run may spend, specialists and re-evaluations included. By default
    /// 2,050 episodes for programs, and no limit for `ga`. For the rest it is 30 million steps,
    /// 30,000 episodes or 10 generations, whichever is most.
    pub budget: Option<OrFalse<Count>>,
    /// Ends the run before its budget does. By default {ga} for `ga` without a budget, and else no
    /// limit.
    pub generations: Option<OrFalse<u32>>,
    /// Ends the run once its champion holds this fitness on fresh noise. The tests for that are
    /// paid from the budget, and take up to a twentieth of it.
    pub stop_at: Option<OrFalse<f64>>,
    /// The training instances to evolve specialists on, by name; or "all"; or "hardest", which
    /// finds them. By default none.
    pub infuse: Option<Infuse>,
    /// How long each specialist evolves; {ga} by default. Together they get at most half of the
    /// budget.
    pub specialist_generations: Option<u32>,
    /// Champion files or programs to infuse, relative to this file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub infuse_files: Vec<String>,
    /// Controllers to infuse, written out as in a champion file. `infuse_files` are stored in this
    /// form.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub infuse_controllers: Vec<StoredController>,
    /// Networks: what is maximised over the instances. `mean` by default, `worst`, or
    /// `{ worst_share = 0.25 }`.
    pub objective: Option<Objective>,
    /// `auto` for networks: how many strategies start side by side; {default} by default. A large
    /// budget starts more, and a small one fewer.
    pub starters: Option<usize>,
    /// The spread of a mutation, or that sampling starts with. By default {default} for `auto`,
    /// {cma-es} for `cma-es`, {open-es} for `open-es`, {hill-climb} for `hill-climb`, {novelty} for
    /// `novelty`, {map-elites} for `map-elites`, {cma-mae} for `cma-mae`, and {neat} for `neat`.
    pub sigma: Option<f64>,
    /// For `open-es` it is Adam's step, {open-es} by default. For `cma-mae` it is how fast a cell's
    /// threshold rises, {cma-mae} by default.
    pub learning_rate: Option<f64>,
    /// By default {ga} for `ga` and its variants, {program} for programs, {default} for `auto` (per
    /// strategy, at first), 4 + 3 ln(weights) for `cma-es`, {open-es} for `open-es`, {hill-climb}
    /// neighbours for `hill-climb`, {novelty} for `novelty`, {map-elites} for `map-elites`,
    /// {cma-mae} per emitter for `cma-mae`, and {neat} for `neat`.
    pub population: Option<usize>,
    /// `cma-mae`: how many CMA-ES distributions run side by side; {cma-mae} by default.
    pub emitters: Option<usize>,
    /// `novelty`, `map-elites` and `cma-mae`: the grid that behaviours are sorted into.
    pub archive: Option<ArchiveSpec>,
    /// For `ga` it is how many members compete to be a parent, {ga} by default. For `gp` it is how
    /// many programs run in a tournament, whose best two replace its worst two, {gp} by default.
    pub tournament: Option<usize>,
    /// `ga`: how often each operator is chosen, relative to the others, as in `{ node-crossover = 0
    /// }`. One that is not named has 1. They are `uniform-crossover`, `weight-mutation`,
    /// `node-mutation`, `node-crossover`, `node-existence-mutation` and `connectivity-mutation`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub operators: BTreeMap<Operator, f64>,
    /// `ga`: the chance that weight mutation changes any one weight; {ga} by default.
    pub weight_chance: Option<f64>,
    /// `ga`: the most that a mutation changes a weight by; {ga} by default.
    pub weight_change: Option<f64>,
    /// `ga`: the chance that node existence mutation removes its node, and does not connect it;
    /// {ga} by default.
    pub removal_chance: Option<f64>,
    /// `ga`: the chance that connectivity mutation switches any one connection; {ga} by default.
    pub switch_chance: Option<f64>,
    /// `ga`: what two parents are made to agree on before they are crossed. It is the `signs` of
    /// their hidden nodes, their `order`, `both` or `none`; {ga} by default.
    pub conventions: Option<Conventions>,
    /// `ga`: a child replaces one of this many members, drawn from all but the best; {ga} by
    /// default.
    pub crowding: Option<usize>,
    /// `ga`: which of those it replaces. `similar` by default, or `worst`.
    pub replacement: Option<Replacement>,
    /// `ga`: trials per instance at first, above `retest_above`, and for a would-be best; {ga}
    /// by default, and fewer if a would-be best would take over a fiftieth of the budget.
    pub trials: Option<[u32; 3]>,
    /// `ga`: the fitness that earns more trials. By default, or with `false`, the last generation's
    /// mean.
    pub retest_above: Option<OrFalse<f64>>,
    /// Programs: `random`, `h1`, `h2`, `h3`, `marking` or `used`. By default {gp} for `gp`,
    /// {program} for `auto`.
    pub crossover: Option<Crossover>,
    /// Programs: the chance that a child is mutated; by default {gp} for `gp`, and {program} for
    /// `auto`, where it takes the place of crossover.
    pub mutation: Option<f64>,
    /// Programs: of the deepest trees in the first population; {gp} by default.
    pub initial_depth: Option<usize>,
    /// Programs: no operator makes a tree with more nodes; {gp} by default.
    pub max_nodes: Option<usize>,
    /// Programs: no operator makes a deeper tree; {gp} by default.
    pub max_depth: Option<usize>,
    /// `auto`: ingredients to leave out, for an ablation. For networks, any of `hard-instances`,
    /// `exploration`, `behaviour` and `newcomers`. For programs, any of `racing`, `caution`,
    /// `novelty`, `used-mutation`, `early-stopping`, `final-race` and `exploration`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<Ingredient>,
    /// The name of a search that a Rust program has plugged in. It takes the place of `auto`.
    #[schemars(skip)]
    pub plugin: Option<String>,
}
