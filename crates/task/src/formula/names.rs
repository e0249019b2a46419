//! The meaning of the names in a formula.

use std::ops::Range;

use dungbeetle_sim::{LocalFrame, Robot, Sense, World};

use super::code::{Input, Operation};
use super::error::FormulaError;
use crate::error::suggestion;

const PLACES: [&str; 4] = ["robot", "box", "goal", "light"];
const NUMBERS: [(&str, Input); 5] = [
    ("left", Input::Left),
    ("right", Input::Right),
    ("step", Input::Step),
    ("bumped", Input::Bumped),
    ("pushing", Input::Pushing),
];
const ROBOT_VALUES: [&str; 3] = ["max_speed", "ir_max", "lux_dark"];
pub(super) const FUNCTIONS: [&str; 11] = [
    "abs", "sqrt", "min", "max", "front", "distance", "x", "y", "start", "sum", "mean",
];

/// The type of a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Number,
    Point,
    List,
}

/// The type of a name, and the operations that give its parts.
type Meaning = Result<(Kind, Vec<Operation>), FormulaError>;

/// Returns whether only a simulator can know the value of a name.
pub(super) fn is_simulated(name: &str) -> bool {
    PLACES.contains(&name) || ["bumped", "pushing"].contains(&name)
}

/// What names refer to.
pub(super) struct Names<'a> {
    pub world: &'a World,
    pub robot: &'a Robot,
    /// Places are computed in the simulator's frame, and only `x` and `y` leave it.
    pub frame: LocalFrame,
}

impl Names<'_> {
    /// Looks up `name` or `name[index]`, which stands at `span` in the formula.
    pub fn resolve(&self, name: &str, index: Option<usize>, span: &Range<usize>) -> Meaning {
        if matches!(name, "box" | "pushing") && self.world.box_shape.is_none() {
            let help = "add `box = { radius = 20 }` to [world]";
            return Err(FormulaError::new(span, "the world has no box", help));
        }
        if name == "light" {
            return self.light(index, span);
        }
        if ROBOT_VALUES.contains(&name) && index.is_none() {
            return self.robot_value(name, span);
        }
        match Sense::ALL.into_iter().find(|sense| sense.name() == name) {
            Some(sense) => self.readings(sense, index, span),
            None => state_variable(name, index, span),
        }
    }

    fn light(&self, index: Option<usize>, span: &Range<usize>) -> Meaning {
        let lights = &self.world.lights;
        if lights.is_empty() {
            let help = "add `lights = [{ at = [x, y] }]` to [world]";
            return Err(FormulaError::new(span, "the world has no light", help));
        }
        let light = match index {
            Some(index) => lights.get(index),
            None if lights.len() == 1 => lights.first(),
            None => None,
        };
        let Some(&light) = light else {
            let message = format!("the world has {} lights", lights.len());
            return Err(FormulaError::new(
                span,
                message,
                "pick one, counting from light[0]",
            ));
        };
        Ok((Kind::Point, self.frame.local(light).map(constant).into()))
    }

    fn robot_value(&self, name: &str, span: &Range<usize>) -> Meaning {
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
        Ok((Kind::Number, vec![constant(value)]))
    }

    fn readings(&self, sense: Sense, index: Option<usize>, span: &Range<usize>) -> Meaning {
        let name = sense.name();
        let channels = self.robot.channels(sense);
        if channels.is_empty() {
            let message = format!("the robot has no `{name}` sensors");
            return Err(FormulaError::new(span, message, "add them to [robot]"));
        }
        let reading = |channel| Operation::Input(Input::Reading(channel));
        let Some(index) = index else {
            return Ok((Kind::List, channels.map(reading).collect()));
        };
        if index >= channels.len() {
            let message = format!("there is no {name}[{index}]");
            let help = format!("the last is {name}[{}]", channels.len() - 1);
            return Err(FormulaError::new(span, message, help));
        }
        Ok((Kind::Number, vec![reading(channels.start + index)]))
    }
}

fn constant(value: f64) -> Operation {
    Operation::Constant((value as f32).to_bits())
}

/// Looks up a place or a number of the simulator's state.
fn state_variable(name: &str, index: Option<usize>, span: &Range<usize>) -> Meaning {
    let place = |axis: fn(usize) -> Input| (Kind::Point, vec![axis(0), axis(1)]);
    let (kind, inputs) = match name {
        "robot" => place(Input::Robot),
        "box" => place(Input::Box),
        "goal" => place(Input::Goal),
        _ => match NUMBERS.iter().find(|(known, _)| *known == name) {
            Some(&(_, input)) => (Kind::Number, vec![input]),
            None => return Err(unknown_name(name, span)),
        },
    };
    if index.is_some() {
        let help = "remove the [index]. For a coordinate use x(...) or y(...)";
        return Err(FormulaError::new(
            span,
            format!("`{name}` is not a list"),
            help,
        ));
    }
    Ok((kind, inputs.into_iter().map(Operation::Input).collect()))
}

fn unknown_name(name: &str, span: &Range<usize>) -> FormulaError {
    if FUNCTIONS.contains(&name) {
        let message = format!("`{name}` is a function");
        return FormulaError::new(span, message, format!("write {name}(...)"));
    }
    let known = PLACES
        .into_iter()
        .chain(NUMBERS.map(|(name, _)| name))
        .chain(Sense::ALL.map(Sense::name))
        .chain(ROBOT_VALUES);
    let message = format!("unknown name `{name}` in the formula");
    FormulaError::new(span, message, suggestion(name, known))
}
