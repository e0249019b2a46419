use dungbeetle_experiment::run::Job;
use dungbeetle_study::Disk;
use dungbeetle_task::rollout::Episode;
use dungbeetle_task::task::Readings;
use dungbeetle_task::{replay, rollout, scoring};

use crate::{program, random_genome, task};

#[test]
fn a_replayed_episode_equals_its_lane_in_a_mixed_batch() {
    let varied = [
        "variation.wheel_bias=[-0.2, 0.2]",
        "variation.ir_gain=[0.5, 1]",
        "episode.until='bumped or sum(pushing) > 20'",
    ];
    for (preset, settings) in [
        ("box-pushing", &[][..]),
        ("box-pushing", &varied),
        ("light-pushing", &varied),
        ("maze", &[]),
    ] {
        let task = task(preset, settings);
        let genomes: Vec<_> = (0..70).map(|seed| random_genome(&task, seed)).collect();
        let instance = |index: usize| index % task.instances.len();
        let episodes: Vec<_> = (0..210)
            .map(|index| {
                scoring::fresh_episode(&task, &genomes[index / 3], instance(index), index as u64, 0)
            })
            .collect();
        let mut lengths = std::collections::BTreeSet::new();
        for (index, finish) in rollout::simulate(&task, &episodes, Readings::Intact, &())
            .unwrap()
            .into_iter()
            .enumerate()
        {
            let alone =
                replay::record(&task, &genomes[index / 3], &[instance(index)], index as u64)
                    .remove(0);
            assert_eq!(
                (alone.fitness, alone.usage, alone.frames.len() as u64 - 1),
                (
                    finish.outcome.fitness,
                    finish.outcome.extras.usage,
                    finish.outcome.steps
                )
            );
            assert_eq!(alone.frames.last().unwrap().placement, finish.end);
            lengths.insert(finish.outcome.steps);
        }
        assert_eq!(lengths.len() > 5, task.formulas.can_end_early(), "{preset}");
    }
}

#[test]
fn an_episode_below_a_floor_is_abandoned_and_pays_only_for_its_steps() {
    let task = task("obstacle-avoidance", &["episode.fitness='-step'"]);
    let genome = program(&task, "forward");
    let stop_below =
        [[-99.0; 4], [-99.0, -19.0, -99.0, -99.0]].map(|stop_below| stop_below.map(Some));
    let episodes = stop_below.each_ref().map(|stop_below| Episode {
        stop_below,
        ..scoring::fresh_episode(&task, &genome, 0, 0, 0)
    });
    let outcomes: Vec<_> = rollout::simulate(&task, &episodes, Readings::Intact, &())
        .unwrap()
        .into_iter()
        .map(|finish| finish.outcome)
        .collect();
    assert_eq!(
        (
            outcomes[0].steps,
            outcomes[0].extras.abandoned,
            &outcomes[0].extras.interim[..]
        ),
        (50, false, &[-10.0, -20.0, -30.0, -40.0].map(Some)[..])
    );
    assert_eq!(
        (
            outcomes[1].steps,
            outcomes[1].extras.abandoned,
            &outcomes[1].extras.usage[..]
        ),
        (20, true, &[20][..])
    );
}

#[test]
fn without_reset_each_episode_starts_where_the_last_ended_and_every_step_is_counted() {
    for method in ["gp", "auto"] {
        let experiment = Disk::load(
            "obstacle-avoidance",
            &[
                format!("search.method={method}"),
                "search.budget=5100".into(),
            ],
        )
        .unwrap();
        let arm = &experiment.arms[0];
        let (mut job, mut last_end, mut steps) = (Job::new(arm, 0), None, 0);
        while !job.is_done() {
            let episodes: Vec<_> = job.episodes(arm).map(|(_, episode)| episode).collect();
            assert!(episodes.len() == 1 && last_end.is_none_or(|end| end == episodes[0].start));
            let finishes = rollout::simulate(&arm.task, &episodes, Readings::Intact, &()).unwrap();
            (last_end, steps) = (Some(finishes[0].end), steps + finishes[0].outcome.steps);
            job.receive(arm, finishes);
        }
        assert!(job.steps() == steps && (5050..=5100).contains(&steps));
    }
}

#[test]
fn without_reset_a_specialist_still_starts_on_its_instance() {
    let settings = ["search.budget=20000", "search.infuse=[train-3]"];
    let experiment = Disk::load("obstacle-avoidance", &settings).unwrap();
    let arm = &experiment.arms[0];
    let (mut job, mut starts) = (Job::new(arm, 0), Vec::new());
    while !job.is_done() {
        let episodes: Vec<_> = job.episodes(arm).map(|(_, episode)| episode).collect();
        starts.extend(
            episodes
                .iter()
                .map(|episode| episode.start == arm.task.instances[3].placement),
        );
        let finishes = rollout::simulate(&arm.task, &episodes, Readings::OnBoard, &()).unwrap();
        job.receive(arm, finishes);
    }
    // The specialist has half of the budget, and then the robot goes on from wherever it is.
    assert!(
        starts[..200].iter().all(|&on_it| on_it)
            && starts[starts.len() - 150..].iter().all(|&on_it| !on_it)
    );
}
