//! The range of releases that can run a package.

use semver::VersionReq;

/// The releases that can read what this one builds. It moves only when the format gains something.
const DEFAULT_RANGE: &str = ">=0.1.0";

pub(crate) fn default_range() -> VersionReq {
    DEFAULT_RANGE.parse().unwrap_or_default()
}

/// Reads a range of releases, which must hold this one.
pub(crate) fn supported_range(text: &str) -> Result<VersionReq, String> {
    let range: VersionReq = text
        .parse()
        .map_err(|error| format!("expected a range of versions such as >=0.1: {error}"))?;
    let own = env!("CARGO_PKG_VERSION");
    let holds = own.parse().is_ok_and(|own| range.matches(&own));
    if holds {
        Ok(range)
    } else {
        Err(format!("the package's framework range is {range}, and this is sitely {own}"))
    }
}
