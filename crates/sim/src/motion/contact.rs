//! Contact without inertia, between the robot, the box and everything fixed.
//!
//! A body that a move would carry into a surface is put back on it, and loses `friction` times that
//! depth of its slip along it. The robot pushes the box along their common normal, and gives up as
//! much of its own move as the box could not follow. Last, the result is checked: where anything
//! still overlaps, as in a sharp corner, nothing moves. That check is what guarantees the limit.
//! Nor does anything move where a centre would pass one of the [gates](crate::gates).

use fearless_simd_macros::simd;

use super::body::{Disc, Escape, MAX_OVERLAP_MM, MovingBody, TOLERANCE_MM};
use super::square::Square;
use crate::frame::LocalFrame;
use crate::gates;
use crate::lanes::{Mask, Span, Vec2, flag, splat};
use crate::neighbours::Neighbours;
use crate::robot::Robot;
use crate::state::State;
use crate::world::BoxShape;

/// The share of the smallest radius that one substep may cover. Below 1, no centre can cross a
/// wall.
const MAX_SUBSTEP_RADII: f64 = 0.85;
/// Sliding and pushing may make a substep this many times as long as the wheels would.
const DEFLECTION: f64 = 1.1;
/// Obstacles are listed this far beyond a body's reach, so that rounding hides none.
const MARGIN_MM: f64 = 1.0;
/// Keeps the robot's retreat finite when it moved along the box and not into it.
const MIN_APPROACH_MM: f32 = 1e-6;

/// The constants of contact for one robot and one box.
#[derive(Debug)]
pub(crate) struct Contact {
    radius: f32,
    /// Whether `State::bumped` stays set for the rest of the episode.
    halts: bool,
    box_shape: Option<BoxShape>,
    /// A fast robot's move is made in this many equal substeps.
    substeps: u32,
    substep_share: f32,
    /// Whether each move makes up for the rounding error of the last.
    carries_rounding: bool,
    /// The square of the farthest that a body may move in one substep, however it was deflected.
    longest_move_squared: f32,
    /// In one step neither body touches anything farther than this from where the robot's centre
    /// began.
    pub reach: f32,
}

impl Contact {
    pub fn new(
        robot: &Robot,
        box_shape: Option<BoxShape>,
        max_travel: f64,
        frame: LocalFrame,
    ) -> Self {
        let smallest =
            box_shape.map_or(robot.radius, |shape| robot.radius.min(shape.inner_radius()));
        let substeps = (max_travel / (MAX_SUBSTEP_RADII * smallest))
            .ceil()
            .max(1.0);
        let longest_move = max_travel / substeps * DEFLECTION + f64::from(MAX_OVERLAP_MM);
        let robot_reach = robot.radius + substeps * longest_move + MARGIN_MM;
        let box_reach = box_shape.map_or(0.0, |shape| 2.0 * shape.outer_radius() + longest_move);
        Self {
            radius: robot.radius as f32,
            halts: robot.halts_on_contact,
            box_shape,
            substeps: substeps as u32,
            substep_share: (1.0 / substeps) as f32,
            carries_rounding: frame.is_coarse,
            longest_move_squared: (longest_move * longest_move) as f32,
            reach: (robot_reach + box_reach) as f32,
        }
    }

    /// Returns the width of the narrowest gap that a body of this radius could jump in one substep.
    pub fn narrowest_jump(&self, radius: f64) -> f64 {
        // Twice the overlap leaves room for rounding.
        let clear = radius - 2.0 * f64::from(MAX_OVERLAP_MM);
        (4.0 * clear * clear - f64::from(self.longest_move_squared)).sqrt()
    }

    /// Moves the robot by `travel`, as far as the world lets it.
    #[simd]
    pub fn advance<S: Span>(&self, span: S, travel: Vec2<S>, near: &Neighbours, state: &mut State) {
        let travel = travel * splat(span, self.substep_share);
        let mut pushing = Mask::none(span);
        let mut bumped = if self.halts {
            state.bumped.load(span).simd_gt(0.0)
        } else {
            Mask::none(span)
        };
        for _ in 0..self.substeps {
            let from = state.position.load(span);
            let mut robot = Disc {
                centre: from + travel,
                radius: splat(span, self.radius),
            };
            if self.carries_rounding {
                let intended = travel + state.rounding.load(span);
                robot.centre = from + intended;
                state.rounding.store(span, intended - (robot.centre - from));
            }
            // Slide the robot along the fixed obstacles.
            let Escape { touched, stuck } = robot.escape(span, near, from);
            let crosses_gate = gates::crossed(span, &near.robot_gates, from, robot.centre);
            let stalled = stuck | crosses_gate | self.too_far(robot.centre - from);

            // Push the box, which may hold the robot back.
            let mut substep = Substep {
                contact: self,
                near,
                from,
                robot,
                stalled,
            };
            let centre = state.box_position.load(span);
            match self.box_shape {
                None => {}
                Some(BoxShape::Round { radius }) => {
                    let disc = Disc {
                        centre,
                        radius: splat(span, radius as f32),
                    };
                    pushing |= substep.push(span, disc, state);
                }
                Some(BoxShape::Square { side }) => {
                    let axis = state.box_heading.load(span);
                    let square = Square {
                        centre,
                        axis,
                        half: side as f32 / 2.0,
                    };
                    pushing |= substep.push(span, square, state);
                }
            }

            state
                .position
                .store_where(span, !substep.stalled, substep.robot.centre);
            bumped |= touched | crosses_gate;
        }
        state.bumped.store(span, flag(span, bumped));
        state.pushing.store(span, flag(span, pushing));
    }

    #[inline(always)]
    fn too_far<S: Span>(&self, moved: Vec2<S>) -> Mask<S> {
        moved.length_squared().simd_gt(self.longest_move_squared)
    }
}

/// One substep, after the robot has slid along the fixed obstacles.
struct Substep<'a, S: Span> {
    contact: &'a Contact,
    near: &'a Neighbours,
    from: Vec2<S>,
    robot: Disc<S>,
    /// The lanes where the substep is undone, so that neither body moves.
    stalled: Mask<S>,
}

impl<S: Span> Substep<'_, S> {
    /// Pushes the box and stores its new pose. Returns the lanes where it moved.
    #[inline(always)]
    fn push<B: MovingBody<S>>(&mut self, span: S, mut body: B, state: &mut State) -> Mask<S> {
        let overlap = body.overlap(span, self.robot);
        let box_from = body.centre();
        let touching = overlap.depth.simd_gt(0.0);
        if !touching.any_true() {
            return touching;
        }
        body.yield_to(span, self.robot, overlap, touching);
        let escape = body.escape(span, self.near, box_from);
        let resisted = touching & escape.touched;
        if resisted.any_true() {
            // Wheels do not slip sideways: the robot backs up along its own move until it only
            // touches.
            let overlap = body.overlap(span, self.robot);
            let travel = self.robot.centre - self.from;
            let share = (overlap.depth / travel.dot(overlap.normal).max(MIN_APPROACH_MM)).min(1.0);
            let backed_up = self.robot.centre.plus(travel, -share);
            self.robot.centre =
                backed_up.when(resisted & overlap.depth.simd_gt(0.0), self.robot.centre);
            let in_wall = self.robot.overlaps(span, self.near, MAX_OVERLAP_MM);
            let in_box = body.overlap(span, self.robot).depth.simd_gt(MAX_OVERLAP_MM);
            self.stalled |= resisted & (escape.stuck | in_wall | in_box);
        }
        let travel = body.centre() - box_from;
        let crosses_gate = gates::crossed(span, &self.near.box_gates, box_from, body.centre());
        self.stalled |= touching & (crosses_gate | self.contact.too_far(travel));
        body.store(span, touching & !self.stalled, state);
        touching & !self.stalled & travel.length_squared().simd_gt(TOLERANCE_MM * TOLERANCE_MM)
    }
}
