//! The expected values are SciPy's: `mannwhitneyu`, `trim_mean` `t.interval`, Welch's `ttest_ind`
//! and Wilson's `proportion_ci`.

use dungbeetle_evolve::Objective;
use dungbeetle_evolve::statistics::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

const TIED: [f64; 11] = [1., 2., 2., 3., 5., 5., 5., 8., 9., 9., 12.];

#[test]
fn the_rank_test_agrees_when_exact_when_tied_and_when_lopsided() {
    let cases = [
        (
            vec![3.1, 4.5, 2.2, 5.9, 4.4, 6.3],
            vec![1.2, 2.5, 3.0, 0.7, 4.6, 2.9, 1.9],
            0.051282051282,
            0.833333333333,
        ),
        (
            TIED.to_vec(),
            vec![2., 3., 3., 4., 4., 6., 10., 11., 13., 13., 14., 15.],
            0.184123855872,
            0.333333333333,
        ),
        (
            (0..5).map(|k| f64::from(k) * 9.0 + 30.0).collect(),
            (0..40).map(|k| f64::from(k) * 1.5 + 0.25).collect(),
            0.042455181423,
            0.780000000000,
        ),
        (vec![1.0; 9], vec![1.0; 9], 1.0, 0.5),
    ];
    for (a, b, p, effect) in cases {
        assert!(
            (mann_whitney(&a, &b) - p).abs() < 1e-9 && (mann_whitney(&b, &a) - p).abs() < 1e-9,
            "{}, not {p}",
            mann_whitney(&a, &b)
        );
        assert!((a12(&a, &b) - effect).abs() < 1e-9);
    }
}

#[test]
fn means_and_intervals_agree() {
    assert!((interquartile_mean(&TIED) - 37.0 / 7.0).abs() < 1e-12);
    for (found, expected) in [
        (mean_interval(&TIED).unwrap(), [3.172843095, 7.918065996]),
        (
            mean_interval(&[1.0, 2.0]).unwrap(),
            [-4.853102368, 7.853102368],
        ),
        (
            difference_interval(&TIED, &[20.0, 31.0, 50.0]).unwrap(),
            [-65.068694407, 8.826270164],
        ),
        (rate_interval(0.9, 10), [0.595849973, 0.982123787]),
    ] {
        assert!(
            (found[0] - expected[0]).abs() + (found[1] - expected[1]).abs() < 1e-7,
            "{found:?}"
        );
    }
    assert_eq!(
        (mean_interval(&[3.0]), mean_interval(&[3.0, 3.0])),
        (None, Some([3.0, 3.0]))
    );
}

#[test]
fn intervals_hold_the_true_mean_at_least_93_times_in_100() {
    const STUDIES: usize = 3000;
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut runs = |count: usize, deviation: f64| -> Vec<f64> {
        (0..count)
            .map(|_| deviation * random.sample::<f64, _>(StandardNormal))
            .collect()
    };
    for count in [3, 4, 6, 10, 30] {
        let mut covered = [0; 3];
        for _ in 0..STUDIES {
            let a = runs(count, 1.0);
            let alike = runs(count, 1.0);
            let wider = runs(count, 4.0);
            let intervals = [
                mean_interval(&a),
                difference_interval(&a, &alike),
                difference_interval(&a, &wider),
            ];
            for (covered, [low, high]) in covered.iter_mut().zip(intervals.map(Option::unwrap)) {
                *covered += usize::from(low <= 0.0 && 0.0 <= high);
            }
        }
        let shares = covered.map(|covered| covered as f64 / STUDIES as f64);
        println!("{count} runs: {shares:?}");
        assert!(
            shares.iter().all(|share| (0.93..0.98).contains(share)),
            "{count} runs: {shares:?}"
        );
    }
}

#[test]
fn holm_steps_down_and_never_falls() {
    assert_eq!(
        holm(&[0.25, 0.0625, 0.75, 0.078125]),
        [0.5, 0.25, 0.75, 0.25]
    );
}

#[test]
fn failed_runs_count_toward_the_steps_to_a_target() {
    assert_eq!(
        expected_steps(&[(100, true), (1000, false), (300, true)]),
        Some(700.0)
    );
    assert_eq!(expected_steps(&[(1000, false)]), None);
}

#[test]
fn objectives_take_the_mean_the_worst_or_the_worst_share() {
    let objectives = [
        Objective::Mean,
        Objective::Worst,
        Objective::WorstShare(0.3),
        Objective::WorstShare(1.0),
    ];
    assert_eq!(
        objectives.map(|objective| objective.of(&[8.0, 1.0, 5.0, 2.0])),
        [4.0, 1.0, 1.5, 4.0]
    );
}
