//! From the `[[instances]]` entries to instances, and to the *scenes*: the different worlds that
//! they lie in.

use dungbeetle_sim::World;
use dungbeetle_task::instance::{Instance, Split};

use super::import::Imported;
use super::layout::Layout;
use super::placer::{Placed, Placer, Rules};
use super::spec::InstanceSpec;
use crate::file::invalid::{Checked, Invalid, at_most};
use crate::file::world::WorldSpec;

const MAX_INSTANCES: usize = 100_000;
const MAX_SCENES: usize = 10_000;
const MAX_PARTS_IN_ALL: usize = 2_000_000;

/// The layout of each entry.
pub(crate) struct Layouts<'a> {
    entries: &'a [InstanceSpec],
    /// That of `[world]`, if any entry takes it as it is.
    shared: Option<Layout>,
    /// For each entry, the one that its own keys make, if it has any.
    own: Vec<Option<Layout>>,
}

impl<'a> Layouts<'a> {
    pub fn new(
        world: &WorldSpec,
        entries: &'a [InstanceSpec],
        imported: &Imported,
    ) -> Checked<Self> {
        let count = |entry: &InstanceSpec| entry.count.unwrap_or(1);
        let total = entries.iter().map(count).fold(0, usize::saturating_add);
        at_most("instances", total, MAX_INSTANCES, "instances")?;
        let shares = |entry: &&InstanceSpec| entry.world_keys().next().is_none();
        let sharing: usize = entries.iter().filter(shares).map(count).sum();

        let mut scenes = 0;
        let mut parts = 0;
        let mut within_limits = |layout: Layout, instances: usize| -> Checked<Layout> {
            let its_scenes = if layout.varies() { instances.max(1) } else { 1 };
            scenes += its_scenes;
            parts = layout
                .parts()
                .saturating_mul(its_scenes)
                .saturating_add(parts);
            at_most(
                "instances",
                scenes,
                MAX_SCENES,
                "instances with a world of their own",
            )?;
            at_most(
                "instances",
                parts,
                MAX_PARTS_IN_ALL,
                "segments, corners, posts and lights in the worlds of all instances",
            )?;
            Ok(layout)
        };
        let mut shared = None;
        if entries.is_empty() || entries.iter().any(|entry| shares(&entry)) {
            shared = Some(within_limits(
                Layout::new(world, imported.shared_ground.clone())?,
                sharing,
            )?);
        }
        let mut own = Vec::new();
        for (index, (entry, ground)) in entries.iter().zip(&imported.grounds).enumerate() {
            own.push(if shares(&entry) {
                None
            } else {
                let layout =
                    Layout::new(&entry.world(world), ground.clone()).map_err(entry.blame(index))?;
                Some(within_limits(layout, count(entry))?)
            });
        }
        Ok(Self {
            entries,
            shared,
            own,
        })
    }

    /// Returns one world of each layout, for what does not depend on drawn places.
    pub fn samples(&self) -> Vec<World> {
        let layouts = self.shared.iter().chain(self.own.iter().flatten());
        layouts.map(|layout| layout.whole.clone()).collect()
    }

    /// Draws the instances and their worlds.
    pub fn place(&self, rules: Rules) -> Checked<Placed> {
        let mut placed = Placed::default();
        let mut shared = self
            .shared
            .as_ref()
            .map(|layout| Placer::new(layout, rules))
            .transpose()?;
        for (index, (entry, own)) in self.entries.iter().zip(&self.own).enumerate() {
            if let Some(layout) = own {
                let mut placer = Placer::new(layout, rules).map_err(entry.blame(index))?;
                placer
                    .place(index, entry, &mut placed)
                    .map_err(entry.blame(index))?;
                placed.notes.extend(placer.notes());
            } else if let Some(placer) = &mut shared {
                placer.place(index, entry, &mut placed)?;
            }
        }
        placed
            .notes
            .extend(shared.into_iter().flat_map(Placer::notes));
        let is_for_training = |instance: &Instance| instance.split == Split::Train;
        if !placed.instances.iter().any(is_for_training) {
            return Err(Invalid::new(
                "instances",
                "there is no training instance",
                "add `[[instances]]` with `robot = [x, y, heading]`, or with `count = 10`",
            ));
        }
        Ok(placed)
    }
}
