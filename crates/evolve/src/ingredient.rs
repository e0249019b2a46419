//! The parts of the two default searches, for ablations.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A part of a search that can be left out, to measure what it contributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Ingredient {
    /// A program's score is the mean of all its episodes, and a promising one runs again.
    Racing,
    /// Programs rank by their mean minus its standard error, so that luck in few episodes does not
    /// lead.
    Caution,
    /// A child that behaves like a program already tried is not run.
    Novelty,
    /// Mutations fall on nodes that ran.
    UsedMutation,
    /// A new program's episode ends once no ending seen so far could save it.
    EarlyStopping,
    /// The end of the budget goes to the best few programs in turn, so that a late rival must prove
    /// itself. Episodes in a row do not, since a robot that is not put back may settle into a loop
    /// that meets no wall.
    FinalRace,
    /// A search that is stuck breeds from the behaviours that it has met least often.
    Exploration,
    /// Exploration tells behaviours apart by their measures, and not by their fitness.
    Behaviour,
    /// A new strategy starts from the best that exploration has found.
    Newcomers,
    /// Strategies meet the hard instances more often, and their worst instance counts for more.
    HardInstances,
}

impl Ingredient {
    /// The parts of [`RacingGp`](crate::RacingGp).
    pub const OF_RACING: &[Self] = &[
        Self::Racing,
        Self::Caution,
        Self::Novelty,
        Self::UsedMutation,
        Self::EarlyStopping,
        Self::FinalRace,
        Self::Exploration,
    ];

    /// The parts of [`SuccessiveHalving`](crate::SuccessiveHalving).
    pub const OF_HALVING: &[Self] = &[
        Self::Exploration,
        Self::Behaviour,
        Self::Newcomers,
        Self::HardInstances,
    ];
}
