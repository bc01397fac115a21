//! The whole program but for its window: which screen is up, the menus, and files.

use std::path::{Path, PathBuf};

use egui::{Align, Button, Key, KeyboardShortcut, Layout, MenuBar, Modifiers, Panel, Ui};

use crate::{
    document::{Document, check_scene_name, limits::Fit},
    panels::{
        dialogs::{Answer, Dialog, Leaving, PathPrompt},
        smoothing::SmoothingScreen,
    },
    theme,
    view::{View, beside::Beside},
    workbench::{Tab, Workbench},
};

const SMOOTHING: &str = "smoothing";
/// A longer gap between frames, as after a dialog or a sleep, counts as this many seconds.
const LONGEST_FRAME: f64 = 0.5;

const fn control(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

const fn shifted(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), key)
}

/// Those with Shift come first, since a shortcut without it matches either way.
const SHORTCUTS: [(Command, KeyboardShortcut); 7] = [
    (Command::SaveAs, shifted(Key::S)),
    (Command::Redo, shifted(Key::Z)),
    (Command::Redo, control(Key::Y)),
    (Command::Undo, control(Key::Z)),
    (Command::Save, control(Key::S)),
    (Command::Open, control(Key::O)),
    (Command::Quit, control(Key::Q)),
];

#[derive(Clone, Copy, PartialEq)]
enum Command {
    Open,
    Save,
    SaveAs,
    Export,
    Quit,
    Undo,
    Redo,
    Fit(Fit),
}

/// The viewer's state. It draws with egui, and leaves the meshes to a renderer.
pub struct App {
    pub(crate) screen: Screen,
    dialog: Option<Dialog>,
    has_quit: bool,
    /// egui's clock at the last frame.
    last_time: Option<f64>,
}

pub(crate) enum Screen {
    Scene(Box<Workbench>),
    Smoothing(Box<SmoothingScreen>),
}

pub(crate) fn builtins() -> impl Iterator<Item = &'static str> {
    ik_scene::builtin_scenes().chain([SMOOTHING])
}

impl Screen {
    fn open(source: &Path) -> Result<Self, String> {
        let name = source.to_string_lossy();
        if !source.is_file() && name.trim().eq_ignore_ascii_case(SMOOTHING) {
            return Ok(Self::Smoothing(Box::default()));
        }
        Workbench::open(source).map(|bench| Self::Scene(Box::new(bench))).map_err(|error| {
            match source.exists() || source.extension().is_some() {
                true => error,
                false => format!(
                    "{name}: there is no such file, and the built-ins are {}",
                    builtins().collect::<Vec<_>>().join(", ")
                ),
            }
        })
    }
}

impl App {
    /// Opens a scene file, a rig file, a recording or a built-in.
    ///
    /// # Errors
    /// In words that name the file, the place and the cause.
    pub fn open(source: &Path) -> Result<Self, String> {
        Ok(Self { screen: Screen::open(source)?, dialog: None, has_quit: false, last_time: None })
    }

    /// Plays a clip of the rig in place of the scene's own.
    ///
    /// # Errors
    /// If the rig has no such clip.
    pub fn set_clip(&mut self, name: &str) -> Result<(), String> {
        let Screen::Scene(bench) = &mut self.screen else {
            return Err(format!("{SMOOTHING} has no clips"));
        };
        bench.session.set_clip(Some(name));
        bench.session.document.end_gesture();
        bench.session.take_refusal()
    }

    /// Shows the rig file that a clip was retargeted from. A bare rig takes its last clip for that, which is the newest.
    pub(crate) fn show_beside(&mut self, source: &Path) -> Result<(), String> {
        let Screen::Scene(bench) = &mut self.screen else {
            return Err(format!("{SMOOTHING} has no rig to show another beside"));
        };
        bench.beside = Some(Beside::open(source, bench.session.document.scene())?);
        let info = bench.session.stage.info.clone();
        match info.clip_names.last().filter(|_| bench.session.is_untouched_rig()) {
            Some(last) => self.set_clip(last),
            None => Ok(()),
        }
    }

    /// Pauses at so many seconds. A bare rig takes its first clip for that.
    pub(crate) fn go_to(&mut self, seconds: f64) -> Result<(), String> {
        if let Screen::Scene(bench) = &self.screen
            && bench.session.is_untouched_rig()
        {
            let info = bench.session.stage.info.clone();
            if let (None, Some(first)) = (info.clip, info.clip_names.first()) {
                self.set_clip(first)?;
            }
        }
        match &mut self.screen {
            Screen::Scene(bench) => {
                let info = &bench.session.stage.info;
                let frame = info.nearest_frame(seconds, 0..=info.frames - 1);
                self.go_to_frame(frame)?;
            }
            Screen::Smoothing(screen) => {
                screen.demo.advance(seconds.min(1e4));
                screen.playing = false;
            }
        }
        Ok(())
    }

    pub(crate) fn go_to_frame(&mut self, frame: usize) -> Result<(), String> {
        let Screen::Scene(bench) = &mut self.screen else {
            return Err(format!("{SMOOTHING} has no frames"));
        };
        let last = bench.session.stage.info.frames - 1;
        if frame > last {
            return Err(format!("{}: there is no frame {frame}: the last is {last}", self.title()));
        }
        bench.session.go_to(frame);
        bench.session.stage.wait_for(frame);
        bench.session.pick_worst_goal();
        Ok(())
    }

    /// Plays on to a frame, with the camera following, however long that takes.
    pub(crate) fn play_to(&mut self, frame: usize) {
        let Screen::Scene(bench) = &mut self.screen else { return };
        let Workbench { session, view, .. } = &mut **bench;
        for frame in session.frame() + 1..=frame {
            session.go_to(frame);
            session.stage.wait_for(frame);
            view.framing.follow(&mut view.controls, &session.stage, 1.0 / session.stage.info.fps);
        }
    }

    /// For an option that needs a scene.
    pub(crate) fn workbench(&mut self, option: &str) -> Result<&mut Workbench, String> {
        match &mut self.screen {
            Screen::Scene(bench) => Ok(bench),
            Screen::Smoothing(_) => Err(format!("{SMOOTHING}: {option} needs a scene")),
        }
    }

    pub(crate) fn set_character(&mut self, name: &str) -> Result<(), String> {
        let title = self.title();
        match &mut self.screen {
            Screen::Scene(bench) if bench.session.stage.info.replay.is_some() => {
                bench.session.set_character(name);
                bench.session.take_refusal()
            }
            _ => Err(format!("{title}: --character needs a recording")),
        }
    }

    /// Starts playback.
    pub fn play(&mut self) {
        match &mut self.screen {
            Screen::Scene(bench) => bench.session.playing = true,
            Screen::Smoothing(screen) => screen.playing = true,
        }
    }

    pub(crate) fn show_tab(&mut self, tab: Tab) -> Result<(), String> {
        match &mut self.screen {
            Screen::Scene(bench) if tab.suits(&bench.session) => bench.tab = tab,
            _ if tab == Tab::Pose => {}
            _ => {
                return Err(format!(
                    "{}: --show needs a scene with a goal, or for steps one that walks or climbs",
                    self.title()
                ));
            }
        }
        Ok(())
    }

    pub(crate) fn view(&self) -> Option<&View> {
        if let Screen::Scene(bench) = &self.screen { Some(&bench.view) } else { None }
    }

    fn document(&self) -> Option<&Document> {
        if let Screen::Scene(bench) = &self.screen { Some(&bench.session.document) } else { None }
    }

    pub(crate) fn title(&self) -> String {
        match self.document() {
            Some(document) if self.has_edits() => format!("{} (edited)", document.title()),
            Some(document) => document.title().into(),
            None => SMOOTHING.into(),
        }
    }

    fn has_edits(&self) -> bool {
        self.document().is_some_and(Document::is_edited)
    }

    pub(crate) fn is_settled(&self) -> bool {
        if let Screen::Scene(bench) = &self.screen { bench.is_settled() } else { true }
    }

    /// Whether the picture would change with no input.
    pub(crate) fn is_moving(&self) -> bool {
        match &self.screen {
            Screen::Scene(bench) => bench.session.is_moving() || !bench.is_settled(),
            Screen::Smoothing(screen) => screen.playing,
        }
    }

    pub(crate) fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// Asks first, if that would lose edits.
    pub(crate) fn leave(&mut self, leaving: Leaving) {
        self.stop_driving();
        match self.has_edits() {
            true => self.dialog = Some(Dialog::Unsaved(leaving)),
            false if self.document().is_some_and(Document::has_displaced_edits) => {
                self.dialog = Some(Dialog::Displaced(leaving))
            }
            false => self.leave_now(leaving),
        }
    }

    fn stop_driving(&mut self) {
        if let Screen::Scene(bench) = &mut self.screen {
            bench.session.stop_driving();
        }
    }

    fn leave_now(&mut self, leaving: Leaving) {
        self.dialog = None;
        match leaving {
            Leaving::Quit => self.has_quit = true,
            Leaving::Open(path) => match Screen::open(&path) {
                Ok(screen) => self.screen = screen,
                Err(why) => self.dialog = Some(Dialog::Open(PathPrompt::at(&path).refused(why))),
            },
        }
    }

    /// With no `path`, to the scene's own file if that is safe, and otherwise it asks.
    fn save(&mut self, path: Option<PathBuf>, then: Option<Leaving>) {
        let Screen::Scene(bench) = &mut self.screen else { return };
        let (own, session) = (bench.session.document.path().to_owned(), &mut bench.session);
        self.dialog = match path.or(session.document.owns_its_file().then(|| own.clone())) {
            None => Some(Dialog::SaveAs(PathPrompt::at(&own), then)),
            Some(path) => match session.save(&path) {
                Ok(()) => return then.into_iter().for_each(|leaving| self.leave_now(leaving)),
                Err(why) => Some(Dialog::SaveAs(PathPrompt::at(&path).refused(why), then)),
            },
        };
    }

    fn export(&mut self, path: &Path) {
        let Screen::Scene(bench) = &mut self.screen else { return };
        let text = bench.session.stage.export();
        let write = |()| {
            ik_scene_file::write_whole(path, |out| out.write_all(text.as_bytes()))
                .map_err(|it| it.to_string())
        };
        let is_free = bench.session.document.scene().check_output(path);
        match check_scene_name(path).and(is_free).and_then(write) {
            Ok(()) => bench.session.notice = Some(Ok(format!("Exported {}", path.display()))),
            Err(why) => self.dialog = Some(Dialog::Export(PathPrompt::at(path).refused(why))),
        }
    }

    fn run(&mut self, command: Command) {
        self.stop_driving();
        match (command, &mut self.screen) {
            (Command::Open, _) => self.dialog = Some(Dialog::Open(PathPrompt::default())),
            (Command::Quit, _) => self.leave(Leaving::Quit),
            (_, Screen::Smoothing(_)) => {}
            (Command::Save, _) => self.save(None, None),
            (Command::SaveAs, Screen::Scene(bench)) => {
                self.dialog =
                    Some(Dialog::SaveAs(PathPrompt::at(bench.session.document.path()), None))
            }
            (Command::Export, Screen::Scene(bench)) => {
                let frame = bench.session.stage.moment.index;
                bench.session.go_to(frame);
                let path = bench.session.document.path();
                let stem = path.file_stem().unwrap_or_default().display();
                let path = path.with_file_name(format!("{stem}-frame-{frame}.toml"));
                self.dialog = Some(Dialog::Export(PathPrompt::at(&path)));
            }
            (Command::Undo, Screen::Scene(bench)) => _ = bench.session.change(Document::undo),
            (Command::Redo, Screen::Scene(bench)) => _ = bench.session.change(Document::redo),
            (Command::Fit(fit), Screen::Scene(bench)) => bench.session.fit_limits(fit),
        }
    }

    /// Runs and draws one frame, over the whole of `ui`.
    pub fn ui(&mut self, ui: &mut Ui) {
        let now = ui.input(|input| input.time);
        let dt = self.last_time.replace(now).map(|last| (now - last).clamp(0.0, LONGEST_FRAME));
        if dt.is_none() {
            theme::install(ui.ctx());
            ui.set_style(ui.ctx().global_style());
        }
        if let Screen::Scene(bench) = &mut self.screen
            && bench.is_picture
        {
            return bench.ui(ui, now, 0.0);
        }
        let (has_keys, dt) = (self.dialog.is_none(), dt.unwrap_or(0.0));
        let is_typing = ui.egui_wants_keyboard_input() || ui.ctx().any_popup_open();
        Panel::top("menu")
            .frame(theme::panel().inner_margin(egui::vec2(10.0, 4.0)))
            .show(ui, |ui| MenuBar::new().ui(ui, |ui| self.menus(ui)));
        match &mut self.screen {
            Screen::Scene(bench) => {
                ui.input(|input| bench.view.steering.listen(input, has_keys && !is_typing));
                bench.ui(ui, now, dt)
            }
            Screen::Smoothing(screen) => screen.ui(ui, dt),
        }
        // After the pointer, so that a key that follows a drag in one frame acts on its result.
        if has_keys && self.view().is_none_or(|view| !view.controls.is_dragging_handle()) {
            self.take_keys(ui, is_typing);
        }
        let Some(answer) = self.dialog.as_mut().and_then(|it| it.show(ui.ctx())) else { return };
        self.dialog = None;
        match answer {
            Answer::Cancel => {}
            Answer::Open(path) => self.leave(Leaving::Open(path)),
            Answer::SaveAs(path, then) => self.save(Some(path), then),
            Answer::Export(path) => self.export(&path),
            Answer::SaveThen(leaving) => self.save(None, Some(leaving)),
            Answer::Discard(leaving) => self.leave_now(leaving),
        }
    }

    fn take_keys(&mut self, ui: &Ui, is_typing: bool) {
        for (command, KeyboardShortcut { modifiers, logical_key }) in SHORTCUTS {
            if !(is_typing && matches!(command, Command::Undo | Command::Redo)) {
                (0..ui.input_mut(|input| input.count_and_consume_key(modifiers, logical_key)))
                    .for_each(|_| self.run(command));
            }
        }
        match &mut self.screen {
            _ if is_typing => {}
            Screen::Scene(bench) => bench.take_keys(ui),
            Screen::Smoothing(screen) => {
                screen.playing ^= ui.input(|input| input.key_pressed(Key::Space))
            }
        }
    }

    fn item(&mut self, ui: &mut Ui, name: &str, command: Command, enabled: fn(&Document) -> bool) {
        let keys = SHORTCUTS
            .iter()
            .find(|(it, _)| *it == command)
            .map(|(_, keys)| ui.ctx().format_shortcut(keys));
        let enabled = matches!(command, Command::Open | Command::Quit)
            || self.document().is_some_and(enabled);
        if ui
            .add_enabled(enabled, Button::new(name).shortcut_text(keys.unwrap_or_default()))
            .clicked()
        {
            self.run(command);
        }
    }

    fn menus(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.x = 12.0;
        ui.menu_button("File", |ui| {
            for (name, command) in [
                ("Open…", Command::Open),
                ("Save", Command::Save),
                ("Save as…", Command::SaveAs),
                ("Export this frame…", Command::Export),
                ("Quit", Command::Quit),
            ] {
                self.item(ui, name, command, |_| true);
            }
        });
        ui.menu_button("Edit", |ui| {
            self.item(ui, "Undo", Command::Undo, Document::can_undo);
            self.item(ui, "Redo", Command::Redo, Document::can_redo);
            ui.separator();
            self.item(ui, "Fit a person's limits", Command::Fit(Fit::Anatomical), |_| true);
            self.item(ui, "Learn limits from the clips", Command::Fit(Fit::FromClips), |_| true);
        });
        ui.menu_button("Built-ins", |ui| {
            builtins()
                .filter(|&name| ui.button(name).clicked())
                .for_each(|name| self.leave(Leaving::Open(name.into())));
        });
        if ui.button("Help").clicked() {
            self.dialog = Some(Dialog::Help);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add(egui::Label::new(self.title()).truncate())
        });
    }
}
