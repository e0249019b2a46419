//! One control step, which is the same in a search, in an environment and on a real robot.

use dungbeetle_sim::Wheels;

use super::body::Body;
use crate::formula::{Evaluator, Formulas};

/// Moves the body, reads its sensors and advances the formulas. Returns a bit for each lane that
/// has met the end condition.
///
/// Without `senses`, the caller must take the readings before a controller acts again. That spares
/// the last readings of an episode, if nothing needs them.
#[inline(always)]
pub(crate) fn step<B: Body>(
    body: &mut B,
    wheels: &Wheels,
    formulas: &Formulas,
    evaluator: &mut Evaluator,
    senses: bool,
) -> Result<u64, B::Error> {
    body.drive(wheels)?;
    if senses {
        body.sense()?;
    }
    let ended = evaluator.advance(formulas, body.state());
    evaluator.show_variables(formulas, body.readings_mut());
    Ok(ended)
}

/// Gives the formulas the start of an episode in these lanes, whose readings must be up to date.
pub(crate) fn begin(
    body: &mut impl Body,
    formulas: &Formulas,
    evaluator: &mut Evaluator,
    lanes: u64,
) {
    evaluator.begin(formulas, body.state(), lanes);
    evaluator.show_variables(formulas, body.readings_mut());
}
