//! Links the program at a fixed address, where that has been tried.
//!
//! A position-independent one has some 70,000 pointers patched at every start, which is a quarter of
//! the time of a hook's check. The price is that its own code is not placed at random; the stack, the
//! heap and the system's libraries still are.

fn main() {
    let has = |name: &str, word: &str| std::env::var(name).is_ok_and(|value| value.contains(word));
    if has("TARGET", "x86_64-unknown-linux-gnu") && !has("CARGO_CFG_TARGET_FEATURE", "crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
