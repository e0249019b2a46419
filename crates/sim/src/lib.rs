//! A 2D simulator for small wheeled robots that runs 32 episodes at once.
//!
//! A [`World`] and a [`Robot`] compile into a [`Model`], which never changes. A [`Simulator`] holds
//! the state of one episode in each of its [`LANES`] lanes. An episode depends only on its model,
//! its [`Placement`], its seed and its wheel commands: never on the lane, on the other lanes or on
//! the instruction set.
//!
//! Lengths are in millimetres and angles in degrees. The y axis points up, and headings turn
//! counter-clockwise from +x. The crate reads no file, clock or environment variable.
//!
//! This drives a robot into a wall, where its front sensor saturates:
//!
//! ```
//! use dungbeetle_sim::{InstructionSet, Model, Placement, Pose, Robot, Simulator, Wheels, World};
//!
//! let robot = Robot::model("khepera-sim2").unwrap();
//! let world = World::empty([500.0, 500.0]);
//! let step_ms = 62.5;
//! let model = Model::new(&world, &robot, step_ms, InstructionSet::best());
//! let mut simulator = Simulator::new(model.into());
//!
//! let lane = 0;
//! let seed = 7;
//! let start = Placement::of_robot(Pose::new([250.0, 250.0], 0.0));
//! simulator.place(lane, &start, seed);
//! for _ in 0..100 {
//!     simulator.drive(&Wheels::splat(10.0, 10.0));
//! }
//! simulator.sense();
//! let front_sensor = 2;
//! assert_eq!(simulator.state().readings[front_sensor][lane], 1023.0);
//! ```

mod bands;
mod check;
mod clearance;
mod frame;
mod gates;
pub mod geometry;
mod grid;
mod ground;
pub mod lanes;
mod model;
mod motion;
mod neighbours;
mod noise;
mod robot;
mod scenes;
mod sense;
mod simulator;
mod state;
mod variation;
mod world;

pub use bands::Bands;
pub use check::InvalidValue;
pub use clearance::Clearance;
pub use frame::LocalFrame;
pub use ground::{GroundPicture, Patch, PatchShape};
pub use lanes::{InstructionSet, LANES, Lanes, Span};
pub use model::Model;
pub use robot::{Bumper, GroundSensor, Laser, Mount, ROBOT_MODELS, Ray, Robot};
pub use sense::{Channel, Sense, Stimulus};
pub use simulator::Simulator;
pub use state::{Placement, Pose, State, Wheels};
pub use variation::{Interval, RobotVariation};
pub use world::{BoxShape, Outline, Post, World};
