//! A short digest that is the same on every host, since a crawl stores it.

use sha2::{Digest, Sha256};

pub(crate) fn digest<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> String {
    let add = |digest: Sha256, part: P| digest.chain_update(part).chain_update("\n");
    hex::encode(&parts.into_iter().fold(Sha256::new(), add).finalize()[..10])
}
