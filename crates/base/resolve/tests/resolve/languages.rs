//! Symbols, visibility and calls across files, on a fixture for each language.

macro_rules! fixtures {
    ($($name:ident,)*) => {
        pub(crate) const ALL: &[&str] = &[$(include_str!(concat!("fixtures/", stringify!($name), ".txt"))),*];

        $(
            #[test]
            fn $name() {
                crate::fixture::check(include_str!(concat!("fixtures/", stringify!($name), ".txt")));
            }
        )*
    };
}

fixtures! {
    c,
    clojure,
    cpp,
    csharp,
    go,
    java,
    javascript,
    kotlin,
    php,
    python,
    ruby,
    rust,
    scala,
    typescript,
    vue,
}
