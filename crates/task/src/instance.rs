//! Instances: the starts of a task.

use dungbeetle_sim::Placement;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "a doc comment would enter the schema")]
pub enum Split {
    /// The search sees it.
    #[default]
    Train,
    /// Only the final scoring sees it.
    Test,
}

impl Split {
    /// Both splits, in the order of their discriminants.
    pub const ALL: [Split; 2] = [Split::Train, Split::Test];

    /// Returns its name in files and tables.
    pub fn name(self) -> &'static str {
        match self {
            Split::Train => "train",
            Split::Test => "test",
        }
    }
}

/// One start of a task.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    /// Its name, which is unique in the task.
    pub name: String,
    /// Whether it is for training or for testing.
    pub split: Split,
    /// Where the robot, the box and the goal start.
    pub placement: Placement,
}
