//! The expected values are SciPy's: `mannwhitneyu`, `trim_mean` and a percentile `bootstrap`.

use dungbeetle_evolve::Objective;
use dungbeetle_evolve::statistics::*;

const TIED: [f64; 11] = [1., 2., 2., 3., 5., 5., 5., 8., 9., 9., 12.];

#[test]
fn the_rank_test_agrees_when_exact_when_tied_and_when_lopsided() {
    let cases = [
        (vec![3.1, 4.5, 2.2, 5.9, 4.4, 6.3], vec![1.2, 2.5, 3.0, 0.7, 4.6, 2.9, 1.9], 0.051282051282, 0.833333333333),
        (TIED.to_vec(), vec![2., 3., 3., 4., 4., 6., 10., 11., 13., 13., 14., 15.], 0.184123855872, 0.333333333333),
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
    let [low, high] = mean_interval(&TIED);
    assert!((low - 3.636).abs() < 0.1 && (high - 7.545).abs() < 0.1, "{low} to {high}");
}

#[test]
fn holm_steps_down_and_never_falls() {
    assert_eq!(holm(&[0.25, 0.0625, 0.75, 0.078125]), [0.5, 0.25, 0.75, 0.25]);
}

#[test]
fn failed_runs_count_toward_the_steps_to_a_target() {
    assert_eq!(expected_steps(&[(100, true), (1000, false), (300, true)]), Some(700.0));
    assert_eq!(expected_steps(&[(1000, false)]), None);
}

#[test]
fn objectives_take_the_mean_the_worst_or_the_worst_share() {
    let objectives = [Objective::Mean, Objective::Worst, Objective::WorstShare(0.3), Objective::WorstShare(1.0)];
    assert_eq!(objectives.map(|objective| objective.of(&[8.0, 1.0, 5.0, 2.0])), [4.0, 1.0, 1.5, 4.0]);
}
