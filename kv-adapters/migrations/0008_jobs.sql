-- A record that only callers with a key have asked for is not listed to those without one. The listings' indexes
-- hold the column, so that they pass over such records without reading them.
ALTER TABLE records ADD COLUMN is_public INTEGER NOT NULL DEFAULT 1;
DROP INDEX records_by_age;
DROP INDEX records_by_host;
CREATE INDEX records_by_age ON records (tenant_id, written_at, key, is_public);
CREATE INDEX records_by_host ON records (tenant_id, host, fetched_at, key, is_public);

-- `state` is loading (its URLs are still being stored), open, done, cancelled or deleted. `owner`, `spec`, `error` and
-- `webhook` are JSON. A sitemap walk has no consumer, and its origin for an `idempotency_key`. `found` is the number of
-- a crawl's last item. `served_at` is when it last had a turn, and `kept_for` how long it stays once it has ended.
CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL,
    consumer_id TEXT NOT NULL,
    idempotency_key TEXT,
    request_digest TEXT NOT NULL DEFAULT '',
    state TEXT NOT NULL,
    max_results INTEGER NOT NULL,
    total INTEGER NOT NULL DEFAULT 0,
    succeeded INTEGER NOT NULL DEFAULT 0,
    failed INTEGER NOT NULL DEFAULT 0,
    found INTEGER NOT NULL DEFAULT 0,
    bytes INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    started_at INTEGER,
    served_at INTEGER NOT NULL DEFAULT 0,
    ended_at INTEGER,
    kept_for INTEGER NOT NULL,
    expires_at INTEGER,
    error TEXT,
    webhook TEXT,
    owner TEXT,
    spec TEXT NOT NULL
);

CREATE INDEX jobs_by_consumer ON jobs (tenant_id, consumer_id, created_at, id);
CREATE UNIQUE INDEX jobs_by_idempotency_key ON jobs (tenant_id, consumer_id, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX jobs_open ON jobs (created_at) WHERE state = 'open';
CREATE INDEX jobs_by_expiry ON jobs (expires_at) WHERE expires_at IS NOT NULL;

-- A job's work for one host. A crawl has a single queue, whose `host` is empty. While a slice is its `holder`, `due_at`
-- is the end of that lease. `health` is JSON.
CREATE TABLE job_queues (
    job_id TEXT NOT NULL,
    host TEXT NOT NULL,
    due_at INTEGER NOT NULL DEFAULT 0,
    holder TEXT,
    health TEXT NOT NULL DEFAULT '{}',
    PRIMARY KEY (job_id, host)
) WITHOUT ROWID;

CREATE INDEX job_queues_by_time ON job_queues (job_id, due_at);
CREATE INDEX job_queues_held ON job_queues (holder) WHERE holder IS NOT NULL;

-- What a queue has yet to read, in order. Until an item has failed, its `due_at` is a small number that ranks it.
-- Only an item that a crawl has found has a `key`. `lineage` is JSON.
CREATE TABLE job_items (
    job_id TEXT NOT NULL,
    host TEXT NOT NULL,
    due_at INTEGER NOT NULL,
    number INTEGER NOT NULL,
    kind TEXT NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0,
    crashes INTEGER NOT NULL DEFAULT 0,
    key TEXT,
    lineage TEXT,
    url TEXT NOT NULL,
    PRIMARY KEY (job_id, host, due_at, number)
) WITHOUT ROWID;

-- What a crawl has met, and the number of the item that met it first.
CREATE TABLE job_seen (
    job_id TEXT NOT NULL,
    key TEXT NOT NULL,
    number INTEGER NOT NULL,
    PRIMARY KEY (job_id, key)
) WITHOUT ROWID;

CREATE TRIGGER job_item_found AFTER INSERT ON job_items WHEN new.key IS NOT NULL
BEGIN INSERT OR IGNORE INTO job_seen VALUES (new.job_id, new.key, new.number); UPDATE jobs SET found = max(found, new.number), total = total + (new.kind = 'page'), bytes = bytes + length(new.url) + 100 WHERE id = new.job_id; END;

-- The rowid is the order in which they came.
CREATE TABLE job_results (
    job_id TEXT NOT NULL,
    number INTEGER NOT NULL,
    is_success INTEGER NOT NULL,
    value TEXT NOT NULL,
    UNIQUE (job_id, number)
);

CREATE INDEX job_results_as_they_came ON job_results (job_id);

CREATE TRIGGER job_result_added AFTER INSERT ON job_results
BEGIN UPDATE jobs SET succeeded = succeeded + new.is_success, failed = failed + 1 - new.is_success, bytes = bytes + octet_length(new.value) WHERE id = new.job_id; END;

-- The columns of each kind of page that a job has met, as JSON. They outlive a change to the page's package.
CREATE TABLE job_columns (
    job_id TEXT NOT NULL,
    columns TEXT NOT NULL,
    PRIMARY KEY (job_id, columns)
);

-- A walk is now a job. One that is not under way is a job that has ended, and expires when the next is due.
INSERT INTO jobs (id, tenant_id, consumer_id, idempotency_key, state, max_results, created_at, kept_for, ended_at, expires_at, spec)
SELECT 'walk_' || origin, (SELECT id FROM tenants WHERE name = ''), '', origin, iif(under_way, 'open', 'done'), 100000,
    1000 * strftime('%s', 'now'), 3600000, iif(under_way, NULL, 0), iif(under_way, NULL, due_at),
    json_object('reading', 'record', 'options', json_object(), 'source', json_object('walk', origin))
FROM walks;

INSERT INTO job_queues (job_id, host, due_at) SELECT 'walk_' || origin, '', due_at FROM walks WHERE under_way;

INSERT INTO job_seen SELECT 'walk_' || origin, iif(key LIKE '_http%', 'file ' || url, key), 0 FROM walk_queue WHERE stage = 3;

INSERT INTO job_items (job_id, host, due_at, number, kind, failures, key, url)
SELECT 'walk_' || origin, '', stage, row_number() OVER (PARTITION BY origin ORDER BY failures, rowid),
    iif(stage = 0, 'records', iif(stage = 1, 'sitemap', 'page')), failures, iif(stage = 2, key, 'file ' || url), url
FROM walk_queue WHERE stage < 3;

DROP TABLE walk_queue;
DROP TABLE walks;
