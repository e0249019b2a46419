//! Overlapping births: a schedule for the steady-state algorithm that changes none of its results.
//!
//! One birth asks for only a few trials, too few to keep a vectorised problem busy. So later births
//! start before earlier ones are complete, and share their batches. A member is *at risk* while an
//! earlier birth may still replace it. A birth breeds only when none of the members that it selects
//! from is at risk, and children join the population in the order of their births. Every child is
//! therefore the one that the algorithm would have made one birth at a time.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::settings::Selection;
use super::steady_state::{Birth, SteadyState};
use crate::problem::{Batch, Outcome};
use crate::search::Scope;
use crate::variation::Variation;

/// The most births that share a batch.
const MAX_BIRTHS_PER_BATCH: usize = 32;
/// No further birth is added to a batch that has this many trials.
const MAX_TRIALS_PER_BATCH: u64 = 128;
/// Unfinished births are lost when the budget ends, so a batch aims at only a small part of it.
const MIN_BATCHES_PER_BUDGET: u64 = 1000;

/// The births that have begun and are not yet complete.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct OverlappingBirths<G> {
    /// The oldest birth is first.
    births: VecDeque<Birth<G>>,
    /// How many of the births the last batch covered.
    asked: usize,
}

impl<G: Clone> OverlappingBirths<G> {
    pub fn new() -> Self {
        Self {
            births: VecDeque::new(),
            asked: 0,
        }
    }

    pub fn oldest(&self) -> Option<&Birth<G>> {
        self.births.front()
    }

    /// Collects the trials of as many births as can go ahead, within the current generation.
    pub fn ask<V: Variation<Genome = G>>(&mut self, ga: &mut SteadyState<V>) -> Batch<G> {
        let left_in_generation = ga.settings.population - ga.births_into_generation();
        let max_births = MAX_BIRTHS_PER_BATCH.min(left_in_generation);
        let enough_trials = trials_per_batch(&ga.scope);

        let mut batch = Batch::default();
        let mut at_risk = vec![false; ga.settings.population];
        self.asked = 0;
        while self.asked < max_births && batch.trials.len() < enough_trials {
            if self.asked == self.births.len() {
                self.births
                    .push_back(ga.begin_birth(ga.completed_births + self.asked));
            }
            let birth = &mut self.births[self.asked];
            let can_breed = match ga.settings.selection {
                // Lexicase selection looks at every member, so only the oldest birth can use it.
                Selection::Lexicase => self.asked == 0,
                Selection::Tournament | Selection::Saw => !birth
                    .tournaments
                    .iter()
                    .flatten()
                    .any(|&member| at_risk[member]),
            };
            if birth.children.is_empty() && can_breed {
                ga.breed(birth);
            }
            if !birth.crowd.iter().any(|&member| at_risk[member]) {
                narrow_crowd(birth, ga);
            }
            for &member in &birth.crowd {
                at_risk[member] = true;
            }
            ga.ask_trials(birth, &mut batch);
            self.asked += 1;
        }
        batch
    }

    /// Hands the outcomes to their births, and completes those that are ready, oldest first.
    pub fn tell<V: Variation<Genome = G>>(
        &mut self,
        ga: &mut SteadyState<V>,
        outcomes: &[Outcome],
    ) {
        let mut outcomes = outcomes.iter();
        for birth in self.births.iter_mut().take(self.asked) {
            ga.tell_trials(birth, &mut outcomes);
        }
        while let Some(mut birth) = self.births.pop_front() {
            if birth.is_evaluated() {
                ga.keep_better_child(&mut birth);
            }
            // Keeping the better child may have called for more trials.
            if !birth.is_evaluated() {
                self.births.push_front(birth);
                break;
            }
            ga.insert_child(birth);
        }
    }
}

fn trials_per_batch(scope: &Scope) -> usize {
    let affordable = scope.budget.map_or(u64::MAX, |budget| {
        budget / scope.steps_per_trial / MIN_BATCHES_PER_BUDGET
    });
    affordable.clamp(1, MAX_TRIALS_PER_BATCH) as usize
}

/// Leaves in a birth's crowd only the members that one of its children would replace, so that later
/// births need not wait for the others. No member of the crowd may be at risk.
fn narrow_crowd<V: Variation>(birth: &mut Birth<V::Genome>, ga: &SteadyState<V>) {
    let would_shrink = (1..birth.crowd.len()).contains(&birth.children.len());
    // An earlier birth may yet produce a new best, after which the present best can be replaced.
    if !would_shrink || birth.crowd.contains(&ga.best) {
        return;
    }
    let replaced: Vec<_> = birth
        .children
        .iter()
        .map(|child| ga.member_to_replace(&birth.crowd, &child.genome))
        .collect();
    birth.crowd.retain(|member| replaced.contains(member));
}
