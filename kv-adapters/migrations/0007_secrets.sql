-- `sealed` is encrypted under SECRETS_KEY, and bound to the row's other columns.
CREATE TABLE secrets (
    tenant_id TEXT NOT NULL,
    name TEXT NOT NULL,
    origins TEXT NOT NULL,
    sealed TEXT NOT NULL,
    set_at INTEGER NOT NULL,
    PRIMARY KEY (tenant_id, name)
);

-- Changes with any of the tenant's secrets. It is in the key of each row that one of them fetched.
ALTER TABLE tenants ADD COLUMN secrets_revision TEXT NOT NULL DEFAULT '';

ALTER TABLE packages ADD COLUMN source_commit TEXT;
