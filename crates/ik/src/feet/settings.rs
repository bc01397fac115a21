//! What a game may tune.

use core::f32::consts::FRAC_PI_2;

/// The settings of a [`Planter`](super::Planter). The defaults suit people and animals of any size, because lengths
/// are in legs: 1 is the length from hip to knee to ankle.
///
/// ```
/// let mut settings = ik::feet::PlanterSettings::default();
/// settings.step_height = 0.6; // then `planter.set_settings(settings)`
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlanterSettings {
    /// The highest step that a foot takes, up or down, in legs. Anything higher is a wall or a drop. Make it a little
    /// more than the character controller's. The default is 0.42.
    pub step_height: f32,
    /// The steepest slope that a foot stands on, in radians. The default is 50°.
    pub max_slope: f32,
    /// The width of a sole, in legs. The default is 0.11, and a planter starts with the mesh's, up to 0.2, if its body has one.
    pub foot_width: f32,
    /// How far the pelvis may sink to keep a foot in reach on level ground, in legs. The default is 0.075.
    pub max_crouch: f32,
    /// How far the pelvis may move away from a wall or a drop, in legs. The default is 0.5.
    pub max_shift: f32,
    /// How long a corrective step takes, in seconds. The default is 0.26.
    pub step_seconds: f32,
    /// How far a biped's stride may turn toward its way of travel, in radians. The default is 90°, and 0 is off.
    pub max_stride_yaw: f32,
    /// Scales how far a biped's torso leans into a climb. The default is 1, and 0 is for a game that has its own.
    pub lean: f32,
    /// Scales how many steps a [generated](super::Motion::generated) walk takes in a second. It takes more where its
    /// legs are too short for that. The default is 1.
    pub cadence: f32,
    /// The share of the time for which each foot of a generated walk is down. The default is 0, which chooses by speed.
    pub duty: f32,
    /// Scales how high a generated walk lifts its feet. The default is 1.
    pub step_lift: f32,
    /// Scales how far a biped's arms swing in a generated walk. The default is 1, and 0 leaves them as they are posed.
    pub arm_swing: f32,
}

impl Default for PlanterSettings {
    fn default() -> Self {
        Self {
            step_height: 0.42,
            max_slope: 50_f32.to_radians(),
            foot_width: 0.11,
            max_crouch: 0.075,
            max_shift: 0.5,
            step_seconds: 0.26,
            max_stride_yaw: FRAC_PI_2,
            lean: 1.0,
            cadence: 1.0,
            duty: 0.0,
            step_lift: 1.0,
            arm_swing: 1.0,
        }
    }
}

impl PlanterSettings {
    /// Each setting with its least and greatest value. Recordings store the index, so a new one goes at the end.
    pub(crate) fn each(&mut self) -> [(&mut f32, [f32; 2]); 12] {
        [
            (&mut self.step_height, [0.05, 1.0]),
            (&mut self.max_slope, [0.0, 1.3]),
            (&mut self.foot_width, [0.01, 0.5]),
            (&mut self.max_crouch, [0.0, 0.5]),
            (&mut self.max_shift, [0.0, 1.0]),
            (&mut self.step_seconds, [0.1, 1.0]),
            (&mut self.max_stride_yaw, [0.0, FRAC_PI_2]),
            (&mut self.lean, [-10.0, 10.0]),
            (&mut self.cadence, [0.25, 4.0]),
            (&mut self.duty, [0.0, 0.9]),
            (&mut self.step_lift, [0.2, 4.0]),
            (&mut self.arm_swing, [0.0, 3.0]),
        ]
    }

    /// Brings each setting into its range. One that is not a number gets its default.
    pub(super) fn usable(mut self) -> Self {
        for ((value, [low, high]), (default, _)) in
            self.each().into_iter().zip(Self::default().each())
        {
            *value = if value.is_nan() { *default } else { value.clamp(low, high) };
        }
        self
    }

    #[inline]
    pub(super) fn half_width(&self) -> f32 {
        0.5 * self.foot_width
    }
}
