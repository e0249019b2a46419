use dungbeetle_sim::*;

use crate::scenes::{SHAPES, Scene, equipped};

fn snapshot(simulator: &Simulator, lane: usize) -> (Placement, Vec<f32>) {
    let state = simulator.state();
    (
        state.placement(lane),
        state.readings.iter().chain([&state.bumped, &state.pushing]).map(|lanes| lanes[lane]).collect(),
    )
}

#[test]
fn an_episode_is_the_same_alone_in_another_lane_on_another_instruction_set() {
    for seed in 0..4 * ROBOT_MODELS.len() {
        let robot = equipped(seed / 4);
        let mut scene = Scene::new(seed as u64, SHAPES[seed % 4]);
        let mut batch = scene.simulator(&robot, 100.0);
        let mut alone: Vec<_> = (0..LANES)
            .map(|lane| {
                let instruction_set = InstructionSet::capped(InstructionSet::NAMES[lane % 4]).unwrap();
                let mut simulator = Simulator::new(Model::new(&scene.world, &robot, 100.0, instruction_set).into());
                simulator.place(5, &batch.state().placement(lane), lane as u64);
                simulator
            })
            .collect();
        for step in 0..200 {
            let wheels = scene.wheels();
            batch.drive(&wheels);
            batch.sense();
            for (lane, simulator) in alone.iter_mut().enumerate() {
                simulator.drive(&Wheels::splat(wheels.left[lane], wheels.right[lane]));
                simulator.sense();
                assert_eq!(snapshot(simulator, 5), snapshot(&batch, lane), "seed {seed}, step {step}, lane {lane}");
            }
        }
    }
}
