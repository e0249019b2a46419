//! The two halves of a control step, `sense` and `drive`, for many episodes at once.

use std::sync::Arc;

use crate::each_span;
use crate::lanes::{LANES, Lanes, Span, Vec2};
use crate::model::Model;
use crate::neighbours::Neighbours;
use crate::noise::Noise;
use crate::sense::{Inputs, View};
use crate::state::{Placement, Pose, State, Wheels};
use crate::variation::{DrawnVariation, RobotVariation};

/// Runs one episode of a [`Model`] in each of [`LANES`] lanes. A control step is a call of
/// [`sense`](Self::sense) and then one of [`drive`](Self::drive).
#[derive(Clone, Debug)]
pub struct Simulator {
    model: Arc<Model>,
    state: State,
    noise: Noise,
    drawn: DrawnVariation,
    near: Neighbours,
    /// Whether `near` was updated since the robots last moved.
    near_is_current: bool,
    view: View,
    senses_light: bool,
}

impl Simulator {
    /// Creates a simulator in which every lane [rests](Self::rest) until it is
    /// [placed](Self::place).
    pub fn new(model: Arc<Model>) -> Self {
        let mut simulator = Self {
            state: State {
                readings: vec![Lanes::default(); model.channel_count],
                frame: model.frame,
                ..State::default()
            },
            noise: Noise::default(),
            drawn: DrawnVariation::default(),
            near: Neighbours::default(),
            near_is_current: false,
            view: View::default(),
            senses_light: true,
            model,
        };
        let idle = Placement::of_robot(Pose::new(simulator.model.centre, 0.0));
        (0..LANES).for_each(|lane| simulator.place(lane, &idle, 0));
        simulator.rest(u64::MAX);
        simulator
    }

    /// Stops updating the light sensors, which saves their cost when nothing reads them.
    pub fn without_light(self) -> Self {
        Self {
            senses_light: false,
            ..self
        }
    }

    /// Also keeps [`State::intact_ir`] up to date, if the variation can change a reading.
    pub fn with_intact_ir(mut self) -> Self {
        if self
            .model
            .variation
            .as_ref()
            .is_some_and(RobotVariation::affects_ir)
        {
            self.state.intact_ir = vec![Lanes::default(); self.model.sensors.infrared.count()];
        }
        self
    }

    /// Returns the poses, readings and flags of all lanes.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Returns the readings, so that those of [`Robot::variables`](crate::Robot::variables) can be
    /// set.
    pub fn readings_mut(&mut self) -> &mut [Lanes] {
        &mut self.state.readings
    }

    /// Starts an episode in one lane. The placement should pass [`crate::Clearance`].
    pub fn place(&mut self, lane: usize, placement: &Placement, seed: u64) {
        if self.state.scenes[lane] != placement.scene {
            self.near.forget(lane);
        }
        self.state.place(lane, placement);
        self.noise.seed(lane, seed);
        if let Some(variation) = &self.model.variation {
            self.drawn
                .draw(variation, self.model.sensors.infrared.count(), lane, seed);
        }
        self.near_is_current = false;
    }

    /// Marks the lanes whose bits are set as idle. A SIMD vector of idle lanes is skipped.
    pub fn rest(&mut self, lanes: u64) {
        self.state.live &= !lanes;
    }

    /// Updates the readings. Sensing twice without driving gives the same ones.
    pub fn sense(&mut self) {
        // With infra-red sensors, AVX2 runs both vectors in one pass. See `each_span!`.
        let long = self.model.sensors.infrared.count() > 0;
        let instruction_set = self.model.instruction_set;
        each_span!(instruction_set, self.state.live, span => self.sense_with(span), long = long);
        self.near_is_current = true;
    }

    /// Moves every robot for one step. A command that is not a number counts as 0.
    pub fn drive(&mut self, wheels: &Wheels) {
        let instruction_set = self.model.instruction_set;
        each_span!(instruction_set, self.state.live, span => self.drive_with(span, wheels));
        self.near_is_current = false;
    }

    /// Runs the stages of sensing on one span of lanes.
    #[inline(always)]
    fn sense_with<S: Span>(&mut self, span: S) {
        self.find_obstacles(span);
        self.find_lights(span);
        self.prepare_rays(span);
        self.read_sensors(span);
    }

    /// Runs the stages of driving on one span of lanes.
    #[inline(always)]
    fn drive_with<S: Span>(&mut self, span: S, wheels: &Wheels) {
        self.find_obstacles(span);
        let travel = self.steer(span, wheels);
        self.find_gates(span);
        self.resolve_contact(span, travel);
        self.count_step(span);
    }

    /// Runs the broad phase for walls and posts, which the rays and contact share.
    #[inline(always)]
    fn find_obstacles<S: Span>(&mut self, span: S) {
        if !self.near_is_current {
            let Self {
                model, state, near, ..
            } = self;
            near.broad_phase(
                span,
                &model.scenes.walls,
                &model.scenes.posts,
                state,
                model.contact.reach,
            );
        }
    }

    #[inline(always)]
    fn find_lights<S: Span>(&mut self, span: S) {
        if self.senses_light {
            self.near
                .lights
                .update(span, &self.model.scenes.lights, &self.state);
        }
    }

    #[inline(always)]
    fn prepare_rays<S: Span>(&mut self, span: S) {
        let Self {
            model,
            state,
            near,
            view,
            ..
        } = self;
        view.update(span, state, near, model.box_shape, model.ray_reach);
    }

    #[inline(always)]
    fn read_sensors<S: Span>(&mut self, span: S) {
        let inputs = Inputs {
            view: &self.view,
            near: &self.near,
            box_shape: self.model.box_shape,
            grounds: &self.model.scenes.grounds,
            noise: &self.noise,
            drawn: &self.drawn,
            senses_light: self.senses_light,
        };
        self.model.sensors.read(span, inputs, &mut self.state);
    }

    /// Turns each robot, and returns the move that it attempts.
    #[inline(always)]
    fn steer<S: Span>(&mut self, span: S, wheels: &Wheels) -> Vec2<S> {
        let drawn = self.model.variation.is_some().then_some(&self.drawn);
        self.model
            .drive
            .steer(span, wheels, drawn, &self.noise, &mut self.state)
    }

    #[inline(always)]
    fn find_gates<S: Span>(&mut self, span: S) {
        let Self {
            model, state, near, ..
        } = self;
        near.robot_gates
            .update(span, &model.scenes.robot_gates, state);
        near.box_gates.update(span, &model.scenes.box_gates, state);
    }

    /// Moves each robot and its box as far as the world lets them.
    #[inline(always)]
    fn resolve_contact<S: Span>(&mut self, span: S, travel: Vec2<S>) {
        self.model
            .contact
            .advance(span, travel, &self.near, &mut self.state);
    }

    #[inline(always)]
    fn count_step<S: Span>(&mut self, span: S) {
        self.state
            .steps
            .store(span, self.state.steps.load(span) + 1.0);
        self.noise.next_step(span);
    }
}
