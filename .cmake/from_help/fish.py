"""Completion for fish."""

TEMPLATE = r"""# Made from @PROGRAM@ --help.

# Whether the line so far is of this command. With a second argument, nothing may follow the command yet.
function @FUNCTION@_is -a wanted alone
    set -l words (commandline -opc)[2..]
    contains -- -- $words; and return 1
    set -l command
    while set -q words[1]; and contains -- (string join ' ' -- $command $words[1]) @KNOWN@
        set -a command $words[1]
        set -e words[1]
    end
    test "$command" = "$wanted"; and test -z "$alone" -o (count $words) = 0
end
"""
ACTIONS = {
    "file": "-rF",
    "folder": "-xa '(__fish_complete_directories)'",
    "words": "-xa '{}'",
    "list": "-xa '(__fish_append , {})'",
    "other": "-x",
}


def quote(text):
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def rules(command, function):
    start = f"complete -c {command.program} -n \"{function}_is '{' '.join(command.words)}'"
    for word, text in command.first_words():
        yield f'{start} alone" -fa {word} -d {quote(text)}'
    for option in command.options():
        names = [f"-l {name[2:]}" if name.startswith("--") else f"-s {name[1:]}" for name in option.names]
        action = [ACTIONS[option.value.kind].format(" ".join(option.value.words))] if option.value else []
        yield " ".join([f'{start}"', *names, *action, "-d", quote(option.text)])


def script(top):
    function = "__" + top.program.replace("-", "_")
    known = " ".join(quote(" ".join(command.words)) for command in top.walk() if command.words)
    text = (
        TEMPLATE.replace("@PROGRAM@", top.program).replace("@FUNCTION@", function).replace("@KNOWN@", known)
    )
    return "\n".join([text, *(rule for command in top.walk() for rule in rules(command, function))]) + "\n"
