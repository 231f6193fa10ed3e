//! Enums are shown by the names that they have in JSON.

use serde::Serialize;

use crate::{Kind, Layout, Level, Source, Status, TagKind};

macro_rules! shown_as_in_json {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.serialize(formatter)
            }
        }
    )*};
}

shown_as_in_json!(Kind, Status, Source, Layout, Level, TagKind);
