//! The interface between a rollout and any kind of controller.

use dungbeetle_sim::{State, Wheels};

use super::genome::Genome;

/// Runs one controller in each lane.
pub(crate) trait LaneControllers {
    /// Puts a genome of this controller's design into the lanes whose bits are set, for a new
    /// episode.
    fn load(&mut self, lanes: u64, genome: &Genome);

    /// Sets the wheel commands of the live lanes from their readings.
    fn act(&mut self, state: &State, wheels: &mut Wheels);

    /// Returns how often each node of a lane's program has run since it was loaded. The list is
    /// empty for a network.
    fn usage(&self, _lane: usize, _genome: &Genome) -> Vec<u32> {
        Vec::new()
    }
}
