//! Requests that wait for room, first come first served.
//!
//! Requests for one kind of container wait in one queue. When its first does not fit, none behind it can,
//! so the queue rests until room is freed, and smaller containers may go past it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// A standalone Master starts drivers before it looks at executors.
    First,
    Usual,
    /// Dynamic allocation's executors above its minimum.
    Extra,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Request {
    pub rank: Rank,
    pub ticket: u32,
    pub run: u32,
    pub is_driver: bool,
    pub shape: u16,
}

impl Request {
    /// Drivers queue apart, as the AM share holds back only them.
    fn queue(self) -> usize {
        2 * usize::from(self.shape) + usize::from(self.is_driver)
    }
}

pub struct Queues {
    waiting: Vec<BinaryHeap<Reverse<Request>>>,
    /// Holds the first of every queue that is awake, among others that no longer are first.
    firsts: BinaryHeap<Reverse<Request>>,
    is_resting: Vec<bool>,
    resting: Vec<usize>,
}

impl Queues {
    pub fn new(shapes: usize) -> Self {
        let (waiting, is_resting) = (vec![BinaryHeap::new(); 2 * shapes], vec![false; 2 * shapes]);
        Self { waiting, firsts: BinaryHeap::new(), is_resting, resting: Vec::new() }
    }

    pub fn push(&mut self, request: Request) {
        self.waiting[request.queue()].push(Reverse(request));
        if self.is_first(request) {
            self.firsts.push(Reverse(request));
        }
    }

    /// The earliest request that may fit. It stays queued until it is `met`.
    pub fn next(&mut self) -> Option<Request> {
        loop {
            let Reverse(request) = self.firsts.pop()?;
            if self.is_first(request) {
                return Some(request);
            }
        }
    }

    pub fn met(&mut self, request: Request) {
        let queue = &mut self.waiting[request.queue()];
        queue.pop();
        self.firsts.extend(queue.peek());
    }

    pub fn refused(&mut self, request: Request) {
        self.is_resting[request.queue()] = true;
        self.resting.push(request.queue());
    }

    pub fn room_was_freed(&mut self) {
        for queue in self.resting.drain(..) {
            self.is_resting[queue] = false;
            self.firsts.extend(self.waiting[queue].peek());
        }
    }

    fn is_first(&self, request: Request) -> bool {
        !self.is_resting[request.queue()] && self.waiting[request.queue()].peek() == Some(&Reverse(request))
    }
}
