//! The viewer's CPU time for a frame, outside the renderer: sampling, solving, skinning, the panels,
//! and egui's tessellation. `cargo bench -p viewer -- [SCENE]...` prints it for `reach`, or for those.

use std::{env, hint::black_box, time::Instant};

use egui::{Context, Event, Modifiers, PointerButton, RawInput, Rect, pos2, vec2};
use viewer::App;

const FRAMES: usize = 2000;

/// Playing, while the pointer orbits the camera, so that nothing can be kept from the frame before.
fn milliseconds(mut app: App) -> Vec<f64> {
    let (context, corner) = (Context::default(), pos2(330.0, 700.0));
    app.play();
    let frame = |index: usize| {
        let event = match index {
            10 => Event::PointerButton {
                pos: corner,
                button: PointerButton::Primary,
                pressed: true,
                modifiers: Modifiers::NONE,
            },
            _ => Event::PointerMoved(corner + vec2((index % 300) as f32, 0.0)),
        };
        let screen_rect = Some(Rect::from_min_size(pos2(0.0, 0.0), vec2(1440.0, 900.0)));
        let input = RawInput {
            screen_rect,
            time: Some(index as f64 / 60.0),
            events: vec![event],
            ..RawInput::default()
        };
        let start = Instant::now();
        let mut output = context.run_ui(input, |ui| app.ui(ui));
        black_box(context.tessellate(output.shapes, 1.0));
        output.textures_delta.clear();
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..FRAMES + 60).map(frame).collect::<Vec<_>>().split_off(60)
}

fn main() -> Result<(), String> {
    let mut sources: Vec<String> = env::args().skip(1).filter(|it| !it.starts_with("--")).collect();
    if sources.is_empty() {
        sources.push("reach".into());
    }
    for source in sources {
        let mut times = milliseconds(App::open(source.as_ref())?);
        times.sort_by(f64::total_cmp);
        let mean = times.iter().sum::<f64>() / FRAMES as f64;
        println!(
            "{source}: {mean:.2} ms a frame, and {:.2} ms at the 99th percentile",
            times[FRAMES * 99 / 100]
        );
    }
    Ok(())
}
