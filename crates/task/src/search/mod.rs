//! A checked `[search]` section, and the searches that it starts.

mod methods;
mod plan;
mod plugin;
mod problem;

pub use methods::Size;
pub use methods::{AnySearch, Settings};
pub use plan::{Learner, Plan};
pub use plugin::{PluginSearch, Search, SearchFactory};
pub use problem::{Genomes, Measure, SearchProblem};
