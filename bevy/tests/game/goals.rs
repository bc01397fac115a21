//! A gaze, hands and chains.

use ik::Side;

use super::*;

fn right_hand(goal: IkGoal) -> HandGoals {
    HandGoals { right: Some(goal), ..default() }
}

#[test]
fn a_hand_is_on_a_moving_target_in_the_same_frame_and_fades_in_and_out() {
    let mut game = Game::new();
    let hero = game.spawn(
        PERSON,
        Some("Idle"),
        (PlantFeet::default(), Transform::from_rotation(Quat::from_rotation_y(1.0))),
    );
    let cart = game.0.world_mut().spawn(Transform::from_rotation(Quat::from_rotation_y(1.0))).id();
    let handle =
        game.0.world_mut().spawn((Transform::from_xyz(-0.2, 1.25, 0.35), ChildOf(cart))).id();
    game.run(0.5);
    let (start, mut last) = (game.at(hero, "hand_r"), game.at(hero, "hand_r"));
    game.entity(hero).insert(right_hand(IkGoal::new(handle)));
    for frame in 0..240_u8 {
        let moved = Vec3::X * 0.01 * f32::from(frame.clamp(60, 120) - 60);
        [hero, cart].into_iter().for_each(|it| game.move_to(it, moved));
        if frame == 150 {
            game.entity(hero).remove::<HandGoals>();
        }
        game.0.update();
        let hand = game.at(hero, "hand_r");
        assert!(hand.distance(std::mem::replace(&mut last, hand)) < 0.04, "{frame}");
        assert!(
            !(60..150).contains(&frame) || hand.distance(game.placed(handle).translation()) < 0.002,
            "{frame}"
        );
    }
    assert!(last.distance(start + Vec3::X * 0.6) < 0.05);
    assert!(game.heard::<Miss>().is_empty(), "{:?}", game.heard::<Miss>());
}

#[test]
fn a_hand_follows_a_grip_that_the_other_hand_carries() {
    let mut game = Game::new();
    let hero = game.spawn(PERSON, Some("Walk"), ());
    let holder = game.joint(hero, "hand_r");
    let grip =
        game.0.world_mut().spawn((Transform::from_xyz(-0.08, 0.0, 0.0), ChildOf(holder))).id();
    game.entity(hero).insert(HandGoals {
        left: Some(IkGoal::new(grip)),
        right: Some(IkGoal::new(Vec3::new(-0.05, 1.25, 0.25))),
    });
    game.run(1.5);
    for _ in 0..30 {
        game.0.update();
        assert!(game.at(hero, "hand_l").distance(game.placed(grip).translation()) < 0.002);
    }
}

#[test]
fn a_goal_out_of_reach_is_one_miss_with_its_reason() {
    let mut game = Game::new();
    let hero = game.spawn(PERSON, Some("Idle"), right_hand(IkGoal::new(Vec3::new(0.0, 1.3, 3.0))));
    game.run(2.0);
    let [Miss { character, part, reason }] = game.heard() else {
        panic!("{:?}", game.heard::<Miss>())
    };
    assert!(
        (*character, *part) == (hero, Part::Hand(Side::Right)) && reason.contains("short"),
        "{reason}"
    );
}

#[test]
fn a_gaze_on_joints_that_no_clip_animates_is_not_fed_back() {
    let mut game = Game::new();
    let hero = game.spawn(PERSON, None, ());
    let (head, target) = (game.joint(hero, "head"), Vec3::new(3.0, 1.6, 3.0));
    let yaw = |game: &Game| game.placed(head).rotation().to_euler(EulerRot::YXZ).0.to_degrees();
    game.entity(hero).insert(LookAt { weight: 0.5, ..LookAt::new(target) });
    game.run(2.0 * DT);
    assert!(yaw(&game) < 2.0, "{}", yaw(&game));
    game.run(3.0);
    let halfway = yaw(&game);
    game.run(1.0);
    assert!((15.0..30.0).contains(&halfway) && (yaw(&game) - halfway).abs() < 0.01, "{halfway}");
    game.entity(hero).remove::<LookAt>();
    game.run(2.0);
    assert_eq!(game.0.world().get::<Transform>(head).unwrap().rotation, Quat::IDENTITY);

    game.entity(hero).insert(LookAt::new(target));
    game.run(2.0);
    assert!((yaw(&game) - 45.0).abs() < 2.0, "{}", yaw(&game));
    game.entity(hero).remove::<IkCharacter>();
    game.0.update();
    assert_eq!(yaw(&game), 0.0);
}

#[test]
fn a_chain_of_any_solver_can_come_and_go() {
    use ChainSolver::*;
    let mut game = Game::new();
    let hero = game.spawn(PERSON, None, IkCharacter::default());
    let (rest, target) = (game.at(hero, "hand_l"), Vec3::new(0.6, 1.44, 0.2));
    for solver in [TwoBone, Ccd, Fabrik, FabrikTree, Dls, Spline, Aim(Vec3::X)] {
        let mut chains = ["no such joint", "shoulder_l"]
            .map(|root| IkChain::new(solver, root, "hand_l", target))
            .to_vec();
        if solver == Spline {
            // A curve needs a point for the elbow too.
            chains[1].goals.insert(0, IkGoal::new(game.at(hero, "elbow_l")));
        }
        game.entity(hero).insert(IkChains(chains));
        game.0.update();
        assert!(game.at(hero, "hand_l").distance(rest) < 0.05, "{solver:?}");
        game.run(1.5);
        let hand = game.placed(game.joint(hero, "hand_l"));
        let miss = if solver == Aim(Vec3::X) {
            hand.right().angle_between(target - hand.translation())
        } else {
            hand.translation().distance(target)
        };
        assert!(miss < 0.02, "{solver:?}: {miss}");
        game.entity(hero).remove::<IkChains>();
        game.run(1.5);
        assert_eq!(game.at(hero, "hand_l"), rest, "{solver:?}");
    }
}
