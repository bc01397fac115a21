//! A place on the ground where a foot stands or will stand, and how one is planned.

use super::{
    Turn, UP, Vector,
    arch::{Arch, Profile},
    foothold::{self, MOST_SHIFT, MOST_UPHILL, SPACING, Sole},
    forecast::Forecast,
    gait::{FootMoment, Stance},
    legs::Leg,
    level,
    scan::{Answers, MOST_IN_A_ROW, Row, Spot},
    space::{Drift, Space},
    tilt_onto,
};
use crate::math::Lane;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Footprint {
    /// Where the stance's anchor is put, and how clip space is turned there.
    pub at: Vector,
    pub turn: Turn,
    /// What the stride asked for, before the ground had its say.
    pub wanted: Vector,
    /// A point of the ground that bears it.
    pub support: Vector,
    pub platform: Option<u64>,
    pub surface: u32,
    /// If not, there was nothing to stand on, and it is where level ground would be.
    pub is_solid: bool,
    /// Of the ground that the stride to it crosses, from 0 to 1.
    pub steepness: f32,
    /// Of the swing that ends here.
    pub arch: Arch,
}

/// A foot's place at one moment of a stride.
#[derive(Clone, Copy, Debug)]
pub(super) struct LinkPose {
    /// The point between the footprints.
    pub floor: Vector,
    /// From clip space.
    pub turn: Turn,
    pub ankle: Vector,
    pub steepness: f32,
}

impl Footprint {
    #[inline]
    pub fn carry(&mut self, drift: &Drift) {
        if drift.is_turning() {
            for point in [&mut self.at, &mut self.wanted, &mut self.support] {
                *point = drift.turn.rotate(*point);
            }
            self.turn = (drift.turn * self.turn).renormalized();
        }
        for point in [&mut self.at, &mut self.wanted, &mut self.support] {
            *point += drift.shift;
        }
    }

    #[inline]
    pub fn under(&self, moment: &FootMoment) -> LinkPose {
        let Self { at, turn, steepness, .. } = *self;
        LinkPose { floor: at, turn, ankle: at + turn.rotate(moment.local), steepness }
    }

    /// On the way to `next`, without the arch.
    #[inline]
    pub fn toward(&self, next: &Self, moment: &FootMoment) -> LinkPose {
        let (floor, turn) =
            (self.at.lerp(next.at, moment.progress), self.turn.nlerp(next.turn, moment.progress));
        let steepness = self.steepness + (next.steepness - self.steepness) * moment.progress;
        LinkPose { floor, turn, ankle: floor + turn.rotate(moment.local), steepness }
    }
}

/// The probes for one footprint: a coarse row along the swing, and a fine one where it lands.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Survey {
    pub rows: [Row; 2],
    wanted: Vector,
    yaw: Turn,
    sole: Sole,
    /// The direction of the swing, if the fine row continues the coarse one.
    in_line: Option<Vector>,
    striding: f32,
}

/// Where the swing to a new footprint comes from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Approach {
    pub from: Vector,
    /// Known ground.
    pub near: Vector,
    /// How far behind `from` the heel may be. `None` if the swing is over.
    pub behind: Option<f32>,
}

/// Where a stance's anchor should be in the world, and its yaw there: so that the foot is under the
/// clip's in the middle of the stance. That scales the stride to the character's speed.
pub(super) fn wanted(forecast: &Forecast, stance: &Stance) -> (Vector, Turn) {
    const LONGEST_HALF: f32 = 0.5;
    let (land, lift) = (forecast.until(stance.land), forecast.until(stance.lift));
    let middle = match lift - land > 4.0 * LONGEST_HALF {
        // A foot that is going to stand is put where the character will soon be.
        true => (land + LONGEST_HALF).at_least(0.3).at_most(lift),
        false => 0.5 * (land + lift),
    };
    let place = forecast.after(middle).place;
    (place.point(stance.anchor), place.turn)
}

impl Survey {
    pub fn new(
        (wanted, yaw): (Vector, Turn),
        stance: &Stance,
        leg: &Leg,
        approach: Approach,
    ) -> Self {
        let Approach { from, near, behind } = approach;
        let ([back, front], [heel, tip]) =
            (stance.extent.map(|it| it.within(-0.2, 0.35)), leg.overhang);
        let sole = [back - heel, back, front, front + tip];
        let (stride, heading) = (level(wanted - from), yaw.rotate(stance.heading));
        let in_line =
            Some(stride.unit()).filter(|way| stride.length() > 0.3 && way.dot(heading).abs() > 0.7);
        let way = in_line.map_or(heading, |way| way * 1_f32.copysign(way.dot(heading)));
        let striding = (stride.dot(way).abs() / 1.2).at_most(1.0);

        let room = MOST_SHIFT + MOST_UPHILL * striding + SPACING;
        let count = (((sole[3] - sole[0] + 2.0 * room) / SPACING) as usize + 2).min(MOST_IN_A_ROW);
        let half = 0.5 * SPACING * (count - 1) as f32;
        let middle = wanted + way * (0.5 * (sole[0] + sole[3]));
        let pad = Row { start: middle - way * half, step: way * SPACING, count, near };

        let onward = if stride.length() > 1e-3 { stride.unit() } else { way };
        let end = in_line.map_or(stride.length() + room, |way| (middle - from).dot(way) - half);
        let length = behind.map_or(0.0, |behind| (end + behind).at_least(0.0));
        let count = ((length / SPACING) as usize).min(MOST_IN_A_ROW);
        let step = onward * (length / count.max(1) as f32);
        let path = Row { start: from + onward * (end - length), step, count, near };
        Self { rows: [path, pad], wanted, yaw, sole, in_line, striding }
    }

    /// `arch` shapes the swing to the footprint over the ground on the way.
    pub fn answer(
        &self,
        space: &Space,
        answers: &mut impl Answers,
        habit: &mut f32,
        arch: impl FnOnce(&Footprint, &Profile) -> Arch,
    ) -> Footprint {
        let [mut path_spots, mut pad_spots] = [[Spot::default(); MOST_IN_A_ROW]; 2];
        let [path_row, pad_row] = self.rows;
        let path = path_row.read(None, space, answers, &mut path_spots);
        let reached = path.last().filter(|_| self.in_line.is_some());
        let pad = pad_row.read(reached, space, answers, &mut pad_spots);
        let way = pad_row.step.unit();
        let hold = foothold::choose(
            pad,
            way,
            self.sole,
            (self.wanted - pad_row.start).dot(way),
            self.striding,
            habit,
        );
        let mut print = Footprint {
            at: hold.plane.at,
            turn: tilt_onto(hold.plane.gradient) * self.yaw,
            wanted: self.wanted,
            support: hold.support,
            platform: hold.plane.platform,
            surface: hold.plane.surface,
            is_solid: hold.plane.is_solid,
            steepness: (hold.grade.abs() / 0.4).smooth_step() * (self.striding / 0.3).smooth_step(),
            arch: Arch::default(),
        };
        let profile = match self.in_line {
            Some(onward) if onward.dot(way) > 0.0 => Profile::new(onward, path.iter().chain(pad)),
            Some(onward) => Profile::new(onward, path.iter().chain(pad.iter().rev())),
            None => Profile::new(path_row.step.unit(), path.iter()),
        };
        print.arch = arch(&print, &profile);
        print
    }
}

impl LinkPose {
    #[inline]
    pub fn raised(self, by: f32) -> Self {
        Self { ankle: self.ankle + UP * by, ..self }
    }
}
