//! A layer of the core refers only to itself and to the layers before it.

use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

const LAYERS: [&str; 11] = [
    "base",
    "resource",
    "config",
    "model",
    "scheduler",
    "edit",
    "lint",
    "format",
    "rollout",
    "tuning",
    "session",
];
const CORE_DIRECTORY: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn crate_root_declares_layers_in_order() {
    assert_eq!(list_root_identifiers_after("mod"), LAYERS);
}

#[test]
fn crate_root_reexports_from_no_layer_but_base() {
    let mut sources = list_root_identifiers_after("use");
    sources.retain(|source| !matches!(source.as_str(), "base" | "arcstr"));
    assert_eq!(sources, [""; 0]);
}

#[test]
fn no_layer_refers_to_later_layer() {
    let mut violations = Vec::new();
    for layer in LAYERS {
        let files = list_source_files(layer);
        assert!(!files.is_empty(), "{layer} has no source files");
        for file in files {
            violations.extend(find_violations(&file, &read_source(&file)));
        }
    }
    assert!(violations.is_empty(), "\n{}", violations.join("\n"));
}

#[test]
fn reference_to_later_layer_is_reported() {
    for (file, source, expected_path) in [
        (
            "model/a.rs",
            "use crate::edit::Command;",
            "crate::edit::Command",
        ),
        (
            "model/a.rs",
            "use crate::{Error, base::java, lint::{Fix}};",
            "crate::lint::Fix",
        ),
        ("model/a.rs", "use crate::{{session}};", "crate::session"),
        (
            "model/a.rs",
            "fn f() { vec![crate::format::parse()]; }",
            "crate::format::parse",
        ),
        (
            "model/a.rs",
            "struct S { a: crate::edit::Draft }",
            "crate::edit::Draft",
        ),
        ("model/a.rs", "use super::super::edit;", "crate::edit"),
        ("model/a.rs", "use super::{b, super::edit};", "crate::edit"),
        ("model/mod.rs", "use super::edit;", "crate::edit"),
        (
            "model/a.rs",
            "mod tests { use super::super::super::edit; }",
            "crate::edit",
        ),
        ("base/a.rs", "use crate::*;", "crate::*"),
    ] {
        assert_eq!(
            find_violations(file, source),
            [format!("{file} refers to {expected_path}")],
            "{source}"
        );
    }
}

#[test]
fn reference_to_same_or_earlier_layer_is_accepted() {
    for source in [
        "use crate::{Error, Result, config::keys, model::edit};",
        "use super::edit;",
        "mod tests { use super::super::edit; }",
        "/// See [`crate::edit`].\npub(crate) const PATH: &str = \"crate::edit\";",
    ] {
        assert_eq!(find_violations("model/a.rs", source), [""; 0], "{source}");
    }
}

/// `file` is relative to `CORE_DIRECTORY`.
fn find_violations(file: &str, source: &str) -> Vec<String> {
    let module_path = file.trim_end_matches(".rs").trim_end_matches("/mod");
    let module: Vec<_> = module_path.split('/').map(String::from).collect();
    let mut paths = Vec::new();
    collect_paths(source.parse().unwrap(), &module, &mut paths);
    paths
        .iter()
        .filter(|path| get_layer_index(path) > get_layer_index(&module))
        .map(|path| format!("{file} refers to crate::{}", path.join("::")))
        .collect()
}

/// A re-export of the crate root counts as `base`. A glob import of the root imports every layer.
fn get_layer_index(path: &[String]) -> usize {
    match path.first().map(String::as_str) {
        Some("*") => LAYERS.len(),
        name => LAYERS
            .iter()
            .position(|&layer| Some(layer) == name)
            .unwrap_or(0),
    }
}

/// Adds the absolute form of each path in `stream` that begins with `crate` or `super`.
fn collect_paths(stream: TokenStream, module: &[String], paths: &mut Vec<Vec<String>>) {
    let tokens = Vec::from_iter(stream);
    let mut remaining = tokens.as_slice();
    loop {
        remaining = match remaining {
            [] => return,
            [
                TokenTree::Ident(keyword),
                TokenTree::Ident(name),
                TokenTree::Group(body),
                rest @ ..,
            ] if keyword == "mod" => {
                let inline_module = [module, &[name.to_string()]].concat();
                collect_paths(body.stream(), &inline_module, paths);
                rest
            }
            [TokenTree::Ident(name), ..] if name == "crate" || name == "super" => {
                resolve_path(remaining, module.to_vec(), paths)
            }
            [TokenTree::Group(group), rest @ ..] => {
                collect_paths(group.stream(), module, paths);
                rest
            }
            [_, rest @ ..] => rest,
        };
    }
}

/// Resolves the path or use tree at the start of `tokens` against `path`, and returns the tokens
/// after it.
fn resolve_path<'a>(
    tokens: &'a [TokenTree],
    mut path: Vec<String>,
    paths: &mut Vec<Vec<String>>,
) -> &'a [TokenTree] {
    let [first, rest @ ..] = tokens else {
        return tokens;
    };
    match first {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
            for use_tree in Vec::from_iter(group.stream()).split(|token| is_punctuation(token, ','))
            {
                resolve_path(use_tree, path.clone(), paths);
            }
            return rest;
        }
        TokenTree::Ident(name) if name == "crate" => path.clear(),
        TokenTree::Ident(name) if name == "super" => _ = path.pop(),
        TokenTree::Ident(name) if name == "self" => {}
        segment => path.push(segment.to_string()),
    }
    match rest {
        [left, right, rest @ ..] if is_punctuation(left, ':') && is_punctuation(right, ':') => {
            resolve_path(rest, path, paths)
        }
        _ => {
            if !paths.contains(&path) {
                paths.push(path);
            }
            rest
        }
    }
}

fn is_punctuation(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punctuation) if punctuation.as_char() == character)
}

fn list_root_identifiers_after(keyword: &str) -> Vec<String> {
    let stream: TokenStream = read_source("lib.rs").parse().unwrap();
    Vec::from_iter(stream)
        .windows(2)
        .filter(|pair| pair[0].to_string() == keyword)
        .map(|pair| pair[1].to_string())
        .collect()
}

fn list_source_files(directory: &str) -> Vec<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(Path::new(CORE_DIRECTORY).join(directory)).unwrap() {
        let entry = entry.unwrap();
        let path = format!("{directory}/{}", entry.file_name().display());
        if entry.file_type().unwrap().is_dir() {
            files.extend(list_source_files(&path));
        } else if path.ends_with(".rs") {
            files.push(path);
        }
    }
    files.sort();
    files
}

fn read_source(file: &str) -> String {
    fs::read_to_string(Path::new(CORE_DIRECTORY).join(file)).unwrap()
}
