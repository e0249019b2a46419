//! The patch that lies on top at any point, found exactly.

use super::paint::{Patch, PatchShape};
use crate::bands::Bands;
use crate::geometry::{Point, Segment, bounds, distance, polygon_edges};
use crate::grid::Grid;

/// A disc, one straight part of a line, or a polygon.
#[derive(Debug)]
pub(super) struct Piece {
    /// The piece lies within `radius` of this.
    pub middle: Segment,
    pub radius: f64,
    /// Without one, the piece fills all of that.
    pub polygon: Option<Box<Polygon>>,
    pub shade: f32,
    /// Spares a division in each test. It is 0 for a disc.
    per_length_squared: f64,
}

#[derive(Debug)]
pub(super) struct Polygon {
    pub edges: Vec<Segment>,
    by_height: Bands,
}

impl Polygon {
    fn new(points: &[Point]) -> Self {
        let edges: Vec<_> = polygon_edges(points).collect();
        Self {
            by_height: Bands::new(edges.iter().map(|edge| [edge.from[1], edge.to[1]])),
            edges,
        }
    }

    /// Returns the x of each place where its outline crosses this height.
    pub fn crossings(&self, y: f64) -> impl Iterator<Item = f64> {
        let edges = self.by_height.near(y).map(|index| self.edges[index]);
        edges
            .filter(move |edge| (edge.from[1] > y) != (edge.to[1] > y))
            .map(move |edge| edge.point_at((y - edge.from[1]) / (edge.to[1] - edge.from[1]))[0])
    }
}

impl Piece {
    /// Cuts patches into pieces, in the order in which they are painted. `local` moves each point.
    pub fn all_of(patches: &[Patch], local: impl Fn(Point) -> Point) -> Vec<Self> {
        let mut pieces = Vec::new();
        for Patch { shape, shade } in patches {
            let points: Vec<_> = shape.points().iter().copied().map(&local).collect();
            let mut add = |from, to, radius, polygon| {
                let length = distance(from, to);
                pieces.push(Self {
                    middle: Segment { from, to },
                    radius,
                    polygon,
                    shade: *shade as f32,
                    per_length_squared: if length > 0.0 {
                        1.0 / (length * length)
                    } else {
                        0.0
                    },
                });
            };
            match *shape {
                PatchShape::Disc { radius, .. } => add(points[0], points[0], radius, None),
                PatchShape::Line { width, .. } => {
                    for ends in points.windows(2) {
                        add(ends[0], ends[1], width / 2.0, None);
                    }
                }
                PatchShape::Polygon(_) => {
                    let [low, high] = bounds(points.iter().copied());
                    let centre = Segment {
                        from: low,
                        to: high,
                    }
                    .point_at(0.5);
                    add(
                        centre,
                        centre,
                        distance(low, high) / 2.0,
                        Some(Box::new(Polygon::new(&points))),
                    );
                }
            }
        }
        pieces
    }

    /// Returns the area of a rectangle around it.
    pub fn area(&self) -> f64 {
        2.0 * self.radius * (self.middle.length() + 2.0 * self.radius)
    }

    fn holds(&self, point: Point) -> bool {
        match &self.polygon {
            Some(polygon) => {
                polygon
                    .crossings(point[1])
                    .filter(|&x| x > point[0])
                    .count()
                    % 2
                    == 1
            }
            None => {
                let Segment { from, to } = self.middle;
                let [x, y] = [point[0] - from[0], point[1] - from[1]];
                let [run, rise] = [to[0] - from[0], to[1] - from[1]];
                let share = ((x * run + y * rise) * self.per_length_squared).clamp(0.0, 1.0);
                let [x, y] = [x - share * run, y - share * rise];
                x * x + y * y <= self.radius * self.radius
            }
        }
    }
}

/// All pieces, with an index of where they are.
#[derive(Debug)]
pub(super) struct Pieces {
    pieces: Vec<Piece>,
    grid: Grid,
}

impl Pieces {
    pub fn new(pieces: Vec<Piece>, [origin, size]: [Point; 2], cell_mm: f64) -> Self {
        let reaches: Vec<_> = pieces
            .iter()
            .map(|piece| (piece.middle, piece.radius))
            .collect();
        Self {
            grid: Grid::new(origin, size, cell_mm, &reaches),
            pieces,
        }
    }

    /// Returns the shade of the last piece that holds a point, if any does.
    pub fn shade(&self, point: Point) -> Option<f32> {
        let mut near = self
            .grid
            .near(point)
            .iter()
            .map(|&index| &self.pieces[index as usize]);
        near.rfind(|piece| piece.holds(point))
            .map(|piece| piece.shade)
    }
}
