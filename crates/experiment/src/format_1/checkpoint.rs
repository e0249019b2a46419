//! Finds the best controller in a checkpoint of format 1, which held only its search's private
//! state.
//!
//! The strings here are that format's names for fields and variants, and so can never change.

use serde_json::Value;

use dungbeetle_task::controller::StoredController;

/// Returns the run's cost so far, and its best controller if it had one.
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

/// Returns the name and the content of an enum's variant.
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

/// Returns the genes or the nodes of a genome of either kind.
fn genome(value: &Value) -> Option<&Value> {
    variant(value).map(|(_, content)| content)
}

/// Returns the last of the items with the highest number at `key`.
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

/// Returns the best genome in the state of a search.
fn champion(search: &Value) -> Option<&Value> {
    let (method, state) = variant(search)?;
    let has_scores = state["scores"].get(0).is_some();
    present(match method {
        "Ga" => &state["population"][state["best"].as_u64()? as usize]["network"],
        "CmaEs" | "OpenEs" => {
            let podium = &state["podium"];
            let candidates = if podium["scope"]["noisy"] == true {
                vec![&podium["retired"], &podium["centre"]]
            } else {
                vec![&podium["sample"]]
            };
            best_of_pairs(candidates)?
        }
        "HillClimb" if has_scores => state["genomes"].as_array()?.last()?,
        "Derby" if has_scores => successive_halving_champion(state)?,
        "Gp" => &highest(state["population"].as_array()?, "score")?["program"],
        "Thrifty" => &state["elite"][0]["program"],
        _ => return None,
    })
}

/// Returns the genome of the best of some `[score, genome]` pairs.
fn best_of_pairs<'a>(pairs: impl IntoIterator<Item = &'a Value>) -> Option<&'a Value> {
    highest(pairs, 0).map(|pair| &pair[1])
}

fn successive_halving_champion(state: &Value) -> Option<&Value> {
    let strategies = state["runners"].as_array()?;
    let incumbent = &state["holder"];
    let is_exact = state["scope"]["noisy"] == false && state["scope"]["instances"] == 1;
    if is_exact {
        let best_samples = strategies.iter().map(|strategy| &strategy["sprinter"]);
        return best_of_pairs(best_samples.chain([incumbent]));
    }
    match highest(strategies, "form") {
        Some(leader) if state["fresh_holder"] == false => Some(&leader["strategy"]["settled"]),
        _ => Some(&incumbent[1]),
    }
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
