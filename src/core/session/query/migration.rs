//! Compares the draft with the Fair Scheduler file that it was converted from.
//!
//! Knows nothing of the conversion rules.

use crate::Result;
use crate::config::configuration::FileId;
use crate::config::keys::site::STARTUP_ONLY_KEYS;
use crate::format::fair::FairMigration;
use crate::model::diagnostic::DiagnosticCode;
use crate::session::Session;

/// Converts the Fair Scheduler file for the current nodes and Hadoop version. `None` if the draft
/// was not converted from one.
pub fn compute_migration(session: &Session) -> Option<Result<FairMigration>> {
    let origin = session.configuration().find_fair_scheduler_origin()?;
    let converted = if session.has_edited_queues() {
        session.get_or_build_opened_analysis()
    } else {
        session.analysis()
    };
    Some(FairMigration::new(
        &origin.source,
        session.configuration(),
        &session.analysis().settings,
        session.cluster(),
        Some(converted),
    ))
}

/// Whether yarn-site.xml and the policy classes let the Fair Scheduler start. Ignores errors in the
/// queues, which come from the conversion.
pub fn can_start_fair_scheduler(session: &Session) -> bool {
    !session.analysis().iter_errors().any(|error| {
        let name = error.key.as_deref().unwrap_or_default();
        error.is_confirmed_error()
            && (matches!(
                error.code,
                DiagnosticCode::MonitorPolicy | DiagnosticCode::UnknownClass
            ) || STARTUP_ONLY_KEYS.contains(&name))
    })
}

/// Whether `migration` differs from the draft's first conversion, because the nodes, the resource
/// types or the Hadoop version have changed.
pub fn is_conversion_outdated(session: &Session, migration: &FairMigration) -> bool {
    session
        .get_or_build_opened_configuration()
        .get_document(FileId::SCHEDULER)
        .is_some_and(|document| document.to_text() != migration.to_xml())
}

pub fn needs_reconversion(session: &Session) -> bool {
    if session.has_edited_queues() || session.can_redo() {
        return false;
    }
    let Some(Ok(migration)) = compute_migration(session) else {
        return false;
    };
    is_conversion_outdated(session, &migration)
}
