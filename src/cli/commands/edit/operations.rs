//! Translates the flags of `headroom edit` into the core's commands.
//!
//! Knows nothing of what a command changes.

use clap::ArgMatches;
use headroom_core::config::keys::qualify_property_name;
use headroom_core::config::queue_tree::QueueLookup;
use headroom_core::edit::{CapacityRequest, Command, NewQueueRequest, RedistributionMode};
use headroom_core::model::settings::{Acl, CapacityValue};
use headroom_core::session::Session;
use headroom_core::{Error, QueuePathExt, Result};

use crate::args::EditOptions;
use crate::output::streams::report_message;

pub struct EditOperation<'a> {
    flag: EditFlag<'a, OperationType>,
    /// Empty unless the flag is `--add`.
    modifiers: Vec<EditFlag<'a, ModifierType>>,
}

/// One occurrence of a flag on the command line.
#[derive(Clone, Copy)]
struct EditFlag<'a, T> {
    flag_type: T,
    name: &'static str,
    argument: &'a str,
    /// The index of `argument` on the command line.
    index: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum OperationType {
    Set,
    Unset,
    Add,
    Rename,
    Move,
    Remove,
    Convert,
}

/// A flag that belongs to the preceding `--add`.
#[derive(Clone, Copy, PartialEq)]
enum ModifierType {
    TakeFrom,
    Partition,
    Maximum,
    SubmitAcl,
}

const OPERATION_FLAGS: &[(&str, OperationType)] = &[
    ("set", OperationType::Set),
    ("unset", OperationType::Unset),
    ("add", OperationType::Add),
    ("rename", OperationType::Rename),
    ("move", OperationType::Move),
    ("remove", OperationType::Remove),
    ("convert", OperationType::Convert),
];

const MODIFIER_FLAGS: &[(&str, ModifierType)] = &[
    ("take-from", ModifierType::TakeFrom),
    ("partition", ModifierType::Partition),
    ("maximum", ModifierType::Maximum),
    ("submit-acl", ModifierType::SubmitAcl),
];

/// Returns the operations in the order of the command line.
pub fn list_operations(matches: &ArgMatches) -> Result<Vec<EditOperation<'_>>> {
    let Some((_, matches)) = matches.subcommand() else {
        return Ok(Vec::new());
    };
    let mut operations = Vec::new();
    for flag in list_flags(matches, OPERATION_FLAGS) {
        operations.push(EditOperation {
            flag,
            modifiers: Vec::new(),
        });
    }
    for modifier in list_flags(matches, MODIFIER_FLAGS) {
        let preceding_count =
            operations.partition_point(|operation| operation.flag.index < modifier.index);
        match operations[..preceding_count].last_mut() {
            Some(operation) if operation.flag.flag_type == OperationType::Add => {
                operation.add_modifier(modifier)?;
            }
            _ => {
                return Err(Error::invalid_value(format!(
                    "--{} must follow an --add",
                    modifier.name
                )));
            }
        }
    }
    Ok(operations)
}

impl<'a> EditOperation<'a> {
    /// Resolves queue names in the current state of `session`, after the earlier operations.
    pub fn to_command(&self, session: &Session, options: &EditOptions) -> Result<Command> {
        let command = match self.flag.flag_type {
            OperationType::Set => {
                let (key, value) = self.flag.split_argument()?;
                return Ok(Command::set_property(resolve_key(session, key), value));
            }
            OperationType::Unset => return build_unset_command(session, self.flag.argument),
            OperationType::Add => self.build_add_command(session)?,
            OperationType::Rename => {
                let (queue, name) = self.flag.split_argument()?;
                Command::RenameQueue {
                    queue: resolve_queue(session, queue)?,
                    name: name.into(),
                }
            }
            OperationType::Move => {
                let (queue, parent) = self.flag.split_argument()?;
                Command::MoveQueue {
                    queue: resolve_queue(session, queue)?,
                    parent: resolve_queue(session, parent)?,
                }
            }
            OperationType::Remove => Command::RemoveQueue {
                queue: resolve_queue(session, self.flag.argument)?,
                redistribution: RedistributionMode::Proportional,
                locked: Vec::new(),
            },
            OperationType::Convert => {
                let (queue, mode) = self.flag.split_argument()?;
                let queue = resolve_queue(session, queue)?;
                let capacity_mode = parse_capacity_mode(mode)?;
                if options.allows_inexact_conversion {
                    Command::ConvertInexactly {
                        queue,
                        capacity_mode,
                    }
                } else {
                    Command::Convert {
                        queue,
                        capacity_mode,
                    }
                }
            }
        };
        if options.should_update_jobs {
            return Ok(Command::WithWorkloadUpdate(Box::new(command)));
        }
        Ok(command)
    }

    fn add_modifier(&mut self, modifier: EditFlag<'a, ModifierType>) -> Result<()> {
        let is_repeated = self
            .modifiers
            .iter()
            .any(|other| other.name == modifier.name);
        if is_repeated && modifier.flag_type != ModifierType::Partition {
            let message = format!("--add {} has --{} twice", self.flag.argument, modifier.name);
            return Err(Error::invalid_value(message));
        }
        self.modifiers.push(modifier);
        Ok(())
    }

    fn build_add_command(&self, session: &Session) -> Result<Command> {
        let resource_types = &session.analysis().settings.types;
        let parse_capacity = |text| CapacityRequest::parse(text, resource_types);
        let (path, capacity) = self.flag.split_argument()?;
        let (parent, name) = path.split_parent().unwrap_or(("root", path));
        let parent = resolve_queue(session, parent)?;
        let mut request = NewQueueRequest::from_name(name);
        request.capacity = parse_capacity(capacity)?;
        for modifier in &self.modifiers {
            match modifier.flag_type {
                ModifierType::TakeFrom => {
                    let donor = resolve_child(session, &parent, modifier.argument)?;
                    request.donors = RedistributionMode::SingleSibling(donor);
                }
                ModifierType::Partition => {
                    let (label, capacity) = modifier.split_argument()?;
                    request
                        .labels
                        .push((label.into(), parse_capacity(capacity)?));
                }
                ModifierType::Maximum => request.maximum = Some(parse_capacity(modifier.argument)?),
                ModifierType::SubmitAcl => request.submit_acl = Some(parse_acl(modifier.argument)?),
            }
        }
        Ok(Command::AddQueue { parent, request })
    }
}

impl<'a, T> EditFlag<'a, T> {
    fn split_argument(&self) -> Result<(&'a str, &'a str)> {
        let Self { name, argument, .. } = *self;
        match argument.split_once('=') {
            Some((left, right)) if !left.trim().is_empty() => Ok((left.trim(), right)),
            _ => Err(Error::invalid_value(format!(
                "--{name} expects NAME=VALUE, but got {argument}"
            ))),
        }
    }
}

/// Returns each occurrence of `flag_types`, in the order of the command line.
fn list_flags<'a, T: Copy>(
    matches: &'a ArgMatches,
    flag_types: &[(&'static str, T)],
) -> Vec<EditFlag<'a, T>> {
    let mut flags = Vec::new();
    for &(name, flag_type) in flag_types {
        let arguments = matches.get_many::<String>(name).unwrap_or_default();
        let indexes = matches.indices_of(name).unwrap_or_default();
        for (index, argument) in indexes.zip(arguments) {
            flags.push(EditFlag {
                flag_type,
                name,
                argument,
                index,
            });
        }
    }
    flags.sort_by_key(|flag| flag.index);
    flags
}

fn build_unset_command(session: &Session, argument: &str) -> Result<Command> {
    if argument.contains('=') {
        let message = format!("--unset expects a key without a value, but got {argument}");
        return Err(Error::invalid_value(message));
    }
    let key = resolve_key(session, argument);
    if session.configuration().get_raw_value(&key).is_none() {
        report_message("note", &format!("{key} is not set."));
    }
    Ok(Command::unset_property(key))
}

/// Adds the scheduler's prefix, unless a property or a variable has exactly this name.
fn resolve_key(session: &Session, name: &str) -> String {
    let configuration = session.configuration();
    if configuration.get_raw_value(name).is_some() || configuration.is_referenced_as_variable(name)
    {
        name.into()
    } else {
        qualify_property_name(name)
    }
}

/// Prefers the child of `parent` to other queues with the same short name.
fn resolve_child(session: &Session, parent: &str, reference: &str) -> Result<String> {
    let path = parent.join_child(reference);
    if session
        .analysis()
        .tree()
        .find_queue_by_path(&path)
        .is_some()
    {
        return Ok(path);
    }
    resolve_queue(session, reference)
}

fn resolve_queue(session: &Session, reference: &str) -> Result<String> {
    let tree = session.analysis().tree();
    match tree.resolve_reference(reference) {
        QueueLookup::Found(id) => Ok(tree[id].path.to_string()),
        QueueLookup::Ambiguous => Err(Error::invalid_value(format!(
            "the queue name {reference} is ambiguous. Use the full path"
        ))),
        QueueLookup::NotFound => Err(Error::queue_not_found(reference)),
    }
}

fn parse_capacity_mode(mode: &str) -> Result<CapacityValue> {
    match mode {
        "percent" => Ok(CapacityValue::PERCENT),
        "weight" => Ok(CapacityValue::WEIGHT),
        "absolute" => Ok(CapacityValue::ABSOLUTE),
        _ => {
            let message = format!("--convert expects percent, weight or absolute, but got {mode}");
            Err(Error::invalid_value(message))
        }
    }
}

/// Hadoop ends the user list at the first space, so it reads `alice, bob` as a user and a group.
fn parse_acl(text: &str) -> Result<Acl> {
    if let Some((users, _)) = text.split_once(' ')
        && users.ends_with(',')
    {
        return Err(Error::invalid_value(format!(
            "--submit-acl {text:?} has a space after a comma, where Hadoop ends the user list. \
             Write \"user1,user2 group1,group2\""
        )));
    }
    Ok(Acl::parse(text))
}
