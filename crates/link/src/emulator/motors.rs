//! The emulated robot's motor controllers and encoders. As in the simulator, a wheel reaches its
//! speed at once.

use crate::dialect::Dialect;

/// The top speed of a move to a position, until a client sets another.
const DEFAULT_PROFILE_SPEED: f64 = 20.0;
/// A wheel this many ticks from its target is on it.
const ON_TARGET: f64 = 1e-3;

#[derive(Clone, Copy)]
enum Order {
    Speed(f64),
    Position(f64),
}

#[derive(Clone, Copy)]
struct Motor {
    order: Order,
    encoder: f64,
    profile_speed: f64,
}

/// The left motor and the right.
pub(super) struct Motors {
    motors: [Motor; 2],
    speed_limit: f64,
    /// At a speed of 1.
    ticks_per_step: f64,
}

impl Motor {
    fn speed(&self, ticks_per_step: f64) -> f64 {
        match self.order {
            Order::Speed(speed) => speed,
            Order::Position(target) if (target - self.encoder).abs() < ON_TARGET => 0.0,
            Order::Position(target) => ((target - self.encoder) / ticks_per_step)
                .clamp(-self.profile_speed, self.profile_speed),
        }
    }
}

impl Motors {
    pub fn new(dialect: &Dialect, step_ms: f64) -> Self {
        Self {
            motors: [Motor {
                order: Order::Speed(0.0),
                encoder: 0.0,
                profile_speed: DEFAULT_PROFILE_SPEED,
            }; 2],
            speed_limit: dialect.speed_limit,
            ticks_per_step: dialect.ticks_per_unit * step_ms / 1000.0,
        }
    }

    pub fn set_speeds(&mut self, speeds: [i32; 2]) {
        let limit = self.speed_limit;
        self.set_each(speeds, |motor, speed| {
            motor.order = Order::Speed(speed.clamp(-limit, limit))
        });
    }

    pub fn go_to(&mut self, positions: [i32; 2]) {
        self.set_each(positions, |motor, position| {
            motor.order = Order::Position(position)
        });
    }

    pub fn set_profile(&mut self, speeds: [i32; 2]) {
        let limit = self.speed_limit;
        self.set_each(speeds, |motor, speed| {
            motor.profile_speed = speed.clamp(1.0, limit)
        });
    }

    /// It ends a move to a position. Clients zero the encoders between moves, which must not repeat
    /// the last one.
    pub fn set_encoders(&mut self, counts: [i32; 2]) {
        self.set_each(counts, |motor, count| {
            motor.encoder = count;
            if let Order::Position(target) = &mut motor.order {
                *target = count;
            }
        });
    }

    pub fn speeds(&self) -> Vec<i32> {
        self.motors
            .iter()
            .map(|motor| motor.speed(self.ticks_per_step).round() as i32)
            .collect()
    }

    pub fn encoders(&self) -> Vec<i32> {
        self.motors
            .iter()
            .map(|motor| motor.encoder.round() as i32)
            .collect()
    }

    /// For each motor: 1 if it has come to rest, 1 if it follows a speed and not a position, and
    /// its error, which is 0.
    pub fn status(&self) -> Vec<i32> {
        let of_motor = |motor: &Motor| {
            let is_at_rest = motor.speed(self.ticks_per_step) == 0.0;
            [
                is_at_rest.into(),
                matches!(motor.order, Order::Speed(_)).into(),
                0,
            ]
        };
        self.motors.iter().flat_map(of_motor).collect()
    }

    /// Whether a wheel is on its way to a position.
    pub fn is_travelling(&self) -> bool {
        let travels = |motor: &Motor| {
            matches!(motor.order, Order::Position(_)) && motor.speed(self.ticks_per_step) != 0.0
        };
        self.motors.iter().any(travels)
    }

    /// Returns this step's speeds. The encoders count what the wheels turn, also when they slip
    /// against a wall.
    pub fn step(&mut self) -> [f64; 2] {
        self.motors.each_mut().map(|motor| {
            let speed = motor.speed(self.ticks_per_step);
            motor.encoder += speed * self.ticks_per_step;
            speed
        })
    }

    fn set_each(&mut self, values: [i32; 2], set: impl Fn(&mut Motor, f64)) {
        for (motor, value) in self.motors.iter_mut().zip(values) {
            set(motor, value.into());
        }
    }
}
