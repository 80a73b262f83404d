//! The tokens of a pasted command line that have no effect on the job, with secrets masked.
//!
//! Does not decide which tokens are unused: the parsers report them.

use super::files::strip_credentials;

const MASK: &str = "***";
const SECRET_NAMES: [&str; 9] = [
    "secret",
    "pass",
    "token",
    "credential",
    "apikey",
    ".key",
    ".pw",
    ".sas.",
    "auth",
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct UnusedTokens(pub Vec<UnusedToken>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnusedToken {
    /// One word, or an option with its value.
    pub text: String,
    /// A predicate that follows `text` in a sentence, with no final period.
    pub reason: String,
}

impl UnusedTokens {
    pub(crate) const NO_EFFECT: &str = "does not affect the requests";

    /// Adds `words` as one token, unless `words` is empty.
    pub(crate) fn add_words(&mut self, words: &[&str], reason: impl Into<String>) {
        if words.is_empty() {
            return;
        }
        let mut masked_words = Vec::new();
        let mut previous_word = "";
        for word in words {
            let follows_secret_option = previous_word.starts_with('-')
                && !previous_word.contains('=')
                && contains_secret_name(previous_word);
            // After `-p`, a number is a parallelism or a port.
            let is_password = previous_word == "-p" && word.parse::<u16>().is_err();
            masked_words.push(if follows_secret_option || is_password {
                MASK.into()
            } else {
                mask_secret(word)
            });
            previous_word = word;
        }
        self.0.push(UnusedToken {
            text: masked_words.join(" "),
            reason: reason.into(),
        });
    }

    pub(crate) fn token_count(&self) -> usize {
        self.0.len()
    }

    /// Keeps the first `count` tokens.
    pub(crate) fn truncate_tokens(&mut self, count: usize) {
        self.0.truncate(count);
    }
}

fn contains_secret_name(text: &str) -> bool {
    let text = text.to_ascii_lowercase().replace(['_', '-'], ".");
    SECRET_NAMES.iter().any(|name| text.contains(name))
}

/// Masks everything after the first `=` that follows the name of a secret.
fn mask_secret(word: &str) -> String {
    // Oracle's URLs have the format `jdbc:oracle:thin:USER/PASSWORD@HOST`.
    if word.contains("jdbc:oracle:")
        && let Some((credentials, address)) = word.rsplit_once('@')
        && let Some((user, _)) = credentials.split_once('/')
    {
        return format!("{user}/{MASK}@{address}");
    }
    let mut prefix_length = 0;
    for part in word.split_inclusive('=') {
        prefix_length += part.len();
        if part.ends_with('=') && contains_secret_name(part) {
            return strip_credentials(&word[..prefix_length]) + MASK;
        }
    }
    strip_credentials(word)
}
