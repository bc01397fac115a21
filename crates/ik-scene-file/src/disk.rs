//! Writes files whole, and never over an input.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{self, Path, PathBuf},
    process,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::Duration,
};

use signal_hook::consts::{SIGINT, SIGTERM};

/// The temporary files that are being written.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Has Ctrl+C or `kill` remove what [`write_whole`] has not finished, before it ends the process. A program calls
/// this once, as it starts.
pub fn tidy_up_when_stopped() {
    let caught = Arc::new(AtomicUsize::new(0));
    let seen = caught.clone();
    // A signal's handler may do little more than set a flag, so a thread does the rest.
    let watch = move || {
        while seen.load(Ordering::SeqCst) == 0 {
            thread::sleep(Duration::from_millis(20));
        }
        // The lock is kept, so that no other file is begun.
        let files = unfinished();
        files.iter().for_each(|file| _ = fs::remove_file(file));
        let signal = seen.load(Ordering::SeqCst) as i32;
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        process::exit(128 + signal);
    };
    if thread::Builder::new().spawn(watch).is_ok() {
        for signal in [SIGINT, SIGTERM] {
            let _ = signal_hook::flag::register_usize(signal, caught.clone(), signal as usize);
        }
    }
}

/// Replaces a file whole or not at all. It keeps its permissions, and a link to it stays a link.
///
/// # Errors
/// Those of `fill` and of the disk, in words that name the file.
pub fn write_whole(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut temporary = PathBuf::new();
    let write = || -> io::Result<()> {
        let path = path.canonicalize().or_else(|_| path::absolute(path))?;
        if path.exists() && !path.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let folder = path.parent().unwrap_or(&path);
        let mut file = {
            let mut files = unfinished();
            let file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
            temporary = file.path().into();
            files.push(temporary.clone());
            file
        };
        let mut out = BufWriter::new(&mut file);
        fill(&mut out)?;
        out.into_inner()?;
        file.as_file().sync_all()?;
        if let Ok(old) = fs::metadata(&path) {
            if old.permissions().readonly() {
                return Err(io::Error::other("the file is read-only"));
            }
            file.as_file().set_permissions(old.permissions())?;
        }
        file.persist(path)?;
        Ok(())
    };
    let written = write();
    unfinished().retain(|file| *file != temporary);
    written.map_err(|error| {
        io::Error::new(error.kind(), format!("{}: cannot be written: {error}", path.display()))
    })
}

/// Whether two paths lead to one regular file, however they are spelled or linked.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    // To open a pipe would wait for its other end.
    first.is_file() && second.is_file() && same_file::is_same_file(first, second).unwrap_or(false)
}

/// Refuses an `output` that is one of the `inputs`.
///
/// # Errors
/// Words that name the file.
pub fn refuse_overwrite<'a>(
    inputs: impl IntoIterator<Item = &'a Path>,
    output: &Path,
) -> Result<(), String> {
    let Some(input) = inputs.into_iter().find(|input| is_same_file(input, output)) else {
        return Ok(());
    };
    let alias = if input == output { String::new() } else { format!(" as {}", input.display()) };
    Err(format!(
        "{}: this file is read{alias}, and would be lost: give the output another name",
        output.display()
    ))
}
