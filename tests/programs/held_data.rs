// Rust's ways to hold memory. Each block is fresh from the kernel, so its page faults name it.
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

const COUNT: u64 = 100_000;

/// Hides a value from the optimiser.
fn black_box<T>(value: T) -> T {
    let copy = unsafe { std::ptr::read_volatile(&value) };
    std::mem::forget(value);
    copy
}

struct Order {
    id: u64,
    _prices: [u64; 3],
}

struct Leaf(#[allow(dead_code)] [u64; 1000]);
struct Shared(#[allow(dead_code)] [u64; 1100]);
struct Sent(#[allow(dead_code)] [u64; 1200]);

struct Book {
    orders: Vec<Order>,
    by_id: HashMap<u64, u32>,
}

impl Book {
    #[inline(never)]
    fn add(&mut self, id: u64) {
        self.by_id.insert(id, self.orders.len() as u32);
        self.orders.push(Order { id, _prices: [id; 3] });
    }
}

fn main() {
    let count = black_box(COUNT);
    let ones = vec![1u32; 4 * count as usize];
    let squares: Vec<u64> = (0..count).map(|i| i * i).collect();
    let mut queue = VecDeque::new();
    let mut book = Book { orders: Vec::new(), by_id: HashMap::new() };
    for id in 0..count {
        queue.push_back(id as f64);
        book.add(id);
    }
    for id in 0..count / 1000 {
        let leaf = Box::new(Leaf([id; 1000]));
        std::mem::forget(black_box(leaf));
        std::mem::forget(black_box(Rc::new(Shared([id; 1100]))));
        std::mem::forget(black_box(Arc::new(Sent([id; 1200]))));
    }
    black_box((&ones, &squares, &queue, book.orders[0].id));
}
