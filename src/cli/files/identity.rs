//! The identity and attributes of a file on each platform. Knows nothing of its content.

pub use platform::{copy_attributes, has_hard_links, is_same_inode};

#[cfg(unix)]
mod platform {
    use std::collections::BTreeMap;
    use std::ffi::OsString;
    use std::fs::{self, Metadata};
    use std::io;
    use std::os::unix::fs::{MetadataExt, chown};
    use std::path::Path;

    pub fn is_same_inode(left: &Metadata, right: &Metadata) -> bool {
        left.dev() == right.dev() && left.ino() == right.ino()
    }

    pub fn has_hard_links(metadata: &Metadata) -> bool {
        metadata.nlink() > 1
    }

    /// Copies the owner, the mode and the extended attributes, such as ACLs and the SELinux label.
    pub fn copy_attributes(
        source: &Path,
        metadata: &Metadata,
        destination: &Path,
    ) -> io::Result<()> {
        chown(destination, Some(metadata.uid()), Some(metadata.gid()))?;
        let expected = read_extended_attributes(source)?;
        let inherited = read_extended_attributes(destination)?;
        for name in inherited.keys() {
            if !expected.contains_key(name) {
                xattr::remove(destination, name)?;
            }
        }
        for (name, value) in &expected {
            if inherited.get(name) != Some(value) {
                xattr::set(destination, name, value)?;
            }
        }
        fs::set_permissions(destination, metadata.permissions())
    }

    fn read_extended_attributes(path: &Path) -> io::Result<BTreeMap<OsString, Vec<u8>>> {
        let mut attributes = BTreeMap::new();
        let names = match xattr::list(path) {
            Ok(names) => names,
            Err(error) if error.kind() == io::ErrorKind::Unsupported => return Ok(attributes),
            Err(error) => return Err(error),
        };
        for name in names {
            if let Some(value) = xattr::get(path, &name)? {
                attributes.insert(name, value);
            }
        }
        Ok(attributes)
    }
}

/// Without access to a file's attributes, only overwriting preserves them.
#[cfg(not(unix))]
mod platform {
    use std::fs::Metadata;
    use std::io;
    use std::path::Path;

    pub fn is_same_inode(_: &Metadata, _: &Metadata) -> bool {
        false
    }

    pub fn has_hard_links(_: &Metadata) -> bool {
        false
    }

    pub fn copy_attributes(_: &Path, _: &Metadata, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
