//! The examples that end each command's help.

pub(super) const VIEWER: &str = "\
Examples:
  splatscope scene.ply
  splatscope scene.ply --camera 3 --order exact
  splatscope render scene.ply -o picture.png
  splatscope compare scene.ply --order queue:8 --against exact
  splatscope inspect scene.ply --pixel 640,360
  splatscope convert scene.sog -o scene.ply

Each command has its own --help, with more examples.";

pub(super) const RENDER: &str = "\
Examples:
  splatscope render scene.ply --order exact -o picture.png
  splatscope render scene.ply --show overdraw -o overdraw.npy
  splatscope render scene.ply --lens equirect --size 2048x1024 -o panorama.png
  splatscope render scene.ply --view view.json --width 3840 -o poster.png
  splatscope render scene.ply --camera all -o pictures
  splatscope render scene.ply --path orbit --order exact -o flight.mp4
  splatscope render scene.ply --path scene.path.json --against exact --width 480 -o both.gif";

pub(super) const COMPARE: &str = "\
Examples:
  splatscope compare scene.ply --order queue:8 --against exact -o difference.png
  splatscope compare scene.ply --sweep --camera all
  splatscope compare scene.sog --against-scene scene.ply --camera all --min-psnr 35
  splatscope compare scene.ply --against-image images --camera all
  splatscope compare scene.ply --path orbit --popping --min-psnr 45";

pub(super) const INSPECT: &str = "\
Examples:
  splatscope inspect scene.ply --pixel 640,360 --order queue:8
  splatscope inspect scene.ply --tile worst
  splatscope inspect scene.ply --rect 600,300,80,40 --by contribution
  splatscope inspect scene.ply --rect 600,300,80,40 --top 100 --json > costly.json";

pub(super) const CONVERT: &str = "\
Examples:
  splatscope convert scene.ply -o scene.spz
  splatscope convert streamed-scene --level 2 -o coarse.ply
  splatscope convert scene.ply --without costly.json -o lighter.ply
  splatscope convert scene.ply --floaters --keep 60% --measure -o scene.sog
  splatscope convert scene.ply --crop-sphere 0,0,0,2 --scale 0.5 --keep-sh 1 -o object.glb
  splatscope convert scene.ply -o site/lod-meta.json";

pub(super) const BENCH: &str = "\
Examples:
  splatscope bench scene.ply --size 1920x1080 --order exact --json
  splatscope bench scene.ply --path orbit --video
  splatscope bench scene.ply --inspect
  splatscope bench scene.ply --savings --without costly.json
  splatscope bench scene.ply --editing
  splatscope bench --primitives";

pub(super) const INFO: &str = "\
Examples:
  splatscope info scene.ply
  splatscope info scene.ply --cameras sparse/0 --json";

pub(super) const DOCTOR: &str = "\
Examples:
  splatscope doctor
  splatscope doctor --adapter intel --portable --json";

pub(super) const COMPLETIONS: &str = "\
Examples:
  splatscope completions bash > ~/.local/share/bash-completion/completions/splatscope
  splatscope completions fish > ~/.config/fish/completions/splatscope.fish
  splatscope completions zsh > ~/.zfunc/_splatscope";

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use crate::cli::args::Arguments;

    #[test]
    fn every_command_has_examples_and_they_and_the_manuals_are_valid() {
        let program = Arguments::command();
        program.clone().debug_assert();
        let helps = program.get_subcommands().chain([&program]).map(|it| it.get_after_help().unwrap().to_string());
        for text in helps.chain([include_str!("../../../docs/commands.md").into()]) {
            let lines: Vec<_> = text.lines().map(str::trim).filter(|line| line.starts_with("splatscope ")).collect();
            assert!(!lines.is_empty(), "{text}");
            for line in lines {
                let words = line.split_whitespace().take_while(|word| !["#", ">"].contains(word));
                Arguments::try_parse_from(words).map_err(|error| format!("{line}: {error}")).unwrap();
            }
        }
    }
}
