//! The operator's settings: Worker vars and secrets, Spin variables, or environment variables.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::time::Duration;

use http::{HeaderName, HeaderValue};
use sitely_fetch::{ContentSignal, FetchSettings, Gateways};
use sitely_site::ReadOptions;
use url::Url;

use super::input::parse_origin;
use super::secrets_key::SecretsKeys;

const DAY_MS: u64 = 24 * 3600 * 1000;

/// From a secret's name to its value. The error completes the sentence "the secret …".
pub(crate) type SecretLookup = fn(&str) -> Result<String, String>;

/// The operator's settings.
#[derive(Clone)]
pub struct Settings {
    pub(crate) admin_secret: Option<String>,
    pub(crate) signing_secret: Option<String>,
    pub(crate) secrets_keys: SecretsKeys,
    /// For a command, in place of the stored ones.
    pub(crate) local_secrets: Option<SecretLookup>,
    pub(crate) gateways: Gateways,
    pub(crate) signup_is_open: bool,
    pub(crate) key_requests_per_minute: u32,
    pub(crate) address_requests_per_minute: u32,
    /// Of pages and their pictures.
    pub(crate) views_per_minute: u32,
    pub(crate) operator_name: Option<String>,
    /// An email address or a URL.
    pub(crate) operator_contact: Option<Url>,
    pub(crate) client_address_header: Option<HeaderName>,
    pub(crate) cors_origins: Vec<String>,
    /// Its URL and its secret.
    pub(crate) drift_webhook: Option<(Url, String)>,
    pub(crate) max_package_bytes: usize,
    pub(crate) opensite: IndexSettings,
    pub(crate) content: ContentSettings,
    pub(crate) jobs: JobSettings,
    pub(crate) request_timeout: Duration,
    pub(crate) max_walk_pages: usize,
    pub(crate) max_batch_entries: usize,
    pub(crate) public_url: Option<Url>,
    pub(crate) stale_grace: Duration,
    pub(crate) max_cache_bytes: u64,
    pub(crate) storage_timeout: Duration,
    /// How long a single request waits for its host.
    pub(crate) max_wait: Duration,
    pub(crate) max_scheduled_slices: usize,
    pub(crate) user_agent: Option<HeaderValue>,
    pub(crate) fetch: FetchSettings,
    pub(crate) read: ReadOptions,
    pub(crate) max_result_bytes: usize,
    pub(crate) max_url_bytes: usize,
    pub(crate) max_body_bytes: usize,
}

#[derive(Clone)]
pub(crate) struct IndexSettings {
    pub(crate) needs_key: bool,
    pub(crate) retention: Duration,
    pub(crate) max_bytes: u64,
    pub(crate) walked_origins: Vec<Url>,
    pub(crate) fetches_per_slice: usize,
}

#[derive(Clone)]
pub(crate) struct ContentSettings {
    pub(crate) ttl: Duration,
    pub(crate) max_result_bytes: usize,
    /// What the operator uses content for, of which a site's signal may forbid none.
    pub(crate) uses: Vec<&'static str>,
}

#[derive(Clone)]
pub(crate) struct JobSettings {
    pub(crate) max_urls: usize,
    pub(crate) max_body_bytes: usize,
    /// Without it, the platform's own figure.
    pub(crate) max_hosts: Option<usize>,
    pub(crate) retention: Duration,
    pub(crate) min_watch_interval: Duration,
    /// Of jobs, watches, URLs and bytes.
    pub(crate) tenant_quotas: [u64; 4],
    pub(crate) consumer_quotas: [u64; 4],
}

/// A setting has a value that cannot be used. The value is left out, since it may be a secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the setting {name} must be {expected}")]
pub struct SettingError {
    name: &'static str,
    expected: String,
}

impl Settings {
    /// The name of every setting, for hosts that have to ask for each in advance.
    pub const NAMES: &[&str] = &[
        "ADMIN_SECRET",
        "BATCH_MAX_ENTRIES",
        "CACHE_MAX_BYTES",
        "CACHE_STALE_GRACE_MS",
        "CLIENT_IP_HEADER",
        "CONSUMER_MAX_BYTES",
        "CONSUMER_MAX_JOBS",
        "CONSUMER_MAX_URLS",
        "CONSUMER_MAX_WATCHES",
        "CONTENT_MAX_RESULT_BYTES",
        "CONTENT_TTL_MS",
        "CONTENT_USES",
        "CORS_ORIGINS",
        "DRIFT_WEBHOOK_SECRET",
        "DRIFT_WEBHOOK_URL",
        "EXTRACT_MAX_DEPTH",
        "EXTRACT_MAX_FOLLOW_UPS",
        "EXTRACT_MAX_LIST_ITEMS",
        "EXTRACT_MAX_NODES",
        "EXTRACT_MAX_RESULT_BYTES",
        "EXTRACT_MAX_STEPS",
        "FETCH_ALLOW_HOSTS",
        "FETCH_DEFAULT_RPS",
        "FETCH_MAX_BYTES",
        "FETCH_MAX_REDIRECTS",
        "FETCH_MAX_RPS",
        "FETCH_MAX_WAIT_MS",
        "FETCH_TIMEOUT_MS",
        "FETCH_USER_AGENT",
        "FETCH_VIA",
        "GATEWAYS",
        "JOB_MAX_BODY_BYTES",
        "JOB_MAX_HOSTS",
        "JOB_MAX_URLS",
        "JOB_RETENTION_MS",
        "OPENSITE_ACCESS",
        "OPENSITE_MAX_BYTES",
        "OPENSITE_RETENTION_MS",
        "OPENSITE_WALK",
        "OPENSITE_WALK_FETCHES",
        "OPERATOR_CONTACT",
        "OPERATOR_NAME",
        "PACKAGE_MAX_BYTES",
        "PUBLIC_URL",
        "RATE_LIMIT_PER_IP_PER_MINUTE",
        "RATE_LIMIT_PER_KEY_PER_MINUTE",
        "RATE_LIMIT_VIEWS_PER_MINUTE",
        "REQUEST_MAX_BODY_BYTES",
        "REQUEST_MAX_URL_BYTES",
        "REQUEST_TIMEOUT_MS",
        "SCHEDULE_MAX_SLICES",
        "SECRETS_KEY",
        "SERVER_MAX_INFLIGHT_EXTRACTIONS",
        "SIGNING_SECRET",
        "SIGNUP",
        "STORAGE_TIMEOUT_MS",
        "TENANT_MAX_BYTES",
        "TENANT_MAX_JOBS",
        "TENANT_MAX_URLS",
        "TENANT_MAX_WATCHES",
        "WALK_MAX_PAGES",
        "WATCH_MIN_INTERVAL_MS",
    ];

    pub(crate) fn read(lookup: &dyn Fn(&str) -> Option<String>) -> Result<Self, SettingError> {
        let source = Source(lookup);
        let mut read = ReadOptions::default();
        read.limits.depth = source.number("EXTRACT_MAX_DEPTH", read.limits.depth, 8..=1024)?;
        read.limits.nodes =
            source.number("EXTRACT_MAX_NODES", read.limits.nodes, 100..=10_000_000)?;
        read.limits.steps =
            source.number("EXTRACT_MAX_STEPS", read.limits.steps, 1000..=2_000_000_000)?;
        read.max_list_items =
            source.number("EXTRACT_MAX_LIST_ITEMS", read.max_list_items, 1..=1_000_000)?;
        read.max_follow_ups =
            source.number("EXTRACT_MAX_FOLLOW_UPS", read.max_follow_ups, 1..=1000)?;
        let origins = |list: &str| {
            let origin = |text| {
                sitely_site::parse_url(text)
                    .ok()
                    .filter(|url| url.path() == "/" && url.query().is_none())
            };
            let origins: Option<Vec<_>> = items(list).map(origin).collect();
            origins.ok_or("origins such as https://example.com, separated by commas")
        };
        let cors_origins = |list: &str| {
            let origins: Option<Vec<_>> =
                items(list).filter(|item| *item != "none").map(parse_origin).collect();
            origins
                .ok_or("`*`, `none`, or origins such as https://example.com, separated by commas")
        };
        let webhook = |text: &str| {
            let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
            url.zip(source.text("DRIFT_WEBHOOK_SECRET"))
                .ok_or("an http or https URL, with DRIFT_WEBHOOK_SECRET set too")
        };
        let uses = |list: &str| {
            let known = |item: &str| {
                ContentSignal::USES.into_iter().find(|own| own.eq_ignore_ascii_case(item))
            };
            let uses: Option<Vec<_>> = items(list).map(known).collect();
            uses.ok_or("any of search, ai-input and ai-train, separated by commas")
        };
        let public_url =
            |text: &str| sitely_site::parse_url(text).map_err(|_| "an http or https URL");
        let user_agent =
            |text: &str| text.parse().ok().filter(|_| text.is_ascii()).ok_or("printable ASCII");
        let contact = |text: &str| {
            let is_email = text.contains('@') && !text.contains(['/', ' ']);
            let email = Url::parse(&format!("mailto:{}", text.trim_start_matches("mailto:")));
            let url = if is_email { email.ok() } else { sitely_site::parse_url(text).ok() };
            url.ok_or("an email address or a URL")
        };
        let address_requests_per_minute =
            source.number("RATE_LIMIT_PER_IP_PER_MINUTE", 30, 1..=1_000_000_000)?;
        Ok(Self {
            admin_secret: source.text("ADMIN_SECRET"),
            signing_secret: source.text("SIGNING_SECRET"),
            secrets_keys: source
                .parse("SECRETS_KEY", |list| SecretsKeys::new(items(list)))?
                .unwrap_or_default(),
            local_secrets: None,
            gateways: source.parse("GATEWAYS", str::parse)?.unwrap_or_default(),
            key_requests_per_minute: source.number(
                "RATE_LIMIT_PER_KEY_PER_MINUTE",
                60,
                1..=1_000_000_000,
            )?,
            address_requests_per_minute,
            views_per_minute: source.number(
                "RATE_LIMIT_VIEWS_PER_MINUTE",
                address_requests_per_minute.saturating_mul(20).min(1_000_000_000),
                1..=1_000_000_000,
            )?,
            operator_name: source.text("OPERATOR_NAME"),
            operator_contact: source.parse("OPERATOR_CONTACT", contact)?,
            client_address_header: source
                .parse("CLIENT_IP_HEADER", |name| name.parse().map_err(|_| "a header's name"))?,
            cors_origins: source
                .parse("CORS_ORIGINS", cors_origins)?
                .unwrap_or(vec!["*".to_owned()]),
            drift_webhook: source.parse("DRIFT_WEBHOOK_URL", webhook)?,
            max_package_bytes: source.number("PACKAGE_MAX_BYTES", 1 << 20, 1000..=1_900_000)?,
            opensite: IndexSettings {
                needs_key: source.either("OPENSITE_ACCESS", "public", "key")?,
                retention: source.millis(
                    "OPENSITE_RETENTION_MS",
                    30 * DAY_MS,
                    1000..=3650 * DAY_MS,
                )?,
                // Half of what a free D1 database holds.
                max_bytes: source.number("OPENSITE_MAX_BYTES", 250_000_000, 10_000..=1 << 40)?,
                walked_origins: source.parse("OPENSITE_WALK", origins)?.unwrap_or_default(),
                fetches_per_slice: source.number("OPENSITE_WALK_FETCHES", 50, 15..=10_000)?,
            },
            content: ContentSettings {
                ttl: source.millis("CONTENT_TTL_MS", 3_600_000, 1000..=365 * DAY_MS)?,
                max_result_bytes: source.number(
                    "CONTENT_MAX_RESULT_BYTES",
                    10 << 20,
                    1000..=256 << 20,
                )?,
                uses: source.parse("CONTENT_USES", uses)?.unwrap_or_default(),
            },
            jobs: JobSettings::read(&source)?,
            request_timeout: source.millis("REQUEST_TIMEOUT_MS", 30_000, 100..=600_000)?,
            max_walk_pages: source.number("WALK_MAX_PAGES", 20, 1..=1000)?,
            max_batch_entries: source.number("BATCH_MAX_ENTRIES", 20, 1..=1000)?,
            signup_is_open: source.either("SIGNUP", "closed", "open")?,
            public_url: source.parse("PUBLIC_URL", public_url)?,
            stale_grace: source.millis("CACHE_STALE_GRACE_MS", 7 * DAY_MS, 0..=365 * DAY_MS)?,
            // With the index, it fits a free D1 database.
            max_cache_bytes: source.number("CACHE_MAX_BYTES", 200_000_000, 100_000..=1 << 40)?,
            storage_timeout: source.millis("STORAGE_TIMEOUT_MS", 5000, 100..=30_000)?,
            max_wait: source.millis("FETCH_MAX_WAIT_MS", 600_000, 0..=600_000)?,
            max_scheduled_slices: source.number("SCHEDULE_MAX_SLICES", 4, 1..=100)?,
            user_agent: source.parse("FETCH_USER_AGENT", user_agent)?,
            fetch: FetchSettings {
                timeout: source.millis("FETCH_TIMEOUT_MS", 15_000, 1..=300_000)?,
                max_bytes: source.number("FETCH_MAX_BYTES", 8 << 20, 1..=256 << 20)?,
                max_redirects: source.number("FETCH_MAX_REDIRECTS", 5, 0..=20)?,
                default_rps: source.number("FETCH_DEFAULT_RPS", 2.0, 0.001..=100_000.0)?,
                max_rps: source.number("FETCH_MAX_RPS", 20.0, 0.001..=100_000.0)?,
                max_in_flight: source.number(
                    "SERVER_MAX_INFLIGHT_EXTRACTIONS",
                    100,
                    1..=100_000,
                )?,
                allowed_hosts: source.parse("FETCH_ALLOW_HOSTS", str::parse)?.unwrap_or_default(),
                via: source.parse("FETCH_VIA", str::parse)?,
            },
            read,
            // A D1 row holds 2 MB.
            max_result_bytes: source.number(
                "EXTRACT_MAX_RESULT_BYTES",
                1_500_000,
                1..=1_900_000,
            )?,
            max_url_bytes: source.number("REQUEST_MAX_URL_BYTES", 8 << 10, 256..=16 << 10)?,
            max_body_bytes: source.number("REQUEST_MAX_BODY_BYTES", 256 << 10, 256..=16 << 20)?,
        })
    }
}

impl JobSettings {
    fn read(source: &Source<'_>) -> Result<Self, SettingError> {
        let quota = |name, default| source.number(name, default, 0..=1 << 50);
        Ok(Self {
            max_urls: source.number("JOB_MAX_URLS", 100_000, 1..=1_000_000)?,
            max_body_bytes: source.number("JOB_MAX_BODY_BYTES", 16 << 20, 256..=256 << 20)?,
            max_hosts: (source.text("JOB_MAX_HOSTS"))
                .map(|_| source.number("JOB_MAX_HOSTS", 1, 1..=2000))
                .transpose()?,
            retention: source.millis("JOB_RETENTION_MS", 7 * DAY_MS, 1000..=365 * DAY_MS)?,
            min_watch_interval: source.millis(
                "WATCH_MIN_INTERVAL_MS",
                300_000,
                1000..=30 * DAY_MS,
            )?,
            tenant_quotas: [
                quota("TENANT_MAX_JOBS", 10_000)?,
                quota("TENANT_MAX_WATCHES", 1000)?,
                quota("TENANT_MAX_URLS", 1_000_000)?,
                quota("TENANT_MAX_BYTES", 4_000_000_000)?,
            ],
            consumer_quotas: [
                quota("CONSUMER_MAX_JOBS", 1000)?,
                quota("CONSUMER_MAX_WATCHES", 100)?,
                quota("CONSUMER_MAX_URLS", 200_000)?,
                quota("CONSUMER_MAX_BYTES", 1_000_000_000)?,
            ],
        })
    }
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| c == ',' || c.is_whitespace()).filter(|item| !item.is_empty())
}

struct Source<'s>(&'s dyn Fn(&str) -> Option<String>);

impl Source<'_> {
    /// Empty is unset, since Spin has no other way to say it.
    fn text(&self, name: &str) -> Option<String> {
        debug_assert!(Settings::NAMES.contains(&name), "{name} is missing from Settings::NAMES");
        (self.0)(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    fn parse<T, E: Display>(
        &self,
        name: &'static str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, SettingError> {
        let parsed = self.text(name).map(|text| parse(&text)).transpose();
        parsed.map_err(|expected| SettingError { name, expected: expected.to_string() })
    }

    /// Whether it is the `other` of two words.
    fn either(&self, name: &'static str, default: &str, other: &str) -> Result<bool, SettingError> {
        let is_other = |text: &str| {
            let found = [default, other].iter().position(|word| text.eq_ignore_ascii_case(word));
            found.ok_or_else(|| format!("`{other}` or `{default}`"))
        };
        Ok(self.parse(name, is_other)? == Some(1))
    }

    fn number<T>(
        &self,
        name: &'static str,
        default: T,
        range: RangeInclusive<T>,
    ) -> Result<T, SettingError>
    where
        T: std::str::FromStr + PartialOrd + Display,
    {
        let expected = || format!("a number from {} to {}", range.start(), range.end());
        let number = self.parse(name, |text| {
            text.parse().ok().filter(|number| range.contains(number)).ok_or_else(expected)
        })?;
        Ok(number.unwrap_or(default))
    }

    fn millis(
        &self,
        name: &'static str,
        default: u64,
        range: RangeInclusive<u64>,
    ) -> Result<Duration, SettingError> {
        self.number(name, default, range).map(Duration::from_millis)
    }
}
