//! A level to play in: `cargo run --release -p playground -- [FILE.glb]`.

#![allow(clippy::type_complexity, reason = "Bevy's queries are written as types")]

mod animation;
mod level;
mod player;
mod spider;
mod view;

use std::{path::Path, time::Duration};

use avian3d::prelude::*;
use bevy::{
    asset::{AssetPath, UnapprovedPathMode, io::embedded::EmbeddedAssetRegistry},
    prelude::*,
};
use bevy_ik::{Avian, IkPlugin, RecordPlugin};

/// On a slow machine the game slows down, so that no frame is longer than this.
const LONGEST_FRAME: Duration = Duration::from_millis(40);

/// The glTF files of the two characters.
#[derive(Resource)]
struct Files {
    player: AssetPath<'static>,
    spider: AssetPath<'static>,
}

fn main() -> AppExit {
    let file =
        std::env::args_os().nth(1).map(|it| Path::new(&it).canonicalize().map_err(|why| (it, why)));
    let file = match file.transpose() {
        Ok(file) => file,
        Err((file, why)) => {
            eprintln!("error: {}: {why}", file.display());
            return AppExit::from_code(2);
        }
    };
    let mut app = App::new();
    let window = Window { title: "ik playground".into(), ..default() };
    let plugins = DefaultPlugins
        .set(AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() })
        .set(WindowPlugin { primary_window: Some(window), ..default() });
    app.add_plugins((
        plugins,
        PhysicsPlugins::default(),
        IkPlugin::<Avian>::default(),
        RecordPlugin::default(),
    ));

    let embed = |name: &str, bytes: Vec<u8>| {
        app.world().resource::<EmbeddedAssetRegistry>().insert_asset(
            name.into(),
            Path::new(name),
            bytes,
        );
        AssetPath::from(format!("embedded://{name}"))
    };
    let files = Files {
        player: file.map_or_else(|| embed("person.glb", ik_characters::person()), AssetPath::from),
        spider: embed("spider.glb", ik_characters::spider()),
    };
    app.insert_resource(files)
        .insert_resource(Time::<Virtual>::from_max_delta(LONGEST_FRAME))
        .add_systems(Startup, (level::spawn, view::spawn, (player::spawn, spider::spawn).chain()))
        .add_systems(Update, (animation::start, player::fit, view::take_keys, view::show_messages))
        .add_systems(
            Update,
            (
                level::move_platform,
                player::climb,
                player::walk,
                animation::blend,
                spider::prowl,
                view::follow,
            )
                .chain(),
        )
        .run()
}
