//! A real ResourceManager on 127.0.0.1, with the mutation API enabled.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use headroom_e2e::get_project_root;

/// Terminates the process on drop.
pub struct ResourceManagerProcess {
    pub address: String,
    pub case_directory: PathBuf,
    version: String,
    port: u16,
    process: Child,
}

impl ResourceManagerProcess {
    pub fn start_process(version: &str, case_directory: &Path) -> Result<Self> {
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let process = spawn_referee(version, case_directory, port)?;
        let address = format!("http://127.0.0.1:{port}");
        let mut server = Self {
            address,
            case_directory: case_directory.into(),
            version: version.into(),
            port,
            process,
        };
        server.wait_until_listening()?;
        Ok(server)
    }

    /// Restarts on the same port. The memory store loses all mutations.
    pub fn restart_process(&mut self) -> Result<()> {
        self.stop_process();
        self.process = spawn_referee(&self.version, &self.case_directory, self.port)?;
        self.wait_until_listening()
    }

    fn wait_until_listening(&mut self) -> Result<()> {
        let output = self
            .process
            .stdout
            .as_mut()
            .context("the referee has no stdout")?;
        let first_line = BufReader::new(output).lines().next().transpose()?;
        ensure!(
            first_line
                .as_ref()
                .is_some_and(|line| line.starts_with("listening")),
            "expected the referee to print `listening`, found {first_line:?}"
        );
        Ok(())
    }

    fn stop_process(&mut self) {
        if self.process.try_wait().is_ok_and(|status| status.is_none()) {
            // SIGTERM, unlike the SIGKILL of `Child::kill`, lets the script terminate its JVM.
            Command::new("kill")
                .arg(self.process.id().to_string())
                .status()
                .ok();
            self.process.wait().ok();
        }
    }
}

impl Drop for ResourceManagerProcess {
    fn drop(&mut self) {
        self.stop_process();
    }
}

fn spawn_referee(version: &str, case_directory: &Path, port: u16) -> Result<Child> {
    let mut referee = Command::new(get_project_root().join("tests/referee/referee"));
    referee
        .args([version, "serve"])
        .arg(case_directory)
        .arg(port.to_string())
        .env("REFEREE_CORS", "true");
    Ok(referee.stdout(Stdio::piped()).spawn()?)
}
