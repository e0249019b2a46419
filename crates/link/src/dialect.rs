//! How the robots' serial protocols differ.
//!
//! In all of them the host sends a capital letter and comma-separated numbers, and the robot
//! answers with the small letter and any values. `D` sets the wheels' speeds, `E` reads them, `N`
//! reads proximity and `O` light.

use dungbeetle_sim::Robot;
use serialport::StopBits;

/// How many sensors of each kind these robots have.
pub(super) const SENSORS: usize = 8;
/// Stops any of these robots.
pub(super) const HALT: &str = "D,0,0";

/// The serial protocol of one model of robot.
#[derive(Debug)]
pub struct Dialect {
    /// The name that `--protocol` and `robot.model` use.
    pub name: &'static str,
    /// The baud rates that the robot takes. The last is the default.
    pub bauds: &'static [u32],
    /// The number of stop bits on the line.
    pub stop_bits: StopBits,
    /// The highest wheel speed that the robot accepts, in its own units.
    pub speed_limit: f64,
    /// The most that a sensor's converter can count.
    pub largest_reading: i32,
    /// How many values may answer `N` or `O`. Any after the eighth belong to an extension board.
    pub reading_counts: &'static [usize],
    /// Encoder ticks in one second at a speed of 1.
    pub ticks_per_unit: f64,
    /// The command that sets the wheel encoders.
    pub set_encoders: char,
    /// The command that reads the wheel encoders.
    pub read_encoders: char,
    /// The command that stops the robot, if it has one besides a speed of zero.
    pub stop: Option<char>,
    /// The command that makes the robot take its current proximity readings for zero.
    pub calibrate: Option<char>,
    /// Whether `C` goes to encoder positions, at the speed that `J` sets, and `K` tells whether it
    /// has arrived.
    pub has_position_control: bool,
    /// Whether the robot also accepts commands in lower case.
    pub takes_lower_case: bool,
    /// Commands that change nothing in a simulation, with their replies.
    pub fixed_replies: &'static [(char, &'static str)],
    /// The reply to a command that the robot does not know.
    pub error: &'static str,
}

const KHEPERA: Dialect = Dialect {
    name: "khepera",
    bauds: &[9600, 19_200, 38_400],
    stop_bits: StopBits::Two,
    speed_limit: 127.0,
    largest_reading: 1023,
    reading_counts: &[SENSORS],
    ticks_per_unit: 100.0,
    set_encoders: 'G',
    read_encoders: 'H',
    stop: None,
    calibrate: None,
    has_position_control: true,
    takes_lower_case: false,
    fixed_replies: &[
        ('B', "b,5.02,5.01"),
        ('A', "a"),
        ('F', "f"),
        ('J', "j"),
        ('L', "l"),
    ],
    error: "z,Protocol error",
};

const KHEPERA_2: Dialect = Dialect {
    name: "khepera-2",
    bauds: &[9600, 19_200, 38_400, 115_200, 57_600],
    ..KHEPERA
};

const E_PUCK: Dialect = Dialect {
    name: "e-puck",
    bauds: &[115_200],
    stop_bits: StopBits::One,
    speed_limit: 1000.0,
    largest_reading: 4095,
    reading_counts: &[SENSORS, 10],
    ticks_per_unit: 1.0,
    set_encoders: 'P',
    read_encoders: 'Q',
    stop: Some('S'),
    calibrate: Some('K'),
    has_position_control: false,
    takes_lower_case: true,
    fixed_replies: &[
        ('V', "v,dungbeetle emulator"),
        ('B', "b"),
        ('F', "f"),
        ('L', "l"),
        ('T', "t"),
        (
            'K',
            "k, Starting calibration - Remove any object in sensors range\r\n\
             k, Calibration finished",
        ),
        (
            'H',
            "h\r\n\
             D,l,r speed\r\n\
             E read speed\r\n\
             K calibrate\r\n\
             N proximity\r\n\
             O light\r\n\
             P,l,r set encoders\r\n\
             Q read encoders\r\n\
             S stop\r\n\
             V version",
        ),
    ],
    error: "z,Command not found",
};

impl Dialect {
    /// Every known dialect.
    pub const ALL: [&'static Dialect; 3] = [&KHEPERA, &KHEPERA_2, &E_PUCK];

    /// Returns the dialect of this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.into_iter().find(|dialect| dialect.name == name)
    }

    /// Returns the dialect named like the robot's model, or the Khepera's for any other robot.
    pub fn of(robot: &Robot) -> &'static Self {
        robot
            .model
            .as_deref()
            .and_then(Self::named)
            .unwrap_or(&KHEPERA)
    }
}
