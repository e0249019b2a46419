use std::io::{BufRead, BufReader, Write};
use std::time::Duration;

use dungbeetle::link::{Connection, SerialRobot};
use dungbeetle::rollout::Body;
use dungbeetle_sim::Wheels;
use serialport::{SerialPort, TTYPort};

#[test]
fn a_panic_stops_the_wheels() {
    let (mut robots_end, hosts_end) = TTYPort::pair().unwrap();
    robots_end.set_timeout(Duration::from_secs(10)).unwrap();
    let connection = Connection { port: hosts_end.name().unwrap(), dialect: None, baud: None, lock_step: true };
    let host = std::thread::spawn(move || {
        let (task, folder) = (crate::task("obstacle-avoidance", &[]), tempfile::tempdir().unwrap());
        let mut robot = SerialRobot::connect(&task, &connection, &folder.path().join("log.csv"), &()).unwrap();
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
