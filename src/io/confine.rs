//! Keeps the files that a scene names inside the scene's folder.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};

/// The file `name` below `root`, which is canonical, unless its name or a link on the way leads elsewhere.
pub(super) fn resolve_inside(root: &Path, name: &str) -> Result<PathBuf> {
    const OUTSIDE: &str = "the file lies outside the scene's folder; move it in";
    ensure!(!name.contains("://"), "this is a URL, and none is fetched; put the file in the scene's folder");
    // Tools on Windows write their own separator.
    let relative = PathBuf::from(name.replace('\\', "/"));
    // Checked by name first, so that nothing outside is even accessed.
    ensure!(stays_inside(&relative), OUTSIDE);
    let path = root.join(relative);
    ensure!(path.is_file(), "the file is missing; copy or download the scene's whole folder");
    let path = path.canonicalize()?;
    ensure!(path.starts_with(root), OUTSIDE);
    Ok(path)
}

/// Whether this path, joined to a folder, names something below it. Symbolic links are not checked.
pub(crate) fn stays_inside(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}
