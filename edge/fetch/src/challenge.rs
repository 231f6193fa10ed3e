//! Bot walls, told by what only a challenge carries. Each service's cookies, tracing headers and
//! sensor scripts ride on healthy pages too, and prove nothing.

use http::{HeaderMap, StatusCode};

/// A challenge that answers 2xx is a stub. A longer page that has a mark is writing about it.
const MAX_STUB_BYTES: usize = 16 * 1024;

struct Wall {
    service: &'static str,
    /// A header, and the values that mean a challenge.
    header: Option<(&'static str, &'static [&'static str])>,
    /// A body has all the marks of one of these.
    marks: &'static [&'static [&'static str]],
}

const WALLS: &[Wall] = &[
    Wall {
        service: "cloudflare",
        header: Some(("cf-mitigated", &["challenge"])),
        marks: &[
            &["window._cf_chl_opt"],
            &["cf-browser-verification"],
            &["<title>Just a moment...</title>", "challenge"],
        ],
    },
    Wall {
        service: "datadome",
        header: None,
        marks: &[&["captcha-delivery.com", "var dd"], &["captcha-delivery.com/captcha/"]],
    },
    Wall {
        service: "perimeterx",
        header: None,
        marks: &[&["id=\"px-captcha\""], &["id='px-captcha'"], &["captcha.px-cdn.net"]],
    },
    Wall {
        service: "incapsula",
        header: None,
        marks: &[
            &["Incapsula incident ID"],
            &["_Incapsula_Resource?CWUDNSAI"],
            &["_Incapsula_Resource?SWUDNSAI"],
        ],
    },
    Wall {
        service: "akamai",
        header: None,
        marks: &[
            &["sec-if-cpt-container"],
            &["/_sec/cp_challenge/"],
            &["/_sec/verify?"],
            &["Access Denied", "edgesuite"],
        ],
    },
    Wall {
        service: "aws_waf",
        header: Some(("x-amzn-waf-action", &["challenge", "captcha"])),
        marks: &[&["window.gokuProps"]],
    },
    Wall {
        service: "anubis",
        header: None,
        marks: &[&["id=\"anubis_challenge\""], &["/.within.website/x/cmd/anubis/"]],
    },
    Wall { service: "go_away", header: None, marks: &[&["/.well-known/.git.gammaspectra.live/"]] },
    Wall { service: "amazon", header: None, marks: &[&["/errors/validateCaptcha"]] },
    Wall {
        service: "ddos_guard",
        header: None,
        marks: &[&["/.well-known/ddos-guard/js-challenge"], &["<title>DDoS-Guard</title>"]],
    },
    Wall { service: "fastly", header: None, marks: &[&["/_fs-ch-", "<title>Client Challenge"]] },
    Wall {
        service: "siteground",
        header: Some(("sg-captcha", &["challenge"])),
        marks: &[&["/.well-known/sgcaptcha/"]],
    },
    Wall { service: "sucuri", header: None, marks: &[&["sucuri_cloudproxy_js"]] },
    Wall {
        service: "vercel",
        header: Some(("x-vercel-mitigated", &["challenge"])),
        marks: &[&["<title>Vercel Security Checkpoint"]],
    },
];

/// How a wall of no known make addresses its visitor, in lower case.
const DEMANDS: [&str; 13] = [
    "are you a robot",
    "are you a human",
    "are you human",
    "not a robot",
    "not a bot",
    "you are human",
    "you are a human",
    "robot check",
    "bot check",
    "human verification",
    "checking your browser",
    "verifying your browser",
    "unusual traffic",
];
const WIDGETS: [&str; 6] =
    ["g-recaptcha", "h-captcha", "cf-turnstile", "altcha-widget", "frc-captcha", "smart-captcha"];
/// A page that describes itself, or has a form for something else, is there to be read.
const OF_A_PAGE: [&str; 6] =
    ["og:title", "ld+json", "name=\"description\"", "<article", "type=\"email\"", "<textarea"];

/// Whose challenge this saved page is, if it is one.
#[doc(hidden)]
pub fn challenge_in(page: &[u8]) -> Option<&'static str> {
    detect(StatusCode::OK, &HeaderMap::new(), page)
}

/// It makes a demand, in its title or beside a captcha.
fn is_other_wall(body: &str) -> bool {
    let body = body.to_ascii_lowercase();
    let has = |text: &str, parts: &[&str]| parts.iter().any(|part| text.contains(part));
    let title =
        body.split("<title").nth(1).and_then(|rest| rest.split_once('>')?.1.split('<').next());
    let title = title.unwrap_or_default();
    let is_demanding = match has(&body, &WIDGETS) {
        true => {
            has(&body, &DEMANDS)
                || has(title, &["captcha", "verif", "security check", "just a moment"])
        }
        false => has(title, &DEMANDS) && has(&body, &["<script", "<form", "<noscript"]),
    };
    is_demanding && !has(&body, &OF_A_PAGE)
}

/// The service whose challenge this is.
pub(crate) fn detect(
    status: StatusCode,
    headers: &HeaderMap,
    start: &[u8],
) -> Option<&'static str> {
    let body = String::from_utf8_lossy(if status.is_success() && start.len() > MAX_STUB_BYTES {
        &[]
    } else {
        start
    });
    let has_header = |(name, values): (&str, &[&str])| {
        headers.get(name).is_some_and(|own| {
            values.iter().any(|value| own.as_bytes().eq_ignore_ascii_case(value.as_bytes()))
        })
    };
    let has_marks = |marks: &&[&str]| marks.iter().all(|mark| body.contains(mark));
    WALLS
        .iter()
        .find(|wall| wall.header.is_some_and(has_header) || wall.marks.iter().any(has_marks))
        .map(|wall| wall.service)
        .or_else(|| (start.len() <= MAX_STUB_BYTES && is_other_wall(&body)).then_some("unknown"))
}
