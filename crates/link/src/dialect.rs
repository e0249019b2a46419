//! How the robots' serial protocols differ.
//!
//! In all of them the host sends a capital letter and comma-separated numbers, and the robot answers with the small
//! letter and any values. `D` sets the wheels' speeds, `E` reads them, `N` reads proximity and `O` light.

use dungbeetle_sim::Robot;
use serialport::StopBits;

/// How many sensors of each kind these robots have.
pub(super) const SENSORS: usize = 8;
/// Stops any of these robots.
pub(super) const HALT: &str = "D,0,0";

#[derive(Debug)]
pub struct Dialect {
    pub name: &'static str,
    /// The last is the default.
    pub bauds: &'static [u32],
    pub stop_bits: StopBits,
    pub speed_limit: f64,
    /// The most that a sensor's converter can count.
    pub largest_reading: i32,
    /// How many values may answer `N` or `O`. Any after the eighth belong to an extension board.
    pub reading_counts: &'static [usize],
    /// Encoder ticks in one second at a speed of 1.
    pub ticks_per_unit: f64,
    pub set_encoders: char,
    pub read_encoders: char,
    pub stop: Option<char>,
    /// Makes the robot take what its proximity sensors now read for zero.
    pub calibrate: Option<char>,
    /// Whether `C` goes to encoder positions, at the speed that `J` sets, and `K` tells whether it has arrived.
    pub has_position_control: bool,
    pub takes_lower_case: bool,
    /// Commands that change nothing in a simulation, with their replies.
    pub fixed_replies: &'static [(char, &'static str)],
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
            "k, Starting calibration - Remove any object in sensors range\r\nk, Calibration finished",
        ),
        (
            'H',
            "h\r\nD,l,r speed\r\nE read speed\r\nK calibrate\r\nN proximity\r\nO light\r\nP,l,r set encoders\r\nQ read encoders\r\nS stop\r\nV version",
        ),
    ],
    error: "z,Command not found",
};

impl Dialect {
    pub const ALL: [&'static Dialect; 3] = [&KHEPERA, &KHEPERA_2, &E_PUCK];

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.into_iter().find(|dialect| dialect.name == name)
    }

    /// The one that is named like the robot's model, and the Khepera's for any other robot.
    pub fn of(robot: &Robot) -> &'static Self {
        robot
            .model
            .as_deref()
            .and_then(Self::named)
            .unwrap_or(&KHEPERA)
    }
}
