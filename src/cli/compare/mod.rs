//! `splatscope compare`

mod pairs;
mod report;
mod sweep;

use std::path::Path;

use anyhow::Result;

pub(super) use self::pairs::load_aligned;
use self::report::Compared;
use super::args::Against;
use super::invocation::Invocation;

pub(super) fn run(mut invocation: Invocation, against: &Against, output: Option<&Path>) -> Result<Compared> {
    if against.popping && invocation.viewpoint.sort_from.is_none() {
        invocation.viewpoint.prefer_all();
    }
    match against.sweep {
        true => sweep::run(&invocation.without_supersampling(), against.popping),
        false => pairs::run(&invocation, against, output),
    }
}
