#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ik_fuzz::use_rig(&ik_fuzz::stored("rig.bvh", bytes)));
