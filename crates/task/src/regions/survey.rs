//! Which region a person would take for the arena, judged from places scattered over the world.

use std::collections::{BTreeMap, BTreeSet};

use dungbeetle_sim::geometry::{Point, Segment, bounds, polygon_edges};

use super::fences::Region;
use super::lookup::Regions;

/// The survey ends when it has this many places where the robot fits, or has tried that many.
const MAX_PLACES: usize = 8000;
const MAX_TRIES: usize = 1_000_000;
const PLACES_ALONG_A_SIDE: u32 = 256;
/// Keeps a place on the border clear of it, though it is rounded to 32 bits.
const BORDER_GAP_MM: f64 = 0.1;
/// A region with this share of another's area is its rival.
const RIVAL_SHARE: f64 = 0.5;
/// A region around another, with this share of its area, may be a track around an island. A smaller
/// one is more likely the cavity of a double wall.
const TRACK_SHARE: f64 = 0.25;

/// The region that starts are drawn in by default.
#[derive(Clone, Copy, Debug)]
pub struct MainRegion {
    /// The chosen region.
    pub region: Region,
    /// A place in it.
    pub place: Point,
    /// A place in another region that could have been meant.
    pub rival: Option<Point>,
}

/// A place in each of two regions, of which one lies around the other and either could be meant.
#[derive(Clone, Copy, Debug)]
pub struct Unclear {
    /// A place in the enclosed region.
    pub inner: Point,
    /// A place in the region around it.
    pub outer: Point,
}

/// Returns points that cover a rectangle evenly, however many are taken: the R2 sequence, from the
/// centre.
pub fn scattered([low, high]: [Point; 2]) -> impl Iterator<Item = Point> {
    const STEPS: Point = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];
    (0u32..).map(move |index| {
        [0, 1].map(|axis| {
            low[axis] + (0.5 + f64::from(index) * STEPS[axis]).fract() * (high[axis] - low[axis])
        })
    })
}

/// A region and the places that fell into it, whose number measures its area.
struct Sample {
    region: Region,
    places: Vec<Point>,
}

impl Sample {
    fn area(&self) -> f64 {
        self.places.len() as f64
    }

    /// Returns whether it reaches past the other on all four sides, by more than `margin`.
    fn surrounds(&self, other: &Sample, margin: f64) -> bool {
        let [low, high] = bounds(self.places.iter().copied());
        let shrunk = [
            low.map(|part| part + margin),
            high.map(|part| part - margin),
        ];
        other.places.iter().all(|&place| holds(shrunk, place))
    }
}

fn holds([low, high]: [Point; 2], point: Point) -> bool {
    (0..2).all(|axis| (low[axis]..=high[axis]).contains(&point[axis]))
}

/// Returns two shares of the floor. An enclosure with less than the first is an obstacle in a
/// field. From the second share on it is a building with a margin. Obstacles in it speak for a
/// building, and obstacles beside it for a field.
fn decisive_shares(is_furnished: bool, stands_alone: bool) -> [f64; 2] {
    match (is_furnished, stands_alone) {
        (true, true) => [0.05, 0.10],
        (true, false) => [0.10, 0.22],
        (false, true) => [0.15, 0.22],
        (false, false) => [0.25, 0.40],
    }
}

impl Regions<'_> {
    /// Chooses the largest room of a building, or else the field. Returns `None` if the robot fits
    /// nowhere.
    pub fn main(&self) -> Result<Option<MainRegion>, Unclear> {
        let samples = self.samples();
        let on_border = self.on_border();
        let (open, closed): (Vec<_>, Vec<_>) = samples
            .iter()
            .partition(|sample| on_border.contains(&sample.region));
        let candidates = match open.first() {
            Some(field) if !closed.is_empty() => self.building(field, &closed)?.unwrap_or(open),
            Some(_) => open,
            None => closed,
        };
        let Some((largest, others)) = candidates.split_first() else {
            return Ok(None);
        };
        let around = others
            .iter()
            .find(|other| other.surrounds(largest, self.radius));
        if let Some(track) = around.filter(|around| around.area() >= TRACK_SHARE * largest.area()) {
            return Err(Unclear {
                inner: largest.places[0],
                outer: track.places[0],
            });
        }
        let second = others
            .first()
            .filter(|other| other.area() >= RIVAL_SHARE * largest.area());
        let rival = second.or(around).map(|rival| rival.places[0]);
        Ok(Some(MainRegion {
            region: largest.region,
            place: largest.places[0],
            rival,
        }))
    }

    /// Returns a sample of each region, largest first.
    fn samples(&self) -> Vec<Sample> {
        let tried = scattered(self.world.free_bounds()).take(MAX_TRIES);
        let mut places = BTreeMap::<_, Vec<_>>::new();
        for (region, place) in tried.filter_map(|place| self.find(place)).take(MAX_PLACES) {
            places.entry(region).or_default().push(place);
        }
        let mut samples: Vec<_> = places
            .into_iter()
            .map(|(region, places)| Sample { region, places })
            .collect();
        samples.sort_by(|a, b| {
            b.area()
                .total_cmp(&a.area())
                .then(a.places[0][0].total_cmp(&b.places[0][0]))
        });
        samples
    }

    /// Returns the regions in which the robot can touch the world's border.
    fn on_border(&self) -> BTreeSet<Region> {
        let inset = self.radius + BORDER_GAP_MM;
        let [left, bottom] = self.world.origin.map(|low| low + inset);
        let [right, top] =
            [0, 1].map(|axis| self.world.origin[axis] + self.world.size[axis] - inset);
        let corners = [[left, bottom], [right, bottom], [right, top], [left, top]];
        let along = |side: Segment| {
            (0..PLACES_ALONG_A_SIDE)
                .map(move |step| side.point_at(f64::from(step) / f64::from(PLACES_ALONG_A_SIDE)))
        };
        polygon_edges(&corners)
            .flat_map(along)
            .filter_map(|place| self.at(place))
            .collect()
    }

    /// Returns the rooms of the enclosure with the largest closed region, if `field` is only the
    /// margin around it.
    fn building<'s>(
        &self,
        field: &Sample,
        closed: &[&'s Sample],
    ) -> Result<Option<Vec<&'s Sample>>, Unclear> {
        let island = self.island_around(closed[0]);
        let is_room = |sample: &&Sample| match island {
            Some(island) => holds(island, sample.places[0]),
            None => self.island_around(sample).is_none(),
        };
        let rooms: Vec<_> = closed.iter().copied().filter(is_room).collect();
        let area: f64 = rooms.iter().map(|room| room.area()).sum();
        let outline = island
            .unwrap_or_else(|| bounds(rooms.iter().flat_map(|room| room.places.iter().copied())));
        let stands_alone = self
            .fences
            .islands
            .iter()
            .all(|other| holds(outline, other[0]));
        let [obstacle, building] =
            decisive_shares(rooms.len() > 1 || !self.is_convex(rooms[0]), stands_alone);
        match area / (area + field.area()) {
            share if share < obstacle => Ok(None),
            share if share >= building => Ok(Some(rooms)),
            _ => Err(Unclear {
                inner: rooms[0].places[0],
                outer: field.places[0],
            }),
        }
    }

    /// Returns the bounds of the largest island that holds a region.
    fn island_around(&self, sample: &Sample) -> Option<[Point; 2]> {
        let area = |[low, high]: &[Point; 2]| (high[0] - low[0]) * (high[1] - low[1]);
        let own = bounds(sample.places.iter().copied());
        let around = self
            .fences
            .islands
            .iter()
            .filter(|&&island| own.iter().all(|&corner| holds(island, corner)));
        around.max_by(|a, b| area(a).total_cmp(&area(b))).copied()
    }

    fn is_convex(&self, sample: &Sample) -> bool {
        // Places that follow each other lie at few different offsets, so they are paired from both
        // ends.
        let mut lines = sample
            .places
            .iter()
            .zip(sample.places.iter().rev())
            .map(|(&from, &to)| Segment { from, to });
        lines.all(|line| {
            [0.25, 0.5]
                .iter()
                .all(|&share| self.at(line.point_at(share)) == Some(sample.region))
        })
    }
}
