//! The searches, on a problem that lives in Python.

use dungbeetle_evolve::network::{Network, Topology};
use dungbeetle_evolve::program::{Language, Machine, Program};
use dungbeetle_evolve::{Outcome, Search};
use dungbeetle_experiment::plan_for_problem;
use dungbeetle_task::controller::Genome;
use dungbeetle_task::search;
use dungbeetle_task::search::{Genomes, SearchProblem};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::{exception, table};

/// The conditions' and the actions' names.
type Vocabulary = (Vec<String>, Vec<String>);
/// A genome's position in the batch, an instance and a seed.
type Trial = (usize, usize, u64);

#[pyclass]
pub struct Learner {
    run: search::Learner,
    /// Only for programs.
    language: Option<Language>,
}

impl Learner {
    fn start(
        keys: &str,
        genomes: Genomes,
        instances: usize,
        noisy: bool,
        infused: Vec<Genome>,
        seed: u64,
    ) -> PyResult<search::Learner> {
        let problem = SearchProblem {
            instances: (0..instances)
                .map(|instance| instance.to_string())
                .collect(),
            steps_per_trial: 1,
            noisy,
            measures: Vec::new(),
            genomes,
        };
        Ok(plan_for_problem(table(keys)?, &problem, infused)
            .map_err(exception)?
            .start(seed))
    }

    /// An array of weights, or a program's text.
    fn exported<'py>(&self, py: Python<'py>, genome: &Genome) -> PyResult<Bound<'py, PyAny>> {
        Ok(match (genome, &self.language) {
            (Genome::Network(network), _) => network
                .weights()
                .collect::<Vec<_>>()
                .into_pyarray(py)
                .into_any(),
            (Genome::Program(program), Some(language)) => {
                language.print(program).into_pyobject(py)?.into_any()
            }
            (Genome::Program(_), None) => unreachable!("a search for programs has a language"),
        })
    }
}

#[pymethods]
impl Learner {
    #[staticmethod]
    fn of_vectors(
        keys: &str,
        size: usize,
        instances: usize,
        noisy: bool,
        infused: Vec<Vec<f32>>,
        seed: u64,
    ) -> PyResult<Self> {
        let infused = infused
            .into_iter()
            .map(|weights| Genome::Network(Network::from_weights(weights)))
            .collect();
        Ok(Self {
            run: Self::start(
                keys,
                Genomes::Networks(Topology::flat(size)),
                instances,
                noisy,
                infused,
                seed,
            )?,
            language: None,
        })
    }

    #[staticmethod]
    fn of_programs(
        keys: &str,
        vocabulary: Vocabulary,
        instances: usize,
        seed: u64,
    ) -> PyResult<Self> {
        let language = Language::reactive(&vocabulary.0, &vocabulary.1);
        Ok(Self {
            run: Self::start(
                keys,
                Genomes::Programs(language.clone()),
                instances,
                true,
                Vec::new(),
                seed,
            )?,
            language: Some(language),
        })
    }

    #[staticmethod]
    fn from_json(json: &str) -> PyResult<Self> {
        let (run, language) =
            serde_json::from_str(json).map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok(Self { run, language })
    }

    fn to_json(&self) -> String {
        serde_json::to_string(&(&self.run, &self.language)).expect("a search is plain data")
    }

    /// `None` once the search is over.
    #[allow(clippy::type_complexity, reason = "it is the tuple that Python gets")]
    fn ask<'py>(
        &mut self,
        py: Python<'py>,
    ) -> PyResult<Option<(Vec<Bound<'py, PyAny>>, Vec<Trial>)>> {
        let Some(batch) = py.detach(|| self.run.ask()) else {
            return Ok(None);
        };
        let genomes = batch
            .genomes
            .iter()
            .map(|genome| self.exported(py, genome))
            .collect::<PyResult<_>>()?;
        Ok(Some((
            genomes,
            batch
                .trials
                .iter()
                .map(|trial| (trial.genome, trial.instance, trial.seed))
                .collect(),
        )))
    }

    /// `usage` has a list for each trial of a program, and `measures` one for each trial that has
    /// any. Otherwise they are empty.
    fn tell(
        &mut self,
        py: Python,
        scores: Vec<f64>,
        usage: Vec<Vec<u32>>,
        measures: Vec<Vec<f32>>,
    ) {
        let mut usage = usage.into_iter();
        let mut measures = measures.into_iter();
        let outcome = |fitness| {
            Outcome::new(fitness, 1)
                .with_usage(usage.next().unwrap_or_default())
                .with_measures(measures.next().unwrap_or_default())
        };
        let outcomes = scores.into_iter().map(outcome).collect();
        py.detach(|| self.run.tell(outcomes));
    }

    /// The number of cells, and each elite's genome, fitness and measures.
    #[allow(clippy::type_complexity, reason = "it is the tuple that Python gets")]
    fn archive<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<Option<(usize, Vec<(Bound<'py, PyAny>, f64, Vec<f64>)>)>> {
        let Some(archive) = self.run.search().archive() else {
            return Ok(None);
        };
        let cells = archive.grid().cells();
        let mut elites = Vec::new();
        for elite in archive.into_elites() {
            elites.push((
                self.exported(py, &elite.genome)?,
                elite.fitness,
                elite.measures,
            ));
        }
        Ok(Some((cells, elites)))
    }

    fn champion<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let simplified = |genome| match (genome, &self.language) {
            (Genome::Program(program), Some(language)) => {
                Genome::Program(language.simplified(&program))
            }
            (genome, _) => genome,
        };
        self.run
            .search()
            .champion()
            .map(|genome| self.exported(py, &simplified(genome)))
            .transpose()
    }

    fn trials(&self) -> u64 {
        self.run.steps()
    }
}

/// A running program.
#[pyclass]
pub struct Agent {
    language: Language,
    program: Program,
    machine: Machine,
    position: u16,
    runs: Vec<u32>,
}

#[pymethods]
impl Agent {
    #[new]
    fn new(text: &str, vocabulary: Vocabulary) -> PyResult<Self> {
        let language = Language::reactive(&vocabulary.0, &vocabulary.1);
        let program = language.parse(text).map_err(|error| {
            PyValueError::new_err(format!(
                "{error}, at byte {} of the program",
                error.span.start
            ))
        })?;
        let machine = Machine::new(&language, &program);
        Ok(Self {
            position: machine.start(),
            runs: vec![0; program.nodes().len()],
            language,
            program,
            machine,
        })
    }

    fn reset(&mut self) {
        self.position = self.machine.start();
    }

    fn step(&mut self, situation: u32) -> &str {
        let node = self.machine.step(&mut self.position, situation);
        self.runs[node] = self.runs[node].saturating_add(1);
        &self.language.primitive(&self.program.nodes()[node]).name
    }

    fn usage<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u32>> {
        let mut usage = self.runs.clone();
        self.machine.complete_usage(&self.program, &mut usage);
        usage.into_pyarray(py)
    }
}
