//! What a request brings: its path's params, its query and its body.

use std::borrow::Cow;

use futures_util::StreamExt;
use http::StatusCode;
use percent_encoding::percent_decode_str;
use serde::de::DeserializeOwned;
use sitely_fetch::ByteStream;
use sitely_kv_adapters::elapsed;
use sitely_site::quoted;

use crate::answer::ApiError;
use crate::call::Call;

pub(crate) struct Input<'i> {
    pub(super) params: matchit::Params<'i, 'i>,
    /// As it was sent, with any trailing slash.
    pub(crate) path: &'i str,
    pub(crate) query: &'i str,
    pub(super) body: ByteStream,
}

impl Input<'_> {
    pub(crate) fn param(&self, name: &str) -> Cow<'_, str> {
        percent_decode_str(self.params.get(name).unwrap_or_default()).decode_utf8_lossy()
    }

    /// The values of these query parameters. Any other is an error.
    pub(crate) fn options<const N: usize>(
        &self,
        names: [&str; N],
    ) -> Result<[Option<String>; N], ApiError> {
        let mut values = [const { None }; N];
        for (name, value) in url::form_urlencoded::parse(self.query.as_bytes()) {
            let Some(index) = names.iter().position(|known| *known == name) else {
                let advice = if names.contains(&"url") {
                    "; if it is part of `url`, percent-encode `url`"
                } else {
                    ""
                };
                return Err(ApiError::bad_request(
                    "invalid_option",
                    format_args!("there is no option {}{advice}", quoted(&name)),
                ));
            };
            values[index] = Some(value.into_owned());
        }
        Ok(values)
    }

    pub(crate) async fn json<T: DeserializeOwned>(
        &mut self,
        call: &Call<'_>,
    ) -> Result<T, ApiError> {
        parse(&self.bytes(call).await?)
    }

    pub(crate) async fn json_if_any<T: DeserializeOwned + Default>(
        &mut self,
        call: &Call<'_>,
    ) -> Result<T, ApiError> {
        let bytes = self.bytes(call).await?;
        if bytes.trim_ascii().is_empty() { Ok(T::default()) } else { parse(&bytes) }
    }

    pub(crate) async fn bytes(&mut self, call: &Call<'_>) -> Result<Vec<u8>, ApiError> {
        self.bytes_within(call, call.settings.max_body_bytes, "REQUEST_MAX_BODY_BYTES").await
    }

    pub(crate) async fn bytes_within(
        &mut self,
        call: &Call<'_>,
        limit: usize,
        setting: &str,
    ) -> Result<Vec<u8>, ApiError> {
        let (runtime, mut bytes) = (&call.platform.runtime, Vec::new());
        let too_slow = || {
            ApiError::bad_request(
                "invalid_body",
                "the body did not arrive in time (REQUEST_TIMEOUT_MS)",
            )
        };
        while let Some(chunk) = runtime
            .within(elapsed(call.now(), call.deadline), self.body.next())
            .await
            .ok_or_else(too_slow)?
        {
            bytes.extend_from_slice(&chunk.map_err(|error| {
                ApiError::bad_request("invalid_body", format_args!("the body broke off: {error}"))
            })?);
            if bytes.len() > limit {
                let message =
                    format_args!("the body is larger than the limit of {limit} bytes ({setting})");
                return Err(ApiError::new(
                    StatusCode::PAYLOAD_TOO_LARGE,
                    "body_too_large",
                    message,
                ));
            }
        }
        Ok(bytes)
    }
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, ApiError> {
    serde_json::from_slice(body).map_err(invalid_body)
}

pub(super) fn invalid_body(error: serde_json::Error) -> ApiError {
    ApiError::bad_request(
        "invalid_body",
        format_args!("the body is not the JSON expected: {:.300}", error.to_string()),
    )
}
