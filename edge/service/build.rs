//! Makes the OpenAPI document from the route table and the API's types, so that no host spends time
//! or bytes on making schemas.

use std::path::PathBuf;
use std::{env, fs, io};

use sitely_api::openapi::Builder;
use sitely_api::*;

/// Describes the routes. The macro of this name in `src/http/router.rs` serves them.
macro_rules! routes {
    (
        described {$(
            $(#[doc = $summary:literal])+
            $method:ident $path:literal $access:ident $module:ident::$handler:ident
            ($($parser:ident<$parsed:ty>),*) $([$($place:ident<$taken:ty>),*])?
            $how:ident $($status:literal)|+ $answer:ty $(, ahead $ahead:path)?;
        )*}
        others $others:tt
        pages $pages:tt
    ) => {{
        let mut builder = Builder::default();
        $(
            let mut operation = builder.operation(
                (stringify!($method), $path, Access::$access),
                [stringify!($module), stringify!($handler)],
                concat!($($summary),+),
            );
            $(operation.$parser::<$parsed>();)*
            $($(operation.$place::<$taken>();)*)?
            for status in [$($status),+] {
                operation.answers::<$answer>(status);
            }
        )*
        builder.finish(env!("CARGO_PKG_VERSION"))
    }};
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src/http/table.rs");
    let document = include!("src/http/table.rs");
    let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::write(folder.join("openapi.json"), document.to_string())
}
