use hilt_syntax::shell::{Command, Joint, MAX_BYTES, Piece, Redirect, Script, Word, parse};

/// The tree in a notation that shows how it was read.
fn script(steps: &Script) -> String {
    let steps = steps.iter().map(|step| {
        let redirects = step.redirects.iter().map(|redirect| match redirect {
            Redirect::Read(target) => format!(" <{}", word(target)),
            Redirect::Write(target) => format!(" >{}", word(target)),
            Redirect::ReadWrite(target) => format!(" <>{}", word(target)),
            Redirect::Duplicate => " dup".to_owned(),
            Redirect::Text(text) => format!(" <<{}", word(text)),
        });
        let joint = match step.joint {
            Joint::Then => ";",
            Joint::And => "&&",
            Joint::Or => "||",
            Joint::Pipe => "|",
            Joint::Background => "&",
        };
        let not = if step.negated { "!" } else { "" };
        format!("{not}{}{}{joint}", command(&step.command), redirects.collect::<String>())
    });
    steps.collect()
}

fn command(command: &Command) -> String {
    let scripts = |scripts: &[Script]| scripts.iter().map(script).collect::<Vec<_>>().join("/");
    match command {
        Command::Simple { assignments, words: rest } => {
            assignments.iter().map(|assignment| format!("set({})", word(&assignment.word))).collect::<String>()
                + &words(rest)
        }
        Command::Test(all) => words(all),
        Command::Arithmetic(sum) => format!("sum({})", word(sum)),
        Command::Group(body) => format!("group({})", script(body)),
        Command::Subshell(body) => format!("sub({})", script(body)),
        Command::Conditional { words: all, branches } => format!("if({}:{})", words(all), scripts(branches)),
        Command::For { variable, values, body } => format!("for({variable}:{}:{})", words(values), script(body)),
        Command::Loop(sections) => format!("loop({})", scripts(sections)),
        Command::Function { name, body } => format!("fn({name}:{})", script(body)),
    }
}

fn words(words: &[Word]) -> String {
    words.iter().map(word).collect::<Vec<_>>().join(",")
}

fn word(whole: &Word) -> String {
    let pieces = whole.pieces.iter().map(|piece| match piece {
        Piece::Bare(text) | Piece::Quoted(text) => text.clone(),
        Piece::Variable(name, _) => format!("var({name})"),
        Piece::Derived { name, operand, .. } => format!("var({name}:{})", word(operand)),
        Piece::Substitution(body, _) | Piece::Process(body) => format!("run({})", script(body)),
        Piece::Arithmetic(sum) => format!("sum({})", word(sum)),
        Piece::Array(items) => format!("array({})", words(items)),
    });
    pieces.collect()
}

const READINGS: &[(&str, &str)] = &[
    ("", ""),
    ("# note\nls # more", "ls;"),
    ("a && b || c | d & e; ! f", "a&&b||c|d&e;!f;"),
    ("a && b > f", "a&&b >f;"),
    ("a > f b 2>&1 c", "a,b,c >f dup;"),
    ("> f a", "a >f;"),
    ("> f", " >f;"),
    ("a <> f", "a <>f;"),
    ("a &>> f <<< x", "a >f <<x;"),
    ("a \\\n  b c\\\nd", "a,b,cd;"),
    ("a b\rc\u{a0}d", "a,b\rc\u{a0}d;"),
    ("a b#c {\u{31860}", "a,b#c,{\u{31860};"),
    (r#"\a "b\"\c"'d\' $'\x41\n' "x$""#, "a,b\"\\cd\\,A\n,x$;"),
    ("A=1 B=$x a C=2", "set(A=1)set(B=var(x))a,C=2;"),
    ("a=(1 $(b))", "set(a=array(1,run(b;)));"),
    ("a \"$(b) $(c \"d\")\" `e` <(f)", "a,run(b;) run(c,d;),run(e;),run(f;);"),
    ("a ${x:-`b`} ${y%.c} ${#z} $((1+(2)))", "a,var(x:run(b;)),var(y:.c),var(z:),sum(1+(2));"),
    ("a $(< f)", "a,run( <f;);"),
    ("a <<E | b\n$x `c` $(d)\nE\ne", "a <<var(x) run(c;) run(d;)\n|b;e;"),
    ("a <<'E' > f && b\n$(c)\nE", "a <<$(c)\n >f&&b;"),
    ("a <<-E\n\tx\n\tE\n", "a <<\tx\n;"),
    ("a \"$(b <<'E'\nit's (x)\nE\n)\"", "a,run(b <<it's (x)\n;);"),
    ("(a; b) > f; { c; }", "sub(a;b;) >f;group(c;);"),
    ("if a; then b; elif c; then d; else e; fi", "if(:a;/b;/c;/d;/e;);"),
    ("case $x in a|b) c;; (*) d;; esac", "if(var(x),a,b,*:c;/d;);"),
    ("for x in a b; do c; done", "for(x:a,b:c;);"),
    ("for ((i=0; i<2; i++)); do c; done", "loop(sum(i=0; i<2; i++);/c;);"),
    ("while a; do b; done < f", "loop(a;/b;) <f;"),
    ("f() { a; }; function g { b; }", "fn(f:group(a;););fn(g:group(b;););"),
    ("[[ a < b && -f $(c) ]]", "[[,a,<,b,&&,-f,run(c;),]];"),
    ("a | b | c\nd > f", "a|b|c;d >f;"),
    ("{ a | b | c\nd > f\n}", "group(a|b|c;d >f;);"),
    ("a <<E 2>&1 | b; c <<F\nx\nE\n  $(d)\nF", "a <<x\n dup|b;c <<  run(d;)\n;"),
    ("[ a > b ]", "[,a,] >b;"),
];

#[test]
fn lines_are_read_as_bash_reads_them() {
    let read = |line| parse(line).map_or_else(|error| error.to_string(), |steps| script(&steps));
    let wrong: Vec<_> =
        READINGS.iter().map(|&(line, want)| (line, want, read(line))).filter(|case| case.1 != case.2).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn what_is_doubtful_is_not_understood() {
    let lines = [
        "a 'b",
        "a \"b",
        "a $(b",
        "a &&",
        "a &\\\n> f b",
        "a | | b",
        "a ;; b",
        "if a; then b",
        "a (b)",
        "fi",
        "a\0b",
        "coproc a",
        "a ${!x}",
        "a ${x@P}",
        "a ${x[y]}",
        "a ${x:y}",
        "a ${x:=y}",
        "a $[x]",
        "x[y]=1",
        "x=([y]=1)",
        "a $'\\101'",
        "a \"$\\\n(b)\"",
        "a `b \\`c\\``",
        "a {x}>f",
        "a >&$x",
        "a <<E\nb",
        "a <<E\nE\\\n\nb\nE",
        "a <<E 'x\nE\n'\nb\nE",
        "a \"${x:-'$(b)'}\"",
        "a ${x:-<(b)}",
        "{ [ a || b ]; }",
        "select x in a; do b; done",
    ];
    let understood: Vec<_> = lines.iter().filter(|line| parse(line).is_ok()).collect();
    assert!(understood.is_empty(), "{understood:#?}");
}

#[test]
fn absurd_lines_are_refused() {
    for unit in ["(", "$(", "\"$(a ", "${x:-", "{ ", "a|", "a=(", "$((", "if a; then ", "a <<E ", "[[ ( "] {
        assert!(parse(&unit.repeat(50_000)).is_err(), "{unit}");
    }
    assert!(parse(&format!("{}a{}", "( ".repeat(500), " )".repeat(500))).is_err());
    assert!(parse(&"a".repeat(MAX_BYTES + 1)).is_err());
    assert_eq!(parse(&format!("{}a", "a && ".repeat(1000))).unwrap().len(), 1001);
    assert!(parse(&format!("a <<'E'\n{}E", "a << line of text\n".repeat(50_000))).is_ok());
}

#[test]
fn heredoc_delimiters_do_not_overrun_the_scanner() {
    for length in 1000..1030 {
        assert!(parse(&format!("a <<{}\n", "E".repeat(length))).is_err());
    }
    for length in 1..12 {
        assert!(parse(&format!("a <<{} | ", "E".repeat(length)).repeat(200)).is_err());
    }
}

#[test]
#[cfg(all(feature = "c", feature = "cpp", feature = "python", feature = "typescript"))]
fn the_text_tells_the_language_where_the_name_does_not() {
    for (path, text, language) in [
        ("a.h", "/* this class of errors: std::string */ char *a = \"namespace b {\";", Some("c")),
        ("a.h", "struct class *a; [[gnu::unused]] int b; void f() { asm(\"\" :: \"r\"(b)); }", Some("c")),
        ("a.h", "template <typename T> T f();", Some("cpp")),
        ("a.h", "class API A {\npublic:\n};", Some("cpp")),
        ("a.h", "std::string f();", Some("cpp")),
        ("v1.2/run", "#!/usr/bin/env -S python3.12 -u\n", Some("python")),
        ("run", "#!/usr/bin/perl\n", None),
        ("a.vue", "<!-- <script> --><script setup generic=\"T extends A<B>\" lang='tsx'></script>", Some("tsx")),
        ("a.vue", "<script lang=\"coffee\"></script>", None),
    ] {
        assert_eq!(hilt_syntax::Source::new(path, text).map(|source| source.language.name), language, "{text}");
    }
}
