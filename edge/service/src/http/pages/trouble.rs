//! Why something failed, in a visitor's words, and what they can do about it.

use maud::{Markup, html};
use sitely_api::ErrorBody;
use sitely_fetch::product_token;

use super::frame::code;
use super::words::{duration, prose, sentence};
use crate::context::Context;

pub(super) fn alert(cx: &Context<'_>, error: &ErrorBody) -> Markup {
    html! { div.alert role="alert" { (explained(cx, &error.kind, &error.message)) (wait(error)) } }
}

pub(super) fn explained(cx: &Context<'_>, kind: &str, message: &str) -> Markup {
    let (cause, step) = cause_and_step(kind);
    html! {
        p { @if !cause.is_empty() { strong { (cause) } " " } (prose(&sentence(message))) }
        @if !step.is_empty() { p.step { (step) } }
        @if kind == "forbidden_by_robots" {
            (code(format_args!("User-agent: {}\nAllow: /", product_token(cx.user_agent().to_str().unwrap_or_default()))))
        }
    }
}

fn wait(error: &ErrorBody) -> Markup {
    html! { @if let Some(seconds) = error.retry_after { p { "You can try again in " (duration(seconds)) "." } } }
}

fn cause_and_step(kind: &str) -> (&'static str, &'static str) {
    match kind {
        "invalid_url" => ("", "Copy the address from your browser's address bar."),
        "url_refused" => (
            "This address is not a public one.",
            "Apps cannot reach it either. Publish the page, or put a tunnel in front of it, and paste its public address.",
        ),
        "connection_failed" | "robots_unreachable" | "circuit_open" => {
            ("", "Check the spelling, and that the page opens in your browser. Then read it again.")
        }
        "timeout" | "truncated_body" => (
            "The site did not answer in full.",
            "Apps wait only a few seconds. Check that the page loads quickly, and read it again.",
        ),
        "transient" | "permanent" | "bad_response" | "empty_body" => (
            "The site answered with an error.",
            "If the site is yours, its log will say why. Otherwise try again later.",
        ),
        "too_many_redirects" => (
            "The link never arrives at a page.",
            "Look for a loop, or for a redirect that needs a cookie. Apps keep none.",
        ),
        "response_too_large" | "limit_exceeded" => {
            ("The page is too large.", "Move its inline scripts and styles into files.")
        }
        "not_found" => (
            "There is no page at this address.",
            "Check the address. If the page has moved, redirect the old address to it.",
        ),
        "forbidden_by_robots" => (
            "The site asks robots not to read this page.",
            "If the site is yours, add this to its robots.txt, wait a minute, and read again:",
        ),
        "blocked" => (
            "The site refused.",
            "If the site is yours, let this reader and the apps' own through its firewall and its OpenSite descriptor, and read again.",
        ),
        "captcha" => (
            "The site asks for proof of a human.",
            "Apps cannot give that either. If the site is yours, exempt public pages from the challenge, and read again.",
        ),
        "consent" | "login" => (
            "The page is behind a wall.",
            "Apps see only the wall. Serve the page's tags to visitors without a cookie, and read again.",
        ),
        "no_matching_site" | "no_matching_page" => {
            ("", "Typed data needs a site package. Content and records work for any page.")
        }
        "private_networks_open" => ("", "Tell the operator of this deployment."),
        _ => ("", ""),
    }
}
