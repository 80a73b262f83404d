//! One placement rule, independent of whether it is written as a mapping or as JSON.

use crate::QueuePathExt;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PlacementRule {
    pub rule_type: RuleType,
    /// `None` for every user or every application.
    pub matches: Option<String>,
    pub policy: PlacementPolicy,
    /// The parent queue, the custom placement or the new default queue, depending on `policy`.
    pub queue: Option<String>,
    pub fallback: FallbackResult,
    pub allows_creation: bool,
}

macro_rules! define_rule_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $json:literal $title:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($variant),* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The value in a JSON rule.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $json),* }
            }

            pub fn title(self) -> &'static str {
                match self { $(Self::$variant => $title),* }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|choice| choice.name() == name)
            }
        }
    };
}

define_rule_enum! {
    /// The attribute of an application that a rule matches.
    RuleType {
        User "user" "user",
        Group "group" "group",
        Application "application" "application name",
    }
}

define_rule_enum! {
    PlacementPolicy {
        Custom "custom" "A queue or a pattern",
        Specified "specified" "The requested queue",
        User "user" "A queue named after the user",
        PrimaryGroup "primaryGroup" "A queue named after the primary group",
        SecondaryGroup "secondaryGroup" "A queue named after a secondary group",
        PrimaryGroupUser "primaryGroupUser" "The user's queue below the primary group's",
        SecondaryGroupUser "secondaryGroupUser" "The user's queue below a secondary group's",
        ApplicationName "applicationName" "A queue named after the application",
        DefaultQueue "defaultQueue" "The default queue",
        SetDefaultQueue "setDefaultQueue" "No queue: sets the default queue",
        Reject "reject" "No queue: rejects the application",
    }
}

define_rule_enum! {
    /// The action if a rule matches but its queue cannot accept the application.
    FallbackResult {
        Skip "skip" "Next rule",
        Default "placeDefault" "Default queue",
        Reject "reject" "Reject",
    }
}

impl PlacementRule {
    /// The rule that is equivalent to a queue mapping.
    pub fn from_mapping(rule_type: RuleType, matches: Option<&str>, target: &str) -> Self {
        Self {
            rule_type,
            matches: matches.map(Into::into),
            policy: PlacementPolicy::Custom,
            queue: Some(target.into()),
            fallback: FallbackResult::Default,
            allows_creation: true,
        }
    }

    /// The path of the target queue, whose segments may be variables.
    pub fn build_target_pattern(&self) -> Option<String> {
        if let Some(suffix) = self.policy.relative_pattern() {
            return Some(match &self.queue {
                Some(parent) => parent.join_child(suffix),
                None => suffix.into(),
            });
        }
        match self.policy {
            PlacementPolicy::Custom => self.queue.clone(),
            PlacementPolicy::Specified => Some("%specified".into()),
            PlacementPolicy::DefaultQueue => Some("%default".into()),
            _ => None,
        }
    }

    /// The equivalent rule with the predefined policy for its target pattern, if there is one.
    pub(crate) fn with_named_policy(&self) -> Self {
        let pattern = self.build_target_pattern().unwrap_or_default();
        for &policy in PlacementPolicy::ALL.iter().rev() {
            let Some(prefix) = policy
                .relative_pattern()
                .and_then(|suffix| pattern.strip_suffix(suffix))
            else {
                continue;
            };
            let queue = match prefix.strip_suffix('.') {
                Some(parent) if !parent.contains('%') => Some(parent.to_owned()),
                None if prefix.is_empty() => None,
                _ => continue,
            };
            return Self {
                policy,
                queue,
                ..self.clone()
            };
        }
        self.clone()
    }
}

impl PlacementPolicy {
    /// The JSON field for [`PlacementRule::queue`].
    pub fn queue_field(self) -> Option<&'static str> {
        match self {
            Self::Custom => Some("customPlacement"),
            Self::SetDefaultQueue => Some("value"),
            _ => self.relative_pattern().map(|_| "parentQueue"),
        }
    }

    /// Whether the policy selects a queue, so that the fallback can apply.
    pub fn has_target_queue(self) -> bool {
        !matches!(self, Self::SetDefaultQueue | Self::Reject)
    }

    pub fn relative_pattern(self) -> Option<&'static str> {
        Some(match self {
            Self::User => "%user",
            Self::PrimaryGroup => "%primary_group",
            Self::SecondaryGroup => "%secondary_group",
            Self::PrimaryGroupUser => "%primary_group.%user",
            Self::SecondaryGroupUser => "%secondary_group.%user",
            Self::ApplicationName => "%application",
            _ => return None,
        })
    }
}
