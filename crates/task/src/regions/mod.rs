//! The regions of a world: the sets of places between which the robot can travel.
//!
//! The robot cannot pass between two obstacles that are less than its diameter apart. Such
//! obstacles form chains, and two places lie in different regions just when a closed chain holds
//! one of them and not the other. No grid is involved, so a door is judged as exactly in a world of
//! 500 m as on a table.

mod fences;
mod gaps;
mod lookup;
mod survey;

pub use fences::Region;
pub use gaps::Tangled;
pub use lookup::{Found, Regions};
pub use survey::{MainRegion, Unclear, scattered};
