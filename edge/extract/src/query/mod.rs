//! What to take from a page, and taking it from the nodes of either driver.

pub(crate) mod evaluate;
mod microdata;
pub(crate) mod plan;
mod table;
