//! Help, version and shell completions.

use super::Workspace;

#[test]
fn the_version_is_the_packages() {
    assert_eq!(Workspace::new().text("--version"), format!("splatscope {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_commands_help_lists_the_options_that_matter_to_it_and_examples() {
    let [render, convert] = ["render --help", "convert --help"].map(|line| Workspace::new().text(line));
    assert!(render.contains("--order") && render.contains("Examples:\n  splatscope render"), "{render}");
    assert!(convert.contains("--without <FILE>") && !convert.contains("--order"), "{convert}");
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_options_and_values() {
    let workspace = Workspace::new();
    std::fs::write(workspace.path("completions"), workspace.text("completions bash")).unwrap();
    for (typed, completed) in [("conv", "convert"), ("inspect a --pix", "--pixel"), ("render --lens fi", "fisheye")] {
        let script = format!(
            r#". ./completions; COMP_WORDS=(splatscope {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _splatscope splatscope "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"; echo "${{COMPREPLY[@]}}""#
        );
        let output = std::process::Command::new("bash").args(["-c", &script]).current_dir(&workspace.0).output();
        assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap().trim(), completed);
    }
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert!(workspace.text(&format!("completions {shell}")).contains("min-psnr"), "{shell}");
    }
    workspace.assert_fails("completions csh", "bash");
}
