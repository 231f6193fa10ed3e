//! The behaviour that every backend shares. It runs inside each platform, on empty stores, so a
//! case reports its failure instead of panicking.

use std::error::Error;
use std::fmt::Debug;
use std::rc::Rc;
use std::time::Duration;

use futures_util::future::{LocalBoxFuture, try_join_all};

use crate::gate::{
    Budget, Capacity, CapacityEvent, Flight, FlightEvent, FlightStatus, Gate, Spend, SqlGate,
};
use crate::{Platform, Row, Sql, Statement, elapsed, migrate};

type Outcome = Result<(), Box<dyn Error>>;
type Case = for<'p> fn(&'p Platform) -> LocalBoxFuture<'p, Outcome>;

macro_rules! cases {
    ($($name:ident,)*) => {
        &[$((stringify!($name), |platform| Box::pin($name(platform))),)*]
    };
}

/// Every case, by name. Each uses keys and tables of its own.
pub const CASES: &[(&str, Case)] = cases![
    hot_cache_keeps_replaces_and_deletes,
    hot_cache_holds_awkward_and_large_values,
    hot_cache_accepts_any_ttl,
    database_round_trips_values,
    database_reports_failed_statements,
    database_batches_are_all_or_nothing,
    database_upserts_are_atomic,
    migrations_survive_a_race,
    hot_cache_sweeps_only_what_has_expired,
    gate_steps_are_atomic,
    the_database_can_serve_as_a_gate,
    gate_hands_a_large_result_to_those_waiting,
    gate_forgets_idle_cells,
    clock_moves_while_sleeping,
    random_bytes_differ,
];

const AWKWARD_TEXT: &str = "'); DROP TABLE x; --\n\"é漢😀\" \\ %_\u{feff}";
const LARGEST_RESULT_BYTES: usize = 1_500_000;
const MINUTE: Duration = Duration::from_secs(60);

fn same<T: PartialEq + Debug>(found: &T, expected: &T) -> Outcome {
    if found == expected {
        Ok(())
    } else {
        Err(format!("expected {expected:.200?}, found {found:.200?}").into())
    }
}

async fn hot_cache_keeps_replaces_and_deletes(Platform { hot_cache, .. }: &Platform) -> Outcome {
    same(&hot_cache.get("plain").await?, &None)?;
    for value in ["one", "two"] {
        hot_cache.put("plain", value, MINUTE).await?;
        same(&hot_cache.get("plain").await?.as_deref(), &Some(value))?;
    }
    hot_cache.delete("plain").await?;
    hot_cache.delete("plain").await?;
    same(&hot_cache.get("plain").await?, &None)
}

async fn hot_cache_holds_awkward_and_large_values(
    Platform { hot_cache, .. }: &Platform,
) -> Outcome {
    let key = format!("v1:{}", "k".repeat(197));
    for value in [AWKWARD_TEXT.to_owned(), String::new(), "x".repeat(LARGEST_RESULT_BYTES)] {
        hot_cache.put(&key, &value, MINUTE).await?;
        same(&(hot_cache.get(&key).await? == Some(value)), &true)?;
    }
    Ok(())
}

async fn hot_cache_accepts_any_ttl(Platform { hot_cache, .. }: &Platform) -> Outcome {
    for (key, ttl) in [("brief", Duration::from_secs(10)), ("endless", Duration::MAX)] {
        hot_cache.put(key, "kept", ttl).await?;
        same(&hot_cache.get(key).await?.as_deref(), &Some("kept"))?;
    }
    Ok(())
}

async fn database_round_trips_values(Platform { database, .. }: &Platform) -> Outcome {
    database
        .query(Statement::new("CREATE TABLE trips (\n number INTEGER,\n words TEXT\n)"))
        .await?;
    let rows = [
        Row(vec![Sql::Integer(-1), Sql::Null]),
        Row(vec![Sql::Integer(1_800_000_000_000), AWKWARD_TEXT.into()]),
        Row(vec![Sql::Integer((1 << 53) - 1), "007".into()]),
        Row(vec![Sql::Integer((1 << 53) - 1), "x".repeat(LARGEST_RESULT_BYTES).into()]),
    ];
    for row in &rows {
        database
            .query(Statement { sql: "INSERT INTO trips VALUES (?1, ?2)", params: row.0.clone() })
            .await?;
    }
    let found = database
        .query(Statement::new("SELECT number, words FROM trips ORDER BY rowid LIMIT ?1").bind(10))
        .await?;
    same(&(found == rows), &true)
}

async fn database_reports_failed_statements(Platform { database, .. }: &Platform) -> Outcome {
    database.query(Statement::new("CREATE TABLE once (id INTEGER PRIMARY KEY)")).await?;
    database.query(Statement::new("INSERT INTO once VALUES (1)")).await?;
    for sql in ["INSERT INTO once VALUES (1)", "SELECT * FROM nowhere", "SELEKT"] {
        same(&(sql, database.query(Statement::new(sql)).await.is_err()), &(sql, true))?;
    }
    same(
        &database.query(Statement::new("SELECT id FROM once")).await?,
        &vec![Row(vec![Sql::Integer(1)])],
    )
}

async fn database_batches_are_all_or_nothing(Platform { database, .. }: &Platform) -> Outcome {
    database.query(Statement::new("CREATE TABLE batched (id INTEGER PRIMARY KEY)")).await?;
    let insert = |ids: [i64; 2]| {
        ids.map(|id| Statement::new("INSERT INTO batched VALUES (?1)").bind(id)).to_vec()
    };
    database.batch(insert([1, 2])).await?;
    same(&database.batch(insert([3, 1])).await.is_err(), &true)?;
    database.batch(insert([4, 5])).await?;
    let rows = database.query(Statement::new("SELECT id FROM batched ORDER BY id")).await?;
    same(&rows.iter().map(|row| row.integer(0)).collect::<Result<Vec<_>, _>>()?, &vec![1, 2, 4, 5])
}

async fn database_upserts_are_atomic(Platform { database, .. }: &Platform) -> Outcome {
    database
        .query(Statement::new("CREATE TABLE counters (id INTEGER PRIMARY KEY, count INTEGER)"))
        .await?;
    let count = "INSERT INTO counters VALUES (1, 1) ON CONFLICT DO UPDATE SET count = count + 1 RETURNING count";
    let results = try_join_all((0..20).map(|_| database.query(Statement::new(count)))).await?;
    let mut counts =
        results.iter().flatten().map(|row| row.integer(0)).collect::<Result<Vec<_>, _>>()?;
    counts.sort_unstable();
    same(&counts, &(1..=20).collect())
}

async fn migrations_survive_a_race(Platform { database, .. }: &Platform) -> Outcome {
    try_join_all((0..8).map(|_| migrate(database.as_ref()))).await?;
    migrate(database.as_ref()).await?;
    same(
        &database.query(Statement::new("SELECT count(*) FROM cache_rows")).await?,
        &vec![Row(vec![Sql::Integer(0)])],
    )
}

async fn hot_cache_sweeps_only_what_has_expired(
    Platform { hot_cache, runtime, .. }: &Platform,
) -> Outcome {
    for (key, ttl) in
        [("a-expired", Duration::ZERO), ("b-kept", MINUTE), ("z-expired", Duration::ZERO)]
    {
        hot_cache.put(key, "value", ttl).await?;
    }
    runtime.sleep(Duration::from_millis(5)).await;
    let mut counts = Vec::new();
    // Slices too small for the whole store still get through it.
    for limit in [2, 2, 2, 2, 2, 2, 100] {
        counts.push(hot_cache.sweep(limit).await?);
    }
    same(&hot_cache.get("b-kept").await?.as_deref(), &Some("value"))?;
    // KV expires values by itself, so it counts nothing. Every other backend has to count exactly.
    if cfg!(all(target_family = "wasm", feature = "worker")) {
        return same(&counts, &vec![None; 7]);
    }
    same(&counts.into_iter().sum::<Option<usize>>(), &Some(2))
}

async fn gate_steps_are_atomic(Platform { database, gate, .. }: &Platform) -> Outcome {
    migrate(database.as_ref()).await?;
    let spend = Spend::new(1, 3, Some("key".to_owned()));
    let decisions = try_join_all((0..20).map(|_| gate.ask::<Budget>("atomic", &spend))).await?;
    same(&decisions.iter().flatten().map(|spent| spent.granted).sum::<u32>(), &3)?;
    same(&gate.ask::<Budget>("another", &Spend::new(1, 3, None)).await?, &None)
}

async fn the_database_can_serve_as_a_gate(
    Platform { database, runtime, .. }: &Platform,
) -> Outcome {
    migrate(database.as_ref()).await?;
    let spend = async |_| {
        let gate: &dyn Gate = &SqlGate::new(Rc::clone(database), Rc::clone(runtime));
        gate.ask::<Budget>("in-sql", &Spend::new(1, 5, Some("key".to_owned()))).await
    };
    let decisions = try_join_all((0..20).map(spend)).await?;
    same(&decisions.iter().flatten().map(|spent| spent.granted).sum::<u32>(), &5)
}

async fn gate_hands_a_large_result_to_those_waiting(
    Platform { database, gate, .. }: &Platform,
) -> Outcome {
    migrate(database.as_ref()).await?;
    let ask = async |event| gate.ask::<Flight>(AWKWARD_TEXT, &event).await;
    let join = |caller: &str, awaiting: Option<&str>| FlightEvent::Join {
        caller: caller.into(),
        awaiting: awaiting.map(String::from),
    };
    let (land, result) = (
        |result| FlightEvent::Land { caller: "first".into(), result },
        "\"".repeat(LARGEST_RESULT_BYTES),
    );
    same(&ask(join("first", None)).await?, &FlightStatus::Lead)?;
    same(&ask(join("second", None)).await?, &FlightStatus::Await("first".into()))?;
    same(&ask(land(None)).await?, &FlightStatus::ResultWanted)?;
    same(&ask(land(Some(result.clone()))).await?, &FlightStatus::Done)?;
    same(&(ask(join("second", Some("first"))).await? == FlightStatus::Landed(result)), &true)?;
    same(&ask(join("later", None)).await?, &FlightStatus::Lead)
}

async fn gate_forgets_idle_cells(Platform { database, gate, runtime, .. }: &Platform) -> Outcome {
    migrate(database.as_ref()).await?;
    let take = async |name, duration| {
        gate.ask::<Capacity>(
            name,
            &CapacityEvent::Take { caller: runtime.random_id(), limit: 1, duration },
        )
        .await
    };
    same(
        &(take("brief", Duration::from_millis(20)).await?, take("held", MINUTE).await?),
        &(true, true),
    )?;
    runtime.sleep(Duration::from_millis(40)).await;
    same(&gate.sweep(100).await?.is_none_or(|deleted| deleted >= 1), &true)?;
    same(&(take("brief", MINUTE).await?, take("held", MINUTE).await?), &(true, false))
}

async fn clock_moves_while_sleeping(Platform { runtime, .. }: &Platform) -> Outcome {
    let start = runtime.now();
    same(&runtime.within(Duration::from_millis(30), runtime.sleep(MINUTE)).await, &None)?;
    let slept = elapsed(start, runtime.now());
    same(
        &(start.as_second() > 1_700_000_000, (Duration::from_millis(25)..MINUTE).contains(&slept)),
        &(true, true),
    )
}

async fn random_bytes_differ(Platform { runtime, .. }: &Platform) -> Outcome {
    let (first, second) = (runtime.random(), runtime.random());
    same(&(first[..16] != second[..16], first[16..] != second[16..]), &(true, true))
}
