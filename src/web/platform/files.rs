//! File input from the picker or a drop, and output to downloads or the clipboard.

use gloo::file::{Blob, File, ObjectUrl};
use gloo::timers::callback::Timeout;
use headroom_core::base::input_limits;
use headroom_core::config::xml::SourceFile;
use headroom_core::{Error, Result};
use js_sys::Promise;
use leptos::prelude::{document, window};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    FileSystemDirectoryEntry, FileSystemFileEntry, HtmlAnchorElement, TextDecoder,
    TextDecoderOptions,
};

/// The files of a drop. A dropped directory is replaced by the files directly inside it.
pub struct DroppedFiles {
    pub files: Vec<File>,
    pub has_directory: bool,
}

/// Copies `list`, which is live and becomes empty when its input is cleared.
pub fn collect_selected_files(list: Option<web_sys::FileList>) -> Vec<File> {
    list.map_or_default(|list| gloo::file::FileList::from(list).to_vec())
}

/// Reads `transfer` before the future is polled, because the browser clears it after the event.
pub fn collect_dropped_files(
    transfer: &web_sys::DataTransfer,
) -> impl Future<Output = DroppedFiles> + use<> {
    let items = transfer.items();
    let mut files = Vec::new();
    let mut directories: Vec<FileSystemDirectoryEntry> = Vec::new();
    for item in (0..items.length()).filter_map(|index| items.get(index)) {
        if let Ok(Some(entry)) = item.webkit_get_as_entry()
            && entry.is_directory()
        {
            directories.push(entry.unchecked_into());
        } else if let Ok(Some(file)) = item.get_as_file() {
            files.push(File::from(file));
        }
    }
    async move {
        for directory in &directories {
            files.extend(list_directory_files(directory).await.unwrap_or_default());
        }
        DroppedFiles {
            files,
            has_directory: !directories.is_empty(),
        }
    }
}

pub async fn read_sources(files: Vec<File>) -> Result<Vec<SourceFile>> {
    let mut sources = Vec::new();
    for file in files {
        let name = file.name();
        let byte_count = file.size().try_into().unwrap_or(usize::MAX);
        input_limits::FILE_BYTES
            .check_count(byte_count)
            .map_err(|error| error.with_file(&name))?;
        let Ok(bytes) = gloo::file::futures::read_as_bytes(&file).await else {
            let message =
                "the browser cannot read this file. If it is a directory, drop it on the page";
            return Err(Error::io(message).with_file(&name));
        };
        sources.push(SourceFile::decode_bytes(&name, bytes, decode_text)?);
    }
    Ok(sources)
}

pub fn download_file(name: &str, bytes: &[u8]) {
    const URL_LIFETIME_MS: u32 = 60_000;
    let blob = Blob::new_with_options(bytes, Some("application/octet-stream"));
    let url = ObjectUrl::from(blob);
    if let Ok(element) = document().create_element("a") {
        let link: HtmlAnchorElement = element.unchecked_into();
        link.set_href(&url);
        link.set_download(name);
        link.click();
    }
    // The browser reads the URL asynchronously, so it must not be revoked when `click` returns.
    Timeout::new(URL_LIFETIME_MS, move || drop(url)).forget();
}

/// Returns `false` if the browser denies clipboard access, as it does outside a secure context.
pub async fn copy_to_clipboard(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

async fn list_directory_files(directory: &FileSystemDirectoryEntry) -> Result<Vec<File>, JsValue> {
    let reader = directory.create_reader();
    let mut files = Vec::new();
    loop {
        let promise = Promise::new(&mut |resolve, reject| {
            reader
                .read_entries_with_callback_and_callback(&resolve, &reject)
                .ok();
        });
        let batch: js_sys::Array = JsFuture::from(promise).await?.unchecked_into();
        if batch.length() == 0 {
            return Ok(files);
        }
        for entry in batch.iter() {
            let entry: FileSystemFileEntry = entry.unchecked_into();
            if entry.is_file()
                && let Ok(file) = open_file_entry(&entry).await
            {
                files.push(file);
            }
        }
    }
}

async fn open_file_entry(entry: &FileSystemFileEntry) -> Result<File, JsValue> {
    let promise = Promise::new(&mut |resolve, reject| {
        entry.file_with_callback_and_callback(&resolve, &reject);
    });
    let file: web_sys::File = JsFuture::from(promise).await?.unchecked_into();
    Ok(File::from(file))
}

fn decode_text(encoding: &str, bytes: &[u8]) -> Option<String> {
    let options = TextDecoderOptions::new();
    options.set_fatal(true);
    // `ignoreBOM` keeps the byte order mark in the text, so that saving writes it again. web-sys
    // has no setter for it.
    js_sys::Reflect::set(&options, &"ignoreBOM".into(), &true.into()).ok()?;
    let decoder = TextDecoder::new_with_label_and_options(encoding, &options).ok()?;
    decoder.decode_with_u8_array(bytes).ok()
}
