//! Sends again the drift webhooks that failed.

use super::slice::{Limits, Step, Task};
use crate::base::{ApiError, Settings};
use crate::context::Context;
use crate::readings::typed::drift::webhook;

pub(super) struct DriftWebhooks;

impl Task for DriftWebhooks {
    /// One, since a receiver that is down takes seconds to fail.
    fn limits(settings: &Settings) -> Limits {
        Limits { steps: 1, fetches: 1, time: settings.request_timeout }
    }

    async fn step(&mut self, cx: &Context<'_>) -> Result<Step, ApiError> {
        Ok(if webhook::deliver(cx).await? { Step::Done } else { Step::Idle })
    }
}
