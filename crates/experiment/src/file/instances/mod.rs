//! The `[[instances]]`: where episodes start, and in which world.

mod draw;
mod home;
mod import;
mod layout;
mod placer;
mod scenes;
mod spec;
mod zone;

pub use draw::StartCheck;
pub(super) use import::Importer;
pub(super) use placer::Rules;
pub(super) use scenes::Layouts;
pub(super) use spec::{InstanceSpec, Place};
