-- The hosts that a tenant has bound to platforms' packages, as a JSON object.
ALTER TABLE tenants ADD COLUMN bindings TEXT NOT NULL DEFAULT '{}';
