//! Each type of response, from its body to prose and from there to the formats.

mod formats;
pub(crate) mod html;
pub(crate) mod pdf;
pub(crate) mod plain;
