-- Statements are split at semicolons. Times are milliseconds since the epoch.

-- The id is random, so a name that is deleted and made again inherits nothing. The root's name is empty.
CREATE TABLE tenants (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    created_at INTEGER NOT NULL
);

CREATE TABLE signing_keys (
    version INTEGER PRIMARY KEY,
    secret TEXT NOT NULL,
    created_at INTEGER NOT NULL
);

CREATE TABLE consumers (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL,
    email TEXT NOT NULL,
    name TEXT,
    created_at INTEGER NOT NULL
);

CREATE TABLE api_keys (
    hash TEXT PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    tenant_id TEXT NOT NULL,
    consumer_id TEXT NOT NULL,
    label TEXT,
    created_at INTEGER NOT NULL
);

-- tenant_id is the owner of the package, so the rows of the operator's packages serve every tenant.
CREATE TABLE cache_rows (
    key TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL,
    package TEXT NOT NULL,
    url TEXT NOT NULL,
    written_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    value TEXT NOT NULL
);

CREATE INDEX cache_rows_by_expiry ON cache_rows (expires_at);
