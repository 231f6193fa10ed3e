//! The pages for people. They need no script, and `maud` escapes every value.

mod cards;
mod directory;
mod frame;
mod home;
mod index;
mod listing;
mod record;

pub(super) use self::directory::{directory, package};
pub(super) use self::frame::{TAGLINE, error, icon, stylesheet};
pub(super) use self::home::home;
pub(super) use self::index::{add, by_address, read_now, recent};

pub(super) fn is_for_people(path: &str) -> bool {
    matches!(path, "" | "/") || path.starts_with("/c/") || path.starts_with("/directory")
}
