//! Standard output and standard error. Knows nothing of what is printed.

use std::borrow::Cow;
use std::io::{self, BufWriter, StdoutLock, Write};

use anstream::{AutoStream, ColorChoice};

/// Returns buffered standard output. It never strips escape sequences, because `edit` prints
/// files byte for byte.
pub fn open_stdout() -> impl Write {
    BufWriter::new(PipeWriter {
        stdout: io::stdout().lock(),
        is_closed: false,
    })
}

/// True on a terminal, unless `NO_COLOR` is set. `CLICOLOR_FORCE` forces color elsewhere.
pub fn is_stdout_colored() -> bool {
    AutoStream::auto(io::stdout()).current_choice() == ColorChoice::AlwaysAnsi
}

pub fn is_stderr_colored() -> bool {
    AutoStream::auto(io::stderr()).current_choice() == ColorChoice::AlwaysAnsi
}

/// Writes one line that may contain text from the input.
pub fn write_line(output: &mut impl Write, text: &str) -> io::Result<()> {
    writeln!(output, "{}", sanitize_text(text))
}

/// Prints `PREFIX: MESSAGE` on standard error.
pub fn report_message(prefix: &str, message: &str) {
    write_stderr_text(|stderr| write_line(stderr, &format!("{prefix}: {message}")));
}

/// Prints on standard error, whose failure must not change the output or the exit status.
pub fn write_stderr_text(write_text: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) {
    let mut buffer = Vec::new();
    if write_text(&mut buffer).is_ok() {
        io::stderr().write_all(&buffer).ok();
    }
}

/// Replaces control characters, which a terminal or a CI log would interpret.
pub fn sanitize_text(text: &str) -> Cow<'_, str> {
    if text.contains(char::is_control) {
        text.replace(char::is_control, "\u{fffd}").into()
    } else {
        text.into()
    }
}

/// Discards the output after the reader has closed the pipe, so that `| head` does not change the
/// exit status.
struct PipeWriter {
    stdout: StdoutLock<'static>,
    is_closed: bool,
}

impl PipeWriter {
    fn run_stdout_operation(
        &mut self,
        operation: impl FnOnce(&mut StdoutLock) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.is_closed {
            return Ok(());
        }
        match operation(&mut self.stdout) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.is_closed = true;
                Ok(())
            }
            result => result,
        }
    }
}

impl Write for PipeWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.run_stdout_operation(|stdout| stdout.write_all(bytes))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.run_stdout_operation(|stdout| stdout.flush())
    }
}
