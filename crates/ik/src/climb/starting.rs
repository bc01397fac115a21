//! How a game puts a climber on the rock, and takes it off.

use nalgebra::Vector3;

use super::{
    Climber, Crag, Rest, Z, carriage::Carriage, mover::Mover, physique::Limb, posture::frame_for,
    progress::Phase, route::Context, site::Site, transition,
};
use crate::{Error, LocalPose, Real, whole_body::widen};

const NOT_FINITE: Error =
    Error::BadInput { problem: "the rock's normal or its up is zero, or not finite" };

fn too_far(site: &Site) -> Error {
    let problem = match site.is_bare() {
        true => "there is no rock in reach of the body",
        false => "there are not enough holds near the body to start on",
    };
    Error::BadInput { problem }
}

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

    /// As [`start`](Self::start), on the easiest holds or bare rock near where `pose` has the body. A biped that
    /// finds none for its feet starts by hanging from its hands.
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
        let context = &mut Context::new(&self.physique, site, self.pace, self.heading);
        let place = (self.body.solver.input_position(0), self.physique.turn.inverse());
        let has_footholds = self.planner.first_stance(context, place, |_| true).is_some();
        let wanted: fn(&Limb) -> bool = if has_footholds { |_| true } else { |it| it.is_hand };
        let (grips, frame) =
            self.planner.first_stance(context, place, wanted).ok_or_else(|| too_far(site))?;
        self.body.moves.reset(grips.clone(), frame_for(&self.physique, site, grips, frame));
        self.begin(site, 1.0);
        Ok(())
    }

    /// Gets on from the animated `pose`, with no pop. The hands reach for the nearest holds or bare rock, and the feet
    /// follow. Give the character's `velocity` in the crag's space, so that a jump carries on into its catch.
    ///
    /// # Errors
    /// If the pose is not finite, the climber is on the rock already, or there is nothing to hold in reach.
    pub fn get_on<'a>(
        &mut self,
        crag: impl Into<Crag<'a>>,
        pose: &(impl LocalPose<T> + ?Sized),
        velocity: impl Into<Vector3<f64>>,
    ) -> Result<(), Error> {
        if self.is_on() {
            return Err(Error::BadInput { problem: "the climber is on the rock already" });
        }
        self.read(pose)?;
        let site = &mut self.site(crag.into())?;
        let velocity = Some(site.direction_in(widen(velocity.into())))
            .filter(|it| it.is_finite())
            .unwrap_or_default();
        let (is_dropping, turn) =
            (self.progress.phase == Phase::Dropping, self.carriage.shown.rotation.inverse());
        let take_posture = |body: &mut Mover| {
            body.solver.surfaces.fill(Default::default());
            match is_dropping {
                true => body.solver.move_root(turn, body.solver.input_position(0)),
                false => body.solver.chain.restart(),
            }
            if is_dropping { body.posture().standing } else { 1.0 }
        };
        let context = &mut Context::new(&self.physique, site, self.pace, self.heading);
        let has_begun = transition::get_on(
            (&mut self.body, &mut self.planner),
            context,
            velocity,
            take_posture,
        );
        has_begun.ok_or_else(|| too_far(site))?;
        self.begin(site, if is_dropping { self.progress.fade } else { 0.0 });
        (self.body.solver.is_warm, self.carriage.drift) = (true, velocity);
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
            .read_or_keep(pose)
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
        self.inertia.reset();
        self.carriage = Carriage::at(self.placement());
        let progress = &mut self.progress;
        (progress.phase, progress.fade, progress.is_carried) =
            (Phase::Climbing, fade, site.wall().is_none());
        (self.rest, self.body.solver.is_warm) = (None, false);
        self.closures.fill(fade);
    }
}
