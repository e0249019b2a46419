//! Numbers side by side, one for each episode, in memory and in registers.
//!
//! Results must have the same bits on every processor. So lane code uses only operations that IEEE
//! 754 rounds exactly: no approximate reciprocal, and a fused multiply-add only in its `_precise`
//! form, which is emulated where the processor lacks it. It may skip work when no lane needs it,
//! but only if doing that work would have changed nothing.

mod count;
mod operations;
mod plane;
#[doc(hidden)]
pub mod span;
mod wide;

pub use count::{LANES, VECTOR, VECTORS};
pub use operations::{Lanes, bound, flag, lanes_in, splat, store_where};
pub(crate) use operations::{fill, keep};
pub use plane::Points;
pub(crate) use plane::Vec2;
pub use span::{InstructionSet, Span};
pub use wide::{Bits, Floats, Mask};
