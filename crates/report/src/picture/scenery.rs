//! Everything in the world that does not move.

use std::collections::BTreeSet;

use dungbeetle_sim::geometry::{Point, bounds};
use dungbeetle_sim::{Placement, World};
use dungbeetle_task::task::Task;

use super::canvas::INK;
use super::floor::{self, WHITE};
use super::view::{View, circle, path};

const SOLID: &str = "#c9ced6";

/// Returns the part of the world that is worth showing, with a margin.
pub fn whole(world: &World) -> [Point; 2] {
    let [low, high] = world.free_bounds();
    let margin = 0.015 * (high[0] - low[0]).max(high[1] - low[1]);
    [
        low.map(|part| part - margin),
        high.map(|part| part + margin),
    ]
}

/// Draws the floor, the obstacles and the lights.
pub fn scenery(world: &World, view: &View) -> String {
    let [left, bottom] = world.origin;
    let [width, height] = world.size;
    let border = [[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]]
        .map(|[x, y]| [left + x, bottom + y]);
    let border = path([&border[..]], "Z");
    let mut shapes = format!(r#"<path d="{border}" fill="{}"/>"#, floor::colour(WHITE));
    shapes += &floor::paint(world, view);
    shapes += &format!(r#"<g stroke="{INK}"><path d="{border}"/>"#);
    if !world.free_space.is_empty() {
        shapes += &format!(
            r#"<path d="{border}{}" fill="{SOLID}" fill-rule="evenodd"/>"#,
            path(world.free_space.iter().map(Vec::as_slice), "Z")
        );
    }
    shapes.extend(world.blocks.iter().map(|block| {
        format!(
            r#"<path d="{}" fill="{SOLID}" fill-rule="evenodd"/>"#,
            path([&block.points[..]], "Z")
        )
    }));
    shapes.extend(
        world
            .posts
            .iter()
            .map(|post| circle(post.at, post.radius, &format!(r#"fill="{SOLID}""#))),
    );
    if !world.walls.is_empty() {
        shapes += &format!(
            r#"<path d="{}"/>"#,
            path(world.walls.iter().map(|wall| &wall.points[..]), "")
        );
    }
    for &light in &world.lights {
        shapes += &circle(
            light,
            13.0 * view.mm_per_pixel,
            r##"fill="#ffd43b" fill-opacity=".35" stroke="none""##,
        );
        shapes += &circle(
            light,
            5.0 * view.mm_per_pixel,
            r##"fill="#ffd43b" stroke="#b08900""##,
        );
    }
    shapes + "</g>"
}

/// Returns the scenes that these placements lie in.
pub fn scenes_of(placements: impl Iterator<Item = Placement>) -> BTreeSet<usize> {
    placements
        .map(|placement| placement.scene as usize)
        .collect()
}

/// Draws each scene that these placements lie in once, as a group whose id is like `NAME-0`. Each
/// picture of a page needs another name.
pub fn sceneries(
    name: &str,
    task: &Task,
    placements: impl Iterator<Item = Placement>,
    view: &View,
) -> String {
    let scenes = scenes_of(placements);
    let group = |scene: usize| {
        format!(
            r#"<g id="{name}-{scene}">{}</g>"#,
            scenery(&task.worlds[scene], view)
        )
    };
    format!(
        "<defs>{}</defs>",
        scenes.into_iter().map(group).collect::<String>()
    )
}

/// Returns a world with only what those of all these instances have in common.
pub fn common_world(task: &Task, instances: &[usize]) -> World {
    let scenes = scenes_of(
        instances
            .iter()
            .map(|&index| task.instances[index].placement),
    );
    let worlds: Vec<_> = scenes
        .into_iter()
        .map(|scene| &task.worlds[scene])
        .collect();
    let first = worlds[0];
    let mut common = first.clone();
    if !worlds.iter().all(|world| world.has_walls_of(first)) {
        let [low, high] = bounds(worlds.iter().flat_map(|world| world.free_bounds()));
        common.origin = low;
        common.size = [high[0] - low[0], high[1] - low[1]];
        common.walls.clear();
        common.blocks.clear();
        common.free_space.clear();
        common.ground = None;
    }
    if !worlds.iter().all(|world| world.has_ground_of(first)) {
        common.ground = None;
    }
    keep_common(&mut common.posts, &worlds, |world| &world.posts);
    keep_common(&mut common.lights, &worlds, |world| &world.lights);
    keep_common(&mut common.patches, &worlds, |world| &world.patches);
    common
}

/// Keeps the items that stand at the same position in the list of every world.
fn keep_common<T: PartialEq>(items: &mut Vec<T>, worlds: &[&World], list: fn(&World) -> &Vec<T>) {
    let mut indices = 0..;
    items.retain(|item| {
        let index = indices.next().unwrap_or_default();
        worlds
            .iter()
            .all(|world| list(world).get(index) == Some(item))
    });
}
