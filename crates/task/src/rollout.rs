//! Runs episodes, one to a lane. Evolution, scoring, replay and the real robot all go through this
//! loop.

mod body;
mod step;

use dungbeetle_evolve::{Batch, Outcome, Trial, finite};
use dungbeetle_sim::lanes::{VECTOR, lanes_in};
use dungbeetle_sim::{LANES, Placement, State, Wheels};
use rayon::prelude::*;

use crate::controller::{Genome, LaneControllers};
use crate::error;
use crate::formula::Evaluator;
use crate::instance::Split;
use crate::monitor::Monitor;
use crate::task::{Readings, Task};

pub use body::Body;
pub(crate) use step::{begin, step};

/// Below this many control steps, waking another thread costs more than it saves.
const STEPS_WORTH_A_THREAD: usize = 8000;
/// A thread takes at most this many episodes at a time, so that the load stays balanced.
const MAX_EPISODES_PER_SHARE: usize = 1024;

/// Even within an episode, the loop asks this often whether it should stop.
const TICKS_BETWEEN_CHECKS: u64 = 256;
/// Work is cut into chunks of about this many steps, so that it can be saved in between.
const STEPS_AT_ONCE: usize = 1 << 21;
/// Bounds the memory that a chunk takes.
const EPISODES_AT_ONCE: usize = 16_384;
/// The bit of the first lane.
const FIRST_LANE: u64 = 1;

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
    pub stop_below: &'a [Option<f64>],
}

impl<'a> Episode<'a> {
    /// Returns the episode that a search asks for in one trial of a batch.
    pub fn of_trial(task: &Task, batch: &'a Batch<Genome>, trial: &Trial) -> Self {
        let instance = task.split(Split::Train)[trial.instance];
        Self {
            genome: &batch.genomes[trial.genome],
            start: task.instances[instance].placement,
            seed: trial.seed,
            stop_below: &batch.extras.stop_below,
        }
    }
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
struct LaneEpisode {
    episode: usize,
    began: u64,
}

/// The state of the step loop.
struct Rollout<'a, B> {
    task: &'a Task,
    body: &'a mut B,
    episodes: &'a [Episode<'a>],
    controller: Box<dyn LaneControllers + 'a>,
    evaluator: Evaluator,
    wheels: Wheels,
    /// Whether an episode's last readings are taken. They are skipped unless a formula, an
    /// observer or a real robot's log needs them.
    senses_last: bool,
    /// One for each episode that has started.
    results: Vec<EpisodeResult>,
    lanes: [LaneEpisode; LANES],
    /// The tick at which each lane's episode ends, or its fitness is next compared with a
    /// threshold of `Episode::stop_below`. It is `u64::MAX` for a lane with no episode.
    deadlines: [u64; LANES],
    /// A bit for each lane that is running an episode.
    live: u64,
    /// The number of steps that the loop has made.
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
    body.rest(u64::MAX);
    let mut rollout = Rollout::new(task, body, episodes, observer.is_some());
    loop {
        let started = rollout.fill_lanes()?;
        if rollout.live == 0 || monitor.wants_to_stop() {
            break;
        }
        if observer.is_none() {
            rollout.body.rest(!rollout.live);
        }
        rollout.begin_episodes(started)?;
        let deadline = rollout.next_deadline();
        let ended = rollout.step_until(deadline, &mut observer)?;
        rollout.score_due_lanes(ended, rollout.tick >= deadline);
    }
    if observer.is_some() {
        rollout.act(&mut observer);
    }
    Ok(rollout.results)
}

/// Lets a controller drive the first lane of a body, which must have been started, with nothing
/// scored.
pub fn drive<B: Body>(
    task: &Task,
    body: &mut B,
    genome: &Genome,
    steps: u64,
) -> Result<(), B::Error> {
    let mut controller = task.design.controller(task.model.instruction_set());
    let mut evaluator = Evaluator::new(&task.formulas, task.model.clone());
    let mut wheels = Wheels::default();
    controller.load(FIRST_LANE, genome);
    body.rest(!FIRST_LANE);
    body.sense()?;
    begin(body, &task.formulas, &mut evaluator, FIRST_LANE);
    for _ in 0..steps {
        controller.act(body.state(), &mut wheels);
        step(body, &wheels, &task.formulas, &mut evaluator, true)?;
    }
    Ok(())
}

/// Simulates episodes, on as many threads as are free and worth it.
pub fn simulate(
    task: &Task,
    episodes: &[Episode],
    readings: Readings,
    monitor: &dyn Monitor,
) -> error::Result<Vec<EpisodeResult>> {
    let on_this_thread = |episodes: &[Episode]| {
        let mut simulator = task.lean_simulator(readings);
        let Ok(results) = run_on(task, &mut simulator, episodes, None, monitor);
        results
    };
    let steps = episodes.len() * task.steps as usize;
    let threads = (steps / STEPS_WORTH_A_THREAD).min(rayon::current_num_threads());
    let share = episodes
        .len()
        .div_ceil(threads.max(1))
        .next_multiple_of(VECTOR);
    let results = if share >= episodes.len() {
        on_this_thread(episodes)
    } else {
        episodes
            .par_chunks(share.min(MAX_EPISODES_PER_SHARE))
            .flat_map_iter(on_this_thread)
            .collect()
    };
    monitor.check_interrupt()?;
    Ok(results)
}

/// Returns how many episodes make one chunk of work. No result depends on it.
pub fn episodes_at_once(task: &Task) -> usize {
    let by_steps = (STEPS_AT_ONCE / task.steps as usize).max(LANES);
    (by_steps * rayon::current_num_threads()).min(EPISODES_AT_ONCE)
}

impl<'a, B: Body> Rollout<'a, B> {
    fn new(
        task: &'a Task,
        body: &'a mut B,
        episodes: &'a [Episode<'a>],
        is_observed: bool,
    ) -> Self {
        let instruction_set = task.model.instruction_set();
        let is_real_robot = B::LANES == 1;
        Self {
            task,
            body,
            episodes,
            controller: task.design.controller(instruction_set),
            evaluator: Evaluator::new(&task.formulas, task.model.clone()),
            wheels: Wheels::default(),
            senses_last: is_observed || is_real_robot || task.formulas.reads_any(0..usize::MAX),
            results: Vec::with_capacity(episodes.len()),
            lanes: [LaneEpisode::default(); LANES],
            deadlines: [u64::MAX; LANES],
            live: 0,
            tick: 0,
        }
    }

    /// Starts waiting episodes in the free lanes, and returns a bit for each of those lanes.
    fn fill_lanes(&mut self) -> Result<u64, B::Error> {
        let all_lanes = u64::MAX >> (64 - B::LANES);
        let free = lanes_in(!self.live & all_lanes);
        let waiting = self.results.len()..self.episodes.len();
        let mut assignments = free.zip(waiting).peekable();
        let mut started = 0;
        // Consecutive episodes often share a genome, which is then loaded into their lanes at once.
        let mut unloaded = 0;
        while let Some((lane, index)) = assignments.next() {
            self.start_episode(lane, index)?;
            started |= 1 << lane;
            unloaded |= 1 << lane;
            let genome = self.episodes[index].genome;
            let next_shares_genome = assignments
                .peek()
                .is_some_and(|&(_, next)| std::ptr::eq(self.episodes[next].genome, genome));
            if !next_shares_genome {
                self.controller.load(unloaded, genome);
                unloaded = 0;
            }
        }
        self.live |= started;
        Ok(started)
    }

    fn start_episode(&mut self, lane: usize, index: usize) -> Result<(), B::Error> {
        let episode = &self.episodes[index];
        self.body.start(lane, &episode.start, episode.seed)?;
        self.lanes[lane] = LaneEpisode {
            episode: index,
            began: self.tick,
        };
        self.results.push(EpisodeResult {
            outcome: Outcome::default(),
            end: episode.start,
            measures: Vec::new(),
            is_success: false,
        });
        self.set_deadline(lane);
        Ok(())
    }

    /// Brings the readings up to date, and gives the formulas the start of the new episodes.
    fn begin_episodes(&mut self, started: u64) -> Result<(), B::Error> {
        if started != 0 || !self.senses_last {
            self.body.sense()?;
        }
        begin(self.body, &self.task.formulas, &mut self.evaluator, started);
        Ok(())
    }

    /// Returns the tick at which a lane must next be scored, or the monitor be asked.
    fn next_deadline(&self) -> u64 {
        let next_check = self.tick + TICKS_BETWEEN_CHECKS;
        self.deadlines.into_iter().fold(next_check, u64::min)
    }

    /// Steps every lane until the deadline, or until an episode meets its end condition.
    /// Returns a bit for each lane that has met it.
    #[inline(always)]
    fn step_until(
        &mut self,
        deadline: u64,
        observer: &mut Option<Observer>,
    ) -> Result<u64, B::Error> {
        loop {
            self.act(observer);
            let ended = self.live
                & step(
                    self.body,
                    &self.wheels,
                    &self.task.formulas,
                    &mut self.evaluator,
                    self.senses_last,
                )?;
            self.tick += 1;
            if ended != 0 || self.tick >= deadline {
                return Ok(ended);
            }
            if !self.senses_last {
                self.body.sense()?;
            }
        }
    }

    /// Lets the controllers set the wheel commands, and shows those to the observer.
    #[inline(always)]
    fn act(&mut self, observer: &mut Option<Observer>) {
        self.controller.act(self.body.state(), &mut self.wheels);
        if let Some(observe) = observer {
            observe(self.body.state(), &self.wheels);
        }
    }

    /// The thresholds cut an episode into equal parts, and the deadline is the end of the next
    /// part.
    fn set_deadline(&mut self, lane: usize) {
        let LaneEpisode { episode, began } = self.lanes[lane];
        let parts = self.episodes[episode].stop_below.len() as u64 + 1;
        let part = self.results[episode].outcome.extras.interim.len() as u64 + 1;
        self.deadlines[lane] = began + (u64::from(self.task.steps) * part).div_ceil(parts);
    }

    /// Scores the lanes that have met their end condition or their deadline.
    fn score_due_lanes(&mut self, ended: u64, any_deadline: bool) {
        let mut due = ended;
        if any_deadline {
            for lane in lanes_in(self.live) {
                if self.deadlines[lane] <= self.tick {
                    due |= 1 << lane;
                }
            }
        }
        self.evaluator
            .finish(&self.task.formulas, self.body.state(), due);
        for lane in lanes_in(due) {
            self.score_lane(lane, ended >> lane & 1 == 1);
        }
    }

    /// Records a lane's fitness. Its episode ends, unless it is in mid-course and may go on.
    fn score_lane(&mut self, lane: usize, has_ended: bool) {
        let LaneEpisode { episode, began } = self.lanes[lane];
        let outcome = &mut self.results[episode].outcome;
        outcome.fitness = finite(self.evaluator.fitness(&self.task.formulas)[lane].into());
        outcome.steps = self.tick - began;
        let is_over = has_ended || outcome.steps >= u64::from(self.task.steps);
        if is_over || !self.passes_thresholds(lane) {
            self.end_episode(lane);
        }
    }

    /// Compares a lane's fitness with each threshold that is due, and returns whether it may go on.
    /// Several are due at once if an episode has more thresholds than steps.
    fn passes_thresholds(&mut self, lane: usize) -> bool {
        let episode = self.lanes[lane].episode;
        loop {
            let outcome = &mut self.results[episode].outcome;
            let threshold = self.episodes[episode].stop_below[outcome.extras.interim.len()];
            outcome.extras.interim.push(outcome.fitness);
            outcome.extras.abandoned = match (outcome.fitness, threshold) {
                (Some(fitness), Some(threshold)) => fitness < threshold,
                // A fitness that is not finite in mid-episode may recover, so it abandons nothing.
                _ => false,
            };
            if outcome.extras.abandoned {
                return false;
            }
            self.set_deadline(lane);
            if self.deadlines[lane] > self.tick {
                return true;
            }
        }
    }

    /// Completes the result of a lane's episode, and frees the lane.
    fn end_episode(&mut self, lane: usize) {
        let episode = self.lanes[lane].episode;
        let formulas = &self.task.formulas;
        let result = &mut self.results[episode];
        result.outcome.extras.usage = self.controller.usage(lane, self.episodes[episode].genome);
        result.end = self.body.state().placement(lane);
        let measures = self.evaluator.measures(formulas);
        result.measures = measures.map(|measure| measure[lane]).collect();
        result.is_success = self.evaluator.is_success(formulas, lane);
        self.live &= !(1 << lane);
        self.deadlines[lane] = u64::MAX;
    }
}
