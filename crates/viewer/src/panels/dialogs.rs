//! Questions that stop everything else.

use std::path::{Path, PathBuf};

use egui::{Context, Grid, Key, Modal, TextEdit, Ui};
use ik::debug::Kind;

use crate::theme;

const CONTROLS: [(&str, &str); 17] = [
    ("Drag", "Move a goal or a pole, or else orbit"),
    ("Right, middle or Shift drag", "Pan"),
    ("Scroll", "Zoom toward the pointer"),
    ("Click", "Pick a joint"),
    ("F, A", "Frame the selection, or everything"),
    ("1, 2, 3", "Look from the front, the side or the top"),
    ("N", "Make a chain"),
    ("W, E", "Move or turn with the gizmo"),
    ("M", "Show or hide the mesh"),
    ("I", "Switch a walk's IK off or on"),
    ("WASD, arrows, Shift", "Steer and hurry, while Drive is on"),
    ("Ctrl+click", "Add a hold to a climb's wall"),
    ("Space", "Play or pause"),
    ("Left, Right", "One frame, or one step of a solve"),
    ("Up, Down", "One iteration of a solve"),
    ("Delete", "Remove the picked goal or pole"),
    ("Escape", "Pick nothing, or end a drive"),
];

const MARKS: [(Kind, &str, &str); 14] = [
    (Kind::Goal, "Diamond", "A goal that is reached"),
    (Kind::Miss, "Crossed diamond", "A goal that is missed, with a line from its tip"),
    (Kind::Pole, "Small diamond", "A pole, with the triangle that the chain bends in"),
    (Kind::Stop, "Box", "A joint on its stop"),
    (Kind::Outside, "Crossed box", "A joint outside its limit"),
    (Kind::Limit, "Arc or cone", "A limit. A small arc on a bone is its twist"),
    (Kind::Roll, "Keel", "The side of a bone that shows its roll"),
    (Kind::Ghost, "Dashed figure", "The pose before IK"),
    (Kind::Miss, "Bar", "On the timeline, a miss or a slide. Orange is a stop, and purple jitter"),
    (Kind::Pole, "Wedge", "On the timeline, a flip or a pop. Red is an input that is not finite"),
    (Kind::Reach, "Circles", "The reach, and dashed, the blind zone"),
    (Kind::Roll, "Disc", "In a foot's colour, where it is locked to the ground"),
    (Kind::Roll, "Dashed ring", "In a foot's colour, where it is going to land"),
    (Kind::Limit, "Dots", "Probes of the ground. A red ring is one that found none"),
];

/// What the user was doing when unsaved edits got in the way.
#[derive(Clone, Debug)]
pub enum Leaving {
    Quit,
    Open(PathBuf),
}

pub enum Dialog {
    Open(PathPrompt),
    SaveAs(PathPrompt, Option<Leaving>),
    Export(PathPrompt),
    Unsaved(Leaving),
    Displaced(Leaving),
    Help,
}

pub enum Answer {
    Cancel,
    Open(PathBuf),
    SaveAs(PathBuf, Option<Leaving>),
    Export(PathBuf),
    SaveThen(Leaving),
    Discard(Leaving),
}

#[derive(Default)]
pub struct PathPrompt {
    path: String,
    refusal: Option<String>,
    has_focus: bool,
}

impl PathPrompt {
    pub fn at(path: &Path) -> Self {
        Self { path: path.to_string_lossy().into(), ..Self::default() }
    }

    pub fn refused(self, why: String) -> Self {
        Self { refusal: Some(why), ..self }
    }

    /// Without the spaces and quotes that copying a path tends to add, and with `~` as home.
    fn typed(&self) -> PathBuf {
        let path = Path::new(self.path.trim().trim_matches('"'));
        path.strip_prefix("~")
            .ok()
            .zip(std::env::home_dir())
            .map_or(path.into(), |(below, home)| home.join(below))
    }

    /// Asks where to write a scene.
    fn save(&mut self, ui: &mut Ui, answer: impl FnOnce(PathBuf) -> Answer) -> Option<Answer> {
        let entered = self.show(ui, "The scene file", rfd::FileDialog::save_file);
        let mut path = self.typed();
        if path.extension().is_none() {
            path.set_extension("toml");
        }
        // Enter alone never replaces a file.
        let exists = path.is_file();
        if exists {
            ui.colored_label(
                theme::color(Kind::Stop),
                "⚠ There is a file of that name, and saving will replace it.",
            );
        }
        match buttons(ui, &[if exists { "Replace" } else { "Save" }, "Cancel"])
            .or((entered && !exists).then_some(0))?
        {
            0 => Some(answer(path)),
            _ => Some(Answer::Cancel),
        }
    }

    /// Says whether Enter was pressed.
    fn show(
        &mut self,
        ui: &mut Ui,
        label: &str,
        browse: fn(rfd::FileDialog) -> Option<PathBuf>,
    ) -> bool {
        let label = ui.weak(label);
        let row = ui.horizontal(|ui| {
            let field = ui
                .add(TextEdit::singleline(&mut self.path).desired_width(420.0))
                .labelled_by(label.id);
            if !std::mem::replace(&mut self.has_focus, true) {
                field.request_focus();
            }
            if field.changed() {
                self.refusal = None;
            }
            if ui.button("Browse…").clicked()
                && let Some(path) = browse(rfd::FileDialog::new())
            {
                *self = Self::at(&path);
            }
            field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
        });
        self.refusal
            .iter()
            .for_each(|why| _ = ui.colored_label(theme::color(Kind::Miss), format!("✖ {why}")));
        row.inner
    }
}

/// The index of the button that was clicked.
fn buttons(ui: &mut Ui, names: &[&str]) -> Option<usize> {
    ui.add_space(6.0);
    let clicks =
        ui.horizontal(|ui| names.iter().map(|&name| ui.button(name).clicked()).collect::<Vec<_>>());
    clicks.inner.into_iter().position(|clicked| clicked)
}

impl Dialog {
    pub fn show(&mut self, context: &Context) -> Option<Answer> {
        let modal = Modal::new("dialog".into()).show(context, |ui| {
            ui.set_max_width(510.0);
            let most = context.viewport_rect().height() - 40.0;
            egui::ScrollArea::vertical()
                .max_height(most)
                .min_scrolled_height(most)
                .show(ui, |ui| self.contents(ui))
                .inner
        });
        let is_dismissed = modal.should_close();
        modal.inner.or(is_dismissed.then_some(Answer::Cancel))
    }

    fn contents(&mut self, ui: &mut Ui) -> Option<Answer> {
        match self {
            Self::Open(prompt) => {
                ui.heading("Open a file");
                let entered = prompt.show(
                    ui,
                    "A scene, a rig, a recording, or the name of a built-in",
                    rfd::FileDialog::pick_file,
                );
                match buttons(ui, &["Open", "Cancel"]).or(entered.then_some(0))? {
                    0 if prompt.path.trim().is_empty() => None,
                    0 => Some(Answer::Open(prompt.typed())),
                    _ => Some(Answer::Cancel),
                }
            }
            Self::SaveAs(prompt, then) => {
                ui.heading("Save the scene");
                prompt.save(ui, |path| Answer::SaveAs(path, then.clone()))
            }
            Self::Export(prompt) => {
                ui.heading("Export this frame as a scene");
                prompt.save(ui, Answer::Export)
            }
            Self::Unsaved(leaving) => {
                ui.heading("Save your edits first?");
                match buttons(ui, &["Save", "Discard", "Cancel"])? {
                    0 => Some(Answer::SaveThen(leaving.clone())),
                    1 => Some(Answer::Discard(leaving.clone())),
                    _ => Some(Answer::Cancel),
                }
            }
            Self::Displaced(leaving) => {
                ui.heading("Leave your earlier edits?");
                ui.label("A reload replaced edits that were never saved. Undo can still bring them back.");
                match buttons(ui, &["Discard", "Cancel"])? {
                    0 => Some(Answer::Discard(leaving.clone())),
                    _ => Some(Answer::Cancel),
                }
            }
            Self::Help => {
                Grid::new("help").spacing([18.0, 2.0]).show(ui, |ui| {
                    let controls = CONTROLS.map(|(name, words)| (theme::TEXT, name, words));
                    let marks = MARKS.map(|(kind, name, words)| (theme::color(kind), name, words));
                    for (title, rows) in [("Controls", &controls[..]), ("Marks", &marks[..])] {
                        ui.heading(title);
                        ui.end_row();
                        for &(ink, name, words) in rows {
                            ui.colored_label(ink, name);
                            ui.weak(words);
                            ui.end_row();
                        }
                    }
                });
                buttons(ui, &["Close"]).map(|_| Answer::Cancel)
            }
        }
    }
}
