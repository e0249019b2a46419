//! The keys of one `[[instances]]` entry.

use dungbeetle_sim::Interval;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use crate::file::values::Name;
use dungbeetle_task::instance::Split;

/// One start, or `count` random ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct InstanceSpec {
    /// By default its position in the list. With a `count`, a prefix, by default the split's name.
    pub name: Option<Name>,
    /// `train` by default, or `test`.
    pub split: Split,
    /// Draws this many at random, clear of obstacles, and the same in every run. Each one's robot,
    /// box and goal lie in one region that the robot can travel.
    pub count: Option<usize>,
    /// [x, y, heading], or ranges to draw from.
    pub robot: Option<Place>,
    /// [x, y], with a third number to turn a square box, or ranges to draw from.
    #[serde(rename = "box")]
    pub box_start: Option<Place>,
    /// [x, y], or ranges to draw from.
    pub goal: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Place {
    At(Vec<f64>),
    Within(Ranges),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ranges {
    /// A number or [lowest, highest], in mm; by default anywhere.
    pub x: Option<Interval>,
    /// Like `x`.
    pub y: Option<Interval>,
    /// Like `x`, in degrees counter-clockwise from +x.
    pub heading: Option<Interval>,
}

// By hand, so that a misspelt key in the ranges is named.
impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let place = match toml::Value::deserialize(deserializer)? {
            table @ toml::Value::Table(_) => table.try_into().map(Self::Within),
            list => list.try_into().map(Self::At),
        };
        place.map_err(|error| D::Error::custom(error.message()))
    }
}
