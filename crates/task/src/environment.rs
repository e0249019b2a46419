//! Many robots that are stepped from outside, as reinforcement learning does it.

use std::sync::Arc;

use dungbeetle_evolve::derive_seed;
use dungbeetle_sim::lanes::lanes_in;
use dungbeetle_sim::{Channel, LANES, Placement, Simulator, Wheels};

use crate::formula::Evaluator;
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
struct Seat {
    seed: u64,
    /// The number of episodes begun since the seed was given.
    episodes: u32,
    instance: usize,
    /// The sum of this episode's rewards so far.
    paid: f64,
}

/// As many robots as one simulator has lanes for.
#[derive(Clone)]
struct Block {
    simulator: Simulator,
    evaluator: Evaluator,
    seats: Vec<Seat>,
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
            evaluator: Evaluator::new(&task.formulas, task.model.instruction_set()),
            seats: vec![Seat::default(); LANES.min(robots - first)],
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
            .map(|(_, channel)| channel.name())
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
                self.blocks[robot / LANES].seats[robot % LANES] = Seat {
                    seed,
                    ..Seat::default()
                };
            }
        }
        let pool = instance
            .as_ref()
            .map_or(&self.pool[..], std::slice::from_ref);
        for (block, lanes) in self.blocks.iter_mut().zip(lanes) {
            block.ended &= !lanes;
            block.restart(&self.task, pool, lanes);
        }
    }

    /// Takes each robot's left and right command, as shares of its top speed. With `autoreset`, a
    /// robot whose episode ended in the last step ignores them, and starts its next episode.
    pub fn step(&mut self, actions: &[[f32; 2]], autoreset: bool) -> Vec<Transition> {
        let (task, mut transitions) = (&self.task, Vec::with_capacity(actions.len()));
        for (block, actions) in self.blocks.iter_mut().zip(actions.chunks(LANES)) {
            let mut wheels = Wheels::default();
            for (lane, action) in actions.iter().enumerate() {
                [wheels.left[lane], wheels.right[lane]] =
                    action.map(|share| share * task.robot.max_speed as f32);
            }
            block.simulator.drive(&wheels);
            block.simulator.sense();
            let state = block.simulator.state();
            let ended = std::mem::take(&mut block.ended);
            let restarting = if autoreset { ended } else { 0 };
            let until = block.evaluator.advance(&task.formulas, state);
            block.evaluator.finish(&task.formulas, state, state.live);
            let fitness = block.evaluator.fitness(&task.formulas);
            for (lane, seat) in block.seats.iter_mut().enumerate() {
                let (terminated, fitness) = (until >> lane & 1 == 1, f64::from(fitness[lane]));
                let truncated = !terminated && state.steps[lane] >= task.steps as f32;
                // A fitness that is not finite in mid-episode may recover, so it is held back until
                // the end.
                let due = if fitness.is_finite() || terminated || truncated {
                    fitness
                } else {
                    seat.paid
                };
                let transition = Transition {
                    reward: due - std::mem::replace(&mut seat.paid, due),
                    terminated,
                    truncated,
                };
                transitions.push(if restarting >> lane & 1 == 1 {
                    Transition::default()
                } else {
                    transition
                });
                block.ended |= u64::from(terminated || truncated) << lane & !restarting;
            }
            block.restart(task, &self.pool, restarting);
        }
        transitions
    }

    /// Returns a row of readings for each robot. Each is scaled to 0 for nothing and 1 for the
    /// strongest signal, and clamped between -1 and 1.
    pub fn observations(&self) -> Vec<f32> {
        let width = self.observed.len();
        let mut rows = vec![0.0; self.instances().count() * width];
        for (block, rows) in self
            .blocks
            .iter()
            .zip(rows.chunks_mut(LANES * width.max(1)))
        {
            for (column, (index, channel)) in self.observed.iter().enumerate() {
                let (idle, scale) = (channel.idle as f32, channel.scale());
                let scaled = block.simulator.state().readings[*index]
                    .map(|raw| ((raw - idle) * scale).clamp(-1.0, 1.0));
                rows.chunks_exact_mut(width)
                    .zip(&scaled)
                    .for_each(|(row, &value)| row[column] = value);
            }
        }
        rows
    }

    /// Returns each robot's instance.
    pub fn instances(&self) -> impl Iterator<Item = usize> {
        self.blocks
            .iter()
            .flat_map(|block| &block.seats)
            .map(|seat| seat.instance)
    }

    /// Returns where a robot and its box are.
    pub fn placement(&self, robot: usize) -> Placement {
        self.blocks[robot / LANES]
            .simulator
            .state()
            .placement(robot % LANES)
    }
}

impl Block {
    fn restart(&mut self, task: &Task, instances: &[usize], lanes: u64) {
        if lanes == 0 {
            return;
        }
        for lane in lanes_in(lanes) {
            let Seat { seed, episodes, .. } = self.seats[lane];
            let instance = instances
                [(derive_seed(seed, &[episodes.into()]) % instances.len() as u64) as usize];
            self.simulator.place(
                lane,
                &task.instances[instance].placement,
                fresh_seed(seed, instance, episodes),
            );
            self.seats[lane] = Seat {
                seed,
                episodes: episodes.wrapping_add(1),
                instance,
                paid: 0.0,
            };
        }
        self.simulator.sense();
        self.evaluator
            .begin(&task.formulas, self.simulator.state(), lanes);
    }
}
