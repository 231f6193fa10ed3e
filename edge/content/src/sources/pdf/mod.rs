//! A PDF's text layer, where the `pdf` feature is on.

#[cfg(feature = "pdf")]
mod document;
#[cfg(feature = "pdf")]
mod font;
#[cfg(feature = "pdf")]
mod lines;

#[cfg(feature = "pdf")]
pub(crate) use self::document::read;

pub(crate) const SIGNATURE: &[u8] = b"%PDF-";

#[cfg(not(feature = "pdf"))]
pub(crate) fn read(
    _: &[u8],
    _: &url::Url,
    _: &crate::Request<'_>,
) -> Result<crate::Reading, crate::ContentError> {
    let message =
        "the response is a PDF, which the Worker does not read; the native server and Spin do";
    Err(crate::ContentError::Unsupported(message.to_owned()))
}
