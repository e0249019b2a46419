//! Motion: the wheels propose a move, and contact decides how much of it happens.

mod body;
mod contact;
mod disc;
mod drive;
mod square;

pub(crate) use body::MAX_OVERLAP_MM;
pub(crate) use contact::Contact;
pub(crate) use drive::DifferentialDrive;
