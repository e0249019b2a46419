//! The robot's sensors, compiled.

mod infrared;
mod light;
mod rays;

use crate::robot::Robot;

#[derive(Debug)]
pub(crate) struct Sensors {
    pub rays: rays::Rays,
    pub infrared: infrared::Infrared,
    pub light: light::Light,
    pub channels: usize,
}

impl Sensors {
    pub fn new(robot: &Robot) -> Self {
        let mut rays = rays::Rays::default();
        let infrared = infrared::Infrared::new(robot, &mut rays);
        Self { rays, infrared, light: light::Light::new(robot), channels: robot.channel_names().len() }
    }
}
