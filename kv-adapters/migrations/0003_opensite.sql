-- The OpenSite index. `key` is a hash of the tenant and the URL, and so is `canonical_key`, which is
-- set only for a canonical on the URL's own origin. `listing` is 0 for never, 1 for if a sitemap
-- names it, and 2 for always. The long columns come last, where a scan need not step over them.
CREATE TABLE records (
    key TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL,
    host TEXT NOT NULL,
    canonical_key TEXT,
    listing INTEGER NOT NULL,
    in_sitemap INTEGER NOT NULL,
    fetched_at INTEGER NOT NULL,
    written_at INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    summary TEXT NOT NULL,
    value TEXT NOT NULL
);

CREATE INDEX records_by_age ON records (tenant_id, written_at, key);
CREATE INDEX records_by_host ON records (tenant_id, host, fetched_at, key);
CREATE INDEX records_by_canonical ON records (canonical_key, fetched_at) WHERE canonical_key IS NOT NULL;

CREATE TABLE index_sizes (
    tenant_id TEXT PRIMARY KEY,
    bytes INTEGER NOT NULL
);

CREATE TRIGGER record_added AFTER INSERT ON records
BEGIN INSERT INTO index_sizes VALUES (new.tenant_id, new.bytes) ON CONFLICT (tenant_id) DO UPDATE SET bytes = bytes + new.bytes; END;

CREATE TRIGGER record_replaced AFTER UPDATE OF bytes ON records
BEGIN UPDATE index_sizes SET bytes = bytes + new.bytes - old.bytes WHERE tenant_id = new.tenant_id; END;

CREATE TRIGGER record_deleted AFTER DELETE ON records
BEGIN UPDATE index_sizes SET bytes = bytes - old.bytes WHERE tenant_id = old.tenant_id; END;

-- An origin whose sitemaps are walked. `under_way` is 0 between walks.
CREATE TABLE walks (
    origin TEXT PRIMARY KEY,
    under_way INTEGER NOT NULL,
    due_at INTEGER NOT NULL
);

-- What a walk has yet to read, in order of `stage`: 0 a records file, 1 a sitemap, 2 a page. A sitemap
-- that has been read stays, at stage 3, so that indexes cannot loop.
CREATE TABLE walk_queue (
    origin TEXT NOT NULL,
    key TEXT NOT NULL,
    url TEXT NOT NULL,
    stage INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    PRIMARY KEY (origin, key)
);

CREATE INDEX walk_queue_in_order ON walk_queue (origin, stage, failures);
