//! From the floor to the top of a tower.

use super::*;

/// The character's entity is a capsule's middle, with its model a metre below, and stands just before a tower.
fn at_a_tower() -> (Game, Entity) {
    let mut game = Game::new();
    game.block(Vec3::new(-1.0, 0.0, 0.42), Vec3::new(1.0, 3.0, 3.0));
    let hero = game
        .0
        .world_mut()
        .spawn((PlantFeet::default(), Transform::from_xyz(0.0, 1.0, 0.0), Visibility::default()))
        .id();
    game.spawn(PERSON, Some("Idle"), (ChildOf(hero), Transform::from_xyz(0.0, -1.0, 0.0)));
    game.run(0.3);
    (game, hero)
}

#[test]
fn it_climbs_round_a_corner_and_stands_on_top() {
    let (mut game, hero) = at_a_tower();
    game.entity(hero).insert(Climbing { speed: Some(0.6), ..default() });
    let (mut last, mut has_rounded) = (game.at(hero, "pelvis"), false);
    for _ in 0..1800 {
        has_rounded |= last.z > 1.2;
        let Some(mut climbing) = game.entity(hero).into_mut::<Climbing>() else { break };
        climbing.stick = if last.y < 1.4 || has_rounded { Vec2::Y } else { Vec2::X };
        game.0.update();
        let pelvis = game.at(hero, "pelvis");
        assert!(pelvis.distance(std::mem::replace(&mut last, pelvis)) < 0.06, "{pelvis}");
        assert!(pelvis.x.abs() > 1.0 || pelvis.z < 0.42 || pelvis.y > 3.0, "{pelvis}");
    }
    game.run(0.5);
    assert!(has_rounded && matches!(game.heard(), [ClimbEnded { refusal: None, .. }]), "{last}");
    assert!(
        (game.placed(hero).translation().y - 4.0).abs() < 0.02
            && (game.at(hero, "toe_l").y - 3.02).abs() < 0.01
    );
}

#[test]
fn it_lets_go_when_told_to_and_says_why_it_cannot_get_on() {
    let (mut game, hero) = at_a_tower();
    game.entity(hero).insert(Climbing { stick: Vec2::Y, speed: Some(0.6), ..default() });
    game.run(3.0);
    assert!(game.placed(hero).translation().y > 1.4);
    game.entity(hero).remove::<Climbing>();
    game.move_to(hero, Vec3::new(0.0, 1.0, -5.0));
    game.run(1.0);
    assert!(game.at(hero, "pelvis").distance(Vec3::new(0.0, 0.95, -5.0)) < 0.1);

    game.entity(hero).insert(Climbing::default());
    game.run(0.1);
    assert!(
        matches!(game.heard(), [ClimbEnded { refusal: Some(_), .. }])
            && !game.entity(hero).contains::<Climbing>()
    );
}
