//! The limits on a whole experiment. `check` and `run` refuse the same, and a folder that is
//! already stored is exempt.

use dungbeetle_sim::World;
use toml::{Table, Value};

use super::arm::Arm;
use super::checked::Experiment;
use super::invalid::{Checked, Invalid, at_most};
use super::planning::check_cost;
use super::world::MAX_COORDINATE_MM;
use crate::version::NUMERICS;
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::host::MAX_TEXT_BYTES;

/// A wall or a block takes far more memory than a further corner does, so their number has a limit
/// of its own.
const MAX_OUTLINES: usize = 50_000;

fn check_outlines(key: &str, count: usize) -> Checked {
    at_most(
        &format!("world.{key}"),
        count,
        MAX_OUTLINES,
        &format!("separate {key}"),
    )
}

/// Refuses too many walls or blocks. It runs before the experiment is resolved, so that the refusal
/// is quick.
pub(super) fn check_lists(experiment: &Table) -> Checked {
    let Some(world) = experiment.get("world") else {
        return Ok(());
    };
    for key in ["walls", "blocks"] {
        if let Some(Value::Array(outlines)) = world.get(key) {
            check_outlines(key, outlines.len())?;
        }
    }
    Ok(())
}

pub(super) fn check_arm(arm: &Arm) -> Checked {
    arm.task.worlds.iter().try_for_each(check_world)?;
    check_cost(&arm.plan)
}

fn check_world(world: &World) -> Checked {
    check_outlines("walls", world.walls.len())?;
    let farthest = (world.origin[0] + world.size[0]).max(world.origin[1] + world.size[1]);
    if farthest > MAX_COORDINATE_MM {
        let message = format!("`world.origin` plus `world.size` reaches {farthest} mm");
        return Err(Invalid::new(
            "world.size",
            message,
            format!("the limit is {MAX_COORDINATE_MM} mm"),
        ));
    }
    Ok(())
}

impl Experiment {
    /// Turns a stored experiment into one that is to be run now. If it has other numerics, the
    /// limits that it was exempt from are checked.
    pub fn check_limits_to_run(&mut self) -> Result<()> {
        let stored_numerics = self.numerics.take();
        if stored_numerics.is_some_and(|numerics| numerics != NUMERICS) {
            self.arms.iter().try_for_each(check_arm)?;
        }
        Ok(())
    }
}

/// Refuses an experiment that is too large to be read back from its folder.
pub(super) fn check_stored_size(experiment: &Experiment) -> Result<()> {
    let bytes = experiment.to_toml().len() as u64;
    if bytes > MAX_TEXT_BYTES {
        return Err(Error::Input(format!(
            "written out in full, the experiment takes {} MB, and the limit is {} MB. Use a \
             simpler `world` or a smaller picture of the floor, fewer listed `instances`, or fewer arms with a world or a \
             controller to infuse of their own",
            bytes.div_ceil(1 << 20),
            MAX_TEXT_BYTES >> 20
        )));
    }
    Ok(())
}
