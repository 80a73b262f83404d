//! Queue paths such as `root.analytics.bi`, and the operations on them.
//!
//! The operations are textual and consult no tree: every dot separates two names, and a name may
//! be empty.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;

use arcstr::ArcStr;

/// A shared path, cheap to clone. It dereferences to `str`, which has the operations of
/// [`QueuePathExt`].
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct QueuePath(ArcStr);

/// Path operations on `str`, so that a slice of a property name needs no allocation to use them.
pub trait QueuePathExt {
    /// The parent's path and the last name. `None` for a path without a dot.
    fn split_parent(&self) -> Option<(&str, &str)>;

    fn get_parent_path(&self) -> Option<&str>;

    /// From the parent up to the first name.
    fn iter_ancestor_paths(&self) -> impl DoubleEndedIterator<Item = &str>;

    fn join_child(&self, name: &str) -> String;

    /// Whether the path is `ancestor` or lies below it.
    fn is_within(&self, ancestor: &str) -> bool;

    /// What follows `ancestor` and its dot. `None` unless the path lies below `ancestor`.
    fn strip_ancestor(&self, ancestor: &str) -> Option<&str>;

    /// The path after the subtree at `from` has moved to `to`. A path outside it is unchanged.
    fn rebase_path(&self, from: &str, to: &str) -> String;
}

impl QueuePathExt for str {
    fn split_parent(&self) -> Option<(&str, &str)> {
        self.rsplit_once('.')
    }

    fn get_parent_path(&self) -> Option<&str> {
        Some(self.split_parent()?.0)
    }

    fn iter_ancestor_paths(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.rmatch_indices('.').map(|(end, _)| &self[..end])
    }

    fn join_child(&self, name: &str) -> String {
        [self, ".", name].concat()
    }

    fn is_within(&self, ancestor: &str) -> bool {
        self == ancestor || self.strip_ancestor(ancestor).is_some()
    }

    fn strip_ancestor(&self, ancestor: &str) -> Option<&str> {
        self.strip_prefix(ancestor)?.strip_prefix('.')
    }

    fn rebase_path(&self, from: &str, to: &str) -> String {
        if self.is_within(from) {
            [to, &self[from.len()..]].concat()
        } else {
            self.into()
        }
    }
}

impl QueuePath {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Deref for QueuePath {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl Borrow<str> for QueuePath {
    fn borrow(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for QueuePath {
    fn as_ref(&self) -> &str {
        self.as_str()
    }
}

impl From<&str> for QueuePath {
    fn from(path: &str) -> Self {
        Self(path.into())
    }
}

impl From<String> for QueuePath {
    fn from(path: String) -> Self {
        Self(path.into())
    }
}

impl PartialEq<str> for QueuePath {
    fn eq(&self, other: &str) -> bool {
        self.as_str() == other
    }
}

impl PartialEq<&str> for QueuePath {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl PartialEq<String> for QueuePath {
    fn eq(&self, other: &String) -> bool {
        self.as_str() == other
    }
}

impl fmt::Display for QueuePath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self.as_str(), formatter)
    }
}

impl fmt::Debug for QueuePath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_names_are_segments() {
        assert_eq!("root".join_child(""), "root.");
        assert_eq!("root.".split_parent(), Some(("root", "")));
        assert_eq!("root".get_parent_path(), None);
        assert_eq!(
            Vec::from_iter("root..a".iter_ancestor_paths()),
            ["root.", "root"]
        );
        assert_eq!("root.".strip_ancestor("root"), Some(""));
    }

    #[test]
    fn containment_compares_whole_names() {
        assert!("root.a".is_within("root.a"));
        assert!("root.a.b".is_within("root.a"));
        assert!(!"root.ab".is_within("root.a"));
        assert_eq!("root.a".strip_ancestor("root.a"), None);
    }

    #[test]
    fn rebase_moves_only_the_subtree() {
        for (path, expected) in [
            ("root.a", "root.x.y"),
            ("root.a.b", "root.x.y.b"),
            ("root.ab", "root.ab"),
            ("root", "root"),
        ] {
            assert_eq!(path.rebase_path("root.a", "root.x.y"), expected);
        }
    }
}
