//! Avatars that follow real captures.

use std::path::PathBuf;

use ik::character::Device;
use support::assert_under;

use crate::wearer::Wearer;

/// Prints the table of `docs/avatar.md`. The last two clips were not used in tuning.
#[test]
#[ignore = "needs IK_CORPUS"]
fn an_avatar_follows_captured_walks_and_a_dance() {
    let corpus = PathBuf::from(
        std::env::var_os("IK_CORPUS").expect("set IK_CORPUS to the folder of real rigs"),
    );
    for file in [
        "bvh/accad_male1_walk.bvh",
        "bvh/cmu_02_01_walk.bvh",
        "bvh/pybvh_test1_zup.bvh",
        "../wild/dance.bvh",
        "bvh/accad_male1_walk_turn_left90.bvh",
        "bvh/cmu_12_01_walk.bvh",
    ] {
        let rig = ik_formats::Rig::<f32>::open(corpus.join(file)).unwrap();
        // A capture's first frame may be a T-pose.
        let start = Wearer {
            time: 0.05,
            ..Wearer::new(&rig.skeleton, &rig.body().unwrap(), &rig.clips[0])
        };
        let [three, four, six] = [3, 4, 6].map(|count| {
            let mut wearer = Wearer { worn: Device::ALL[..count].to_vec(), ..start.clone() };
            wearer.play(f64::from(rig.clips[0].duration()) - start.time)
        });
        let (errors, slip) = ([&three, &four, &six].map(|it| start.error(it)), start.slip(&three));
        let pop = start.pop(&three).0;
        println!("{file}: errors {errors:.3?}, slip {slip:.4}, pop {pop:.3}");
        assert_under!(errors[0], 0.12, file);
        assert_under!(errors[2], 0.04, file);
        assert_under!(slip, 0.01, file);
        assert_under!(pop, 0.03, file);
    }
}
