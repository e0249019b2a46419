//! Which keys have no effect, and what would use them.
//!
//! A key is *foreign* if the method or the kind of controller never takes it. It is *idle* if it is
//! taken, but another value keeps it from mattering.

use toml::{Table, Value};

use super::controller::Kind;
use super::idle::{Purpose, Usage, idle_in_search, idle_in_task, idle_without_reset};
use super::invalid::{Checked, Invalid};
use super::search::SearchSpec;
use super::spec::Spec;
use dungbeetle_task::controller::Design;
use dungbeetle_task::search::SearchProblem;
use dungbeetle_task::task::Task;

/// What would use the keys that an arm does not take.
const FOREIGN: &[Usage] = &[
    Usage {
        keys: &[
            "controller.hidden",
            "controller.activation",
            "controller.mirror",
            "controller.cascade",
            "controller.recurrent",
            "controller.edges",
            "controller.slope",
        ],
        users: "by networks, and this controller is none",
    },
    Usage {
        keys: &[
            "controller.primitives",
            "controller.near",
            "controller.bright",
        ],
        users: "by programs, and this controller is none",
    },
    Usage {
        keys: &["controller.dark"],
        users: "by programs that read `ground` sensors",
    },
    Usage {
        keys: &["controller.near_mm"],
        users: "by programs that read lasers",
    },
    Usage {
        keys: &["search.infuse"],
        users: "by every built-in method but `islands`, which evolves specialists for all \
                instances",
    },
    Usage {
        keys: &["search.specialist_generations"],
        users: "by `islands`, and by any other method if `search.infuse` names an instance",
    },
    Usage {
        keys: &["search.infuse_files", "search.infuse_controllers"],
        users: "in an experiment. In Python, pass `genomes`",
    },
    Usage {
        keys: &["search.starters"],
        users: "by `auto` for networks",
    },
    Usage {
        keys: &["search.sigma"],
        users: "by every method for networks but `ga` and its variants",
    },
    Usage {
        keys: &["search.learning_rate"],
        users: "by `open-es` and `cma-mae`",
    },
    Usage {
        keys: &["search.emitters"],
        users: "by `cma-mae`",
    },
    Usage {
        keys: &["search.archive"],
        users: "by `novelty`, `map-elites` and `cma-mae`",
    },
    Usage {
        keys: &["search.tournament"],
        users: "by `gp`, `ga`, `saw` and `islands`, and by the specialists of `hill-climb`",
    },
    Usage {
        keys: &[
            "search.crowding",
            "search.replacement",
            "search.trials",
            "search.retest_above",
            "search.operators",
            "search.weight_chance",
            "search.weight_change",
            "search.removal_chance",
            "search.switch_chance",
            "search.conventions",
        ],
        users: "by `ga`, `lexicase`, `saw` and `islands`, and by the specialists of \
                `hill-climb`",
    },
    Usage {
        keys: &[
            "search.crossover",
            "search.mutation",
            "search.initial_depth",
            "search.max_nodes",
            "search.max_depth",
        ],
        users: "by the methods for programs, `gp` and `auto`",
    },
    Usage {
        keys: &["search.without"],
        users: "by `auto`, whose ingredients differ between networks and programs",
    },
    Usage {
        keys: &["controller.plugin"],
        users: "in place of a network",
    },
    Usage {
        keys: &["search.plugin"],
        users: "in place of `auto`, for a network or a plugged-in controller",
    },
];

/// The keys that have no effect in one arm.
pub(super) struct Unused {
    /// The `[controller]` and `[search]` sections, with just the keys that were taken.
    taken: Table,
    idle: Vec<Usage>,
}

/// Whether a value asks for nothing, and so cannot be said to be ignored.
fn is_off(value: &Value) -> bool {
    is_empty(value) || [false.into(), 0.into(), 0.0.into(), "mean".into()].contains(value)
}

pub(super) fn is_empty(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty)
}

fn users_in(usages: &[Usage], key: &str) -> Option<&'static str> {
    let usage = usages.iter().find(|usage| usage.keys.contains(&key))?;
    Some(usage.users)
}

impl Unused {
    /// Examines one arm. `given` is the arm as it was written, and `spec` is the same arm resolved.
    pub fn new(given: &Table, spec: &Spec, task: &Task, purpose: Purpose) -> Self {
        let mut taken = Table::new();
        let mut controller = Table::try_from(&spec.controller).expect("a controller is a table");
        if let Design::Network(design) = &task.design {
            // A resolved section leaves it out unless it is true.
            controller.insert("cascade".into(), design.shape.cascade.into());
        }
        taken.insert("controller".into(), controller.into());
        let mut idle = idle_in_task(given, spec, task, purpose);
        if let Purpose::Search { on_robot } = purpose {
            let mut search = Table::try_from(&spec.search).expect("a search is a table");
            // They have become `infuse_controllers`.
            search.insert("infuse_files".into(), true.into());
            taken.insert("search".into(), search.into());
            idle.extend(idle_in_search(&spec.search, &task.search_problem()));
            if !task.reset || on_robot {
                idle.extend(idle_without_reset(&spec.search, &spec.controller));
            }
            if !on_robot && spec.controller.kind != Kind::Program {
                idle.push(Usage {
                    keys: &["episode.reset"],
                    users: "by programs and on a real robot. Networks are simulated side by side",
                });
            }
        } else {
            idle.push(Usage {
                keys: &["episode.reset"],
                users: "by a search",
            });
        }
        Self { taken, idle }
    }

    /// Returns what would use a key, if this arm never takes it.
    pub fn foreign(&self, key: &str, value: &Value) -> Option<&'static str> {
        let (section, name) = key.split_once('.')?;
        let is_foreign = self.taken.get(section)?.get(name).is_none() && !is_empty(value);
        is_foreign.then(|| users_in(FOREIGN, key).unwrap_or("by other methods"))
    }

    /// Returns what would use a key, if it has no effect in this arm.
    pub fn users(&self, key: &str, value: &Value) -> Option<&'static str> {
        let asks_for_nothing = if key == "episode.reset" {
            value.as_bool() == Some(true)
        } else if key.starts_with("world.") && key != "world.floor" {
            // Emptying it would leave the instances' own things in place.
            false
        } else {
            is_off(value)
        };
        self.foreign(key, value)
            .or_else(|| users_in(&self.idle, key).filter(|_| !asks_for_nothing))
    }

    /// Takes the idle keys out of a resolved experiment.
    pub fn strip(&self, table: &mut Table) {
        let keys = self.idle.iter().flat_map(|usage| usage.keys);
        for (section, name) in keys.filter_map(|key| key.split_once('.')) {
            // The world's size and floor are the map's own by now.
            let is_from_map = section == "world" && name != "inside";
            if !is_from_map && let Some(Value::Table(keys)) = table.get_mut(section) {
                keys.remove(name);
            }
        }
    }
}

pub(super) fn refusal(key: &str, users: &str) -> Invalid {
    Invalid::new(
        key,
        format!("`{key}` would have no effect"),
        format!("it is used {users}"),
    )
}

/// Refuses the first of the keys of a search without an experiment that has no effect.
pub(super) fn check_search(given: &Table, search: &SearchSpec, problem: &SearchProblem) -> Checked {
    let taken = Table::from_iter([(
        "search".into(),
        Value::try_from(search).expect("a search is a table"),
    )]);
    let unused = Unused {
        taken,
        idle: idle_in_search(search, problem),
    };
    for (name, value) in given {
        let key = format!("search.{name}");
        if let Some(users) = unused.users(&key, value) {
            return Err(refusal(&key, users));
        }
    }
    Ok(())
}
