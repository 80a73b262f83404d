//! Tests of the `headroom` binary through its arguments, output, exit status and files.

#![allow(clippy::unwrap_used)]

mod assumptions;
mod check;
mod edit;
#[cfg(unix)]
mod file_writing;
mod impact;
mod interface;
mod json_reference;
mod problem_output;
mod responses;
mod rollout;
mod show;
mod simulation;
mod support;
mod vendors;
