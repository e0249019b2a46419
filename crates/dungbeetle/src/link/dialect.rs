//! How the robots' serial protocols differ.
//!
//! In all of them the host sends a capital letter and comma-separated numbers, and the robot answers with the small
//! letter and any values. `D` sets the wheels' speeds, `E` reads them, `N` reads proximity and `O` light.

use dungbeetle_sim::Robot;
use serialport::StopBits;

#[derive(Debug)]
pub struct Dialect {
    pub name: &'static str,
    /// The last is the default.
    pub bauds: &'static [u32],
    pub stop_bits: StopBits,
    pub speed_limit: f64,
    /// Encoder ticks in one second at a speed of 1.
    pub ticks_per_unit: f64,
    pub set_encoders: char,
    pub read_encoders: char,
    pub stop: Option<char>,
    /// Commands that change nothing in a simulation, with their replies.
    pub fixed_replies: &'static [(char, &'static str)],
    pub error: &'static str,
}

const KHEPERA: Dialect = Dialect {
    name: "khepera",
    bauds: &[9600, 19_200, 38_400],
    stop_bits: StopBits::Two,
    speed_limit: 127.0,
    ticks_per_unit: 100.0,
    set_encoders: 'G',
    read_encoders: 'H',
    stop: None,
    fixed_replies: &[('B', "b,5.02,5.01"), ('A', "a"), ('J', "j"), ('L', "l"), ('K', "k,0,0,0,0,0,0")],
    error: "z,Protocol error",
};

impl Dialect {
    pub const ALL: [&'static Dialect; 3] = [
        &KHEPERA,
        &Dialect { name: "khepera-2", bauds: &[9600, 19_200, 38_400, 115_200, 57_600], ..KHEPERA },
        &Dialect {
            name: "e-puck",
            bauds: &[115_200],
            stop_bits: StopBits::One,
            speed_limit: 1000.0,
            ticks_per_unit: 1.0,
            set_encoders: 'P',
            read_encoders: 'Q',
            stop: Some('S'),
            fixed_replies: &[
                ('V', "v,dungbeetle emulator"),
                ('B', "b"),
                ('L', "l"),
                (
                    'H',
                    "h\r\nD,l,r speed\r\nE read speed\r\nN proximity\r\nO light\r\nP,l,r set encoders\r\nQ read encoders\r\nS stop\r\nV version",
                ),
            ],
            error: "z,Command not found",
        },
    ];

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.into_iter().find(|dialect| dialect.name == name)
    }

    /// The e-puck's for an e-puck, and the Khepera's for any other robot.
    pub fn of(robot: &Robot) -> &'static Self {
        robot.model.as_deref().and_then(Self::named).unwrap_or(&KHEPERA)
    }
}
