//! The schema, which the service applies itself, so that deploying is one step.

use crate::{Database, Statement, StoreError};

/// Version `n` is the `n`th. A released migration never changes.
const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/0001_initial.sql"),
    include_str!("../migrations/0002_gate.sql"),
    include_str!("../migrations/0003_opensite.sql"),
    include_str!("../migrations/0004_tenants.sql"),
    include_str!("../migrations/0005_packages.sql"),
    include_str!("../migrations/0006_budgets.sql"),
    include_str!("../migrations/0007_secrets.sql"),
    include_str!("../migrations/0008_jobs.sql"),
    include_str!("../migrations/0009_watches.sql"),
    include_str!("../migrations/0010_bindings.sql"),
    include_str!("../migrations/0011_streaks.sql"),
];

/// Brings the database up to date. Any number of callers may race.
///
/// # Errors
/// The database fails.
pub async fn migrate(database: &dyn Database) -> Result<(), StoreError> {
    let mut applied = match version(database).await {
        Ok(version) => version,
        Err(_) => {
            database
                .query(Statement::new(
                    "CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)",
                ))
                .await?;
            version(database).await?
        }
    };
    for (number, migration) in (1..).zip(MIGRATIONS) {
        if number <= applied {
            continue;
        }
        // Of several callers, one inserts the number. The others' batches fail there, and roll back.
        let claim = Statement::new("INSERT INTO migrations (version) VALUES (?1)").bind(number);
        if let Err(error) =
            database.batch([claim].into_iter().chain(statements(migration)).collect()).await
        {
            applied = version(database).await?;
            if applied < number {
                return Err(error);
            }
        }
    }
    Ok(())
}

async fn version(database: &dyn Database) -> Result<i64, StoreError> {
    let rows =
        database.query(Statement::new("SELECT coalesce(max(version), 0) FROM migrations")).await?;
    rows.first().map_or(Ok(0), |row| row.integer(0))
}

/// A statement ends at a semicolon that ends a line, so a trigger's body stands on one.
fn statements(migration: &'static str) -> impl Iterator<Item = Statement> {
    let statements = migration.split(";\n").flat_map(|part| part.split(";\r\n"));
    statements.map(str::trim).filter(|sql| !sql.is_empty()).map(Statement::new)
}
