//! Jobs from pasted shell text. The text is only parsed, never run.
//!
//! Knows nothing of a program's options: each framework client parses its own arguments.

mod files;
mod shell;
mod unused;

pub(crate) use files::parse_file_list;
pub use unused::{UnusedToken, UnusedTokens};

use super::admission::Submission;
use super::client::{Framework, JobSizing};
use super::localization::LocalResource;
use super::workload::Job;
use crate::base::input_limits;
use crate::config::PropertyMap;
use crate::config::keys::PREFIX;
use crate::config::xml::get_file_name;
use crate::{Error, Result};
use shell::ShellCommand;

pub const SUPPORTED_PROGRAMS: &str = "spark-submit, flink run, yarn-session.sh, hadoop jar, \
    distcp, streaming, sqoop, hive and beeline";

const USER_VARIABLE: &str = "HADOOP_USER_NAME";

/// A job for each command that submits an application.
#[derive(Clone, Debug, PartialEq)]
pub struct ParsedCommands {
    pub jobs: Vec<Job>,
    pub unused_tokens: UnusedTokens,
}

/// The result of parsing a client's arguments. An empty `submission.user` means the user who runs
/// the command.
#[derive(Default)]
pub(crate) struct ClientInvocation {
    pub(crate) submission: Submission,
    pub(crate) properties: PropertyMap,
    pub(crate) files: Vec<LocalResource>,
}

impl ParsedCommands {
    /// Whether pasted `text` is meant as a command line and not as a configuration.
    pub fn is_command_line(text: &str) -> bool {
        let is_configuration = text.trim_start().starts_with(['<', '{', '['])
            || text.lines().any(|line| line.starts_with(PREFIX));
        if is_configuration || text.len() > input_limits::COMMAND_BYTES.maximum {
            return false;
        }
        let joined_text = text.replace("\\\r\n", " ").replace("\\\n", " ");
        joined_text.lines().any(|line| {
            let words: Vec<_> = line.split_whitespace().collect();
            find_program(&words).is_some()
        })
    }

    /// `user` submits each job, unless `text` names another user. An invalid command is listed in
    /// `unused_tokens`. If no command defines a job, the first error is returned.
    pub fn parse(text: &str, user: &str) -> Result<Self> {
        input_limits::COMMAND_BYTES.check_count(text.len())?;
        let mut parsed = Self {
            jobs: Vec::new(),
            unused_tokens: UnusedTokens::default(),
        };
        let mut login_user = user.to_owned();
        let mut first_error = None;
        for command in shell::split_commands(text)? {
            let words: Vec<_> = command.words.iter().map(String::as_str).collect();
            if let Some((program_index, framework)) = find_program(&words) {
                let (prefix, invocation) = words.split_at(program_index);
                let user = parsed.parse_command_prefix(prefix).unwrap_or(&login_user);
                if let Err(error) = parsed.add_job(framework, invocation, user) {
                    first_error.get_or_insert(error);
                }
            } else if let Some(user) = find_login_user(&words) {
                login_user = user.into();
            } else {
                parsed.record_unrecognized_command(&words);
            }
            input_limits::JOBS.check_count(parsed.jobs.len())?;
            parsed.record_shell_syntax(&command);
        }
        if !parsed.jobs.is_empty() {
            return Ok(parsed);
        }
        Err(first_error.unwrap_or_else(|| {
            Error::unsupported_input(format!(
                "the text has no supported command outside quotes and here-documents. Headroom \
                 reads {SUPPORTED_PROGRAMS}"
            ))
        }))
    }

    /// `words` start with the program. If they are invalid, they become one unused token.
    fn add_job(&mut self, framework: Framework, words: &[&str], user: &str) -> Result<()> {
        let unused_count = self.unused_tokens.token_count();
        match parse_job(framework, words, user, &mut self.unused_tokens) {
            Ok(job) => {
                self.jobs.push(job);
                Ok(())
            }
            Err(error) => {
                self.unused_tokens.truncate_tokens(unused_count);
                let reason = format!("defines no job: {}", error.kind());
                self.unused_tokens.add_words(words, reason);
                Err(error)
            }
        }
    }

    fn record_shell_syntax(&mut self, command: &ShellCommand) {
        let unused = &mut self.unused_tokens;
        if command.has_curly_quotes {
            let reason = "were read as straight quotes, which a shell would not do";
            unused.add_words(&["“ ” ‘ ’"], reason);
        }
        for redirection in &command.redirections {
            unused.add_words(&[redirection], "is a shell redirection");
        }
    }

    /// Omits the arguments of an unknown program, as any of them may be a password.
    fn record_unrecognized_command(&mut self, words: &[&str]) {
        let is_assignment =
            |word: &&str| *word == "export" || shell::parse_assignment(word).is_some();
        if words.iter().all(is_assignment) {
            return;
        }
        let unused = &mut self.unused_tokens;
        match words {
            [option, ..] if option.starts_with('-') => unused.add_words(
                words,
                "is a separate command, as the line before it ends without a backslash",
            ),
            [program, _, ..] => unused.add_words(&[program, "…"], "submits no application"),
            _ => unused.add_words(words, "submits no application"),
        }
    }

    /// Returns the user that `words`, which precede the program, select. `HADOOP_USER_NAME`
    /// overrides `sudo -u`.
    fn parse_command_prefix<'a>(&mut self, words: &[&'a str]) -> Option<&'a str> {
        let mut words = words.to_vec();
        let user = take_user_variable(&mut words).or_else(|| take_sudo_user(&mut words));
        self.unused_tokens
            .add_words(&words, "comes before the program");
        user
    }
}

/// The first component of a Kerberos `principal`, which is its user under Hadoop's default
/// `auth_to_local` rule.
pub(crate) fn extract_short_name(principal: &str) -> &str {
    principal.split(['/', '@']).next().unwrap_or(principal)
}

/// `words` start with the program. `user` submits the job unless the arguments name another.
fn parse_job(
    framework: Framework,
    words: &[&str],
    user: &str,
    unused: &mut UnusedTokens,
) -> Result<Job> {
    for word in words {
        if word.starts_with(['–', '—', '−']) && word.chars().count() > 1 {
            return Err(Error::invalid_job(format!(
                "{word} begins with a long dash, where an option has hyphens"
            )));
        }
    }
    let program = get_file_name(words[0]);
    let mut invocation = framework
        .client()
        .parse_arguments(program, &words[1..], unused)?;
    if invocation.submission.user.is_empty() {
        invocation.submission.user = user.into();
    }
    for (key, value) in &invocation.properties {
        check_expanded_value(key, value)?;
    }
    check_expanded_value("the queue", &invocation.submission.queue)?;
    check_expanded_value("the user", &invocation.submission.user)?;
    Ok(Job {
        submission: invocation.submission,
        sizing: JobSizing::new(framework, invocation.properties)?,
        files: invocation.files,
        has_stale_requests: false,
    })
}

/// Rejects a `value` that still contains a shell variable or a command substitution.
fn check_expanded_value(name: &str, value: &str) -> Result<()> {
    if !value.contains(['$', '`']) {
        return Ok(());
    }
    Err(Error::invalid_job(format!(
        "{name} is {value}, whose value only the shell knows. Replace it, or assign the variable \
         on an earlier line"
    )))
}

/// Removes the last `HADOOP_USER_NAME=USER` from `words`, and returns the user.
fn take_user_variable<'a>(words: &mut Vec<&'a str>) -> Option<&'a str> {
    let index = words
        .iter()
        .rposition(|word| parse_user_variable(word).is_some())?;
    parse_user_variable(words.remove(index))
}

fn parse_user_variable(word: &str) -> Option<&str> {
    word.strip_prefix(USER_VARIABLE)?.strip_prefix('=')
}

/// Removes `sudo` and its `-u USER` from `words`, and returns the user.
fn take_sudo_user<'a>(words: &mut Vec<&'a str>) -> Option<&'a str> {
    let sudo_index = words.iter().position(|word| *word == "sudo")?;
    let offset = words[sudo_index..]
        .array_windows()
        .position(|[option, _]| matches!(*option, "-u" | "-iu" | "--user"))?;
    let option_index = sudo_index + offset;
    let user = words.remove(option_index + 1);
    words.remove(option_index);
    words.remove(sudo_index);
    Some(user)
}

/// The user that later commands run as, after `export HADOOP_USER_NAME=…` or `kinit`.
fn find_login_user<'a>(words: &[&'a str]) -> Option<&'a str> {
    match words {
        ["export", assignments @ ..] => assignments
            .iter()
            .find_map(|word| parse_user_variable(word)),
        ["kinit", .., principal]
            if !principal.starts_with(['-', '/', '.']) && !principal.ends_with(".keytab") =>
        {
            Some(extract_short_name(principal))
        }
        _ => None,
    }
}

/// The index of the first word that starts a framework's client, and that framework.
fn find_program(words: &[&str]) -> Option<(usize, Framework)> {
    for (index, word) in words.iter().enumerate() {
        let program = get_file_name(word);
        // `hive` is also a user name, and an argument of many other programs.
        if program == "hive" && !is_program_position(&words[..index]) {
            continue;
        }
        for framework in Framework::ALL {
            if framework
                .client()
                .is_invoked_by(program, &words[index + 1..])
            {
                return Some((index, framework));
            }
        }
    }
    None
}

/// Whether the word after `preceding_words` is the program that the command runs.
fn is_program_position(preceding_words: &[&str]) -> bool {
    match preceding_words {
        []
        | [.., "sudo" | "nohup" | "env" | "time" | "exec" | "$"]
        | [.., "-u" | "-iu" | "--user", _] => true,
        [.., last] => shell::parse_assignment(last).is_some(),
    }
}
