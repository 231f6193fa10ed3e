//! Watches.

use sitely_api::{
    ChangeFormat, ChangeList, ChangeOptions, CheckedWatch, NewWatch, Paging, Watch, WatchList,
};

use crate::base::ApiError;
use crate::http::request::Request;
use crate::http::response::{Answer, json, typed};
use crate::operations::auth::signed_url;
use crate::watches;

const ATOM: &str = "application/atom+xml";
/// A feed reader keeps its address, so that lasts a hundred years from the watch's making.
const FEED_SECONDS: i64 = 100 * 365 * 24 * 3600;

pub(in crate::http) async fn create_watch(
    request: &Request<'_>,
    new: NewWatch,
) -> Result<Watch, ApiError> {
    with_feed(request, watches::create(request.cx, new).await?)
}

pub(in crate::http) async fn list_watches(
    request: &Request<'_>,
    paging: Paging,
) -> Result<WatchList, ApiError> {
    let WatchList { watches, cursor } = watches::list(request.cx, paging).await?;
    Ok(WatchList {
        watches: watches
            .into_iter()
            .map(|own| with_feed(request, own))
            .collect::<Result<_, _>>()?,
        cursor,
    })
}

pub(in crate::http) async fn watch(request: &Request<'_>) -> Result<Watch, ApiError> {
    with_feed(request, watches::show(request.cx, &request.param("id")).await?)
}

pub(in crate::http) async fn delete_watch(request: &Request<'_>) -> Result<(), ApiError> {
    watches::delete(request.cx, &request.param("id")).await
}

pub(in crate::http) async fn check_watch(request: &Request<'_>) -> Result<CheckedWatch, ApiError> {
    let CheckedWatch { watch, change } =
        watches::check_now(request.cx, &request.param("id")).await?;
    Ok(CheckedWatch { watch: with_feed(request, watch)?, change })
}

pub(in crate::http) async fn watch_changes(
    request: &Request<'_>,
    options: ChangeOptions,
) -> Answer {
    let (watch, changes) = watches::changes(request.cx, &request.param("id")).await?;
    let accepts_atom = request.header("accept").is_some_and(|list| list.contains(ATOM));
    Ok(
        match options.format.unwrap_or(if accepts_atom {
            ChangeFormat::Atom
        } else {
            ChangeFormat::Json
        }) {
            ChangeFormat::Atom => typed(ATOM, watches::atom(&watch, &changes)),
            ChangeFormat::Json => json(200, &ChangeList { changes }),
        },
    )
}

fn with_feed(request: &Request<'_>, watch: Watch) -> Result<Watch, ApiError> {
    let (path, expires) = (
        format!("/v1/watches/{}/changes", watch.id),
        watch.created_at.0.as_second() + FEED_SECONDS,
    );
    let signed = signed_url::sign_until(
        request.cx,
        &request.caller()?.key_hash,
        (&path, "format=atom"),
        expires,
    );
    Ok(Watch { feed_url: signed.url, ..watch })
}
