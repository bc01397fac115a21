//! The screen for a scene: lays out the panels around the view, and keeps their work up to date.

use std::path::Path;

use egui::{CentralPanel, Key, Modifiers, Panel, Rect, Ui};

use crate::{
    explain::{
        compare::{self, Comparison},
        steps::{Steps, Topic},
        survey::Surveys,
        timing::Timing,
        walk::Summaries,
    },
    panels::{self, reach_map::MapPanel, tree::Tree},
    session::{Making, Session},
    theme,
    view::{
        View, beside::Beside, canvas::Canvas, crowd, feet, framing::Side, gizmo::Tool, grid, holds,
        map, skeleton::SkeletonDrawing, steering, trace,
    },
};

/// Seconds between looks at the files.
const POLL: f64 = 0.25;
/// A window that is narrower than these, in points, does without that panel.
const WIDTH_FOR_JOINTS: f32 = 1000.0;
const WIDTH_FOR_GOALS: f32 = 700.0;
/// Likewise for the height that the view and its plots would share.
const HEIGHT_FOR_PLOTS: f32 = 420.0;

type KeyAction = fn(&mut Session, &mut View);

/// What the middle of the window shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Tab {
    /// The solved pose
    #[default]
    Pose,
    /// One solve step by step, or the footholds or holds that were weighed
    Steps,
    /// Every solver on the same goal
    Compare,
    /// Where the goal could be reached
    ReachMap,
}

impl Tab {
    /// Whether the scene has anything for it to show.
    pub fn suits(self, session: &Session) -> bool {
        match self {
            Self::Pose => true,
            Self::Steps => Topic::all(session).next().is_some(),
            Self::Compare | Self::ReachMap => session.picked_goal().is_some(),
        }
    }
}

pub struct Workbench {
    pub session: Session,
    pub view: View,
    pub tab: Tab,
    pub steps: Steps,
    pub comparison: Comparison,
    pub map: MapPanel,
    pub surveys: Surveys,
    /// The source of a retargeted clip.
    pub beside: Option<Beside>,
    /// Whether only the view is drawn, with no panels.
    pub is_picture: bool,
    /// Whether a changed recording is to be shown beside the original, and whether it now is.
    shows_original: bool,
    is_split: bool,
    /// The character that the camera was set up for.
    character: Option<usize>,
    summary: Summaries,
    timing: Timing,
    tree: Tree,
    polled: f64,
    /// The revision whose names there are fonts for.
    lettered: Option<u64>,
    focus: Option<egui::Id>,
}

fn view_for(session: &Session) -> View {
    let (mut view, info) = (View::default(), &session.stage.info);
    let (walk, climb) = (info.walk.as_ref(), info.climb.as_ref());
    let up = walk.map_or(session.anatomy.body.up(), |walk| walk.terrain.up());
    view.controls.camera.z_is_up = climb.map_or(up, |climb| climb.up).z > 0.7;
    view.framing.follows =
        session.is_untouched_rig() || walk.is_some() || climb.is_some() || info.replay.is_some();
    view
}

impl Workbench {
    pub fn open(source: &Path) -> Result<Self, String> {
        let session = Session::open(source)?;
        let (view, character) =
            (view_for(&session), session.stage.info.replay.as_ref().map(|it| it.character));
        Ok(Self {
            session,
            view,
            tab: Tab::Pose,
            steps: Steps::default(),
            comparison: Comparison::default(),
            map: MapPanel::default(),
            surveys: Surveys::default(),
            beside: None,
            is_picture: false,
            shows_original: true,
            is_split: false,
            character,
            summary: Summaries::default(),
            timing: Timing::default(),
            tree: Tree::default(),
            polled: 0.0,
            lettered: None,
            focus: None,
        })
    }

    /// The tabs that explain need a scene that is all in the document.
    fn shown_tab(&self) -> Tab {
        if self.tab.suits(&self.session) && self.session.driving.is_none() {
            self.tab
        } else {
            Tab::Pose
        }
    }

    /// Whether nothing on show is still being worked out.
    pub fn is_settled(&self) -> bool {
        let frame = self.session.frame();
        let tab = match self.shown_tab() {
            Tab::Compare => self.comparison.is_settled(frame),
            Tab::ReachMap => !self.map.is_working(),
            Tab::Pose | Tab::Steps => true,
        };
        tab && self.session.stage.is_at(frame)
            && self.surveys.is_settled(frame)
            && !self.summary.is_running()
            && self.timing.is_complete()
    }

    pub fn ui(&mut self, ui: &mut Ui, now: f64, dt: f64) {
        self.update(now, dt);
        let (document, info) = (&self.session.document, &self.session.stage.info);
        if self.lettered.replace(document.revision()) != self.lettered {
            let joints = info.skeleton.joints().iter().map(|it| it.name());
            let names =
                joints.chain(info.clip_names.iter().chain(info.morphs.keys()).map(String::as_str));
            let letters = names.chain([document.title()]).flat_map(str::chars);
            crate::fonts::cover(ui.ctx(), &letters.filter(|it| !it.is_ascii()).collect::<String>());
        }
        if self.is_picture {
            CentralPanel::no_frame().show(ui, |ui| self.show_view(ui, now, dt));
            return;
        }
        let (session, surveys) = (&mut self.session, &self.surveys);
        let is_replay = session.stage.info.replay.is_some();
        let (summary, width) = (self.summary.latest(), ui.available_width());
        theme::dock("status")
            .show(ui, |ui| panels::status::show(ui, session, &self.view.rig_mesh.warnings));
        if session.stage.info.frames > 1 || !session.stage.info.clip_names.is_empty() {
            theme::dock("timeline")
                .show(ui, |ui| panels::timeline::show(ui, session, surveys.own()));
        }
        if width >= WIDTH_FOR_JOINTS {
            let left = Panel::left("joints").frame(theme::panel()).default_size(264.0);
            left.size_range(200.0..=width * 0.24).show(ui, |ui| {
                if let Some(joint) = session.joint {
                    panels::foot(ui, "joint", |ui| panels::joint::show(ui, session, joint));
                }
                self.tree.show(ui, session);
            });
        }
        if width >= WIDTH_FOR_GOALS {
            let right = Panel::right("goals").frame(theme::panel()).default_size(316.0);
            right.size_range(290.0..=(width * 0.3).max(290.0)).show(ui, |ui| {
                if session.picked_goal().is_some() {
                    panels::foot(ui, "settings", |ui| {
                        panels::settings::show(ui, session, &mut self.view.controls.tool)
                    });
                }
                egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                    // A recording is opened for its suspect moments, so there they come first.
                    if is_replay {
                        panels::recording::show(ui, session, surveys, &mut self.shows_original);
                        panels::suspects::show(ui, session, surveys.own());
                        ui.add_space(8.0);
                    }
                    panels::layers::show(ui, session);
                    panels::feet::controls(ui, session, &mut self.view);
                    panels::climb::show(ui, session);
                    panels::goals::show(ui, session, &self.timing);
                    panels::suspects::show(ui, session, surveys.own().filter(|_| !is_replay));
                    panels::feet::figures(ui, session, summary);
                    panels::layers::morphs(ui, session);
                    panels::goals::advice(ui, session);
                });
            });
        }
        Panel::top("tabs")
            .frame(theme::panel())
            .show(ui, |ui| panels::toolbar::show(ui, &mut self.tab, &mut self.view, session));
        match self.shown_tab() {
            Tab::Steps => {
                self.steps.update(&self.session);
                let height = (ui.available_height() * 0.33).clamp(130.0, 240.0);
                let dock = theme::dock("steps").exact_size(height);
                dock.show(ui, |ui| panels::steps::show(ui, &mut self.steps, &self.session));
            }
            Tab::ReachMap => {
                theme::dock("map").show(ui, |ui| self.map.show(ui, &self.session));
            }
            Tab::Pose
                if (is_replay || self.session.stage.info.walk.is_some())
                    && ui.available_height() >= HEIGHT_FOR_PLOTS =>
            {
                let height = (ui.available_height() * 0.24).clamp(120.0, 200.0);
                theme::dock("plots").exact_size(height).show(ui, |ui| match is_replay {
                    true => panels::plots::recording(ui, &mut self.session, &self.surveys),
                    false => panels::plots::feet(ui, &mut self.session, self.summary.latest()),
                });
            }
            Tab::Pose | Tab::Compare => {}
        }
        CentralPanel::no_frame().show(ui, |ui| self.show_view(ui, now, dt));
        // A drag is one undo, and so is what is typed into one field.
        let focus = ui.memory(|memory| memory.focused());
        let is_typing = std::mem::replace(&mut self.focus, focus) == focus && focus.is_some();
        if !is_typing && !ui.input(|input| input.pointer.any_down()) {
            self.session.document.end_gesture();
        }
    }

    fn update(&mut self, now: f64, dt: f64) {
        if now - self.polled >= POLL && self.view.controls.is_idle() {
            self.polled = now;
            self.session.reload_if_changed();
            self.session.advise();
        }
        if let Session { driving: Some(driving), stage, .. } = &mut self.session {
            let up = stage.info.walk.as_ref().map(|walk| *walk.terrain.up());
            driving.stick = self.view.steering.stick(&self.view.controls.camera, up);
        }
        self.session.advance(dt);
        let (document, stage) = (&self.session.document, &self.session.stage);
        self.timing.update(stage, document.revision(), now);
        match self.session.driving {
            Some(_) => self.surveys = Surveys::default(),
            None => self.surveys.update(&self.session),
        }
        self.summary.update(&self.session);
        let character = stage.info.replay.as_ref().map(|it| it.character);
        if std::mem::replace(&mut self.character, character) != character {
            self.session.advise();
            self.view = view_for(&self.session);
            (self.surveys, self.summary) = Default::default();
            self.update(now, 0.0);
        }
    }

    fn show_view(&mut self, ui: &mut Ui, now: f64, dt: f64) {
        let (tab, rect) = (self.shown_tab(), ui.max_rect());
        let (session, view, summary) = (&mut self.session, &mut self.view, self.summary.latest());
        // The view is not split under a drag.
        if view.controls.is_idle() {
            self.is_split = self.shows_original && self.surveys.original.is_some();
        }
        let original = self.surveys.original.as_ref().filter(|_| self.is_split && tab == Tab::Pose);
        let panes: Vec<Rect> = if tab == Tab::Compare {
            panels::compare::panes(rect, compare::rivals(session).len())
        } else if original.is_some() {
            panels::original::panes(rect)
        } else {
            vec![rect]
        };
        view.pane = panes[0];
        view.rig_mesh.load(&session.document, &session.stage.info);
        let slice = (tab == Tab::ReachMap).then(|| self.map.slice(session)).flatten();
        view.framing.fit(
            &mut view.controls,
            session,
            &view.rig_mesh,
            view.pane,
            slice,
            self.beside.as_ref(),
        );
        view.framing.follow(&mut view.controls, &session.stage, dt);
        let hovered = view.interact(ui, session, &panes);
        if tab == Tab::Compare {
            view.backdrop = None;
            self.comparison.update(session, now);
            return panels::compare::show(ui, &self.comparison, view, session);
        }
        if let Some(original) = original {
            view.backdrop = None;
            return panels::original::show(ui, &original.stage, view, session, summary);
        }
        let lens = view.controls.camera.lens(rect);
        let is_backdrop = tab == Tab::Steps && !self.steps.trace.is_empty();
        view.set_backdrop(session, summary, lens, tab != Tab::ReachMap && !is_backdrop);
        let mut canvas = Canvas::new(ui.painter(), lens);
        let mut layers = view.layers;
        layers.mesh =
            view.backdrop.as_ref().is_some_and(|it| it.shows_mesh) && view.rig_mesh.covers_rig; // The candidates take the place of the probes.
        layers.probes &= tab != Tab::Steps;
        if let Some((cells, texture)) = self.map.latest().filter(|_| tab == Tab::ReachMap) {
            map::paint_cells(&ui.painter_at(rect), &lens, cells, texture);
            map::paint_flips(&mut canvas, cells);
            layers.reach = false;
        }
        let reaches = session.stage.reaches(session.limb);
        let (stage, goal) = (&session.stage, session.picked_goal());
        crowd::paint(&mut canvas, stage);
        self.beside
            .iter()
            .for_each(|it| it.paint(&mut canvas, session, view.controls.camera.right()));
        feet::paint(&mut canvas, stage, summary, layers);
        crate::view::parts::paint(&mut canvas, stage);
        let joints = [session.joint, hovered];
        SkeletonDrawing { stage, layers, goal, joints, is_backdrop }.paint(&mut canvas);
        holds::paint(
            &mut canvas,
            stage,
            Some((&*session, &*reaches)).filter(|_| tab != Tab::Steps && layers.reach),
            layers.labels,
        );
        if tab == Tab::Steps {
            self.steps.update(session);
            trace::paint(&mut canvas, &self.steps, &stage.info);
        }
        canvas.finish();
        if self.is_picture {
            return;
        }
        view.paint_gizmo(ui, session, &lens);
        let has_grid = session.stage.info.walk.is_none()
            && view.backdrop.as_ref().is_some_and(|it| !it.grid.is_empty());
        grid::paint_corner(&ui.painter_at(rect), &lens, has_grid);
        panels::status::banner(ui, session);
    }

    pub fn take_keys(&mut self, ui: &Ui) {
        let is_driving = self.session.driving.is_some();
        let pressed = |key| match is_driving && steering::KEYS.as_flattened().contains(&key) {
            true => 0,
            false => {
                ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) as isize
            }
        };
        if is_driving && pressed(Key::Escape) > 0 {
            self.session.stop_driving();
        }
        let (across, down) = (
            pressed(Key::ArrowRight) - pressed(Key::ArrowLeft),
            pressed(Key::ArrowDown) - pressed(Key::ArrowUp),
        );
        if self.shown_tab() == Tab::Steps {
            self.steps.go_to(self.steps.index.saturating_add_signed(across));
            (0..down).for_each(|_| self.steps.next_iteration());
            (down..0).for_each(|_| self.steps.previous_iteration());
        } else if across != 0 {
            self.session.go_to(self.session.frame().saturating_add_signed(across));
        }
        for (_, side) in Side::KEYS.into_iter().filter(|(key, _)| pressed(*key) > 0) {
            self.view.framing.look_from(side, &mut self.view.controls, &self.session);
        }
        let keys: [(Key, KeyAction); 11] = [
            (Key::B, |_, view| view.layers.bones ^= true),
            (Key::Space, |it, _| it.playing ^= true),
            (Key::F, |it, view| view.framing.fit_selection(&mut view.controls, it, view.pane)),
            (Key::A, |_, view| view.framing.reset(&mut view.controls)),
            (Key::I, |it, _| it.stage.set_ik(!it.stage.has_ik())),
            (Key::M, |_, view| view.layers.mesh ^= true),
            (Key::N, |it, _| it.making = Some(Making::Root)),
            (Key::W, |_, view| view.controls.tool = Tool::Move),
            (Key::E, |_, view| view.controls.tool = Tool::Rotate),
            (Key::Delete, |it, _| it.remove_picked()),
            (Key::Escape, |it, _| (it.making, it.joint, it.grip, it.hold) = Default::default()),
        ];
        for (_, action) in keys.into_iter().filter(|(key, _)| pressed(*key) > 0) {
            action(&mut self.session, &mut self.view);
        }
    }
}
