//! The closed chains of obstacles, and which of them lie around a place.
//!
//! Obstacles are the nodes of a graph, and the gaps that the robot cannot pass are its edges. Each
//! edge outside a spanning forest closes one chain, which gets a random 64-bit mark. A fence is a
//! straight piece of some chains, and bears the XOR of their marks. The XOR over all fences that a
//! ray from a place crosses is then the XOR over the chains around that place, and names its
//! region.

use dungbeetle_evolve::derive_seed;
use dungbeetle_sim::geometry::{Point, Segment, bounds, distance};
use dungbeetle_sim::{Bands, World};

use super::gaps::Obstacle;

/// Names one region of a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Region(u64);

/// How closely the end of a region is found.
const PRECISION_MM: f64 = 1.0;

struct Fence {
    line: Segment,
    mark: u64,
}

impl Fence {
    /// Returns where the fence crosses the line on which `axis` has the value `level`. An end on
    /// that line counts as below it.
    fn crossing(&self, axis: usize, level: f64) -> Option<f64> {
        let Segment { from, to } = self.line;
        if (from[axis] > level) == (to[axis] > level) {
            return None;
        }
        let share = (level - from[axis]) / (to[axis] - from[axis]);
        Some(self.line.point_at(share)[1 - axis])
    }
}

pub(super) struct Fences {
    fences: Vec<Fence>,
    /// The fences, indexed by x and by y.
    bands: [Bands; 2],
    /// The bounds of each group of obstacles that stands clear of the world's border.
    pub islands: Vec<[Point; 2]>,
}

impl Fences {
    pub fn new(world: &World, obstacles: &[Obstacle], gaps: &[[u32; 2]]) -> Self {
        let forest = Forest::new(obstacles.len(), gaps);
        let fences = fences(obstacles, gaps, &forest.marks(gaps));
        let bands = [0, 1].map(|axis| {
            Bands::new(
                fences
                    .iter()
                    .map(|fence| [fence.line.from[axis], fence.line.to[axis]]),
            )
        });
        let tree_bounds = |tree: &Vec<Node>| {
            let segments = tree.iter().map(|node| obstacles[node.obstacle].segment);
            bounds(segments.flat_map(|segment| [segment.from, segment.to]))
        };
        let is_clear_of_border = |[low, high]: &[Point; 2]| {
            (0..2).all(|axis| {
                low[axis] > world.origin[axis] && high[axis] < world.origin[axis] + world.size[axis]
            })
        };
        let islands = forest
            .trees
            .iter()
            .map(tree_bounds)
            .filter(is_clear_of_border)
            .collect();
        Self {
            fences,
            bands,
            islands,
        }
    }

    /// Returns the region of a place where the robot fits.
    pub fn region(&self, [x, y]: Point) -> Region {
        let mut sum = 0;
        for (at, mark) in self.crossings(1, y) {
            if at < x {
                sum ^= mark;
            }
        }
        Region(sum)
    }

    /// Returns a coordinate just past the region's end, between one `within` the region and one
    /// `beyond` it.
    pub fn end(&self, region: Region, axis: usize, mut within: f64, mut beyond: f64) -> f64 {
        while (beyond - within).abs() > PRECISION_MM {
            let middle = within.midpoint(beyond);
            if self.meets(region, axis, middle) {
                within = middle
            } else {
                beyond = middle
            }
        }
        beyond
    }

    /// Returns whether the line on which `axis` has the value `level` runs through the region.
    fn meets(&self, region: Region, axis: usize, level: f64) -> bool {
        let mut crossings: Vec<_> = self.crossings(axis, level).collect();
        crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut sum = 0;
        for (_, mark) in crossings {
            sum ^= mark;
            if Region(sum) == region {
                return true;
            }
        }
        false
    }

    fn crossings(&self, axis: usize, level: f64) -> impl Iterator<Item = (f64, u64)> {
        let near = self.bands[axis]
            .near(level)
            .map(|index| &self.fences[index]);
        near.filter_map(move |fence| Some((fence.crossing(axis, level)?, fence.mark)))
    }
}

/// The chains run across each gap at its narrowest, and along each obstacle from one gap to the
/// next.
fn fences(obstacles: &[Obstacle], gaps: &[[u32; 2]], marks: &[u64]) -> Vec<Fence> {
    let mut fences = Vec::new();
    let mut add = |from: Point, to: Point, mark: u64| {
        if mark != 0 && from != to {
            fences.push(Fence {
                line: Segment { from, to },
                mark,
            });
        }
    };
    let mut joints = vec![Vec::new(); obstacles.len()];
    for (gap, &mark) in gaps.iter().zip(marks).filter(|&(_, &mark)| mark != 0) {
        let [first, second] = gap.map(|index| index as usize);
        let [from, to] = obstacles[first]
            .segment
            .nearest_points(&obstacles[second].segment);
        add(from, to, mark);
        joints[first].push((from, mark));
        joints[second].push((to, mark));
    }
    for (obstacle, mut joints) in obstacles.iter().zip(joints) {
        let along = |point: Point| distance(obstacle.segment.from, point);
        joints.sort_by(|a, b| along(a.0).total_cmp(&along(b.0)));
        let mut sum = 0;
        for pair in joints.windows(2) {
            sum ^= pair[0].1;
            add(pair[0].0, pair[1].0, sum);
        }
    }
    fences
}

#[derive(Clone, Copy)]
struct Node {
    obstacle: usize,
    /// The gap that leads to its parent.
    gap: Option<usize>,
}

/// A spanning forest of the obstacles. In each tree, a node comes after its parent.
struct Forest {
    trees: Vec<Vec<Node>>,
}

impl Forest {
    fn new(obstacles: usize, gaps: &[[u32; 2]]) -> Self {
        let mut gaps_at = vec![Vec::new(); obstacles];
        for (index, gap) in gaps.iter().enumerate() {
            for &obstacle in gap {
                gaps_at[obstacle as usize].push(index as u32);
            }
        }
        let mut seen = vec![false; obstacles];
        let mut trees = Vec::new();
        for root in 0..obstacles {
            if seen[root] {
                continue;
            }
            seen[root] = true;
            let mut tree = vec![Node {
                obstacle: root,
                gap: None,
            }];
            let mut next = 0;
            while let Some(&Node { obstacle, .. }) = tree.get(next) {
                for gap in gaps_at[obstacle].iter().map(|&gap| gap as usize) {
                    let other = across(gaps[gap], obstacle);
                    if !seen[other] {
                        seen[other] = true;
                        tree.push(Node {
                            obstacle: other,
                            gap: Some(gap),
                        });
                    }
                }
                next += 1;
            }
            trees.push(tree);
        }
        Self { trees }
    }

    /// Returns, for each gap, the XOR of the marks of the chains that run across it.
    fn marks(&self, gaps: &[[u32; 2]]) -> Vec<u64> {
        let mut marks: Vec<_> = (0..gaps.len())
            .map(|gap| derive_seed(0, &[gap as u64]))
            .collect();
        let mut sums = vec![0; self.trees.iter().map(Vec::len).sum()];
        for (gap, mark) in gaps.iter().zip(&marks) {
            for &obstacle in gap {
                sums[obstacle as usize] ^= mark;
            }
        }
        // What enters an obstacle must leave it, and the gap to its parent makes up the difference.
        for &Node { obstacle, gap } in self.trees.iter().flatten().rev() {
            if let Some(gap) = gap {
                marks[gap] ^= sums[obstacle];
                sums[across(gaps[gap], obstacle)] ^= sums[obstacle];
            }
        }
        marks
    }
}

/// Returns the obstacle on the other side of a gap.
fn across(gap: [u32; 2], obstacle: usize) -> usize {
    let [first, second] = gap.map(|index| index as usize);
    if first == obstacle { second } else { first }
}
