//! One hop on the wire: to the site, or to a gateway for it.

use std::rc::Rc;

use http::{HeaderMap, HeaderValue, Method, header};
use url::Url;

use crate::capacity::FetchCapacity;
use crate::gateway::Kind;
use crate::redact::Redactor;
use crate::unpack::Packing;
use crate::{
    Body, Failure, FailureKind, FetchPurpose, Fetched, Fetcher, Outbound, Submission, Terms,
    TransportError,
};

/// A request that has passed the guard, robots.txt and the gate.
pub(crate) struct Hop<'h> {
    pub(crate) url: &'h Url,
    pub(crate) headers: HeaderMap,
    pub(crate) public_only: bool,
    /// Unless the hop has left its origin.
    pub(crate) submission: Option<&'h Submission>,
    pub(crate) terms: Terms<'h>,
}

impl Fetcher<'_> {
    pub(crate) async fn send(
        &self,
        hop: Hop<'_>,
        capacity: Rc<FetchCapacity>,
    ) -> Result<Fetched, Failure> {
        let (url, terms) = (hop.url, hop.terms);
        let redactor = terms.submission.and_then(|submission| Redactor::new(&submission.secrets));
        let failed = |error: TransportError| {
            let cause = redactor
                .as_ref()
                .map_or(error.to_string(), |redactor| redactor.text(&error.to_string()));
            match (terms.gateway, error) {
                (Some(gateway), _) => gateway.failure("could not be reached"),
                (_, TransportError::PrivateAddress) => Failure::new(
                    FailureKind::UrlRefused,
                    format_args!("{} is not fetched: {cause}", url.authority()),
                ),
                _ => Failure::new(
                    FailureKind::ConnectionFailed,
                    format_args!("{} could not be reached: {cause}", url.authority()),
                ),
            }
        };
        let sent =
            match self.outbound(hop).map_err(|error| failed(TransportError::connection(&error)))? {
                (Method::GET, outbound, _) => self.transport.send(outbound).await,
                (method, outbound, body) => self.transport.submit(method, outbound, body).await,
            };
        let mut response = sent.map_err(failed)?;
        redactor.iter().for_each(|redactor| redactor.head(&mut response));
        let (head, chunks) = response.into_parts();
        // robots.txt has a limit of its own, at which it is cut and read.
        let max_bytes = if terms.purpose() == FetchPurpose::Robots {
            usize::MAX
        } else {
            self.settings.max_bytes
        };
        let mut fetched = Fetched {
            url: url.clone(),
            redirects: Vec::new(),
            status: head.status,
            headers: head.headers,
            body: Body::new(chunks, max_bytes, capacity),
            robots_signal: Default::default(),
            received_at: self.platform.runtime.now(),
        };
        let encoding =
            fetched.header(header::CONTENT_ENCODING).filter(|_| !fetched.status.is_redirection());
        if let Some(packing) = Packing::of(encoding.unwrap_or_default())? {
            let packed = fetched.body.first(self.settings.max_bytes + 1).await?;
            fetched.body.replace(|_| packing.unpacked(packed));
        }
        if let Some(renderer) = terms.gateway.filter(|gateway| gateway.takes_only_a_url()) {
            renderer.unwrap(&mut fetched).await?;
        }
        if let Some(redactor) = redactor {
            fetched.body.replace(|chunks| redactor.body(chunks));
        }
        Ok(fetched)
    }

    fn outbound(
        &self,
        hop: Hop<'_>,
    ) -> Result<(Method, Outbound, Option<String>), url::ParseError> {
        let Hop { mut headers, public_only, submission, terms, .. } = hop;
        let mut url = hop.url.clone();
        submission.inspect(|submission| submission.add_to(&mut url, &mut headers));
        headers.insert(header::USER_AGENT, self.user_agent.clone());
        headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("gzip, br"));
        let via = match terms.gateway.map(|gateway| (gateway, &gateway.kind)) {
            Some((gateway, Kind::Renderer(endpoint))) => {
                let (outbound, body) = gateway.rendering(endpoint, &url, &self.user_agent);
                return Ok((Method::POST, outbound, Some(body)));
            }
            Some((gateway, Kind::Proxy(via))) => {
                headers.extend(gateway.headers.clone());
                Some(via)
            }
            // A receiver that the operator has let through the guard is on this network.
            None if terms.purpose() == FetchPurpose::Webhook && !public_only => None,
            None => self.settings.via.as_ref(),
        };
        let outbound = match via {
            None => Outbound { url, headers, public_only },
            Some(via) => Outbound { url: via.route(&url)?, headers, public_only: false },
        };
        Ok(submission.map_or((Method::GET, outbound.clone(), None), |own| {
            (own.method.clone(), outbound, own.body.clone())
        }))
    }
}
