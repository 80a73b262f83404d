//! ACLs in the syntax of Hadoop's `AccessControlList`: users, one space, then groups. Knows nothing
//! of inheritance between queues.

use crate::base::display::format_list;
use crate::base::java;
use crate::config::configuration::Configuration;
use crate::config::keys::{Key, PropertyAddress};

/// Each of these ACLs allows a user to submit.
pub(crate) const ACL_KEYS: [Key; 2] = [Key::AclSubmitApplications, Key::AclAdministerQueue];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Acl {
    pub users: Vec<String>,
    pub groups: Vec<String>,
}

/// The ACL entry that matches a user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum AclMatch {
    Everyone,
    User,
    Group(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AclScope {
    Nobody,
    Restricted,
    Everyone,
}

impl Acl {
    pub fn parse(text: &str) -> Self {
        let parse_names = |list| {
            java::split_trimmed_strings(list)
                .into_iter()
                .filter(|name| !name.is_empty())
                .map(Into::into)
                .collect()
        };
        let (users, groups) = split_users_and_groups(text);
        Self {
            users: parse_names(users),
            groups: parse_names(groups),
        }
    }

    /// The ACL in the property `name`. If it is unset, the ACLs of root and of the cluster allow
    /// everyone, and all others nobody.
    pub fn from_property(configuration: &Configuration, name: &str) -> Self {
        if let Some(text) = configuration.get(name) {
            return Self::parse(&text);
        }
        match PropertyAddress::parse(name).queue_path {
            "" | "root" => Self::parse("*"),
            _ => Self::default(),
        }
    }

    /// Splits `input` at commas and whitespace.
    pub fn parse_user_names(input: &str) -> Vec<String> {
        input
            .split([',', ' ', '\t'])
            .filter(|name| !name.is_empty())
            .map(Into::into)
            .collect()
    }

    /// Splits `input` only at commas, since LDAP group names often contain spaces.
    pub fn parse_group_names(input: &str) -> Vec<String> {
        input
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(Into::into)
            .collect()
    }

    /// A message about the first group in `input` that contains a space, where a comma may have
    /// been intended.
    pub fn describe_ambiguous_group(input: &str) -> Option<String> {
        let name = Self::parse_group_names(input)
            .into_iter()
            .find(|name| name.contains(char::is_whitespace))?;
        Some(format!(
            "“{name}” is one group. Separate groups with commas."
        ))
    }

    /// An empty ACL is one space, since Hadoop treats an empty value as unset.
    pub(crate) fn to_property_value(&self) -> String {
        let users = self.users.join(",");
        let groups = self.groups.join(",");
        if groups.is_empty() && !users.is_empty() {
            users
        } else {
            format!("{users} {groups}")
        }
    }

    /// A `*` in a list of several names is not a wildcard.
    pub(crate) fn allows_everyone(&self) -> bool {
        self.users == ["*"] || self.groups == ["*"]
    }

    pub(crate) fn match_user(&self, user: &str, groups: &[String]) -> Option<AclMatch> {
        if self.allows_everyone() {
            Some(AclMatch::Everyone)
        } else if self.users.iter().any(|name| name == user) {
            Some(AclMatch::User)
        } else {
            groups
                .iter()
                .find(|group| self.groups.contains(group))
                .cloned()
                .map(AclMatch::Group)
        }
    }

    pub(crate) fn describe_members(&self) -> String {
        if self.allows_everyone() {
            return "everyone".into();
        }
        let groups = self.groups.iter().map(|group| format!("the group {group}"));
        let members = format_list(self.users.iter().cloned().chain(groups));
        if members.is_empty() {
            "nobody".into()
        } else {
            members
        }
    }
}
impl AclScope {
    pub(crate) fn parse(text: &str) -> Self {
        let (users, groups) = split_users_and_groups(text);
        match (java::trim_whitespace(users), java::trim_whitespace(groups)) {
            ("*", _) | (_, "*") => Self::Everyone,
            ("", "") => Self::Nobody,
            _ => Self::Restricted,
        }
    }
}
fn split_users_and_groups(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}
