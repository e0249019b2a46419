//! Micromouse mazes drawn in text. Lines of posts and `---` walls take turns with lines of `|`
//! walls, in which `S` marks the start and `G` the goal.

use dungbeetle_sim::geometry::{Point, Segment, distance};
use dungbeetle_task::map::Map;

use super::common::{Fault, lines};

/// The side of a cell in the classic contest.
const CELL_MM: f64 = 180.0;
const POSTS: [char; 3] = ['o', '+', '.'];

/// A line's number in the file, and its characters.
type Line = (usize, Vec<char>);

pub(super) fn recognises(text: &str) -> bool {
    lines(text).any(|(_, line)| is_top(line))
}

fn is_top(line: &str) -> bool {
    line.trim_start()
        .strip_prefix(POSTS)
        .is_some_and(|rest| rest.starts_with('-'))
}

/// Everything is in cells, from the bottom left.
#[derive(Default)]
struct Maze {
    walls: Vec<[Point; 2]>,
    starts: Vec<Point>,
    goals: Vec<Point>,
}

pub(super) fn parse(text: &str, mm_per_cell: Option<f64>) -> Result<Map, Fault> {
    let lines = drawing(text);
    let top = &lines[0].1;
    let posts: Vec<_> = (0..top.len())
        .filter(|&column| POSTS.contains(&top[column]))
        .collect();
    if posts.len() < 2 || lines.len() < 3 || lines.len().is_multiple_of(2) {
        return Err(
            "a micromouse maze must begin and end with a line of posts. Is it cut short?".into(),
        );
    }
    let size = [posts.len() - 1, lines.len() / 2].map(|cells| cells as f64);
    let mut maze = Maze::default();
    for (index, line) in lines.iter().enumerate() {
        if line.1.len() > posts[posts.len() - 1] + 1 {
            return Err(format!(
                "line {} goes on past the last post of the top line",
                line.0
            ));
        }
        let y = size[1] - index as f64 / 2.0;
        if index % 2 == 0 {
            maze.read_posts(line, &posts, y)
        } else {
            maze.read_cells(line, &posts, y)
        }?;
    }
    let along_bottom = maze
        .walls
        .iter()
        .filter(|[from, to]| from[1] == 0.0 && to[1] == 0.0)
        .count();
    if size[0] - along_bottom as f64 > 1.0 {
        return Err("its bottom wall has more than one gap. Is it cut short?".into());
    }
    if maze.starts.len() > 1 {
        return Err(format!(
            "it has {} cells marked `S`. Keep one",
            maze.starts.len()
        ));
    }
    // By the contest's rules the start is a corner, which is drawn at the bottom left.
    let start = maze.starts.first().copied().unwrap_or([0.5, 0.5]);
    let scale = mm_per_cell.unwrap_or(CELL_MM);
    let in_mm = |point: Point| point.map(|part| part * scale);
    Ok(Map {
        size: in_mm(size),
        start: Some([start[0] * scale, start[1] * scale, maze.open_side(start)]),
        goal: maze.goal().map(in_mm),
        walls: maze.walls.iter().map(|wall| wall.map(in_mm)).collect(),
        ..Map::default()
    })
}

/// Returns the lines from the first with posts to the last with a post or a wall, which leaves out
/// any title or remarks.
fn drawing(text: &str) -> Vec<Line> {
    let is_drawn = |line: &str| {
        let after_post = line.trim_start().strip_prefix(POSTS);
        after_post.is_some_and(|rest| rest.starts_with(['-', ' ']))
            || line.trim_start().starts_with('|')
    };
    let from_top = lines(text).skip_while(|(_, line)| !is_top(line));
    let mut lines: Vec<_> = from_top.filter(|(_, line)| !line.is_empty()).collect();
    lines.truncate(
        lines
            .iter()
            .rposition(|(_, line)| is_drawn(line))
            .map_or(0, |last| last + 1),
    );
    let characters = |line: &str| {
        line.trim_end()
            .chars()
            .map(|mark| if mark.is_whitespace() { ' ' } else { mark })
            .collect()
    };
    lines
        .into_iter()
        .map(|(number, line)| (number, characters(line)))
        .collect()
}

impl Maze {
    fn read_posts(&mut self, (number, line): &Line, posts: &[usize], y: f64) -> Result<(), Fault> {
        for (cell, ends) in posts.windows(2).enumerate() {
            let side = line.get(ends[0]..=ends[1]).and_then(|side| match side {
                [first, between @ .., last] if POSTS.contains(first) && POSTS.contains(last) => {
                    Some(between)
                }
                _ => None,
            });
            let side = side.ok_or_else(|| {
                format!("line {number} needs a post under each post of the top line")
            })?;
            if side.iter().all(|&mark| mark == '-') {
                self.walls.push([[cell as f64, y], [cell as f64 + 1.0, y]]);
            } else if side.iter().any(|&mark| mark != ' ') {
                return Err(format!(
                    "line {number}: between two posts there must be only `-` or only spaces"
                ));
            }
        }
        Ok(())
    }

    fn read_cells(&mut self, (number, line): &Line, posts: &[usize], y: f64) -> Result<(), Fault> {
        for (column, mark) in line.iter().enumerate() {
            match (mark.to_ascii_uppercase(), posts.binary_search(&column)) {
                (' ', _) => {}
                ('|', Ok(post)) => self
                    .walls
                    .push([[post as f64, y - 0.5], [post as f64, y + 0.5]]),
                ('S', Err(next @ 1..)) => self.starts.push([next as f64 - 0.5, y]),
                ('G', Err(next @ 1..)) => self.goals.push([next as f64 - 0.5, y]),
                _ => {
                    return Err(format!(
                        "line {number}, column {}: {mark:?} does not belong there. Put `|` under \
                         a post, and `S` or `G` in a cell",
                        column + 1
                    ));
                }
            }
        }
        Ok(())
    }

    /// Returns the heading in which the robot can leave a cell.
    fn open_side(&self, [x, y]: Point) -> f64 {
        let sides = [
            (90.0, [x, y + 0.5]),
            (0.0, [x + 0.5, y]),
            (270.0, [x, y - 0.5]),
            (180.0, [x - 0.5, y]),
        ];
        let is_wall = |middle: Point| {
            self.walls
                .iter()
                .any(|[from, to]| [0, 1].map(|axis| from[axis].midpoint(to[axis])) == middle)
        };
        sides
            .into_iter()
            .find(|&(_, middle)| !is_wall(middle))
            .unwrap_or(sides[0])
            .0
    }

    /// Returns the centre of the goal's cells, or the cell nearest to it if a wall comes too near.
    fn goal(&self) -> Option<Point> {
        let centre = [0, 1].map(|axis| {
            self.goals.iter().map(|cell| cell[axis]).sum::<f64>() / self.goals.len() as f64
        });
        let nearest = self
            .goals
            .iter()
            .copied()
            .min_by(|&a, &b| distance(a, centre).total_cmp(&distance(b, centre)))?;
        let is_clear = self
            .walls
            .iter()
            .all(|&[from, to]| Segment { from, to }.distance_to(centre) >= 0.5);
        Some(if is_clear && distance(nearest, centre) < 1.0 {
            centre
        } else {
            nearest
        })
    }
}
