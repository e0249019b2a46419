//! `eval` and `replay`.

use dungbeetle_evolve::statistics::finite_mean;
use dungbeetle_report::{numbers, page, picture};
use dungbeetle_study::files;
use dungbeetle_task::error::{Error, Result};
use dungbeetle_task::instance::Split;
use dungbeetle_task::scoring::Evaluation;
use dungbeetle_task::task::evenly;
use dungbeetle_task::{host, replay, scoring};
use serde_json::{Map, json};

use super::arguments::{Eval, Replay};
use super::output::Output;
use super::tables;

/// Scores a controller on every instance, with fresh noise.
pub fn eval(arguments: &Eval, output: Output) -> Result<()> {
    let (task, genome) = arguments.controller.load()?;
    let scores = scoring::score(
        &task,
        &[genome],
        &task.all_instances(),
        arguments.trials,
        arguments.seed,
    );
    let evaluation = Evaluation::new(&task, &scores);
    let mut instances = Map::new();
    for (instance, &score) in task.instances.iter().zip(&evaluation.scores) {
        instances.insert(instance.name.clone(), score.into());
    }
    let mut measures = Map::new();
    for (formula, &value) in task
        .measures
        .iter()
        .zip(&evaluation.measures[Split::Train as usize])
    {
        measures.insert(formula.clone(), value.into());
    }
    let data = json!({
        "fitness": evaluation.mean(&task, Split::Train),
        "test": evaluation.mean(&task, Split::Test),
        "success": evaluation.success[Split::Train as usize],
        "test_success": evaluation.success[Split::Test as usize],
        "instances": instances,
        "measures": measures,
        "steps": scores.steps,
        "non_finite": scores.non_finite,
    });
    if scores.non_finite > 0 {
        eprintln!(
            "warning: {} episodes had a fitness that is not finite",
            scores.non_finite
        );
    }
    output.print(&data, || {
        let table = tables::fitness_per_instance(&task, &evaluation);
        format!(
            "{table}\n{} trials per instance, {} steps.",
            arguments.trials,
            numbers::steps(Some(scores.steps as f64))
        )
    })
}

/// Records episodes of a controller, in the format that the file's extension names.
pub fn replay(arguments: &Replay, output: Output) -> Result<()> {
    let path = &arguments.out;
    let format = host::extension(path);

    let at_most = match format.as_str() {
        "csv" | "gif" => 1,
        "svg" | "html" | "htm" => page::SHOWN_INSTANCES,
        _ => {
            return Err(Error::Input(format!(
                "cannot tell what to write to {}: end its name in .csv, .svg, .gif or .html",
                path.display()
            )));
        }
    };
    let (task, genome) = arguments.controller.load()?;
    let named = arguments
        .instance
        .iter()
        .map(|name| task.instance_named(name))
        .collect::<Result<Vec<_>>>()?;
    let limit = if format == "csv" {
        1
    } else {
        page::SHOWN_INSTANCES
    };
    if named.len() > limit {
        return Err(Error::Input(format!(
            "a .{format} file holds at most {limit} of the instances"
        )));
    }
    let instances = if named.is_empty() {
        evenly(task.split(Split::Train), at_most)
    } else {
        named
    };
    let replays = replay::record(&task, &genome, &instances, arguments.seed);
    match format.as_str() {
        "csv" => files::write_with(path, |out| replays[0].write_csv(&task, out)),
        "gif" => files::write_with(path, |out| picture::gif(&task, &replays, out)),
        "svg" => files::write(path, picture::trajectories(&task, &replays)),
        _ => files::write(path, page::replay(&task, &genome, &replays)),
    }?;

    let mut fitness_by_name = Map::new();
    let mut rows = vec![vec!["instance".into(), "fitness".into()]];
    for replay in &replays {
        let name = &task.instances[replay.instance].name;
        fitness_by_name.insert(name.clone(), replay.fitness.into());
        rows.push(vec![name.clone(), numbers::fitness(replay.fitness)]);
    }
    let data = json!({
        "file": path.to_string_lossy(),
        "fitness": finite_mean(replays.iter().map(|replay| replay.fitness)),
        "instances": fitness_by_name,
    });
    output.print(&data, || {
        format!("{}\nWrote {}.", tables::table(rows), path.display())
    })
}
