//! Finds the best controller in a checkpoint of format 1, which held only its search's private state.

use serde_json::Value;

use crate::controller::StoredController;

/// The run's cost so far, and its best controller if it had one.
pub(crate) fn best_so_far(checkpoint: &Value) -> Option<(u64, Option<StoredController>)> {
    let learner = &checkpoint[1]["learner"];
    let infusion = &learner["search"];
    let (_, main) = variant(&infusion["main"])?;
    let stage = &infusion["stage"];
    let specialists = stage.get("Evolve").unwrap_or(&stage["Probe"]);
    let candidates = [
        champion(&infusion["main"]),
        genome(&infusion["infused"][0]),
        genome(&stage["Transfer"][1][0]),
        champion(&specialists["at_work"][0]["run"]["search"]),
        genome(&specialists["results"][0]["elite"][0]),
    ];
    let best = candidates.into_iter().flatten().next();
    Some((
        learner["steps"].as_u64()?,
        best.and_then(|genome| controller(genome, &main["language"])),
    ))
}

/// The name and the content of an enum's variant.
fn variant(value: &Value) -> Option<(&str, &Value)> {
    value
        .as_object()?
        .iter()
        .next()
        .map(|(name, content)| (name.as_str(), content))
}

fn present(value: &Value) -> Option<&Value> {
    (!value.is_null()).then_some(value)
}

/// The genes or the nodes of a genome of either kind.
fn genome(value: &Value) -> Option<&Value> {
    variant(value).map(|(_, content)| content)
}

/// The last of the items with the highest number at `key`.
fn highest<'a>(
    items: impl IntoIterator<Item = &'a Value>,
    key: impl serde_json::value::Index,
) -> Option<&'a Value> {
    let scored = items
        .into_iter()
        .filter_map(|item| Some((item.get(&key)?.as_f64()?, item)));
    scored
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, item)| item)
}

fn champion(search: &Value) -> Option<&Value> {
    let (method, state) = variant(search)?;
    let has_scores = state["scores"].get(0).is_some();
    present(match method {
        "Ga" => &state["population"][state["best"].as_u64()? as usize]["network"],
        "CmaEs" | "OpenEs" => {
            let podium = &state["podium"];
            let noisy = podium["scope"]["noisy"] == true;
            &highest(
                if noisy {
                    vec![&podium["retired"], &podium["centre"]]
                } else {
                    vec![&podium["sample"]]
                },
                0,
            )?[1]
        }
        "HillClimb" if has_scores => state["genomes"].as_array()?.last()?,
        "Derby" if has_scores => {
            let runners = state["runners"].as_array()?;
            let is_exact = state["scope"]["noisy"] == false && state["scope"]["instances"] == 1;
            let best_samples = runners.iter().map(|runner| &runner["sprinter"]);
            match highest(runners, "form") {
                _ if is_exact => &highest(best_samples.chain([&state["holder"]]), 0)?[1],
                Some(leader) if state["fresh_holder"] == false => &leader["strategy"]["settled"],
                _ => &state["holder"][1],
            }
        }
        "Gp" => &highest(state["population"].as_array()?, "score")?["program"],
        "Thrifty" => &state["elite"][0]["program"],
        _ => return None,
    })
}

fn controller(genome: &Value, language: &Value) -> Option<StoredController> {
    let mut parts = genome.as_array()?.iter();
    if language.is_array() {
        return Some(StoredController::Program {
            program: program_text(&mut parts, language)?,
        });
    }
    // A strategy's centre is plain numbers, and any other network is genes.
    let weight = |gene: &Value| {
        if gene["present"] == false {
            Some(0.0)
        } else {
            gene.get("weight").unwrap_or(gene).as_f64()
        }
    };
    let weights = parts
        .map(|gene| weight(gene).map(|weight| weight as f32))
        .collect::<Option<_>>()?;
    Some(StoredController::Network { weights })
}

/// Takes one subtree from nodes in prefix order.
fn program_text(nodes: &mut std::slice::Iter<Value>, language: &Value) -> Option<String> {
    let node = nodes.next()?;
    let primitive = &language[node["symbol"].as_u64()? as usize];
    let constants = primitive["role"]["Terminal"]["constants"]
        .as_u64()
        .unwrap_or(0) as usize;
    let mut words = vec![primitive["name"].as_str()?.to_owned()];
    words.extend(
        node["constants"]
            .as_array()?
            .iter()
            .take(constants)
            .map(Value::to_string),
    );
    for _ in 0..node["arity"].as_u64()? {
        words.push(program_text(nodes, language)?);
    }
    Some(if words.len() == 1 {
        words.concat()
    } else {
        format!("({})", words.join(" "))
    })
}
