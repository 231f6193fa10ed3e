//! What the authors' commands share: a package, its fixtures, its checks and its `dist/`.

pub(crate) mod checks;
pub(crate) mod declare;
pub(crate) mod diff;
pub(crate) mod dist;
pub(crate) mod fixture;
pub(crate) mod learn;
mod package;
pub(crate) mod recording;
pub(crate) mod repair;
pub(crate) mod scaffold;
pub(crate) mod warnings;

pub(crate) use self::package::Package;
