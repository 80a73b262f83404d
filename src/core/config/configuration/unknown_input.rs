//! An input of the ResourceManager that the open files refer to, but do not supply.

use super::environment::ProcessEnvironment;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnknownInput {
    pub kind: UnknownInputKind,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum UnknownInputKind {
    EnvironmentVariable,
    SystemProperty,
    Class,
    File,
}

impl UnknownInput {
    pub(crate) fn new(kind: UnknownInputKind, name: &str) -> Self {
        Self {
            kind,
            name: name.into(),
        }
    }

    /// A noun phrase, such as "the class com.example.Policy".
    pub fn format_description(&self) -> String {
        format!("the {} {}", self.kind.name(), self.name)
    }
}

impl UnknownInputKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::EnvironmentVariable => "environment variable",
            Self::SystemProperty => "system property",
            Self::Class => "class",
            Self::File => "file",
        }
    }
}

impl ProcessEnvironment {
    /// The variables, system properties and classes that have been supplied.
    pub(crate) fn list_supplied_inputs(&self) -> Vec<UnknownInput> {
        let variables = self
            .variables
            .keys()
            .map(|name| UnknownInput::new(UnknownInputKind::EnvironmentVariable, name));
        let properties = self
            .system_properties
            .keys()
            .map(|name| UnknownInput::new(UnknownInputKind::SystemProperty, name));
        let classes = self
            .installed_classes
            .iter()
            .map(|name| UnknownInput::new(UnknownInputKind::Class, name));
        variables.chain(properties).chain(classes).collect()
    }

    /// The supplied value of `unknown`, which is empty for an installed class.
    pub fn get_value(&self, unknown: &UnknownInput) -> Option<&str> {
        match unknown.kind {
            UnknownInputKind::EnvironmentVariable => {
                self.variables.get(&unknown.name).map(String::as_str)
            }
            UnknownInputKind::SystemProperty => self
                .system_properties
                .get(&unknown.name)
                .map(String::as_str),
            UnknownInputKind::Class => self.installed_classes.contains(&unknown.name).then_some(""),
            UnknownInputKind::File => None,
        }
    }

    /// Supplies `unknown`, or withdraws it if `value` is `None`. A file is supplied by opening it
    /// instead.
    pub fn set_value(&mut self, unknown: &UnknownInput, value: Option<&str>) {
        let name = unknown.name.clone();
        let values = match unknown.kind {
            UnknownInputKind::EnvironmentVariable => &mut self.variables,
            UnknownInputKind::SystemProperty => &mut self.system_properties,
            UnknownInputKind::Class => {
                if value.is_some() {
                    self.installed_classes.insert(name);
                } else {
                    self.installed_classes.remove(&name);
                }
                return;
            }
            UnknownInputKind::File => return,
        };
        match value {
            Some(value) => values.insert(name, value.into()),
            None => values.remove(&name),
        };
    }
}
