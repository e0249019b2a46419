//! Numbers as people read them. Files keep every digit.

/// Formats a fitness with about four significant digits, or as a dash if there is none.
pub fn fitness(value: Option<f64>) -> String {
    match value.filter(|value| value.is_finite()) {
        None => "-".into(),
        Some(value) if value != 0.0 && !(1e-3..1e9).contains(&value.abs()) => {
            format!("{value:.3e}")
        }
        Some(value) => {
            let decimals = [1000.0, 100.0, 1.0]
                .iter()
                .take_while(|&&limit| value.abs() < limit)
                .count();
            format!("{:.decimals$}", value + 0.0)
        }
    }
}

/// Formats a difference like a [`fitness`], with a plus sign if it is positive.
pub fn signed(value: Option<f64>) -> String {
    format!(
        "{}{}",
        if value > Some(0.0) { "+" } else { "" },
        fitness(value)
    )
}

/// Formats a count with a metric prefix, such as `43.1 M`.
pub fn steps(count: Option<f64>) -> String {
    let Some(count) = count else {
        return "-".into();
    };
    match [(1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|&(size, _)| count >= size)
    {
        Some((size, unit)) => format!("{} {unit}", (count / size * 10.0).round() / 10.0),
        None => format!("{count:.0}"),
    }
}

/// Formats a p-value with three decimals.
pub fn p_value(p: f64) -> String {
    if p < 0.001 {
        "< 0.001".into()
    } else {
        format!("{p:.3}")
    }
}

/// Formats a share from 0 to 1 as a percentage. Only all or nothing shows as 100% or 0%.
pub fn percent(share: Option<f64>) -> String {
    match share {
        None => "-".into(),
        Some(share) if share > 1e-9 && share < 0.005 => "<1%".into(),
        Some(share) if (0.995..1.0 - 1e-9).contains(&share) => ">99%".into(),
        Some(share) => format!("{:.0}%", 100.0 * share),
    }
}
