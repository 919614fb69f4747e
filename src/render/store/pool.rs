//! Slots that pages are loaded into when they are needed. Those that were used longest ago make way.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use super::slab::{PageEntry, Slabs, UPLOAD_BATCH};
use crate::detail::{Node, PageId, lock};
use crate::page::Page;
use crate::{Levels, Result};

const NO_SLOT: u32 = u32::MAX;
/// Uploads wait for the GPU after this many bytes, which frees their staging memory.
const MAX_STAGED_BYTES: u64 = 64 << 20;

#[derive(Debug)]
pub(crate) struct Pool {
    pub(crate) levels: Arc<Levels>,
    slabs: Arc<Slabs>,
    /// For each slot, the number of leases on it.
    leases: Arc<[AtomicU32]>,
    table: Mutex<Table>,
    passes: Mutex<()>,
}

#[derive(Debug)]
struct Table {
    /// For each page of the levels.
    slot_of: Vec<u32>,
    slots: Vec<Slot>,
    /// In descending order, so that pages which are loaded together get consecutive slots.
    free: Vec<u32>,
    clock: u64,
    staged_bytes: u64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    page: Option<PageId>,
    entry: PageEntry,
    last_used: u64,
}

/// Keeps some slots from being reused. Work that has been submitted needs none, since the queue runs in order.
#[derive(Debug)]
pub(crate) struct Lease {
    slots: Vec<u32>,
    leases: Arc<[AtomicU32]>,
}

impl Lease {
    fn add(&mut self, slot: u32) {
        self.leases[slot as usize].fetch_add(1, Ordering::Relaxed);
        self.slots.push(slot);
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.slots.iter().for_each(|&slot| _ = self.leases[slot as usize].fetch_sub(1, Ordering::Release));
    }
}

/// Some pages on the GPU.
pub(crate) struct Loaded {
    pub(super) entries: Vec<PageEntry>,
    pub(super) lease: Lease,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Residency {
    Missing,
    Evictable,
    Leased,
}

impl Pool {
    pub(super) fn new(levels: Arc<Levels>, slabs: Arc<Slabs>) -> Self {
        let table = Table {
            slot_of: vec![NO_SLOT; levels.page_end() as usize],
            slots: vec![Slot::default(); slabs.capacity as usize],
            free: (0..slabs.capacity).rev().collect(),
            clock: 0,
            staged_bytes: 0,
        };
        let leases = (0..slabs.capacity).map(|_| AtomicU32::new(0)).collect();
        Self { levels, slabs, leases, table: table.into(), passes: Mutex::default() }
    }

    pub(crate) fn capacity(&self) -> usize {
        self.slabs.capacity as usize
    }

    /// A pass may take every slot that is left, so pictures in passes are drawn one at a time.
    pub(crate) fn wait_for_other_passes(&self) -> MutexGuard<'_, ()> {
        lock(&self.passes)
    }

    /// Other threads wait until the result is dropped.
    pub(crate) fn lock(&self) -> LockedPool<'_> {
        LockedPool { pool: self, table: lock(&self.table) }
    }
}

pub(crate) struct LockedPool<'a> {
    pool: &'a Pool,
    table: MutexGuard<'a, Table>,
}

impl LockedPool<'_> {
    fn is_leased(&self, slot: u32) -> bool {
        self.pool.leases[slot as usize].load(Ordering::Acquire) > 0
    }

    pub(crate) fn residency(&self, page: PageId) -> Residency {
        match self.table.slot_of[page as usize] {
            NO_SLOT => Residency::Missing,
            slot if self.is_leased(slot) => Residency::Leased,
            _ => Residency::Evictable,
        }
    }

    pub(crate) fn unleased_slots(&self) -> usize {
        (0..self.pool.slabs.capacity).filter(|&slot| !self.is_leased(slot)).count()
    }

    /// Brings the pages of these nodes to the GPU. `None` if there are too few slots that are not leased.
    pub(crate) fn load<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Node>) -> Result<Option<Loaded>> {
        let (mut loaded, mut missing) = (self.nothing(), Vec::new());
        self.table.clock += 1;
        for (page, level) in nodes.into_iter().flat_map(|node| node.pages().map(|page| (page, node.level))) {
            match self.table.slot_of[page as usize] {
                NO_SLOT => missing.push((page, level)),
                slot => self.add_to(&mut loaded, slot),
            }
        }
        if !self.free_up(missing.len()) {
            return Ok(None);
        }
        // The order in which they are stored.
        missing.sort_unstable();
        let (levels, packing) = (&self.pool.levels, self.pool.slabs.packing);
        for batch in missing.chunks(UPLOAD_BATCH) {
            let read = |&(page, level): &(PageId, u32)| Ok((levels.read(page)?.repacked(packing), level));
            let pages = batch.iter().map(read).collect::<Result<Vec<_>>>()?;
            self.write(&mut loaded, &pages, |at| Some(batch[at].0))?;
        }
        Ok(Some(loaded))
    }

    /// The same for pages that belong to no node, each with its level.
    pub(crate) fn load_pages(&mut self, pages: Vec<(Page, u32)>) -> Result<Option<Loaded>> {
        let mut loaded = self.nothing();
        if !self.free_up(pages.len()) {
            return Ok(None);
        }
        pages.chunks(UPLOAD_BATCH).try_for_each(|batch| self.write(&mut loaded, batch, |_| None))?;
        Ok(Some(loaded))
    }

    fn nothing(&self) -> Loaded {
        Loaded { entries: Vec::new(), lease: Lease { slots: Vec::new(), leases: Arc::clone(&self.pool.leases) } }
    }

    fn add_to(&mut self, loaded: &mut Loaded, slot: u32) {
        let table = &mut *self.table;
        table.slots[slot as usize].last_used = table.clock;
        loaded.entries.push(table.slots[slot as usize].entry);
        loaded.lease.add(slot);
    }

    fn write(
        &mut self,
        loaded: &mut Loaded,
        pages: &[(Page, u32)],
        id_of: impl Fn(usize) -> Option<PageId>,
    ) -> Result<()> {
        let (slabs, table) = (&self.pool.slabs, &mut *self.table);
        if table.staged_bytes > MAX_STAGED_BYTES {
            table.staged_bytes = 0;
            slabs.gpu.unless_lost(|| slabs.gpu.queue().submit([]))?;
            slabs.gpu.finish()?;
        }
        table.staged_bytes += pages.len() as u64 * slabs.packing.page_bytes();
        let slots = Vec::from_iter(table.free.drain(table.free.len() - pages.len()..).rev());
        for (at, (entry, slot)) in slabs.write(&slots, pages).into_iter().zip(slots).enumerate() {
            self.table.slots[slot as usize] = Slot { page: id_of(at), entry, last_used: 0 };
            id_of(at).into_iter().for_each(|page| self.table.slot_of[page as usize] = slot);
            self.add_to(loaded, slot);
        }
        Ok(())
    }

    /// Returns whether this many slots are now free.
    fn free_up(&mut self, count: usize) -> bool {
        if count <= self.table.free.len() {
            return true;
        }
        let mut unleased = Vec::from_iter((0..self.pool.slabs.capacity).filter(|&slot| !self.is_leased(slot)));
        if unleased.len() < count {
            return false;
        }
        // More than are needed, so that the search is rare.
        let (freed, table) = ((count + self.pool.capacity() / 32).min(unleased.len()), &mut *self.table);
        unleased.select_nth_unstable_by_key(freed - 1, |&slot| table.slots[slot as usize].last_used);
        unleased.truncate(freed);
        unleased.sort_unstable_by(|a, b| b.cmp(a));
        for &slot in &unleased {
            let evicted = std::mem::take(&mut table.slots[slot as usize]).page;
            evicted.into_iter().for_each(|page| table.slot_of[page as usize] = NO_SLOT);
        }
        table.free = unleased;
        true
    }
}
