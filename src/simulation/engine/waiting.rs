//! Requests that wait for room, first come first served within each queue.
//!
//! One tenant's requests for one kind of container wait in one line. When its first is refused, so would all behind it
//! be. So the line rests until room is freed, and other lines may go past it.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::AppId;
use crate::model::{CapId, Id, PerQueue, QueueId, ShapeId};
use crate::scheduler::{Admission, Ask, LineOf, Part};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// A standalone Master starts drivers before it looks at executors.
    First,
    Usual,
    /// Dynamic allocation's executors above those that it starts with.
    Extra,
}

/// Drivers wait apart from executors of their shape, as the AM share holds back only them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line(u32);

impl Line {
    pub fn of(ask: &Ask, part: Part) -> Self {
        Self(2 * ask.lines[part as usize] + u32::from(part == Part::Driver))
    }

    pub fn is_of_drivers(self) -> bool {
        self.0 % 2 == 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    pub rank: Rank,
    /// Where a queue's jobs take turns, this grows with what they have. On Kubernetes it follows the back-off.
    pub turn: u32,
    pub ticket: u32,
    pub app: AppId,
    /// The application's own ticket, which tells it from a later one in its place.
    pub submission: u32,
    pub line: Line,
}

impl Request {
    /// Its place in the order of service, as one number that compares without a branch. A ticket is of one application.
    #[inline]
    fn precedence(self) -> u128 {
        (self.rank as u128) << 96
            | u128::from(self.turn) << 64
            | u128::from(self.ticket) << 32
            | u128::from(self.line.0)
    }
}

impl Ord for Request {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.precedence().cmp(&other.precedence())
    }
}

impl PartialOrd for Request {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The cap that a request waits for, or none where it waits for room.
type Reason = Option<CapId>;
type Earliest = BinaryHeap<Reverse<Request>>;

#[derive(Clone, Default)]
struct Requests {
    all: Earliest,
    is_resting: bool,
    /// Why it last rested, if it has since it was empty.
    refusal: Option<Reason>,
}

pub struct Waiting<'a> {
    owners: &'a [LineOf],
    lines: Vec<Requests>,
    /// Each holds the first of the queue's lines that are awake, among others that no longer are first.
    firsts: PerQueue<Earliest>,
    resting: Vec<Line>,
    /// Requests that no later one of their queue may pass.
    blocks: Vec<(Request, Reason)>,
}

impl<'a> Waiting<'a> {
    pub fn new(owners: &'a [LineOf], queue_count: usize) -> Self {
        let (lines, firsts) = (vec![Requests::default(); 2 * owners.len()], vec![Earliest::new(); queue_count].into());
        Self { owners, lines, firsts, resting: Vec::new(), blocks: Vec::new() }
    }

    pub fn clear(&mut self) {
        let firsts = self.firsts.iter_mut().flat_map(|firsts| firsts.drain()).map(|first| first.0.line);
        for line in self.resting.drain(..).chain(firsts) {
            let line = &mut self.lines[line.0 as usize];
            line.all.clear();
            (line.is_resting, line.refusal) = (false, None);
        }
        self.blocks.clear();
    }

    fn queue_of(&self, line: Line) -> QueueId {
        self.owners[line.0 as usize / 2].queue
    }

    pub fn has_refusals(&self) -> bool {
        !self.resting.is_empty()
    }

    /// False where `next` is sure to find nothing.
    #[inline]
    pub fn is_any_awake(&self) -> bool {
        !self.firsts.iter().all(Earliest::is_empty)
    }

    /// Whether any other request of this rank, or a better one, may be served.
    pub fn has_others(&self, rank: Rank) -> bool {
        self.firsts.iter().filter_map(Earliest::peek).any(|first| first.0.rank <= rank)
    }

    /// Where it cannot be served now, as one ahead of it was refused: why that was.
    #[inline]
    pub fn ahead_of(&self, request: Request) -> Option<Reason> {
        let line = &self.lines[request.line.0 as usize];
        if line.is_resting && line.refusal.is_some() {
            return line.refusal;
        }
        let blocks = |ahead: Request| ahead < request && self.queue_of(ahead.line) == self.queue_of(request.line);
        self.blocks.iter().find(|&&(ahead, _)| blocks(ahead)).map(|&(_, why)| why)
    }

    /// Of the line from which a request has just been taken.
    pub fn last_refusal(&mut self, line: Line) -> Option<Reason> {
        let line = &mut self.lines[line.0 as usize];
        if line.all.is_empty() { line.refusal.take() } else { line.refusal }
    }

    pub fn push(&mut self, request: Request) {
        self.lines[request.line.0 as usize].all.push(Reverse(request));
        if self.is_first(request) {
            let queue = self.queue_of(request.line);
            self.firsts[queue].push(Reverse(request));
        }
    }

    /// Takes out the earliest request of this rank or a better one that may fit, from the queue whose turn it is.
    #[inline]
    pub fn next(&mut self, rank: Rank, admission: Option<&Admission<'_>>) -> Option<Request> {
        let mut best: Option<(QueueId, Request)> = None;
        // The root has no jobs.
        for queue in (1..self.firsts.len()).map(QueueId::new) {
            let Some(request) = self.first_in(queue).filter(|first| first.rank <= rank) else { continue };
            let beats = |(other, rival): (QueueId, Request)| match request.rank == rival.rank {
                true => admission.is_some_and(|admission| admission.comes_before(queue, other)),
                false => request.rank < rival.rank,
            };
            best = if best.is_none_or(beats) { Some((queue, request)) } else { best };
        }
        let (queue, request) = best?;
        let line = &mut self.lines[request.line.0 as usize].all;
        line.pop();
        self.firsts[queue].pop();
        if let Some(&first) = line.peek() {
            self.firsts[queue].push(first);
        }
        Some(request)
    }

    fn first_in(&mut self, queue: QueueId) -> Option<Request> {
        while let Some(&Reverse(request)) = self.firsts[queue].peek() {
            if self.is_first(request) {
                return Some(request);
            }
            self.firsts[queue].pop();
        }
        None
    }

    /// It waits, and so do all behind it in its line.
    pub fn refused(&mut self, request: Request, why: Reason) {
        let line = &mut self.lines[request.line.0 as usize];
        line.all.push(Reverse(request));
        line.refusal = Some(why);
        if !std::mem::replace(&mut line.is_resting, true) {
            self.resting.push(request.line);
        }
    }

    /// So do all behind it in its queue.
    pub fn block(&mut self, request: Request, why: Reason) {
        self.blocks.push((request, why));
    }

    /// Wakes every line, but for those that wait for a cap which `is_still_full` for their shape.
    #[inline]
    pub fn room_was_freed(&mut self, is_still_full: impl Fn(CapId, ShapeId) -> bool) {
        if self.resting.is_empty() {
            return;
        }
        self.wake_unless(|why, shape| why.is_some_and(|cap| is_still_full(cap, shape)));
        self.blocks.retain(|(request, _)| self.lines[request.line.0 as usize].is_resting);
    }

    /// After one container has left: wakes the lines that wait for a cap, and those that `has_room` for their shape.
    /// True if there are any.
    #[inline]
    pub fn wake(&mut self, has_room: impl Fn(ShapeId) -> bool) -> bool {
        let before = self.resting.len();
        self.wake_unless(|why, shape| why.is_none() && !has_room(shape));
        self.resting.len() < before
    }

    /// A line of gangs has no one shape, and always wakes.
    #[inline]
    fn wake_unless(&mut self, rests: impl Fn(Reason, ShapeId) -> bool) {
        self.resting.retain(|line| {
            let owner = self.owners[line.0 as usize / 2];
            let line = &mut self.lines[line.0 as usize];
            line.is_resting = line.refusal.zip(owner.shape).is_some_and(|(why, shape)| rests(why, shape));
            if !line.is_resting
                && let Some(&first) = line.all.peek()
            {
                self.firsts[owner.queue].push(first);
            }
            line.is_resting
        });
    }

    fn is_first(&self, request: Request) -> bool {
        let line = &self.lines[request.line.0 as usize];
        !line.is_resting && line.all.peek() == Some(&Reverse(request))
    }
}
