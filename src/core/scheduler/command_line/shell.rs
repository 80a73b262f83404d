//! Splits pasted shell text into commands and words.
//!
//! Knows nothing of the programs, and runs nothing.

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::str::Chars;

use crate::base::input_limits;
use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct ShellCommand {
    pub(crate) words: Vec<String>,
    /// Redirections, each with its target.
    pub(crate) redirections: Vec<String>,
    /// Curly quotes were read as quotes. A shell treats them as ordinary characters.
    pub(crate) has_curly_quotes: bool,
}

#[derive(Default)]
struct ShellTokenizer {
    commands: Vec<ShellCommand>,
    command: ShellCommand,
    /// `None` between words. A pair of quotes is an empty word.
    word: Option<String>,
    /// The operator of a redirection whose target is being read.
    redirection: Option<String>,
    variables: BTreeMap<String, String>,
    /// The total length of all expansions, which [`input_limits::EXPANSION_BYTES`] bounds.
    expanded_bytes: usize,
    /// How many conditionals and loops enclose the command.
    block_depth: usize,
}

/// Expands the variables that `text` assigns. Other variables and command substitutions stay as
/// written.
pub(crate) fn split_commands(text: &str) -> Result<Vec<ShellCommand>> {
    let text = normalize_whitespace(text);
    let mut characters = text.trim_start_matches('\u{feff}').chars().peekable();
    let mut tokenizer = ShellTokenizer::default();
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next() {
                Some('\n') | None => {}
                Some(escaped) => tokenizer.get_or_insert_word().push(escaped),
            },
            '\'' => tokenizer.read_quoted_string(&mut characters, &['\''])?,
            '"' => tokenizer.read_quoted_string(&mut characters, &['"'])?,
            '‘' | '’' => tokenizer.read_quoted_string(&mut characters, &['\'', '‘', '’'])?,
            '“' | '”' => tokenizer.read_quoted_string(&mut characters, &['"', '“', '”'])?,
            '$' => tokenizer.read_unquoted_expansion(&mut characters)?,
            '`' => tokenizer.read_backquoted_command(&mut characters),
            '#' if tokenizer.word.is_none() => skip_comment(&mut characters),
            '<' | '>' => tokenizer.read_redirection(character, &mut characters),
            '&' if characters.peek() == Some(&'>') => {
                tokenizer.read_redirection(character, &mut characters)
            }
            '\n' | ';' | '&' | '|' => tokenizer.end_command(),
            _ if character.is_whitespace() => tokenizer.end_word(),
            _ => tokenizer.get_or_insert_word().push(character),
        }
    }
    tokenizer.end_command();
    Ok(tokenizer.commands)
}

/// The name and the value of a word such as `QUEUE=etl`.
pub(crate) fn parse_assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=')
        .filter(|(name, _)| !name.is_empty() && name.chars().all(is_name_character))
}

impl ShellTokenizer {
    fn get_or_insert_word(&mut self) -> &mut String {
        self.word.get_or_insert_default()
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match self.redirection.take() {
            Some(operator) => self.command.redirections.push(operator + &word),
            None => self.command.words.push(word),
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        self.command.redirections.extend(self.redirection.take());
        let command = std::mem::take(&mut self.command);
        match command.words.first().map_or("", String::as_str) {
            "if" | "for" | "while" | "until" | "case" => self.block_depth += 1,
            "fi" | "done" | "esac" => self.block_depth = self.block_depth.saturating_sub(1),
            _ => {}
        }
        self.apply_assignments(&command.words);
        if !command.words.is_empty() || !command.redirections.is_empty() {
            self.commands.push(command);
        }
    }

    /// Updates `variables` if `words` are only assignments, after any leading keywords.
    fn apply_assignments(&mut self, words: &[String]) {
        let assignments: Option<Vec<_>> = words
            .iter()
            .skip_while(|word| can_precede_assignment(word))
            .map(|word| parse_assignment(word))
            .collect();
        for (name, value) in assignments.unwrap_or_default() {
            // Only the shell knows whether a conditional assignment runs.
            if self.block_depth > 0 {
                self.variables.remove(name);
            } else {
                self.variables.insert(name.into(), value.into());
            }
        }
    }

    /// Appends a command substitution to the current word as it is written.
    fn read_backquoted_command(&mut self, characters: &mut Peekable<Chars>) {
        let word = self.get_or_insert_word();
        word.push('`');
        word.extend(characters.take_while(|&next| next != '`'));
        word.push('`');
    }

    /// Reads up to any of `closing_quotes`, of which the first is the straight quote.
    fn read_quoted_string(
        &mut self,
        characters: &mut Peekable<Chars>,
        closing_quotes: &[char],
    ) -> Result<()> {
        let allows_expansion = closing_quotes[0] == '"';
        self.command.has_curly_quotes |= closing_quotes.len() > 1;
        // Empty quotes are a word too.
        self.word.get_or_insert_default();
        while let Some(character) = characters.next() {
            match character {
                _ if closing_quotes.contains(&character) => return Ok(()),
                '$' if allows_expansion => {
                    let expansion = self.read_expansion(characters)?;
                    self.get_or_insert_word().push_str(&expansion);
                }
                '\\' if allows_expansion => {
                    match characters.next_if(|next| "\"$`\\\n".contains(*next)) {
                        Some('\n') => {}
                        escaped => self.get_or_insert_word().push(escaped.unwrap_or('\\')),
                    }
                }
                _ => self.get_or_insert_word().push(character),
            }
        }
        Err(Error::invalid_job(format!(
            "the text ends inside quotation marks: a closing {} is missing",
            closing_quotes[0]
        )))
    }

    /// Outside quotes and assignments, a variable's value is split into words.
    fn read_unquoted_expansion(&mut self, characters: &mut Peekable<Chars>) -> Result<()> {
        let expansion = self.read_expansion(characters)?;
        let is_in_prefix = self
            .command
            .words
            .first()
            .is_none_or(|word| word == "export" || parse_assignment(word).is_some());
        let is_assignment =
            is_in_prefix && self.word.as_deref().and_then(parse_assignment).is_some();
        if is_assignment || expansion.starts_with('$') {
            self.get_or_insert_word().push_str(&expansion);
            return Ok(());
        }
        for character in expansion.chars() {
            if character.is_whitespace() {
                self.end_word()
            } else {
                self.get_or_insert_word().push(character)
            }
        }
        Ok(())
    }

    /// Reads what follows a `$`. Returns the variable's value, or the source text if the value is
    /// unknown.
    fn read_expansion(&mut self, characters: &mut Peekable<Chars>) -> Result<String> {
        let source = read_expansion_source(characters);
        let expression = source.strip_circumfix('{', '}').unwrap_or(&source);
        let name = expression
            .split_once(":-")
            .map_or(expression, |(name, _)| name);
        let expansion = match self.variables.get(name) {
            Some(value) => value.clone(),
            None => format!("${source}"),
        };
        self.expanded_bytes += expansion.len();
        input_limits::EXPANSION_BYTES.check_count(self.expanded_bytes)?;
        Ok(expansion)
    }

    fn read_redirection(&mut self, first_character: char, characters: &mut Peekable<Chars>) {
        let file_descriptor = self.word.take_if(|word| word == "1" || word == "2");
        self.end_word();
        let mut operator = file_descriptor.unwrap_or_default();
        operator.push(first_character);
        while let Some(character) = characters.next_if(|next| "<>&".contains(*next)) {
            operator.push(character);
        }
        self.redirection = Some(operator);
    }
}

/// Editors insert no-break spaces, and a space after a continuation backslash is invisible.
fn normalize_whitespace(text: &str) -> String {
    let text = text.replace('\u{a0}', " ").replace("\r\n", "\n");
    let lines: Vec<_> = text.split(['\n', '\r']).map(str::trim_end).collect();
    lines.join("\n")
}

fn skip_comment(characters: &mut Peekable<Chars>) {
    while characters.next_if(|&next| next != '\n').is_some() {}
}

/// Reads a variable name, or a balanced `{…}` or `(…)` including the brackets.
fn read_expansion_source(characters: &mut Peekable<Chars>) -> String {
    let mut source = String::new();
    let Some(opening_bracket) = characters.next_if(|next| "({".contains(*next)) else {
        while let Some(character) = characters.next_if(|&next| is_name_character(next)) {
            source.push(character);
        }
        return source;
    };
    let closing_bracket = if opening_bracket == '(' { ')' } else { '}' };
    source.push(opening_bracket);
    let mut depth = 1;
    while depth > 0
        && let Some(character) = characters.next()
    {
        if character == opening_bracket {
            depth += 1;
        } else if character == closing_bracket {
            depth -= 1;
        }
        source.push(character);
    }
    source
}

fn can_precede_assignment(word: &str) -> bool {
    let is_case_pattern = word.ends_with(')') && !word.contains('=');
    is_case_pattern || matches!(word, "export" | "readonly" | "then" | "else" | "do")
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
