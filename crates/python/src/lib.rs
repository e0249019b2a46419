//! `dungbeetle._native`. It only converts: the package's own modules give it its shape, and the
//! other crates its logic.

mod search;
mod study;
mod task;
mod threads;

use dungbeetle_task::error::Error;
use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

fn exception(error: Error) -> PyErr {
    match error {
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        error if error.is_bad_input() => PyValueError::new_err(error.to_string()),
        error => PyRuntimeError::new_err(error.to_string()),
    }
}

/// Python hands over dictionaries as JSON.
fn table(json: &str) -> PyResult<toml::Table> {
    serde_json::from_str(json).map_err(|error| {
        PyValueError::new_err(format!(
            "expected numbers, text, booleans, lists and dicts: {error}"
        ))
    })
}

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::search::{Agent, Learner};
    #[pymodule_export]
    use super::study::{Worker, run_study};
    #[pymodule_export]
    use super::task::{Arena, Task, resolve};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn main(py: Python, arguments: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| dungbeetle::command_line(arguments))
    }
}
