-- `share` is the tenant whose request stored the row, or empty. A row's rowid is now a position: the bytes
-- ever written, up to and including its own.
ALTER TABLE cache_rows ADD COLUMN share TEXT NOT NULL DEFAULT '';

-- D1 bills each index entry as a row, so one index serves expiry, eviction and purging. It holds all that
-- they ask, and so they never read the rows.
DROP INDEX cache_rows_by_expiry;
DROP INDEX cache_rows_by_package;
CREATE INDEX cache_rows_in_brief ON cache_rows (expires_at, share, octet_length(value), tenant_id, package, url);

-- One row: when the cache was last measured it had `bytes`, and writing had reached `position`. Those of
-- an earlier format are yet to be measured.
CREATE TABLE cache_size (position INTEGER NOT NULL, bytes INTEGER NOT NULL);
INSERT INTO cache_size VALUES (0, 1 << 50);

-- Recent purges, which a fetch that began before them must not undo. An empty `url` is the whole of `scope`.
CREATE TABLE purges (
    tenant_id TEXT NOT NULL,
    scope TEXT NOT NULL,
    url TEXT NOT NULL,
    purged_at INTEGER NOT NULL,
    PRIMARY KEY (tenant_id, scope, url)
);

-- The number of the last batch of the key's counts that is in `usage`.
ALTER TABLE api_keys ADD COLUMN collected_batch INTEGER NOT NULL DEFAULT 0;

-- `source` is the tenant that asked for the URL, or in the root the consumer. A sample is doubtful if it lacks
-- a field that pages nearly always have.
ALTER TABLE drift_samples ADD COLUMN source TEXT NOT NULL DEFAULT '';
ALTER TABLE drift_samples ADD COLUMN is_doubtful INTEGER NOT NULL DEFAULT 0;

-- One row: when the scheduled work last ran.
CREATE TABLE schedule (ran_at INTEGER NOT NULL);
INSERT INTO schedule VALUES (0);

-- Written and emptied by the health check.
CREATE TABLE probes (filler TEXT NOT NULL);
