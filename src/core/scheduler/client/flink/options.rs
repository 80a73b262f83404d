//! Splits arguments into options as Apache Commons CLI 1.5 does for Flink (`DefaultParser`,
//! stopping at the first argument that is not an option). Knows nothing of what the options mean.

use std::ops::Range;

use crate::base::display::format_list;
use crate::base::java;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OptionArity {
    Flag,
    One,
    /// A key and a value, as two arguments or joined by `=`.
    Property,
    Many,
}

#[derive(Clone, Copy)]
pub(crate) struct OptionSpec {
    pub(crate) short: &'static str,
    /// Empty if the option has no long name.
    pub(crate) long: &'static str,
    pub(crate) arity: OptionArity,
}

pub(crate) struct ParsedOption<'a> {
    pub(crate) spec: OptionSpec,
    pub(crate) values: Vec<&'a str>,
    /// The indexes of the arguments that contain the option and its values.
    pub(crate) range: Range<usize>,
}

pub(crate) struct ParsedArguments<'a> {
    pub(crate) options: Vec<ParsedOption<'a>>,
    /// The first argument that is not an option, and all that follow it.
    pub(crate) operands: Vec<&'a str>,
}

struct OptionParser<'a, 'b> {
    specs: &'b [OptionSpec],
    parsed: ParsedArguments<'a>,
    /// The index of the current argument.
    argument_index: usize,
    /// Whether the last option takes the next argument as a value.
    accepts_value: bool,
}

pub(crate) fn parse_options<'a>(
    specs: &[OptionSpec],
    arguments: &[&'a str],
) -> Result<ParsedArguments<'a>> {
    let parsed = ParsedArguments {
        options: Vec::new(),
        operands: Vec::new(),
    };
    let mut parser = OptionParser {
        specs,
        parsed,
        argument_index: 0,
        accepts_value: false,
    };
    for (index, &argument) in arguments.iter().enumerate() {
        parser.argument_index = index;
        if argument != "--" {
            parser.parse_argument(argument)?;
        }
        if argument == "--" || !parser.parsed.operands.is_empty() {
            parser.parsed.operands.extend(&arguments[index + 1..]);
            break;
        }
    }
    parser.check_last_option()?;
    Ok(parser.parsed)
}

impl<'a> ParsedArguments<'a> {
    /// Of an option that is repeated, Flink reads the first.
    pub(crate) fn find_option_value(&self, short: &str) -> Option<&'a str> {
        let option = self
            .options
            .iter()
            .find(|option| option.spec.short == short)?;
        option.values.first().copied()
    }

    pub(crate) fn has_option(&self, short: &str) -> bool {
        self.options.iter().any(|option| option.spec.short == short)
    }
}

impl<'a> OptionParser<'a, '_> {
    fn parse_argument(&mut self, argument: &'a str) -> Result<()> {
        if self.accepts_value
            && (!self.is_option(argument) || java::parse_float(argument).is_some())
        {
            let unquoted = argument
                .strip_circumfix('"', '"')
                .filter(|inner| !inner.contains('"'));
            self.add_value(unquoted.unwrap_or(argument));
            return Ok(());
        }
        if let Some(body) = argument.strip_prefix("--") {
            return self.parse_long_option(argument, body);
        }
        match argument.strip_prefix('-') {
            Some(body) if !body.is_empty() => self.parse_short_option(argument, body),
            _ => self.stop_at_operand(argument),
        }
    }

    fn parse_long_option(&mut self, argument: &'a str, body: &'a str) -> Result<()> {
        let (name, value) = match body.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (body, None),
        };
        match (&self.list_options_by_long_name(name)[..], value) {
            ([], _) => self.stop_at_operand(argument),
            (&[spec], None) => self.start_option(spec),
            (&[spec], Some(_)) if spec.arity == OptionArity::Flag => self.stop_at_operand(argument),
            (&[spec], Some(value)) => self.add_complete_option(spec, value),
            (matches, _) => {
                let names = format_list(matches.iter().map(|spec| format!("--{}", spec.long)));
                Err(Error::invalid_job(format!(
                    "the option --{name} is ambiguous, as it abbreviates {names}"
                )))
            }
        }
    }

    fn parse_short_option(&mut self, argument: &'a str, body: &'a str) -> Result<()> {
        let (first_letter, tail) = split_first_character(body);
        let first_letter_spec = self.find_option_by_short_name(first_letter);
        let joined_spec = first_letter_spec
            .filter(|spec| matches!(spec.arity, OptionArity::Property | OptionArity::Many));
        if let Some(spec) = self.find_option_by_short_name(body) {
            return self.start_option(spec);
        }
        if tail.is_empty() || tail.starts_with('=') {
            return match first_letter_spec {
                Some(spec) if spec.arity != OptionArity::Flag => {
                    self.add_complete_option(spec, tail.trim_prefix('='))
                }
                _ => self.stop_at_operand(argument),
            };
        }
        if body.contains('=') {
            return match joined_spec {
                Some(spec) => self.add_complete_option(spec, tail),
                None => self.parse_long_option(argument, body),
            };
        }
        if !self.list_options_by_long_name(body).is_empty() {
            return self.parse_long_option(argument, body);
        }
        match (self.find_option_by_long_prefix(body), joined_spec) {
            (Some(spec), _) if spec.arity != OptionArity::Flag => {
                self.add_complete_option(spec, &body[spec.long.len()..])
            }
            (_, Some(spec)) => self.add_complete_option(spec, tail),
            _ => self.parse_concatenated_options(argument, body),
        }
    }

    /// Several one-letter options in one argument, the last of which may have a value: `-dp8`.
    fn parse_concatenated_options(&mut self, argument: &'a str, body: &'a str) -> Result<()> {
        let mut rest = body;
        while !rest.is_empty() {
            let (letter, tail) = split_first_character(rest);
            let Some(spec) = self.find_option_by_short_name(letter) else {
                return self.stop_at_operand(argument);
            };
            self.start_option(spec)?;
            if self.accepts_value && !tail.is_empty() {
                self.add_value(tail);
                break;
            }
            rest = tail;
        }
        Ok(())
    }

    fn start_option(&mut self, spec: OptionSpec) -> Result<()> {
        self.check_last_option()?;
        self.parsed.options.push(ParsedOption {
            spec,
            values: Vec::new(),
            range: self.argument_index..self.argument_index + 1,
        });
        self.accepts_value = spec.arity != OptionArity::Flag;
        Ok(())
    }

    fn add_complete_option(&mut self, spec: OptionSpec, value: &'a str) -> Result<()> {
        self.start_option(spec)?;
        self.add_value(value);
        self.accepts_value = false;
        Ok(())
    }

    fn add_value(&mut self, value: &'a str) {
        let Some(option) = self.parsed.options.last_mut() else {
            return;
        };
        match value.split_once('=') {
            Some((key, value))
                if option.spec.arity == OptionArity::Property && option.values.is_empty() =>
            {
                option.values.extend([key, value]);
            }
            _ => option.values.push(value),
        }
        option.range.end = self.argument_index + 1;
        self.accepts_value = option.spec.arity == OptionArity::Many
            || (option.spec.arity == OptionArity::Property && option.values.len() < 2);
    }

    fn stop_at_operand(&mut self, argument: &'a str) -> Result<()> {
        self.parsed.operands.push(argument);
        Ok(())
    }

    /// Fails if the last option still needs a value.
    fn check_last_option(&self) -> Result<()> {
        let Some(option) = self.parsed.options.last() else {
            return Ok(());
        };
        if !self.accepts_value {
            return Ok(());
        }
        let expected = match option.spec.arity {
            OptionArity::Many if !option.values.is_empty() => return Ok(()),
            OptionArity::Property => "a key, = and a value",
            _ => "a value",
        };
        let short = option.spec.short;
        Err(Error::invalid_job(format!(
            "the option -{short} needs {expected}"
        )))
    }

    fn is_option(&self, argument: &str) -> bool {
        let Some(body) = argument.strip_prefix('-').filter(|body| !body.is_empty()) else {
            return false;
        };
        let name = body.split('=').next().unwrap_or(body);
        let (first_letter, _) = split_first_character(name);
        !self
            .list_options_by_long_name(name.trim_prefix('-'))
            .is_empty()
            || self.find_option_by_long_prefix(body).is_some()
            || self
                .find_option_by_short_name(name.trim_prefix('-'))
                .is_some()
            || self.find_option_by_short_name(first_letter).is_some()
    }

    fn find_option_by_short_name(&self, name: &str) -> Option<OptionSpec> {
        self.specs.iter().copied().find(|spec| spec.short == name)
    }

    /// The option with this long name, or else all whose long names it abbreviates.
    fn list_options_by_long_name(&self, name: &str) -> Vec<OptionSpec> {
        let prefix_matches = self
            .specs
            .iter()
            .copied()
            .filter(|spec| !spec.long.is_empty() && spec.long.starts_with(name));
        match prefix_matches.clone().find(|spec| spec.long == name) {
            Some(spec) => vec![spec],
            None => prefix_matches.collect(),
        }
    }

    /// The longest long name that `body` starts with, where a value of at least two characters
    /// follows.
    fn find_option_by_long_prefix(&self, body: &str) -> Option<OptionSpec> {
        let is_prefix = |spec: &OptionSpec| {
            !spec.long.is_empty()
                && body
                    .strip_prefix(spec.long)
                    .is_some_and(|value| value.len() >= 2)
        };
        self.specs
            .iter()
            .copied()
            .filter(is_prefix)
            .max_by_key(|spec| spec.long.len())
    }
}

fn split_first_character(text: &str) -> (&str, &str) {
    text.split_at(text.chars().next().map_or(0, char::len_utf8))
}
