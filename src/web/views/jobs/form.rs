//! The form for the selected job: its submission, and the settings of its framework.

use headroom_core::model::settings::Acl;
use headroom_core::scheduler::client::{FormField, Framework};
use headroom_core::scheduler::workload::Job;
use leptos::prelude::*;

use super::SelectedJob;
use super::other_settings::AdditionalJobSettings;
use crate::components::{SegmentedControl, SelectInput, TextField};
use crate::platform::dom;
use crate::views::fields::create_edit_handler;
use crate::views::groups_note::render_groups_note;
use crate::views::queue_names::QUEUE_DATALIST_ID;

const QUEUE_TITLE: &str = "Queue";
const GROUPS_TITLE: &str = "Groups";

/// A field that jobs of every framework have.
struct SubmissionField {
    title: &'static str,
    class: &'static str,
    placeholder: &'static str,
    get_value: fn(&Job) -> String,
    set_value: fn(&mut Job, &str) -> Result<(), String>,
}

const SUBMISSION_FIELDS: [SubmissionField; 5] = [
    SubmissionField {
        title: "Name",
        class: "stacked",
        placeholder: "job",
        get_value: |job| job.submission.name.clone(),
        set_value: |job, text| {
            job.submission.name = text.into();
            Ok(())
        },
    },
    SubmissionField {
        title: QUEUE_TITLE,
        class: "stacked queue-field",
        placeholder: "by placement rules",
        get_value: |job| job.submission.queue.clone(),
        set_value: |job, text| {
            job.submission.queue = text.into();
            Ok(())
        },
    },
    SubmissionField {
        title: "User",
        class: "stacked",
        placeholder: "",
        get_value: |job| job.submission.user.clone(),
        set_value: |job, text| {
            if text.is_empty() {
                return Err("Type a user.".into());
            }
            job.submission.user = text.into();
            Ok(())
        },
    },
    SubmissionField {
        title: GROUPS_TITLE,
        class: "stacked groups-field",
        placeholder: "the user name",
        get_value: |job| job.submission.groups.join(", "),
        set_value: |job, text| {
            job.submission.groups = Acl::parse_group_names(text);
            Ok(())
        },
    },
    SubmissionField {
        title: "Priority",
        class: "stacked priority-field",
        placeholder: "default",
        get_value: |job| {
            job.submission
                .priority
                .map_or_default(|priority| priority.to_string())
        },
        set_value: |job, text| {
            job.submission.priority = match text {
                "" => None,
                _ => Some(text.parse().map_err(|_| "Type a whole number.")?),
            };
            Ok(())
        },
    },
];

#[component]
pub fn JobForm(selected: SelectedJob) -> impl IntoView {
    let SelectedJob {
        workspace,
        index,
        job,
        ..
    } = selected;
    let framework_options = Framework::ALL
        .map(|framework| (framework.title().to_owned(), framework.title().to_owned()))
        .to_vec();
    let framework_title = Signal::derive(move || match &*job.read() {
        Some(job) => job.sizing.framework().title().to_owned(),
        None => String::new(),
    });
    let on_select = Callback::new(move |title: String| select_framework(selected, &title));
    let duplicate_job = move |_| {
        let job_index = index.get_untracked();
        let command = workspace.build_workload_command(|workload| {
            let duplicate = workload.jobs[job_index].clone();
            workload.jobs.insert(job_index, duplicate);
        });
        if workspace.apply_command(&command) {
            workspace.view.selected_job.set(job_index + 1);
        }
    };
    let remove_job = move |_| {
        dom::focus_element(".pane");
        let command = workspace.build_workload_command(|workload| {
            workload.jobs.remove(index.get_untracked());
        });
        workspace.apply_command(&command);
    };
    let list_sizing_fields = move || match &*job.read() {
        Some(job) => job.sizing.list_form_fields(&workspace.types.read()),
        None => Vec::new(),
    };
    let notes = selected.derive_simulation_memo(|simulation, job| {
        simulation.compute_container_sizes(job).notes.join(" ")
    });
    view! {
        <section class="job-form" aria-label="Selected job">
            <header>
                <h2>{move || job.read().as_ref().map(|job| job.format_title(index.get()))}</h2>
                <SegmentedControl
                    label="Framework"
                    options=framework_options
                    value=framework_title
                    on_select
                />
                <button class="button quiet" on:click=duplicate_job>
                    "Duplicate"
                </button>
                <button class="button quiet" on:click=remove_job>
                    "Remove"
                </button>
            </header>
            <div class="job-fields submission-fields">
                {SUBMISSION_FIELDS.map(|field| render_submission_field(selected, field))}
            </div>
            <div class="job-fields">
                <For
                    each=list_sizing_fields
                    key=FormField::clone
                    children=move |field| render_sizing_field(selected, field)
                />
            </div>
            <AdditionalJobSettings selected />
            <p class="note">{notes}</p>
        </section>
    }
}

fn select_framework(selected: SelectedJob, title: &str) {
    let framework = Framework::ALL
        .into_iter()
        .find(|framework| framework.title() == title)
        .unwrap_or(Framework::Generic);
    selected.apply_edit(|job| {
        let sizing = job.sizing.to_framework(framework);
        job.sizing = sizing.map_err(|error| error.to_sentence())?;
        Ok(())
    });
    if framework != Framework::Generic {
        let message =
            format!("The job now has typical {title} sizes. Undo restores the previous ones.");
        selected.workspace.app.show_message(message);
    }
}

fn render_submission_field(selected: SelectedJob, field: SubmissionField) -> AnyView {
    let SubmissionField {
        title,
        class,
        placeholder,
        get_value,
        set_value,
    } = field;
    let value = Signal::derive(move || selected.job.read().as_ref().map_or_default(get_value));
    let on_edit = create_edit_handler(move |text| {
        selected.build_update_command(|job| set_value(job, text.trim()))
    });
    let input = if title == QUEUE_TITLE {
        let datalist_id = QUEUE_DATALIST_ID;
        view! { <TextField label=title placeholder value on_edit datalist_id /> }
    } else {
        view! { <TextField label=title placeholder value on_edit /> }
    };
    let groups_note = (title == GROUPS_TITLE).then(|| render_groups_note(value));
    view! { <label class=class>{title} {input} {groups_note}</label> }.into_any()
}

fn render_sizing_field(selected: SelectedJob, field: FormField) -> AnyView {
    let FormField {
        title,
        placeholder,
        choices,
        starts_row,
        ..
    } = field.clone();
    let field = StoredValue::new(field);
    let value = Signal::derive(move || {
        let job = selected.job.read();
        let Some(job) = job.as_ref() else {
            return String::new();
        };
        let properties = job.sizing.properties();
        properties
            .get(&field.read_value().key)
            .cloned()
            .unwrap_or_default()
    });
    let set_value = move |job: &mut Job, text: &str| {
        let sizing = job.sizing.with_field(&field.read_value(), text);
        job.sizing = sizing.map_err(|error| error.to_sentence())?;
        Ok(())
    };
    let label = title.clone();
    let control = if choices.is_empty() {
        let on_edit = create_edit_handler(move |text| {
            selected.build_update_command(|job| set_value(job, text))
        });
        view! { <TextField label placeholder value on_edit /> }.into_any()
    } else {
        let options: Vec<_> = choices
            .iter()
            .map(|choice| (choice.to_string(), choice.to_string()))
            .collect();
        // The placeholder is the default choice.
        let value = Signal::derive(move || {
            let value = value.get();
            if value.is_empty() {
                placeholder.clone()
            } else {
                value
            }
        });
        let on_select =
            Callback::new(move |text: String| selected.apply_edit(|job| set_value(job, &text)));
        view! { <SelectInput label options value on_select /> }.into_any()
    };
    view! {
        <label class="stacked" class:starts-row=starts_row title=field.read_value().key.clone()>
            {title}
            {control}
        </label>
    }
    .into_any()
}
