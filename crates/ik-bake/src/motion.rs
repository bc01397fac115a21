//! Turns a scene's frames into a clip for its rig, and one for the props of the rig's file.

use ik::{Pose, Real, smooth::Smooth};
use ik_anim::{Baker, Clip, graph::Animator};
use ik_formats::Props;

use ik_scene::{Blending, Frame, Scene, place_roots};

/// A gap in a recording that is longer than this many keys is a pause.
const MOST_KEYS_IN_A_FRAME: f64 = 16.0;

pub(super) struct Motion<'a, T: Real> {
    scene: &'a Scene<T>,
    baker: Baker<T>,
    props: &'a Props,
    prop_baker: Baker,
    /// Blends the props as the scene's layers blend the joints.
    prop_animator: Option<Animator>,
    /// The props' other numbers. One is NaN until a clip has given it.
    numbers: Vec<f32>,
    /// The last frame's time, and its pose in the world.
    last: Option<(f64, Pose<T>)>,
    /// A recording's frames may be uneven, and a clip's keys are not. This counts keys since the last.
    due: f64,
}

/// One of the rig's clips that has a part in a frame.
#[derive(Clone, Copy)]
struct Played {
    clip: usize,
    layer: usize,
    /// Its share of its layer.
    weight: f64,
    /// Its clock before this frame and in it.
    span: [f64; 2],
    is_looping: bool,
}

impl<'a, T: Real> Motion<'a, T> {
    pub fn new(scene: &'a Scene<T>, props: &'a Props) -> Self {
        let for_props = |it: &Blending<T>| {
            it.graph().for_props(props.rest(), props.clips(), props.joints_above())
        };
        let graph = scene.blending().filter(|_| !props.rest().is_empty()).map(for_props);
        Self {
            scene,
            baker: Baker::new(&scene.skeleton().rest_pose(), scene.fps()),
            props,
            prop_baker: Baker::new(props.rest(), scene.fps()),
            prop_animator: graph.as_ref().map(Animator::new),
            numbers: vec![f32::NAN; props.number_count()],
            last: None,
            due: 0.0,
        }
    }

    pub fn key_count(&self) -> usize {
        self.baker.key_count() + self.prop_baker.key_count()
    }

    /// The rig's clip, and the props'.
    pub fn finish(self, name: &str) -> (Clip<T>, Clip) {
        (self.baker.finish(name), self.prop_baker.finish(name))
    }

    pub fn add(&mut self, frame: &Frame<T>) {
        self.add_pose(frame);
        let played = self.played(frame);
        self.add_props(frame, &played);
        for it in &played {
            self.baker.keep_steps(&self.scene.rig().clips[it.clip], it.span, it.is_looping);
        }
        self.add_events(frame, &played);
    }

    fn add_pose(&mut self, frame: &Frame<T>) {
        let mut pose = frame.solved().clone();
        place_roots(self.scene.skeleton(), &mut pose, frame.placements()[1]);
        let step = match (&self.last, self.scene.recording()) {
            (Some((then, _)), Some(_)) => {
                ((frame.time() - then) * self.scene.fps()).clamp(0.0, MOST_KEYS_IN_A_FRAME)
            }
            _ => 1.0,
        };
        self.due += step;
        while self.due > 1.0 - 1e-3 {
            self.due -= 1.0;
            match &self.last {
                Some((_, before)) if self.due >= 1e-3 => {
                    let share = T::of(1.0 - self.due / step);
                    let between =
                        before.iter().zip(pose.iter()).map(|(from, &to)| from.toward(to, share));
                    self.baker.push(&between.collect::<Pose<T>>());
                }
                _ => self.baker.push(&pose),
            }
            self.baker.set_morphs(frame.morphs().iter().copied().enumerate());
        }
        self.last = Some((frame.time(), pose));
    }

    /// The clips that have a part in a frame, from the lowest layer up.
    fn played(&self, frame: &Frame<T>) -> Vec<Played> {
        let Some(animator) = frame.animator() else {
            let playback = self.scene.playback();
            let frames = [frame.index().saturating_sub(1), frame.index()];
            let span = frames.map(|index| playback.start + self.scene.time_of(index));
            let alone =
                |clip| Played { clip, layer: 0, weight: 1.0, span, is_looping: playback.looped };
            return playback.clip.map(alone).into_iter().collect();
        };
        let playing = animator.playing().map(|it| Played {
            clip: it.clip_index(),
            layer: it.layer(),
            weight: it.weight(),
            span: it.span(),
            is_looping: it.is_looping(),
        });
        playing.collect()
    }

    /// Nodes are blended as joints are. Any other number could be a flag, so the heaviest clip that has it gives it.
    fn add_props(&mut self, frame: &Frame<T>, played: &[Played]) {
        let (clips, mut pose) = (self.props.clips(), self.props.rest().to_vec());
        if clips.is_empty() {
            return;
        }
        let time = |it: &Played| {
            // The rig's own clip says how long a lap is.
            let own = &self.scene.rig().clips[it.clip];
            if it.is_looping { own.wrap(it.span[1]).1.widen() as f32 } else { it.span[1] as f32 }
        };
        let mut by_weight = played.to_vec();
        by_weight.sort_by(|a, b| a.layer.cmp(&b.layer).then(a.weight.total_cmp(&b.weight)));
        for it in &by_weight {
            clips[it.clip].sample(time(it), &mut pose);
            clips[it.clip].sample_morphs(time(it), &mut self.numbers);
        }
        if let Some((animator, blending)) = self.prop_animator.as_mut().zip(self.scene.blending()) {
            let dt = if frame.index() > 0 { 1.0 / self.scene.fps() } else { 0.0 };
            blending.sample(animator, [frame.time(), dt], &mut pose);
        }
        self.prop_baker.push(&pose);
        self.prop_baker
            .set_morphs(self.numbers.iter().copied().enumerate().filter(|it| !it.1.is_nan()));
        played
            .iter()
            .for_each(|it| self.prop_baker.keep_steps(&clips[it.clip], it.span, it.is_looping));
    }

    fn add_events(&mut self, frame: &Frame<T>, played: &[Played]) {
        if let Some(animator) = frame.animator() {
            for it in animator.playing() {
                it.events().for_each(|event| self.baker.keep_event(event, it.clip(), it.span()));
            }
        } else if let [Played { clip, span: [from, to], is_looping, .. }] = *played {
            // A scene is rounded to whole frames, and should not lose an event at its clip's very end by that.
            let is_end = !is_looping && frame.index() + 1 == self.scene.frame_count();
            let (clip, beyond) =
                (&self.scene.rig().clips[clip], if is_end { 0.5 / self.scene.fps() } else { 0.0 });
            for event in clip.events_in([from, to + beyond], is_looping) {
                self.baker.keep_event(event, clip, [from, to]);
            }
        }
    }
}
