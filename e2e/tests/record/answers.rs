//! What the release answers from its state. None of these requests fetches, and no answer depends on the date.

use serde_json::{Map, Value, json};
use sitely_e2e::deployment::{ADMIN_SECRET, Deployment};

use crate::lasting::USAGE;

type Headers<'h> = &'h [(&'h str, &'h str)];

/// Each request, with its status and the `part` of its answer that a JSON pointer names.
pub fn ask(service: &Deployment, lasting: &Value) -> Vec<Value> {
    let text = |name: &str| lasting[name].as_str().unwrap();
    let [operator, team, removed] =
        ["operatorKey", "teamKey", "removedKey"].map(|key| format!("Bearer {}", text(key)));
    let operator: Headers = &[("authorization", &operator), ("x-admin-secret", ADMIN_SECRET)];
    let team_admin: Headers = &[("authorization", &team), ("x-admin-secret", text("teamSecret"))];
    let (team, removed): (Headers, Headers) = (&team_admin[..1], &[("authorization", &removed)]);
    let cursor = service.visit("/api/v1/sites/cards.test?limit=1").field("cursor");

    let requests: &[(Headers, &str, u16, &str)] = &[
        (operator, "/v1/admin/tenants", 200, ""),
        (operator, "/t/deleted/v1/sites", 404, "/error/kind"),
        (team, "/t/team/v1/auth/keys", 200, ""),
        (team, "/v1/auth/keys", 401, "/error/kind"),
        (removed, "/t/team/v1/auth/keys", 401, "/error/kind"),
        (team, &format!("/t/team{USAGE}"), 200, ""),
        (team_admin, &format!("/t/team{USAGE}"), 200, ""),
        (team_admin, "/t/team/v1/admin/packages/articles", 200, ""),
        (team, "/t/team/v1/extract?url=example.com/articles/tides&explain=true", 200, ""),
        (team, "/t/team/v1/extract?url=failing.test/p/1", 404, "/error/kind"),
        (&[], text("signedUrl"), 200, ""),
        (operator, "/v1/extract?url=shop.test/p/cold", 200, ""),
        (operator, "/v1/extract?url=shop.test/p/gone", 200, "/error/kind"),
        (operator, "/v1/extract?url=shop.test/p/private", 200, "/error/kind"),
        (operator, "/v1/admin/drift?site=shop", 200, ""),
        (operator, "/v1/admin/drift?site=fading", 200, "/packages/0/suspicions"),
        (operator, "/v1/admin/hosts/failing.test", 200, ""),
        (&[], "/api/v1/sites?url=cards.test/cold", 200, ""),
        (&[], "/api/v1/sites/cards.test/original", 200, ""),
        (&[], "/api/v1/sites/cards.test", 200, ""),
        (&[], &format!("/api/v1/sites/cards.test?cursor={cursor}"), 200, ""),
        (&[], "/t/team/api/v1/sites/cards.test", 200, ""),
    ];
    let ask = |&(headers, path, status, part): &(Headers, &str, u16, &str)| {
        let answer = service.send("GET", path, headers, "");
        assert_eq!(answer.status, status, "{path}: {}", answer.json);
        let kept = answer.json.pointer(part).unwrap_or_else(|| panic!("{path}: {}", answer.json));
        let headers: Map<_, _> =
            headers.iter().map(|&(name, value)| (name.to_owned(), value.into())).collect();
        json!({"path": path, "headers": headers, "status": status, "part": part, "answer": kept})
    };
    requests.iter().map(ask).collect()
}
