//! Studies, on this machine's cores or through a Python executor.

use std::path::PathBuf;

use dungbeetle::rollout::thread_pool;
use dungbeetle::study::{RunId, Study, run_elsewhere};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::exception;
use crate::task::experiment;
use crate::threads::Watch;

/// Returns the summary as JSON. `elsewhere` takes the list of runs to do, and yields each with its result.
#[pyfunction]
pub fn run_study(
    py: Python,
    resolved: &str,
    folder: PathBuf,
    threads: usize,
    elsewhere: Option<Bound<PyAny>>,
) -> PyResult<String> {
    let watch = Watch::default();
    let study = py.detach(|| Study::begin(experiment(resolved)?, &folder, None, &watch)).map_err(exception)?;
    if let Some(elsewhere) = elsewhere {
        for finished in elsewhere.call1((study.runs_to_do().map_err(exception)?,))?.try_iter()? {
            let (run, sealed): (RunId, Vec<u8>) = finished?.extract()?;
            py.detach(|| study.accept(run, &sealed)).map_err(exception)?;
        }
    }
    let findings = watch.run(py, threads, || study.run().and_then(|()| study.publish()))?;
    Ok(serde_json::to_string(&findings.summary).expect("a summary is plain data"))
}

/// On the calling thread alone, since the executor decides how many run at once.
#[pyfunction]
pub fn run_one<'py>(py: Python<'py>, resolved: &str, run: RunId) -> PyResult<Bound<'py, PyBytes>> {
    let sealed = py.detach(|| thread_pool(1)?.install(|| run_elsewhere(&experiment(resolved)?, run, &())));
    Ok(PyBytes::new(py, &sealed.map_err(exception)?))
}
