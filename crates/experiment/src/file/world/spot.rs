//! The place of a light, a post or a round patch, which each instance may draw anew.

use dungbeetle_sim::Interval;
use dungbeetle_sim::geometry::Point;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::limits::check_point;
use crate::file::invalid::Checked;
use crate::file::values::list_or_table;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Spot {
    At(Point),
    Within(Area),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Area {
    /// A number or [lowest, highest], in mm; by default anywhere.
    pub x: Option<Interval>,
    /// Like `x`.
    pub y: Option<Interval>,
}

impl<'de> Deserialize<'de> for Spot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        list_or_table(deserializer, Self::At, Self::Within)
    }
}

impl Spot {
    /// Checks it, and returns its place. One that is drawn stands at (0, 0) until then.
    pub(super) fn check(self, key: &str) -> Checked<Point> {
        match self {
            Self::At(point) => check_point(key, point),
            Self::Within(Area { x, y }) => {
                for range in [x, y].into_iter().flatten() {
                    check_point(key, range.ends())?;
                }
                Ok([0.0; 2])
            }
        }
    }
}
