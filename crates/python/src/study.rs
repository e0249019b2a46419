//! Studies, on this machine's cores or through a Python executor.

use std::path::PathBuf;

use dungbeetle_experiment::Experiment;
use dungbeetle_report::wording;
use dungbeetle_study::{RunId, Slice, StartOptions, Study, run_slice, thread_pool};
use dungbeetle_task::error::Error;
use dungbeetle_task::instance::Split;
use dungbeetle_task::monitor::Monitor;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use crate::exception;
use crate::task::experiment;
use crate::threads::Watch;

/// Returns the summary as JSON.
///
/// `elsewhere` takes the list of runs to do, each with its checkpoint or `None`. It yields each
/// slice of work as its
/// run, whether that is finished, and its bytes.
#[pyfunction]
pub fn run_study(
    py: Python,
    resolved: &str,
    folder: PathBuf,
    replace: bool,
    threads: usize,
    elsewhere: Option<Bound<PyAny>>,
) -> PyResult<String> {
    let watch = Watch::default();
    let start = StartOptions {
        replace,
        ..StartOptions::default()
    };
    let study = watch.run(py, threads, || {
        Study::begin(experiment(resolved)?, &folder, start, &watch)
    })?;
    match elsewhere {
        None => watch.run(py, threads, || study.run())?,
        Some(elsewhere) => {
            gather(py, &study, elsewhere).inspect_err(|_| drop(study.save_best_so_far()))?
        }
    }
    let findings = watch.run(py, threads, || study.publish())?;
    wording::warnings(&findings.summary)
        .iter()
        .for_each(|warning| watch.warn(warning));
    if findings.best.is_some_and(|best| {
        best.record
            .score(&study.experiment.arms[best.arm], Split::Train)
            .is_none()
    }) {
        return Err(exception(Error::Failure(wording::NOTHING_FINITE.into())));
    }
    Ok(serde_json::to_string(&findings.summary).expect("a summary is plain data"))
}

fn gather(py: Python, study: &Study, elsewhere: Bound<PyAny>) -> PyResult<()> {
    let runs = study.to_do.iter().map(|&run| {
        (
            run,
            study
                .checkpoint_bytes(run)
                .map(|bytes| PyBytes::new(py, &bytes)),
        )
    });
    for slice in elsewhere.call1((runs.collect::<Vec<_>>(),))?.try_iter()? {
        let (run, is_finished, bytes): (RunId, bool, PyBackedBytes) = slice?.extract()?;
        py.detach(|| {
            study.accept(
                run,
                &Slice {
                    is_finished,
                    bytes: bytes.to_vec(),
                },
            )
        })
        .map_err(exception)?;
    }
    Ok(())
}

/// An experiment, ready for an executor's worker to do slices of its runs.
#[pyclass(frozen)]
pub struct Worker(Experiment);

#[pymethods]
impl Worker {
    #[new]
    fn new(py: Python, resolved: &str) -> PyResult<Self> {
        py.detach(|| experiment(resolved))
            .map(Self)
            .map_err(exception)
    }

    /// Whether the run is finished, and its bytes. It takes one thread, since the executor decides
    /// how many work at once.
    fn advance<'py>(
        &self,
        py: Python<'py>,
        run: RunId,
        saved: Option<PyBackedBytes>,
    ) -> PyResult<(bool, Bound<'py, PyBytes>)> {
        let watch = Watch::default();
        let pool = thread_pool(1).map_err(exception)?;
        let slice = watch.run_in(py, &pool, || {
            run_slice(&self.0, run, saved.as_deref(), &watch)
        })?;
        Ok((slice.is_finished, PyBytes::new(py, &slice.bytes)))
    }
}
