//! splat-transform reads every format that we write. `./dev test-readers` installs it and runs this.

use std::process::Command;

use super::Workspace;

#[test]
#[ignore = "needs splat-transform"]
fn splat_transform_reads_what_we_read() {
    let workspace = Workspace::new();
    workspace.text("convert demo --crop-sphere 0,0,0,1.5 -o source.ply");
    assert!(workspace.json("info source.ply")["sh_degree"].as_u64() > Some(0));
    for (name, options, level) in [
        ("a.ply", " --scale 2", 0),
        ("a.compressed.ply", "", 0),
        ("a.spz", "", 0),
        ("b.spz", " --niantic-sh --niantic-frame --rotate 180,0,0", 0),
        ("a.sog", "", 0),
        ("b.sog", " --keep-sh 0", 0),
        ("a.glb", "", 0),
        ("a.splat", "", 0),
        ("a/lod-meta.json", "", 0),
        ("b/lod-meta.json", "", 2),
    ] {
        workspace.text(&format!("convert source.ply{options} -o {name}"));
        let mut read = Command::new("splat-transform");
        read.args(["-w", "-g", "cpu"])
            .args(name.ends_with(".json").then(|| ["-L".into(), level.to_string()]).into_iter().flatten());
        let output = read.args([name, "back.ply"]).current_dir(workspace.path("")).output().unwrap();
        assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));

        let counts = [format!("info {name} --level {level}"), "info back.ply".into()]
            .map(|line| workspace.json(&line)["splats"].clone());
        assert_eq!(counts[0], counts[1], "{name}");
        let same = "--width 160 --sort-key z --background black --min-psnr 50";
        workspace.text(&format!("compare {name} --level {level} --against-scene back.ply {same}"));
    }
}
