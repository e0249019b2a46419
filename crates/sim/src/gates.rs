//! Gates: lines across the gaps that are too narrow for a body, which its centre may not cross.
//!
//! Overlap is checked where each substep ends. A gap only a little narrower than the body blocks so
//! short a stretch that one substep could jump it. Such gaps are found once, here, and most worlds
//! have none.

use crate::geometry::{Capsule, Point, Segment, distance};
use crate::grid::Grid;
use crate::lanes::{Mask, Span, Vec2};
use crate::neighbours::NeighbourList;

/// A gap this close to the body's width lets it through, as if it were exactly as wide.
const FIT_MM: f64 = 0.02;
/// The circle that has a gap as its diameter is shrunk by this, so that the gap's own ends are
/// outside it.
const ON_CIRCLE_MM: f64 = 1e-6;

/// Finds the gates for a body that is `width` wide. A gap below `narrowest` cannot be jumped, and
/// needs none.
pub(crate) fn find(
    obstacles: &[Capsule],
    [origin, size]: [Point; 2],
    narrowest: f64,
    width: f64,
) -> Vec<Capsule> {
    let extents: Vec<_> = obstacles
        .iter()
        .map(|obstacle| (obstacle.segment, obstacle.radius))
        .collect();
    let cell_mm = width.max((size[0] * size[1] / obstacles.len() as f64).sqrt());
    let grid = Grid::new(origin, size, cell_mm, &extents);
    let around = |point: Point, reach: f64| {
        grid.within(point, reach)
            .map(|index| &obstacles[index as usize])
    };
    // If something reaches into the circle over a gap, the two narrower gaps beside it close the
    // way.
    let is_bottleneck = |gap: &Segment| {
        let middle = gap.point_at(0.5);
        let radius = gap.length() / 2.0 - ON_CIRCLE_MM;
        around(middle, radius)
            .all(|obstacle| obstacle.segment.distance_to(middle) - obstacle.radius >= radius)
    };

    // Two obstacles are closest at an end of one of them.
    let mut ends: Vec<_> = obstacles
        .iter()
        .flat_map(|obstacle| {
            [
                (obstacle.segment.from, obstacle.radius),
                (obstacle.segment.to, obstacle.radius),
            ]
        })
        .collect();
    ends.sort_by(|a, b| a.partial_cmp(b).expect("a world is finite"));
    ends.dedup();
    let mut gates = Vec::new();
    for (end, radius) in ends {
        for other in around(end, radius + width) {
            let link = Segment {
                from: end,
                to: other.segment.nearest_to(end),
            };
            let length = distance(link.from, link.to);
            if (narrowest..width - FIT_MM).contains(&(length - radius - other.radius)) {
                let gap = Segment {
                    from: link.point_at(radius / length),
                    to: link.point_at(1.0 - other.radius / length),
                };
                gates.extend(is_bottleneck(&gap).then_some(gap));
            }
        }
    }
    gates.sort_by(|a, b| {
        (a.from, a.to)
            .partial_cmp(&(b.from, b.to))
            .expect("a world is finite")
    });
    gates.dedup();
    gates
        .into_iter()
        .map(|segment| Capsule {
            segment,
            radius: 0.0,
            friction: 0.0,
        })
        .collect()
}

/// Returns the lanes where a centre that moves from `from` to `to` crosses a gate.
#[inline(always)]
pub(crate) fn crossed<S: Span>(
    span: S,
    gates: &NeighbourList,
    from: Vec2<S>,
    to: Vec2<S>,
) -> Mask<S> {
    let mut crossed = Mask::none(span);
    for gate in gates.slots(span) {
        let inverse_half = gate.inverse_half.load(span);
        let from = from - gate.centre.load(span);
        let to = to - gate.centre.load(span);
        let changes_side =
            from.cross(inverse_half).simd_gt(0.0) ^ to.cross(inverse_half).simd_gt(0.0);
        // Both ends of the move keep clear of the gate's ends, so the move went through the gate if
        // its midpoint is within one half-length of the gate's centre.
        crossed |= changes_side & (from + to).dot(inverse_half).abs().simd_lt(2.0);
    }
    crossed
}
