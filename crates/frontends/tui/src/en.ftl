welcome =
    Say what you want done.
    / commands · @ files · ! shell · ? keys · { $mode } modes
resume-hint = Resume this session with `hilt -r { $id }`.

## The status line

state-ready = ready
state-working = working
state-waiting = waiting for you
state-retrying = retrying
state-failed = failed
unpriced = unpriced
no-model = no model
context = context { $percent }%
token-count = { $count ->
    [1] 1 token
   *[other] { $count } tokens
}
retrying = Retry { $attempt } in { $seconds } s.
mode-standard = standard: edits and commands ask first
mode-accept = accept: edits in this folder run without asking
mode-auto = auto: edits run, and so do commands, inside the sandbox
mode-plan = plan: nothing changes until you approve a plan

## Dialogs

approval = Allow this?
decision = Your decision
question = { $count ->
    [one] Question
   *[other] Question { $number } of { $count }
}
yes = Yes
yes-always = Yes, and allow { $rules } this session
no-because = No, and say why
no-stop = No, stop (esc)
save-rule = Save a rule…
ask-for-changes = Ask for changes…
something-else = Something else…
your-answer = Your answer
instead = Instead
rule = Rule
stance = Always
stance-allow = allow
stance-deny = deny
place = For
place-session = this session
place-local = this project, only me
place-project = this project, everyone
place-user = all my projects
lines-hidden = { $above ->
    [0] { $below } more lines · pgdn
   *[other] { $above } lines above, { $below } below · pgup, pgdn
}
too-small = Enlarge the window
more-options = ↓ more
choice-hint = esc declines
form-hint = enter confirms · esc goes back
to-answer = { $key } to answer
draft-kept = draft kept · { $key } to answer

## Lists and search

chooser-hint = enter picks · esc closes
menu-hint = tab completes · esc closes
filter = Filter:
untrusted = (not trusted)
list-keys = Keys
list-commands = Commands
list-prompts = Your messages
list-history = History
list-sessions = Sessions in this project
list-all-sessions = All sessions
list-found-sessions = Sessions with those words
minutes-ago = { $count } min ago
hours-ago = { $count } h ago
days-ago = { $count ->
    [one] yesterday
   *[other] { $count } days ago
}
search = Find
search-hits = { $current } of { $total } · ↑ older · ↓ newer · esc closes

## While it runs

queued = Queued:
queue-keys = { $edit } edit · { $drop } drop
more = { $count } more
stop-command = Stop this command
stop-note = Note for the model
nothing-runs = No command is running.
stop-first = Stop the run first.

## Two windows

joined = Joined a session that is live in another hilt: { $mode } mode, in { $folder }.
joined-unattended = { joined } It runs unattended, and asks nobody.
took-over = The other hilt has left. The session goes on here, in { $mode } mode.

## The panel

panel-tasks = Tasks
panel-files = Changed files
panel-jobs = Background jobs
panel-lsp = Language servers
panel-usage = Use /panel on, off or auto.

## Remarks

again-to-quit = Press { $key } again to quit.
again-to-rewind = Press { $key } again to rewind.
draft-cleared = Cleared. { $key } brings it back.
copied = Copied { $count } characters.
nothing-to-copy = There is no answer to copy yet.
dumped = The transcript is in your terminal's scrollback.
reasoning-on = Reasoning is shown.
reasoning-off = Reasoning is folded.
mouse-on = The mouse scrolls and selects in hilt.
mouse-off = The mouse belongs to your terminal.
no-image = The clipboard holds no image, or wl-paste, xclip or pngpaste is missing. You can drop a file here instead.
editor-failed = The editor failed ({ $error }), so the draft is as it was. Check $EDITOR.
history-failed = The history was not saved: { $error }
theme-entries = The theme { $theme } has entries that mean nothing here: { $entries }. A colour is a name such as green, a number to 255, or #rrggbb.

## Commands

command-copy = Copy the last answer
command-find = Search the transcript
command-help = List all commands
command-keys = List all keys
command-new = Start a new session
command-panel = Show or hide the info panel
command-prompts = Jump to one of your messages
command-quit = Quit hilt
command-reasoning = Show or fold the model's reasoning
command-sessions = Resume, search or delete sessions
