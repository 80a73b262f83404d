//! A WebDriver process: geckodriver if `GECKODRIVER` is set, and otherwise ChromeDriver.
//!
//! wasm-bindgen-test selects its driver by the same variables.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result};
use tempfile::TempDir;

/// Terminates the driver and its browser on drop.
pub(crate) struct WebDriverProcess {
    pub is_firefox: bool,
    pub session_id: Option<String>,
    process: Child,
    port: u16,
    /// Contains the browser profile, which the driver does not always delete.
    _profile_directory: TempDir,
}

impl WebDriverProcess {
    pub(crate) fn spawn_process() -> Result<Self> {
        let profile_directory = tempfile::tempdir()?;
        let geckodriver_path = env::var_os("GECKODRIVER");
        let is_firefox = geckodriver_path.is_some();
        let driver_path = geckodriver_path
            .or(env::var_os("CHROMEDRIVER"))
            .unwrap_or_else(|| "chromedriver".into());
        let mut process = Command::new(driver_path)
            .arg("--port=0")
            .env("TMPDIR", profile_directory.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot run the browser's driver; `./dev test` installs it")?;
        let output = process.stdout.take().context("the driver has no stdout")?;
        let mut lines = BufReader::new(output).lines().map_while(Result::ok);
        let port = lines
            .find_map(|line| parse_listening_port(&line))
            .context("the driver exited before it reported its port")?;
        // Drains stdout, because a full pipe would block the driver.
        thread::spawn(move || lines.count());
        Ok(Self {
            is_firefox,
            session_id: None,
            process,
            port,
            _profile_directory: profile_directory,
        })
    }

    pub(crate) fn format_url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// Killing the driver would leave its browser running. This sends the request synchronously,
    /// because `drop` cannot await the WebDriver client.
    fn close_browser(&self, session_id: &str) -> io::Result<()> {
        let port = self.port;
        let mut stream = TcpStream::connect(("127.0.0.1", port))?;
        stream.set_read_timeout(Some(Duration::from_secs(20)))?;
        let request =
            format!("DELETE /session/{session_id} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\r\n");
        stream.write_all(request.as_bytes())?;
        // The driver responds once the browser has exited.
        stream.read_exact(&mut [0])
    }
}

impl Drop for WebDriverProcess {
    fn drop(&mut self) {
        if let Some(session_id) = &self.session_id {
            self.close_browser(session_id).ok();
        }
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

fn parse_listening_port(line: &str) -> Option<u16> {
    let (_, port) = line
        .split_once("started successfully on port ")
        .or(line.split_once("Listening on 127.0.0.1:"))?;
    port.trim_end_matches('.').parse().ok()
}
