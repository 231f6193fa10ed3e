use serde_json::json;
use sitely_e2e::deployment::{ADMIN_SECRET, Deployment};
use sitely_e2e::named;

pub const TESTS: crate::Shared = named![
    health_needs_no_key,
    routes_need_a_valid_key,
    signup_needs_the_admin_secret,
    signup_checks_its_body,
    keys_are_stored_only_as_hashes,
];

const ADMIN: &[(&str, &str)] = &[("x-admin-secret", ADMIN_SECRET)];

fn health_needs_no_key(service: &Deployment) {
    let answer = service.send("GET", "/healthz", &[], "");
    assert_eq!((answer.status, &answer.json["status"]), (200, &json!("ok")));
    assert_eq!(answer.header("x-request-id").len(), 24);
    assert!(answer.header("server-timing").contains("total;dur="));
}

fn routes_need_a_valid_key(service: &Deployment) {
    let mut altered = service.key.clone().into_bytes();
    altered[20] = if altered[20] == b'A' { b'B' } else { b'A' };
    let altered = String::from_utf8(altered).unwrap();
    for path in [
        "/v1/extract?url=https://auth.lab.test/p/1",
        "/v1/sites",
        "/v1/sites/lab",
        "/v1/sites/lab/product",
        "/v1/schemas",
    ] {
        let refused = service.send("GET", path, &[], "");
        refused.assert_error(401, "missing_api_key", "Bearer");
        assert_eq!(refused.header("www-authenticate"), "Bearer");
        for key in
            [altered.as_str(), "sitely_sk_short", "nonsense", &service.key[..service.key.len() - 4]]
        {
            service
                .send("GET", path, &[("authorization", &format!("Bearer {key}"))], "")
                .assert_error(401, "invalid_api_key", "key");
        }
    }
    assert!(service.origin.visits("https://auth.lab.test").is_empty());
    assert_eq!(
        service
            .send("GET", "/v1/sites", &[("authorization", &format!("bearer  {}", service.key))], "")
            .status,
        200
    );
}

fn signup_needs_the_admin_secret(service: &Deployment) {
    let body = r#"{"email": "o'brien@example.com", "name": "'); DROP TABLE api_keys; --"}"#;
    for headers in [&[][..], &[("x-admin-secret", "wrong")], &[("x-admin-secret", "")]] {
        service.send("POST", "/v1/auth/signup", headers, body).assert_error(
            403,
            "invalid_admin_secret",
            "X-Admin-Secret",
        );
    }
    let made = service.send("POST", "/v1/auth/signup", ADMIN, body);
    assert_eq!(made.status, 201);
    assert!(made.json["consumerId"].is_string() && made.json["keyId"].is_string());
    let key = made.json["apiKey"].as_str().unwrap();
    assert!(key.starts_with("sitely_sk_"));
    assert_eq!(
        service.send("GET", "/v1/sites", &[("authorization", &format!("Bearer {key}"))], "").status,
        200
    );
}

fn signup_checks_its_body(service: &Deployment) {
    let sign_up = |body: &str| service.send("POST", "/v1/auth/signup", ADMIN, body);
    sign_up("").assert_error(400, "invalid_body", "JSON");
    sign_up("{}").assert_error(400, "invalid_body", "email");
    sign_up(r#"{"email": "nobody"}"#).assert_error(400, "invalid_email", "nobody");
    sign_up(r#"{"email": "a@b", "name": "two\nlines"}"#).assert_error(
        400,
        "invalid_name",
        "one line",
    );
    sign_up(&" ".repeat(256 * 1024 + 1)).assert_error(413, "body_too_large", "262144");
}

fn keys_are_stored_only_as_hashes(service: &Deployment) {
    let key = service.sign_up();
    let (mut folders, mut stored) = (vec![service.state().to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path)
            } else {
                stored.push(std::fs::read(path).unwrap_or_default())
            }
        }
    }
    let holds =
        |text: &str| stored.iter().any(|bytes| String::from_utf8_lossy(bytes).contains(text));
    assert!(holds("tests@example.com"), "the search does not reach the database");
    assert!(!holds(&key["sitely_sk_".len()..]));
}
