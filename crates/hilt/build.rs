//! Puts the functions of a typical session side by side, so that less of a release build is resident.

use std::{env, process::Command};

fn main() {
    let variable = |name| env::var(name).unwrap_or_default();
    // GNU ld and LLD can insert a script into their own. Other linkers cannot.
    let flags = variable("CARGO_ENCODED_RUSTFLAGS");
    let has_usual_linker = variable("RUSTC_LINKER").is_empty() && !flags.contains("link");
    if variable("PROFILE") == "release" && variable("CARGO_CFG_TARGET_OS") == "linux" && has_usual_linker {
        println!("cargo::rustc-link-arg-bins=-T{}/startup.ld", variable("CARGO_MANIFEST_DIR"));
        // The loader reads all relocations at each start, and unpacked they take 1 MB.
        if variable("HOST") == variable("TARGET")
            && variable("CARGO_CFG_TARGET_ENV") == "gnu"
            && glibc() >= Some((2, 36))
        {
            println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
        }
    }
    println!("cargo::rerun-if-changed=startup.ld");
}

fn glibc() -> Option<(u32, u32)> {
    let printed = String::from_utf8(Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout).ok()?;
    let mut numbers = printed.trim().strip_prefix("glibc ")?.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}
