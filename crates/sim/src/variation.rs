//! Ways in which the robot of one episode differs from its model.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::lanes::Lanes;
use crate::noise::episode_draw;
use crate::state::Wheels;

/// Drawn once per episode, from its seed. A range with equal ends is a fixed mismatch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Variation {
    /// With a bias b, from -1 to 1, the right wheel runs at 1 + b times its command and the left at 1 - b.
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

impl Variation {
    pub fn affects_ir(&self) -> bool {
        self.ir_gain.is_some() || !self.ir_gains.is_empty() || !self.dead_ir.is_empty() || self.dead_ir_chance > 0.0
    }
}

/// One value, or a range to draw from uniformly.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number, or a range such as [0.8, 1.2]")]
pub enum Interval {
    Fixed(f64),
    Between([f64; 2]),
}

impl Interval {
    pub fn ends(self) -> [f64; 2] {
        match self {
            Self::Fixed(value) => [value; 2],
            Self::Between(ends) => ends,
        }
    }

    /// `share` runs from 0 to 1.
    pub fn at(self, share: f64) -> f64 {
        let [low, high] = self.ends();
        low + share * (high - low)
    }
}

/// What was drawn for each lane.
#[derive(Clone, Debug, Default)]
pub(crate) struct Quirks {
    pub wheel_gains: Wheels,
    pub ir_gains: Vec<Lanes>,
    /// 1 where commands are late.
    pub delayed: Lanes,
}

impl Quirks {
    pub fn draw(&mut self, variation: &Variation, sensors: usize, lane: usize, seed: u64) {
        let bias = variation.wheel_bias.map_or(0.0, |range| range.at(episode_draw(seed, 0)));
        (self.wheel_gains.left[lane], self.wheel_gains.right[lane]) = ((1.0 - bias) as f32, (1.0 + bias) as f32);
        self.delayed[lane] = f32::from(episode_draw(seed, 1) < variation.delay_chance);
        let unlucky = (episode_draw(seed, 2) < variation.dead_ir_chance)
            .then(|| (episode_draw(seed, 3) * sensors as f64) as usize);
        self.ir_gains.resize(sensors, Lanes::default());
        for (sensor, gains) in self.ir_gains.iter_mut().enumerate() {
            let drawn = variation.ir_gain.map_or(1.0, |range| range.at(episode_draw(seed, 4 + sensor as u64)));
            let dead = unlucky == Some(sensor) || variation.dead_ir.contains(&sensor);
            gains[lane] = if dead { 0.0 } else { (drawn * variation.ir_gains.get(sensor).unwrap_or(&1.0)) as f32 };
        }
    }
}
