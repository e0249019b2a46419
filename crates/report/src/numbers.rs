//! Numbers as people read them. Files keep every digit.

/// About four significant digits, and a dash for none.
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

pub fn signed(value: Option<f64>) -> String {
    format!(
        "{}{}",
        if value > Some(0.0) { "+" } else { "" },
        fitness(value)
    )
}

/// Such as `43.1 M`.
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

pub fn p_value(p: f64) -> String {
    if p < 0.001 {
        "< 0.001".into()
    } else {
        format!("{p:.3}")
    }
}

/// A share from 0 to 1. Only all or nothing shows as 100% or 0%.
pub fn percent(share: Option<f64>) -> String {
    match share {
        None => "-".into(),
        Some(share) if share > 1e-9 && share < 0.005 => "<1%".into(),
        Some(share) if (0.995..1.0 - 1e-9).contains(&share) => ">99%".into(),
        Some(share) => format!("{:.0}%", 100.0 * share),
    }
}
