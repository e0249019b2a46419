//! The interface between the step loop and a simulated or real robot.

use std::convert::Infallible;

use dungbeetle_sim::{LANES, Lanes, Placement, Simulator, State, Wheels};

/// What a controller senses through and drives.
pub trait Body {
    /// Why sensing or driving can fail.
    type Error;

    /// How many episodes it runs at once, in the lowest lanes.
    const LANES: usize;

    /// Begins an episode in a lane.
    fn start(&mut self, lane: usize, placement: &Placement, seed: u64) -> Result<(), Self::Error>;

    /// Says that the lanes whose bits are set need not be kept up to date until they start again.
    fn rest(&mut self, _lanes: u64) {}

    /// Updates the readings.
    fn sense(&mut self) -> Result<(), Self::Error>;

    /// Moves for one control step.
    fn drive(&mut self, wheels: &Wheels) -> Result<(), Self::Error>;

    /// Returns the current state of every lane.
    fn state(&self) -> &State;

    /// Returns the readings, of which the formulas set those that are variables.
    fn readings_mut(&mut self) -> &mut [Lanes];
}

impl Body for Simulator {
    type Error = Infallible;
    const LANES: usize = LANES;

    fn start(&mut self, lane: usize, placement: &Placement, seed: u64) -> Result<(), Infallible> {
        self.place(lane, placement, seed);
        Ok(())
    }

    fn rest(&mut self, lanes: u64) {
        self.rest(lanes);
    }

    fn sense(&mut self) -> Result<(), Infallible> {
        self.sense();
        Ok(())
    }

    fn drive(&mut self, wheels: &Wheels) -> Result<(), Infallible> {
        self.drive(wheels);
        Ok(())
    }

    fn state(&self) -> &State {
        self.state()
    }

    fn readings_mut(&mut self) -> &mut [Lanes] {
        self.readings_mut()
    }
}
