//! Works off the jobs' queues, one bounded slice at a time. Any number of slices may run at once, anywhere.

mod active;
mod commit;
mod health;
mod leases;
mod run;
mod slice;
mod turn;

pub(crate) use self::leases::{Wanted, next_due};
pub(crate) use self::run::run_slice;
pub(crate) use self::slice::SliceTerms;
