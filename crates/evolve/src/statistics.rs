//! Statistics for comparing methods. Each value is one whole run, and none may be NaN.

/// The chance that an interval holds the true value.
const CONFIDENCE: f64 = 0.95;
/// The two-sided quantile of the normal distribution at that confidence.
const NORMAL_QUANTILE: f64 = 1.959_963_984_540_054;
/// An upper bound on the quantile of Student's t, which is 12.7 for one degree of freedom.
const LARGEST_T_QUANTILE: f64 = 13.0;
const BISECTIONS: usize = 50;
/// The Mann-Whitney test is exact if the smaller sample has at most this many values.
const LARGEST_EXACT_SAMPLE: usize = 8;

/// Returns the arithmetic mean.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Returns the mean, unless there are no values or one of them was not finite.
pub fn finite_mean(values: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    let values: Vec<_> = values.into_iter().collect::<Option<_>>()?;
    crate::problem::finite(mean(&values))
}

pub(crate) fn median(values: &[f64]) -> f64 {
    let [median] = quantiles(values, [0.5]);
    median
}

pub(crate) fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}

/// Returns the mean without the lowest and the highest quarter, each rounded down.
pub fn interquartile_mean(values: &[f64]) -> f64 {
    let quarter = values.len() / 4;
    mean(&sorted(values)[quarter..values.len() - quarter])
}

/// Returns the quantiles for shares from 0 to 1, interpolating linearly between the sorted values.
pub fn quantiles<const N: usize>(values: &[f64], shares: [f64; N]) -> [f64; N] {
    let sorted = sorted(values);
    shares.map(|share| {
        let position = share * (sorted.len() - 1) as f64;
        let below = sorted[position.floor() as usize];
        let above = sorted[position.ceil() as usize];
        below + (above - below) * position.fract()
    })
}

/// Returns the square of the mean's standard error, if there are at least two values.
fn squared_error(values: &[f64]) -> Option<f64> {
    let centre = mean(values);
    let squares: f64 = values
        .iter()
        .map(|value| (value - centre) * (value - centre))
        .sum();
    (values.len() > 1).then(|| squares / (values.len() * (values.len() - 1)) as f64)
}

/// Returns the chance that Student's t lies between `-t` and `t`. It is the incomplete beta
/// function I(x; 1/2, freedom/2), computed by its power series.
fn t_coverage(t: f64, freedom: f64) -> f64 {
    let x = t * t / (freedom + t * t);
    let half = freedom / 2.0;
    let log_beta = libm::lgamma(0.5) + libm::lgamma(half) - libm::lgamma(half + 0.5);
    let mut term = 2.0 * x.sqrt() * libm::exp(half * libm::log1p(-x) - log_beta);
    let mut sum = 0.0;
    let mut order = 0.0;
    while sum + term > sum {
        sum += term;
        term *= x * (half + 0.5 + order) / (1.5 + order);
        order += 1.0;
    }
    sum
}

fn t_interval(centre: f64, squared_error: f64, freedom: f64) -> [f64; 2] {
    // Finds the quantile by bisection.
    let mut low = NORMAL_QUANTILE;
    let mut high = LARGEST_T_QUANTILE;
    for _ in 0..BISECTIONS {
        let middle = (low + high) / 2.0;
        if t_coverage(middle, freedom) < CONFIDENCE {
            low = middle
        } else {
            high = middle
        }
    }
    let margin = high * squared_error.sqrt();
    [centre - margin, centre + margin]
}

/// Returns Student's 95% interval of the mean, if there are at least two values.
pub fn mean_interval(values: &[f64]) -> Option<[f64; 2]> {
    Some(t_interval(
        mean(values),
        squared_error(values)?,
        (values.len() - 1) as f64,
    ))
}

/// Returns Welch's 95% interval of the mean of `a` minus the mean of `b`. Each needs two values.
pub fn difference_interval(a: &[f64], b: &[f64]) -> Option<[f64; 2]> {
    let of_a = squared_error(a)?;
    let total = of_a + squared_error(b)?;
    let share = if total > 0.0 { of_a / total } else { 0.5 };
    let freedom = 1.0
        / (share * share / (a.len() - 1) as f64
            + (1.0 - share) * (1.0 - share) / (b.len() - 1) as f64);
    Some(t_interval(mean(a) - mean(b), total, freedom))
}

/// Returns Wilson's 95% interval of a rate from 0 to 1 among `count` samples. For samples that are
/// themselves rates, and not just 0 or 1, it errs on the wide side.
pub fn rate_interval(rate: f64, count: usize) -> [f64; 2] {
    let z_squared_per_sample = NORMAL_QUANTILE * NORMAL_QUANTILE / count as f64;
    let margin = (z_squared_per_sample * (rate * (1.0 - rate) + z_squared_per_sample / 4.0)).sqrt();
    [-margin, margin].map(|margin| {
        ((rate + z_squared_per_sample / 2.0 + margin) / (1.0 + z_squared_per_sample))
            .clamp(0.0, 1.0)
    })
}

/// Returns Mann and Whitney's U: the number of pairs in which `a` wins, with ties as halves.
fn wins(a: &[f64], b: &[f64]) -> f64 {
    let b = sorted(b);
    let wins_of = |value: &f64| {
        let below = b.partition_point(|other| other < value);
        let below_or_tied = b.partition_point(|other| other <= value);
        (below + below_or_tied) as f64 / 2.0
    };
    a.iter().map(wins_of).sum()
}

/// Returns Vargha and Delaney's effect size: the chance that a run of `a` beats a run of `b`.
pub fn a12(a: &[f64], b: &[f64]) -> f64 {
    wins(a, b) / (a.len() * b.len()) as f64
}

/// Returns the two-sided p-value of the Mann-Whitney test. Like SciPy's, it is exact when a sample
/// has at most eight values and nothing ties. Otherwise it is a normal approximation, corrected for
/// ties and for continuity.
pub fn mann_whitney(a: &[f64], b: &[f64]) -> f64 {
    let pairs = (a.len() * b.len()) as f64;
    let count = (a.len() + b.len()) as f64;
    let fewer_wins = wins(a, b).min(wins(b, a));
    let pooled = sorted(&[a, b].concat());
    let ties: f64 = pooled
        .chunk_by(|a, b| a == b)
        .map(|tied| (tied.len().pow(3) - tied.len()) as f64)
        .sum();
    let small = a.len().min(b.len());
    let large = a.len().max(b.len());
    let tail = if small <= LARGEST_EXACT_SAMPLE && ties == 0.0 {
        exact_tail(small, large, fewer_wins as usize)
    } else {
        let deviation = (pairs / 12.0 * (count + 1.0 - ties / (count * (count - 1.0)))).sqrt();
        libm::erfc((pairs / 2.0 - fewer_wins - 0.5) / deviation / std::f64::consts::SQRT_2) / 2.0
    };
    (2.0 * tail).min(1.0)
}

/// Returns the chance of at most `wins` by luck. The counts of U are the coefficients of the
/// product of (1 - q^(large + k)) / (1 - q^k) over k.
fn exact_tail(small: usize, large: usize, wins: usize) -> f64 {
    let mut counts = vec![0.0; wins + 1];
    counts[0] = 1.0;
    let mut orders = 1.0;
    for k in 1..=small {
        for u in (large + k..=wins).rev() {
            counts[u] -= counts[u - large - k];
        }
        for u in k..=wins {
            counts[u] += counts[u - k];
        }
        orders *= (large + k) as f64 / k as f64;
    }
    counts.iter().sum::<f64>() / orders
}

/// Applies Holm's step-down correction to a family of p-values, and keeps their order.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<_> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut adjusted = p_values.to_vec();
    let mut largest = 0.0f64;
    for (rank, index) in order.into_iter().enumerate() {
        largest = largest
            .max(p_values[index] * (p_values.len() - rank) as f64)
            .min(1.0);
        adjusted[index] = largest;
    }
    adjusted
}

/// Returns the expected running time: the steps of all runs, divided by the number that reached the
/// target. Each run is given as its steps and whether it reached the target. If none did, the
/// result is `None`.
pub fn expected_steps(runs: &[(u64, bool)]) -> Option<f64> {
    let successes = runs.iter().filter(|(_, reached)| *reached).count();
    (successes > 0)
        .then(|| runs.iter().map(|&(steps, _)| steps as f64).sum::<f64>() / successes as f64)
}
