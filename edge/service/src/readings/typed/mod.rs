//! Typed extraction: the resources that a site package reads from a page.

mod allowance;
mod cursor;
pub(crate) mod drift;
mod envelope;
mod live;
mod page;
mod request;
mod resolve;
mod row;
mod sending;
mod walk;

pub(crate) use self::allowance::Allowance;
use self::page::Extraction;
pub(crate) use self::request::ExtractRequest;
use self::resolve::{resolve, wanted_resources};
pub(crate) use self::row::{entry as cache_entry, is_private};
pub(crate) use self::sending::Sending;
use super::{Extracted, through};
use crate::base::ApiError;
use crate::context::Context;

pub(crate) async fn extract<'c>(
    cx: &'c Context<'_>,
    request: &ExtractRequest,
    allowance: &Allowance,
) -> Result<Extracted<'c>, ApiError> {
    let target = match resolve(cx, request).await? {
        Ok(target) => target,
        Err(failure) => return Ok(Extracted::unmatched(failure, cx.now())),
    };
    let (options, limit) = (&request.options, cx.settings.max_walk_pages);
    let max_pages = if options.paginate { options.max_pages.unwrap_or(limit) } else { 1 };
    if max_pages > limit {
        let message = format_args!("`maxPages` is over the limit of {limit} (WALK_MAX_PAGES)");
        return Err(ApiError::invalid_option(message));
    }
    let wanted = wanted_resources(&target, request)?;
    if let Err(failure) = cx.check_grants(target.site, target.page) {
        return Ok(Extracted::failed(&target, failure.into(), cx.now()));
    }
    let is_bulk = request.is_in_batch || options.paginate || cx.base_terms.is_bulk;
    let extraction = Extraction { cx, options, wanted, is_bulk, allowance };
    let mut extracted = match walk::walk(&extraction, &target, max_pages).await {
        Ok(walk) => Extracted::holding(&target, walk, options),
        Err(unserved) => Extracted::failed(&target, unserved, cx.now()),
    };
    let standing = cx.standing(target.site);
    if !standing.suspicions.is_empty() {
        extracted.warn_of(standing.suspicions_of(drift::origin_of(&target).as_deref()));
    }
    Ok(extracted)
}

/// Reads the request's row in the hot cache. Whatever is wrong with the request, [`extract`] will say.
pub(crate) async fn read_ahead(cx: &Context<'_>, request: &ExtractRequest) {
    if request.options.cursor.is_none()
        && let Ok(Ok(target)) = resolve(cx, request).await
    {
        through::read_ahead(cx, row::entry(cx, &target).key).await;
    }
}
