#![no_main]

use std::sync::Arc;

use ik::record::format::{MAGIC, prefix};
use ik_scene::{AnyScene, Recording};

/// Makes each block's checksums right, or hardly any change would get past them.
fn mend(bytes: &mut [u8]) -> Option<()> {
    let mut rest = bytes.get_mut(MAGIC.len() + 4..)?;
    loop {
        let (start, after) = rest.split_first_chunk_mut::<12>()?;
        let length = u32::from_le_bytes(*start.first_chunk()?);
        let (block, after) = after.split_at_mut_checked(length as usize)?;
        (*start, rest) = (prefix(block), after);
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    mend(&mut bytes);
    let Ok(recording) = Recording::open(ik_fuzz::stored("game.ikrec", &bytes)).map(Arc::new) else {
        return;
    };
    for character in 0..recording.characters().len() {
        AnyScene::replay(&recording, character).iter().for_each(ik_fuzz::play);
    }
});
