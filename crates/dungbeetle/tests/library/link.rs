use std::io::{BufRead, BufReader, Write};
use std::time::Duration;

use dungbeetle_link::{Connection, Escape, SerialRobot};
use dungbeetle_sim::{Placement, Pose, ROBOT_MODELS, Simulator, Wheels};
use dungbeetle_task::rollout::Body;
use serialport::{SerialPort, TTYPort};

#[test]
fn a_panic_stops_the_wheels() {
    let (mut robots_end, hosts_end) = TTYPort::pair().unwrap();
    robots_end.set_timeout(Duration::from_secs(10)).unwrap();
    let connection = Connection {
        port: hosts_end.name().unwrap(),
        dialect: None,
        baud: None,
        lock_step: true,
    };
    let host = std::thread::spawn(move || {
        let (task, folder) = (
            crate::task("obstacle-avoidance", &[]),
            tempfile::tempdir().unwrap(),
        );
        let mut robot =
            SerialRobot::connect(&task, &connection, &folder.path().join("log.csv"), &()).unwrap();
        robot.drive(&Wheels::splat(7.0, -3.0)).unwrap();
        panic!("a fault in mid-episode");
    });
    let mut line = BufReader::new(robots_end);
    let commands = [0; 3].map(|_| {
        let mut command = String::new();
        line.read_line(&mut command).unwrap();
        line.get_mut().write_all(b"d\r\n").unwrap();
        command
    });
    assert!(host.join().is_err());
    assert_eq!(commands, ["D,0,0\n", "D,7,-3\n", "D,0,0\n"]);
}

#[test]
fn every_model_notices_a_wall_at_every_heading_and_backs_out() {
    for (model, _) in ROBOT_MODELS {
        let task = crate::task("obstacle-avoidance", &[&format!("robot.model={model}")]);
        let escape = Escape::new(&task);
        let mut simulator = Simulator::new(task.model.clone());
        for heading in 0..360_u16 {
            let at_the_west_wall = Pose::new([task.robot.radius, 200.0], heading.into());
            simulator.place(0, &Placement::of_robot(at_the_west_wall), heading.into());
            simulator.sense();
            assert!(
                escape.is_touching(&simulator.state().readings),
                "{model} misses the wall at {heading}"
            );
            for wheels in escape.moves(&simulator.state().readings) {
                (0..Escape::STEPS_PER_MOVE).for_each(|_| simulator.drive(&wheels));
            }
            simulator.sense();
            let end = simulator.state().placement(0).robot;
            let gap = f64::from(end.at[0]) - task.robot.radius;
            assert!(
                gap > 20.0 && end.heading[0] > 0.0,
                "{model} gets from {heading} to {end:?}"
            );
            assert!(
                !escape.is_touching(&simulator.state().readings),
                "{model} is still stuck from {heading}"
            );
        }
    }
}
