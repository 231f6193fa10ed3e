//! The pages for people. They need no script, and `maud` escapes every value.

pub(super) mod account;
pub(super) mod bot;
pub(super) mod directory;
mod form;
pub(super) mod frame;
pub(super) mod home;
pub(super) mod links;
pub(super) mod reference;
mod refusal;
mod trouble;
mod words;

pub(super) use self::refusal::refusal;

pub(super) fn is_for_people(path: &str) -> bool {
    matches!(path, "" | "/" | "/bot") || path.starts_with("/c/") || path.starts_with("/directory")
}
