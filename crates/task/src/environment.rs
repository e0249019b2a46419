//! Many robots that are stepped from outside, as reinforcement learning does it.

use std::sync::Arc;

use dungbeetle_evolve::derive_seed;
use dungbeetle_sim::lanes::lanes_in;
use dungbeetle_sim::{Channel, LANES, Placement, Sense, Simulator, Wheels};

use crate::formula::{Evaluator, LARGEST_VARIABLE_READING};
use crate::rollout;
use crate::scoring::fresh_seed;
use crate::task::{Readings, Task};

/// The result of one robot's step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Transition {
    /// The change in what the fitness would be if the episode ended now. An episode's rewards add
    /// up to its fitness.
    pub reward: f64,
    /// Whether the episode has met `episode.until`.
    pub terminated: bool,
    /// Whether the episode has used up `episode.steps` instead.
    pub truncated: bool,
}

/// The episode that one lane runs.
#[derive(Clone, Copy, Default)]
struct LaneEpisode {
    seed: u64,
    /// The number of episodes begun since the seed was given.
    episodes: u32,
    instance: usize,
    /// The sum of this episode's rewards so far.
    total_reward: f64,
}

/// As many robots as one simulator has lanes for.
#[derive(Clone)]
struct Block {
    simulator: Simulator,
    evaluator: Evaluator,
    lanes: Vec<LaneEpisode>,
    /// A bit for each lane whose episode is over.
    ended: u64,
}

/// A vector of environments, each with one robot on the same task.
#[derive(Clone)]
pub struct Environments {
    task: Arc<Task>,
    /// What episodes are drawn from, unless a reset names an instance.
    pool: Vec<usize>,
    observed: Vec<(usize, Channel)>,
    blocks: Vec<Block>,
}

impl Environments {
    /// Makes environments that draw their instances from `pool`. Call [`Self::reset`] before
    /// anything else.
    pub fn new(task: Arc<Task>, robots: usize, pool: Vec<usize>) -> Self {
        let block = |first: usize| Block {
            simulator: task.lean_simulator(Readings::Intact),
            evaluator: Evaluator::new(&task.formulas, task.model.clone()),
            lanes: vec![LaneEpisode::default(); LANES.min(robots - first)],
            ended: 0,
        };
        let observed = task
            .robot
            .channel_list()
            .into_iter()
            .enumerate()
            .filter(|(index, _)| task.design.reads_any(*index..index + 1));
        Self {
            blocks: (0..robots).step_by(LANES).map(block).collect(),
            observed: observed.collect(),
            pool,
            task,
        }
    }

    /// Returns the names of the readings that the task's controller reads.
    pub fn observation_names(&self) -> Vec<String> {
        self.observed
            .iter()
            .map(|(_, channel)| channel.name(&self.task.robot))
            .collect()
    }

    /// Returns the largest size that each of those can have.
    pub fn observation_limits(&self) -> Vec<f32> {
        self.observed
            .iter()
            .map(|(_, channel)| observation_limit(channel))
            .collect()
    }

    /// Starts an episode for each robot in `robots`, on `instance` or on one drawn from the pool.
    ///
    /// A robot's `k`th episode since it was given a seed has the noise of trial `k` of `eval` with
    /// that seed.
    pub fn reset(&mut self, robots: &[(usize, Option<u64>)], instance: Option<usize>) {
        let mut lanes = vec![0; self.blocks.len()];
        for &(robot, seed) in robots {
            lanes[robot / LANES] |= 1 << (robot % LANES);
            if let Some(seed) = seed {
                self.blocks[robot / LANES].lanes[robot % LANES] = LaneEpisode {
                    seed,
                    ..LaneEpisode::default()
                };
            }
        }
        let pool = match &instance {
            Some(instance) => std::slice::from_ref(instance),
            None => &self.pool[..],
        };
        for (block, lanes) in self.blocks.iter_mut().zip(lanes) {
            block.ended &= !lanes;
            block.restart(&self.task, pool, lanes);
        }
    }

    /// Takes each robot's left and right command, as shares of its top speed. With `autoreset`, a
    /// robot whose episode ended in the last step ignores them, and starts its next episode.
    pub fn step(&mut self, actions: &[[f32; 2]], autoreset: bool) -> Vec<Transition> {
        let mut transitions = Vec::with_capacity(actions.len());
        for (block, actions) in self.blocks.iter_mut().zip(actions.chunks(LANES)) {
            let restarting = if autoreset { block.ended } else { 0 };
            let met_end_condition = block.step(&self.task, actions);
            block.score(&self.task, met_end_condition, restarting, &mut transitions);
            block.restart(&self.task, &self.pool, restarting);
        }
        transitions
    }

    /// Returns a row of readings for each robot. Each is scaled to 0 for nothing and 1 for the
    /// strongest signal, and clamped to its [limit](Self::observation_limits).
    pub fn observations(&self) -> Vec<f32> {
        let width = self.observed.len();
        let mut rows = vec![0.0; self.instances().count() * width];
        for (block, rows) in self
            .blocks
            .iter()
            .zip(rows.chunks_mut(LANES * width.max(1)))
        {
            for (column, (index, channel)) in self.observed.iter().enumerate() {
                let idle = channel.idle as f32;
                let scale = channel.scale();
                let limit = observation_limit(channel);
                let scaled = block.simulator.state().readings[*index]
                    .map(|raw| ((raw - idle) * scale).clamp(-limit, limit));
                for (row, &value) in rows.chunks_exact_mut(width).zip(&scaled) {
                    row[column] = value;
                }
            }
        }
        rows
    }

    /// Returns each robot's instance.
    pub fn instances(&self) -> impl Iterator<Item = usize> {
        self.blocks
            .iter()
            .flat_map(|block| &block.lanes)
            .map(|episode| episode.instance)
    }

    /// Returns where a robot and its box are.
    pub fn placement(&self, robot: usize) -> Placement {
        self.blocks[robot / LANES]
            .simulator
            .state()
            .placement(robot % LANES)
    }
}

fn observation_limit(channel: &Channel) -> f32 {
    if channel.sense == Sense::Variable {
        LARGEST_VARIABLE_READING
    } else {
        1.0
    }
}

impl Block {
    /// Returns a bit for each lane that has met the end condition.
    fn step(&mut self, task: &Task, actions: &[[f32; 2]]) -> u64 {
        let max_speed = task.robot.max_speed as f32;
        let mut wheels = Wheels::default();
        for (lane, [left, right]) in actions.iter().enumerate() {
            wheels.left[lane] = left * max_speed;
            wheels.right[lane] = right * max_speed;
        }
        let Ok(met_end_condition) = rollout::step(
            &mut self.simulator,
            &wheels,
            &task.formulas,
            &mut self.evaluator,
            true,
        );
        met_end_condition
    }

    /// Appends each lane's transition, which is empty for the lanes that are `restarting`.
    fn score(
        &mut self,
        task: &Task,
        met_end_condition: u64,
        restarting: u64,
        transitions: &mut Vec<Transition>,
    ) {
        let state = self.simulator.state();
        self.evaluator.finish(&task.formulas, state, state.live);
        let fitnesses = self.evaluator.fitness(&task.formulas);
        self.ended = 0;
        for (lane, episode) in self.lanes.iter_mut().enumerate() {
            if restarting >> lane & 1 == 1 {
                transitions.push(Transition::default());
                continue;
            }
            let terminated = met_end_condition >> lane & 1 == 1;
            let truncated = !terminated && state.steps[lane] >= task.steps as f32;
            let is_over = terminated || truncated;
            let fitness = f64::from(fitnesses[lane]);
            let before = episode.total_reward;
            // A fitness that is not finite in mid-episode may recover, so it is held back until the
            // end.
            if fitness.is_finite() || is_over {
                episode.total_reward = fitness;
            }
            transitions.push(Transition {
                reward: episode.total_reward - before,
                terminated,
                truncated,
            });
            self.ended |= u64::from(is_over) << lane;
        }
    }

    /// Starts the next episode in the lanes whose bits are set, each on one of `instances`.
    fn restart(&mut self, task: &Task, instances: &[usize], lanes: u64) {
        if lanes == 0 {
            return;
        }
        for lane in lanes_in(lanes) {
            let LaneEpisode { seed, episodes, .. } = self.lanes[lane];
            let draw = derive_seed(seed, &[episodes.into()]);
            let instance = instances[(draw % instances.len() as u64) as usize];
            self.simulator.place(
                lane,
                &task.instances[instance].placement,
                fresh_seed(seed, instance, episodes),
            );
            self.lanes[lane] = LaneEpisode {
                seed,
                episodes: episodes.wrapping_add(1),
                instance,
                total_reward: 0.0,
            };
        }
        self.simulator.sense();
        rollout::begin(
            &mut self.simulator,
            &task.formulas,
            &mut self.evaluator,
            lanes,
        );
    }
}
