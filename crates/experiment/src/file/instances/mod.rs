//! The `[[instances]]`: where episodes start.

mod draw;
mod home;
mod placer;
mod spec;
mod zone;

pub use draw::StartCheck;
pub(super) use placer::Placer;
pub(super) use spec::{InstanceSpec, Place};
