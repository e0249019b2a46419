//! Plain geometry for building and checking a world. Nothing here runs during a step.

/// A point or a vector, as x and y in mm.
pub type Point = [f64; 2];

/// A sine or cosine smaller than this is the rounding error of an exact 0.
const ROUNDED_ZERO: f64 = 1e-12;

/// Returns the distance between two points.
pub fn distance(a: Point, b: Point) -> f64 {
    let dx = a[0] - b[0];
    let dy = a[1] - b[1];
    (dx * dx + dy * dy).sqrt()
}

/// The unit vector at an angle, exact at multiples of 90 degrees and mirror-exact about the x axis.
pub fn direction(degrees: f64) -> Point {
    let (sin, cos) = libm::sincos(libm::remainder(degrees, 360.0).to_radians());
    [cos, sin].map(|value| {
        if value.abs() < ROUNDED_ZERO {
            0.0
        } else {
            value
        }
    })
}

/// The corners of a square, counter-clockwise.
pub(crate) fn square_corners(centre: Point, [cos, sin]: Point, side: f64) -> [Point; 4] {
    [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]].map(|[x, y]: Point| {
        [
            centre[0] + side / 2.0 * (x * cos - y * sin),
            centre[1] + side / 2.0 * (x * sin + y * cos),
        ]
    })
}

/// A straight line between two points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    /// The point where it starts.
    pub from: Point,
    /// The point where it ends.
    pub to: Point,
}

impl Segment {
    /// Returns the distance between its ends.
    pub fn length(&self) -> f64 {
        distance(self.from, self.to)
    }

    /// Returns the point that lies `share` of the way from its start to its end.
    pub fn point_at(&self, share: f64) -> Point {
        [0, 1].map(|axis| self.from[axis] + share * (self.to[axis] - self.from[axis]))
    }

    /// Returns the distance from its nearest point to `point`.
    pub fn distance_to(&self, point: Point) -> f64 {
        distance(point, self.nearest_to(point))
    }

    pub(crate) fn nearest_to(&self, point: Point) -> Point {
        let along: f64 = (0..2)
            .map(|axis| (point[axis] - self.from[axis]) * (self.to[axis] - self.from[axis]))
            .sum();
        let length = self.length();
        let share = if length > 0.0 {
            (along / (length * length)).clamp(0.0, 1.0)
        } else {
            0.0
        };
        self.point_at(share)
    }

    /// The point of this segment and the point of the other that are nearest to each other.
    pub fn nearest_points(&self, other: &Segment) -> [Point; 2] {
        let mut nearest = [self.from, other.nearest_to(self.from)];
        let mut consider = |pair: [Point; 2]| {
            if distance(pair[0], pair[1]) < distance(nearest[0], nearest[1]) {
                nearest = pair;
            }
        };
        consider([self.to, other.nearest_to(self.to)]);
        consider([self.nearest_to(other.from), other.from]);
        consider([self.nearest_to(other.to), other.to]);
        if self.crosses(other) {
            let [before, after] = [self.from, self.to].map(|end| other.side_of(end));
            let crossing = self.point_at(before / (before - after));
            // Rounding can make two segments on one line seem to cross.
            consider([crossing, other.nearest_to(crossing)]);
        }
        nearest
    }

    /// Whether the two cross at a point inside both.
    pub fn crosses(&self, other: &Segment) -> bool {
        self.side_of(other.from) * self.side_of(other.to) < 0.0
            && other.side_of(self.from) * other.side_of(self.to) < 0.0
    }

    /// Returns a number that is positive if the point is on the segment's left.
    fn side_of(&self, [x, y]: Point) -> f64 {
        (self.to[0] - self.from[0]) * (y - self.from[1])
            - (self.to[1] - self.from[1]) * (x - self.from[0])
    }
}

/// All points within `radius` of a segment. A wall has no radius, a post has no length, and a light
/// has neither.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Capsule {
    pub segment: Segment,
    pub radius: f64,
    /// Coulomb's coefficient of friction at its surface.
    pub friction: f64,
}

impl Capsule {
    pub fn round(centre: Point, radius: f64, friction: f64) -> Self {
        Self {
            segment: Segment {
                from: centre,
                to: centre,
            },
            radius,
            friction,
        }
    }
}

/// The edges of a polygon, the closing one included.
pub fn polygon_edges(points: &[Point]) -> impl Iterator<Item = Segment> + '_ {
    points
        .iter()
        .zip(points.iter().cycle().skip(1))
        .map(|(&from, &to)| Segment { from, to })
}

/// The lowest and the highest corner of the rectangle around some points.
pub fn bounds(points: impl IntoIterator<Item = Point>) -> [Point; 2] {
    points
        .into_iter()
        .fold([[f64::MAX; 2], [f64::MIN; 2]], |[low, high], [x, y]| {
            [
                [low[0].min(x), low[1].min(y)],
                [high[0].max(x), high[1].max(y)],
            ]
        })
}

/// Whether the polygon with the corners `points` contains `point`, by the even-odd rule.
pub(crate) fn polygon_contains(points: &[Point], point: Point) -> bool {
    encloses(polygon_edges(points), point)
}

/// Whether the edges enclose a point, by the even-odd rule. Edges that are wholly above or below
/// the point may be left out.
pub(crate) fn encloses(edges: impl Iterator<Item = Segment>, point: Point) -> bool {
    let crossings = edges.filter(|edge| {
        let rising = edge.to[1] > point[1];
        (edge.from[1] > point[1]) != rising && (edge.side_of(point) > 0.0) == rising
    });
    crossings.count() % 2 == 1
}

/// Rounds a point to single precision, which lane code uses.
pub(crate) fn narrow(point: Point) -> [f32; 2] {
    point.map(|value| value as f32)
}
