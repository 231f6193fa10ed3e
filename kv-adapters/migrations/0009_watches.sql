-- `owner`, `spec`, `webhook`, `standing` and `baseline` are JSON. `revision` rises with each check, so that of two at
-- once only one is stored. While a slice is checking a watch, `due_at` is the end of its lease.
CREATE TABLE watches (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL,
    consumer_id TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    due_at INTEGER NOT NULL,
    revision INTEGER NOT NULL DEFAULT 0,
    bytes INTEGER NOT NULL DEFAULT 0,
    webhook TEXT,
    owner TEXT NOT NULL,
    spec TEXT NOT NULL,
    standing TEXT NOT NULL DEFAULT '{}',
    baseline TEXT
);

CREATE INDEX watches_by_consumer ON watches (tenant_id, consumer_id, created_at, id);
CREATE INDEX watches_by_time ON watches (due_at);

CREATE TABLE watch_changes (
    watch_id TEXT NOT NULL,
    revision INTEGER NOT NULL,
    tenant_id TEXT NOT NULL,
    change TEXT NOT NULL,
    PRIMARY KEY (watch_id, revision)
);

-- One event for the webhook of a job or a watch, which is its `source_id`. Once it has been delivered or given up,
-- it has no `due_at` and no `body`. `webhook` and `error` are JSON.
CREATE TABLE deliveries (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL,
    source_id TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    due_at INTEGER,
    attempts INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    webhook TEXT NOT NULL,
    body TEXT
);

CREATE INDEX deliveries_by_source ON deliveries (source_id, created_at);
CREATE INDEX deliveries_by_time ON deliveries (due_at) WHERE due_at IS NOT NULL;
