//! What many agents have in common, worked out once for all of them.

use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use mcpform_yaml::Document;
use rustc_hash::FxHashMap;

use crate::connect::{Address, UrlFault};
use crate::files::FileId;
use crate::secrets::{self, Secret};

/// A file, and the digest of its text.
type Version = (FileId, u64);

/// It lives as long as one analysis, so it does not grow while the user types.
#[derive(Default)]
pub(crate) struct Cache {
    urls: Mutex<FxHashMap<String, (Address, Option<UrlFault>)>>,
    secrets: Mutex<FxHashMap<Version, Arc<[Secret]>>>,
}

fn cached<K: Eq + Hash, V: Clone>(cache: &Mutex<FxHashMap<K, V>>, key: K, compute: impl FnOnce(&K) -> V) -> V {
    let locked = || cache.lock().unwrap_or_else(PoisonError::into_inner);
    let known = locked().get(&key).cloned();
    known.unwrap_or_else(|| {
        let value = compute(&key);
        locked().insert(key, value.clone());
        value
    })
}

impl Cache {
    pub(super) fn parse_url(&self, url: String) -> (Address, Option<UrlFault>) {
        cached(&self.urls, url, |url| (url.as_str().into(), UrlFault::of(url)))
    }

    pub(super) fn secrets_in(&self, included: &Document) -> Arc<[Secret]> {
        cached(&self.secrets, (FileId::of(included), included.digest()), |_| secrets::in_document(included).into())
    }
}
