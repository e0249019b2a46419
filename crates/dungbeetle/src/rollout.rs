//! Runs episodes, one to a lane. Evolution, scoring, replay and the real robot all go through this loop.

use std::convert::Infallible;

use dungbeetle_evolve::Outcome;
use dungbeetle_sim::lanes::lanes_in;
use dungbeetle_sim::{LANES, Placement, Simulator, State, Wheels};
use rayon::prelude::*;

use crate::controller::{Controller, Genome};
use crate::formula::Evaluator;
use crate::task::Task;

/// Below this many control steps, waking another thread costs more than it saves.
const STEPS_WORTH_A_THREAD: usize = 8000;

/// What a controller senses through and drives.
pub trait Body {
    type Error;
    /// How many episodes it runs at once, in the lowest lanes.
    const LANES: usize;

    fn start(&mut self, lane: usize, placement: &Placement, seed: u64) -> Result<(), Self::Error>;
    fn sense(&mut self) -> Result<(), Self::Error>;
    fn drive(&mut self, wheels: &Wheels) -> Result<(), Self::Error>;
    fn state(&self) -> &State;
}

impl Body for Simulator {
    type Error = Infallible;
    const LANES: usize = LANES;

    fn start(&mut self, lane: usize, placement: &Placement, seed: u64) -> Result<(), Infallible> {
        self.place(lane, placement, seed);
        Ok(())
    }

    fn sense(&mut self) -> Result<(), Infallible> {
        self.sense();
        Ok(())
    }

    fn drive(&mut self, wheels: &Wheels) -> Result<(), Infallible> {
        self.drive(wheels);
        Ok(())
    }

    fn state(&self) -> &State {
        self.state()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Episode<'a> {
    pub genome: &'a Genome,
    pub start: Placement,
    pub seed: u64,
    /// See [`dungbeetle_evolve::Batch::floors`].
    pub floors: &'a [f64],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finish {
    pub outcome: Outcome,
    pub end: Placement,
    pub measures: Vec<f32>,
}

/// Sees the state before each step, and after the last, with the commands that it led to.
pub type Observer<'a> = &'a mut dyn FnMut(&State, &Wheels);

/// Which episode a lane runs, and since which tick of the loop.
#[derive(Clone, Copy, Default)]
struct Seat {
    episode: usize,
    began: u64,
}

struct Rollout<'a, B> {
    task: &'a Task,
    body: &'a mut B,
    episodes: &'a [Episode<'a>],
    controller: Box<dyn Controller + 'a>,
    evaluator: Evaluator,
    finishes: Vec<Finish>,
    seats: [Seat; LANES],
    /// A bit for each lane that is running an episode.
    live: u64,
    tick: u64,
}

impl Task {
    /// Runs episodes on one body. A lane whose episode ends takes the next one at once.
    pub fn run_on<B: Body>(
        &self,
        body: &mut B,
        episodes: &[Episode],
        mut observer: Option<Observer>,
    ) -> Result<Vec<Finish>, B::Error> {
        let instruction_set = self.model.instruction_set();
        let mut rollout = Rollout {
            task: self,
            body,
            episodes,
            controller: self.design.controller(instruction_set),
            evaluator: Evaluator::new(&self.formulas, instruction_set),
            finishes: Vec::with_capacity(episodes.len()),
            seats: [Seat::default(); LANES],
            live: 0,
            tick: 0,
        };
        let mut wheels = Wheels::default();
        loop {
            rollout.fill_lanes()?;
            let Some(deadline) = lanes_in(rollout.live).map(|lane| rollout.deadline(lane)).min() else { break };
            let mut ended = 0;
            while ended == 0 && rollout.tick < deadline {
                rollout.controller.act(&rollout.body.state().readings, &mut wheels);
                if let Some(observe) = &mut observer {
                    observe(rollout.body.state(), &wheels);
                }
                rollout.body.drive(&wheels)?;
                rollout.body.sense()?;
                ended = rollout.evaluator.advance(&self.formulas, rollout.body.state()) & rollout.live;
                rollout.tick += 1;
            }
            rollout.judge(ended);
        }
        if let Some(observe) = &mut observer {
            rollout.controller.act(&rollout.body.state().readings, &mut wheels);
            observe(rollout.body.state(), &wheels);
        }
        Ok(rollout.finishes)
    }

    /// Lets a controller drive the first lane of a body for a number of steps, with nothing scored.
    pub fn drive<B: Body>(&self, body: &mut B, genome: &Genome, steps: u64) -> Result<(), B::Error> {
        let (mut controller, mut wheels) = (self.design.controller(self.model.instruction_set()), Wheels::default());
        controller.load(1, genome);
        controller.reset(0);
        body.sense()?;
        (0..steps).try_for_each(|_| {
            controller.act(&body.state().readings, &mut wheels);
            body.drive(&wheels)?;
            body.sense()
        })
    }

    /// Simulates episodes, on as many threads as are free and worth it.
    pub fn simulate(&self, episodes: &[Episode]) -> Vec<Finish> {
        let on_this_thread = |episodes: &[Episode]| {
            let Ok(finishes) = self.run_on(&mut self.lean_simulator(), episodes, None);
            finishes
        };
        let shares = (episodes.len() * self.steps as usize / STEPS_WORTH_A_THREAD).min(rayon::current_num_threads());
        let share = episodes.len().div_ceil(shares.max(1)).next_multiple_of(LANES);
        if share >= episodes.len() {
            on_this_thread(episodes)
        } else {
            episodes.par_chunks(share.min(1024)).flat_map_iter(on_this_thread).collect()
        }
    }
}

impl<B: Body> Rollout<'_, B> {
    fn fill_lanes(&mut self) -> Result<(), B::Error> {
        let free = lanes_in(!self.live & ((1 << B::LANES) - 1));
        let (mut filled, mut same_genome) = (0, 0);
        let mut arrivals = free.zip(self.finishes.len()..self.episodes.len()).peekable();
        while let Some((lane, index)) = arrivals.next() {
            let Episode { genome, start, seed, .. } = self.episodes[index];
            self.body.start(lane, &start, seed)?;
            self.seats[lane] = Seat { episode: index, began: self.tick };
            self.finishes.push(Finish { outcome: Outcome::default(), end: start, measures: Vec::new() });
            (filled, same_genome) = (filled | 1 << lane, same_genome | 1 << lane);
            if arrivals.peek().is_none_or(|&(_, next)| !std::ptr::eq(self.episodes[next].genome, genome)) {
                self.controller.load(std::mem::take(&mut same_genome), genome);
            }
        }
        if filled != 0 {
            lanes_in(filled).for_each(|lane| self.controller.reset(lane));
            self.body.sense()?;
            self.evaluator.begin(&self.task.formulas, self.body.state(), filled);
            self.live |= filled;
        }
        Ok(())
    }

    /// The tick at which a lane's episode next meets a floor, or ends.
    fn deadline(&self, lane: usize) -> u64 {
        let Seat { episode, began } = self.seats[lane];
        let parts = self.episodes[episode].floors.len() as u64 + 1;
        let part = self.finishes[episode].outcome.interim.len() as u64 + 1;
        began + (u64::from(self.task.steps) * part).div_ceil(parts)
    }

    /// Scores the lanes that have met their deadline or their end condition.
    fn judge(&mut self, ended: u64) {
        let due = lanes_in(self.live)
            .filter(|&lane| self.deadline(lane) <= self.tick)
            .fold(ended, |due, lane| due | 1 << lane);
        let mut results = self.evaluator.finish(&self.task.formulas, self.body.state());
        let fitness = results.next().expect("the fitness comes first");
        for lane in lanes_in(due) {
            let Seat { episode, began } = self.seats[lane];
            let (Episode { genome, floors, .. }, finish) = (self.episodes[episode], &mut self.finishes[episode]);
            let outcome = &mut finish.outcome;
            (outcome.fitness, outcome.steps) = (fitness[lane].into(), self.tick - began);
            if ended >> lane & 1 == 0 && outcome.steps < self.task.steps.into() {
                outcome.abandoned = outcome.fitness < floors[outcome.interim.len()];
                outcome.interim.push(outcome.fitness);
                if !outcome.abandoned {
                    continue;
                }
            }
            outcome.usage = self.controller.usage(lane, genome);
            finish.end = self.body.state().placement(lane);
            finish.measures = results.clone().map(|measure| measure[lane]).collect();
            self.live &= !(1 << lane);
        }
    }
}

/// For simulations and studies to run in. With 0 it has a thread for each core.
pub fn thread_pool(threads: usize) -> crate::Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build();
    pool.map_err(|error| crate::Error::Failure(format!("cannot start threads: {error}")))
}
