//! Tenants' secrets.

use std::path::{Path, PathBuf};

use serde_json::json;
use sitely_e2e::deployment::{Answer, Deployment, Member};
use sitely_e2e::named;
use sitely_e2e::origin::Reply;
use sitely_e2e::packages::install;
use xtask::Host;

pub const TESTS: crate::Separate = named![a_secret_goes_to_its_origin_and_shows_nowhere];

const KEY: &str = "0123456789abcdef0123456789abcdef";
const PACKAGE: &str = r#"
    site = { id = "bank", name = "Bank", version = "1.0.0", origins = ["bank.test", "cdn.bank.test"], family = true, rate_limit = { max_concurrent = 4, requests_per_second = 20 } }
    [pages.account]
    url = "/p/:id"
    validate = "main"
    request = { headers.authorization = "Bearer {secret:token}", cookies.session = "{secret:token}", query.key = "{secret:token}" }
    [resources.account]
    page = "account"
    ttl = "daily"
    fields = { owner = "h1", echo = { css = "p", presence = 0.9 }, at = { context = "url" } }
"#;

fn set(member: &Member<'_>, value: &str) -> Answer {
    member.admin(
        "PUT",
        "/v1/admin/secrets/token",
        &json!({"value": value, "origins": [" Bank.test/ "]}).to_string(),
    )
}

fn a_secret_goes_to_its_origin_and_shows_nowhere(host: Host) {
    let mut service = Deployment::start(host, &[("SECRETS_KEY", KEY)]);
    install(&service.member(), PACKAGE);
    service.origin.serve_under_with("https://bank.test/p/", |visit| {
        let token = &visit.headers["authorization"]["Bearer ".len()..];
        match visit.url["https://bank.test/p/".len()..].split('?').next() {
            Some("moved") => Reply::redirect(&visit.url.replace("moved", "1")),
            Some("away") => Reply::redirect(&visit.url.replace("//", "//cdn.")),
            Some("refused") => Reply::html(format!("{token} is not welcome")),
            _ => Reply::html(format!(
                "<main><h1>{}</h1><p>{token} {}</main>",
                &token[..3],
                visit.url
            )),
        }
    });
    service
        .origin
        .serve_under("https://cdn.bank.test/p/", Reply::html("<main><h1>Anyone</h1></main>"));
    let [ann, bob] = ["ann", "bob"].map(|id| service.tenant(&json!({"id": id})));
    let mut answers = vec![set(&ann, "ann/hush+hush"), ann.admin("GET", "/v1/admin/secrets", "")];
    assert_eq!(answers[1].ok()["secrets"][0]["origins"], json!(["https://bank.test"]));
    let owner = |member: &Member<'_>| {
        member.extract("bank.test/p/1", "").data()["account"]["owner"].clone()
    };

    assert_eq!(owner(&ann), "ann");
    bob.extract("bank.test/p/1", "").assert_failure(
        "error",
        "secret_unavailable",
        "`token` is not set",
    );
    set(&bob, "short").assert_error(400, "invalid_secret", "8 to 4,096");
    set(&bob, "bob/hush+hush").ok();
    assert_eq!([&bob, &ann, &bob].map(owner), ["bob", "ann", "bob"]);
    assert_eq!(
        service.origin.visits("https://bank.test/p/1?key=ann%2Fhush%2Bhush").len(),
        1,
        "each has a row of its own"
    );

    answers.extend(
        ["1", "moved", "away", "refused"]
            .map(|id| ann.extract(&format!("bank.test/p/{id}"), "&explain=true")),
    );
    assert_eq!(answers[2].data()["account"]["echo"], "REDACTED https://bank.test/p/1?key=REDACTED");
    assert_eq!(
        [3, 4].map(|index| answers[index].data()["account"]["owner"].clone()),
        ["ann", "Anyone"]
    );
    answers[5].assert_failure("error", "unexpected_page", "REDACTED is not welcome");
    ann.extract("cdn.bank.test/p/1", "").assert_failure(
        "error",
        "secret_unavailable",
        "is not for https://cdn.bank.test",
    );
    answers.push(service.admin("GET", "/v1/admin/drift?site=bank", ""));
    assert_eq!(answers[6].ok()["packages"][0]["samples"], 0);
    let elsewhere = ["https://cdn.", "https://bank.test/robots.txt"]
        .map(|prefix| service.origin.visits(prefix));
    assert!(!format!("{answers:?}{elsewhere:?}{}", service.log()).contains("hush"));

    set(&ann, "new/hush+hush").ok();
    assert_eq!(owner(&ann), "new");
    assert_eq!(bob.admin("DELETE", "/v1/admin/secrets/token", "").status, 204);
    bob.extract("bank.test/p/1", "").assert_failure("error", "secret_unavailable", "is not set");

    let (path, bearer) = (
        "/t/ann/v1/extract?url=bank.test/p/1&fresh=true&acceptStale=false",
        format!("Bearer {}", ann.key),
    );
    for (keys, kind) in [
        (format!("new{KEY},{KEY}"), json!(null)),
        (format!("new{KEY}"), json!("secret_unavailable")),
    ] {
        service.restart(&[("SECRETS_KEY", &keys)]);
        assert_eq!(
            service.send("GET", path, &[("authorization", &bearer)], "").json["error"]["kind"],
            kind
        );
    }
    service.stop();
    // `wrangler dev` traces every fetch, with its URL. A deployment does so only if its operator asks.
    let mut holding = files_with(service.state(), b"hush");
    holding.retain(|file| !file.to_string_lossy().contains("observability"));
    assert_eq!(holding, [""; 0].map(PathBuf::from));
    assert!(!files_with(service.state(), b"bank.test").is_empty());
}

fn files_with(path: &Path, text: &[u8]) -> Vec<PathBuf> {
    let Ok(entries) = path.read_dir() else {
        let holds_it = |bytes: Vec<u8>| bytes.windows(text.len()).any(|own| own == text);
        return Vec::from_iter(std::fs::read(path).is_ok_and(holds_it).then(|| path.to_owned()));
    };
    entries.flatten().flat_map(|entry| files_with(&entry.path(), text)).collect()
}
