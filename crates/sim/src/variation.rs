//! Ways in which the robot of one episode differs from its model.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::check::{InvalidValue, within};
use crate::lanes::Lanes;
use crate::noise::episode_draw;
use crate::robot::Robot;
use crate::state::Wheels;

/// Drawn once per episode, from its seed. A range with equal ends is a fixed mismatch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Variation")]
pub struct RobotVariation {
    #[doc = "With a bias b, from -1 to 1, the right wheel runs at 1 + b times its command and \
             the left at 1 - b."]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wheel_bias: Option<Interval>,
    /// A factor on the signal, drawn for each infra-red sensor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ir_gain: Option<Interval>,
    /// A fixed factor on the signal of each infra-red sensor, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ir_gains: Vec<f64>,
    /// The infra-red sensors that never sense anything, counted from 0.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dead_ir: Vec<usize>,
    /// The chance that one more infra-red sensor, drawn at random, is dead.
    pub dead_ir_chance: f64,
    /// The chance that the wheels obey each command one step late.
    pub delay_chance: f64,
}

impl RobotVariation {
    /// Checks that the variation can be applied to `robot`, and otherwise returns the first fault.
    pub fn check(&self, robot: &Robot) -> Result<(), InvalidValue> {
        for bias in self.wheel_bias.into_iter().flat_map(Interval::ends) {
            within("variation.wheel_bias", bias, -1.0..=1.0)?;
        }
        for gain in self.ir_gain.into_iter().flat_map(Interval::ends) {
            within("variation.ir_gain", gain, 0.0..=100.0)?;
        }
        within("variation.dead_ir_chance", self.dead_ir_chance, 0.0..=1.0)?;
        within("variation.delay_chance", self.delay_chance, 0.0..=1.0)?;
        for &gain in &self.ir_gains {
            within("variation.ir_gains", gain, 0.0..=100.0)?;
        }
        let count = robot.ir.len();
        if !self.ir_gains.is_empty() && self.ir_gains.len() != count {
            let message = format!("the robot has {count} infra-red sensors");
            return Err(InvalidValue::new(
                "variation.ir_gains",
                message,
                "give one gain for each",
            ));
        }
        if let Some(sensor) = self.dead_ir.iter().find(|&&sensor| sensor >= count) {
            let message = format!("there is no infra-red sensor {sensor}");
            let help = format!("the robot has {count}, counted from 0");
            return Err(InvalidValue::new("variation.dead_ir", message, help));
        }
        Ok(())
    }

    pub(crate) fn affects_ir(&self) -> bool {
        self.ir_gain.is_some()
            || !self.ir_gains.is_empty()
            || !self.dead_ir.is_empty()
            || self.dead_ir_chance > 0.0
    }
}

/// One value, or a range to draw from uniformly.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a number, or a range such as [0.8, 1.2]"
)]
#[allow(
    missing_docs,
    reason = "comments on the variants would change the JSON Schema"
)]
pub enum Interval {
    Fixed(f64),
    Between([f64; 2]),
}

impl Interval {
    /// Returns the two ends, which are equal for a fixed value.
    pub fn ends(self) -> [f64; 2] {
        match self {
            Self::Fixed(value) => [value; 2],
            Self::Between(ends) => ends,
        }
    }

    /// Returns the value that lies `share` of the way from the first end to the second.
    pub fn at(self, share: f64) -> f64 {
        let [low, high] = self.ends();
        low + share * (high - low)
    }
}

/// The values that each lane's episode drew from the [`RobotVariation`].
#[derive(Clone, Debug, Default)]
pub(crate) struct DrawnVariation {
    pub wheel_gains: Wheels,
    pub ir_gains: Vec<Lanes>,
    /// This is 1 where the wheels obey each command one step late, and 0 elsewhere.
    pub delayed: Lanes,
}

/// The index of each number that is drawn once per episode.
mod draw {
    pub const WHEEL_BIAS: u64 = 0;
    pub const DELAY: u64 = 1;
    pub const HAS_DEAD_IR: u64 = 2;
    pub const WHICH_DEAD_IR: u64 = 3;
    /// Each further sensor takes the next index.
    pub const FIRST_IR_GAIN: u64 = 4;
}

impl DrawnVariation {
    /// Draws one lane's variation from its seed, for a robot with `ir_count` infra-red sensors.
    pub fn draw(&mut self, variation: &RobotVariation, ir_count: usize, lane: usize, seed: u64) {
        let uniform = |index: u64| episode_draw(seed, index);

        let bias = variation
            .wheel_bias
            .map_or(0.0, |range| range.at(uniform(draw::WHEEL_BIAS)));
        self.wheel_gains.left[lane] = (1.0 - bias) as f32;
        self.wheel_gains.right[lane] = (1.0 + bias) as f32;
        self.delayed[lane] = f32::from(uniform(draw::DELAY) < variation.delay_chance);

        let has_dead_ir = uniform(draw::HAS_DEAD_IR) < variation.dead_ir_chance;
        let drawn_dead =
            has_dead_ir.then(|| (uniform(draw::WHICH_DEAD_IR) * ir_count as f64) as usize);
        self.ir_gains.resize(ir_count, Lanes::default());
        for (sensor, gains) in self.ir_gains.iter_mut().enumerate() {
            let index = draw::FIRST_IR_GAIN + sensor as u64;
            let drawn_gain = variation
                .ir_gain
                .map_or(1.0, |range| range.at(uniform(index)));
            let fixed_gain = variation.ir_gains.get(sensor).unwrap_or(&1.0);
            let is_dead = drawn_dead == Some(sensor) || variation.dead_ir.contains(&sensor);
            gains[lane] = if is_dead {
                0.0
            } else {
                (drawn_gain * fixed_gain) as f32
            };
        }
    }
}
