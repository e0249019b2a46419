//! The meaning of the names in a formula.

use std::ops::Range;

use dungbeetle_sim::{LocalFrame, Robot, Sense, World};

use super::code::{Fixture, Input, Operation, SceneValue};
use super::error::FormulaError;
use super::parse::KEYWORDS;
use crate::error::suggestion;

const BODIES: [&str; 3] = ["robot", "box", "goal"];
/// Each with its key in `[world]`, and an example of that.
const FIXTURES: [(&str, Fixture, &str); 3] = [
    ("light", Fixture::Light, "lights = [{ at = [x, y] }]"),
    (
        "post",
        Fixture::Post,
        "posts = [{ at = [x, y], radius = 20 }]",
    ),
    (
        "patch",
        Fixture::Patch,
        "patches = [{ at = [x, y], radius = 100, shade = 0 }]",
    ),
];
const NUMBERS: [&str; 5] = ["left", "right", "step", "bumped", "pushing"];
const ROBOT_VALUES: [&str; 3] = ["max_speed", "ir_max", "lux_dark"];
/// Each function, with an example of a call.
pub(super) const FUNCTIONS: [(&str, &str); 25] = [
    ("abs", "abs(left - right)"),
    ("sqrt", "sqrt(step)"),
    ("floor", "floor(step / 10)"),
    ("exp", "exp(-step / 10)"),
    ("log", "log(step)"),
    ("tanh", "tanh(left)"),
    ("sin", "sin(heading(robot))"),
    ("cos", "cos(heading(robot))"),
    ("atan2", "atan2(y(robot), x(robot))"),
    ("min", "min(left, right)"),
    ("max", "max(ir)"),
    ("if", "if(bumped, 0, 1)"),
    ("front", "max(front(ir))"),
    ("distance", "distance(robot, box)"),
    ("x", "x(robot)"),
    ("y", "y(robot)"),
    ("heading", "heading(robot)"),
    ("shade", "shade(robot)"),
    ("start", "start(robot)"),
    ("previous", "previous(robot)"),
    ("sum", "sum(bumped)"),
    ("mean", "mean(bumped)"),
    ("highest", "highest(y(robot))"),
    ("lowest", "lowest(distance(robot, goal))"),
    ("coverage", "coverage(50)"),
];
/// Names that mean something in `controller.inputs`, in a program or in a replay's columns.
const TAKEN_ELSEWHERE: [&str; 5] = ["wheels", "back", "box_x", "box_y", "box_heading"];

fn built_in_names() -> impl Iterator<Item = &'static str> {
    let fixtures = FIXTURES.map(|(name, ..)| name);
    BODIES
        .into_iter()
        .chain(fixtures)
        .chain(NUMBERS)
        .chain(Sense::physical().map(Sense::name))
        .chain(ROBOT_VALUES)
}

/// Returns whether a variable cannot have this name, since it already means something.
pub fn is_reserved(name: &str) -> bool {
    let without_number = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let mut known = built_in_names()
        .chain(FUNCTIONS.map(|(name, _)| name))
        .chain(KEYWORDS)
        .chain(TAKEN_ELSEWHERE);
    known.any(|known| known == name)
        || Sense::physical().any(|sense| sense.name() == without_number)
}

/// The type of a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Number,
    Point,
    List,
}

/// What a name stands for.
pub(super) enum Meaning {
    /// A value of this type, with the operations that give its parts.
    Operations(Kind, Vec<Operation>),
    /// A place that depends on the scene.
    OfScene([SceneValue; 2]),
    /// The variable with this index.
    Variable(usize),
}

type Found = Result<Meaning, FormulaError>;

/// What names refer to.
pub(super) struct Names<'a> {
    /// The world of each kind of scene. They all have the same box.
    pub worlds: &'a [World],
    pub robot: &'a Robot,
    /// Places are computed in the simulator's frame, and only `x` and `y` leave it.
    pub frame: LocalFrame,
}

impl Names<'_> {
    /// Returns whether only a simulator can know the value of a name.
    pub fn is_simulated(&self, name: &str) -> bool {
        BODIES.contains(&name)
            || FIXTURES.iter().any(|(fixture, ..)| *fixture == name)
            || ["bumped", "pushing"].contains(&name)
            || ["left", "right"].contains(&name) && self.robot.lag_ms > 0.0
    }

    /// Looks up `name` or `name[index]`, which stands at `span` in the formula.
    pub fn resolve(&self, name: &str, index: Option<usize>, span: &Range<usize>) -> Found {
        if matches!(name, "box" | "pushing") && self.worlds[0].box_shape.is_none() {
            let help = "add `box = { radius = 20 }` to [world]";
            return Err(FormulaError::new(span, "the world has no box", help));
        }
        if let Some(&fixture) = FIXTURES.iter().find(|(known, ..)| *known == name) {
            return self.fixture(fixture, index, span);
        }
        if let Some(sense) = Sense::physical().find(|sense| sense.name() == name) {
            return self.readings(sense, index, span);
        }
        let meaning = match self.robot.variables.iter().position(|known| known == name) {
            Some(variable) => Meaning::Variable(variable),
            None if ROBOT_VALUES.contains(&name) => self.robot_value(name, span)?,
            None => self
                .state(name)
                .ok_or_else(|| self.unknown_name(name, span))?,
        };
        if index.is_some() {
            let help = "remove the [index]. For a coordinate use x(...) or y(...)";
            return Err(FormulaError::new(
                span,
                format!("`{name}` is not a list"),
                help,
            ));
        }
        Ok(meaning)
    }

    fn fixture(
        &self,
        (name, fixture, example): (&str, Fixture, &str),
        index: Option<usize>,
        span: &Range<usize>,
    ) -> Found {
        let is_same_everywhere = self
            .worlds
            .iter()
            .all(|world| fixture.count(world) == fixture.count(&self.worlds[0]));
        let world = if is_same_everywhere {
            "the world"
        } else {
            "the world of some instance"
        };
        for count in self.worlds.iter().map(|world| fixture.count(world)) {
            if count == 0 {
                let help = format!("add `{example}` to [world], or to each instance");
                return Err(FormulaError::new(
                    span,
                    format!("{world} has no {name}"),
                    help,
                ));
            }
            if index.map_or(count > 1, |index| index >= count) {
                let plural = example.split(' ').next().unwrap_or(name);
                let help = format!("pick one, counting from {name}[0]");
                return Err(FormulaError::new(
                    span,
                    format!("{world} has {count} {plural}"),
                    help,
                ));
            }
        }
        let index = index.unwrap_or(0);
        if self
            .worlds
            .iter()
            .any(|world| fixture.place(world, index).is_none())
        {
            let message = format!("{name}[{index}] is not round, so it has no centre");
            return Err(FormulaError::new(
                span,
                message,
                "write the place itself, as in [100, 200]",
            ));
        }
        Ok(Meaning::OfScene([0, 1].map(|axis| SceneValue::Place {
            fixture,
            index,
            axis,
        })))
    }

    /// Looks up a place or a number of the simulator's state.
    fn state(&self, name: &str) -> Option<Meaning> {
        let place = |axis: fn(usize) -> Input| (Kind::Point, vec![axis(0), axis(1)]);
        let number = |input: Input| (Kind::Number, vec![input]);
        let wheel = if self.robot.lag_ms > 0.0 {
            Input::MeanSpeed
        } else {
            Input::Command
        };
        let (kind, inputs) = match name {
            "robot" => place(Input::Robot),
            "box" => place(Input::Box),
            "goal" => place(Input::Goal),
            "left" => number(wheel(0)),
            "right" => number(wheel(1)),
            "step" => number(Input::Step),
            "bumped" => number(Input::Bumped),
            "pushing" => number(Input::Pushing),
            _ => return None,
        };
        Some(Meaning::Operations(
            kind,
            inputs.into_iter().map(Operation::Input).collect(),
        ))
    }

    fn unknown_name(&self, name: &str, span: &Range<usize>) -> FormulaError {
        if let Some((_, example)) = FUNCTIONS.iter().find(|(known, _)| *known == name) {
            return FormulaError::new(
                span,
                format!("`{name}` is a function"),
                format!("write {name}(...), as in {example}"),
            );
        }
        let mut known: Vec<&str> = built_in_names().collect();
        known.extend(self.robot.variables.iter().map(String::as_str));
        FormulaError::new(
            span,
            format!("unknown name `{name}` in the formula"),
            suggestion(name, known),
        )
    }

    fn robot_value(&self, name: &str, span: &Range<usize>) -> Found {
        let first_sensor = |sense: Sense| self.robot.sensors(sense).first().copied();
        let value = match name {
            "max_speed" => Some(self.robot.max_speed),
            "ir_max" => first_sensor(Sense::Infrared).map(|sensor| sensor.full),
            _ => first_sensor(Sense::Light).map(|sensor| sensor.idle),
        };
        let Some(value) = value else {
            let message = format!("the robot has no sensors that `{name}` could describe");
            return Err(FormulaError::new(span, message, "add them to [robot]"));
        };
        Ok(Meaning::Operations(Kind::Number, vec![constant(value)]))
    }

    fn readings(&self, sense: Sense, index: Option<usize>, span: &Range<usize>) -> Found {
        let name = sense.name();
        let channels = self.robot.channels(sense);
        if channels.is_empty() {
            let message = format!("the robot has no `{name}` sensors");
            return Err(FormulaError::new(span, message, "add them to [robot]"));
        }
        let reading = |channel| Operation::Input(Input::Reading(channel));
        let Some(index) = index else {
            return Ok(Meaning::Operations(
                Kind::List,
                channels.map(reading).collect(),
            ));
        };
        if index >= channels.len() {
            let message = format!("there is no {name}[{index}]");
            let help = format!("the last is {name}[{}]", channels.len() - 1);
            return Err(FormulaError::new(span, message, help));
        }
        Ok(Meaning::Operations(
            Kind::Number,
            vec![reading(channels.start + index)],
        ))
    }
}

fn constant(value: f64) -> Operation {
    Operation::Constant((value as f32).to_bits())
}
