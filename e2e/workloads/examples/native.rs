//! The benchmark's side on the native host: the command is an argument, and the pages are standard input.

use std::io::Read;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (command, started) =
        (std::env::args().nth(1).ok_or("no command")?, std::time::Instant::now());
    let mut pages = Vec::new();
    std::io::stdin().read_to_end(&mut pages)?;
    println!("{}", sitely_workloads::run(&command, &pages, &|| started.elapsed().as_secs_f64())?);
    Ok(())
}
