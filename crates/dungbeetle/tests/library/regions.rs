//! The regions of a world against a flood fill.

use std::collections::BTreeMap;

use dungbeetle_sim::geometry::Point;
use dungbeetle_sim::{Outline, Post, World};
use dungbeetle_task::regions::Regions;
use rand::{RngExt, SeedableRng};

const SIDE: usize = 240;
const RADIUS: f64 = 8.0;

fn cluttered(seed: u64) -> World {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let mut world = World::empty([SIDE as f64; 2]);
    // Round coordinates make walls meet, overlap and line up.
    let step = [0.001, 20.0][seed as usize % 2];
    let mut point =
        || [0; 2].map(|_| (random.random_range(0.0..SIDE as f64) / step).round() * step);
    for pieces in [1, 1, 1, 1, 1, 1, 1, 1, 40, 90] {
        let [from, to] = [point(), point()];
        let at = |piece: u32| {
            [0, 1].map(|axis| {
                from[axis] + (to[axis] - from[axis]) * f64::from(piece) / f64::from(pieces)
            })
        };
        world.walls.push(Outline {
            points: (0..=pieces).map(at).collect(),
            friction: 0.0,
        });
    }
    world.posts = (1..12)
        .map(|radius| Post {
            at: point(),
            radius: radius.into(),
            friction: 0.0,
        })
        .collect();
    world
}

fn centre(cell: usize) -> Point {
    [(cell % SIDE) as f64 + 0.5, (cell / SIDE) as f64 + 0.5]
}

/// For each millimetre square with this much room at its centre, the first square that it is joined to.
fn flood(rooms: &[f64], least: f64) -> Vec<Option<usize>> {
    let mut labels = vec![None; rooms.len()];
    for first in 0..rooms.len() {
        let mut open = vec![first];
        while let Some(cell) = open.pop() {
            if rooms[cell] >= least && labels[cell].is_none() {
                labels[cell] = Some(first);
                open.extend([cell - 1, cell + 1, cell - SIDE, cell + SIDE]);
            }
        }
    }
    labels
}

#[test]
fn regions_lie_between_the_flood_fills_of_a_wider_and_a_narrower_robot() {
    for seed in 0..30 {
        let world = cluttered(seed);
        let segments: Vec<_> = world.segments().collect();
        let room = |cell: usize| {
            let posts = world.posts.iter().map(|post| {
                dungbeetle_sim::geometry::distance(post.at, centre(cell)) - post.radius
            });
            segments
                .iter()
                .map(|wall| wall.distance_to(centre(cell)))
                .chain(posts)
                .fold(f64::MAX, f64::min)
        };
        let rooms: Vec<_> = (0..SIDE * SIDE).map(room).collect();
        let wider = flood(&rooms, RADIUS + 0.1);
        let narrower = flood(&rooms, RADIUS - 0.8);
        let regions = Regions::new(&world, RADIUS).unwrap();
        let mut of_wider = BTreeMap::new();
        let mut of_region = BTreeMap::new();
        for cell in (0..rooms.len()).filter(|&cell| wider[cell].is_some()) {
            let place = centre(cell);
            let region = regions.at(place).unwrap();
            assert_eq!(
                *of_wider.entry(wider[cell]).or_insert(region),
                region,
                "seed {seed}: split at {place:?}"
            );
            let (label, [low, high]) = *of_region
                .entry(region)
                .or_insert_with(|| (narrower[cell], regions.bounds((region, place))));
            assert_eq!(label, narrower[cell], "seed {seed}: leak at {place:?}");
            assert!(
                (0..2).all(|axis| (low[axis]..=high[axis]).contains(&place[axis])),
                "seed {seed}: {place:?}"
            );
        }
        assert!(
            of_region.len() >= 2,
            "seed {seed} has too few regions to test anything"
        );
    }
}

#[test]
fn a_door_is_judged_to_a_tenth_of_a_millimetre_in_the_largest_world() {
    for (door, is_open) in [(55.1, true), (54.9, false)] {
        let mut world = World::empty([500_000.0; 2]);
        let step = door / 2f64.sqrt();
        let halves = [
            vec![[0.0; 2], [400_000.0; 2]],
            vec![[400_000.0 + step; 2], [500_000.0; 2]],
        ];
        world.walls = halves
            .map(|points| Outline {
                points,
                friction: 0.0,
            })
            .into();
        let regions = Regions::new(&world, 27.5).unwrap();
        assert_eq!(
            regions.at([100.0, 900.0]).unwrap() == regions.at([900.0, 100.0]).unwrap(),
            is_open
        );
    }
}
