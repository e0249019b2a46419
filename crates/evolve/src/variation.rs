//! What the genetic algorithm needs to know about its genomes.

use rand::Rng;

/// How genomes are made, crossed, mutated and compared.
///
/// [`NetworkVariation`](crate::network::NetworkVariation) implements it for neural networks.
///
/// # Example
///
/// ```
/// use dungbeetle_evolve::{Ga, GaSettings, Scope, Search, Variation};
/// use rand::{Rng, RngExt};
///
/// #[derive(Clone)]
/// struct Bits;
///
/// impl Variation for Bits {
///     type Genome = u32;
///
///     fn random_genome(&self, random: &mut impl Rng) -> u32 {
///         random.next_u32()
///     }
///
///     fn offspring(&self, [a, b]: [&u32; 2], random: &mut impl Rng) -> Vec<u32> {
///         if random.random_bool(0.5) {
///             let swapped = (a ^ b) & random.next_u32();
///             vec![a ^ swapped, b ^ swapped]
///         } else {
///             vec![a ^ (1 << random.random_range(0..32))]
///         }
///     }
///
///     fn distance(&self, a: &u32, b: &u32) -> f64 {
///         (a ^ b).count_ones().into()
///     }
/// }
///
/// let mut ga = Ga::new(GaSettings::default(), Bits, Scope::new(1, 42));
/// assert!(!ga.ask().genomes.is_empty());
/// ```
pub trait Variation: Clone {
    /// What is evolved.
    type Genome: Clone + PartialEq;

    /// Makes a member of the first population.
    fn random_genome(&self, random: &mut impl Rng) -> Self::Genome;

    /// Crosses the parents, or mutates one of them, and returns at least one child.
    ///
    /// All the children are evaluated, and only the best of them joins the population.
    fn offspring(&self, parents: [&Self::Genome; 2], random: &mut impl Rng) -> Vec<Self::Genome>;

    /// Measures how much two genomes differ, for crowding. Only the order of distances matters.
    fn distance(&self, a: &Self::Genome, b: &Self::Genome) -> f64;
}
