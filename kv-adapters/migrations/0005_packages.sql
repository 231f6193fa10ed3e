-- A version of a package. One that is built into the service has a row only for its review, with no
-- `body`. `summary` and `review` are JSON.
CREATE TABLE packages (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    version TEXT NOT NULL,
    active INTEGER NOT NULL,
    installed_at INTEGER NOT NULL,
    review TEXT NOT NULL,
    summary TEXT,
    body TEXT,
    PRIMARY KEY (tenant_id, id, version)
);

CREATE INDEX packages_in_use ON packages (tenant_id) WHERE active OR summary IS NULL;

-- In the tables below, `tenant_id` owns the package, and `digest` is that of its definition.

-- The latest live extraction of a URL. `observed` is JSON, from a field to 1 (present), 0 (absent) or -1 (malformed).
CREATE TABLE drift_samples (
    tenant_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    origin TEXT NOT NULL,
    page TEXT NOT NULL,
    url_hash TEXT NOT NULL,
    taken_at INTEGER NOT NULL,
    failure TEXT,
    observed TEXT NOT NULL,
    UNIQUE (tenant_id, digest, origin, page, url_hash)
);

-- `notify_at` is when the webhook is next tried.
CREATE TABLE drift_suspicions (
    tenant_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    origin TEXT NOT NULL,
    field TEXT NOT NULL,
    suspicion TEXT NOT NULL,
    notify_at INTEGER,
    attempts INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant_id, digest, origin, field)
);

-- When a package's fixtures are next fetched again, and how many of them this round has done.
CREATE TABLE drift_rounds (
    tenant_id TEXT NOT NULL,
    package TEXT NOT NULL,
    due_at INTEGER NOT NULL,
    ended_at INTEGER NOT NULL DEFAULT 0,
    position INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant_id, package)
);

CREATE INDEX drift_rounds_by_time ON drift_rounds (due_at);

-- Here `tenant_id` is the reporter's.
CREATE TABLE drift_reports (
    tenant_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    reported_at INTEGER NOT NULL,
    report TEXT NOT NULL
);

CREATE INDEX drift_reports_by_package ON drift_reports (tenant_id, digest);
