//! An evolutionary-robotics workbench.

pub mod cli;
