//! One side of a comparison.

use crate::config::configuration::Configuration;
use crate::model::analysis::Analysis;

/// An analysis with the configuration that it was computed from.
#[derive(Clone, Copy)]
pub(crate) struct AnalysisSnapshot<'a> {
    pub(crate) configuration: &'a Configuration,
    pub(crate) analysis: &'a Analysis,
}
