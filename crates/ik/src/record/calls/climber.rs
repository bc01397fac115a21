//! A climber's wall, orders and state, as a recording has them.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::whole_body::Listed;
use crate::{
    LocalPose, Miss, Pose, Real, Report,
    climb::{
        Climber, Heading, Hold, Move, Rest, Wall,
        climber::State,
        motion::{Grip, Passage},
        search::Course,
        stance::{Aim, Judge},
    },
    record::{
        format::{self, Climbing, Event, append, rotation, to_quat, to_vec3, vector},
        frame::FrameWriter,
    },
    rig::tap::Intercept,
    solver::miss::Fault,
    whole_body::Obstacle,
};

impl From<&Hold> for format::Hold {
    fn from(hold: &Hold) -> Self {
        Self { position: vector(hold.position), turn: rotation(hold.turn), takes: hold.takes }
    }
}

impl From<format::Hold> for Hold {
    fn from(hold: format::Hold) -> Self {
        Self { position: to_vec3(hold.position), turn: to_quat(hold.turn), takes: hold.takes }
    }
}

impl Climbing {
    /// The recorded wall, with its holds and obstacles.
    pub fn wall<'a>(&self, holds: &'a [Hold], obstacles: &'a [Obstacle]) -> Wall<'a> {
        let [point, normal] = [self.point, self.normal].map(to_vec3);
        Wall { point, normal, turn: to_quat(self.turn), holds, obstacles }
    }
}

type KeptGrip = (usize, format::Hold);

#[derive(Serialize, Deserialize)]
enum KeptState {
    Off,
    Planning(Option<KeptRest>),
    Moving { limb: usize, to: KeptGrip, done: f64, is_going_back: bool },
    Resting(KeptRest, f64, f64),
}

#[derive(Serialize, Deserialize)]
enum KeptRest {
    Off,
    LostHold(usize),
    Idle,
    Arrived,
    NoHold,
    /// The move, and the distance, the angle and the fault of its miss.
    OutOfReach([usize; 2], [f64; 2], Fault<f64>),
    Awkward([usize; 2]),
}

impl KeptRest {
    fn new<T: Real>(rest: Rest<T>) -> Self {
        match rest {
            Rest::Off => Self::Off,
            Rest::LostHold(limb) => Self::LostHold(limb),
            Rest::Idle => Self::Idle,
            Rest::Arrived => Self::Arrived,
            Rest::NoHold => Self::NoHold,
            Rest::OutOfReach(it, Miss { distance, angle, fault }) => {
                Self::OutOfReach([it.limb, it.hold], [distance, angle].map(T::widen), fault.cast())
            }
            Rest::Awkward(it) => Self::Awkward([it.limb, it.hold]),
        }
    }

    fn rest<T: Real>(self, climber: &Climber<T>) -> Option<Rest<T>> {
        let known = |limb: usize| (limb < climber.grips.len()).then_some(limb);
        let step = |[limb, hold]: [usize; 2]| Some(Move { limb: known(limb)?, hold });
        Some(match self {
            Self::Off => Rest::Off,
            Self::LostHold(limb) => Rest::LostHold(known(limb)?),
            Self::Idle => Rest::Idle,
            Self::Arrived => Rest::Arrived,
            Self::NoHold => Rest::NoHold,
            Self::OutOfReach(it, [distance, angle], fault) => {
                let miss =
                    Miss { distance: T::of(distance), angle: T::of(angle), fault: fault.cast() };
                let is_known = miss.joint().is_none_or(|it| it <= climber.solver.chain.last_joint);
                is_known.then_some(Rest::OutOfReach(step(it)?, miss))?
            }
            Self::Awkward(it) => Rest::Awkward(step(it)?),
        })
    }
}

fn kept(grip: &Grip) -> KeptGrip {
    (grip.index, (&grip.hold).into())
}

fn grip((index, hold): KeptGrip) -> Grip {
    Grip { index, hold: hold.into() }
}

impl<'a, T: Real, P: LocalPose<T> + ?Sized> Intercept<P, (&Wall<'_>, T)> for &'a mut Climber<T> {
    type Output = &'a [Report<T>];

    fn intercept(self, pose: &mut P, (wall, dt): (&Wall<'_>, T)) -> Self::Output {
        FrameWriter::of(pose).into_iter().for_each(|writer| self.begin_call(writer, wall, dt));
        self.run(pose, wall, dt);
        if let Some(writer) = FrameWriter::of(pose).and_then(FrameWriter::in_call) {
            self.stamp = writer.stamp();
            writer.end_call(if matches!(self.state, State::Off) { &[] } else { &self.reports });
        }
        &self.reports
    }
}

impl<T: Real> Climber<T> {
    fn begin_call(&self, writer: &mut FrameWriter, wall: &Wall, dt: T) {
        let Some(writer) = writer.begin_call::<T>(&self.origin) else { return };
        writer.put(&Event::Climbing(Climbing {
            dt: dt.widen(),
            point: vector(wall.point),
            normal: vector(wall.normal),
            turn: rotation(wall.turn),
            hold_count: wall.holds.len(),
            heading: match self.planner.heading.0 {
                Aim::Stay => format::Heading::Stay,
                Aim::Along(way) => format::Heading::Along(vector(way)),
                Aim::Point(point) => format::Heading::Point(vector(point)),
                Aim::Hold(hold) => format::Heading::Hold(hold),
            },
            seconds_per_move: self.seconds,
            weight: self.weight,
            is_on_wall: !matches!(self.state, State::Off),
            present_move: self.passage().map(|it| (it.limb, it.to.index, it.done)),
        }));
        writer.holds.truncate(wall.holds.len());
        for (index, hold) in wall.holds.iter().enumerate() {
            match writer.holds.get_mut(index) {
                Some(known) if known == hold => continue,
                Some(known) => *known = *hold,
                None => writer.holds.push(*hold),
            }
            writer.put(&Event::Hold(index, hold.into()));
        }
        wall.obstacles.iter().for_each(|it| writer.put(&Event::Obstacle(it.into())));
        if writer.put_state(&self.origin, self.stamp, |bytes| self.save(bytes)) {
            let holds = self.grips.iter().map(|grip| (!grip.is_lost()).then_some(grip.index));
            holds.for_each(|hold| writer.put(&Event::Grip(hold)));
        }
    }

    fn save(&self, bytes: &mut Vec<u8>) {
        let state = match self.state {
            State::Off => KeptState::Off,
            State::Planning(rest) => KeptState::Planning(rest.map(KeptRest::new)),
            State::Moving(Passage { limb, to, done }, is_going_back) => {
                KeptState::Moving { limb, to: kept(&to), done, is_going_back }
            }
            State::Resting(rest, digest, since) => {
                KeptState::Resting(KeptRest::new(rest), digest, since)
            }
        };
        let planner = &self.planner;
        let (route, bans) = planner.search.course();
        let plans =
            ((Listed(route), bans), &planner.judge, [planner.is_aimed, planner.is_straining]);
        self.solver.save(bytes);
        append(bytes, &(state, Listed(self.grips.iter().map(kept)), plans));
    }

    /// For a replay: takes a recorded state. Gives `None` if it is not one of such a climber, which then needs [`restore_stance`](Self::restore_stance).
    pub fn restore_state(&mut self, bytes: &[u8]) -> Option<()> {
        let (state, grips, (course, judge, flags)): (_, Vec<KeptGrip>, (Course, Judge, [bool; 2])) =
            postcard::from_bytes(self.solver.load(bytes)?).ok()?;
        let limbs = self.grips.len();
        (grips.len() == limbs && judge.leads.len() == limbs).then_some(())?;
        self.planner.search.set_course(course, limbs)?;
        self.state = match state {
            KeptState::Off => State::Off,
            KeptState::Planning(None) => State::Planning(None),
            KeptState::Planning(Some(rest)) => State::Planning(Some(rest.rest(self)?)),
            KeptState::Moving { limb, .. } if limb >= limbs => return None,
            KeptState::Moving { limb, to, done, is_going_back } => {
                State::Moving(Passage { limb, to: grip(to), done }, is_going_back)
            }
            KeptState::Resting(rest, digest, since) => {
                State::Resting(rest.rest(self)?, digest, since)
            }
        };
        self.grips = grips.into_iter().map(grip).collect();
        self.planner.judge = judge;
        [self.planner.is_aimed, self.planner.is_straining] = flags;
        Some(())
    }

    /// For a replay with no state: starts from the recorded `result` of the call that comes next.
    pub fn restore_posture(&mut self, input: &Pose<T>, result: &Pose<T>) {
        if !matches!(self.state, State::Off) {
            self.solver.resume_from(input, result);
        }
    }

    /// For a replay: takes the heading and the settings of a recorded call.
    pub fn restore_orders(&mut self, climbing: &Climbing) {
        let heading = Heading(match climbing.heading {
            format::Heading::Stay => Aim::Stay,
            format::Heading::Along(way) => Aim::Along(to_vec3(way)),
            format::Heading::Point(point) => Aim::Point(to_vec3(point)),
            format::Heading::Hold(hold) => Aim::Hold(hold),
        });
        self.set_heading(heading);
        self.planner.heading = heading;
        self.seconds = climbing.seconds_per_move.clamp(0.1, 60.0);
        self.set_weight(T::of(climbing.weight));
    }

    /// For a replay with no state: takes the holds and the move that a recorded call began with.
    pub fn restore_stance(&mut self, climbing: &Climbing, wall: &Wall, holds: &[Option<usize>]) {
        if !climbing.is_on_wall {
            return self.let_go();
        }
        let on_wall = |index: usize| Some(Grip { index, hold: *wall.hold(index)? });
        let grips = || holds.iter().map(|hold| hold.and_then(on_wall));
        let middle = grips().flatten().next().map_or(wall.point, |grip| grip.hold.position);
        let mut is_warm = self.solver.is_warm;
        for (own, grip) in self.grips.iter_mut().zip(grips()) {
            is_warm &= grip.is_none_or(|grip| grip.index == own.index);
            *own = grip.unwrap_or(Grip::lost(if is_warm { own.hold.position } else { middle }));
        }
        self.begin();
        self.solver.is_warm = is_warm;
        if let Some((limb, hold, done)) = climbing.present_move
            && let Some(to) = on_wall(hold).filter(|_| limb < self.grips.len())
        {
            self.state = State::Moving(Passage { limb, to, done }, false);
        }
    }
}
