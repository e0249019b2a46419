//! Infra-red proximity sensors, whose reading rises as an obstacle comes nearer.
//!
//! With the sum over a sensor's rays, and `u` uniform from -1 to 1,
//!
//! ```text
//! signal  = gain · Σ response(distance along the ray)
//! reading = ir_max                                               if signal ≥ ir_max
//!           a random whole number below ir_background            if signal < ir_background
//!           round(signal + (ir_noise · signal + ir_jitter) · u)  otherwise
//! ```
//!
//! The reading is then limited to `0..=ir_max`. `gain` is 1 unless the variation changes it.

use std::ops::Range;

use fearless_simd_macros::simd;

use super::channel::check_mounts;
use super::channel::{Channel, Sense, Stimulus};
use super::curve::{Polyline, Stairs, check_response};
use super::fan::{Beam, Fan, Fans, inside_rim};
use super::kind::{Inputs, SensorKind};
use super::rays::View;
use crate::check::{Checked, InvalidValue, at_most, within};
use crate::geometry::direction;
use crate::lanes::{Floats, Lanes, Span, keep, splat};
use crate::noise::{Noise, stream};
use crate::robot::{Mount, Ray, Robot};
use crate::state::State;

const MAX_RAYS: usize = 32;
/// With this share of the background, even the largest draw rounds down to below the background.
const JUST_UNDER_HALF: f32 = 0.4999;

/// A ray's response, compiled for lane code.
#[derive(Debug)]
enum Response {
    Stepped(Stairs),
    Smooth(Polyline),
}

impl Response {
    fn new(ray: &Ray) -> Self {
        if ray.stepped {
            Self::Stepped(Stairs::new(&ray.response))
        } else {
            Self::Smooth(Polyline::new(&ray.response))
        }
    }
}

#[derive(Debug)]
struct Sensor {
    fans: Fans,
    /// How far the sensor is behind the point that its response's distances are measured from.
    inset: f32,
}

impl Sensor {
    fn new(robot: &Robot, channel: &Channel) -> Self {
        let [x, y] = channel.at;
        let [cos, sin] = direction(channel.direction);
        let inset = if robot.ir_from_rim {
            robot.radius - x * cos - y * sin
        } else {
            0.0
        };
        let origin = inside_rim(channel.at, robot.radius);
        let range = response_range(robot) + inset;
        let beam = |ray: &Ray| Beam {
            origin,
            degrees: channel.direction + ray.angle,
            range,
        };
        let beams: Vec<_> = robot.ir_rays.iter().map(beam).collect();
        Self {
            fans: Fans::new(&beams),
            inset: inset as f32,
        }
    }
}

/// The largest distance in the response of any ray.
fn response_range(robot: &Robot) -> f64 {
    let points = robot.ir_rays.iter().flat_map(|ray| &ray.response);
    points.map(|&[distance, _]| distance).fold(0.0, f64::max)
}

#[derive(Debug)]
pub(crate) struct InfraredSensors {
    /// The response of each ray. All sensors have the same rays.
    responses: Vec<Response>,
    sensors: Vec<Sensor>,
    max: f32,
    noise: f32,
    jitter: f32,
    background: f32,
}

impl SensorKind for InfraredSensors {
    const KEYS: &[&str] = &[
        "robot.ir_rays",
        "robot.ir_from_rim",
        "robot.ir_noise",
        "robot.ir_jitter",
        "robot.ir_background",
        "robot.ir_max",
        "variation.ir_gain",
        "variation.ir_gains",
        "variation.dead_ir",
        "variation.dead_ir_chance",
    ];

    fn channels(robot: &Robot) -> Vec<Channel> {
        let range = Some(response_range(robot));
        let channel = |(index, &mount): (usize, &Mount)| Channel {
            range,
            full: robot.ir_max,
            ..Channel::new(Sense::Infrared, Stimulus::Obstacle, index).mounted(mount, robot.radius)
        };
        robot.ir.iter().enumerate().map(channel).collect()
    }

    fn check(robot: &Robot) -> Checked {
        within("robot.ir_max", robot.ir_max, 1.0..=1e6)?;
        within("robot.ir_noise", robot.ir_noise, 0.0..=1.0)?;
        within("robot.ir_jitter", robot.ir_jitter, 0.0..=1e6)?;
        within("robot.ir_background", robot.ir_background, 0.0..=1e6)?;
        check_mounts("robot.ir", &Self::channels(robot), robot)?;
        if !robot.ir.is_empty() && robot.ir_rays.is_empty() {
            let help = "add one, as in `ir_rays = [{ response = [[10, 1023], [50, 0]] }]`";
            return Err(InvalidValue::new(
                "robot.ir",
                "the infra-red sensors have no response",
                help,
            ));
        }
        at_most(
            "robot.ir_rays",
            robot.ir_rays.len(),
            MAX_RAYS,
            "rays to a sensor",
        )?;
        for (index, ray) in robot.ir_rays.iter().enumerate() {
            let key = format!("robot.ir_rays.{index}");
            within(&format!("{key}.angle"), ray.angle, -90.0..=90.0)?;
            if ray.stepped && robot.ir_from_rim {
                let message = "a stepped response cannot be measured from the rim";
                let help = "set `ir_from_rim = false`, and give distances from the sensor";
                return Err(InvalidValue::new(&format!("{key}.stepped"), message, help));
            }
            check_response(&format!("{key}.response"), &ray.response)?;
        }
        Ok(())
    }

    fn has_noise(robot: &Robot) -> bool {
        robot.ir_noise + robot.ir_jitter + robot.ir_background > 0.0
    }

    fn new(robot: &Robot, channels: Range<usize>) -> Self {
        assert_eq!(
            channels.start, 0,
            "`State::intact_ir` needs the infra-red readings first"
        );
        Self {
            responses: robot.ir_rays.iter().map(Response::new).collect(),
            sensors: Self::channels(robot)
                .iter()
                .map(|channel| Sensor::new(robot, channel))
                .collect(),
            max: robot.ir_max as f32,
            noise: (robot.ir_noise * robot.noise) as f32,
            jitter: (robot.ir_jitter * robot.noise) as f32,
            background: (robot.ir_background * robot.noise) as f32,
        }
    }

    fn ray_reach(&self) -> f32 {
        self.sensors
            .iter()
            .map(|sensor| sensor.fans.reach)
            .fold(0.0, f32::max)
    }

    #[inline(always)]
    fn read<S: Span>(&self, span: S, inputs: Inputs, state: &mut State) {
        if !self.sensors.is_empty() {
            self.measure(
                span,
                inputs.view,
                &inputs.drawn.ir_gains,
                inputs.noise,
                state,
            );
        }
    }
}

impl InfraredSensors {
    pub fn count(&self) -> usize {
        self.sensors.len()
    }

    /// Writes the readings. `gains` is empty if there is no variation.
    #[simd]
    fn measure<S: Span>(
        &self,
        span: S,
        view: &View,
        gains: &[Lanes],
        noise: &Noise,
        state: &mut State,
    ) {
        let readings = &mut state.readings[..self.sensors.len()];
        for (sensor, reading) in self.sensors.iter().zip(readings.iter_mut()) {
            let mut sum = splat(span, 0.0);
            for fan in &sensor.fans.triples {
                sum = self.add_responses(span, sum, view, fan, sensor.inset);
            }
            for fan in &sensor.fans.singles {
                sum = self.add_responses(span, sum, view, fan, sensor.inset);
            }
            reading.store(span, sum);
        }
        if !state.intact_ir.is_empty() {
            for (intact, reading) in state.intact_ir.iter_mut().zip(&*readings) {
                intact.store(span, reading.load(span));
            }
            self.add_noise(span, noise, &mut state.intact_ir);
        }
        for (reading, gain) in readings.iter_mut().zip(gains) {
            reading.store(span, reading.load(span) * gain.load(span));
        }
        self.add_noise(span, noise, readings);
    }

    #[inline(always)]
    fn add_noise<S: Span>(&self, span: S, noise: &Noise, readings: &mut [Lanes]) {
        for (pair, readings) in readings.chunks_mut(2).enumerate() {
            for (reading, draw) in readings
                .iter_mut()
                .zip(noise.pair(span, stream::INFRARED + pair as u32))
            {
                reading.store(span, self.noisy(span, reading.load(span), draw));
            }
        }
    }

    /// Casts the rays of one fan, and adds their responses to `sum`.
    #[inline(always)]
    fn add_responses<S: Span, const N: usize>(
        &self,
        span: S,
        mut sum: Floats<S>,
        view: &View,
        fan: &Fan<N>,
        inset: f32,
    ) -> Floats<S> {
        for (&inverse_distance, &beam) in view.cast(span, fan).iter().zip(&fan.beams) {
            sum = match &self.responses[beam] {
                Response::Stepped(stairs) => stairs.add_to(sum, inverse_distance),
                Response::Smooth(line) => {
                    sum + line.at_distance(span, splat(span, 1.0) / inverse_distance - inset)
                }
            };
        }
        sum
    }

    /// Turns a signal into a reading. `draw` is uniform from -1 to 1.
    #[inline(always)]
    fn noisy<S: Span>(&self, span: S, sum: Floats<S>, draw: Floats<S>) -> Floats<S> {
        let idle = sum.simd_lt(self.background);
        let half_background = splat(span, self.background * JUST_UNDER_HALF);
        // The added half makes the final `floor` round to the nearest whole number.
        let middle = idle.select(half_background, sum + 0.5);
        let unsaturated = sum.simd_lt(self.max);
        let spread = idle.select(
            half_background,
            sum.mul_add_precise(self.noise, self.jitter),
        );
        let spread = keep(unsaturated, spread);
        draw.mul_add_precise(spread, middle)
            .min(self.max)
            .max(0.0)
            .floor()
    }
}
