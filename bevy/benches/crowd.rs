//! What IK adds to a frame of Bevy's own animation, for 1,000 walking characters: `cargo bench --bench crowd`.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use avian3d::prelude::*;
use bevy::{
    app::AnimationSystems, asset::io::embedded::EmbeddedAssetRegistry, log::LogPlugin, prelude::*,
    time::TimeUpdateStrategy, transform::TransformSystems, world_serialization::WorldInstanceReady,
};
use bevy_ik::*;

const CHARACTERS: u16 = 1000;
const FRAMES: usize = 300;
const SLOPE: f32 = 0.15;

/// The same slope as the collider has, to show the plugin's cost without the physics engine's.
struct Formula;

impl IkPhysics for Formula {
    type Param = ();

    fn cast_ray(_: &(), _: Entity, ray: Ray3d, length: f32) -> Option<SurfaceHit> {
        let normal = Quat::from_rotation_x(-SLOPE) * Vec3::Y;
        let distance = ray.intersect_plane(Vec3::ZERO, InfinitePlane3d::new(normal))?;
        (distance <= length).then(|| SurfaceHit::new(ray.get_point(distance), normal))
    }
}

/// In each frame, the moments before animation, after it, after IK and after transforms have propagated.
#[derive(Resource, Default)]
struct Moments(Vec<Instant>);

fn note(mut moments: ResMut<Moments>) {
    moments.0.push(Instant::now());
}

fn spawn(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut graphs: ResMut<Assets<AnimationGraph>>,
) {
    let tilt = Transform::from_rotation(Quat::from_rotation_x(-SLOPE));
    commands.spawn((
        RigidBody::Static,
        Collider::cuboid(400.0, 1.0, 400.0),
        tilt * Transform::from_xyz(0.0, -0.5, 0.0),
    ));
    let (graph, walk) = AnimationGraph::from_clip(assets.load("embedded://person.glb#Animation0"));
    let graph = AnimationGraphHandle(graphs.add(graph));
    let play = move |ready: On<WorldInstanceReady>,
                     mut commands: Commands,
                     below: Query<&Children>,
                     mut players: Query<&mut AnimationPlayer>| {
        for entity in below.iter_descendants(ready.entity) {
            if let Ok(mut player) = players.get_mut(entity) {
                player.play(walk).repeat().set_seek_time((entity.index_u32() % 97) as f32 / 97.0);
                commands.entity(entity).insert(graph.clone());
            }
        }
    };
    commands.add_observer(play);
    for x in (0..CHARACTERS).map(|it| f32::from(it) / 10.0) {
        commands.spawn((
            WorldAssetRoot(assets.load("embedded://person.glb#Scene0")),
            PlantFeet::default(),
            Transform::from_xyz(x, 0.0, 0.0),
        ));
    }
}

fn walk(time: Res<Time>, mut characters: Query<&mut Transform, With<IkState>>) {
    characters.iter_mut().for_each(|mut it| {
        it.translation += Vec3::new(0.0, SLOPE.tan(), 1.0) * 1.1 * time.delta_secs()
    });
}

fn measure(name: &str, plugin: impl Plugin) {
    let mut app = App::new();
    let notes = (
        note.after(IkSystems::Bind).before(AnimationSystems),
        note.after(AnimationSystems).before(IkSystems::Solve),
        note.after(IkSystems::Solve).before(TransformSystems::Propagate),
        note.after(TransformSystems::Propagate),
    );
    app.add_plugins((
        DefaultPlugins.build().disable::<LogPlugin>(),
        PhysicsPlugins::default(),
        plugin,
    ))
    .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / 60.0)))
    .init_resource::<Moments>()
    .add_systems(Startup, spawn)
    .add_systems(Update, walk)
    .add_systems(PostUpdate, notes.chain());
    app.world().resource::<EmbeddedAssetRegistry>().insert_asset(
        "person.glb".into(),
        Path::new("person.glb"),
        ik_characters::person(),
    );
    app.finish();
    let mut states = app.world_mut().query::<&IkState>();
    while states.iter(app.world()).count() < CHARACTERS.into() {
        app.update();
    }
    (0..2 * FRAMES).for_each(|_| app.update());

    let frames = app.world().resource::<Moments>().0.rchunks(4).take(FRAMES);
    let [animation, ik, propagation] = [0, 1, 2].map(|stage| {
        let mut times: Vec<_> = frames.clone().map(|it| it[stage + 1] - it[stage]).collect();
        times.sort();
        times[FRAMES / 2].as_secs_f64() * 1e3
    });
    let stands = |it: &&IkState| {
        it.report().feet().any(|foot| foot.is_planted() && foot.shortfall() < 0.005)
    };
    println!(
        "{name}: IK {ik:.2} ms, animation {animation:.2} ms, propagation {propagation:.2} ms; IK is {:.2} times animation, and {} of {CHARACTERS} have a foot planted",
        ik / animation,
        states.iter(app.world()).filter(stands).count()
    );
}

fn main() {
    measure("on Avian", IkPlugin::<Avian>::default());
    measure("on a formula", IkPlugin::<Formula>::default());
}
