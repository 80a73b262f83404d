//! Builds the release page.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, ensure};

pub fn get_project_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Returns the output directory of the release page. Each process builds it once, so that no run
/// uses a stale build.
pub fn ensure_release_build() -> Result<PathBuf> {
    static BUILD_RESULT: OnceLock<Result<()>> = OnceLock::new();
    BUILD_RESULT
        .get_or_init(run_trunk_build)
        .as_ref()
        .map_err(|error| anyhow!("{error:#}"))?;
    Ok(get_project_root().join("dist"))
}

fn run_trunk_build() -> Result<()> {
    let status = Command::new("trunk")
        .args(["build", "--release", "--skip-version-check"])
        .current_dir(get_project_root())
        .env("PATH", build_search_path()?)
        // Trunk parses this variable as a boolean flag, and rejects the usual value 1.
        .env_remove("NO_COLOR")
        .status()
        .context("cannot run trunk; `./dev test` installs it")?;
    ensure!(status.success(), "trunk could not build the page");
    Ok(())
}

/// The directory in which `./dev` installs Trunk, wasm-bindgen and axe-core.
pub fn find_tools_directory() -> Option<PathBuf> {
    let cache_directory = match env::var_os("XDG_CACHE_HOME") {
        Some(directory) => PathBuf::from(directory),
        None => env::home_dir()?.join(".cache"),
    };
    Some(cache_directory.join("headroom/tools"))
}

fn build_search_path() -> Result<OsString> {
    let search_path = env::var_os("PATH").unwrap_or_default();
    let mut directories: Vec<_> = env::split_paths(&search_path).collect();
    if let Some(tools_directory) = find_tools_directory() {
        directories.push(tools_directory.join("bin"));
    }
    Ok(env::join_paths(directories)?)
}
