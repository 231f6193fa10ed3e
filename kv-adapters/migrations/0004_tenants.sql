-- `settings` is JSON. A deleted tenant loses its name at once, and its row once its data is gone.
ALTER TABLE tenants ADD COLUMN settings TEXT NOT NULL DEFAULT '{}';
ALTER TABLE tenants ADD COLUMN secret_hash TEXT;
ALTER TABLE tenants ADD COLUMN deleted_at INTEGER;

-- The same as in `settings`, so that no two tenants can have one.
CREATE TABLE tenant_hostnames (
    hostname TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL
);

-- One row, which rises with every change to what a snapshot holds.
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO revision VALUES (0);

-- Until `vouched_until` the gate admits a key, and counts its usage, without asking the database.
-- `collected_at` is when those counts were last moved to `usage`.
ALTER TABLE api_keys ADD COLUMN vouched_until INTEGER NOT NULL DEFAULT 0;
ALTER TABLE api_keys ADD COLUMN collected_at INTEGER NOT NULL DEFAULT 0;

CREATE INDEX api_keys_by_consumer ON api_keys (tenant_id, consumer_id);
CREATE INDEX api_keys_to_collect ON api_keys (collected_at) WHERE collected_at < vouched_until;
CREATE INDEX consumers_by_tenant ON consumers (tenant_id);
CREATE INDEX cache_rows_by_package ON cache_rows (tenant_id, package, url);

-- `day` is YYYY-MM-DD, in UTC.
CREATE TABLE usage (
    tenant_id TEXT NOT NULL,
    day TEXT NOT NULL,
    key_id TEXT NOT NULL,
    consumer_id TEXT NOT NULL,
    requests INTEGER NOT NULL,
    cache_hits INTEGER NOT NULL,
    live_fetches INTEGER NOT NULL,
    errors INTEGER NOT NULL,
    PRIMARY KEY (tenant_id, day, key_id)
);
