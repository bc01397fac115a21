//! The suspect moments of the scene on show, and of the recording that it changes.

use std::sync::{Arc, Weak};

use ik_analysis::Survey;
use ik_scene::{AnyScene, Recording};

use super::job::{Cancel, Job};
use crate::{session::Session, stage::Stage};

#[derive(Default)]
pub struct Surveys {
    own: Job<u64, Survey>,
    /// While the scene changes a recording.
    pub original: Option<Original>,
}

/// A recording's character, as it was recorded.
pub struct Original {
    of: (Weak<Recording>, usize),
    scene: AnyScene,
    pub stage: Stage,
    survey: Job<(), Survey>,
}

pub fn survey(scene: &AnyScene, cancel: &Cancel) -> Option<Survey> {
    match scene {
        AnyScene::F32(scene) => ik_analysis::survey(scene, |_| cancel.check()),
        AnyScene::F64(scene) => ik_analysis::survey(scene, |_| cancel.check()),
    }
}

impl Surveys {
    pub fn update(&mut self, session: &Session) {
        let (scene, info) = (session.document.scene(), &session.stage.info);
        self.own.want(session.document.revision(), || {
            let scene = (info.frames > 1 || info.replay.is_some()).then(|| scene.clone())?;
            Some(move |cancel: &_| survey(&scene, cancel))
        });
        let changed = info.replay.as_ref().filter(|replay| replay.is_changed);
        let Some((recording, character)) = changed.map(|it| (&it.recording, it.character)) else {
            return self.original = None;
        };
        self.original
            .take_if(|it| it.of.0.as_ptr() != Arc::as_ptr(recording) || it.of.1 != character);
        self.original = self.original.take().or_else(|| {
            let scene = AnyScene::replay(recording, character).ok()?;
            let (of, stage) =
                ((Arc::downgrade(recording), character), Stage::as_recorded(&scene, session.time));
            Some(Original { of, stage, scene, survey: Job::default() })
        });
        if let Some(Original { scene, stage, survey: job, .. }) = &mut self.original {
            stage.show(session.frame());
            job.want((), || {
                let scene = scene.clone();
                Some(move |cancel: &_| survey(&scene, cancel))
            });
        }
    }

    pub fn own(&self) -> Option<&Survey> {
        self.own.latest()
    }

    pub fn of_original(&self) -> Option<&Survey> {
        self.original.as_ref()?.survey.latest()
    }

    pub fn is_settled(&self, frame: usize) -> bool {
        let is_done = |it: &Original| !it.survey.is_running() && it.stage.moment.index == frame;
        !self.own.is_running() && self.original.as_ref().is_none_or(is_done)
    }
}
