// Leaks in several ways for about two seconds. Each function that leaks has "leak_" in its name.
use std::{collections::BTreeMap, mem::forget, ptr::read_volatile, thread::sleep, time::Duration};

extern "C" {
    fn mmap(address: usize, size: usize, protection: i32, flags: i32, file: i32, offset: i64) -> usize;
}

fn keep<T>(value: T) {
    forget(unsafe { read_volatile(&value) });
    forget(value);
}

#[inline(never)]
fn leak_box() {
    keep(Box::new([7u8; 900]));
}

#[inline(never)]
fn leak_text(round: usize) {
    keep("x".repeat(300 + round % 2));
}

#[inline(never)]
fn leak_mapping() {
    keep(unsafe { mmap(0, 8192, 1, 0x22, -1, 0) });
}

#[inline(never)]
fn leak_history(history: &mut Vec<u64>) {
    history.extend(0..1000);
}

#[inline(never)]
fn leak_entries(entries: &mut BTreeMap<usize, u64>, round: usize) {
    entries.extend((0..20).map(|i| (20 * round + i, 1)));
}

fn main() {
    let (mut history, mut entries) = (Vec::new(), BTreeMap::new());
    for round in 0..200 {
        leak_box();
        leak_text(round);
        leak_mapping();
        leak_history(&mut history);
        leak_entries(&mut entries, round);
        sleep(Duration::from_millis(10));
    }
    keep((history, entries));
}
