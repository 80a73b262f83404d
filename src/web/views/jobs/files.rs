//! The selected job's local resources, and how much the nodes download to localize them.

use headroom_core::base::display::{format_bytes, pluralize};
use headroom_core::resource::parse_file_size;
use headroom_core::scheduler::localization::{
    FileLocalization, LocalResource, LocalResourceVisibility, LocalizationResult,
    LocalizationStatus, NodeGroupDownloads,
};
use leptos::prelude::*;

use super::SelectedJob;
use crate::components::{Icon, IconButton, SelectInput, TextField};
use crate::views::fields::create_edit_handler;
use crate::views::status::Status;

const VISIBILITY_NOTE: &str = "Each node downloads a public file once, a private file once per \
                               user, and an application file once per application.";

/// A text field for one attribute of a local resource.
struct LocalResourceTextField {
    label: &'static str,
    class: &'static str,
    get_value: fn(&LocalResource) -> String,
    set_value: fn(&mut LocalResource, &str) -> Result<(), &'static str>,
}

/// A checkbox for one attribute of a local resource.
struct LocalResourceCheckbox {
    title: &'static str,
    get_value_mut: fn(&mut LocalResource) -> &mut bool,
}

const TEXT_FIELDS: [LocalResourceTextField; 3] = [
    LocalResourceTextField {
        label: "Path",
        class: "stacked path-field",
        get_value: |file| file.path.clone(),
        set_value: |file, text| {
            if text.is_empty() {
                return Err("Type a path.");
            }
            file.path = text.into();
            Ok(())
        },
    },
    LocalResourceTextField {
        label: "Size",
        class: "stacked",
        get_value: |file| format_bytes(file.size),
        set_value: |file, text| {
            file.size = parse_file_size(text)
                .ok_or("Type a size such as 250 MB, or a whole number of bytes.")?;
            Ok(())
        },
    },
    LocalResourceTextField {
        label: "Link",
        class: "stacked path-field",
        get_value: |file| file.resolve_link_name().into(),
        set_value: |file, text| {
            file.link = text.into();
            Ok(())
        },
    },
];

const FLAGS: [LocalResourceCheckbox; 4] = [
    LocalResourceCheckbox {
        title: "Archive",
        get_value_mut: |file| &mut file.archive,
    },
    LocalResourceCheckbox {
        title: "Not world-readable",
        get_value_mut: |file| &mut file.not_world_readable,
    },
    LocalResourceCheckbox {
        title: "Shared cache",
        get_value_mut: |file| &mut file.shared_cache,
    },
    LocalResourceCheckbox {
        title: "On reinitialization",
        get_value_mut: |file| &mut file.on_reinitialization,
    },
];

#[component]
pub fn LocalResourcesSection(selected: SelectedJob) -> impl IntoView {
    let localization =
        selected.derive_simulation_memo(|simulation, job| simulation.compute_localization(job));
    let file_count = Memo::new(move |_| {
        selected
            .job
            .read()
            .as_ref()
            .map_or(0, |job| job.files.len())
    });
    let format_summary = move || {
        if file_count.get() == 0 {
            return "none".into();
        }
        let files = pluralize(file_count.get(), "file");
        let has_size = |file: &LocalResource| file.size > 0;
        if !matches!(&*selected.job.read(), Some(job) if job.files.iter().any(has_size)) {
            return format!("{files}, of unknown size");
        }
        let total_bytes = localization.read().as_ref().map_or(0, sum_download_bytes);
        format!("{files}, {} to download", format_bytes(total_bytes))
    };
    let add_file = move |_| {
        selected.apply_edit(|job| {
            job.files.push(LocalResource {
                path: format!("file-{}", job.files.len() + 1),
                ..LocalResource::default()
            });
            Ok(())
        })
    };
    let render_downloads = move || {
        let localization = localization.read();
        let groups = &localization.as_ref()?.groups;
        if file_count.get() == 0 {
            return None;
        }
        Some(
            groups
                .iter()
                .filter_map(render_group_downloads)
                .collect_view(),
        )
    };
    view! {
        <details class="files">
            <summary>
                <h2>"Local resources"</h2>
                <span class="note">{format_summary}</span>
            </summary>
            <For
                each=move || 0..file_count.get()
                key=|&index| index
                children=move |index| render_file_row(selected, index, localization)
            />
            <button class="button" on:click=add_file>
                {Icon::Plus.render_svg()}
                "Add file"
            </button>
            <dl class="description-list">{render_downloads}</dl>
            <p class="note">{VISIBILITY_NOTE}</p>
        </details>
    }
}

fn sum_download_bytes(localization: &LocalizationResult) -> u64 {
    let byte_counts = localization
        .groups
        .iter()
        .map(|group| group.warm_cache_bytes);
    byte_counts.fold(0, u64::saturating_add)
}

/// `None` for a node group that downloads nothing.
fn render_group_downloads(downloads: &NodeGroupDownloads) -> Option<AnyView> {
    if downloads.cold_cache_bytes == 0 && downloads.warm_cache_bytes == 0 {
        return None;
    }
    let title = format!(
        "{}, {}",
        downloads.group,
        pluralize(downloads.node_count, "node")
    );
    let description = format!(
        "{} with empty caches, {} with the files that earlier jobs cached",
        format_bytes(downloads.cold_cache_bytes),
        format_bytes(downloads.warm_cache_bytes)
    );
    Some(
        view! {
            <div>
                <dt>{title}</dt>
                <dd>{description}</dd>
            </div>
        }
        .into_any(),
    )
}

fn render_file_row(
    selected: SelectedJob,
    index: usize,
    localization: Memo<Option<LocalizationResult>>,
) -> AnyView {
    let file = Memo::new(move |_| match &*selected.job.read() {
        Some(job) => job.files.get(index).cloned().unwrap_or_default(),
        None => LocalResource::default(),
    });
    let render_text_field = move |field: LocalResourceTextField| {
        let LocalResourceTextField {
            label,
            class,
            get_value,
            set_value,
        } = field;
        let value = Signal::derive(move || file.with(get_value));
        let on_edit = create_edit_handler(move |text| {
            selected.build_update_command(|job| {
                let file = job.files.get_mut(index).ok_or_else(String::new)?;
                set_value(file, text.trim()).map_err(String::from)
            })
        });
        view! { <label class=class>{label} <TextField label value on_edit /></label> }
    };
    let edit_file = move |edit: &dyn Fn(&mut LocalResource)| {
        selected.apply_edit(|job| job.files.get_mut(index).map(edit).ok_or_else(String::new))
    };
    let options = LocalResourceVisibility::ALL
        .map(|visibility| (visibility.name().to_owned(), visibility.name().to_owned()))
        .to_vec();
    let value = Signal::derive(move || file.read().visibility.name().to_owned());
    let on_select = Callback::new(move |name: String| {
        let visibility = LocalResourceVisibility::ALL
            .into_iter()
            .find(|visibility| visibility.name() == name)
            .unwrap_or_default();
        edit_file(&|file| file.visibility = visibility);
    });
    let render_flag = move |LocalResourceCheckbox {
                                title,
                                get_value_mut,
                            }| {
        let is_checked = move || *get_value_mut(&mut file.get());
        let toggle_flag = move |_| edit_file(&|file| get_value_mut(file).toggle());
        view! {
            <label class="inline">
                <input type="checkbox" prop:checked=is_checked on:change=toggle_flag />
                {title}
            </label>
        }
    };
    let remove_file = move || {
        selected.apply_edit(|job| {
            job.files.remove(index);
            Ok(())
        })
    };
    let render_status = move || {
        let localization = localization.read();
        let file = localization.as_ref()?.files.get(index)?;
        Some(render_localization_status(file))
    };
    view! {
        <div class="file">
            {TEXT_FIELDS.map(render_text_field)}
            <label class="stacked">
                "Visibility" <SelectInput label="Visibility" options value on_select />
            </label> <IconButton icon=Icon::Close label="Remove the file" on_click=remove_file />
            <div class="flags">{FLAGS.map(render_flag)} {render_status}</div>
        </div>
    }
    .into_any()
}

fn render_localization_status(result: &FileLocalization) -> AnyView {
    let status = match result.status {
        Some(LocalizationStatus::Localized) => Status::Success,
        Some(LocalizationStatus::Failed) => Status::Error,
        Some(LocalizationStatus::Pending) => Status::Pending,
        None => Status::Warning,
    };
    status.render_message(result.describe_status())
}
