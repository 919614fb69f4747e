//! `splatscope compare`

mod pairs;
mod report;
mod sweep;

use std::path::Path;

use anyhow::Result;

use self::report::Compared;
use super::args::Against;
use super::invocation::Invocation;

pub(super) fn run(invocation: &Invocation, against: &Against, output: Option<&Path>) -> Result<Compared> {
    if against.sweep { sweep::run(invocation) } else { pairs::run(invocation, against, output) }
}
