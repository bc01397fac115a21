//! Whole frames of the character API: the built-in walk on stairs, with both hands on moving targets and a gaze.

use ik::{
    Pose, Side as Hand,
    character::{Character, CharacterRig, Detail, Target},
    feet::Motion,
};
use support::{
    Random, Vector, Y, turn,
    workloads::{self, CASES},
    world,
};

use crate::{
    race::{FRAMES, Row, Side, race_frames},
    two_bone::{PEER, beside_one_solve, with_their_points},
    walk::{DT, LAP, Walk, ground},
};

/// A character's time in the clip, and where along the ground it set out.
type Clock = (f64, f64);

/// Where the left hand, the right hand and the gaze should be, in model space.
fn targets(seconds: f64) -> [Vector; 3] {
    let (sin, cos) = (2.0 * seconds).sin_cos();
    let hand = |side: f64| Vector::new(side * (0.2 + 0.08 * cos), 1.2 + 0.08 * sin, 0.3);
    [hand(1.0), hand(-1.0), Vector::new(2.0 * sin, 1.6 + 0.5 * cos, 3.0)]
}

/// One frame's input.
struct Cue<'a> {
    motion: Motion<'a>,
    targets: [Target; 3],
}

impl<'a> Cue<'a> {
    fn new(walk: &'a Walk, (seconds, lead): Clock) -> Self {
        let [left, right, gaze] =
            targets(seconds).map(|it| Target::at(walk.origin(seconds, lead) + it));
        let right = right.rotation(turn(Y, 60.0));
        Self { motion: walk.motion(seconds, lead), targets: [left, right, gaze] }
    }

    fn run(&self, rig: &mut CharacterRig, character: &mut Character, pose: &mut Pose) {
        character.hand(Hand::Left).follow(self.targets[0]);
        character.hand(Hand::Right).follow(self.targets[1]);
        character.look_at(self.targets[2]);
        _ = rig.update(character, pose, self.motion, ground());
    }
}

/// Whether what its level of detail includes is right: the hands within 1 mm, and the feet planted.
fn is_solved(walk: &Walk, pose: &Pose, (seconds, lead): Clock, detail: Detail) -> bool {
    let holds = |arm: &ik::Limb| {
        let target = targets(seconds)[usize::from(arm.side() == Hand::Right)];
        (world(&walk.skeleton, pose, arm.end()).position() - target).norm() < 1e-3
    };
    (detail < Detail::Low || walk.body.arms().iter().all(holds))
        && (detail < Detail::Medium || walk.is_planted(pose, seconds, lead))
}

/// Beside one two-bone solve of `rebirth-ik`.
pub fn single() -> Row {
    let (walk, clock) = (Walk::new(false), |frame: usize| (frame as f64 * DT, 0.0));
    let rig = CharacterRig::new(&walk.skeleton, &walk.body).unwrap();
    let inputs: Vec<Pose> = (0..CASES).map(|frame| walk.pose(clock(frame).0)).collect();
    let cues: Vec<Cue> = (0..CASES).map(|frame| Cue::new(&walk, clock(frame))).collect();
    beside_one_solve(Side {
        state: (rig.character(), rig, inputs.clone()),
        reset: &|(character, _, poses)| {
            character.reset();
            workloads::reset(poses, &inputs);
        },
        solve: &|(character, rig, poses), span| {
            span.for_each(|frame| cues[frame].run(rig, character, &mut poses[frame]));
        },
        is_solved: &|(.., poses), frame| {
            is_solved(&walk, &poses[frame], clock(frame), Detail::Full)
        },
    })
}

struct Member<'a> {
    character: Character,
    detail: Detail,
    clock: Clock,
    cue: Cue<'a>,
    pose: Pose,
}

/// A tenth are in full detail, and three tenths at each of the other levels.
fn with_crowd(count: usize, run: impl FnOnce(Side<'_, (CharacterRig, Vec<Member>)>) -> Row) -> Row {
    let (walk, mut random) = (Walk::new(false), Random::new(17));
    let rig = CharacterRig::new(&walk.skeleton, &walk.body).unwrap();
    let member = |index: usize| {
        let detail = [Detail::Off, Detail::Low, Detail::Medium, Detail::Full][index % 10 / 3];
        let (mut character, clock) =
            (rig.character(), (random.between(0.0, 10.0), random.between(0.0, LAP)));
        character.set_detail(detail);
        Member { character, detail, clock, cue: Cue::new(&walk, clock), pose: walk.standing() }
    };
    let members = (0..count).map(member).collect();
    run(Side {
        state: (rig, members),
        reset: &|(_, members)| {
            for Member { clock, cue, pose, .. } in members {
                clock.0 += DT;
                walk.sample(clock.0, pose);
                *cue = Cue::new(&walk, *clock);
            }
        },
        solve: &|(rig, members), _| {
            members.iter_mut().for_each(|it| it.cue.run(rig, &mut it.character, &mut it.pose));
        },
        is_solved: &|(_, members), index| {
            let Member { pose, clock, detail, .. } = &members[index];
            is_solved(&walk, pose, *clock, *detail)
        },
    })
}

/// 10,000 of them, beside one two-bone solve of `rebirth-ik`.
pub fn crowd() -> Row {
    with_crowd(10_000, |ours| {
        with_their_points(|theirs| race_frames(FRAMES, (10_000, ours), PEER, (CASES, theirs)))
    })
}

/// 100,000 beside 1,000.
pub fn growth() -> Row {
    with_crowd(100_000, |ours| {
        with_crowd(1000, |theirs| {
            race_frames([10, 20], (100_000, ours), "ik, 1,000", (1000, theirs))
        })
    })
}
