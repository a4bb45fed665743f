"""python3 from_help PROGRAM PAGE_END OUT_DIR

Makes a program's manual pages and shell completions from what its --help prints, so they cannot fall behind it.
PAGE_END is roff for the sections that the help lacks.
"""
import gzip
import pathlib
import shutil
import sys

import bash
import fish
import help_text
import man_page
import zsh


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def main(program, page_end, out):
    name = program.name
    top = help_text.read(program)
    version = help_text.output_of(program, "--version").strip()
    shutil.rmtree(out, ignore_errors=True)
    for title, page in man_page.pages(top, version, page_end.read_text(encoding="ascii")):
        write(out / "man/man1" / f"{title}.1.gz", gzip.compress(page.encode("ascii"), mtime=0))
    write(out / "bash-completion/completions" / name, bash.script(top).encode())
    write(out / "zsh" / f"_{name}", zsh.script(top).encode())
    write(out / "fish/vendor_completions.d" / f"{name}.fish", fish.script(top).encode())


main(*map(pathlib.Path, sys.argv[1:]))
