//! Real `cargo` builds of crates outside this repository.

mod copies;
mod derive;
mod modes;
mod random;
mod reruns;
mod scratch;
#[cfg(target_os = "linux")]
mod trouble;
