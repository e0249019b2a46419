//! A study's findings as charts.

use dungbeetle_evolve::statistics::quantiles;
use dungbeetle_experiment::run::{ArmResults, ArmSummary, Findings, Metric};
use dungbeetle_experiment::{Arm, Experiment};
use dungbeetle_task::instance::Split;
use dungbeetle_task::task::evenly;

use crate::picture;
use crate::picture::{Curve, Row};

const CURVE_POINTS: u32 = 120;
/// The archives of at most this many arms are drawn.
const DRAWN_ARCHIVES: usize = 8;
const HEAT_MAP_INSTANCES: usize = 16;
/// Comes before its number in the name of a figure of any task but the first.
const TASK_SUFFIX: &str = "-task-";
const NAMES: [&str; 11] = [
    "learning-train",
    "learning-test",
    "runs-train",
    "runs-test",
    "instances",
    "archive",
    "coverage",
    "qd-score",
    "generations",
    "trajectories",
    "controller",
];

/// Returns whether a file has a name that the report gives to its figures.
pub fn is_figure(path: &std::path::Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some(name) = name.strip_suffix(".svg") else {
        return false;
    };
    let (name, task) = name.split_once(TASK_SUFFIX).unwrap_or((name, "1"));
    NAMES.contains(&name) && task.parse::<usize>().is_ok()
}

#[derive(serde::Serialize)]
pub struct Figure {
    /// The name of its file, without the extension.
    pub name: String,
    pub title: String,
    pub caption: String,
    pub svg: String,
}

impl Figure {
    pub fn new(
        name: impl Into<String>,
        title: impl Into<String>,
        caption: &str,
        svg: String,
    ) -> Self {
        Self {
            name: name.into(),
            title: title.into(),
            caption: caption.into(),
            svg,
        }
    }
}

/// Returns the median and the quartiles over runs, from when every run has a champion until the
/// last one ends.
fn learning_curve(results: &ArmResults, split: Split) -> Vec<[f64; 4]> {
    let first = results
        .runs
        .iter()
        .filter_map(|run| run.curve.first())
        .map(|&(steps, _)| steps)
        .max()
        .unwrap_or(1)
        .max(1) as f64;
    let last = results.runs.iter().map(|run| run.steps).max().unwrap_or(1) as f64;
    let point = |index: u32| {
        let steps =
            (first * libm::pow(last / first, f64::from(index) / f64::from(CURVE_POINTS))).round();
        let reached = results.runs.iter().filter_map(|run| {
            run.curve.iter().rfind(|&&(at, _)| at as f64 <= steps)?.1[split as usize]
        });
        let scores: Vec<_> = reached.collect();
        let [middle, low, high] =
            (!scores.is_empty()).then(|| quantiles(&scores, [0.5, 0.25, 0.75]))?;
        Some([steps, middle, low, high])
    };
    (0..=CURVE_POINTS).filter_map(point).collect()
}

/// Draws the figures of each task in turn, since scores on different tasks must not share an axis.
pub fn of_study(experiment: &Experiment, findings: &Findings) -> Vec<Figure> {
    let groups = experiment.groups();
    let mut figures = Vec::new();
    for (number, group) in groups.iter().enumerate() {
        let arms: Vec<_> = group
            .iter()
            .map(|&arm| (&experiment.arms[arm], &findings.arms[arm]))
            .collect();
        let summaries: Vec<_> = group
            .iter()
            .map(|&arm| &findings.summary.arms[arm])
            .collect();
        for mut figure in of_task(&arms, &summaries, experiment.study.seeds) {
            if number > 0 {
                figure.name += &format!("{TASK_SUFFIX}{}", number + 1);
            }
            if groups.len() > 1 {
                figure.title += &format!(": the task of {}", arms[0].0.name);
            }
            figures.push(figure);
        }
    }
    figures
}

/// Draws the figures of the arms that are scored on one task.
fn of_task(group: &[(&Arm, &ArmResults)], summaries: &[&ArmSummary], seeds: u64) -> Vec<Figure> {
    let task = &group[0].0.task;
    let splits = Split::ALL
        .into_iter()
        .filter(|&split| !task.split(split).is_empty());
    let mut figures = Vec::new();
    for split in splits.clone() {
        figures.push(learning_figure(group, split));
    }
    if group.len() > 1 || seeds > 1 {
        for split in splits {
            figures.push(runs_figure(group, summaries, split));
        }
    }
    figures.extend(archive_figure(group));
    if seeds > 1 {
        figures.extend(
            Metric::ALL
                .into_iter()
                .filter_map(|metric| metric_figure(summaries, metric)),
        );
    }
    figures.push(instances_figure(group));
    figures.push(generations_figure(group));
    figures
}

fn learning_figure(group: &[(&Arm, &ArmResults)], split: Split) -> Figure {
    let curves: Vec<_> = group
        .iter()
        .map(|(arm, results)| Curve {
            name: &arm.name,
            points: learning_curve(results, split),
            beside: Vec::new(),
        })
        .collect();
    let caption = "The champion of the moment, scored on fresh noise, against everything that its \
                   run had spent. The line is the median run, and the band holds the middle half.";
    let svg = picture::curves(
        &curves,
        ["control steps", &format!("{} fitness", split.name())],
        true,
    );
    Figure::new(
        format!("learning-{}", split.name()),
        format!("Learning, on the {} instances", split.name()),
        caption,
        svg,
    )
}

fn runs_figure(group: &[(&Arm, &ArmResults)], summaries: &[&ArmSummary], split: Split) -> Figure {
    let rows: Vec<_> = group
        .iter()
        .map(|(arm, results)| Row {
            name: &arm.name,
            values: results.scored.means(split),
        })
        .collect();
    let means = summaries.iter().map(|arm| {
        let scores = arm.scores.get(split)?;
        Some([
            scores.ci[0].or(scores.mean)?,
            scores.mean?,
            scores.ci[1].or(scores.mean)?,
        ])
    });
    let svg = picture::distribution(
        &rows,
        &means.collect::<Vec<_>>(),
        &format!("{} fitness", split.name()),
    );
    let caption = "A dot is one run's champion. The cross is the mean, with its 95% interval.";
    Figure::new(
        format!("runs-{}", split.name()),
        format!("Every run, on the {} instances", split.name()),
        caption,
        svg,
    )
}

fn archive_figure(group: &[(&Arm, &ArmResults)]) -> Option<Figure> {
    let runs = group
        .iter()
        .filter_map(|&(arm, results)| Some((arm, results.best.as_ref()?)));
    let runs: Vec<_> = runs
        .filter(|(_, run)| run.archive.is_some())
        .take(DRAWN_ARCHIVES)
        .collect();
    let caption = "The elites of the run with the best champion, scored and sorted into cells again on \
                   fresh noise. White cells are empty. With more than two measures, a square shows \
                   the fittest elite behind it. Point at one for its number, and watch it with \
                   `dungbeetle replay RUN_FOLDER --elite NUMBER`.";
    (!runs.is_empty())
        .then(|| Figure::new("archive", "The archive", caption, picture::archives(&runs)))
}

fn metric_figure(summaries: &[&ArmSummary], metric: Metric) -> Option<Figure> {
    let mut rows = Vec::new();
    let mut means = Vec::new();
    for arm in summaries {
        // An arm without archives keeps an empty row, so that each arm keeps its colour.
        let runs = arm
            .archive
            .iter()
            .flat_map(|archive| &archive.runs[metric as usize]);
        rows.push(Row {
            name: &arm.name,
            values: runs.copied().map(Some).collect(),
        });
        means.push(arm.archive.as_ref().map(|archive| {
            let (mean, [low, high]) = match metric {
                Metric::Coverage => (archive.coverage, archive.coverage_ci),
                Metric::QdScore => (archive.qd_score, archive.qd_score_ci),
            };
            [low.unwrap_or(mean), mean, high.unwrap_or(mean)]
        }));
    }
    let name = metric.words();
    let caption = "A dot is one run's archive. The cross is the mean, with its 95% interval.";
    means.iter().any(Option::is_some).then(|| {
        let svg = picture::distribution(&rows, &means, name);
        Figure::new(
            name.to_lowercase().replace(' ', "-"),
            format!("The {name} of every run"),
            caption,
            svg,
        )
    })
}

fn instances_figure(group: &[(&Arm, &ArmResults)]) -> Figure {
    let task = &group[0].0.task;
    let instances = evenly(task.split(Split::Train), HEAT_MAP_INSTANCES);
    let names: Vec<_> = instances
        .iter()
        .map(|&index| task.instances[index].name.as_str())
        .collect();
    let rows = group.iter().map(|(arm, results)| {
        let mean = |&index: &usize| results.scored.instances.get(index)?.mean();
        Row {
            name: &arm.name,
            values: instances.iter().map(mean).collect(),
        }
    });
    let caption = format!(
        "The mean over runs, for {} of the {} training instances. Darker is higher.",
        names.len(),
        task.split(Split::Train).len()
    );
    let title = "Fitness by arm and instance";
    Figure::new(
        "instances",
        title,
        &caption,
        picture::heat_map(&rows.collect::<Vec<_>>(), &names, title),
    )
}

fn generations_figure(group: &[(&Arm, &ArmResults)]) -> Figure {
    let curves = group.iter().map(|(arm, results)| {
        // A generation that only the longest runs reach would show those runs, and not the arm.
        let series = |which: usize| {
            results.standing[which]
                .iter()
                .zip(0u32..)
                .filter(|(average, _)| 10 * average.count() >= 9 * results.runs.len())
                .filter_map(|(average, generation)| Some([generation.into(), average.mean()?]))
        };
        Curve {
            name: &arm.name,
            points: series(0).map(|[x, y]| [x, y, y, y]).collect(),
            beside: series(1).collect(),
        }
    });
    let caption = "Each search's own best (thick) and mean (thin), averaged over runs, as the \
                   papers plot them. A best score includes luck, each arm is on the task that it \
                   trained on, and generations differ in cost, so compare arms by the curves \
                   above.";
    let svg = picture::curves(
        &curves.collect::<Vec<_>>(),
        ["generation", "the search's own estimate"],
        false,
    );
    Figure::new("generations", "By generation", caption, svg)
}
