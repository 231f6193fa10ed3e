//! The benchmark's side on the native host: the order is an argument, and the pages are standard input. The workload
//! `scraper` is a peer, written by hand with the crate of that name.

mod scrapers;
mod values;

use std::io::Read;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (order, started) = (std::env::args().nth(1).ok_or("no order")?, std::time::Instant::now());
    let (mut pages, clock) = (Vec::new(), || started.elapsed().as_secs_f64());
    std::io::stdin().read_to_end(&mut pages)?;
    let answer = if order.starts_with("scraper/") {
        sitely_workloads::measure(&order, &pages, &clock, scrapers::read)
    } else {
        sitely_workloads::run(&order, &pages, &clock)
    };
    println!("{}", answer?);
    Ok(())
}
