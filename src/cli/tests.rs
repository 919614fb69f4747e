use std::path::Path;

use clap::Parser;
use glam::DVec3;

use super::args::{Arguments, Command};
use super::invocation::Invocation;
use crate::view_file::tests::version_1;
use crate::view_file::{NamedFile, ViewFile};
use crate::{Camera, Lens, Options, io};

/// The scene and the view that the words of a `render` line ask for, if they do not depend on that scene.
fn view_of<'a>(words: impl Iterator<Item = &'a str>) -> ViewFile {
    let Some(Command::Render { common, .. }) = Arguments::try_parse_from(words).unwrap().command else {
        panic!("this is not a render command")
    };
    let Invocation { scene, viewpoint, options, hidden, range, .. } =
        Invocation::new(common.scene, common.picture).unwrap();
    let demo = io::load(io::DEMO.as_ref(), &Default::default()).unwrap();
    let (camera, sort_from) = (viewpoint.camera(&demo).unwrap(), viewpoint.sort_pose(&demo).unwrap());
    ViewFile {
        camera,
        options: Options { hidden, sort_from, ..options },
        range,
        scene: Some(NamedFile::new(&scene)),
        ..version_1()
    }
}

#[test]
fn the_command_passes_through_a_shell_and_means_the_same_view() {
    let scene = Path::new("/-a b/it's \"$HOME\" `id` *;é!\\.ply");
    let mut full = version_1();
    full.camera.name.clear();
    // The command line has one option for background and transparency.
    full.options.background = None;
    full.camera.distortion.model = "eucm:0.6,1.1".parse().unwrap();
    let camera = Camera::look_at(DVec3::new(-0.1, 1e-9, 1e7 / 3.0), DVec3::ONE, DVec3::Y, 47.0, [640, 361]).unwrap();
    let options = Options { background: Some([0.1, 0.2, 1.0 / 3.0]), antialiased: Some(false), ..Options::default() };
    let options = Options { sort_from: Some((&camera).into()), ..options };
    let panorama =
        ViewFile { camera: camera.with_lens(Lens::Equirect), options: Options::default(), range: None, ..version_1() };
    for view in [full, ViewFile { camera, options, range: None, ..version_1() }, panorama] {
        let view = ViewFile { scene: Some(NamedFile::new(scene)), ..view };
        let line = view.picture_command().unwrap();
        let script = format!(r#"splatscope() {{ printf '%s\n' splatscope "$@"; }}; {line}"#);
        let words = std::process::Command::new("sh").args(["-c", &script]).output().unwrap().stdout;
        assert_eq!(view_of(String::from_utf8(words).unwrap().lines()), view, "{line}");
    }
}
