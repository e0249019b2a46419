//! Gates: lines across the gaps that are too narrow for a body, which its centre may not cross.
//!
//! Overlap is checked where each part of a move ends. A gap only a little narrower than the body blocks so short a
//! stretch that one part could jump it. Such gaps are found once, here, and most worlds have none.

use crate::geometry::{Point, Segment, distance};
use crate::grid::Grid;
use crate::lanes::{Mask, Span, Vector};
use crate::nearby::{Nearby, Thing};

/// A gap this close to the body's width lets it through, as if it were exactly as wide.
const FIT_MM: f64 = 0.02;
/// What is closer than this to the circle over a gate lies on it, and not in it.
const ON_CIRCLE_MM: f64 = 1e-6;

/// The gates among `things` for a body that is `width` wide. Gaps below `narrowest` cannot be jumped, and get none.
pub(crate) fn find(things: &[Thing], [origin, size]: [Point; 2], narrowest: f64, width: f64) -> Vec<Thing> {
    let extents: Vec<_> = things.iter().map(|thing| (thing.segment, thing.radius)).collect();
    let cell_mm = width.max((size[0] * size[1] / things.len() as f64).sqrt());
    let grid = Grid::new(origin, size, cell_mm, &extents);
    let around = |point: Point, reach: f64| grid.within(point, reach).map(|index| &things[index as usize]);
    // If something reaches into the circle over a gap, the two narrower gaps beside it close the way.
    let is_bottleneck = |gap: &Segment| {
        let middle = gap.point_at(0.5);
        let radius = gap.length() / 2.0 - ON_CIRCLE_MM;
        around(middle, radius).all(|thing| thing.segment.distance_to(middle) - thing.radius >= radius)
    };

    // Two things are closest at an end of one of them.
    let mut ends: Vec<_> = things
        .iter()
        .flat_map(|thing| [(thing.segment.from, thing.radius), (thing.segment.to, thing.radius)])
        .collect();
    ends.sort_by(|a, b| a.partial_cmp(b).expect("a world is finite"));
    ends.dedup();
    let mut gates = Vec::new();
    for (end, radius) in ends {
        for other in around(end, radius + width) {
            let link = Segment { from: end, to: other.segment.nearest_to(end) };
            let length = distance(link.from, link.to);
            if (narrowest..width - FIT_MM).contains(&(length - radius - other.radius)) {
                let gap =
                    Segment { from: link.point_at(radius / length), to: link.point_at(1.0 - other.radius / length) };
                gates.extend(is_bottleneck(&gap).then_some(gap));
            }
        }
    }
    gates.sort_by(|a, b| (a.from, a.to).partial_cmp(&(b.from, b.to)).expect("a world is finite"));
    gates.dedup();
    gates.into_iter().map(|segment| Thing { segment, radius: 0.0, friction: 0.0 }).collect()
}

/// Where a centre crosses a gate in one part of a move.
#[inline(always)]
pub(crate) fn crossed<S: Span>(span: S, gates: &Nearby, from: Vector<S>, to: Vector<S>) -> Mask<S> {
    let mut crossed = Mask::none(span);
    for gate in gates.slots(span) {
        let gauge = gate.gauge.load(span);
        let from = from - gate.centre.load(span);
        let to = to - gate.centre.load(span);
        let changes_side = from.cross(gauge).simd_gt(0.0) ^ to.cross(gauge).simd_gt(0.0);
        // Both ends of the move keep clear of the gate's ends, so its middle tells through from past.
        crossed |= changes_side & (from + to).dot(gauge).abs().simd_lt(2.0);
    }
    crossed
}
