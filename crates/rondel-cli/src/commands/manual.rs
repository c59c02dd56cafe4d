//! `rondel completions` and `rondel man`.

use std::io::Write;

use anyhow::Result;
use clap::Command;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(rondel completions bash)")]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, mut rondel: Command, out: &mut impl Write) -> Result<()> {
        // The generator panics if a write fails, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut rondel, "rondel", &mut script);
        Ok(out.write_all(&script)?)
    }
}

/// Print the manual page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rondel man | man -l -")]
pub struct Man;

impl Man {
    pub fn run(self, rondel: Command, out: &mut impl Write) -> Result<()> {
        let mut rondel = rondel.disable_help_subcommand(true);
        rondel.build();
        let page = clap_mangen::Man::new(rondel.clone());
        page.render_title(out)?;
        page.render_name_section(out)?;
        sections(&rondel, out)
    }
}

/// One section for the command, then one for each below it, with the rest as subsections.
fn sections(command: &Command, out: &mut impl Write) -> Result<()> {
    let (page, mut roff) = (clap_mangen::Man::new(command.clone()), Vec::new());
    page.render_synopsis_section(&mut roff)?;
    page.render_description_section(&mut roff)?;
    page.render_options_section(&mut roff)?;
    page.render_extra_section(&mut roff)?;
    let roff = String::from_utf8(roff)?
        .replace("\n.SH EXTRA\n", "\n.PP\n.nf\n")
        .replace("\n.SH ", "\n.SS ");
    writeln!(
        out,
        ".SH \"{}\"\n{roff}.fi",
        command.get_bin_name().unwrap_or("rondel").to_uppercase()
    )?;
    command.get_subcommands().try_for_each(|command| sections(command, out))
}
