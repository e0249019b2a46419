//! Experiments, their tasks, and the arena behind the Gymnasium environments.

use std::path::PathBuf;
use std::sync::Arc;

use dungbeetle_experiment::diagnostic::Source;
use dungbeetle_experiment::{Arm, ControllerSpec, Experiment, Layers};
use dungbeetle_report::picture;
use dungbeetle_study::{Disk, open_controller, open_elite};
use dungbeetle_task::controller::{Design, Genome};
use dungbeetle_task::monitor::Monitor;
use dungbeetle_task::{environment, scoring};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::threads::Watch;
use crate::{exception, table};

type Array<'py, T> = Bound<'py, PyArray1<T>>;

fn from_text(text: String) -> dungbeetle_task::error::Result<Layers> {
    Layers::from_source(
        Disk::host(),
        Source {
            name: "the experiment".into(),
            text,
        },
        PathBuf::new(),
    )
}

/// From what [`resolve`] returned.
pub fn experiment(resolved: &str) -> dungbeetle_task::error::Result<Experiment> {
    from_text(resolved.into())?.experiment()
}

/// The experiment as TOML that needs no other file, from a preset or path, or else from a
/// dictionary.
#[pyfunction]
pub fn resolve(py: Python, name: Option<PathBuf>, keys: &str, settings: &str) -> PyResult<String> {
    let (keys, settings) = (table(keys)?, table(settings)?);
    let resolved = py.detach(|| {
        let mut layers = name.map_or_else(|| from_text(keys.to_string()), Disk::open)?;
        settings
            .into_iter()
            .for_each(|(key, value)| layers.set_value(&key, value));
        let experiment = layers.experiment()?;
        experiment
            .notes
            .iter()
            .for_each(|note| Watch::default().warn(note));
        Ok(experiment.to_toml())
    });
    resolved.map_err(exception)
}

#[pyclass(frozen)]
pub struct Task {
    task: Arc<dungbeetle_task::task::Task>,
    controller: ControllerSpec,
}

impl Task {
    fn network(&self) -> PyResult<&dungbeetle_task::controller::NetworkDesign> {
        match &self.task.design {
            Design::Network(design) => Ok(design),
            _ => Err(PyValueError::new_err(
                "this experiment evolves programs. For vectors of weights, set controller.kind to \"network\"",
            )),
        }
    }
}

#[pymethods]
impl Task {
    #[new]
    fn new(py: Python, resolved: &str) -> PyResult<Self> {
        let Arm { task, spec, .. } = py
            .detach(|| experiment(resolved))
            .map_err(exception)?
            .arms
            .swap_remove(0);
        Ok(Self {
            task,
            controller: spec.controller,
        })
    }

    fn genome_size(&self) -> PyResult<usize> {
        Ok(self.network()?.topology.genes())
    }

    /// Each one's name and split.
    fn instances(&self) -> Vec<(&str, &str)> {
        self.task
            .instances
            .iter()
            .map(|instance| (instance.name.as_str(), instance.split.name()))
            .collect()
    }

    fn measures(&self) -> Vec<String> {
        self.task.measures.clone()
    }

    /// The number of steps, and a step's length in ms.
    fn episode(&self) -> (u32, f64) {
        (self.task.steps, self.task.step_ms)
    }

    fn champion_weights(&self, path: PathBuf, elite: Option<usize>) -> PyResult<Vec<f32>> {
        let file = match elite {
            Some(number) => open_elite(&Disk::host(), &path, number, &Watch::default()),
            None => open_controller(&Disk::host(), &path, &Watch::default()),
        };
        match file
            .and_then(|file| file.genome_for(&self.task.design, &self.controller))
            .map_err(exception)?
        {
            Genome::Network(network) => Ok(network.weights().collect()),
            Genome::Program(_) => Err(PyValueError::new_err("a program has no weights")),
        }
    }

    /// Flat arrays of the fitness and the measures, and the steps spent.
    fn score<'py>(
        &self,
        weights: PyReadonlyArray1<'py, f32>,
        instances: Vec<usize>,
        trials: u32,
        seed: u64,
        threads: usize,
    ) -> PyResult<(Array<'py, f64>, Array<'py, f64>, u64)> {
        let (py, design, watch) = (weights.py(), self.network()?, Watch::default());
        let genomes = weights
            .as_slice()?
            .chunks(design.topology.genes())
            .map(|weights| self.task.design.genome_of_weights(weights));
        let genomes = genomes
            .collect::<Result<Vec<_>, _>>()
            .map_err(PyValueError::new_err)?;
        let scores = watch.run(py, threads, || {
            scoring::score_unless_stopped(&self.task, &genomes, &instances, trials, seed, &watch)
        })?;
        let array = |means: Vec<Option<f64>>| {
            PyArray1::from_iter(py, means.into_iter().map(|mean| mean.unwrap_or(f64::NAN)))
        };
        Ok((array(scores.fitness), array(scores.measures), scores.steps))
    }
}

#[pyclass]
#[derive(Clone)]
pub struct Arena {
    task: Arc<dungbeetle_task::task::Task>,
    arena: environment::Environments,
}

#[pymethods]
impl Arena {
    #[new]
    fn new(task: &Task, robots: usize, pool: Vec<usize>) -> Self {
        Self {
            task: task.task.clone(),
            arena: environment::Environments::new(task.task.clone(), robots, pool),
        }
    }

    fn __deepcopy__(&self, _memo: Bound<PyAny>) -> Self {
        self.clone()
    }

    fn observation_names(&self) -> Vec<String> {
        self.arena.observation_names()
    }

    fn observation_limits(&self) -> Vec<f32> {
        self.arena.observation_limits()
    }

    fn reset(&mut self, robots: Vec<(usize, Option<u64>)>, instance: Option<usize>) {
        self.arena.reset(&robots, instance);
    }

    /// The rewards, and which episodes terminated and which were truncated.
    fn step<'py>(
        &mut self,
        actions: PyReadonlyArray1<'py, f32>,
        autoreset: bool,
    ) -> PyResult<(Array<'py, f64>, Array<'py, bool>, Array<'py, bool>)> {
        let (py, actions) = (actions.py(), actions.as_slice()?.to_vec());
        let steps = py.detach(|| self.arena.step(actions.as_chunks().0, autoreset));
        Ok((
            PyArray1::from_iter(py, steps.iter().map(|step| step.reward)),
            PyArray1::from_iter(py, steps.iter().map(|step| step.terminated)),
            PyArray1::from_iter(py, steps.iter().map(|step| step.truncated)),
        ))
    }

    fn observations<'py>(&self, py: Python<'py>) -> Array<'py, f32> {
        self.arena.observations().into_pyarray(py)
    }

    fn instances<'py>(&self, py: Python<'py>) -> Array<'py, i64> {
        PyArray1::from_iter(py, self.arena.instances().map(|instance| instance as i64))
    }

    /// The height and width, and the flat pixels.
    fn render<'py>(&self, py: Python<'py>, robot: usize) -> ([usize; 2], Array<'py, u8>) {
        let (shape, pixels) =
            py.detach(|| picture::rgb_frame(&self.task, &self.arena.placement(robot)));
        (shape, pixels.into_pyarray(py))
    }
}
