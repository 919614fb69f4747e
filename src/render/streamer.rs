//! Follows a moving camera on a thread of its own: chooses a cut, loads its pages, and offers it to the next frame.
//!
//! A cut covers the whole scene, and is offered only once all of it is on the GPU, so a late one leaves no holes. The
//! nodes above it stay there too. So a cut can always get coarser at once, and gets finer as pages arrive.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::GpuScene;
use super::store::pool::{Loaded, Pool, Residency};
use crate::detail::{Cut, Node, Selection, lock};
use crate::io::Progress;
use crate::options::Resolved;
use crate::page::PAGE_LEN;
use crate::{Camera, Error, Result};

/// A step loads about this much, or an eighth of what it has if that is more.
const STEP_BYTES: u64 = 8 << 20;
/// How often to look again while a chunk is being read, or while frames hold the slots that are needed.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// A chunk that could not be read is tried again after this long, if the camera moves.
const RETRY_AFTER: Duration = Duration::from_secs(30);
const MAX_SPLATS_OUT_OF_VIEW: u64 = 1 << 19;

#[derive(Clone, PartialEq)]
pub(crate) struct Request {
    pub camera: Camera,
    pub options: Resolved,
    pub budget: u64,
}

#[derive(Default)]
struct Shared {
    request: Option<Request>,
    /// The numbers of the latest request, of the latest that has a cut, and of the latest whose cut is final.
    requested: u64,
    answered: u64,
    settled: u64,
    cut: Option<Arc<GpuScene>>,
    step_time: Duration,
    errors: Vec<Error>,
    is_closed: bool,
}

type Channel = (Mutex<Shared>, Condvar);

pub(crate) struct Streamer {
    channel: Arc<Channel>,
    thread: Option<JoinHandle<()>>,
}

impl Streamer {
    /// `scene` is a streamed one. `wake` is called when there is news.
    pub(crate) fn new(scene: Arc<GpuScene>, wake: impl Fn() + Send + 'static) -> Self {
        let channel = Arc::<Channel>::default();
        let shared = Arc::clone(&channel);
        let serve = move || scene.pool().into_iter().for_each(|pool| Worker::new(&scene, pool).serve(&shared, &wake));
        Self { channel, thread: Some(std::thread::spawn(serve)) }
    }

    /// The latest cut. If one for this request is likely to come within `patience`, it is waited for.
    pub(crate) fn request(&self, request: Request, patience: Duration) -> Option<Arc<GpuScene>> {
        let (mut shared, signal) = (lock(&self.channel.0), &self.channel.1);
        if shared.request.as_ref() != Some(&request) {
            (shared.request, shared.requested) = (Some(request), shared.requested + 1);
            signal.notify_all();
        }
        let patience = if shared.step_time < patience { patience } else { Duration::ZERO };
        let waited = signal.wait_timeout_while(shared, patience, |shared| shared.answered < shared.requested);
        waited.unwrap_or_else(PoisonError::into_inner).0.cut.clone()
    }

    pub(crate) fn latest(&self) -> Option<Arc<GpuScene>> {
        lock(&self.channel.0).cut.clone()
    }

    /// Whether a better cut is still to come.
    pub(crate) fn is_busy(&self) -> bool {
        let shared = lock(&self.channel.0);
        shared.settled < shared.requested
    }

    pub(crate) fn take_errors(&self) -> Vec<Error> {
        std::mem::take(&mut lock(&self.channel.0).errors)
    }
}

impl Drop for Streamer {
    /// A driver may crash if the process exits while it is busy.
    fn drop(&mut self) {
        lock(&self.channel.0).is_closed = true;
        self.channel.1.notify_all();
        self.thread.take().map(JoinHandle::join);
    }
}

/// What keeps a cut from being the one that was asked for.
#[derive(Clone, Copy, PartialEq)]
enum Limit {
    None,
    /// The step had loaded its share.
    Step,
    Slots,
    Chunk,
}

/// A chunk of a streamed scene that another thread is reading. Dropping this cancels that.
struct ChunkRead {
    chunk: usize,
    thread: Option<JoinHandle<Result<()>>>,
    progress: Arc<Progress>,
}

impl Drop for ChunkRead {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

struct Worker<'a> {
    scene: &'a GpuScene,
    pool: &'a Pool,
    /// The slots that are always left for measurements. As many are left for the next cut while frames draw the last.
    reserved: usize,
    cut: Cut,
    /// The pages of the cut and of the nodes above it, and their number.
    held: Option<(Loaded, usize)>,
    reading: Option<ChunkRead>,
    failed: HashMap<usize, Instant>,
}

impl<'a> Worker<'a> {
    fn new(scene: &'a GpuScene, pool: &'a Pool) -> Self {
        let holds_all = pool.capacity() as u64 >= pool.levels.page_count();
        let reserved = if holds_all { 0 } else { pool.capacity() / 8 };
        Self { scene, pool, reserved, cut: Cut::default(), held: None, reading: None, failed: HashMap::new() }
    }

    fn serve(mut self, (shared, signal): &Channel, wake: &dyn Fn()) {
        let (mut number, mut limit) = (0, Limit::None);
        loop {
            let is_unchanged = |shared: &mut Shared| !shared.is_closed && shared.requested == number;
            let pause = match limit {
                Limit::None => Duration::MAX,
                Limit::Step => Duration::ZERO,
                Limit::Slots => 5 * POLL_INTERVAL,
                Limit::Chunk => POLL_INTERVAL,
            };
            let mut guard =
                signal.wait_timeout_while(lock(shared), pause, is_unchanged).unwrap_or_else(PoisonError::into_inner).0;
            guard.errors.extend(self.finish_reading().err());
            let Some(request) = guard.request.clone().filter(|_| !guard.is_closed) else { return };
            if std::mem::replace(&mut number, guard.requested) == number
                && limit == Limit::Chunk
                && self.reading.is_some()
            {
                continue;
            }
            drop(guard);

            let start = Instant::now();
            let stepped = self.step(&request);
            let mut guard = lock(shared);
            let (cut, next_limit) = stepped.map_err(|error| guard.errors.push(error)).unwrap_or((None, Limit::None));
            (guard.answered, guard.step_time, limit) = (number, start.elapsed(), next_limit);
            guard.settled = if limit == Limit::None { number } else { guard.settled };
            let has_news = cut.is_some() || limit == Limit::None;
            let _old = cut.and_then(|cut| guard.cut.replace(cut.into()));
            drop(guard);
            signal.notify_all();
            has_news.then(wake);
        }
    }

    fn finish_reading(&mut self) -> Result<()> {
        let is_done = |read: &mut ChunkRead| read.thread.as_ref().is_some_and(JoinHandle::is_finished);
        let Some(mut read) = self.reading.take_if(is_done) else { return Ok(()) };
        let result = read.thread.take().and_then(|thread| thread.join().ok()).unwrap_or(Err(Error::Cancelled));
        result.inspect_err(|_| _ = self.failed.insert(read.chunk, Instant::now()))
    }

    /// Returns the new cut, unless it is the same as the last.
    fn step(&mut self, Request { camera, options, budget }: &Request) -> Result<(Option<GpuScene>, Limit)> {
        let (levels, mut pool) = (&*self.pool.levels, self.pool.lock());
        let Some(root) = levels.root.map(|root| levels.node(root)) else { return Ok((None, Limit::None)) };
        let had = self.held.as_ref().map_or(0, |(_, pages)| *pages);
        let step = ((STEP_BYTES / levels.packing.page_bytes()) as usize).max(had / 8);
        let max_pages = self.pool.capacity() - 2 * self.reserved;
        let unleased = pool.unleased_slots().saturating_sub(self.reserved);
        let (mut admitted, mut limit, mut wanted_chunk) = (vec![*root], Limit::None, None);
        let (mut pages, mut newly_leased, mut missing) = (1, usize::from(had == 0), 0);
        let admit = &mut |nodes: &[&Node]| {
            let count =
                |kind| nodes.iter().flat_map(|node| node.pages()).filter(|&it| pool.residency(it) == kind).count();
            let [absent, evictable, leased] = [Residency::Missing, Residency::Evictable, Residency::Leased].map(count);
            let chunk = levels.missing_chunk(nodes[0]).filter(|_| absent > 0);
            let has_failed = |chunk| self.failed.get(&chunk).is_some_and(|at| at.elapsed() < RETRY_AFTER);
            if pages + absent + evictable + leased > max_pages || chunk.is_some_and(has_failed) {
                return false;
            } else if chunk.is_some() {
                wanted_chunk = wanted_chunk.or(chunk);
                return false;
            } else if absent > 0 && missing >= step {
                limit = Limit::Step;
                return false;
            } else if absent + evictable > 0 && newly_leased + absent + evictable > unleased {
                limit = if limit == Limit::None { Limit::Slots } else { limit };
                return false;
            }
            (pages, newly_leased, missing) =
                (pages + absent + evictable + leased, newly_leased + absent + evictable, missing + absent);
            admitted.extend(nodes.iter().copied());
            true
        };
        let spare = (budget / 2).min((max_pages * PAGE_LEN / 16) as u64).min(MAX_SPLATS_OUT_OF_VIEW);
        let cut =
            Selection { levels, camera, options, budget: *budget, previous: Some(&self.cut), spare }.run(admit)?;
        let Some(held) = pool.load(&admitted)? else { return Ok((None, Limit::Slots)) };
        let is_new = self.held.replace((held, pages)).is_none() || !cut.draws_the_same_as(&self.cut);
        let nodes = cut.in_view.iter().chain(&cut.out_of_view).map(|&id| levels.node(id));
        let loaded = if is_new { pool.load(nodes)? } else { None };
        let scene = loaded.map(|loaded| self.scene.cut(loaded, cut.splats, cut.reduced_to()));
        self.cut = cut;
        if let Some(chunk) = wanted_chunk {
            self.start_reading(chunk);
            limit = if limit == Limit::None { Limit::Chunk } else { limit };
        }
        Ok((scene, limit))
    }

    fn start_reading(&mut self, chunk: usize) {
        self.reading.get_or_insert_with(|| {
            let (levels, progress) = (Arc::clone(&self.pool.levels), Arc::<Progress>::default());
            let shared = Arc::clone(&progress);
            ChunkRead { chunk, thread: Some(std::thread::spawn(move || levels.read_chunk(chunk, &shared))), progress }
        });
    }
}
