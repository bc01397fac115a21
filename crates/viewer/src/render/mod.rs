//! The window, or the picture that stands in for it. Only this module knows kiss3d.

mod input;
mod lens;
pub mod pictures;
mod scenery;

use std::{
    panic::{self, AssertUnwindSafe},
    thread,
    time::{Duration, Instant},
};

use egui::{LayerId, Ui, UiBuilder};
use ik_scene_file::Failure;
use kiss3d::{
    event::WindowEvent,
    pollster::block_on,
    post_processing::Tonemap,
    window::{CanvasSetup, Window},
};

use crate::{App, panels::dialogs::Leaving, theme};
use input::Input;
use lens::Projection;
use scenery::Scenery;

const NO_ADAPTER: &str = "no graphics adapter was found. Install a Vulkan driver: on Debian or Ubuntu, \
    `apt install mesa-vulkan-drivers` gives one that needs no GPU. Or use `ik solve`, which draws nothing";
const NO_DISPLAY: &str = "no window could be opened. Use `--snapshot out.png`, which needs no display, or run \
    under `xvfb-run`. On Debian or Ubuntu, a window needs libxkbcommon-x11-0, libxcursor1, libxi6 and libx11-xcb1";

/// After so long with nothing happening, frames are drawn only often enough to notice a changed file.
const LINGER: Duration = Duration::from_secs(1);
const IDLE_FRAME: Duration = Duration::from_millis(400);

struct Renderer {
    window: Window,
    scenery: Scenery,
}

impl Renderer {
    /// kiss3d panics where there is no display or no adapter, and has no other way to ask.
    fn start(open: impl Future<Output = Window>, otherwise: &str) -> Result<Self, Failure> {
        let hook = panic::take_hook();
        panic::set_hook(Box::new(|_| {}));
        let opened = panic::catch_unwind(AssertUnwindSafe(|| block_on(open)));
        panic::set_hook(hook);
        let mut window = opened.map_err(|payload| {
            let said = payload
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(payload.downcast_ref::<&str>().copied());
            let is_adapter = said.is_some_and(|words| {
                ["adapter", "surface"].iter().any(|word| words.to_lowercase().contains(word))
            });
            Failure::Input(if is_adapter { NO_ADAPTER } else { otherwise }.into())
        })?;
        // Shadow maps take 500 MB even when they are off.
        window.set_shadows_enabled(false);
        window.set_shadow_resolution(1);
        window.set_shadow_atlas_layers(1);
        window.set_tonemap(Tonemap::None);
        window.set_ambient(0.35);
        window.set_background_color(scenery::linear(theme::BACKDROP));
        window.rebind_close_key(None);
        Ok(Self { window, scenery: Scenery::new() })
    }

    /// Says whether the window is still open.
    fn frame(&mut self, app: &mut App) -> bool {
        self.window.draw_ui(|context| {
            let whole =
                UiBuilder::new().layer_id(LayerId::background()).max_rect(context.viewport_rect());
            app.ui(&mut Ui::new(context.clone(), "root".into(), whole));
        });
        let shown = app.view().and_then(|view| Some((view.backdrop.as_ref()?, view)));
        self.scenery.update(&mut self.window, shown);
        let screen = self.window.egui_context().viewport_rect().size();
        let mut projection = shown
            .map_or(Projection::unused(), |(backdrop, _)| Projection::new(&backdrop.lens, screen));
        block_on(self.window.render_3d(&mut self.scenery.root, &mut projection))
    }
}

pub fn run_window(app: &mut App, [width, height]: [u32; 2]) -> Result<(), Failure> {
    let window = Window::new_with_setup("ik-viewer", width, height, CanvasSetup::default());
    let mut renderer = Renderer::start(window, NO_DISPLAY)?;
    let (mut title, context) = (String::new(), renderer.window.egui_context().clone());
    context.add_plugin(Input::new());
    let (mut stirred, mut drawn) = (Instant::now(), Instant::now());
    while !app.has_quit() {
        let (scale, input) = (renderer.window.scale_factor(), context.plugin::<Input>());
        for mut event in renderer.window.events().iter() {
            stirred = Instant::now();
            let closes = event.value == WindowEvent::Close;
            event.inhibited = closes || input.lock().take(event.value, scale);
            if closes {
                app.leave(Leaving::Quit);
            }
        }
        if app.is_moving() || !input.lock().is_empty() {
            stirred = Instant::now();
        }
        if stirred.elapsed() > LINGER && drawn.elapsed() < IDLE_FRAME {
            thread::sleep(Duration::from_millis(10));
            renderer.window.canvas_mut().poll_events();
            continue;
        }
        if !renderer.frame(app) {
            break;
        }
        drawn = Instant::now();
        if let Some(path) = renderer.window.dropped_files().pop() {
            app.leave(Leaving::Open(path));
        }
        if std::mem::replace(&mut title, app.title()) != title {
            renderer.window.set_title(&format!("{title} - ik-viewer"));
        }
    }
    Ok(())
}
