//! A checked `[search]` section, and the searches that it starts.

mod methods;
mod plan;
mod plugin;

pub(crate) use methods::Size;
pub use methods::{AnySearch, Settings};
pub use plan::{Genomes, Learner, Plan, SearchProblem};
pub use plugin::{PluginSearch, Search, SearchFactory};
