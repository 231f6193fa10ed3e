//! The state that releases left on each host, as the `record` test target saves it.

use std::path::{Path, PathBuf};

use xtask::Host;

use crate::deployment::Deployment;

pub const WEBHOOK: &str = "https://hooks.test/drift";
pub const WEBHOOK_SECRET: &str = "a secret for the webhook";
/// The setting under which the recorded walk goes on.
pub const WALK: (&str, &str) = ("OPENSITE_WALK", "walked.test");

/// It holds `state.tar.gz`, `answers.json`, and a `site.json` that the release compiled.
pub fn folder(format: u32, host: Host) -> PathBuf {
    let all = Path::new(env!("CARGO_MANIFEST_DIR")).join("../edge/service/tests/released");
    all.join(format.to_string()).join(host.name())
}

/// Adds the settings that the recorder and the tests share. Only they name a port, so the state has none.
pub fn configure(service: &mut Deployment) {
    let webhook = service.origin.via.replace("{url}", WEBHOOK);
    let settings = [
        ("PUBLIC_URL", "https://sitely.test"),
        ("FETCH_DEFAULT_RPS", "20"),
        ("DRIFT_WEBHOOK_URL", &webhook),
        ("DRIFT_WEBHOOK_SECRET", WEBHOOK_SECRET),
    ];
    service.launch.settings.extend(settings.map(|(name, value)| (name.into(), value.into())));
}
