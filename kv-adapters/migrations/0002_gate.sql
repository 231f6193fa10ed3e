-- The gate's state on Spin, and what of it outlives a restart natively.
CREATE TABLE gate_cells (
    name TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    state TEXT NOT NULL
);
