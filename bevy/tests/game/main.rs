//! The plugin in a game that has no window: real glTF files, Bevy's own animation, and Avian. Everything is measured on
//! `GlobalTransform`s.

mod climbing;
mod goals;
mod lifetime;
mod measures;
mod walking;

use std::{path::Path, time::Duration};

use avian3d::prelude::*;
use bevy::{
    asset::{UnapprovedPathMode, io::embedded::EmbeddedAssetRegistry},
    log::LogPlugin,
    prelude::*,
    time::TimeUpdateStrategy,
};
use bevy_ik::*;

const DT: f32 = 1.0 / 60.0;
const PERSON: &str = "embedded://person.glb";
const SPIDER: &str = "embedded://spider.glb";

struct Game(App);

/// Every message of one kind so far.
#[derive(Resource)]
struct Heard<M>(Vec<M>);

fn listen<M: Message + Clone>(app: &mut App) {
    let hear = |mut new: MessageReader<M>, mut heard: ResMut<Heard<M>>| {
        heard.0.extend(new.read().cloned())
    };
    app.insert_resource(Heard::<M>(Vec::new())).add_systems(Last, hear);
}

impl Game {
    /// It has a level floor at height 0.
    fn new() -> Self {
        Self::with(|_| {})
    }

    fn with(set_up: impl FnOnce(&mut App)) -> Self {
        let mut app = App::new();
        let assets = AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() };
        app.add_plugins((
            DefaultPlugins.set(assets).disable::<LogPlugin>(),
            PhysicsPlugins::default(),
            IkPlugin::<Avian>::default(),
        ))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(DT)));
        for (name, bytes) in
            [("person.glb", ik_characters::person()), ("spider.glb", ik_characters::spider())]
        {
            app.world().resource::<EmbeddedAssetRegistry>().insert_asset(
                name.into(),
                Path::new(name),
                bytes,
            );
        }
        [listen::<Footstep>, listen::<Miss>, listen::<ClimbEnded>]
            .iter()
            .for_each(|listen| listen(&mut app));
        set_up(&mut app);
        app.finish();
        let mut game = Self(app);
        game.block(Vec3::new(-50.0, -1.0, -50.0), Vec3::new(50.0, 0.0, 50.0));
        game
    }

    fn block(&mut self, low: Vec3, high: Vec3) -> Entity {
        let [x, y, z] = (high - low).to_array();
        self.0
            .world_mut()
            .spawn((
                RigidBody::Static,
                Collider::cuboid(x, y, z),
                Transform::from_translation(low.midpoint(high)),
            ))
            .id()
    }

    fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.0.world_mut().entity_mut(entity)
    }

    fn run(&mut self, seconds: f32) {
        (0..(seconds / DT).round() as u32).for_each(|_| self.0.update());
    }

    /// Runs until something has loaded.
    fn wait(&mut self, is_ready: impl Fn(&Self) -> bool) {
        let is_done = |_| {
            self.0.update();
            std::thread::sleep(Duration::from_millis(2));
            is_ready(self)
        };
        assert!((0..3000).any(is_done), "it never loaded");
    }

    /// A character whose scene is there. All its clips are in a graph, and the one of this name plays.
    fn spawn(&mut self, file: &str, clip: Option<&str>, components: impl Bundle) -> Entity {
        let assets = self.0.world().resource::<AssetServer>().clone();
        let gltf: Handle<Gltf> = assets.load(file.to_owned());
        self.wait(|_| assets.is_loaded_with_dependencies(&gltf));
        let loaded = self.0.world().resource::<Assets<Gltf>>().get(&gltf).unwrap();
        let (scene, clips) = (loaded.scenes[0].clone(), loaded.animations.clone());
        let playing = clip
            .map(|name| clips.iter().position(|it| *it == loaded.named_animations[name]).unwrap());
        let character = self.0.world_mut().spawn((WorldAssetRoot(scene), components)).id();
        self.wait(|game| game.0.world().get::<Children>(character).is_some());
        if let Some(index) = playing {
            let (graph, nodes) = AnimationGraph::from_clips(clips);
            let (graph, player) = (assets.add(graph), self.player(character));
            self.entity(player)
                .insert(AnimationGraphHandle(graph))
                .get_mut::<AnimationPlayer>()
                .unwrap()
                .play(nodes[index])
                .repeat();
        }
        character
    }

    fn below(&self, top: Entity, is_it: &impl Fn(EntityRef) -> bool) -> Option<Entity> {
        let own = self.0.world().entity(top);
        is_it(own)
            .then_some(top)
            .or_else(|| own.get::<Children>()?.iter().find_map(|it| self.below(it, is_it)))
    }

    fn player(&self, character: Entity) -> Entity {
        self.below(character, &|it| it.contains::<AnimationPlayer>()).unwrap()
    }

    fn joint(&self, character: Entity, name: &str) -> Entity {
        self.below(character, &|it| it.get::<Name>().is_some_and(|it| it.as_str() == name)).unwrap()
    }

    fn placed(&self, entity: Entity) -> GlobalTransform {
        *self.0.world().get(entity).unwrap()
    }

    fn at(&self, character: Entity, joint: &str) -> Vec3 {
        self.placed(self.joint(character, joint)).translation()
    }

    fn move_to(&mut self, entity: Entity, at: Vec3) {
        self.entity(entity).get_mut::<Transform>().unwrap().translation = at;
    }

    fn heard<M: Message>(&self) -> &[M] {
        &self.0.world().resource::<Heard<M>>().0
    }
}
