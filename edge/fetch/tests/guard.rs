//! The URL guard, as a pure function. Nothing here opens a connection.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::net::SocketAddr;

use sitely_fetch::{AllowedHosts, FailureKind, TransportError, public_addresses};

fn judge(allowed: &str, url: &str) -> Result<bool, FailureKind> {
    allowed
        .parse::<AllowedHosts>()
        .unwrap()
        .judge(&url.parse().unwrap())
        .map_err(|failure| failure.kind)
}

#[test]
fn private_targets_are_refused_in_any_spelling() {
    let hosts = "127.0.0.1 127.1 2130706433 0x7f.1 0177.0.0.1 ①②⑦.0.0.1 127.0.0.1. 127.0.0.1.. 0.0.0.0 10.1.2.3 172.31.255.255 192.168.0.1 \
        169.254.169.254 100.100.100.200 168.63.129.16 198.18.0.1 224.0.0.1 255.255.255.255 \
        [::] [::1] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::a9fe:a9fe] [64:ff9b:1::1] [2002:7f00:1::] [2001::1] [fd00:ec2::254] [fe80::1] [ff02::1] \
        localhost LOCALHOST. app.localhost intranet printer.local metadata.google.internal app.spin.internal self.alt router.home.arpa";
    for host in hosts.split_whitespace() {
        assert_eq!(judge("", &format!("http://{host}/")), Err(FailureKind::UrlRefused), "{host}");
    }
    for url in [
        "ftp://example.com/",
        "file:///etc/hosts",
        "data:text/html,x",
        "https://user@example.com/",
        "https://:pass@example.com/",
    ] {
        assert_eq!(judge("", url), Err(FailureKind::UrlRefused), "{url}");
    }
}

#[test]
fn public_neighbours_of_private_ranges_pass() {
    let hosts = "192.0.78.212 172.32.0.1 100.128.0.1 11.0.0.1 169.255.0.1 [2606:4700::1111] [64:ff9b::808:808] [::ffff:8.8.8.8] \
        example.com example.com. localhost.example.com 10.example.com internal.io example.com:8443";
    for host in hosts.split_whitespace() {
        assert_eq!(judge("", &format!("https://{host}/")), Ok(true), "{host}");
    }
}

#[test]
fn an_allowed_host_is_exempt_on_its_own_port_only() {
    let allowed = "LocalHost:3000, [::1]:80";
    assert_eq!(
        ["http://localhost:3000/", "http://[::1]/"].map(|url| judge(allowed, url)),
        [Ok(false); 2]
    );
    for url in ["http://localhost:3001/", "http://127.0.0.1:3000/", "http://a:b@localhost:3000/"] {
        assert_eq!(judge(allowed, url), Err(FailureKind::UrlRefused), "{url}");
    }
    assert!("localhost".parse::<AllowedHosts>().is_err());
}

#[test]
fn one_private_address_among_those_resolved_refuses_the_name() {
    let resolved = |addresses: &[&str]| {
        public_addresses(addresses.iter().map(|address| address.parse::<SocketAddr>().unwrap()))
    };
    assert_eq!(resolved(&["192.0.78.212:443", "[2606:4700::1111]:443"]).unwrap().len(), 2);
    assert_eq!(
        resolved(&["192.0.78.212:443", "[::ffff:127.0.0.1]:443"]),
        Err(TransportError::PrivateAddress)
    );
}
