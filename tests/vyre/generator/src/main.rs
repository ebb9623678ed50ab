//! Writes the fixtures that prove compatibility with vyre: for each program, NAME.vyre holds the envelope that
//! vyre's compiler makes of it, and NAME.json holds inputs with the results of vyre's reference interpreter.

mod export;
mod programs;

use std::path::PathBuf;

fn main() -> export::Result<()> {
    let folder = PathBuf::from(std::env::args().nth(1).ok_or("usage: vyre-fixtures FOLDER")?);
    std::fs::create_dir_all(&folder)?;
    let mut failures = 0;
    for case in programs::all() {
        if let Err(error) = export::write(&case, &folder) {
            eprintln!("{}: {error}", case.name);
            failures += 1;
        }
    }
    if failures > 0 {
        return Err(format!("{failures} programs failed").into());
    }
    Ok(())
}
