//! From values that an author sees in some pages to a resource's fields.
//!
//! `places` finds where a value is. `singles`, `lists` and `rows` propose sources for those places, many more than
//! will work. `trial` reads every example with all of them at once, with the same engine as the service, and
//! `choice` keeps the best of those that gave the right values.

mod candidate;
mod choice;
mod conventions;
mod error;
mod example;
mod lesson;
mod lists;
mod offer;
mod places;
mod rows;
mod singles;
mod trial;
mod validate;

pub use self::error::LearnError;
pub use self::example::{Example, Wants};
pub use self::lesson::{Learned, Lesson};
