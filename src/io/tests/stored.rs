//! Files that version 0.1.0 wrote from the same two splats. Never regenerate them: users have files like these.

use glam::{DVec3, Vec3};

use super::{open_bytes, sh_of};

#[test]
fn the_files_of_the_first_release_still_load() {
    for (file, flat, antialiased, up) in [
        (&include_bytes!("stored/plain.spz")[..], false, false, DVec3::NEG_Y),
        (include_bytes!("stored/flat.spz"), true, false, DVec3::NEG_Y),
        (include_bytes!("stored/settings.spz"), false, true, DVec3::Z),
        (include_bytes!("stored/settings.ply"), false, true, DVec3::Z),
    ] {
        let loaded = open_bytes(file).unwrap();
        let [first, second] = loaded.scene.splats() else { panic!("there are two splats") };
        assert_eq!((loaded.scene.antialiased, loaded.scene.filter, loaded.up), (antialiased, 0.3, up));
        assert_eq!((first.position, second.position), (DVec3::new(1.0, 2.0, 3.0), DVec3::new(-1.0, 0.5, 2.0)));
        let thickness = if flat { 0.0 } else { 0.135_335 };
        assert!(first.scale.abs_diff_eq(Vec3::new(1.0, 0.367_879, thickness), 1e-4));
        assert!((first.opacity - 0.731).abs() < 0.002 && (second.opacity - 0.269).abs() < 0.002);
        assert_eq!(sh_of(&loaded, 0), [0.0, 3.0, 6.0, 1.0, 4.0, 7.0, 2.0, 5.0, 8.0].map(|step| step / 16.0));
    }
}
