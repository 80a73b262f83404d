//! Generic controls. They know nothing of YARN or of the application state.

mod choice;
mod dialog;
mod double_click;
mod field;
mod icon;
mod line_breaks;
mod menu;
mod section;
mod sortable;
mod table;
mod text_input;
mod virtual_list;

pub use choice::{SegmentedControl, SelectInput, ToggleSwitch};
pub use dialog::{FormDialog, ModalDialog, NameDialog, NameInput};
pub use double_click::DoubleClickGuard;
pub use field::{DiscardListener, FieldEdit, TextField, format_long_value};
pub use icon::{Icon, IconButton, render_action_button};
pub use line_breaks::{insert_zero_width_spaces, render_breakable_text};
pub use menu::{DropdownMenu, MenuItem};
pub use section::TitledSection;
pub use sortable::SortableList;
pub use table::{PagedTable, TableColumn, render_text_cell};
pub use text_input::TextInput;
pub use virtual_list::{RowPosition, VirtualList};
