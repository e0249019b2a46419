//! Runs episodes, one to a lane. Evolution, scoring, replay and the real robot all go through this
//! loop.

use std::convert::Infallible;

use dungbeetle_evolve::{Outcome, finite};
use dungbeetle_sim::lanes::{VECTOR, lanes_in};
use dungbeetle_sim::{LANES, Placement, Simulator, State, Wheels};
use rayon::prelude::*;

use crate::controller::{Genome, LaneControllers};
use crate::formula::Evaluator;
use crate::monitor::Monitor;
use crate::task::{Readings, Task};

/// Below this many control steps, waking another thread costs more than it saves.
const STEPS_WORTH_A_THREAD: usize = 8000;

/// Even within an episode, the loop asks this often whether it should stop.
const TICKS_BETWEEN_CHECKS: u64 = 256;
/// Work is cut into chunks of about this many steps, so that it can be saved in between.
const STEPS_AT_ONCE: usize = 1 << 21;
/// Bounds the memory that a chunk takes.
const EPISODES_AT_ONCE: usize = 16_384;

/// What a controller senses through and drives.
pub trait Body {
    /// Why sensing or driving can fail.
    type Error;
    /// How many episodes it runs at once, in the lowest lanes.
    const LANES: usize;

    /// Begins an episode in a lane.
    fn start(&mut self, lane: usize, placement: &Placement, seed: u64) -> Result<(), Self::Error>;
    /// Says that the lanes whose bits are set need not be kept up to date until they start again.
    fn rest(&mut self, _lanes: u64) {}
    /// Updates the readings.
    fn sense(&mut self) -> Result<(), Self::Error>;
    /// Moves for one control step.
    fn drive(&mut self, wheels: &Wheels) -> Result<(), Self::Error>;
    /// Returns the current state of every lane.
    fn state(&self) -> &State;
}

impl Body for Simulator {
    type Error = Infallible;
    const LANES: usize = LANES;

    fn start(&mut self, lane: usize, placement: &Placement, seed: u64) -> Result<(), Infallible> {
        self.place(lane, placement, seed);
        Ok(())
    }

    fn rest(&mut self, lanes: u64) {
        self.rest(lanes);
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

/// One episode that is to be run.
#[derive(Clone, Copy, Debug)]
pub struct Episode<'a> {
    /// The controller's genome.
    pub genome: &'a Genome,
    /// Where the robot and the box start.
    pub start: Placement,
    /// The seed of the noise.
    pub seed: u64,
    /// The fitness below which the episode is abandoned, at evenly spaced moments. See
    /// [`dungbeetle_evolve::extras::BatchExtras::stop_below`].
    pub floors: &'a [Option<f64>],
}

/// The result of one episode.
#[derive(Clone, Debug, PartialEq)]
pub struct EpisodeResult {
    /// What the search is told.
    pub outcome: Outcome,
    /// Where the robot and the box ended.
    pub end: Placement,
    /// The value of each of the task's measures.
    pub measures: Vec<f32>,
    /// Whether the episode met `episode.success`.
    pub is_success: bool,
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
    controller: Box<dyn LaneControllers + 'a>,
    evaluator: Evaluator,
    finishes: Vec<EpisodeResult>,
    seats: [Seat; LANES],
    /// The tick at which each lane's episode next meets a floor, or ends. Never, for a lane without
    /// one.
    deadlines: [u64; LANES],
    /// A bit for each lane that is running an episode.
    live: u64,
    tick: u64,
}

/// Runs episodes on one body. A lane whose episode ends takes the next one at once. If the monitor
/// wants to stop, the results are incomplete.
pub fn run_on<B: Body>(
    task: &Task,
    body: &mut B,
    episodes: &[Episode],
    mut observer: Option<Observer>,
    monitor: &dyn Monitor,
) -> Result<Vec<EpisodeResult>, B::Error> {
    let instruction_set = task.model.instruction_set();
    body.rest(u64::MAX);
    let mut rollout = Rollout {
        task,
        body,
        episodes,
        controller: task.design.controller(instruction_set),
        evaluator: Evaluator::new(&task.formulas, instruction_set),
        finishes: Vec::with_capacity(episodes.len()),
        seats: [Seat::default(); LANES],
        deadlines: [u64::MAX; LANES],
        live: 0,
        tick: 0,
    };
    // Unless a formula, an observer or a real robot's log needs an episode's last readings, they
    // are not taken.
    let senses_last = observer.is_some() || B::LANES == 1 || task.formulas.reads_any(0..usize::MAX);
    let mut wheels = Wheels::default();
    loop {
        let filled = rollout.fill_lanes()?;
        if rollout.live == 0 || monitor.wants_to_stop() {
            break;
        } else if observer.is_none() {
            rollout.body.rest(!rollout.live);
        }
        if filled != 0 || !senses_last {
            rollout.body.sense()?;
        }
        rollout
            .evaluator
            .begin(&task.formulas, rollout.body.state(), filled);
        let deadline = rollout
            .deadlines
            .into_iter()
            .fold(rollout.tick + TICKS_BETWEEN_CHECKS, u64::min);
        loop {
            rollout.controller.act(rollout.body.state(), &mut wheels);
            if let Some(observe) = &mut observer {
                observe(rollout.body.state(), &wheels);
            }
            rollout.body.drive(&wheels)?;
            if senses_last {
                rollout.body.sense()?;
            }
            rollout.tick += 1;
            let ended = rollout
                .evaluator
                .advance(&task.formulas, rollout.body.state())
                & rollout.live;
            if ended != 0 || rollout.tick >= deadline {
                break rollout.judge(ended, rollout.tick >= deadline);
            } else if !senses_last {
                rollout.body.sense()?;
            }
        }
    }
    if let Some(observe) = &mut observer {
        rollout.controller.act(rollout.body.state(), &mut wheels);
        observe(rollout.body.state(), &wheels);
    }
    Ok(rollout.finishes)
}

/// Lets a controller drive the first lane of a body, which must have been started, with nothing
/// scored.
pub fn drive<B: Body>(
    task: &Task,
    body: &mut B,
    genome: &Genome,
    steps: u64,
) -> Result<(), B::Error> {
    let (mut controller, mut wheels) = (
        task.design.controller(task.model.instruction_set()),
        Wheels::default(),
    );
    controller.load(1, genome);
    body.rest(!1);
    body.sense()?;
    (0..steps).try_for_each(|_| {
        controller.act(body.state(), &mut wheels);
        body.drive(&wheels)?;
        body.sense()
    })
}

/// Simulates episodes, on as many threads as are free and worth it.
pub fn simulate(
    task: &Task,
    episodes: &[Episode],
    readings: Readings,
    monitor: &dyn Monitor,
) -> crate::error::Result<Vec<EpisodeResult>> {
    let on_this_thread = |episodes: &[Episode]| {
        let Ok(finishes) = run_on(
            task,
            &mut task.lean_simulator(readings),
            episodes,
            None,
            monitor,
        );
        finishes
    };
    let shares = (episodes.len() * task.steps as usize / STEPS_WORTH_A_THREAD)
        .min(rayon::current_num_threads());
    let share = episodes
        .len()
        .div_ceil(shares.max(1))
        .next_multiple_of(VECTOR);
    let finishes = if share >= episodes.len() {
        on_this_thread(episodes)
    } else {
        episodes
            .par_chunks(share.min(1024))
            .flat_map_iter(on_this_thread)
            .collect()
    };
    monitor.carry_on().map(|()| finishes)
}

/// Returns how many episodes make one chunk of work. No result depends on it.
pub(crate) fn episodes_at_once(task: &Task) -> usize {
    let by_steps = (STEPS_AT_ONCE / task.steps as usize).max(LANES);
    (by_steps * rayon::current_num_threads()).min(EPISODES_AT_ONCE)
}

impl<B: Body> Rollout<'_, B> {
    /// Starts waiting episodes in the free lanes, and returns a bit for each of those lanes.
    fn fill_lanes(&mut self) -> Result<u64, B::Error> {
        let free = lanes_in(!self.live & u64::MAX >> (64 - B::LANES));
        let (mut filled, mut same_genome) = (0, 0);
        let mut arrivals = free
            .zip(self.finishes.len()..self.episodes.len())
            .peekable();
        while let Some((lane, index)) = arrivals.next() {
            let Episode {
                genome,
                start,
                seed,
                ..
            } = &self.episodes[index];
            self.body.start(lane, start, *seed)?;
            self.seats[lane] = Seat {
                episode: index,
                began: self.tick,
            };
            self.finishes.push(EpisodeResult {
                outcome: Outcome::default(),
                end: *start,
                measures: Vec::new(),
                is_success: false,
            });
            self.set_deadline(lane);
            (filled, same_genome) = (filled | 1 << lane, same_genome | 1 << lane);
            if arrivals
                .peek()
                .is_none_or(|&(_, next)| !std::ptr::eq(self.episodes[next].genome, *genome))
            {
                self.controller
                    .load(std::mem::take(&mut same_genome), genome);
            }
        }
        self.live |= filled;
        Ok(filled)
    }

    fn set_deadline(&mut self, lane: usize) {
        let Seat { episode, began } = self.seats[lane];
        let parts = self.episodes[episode].floors.len() as u64 + 1;
        let part = self.finishes[episode].outcome.extras.interim.len() as u64 + 1;
        self.deadlines[lane] = began + (u64::from(self.task.steps) * part).div_ceil(parts);
    }

    /// Scores the lanes that have met their end condition or their deadline.
    fn judge(&mut self, ended: u64, any_deadline: bool) {
        let late = lanes_in(if any_deadline { self.live } else { 0 })
            .filter(|&lane| self.deadlines[lane] <= self.tick);
        let due = late.fold(ended, |due, lane| due | 1 << lane);
        self.evaluator
            .finish(&self.task.formulas, self.body.state(), due);
        for lane in lanes_in(due) {
            while self.judge_lane(lane, ended >> lane & 1 == 1) {}
        }
    }

    /// Returns whether the lane has met its next deadline too, as it does when an episode has more
    /// floors than steps.
    fn judge_lane(&mut self, lane: usize, ended: bool) -> bool {
        let Seat { episode, began } = self.seats[lane];
        let (Episode { genome, floors, .. }, finish) =
            (&self.episodes[episode], &mut self.finishes[episode]);
        let (outcome, formulas) = (&mut finish.outcome, &self.task.formulas);
        outcome.fitness = finite(self.evaluator.fitness(formulas)[lane].into());
        outcome.steps = self.tick - began;
        if !ended && outcome.steps < self.task.steps.into() {
            // A fitness that is not finite in mid-episode may recover, so it abandons nothing.
            let floor = floors[outcome.extras.interim.len()];
            outcome.extras.abandoned = outcome
                .fitness
                .zip(floor)
                .is_some_and(|(fitness, floor)| fitness < floor);
            outcome.extras.interim.push(outcome.fitness);
            if !outcome.extras.abandoned {
                self.set_deadline(lane);
                return self.deadlines[lane] <= self.tick;
            }
        }
        outcome.extras.usage = self.controller.usage(lane, genome);
        finish.end = self.body.state().placement(lane);
        finish.measures = self
            .evaluator
            .measures(formulas)
            .map(|measure| measure[lane])
            .collect();
        finish.is_success = self.evaluator.is_success(formulas, lane);
        (self.live, self.deadlines[lane]) = (self.live & !(1 << lane), u64::MAX);
        false
    }
}
