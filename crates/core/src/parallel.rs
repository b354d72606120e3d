//! Work on many files at once, where there are threads.

#[cfg(feature = "parallel")]
pub fn map<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync + Send) -> Vec<R> {
    use rayon::prelude::*;
    // For a few files, starting threads would take longer than the work.
    if items.len() < 8 { items.iter().map(work).collect() } else { items.par_iter().map(work).collect() }
}

#[cfg(not(feature = "parallel"))]
pub fn map<'a, T, R>(items: &'a [T], work: impl Fn(&'a T) -> R) -> Vec<R> {
    items.iter().map(work).collect()
}
