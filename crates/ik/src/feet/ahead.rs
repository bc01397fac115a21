//! The legs as they are going to be, which is what the pelvis is planned from.

use super::{
    Vector, foot::Foot, forecast::Forecast, frame::Limb, legs::Leg, pelvis::Prospect,
    reach::AimAxis, reflex::Feeler, stride::Stride,
};

pub(super) struct Ahead<'a> {
    pub forecast: Option<&'a Forecast<'a>>,
    pub velocity: Vector,

    /// Of the hips.
    pub middle: Vector,
    pub limbs: &'a [Limb],
    pub feet: &'a [Foot],
    pub legs: &'a [Leg],
}

impl Prospect for Ahead<'_> {
    #[inline]
    fn foresee(&self, seconds: f32, mut each: impl FnMut(AimAxis, f32)) -> Vector {
        let all = self.feet.iter().zip(self.legs).zip(self.limbs);
        let Some(forecast) = self.forecast else {
            let travel = self.velocity * seconds;
            all.for_each(|((foot, leg), limb)| {
                each(Feeler { leg, pose: &limb.pose, dt: 0.0 }.foresee(foot, travel), limb.length)
            });
            return self.middle + travel;
        };
        let (outlook, mut hips) = (forecast.shown_after(seconds), Vector::zero());
        for (index, ((foot, leg), limb)) in all.enumerate() {
            let stride = Stride::new(forecast, index, leg, &limb.pose);
            let hip = outlook.place.point(stride.path.at(outlook.cursor).hip) + limb.hip_offset;
            hips += hip;
            if let Some(sight) = stride.foresee(foot, &outlook, seconds, hip) {
                each(sight, limb.length);
            }
        }
        hips * (1.0 / self.legs.len() as f32)
    }

    fn count(&self) -> usize {
        self.legs.len()
    }
}
