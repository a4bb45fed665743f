"""Completion for zsh."""
import re
from shlex import quote

TEMPLATE = r"""#compdef @PROGRAM@
# Made from @PROGRAM@ --help.

local command='' dashes=$words[(i)--]
local -a known=(@KNOWN@) first specs
if (( dashes < CURRENT )); then
  shift $dashes words
  (( CURRENT -= dashes ))
  _normal
  return
fi
while (( CURRENT > 2 && $known[(Ie)${command:+$command }$words[2]] )); do
  command=${command:+$command }$words[2]
  shift words
  (( CURRENT-- ))
done

case $command in
@CASES@
esac
if (( $#first && CURRENT == 2 )) && [[ $PREFIX != -* ]]; then
  _describe command first
else
  _arguments -s : $specs '*:file:_files'
fi
"""
ACTIONS = {
    "file": "_files",
    "folder": "_files -/",
    "words": "({})",
    "list": "_sequence compadd - {}",
    "other": " ",
}


def escape(text):
    return re.sub(r"[][:\\]", r"\\\g<0>", text)


def spec(name, option):
    value = option.value
    if not value:
        return f"*{name}[{escape(option.text)}]"
    joint = "=" if name.startswith("--") else "+"
    action = ACTIONS[value.kind].format(" ".join(value.words))
    return f"*{name}{joint}[{escape(option.text)}]:{escape(value.name)}:{action}"


def array(items):
    return "(" + "".join(f"\n      {quote(item)}" for item in items) + ")"


def case(command):
    first = [f"{word}:{text}" if text else word for word, text in command.first_words()]
    specs = [spec(name, option) for option in command.options() for name in option.names] or ["--help"]
    return f"  {quote(' '.join(command.words))})\n    first={array(first)}\n    specs={array(specs)} ;;"


def script(top):
    known = " ".join(quote(" ".join(command.words)) for command in top.walk() if command.words)
    text = TEMPLATE.replace("@PROGRAM@", top.program).replace("@KNOWN@", known)
    return text.replace("@CASES@", "\n".join(map(case, top.walk())))
