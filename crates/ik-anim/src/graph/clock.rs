//! The clips that are playing, and how their times move together.

use ik::Real;

use super::Compiled;
use crate::cadence;

/// A clip of a state that is playing.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Leaf {
    pub clip: usize,
    /// Which of its layer's visits it belongs to, and to what state that is.
    pub visit: usize,
    pub state: usize,
    /// Its share of its layer.
    pub weight: f64,
    /// The speed of the clip in its tree, and the speed of its state.
    pub own_speed: f64,
    pub state_speed: f64,
    pub is_looping: bool,
    /// The clip's time before this frame and in it, neither wrapped nor held.
    pub span: [f64; 2],
    /// The clip's seconds in a second.
    pub rate: f64,
}

impl Leaf {
    fn cadence<'a, T: Real>(&self, compiled: &'a Compiled<T>) -> Option<&'a cadence::Cadence> {
        compiled.cadence(self.clip).filter(|_| self.is_looping)
    }

    pub fn walks<T: Real>(&self, compiled: &Compiled<T>) -> bool {
        self.cadence(compiled).is_some()
    }
}

fn mean(leaves: impl Iterator<Item = Leaf>, of: impl Fn(&Leaf) -> f64) -> Option<f64> {
    let add =
        |[sum, total]: [f64; 2], leaf: Leaf| [sum + of(&leaf) * leaf.weight, total + leaf.weight];
    let [sum, total] = leaves.fold([0.0; 2], add);
    (total > 0.0).then(|| sum / total)
}

/// The [phase](crate::Cadence) that all of a character's walks share, before this frame and in it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stride {
    phases: [f64; 2],
    /// Half strides in a second.
    rate: f64,
}

impl Stride {
    /// The stride after `dt`, at the pace of the walks among these leaves. Gives `None` if there are none.
    pub fn after<T: Real>(
        &self,
        dt: f64,
        compiled: &Compiled<T>,
        leaves: impl Iterator<Item = Leaf> + Clone,
    ) -> Option<Self> {
        let walks = || leaves.clone().filter(|leaf| leaf.walks(compiled));
        let speed = mean(walks(), |leaf| leaf.state_speed)?;
        let step_seconds = |step: f64| {
            let own = |it: &Leaf| {
                it.cadence(compiled).map_or(0.0, |c| c.step_seconds(step) / it.own_speed)
            };
            mean(walks(), own).unwrap_or(1.0)
        };
        let phase = cadence::advance(self.phases[1], speed * dt, step_seconds);
        let rate = speed / step_seconds((2.0 * phase).floor());
        Some(Self { phases: [self.phases[1], phase], rate })
    }
}

/// How far one visit to a state has come.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    /// The share of their durations that the clips that do not walk have played. It runs backward too.
    laps: f64,
    /// How many times through all of its clips are, on average.
    pub played: f64,
    has_begun: bool,
}

impl Progress {
    /// Goes on by `dt`, and sets the times of the visit's leaves.
    pub fn advance<T: Real>(
        &mut self,
        dt: f64,
        compiled: &Compiled<T>,
        stride: &Stride,
        leaves: &mut [Leaf],
    ) {
        let Some(&Leaf { state_speed, is_looping, .. }) = leaves.first() else { return };
        let duration = |leaf: &Leaf| compiled.clips[leaf.clip].duration().widen();
        let others =
            leaves.iter().copied().filter(|leaf| !leaf.walks(compiled) && duration(leaf) > 0.0);
        let rate =
            mean(others, |leaf| duration(leaf) / leaf.own_speed).map_or(0.0, |it| state_speed / it);
        // Just past the end, so that an event there is behind it.
        let end = 1.0 + 1e-12;
        if !std::mem::replace(&mut self.has_begun, true) && !is_looping && state_speed < 0.0 {
            self.laps = end;
        }
        let before = self.laps;
        self.laps = Some(before + rate * dt).filter(|laps| laps.is_finite()).unwrap_or(before);
        self.laps = if is_looping { self.laps } else { self.laps.clamp(0.0, end) };

        for leaf in &mut *leaves {
            if let Some(cadence) = leaf.cadence(compiled) {
                leaf.span = stride.phases.map(|phase| cadence.seconds(phase));
                leaf.rate = stride.rate * cadence.step_seconds((2.0 * stride.phases[1]).floor());
            } else {
                leaf.span = [before, self.laps].map(|laps| laps * duration(leaf));
                leaf.rate = rate * duration(leaf);
            }
        }
        let timed = leaves.iter().copied().filter(|leaf| duration(leaf) > 0.0);
        // A still pose is over as soon as it has been shown.
        self.played += mean(timed, |leaf| (leaf.rate * dt).abs() / duration(leaf)).unwrap_or(1.0);
    }
}
