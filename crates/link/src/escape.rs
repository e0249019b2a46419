//! How a robot tells from its proximity sensors that it is up against something, and how it gets
//! clear.

use std::f64::consts::PI;

use dungbeetle_sim::geometry::direction;
use dungbeetle_sim::{Lanes, Model, Placement, Pose, Robot, Sense, Simulator, Wheels, World};
use dungbeetle_task::task::Task;

/// The share of a touching robot's reading that counts as touching. The rest is left for noise.
const MARGIN: f64 = 0.85;
/// A heading at which a wall reads less than this share of the best heading's is a blind spot.
const BLIND_SHARE: f64 = 0.5;
/// A straight move that gains this share of its length is made without turning first.
const GOOD_SHARE: f64 = 0.85;

/// Detects that the robot touches an obstacle, and plans the moves that get it clear.
pub struct Escape<'a> {
    task: &'a Task,
    threshold: f64,
}

impl<'a> Escape<'a> {
    /// How many steps each of the two [moves](Self::moves) lasts.
    pub const STEPS_PER_MOVE: u32 = 5;

    /// Finds by simulation the reading above which the task's robot is touching something.
    pub fn new(task: &'a Task) -> Self {
        let touching = readings_on_touching(task);
        let best = touching.iter().copied().fold(0.0, f64::max);
        let worst = touching.iter().copied().fold(best, f64::min);
        Self {
            task,
            threshold: MARGIN * worst.max(BLIND_SHARE * best),
        }
    }

    /// Returns whether the first lane's readings are as high as those of a wall that touches the
    /// robot between two sensors.
    pub fn is_touching(&self, readings: &[Lanes]) -> bool {
        strongest(&self.task.robot, readings) > self.threshold
    }

    /// Returns a straight move away from the obstacle and a turn that puts it behind the robot, in
    /// the better order.
    pub fn moves(&self, readings: &[Lanes]) -> [Wheels; 2] {
        let robot = &self.task.robot;
        let wheels =
            |left: f64, right: f64| Wheels::splat(robot.accepted(left), robot.accepted(right));
        let straight = |sign: f64| wheels(sign * robot.max_speed, sign * robot.max_speed);
        let bearing = self.bearing(readings);
        let seconds = f64::from(Self::STEPS_PER_MOVE) * self.task.step_ms / 1000.0;
        let radians_per_unit = 2.0 * robot.speed_unit * seconds / robot.wheel_base;
        let angle = (PI - bearing.abs()).min(robot.max_speed * radians_per_unit);
        let spin = angle.copysign(bearing) / radians_per_unit;
        let turn = wheels(spin, -spin);
        // The share of the straight move that leads away. Beside an obstacle, none does until the
        // robot turns.
        let share_now = libm::cos(bearing);
        let share_after_turning = -libm::cos(bearing.abs() + angle);
        if share_now.abs() >= share_after_turning.min(GOOD_SHARE) {
            [straight(-share_now.signum()), turn]
        } else {
            [turn, straight(1.0)]
        }
    }

    /// Returns the obstacle's direction, in radians counter-clockwise from straight ahead.
    fn bearing(&self, readings: &[Lanes]) -> f64 {
        let robot = &self.task.robot;
        let sensors = robot.sensors(Sense::Infrared);
        let toward = |axis: usize| -> f64 {
            let seen = sensors.iter().map(|sensor| {
                let spot = sensor.at[axis] + robot.radius * direction(sensor.direction)[axis];
                f64::from(readings[sensor.index][0]) * spot
            });
            seen.sum()
        };
        libm::atan2(toward(1), toward(0))
    }
}

fn strongest(robot: &Robot, readings: &[Lanes]) -> f64 {
    readings[..robot.ir.len()]
        .iter()
        .map(|reading| f64::from(reading[0]))
        .fold(0.0, f64::max)
}

/// For each whole degree of heading, the strongest reading of a noiseless robot that touches a
/// wall.
fn readings_on_touching(task: &Task) -> Vec<f64> {
    const ROOM_IN_RADII: f64 = 40.0;
    let robot = Robot {
        noise: 0.0,
        ..task.robot.clone()
    };
    let side = ROOM_IN_RADII * robot.radius;
    let model = Model::new(
        &World::empty([side, side]),
        &robot,
        task.step_ms,
        task.model.instruction_set(),
    );
    let mut simulator = Simulator::new(model.into());
    let reading = |heading: u16| {
        let pose = Pose::new([robot.radius, side / 2.0], heading.into());
        simulator.place(0, &Placement::of_robot(pose), 0);
        simulator.sense();
        strongest(&robot, &simulator.state().readings)
    };
    (0..360).map(reading).collect()
}
