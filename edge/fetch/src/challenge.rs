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

const WALLS: [Wall; 6] = [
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
];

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
}
