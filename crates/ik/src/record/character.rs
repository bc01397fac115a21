//! One character's frames.

use alloc::{boxed::Box, vec::Vec};
use core::{fmt, ops::Deref};

use nalgebra::{UnitQuaternion, Vector3};

use super::{
    Recorder,
    format::{Definition, Event, Head, Part},
    frame::FrameWriter,
};
use crate::{
    LocalPose, Placement, Real, Skeleton, Transform,
    rig::tap::{Origin, Tap},
};

/// A key frame comes after this many seconds or frames, whichever is sooner.
const KEY_SECONDS: f64 = 0.5;
const KEY_FRAMES: u32 = 32;

/// One character of a [`Recorder`]. The default is off.
pub struct Character<T: Real = f32>(Option<Box<Recording<T>>>);

struct Recording<T: Real> {
    recorder: Recorder,
    origin: Origin,
    rest: Vec<Transform<T>>,
    tap: Tap<FrameWriter>,
    head: Head,
    /// When the last key frame was, and the frames since.
    key: (f64, u32),
    /// The pose as it was when the game took it to edit, or empty if the game has not.
    unedited: Vec<Transform<T>>,
}

impl Recorder {
    /// Adds a character, which the viewer will list by this name. Keep it with the character's solvers.
    pub fn character<T: Real>(&self, name: &str, skeleton: &Skeleton<T>) -> Character<T> {
        Character(self.is_on().then(|| {
            let (name, is_f64, base) = (name.into(), size_of::<T>() == 8, &skeleton.origin);
            let definition = Definition::Character { name, skeleton: base.id(), is_f64 };
            let origin = Origin::new(base, || definition);
            Box::new(Recording {
                recorder: self.clone(),
                rest: skeleton.rest_pose().to_vec(),
                tap: Tap(FrameWriter::new(skeleton.joints().len())),
                head: Head { character: origin.id(), seconds: 0.0, is_key: true },
                key: (0.0, u32::MAX),
                unedited: Vec::with_capacity(skeleton.joints().len()),
                origin,
            })
        }))
    }
}

impl<T: Real> Character<T> {
    /// Begins a frame from the animated `pose`. Hand the result to the solvers in its place. The frame
    /// ends when that is dropped.
    ///
    /// `seconds` is the game's clock. Systems that run one after another may each record with the same time,
    /// and a replay takes them for one frame.
    #[inline]
    pub fn record<'a, P: LocalPose<T> + ?Sized>(
        &'a mut self,
        pose: &'a mut P,
        seconds: f64,
    ) -> RecordedPose<'a, P, T> {
        let mut recording = self.0.as_deref_mut().filter(|it| it.recorder.is_on());
        if let Some(recording) = &mut recording {
            recording.begin(pose, seconds);
        }
        RecordedPose { pose, recording }
    }
}

impl<T: Real> Default for Character<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Real> fmt::Debug for Character<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Character").field(&self.0.as_ref().map(|it| &it.recorder)).finish()
    }
}

impl<T: Real> Recording<T> {
    fn begin(&mut self, pose: &(impl LocalPose<T> + ?Sized), seconds: f64) {
        let seconds = if seconds.is_finite() { seconds } else { self.head.seconds };
        let (key_seconds, frames) = self.key;
        // A second part of one frame is no place to start from, unless the clock has stopped.
        let most = if seconds == self.head.seconds { 4 * KEY_FRAMES } else { KEY_FRAMES };
        let is_key = frames >= most || (seconds - key_seconds).abs() >= KEY_SECONDS;
        self.key = if is_key { (seconds, 1) } else { (key_seconds, frames + 1) };
        self.head = Head { seconds, is_key, ..self.head };
        self.unedited.clear();
        self.tap.0.begin_frame(self.head, &self.origin);
        self.tap.0.put_changes(&self.rest, pose);
        self.tap.0.put(&Event::Input(pose.joint_count().min(self.rest.len())));
    }
}

/// A pose whose solves are being recorded. It dereferences to the game's own, for reading.
pub struct RecordedPose<'a, P: LocalPose<T> + ?Sized, T: Real = f32> {
    pose: &'a mut P,
    recording: Option<&'a mut Recording<T>>,
}

impl<P: LocalPose<T> + ?Sized, T: Real> RecordedPose<'_, P, T> {
    /// The game's own pose, to change between solves. The change is recorded, but a solve on this is only
    /// such a change, and is not solved again.
    pub fn edit(&mut self) -> &mut P {
        if let Some(it) = self.recording.as_mut().filter(|it| it.unedited.is_empty()) {
            let count = self.pose.joint_count().min(it.rest.len());
            it.unedited.extend((0..count).map(|joint| self.pose.local(joint)));
        }
        self.pose
    }

    /// Says where the character is in the world, for the viewer to show it there. A planter's
    /// [`Motion`](crate::feet::Motion) says so too.
    pub fn place(&mut self, placement: Placement) {
        self.put(&Event::Placed(placement.into()));
    }

    /// Adds a line that the viewer shows beside this frame, such as the state of the game's animation.
    /// Names that begin with `ik.` are taken.
    pub fn note(&mut self, name: &str, text: &str) {
        self.put(&Event::Note { name, text });
    }

    /// Whether anything is being recorded, and so whether a [note](Self::note) is worth making.
    pub fn is_on(&self) -> bool {
        self.recording.is_some()
    }

    #[inline]
    fn put(&mut self, event: &Event) {
        self.writer().into_iter().for_each(|tap| tap.0.put(event));
    }

    #[inline]
    fn put_part(&mut self, joint: usize, part: Part) {
        self.writer().into_iter().for_each(|tap| tap.0.put_part(joint, part));
    }

    /// Any edit goes first, so that events stay in order.
    #[inline]
    fn writer(&mut self) -> Option<&mut Tap<FrameWriter>> {
        let Recording { tap, unedited, .. } = self.recording.as_deref_mut()?;
        if !unedited.is_empty() {
            tap.0.put_changes(unedited, self.pose);
            unedited.clear();
        }
        Some(tap)
    }
}

impl<P: LocalPose<T> + ?Sized, T: Real> LocalPose<T> for RecordedPose<'_, P, T> {
    #[inline(always)]
    fn joint_count(&self) -> usize {
        self.pose.joint_count()
    }

    #[inline(always)]
    fn local(&self, joint: usize) -> Transform<T> {
        self.pose.local(joint)
    }

    #[inline]
    fn set_rotation(&mut self, joint: usize, rotation: UnitQuaternion<T>) {
        self.put_part(joint, Part::rotation(rotation));
        self.pose.set_rotation(joint, rotation);
    }

    #[inline]
    fn set_translation(&mut self, joint: usize, translation: Vector3<T>) {
        self.put_part(joint, Part::translation(translation));
        self.pose.set_translation(joint, translation);
    }

    #[inline]
    fn set_scale(&mut self, joint: usize, scale: Vector3<T>) {
        self.edit().set_scale(joint, scale);
    }

    fn tap(&mut self) -> Option<&mut Tap> {
        Some(self.writer()?)
    }
}

impl<P: LocalPose<T> + ?Sized, T: Real> Deref for RecordedPose<'_, P, T> {
    type Target = P;

    #[inline(always)]
    fn deref(&self) -> &P {
        self.pose
    }
}

impl<P: LocalPose<T> + ?Sized, T: Real> Drop for RecordedPose<'_, P, T> {
    #[inline]
    fn drop(&mut self) {
        self.tap();
        if let Some(Recording { recorder, tap, .. }) = self.recording.as_deref_mut() {
            tap.0.end_frame(recorder);
        }
    }
}

impl<P: LocalPose<T> + fmt::Debug + ?Sized, T: Real> fmt::Debug for RecordedPose<'_, P, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RecordedPose").field(&&*self.pose).finish()
    }
}
