//! The two halves of a control step, `sense` and `drive`, for sixteen episodes at once.

use std::sync::Arc;

use fearless_simd::{dispatch, prelude::*};

use crate::lanes::{LANES, Lanes};
use crate::model::Model;
use crate::nearby::Surroundings;
use crate::noise::Noise;
use crate::sense::Hits;
use crate::state::{Placement, Pose, State, Wheels};
use crate::variation::Quirks;

#[derive(Clone, Debug)]
pub struct Simulator {
    model: Arc<Model>,
    state: State,
    noise: Noise,
    quirks: Quirks,
    near: Surroundings,
    /// Whether `near` was updated since the robots last moved.
    surveyed: bool,
    hits: Hits,
    senses_light: bool,
}

impl Simulator {
    /// Lanes that are never [placed](Self::place) idle in the middle of the world.
    pub fn new(model: Arc<Model>) -> Self {
        let mut simulator = Self {
            state: State { readings: vec![Lanes::default(); model.sensors.channels], ..State::default() },
            noise: Noise::default(),
            quirks: Quirks::default(),
            near: Surroundings::default(),
            surveyed: false,
            hits: model.sensors.rays.no_hits(),
            senses_light: true,
            model,
        };
        let idle = Placement::of_robot(Pose::new(simulator.model.centre, 0.0));
        (0..LANES).for_each(|lane| simulator.place(lane, &idle, 0));
        simulator
    }

    /// Saves the cost of the light sensors when nothing reads them. Nothing else changes.
    pub fn without_light(self) -> Self {
        Self { senses_light: false, ..self }
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// Starts an episode in one lane. The placement should pass [`crate::Clearance`].
    pub fn place(&mut self, lane: usize, placement: &Placement, seed: u64) {
        self.state.place(lane, placement);
        self.noise.seed(lane, seed);
        if let Some(variation) = &self.model.variation {
            self.quirks.draw(variation, self.model.ir_sensors, lane, seed);
        }
        self.surveyed = false;
    }

    /// Updates the readings. Sensing twice without driving gives the same ones.
    pub fn sense(&mut self) {
        dispatch!(self.model.instruction_set.level(), simd => self.sense_with(simd));
    }

    /// Moves every robot for one step. A command that is not a number counts as 0.
    pub fn drive(&mut self, wheels: &Wheels) {
        dispatch!(self.model.instruction_set.level(), simd => self.drive_with(simd, wheels));
    }

    #[inline(always)]
    fn sense_with<S: Simd>(&mut self, simd: S) {
        self.survey(simd);
        let Self { model, state, noise, near, hits, quirks, .. } = self;
        model.sensors.rays.cast(simd, state, near, model.pushable, hits);
        model.sensors.infrared.read(simd, &hits.nearness, &quirks.ir_gains, noise, &mut state.readings);
        model.sensors.lasers.read(simd, &hits.nearness, noise, &mut state.readings);
        if !model.sensors.bumpers.is_empty() {
            model.sensors.bumpers.read(simd, near, model.pushable, state);
        }
        model.sensors.read_compass(simd, state);
        if self.senses_light {
            near.lamps.update(simd, &model.lamps, state.position.load(simd));
            model.sensors.light.read(simd, near.lamps.slots(), noise, state);
        }
    }

    #[inline(always)]
    fn drive_with<S: Simd>(&mut self, simd: S, wheels: &Wheels) {
        self.survey(simd);
        let Self { model, state, noise, near, quirks, .. } = self;
        let travel = model.motion.steer(simd, wheels, model.variation.as_ref().map(|_| &*quirks), noise, state);
        model.motion.contact.advance(simd, travel, near, state);
        state.steps.store(state.steps.load(simd) + 1.0);
        noise.next_step();
        self.surveyed = false;
    }

    #[inline(always)]
    fn survey<S: Simd>(&mut self, simd: S) {
        if !std::mem::replace(&mut self.surveyed, true) {
            let position = self.state.position.load(simd);
            self.near.walls.update(simd, &self.model.walls, position);
            self.near.posts.update(simd, &self.model.posts, position);
        }
    }
}
