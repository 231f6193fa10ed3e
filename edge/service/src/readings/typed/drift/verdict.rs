//! From samples to suspicions, and back to health.

use std::collections::BTreeMap;

use sitely_kv_adapters::StoreError;
use sitely_site::Target;

use super::evidence::{Evidence, LEAST_WATCHED_RATE};
use super::fixtures::{self, Testimony};
use super::sample::{Sample, VALIDATE, declared_rates};
use super::samples::{self, Keeping};
use super::suspicion::{lapse, origin_of, suspect, suspected_fields};
use crate::context::Context;
use crate::readings::typed::live;

/// Begins the message of a round's suspicion, before the page's key.
const FIXTURES_OF: &str = "the fixtures of ";

/// More than the rarest watched field needs.
const MAX_STREAK: usize = 200;

/// Takes a live extraction as its URL's sample. That can never fail the request.
pub(crate) async fn observe(cx: &Context<'_>, target: &Target<'_>, sample: &Sample) {
    cx.platform.ok_or_log(weigh(cx, target, sample).await);
}

async fn weigh(cx: &Context<'_>, target: &Target<'_>, sample: &Sample) -> Result<(), StoreError> {
    let (declared, suspected) = (declared_rates(target), suspected_fields(cx, target));
    // Only what is wrong with this sample can have tipped a test one way, and only what is right the other.
    let absent = declared.iter().filter(|(field, rate)| {
        **rate >= LEAST_WATCHED_RATE && sample.observed.get(*field).is_some_and(|seen| *seen < 1)
    });
    let mut doubted: Vec<_> = sample.failure.iter().chain(absent.map(|(field, _)| field)).collect();
    doubted.retain(|field| !suspected.contains(&field.as_str()));
    let is_well = |field: &&str| sample.has(field, declared.contains_key(*field)) == Some(true);
    let mending: Vec<_> = suspected.iter().copied().filter(is_well).collect();

    let keeping = Keeping {
        always: !suspected.is_empty() || cx.sender.get().is_none(),
        with_window: doubted.len() + mending.len() > 0,
    };
    let Some(window) = samples::add(cx, target, sample, keeping).await? else { return Ok(()) };
    let case = |field| Case { cx, target, field, declared: &declared, window: &window };
    for field in doubted {
        case(field).prosecute(sample).await?;
    }
    for case in mending.into_iter().map(case).filter(Case::has_recovered) {
        lapse(cx, target, case.field, samples::forget_lacking(cx, target, case.field, None))
            .await?;
    }
    Ok(())
}

/// What a page's samples say of one field.
struct Case<'c> {
    cx: &'c Context<'c>,
    target: &'c Target<'c>,
    field: &'c str,
    declared: &'c BTreeMap<String, f64>,
    window: &'c [Sample],
}

impl Case<'_> {
    /// `None` for a required field.
    fn rate(&self) -> Option<f64> {
        self.declared.get(self.field).copied()
    }

    fn has(&self, sample: &Sample) -> Option<bool> {
        sample.has(self.field, self.rate().is_some())
    }

    /// Whether the sample's URL had the field before its streak.
    fn had(&self, sample: &Sample) -> Option<bool> {
        self.has(sample.streak.earlier.as_ref()?)
    }

    fn evidence(&self, counts: impl Fn(&Sample) -> bool) -> Evidence {
        let mut evidence = Evidence::new(self.rate().unwrap_or(1.0), self.declared.len() + 1);
        let samples = self.window.iter().filter(|sample| counts(sample));
        samples
            .filter_map(|sample| self.has(sample))
            .for_each(|is_present| evidence.add(is_present));
        evidence
    }

    /// The evidence of a page that is read at few URLs: every reading since any of them last said otherwise.
    fn unbroken_run(&self, is_present: bool) -> Evidence {
        let streaks = |said: bool| {
            self.window
                .iter()
                .filter(move |sample| self.has(sample) == Some(said))
                .map(|sample| &sample.streak)
        };
        let contradicted_at = streaks(!is_present).map(|streak| streak.last_at).fold(0.0, f64::max);
        let readings = streaks(is_present).filter(|streak| streak.last_at > contradicted_at);
        let readings: usize = readings
            .map(|streak| if streak.first_at > contradicted_at { streak.readings } else { 1 })
            .sum();
        let mut evidence = self.evidence(|_| false);
        (0..readings.min(MAX_STREAK)).for_each(|_| evidence.add(is_present));
        evidence
    }

    /// A suspicion names no page, so another page's samples say nothing of it.
    fn has_recovered(&self) -> bool {
        let root = self.field.split(['.', '[']).next().unwrap_or_default();
        let is_this_pages = self.target.page.resources.iter().any(|resource| resource.name == root)
            || self
                .window
                .iter()
                .any(|sample| self.has(sample) == Some(false) || self.had(sample) == Some(false));
        let has_come_back = self.window.iter().any(|sample| self.had(sample) == Some(false));
        is_this_pages
            && (self.evidence(|_| true).shows_recovery()
                || has_come_back && self.unbroken_run(true).shows_recovery())
    }

    async fn prosecute(&self, latest: &Sample) -> Result<(), StoreError> {
        let Self { cx, target, field, .. } = *self;
        let (of_urls, of_readings) = (self.evidence(|_| true), self.unbroken_run(false));
        let ((pages, present), counted) = if of_urls.is_enough() {
            if let Err(source) = self.corroborate().await {
                return cx
                    .query(samples::forget_lacking(cx, target, field, source))
                    .await
                    .map(drop);
            }
            (of_urls.run, "pages")
        } else if of_readings.is_enough() {
            if !self.confirm_run().await {
                return cx.query(samples::end_streaks(cx, target)).await.map(drop);
            }
            (of_readings.run, "readings")
        } else {
            return Ok(());
        };
        let (signal, message) = match self.rate() {
            Some(rate) => (
                if latest.observed.get(field) == Some(&-1) { "field_error" } else { "presence" },
                format!(
                    "`{field}` is declared on {:.0}% of pages, and was on {present} of the last {pages} {counted}",
                    rate * 100.0
                ),
            ),
            None => (
                if field == VALIDATE { "validation" } else { "field_error" },
                format!(
                    "`{field}` failed on {} of the last {pages} `{}` {counted}",
                    pages - present,
                    target.page.key
                ),
            ),
        };
        suspect(cx, target, field, signal, message).await
    }

    /// A few URLs may all be odd ones, so the fixtures' pages decide. If they cannot, it takes a URL that has lost
    /// the field, or two that cannot be read at all, in a package that is its callers' own.
    async fn confirm_run(&self) -> bool {
        let Self { cx, target, field, window, .. } = *self;
        let lacking: Vec<_> =
            window.iter().filter(|sample| self.has(sample) == Some(false)).collect();
        let is_telling = lacking.iter().any(|sample| self.had(sample) == Some(true))
            || self.rate().is_none() && lacking.len() > 1;
        let is_own = !cx.owner_of(target.site).is_root()
            || lacking.first().is_some_and(|sample| self.is_only_user(&sample.source));
        match fixtures::testimony(cx, target, field, self.rate()).await {
            Testimony::Broken => true,
            Testimony::Unknown => is_telling && is_own,
            Testimony::Healthy => false,
        }
    }

    fn is_only_user(&self, source: &str) -> bool {
        self.cx.tenant.is_root()
            && self.window.iter().all(|sample| sample.source == source || sample.source.is_empty())
    }

    /// Anyone can ask for odd URLs. So where the evidence is one caller's, and the package is not that caller's
    /// own, the fixtures' pages have the last word. The error says whose samples to forget, if not everyone's.
    async fn corroborate(&self) -> Result<(), Option<&str>> {
        let Self { cx, target, field, window, .. } = *self;
        let lacking = |source: &&str| {
            window
                .iter()
                .filter(|sample| sample.source == *source && self.has(sample) == Some(false))
                .count()
        };
        let accuser = window
            .iter()
            .map(|sample| sample.source.as_str())
            .max_by_key(lacking)
            .unwrap_or_default();
        let is_supported = !cx.owner_of(target.site).is_root()
            || self.evidence(|sample| sample.source != accuser).is_support();
        if is_supported && field != VALIDATE {
            return Ok(());
        }
        match fixtures::testimony(cx, target, field, self.rate()).await {
            Testimony::Broken => Ok(()),
            Testimony::Unknown if is_supported || self.is_only_user(accuser) => Ok(()),
            _ => Err((!is_supported).then_some(accuser)),
        }
    }
}

/// Fetches a group of fixtures again. One page may have been taken down. If none that answers can be read, the
/// package is suspected, and once one can be again, that suspicion lapses.
pub(crate) async fn check_fixtures(
    cx: &Context<'_>,
    group: &[Target<'_>],
) -> Result<(), StoreError> {
    let (mut broken, mut readable) = (None, None);
    for target in group {
        let live = live::extract(cx, target, None, cx.terms()).await;
        let Some(sample) = Sample::of(target, &live) else { continue };
        observe(cx, target, &sample).await;
        match sample.failure.zip(live.err()) {
            Some((field, failed)) => {
                broken = broken.or(Some((target, field, failed.failure.message)))
            }
            None => readable = Some(target),
        }
    }
    match (readable, broken) {
        (Some(target), _) => {
            let (standing, origin) = (cx.standing(target.site), origin_of(target));
            let of_page = format!("{FIXTURES_OF}`{}`", target.page.key);
            for raised in standing
                .suspicions_of(origin.as_deref())
                .filter(|own| own.message.starts_with(&of_page))
            {
                lapse(
                    cx,
                    target,
                    &raised.field,
                    samples::forget_lacking(cx, target, &raised.field, None),
                )
                .await?;
            }
            Ok(())
        }
        (None, Some((target, field, why)))
            if !suspected_fields(cx, target).contains(&field.as_str()) =>
        {
            let message = format!("{FIXTURES_OF}`{}` no longer read: {why}", target.page.key);
            suspect(cx, target, &field, "fixtures", message).await
        }
        _ => Ok(()),
    }
}
