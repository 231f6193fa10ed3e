//! Why a tool gave nothing, in words for the model that called it.

use crate::base::ApiError;

pub(super) struct Refusal(pub(super) String);

impl From<ApiError> for Refusal {
    fn from(error: ApiError) -> Self {
        Self(format!("{}: {}", error.body.kind, error.body.message))
    }
}
