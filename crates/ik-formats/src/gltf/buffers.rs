//! The bytes behind buffer views, read when first needed.

use std::{
    borrow::Cow,
    cell::{OnceCell, RefCell},
    collections::HashMap,
    path::{Component, Path, PathBuf},
    rc::Rc,
};

use data_url::DataUrl;
use percent_encoding::percent_decode_str;

use super::document::{Document, item};

pub(super) struct Buffers<'a> {
    document: &'a Document,
    /// A GLB's own chunk.
    binary: Option<&'a [u8]>,
    folder: &'a Path,
    loaded: Vec<OnceCell<Result<Rc<Vec<u8>>, String>>>,
    /// So that many buffers that name one file hold it once.
    files: RefCell<HashMap<PathBuf, Rc<Vec<u8>>>>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, binary: Option<&'a [u8]>, file: &'a Path) -> Self {
        let loaded = vec![OnceCell::new(); document.buffers.len()];
        let folder = file.parent().unwrap_or(Path::new(""));
        Self { document, binary, folder, loaded, files: RefCell::default() }
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub fn view(&self, index: usize) -> Result<(&[u8], Option<usize>), String> {
        let view = item(&self.document.buffer_views, "bufferViews", index)?;
        let buffer =
            self.buffer(view.buffer).map_err(|why| format!("buffers[{}]: {why}", view.buffer))?;
        let bytes = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length));
        let past =
            || format!("bufferViews[{index}] runs past the {} bytes of its buffer", buffer.len());
        Ok((bytes.ok_or_else(past)?, view.byte_stride))
    }

    fn buffer(&self, index: usize) -> Result<&[u8], String> {
        let buffer = item(&self.document.buffers, "buffers", index)?;
        let bytes = match &buffer.uri {
            Some(uri) => self.loaded[index].get_or_init(|| self.load(uri)).as_ref()?.as_slice(),
            None => self
                .binary
                .filter(|_| index == 0)
                .ok_or("it has no uri, and is not a GLB's binary chunk")?,
        };
        match buffer.byte_length.0 {
            length if length <= bytes.len() as u64 => Ok(bytes),
            length => Err(format!("it is cut short: it has {} of its {length} bytes", bytes.len())),
        }
    }

    fn load(&self, uri: &str) -> Result<Rc<Vec<u8>>, String> {
        if let Ok(data) = DataUrl::process(uri) {
            let (bytes, _) =
                data.decode_to_vec().map_err(|error| format!("its data is damaged: {error}"))?;
            return Ok(Rc::new(bytes));
        }
        let name: Cow<'_, str> = percent_decode_str(uri).decode_utf8_lossy();
        let stays_below = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if name.contains("://") || !Path::new(&*name).components().all(stays_below) {
            return Err(format!(
                "{name:?} is outside the file's folder: move it beside the file or below"
            ));
        }
        let path = self.folder.join(&*name);
        if let Some(bytes) = self.files.borrow().get(&path) {
            return Ok(bytes.clone());
        }
        let bytes = Rc::new(crate::read::bytes(&path).map_err(|why| format!("{name:?}: {why}"))?);
        self.files.borrow_mut().insert(path, bytes.clone());
        Ok(bytes)
    }
}
