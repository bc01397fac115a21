//! How a game puts a climber on the rock, and takes it off.

use nalgebra::Vector3;

use super::{
    Climber, Crag, Rest, Z, carriage::Carriage, physique::Limb, posture::frame_for,
    progress::Phase, route::Context, site::Site, transition,
};
use crate::{Error, LocalPose, Real, whole_body::widen};

const NOT_FINITE: Error =
    Error::BadInput { problem: "the rock's normal or its up is zero, or not finite" };
const TOO_FAR: Error =
    Error::BadInput { problem: "there are not enough holds near the body to start on" };

/// A body that jumps takes the grips that are near where it will be in so many seconds.
const FORESIGHT: f64 = 0.15;

impl<T: Real> Climber<T> {
    /// Puts each limb on a hold, or on an edge where it is at ease. The next frame has the body there.
    ///
    /// # Errors
    /// If there is not one hold for each limb, or one is missing, or a point is given twice. Holds that the body
    /// cannot span are no error: the reports show them, and it loses one.
    pub fn start<'a>(&mut self, crag: impl Into<Crag<'a>>, holds: &[usize]) -> Result<(), Error> {
        let (site, count) = (&mut self.site(crag.into())?, self.joints.len());
        let is_shared = |limb: usize| {
            holds[..limb].contains(&holds[limb])
                && site.hold(holds[limb]).is_some_and(|it| !it.is_edge())
        };
        if holds.len() != count {
            return Err(Error::Count {
                what: "holds",
                given: holds.len(),
                least: count,
                most: count,
            });
        } else if holds.iter().any(|&hold| site.hold(hold).is_none()) {
            return Err(Error::BadInput { problem: "a hold to start on is not on the wall" });
        } else if (1..count).any(is_shared) {
            return Err(Error::BadInput { problem: "two limbs cannot start on one hold" });
        }
        let mut frame = self.physique.turn.inverse();
        // The first round finds the way that the body faces, and the second spreads the limbs along their edges.
        for _ in 0..2 {
            for ((state, limb), &index) in
                self.body.moves.limbs.iter_mut().zip(&self.physique.limbs).zip(holds)
            {
                let Some(hold) = site.hold(index) else { continue };
                let ease = site.point_in(hold.position + hold.span * 0.5)
                    + frame.rotate(super::X) * (limb.ease.x * site.unit);
                let share = hold.share_nearest(site.point_out(ease));
                *state = Default::default();
                state.grip = site.grip(index, share, frame.rotate(-Z)).unwrap_or_default();
            }
            self.body.moves.waiting.clear();
            let outward =
                self.body.moves.planned().fold(frame.rotate(-Z) * 0.01, |sum, it| sum + it.normal);
            frame = frame_for(
                &self.physique,
                site,
                self.body.moves.planned(),
                super::facing(-outward, site.up),
            );
        }
        self.body.moves.restart(frame);
        self.begin(site, 1.0);
        Ok(())
    }

    /// As [`start`](Self::start), on the easiest holds or bare rock near where `pose` has the body.
    ///
    /// # Errors
    /// If the pose is not finite, or there is nothing to hold within about two limbs' lengths.
    pub fn start_near<'a>(
        &mut self,
        crag: impl Into<Crag<'a>>,
        pose: &(impl LocalPose<T> + ?Sized),
    ) -> Result<(), Error> {
        self.read(pose)?;
        let site = &mut self.site(crag.into())?;
        let context = &mut Context {
            physique: &self.physique,
            pace: self.pace(site),
            site,
            aim: self.heading.0,
        };
        let place = (self.body.solver.input_position(0), self.physique.turn.inverse());
        let (grips, frame) = self.planner.first_stance(context, place, |_| true).ok_or(TOO_FAR)?;
        self.body.moves.reset(grips.clone(), frame_for(&self.physique, site, grips, frame));
        self.begin(site, 1.0);
        Ok(())
    }

    /// Gets on from the animated `pose`, with no pop. The hands reach for the nearest holds or bare rock, and the feet
    /// follow. Give the character's `velocity` in the crag's space, so that a jump carries on into its catch.
    ///
    /// # Errors
    /// If the pose is not finite, the climber is on the rock or has only just let go, or there is nothing to hold in reach.
    pub fn get_on<'a>(
        &mut self,
        crag: impl Into<Crag<'a>>,
        pose: &(impl LocalPose<T> + ?Sized),
        velocity: impl Into<Vector3<f64>>,
    ) -> Result<(), Error> {
        if self.progress.phase != Phase::Off {
            return Err(Error::BadInput {
                problem: "the climber is on the rock, or still letting go",
            });
        }
        self.read(pose)?;
        let site = &mut self.site(crag.into())?;
        let velocity = Some(site.direction_in(widen(velocity.into())))
            .filter(|it| it.is_finite())
            .unwrap_or_default();
        let context = &mut Context {
            physique: &self.physique,
            pace: self.pace(site),
            site,
            aim: self.heading.0,
        };
        let place = (
            self.body.solver.input_position(0) + velocity * FORESIGHT,
            self.physique.turn.inverse(),
        );
        let wanted: fn(&Limb) -> bool =
            if self.physique.is_upright { |it| it.is_hand } else { |_| true };
        let first = self.planner.first_stance(context, place, wanted).ok_or(TOO_FAR)?;
        transition::get_on(&mut self.body, context, first, velocity).ok_or(TOO_FAR)?;
        self.begin(site, 0.0);
        self.body.solver.start_from_input();
        self.carriage.drift = velocity;
        Ok(())
    }

    /// Leaves the rock. On a [`Wall`](super::Wall) the next pose is left alone. On a [`Crag`] the last pose fades out at the
    /// placement that the game [sets](Self::set_placement), so go on calling [`update`](Self::update).
    pub fn let_go(&mut self) {
        if !self.is_on() {
            return;
        }
        self.stamp.mark_replaced();
        let fades = self.progress.is_carried && self.body.solver.is_warm;
        if fades {
            transition::let_go(&mut self.body, &self.physique, self.carriage.shown);
        }
        self.carriage.given = Some(self.placement());
        (self.progress.phase, self.rest) =
            (if fades { Phase::Dropping } else { Phase::Off }, Some(Rest::Off));
        self.body.solver.is_warm = fades;
    }

    fn read(&mut self, pose: &(impl LocalPose<T> + ?Sized)) -> Result<(), Error> {
        self.stamp.mark_changed();
        self.body
            .solver
            .read(pose)
            .map_err(|_| Error::BadInput { problem: "the pose is too short, or not finite" })
    }

    /// The crag as it is seen from the character's present placement.
    fn site<'a>(&self, crag: Crag<'a>) -> Result<Site<'a>, Error> {
        crag.is_usable()
            .then(|| Site::new(crag, self.placement(), self.body.solver.unit()))
            .ok_or(NOT_FINITE)
    }

    /// Starts on the grips that the limbs have been given, with this weight.
    pub(crate) fn begin(&mut self, site: &Site, fade: f64) {
        self.stamp.mark_replaced();
        self.planner.forget();
        self.carriage = Carriage::at(self.placement());
        let progress = &mut self.progress;
        (progress.phase, progress.fade, progress.is_carried) =
            (Phase::Climbing, fade, site.wall().is_none());
        (self.rest, self.body.solver.is_warm) = (None, false);
        self.closures.fill(fade);
    }
}
