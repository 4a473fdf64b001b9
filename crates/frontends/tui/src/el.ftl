welcome =
    Πείτε τι θέλετε να γίνει.
    / εντολές · @ αρχεία · ! κέλυφος · ? πλήκτρα · { $mode } λειτουργίες
resume-hint = Συνεχίστε αυτή τη συνεδρία με `hilt -r { $id }`.

## The status line

state-ready = έτοιμο
state-working = εργάζεται
state-waiting = σας περιμένει
state-retrying = ξαναδοκιμάζει
state-failed = απέτυχε
unpriced = χωρίς τιμή
no-model = χωρίς μοντέλο
context = συμφραζόμενα { $percent }%
token-count = { $count } διακριτικά
retrying = Επανάληψη { $attempt } σε { $seconds } δευτ.
mode-standard = standard: οι αλλαγές και οι εντολές ζητούν έγκριση
mode-accept = accept: οι αλλαγές σε αυτόν τον φάκελο γίνονται χωρίς ερώτηση
mode-auto = auto: οι αλλαγές γίνονται, και οι εντολές εκτελούνται σε απομόνωση
mode-plan = plan: τίποτα δεν αλλάζει μέχρι να εγκρίνετε ένα σχέδιο

## Dialogs

approval = Να επιτραπεί;
decision = Η απόφασή σας
question = { $count ->
    [one] Ερώτηση
   *[other] Ερώτηση { $number } από { $count }
}
yes = Ναι
yes-always = Ναι, και { $rules } σε αυτή τη συνεδρία
no-because = Όχι, με εξήγηση
no-stop = Όχι, διακοπή (esc)
save-rule = Αποθήκευση κανόνα…
ask-for-changes = Ζητήστε αλλαγές…
something-else = Κάτι άλλο…
your-answer = Η απάντησή σας
instead = Αντί γι' αυτό
rule = Κανόνας
stance = Πάντα
stance-allow = να επιτρέπεται
stance-deny = να απορρίπτεται
place = Για
place-session = αυτή τη συνεδρία
place-local = αυτό το έργο, μόνο για μένα
place-project = αυτό το έργο, για όλους
place-user = όλα τα έργα μου
lines-hidden = { $above ->
    [0] { $below } γραμμές ακόμη · pgdn
   *[other] { $above } γραμμές πάνω, { $below } κάτω · pgup, pgdn
}
too-small = Μεγαλώστε το παράθυρο
more-options = ↓ κι άλλες
choice-hint = esc άρνηση
form-hint = enter επιβεβαίωση · esc πίσω
to-answer = { $key } για απάντηση
draft-kept = το πρόχειρο μένει · { $key } για απάντηση

## Lists and search

chooser-hint = enter επιλογή · esc κλείσιμο
menu-hint = tab συμπλήρωση · esc κλείσιμο
filter = Φίλτρο:
untrusted = (μη έμπιστο)
list-keys = Πλήκτρα
list-commands = Εντολές
list-prompts = Τα μηνύματά σας
list-history = Ιστορικό
list-sessions = Συνεδρίες σε αυτό το έργο
list-all-sessions = Όλες οι συνεδρίες
list-found-sessions = Συνεδρίες με αυτές τις λέξεις
minutes-ago = πριν από { $count } λεπ.
hours-ago = πριν από { $count } ώρ.
days-ago = { $count ->
    [one] χθες
   *[other] πριν από { $count } ημέρες
}
search = Εύρεση
search-hits = { $current } από { $total } · ↑ παλαιότερο · ↓ νεότερο · esc κλείσιμο

## While it runs

queued = Σε αναμονή:
queue-keys = { $edit } αλλαγή · { $drop } διαγραφή
more = ακόμη { $count }
stop-command = Διακοπή αυτής της εντολής
stop-note = Σημείωση για το μοντέλο
nothing-runs = Δεν εκτελείται καμία εντολή.
stop-first = Διακόψτε πρώτα την εκτέλεση.

## Two windows

joined = Συνδεθήκατε σε συνεδρία που είναι ανοιχτή σε άλλο hilt: λειτουργία { $mode }, στο { $folder }.
joined-unattended = { joined } Εκτελείται χωρίς επίβλεψη και δεν ρωτά κανέναν.
took-over = Το άλλο hilt αποχώρησε. Η συνεδρία συνεχίζεται εδώ, σε λειτουργία { $mode }.

## The panel

panel-tasks = Εργασίες
panel-files = Αλλαγμένα αρχεία
panel-jobs = Εργασίες παρασκηνίου
panel-lsp = Διακομιστές γλωσσών
panel-usage = Χρησιμοποιήστε /panel on, off ή auto.

## Remarks

again-to-quit = Πατήστε ξανά { $key } για έξοδο.
again-to-rewind = Πατήστε ξανά { $key } για επιστροφή σε προηγούμενο σημείο.
draft-cleared = Σβήστηκε. Το { $key } το επαναφέρει.
copied = Αντιγράφηκαν { $count } χαρακτήρες.
nothing-to-copy = Δεν υπάρχει ακόμη απάντηση για αντιγραφή.
dumped = Η συνομιλία βρίσκεται στο ιστορικό κύλισης του τερματικού σας.
reasoning-on = Ο συλλογισμός εμφανίζεται.
reasoning-off = Ο συλλογισμός είναι συμπτυγμένος.
mouse-on = Το ποντίκι κάνει κύλιση και επιλογή μέσα στο hilt.
mouse-off = Το ποντίκι ανήκει στο τερματικό σας.
no-image = Το πρόχειρο δεν έχει εικόνα, ή λείπει το wl-paste, το xclip ή το pngpaste. Μπορείτε να σύρετε ένα αρχείο εδώ.
editor-failed = Ο επεξεργαστής απέτυχε ({ $error }), οπότε το κείμενο έμεινε όπως ήταν. Ελέγξτε το $EDITOR.
history-failed = Το ιστορικό δεν αποθηκεύτηκε: { $error }
theme-entries = Το θέμα { $theme } έχει καταχωρίσεις που δεν αναγνωρίζονται: { $entries }

## Commands

command-copy = Αντιγραφή της τελευταίας απάντησης
command-find = Αναζήτηση στη συνομιλία
command-help = Όλες οι εντολές
command-keys = Όλα τα πλήκτρα
command-new = Νέα συνεδρία
command-panel = Εμφάνιση ή απόκρυψη του πλαϊνού πίνακα
command-prompts = Μετάβαση σε ένα από τα μηνύματά σας
command-quit = Έξοδος από το hilt
command-reasoning = Εμφάνιση ή σύμπτυξη του συλλογισμού
command-sessions = Συνέχιση, αναζήτηση ή διαγραφή συνεδριών
