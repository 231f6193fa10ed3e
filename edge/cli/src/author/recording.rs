//! A page's response and its follow-ups', held whole so that they can be read any number of times.

use std::collections::BTreeMap;

use anyhow::{Error, Result};
use jiff::Timestamp;
use sitely_service::{Host, RequestCapture, Service};
use sitely_site::{
    CHECKED_BYTES, FollowUp, PageData, ReadError, ReadOptions, Request, Response, Target,
};
use url::Url;

use crate::base::{block_on, now};
use crate::host::local;

#[derive(Clone)]
pub(crate) struct Exchange {
    pub(crate) response: Response,
    pub(crate) body: Vec<u8>,
    pub(crate) fetched_at: Timestamp,
}

#[derive(Clone)]
pub(crate) struct Recording {
    pub(crate) page: Exchange,
    /// By their requests' ids.
    pub(crate) follow_ups: BTreeMap<Url, Exchange>,
}

/// Why a recording gives no data.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub(crate) enum Refusal {
    /// By its status, or by a `check_response`.
    #[error("{0}")]
    Response(String),
    #[error(transparent)]
    Read(#[from] ReadError),
}

impl Exchange {
    /// A file that someone saved by hand.
    pub(crate) fn saved(url: &Url, body: Vec<u8>) -> Self {
        Self { response: Response::ok(url.clone()), body, fetched_at: now() }
    }

    /// What the service does before it reads a response.
    fn check(&self, target: &Target<'_>) -> Result<(), String> {
        let start = &self.body[..self.body.len().min(CHECKED_BYTES)];
        target
            .site
            .check_response(&self.response, start)
            .map_err(|rejection| format!("check_response: {}", rejection.reason))?;
        let status = self.response.status;
        if status.is_success() { Ok(()) } else { Err(format!("the site answered {status}")) }
    }
}

impl Recording {
    pub(crate) fn of(page: Exchange) -> Self {
        Self { page, follow_ups: BTreeMap::new() }
    }

    pub(crate) fn read(
        &self,
        target: &Target<'_>,
        options: ReadOptions,
    ) -> Result<PageData, Refusal> {
        self.read_in_chunks(target, options, usize::MAX)
    }

    pub(crate) fn read_in_chunks(
        &self,
        target: &Target<'_>,
        options: ReadOptions,
        size: usize,
    ) -> Result<PageData, Refusal> {
        let saved = |follow_up: &FollowUp<'_>| {
            self.follow_ups
                .get(&follow_up.request.id())
                .cloned()
                .ok_or("it is not saved; take the snapshot again".to_owned())
        };
        read(&self.page, target, options, size, saved)
    }

    /// Reads on past whatever fails, and keeps the values on the way.
    pub(crate) fn inspect(&self, target: &Target<'_>) -> Result<PageData, Refusal> {
        self.read(target, inspecting())
    }
}

fn inspecting() -> ReadOptions {
    let mut options = ReadOptions::default();
    (options.trace, options.lenient) = (true, true);
    options
}

fn read(
    page: &Exchange,
    target: &Target<'_>,
    mut options: ReadOptions,
    chunk_size: usize,
    mut fetch: impl FnMut(&FollowUp<'_>) -> Result<Exchange, String>,
) -> Result<PageData, Refusal> {
    options.fetched_at = Some(page.fetched_at);
    if !options.lenient {
        page.check(target).map_err(Refusal::Response)?;
    }
    let follow = |follow_up: &FollowUp<'_>| {
        let exchange = fetch(follow_up)?;
        exchange.check(target)?;
        let mut reader = follow_up.read(&exchange.response, options);
        reader
            .write(&exchange.body)
            .and_then(|()| reader.finish())
            .map_err(|error| error.to_string())
    };
    Ok(target.read(&page.response, options).run_with(page.body.chunks(chunk_size), follow)?)
}

/// Fetches recordings at their site's pace.
pub(crate) struct Recorder {
    service: Service,
    host: Host,
    obeys_robots: bool,
}

impl Recorder {
    pub(crate) fn new(first: &Url, obeys_robots: bool) -> Result<Self> {
        let (service, host) = local::service(first)?;
        Ok(Self { service, host, obeys_robots })
    }

    /// A follow-up that cannot be fetched is left out, so its field is absent.
    pub(crate) fn record(&self, target: &Target<'_>) -> Result<Recording> {
        let fetch = async |request: Request| {
            let capture = RequestCapture { target, request, obeys_robots: self.obeys_robots };
            let (response, body) = self.service.capture_request(&self.host, capture).await?;
            anyhow::Ok(Exchange { response, body, fetched_at: now() })
        };
        block_on(async {
            let page = fetch(target.request().map_err(Error::msg)?).await?;
            let (mut recording, mut asked) = (Recording::of(page), Vec::new());
            // One response can name the next, so this goes on until a reading asks for nothing new.
            loop {
                let mut wanted = None;
                _ = read(&recording.page, target, inspecting(), usize::MAX, |follow_up| {
                    let id = follow_up.request.id();
                    if !asked.contains(&id) {
                        wanted.get_or_insert_with(|| follow_up.request.clone());
                    }
                    recording.follow_ups.get(&id).cloned().ok_or(String::new())
                });
                let Some(request) = wanted else { return Ok(recording) };
                let id = request.id();
                match fetch(request).await {
                    Ok(exchange) => drop(recording.follow_ups.insert(id.clone(), exchange)),
                    Err(failure) => eprintln!("warning: the follow-up {id} failed: {failure}"),
                }
                asked.push(id);
            }
        })
    }
}
