//! Pages that a visitor is sent to in place of the one asked for.

use url::Url;

use crate::Visit;

/// What it is, and the words that name it, as a hostname's first label or as a part of a path.
const WALLS: [(&str, &[&str]); 3] = [
    (
        "consent",
        &[
            "consent",
            "collectconsent",
            "cookiewall",
            "cookieconsent",
            "privacygate",
            "guce",
            "myprivacy",
            "zustimmung",
        ],
    ),
    (
        "login",
        &["login", "signin", "logon", "authwall", "servicelogin", "sso", "authorize", "wplogin"],
    ),
    ("captcha", &["captcha", "showcaptcha", "validatecaptcha"]),
];

/// The wall that a redirect has led to, and a sentence on it. Someone who asks for a login page gets it.
pub(super) fn find(visit: &Visit) -> Option<(&'static str, String)> {
    let (asked, landed) = (&visit.url, visit.final_url());
    let wall = wall_at(landed).filter(|_| wall_at(asked).is_none())?;
    Some((wall, format!("the page redirects to a {wall} page on {}", landed.authority())))
}

fn wall_at(url: &Url) -> Option<&'static str> {
    let label = url
        .host_str()?
        .split('.')
        .next()
        .filter(|_| url.host_str().is_some_and(|host| host.matches('.').count() > 1));
    let words = label.into_iter().chain(url.path_segments()?).map(|part| {
        let stem = part.split('.').next().unwrap_or(part);
        stem.replace(['-', '_'], "").to_ascii_lowercase()
    });
    words.into_iter().find_map(|word| {
        WALLS.iter().find(|(_, names)| names.contains(&word.as_str())).map(|(wall, _)| *wall)
    })
}
