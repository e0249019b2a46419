//! The simulator against a slow reference in `f64`, and against cases worked out on paper.

mod contact;
mod gaps;
mod reference;
mod repeatability;
mod scenes;
mod sensors;
mod variation;
