//! Finds how each foot lies when it is flat on the floor. Lengths are in legs.

use super::{Evidence, Limb, Space, below, frame};
use crate::retarget::{Model, Rotation, Vector, ramp};

/// A foot whose lowest joint is within this range of heights may be on the floor.
const ON_FLOOR: std::ops::Range<f64> = -0.15..0.45;
/// A shin is upright, as it is over a flat foot, while this much of it is vertical.
const UPRIGHT: f64 = 0.7;
/// For a foot of which nothing better is known: how high its toe is, and how far down from the ankle, as a sine.
const USUAL_TOE_HEIGHT: f64 = 0.02;
const USUAL_SLOPE: f64 = 0.4;
/// For one that has no toe either: how high its ankle is, and how far it reaches ahead of that.
const USUAL_ANKLE_HEIGHT: f64 = 0.05;
const USUAL_LENGTH: f64 = 0.16;

/// The underside of a foot. It rocks on its ankle, and rises on its toe.
#[derive(Clone, Copy, Debug)]
pub(in crate::retarget) struct Sole {
    pub ankle_height: f64,
    /// From the ankle to the toe, in the foot's frame. A biped that has no such joint gets a point on its sole.
    pub toe: Vector,
    /// How far the toes reach beyond that.
    pub toes: f64,
    /// Whether they bend at that joint. If not, the joint is only some point of a rigid foot.
    pub has_toes: bool,
    /// Whether neither a joint nor the skin shows its length.
    pub is_guessed: bool,
}

impl Sole {
    /// How far the ankle and the toe are above their heights on the floor.
    pub fn heights(&self, ankle: Vector, foot: Rotation) -> [f64; 2] {
        // A foot that lies on its side or its heel has its ankle nearer to the floor.
        let stands = ramp((foot * Vector::y()).y, [0.0, 0.7]);
        let toe = ankle.y + (foot * self.toe).y;
        [ankle.y - self.ankle_height * (0.6 + 0.4 * stands), toe - (self.ankle_height + self.toe.y)]
    }

    /// How far its lowest point is above the floor.
    pub fn clearance(&self, ankle: Vector, foot: Rotation) -> f64 {
        let [heel, toe] = self.heights(ankle, foot);
        // Toes bend out of the way until the foot is past the vertical, and lies on its instep.
        let instep = if self.has_toes { ramp(-(foot * Vector::y()).y, [-0.1, 0.4]) } else { 1.0 };
        heel.min(toe + instep * self.toes * (foot * Vector::z()).y.min(0.0))
    }
}

/// One foot as it lies flat: its frame in its own joint's, and the heights of its ankle and its toe.
struct Flat {
    frame: Rotation,
    heights: [f64; 2],
}

/// Each leg's sole, and its foot's frame in model space as it stands.
pub(super) fn find(
    evidence: &Evidence,
    legs: &[Limb],
    space: &Space,
    facing: Rotation,
) -> (Vec<Sole>, Vec<Rotation>) {
    let Evidence { body, standing, .. } = evidence;
    let each = legs.iter().zip(body.legs()).map(|(leg, own)| {
        let Flat { frame, heights } = flat(evidence, legs, leg, space, facing);
        let foot = standing[leg.end].rotation() * frame;
        let ahead = |point: Vector| {
            foot.inverse() * (point - standing[leg.end].position().coords) / space.size
        };
        let is_guessed = leg.toe.is_none() && own.sole().is_none();
        let mut sole = Sole {
            ankle_height: heights[0],
            toe: Vector::zeros(),
            toes: 0.0,
            has_toes: true,
            is_guessed,
        };
        if let Some(toe) = leg.toe {
            sole.toe = ahead(standing[toe].position().coords);
            let joints =
                below(evidence.skeleton, toe).into_iter().map(|it| standing[it].position());
            let skin = |joint: usize| {
                evidence.hulls[joint].iter().map(move |&it| standing[joint].point(it))
            };
            let points = joints.chain(skin(toe)).chain(skin(leg.end));
            sole.toes = points.map(|it| ahead(it.coords).z - sole.toe.z).fold(0.0, f64::max);
            sole.has_toes = evidence.hulls[leg.end].is_empty() || !evidence.hulls[toe].is_empty();
        } else if legs.len() == 2 {
            let length = own.sole().map_or(USUAL_LENGTH, |it| it.ahead / space.size);
            sole.toe = Vector::new(0.0, -heights[0].max(0.0), length);
        }
        (sole, foot)
    });
    each.unzip()
}

fn heights(leg: &Limb, model: &[Model], space: &Space) -> [f64; 2] {
    [leg.end, leg.toe.unwrap_or(leg.end)].map(|joint| space.at(&model[joint]).y)
}

fn flat(evidence: &Evidence, legs: &[Limb], leg: &Limb, space: &Space, facing: Rotation) -> Flat {
    let Evidence { standing, is_neutral, .. } = evidence;
    let up = facing * Vector::y();
    let toe_in =
        |model: &[Model]| model[leg.toe.unwrap_or(leg.end)].position() - model[leg.end].position();
    let lying = |model: &[Model], left: Vector, up: Vector| {
        let heading = Some(up.cross(&toe_in(model))).filter(|it| it.norm() > 0.03 * space.size);
        let foot = frame(heading.unwrap_or(left), up).unwrap_or(facing);
        Flat {
            frame: model[leg.end].rotation().inverse() * foot,
            heights: heights(leg, model, space),
        }
    };
    let as_it_stands = lying(standing, facing * Vector::x(), up);
    let [ankle, toe] = as_it_stands.heights;
    if *is_neutral && (-0.05..ON_FLOOR.end).contains(&ankle.min(toe)) {
        return as_it_stands;
    } else if let Some(model) = flattest(evidence, leg, space, legs.len() == 2) {
        let left = model[leg.root].rotation()
            * standing[leg.root].rotation().inverse()
            * facing
            * Vector::x();
        return lying(model, left, space.axes * Vector::y());
    }

    let toe = toe_in(standing);
    let lowest = |joint: usize| {
        legs.iter().map(|it| heights(it, standing, space)[joint]).fold(f64::MAX, f64::min)
    };
    let is_striding = !is_neutral
        && evidence.other_up.is_none()
        && ON_FLOOR.contains(&lowest(1))
        && legs.iter().any(|it| -it.bones(standing)[1].normalize().dot(&up) > UPRIGHT);
    // In a stride one foot has its heel down and one its toe, or one has both.
    let (drop, toe_height) = match (is_striding, leg.toe) {
        (true, Some(_)) => (lowest(0) - lowest(1), lowest(1).clamp(0.0, 3.0 * USUAL_TOE_HEIGHT)),
        (true, None) => (0.0, lowest(0).clamp(0.0, 3.0 * USUAL_ANKLE_HEIGHT)),
        (false, Some(_)) if *is_neutral => (-toe.dot(&up) / space.size, USUAL_TOE_HEIGHT),
        (false, Some(_)) => (USUAL_SLOPE * toe.norm() / space.size, USUAL_TOE_HEIGHT),
        (false, None) => (0.0, USUAL_ANKLE_HEIGHT),
    };
    let heights = [toe_height + drop, toe_height];
    let left = facing * Vector::x();
    let along = frame(left, toe.cross(&left)).filter(|_| !is_neutral);
    let Some(along) = along else { return Flat { heights, ..as_it_stands } };
    let slope = (drop * space.size / toe.norm()).clamp(-1.0, 1.0).asin();
    let foot = along * Rotation::new(Vector::x() * -slope);
    Flat { frame: standing[leg.end].rotation().inverse() * foot, heights }
}

/// A frame of the clips in which this foot is flat on the floor, if there is one.
fn flattest<'a>(
    evidence: &'a Evidence,
    leg: &Limb,
    space: &Space,
    is_biped: bool,
) -> Option<&'a [Model]> {
    let up = space.axes * Vector::y();
    let height = |model: &[Model]| heights(leg, model, space)[0];
    // The ankle is lowest from when the heel lands until it lifts, and for most of that the foot is flat.
    let mut low: Vec<_> = evidence.samples.iter().map(|model| &model[..]).collect();
    low.retain(|model| !is_biped || -leg.bones(model)[1].normalize().dot(&up) > UPRIGHT);
    low.retain(|model| height(model) < ON_FLOOR.end);
    // A clip that goes down steps has its floor at the top.
    if low.iter().any(|model| height(model) > ON_FLOOR.start) {
        low.retain(|model| height(model) > ON_FLOOR.start);
    }
    low.sort_by(|a, b| height(a).total_cmp(&height(b)));
    low.truncate(low.len().div_ceil(4));
    let own_up = |model: &[Model]| model[leg.end].rotation().inverse() * up;
    let oddness =
        |model: &[Model]| low.iter().map(|it| (own_up(it) - own_up(model)).norm()).sum::<f64>();
    low.iter().copied().min_by(|a, b| oddness(a).total_cmp(&oddness(b)))
}
