//! Walks from page to page, and merges what they give. A request without `paginate` is a walk of one.

use std::time::Duration;

use serde_json::value::RawValue;
use sitely_api::StoppedBy;
use sitely_fetch::{Failure, FailureKind};
use sitely_kv_adapters::elapsed;
use sitely_site::{Target, TargetError, parse_url, quoted};

use super::cursor::{self, Position, Trail};
use super::page::{Extraction, ServedPage, Unserved};
use super::row::CachedPage;
use crate::context::Context;

/// With less time left than this, no further page is begun.
const MIN_TIME_FOR_A_PAGE: Duration = Duration::from_millis(1500);

pub(super) struct Walk {
    /// The first page, with the others merged in.
    pub(super) merged: ServedPage,
    pub(super) pages: usize,
    pub(super) stopped_by: StoppedBy,
    pub(super) cursor: Option<String>,
    pub(super) failure: Option<Failure>,
}

pub(super) async fn walk(
    extraction: &Extraction<'_>,
    first: &Target<'_>,
    max_pages: usize,
) -> Result<Walk, Unserved> {
    let cx = extraction.cx;
    let (target, previous, mut trail) = match &extraction.options.cursor {
        None => (first.clone(), None, Trail::default()),
        Some(cursor) => {
            let Position { url, previous, trail } = cursor::verify(cx, first, cursor)?;
            (page_of_walk(first, &url)?, previous, trail)
        }
    };
    let served = extraction.serve(&target).await;
    let end = counted_end(first, &trail, &served).filter(|_| previous.is_some());
    let mut merged = match (served, previous.filter(|_| end.is_some())) {
        (Err(_), Some(previous)) => extraction.serve(&page_of_walk(first, &previous)?).await?,
        (served, _) => served?,
    };
    merged
        .page
        .resources
        .retain(|(name, _)| extraction.wanted.iter().any(|resource| resource.name == *name));
    if let Some(stopped_by) = end {
        empty_lists(&mut merged.page);
        return Ok(Walk { merged, pages: 1, stopped_by, cursor: None, failure: None });
    }
    leave_marks(&mut trail, &target, &merged.page);

    let (mut pages, mut last_url) = (1, target.url);
    let (stopped_by, resume_at, failure) = loop {
        let target = match merged.page.next.as_deref().map(|next| page_of_walk(first, next)) {
            None => break (StoppedBy::LastPage, None, None),
            Some(Err(failure)) => break (StoppedBy::Error, None, Some(failure)),
            Some(Ok(target)) if trail.contains(target.url.as_str()) => {
                break (StoppedBy::Loop, None, None);
            }
            Some(Ok(target)) if pages >= max_pages => {
                break (StoppedBy::MaxPages, Some(target.url), None);
            }
            Some(Ok(target)) if is_out_of_time(cx) => {
                break (StoppedBy::Time, Some(target.url), None);
            }
            Some(Ok(target)) => match extraction.allowance.take_page() {
                Ok(()) => target,
                Err(stopped_by) => break (stopped_by, Some(target.url), None),
            },
        };
        let served = extraction.serve(&target).await;
        if let Some(stopped_by) = counted_end(first, &trail, &served) {
            break (stopped_by, None, None);
        }
        let served = match served {
            Ok(served) => served,
            Err(Unserved { failure, .. }) => {
                break (StoppedBy::Error, Some(target.url), Some(failure));
            }
        };
        if served.page.redirected_to.as_ref().is_some_and(|url| trail.contains(url)) {
            break (StoppedBy::Loop, None, None);
        }
        if size(&merged.page) + size(&served.page) > cx.settings.max_result_bytes {
            break (StoppedBy::Size, Some(target.url), None);
        }
        extraction.allowance.take_bytes(size(&served.page));
        leave_marks(&mut trail, &target, &served.page);
        merge(&mut merged, served);
        (pages, last_url) = (pages + 1, target.url);
    };
    let previous = first.page.is_counted().then(|| last_url.into());
    let cursor = resume_at
        .map(|url| cursor::sign(cx, first, &Position { url: url.into(), previous, trail }));
    Ok(Walk { merged, pages, stopped_by, cursor, failure })
}

/// A job's walks share their invocation with others.
fn is_out_of_time(cx: &Context<'_>) -> bool {
    elapsed(cx.now(), cx.deadline) < MIN_TIME_FOR_A_PAGE
        || cx.base_terms.is_bulk && cx.platform.runtime.is_near_call_limit()
}

/// Counting finds the end by going past it. A site answers that with a 404, or with its last page or its first.
fn counted_end(
    first: &Target<'_>,
    trail: &Trail,
    served: &Result<ServedPage, Unserved>,
) -> Option<StoppedBy> {
    match served {
        _ if !first.page.is_counted() => None,
        Ok(served) => trail.contains(&served.page.digest).then_some(StoppedBy::Loop),
        Err(unserved) => {
            (unserved.failure.kind == FailureKind::NotFound).then_some(StoppedBy::LastPage)
        }
    }
}

fn empty_lists(page: &mut CachedPage) {
    for (_, list) in page.resources.iter_mut().filter(|(_, json)| json.get().starts_with('[')) {
        RawValue::from_string("[]".to_owned()).into_iter().for_each(|empty| *list = empty);
    }
    page.digest.push_str("-end");
}

/// A walk stays on one kind of page, so that all its pages have the same resources.
fn page_of_walk<'s>(first: &Target<'s>, url: &str) -> Result<Target<'s>, Failure> {
    let fail = |kind, why: &dyn std::fmt::Display| {
        Failure::new(kind, format_args!("the next page, {}, cannot be read: {why}", quoted(url)))
    };
    let parsed = parse_url(url).map_err(|error| fail(FailureKind::BadResponse, &error))?;
    match first.site.target(parsed, first.locale) {
        Ok(target) if target.page.key == first.page.key => Ok(target),
        Ok(target) => Err(fail(
            FailureKind::NoMatchingPage,
            &format_args!("it is a `{}` page", target.page.key),
        )),
        Err(error @ TargetError::OtherOrigin { .. }) => {
            Err(fail(FailureKind::OutsideOrigins, &error))
        }
        Err(error) => Err(fail(FailureKind::NoMatchingPage, &error)),
    }
}

fn leave_marks(trail: &mut Trail, target: &Target<'_>, page: &CachedPage) {
    [target.url.as_str()]
        .into_iter()
        .chain(page.redirected_to.as_deref())
        .chain(target.page.is_counted().then_some(page.digest.as_str()))
        .for_each(|url| trail.add(url));
}

fn size(page: &CachedPage) -> usize {
    page.resources.iter().map(|(_, json)| json.get().len()).sum()
}

/// Lists are joined, and everything else is kept from the first page. The whole is as old as its oldest part.
fn merge(merged: &mut ServedPage, ServedPage { page, extracted_at, cached, stale }: ServedPage) {
    fn items(list: &RawValue) -> Option<&str> {
        list.get().strip_prefix('[')?.strip_suffix(']')
    }
    for (name, list) in &mut merged.page.resources {
        let more =
            page.resources.iter().find(|(own, _)| own == name).and_then(|(_, more)| items(more));
        if let Some((some, more)) = items(list).zip(more) {
            let comma = if some.is_empty() || more.is_empty() { "" } else { "," };
            RawValue::from_string(format!("[{some}{comma}{more}]"))
                .into_iter()
                .for_each(|joined| *list = joined);
        }
    }
    merged.page.digest.push_str(&page.digest);
    merged.page.left_out.extend(page.left_out);
    merged.page.left_out.sort();
    merged.page.left_out.dedup();
    merged.page.next = page.next;
    merged.extracted_at = merged.extracted_at.min(extracted_at);
    merged.cached &= cached;
    merged.stale = merged.stale.take().or(stale);
}
