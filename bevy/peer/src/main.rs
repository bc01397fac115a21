//! 1,000 arms that follow moving targets, beside `bevy_mod_inverse_kinematics`: `cargo run --release -p peer`.

use std::time::{Duration, Instant};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_ik::{ChainSolver, IkChain, IkChains, IkPlugin};
use bevy_mod_inverse_kinematics::{IkConstraint, InverseKinematicsPlugin};

const ARMS: u16 = 1000;
const FRAMES: usize = 300;
/// The hands that are within each of these distances of their targets are counted. The arm is 0.55 long. The peer aims at the
/// last frame's target, and stops 0.032 from that.
const NEAR: [f32; 2] = [0.005, 0.05];

#[derive(Clone, Copy, Debug)]
enum Solver {
    None,
    Ours(ChainSolver),
    /// With so many iterations.
    Peer(usize),
}

/// With its phase, and the hand that should be on it.
#[derive(Component)]
struct Target(f32, Entity);

fn circle(time: Res<Time>, mut targets: Query<(&mut Transform, &Target)>) {
    for (mut placed, target) in &mut targets {
        let (sine, cosine) = (2.0 * time.elapsed_secs() + target.0).sin_cos();
        placed.translation = Vec3::new(0.3 + 0.1 * sine, 0.2 * cosine, 0.15 * sine + 0.1);
    }
}

/// The milliseconds of a frame, and the shares of the hands that are near their targets after the last.
fn measure(solver: Solver) -> (f64, [f64; 2]) {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / 60.0)))
        .add_systems(PreUpdate, circle);
    match solver {
        Solver::None => &mut app,
        Solver::Ours(_) => app.add_plugins(IkPlugin::<()>::default()),
        Solver::Peer(_) => app.add_plugins(InverseKinematicsPlugin),
    };
    let world = app.world_mut();
    for phase in (0..ARMS).map(f32::from) {
        let base = world.spawn(Transform::default()).id();
        let joints = [
            ("shoulder", Vec3::ZERO),
            ("elbow", Vec3::new(0.29, 0.0, -0.01)),
            ("hand", Vec3::new(0.26, 0.0, 0.01)),
        ];
        let hand = joints.into_iter().fold(base, |parent, (name, at)| {
            world.spawn((Name::new(name), Transform::from_translation(at), ChildOf(parent))).id()
        });
        let target = world.spawn((Transform::default(), Target(phase, hand))).id();
        match solver {
            Solver::None => {}
            Solver::Ours(solver) => {
                _ = world
                    .entity_mut(base)
                    .insert(IkChains(vec![IkChain::new(solver, "shoulder", "hand", target)]))
            }
            Solver::Peer(iterations) => {
                world.entity_mut(hand).insert(IkConstraint {
                    chain_length: 2,
                    iterations,
                    target,
                    pole_target: None,
                    pole_angle: 0.0,
                    enabled: true,
                });
            }
        }
    }
    app.finish();
    let frame = |_| {
        let begun = Instant::now();
        app.update();
        begun.elapsed()
    };
    let mut times: Vec<_> = (0..2 * FRAMES).map(frame).skip(FRAMES).collect();
    times.sort();
    let (mut targets, world) =
        (app.world_mut().query::<(&GlobalTransform, &Target)>(), app.world());
    let gap = |(at, target): (&GlobalTransform, &Target)| {
        Some(world.get::<GlobalTransform>(target.1)?.translation().distance(at.translation()))
    };
    let gaps: Vec<_> = targets.iter(world).filter_map(gap).collect();
    let share = |near| gaps.iter().filter(|&&gap| gap < near).count() as f64 / f64::from(ARMS);
    (times[FRAMES / 2].as_secs_f64() * 1e3, NEAR.map(share))
}

fn main() {
    let (empty, _) = measure(Solver::None);
    for solver in [
        Solver::Ours(ChainSolver::TwoBone),
        Solver::Ours(ChainSolver::Ccd),
        Solver::Peer(1),
        Solver::Peer(4),
        Solver::Peer(20),
    ] {
        let (frame, [on, near]) = measure(solver);
        println!(
            "{solver:?}: {:.2} µs an arm, with {:.0}% on their targets and {:.0}% near them",
            (frame - empty) * 1e3 / f64::from(ARMS),
            100.0 * on,
            100.0 * near
        );
    }
}
