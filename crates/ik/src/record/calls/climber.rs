//! A climber's wall, orders and state, as a recording has them.

use alloc::vec::Vec;

use nalgebra::Point3;
use serde::{Deserialize, Serialize};

use super::planter::Logged;
use crate::{
    LocalPose, Miss, Placement, Pose, Real, Report,
    climb::{
        Climber, Crag, Heading, Hold, Move, Rest, Wall,
        carriage::Carriage,
        crag::Face,
        grip::Grip,
        heading::Aim,
        inertia::Inertia,
        mover::{Bearing, Mover},
        moves::Moves,
        progress::{Phase, Progress},
        route::Plan,
    },
    ground::{Hit, Rock},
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

impl format::Hold {
    /// The hold, with the span and the normal of its [`Event::HoldShape`].
    pub fn with_shape(self, shape: [format::Vector; 2]) -> Hold {
        let [position, span, normal] = [self.position, shape[0], shape[1]].map(to_vec3);
        Hold { position, span, normal, turn: to_quat(self.turn), takes: self.takes }
    }
}

impl<R: Rock> Rock for Logged<'_, R> {
    fn nearest(&mut self, point: Point3<f64>, within: f64) -> Option<Hit> {
        let hit = self.0.nearest(point, within);
        append(self.1, &Event::Nearest(point.into(), hit.map(Into::into)));
        hit
    }
}

impl Climbing {
    /// The recorded wall, with its holds and obstacles.
    pub fn wall<'a>(&self, holds: &'a [Hold], obstacles: &'a [Obstacle]) -> Wall<'a> {
        let [point, normal] = [self.point, self.normal].map(to_vec3);
        Wall { point, normal, turn: to_quat(self.turn), holds, obstacles }
    }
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
    Blocked,
    Standing,
}

impl KeptRest {
    fn new<T: Real>(rest: Rest<T>) -> Self {
        match rest {
            Rest::Off => Self::Off,
            Rest::LostHold(limb) => Self::LostHold(limb),
            Rest::Idle => Self::Idle,
            Rest::Blocked => Self::Blocked,
            Rest::Standing => Self::Standing,
            Rest::Arrived => Self::Arrived,
            Rest::NoHold => Self::NoHold,
            Rest::OutOfReach(it, Miss { distance, angle, fault }) => {
                Self::OutOfReach([it.limb, it.hold], [distance, angle].map(T::widen), fault.cast())
            }
            Rest::Awkward(it) => Self::Awkward([it.limb, it.hold]),
        }
    }

    fn rest<T: Real>(self, climber: &Climber<T>) -> Option<Rest<T>> {
        let known = |limb: usize| (limb < climber.limbs().len()).then_some(limb);
        let step = |[limb, hold]: [usize; 2]| Some(Move { limb: known(limb)?, hold });
        Some(match self {
            Self::Off => Rest::Off,
            Self::LostHold(limb) => Rest::LostHold(known(limb)?),
            Self::Idle => Rest::Idle,
            Self::Blocked => Rest::Blocked,
            Self::Standing => Rest::Standing,
            Self::Arrived => Rest::Arrived,
            Self::NoHold => Rest::NoHold,
            Self::OutOfReach(it, [distance, angle], fault) => {
                let miss = Miss { distance, angle, fault }.cast();
                let is_known =
                    miss.joint().is_none_or(|it| it <= climber.body.solver.chain.last_joint);
                is_known.then_some(Rest::OutOfReach(step(it)?, miss))?
            }
            Self::Awkward(it) => Rest::Awkward(step(it)?),
        })
    }
}

impl Mover {
    fn save(&self, bytes: &mut Vec<u8>) {
        self.solver.save(bytes);
        append(bytes, &(&self.moves, self.bearing));
    }

    /// Gives the bytes that follow its own.
    fn load<'a>(&mut self, bytes: &'a [u8]) -> Option<&'a [u8]> {
        let ((moves, bearing), rest): ((Moves, Bearing), _) =
            postcard::take_from_bytes(self.solver.load(bytes)?).ok()?;
        let limbs = self.moves.limbs.len();
        let steps = moves.flights().map(|it| &it.step).chain(&moves.waiting).chain([&moves.latest]);
        (steps.map(|it| it.limb).max() < Some(limbs) && moves.limbs.len() == limbs).then_some(())?;
        (self.moves, self.bearing) = (moves, bearing);
        Some(rest)
    }
}

impl<'a, T: Real, P: LocalPose<T> + ?Sized> Intercept<P, (Crag<'_>, T)> for &'a mut Climber<T> {
    type Output = &'a [Report<T>];

    fn intercept(self, pose: &mut P, (crag, dt): (Crag<'_>, T)) -> Self::Output {
        // The pose holds the writer, so the rock's events wait here until the call is over.
        let mut events = Vec::new();
        if let Some(writer) = FrameWriter::of(pose) {
            self.begin_call(writer, &crag, dt);
            events = core::mem::take(&mut writer.spare);
            events.clear();
        }
        match crag.face {
            Face::Wall(wall) => self.run(pose, (&wall).into(), dt),
            Face::Rock(rock, up) => {
                let face = Face::Rock(&mut Logged(rock, &mut events), up);
                self.run(pose, Crag { face, holds: crag.holds }, dt);
            }
        }
        if let Some(writer) = FrameWriter::of(pose).and_then(FrameWriter::in_call) {
            writer.put_bytes(&events);
            self.stamp = writer.stamp();
            writer.end_call(if self.is_on() { &self.reports } else { &[] });
        }
        FrameWriter::of(pose).into_iter().for_each(|it| it.spare = core::mem::take(&mut events));
        &self.reports
    }
}

impl<T: Real> Climber<T> {
    fn begin_call(&self, writer: &mut FrameWriter, crag: &Crag, dt: T) {
        let Some(writer) = writer.begin_call::<T>(&self.origin) else { return };
        let wall = match crag.face {
            Face::Wall(wall) => wall,
            Face::Rock(..) => self.facing_plane(),
        };
        let flight = |it: Move| Some((it.limb, it.hold, self.body.moves.limbs[it.limb].flight?));
        writer.put(&Event::Climbing(Climbing {
            dt: dt.widen(),
            point: vector(wall.point),
            normal: vector(wall.normal),
            turn: rotation(wall.turn),
            hold_count: crag.holds.len(),
            heading: match self.heading.0 {
                Aim::Stay => format::Heading::Stay,
                Aim::Along(way) => format::Heading::Along(vector(way)),
                Aim::Point(point) => format::Heading::Point(vector(point)),
                Aim::Hold(hold) => format::Heading::Hold(hold),
                Aim::Stick(way) => format::Heading::Stick(vector(way)),
            },
            seconds_per_move: self.pace.seconds,
            weight: self.weight,
            is_on_wall: self.is_on(),
            present_move: self
                .present_move()
                .and_then(flight)
                .map(|(limb, hold, it)| (limb, hold, it.elapsed / it.step.duration())),
        }));
        writer.put(&Event::Pace(self.pace.speed, self.gets_off));
        if let Face::Rock(_, up) = crag.face {
            writer.put(&Event::Crag(vector(up)));
        }
        writer.holds.truncate(crag.holds.len());
        for (index, hold) in crag.holds.iter().enumerate() {
            match writer.holds.get_mut(index) {
                Some(known) if known == hold => continue,
                Some(known) => *known = *hold,
                None => writer.holds.push(*hold),
            }
            writer.put(&Event::Hold(index, hold.into()));
            if [hold.span, hold.normal] != [Default::default(); 2] {
                writer.put(&Event::HoldShape([hold.span, hold.normal].map(vector)));
            }
        }
        wall.obstacles.iter().for_each(|it| writer.put(&Event::Obstacle(it.into())));
        if writer.put_state(&self.origin, self.stamp, |bytes| self.save(bytes)) {
            self.body.moves.limbs.iter().for_each(|it| writer.put(&Event::Grip(it.grip.hold())));
        }
    }

    /// The plane through its grips that the body faces, in the world.
    fn facing_plane(&self) -> Wall<'static> {
        let (space, frame) = (self.carriage.space, self.body.posture().frame);
        let [up, ahead] = [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
            .map(|it| space.direction_to_world::<f64>(frame.rotate(to_vec3(it))));
        let point = self.body.moves.planned().find(Grip::is_held).unwrap_or_default().position;
        Wall::new::<f64>(space.point_to_world::<f64>(point), -ahead, up, &[])
    }

    fn save(&self, bytes: &mut Vec<u8>) {
        append(
            bytes,
            &(self.progress, self.carriage, self.rest.map(KeptRest::new), &self.closures),
        );
        if self.progress.phase != Phase::Off {
            self.body.save(bytes);
            self.planner.trial.save(bytes);
            append(bytes, &(&self.planner.plan, &self.inertia));
        }
    }

    /// For a replay: takes a recorded state. Gives `None` if it is not one of such a climber, which then needs
    /// [`restore_stance`](Self::restore_stance).
    pub fn restore_state(&mut self, bytes: &[u8]) -> Option<()> {
        type Kept = (Progress, Carriage, Option<KeptRest>, Vec<f64>);
        let ((progress, carriage, rest, closures), bytes) =
            postcard::take_from_bytes::<Kept>(bytes).ok()?;
        (closures.len() == self.closures.len()).then_some(())?;
        if progress.phase != Phase::Off {
            let bytes = self.body.load(bytes)?;
            let (plan, inertia): (Plan, Inertia) =
                postcard::from_bytes(self.planner.trial.load(bytes)?).ok()?;
            (plan.fits(closures.len()) && inertia.fits(self.body.solver.chain.links.len()))
                .then_some(())?;
            (self.planner.plan, self.inertia) = (plan, inertia);
        }
        self.rest = match rest {
            Some(rest) => Some(rest.rest(self)?),
            None => None,
        };
        (self.progress, self.carriage, self.closures) = (progress, carriage, closures);
        Some(())
    }

    /// For a replay with no state: starts from the recorded `result` of the call that comes next.
    pub fn restore_posture(&mut self, input: &Pose<T>, result: &Pose<T>) {
        if self.is_on() && !self.progress.is_carried {
            self.body.solver.is_warm = false;
            self.inertia.reset();
            self.body.solver.resume_from(input, result);
        }
    }

    /// For a replay: takes the heading and the settings of a recorded call.
    pub fn restore_orders(&mut self, climbing: &Climbing, (speed, gets_off): (Option<f64>, bool)) {
        let heading = Heading(match climbing.heading {
            format::Heading::Stay => Aim::Stay,
            format::Heading::Along(way) => Aim::Along(to_vec3(way)),
            format::Heading::Point(point) => Aim::Point(to_vec3(point)),
            format::Heading::Hold(hold) => Aim::Hold(hold),
            format::Heading::Stick(way) => Aim::Stick(to_vec3(way)),
        });
        self.set_heading(heading);
        (self.heading, self.gets_off) = (heading, gets_off);
        self.pace.seconds = climbing.seconds_per_move.clamp(0.1, 60.0);
        self.pace.speed = speed.filter(|it| it.is_normal() && *it > 0.0);
        self.set_weight(T::of(climbing.weight));
    }

    /// For a replay with no state: takes the holds and the move that a recorded call began with. On a crag, the character
    /// is at a `placement`.
    pub fn restore_stance(
        &mut self,
        climbing: &Climbing,
        crag: Crag,
        holds: &[Option<usize>],
        placement: Placement,
    ) {
        if !climbing.is_on_wall {
            return self.progress.phase = Phase::Off;
        }
        self.resume(crag, placement, holds, climbing.present_move);
    }
}
