//! What a command keeps beside its output, so that the same command can find its job again.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use http::Request;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::base::{pretty, random_id, write};

const FILE: &str = "run.json";

pub(super) struct Resume {
    /// Without one, nothing is kept.
    folder: Option<PathBuf>,
    run: Run,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    /// Of the deployment and the request.
    digest: String,
    idempotency_key: String,
    /// The embedded engine's. It opens nothing but this folder.
    api_key: Option<String>,
}

impl Resume {
    /// What another request has left in the folder is deleted.
    pub(super) fn open(
        folder: Option<PathBuf>,
        (to, request): (&Option<String>, &Request<Vec<u8>>),
    ) -> Result<Self> {
        let digest = Sha256::new()
            .chain_update(format!("{to:?} {}\n", request.uri()))
            .chain_update(request.body());
        let new = Run {
            digest: hex::encode(digest.finalize()),
            idempotency_key: random_id(),
            api_key: None,
        };
        let kept = folder.as_ref().and_then(|folder| {
            serde_json::from_slice::<Run>(&fs::read(folder.join(FILE)).ok()?).ok()
        });
        if let Some(run) = kept.filter(|run| run.digest == new.digest) {
            eprintln!("resuming the job that was stopped");
            return Ok(Self { folder, run });
        }
        let resume = Self { folder, run: new };
        resume.remove().and_then(|()| resume.save()).map(|()| resume)
    }

    pub(super) fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub(super) fn api_key(&self) -> Option<&String> {
        self.run.api_key.as_ref()
    }

    pub(super) fn keep_api_key(&mut self, key: &str) -> Result<()> {
        self.run.api_key = Some(key.to_owned());
        self.save()
    }

    /// So that sending it again gives the same job.
    pub(super) fn idempotent(&self, mut request: Request<Vec<u8>>) -> Result<Request<Vec<u8>>> {
        request.headers_mut().insert("idempotency-key", self.run.idempotency_key.parse()?);
        Ok(request)
    }

    pub(super) fn remove(&self) -> Result<()> {
        let Some(folder) = self.folder().filter(|folder| folder.exists()) else { return Ok(()) };
        fs::remove_dir_all(folder).with_context(|| format!("cannot delete {}", folder.display()))
    }

    fn save(&self) -> Result<()> {
        self.folder().map_or(Ok(()), |folder| write(&folder.join(FILE), pretty(&self.run)))
    }
}
