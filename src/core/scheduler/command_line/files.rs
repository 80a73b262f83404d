//! The files that a command line distributes with its job. Never accesses a file system.

use crate::scheduler::localization::{LocalResource, LocalResourceVisibility};

/// Parses `PATH` or `PATH#LINK` items. Skips `local:` paths, which are on every node already.
pub(crate) fn parse_file_list(list: &str, separator: char, is_archive: bool) -> Vec<LocalResource> {
    list.split(separator)
        .map(str::trim)
        .filter(|item| !item.is_empty() && !item.starts_with("local:"))
        .map(|item| parse_local_resource(item, is_archive))
        .collect()
}

/// Removes `USER:PASSWORD@` and the query, which may be a signature, if `path` is a URL.
pub(crate) fn strip_credentials(path: &str) -> String {
    let Some((scheme, rest)) = path.split_once("://") else {
        return path.into();
    };
    let without_query = rest.split('?').next().unwrap_or(rest);
    let location = match without_query.rsplit_once('@') {
        Some((user_info, location)) if user_info.contains(':') => location,
        _ => without_query,
    };
    format!("{scheme}://{location}")
}

fn parse_local_resource(item: &str, is_archive: bool) -> LocalResource {
    let (path, link) = item.split_once('#').unwrap_or((item, ""));
    let is_remote = path.contains("://") && !path.starts_with("file:");
    // A file on the client host is uploaded again for each application, so none can share it.
    let visibility = if is_remote {
        LocalResourceVisibility::Private
    } else {
        LocalResourceVisibility::Application
    };
    LocalResource {
        path: strip_credentials(path),
        link: link.into(),
        archive: is_archive,
        visibility,
        ..LocalResource::default()
    }
}
