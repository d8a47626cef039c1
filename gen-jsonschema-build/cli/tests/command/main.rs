//! The command, run on scratch packages.

mod generate;
mod inspect;
mod port;
mod scratch;
mod setup;
