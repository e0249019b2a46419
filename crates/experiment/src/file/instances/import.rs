//! Reads the maps and the pictures of the world and of each instance into their keys, so that what
//! is stored needs no other file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dungbeetle_sim::GroundPicture;
use dungbeetle_task::host::{Host, MAX_GROUND_PIXELS};
use dungbeetle_task::map::Map;

use super::spec::{InstanceSpec, Place};
use crate::file::invalid::{Checked, at_most};
use crate::file::values::{Name, OrFalse};
use crate::file::world::{GroundSpec, MapSpec, WorldSpec, lights_of, walls_of};

const MAX_MAPS: usize = 1_000;
const MAX_PIXELS_IN_ALL: usize = 4 * MAX_GROUND_PIXELS;

type Ground = Option<Arc<GroundPicture>>;

/// What the files gave, besides keys.
#[derive(Default)]
pub(crate) struct Imported {
    /// The picture on the floor of each entry's world.
    pub grounds: Vec<Ground>,
    /// The picture on the floor of `[world]`.
    pub shared_ground: Ground,
    /// The image files that were read.
    pub pictures: Vec<PathBuf>,
    pub notes: Vec<String>,
    pixels: usize,
}

pub(crate) struct Importer<'a> {
    pub host: &'a dyn Host,
    /// Gives the folder that a key's relative path starts from.
    pub folder_of: &'a dyn Fn(&str) -> &'a Path,
    pub robot_radius: f64,
}

impl Importer<'_> {
    pub fn import(
        &self,
        world: &mut WorldSpec,
        entries: &mut Vec<InstanceSpec>,
    ) -> Checked<Imported> {
        let own_maps = entries.iter().filter(|entry| entry.map.is_some()).count();
        at_most("instances", own_maps, MAX_MAPS, "maps")?;
        let mut imported = Imported::default();
        imported.shared_ground = self.ground(&mut world.ground, "world.ground", &mut imported)?;
        let shared_map = match world.map.take() {
            Some(OrFalse::Value(spec)) => Some(self.map(&spec, "world.map", &mut imported)?),
            _ => None,
        };
        if entries.is_empty() && shared_map.as_ref().is_some_and(|map| map.start.is_some()) {
            entries.push(InstanceSpec {
                name: Some(Name("start".into())),
                ..InstanceSpec::default()
            });
        }
        for (index, entry) in entries.iter_mut().enumerate() {
            let blame = entry.blame(index);
            self.entry(entry, world, shared_map.as_ref(), &mut imported)
                .map_err(blame)?;
        }
        if let Some(map) = &shared_map {
            world.adopt(map);
        }
        Ok(imported)
    }

    /// `world` is still without its map's geometry.
    fn entry(
        &self,
        entry: &mut InstanceSpec,
        world: &WorldSpec,
        shared_map: Option<&Map>,
        imported: &mut Imported,
    ) -> Checked {
        let ground = match entry.ground {
            Some(_) => self.ground(&mut entry.ground, "instances", imported)?,
            None => imported.shared_ground.clone(),
        };
        imported.grounds.push(ground);
        let own_map = entry
            .map
            .take()
            .map(|spec| self.map(&spec, "instances", imported))
            .transpose()?;
        if let Some(map) = &own_map {
            entry.origin = Some(map.origin);
            entry.size = Some(map.size);
            entry.floor = Some(map.floor.clone());
            entry.walls.get_or_insert_with(|| world.walls.clone());
            entry.lights.get_or_insert_with(|| world.lights.clone());
        }
        let Some(map) = own_map.as_ref().or(shared_map) else {
            return Ok(());
        };
        if let Some(walls) = &mut entry.walls {
            walls.extend(walls_of(map));
        }
        if let Some(lights) = &mut entry.lights {
            lights.extend(lights_of(map));
        }
        adopt_start(entry, map);
        Ok(())
    }

    fn map(&self, spec: &MapSpec, key: &str, imported: &mut Imported) -> Checked<Map> {
        let mut map = spec.load(self.host, (self.folder_of)(key), self.robot_radius)?;
        imported.pictures.extend(map.picture.take());
        imported.notes.append(&mut map.notes);
        Ok(map)
    }

    fn ground(
        &self,
        spec: &mut Option<OrFalse<GroundSpec>>,
        key: &str,
        imported: &mut Imported,
    ) -> Checked<Ground> {
        let Some(OrFalse::Value(spec)) = spec else {
            return Ok(None);
        };
        let (picture, file) = spec.import(self.host, (self.folder_of)(key))?;
        imported.pictures.extend(file);
        imported.pixels += picture.greys.len();
        at_most(
            "world.ground",
            imported.pixels,
            MAX_PIXELS_IN_ALL,
            "pixels in all pictures of the floor",
        )?;
        Ok(Some(picture.into()))
    }
}

/// Gives a map's start and goal to an entry that lacks its own, if the map has a start.
fn adopt_start(entry: &mut InstanceSpec, map: &Map) {
    let Some(start) = map.start else { return };
    if entry.robot.is_none() && entry.count.is_none() {
        entry.robot = Some(Place::At(start.into()));
    }
    if entry.goal.is_none() {
        entry.goal = map.goal.map(|goal| Place::At(goal.into()));
    }
}
