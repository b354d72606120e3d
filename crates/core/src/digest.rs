//! SHA-256 in hexadecimal, as drafts and lock files store it.

use sha2::{Digest, Sha256};

pub fn full(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

pub fn short(text: &str, digits: usize) -> String {
    full(text)[..digits].to_owned()
}
