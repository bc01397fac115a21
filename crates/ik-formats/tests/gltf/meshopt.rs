//! Compressed views, made by meshopt's own encoder.

use super::*;

/// A clip whose values are packed with a filter.
fn packed(path: &str, accessor: Value, bytes: Vec<u8>, stride: usize, filter: &str) -> File {
    let mut file = File::animated(path, "LINEAR", &[[0.0; 3]; 2]);
    let (offset, length) = (file.buffer.len(), bytes.len());
    file.buffer.extend(bytes);
    let packing = json!({"buffer": 0, "byteOffset": offset, "byteLength": length, "byteStride": stride, "count": 2, "mode": "ATTRIBUTES", "filter": filter});
    file.json["bufferViews"][1] = json!({"buffer": 1, "byteLength": stride * 2, "extensions": {"EXT_meshopt_compression": packing}});
    file.json["accessors"][1] = accessor;
    file
}

fn turning() -> File {
    let keys = ::meshopt::encode_filter_quat(&[[0.0, 0.0, 0.0, 1.0], [0.6, 0.0, 0.0, 0.8]], 16);
    let accessor = json!({"bufferView": 1, "componentType": 5122, "normalized": true, "count": 2, "type": "VEC4"});
    packed("rotation", accessor, ::meshopt::encode_vertex_buffer(&keys).unwrap(), 8, "QUATERNION")
}

#[test]
fn filtered_keys_are_expanded() {
    assert_abs_diff_eq!(
        turning().sample(3.0).rotation.coords,
        [0.6, 0.0, 0.0, 0.8].into(),
        epsilon = 1e-4
    );
    // Mantissas in the low 24 bits, and a power of two in the high 8.
    let keys: [[u32; 3]; 2] = [[0; 3], [0xff00_0003, 0x0200_0001, 0x00ff_ffff]];
    let accessor = json!({"bufferView": 1, "componentType": 5126, "count": 2, "type": "VEC3"});
    let file = packed(
        "translation",
        accessor,
        ::meshopt::encode_vertex_buffer(&keys).unwrap(),
        12,
        "EXPONENTIAL",
    );
    assert_eq!(file.sample(3.0).translation, Vector3::new(1.5, 4.0, -1.0));
}

#[test]
fn damaged_packing_is_refused() {
    for (key, value, words) in [
        ("byteStride", json!(6), "not a multiple of 4"),
        ("byteStride", json!(0), "not a multiple of 4"),
        ("byteLength", json!(5), "meshopt data is damaged"),
        ("byteOffset", json!(9999), "runs past"),
        ("count", json!(1_u64 << 40), "past the limit"),
        ("mode", json!("TRIANGLES"), "no mode \"TRIANGLES\""),
        ("filter", json!("SMOOTH"), "no filter \"SMOOTH\""),
    ] {
        let mut file = turning();
        file.json["bufferViews"][1]["extensions"]["EXT_meshopt_compression"][key] = value;
        let error = file.open().unwrap_err();
        assert!(error.contains("bufferViews[1]") && error.contains(words), "{error}");
    }
}
