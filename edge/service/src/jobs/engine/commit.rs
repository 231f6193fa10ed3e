//! Group commit: the transactions that come in while one is being written go together in the next.

use std::cell::RefCell;
use std::collections::VecDeque;

use futures_channel::oneshot;
use futures_util::future::{Either, select};
use futures_util::lock::Mutex;
use sitely_kv_adapters::{Database, Sql, Statement, StoreError};

/// A group takes no further transaction once it has this much text.
const MAX_GROUP_BYTES: usize = 2 << 20;

type Waiting = (Vec<Statement>, oneshot::Sender<Result<(), StoreError>>);

/// It belongs to one invocation, so nobody wakes another's request.
#[derive(Default)]
pub(super) struct GroupCommit {
    waiting: RefCell<VecDeque<Waiting>>,
    writer: Mutex<()>,
}

impl GroupCommit {
    pub(super) async fn commit(
        &self,
        database: &dyn Database,
        statements: Vec<Statement>,
    ) -> Result<(), StoreError> {
        let (sender, mut written) = oneshot::channel();
        self.waiting.borrow_mut().push_back((statements, sender));
        loop {
            let _writing = match select(&mut written, self.writer.lock()).await {
                Either::Left((outcome, _)) => return outcome.map_err(StoreError::database)?,
                Either::Right((lock, _)) => lock,
            };
            let (group, senders): (Vec<_>, Vec<_>) = self.next_group().into_iter().unzip();
            let outcome = database.batch(group.into_iter().flatten().collect()).await;
            senders.into_iter().for_each(|sender| _ = sender.send(outcome.clone()));
        }
    }

    fn next_group(&self) -> Vec<Waiting> {
        let length = |value: &Sql| if let Sql::Text(text) = value { text.len() } else { 0 };
        let (mut waiting, mut group, mut bytes) = (self.waiting.borrow_mut(), Vec::new(), 0);
        while bytes < MAX_GROUP_BYTES
            && let Some(next) = waiting.pop_front()
        {
            bytes +=
                next.0.iter().flat_map(|statement| &statement.params).map(length).sum::<usize>();
            group.push(next);
        }
        group
    }
}
