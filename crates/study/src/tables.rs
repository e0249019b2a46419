//! The files of a study's tables.

use std::path::{Path, PathBuf};

use dungbeetle_experiment::Arm;
use dungbeetle_experiment::run::{RunRecord, Table, TableKind};
use dungbeetle_task::error::{Error, Result};

use crate::files::Draft;

/// Drafts of the results and the history. The folder does not change until they are committed.
pub(crate) struct Tables(Vec<(PathBuf, Table<Draft>)>);

impl Tables {
    pub fn new(folder: &Path) -> Result<Self> {
        let mut tables = Vec::new();
        for kind in [TableKind::Results, TableKind::History] {
            let path = folder.join(kind.file_name());
            let table = Table::new(kind, Draft::new(&path)?)
                .map_err(|cause| Error::cannot_write(&path, cause))?;
            tables.push((path, table));
        }
        Ok(Self(tables))
    }

    pub fn add(&mut self, arm: &Arm, run: &RunRecord) -> Result<()> {
        for (path, table) in &mut self.0 {
            table
                .add(arm, run)
                .map_err(|cause| Error::cannot_write(path, cause))?;
        }
        Ok(())
    }

    /// Flushes both before it commits either, so that a full disk changes neither.
    pub fn commit(self) -> Result<()> {
        let mut drafts = Vec::new();
        for (path, table) in self.0 {
            drafts.push(
                table
                    .finish()
                    .map_err(|cause| Error::cannot_write(&path, cause))?,
            );
        }
        drafts.into_iter().try_for_each(Draft::commit)
    }
}
