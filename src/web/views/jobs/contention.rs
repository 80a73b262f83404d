//! Each queue's allocated resources in a partition, and its ideal assignment under preemption.

use std::cmp::Reverse;

use headroom_core::base::display::get_last_path_segment;
use headroom_core::config::keys::Key;
use headroom_core::edit::Command;
use headroom_core::resource::{Resource, ResourceType};
use headroom_core::scheduler::explain::{PartitionContention, QueueResourceUsage};
use headroom_core::scheduler::preemption::PreemptionBlocker;
use headroom_core::session::query;
use leptos::prelude::*;

use super::SelectedJob;
use crate::components::TitledSection;
use crate::views::amounts::ResourceAmount;
use crate::views::pickers::{PartitionPicker, ResourcePicker};
use crate::views::queue_names::{find_color_class, render_queue_chip};

const MAX_TABLE_ROWS: usize = 50;
const NO_PREEMPTION_NOTE: &str = "A queue keeps resources above its guarantee until its \
                                  containers finish, even if another queue is waiting. ";

#[component]
pub(super) fn AllocatedResourcesSection(selected: SelectedJob) -> impl IntoView {
    let SelectedJob {
        workspace, runner, ..
    } = selected;
    let label = selected
        .derive_simulation_memo(|simulation, job| simulation.get_requested_label(job).to_owned());
    Effect::new(move || {
        if let Some(label) = label.get() {
            workspace.view.requested_label.set(label);
        }
    });
    let contention = Memo::new(move |_| {
        let simulation = runner.simulation.read();
        simulation
            .as_ref()?
            .compute_contention(&workspace.label.read())
    });
    let enable_preemption = move |_| {
        let command =
            workspace.with_untracked(|session| Command::enable_preemption(session.configuration()));
        workspace.apply_command(&command);
    };
    let blocker = Memo::new(move |_| contention.read().as_ref()?.blocker);
    let describe_blocker = move || blocker.get().map(PreemptionBlocker::description);
    let render_content = move || {
        let contention = contention.get()?;
        let type_index = workspace.resource.get();
        // After the resource types change, the simulation has the previous ones until it reruns.
        if type_index >= contention.total.len() {
            return None;
        }
        let renderer = AllocationRenderer {
            contention: &contention,
            type_index,
            resource_type: &workspace.read_selected_resource_type(),
        };
        Some(renderer.render_allocations())
    };
    let render_actions = || {
        view! {
            <PartitionPicker />
            <ResourcePicker />
        }
    };
    view! {
        <Show when=move || contention.read().is_some()>
            <TitledSection
                title="Allocated resources"
                note="With all jobs submitted. The underlined part is within the queue's guarantee"
                actions=render_actions
            >
                {render_content}
                <Show when=move || blocker.read().is_some()>
                    <p>
                        <b>"No container is preempted, because " {describe_blocker} ". "</b>
                        {NO_PREEMPTION_NOTE}
                        <button
                            class="link"
                            title=Key::SchedulerMonitorEnabled.name()
                            on:click=enable_preemption
                        >
                            "Enable preemption"
                        </button>
                    </p>
                </Show>
            </TitledSection>
        </Show>
    }
}

/// Renders one resource type of a partition.
struct AllocationRenderer<'a> {
    contention: &'a PartitionContention,
    type_index: usize,
    resource_type: &'a ResourceType,
}

impl AllocationRenderer<'_> {
    fn render_allocations(&self) -> AnyView {
        let is_preemption_enabled = self.contention.is_preemption_enabled;
        let mut leaves = query::list_allocated_leaves(self.contention, self.type_index);
        let current_bar = self.render_allocation_bar("Used", &leaves, |usage| &usage.used);
        let ideal_bar = is_preemption_enabled.then(|| {
            self.render_allocation_bar("After preemption", &leaves, |usage| &usage.ideal_assigned)
        });
        // By the amount that preemption moves, and then by usage, both descending.
        leaves.sort_by_key(|usage| {
            let used = usage.used[self.type_index];
            let moved_amount =
                is_preemption_enabled.then(|| usage.ideal_assigned[self.type_index].abs_diff(used));
            Reverse((moved_amount, used))
        });
        leaves.truncate(MAX_TABLE_ROWS);
        let rows = leaves.iter().map(|usage| self.render_usage_row(usage));
        let preemption_headings = is_preemption_enabled.then(|| {
            view! {
                <th class="number">"After preemption"</th>
                <th class="number">"Change"</th>
            }
        });
        view! {
            {current_bar}
            {ideal_bar}
            <div class="box" hidden=leaves.is_empty()>
                <table aria-label="Allocated resources">
                    <thead>
                        <tr>
                            <th>"Queue"</th>
                            <th class="number" title=Key::Capacity.name()>
                                "Guaranteed"
                            </th>
                            <th class="number">"Used"</th>
                            {preemption_headings}
                            <td />
                        </tr>
                    </thead>
                    <tbody>{rows.collect_view()}</tbody>
                </table>
            </div>
        }
        .into_any()
    }

    /// The partition as a bar, with a segment for each leaf that is as wide as its allocation.
    fn render_allocation_bar(
        &self,
        title: &'static str,
        leaves: &[&QueueResourceUsage],
        get_allocation: fn(&QueueResourceUsage) -> &Resource,
    ) -> AnyView {
        let total = self.contention.total[self.type_index];
        let render_segment = |usage: &&QueueResourceUsage| {
            let allocated = get_allocation(usage)[self.type_index];
            if allocated <= 0 {
                return None;
            }
            let guaranteed = allocated.min(usage.effective_min[self.type_index]);
            let style = format!(
                "width:{:.2}%;--guaranteed-percent:{:.1}%",
                compute_percent(allocated, total),
                compute_percent(guaranteed, allocated),
            );
            let amount_text = self.resource_type.format_amount(allocated);
            let tooltip = format!("{}: {amount_text}", usage.path);
            Some(view! {
                <span class=find_color_class(&usage.path) style=style title=tooltip>
                    <b>{get_last_path_segment(&usage.path).to_owned()}</b>
                    <span>{amount_text}</span>
                </span>
            })
        };
        view! {
            <div class="allocation-bar" aria-hidden="true">
                <span>{title}</span>
                <div>{leaves.iter().map(render_segment).collect_view()}</div>
            </div>
        }
        .into_any()
    }

    fn render_usage_row(&self, usage: &QueueResourceUsage) -> AnyView {
        let is_preemption_enabled = self.contention.is_preemption_enabled;
        let render_amount_cell = |title: &'static str, amount: Option<i64>, is_delta| {
            view! {
                <td class="number" data-title=title>
                    <ResourceAmount resource_type=self.resource_type.clone() amount is_delta />
                </td>
            }
        };
        let guaranteed = usage.effective_min[self.type_index];
        let used = usage.used[self.type_index];
        let reserved = usage.reserved[self.type_index];
        let preemption_cells = is_preemption_enabled.then(|| {
            let ideal_assigned = usage.ideal_assigned[self.type_index];
            let delta = ideal_assigned - used;
            (
                render_amount_cell("After preemption", Some(ideal_assigned), false),
                render_amount_cell("Change", (delta != 0).then_some(delta), true),
            )
        });
        let reservation_note = (reserved > 0).then(|| {
            let amount_text = self.resource_type.format_amount(reserved);
            format!("{amount_text} is reserved on nodes, and not allocated yet. ")
        });
        let note = query::describe_allocation(usage, is_preemption_enabled, self.type_index);
        view! {
            <tr>
                <th scope="row">{render_queue_chip(&usage.path)}</th>
                {render_amount_cell("Guaranteed", Some(guaranteed), false)}
                {render_amount_cell("Used", Some(used), false)}
                {preemption_cells}
                <td class="limit-reason">{reservation_note} {note}</td>
            </tr>
        }
        .into_any()
    }
}

fn compute_percent(numerator: i64, denominator: i64) -> f64 {
    100.0 * numerator as f64 / denominator.max(1) as f64
}
