//! A static file server on 127.0.0.1.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use anyhow::{Result, anyhow};
use tiny_http::{Header, Request, Response};

/// Stops on drop.
pub(crate) struct StaticFileServer(Arc<tiny_http::Server>);

impl StaticFileServer {
    pub(crate) fn serve_directory(directory: PathBuf) -> Result<Self> {
        let server =
            Arc::new(tiny_http::Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?);
        let listener = Arc::clone(&server);
        thread::spawn(move || {
            for request in listener.incoming_requests() {
                // The browser may close the connection at any time, which is not a test failure.
                handle_request(request, &directory).ok();
            }
        });
        Ok(Self(server))
    }

    pub(crate) fn format_url(&self) -> String {
        format!("http://{}/", self.0.server_addr())
    }
}

impl Drop for StaticFileServer {
    fn drop(&mut self) {
        self.0.unblock();
    }
}

fn handle_request(request: Request, directory: &Path) -> io::Result<()> {
    let url_path = request.url().split('?').next().unwrap_or_default();
    let path = url_path.trim_start_matches('/');
    let file = directory.join(if path.is_empty() { "index.html" } else { path });
    if path.contains("..") || !file.is_file() {
        return request.respond(Response::empty(404));
    }
    let header = Header::from_bytes("Content-Type", get_media_type(&file))
        .map_err(|()| io::ErrorKind::InvalidInput)?;
    request.respond(Response::from_file(File::open(file)?).with_header(header))
}

fn get_media_type(file: &Path) -> &'static str {
    match file.extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    }
}
