//! The `rondel` command: parse, call the library, write.

#[cfg(unix)]
mod allocator;
mod commands;
mod input;
mod output;
mod tasks;

use std::io::{BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    #[cfg(unix)]
    output::descriptor::survive_file_size_limit();

    let mut out = BufWriter::with_capacity(1 << 16, output::Stdout);
    let done = match commands::Rondel::try_parse() {
        Ok(rondel) => rondel.run(&mut out),
        Err(help) if !help.use_stderr() => help.print().map_err(Into::into),
        Err(usage) => usage.exit(),
    };
    let Err(error) = done.and_then(|()| Ok(out.flush()?)) else {
        return ExitCode::SUCCESS;
    };
    if output::is_closed_pipe(&error) {
        return ExitCode::SUCCESS;
    }
    output::tell("error", format_args!("{error:#}"));
    ExitCode::from(if error.is::<commands::Usage>() { 2 } else { 1 })
}
