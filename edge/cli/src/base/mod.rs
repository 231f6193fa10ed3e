//! What every command needs: input, output and errors.

mod output;
pub(crate) mod saved;
mod usage;

pub(crate) use self::output::{pretty, print, print_json, write};
pub(crate) use self::usage::{Interrupted, Usage, name_and_value, usage};

pub(crate) fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    tokio::task::LocalSet::new().block_on(&runtime, work)
}

pub(crate) fn now() -> jiff::Timestamp {
    sitely_kv_adapters::Runtime::now(&sitely_kv_adapters::native::SystemRuntime)
}

pub(crate) fn random_id() -> String {
    <dyn sitely_kv_adapters::Runtime>::random_id(&sitely_kv_adapters::native::SystemRuntime)
}
