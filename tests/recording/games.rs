//! Small games. Each gives the poses that it showed.

use ik::{
    climb::{Climber, Heading, Move},
    feet::{Gait, Motion, Planter},
    ground::{Ground, HeightFunction, Hit, Probe},
    nalgebra::{Point3, UnitQuaternion, Vector3},
    record::Recorder,
    whole_body::{Balance, BodyGoal, Obstacle, WholeBody},
    *,
};
use support::{Random, Y, Z, rigs, walls};

use crate::{DT, builtin, joint};

/// Every solver for chains, with each of its settings and each kind of goal.
pub fn chains<T: Real>(recorder: &Recorder, frames: usize) -> Vec<Pose<T>> {
    let (rig, mut random) = (rigs::person(), Random::new(5));
    let (skeleton, n) = (rig.skeleton::<T>(), T::of);
    let body = walls::body(&skeleton, Z);
    let ([left, right], [near, far]) =
        ([&body.arms()[0], &body.arms()[1]], [&body.legs()[0], &body.legs()[1]]);
    let (chest, head) = (body.spine()[0], body.head().unwrap());
    let mut leg = TwoBone::new(&skeleton, near.root(), near.mid(), near.end()).unwrap();
    let mut ccd = Ccd::new(&skeleton, left.root(), left.end()).unwrap();
    let mut fabrik = Fabrik::new(&skeleton, far.root(), far.end()).unwrap();
    let mut tree = FabrikTree::new(&skeleton, chest, &[left.end(), right.end()]).unwrap();
    let mut dls = Dls::new(&skeleton, chest, &[right.end(), head, left.end()]).unwrap();
    let mut aim = Aim::new(&skeleton, chest, head).unwrap();
    let mut character = recorder.character("person", &skeleton);
    let frame = |frame: usize| {
        let mut pose = rig.randomly_posed(&mut random, 0.3).input::<T>();
        dls.set_preferred_pose(&rig.randomly_posed(&mut random, 0.3).input::<T>());
        let tolerance = Tolerance::new().distance(n(random.between(1e-4, 1e-2))).angle(n(0.02));
        let budget = Budget::iterations(5 + random.below(20) as u32)
            .restarts(random.below(2) as u32)
            .seed(frame as u64);
        if frame % 3 == 1 {
            leg.set_soften(n(0.05));
            leg.set_stretch(n(random.between(0.0, 0.1)));
            ccd.set_max_step(n(random.between(0.1, 4.0)));
            ccd.set_taper(n(0.4));
            dls.set_pull(n(random.between(-0.2, 0.4)));
            ccd.set_budget(budget);
            fabrik.set_budget(budget);
            tree.set_budget(budget);
            dls.set_budget(budget);
            leg.set_tolerance(tolerance);
            aim.set_tolerance(tolerance);
        }
        let (turn, weight) =
            (support::narrow_rotation::<T>(random.rotation()), n(random.between(0.0, 2.0)));
        let mut near = |joint| {
            skeleton.model_transform(&pose, joint).position() + (random.direction() * 0.2).map(n)
        };
        let places = [
            near(leg_end(&body, 0)),
            near(left.end()),
            near(leg_end(&body, 1)),
            near(right.end()),
            near(head),
        ];
        let ahead = Z.map(n);
        {
            let pose = &mut character.record(&mut pose, frame as f64 * DT);
            leg.solve(pose, Goal::at(places[0]).pole_from_tip(ahead).rotation(turn).weight(weight));
            ccd.solve(pose, Goal::at(places[1]).pole(places[4]).twist(n(0.3)));
            pose.edit()[head].scale *= n(1.1);
            if !frame.is_multiple_of(4) {
                fabrik
                    .solve(pose, Goal::at(places[2]).pole_direction(ahead).offset(ahead * n(0.1)));
                ccd.solve(pose, Goal::at(places[3]));
            }
            tree.solve(pose, &[TreeGoal::at(places[1]).weight(weight), TreeGoal::at(places[3])]);
            let goals = [
                DlsGoal::at(places[3]).aim(ahead, places[4]).priority(1),
                DlsGoal::aimed(ahead, places[0]).importance(n(0.3)),
                DlsGoal::turned(turn),
            ];
            dls.solve(pose, &goals[..if frame == 7 { 2 } else { 3 }]);
            aim.solve(
                pose,
                AimGoal::new(ahead, places[1]).up(Y.map(n), Y.map(n)).offset(ahead * n(0.1)),
            );
        }
        pose
    };
    (0..frames).map(frame).collect()
}

fn leg_end<T: Real>(body: &Body<T>, leg: usize) -> usize {
    body.legs()[leg].end()
}

/// Stairs from 1 m on, and from 4 m a lift that rises.
pub struct Course(pub f64);

impl Course {
    pub fn height(&self, z: f64) -> f64 {
        if z > 4.0 {
            0.75 + 0.1 * (self.0 - 3.0).max(0.0)
        } else {
            0.15 * ((z - 1.0) / 0.4).ceil().clamp(0.0, 5.0)
        }
    }
}

impl Ground for Course {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let hit = HeightFunction::new(Y, |at| self.height(at.z)).probe(probe)?.with_surface(7);
        Some(if hit.point().z > 4.0 { hit.on_platform(9) } else { hit })
    }

    fn platform(&mut self, _: u64) -> Option<Placement> {
        Some(Placement::at([0.0, self.height(5.0), 5.0]))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Walk {
    Plain,
    /// It asks for its probes in a batch.
    Batched,
    /// It is rolled back, reset, paused, given a bad frame, and changes its gait.
    Eventful,
}

/// The built-in walker crosses the [`Course`], and looks at the sky.
pub fn walk(recorder: &Recorder, kind: Walk, frames: usize) -> Vec<Pose> {
    let scene = builtin("walk");
    let (skeleton, clip) = (scene.skeleton(), &scene.rig().clips[scene.playback().clip.unwrap()]);
    let mut planter = Planter::new(skeleton, &scene.body()).unwrap();
    let gait = clip.gait(&planter).unwrap();
    let late = |leg, time: f32| f32::from(gait.is_down(leg, f64::from(time) - 0.05));
    let other =
        Gait::with_contacts(&planter, clip.duration(), |time, pose| clip.sample(time, pose), late)
            .unwrap();
    let mut gaze = Aim::new(skeleton, joint(skeleton, "neck"), joint(skeleton, "head")).unwrap();
    let (mut character, mut earlier, mut poses) =
        (recorder.character("walker", skeleton), planter.state().clone(), Vec::new());
    for frame in 0..frames {
        let (seconds, event) = (frame as f64 * DT, if kind == Walk::Eventful { frame } else { 0 });
        let (mut ground, z) = (Course(seconds), 0.8 * seconds);
        let mut pose = skeleton.rest_pose();
        clip.sample(clip.wrap(seconds).1, &mut pose);
        let mut motion = Motion::new(Placement::at([0.0, ground.height(z), z]), DT);
        match event {
            40 => earlier.clone_from(planter.state()),
            45 => planter.restore(&earlier),
            70 => planter.reset(),
            80 => planter.set_lean(0.3),
            100..103 => {
                _ = planter.update(&mut pose, motion.gait(&gait, seconds), &mut ground);
                continue;
            }
            120 => pose[0].translation.x = f32::NAN,
            _ => {}
        }
        motion = match event {
            140..170 => motion.gait(&other, seconds).velocity(Z * 0.8).weight(0.8),
            170..200 => motion.contacts(if frame % 30 < 15 { &[1.0, 0.0] } else { &[0.0, 1.0] }),
            _ => motion.gait(&gait, seconds).airborne((210..220).contains(&event)),
        };
        {
            let pose = &mut character.record(&mut pose, seconds);
            if kind == Walk::Batched {
                let probes: Vec<_> =
                    planter.ask(pose, motion, |id| Course(seconds).platform(id)).collect();
                let hits: Vec<_> = probes
                    .iter()
                    .map(|it| ground.probe(it))
                    .chain((frame == 90).then_some(None))
                    .collect();
                _ = planter.answer(pose, motion, hits, |id| ground.platform(id));
            } else {
                _ = planter.update(pose, motion, &mut ground);
            }
            gaze.solve(pose, AimGoal::new([0.0, 0.0, 1.0], [0.0, 3.0, 5.0]));
        }
        poses.push(pose);
    }
    poses
}

/// With `is_eventful`, the game steers, asks, orders moves, takes a hold away, and lets go.
pub fn climb(recorder: &Recorder, is_eventful: bool, frames: usize) -> Vec<Pose> {
    let mut scratch = ik::whole_body::ReachScratch::default();
    let (skeleton, mut holds) =
        (rigs::person().skeleton(), walls::scattered(&mut Random::new(3), 0.3));
    let mut climber = Climber::new(&skeleton, &walls::body(&skeleton, Z)).unwrap();
    climber.start_near(&walls::wall(&holds), &skeleton.rest_pose()).unwrap();
    climber.set_heading(Heading::along(Y));
    climber.set_seconds_per_move(0.6);
    let (mut character, floor) =
        (recorder.character("climber", &skeleton), [Obstacle::half_space([0.0; 3], Y)]);
    let frame = |frame: usize| {
        let event = if is_eventful { frame } else { 0 };
        if let (150, Some(hold)) = (event, climber.holds().flatten().next()) {
            holds[hold] = holds[hold].moved_to([f64::NAN; 3]);
        }
        let wall = walls::wall(&holds).obstacles(&floor);
        match event {
            50 => climber.set_heading(Heading::default()),
            60..64 => _ = climber.can_reach(0, [0.3, 1.8, 0.3], &mut scratch).is_ok(),
            100 => assert!(
                (0..holds.len())
                    .any(|hold| climber.make_move(&wall, Move { limb: 2, hold }).is_ok())
            ),
            110 => climber.set_heading(Heading::to_hold(holds.len() - 1)),
            200 => climber.let_go(),
            205 => climber.start_near(&wall, &skeleton.rest_pose()).unwrap(),
            210 => climber.set_weight(0.7),
            _ => {}
        }
        let mut pose = skeleton.rest_pose();
        climber.update(&mut character.record(&mut pose, frame as f64 * DT), &wall, DT as f32);
        pose
    };
    (0..frames).map(frame).collect()
}

/// A whole body on two contacts reaches about, comes to rest, and is reset.
pub fn reach(recorder: &Recorder, frames: usize) -> Vec<Pose> {
    let mut scratch = ik::whole_body::ReachScratch::default();
    let skeleton = rigs::person().skeleton();
    let (body, rest) = (walls::body(&skeleton, Z), skeleton.rest_pose());
    let tips = [body.legs()[0].end(), body.legs()[1].end(), body.arms()[0].end()];
    let mut poser = WholeBody::new(&skeleton, &body, body.pelvis().unwrap(), &tips).unwrap();
    for (tip, &joint) in tips[..2].iter().enumerate() {
        let foot = BodyGoal::contact(skeleton.model_transform(&rest, joint).position());
        poser.set_goal(tip, foot.rotation(UnitQuaternion::<f32>::identity()).pole_direction(Z));
    }
    poser.set_balance(Some(Balance::over(Point3::origin(), Y)));
    poser.set_obstacles([Obstacle::sphere([0.3, 1.2, 0.35], 0.1)]);
    let mut character = recorder.character("reacher", &skeleton);
    let frame = |frame: usize| {
        let sweep = (frame.min(60) as f32 * 0.05).sin();
        let hand = Point3::new(0.4, 1.3 - 0.7 * sweep, 0.3 + 0.6 * sweep);
        poser.set_goal(
            2,
            BodyGoal::reach(hand).weight(0.8 + 0.3 * sweep).offset(Vector3::x() * 0.05),
        );
        poser.set_gaze(Some(hand));
        match frame {
            20 => poser.set_prefers_middle(true),
            30 => poser.set_root_pull(0.3),
            40 => _ = poser.can_reach(2, BodyGoal::reach([0.0, 1.0, 0.5]), &mut scratch).is_ok(),
            220 => poser.reset(),
            _ => {}
        }
        let mut pose = rest.clone();
        poser.update(&mut character.record(&mut pose, frame as f64 * DT), DT as f32);
        pose
    };
    (0..frames).map(frame).collect()
}
