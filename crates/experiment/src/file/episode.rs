//! The `[episode]` section.

use std::collections::BTreeMap;

use dungbeetle_sim::{LocalFrame, Robot, World};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::invalid::{Checked, Invalid, at_most, within};
use super::values::{Formula, OrFalse};
use dungbeetle_task::formula::{Compiler, FormulaError, Formulas, is_reserved};

const MAX_STEPS: u32 = 1_000_000;
const MAX_MEASURES: usize = 64;
const MAX_VARIABLES: usize = 64;
const MAX_NAME_LETTERS: usize = 40;
/// One step may carry the robot this many times the radius of the smallest body.
const MAX_TRAVEL_RADII: f64 = 100.0;

/// One run of the robot from one start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EpisodeSpec {
    /// Control steps.
    pub steps: u32,
    /// The length of a step; {default} by default.
    #[serde(default = "default_step_ms")]
    pub step_ms: f64,
    /// A formula. Higher is better.
    pub fitness: String,
    /// With `false`, a program that is learning, or any controller on a real robot, starts each
    /// episode where the last one ended.
    #[serde(default = "yes")]
    pub reset: bool,
    /// A formula that ends the episode early once it is true. `false` removes an inherited one.
    pub until: Option<OrFalse<String>>,
    /// A formula that is true at the end of an episode that went well. It is reported as a rate,
    /// and does not affect the fitness. `false` removes an inherited one.
    pub success: Option<OrFalse<String>>,
    /// Formulas that describe an episode without affecting its fitness.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub measures: Vec<String>,
    /// Numbers that change from step to step, by name. Any formula can read them, and so can a
    /// controller that has them among its `inputs`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, VariableSpec>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a table, as in { start = \"0\", next = \"...\" }"
)]
pub struct VariableSpec {
    /// A formula for its value when an episode begins. By default it is 0.
    pub start: Option<Formula>,
    /// A formula for its value after each step, in which every variable still has its old value. By
    /// default it stays as it is.
    pub next: Option<Formula>,
}

fn default_step_ms() -> f64 {
    62.5
}

fn yes() -> bool {
    true
}

impl EpisodeSpec {
    /// Checks the names of the variables, and returns them in alphabetical order.
    pub(super) fn variable_names(&self) -> Checked<Vec<String>> {
        at_most(
            "episode.variables",
            self.variables.len(),
            MAX_VARIABLES,
            "variables",
        )?;
        self.variables
            .keys()
            .map(|name| check_variable_name(name))
            .collect()
    }

    /// Checks the section, and compiles its formulas for worlds like these. Returns them with the
    /// frame that they compute places in.
    pub(super) fn resolve(
        &mut self,
        worlds: &[World],
        robot: &Robot,
    ) -> Checked<(Formulas, LocalFrame)> {
        within("episode.steps", self.steps, 1..=MAX_STEPS)?;
        within("episode.step_ms", self.step_ms, 0.1..=60_000.0)?;
        at_most(
            "episode.measures",
            self.measures.len(),
            MAX_MEASURES,
            "measures",
        )?;
        check_travel(&worlds[0], robot, self.step_ms)?;
        self.until = self.until.take().filter(|until| until.value().is_some());
        self.success = self
            .success
            .take()
            .filter(|success| success.value().is_some());

        let frame = LocalFrame::new(worlds, robot, self.step_ms);
        let mut compiler = Compiler::new(worlds, robot, frame);
        for (name, variable) in &mut self.variables {
            let start = variable.start.get_or_insert_with(|| Formula("0".into()));
            compiler
                .variable_start(&start.0)
                .map_err(fault_in(&format!("episode.variables.{name}.start")))?;
        }
        for (name, variable) in &mut self.variables {
            let next = variable.next.get_or_insert_with(|| Formula(name.clone()));
            compiler
                .variable_next(&next.0)
                .map_err(fault_in(&format!("episode.variables.{name}.next")))?;
        }
        compiler
            .fitness(&self.fitness)
            .map_err(fault_in("episode.fitness"))?;
        if let Some(until) = self.until.as_ref().and_then(OrFalse::value) {
            compiler.until(until).map_err(fault_in("episode.until"))?;
        }
        for (index, measure) in self.measures.iter().enumerate() {
            compiler
                .measure(measure)
                .map_err(fault_in(&format!("episode.measures.{index}")))?;
        }
        if let Some(success) = self.success.as_ref().and_then(OrFalse::value) {
            compiler
                .success(success)
                .map_err(fault_in("episode.success"))?;
        }
        // The same file is the same experiment, whichever system saved it.
        for formula in self.formulas_mut() {
            *formula = formula.replace("\r\n", "\n");
        }
        Ok((compiler.finish(), frame))
    }

    pub(super) fn formulas_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let optional = [&mut self.until, &mut self.success]
            .into_iter()
            .flatten()
            .filter_map(OrFalse::value_mut);
        let of_variables = self
            .variables
            .values_mut()
            .flat_map(|variable| [&mut variable.start, &mut variable.next]);
        optional
            .chain(of_variables.flatten().map(|formula| &mut formula.0))
            .chain([&mut self.fitness])
            .chain(&mut self.measures)
    }
}

fn check_variable_name(name: &str) -> Checked<String> {
    let is_word = name.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && name.len() <= MAX_NAME_LETTERS;
    let (message, help) = if !is_word {
        (
            format!("`{name}` cannot be the name of a variable"),
            format!(
                "use up to {MAX_NAME_LETTERS} letters, digits and `_`, and start with a letter"
            ),
        )
    } else if is_reserved(name) {
        (
            format!("`{name}` is a word of formulas, programs or replays"),
            "give the variable another name".into(),
        )
    } else {
        return Ok(name.into());
    };
    Err(Invalid::new(
        &format!("episode.variables.{name}"),
        message,
        help,
    ))
}

fn check_travel(world: &World, robot: &Robot, step_ms: f64) -> Checked {
    let travel = robot.max_travel_mm(step_ms);
    let smallest_radius = world
        .box_shape
        .map_or(robot.radius, |shape| shape.inner_radius().min(robot.radius));
    if travel > MAX_TRAVEL_RADII * smallest_radius {
        let message = format!(
            "the robot would move up to {travel:.0} mm in one step, over {MAX_TRAVEL_RADII} times \
             its own or the box's radius"
        );
        let help = "shorten the step, or lower `robot.max_speed` or `robot.speed_unit`";
        return Err(Invalid::new("episode.step_ms", message, help));
    }
    Ok(())
}

/// Returns a function that turns an error in the formula at `key` into a fault of that key.
fn fault_in(key: &str) -> impl FnOnce(FormulaError) -> Invalid {
    move |error| Invalid {
        part: Some(error.span),
        ..Invalid::new(key, error.message, error.help)
    }
}
