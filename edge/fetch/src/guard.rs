//! The URL guard: sitely is never a way into a private network.
//!
//! The URL parser has already brought every spelling of an address (`0x7f.1`, `2130706433`) to one form.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::str::FromStr;

use ipnet::{Ipv4Net, Ipv6Net};
use url::{Host, Url};

use crate::{Failure, FailureKind, TransportError};

const MAX_URL_BYTES: usize = 8 * 1024;

const fn v4(octets: [u8; 4], prefix: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::from_octets(octets), prefix)
}

const fn v6(first: u16, second: u16, prefix: u8) -> Ipv6Net {
    Ipv6Net::new_assert(Ipv6Addr::new(first, second, 0, 0, 0, 0, 0, 0), prefix)
}

/// IANA's special-purpose ranges, multicast, and the address at which Azure's hosts answer their guests.
const NOT_PUBLIC_V4: [Ipv4Net; 15] = [
    v4([0, 0, 0, 0], 8),
    v4([10, 0, 0, 0], 8),
    v4([100, 64, 0, 0], 10),
    v4([127, 0, 0, 0], 8),
    v4([168, 63, 129, 16], 32),
    v4([169, 254, 0, 0], 16),
    v4([172, 16, 0, 0], 12),
    v4([192, 0, 0, 0], 24),
    v4([192, 0, 2, 0], 24),
    v4([192, 88, 99, 0], 24),
    v4([192, 168, 0, 0], 16),
    v4([198, 18, 0, 0], 15),
    v4([198, 51, 100, 0], 24),
    v4([203, 0, 113, 0], 24),
    v4([224, 0, 0, 0], 3),
];

const GLOBAL_UNICAST: Ipv6Net = v6(0x2000, 0, 3);
const NAT64: Ipv6Net = v6(0x64, 0xff9b, 96);
/// Within global unicast: protocol assignments such as Teredo, documentation, and 6to4.
const NOT_PUBLIC_V6: [Ipv6Net; 4] =
    [v6(0x2001, 0, 23), v6(0x2001, 0xdb8, 32), v6(0x2002, 0, 16), v6(0x3fff, 0, 20)];

/// Names that never leave a machine, a network or a platform. Spin has `*.spin.internal` and `self.alt`.
const PRIVATE_SUFFIXES: [&str; 8] =
    ["localhost", "localdomain", "local", "internal", "lan", "alt", "arpa", "svc"];

/// The `host:port` pairs that the guard lets through, for reading one's own development server.
#[derive(Debug, Clone, Default)]
pub struct AllowedHosts(Vec<(Host, u16)>);

impl FromStr for AllowedHosts {
    type Err = &'static str;

    fn from_str(list: &str) -> Result<Self, Self::Err> {
        let pair = |entry: &str| {
            let (host, port) = entry.rsplit_once(':')?;
            Some((Host::parse(host).ok()?, port.parse().ok()?))
        };
        let pairs: Option<_> =
            list.split([',', ' ']).filter(|entry| !entry.is_empty()).map(pair).collect();
        pairs.map(Self).ok_or("host:port pairs, separated by commas")
    }
}

impl AllowedHosts {
    /// Judges a URL by what it says. Returns whether its resolved address must be public too.
    ///
    /// # Errors
    /// It must not be fetched.
    pub fn judge(&self, url: &Url) -> Result<bool, Failure> {
        let refuse = |why: &str| {
            let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
            let message = format_args!(
                "{}://{:.100}{port} is not fetched: {why}",
                url.scheme(),
                url.host_str().unwrap_or_default()
            );
            Err(Failure::new(FailureKind::UrlRefused, message))
        };
        let host = match url.host().filter(|_| matches!(url.scheme(), "http" | "https")) {
            None => return refuse("only http and https are"),
            Some(_) if !url.username().is_empty() || url.password().is_some() => {
                return refuse("the URL carries credentials");
            }
            Some(_) if url.as_str().len() > MAX_URL_BYTES => {
                return refuse(&format!(
                    "the URL is longer than the limit of {MAX_URL_BYTES} bytes"
                ));
            }
            Some(host) => host,
        };
        if self
            .0
            .iter()
            .any(|(own, port)| *own == host && Some(*port) == url.port_or_known_default())
        {
            return Ok(false);
        }
        let is_public = match host {
            Host::Ipv4(address) => is_public(address.into()),
            Host::Ipv6(address) => is_public(address.into()),
            // A name of one label is completed by the local network's search list.
            Host::Domain(name) => {
                name.trim_end_matches('.').rsplit_once('.').is_some_and(|(_, last)| {
                    !PRIVATE_SUFFIXES.contains(&last)
                        && last.contains(|c: char| !c.is_ascii_digit())
                        && !last.starts_with("0x")
                })
            }
        };
        if is_public {
            Ok(true)
        } else {
            refuse("it is a private or local address (FETCH_ALLOW_HOSTS makes exceptions)")
        }
    }
}

/// The addresses that a name resolved to, for a host that then connects to exactly those.
///
/// # Errors
/// Any of them is not public.
pub fn public_addresses(
    resolved: impl IntoIterator<Item = SocketAddr>,
) -> Result<Vec<SocketAddr>, TransportError> {
    resolved
        .into_iter()
        .map(|address| {
            is_public(address.ip()).then_some(address).ok_or(TransportError::PrivateAddress)
        })
        .collect()
}

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => !NOT_PUBLIC_V4.iter().any(|range| range.contains(&address)),
        // An IPv6-only network reaches IPv4 through this prefix.
        IpAddr::V6(address) if NAT64.contains(&address) => {
            is_public(Ipv4Addr::from_bits(address.to_bits() as u32).into())
        }
        IpAddr::V6(address) => {
            GLOBAL_UNICAST.contains(&address)
                && !NOT_PUBLIC_V6.iter().any(|range| range.contains(&address))
        }
    }
}
