//! The two halves of a control step, `sense` and `drive`, for many episodes at once.

use std::sync::Arc;

use crate::each_span;
use crate::lanes::{LANES, Lanes, Span};
use crate::model::Model;
use crate::nearby::Surroundings;
use crate::noise::Noise;
use crate::sense::View;
use crate::state::{Placement, Pose, State, Wheels};
use crate::variation::{Quirks, Variation};

#[derive(Clone, Debug)]
pub struct Simulator {
    model: Arc<Model>,
    state: State,
    noise: Noise,
    quirks: Quirks,
    near: Surroundings,
    /// Whether `near` was updated since the robots last moved.
    surveyed: bool,
    view: View,
    senses_light: bool,
}

impl Simulator {
    /// Every lane [rests](Self::rest) until it is [placed](Self::place).
    pub fn new(model: Arc<Model>) -> Self {
        let mut simulator = Self {
            state: State {
                readings: vec![Lanes::default(); model.sensors.channels],
                frame: model.frame,
                ..State::default()
            },
            noise: Noise::default(),
            quirks: Quirks::default(),
            near: Surroundings::default(),
            surveyed: false,
            view: View::default(),
            senses_light: true,
            model,
        };
        let idle = Placement::of_robot(Pose::new(simulator.model.centre, 0.0));
        (0..LANES).for_each(|lane| simulator.place(lane, &idle, 0));
        simulator.rest(u64::MAX);
        simulator
    }

    /// Saves the cost of the light sensors when nothing reads them. Nothing else changes.
    pub fn without_light(self) -> Self {
        Self { senses_light: false, ..self }
    }

    /// Also keeps [`State::intact_ir`] up to date, if the variation can change a reading.
    pub fn with_intact_ir(mut self) -> Self {
        if self.model.variation.as_ref().is_some_and(Variation::affects_ir) {
            self.state.intact_ir = vec![Lanes::default(); self.model.ir_sensors];
        }
        self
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

    /// Says that the lanes whose bits are set no longer matter. A vector of such lanes costs nothing.
    pub fn rest(&mut self, lanes: u64) {
        self.state.live &= !lanes;
    }

    /// Updates the readings. Sensing twice without driving gives the same ones.
    pub fn sense(&mut self) {
        each_span!(self.model.instruction_set, self.state.live, span => self.sense_with(span), long = !self.model.sensors.infrared.is_empty());
        self.surveyed = true;
    }

    /// Moves every robot for one step. A command that is not a number counts as 0.
    pub fn drive(&mut self, wheels: &Wheels) {
        each_span!(self.model.instruction_set, self.state.live, span => self.drive_with(span, wheels));
        self.surveyed = false;
    }

    #[inline(always)]
    fn sense_with<S: Span>(&mut self, span: S) {
        self.survey(span);
        let Self { model, state, noise, near, view, quirks, .. } = self;
        view.look(span, state, near, model.pushable, model.sensors.reach);
        if !model.sensors.infrared.is_empty() {
            model.sensors.infrared.read(span, view, &quirks.ir_gains, noise, state);
        }
        if !model.sensors.lasers.is_empty() {
            model.sensors.lasers.read(span, view, noise, &mut state.readings);
        }
        if !model.sensors.bumpers.is_empty() {
            model.sensors.bumpers.read(span, near, model.pushable, state);
        }
        model.sensors.read_compass(span, state);
        if self.senses_light {
            model.sensors.light.read(span, near.lamps.update(span, &model.lamps, &state.position), noise, state);
        }
    }

    #[inline(always)]
    fn drive_with<S: Span>(&mut self, span: S, wheels: &Wheels) {
        self.survey(span);
        let Self { model, state, noise, near, quirks, .. } = self;
        let travel = model.motion.steer(span, wheels, model.variation.as_ref().map(|_| &*quirks), noise, state);
        near.robot_gates.update(span, &model.gates[0], &state.position);
        near.box_gates.update(span, &model.gates[1], &state.position);
        model.motion.contact.advance(span, travel, near, state);
        state.steps.store(span, state.steps.load(span) + 1.0);
        noise.next_step(span);
    }

    #[inline(always)]
    fn survey<S: Span>(&mut self, span: S) {
        if !self.surveyed {
            self.near.survey(
                span,
                [&self.model.walls, &self.model.posts],
                &self.state.position,
                self.model.motion.contact.reach,
            );
        }
    }
}
